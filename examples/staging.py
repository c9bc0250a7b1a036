"""What the example scripts share: colours, keys, a camera and a view that is ready to use."""

from collections.abc import Sequence
from math import radians
from pathlib import Path

import bpy
from bpy.types import Material, Object
from mathutils import Color, Vector

from bl_ext.user_default.scene_node import api

Point = Sequence[float]


def rgb(code: str) -> tuple[float, ...]:
    """A web colour, as the linear RGBA that Blender stores."""
    color = Color([byte / 255 for byte in bytes.fromhex(code)])
    return (*color.from_srgb_to_scene_linear(), 1)


ORANGE, TEAL, BLUE, PINK = rgb("F58A1F"), rgb("22B8B0"), rgb("4C8DF0"), rgb("E8608C")
CREAM, STEEL, DARK, SLATE = rgb("ECEFF3"), rgb("AEB8C4"), rgb("59626F"), rgb("7C8AA0")


def floor(width: float, depth: float) -> Object:
    node = api.add_node("Floor")
    slab = {"size": (width, depth, 0.2), "location": (0, 0, -0.1)}
    api.add_primitive(node, "CUBE", name="Slab", color=SLATE, **slab)
    return node


def shape(
    name: str, kind: str, color: Point, primitive: dict | None = None, **node: object
) -> Object:
    """A node with one primitive."""
    obj = api.add_node(name, **node)
    api.add_primitive(obj, kind, color=color, **(primitive or {}))
    return obj


def shaded_by(name: str) -> Material:
    """A surface with the code of a file in shaders/, as a text block."""
    material = api.add_surface(name)
    path = Path(__file__).parent / "shaders" / f"{name.lower().replace(' ', '_')}.glsl"
    api.new_shader(material).from_string(path.read_text(encoding="utf-8"))
    return material


def label(text: str, at: Point, size: float = 0.42) -> None:
    """Upright words that face the camera."""
    curve = bpy.data.curves.new(text, "FONT")
    curve.body, curve.size, curve.align_x = text, size * 1.15, "CENTER"
    obj = bpy.data.objects.new(f"Label: {text}", curve)
    obj.location, obj.rotation_euler, obj.hide_select = at, degrees(x=80), True
    bpy.context.scene.collection.objects.link(obj)


def add_arrows(node: Object, length: float = 2) -> None:
    """Red, green and blue along the node's X, Y and Z."""
    turns = (degrees(y=90), degrees(x=-90), degrees())
    for axis, (turn, code) in enumerate(zip(turns, ("F0404C", "7AC81E", "3C8CFF"), strict=True)):
        for kind, place, size in (
            ("CYLINDER", 0.42, (0.04, 0.04, 0.84)),
            ("CONE", 0.92, (0.13, 0.13, 0.16)),
        ):
            location = [length * place * (axis == other) for other in range(3)]
            fields = {"location": location, "rotation": turn, "size": [length * s for s in size]}
            api.add_primitive(node, kind, name="XYZ"[axis], color=rgb(code), **fields)


def add_tree(node: Object, height: float = 2) -> None:
    """It stands on the node's origin."""
    for name, kind, code, middle, width, tall in (
        ("Trunk", "CYLINDER", "9A6B45", 0.15, 0.12, 0.3),
        ("Crown", "CONE", "3FAE6A", 0.65, 0.55, 0.7),
    ):
        fields = {
            "location": (0, 0, middle * height),
            "size": [height * s for s in (width, width, tall)],
        }
        api.add_primitive(node, kind, name=name, color=rgb(code), **fields)


def show(**settings: object) -> None:
    """Switches on overlays and ghosts."""
    for name, value in settings.items():
        setattr(bpy.context.scene.scene_node, name, value)


def degrees(x: float = 0, y: float = 0, z: float = 0) -> tuple[float, float, float]:
    return radians(x), radians(y), radians(z)


def key(owner: object, name: str, index: int, values: dict[int, float]) -> None:
    for frame, value in values.items():
        getattr(owner, name)[index] = value
        owner.keyframe_insert(name, index=index, frame=frame)


def key_turn(obj: Object, axis: str, angles: dict[int, float]) -> None:
    """Angles are in degrees, by frame."""
    key(obj, "rotation_euler", "XYZ".index(axis), {f: radians(a) for f, a in angles.items()})


def add_camera(name: str, eye: Point, target: Point, lens: float = 50) -> Object:
    camera = bpy.data.objects.new(name, bpy.data.cameras.new(name))
    bpy.context.scene.collection.objects.link(camera)
    camera.data.lens = lens
    camera.location = eye
    camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
    return camera


def stage(
    eye: Point,
    target: Point,
    *,
    frames: int = 96,
    frame: int = 1,
    active: Object | None = None,
    notes: Sequence[str] = (),
) -> None:
    """Sets up the render, and points every 3D viewport the same way as the camera."""
    scene = bpy.context.scene
    scene.camera = add_camera("Camera", eye, target)
    scene.frame_end, scene.frame_current = frames, frame
    if notes:
        scene.scene_node.notes = bpy.data.texts.new("What to Try")
        scene.scene_node.notes.write("\n".join(notes))
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = rgb("232A34")[:3]
    scene.view_settings.view_transform = "Standard"
    scene.render.engine = "SCENE_NODE"
    scene.render.resolution_x, scene.render.resolution_y = 1280, 720
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))  # For Cycles and EEVEE.
    sun.data.energy, sun.rotation_euler, sun.location = 3, degrees(40, 0, 20), (0, 0, 30)
    scene.collection.objects.link(sun)
    bpy.context.view_layer.update()
    if active:
        active.select_set(True)
        bpy.context.view_layer.objects.active = active
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        if area.type == "VIEW_3D":
            view = area.spaces.active.region_3d
            # The sidebar covers the right of the viewport.
            aside = (
                scene.camera.matrix_world.col[0].xyz * (Vector(target) - Vector(eye)).length * 0.12
            )
            view.view_location = Vector(target) + aside
            view.view_rotation = scene.camera.rotation_euler.to_quaternion()
            view.view_distance = (Vector(target) - Vector(eye)).length * 0.8
            space = area.spaces.active
            space.show_region_ui = True
            space.shading.show_object_outline = False
            space.overlay.show_cursor = space.overlay.show_relationship_lines = False
