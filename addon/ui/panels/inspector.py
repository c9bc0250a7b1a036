"""The Inspector: every matrix behind the active node or primitive, live."""

import numpy as np
from bpy.props import EnumProperty
from bpy.types import Context, Object, UILayout

from ... import api
from ...commands.pivots import to_local
from ...core import listing, matrices
from ...core.arrays import Array, Values
from ...core.decomposition import decompose
from ...properties.node import node_of
from ...properties.settings import settings_of
from ...read import inspection, pose
from ...read.inspection import inspected_primitive
from ..context import NodeContext, required, select_primitive
from ..operators.base import NodeCommand
from ..operators.picker import Picker
from ..operators.surfaces import active_layer
from ..tools import pointing
from ..widgets import Icon, button, draw_message, draw_props
from .sidebar import NodePanel

_AXIS_ICONS: tuple[Icon, ...] = ("COLORSET_01_VEC", "COLORSET_03_VEC", "COLORSET_04_VEC")
_MOST_LINES = 41


def draw_matrix(layout: UILayout, title: str, matrix: Array, axes: int = 3) -> None:
    box = layout.box().column(align=True)
    box.label(text=title, translate=False)
    box.scale_y = 0.9
    row = box.split(align=True)
    for number, values in enumerate(matrix.T):
        column = row.column(align=True)
        icon: Icon = _AXIS_ICONS[number] if number < axes else "EMPTY_AXIS"
        column.label(text="XYZ"[number] if number < axes else "T", icon=icon)
        for value in values:
            column.label(text=_number(value))


def _number(value: float) -> str:
    return f"{round(float(value), 3) + 0.0:.4g}"


def _vector(values: Values) -> str:
    return ", ".join(map(_number, values))


def _inspected(context: NodeContext) -> inspection.Inspection:
    return inspection.inspect(context.object, inspected_primitive(context.object, context.scene))


def _chain(context: NodeContext) -> list[inspection.Factor]:
    return inspection.chain(context.object, inspected_primitive(context.object, context.scene))


class SCENE_NODE_OT_copy_matrices(NodeCommand):
    """Copy the chain of matrices from the root to the clipboard, as code"""

    bl_label = "Copy Matrices"
    bl_options = {"INTERNAL"}

    language: EnumProperty(
        name="Language",
        description="What to write it in",
        items=(("NUMPY", "NumPy", ""), ("GLSL", "GLSL", "")),
    )

    def run(self, context: NodeContext) -> None:
        write = listing.as_numpy if self.language == "NUMPY" else listing.as_glsl
        context.window_manager.clipboard = write(_chain(context))
        self.report({"INFO"}, "Copied")


class SCENE_NODE_OT_attach_to_point(Picker):
    """Click a point of a primitive to keep an axis frame on it, with the other selected objects"""

    bl_label = "Attach to Point"
    bl_options = {"UNDO"}
    prompt = "Click the point to attach to"

    def run(self, context: Context) -> None:
        refusal = "Click one of a node's shapes, in the viewport"
        snap = required(self.snap, refusal)
        obj: Object = required(context.scene.objects.get(snap.object_name), refusal)
        index = required(pointing.primitive_at(obj, snap.face), refusal)
        above = pose.with_ancestors([obj])
        riders = [other for other in context.selected_objects if other not in above]
        api.attach_to_point(obj, index, to_local(obj, snap.feature.point, index), riders)
        select_primitive(context, obj, index)


class SCENE_NODE_PT_inspector(NodePanel):
    bl_label = "Inspector"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: NodeContext) -> None:
        layout, settings, found = self.layout, settings_of(context.scene), _inspected(context)
        layout.row().prop(settings, "inspect", expand=True)
        names = [name for name, _ in found.factors]
        row = layout.row(align=True)
        row.prop(settings, "show_step", text="")
        row.prop(settings, "step", slider=True)
        if settings.show_step:
            applied = names[len(names) - int(np.ceil(settings.step)) :]
            layout.label(text=f"Ghost: {' · '.join(applied) or 'the identity'}")
        draw_props(layout, settings, "show_undone", "show_local")
        draw_matrix(layout, f"Local = {' · '.join(names)}", found.local)
        is_node = inspected_primitive(context.object, context.scene) is None
        draw_matrix(layout, "World" if is_node else "MyXformMat", found.world)


class InspectorPanel(NodePanel):
    bl_parent_id = "SCENE_NODE_PT_inspector"
    bl_options = {"DEFAULT_CLOSED"}


class SCENE_NODE_PT_factors(InspectorPanel):
    bl_label = "Factors"

    def draw(self, context: NodeContext) -> None:
        for name, matrix in _inspected(context).factors:
            draw_matrix(self.layout, name, matrix)


class SCENE_NODE_PT_decomposition(InspectorPanel):
    bl_label = "Decomposition, Normals and UVs"

    def draw(self, context: NodeContext) -> None:
        layout, world = self.layout, _inspected(context).world
        if not np.isfinite(world).all():
            draw_message(layout, "The matrix has a value that is not a finite number")
            return
        found = decompose(world)
        angles = np.degrees(pose.as_matrix(found.rotation).to_euler()[:])
        for name, values in (("T", found.location), ("R (degrees)", angles), ("S", found.scale)):
            layout.label(text=f"{name}: {_vector(values)}")
        if found.is_sheared:
            between = _vector(np.degrees(np.arccos(found.shear.clip(-1, 1))))
            message = f"Sheared: the axes meet at {between} degrees, which no T · R · S gives"
            draw_message(layout, message, "INFO")
        if found.is_mirrored:
            draw_message(layout, "Mirrored: the determinant is negative", "INFO")
        normals = matrices.normal_matrix(world) / (abs(np.linalg.det(world[:3, :3])) or 1)
        draw_matrix(layout, "Normals: inverse transpose", normals)
        if layer := active_layer(context.object):
            draw_matrix(layout, "UV matrix, T · P · R · S · P⁻¹", layer.matrix, axes=2)


class SCENE_NODE_PT_stack(InspectorPanel):
    bl_label = "Matrix Stack"

    def draw(self, context: NodeContext) -> None:
        column = self.layout.box().column(align=True)
        column.scale_y = 0.8
        for line in listing.stack_listing(_chain(context))[:_MOST_LINES]:
            column.label(text=line, translate=False)
        row = self.layout.row(align=True)
        button(row, "scene_node.copy_matrices", "Copy as NumPy", language="NUMPY")
        button(row, "scene_node.copy_matrices", "Copy as GLSL", language="GLSL")


class SCENE_NODE_PT_points(InspectorPanel):
    bl_label = "Points"

    def draw(self, context: NodeContext) -> None:
        self.layout.operator("scene_node.attach_to_point", icon="EMPTY_ARROWS")
        obj = context.object
        for anchor in (a for primitive in node_of(obj).primitives for a in primitive.anchors):
            if anchor.empty and anchor.empty.parent == obj and anchor.empty.users_scene:
                box = self.layout.box().column(align=True)
                box.label(text=anchor.empty.name, translate=False)
                box.row(align=True).prop(anchor, "point", text="")
                box.label(text=f"World: {_vector(anchor.empty.matrix_world.translation)}")


CLASSES = (
    SCENE_NODE_OT_copy_matrices,
    SCENE_NODE_OT_attach_to_point,
    SCENE_NODE_PT_inspector,
    SCENE_NODE_PT_factors,
    SCENE_NODE_PT_decomposition,
    SCENE_NODE_PT_stack,
    SCENE_NODE_PT_points,
)
