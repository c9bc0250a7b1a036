"""Tool and overlay settings, which live on `Scene.scene_node`."""

from typing import cast

from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty
from bpy.types import Context, PropertyGroup, Scene, Text

from .stamps import stored


def _switch(name: str, description: str, *, default: bool = False) -> object:
    return BoolProperty(name=name, description=description, default=default, options=set())


def _on_step(settings: "SceneSettings", _context: Context) -> None:
    settings.show_step = True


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
    inspect: EnumProperty(
        name="Inspect",
        description="Whose matrices to show",
        items=(
            ("NODE", "Node", "The active node"),
            ("PRIMITIVE", "Primitive", "Its active primitive"),
        ),
        options=set(),
    )
    show_step: _switch("Step Ghost", "Show a ghost with only some of the factors applied")
    step: FloatProperty(
        name="Step",
        description="How many factors have acted, from the right",
        min=0,
        max=5,
        update=_on_step,
    )
    show_undone: _switch(
        "Undo T, R and S", "Ghosts with T undone (pink), then R (green), then S (blue)"
    )
    show_local: _switch("Local Alone", "A white ghost of the local matrix, at the world's origin")
    notes: PointerProperty(type=Text, name="Notes", description="A text to show in the viewport")


def settings_of(scene: Scene) -> SceneSettings:
    return cast(SceneSettings, stored(scene))
