"""The sidebar's panels for the active primitive's surface."""

from typing import Any

from bpy.types import UIList

from ...core.glsl import ShaderError
from ...viewport import solid
from ...read.appearance import find_image, image_key
from ...properties.node import node_of
from ...properties.surface import MOST_LAYERS, PLACEMENT, has_surface, surface_of
from .sidebar import PrimitivePanel, draw_message
from ..operators.surfaces import active_layer, active_material


class SCENE_NODE_UL_layers(UIList):
    def draw_item(  # type: ignore[override]
        self,
        _context: Any,
        layout: Any,
        _surface: Any,
        item: Any,
        _icon: int,
        _data: Any,
        _name: str,
    ) -> None:
        layout.use_property_split = False
        row = layout.split(factor=0.6)
        if item.kind == "CHECKER":
            row.label(text="Checker", icon="TEXTURE")
        else:
            row.label(
                text=item.image.name if item.image else "No image",
                icon="IMAGE_DATA",
                translate=False,
            )
        row.prop(item, "blend", text="", emboss=False)


class SCENE_NODE_PT_surface(PrimitivePanel):
    bl_label = "Surface"

    def draw(self, context: Any) -> None:
        layout, material = self.split_layout(context), active_material(context)
        layout.template_ID(
            node_of(context.object).active_primitive, "material", new="scene_node.new_surface"
        )
        if material is None:
            layout.operator_menu_enum("scene_node.add_layer", "kind", icon="ADD")
            return
        surface = surface_of(material)
        layout.prop(surface, "mode")
        if surface.mode == "NORMALS":
            layout.prop(surface, "normal_transform")
            layout.prop(surface, "normal_space")
        if surface.decides_color:
            layout.prop(surface, "color")
        layout.prop(surface, "use_vertex_colors")
        layout.prop(material, "use_backface_culling", text="Cull Back Faces")
        row = layout.row()
        row.template_list(
            "SCENE_NODE_UL_layers", "", surface, "layers", surface, "active_index", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator_menu_enum("scene_node.add_layer", "kind", text="", icon="ADD")
        buttons.operator("scene_node.remove_layer", text="", icon="REMOVE")
        buttons.operator("scene_node.reorder_layer", text="", icon="TRIA_UP").step = -1
        buttons.operator("scene_node.reorder_layer", text="", icon="TRIA_DOWN").step = 1
        if len(surface.layers) > MOST_LAYERS:
            draw_message(layout, context, f"Only the first {MOST_LAYERS} layers are drawn")
        for image in {owner.image for owner in (*surface.layers, *surface.textures) if owner.image}:
            if not find_image(image_key(image)):
                draw_message(
                    layout, context, f"The image '{image.name}' is missing: {image.filepath}"
                )


class LayerPanel(PrimitivePanel):
    bl_parent_id = "SCENE_NODE_PT_surface"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_layer(context) is not None


class SCENE_NODE_PT_layer(LayerPanel):
    bl_label = "Layer"

    def draw(self, context: Any) -> None:
        layout, layer = self.split_layout(context), active_layer(context)
        if layer.kind == "IMAGE":
            layout.template_ID(layer, "image", open="scene_node.open_image")
        own = (
            ("wrap", "cutout", "pixelated")
            if layer.kind == "IMAGE"
            else ("repeats", "color_a", "color_b")
        )
        for name in ("factor", *own, "mapping"):
            layout.prop(layer, name)
        mesh = node_of(context.object).active_primitive.mesh
        if layer.mapping == "UV" and mesh:
            layout.prop_search(layer, "uv_map", mesh, "uv_layers")


class SCENE_NODE_PT_placement(LayerPanel):
    bl_label = "Placement"

    def draw(self, context: Any) -> None:
        layout = self.split_layout(context)
        for name in PLACEMENT:
            layout.prop(active_layer(context), name)
        layout.operator("scene_node.apply_placement")
        if node_of(context.object).active_primitive.unplaced.material:
            layout.operator("scene_node.reset_placement")


class SCENE_NODE_PT_shader(PrimitivePanel):
    bl_label = "Your Own GLSL"
    bl_parent_id = "SCENE_NODE_PT_surface"

    def draw(self, context: Any) -> None:
        layout, material = self.split_layout(context), active_material(context)
        layout.operator_menu_enum("scene_node.new_shader", "example", icon="ADD")
        if not has_surface(material):
            return
        surface = surface_of(material)
        layout.prop(surface, "shader")
        if not surface.shader:
            layout.prop(surface, "shader_file")
        if not surface.has_shader:
            return
        try:
            shader = surface.read_shader()
        except ShaderError as error:
            draw_message(layout, context, str(error))
            return
        if problem := solid.shader_problem(material.session_uid):
            draw_message(layout, context, problem)
        for uniform in shader.numbers:
            if uniform.name in surface.uniforms:
                label = uniform.name.replace("_", " ").title()
                layout.prop(
                    surface.uniforms, f'["{uniform.name}"]', text=label, slider=bool(uniform.limits)
                )
        for texture in surface.textures:
            if texture.name in shader.textures:
                layout.prop(texture, "image", text=texture.name.replace("_", " ").title())


CLASSES = (
    SCENE_NODE_UL_layers,
    SCENE_NODE_PT_surface,
    SCENE_NODE_PT_layer,
    SCENE_NODE_PT_placement,
    SCENE_NODE_PT_shader,
)
