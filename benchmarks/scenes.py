"""The same animated scene, three ways: as nodes, as Blender's own rig, and as joined meshes."""

from functools import cache
from math import ceil, sqrt
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from bl_ext.user_default.scene_node import api

SHAPES = ("CUBE", "SPHERE", "CYLINDER")
COLORS = ((0.9, 0.3, 0.05, 1), (0.1, 0.5, 0.9, 1), (0.8, 0.8, 0.8, 1))
SPACING = 3.0


def start() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    _native_mesh.cache_clear()
    scene = bpy.context.scene
    scene.render.fps, scene.sync_mode = 240, "NONE"
    scene.view_settings.view_transform = "Standard"
    scene.render.film_transparent = True


def layout(count: int) -> list[tuple[str, Any, Any, float]]:
    """The shape, colour, place and size of each primitive of one node."""
    side = ceil(count ** (1 / 3))
    places = (np.array(np.unravel_index(range(count), (side,) * 3)).T + 0.5) / side * 2 - 1
    return [(SHAPES[i % 3], COLORS[i % 3], tuple(p), 0.9 / side) for i, p in enumerate(places)]


def build(
    kind: str,
    nodes: int,
    each: int,
    *,
    keyed: bool = True,
    shared: bool = True,
    collection: Collection | None = None,
) -> list[Object]:
    """A tree with three children to a node, laid out as a square. Equal meshes are `shared`."""
    collection = collection or bpy.context.scene.collection
    made: list[Object] = []
    parts, places = layout(each), grid(nodes)
    joined = _joined_mesh(parts) if kind == "joined" else None
    for number in range(nodes):
        parent = made[(number - 1) // 3] if number else None
        place = places[number] - (places[(number - 1) // 3] if number else 0)
        if kind == "ours":
            node = api.add_node("Node", parent=parent, origin=place, collection=collection)
            for shape, color, location, size in parts:
                api.add_primitive(node, shape, color=color, location=location, scale=(size,) * 3)
        else:
            node = _object(collection, joined, parent, place)
            node.empty_display_size = 0.01
            for shape, color, location, size in parts if kind == "native" else ():
                _object(collection, _native_mesh(shape, color), node, location).scale = (size,) * 3
        made.append(node)
    if kind == "ours" and shared:
        api.share_meshes(made)
    for obj in collection.objects[:] if kind == "native" and not shared else ():
        obj.data = obj.data and obj.data.copy()
    if keyed:
        sway(made)
    bpy.context.view_layer.update()
    return made


def single_user(node: Object) -> Object:
    """So that an edit changes one node, as it changes one native object."""
    node.data = node.data.copy()
    bpy.context.view_layer.update()
    return node


def build_instances(kind: str, copies: int, each: int) -> list[Object]:
    kit = bpy.data.collections.new("Kit")
    build(kind, 1, each, collection=kit)
    made = [_object(bpy.context.scene.collection, None, None, place) for place in grid(copies)]
    for copy in made:
        copy.instance_type, copy.instance_collection, copy.empty_display_size = (
            "COLLECTION",
            kit,
            0.01,
        )
    bpy.context.view_layer.update()
    return made


def grid(count: int) -> Any:
    side = ceil(sqrt(count))
    cells = np.array(np.unravel_index(range(count), (side, side, 1))).T
    return (cells - ((side - 1) / 2, (side - 1) / 2, 0)) * SPACING


def sway(nodes: list[Object]) -> None:
    for node in nodes:
        for frame, angle in ((1, 0), (250, 0.02)):
            node.rotation_euler.z = angle
            node.keyframe_insert("rotation_euler", index=2, frame=frame)


def add_camera(count: int) -> None:
    camera = _object(bpy.context.scene.collection, bpy.data.cameras.new("Camera"), None, (0, 0, 0))
    distance = SPACING * sqrt(count) * 1.7
    camera.location, camera.rotation_euler = (0, -0.6 * distance, 0.8 * distance), (0.6435, 0, 0)
    bpy.context.scene.camera = camera


def _object(collection: Collection, data: Any, parent: Object | None, location: Any) -> Object:
    obj = bpy.data.objects.new("Object", data)
    collection.objects.link(obj)
    obj.parent, obj.location = parent, location
    return obj


def _joined_mesh(parts: list[tuple[str, Any, Any, float]]) -> Any:
    node = api.add_node()
    for shape, color, location, size in parts:
        api.add_primitive(node, shape, color=color, location=location, scale=(size,) * 3)
    bpy.context.view_layer.update()
    mesh = node.data.copy()
    mesh.property_unset("scene_node")
    bpy.data.objects.remove(node)
    return mesh


@cache
def _native_mesh(shape: str, color: Any) -> Any:
    return _joined_mesh([(shape, color, (0, 0, 0), 1)])
