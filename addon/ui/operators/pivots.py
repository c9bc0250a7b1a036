"""One-click pivots: presets, their pie menu, and keying."""

from itertools import product

from bpy.props import BoolProperty, IntVectorProperty
from bpy.types import Context, Menu, Object, UILayout

from ... import api
from ...commands.pivots import require_keyable
from ...properties.node import node_of
from ...properties.settings import settings_of
from ..context import selected_nodes
from ..widgets import Icon, button
from .base import SelectionCommand


def auto_key_pivot(context: Context, nodes: list[Object]) -> None:
    """Only a pivot that has keys gets more, so that setting up a rig never animates it."""
    is_auto_keying = context.scene.tool_settings.use_keyframe_insert_auto
    if is_auto_keying and settings_of(context.scene).pivot_of == "NODE":
        for obj in nodes:
            if node_of(obj).derived.pivot_is_keyed:
                api.key_pivot(obj)


class SCENE_NODE_OT_snap_pivot(SelectionCommand):
    """Move the pivot of each selected node, while nothing else moves"""

    bl_label = "Snap Pivot"

    side: IntVectorProperty(
        name="Side",
        description="A place on the bounding box, from -1 to 1 along each axis",
        min=-1,
        max=1,
        subtype="XYZ",
        options={"SKIP_SAVE"},
    )
    to_cursor: BoolProperty(
        name="3D Cursor", description="Go to the 3D cursor instead", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        settings, nodes = settings_of(context.scene), selected_nodes(context)
        api.snap_pivots(
            nodes,
            side=None if self.to_cursor else self.side,
            world=context.scene.cursor.location if self.to_cursor else None,
            active_primitive=settings.pivot_of == "PRIMITIVE",
            keep_motion=settings.keep_motion,
        )
        auto_key_pivot(context, nodes)


class SCENE_NODE_OT_key_pivot(SelectionCommand):
    """Key the pivot of each selected node where it is now. The node does not jump"""

    bl_label = "Key Pivot"

    slide: BoolProperty(
        name="Slide",
        description="Slide here from the key before, and not step",
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        nodes = selected_nodes(context)
        for obj in nodes:
            require_keyable(obj)
        for obj in nodes:
            api.key_pivot(obj, slide=self.slide)


def preset(layout: UILayout, side: tuple[int, ...], icon: Icon = "NONE") -> None:
    words = (("Left", "", "Right"), ("Front", "", "Back"), ("Bottom", "", "Top"))
    name = " ".join(words[axis][side[axis] + 1] for axis in (2, 1, 0) if side[axis])
    button(layout, "scene_node.snap_pivot", name or "Centre", icon, side=side)


def cursor_preset(layout: UILayout) -> None:
    button(layout, "scene_node.snap_pivot", "3D Cursor", "CURSOR", to_cursor=True)


class SCENE_NODE_MT_pivot_box(Menu):
    bl_label = "Bounding Box"

    def draw(self, _context: Context) -> None:
        row = self.layout.row()
        for title, count in (("Sides", 1), ("Edges", 2), ("Corners", 3)):
            column = row.column()
            column.label(text=title)
            for z, y, x in product((-1, 0, 1), repeat=3):
                if abs(x) + abs(y) + abs(z) == count:
                    preset(column, (x, y, z))


class SCENE_NODE_MT_pivot_pie(Menu):
    bl_label = "Pivot"

    def draw(self, _context: Context) -> None:
        pie = self.layout.menu_pie()
        preset(pie, (0, 0, 0), "PIVOT_BOUNDBOX")
        cursor_preset(pie)
        preset(pie, (0, 0, -1), "ALIGN_BOTTOM")
        preset(pie, (0, 0, 1), "ALIGN_TOP")
        button(pie, "wm.call_menu", "Bounding Box...", "CUBE", name="SCENE_NODE_MT_pivot_box")
        pie.operator("scene_node.key_pivot", icon="KEY_HLT")
        pie.operator("scene_node.align_hinge", icon="ORIENTATION_NORMAL")
        pie.operator("scene_node.make_hinge", icon="CON_ROTLIMIT")


def draw_pivot_settings(layout: UILayout, context: Context) -> None:
    settings = settings_of(context.scene)
    layout.row().prop(settings, "pivot_of", expand=True)
    layout.prop(settings, "keep_motion")


CLASSES = (
    SCENE_NODE_OT_snap_pivot,
    SCENE_NODE_OT_key_pivot,
    SCENE_NODE_MT_pivot_box,
    SCENE_NODE_MT_pivot_pie,
)
