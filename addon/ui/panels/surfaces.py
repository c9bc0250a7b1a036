"""The sidebar's panels for the active primitive's surface."""

from bpy.path import display_name
from bpy.types import Context, UILayout, UIList

from ...core.glsl import ShaderError
from ...properties.surface import (
    MOST_LAYERS,
    PLACEMENT,
    Surface,
    SurfaceLayer,
    has_surface,
    surface_of,
)
from ...read import generated
from ...read.appearance import find_image, image_key
from ...viewport import solid
from ..context import NodeContext
from ..operators.surfaces import active_layer, active_material, layer_of
from ..widgets import draw_list, draw_message, draw_props
from .sidebar import SidebarPanel


class SCENE_NODE_UL_layers(UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _surface: Surface,
        item: SurfaceLayer,
        _icon: int,
        _active_data: Surface,
        _active_property: str,
    ) -> None:
        layout.use_property_split = False
        row = layout.split(factor=0.6)
        if item.kind == "CHECKER":
            row.label(text="Checker", icon="TEXTURE")
        else:
            name = item.image.name if item.image else "No image"
            row.label(text=name, icon="IMAGE_DATA", translate=False)
        row.prop(item, "blend", text="", emboss=False)


class ShapePanel(SidebarPanel):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and generated.active_part(context.object))


class SCENE_NODE_PT_surface(ShapePanel):
    bl_label = "Surface"

    def draw(self, context: NodeContext) -> None:
        layout, material = self.split_layout(context), active_material(context.object)
        primitive = generated.active_primitive(context.object)
        owner = (primitive, "material") if primitive else (context.object, "active_material")
        layout.template_ID(*owner, new="scene_node.new_surface")
        if material is None:
            layout.operator_menu_enum("scene_node.add_layer", "kind", icon="ADD")
            return
        surface = surface_of(material)
        layout.prop(surface, "mode")
        if surface.mode == "NORMALS":
            draw_props(layout, surface, "normal_transform", "normal_space")
        if surface.decides_color:
            layout.prop(surface, "color")
        layout.prop(surface, "use_vertex_colors")
        layout.prop(material, "use_backface_culling", text="Cull Back Faces")
        draw_list(layout, surface, "layer", "kind")
        if len(surface.layers) > MOST_LAYERS:
            draw_message(layout, f"Only the first {MOST_LAYERS} layers are drawn")
        for image in {user.image for user in (*surface.layers, *surface.textures) if user.image}:
            if not find_image(image_key(image)):
                draw_message(layout, f"The image '{image.name}' is missing: {image.filepath}")


class LayerPanel(ShapePanel):
    bl_parent_id = "SCENE_NODE_PT_surface"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_layer(context.object) is not None


class SCENE_NODE_PT_layer(LayerPanel):
    bl_label = "Layer"

    def draw(self, context: NodeContext) -> None:
        layout, layer = self.split_layout(context), layer_of(context.object)
        if layer.kind == "IMAGE":
            layout.template_ID(layer, "image", open="scene_node.open_image")
            draw_props(layout, layer, "factor", "wrap", "cutout", "pixelated", "mapping")
        else:
            draw_props(layout, layer, "factor", "repeats", "color_a", "color_b", "mapping")
        part = generated.active_part(context.object)
        if layer.mapping == "UV" and part and part.mesh:
            layout.prop_search(layer, "uv_map", part.mesh, "uv_layers")


class SCENE_NODE_PT_placement(LayerPanel):
    bl_label = "Placement"

    def draw(self, context: NodeContext) -> None:
        layout, primitive = self.split_layout(context), generated.active_primitive(context.object)
        draw_props(layout, layer_of(context.object), *PLACEMENT)
        layout.operator("scene_node.apply_placement")
        if primitive and primitive.unplaced.material:
            layout.operator("scene_node.reset_placement")


class SCENE_NODE_PT_shader(ShapePanel):
    bl_label = "Your Own GLSL"
    bl_parent_id = "SCENE_NODE_PT_surface"

    def draw(self, context: NodeContext) -> None:
        layout, material = self.split_layout(context), active_material(context.object)
        layout.operator_menu_enum("scene_node.new_shader", "example", icon="ADD")
        if not (material and has_surface(material)):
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
            draw_message(layout, str(error))
            return
        if problem := solid.shader_problem(material.session_uid):
            draw_message(layout, problem)
        for uniform in shader.numbers:
            if uniform.name in surface.uniforms:
                path, label = f'["{uniform.name}"]', display_name(uniform.name, has_ext=False)
                layout.prop(surface.uniforms, path, text=label, slider=bool(uniform.limits))
        for texture in surface.textures:
            if texture.name in shader.textures:
                layout.prop(texture, "image", text=display_name(texture.name, has_ext=False))


CLASSES = (
    SCENE_NODE_UL_layers,
    SCENE_NODE_PT_surface,
    SCENE_NODE_PT_layer,
    SCENE_NODE_PT_placement,
    SCENE_NODE_PT_shader,
)
