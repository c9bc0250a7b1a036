"""The scene in format_1.blend: every stored property is away from its default."""

import bpy
from support import key, plain_cube, tumbling_box

from bl_ext.user_default.scene_node import api

PRIMITIVE = {
    "name": "Everything",
    "segments": 7,
    "rings": 5,
    "columns": 2,
    "rows": 3,
    "bevel": 0.25,
    "bevel_segments": 2,
    "cap_radius": 0.25,
    "tube_radius": 0.5,
    "top_radius": 0.5,
    "sweep": 4,
    "caps": False,
    "smooth": False,
    "location": (1, 2, 3),
    "rotation": (0.5, 0, 0),
    "scale": (1, 2, 1),
    "pivot": (0, 0, -1),
    "order": "SRT",
    "color": (1, 0.5, 0.25, 1),
}
LAYER = {
    "repeats": (2, 3),
    "color_a": (1, 0, 0),
    "color_b": (0, 0, 1),
    "mapping": "BOX",
    "uv_map": "UVMap",
    "blend": "ADD",
    "factor": 0.5,
    "wrap": "MIRROR",
    "cutout": True,
    "pixelated": True,
    "offset": (0.25, 0.5),
    "rotation": 0.5,
    "scale": (2, 3),
    "pivot": (0, 1),
}
SURFACE = {
    "mode": "NORMALS",
    "normal_transform": "MODEL",
    "normal_space": "VIEW",
    "color": (1, 1, 0.5, 1),
    "use_vertex_colors": True,
    "shader_file": "//unused.glsl",
}
SETTINGS = {
    "pivot_of": "PRIMITIVE",
    "keep_motion": True,
    "show_pivots": False,
    "show_axes": True,
    "show_links": True,
    "show_normals": True,
    "normal_length": 2,
    "only_selected": False,
}


def build():
    box = tumbling_box()
    material = api.add_surface("Everything", **SURFACE)
    image = bpy.data.images.new("Picture", 2, 2)
    api.add_layer(material, image, **LAYER)
    api.add_layer(material)
    api.new_shader(material).from_string(
        "uniform float a; uniform sampler2D map;\nvec4 MyFrag() { return vec4(a, 0, 0, 1); }"
    )
    node = api.add_node(
        "Everything", parent=box, origin=(0, 4, 0), pivot=(1, 0, 0), pivot_rotation=(0, 0.5, 0)
    )
    for shape in ("CUBE", "SPHERE", "CYLINDER", "CONE", "CAPSULE", "TORUS", "PLANE"):
        api.add_primitive(node, shape, material=material, **PRIMITIVE)
    key(
        api.add_primitive(node, "MESH", mesh=plain_cube().data),
        "scale",
        {1: (1, 1, 1), 9: (2, 1, 1)},
    )
    wheel = api.add_node("Wheel", origin=(0, -4, 1))
    api.add_primitive(wheel, "SPHERE", segments=8, rings=4, material=api.add_surface("Plain"))
    api.add_layer(bpy.data.materials["Plain"], rotation=1)
    api.apply_placement(wheel)
    key(wheel, "rotation_euler", {1: (0, 0, 0), 20: (0, 3, 0)})
    wheel.scene_node.ground_normal, wheel.scene_node.ground_height = (0, 0.25, 1), -2
    wheel.scene_node.roll_on_ground = True
    for name, value in SETTINGS.items():
        setattr(bpy.context.scene.scene_node, name, value)
    bpy.context.scene.scene_node.notes = bpy.data.texts.new("Notes")
    material.scene_node.shader = material.scene_node.shader
    material.scene_node.uniforms["a"] = 0.75
    material.scene_node.textures["map"].image = image
