"""Blender's operators do to a node what they do to its twin: the same file, without the add-on.

What they did then outlasts a pivot move, an edit of a primitive, undo, and a save.
"""

import inspect
import re
from contextlib import contextmanager
from typing import NamedTuple

import addon_utils
import artist_data
import bpy
import numpy as np
import pytest
import twin_scenes
from support import as_command, close, go_to
from twin_cases import CASES, Call, no_keyed_primitives

from bl_ext.user_default.scene_node import api

ADD_ON = "bl_ext.user_default.scene_node"
FRAMES = (6, 3, 1)
NEW_PIVOT = (-0.6, 0.5, 0.9)

# Paths that are left out of every comparison.
IGNORED = [
    r"\[Node\]\.delta_rotation_quaternion$",  # Ours: the hinge's tilt, for another rotation mode.
    r"\.force_field_\d\.seed$",  # Blender takes it from the clock.
    r"\.trail_count$",  # Blender raises it to 1 whenever it reads a file or an undo step.
]
# And those that are left out once the origin has moved. The world vertices vouch for them.
MOVED_WITH_ORIGIN = [
    r"OBJECT\[Node\]\.delta_location$",  # It holds the origin's place.
    r"\[Node\].*fcurves\[delta_location .*(co|co_ui|_left|_right)$",  # So do any keys on it.
    r"\.matrix_parent_inverse$|\.inverse_matrix$",  # They keep children where they are.
    r"attributes\[position\]\.data\.vector$|key_blocks\[.*\]\.data\.co$",  # As Set Origin does.
    r"\.texspace_location$",  # It follows the vertices.
]
# The nodes' origins now differ, so the one that moved has an equal copy of the mesh.
COPIED = [r"\[Node\]\.data(\.shape_keys)?\.name$"]
# Once a shape node's mesh may have been filled again.
REFILLED = [
    r"\[Node\]\.data\.(attributes\[\.(uv_)?select_|.*\.select_)",  # It is no part of a shape.
    r"\[Node\]\.data\.attributes\[\.hide_",  # Nor is what was hidden in Edit Mode.
    r"\[Node\]\.data\.shape_keys\.animation_data\.",  # We derive it, and name it anew.
]
# These edits pass to the primitives, whose formulas then give the normals and order the corners.
SHADING = [r"\[Node\]\.data\.(corner_normals|normals_domain|has_custom|.*\[(sharp_edge|custom_n))"]
CORNERS = [r"\[Node\]\.data\.(corner_normals|attributes\[(\.corner_|\.edge_verts|UVMap))"]
PASSED_ON = dict.fromkeys(("shade_smooth", "shade_flat", "shade_auto_smooth"), SHADING)
PASSED_ON["mirror-transform_apply"] = CORNERS

# Bake Action ignores a delta rotation, so the twin jumps. The node must move as it did before.
BAKED = [
    r"\[Node\]\.(rotation_euler$|animation_data.*\[rotation_euler)",
    # The primitives' keys are ours, and go on into the new action.
    r"\[Node\]\.animation_data.*(\[scene_node\.|\.fcurves$|\.groups)",
]
# The constraint aims from the origin, so no pivot move can leave these as they were.
AIMED = {"to_other-track_set_damptrack"}
# They load Blender's bundled assets, which some builds lack or cannot list in the background.
NEED_ASSETS = {"shade_auto_smooth", "quick_fur_low"}

# The other operators of the Object menu, by the reason for leaving them out.
EXCLUDED = {
    "It needs a mouse": ["object.transform_axis_target"],
    "It is a slider that sets only location, rotation and scale": [
        *("pose.breakdown", "pose.push", "pose.relax"),
        *("pose.blend_to_neighbor", "pose.blend_with_rest"),
    ],
    "It does to a node what Link Animation Data does": ["anim.replace_action"],
    "It moves only the 3D cursor": [
        *(f"view3d.snap_cursor_to_{place}" for place in ("active", "center", "grid")),
    ],
    "It uses a clipboard file, which every Blender on the machine shares": [
        *("view3d.copybuffer", "view3d.pastebuffer"),
    ],
    "It acts only on linked data": [
        *(f"object.{verb}_override_library" for verb in ("make", "reset", "clear")),
    ],
    "It acts only on Grease Pencil, hair curves or images": [
        *("object.gpencil_modifier_add", "curves.convert_to_particle_system"),
        *("gpencil.bake_mesh_animation", "gpencil.bake_grease_pencil_animation"),
        *("gpencil.convert", "gpencil.trace_image", "image.convert_to_mesh_plane"),
        *("grease_pencil.bake_grease_pencil_animation", "grease_pencil.trace_image"),
    ],
    "It starts a fluid simulation, which is slow and writes a cache to disk": [
        *("object.quick_smoke", "object.quick_liquid"),
    ],
}


class State(NamedTuple):
    data: dict
    points: dict


class Twin(NamedTuple):
    refusals: list
    state: State
    saved: State


def state():
    """The data on the current frame, and the world vertices of all that is shown on a few."""
    points = {}
    for frame in FRAMES:
        go_to(frame)
        for instance in bpy.context.evaluated_depsgraph_get().object_instances:
            if (obj := instance.object).type == "MESH":
                local = np.empty((len(obj.data.vertices), 3), np.float32)
                obj.data.vertices.foreach_get("co", local.ravel())
                matrix = np.array(instance.matrix_world)
                name = f"{obj.name}{' (instance)' * instance.is_instance} on frame {frame}"
                points.setdefault(name, []).extend(local @ matrix[:3, :3].T + matrix[:3, 3])
    return State(artist_data.of_file(), points)


def compare(twin, when, ignored, with_points=True):
    now = state()
    lines = artist_data.differences(now.data, twin.data, [*IGNORED, *ignored])
    for name in sorted(now.points.keys() | twin.points.keys()) if with_points else ():
        ours, theirs = (np.array(each.points.get(name, [])) for each in (now, twin))
        if ours.shape != theirs.shape:
            lines.insert(0, f"{name} has {len(ours)} vertices, not {len(theirs)}")
        elif (distance := np.abs(ours - theirs).max(initial=0)) > 1e-3:
            lines.insert(0, f"{name} is off by {distance:.3f}")
    if lines:
        pytest.fail("\n".join([f"{len(lines)} differences {when}:", *lines[:12]]), pytrace=False)


def operator(name):
    module, function = name.split(".")
    return getattr(getattr(bpy.ops, module), function)


def exists(name):
    module, function = name.split(".")
    return function in dir(getattr(bpy.ops, module))


def can_run(case):
    return all(exists(step.name) for step in CASES[case] if isinstance(step, Call))


def call(step):
    run = operator(step.name)
    options = {name: value() if callable(value) else value for name, value in step.options.items()}
    needs_view = step.name.startswith(("view3d.", "object.hide_view", "anim.", "asset."))
    if "UNDO" in run.bl_options and not needs_view:
        return run("EXEC_DEFAULT", True, **options)
    # With an undo step of its own, it would open the redo panel, which crashes in the background.
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == "WINDOW")
    view = {"area": area, "region": region, "id": bpy.context.object}
    with bpy.context.temp_override(**view if needs_view else {}):
        result = run(**options)
    bpy.ops.ed.undo_push()
    return result


def perform(path, steps):
    """Opens a scene and takes the steps, each with its undo step. Returns what Blender refused."""
    bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False)
    refusals = []
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        bpy.ops.ed.undo_push()
        for step in steps:
            try:
                if not isinstance(step, Call):
                    as_command(step)
                elif call(step) != {"FINISHED"}:
                    refusals.append(f"{step.name} was cancelled")
            except RuntimeError as error:
                refusals.append(str(error))
    return refusals


@contextmanager
def add_on_disabled():
    bpy.ops.wm.read_homefile(use_empty=True)
    addon_utils.disable(ADD_ON)
    try:
        assert not hasattr(bpy.types.Object, "scene_node")
        yield
    finally:
        bpy.ops.wm.read_homefile(use_empty=True)
        addon_utils.enable(ADD_ON)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    paths = {kind: tmp_path_factory.mktemp(kind) / "scene.blend" for kind in twin_scenes.KINDS}
    for kind, path in paths.items():
        twin_scenes.build(kind)
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
    return paths


@pytest.fixture(scope="module")
def twins(request, scenes, tmp_path_factory):
    """For each case that is to be run, the twin of each kind of node."""
    items = (item for item in request.session.items if "twins" in item.fixturenames)
    cases = filter(can_run, dict.fromkeys(item.callspec.params["case"] for item in items))
    folder = tmp_path_factory.mktemp("twins")

    def twin(path, case):
        return Twin(perform(path, CASES[case]), state(), (save_and_open(folder), state())[1])

    with add_on_disabled():
        return {case: {kind: twin(path, case) for kind, path in scenes.items()} for case in cases}


def save_and_open(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"), compress=False)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"), load_ui=False)


def edit_primitive_and_put_back(node):
    primitive, before = node.scene_node.primitives[0], len(node.data.vertices)
    as_command(lambda: setattr(primitive, "shape", "PLANE"))
    assert len(node.data.vertices) != before, "The primitive is not live"
    as_command(lambda: setattr(primitive, "shape", "CUBE"))


@pytest.mark.tour
@pytest.mark.parametrize("kind", twin_scenes.KINDS)
@pytest.mark.parametrize("case", CASES)
def test_node_and_twin_agree(case, kind, scenes, twins, tmp_path):
    if not can_run(case):
        pytest.skip("This Blender has no such operator")
    refusals, twin, saved_twin = twins[case][kind]
    if all(each.refusals for each in twins[case].values()):
        (pytest.skip if case in NEED_ASSETS else pytest.fail)(f"Blender refused: {refusals}")
    # A primitive that loses its keys rests in a new pose, and has that pose's normals.
    ignored = SHADING * (kind == "primitives" and CASES[case][-1] is no_keyed_primitives)
    if kind == "primitives" and getattr(CASES[case][-1], "name", "") == "nla.bake":
        perform(scenes[kind], CASES[case][:-1])
        ignored, before = BAKED, state().points
        twin, saved_twin = (each._replace(points=before) for each in (twin, saved_twin))

    assert perform(scenes[kind], CASES[case]) == refusals
    compare(twin, "after the operator", ignored)

    node, stays = bpy.context.scene.objects.get("Node"), case not in AIMED
    if api.is_node(node):
        is_live = node.type == "MESH" and not api.is_mesh_node(node)
        is_shared = node.type == "MESH" and node.data.users > 1
        ignored = ignored + (REFILLED + PASSED_ON.get(case, [])) * is_live
        ignored_once_moved = ignored + MOVED_WITH_ORIGIN + COPIED * is_shared
        as_command(lambda: api.set_pivot(node, NEW_PIVOT))
        close(node.scene_node.pivot, NEW_PIVOT)
        compare(twin, "after the pivot moved", ignored_once_moved, stays)
        if is_live:
            edit_primitive_and_put_back(node)
            compare(twin, "after a primitive was edited and put back", ignored_once_moved, stays)
        for _ in range(3 if is_live else 1):
            bpy.ops.ed.undo()
        compare(twin, "after undo", ignored)
        bpy.ops.ed.redo()
        close(bpy.data.objects["Node"].scene_node.pivot, NEW_PIVOT)
        ignored = ignored_once_moved

    save_and_open(tmp_path)
    compare(saved_twin, "after saving and opening", ignored, stays)


def menu_operators(menu, seen):
    """Menus that are written in C list assets and collections, and have no class to read."""
    if menu in seen or not hasattr(bpy.types, menu):
        return set()
    seen.add(menu)
    source = inspect.getsource(getattr(bpy.types, menu))
    found = set(re.findall(r'\.operator\w*\(\s*"(\w+\.\w+)"', source))
    return found.union(*(menu_operators(m, seen) for m in re.findall(r'"(\w+_MT_\w+)"', source)))


def test_every_operator_of_the_object_menu_is_a_case_or_is_excluded():
    listed = set(filter(exists, menu_operators("VIEW3D_MT_object", set())))
    tested = {step.name for steps in CASES.values() for step in steps if isinstance(step, Call)}
    excluded = {name for names in EXCLUDED.values() for name in names}
    assert {"object.join", "object.transform_apply", "nla.bake"} <= listed
    assert listed - tested - excluded == set()
    assert not tested & excluded
