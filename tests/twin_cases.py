"""What the twin test does. A case is a series of Blender's operators and other steps."""

from typing import NamedTuple

import bpy
from support import go_to, plain_object, select


class Call(NamedTuple):
    name: str
    options: dict  # A function stands for what it returns once the scene is open.


class Calls:
    """`Calls("object").join()` stands for `bpy.ops.object.join()`."""

    def __init__(self, module):
        self._module = module

    def __getattr__(self, name):
        return lambda **options: Call(f"{self._module}.{name}", options)


ob, mesh, anim, move = map(Calls, ("object", "mesh", "anim", "transform"))
view, body, group, geometry = map(Calls, ("view3d", "rigidbody", "collection", "geometry"))
asset, nla, uv, scene = map(Calls, ("asset", "nla", "uv", "scene"))


def _shown():
    return bpy.data.objects.get("Rider") or bpy.data.objects["Node"]


def on_mesh():
    select(_shown())


def to_other():
    select(bpy.data.objects["Node"], bpy.data.objects["Other"])


def from_other():
    select(bpy.data.objects["Other"], bpy.data.objects["Node"])


def mesh_to_other():
    select(_shown(), bpy.data.objects["Other"])


def mesh_from_other():
    select(bpy.data.objects["Other"], _shown())


def later():
    go_to(4)


def first_face():
    data = _shown().data
    # Setting `select` itself crashes Blender 5.0 on a mesh that lacks these attributes.
    corners = data.polygons[0].vertices[:]
    wanted = (("vert", "POINT", corners), ("edge", "EDGE", ()), ("poly", "FACE", (0,)))
    for element, domain, chosen in wanted:
        name = f".select_{element}"
        layer = data.attributes.get(name) or data.attributes.new(name, "BOOLEAN", domain)
        layer.data.foreach_set("value", [index in chosen for index in range(len(layer.data))])


def new_material():
    _shown().active_material = bpy.data.materials.new("New")


def object_material():
    _shown().material_slots[0].link = "OBJECT"
    new_material()


def rougher():
    if not _shown().active_material:
        new_material()
    _shown().active_material.roughness = 0.9


def second_scene():
    bpy.data.scenes.new("Second")


def instanced():
    bpy.data.collections["Set"].objects.link(bpy.data.objects["Node"])
    instance = plain_object("Instance", location=(0, 6, 0), instance_type="COLLECTION")
    instance.instance_collection = bpy.data.collections["Set"]
    select(instance)


def _is_twin():
    return not hasattr(bpy.types.Object, "scene_node")


def no_delta():
    """Apply Location makes the children of an object with a delta jump. A node's must stay."""
    if _is_twin():
        obj = bpy.data.objects["Node"]
        obj.location, obj.delta_location = obj.location + obj.delta_location, (0, 0, 0)


def no_keyed_primitives():
    """Their keys have gone with the action, and so must the shape keys that played them."""
    obj = _shown()
    if _is_twin() and obj.data.shape_keys and "Bulge" not in obj.data.shape_keys.key_blocks:
        mix = [point.co.copy() for point in obj.shape_key_add(from_mix=True).data]
        obj.shape_key_clear()
        obj.data.vertices.foreach_set("co", [value for point in mix for value in point])


def _set_uid():
    return bpy.data.collections["Set"].session_uid


def _action_uid():
    return bpy.data.objects["Node"].animation_data.action.session_uid


def edit(*steps):
    return on_mesh, first_face, ob.editmode_toggle(), *steps, ob.editmode_toggle()


def modifier(kind):
    return on_mesh, ob.modifiers_clear(), ob.modifier_add(type=kind)


EVERYTHING = mesh.select_all(action="SELECT")
SHIFT = {"value": (0.5, 0.25, 1)}
KEY = anim.keyframe_insert_by_name(type="LocRotScale")
KEYS = KEY, later, move.translate(**SHIFT), KEY
SHAPE_KEYS = on_mesh, ob.shape_key_add(from_mix=False), ob.shape_key_add(from_mix=False)
WEIGHTS = *edit(ob.vertex_group_assign_new()), on_mesh
PASSIVE = on_mesh, body.objects_add(type="PASSIVE")
BAKE = {"frame_start": 1, "frame_end": 6, "bake_types": {"OBJECT"}}
ONLY = {"location": False, "rotation": False, "scale": False}
INTO_NEW = {"is_new": True, "new_collection_name": "New"}
INTO_NEW |= {"collection_index": 0} if bpy.app.version < (5, 0) else {"collection_uid": _set_uid}
SINGLE = {"object": True, "obdata": True, "material": True, "animation": True}

_CASES = [
    # Transform, Set Origin, Mirror, Clear, Apply and Snap
    move.translate(**SHIFT),
    move.rotate(value=0.7, orient_axis="X"),
    move.resize(value=(1, 2, 0.5)),
    move.mirror(constraint_axis=(True, False, False)),
    move.transform(mode="ALIGN"),
    ob.randomize_transform(random_seed=3, loc=(1, 1, 1), rot=(1, 1, 1)),
    (mesh_to_other, ob.align(align_axis={"X", "Z"})),
    *((on_mesh, ob.origin_set(type=t)) for t in ("GEOMETRY_ORIGIN", "ORIGIN_GEOMETRY")),
    ob.origin_set(type="ORIGIN_CURSOR"),
    *(ob.location_clear(), ob.rotation_clear(), ob.scale_clear(), ob.origin_clear()),
    ob.location_clear(clear_delta=True),
    (no_delta, ob.transform_apply()),
    (no_delta, ob.transform_apply(**ONLY | {"location": True})),
    *(ob.transform_apply(**ONLY | {name: True}) for name in ("rotation", "scale")),
    (move.mirror(constraint_axis=(True, False, False)), no_delta, ob.transform_apply()),
    ob.transforms_to_deltas(mode="ALL"),
    (*KEYS, ob.anim_transforms_to_deltas()),
    *(ob.visual_transform_apply(), ob.parent_inverse_apply(), ob.visual_geometry_to_objects()),
    (instanced, ob.duplicates_make_real()),
    *(view.snap_selected_to_cursor(), view.snap_selected_to_grid()),
    (to_other, view.snap_selected_to_active()),
    (view.snap_cursor_to_selected(), from_other, view.snap_selected_to_cursor(use_offset=False)),
    # Duplicate, Join, Asset, Collection and Relations
    ob.duplicate_move(TRANSFORM_OT_translate=SHIFT),
    ob.duplicate_move_linked(TRANSFORM_OT_translate=SHIFT),
    (mesh_from_other, ob.join()),
    (mesh_to_other, ob.join()),
    asset.mark(),
    (asset.mark(), asset.clear()),
    group.create(name="New"),
    *(call(**INTO_NEW) for call in (ob.move_to_collection, ob.link_to_collection)),
    (to_other, group.objects_add_active(collection="Set")),
    (to_other, group.objects_add_active(collection="Set"), group.objects_remove_active()),
    (group.create(name="New"), group.objects_remove(collection="New")),
    (group.create(name="New"), group.objects_remove_all()),
    ob.make_local(type="ALL"),
    (ob.duplicate(linked=True), ob.make_single_user(**SINGLE)),
    (on_mesh, ob.make_dupli_face()),
    # Parent, Constraints, Track and Link/Transfer Data
    (to_other, ob.parent_set()),
    (from_other, ob.parent_set(keep_transform=True)),
    (on_mesh, ob.modifiers_clear(), mesh_from_other, ob.parent_set(type="VERTEX_TRI")),
    (to_other, ob.parent_no_inverse_set()),
    (from_other, ob.parent_no_inverse_set(keep_transform=True)),
    *((to_other, ob.parent_set(), ob.parent_clear(type=t)) for t in ("CLEAR", "CLEAR_INVERSE")),
    (ob.select_all(action="SELECT"), ob.parent_clear(type="CLEAR_KEEP_TRANSFORM")),
    (from_other, ob.constraint_add_with_targets(type="COPY_ROTATION")),
    (to_other, ob.constraint_add_with_targets(type="CHILD_OF")),
    (to_other, ob.constraints_copy()),
    (to_other, ob.constraints_copy(), ob.constraints_clear()),
    (to_other, ob.track_set(type="DAMPTRACK")),
    (to_other, ob.track_set(), ob.track_clear(type="CLEAR_KEEP_TRANSFORM")),
    *((mesh_to_other, ob.make_links_data(type=t)) for t in ("OBDATA", "MATERIAL")),
    (mesh_to_other, ob.make_links_data(type="ANIMATION"), no_keyed_primitives),
    *((mesh_from_other, ob.make_links_data(type=t)) for t in ("OBDATA", "MATERIAL", "ANIMATION")),
    (second_scene, ob.make_links_scene(scene="Second")),
    (mesh_to_other, ob.join_uvs()),
    (mesh_to_other, ob.data_transfer(data_type="VGROUP_WEIGHTS")),
    (mesh_to_other, ob.datalayout_transfer(data_type="UV", layers_select_src="ALL")),
    (to_other, ob.light_linking_receivers_link()),
    (to_other, ob.light_linking_blockers_link()),
    # Shading, Rigid Body, Quick Effects, Convert, Show/Hide, Clean Up and Delete
    *((on_mesh, shade()) for shade in (ob.shade_smooth, ob.shade_flat, ob.shade_smooth_by_angle)),
    (on_mesh, ob.shade_auto_smooth()),
    PASSIVE,
    (*PASSIVE, body.objects_remove()),
    (*PASSIVE, body.shape_change(type="BOX"), body.mass_calculate()),
    (*PASSIVE, mesh_from_other, body.object_settings_copy()),
    (mesh_to_other, body.objects_add(type="PASSIVE"), body.connect()),
    (*PASSIVE, body.bake_to_keyframes(frame_start=1, frame_end=6)),
    (on_mesh, ob.quick_explode(amount=4, frame_start=20, frame_end=30)),
    (on_mesh, ob.quick_fur(density="LOW")),
    (on_mesh, ob.convert(target="MESH")),
    (on_mesh, ob.convert(target="MESH", keep_original=True)),
    (*edit(EVERYTHING, mesh.delete(type="ONLY_FACE")), ob.convert(target="CURVE")),
    ob.hide_view_set(),
    (ob.hide_view_set(), ob.hide_view_clear()),
    (*WEIGHTS, ob.vertex_group_clean(limit=0.7), ob.vertex_group_limit_total(limit=1)),
    ob.delete(),
    scene.new(type="FULL_COPY"),
    # Edit Mode and mesh data
    (on_mesh, ob.editmode_toggle(), ob.editmode_toggle()),
    edit(move.translate(**SHIFT)),
    edit(EVERYTHING, move.resize(value=(2, 2, 2))),
    edit(mesh.extrude_faces_indiv(), move.translate(**SHIFT)),
    *(edit(call) for call in (mesh.subdivide(), mesh.inset(thickness=0.2), mesh.flip_normals())),
    *(edit(call) for call in (mesh.delete(type="FACE"), mesh.merge(), mesh.bevel(offset=0.1))),
    *(edit(call) for call in (mesh.mark_seam(), mesh.mark_sharp(), mesh.faces_shade_smooth())),
    *(edit(call) for call in (mesh.hide(), mesh.separate(), mesh.primitive_plane_add())),
    *(edit(call) for call in (move.edge_crease(value=1), uv.cube_project(), ob.hook_add_newob())),
    edit(ob.modifier_add(type="MIRROR")),
    edit(ob.vertex_group_assign_new()),
    (on_mesh, ob.vertex_group_add()),
    (on_mesh, mesh.uv_texture_add()),
    (on_mesh, mesh.uv_texture_remove()),
    (on_mesh, mesh.customdata_custom_splitnormals_add()),
    (on_mesh, geometry.attribute_add(name="Wear")),
    (on_mesh, geometry.color_attribute_add(name="Tint", color=(1, 0, 0, 1))),
    # Materials
    (on_mesh, ob.material_slot_add()),
    (on_mesh, ob.material_slot_remove()),
    (on_mesh, ob.material_slot_remove_all()),
    (on_mesh, ob.material_slot_add(), ob.material_slot_remove_unused()),
    (on_mesh, ob.material_slot_add(), ob.material_slot_move(direction="UP")),
    (on_mesh, ob.material_slot_add(), new_material, *edit(ob.material_slot_assign())),
    (on_mesh, new_material),
    (on_mesh, ob.material_slot_add(), object_material),
    (on_mesh, rougher),
    # Modifiers and shape keys
    *(modifier(kind) for kind in ("SUBSURF", "MIRROR", "ARRAY", "SIMPLE_DEFORM", "DISPLACE")),
    (*modifier("SOLIDIFY"), ob.modifier_apply(modifier="Solidify")),
    (*modifier("CAST"), ob.modifier_apply_as_shapekey(modifier="Cast")),
    (*modifier("MULTIRES"), ob.multires_subdivide(modifier="Multires")),
    (*modifier("MIRROR"), ob.modifier_remove(modifier="Mirror")),
    (mesh_to_other, ob.modifiers_copy_to_selected()),
    SHAPE_KEYS,
    (*SHAPE_KEYS, *edit(move.translate(value=(0, 0, 1)))),
    (*SHAPE_KEYS, ob.shape_key_move(type="UP")),
    (*SHAPE_KEYS, ob.shape_key_remove(all=True)),
    (mesh_from_other, ob.join_shapes()),
    # Animation
    KEYS,
    (anim.keying_set_active_set(type="Location"), anim.keyframe_insert()),
    anim.keyframe_insert_menu(type="BUILTIN_KSI_DeltaLocation"),
    (*KEYS, anim.keyframe_delete_v3d()),
    (*KEYS, anim.keyframe_clear_v3d(), no_keyed_primitives),
    (*KEYS, anim.replace_action_new(old_session_uid=_action_uid), no_keyed_primitives),
    (*KEYS, nla.bake(**BAKE)),
    nla.bake(**BAKE, visual_keying=True, use_current_action=True),
]


def _name(step):
    if not isinstance(step, Call):
        return step.__name__
    if step == KEY:
        return "key"
    words = [v for v in step.options.values() if isinstance(v, str)]
    words += [name for name, value in step.options.items() if value is True]
    return "_".join([step.name.split(".")[1], *words]).lower()


def _title(steps):
    is_plain = (on_mesh, first_face, no_delta, no_keyed_primitives, ob.modifiers_clear())
    steps = [step for step in steps if step not in is_plain]
    return "-".join(dict.fromkeys(map(_name, steps))).replace("editmode_toggle", "edit")


_SERIES = [(case,) if isinstance(case, Call) else case for case in _CASES]
CASES = {_title(steps): steps for steps in _SERIES}
assert len(CASES) == len(_CASES), "Two cases have the same name"
