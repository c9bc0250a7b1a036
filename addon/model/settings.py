"""Tool and overlay settings, which live on `Scene.scene_node`."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty
from bpy.types import PropertyGroup, Text


def _switch(name: str, description: str, *, default: bool = False) -> Any:
    return BoolProperty(name=name, description=description, default=default, options=set())


class SceneSettings(PropertyGroup):
    pivot_of: EnumProperty(
        name="Pivot Of",
        description="Whose pivot the tools move",
        items=(
            ("NODE", "Node", "The node's pivot, which its children turn about too"),
            ("PRIMITIVE", "Primitive", "The pivot of the node's active primitive"),
        ),
        options=set(),
    )
    keep_motion: _switch(
        "Keep Motion", "When an animated node's pivot moves, key its location so no frame changes"
    )
    show_pivots: _switch("Pivots", "Mark each node's pivot", default=True)
    show_axes: _switch("Axes", "Draw the columns of each node's matrix in red, green and blue")
    show_links: _switch("Links", "Join each node's pivot to its parent's")
    show_normals: _switch("Normals", "Draw normals as lines, in Solid view")
    normal_length: FloatProperty(
        name="Normal Length",
        description="How long they are",
        default=0.25,
        min=0,
        subtype="DISTANCE",
        options=set(),
    )
    only_selected: _switch("Only Selected", "Leave out nodes that are not selected", default=True)
    notes: PointerProperty(type=Text, name="Notes", description="A text to show in the viewport")


def settings_of(scene: Any) -> SceneSettings:
    return scene.scene_node
