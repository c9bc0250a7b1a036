"""Operators for surfaces, and dropping an image file on a primitive."""

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, FileHandler, Material, Object, SpaceTextEditor

from ... import api
from ...commands.surfaces import SHADER_EXAMPLES
from ...properties.node import is_node, node_of
from ...properties.primitive import NodePrimitive
from ...properties.surface import SurfaceLayer, has_surface, surface_of
from ...read import generated
from ...read.cache import cache
from ...read.materials import as_paint
from ...read.parts import read_part
from ..context import NodeContext, ViewContext, required
from ..tools import pointing
from .base import Command, NodeCommand, Result


def active_material(obj: Object) -> Material | None:
    """The active primitive's own, or else the first of its mesh. A mesh node has Blender's."""
    if not (primitive := generated.active_primitive(obj)):
        return as_paint(obj.active_material).material if is_node(obj) else None
    return primitive.unplaced.material or read_part(primitive).paints[0].material


def active_layer(obj: Object | None) -> SurfaceLayer | None:
    material = active_material(obj) if obj else None
    return surface_of(material).active_layer if material and has_surface(material) else None


def layer_of(obj: Object) -> SurfaceLayer:
    return required(active_layer(obj), "The surface has no layers")


def _target(obj: Object) -> NodePrimitive | int:
    return generated.active_primitive(obj) or 0


def _material_for_editing(obj: Object) -> Material:
    return active_material(obj) or api.give_surface(obj, _target(obj))


def _material_and_layer(obj: Object) -> tuple[Material, int]:
    material = required(active_material(obj), "The shape has no surface")
    return material, surface_of(material).layers[:].index(layer_of(obj))


class SurfaceCommand(NodeCommand):
    """For the active primitive, or for a mesh node's active material."""

    @classmethod
    def unavailable(cls, context: NodeContext) -> str:
        reason = super().unavailable(context)
        return reason or ("" if generated.active_part(context.object) else "The node has no shape")


class LayerCommand(SurfaceCommand):
    @classmethod
    def unavailable(cls, context: NodeContext) -> str:
        reason = super().unavailable(context)
        return reason or ("" if active_layer(context.object) else "The surface has no layers")


class SCENE_NODE_OT_new_surface(SurfaceCommand):
    """Give the active primitive a new material"""

    bl_label = "New Surface"

    def run(self, context: NodeContext) -> None:
        api.give_surface(context.object, _target(context.object))


class SCENE_NODE_OT_add_layer(SurfaceCommand):
    """Add a layer on top of the active primitive's surface"""

    bl_label = "Add Layer"

    kind: EnumProperty(
        name="Kind",
        description="What the layer shows",
        items=(
            ("IMAGE", "Image", "A picture", "IMAGE_DATA", 0),
            ("CHECKER", "Checker", "Squares of two colours", "TEXTURE", 1),
        ),
    )

    def run(self, context: NodeContext) -> None:
        api.add_layer(_material_for_editing(context.object), kind=self.kind)


class SCENE_NODE_OT_remove_layer(LayerCommand):
    """Remove the active layer, with its keys"""

    bl_label = "Remove Layer"

    def run(self, context: NodeContext) -> None:
        api.remove_layer(*_material_and_layer(context.object))


class SCENE_NODE_OT_reorder_layer(LayerCommand):
    """Move the active layer up or down the list. Later layers cover earlier ones"""

    bl_label = "Reorder Layer"

    step: IntProperty(name="Step", description="Places to move down the list", default=1)

    def run(self, context: NodeContext) -> None:
        material, index = _material_and_layer(context.object)
        last = len(surface_of(material).layers) - 1
        api.reorder_layer(material, index, min(max(index + self.step, 0), last))


class SCENE_NODE_OT_open_image(LayerCommand):
    """Choose an image file for the active layer"""

    bl_label = "Open Image"

    filepath: StringProperty(name="File", description="The image", subtype="FILE_PATH")

    def invoke(self, context: NodeContext, _event: Event) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: NodeContext) -> None:
        layer_of(context.object).image = api.load_image(self.filepath)


class SCENE_NODE_OT_apply_placement(LayerCommand):
    """Write the active layer's placement into a UV map. The original UVs are kept"""

    bl_label = "Apply Placement to UVs"

    def run(self, context: NodeContext) -> None:
        obj = context.object
        api.apply_placement(obj, _target(obj), _material_and_layer(obj)[1])


class SCENE_NODE_OT_reset_placement(SurfaceCommand):
    """Go back to the original UVs, placed on the GPU"""

    bl_label = "Reset UVs"

    def run(self, context: NodeContext) -> None:
        api.reset_placement(context.object, _target(context.object))


class SCENE_NODE_OT_new_shader(SurfaceCommand):
    """Give the surface a text block of GLSL, to edit in the Text Editor"""

    bl_label = "New Shader"

    example: EnumProperty(
        name="Start From",
        description="The code to begin with",
        items=[(name, name.replace("_", " ").title(), "") for name in SHADER_EXAMPLES],
    )

    def run(self, context: NodeContext) -> None:
        text = api.new_shader(_material_for_editing(context.object), self.example)
        for editor in (area.spaces.active for screen in bpy.data.screens for area in screen.areas):
            if isinstance(editor, SpaceTextEditor) and not editor.text:
                editor.text = text


class SCENE_NODE_OT_drop_image(Command):
    """Texture the primitive under the mouse with an image file"""

    bl_label = "Texture Primitive"
    bl_options = {"UNDO", "INTERNAL"}

    filepath: StringProperty(
        name="File", description="The image", subtype="FILE_PATH", options={"SKIP_SAVE"}
    )
    _under_mouse: tuple[Object, int] | None = None

    def invoke(self, context: ViewContext, event: Event) -> Result:
        self._under_mouse = pointing.primitive_under(context, event)
        return self.execute(context)

    def run(self, _context: Context) -> None:
        obj, index = required(self._under_mouse, "Drop the image on one of a node's shapes")
        api.texture_primitive(obj, index, self.filepath)
        node_of(obj).active_index = index


class SCENE_NODE_FH_image(FileHandler):
    bl_label = "Texture Primitive"
    bl_import_operator = "scene_node.drop_image"
    bl_file_extensions = ";".join(sorted(bpy.path.extensions_image))  # type: ignore[attr-defined]

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.region_data and cache.nodes)


CLASSES = (
    SCENE_NODE_OT_new_surface,
    SCENE_NODE_OT_add_layer,
    SCENE_NODE_OT_remove_layer,
    SCENE_NODE_OT_reorder_layer,
    SCENE_NODE_OT_open_image,
    SCENE_NODE_OT_apply_placement,
    SCENE_NODE_OT_reset_placement,
    SCENE_NODE_OT_new_shader,
    SCENE_NODE_OT_drop_image,
    SCENE_NODE_FH_image,
)
