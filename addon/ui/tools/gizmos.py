"""Handles that start our drag operators."""

from bpy.types import GizmoGroup

from ...core import matrices, rotations
from ...core.arrays import Values, perpendicular
from ...read import pose
from ...viewport.lines import AXIS_COLORS
from ..context import ToolContext
from ..operators.base import Command
from ..widgets import assign

_KINDS: dict[str, tuple[str, dict[str, object]]] = {
    "ARROW": ("GIZMO_GT_arrow_3d", {"length": 1.25, "draw_options": {"STEM"}, "line_width": 2}),
    "BOX": ("GIZMO_GT_arrow_3d", {"length": 0.55, "draw_style": "BOX", "draw_options": set()}),
    "DIAL": ("GIZMO_GT_dial_3d", {"scale_basis": 0.9, "line_width": 2.5}),
    "DOT": (
        "GIZMO_GT_move_3d",
        {"scale_basis": 0.16, "draw_options": {"ALIGN_VIEW"}, "line_width": 2},
    ),
}


class Handles(GizmoGroup):
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D"}
    tool = ""
    command = Command  # What the handles run. They show only while it is available.

    @classmethod
    def poll(cls, context: ToolContext) -> bool:
        active = context.workspace.tools.from_space_view3d_mode(context.mode)
        if not active or active.idname != cls.tool:
            context.window_manager.gizmo_group_type_unlink_delayed(cls.bl_idname)
            return False
        return not cls.command.unavailable(context) and context.object.select_get()

    def add(self, kind: str, axis: int | None, /, **properties: object) -> None:
        idname, settings = _KINDS[kind]
        gizmo = self.gizmos.new(idname)
        assign(gizmo, settings)
        gizmo.color = (1, 1, 1) if axis is None else tuple(AXIS_COLORS[axis, :3])
        gizmo.color_highlight = (1, 1, 0.6)
        gizmo.alpha, gizmo.alpha_highlight = 0.9, 1
        gizmo.use_draw_modal = True
        assign(gizmo.target_set_operator(self.command.bl_idname), properties)

    def place(self, origin: Values, axes: list[Values]) -> None:
        """Points the handles, in the order that they were added."""
        for gizmo, axis in zip(self.gizmos, axes, strict=True):
            turn = rotations.frame(axis, perpendicular(axis))[:, (1, 2, 0)]
            gizmo.matrix_basis = pose.as_matrix(matrices.affine(turn, origin))
