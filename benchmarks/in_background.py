"""Everything that needs no window."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import scenes
from commands import commands
from meter import metered
from report import is_wanted, milliseconds, require_same_coverage, row

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.core import matrices, rotations
from bl_ext.user_default.scene_node.addon.core.hierarchy import Hierarchy


def building(_folder: Path) -> None:
    for shared in (False, True):
        times = {}
        for kind in ("ours", "native"):
            scenes.start()
            build = partial(scenes.build, kind, 3000, 3, keyed=False, shared=shared)
            times[kind] = milliseconds(build)
        row(f"Build 3,000 x 3{', unshared' * (not shared)}", times["ours"], native=times["native"])
    for meshes in ("one mesh", "a mesh each"):
        scenes.start()
        objects = scenes.build("joined", 3000, 3, keyed=False)
        for number, obj in enumerate(objects if meshes == "a mesh each" else ()):
            obj.data = obj.data.copy()
            obj.data.vertices[0].co.x += number / 1e4
        bpy.context.view_layer.update()
        adopting = milliseconds(partial(api.adopt, objects))
        row(f"Adopt 3,000 objects, {meshes}", adopting, native=times["native"])


def editing(_folder: Path) -> None:
    """The setter and our handlers, on a node with three children, as in the middle of a drag."""
    for size in (300, 3000):
        scenes.start()
        node = scenes.single_user(scenes.build("ours", size, 3, keyed=False)[size // 4])
        primitive = node.scene_node.primitives[0]
        for name, owner in (("pivot", node.scene_node), ("scale", primitive), ("color", primitive)):
            rest, times = getattr(owner, name)[1:], []
            with metered() as meter:
                for step in range(1, 16):
                    meter.timed(setattr)(owner, name, (step / 99, *rest))
                    bpy.context.view_layer.update()
                    times.append(meter.take())
            row(f"Edit one {name} among {size:,} nodes", float(np.median(times)))


def without_nodes(_folder: Path) -> None:
    scenes.start()
    obj = scenes.build("native", 3000, 3)[-1]
    with metered() as meter:
        for frame in range(20):
            obj.location.z = frame
            bpy.context.view_layer.update()
            bpy.context.scene.frame_set(frame)
        row("A move and a frame, 12,000 plain objects", meter.take() / 20)


def files(folder: Path) -> None:
    found: dict[str, dict[str, float]] = {}
    for kind in ("ours", "native"):
        scenes.start()
        scenes.build(kind, 3000, 3)
        path = str(folder / f"{kind}.blend")
        command = [
            bpy.app.binary_path,
            "-b",
            path,
            "--python-expr",
            "print(open('/proc/self/status').read())",
        ]
        found[kind] = {
            "Save": milliseconds(lambda path=path: bpy.ops.wm.save_as_mainfile(filepath=path), 7),
            "Load": milliseconds(lambda path=path: _load(path), 3),
            "Undo step": milliseconds(bpy.ops.ed.undo_push, 7),
        }
        if Path("/proc/self/status").exists():
            peak = subprocess.check_output(command, text=True).split("VmHWM:")[1].split()[0]
            found[kind]["Peak memory"] = int(peak) / 1024
    for work, ours in found["ours"].items():
        row(
            f"{work} 3,000 x 3",
            ours,
            "MB" if "memory" in work else "ms",
            native=found["native"][work],
        )


def undoing(_folder: Path) -> None:
    times = {}
    for kind in ("ours", "native"):
        scenes.start()
        scenes.build(kind, 3000, 3)[-1].select_set(True)
        bpy.ops.ed.undo_push()
        for _ in range(7):
            bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(0, 0, 1))
        times[kind] = milliseconds(bpy.ops.ed.undo, 5)
    row("Undo a move, 3,000 x 3", times["ours"], native=times["native"])


def rendering(folder: Path) -> None:
    """Eight samples each. EEVEE is slow on a CPU, so its second frame stands for all 24."""
    eevee = next(e for e in ("BLENDER_EEVEE_NEXT", "BLENDER_EEVEE") if _has_engine(e))
    times, pictures = {}, {}
    for name, engine in (
        ("ours", "SCENE_NODE"),
        ("Workbench", "BLENDER_WORKBENCH"),
        ("EEVEE", eevee),
    ):
        scenes.start()
        scenes.build("ours" if name == "ours" else "native", 1000, 3)
        scenes.add_camera(1000)
        scene = bpy.context.scene
        scene.render.engine, scene.frame_end = engine, 1 if name == "EEVEE" else 24
        scene.render.resolution_x, scene.render.resolution_y = 480, 270
        scene.display.render_aa, scene.eevee.taa_render_samples = "8", 8
        scene.render.filepath = str(folder / f"{name}#")
        if name == "EEVEE":
            bpy.ops.render.render()
        times[name] = (
            milliseconds(lambda: bpy.ops.render.render(animation=True)) * 24 / scene.frame_end
        )
        pictures[name] = np.array(
            bpy.data.images.load(str(folder / f"{name}1.png")).pixels
        ).reshape(270, 480, 4)
    require_same_coverage("Render", pictures["ours"][..., 3], pictures["Workbench"][..., 3])
    row("Render 24 frames of 1,000 x 3", times.pop("ours"), **times)


def core(_folder: Path) -> None:
    """Blender works in single precision, and three.js in double."""

    def world_time(parents: np.ndarray, dtype: type) -> float:
        values = np.random.default_rng(0).normal(size=(3, len(parents), 3))
        angles, pivots, offsets = values.astype(dtype)
        plan = Hierarchy(parents)
        work = lambda: plan.world(matrices.node_local(offsets, rotations.euler(angles), pivots))  # noqa: E731
        return milliseconds(work, 9)

    def tree(size: int) -> np.ndarray:
        return (np.arange(size) - 1) // 3

    peers = {"threejs": float(time)} if (time := os.environ.get("THREE_JS_MS")) else {}
    for name, dtype in (("single", np.float32), ("double", np.float64)):
        chain, bushy = (world_time(p, dtype) for p in (np.arange(10_000) - 1, tree(10_000)))
        row(f"Core, {name}: a chain of 10,000", chain, bushy=bushy)
        row(f"Core, {name}: 100,000 world matrices", world_time(tree(100_000), dtype), **peers)


def large_inputs(_folder: Path) -> None:
    for side in (158, 500):
        scenes.start()
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side)
        obj, size = bpy.context.object, f"{round(2 * side**2, -4):,} triangles"
        row(f"Adopt {size}", milliseconds(lambda obj=obj: api.adopt([obj])))
        row(
            f"Move the pivot of {size}", milliseconds(lambda obj=obj: api.set_pivot(obj, (1, 0, 0)))
        )
    for frames in (500, 5000):
        scenes.start()
        (box,) = scenes.build("ours", 1, 3, keyed=False)
        for frame in (0, frames):
            box.rotation_euler.y = frame / 10
            box.keyframe_insert("rotation_euler", frame=frame)
        box.scene_node.roll_on_ground = True
        row(f"Roll for {frames:,} frames", milliseconds(bpy.context.view_layer.update))
    for size in (20, 200):
        scenes.start()
        nodes = scenes.build("ours", size, 3)
        row(
            f"Key {size} pivots",
            milliseconds(partial(_key_pivots, nodes)),
        )
        row(
            f"frame_set with {size} keyed pivots",
            milliseconds(lambda: bpy.context.scene.frame_set(5), 5),
        )


def many_nodes(_folder: Path) -> None:
    works: dict[str, Callable[[list[Any]], object]] = {
        "Snap the pivots of": partial(api.snap_pivots, side=(0, 0, -1)),
        "Key a primitive of": _key_primitives,
        "Drive a primitive of": _drive_primitives,
        "Merge": lambda nodes: api.merge_nodes(nodes[1:], nodes[0]),
        "Make Real": api.make_real,
    }
    for name, work in works.items():
        for size in (60, 600):
            scenes.start()
            nodes = scenes.build("ours", size, 3, keyed=False, shared="pivots" in name)
            row(f"{name} {size} nodes", milliseconds(partial(work, nodes)))
    for size in (800, 8000):
        scenes.start()
        nodes = scenes.build("ours", size, 1, keyed=False, shared=False)
        row(f"Make Real {size:,} cubes", milliseconds(partial(api.make_real, nodes)))
    for size in (40, 400):
        scenes.start()
        (node,) = scenes.build("ours", 1, 3)
        _key_pivots([node])
        for _ in range(size - 1):
            bpy.context.scene.collection.objects.link(node.copy())
        bpy.context.view_layer.update()
        node.rotation_euler.z = 1
        node.keyframe_insert("rotation_euler", index=2, frame=99)
        row(f"A key in an action of {size} nodes", milliseconds(bpy.context.view_layer.update))


def _key_primitives(nodes: list[Any]) -> None:
    for number, node in enumerate(nodes):
        for frame, height in ((1, 1), (25, 2 + number / 1000)):
            node.scene_node.primitives[0].scale.z = height
            node.scene_node.primitives[0].keyframe_insert("scale", frame=frame)
    bpy.context.view_layer.update()


def _drive_primitives(nodes: list[Any]) -> None:
    for number, node in enumerate(nodes):
        driver = node.scene_node.primitives[0].driver_add("scale", 2).driver
        driver.expression = f"1 + frame / {number + 9}"
    bpy.context.view_layer.update()


def surfaces(_folder: Path) -> None:
    for materials, side in ((5, 1024), (50, 8192)):
        scenes.start()
        image = bpy.data.images.new("Picture", side, side)
        nodes = scenes.build("ours", materials, 3, keyed=False, shared=False)
        scenes.add_camera(materials)
        bpy.context.scene.render.engine, bpy.context.scene.render.resolution_percentage = (
            "SCENE_NODE",
            25,
        )
        size = f"{materials} materials, {side}px"
        texture_all = partial(
            lambda ns, i: [api.texture_primitive(n, 0, i) for n in ns], nodes, image
        )
        row(f"Texture {size}", milliseconds(texture_all))
        layer, steps = nodes[0].scene_node.primitives[0].material.scene_node.layers[0], count(1)
        slide = partial(_slide, layer, steps)
        row(f"Move one layer of {size}", milliseconds(slide, 15))
        row(f"Render {size}", milliseconds(bpy.ops.render.render))


def _slide(layer: Any, steps: Iterator[int]) -> None:
    layer.offset.x = next(steps) / 99
    bpy.context.view_layer.update()


def _key_pivots(nodes: list[bpy.types.Object]) -> None:
    for node in nodes:
        api.key_pivot(node, (1, 0, 0), 9)
    bpy.context.view_layer.update()


def _load(path: str) -> None:
    bpy.ops.wm.open_mainfile(filepath=path)
    bpy.context.view_layer.update()


def _has_engine(engine: str) -> bool:
    try:
        bpy.context.scene.render.engine = engine
    except TypeError:
        return False
    return True


def run() -> None:
    rows: list[Callable[[Path], None]] = [
        core,
        building,
        editing,
        commands,
        without_nodes,
        files,
        undoing,
        large_inputs,
        many_nodes,
        surfaces,
        rendering,
    ]
    with tempfile.TemporaryDirectory() as folder:
        for measure in rows:
            if is_wanted(measure.__name__):
                measure(Path(folder))
