"""Operators for surfaces, and dropping an image file on a primitive."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import FileHandler, Material

from ... import api
from ...commands.surfaces import SHADER_EXAMPLES, give_surface, load_image
from ...properties.edits import journal
from ...properties.node import is_node, node_of
from ...read.parts import read_part
from ...properties.surface import has_surface, surface_of
from .. import pointing
from .base import Command, PrimitiveCommand


def active_material(context: Any) -> Material | None:
    """The active primitive's own, or else the first of its mesh."""
    primitive = node_of(context.object).active_primitive if is_node(context.object) else None
    if primitive is None:
        return None
    return primitive.unplaced.material or read_part(primitive).paints[0].material


def active_layer(context: Any) -> Any:
    material = active_material(context)
    return surface_of(material).active_layer if has_surface(material) else None


def _material_for_editing(context: Any) -> Material:
    obj = context.object
    return active_material(context) or give_surface(obj, node_of(obj).active_primitive)


def _layer_index(context: Any) -> int:
    return surface_of(active_material(context)).layers[:].index(active_layer(context))


class LayerCommand(PrimitiveCommand):
    @classmethod
    def unavailable(cls, context: Any) -> str:
        return super().unavailable(context) or (
            "" if active_layer(context) else "The surface has no layers"
        )


class SCENE_NODE_OT_new_surface(PrimitiveCommand):
    """Give the active primitive a new material"""

    bl_idname = "scene_node.new_surface"
    bl_label = "New Surface"

    def run(self, context: Any) -> None:
        give_surface(context.object, node_of(context.object).active_primitive)


class SCENE_NODE_OT_add_layer(PrimitiveCommand):
    """Add a layer on top of the active primitive's surface"""

    bl_idname = "scene_node.add_layer"
    bl_label = "Add Layer"

    kind: EnumProperty(
        name="Kind",
        description="What the layer shows",
        items=(
            ("IMAGE", "Image", "A picture", "IMAGE_DATA", 0),
            ("CHECKER", "Checker", "Squares of two colours", "TEXTURE", 1),
        ),
    )

    def run(self, context: Any) -> None:
        api.add_layer(_material_for_editing(context), kind=self.kind)


class SCENE_NODE_OT_remove_layer(LayerCommand):
    """Remove the active layer, with its keys"""

    bl_idname = "scene_node.remove_layer"
    bl_label = "Remove Layer"

    def run(self, context: Any) -> None:
        api.remove_layer(active_material(context), _layer_index(context))


class SCENE_NODE_OT_reorder_layer(LayerCommand):
    """Move the active layer up or down the list. Later layers cover earlier ones"""

    bl_idname = "scene_node.reorder_layer"
    bl_label = "Reorder Layer"

    step: IntProperty(name="Step", description="Places to move down the list", default=1)

    def run(self, context: Any) -> None:
        material, index = active_material(context), _layer_index(context)
        last = len(surface_of(material).layers) - 1
        api.reorder_layer(material, index, min(max(index + self.step, 0), last))


class SCENE_NODE_OT_open_image(LayerCommand):
    """Choose an image file for the active layer"""

    bl_idname = "scene_node.open_image"
    bl_label = "Open Image"

    filepath: StringProperty(name="File", description="The image", subtype="FILE_PATH")

    def invoke(self, context: Any, _event: Any) -> set[Any]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any) -> None:
        active_layer(context).image = load_image(self.filepath)


class SCENE_NODE_OT_apply_placement(LayerCommand):
    """Write the active layer's placement into a UV map. The original UVs are kept"""

    bl_idname = "scene_node.apply_placement"
    bl_label = "Apply Placement to UVs"

    def run(self, context: Any) -> None:
        api.apply_placement(
            context.object, node_of(context.object).active_primitive, _layer_index(context)
        )


class SCENE_NODE_OT_reset_placement(PrimitiveCommand):
    """Go back to the original UVs, placed on the GPU"""

    bl_idname = "scene_node.reset_placement"
    bl_label = "Reset UVs"

    def run(self, context: Any) -> None:
        api.reset_placement(context.object, node_of(context.object).active_primitive)


class SCENE_NODE_OT_new_shader(PrimitiveCommand):
    """Give the surface a text block of GLSL, to edit in the Text Editor"""

    bl_idname = "scene_node.new_shader"
    bl_label = "New Shader"

    example: EnumProperty(
        name="Start From",
        description="The code to begin with",
        items=[(name, name.replace("_", " ").title(), "") for name in SHADER_EXAMPLES],
    )

    def run(self, context: Any) -> None:
        text = api.new_shader(_material_for_editing(context), self.example)
        for area in (area for screen in bpy.data.screens for area in screen.areas):
            editor: Any = area.spaces.active
            if area.type == "TEXT_EDITOR" and not editor.text:
                editor.text = text


class SCENE_NODE_OT_drop_image(Command):
    """Texture the primitive under the mouse with an image file"""

    bl_idname = "scene_node.drop_image"
    bl_label = "Texture Primitive"
    bl_options = {"UNDO", "INTERNAL"}

    filepath: StringProperty(
        name="File", description="The image", subtype="FILE_PATH", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Any, event: Any) -> set[Any]:
        self._hit = pointing.cast(context, pointing.mouse_of(event))
        return self.execute(context)

    def run(self, _context: Any) -> None:
        hit = getattr(self, "_hit", None)
        index = pointing.primitive_at(hit.obj, hit.face) if hit else None
        if index is None:
            raise api.SceneNodeError("Drop the image on one of a node's shapes")
        api.texture_primitive(hit.obj, index, self.filepath)
        node_of(hit.obj).active_index = index


class SCENE_NODE_FH_image(FileHandler):
    bl_label = "Texture Primitive"
    bl_import_operator = "scene_node.drop_image"
    bl_file_extensions = ";".join(sorted(bpy.path.extensions_image))  # type: ignore[attr-defined]

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        is_viewport = (
            context.area and context.area.type == "VIEW_3D" and context.region.type == "WINDOW"
        )
        return bool(is_viewport and journal.nodes)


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
