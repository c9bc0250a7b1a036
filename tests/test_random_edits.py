"""Our matrices, the real meshes and a fresh rebuild agree after any mix of edits."""

import os
import random

import bpy
import numpy as np
from mathutils import Matrix
from support import (
    as_command,
    close,
    curves,
    drive,
    evaluated,
    go_to,
    key,
    reopen,
    same_points,
    shape_node,
    vertices,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon import undo
from bl_ext.user_default.scene_node.addon.read import parts


def check_everything_agrees():
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for obj in [obj for obj in bpy.context.scene.objects if api.is_node(obj)]:
        world, derived = api.world_matrix(obj), obj.scene_node.derived
        tolerance = 1e-3 * max(1, np.abs(world).max())
        close(
            world @ Matrix.LocRotScale(derived.pivot, type(obj.rotation_euler)(derived.tilt), None),
            evaluated(obj).matrix_world,
            tolerance,
        )
        if obj.type == "MESH" and len(points := parts.points(parts.read_parts(obj)[0])):
            same_points(
                vertices(obj),
                points @ np.array(world)[:3, :3].T + world.translation[:],
                10 * tolerance,
            )
            shown = {m.evaluated_get(depsgraph).diffuse_color[:] for m in obj.data.materials if m}
            for color in (p.color for p in obj.scene_node.primitives if not p.linked("material")):
                assert (
                    np.abs(np.array([*shown, (0.8, 0.8, 0.8, 1)]) - color).max(axis=1).min() < 0.01
                )


def test_two_thousand_random_edits(tmp_path):
    dice = random.Random(int(os.environ.get("SEED", 7)))

    def triple(low=-1.0, high=1.0):
        return tuple(dice.uniform(low, high) for _ in range(3))

    def keyed(obj):
        return (
            curves(obj, "scene_node.") if obj.animation_data and obj.animation_data.action else []
        )

    def surface():
        material = (
            bpy.data.materials.get("Paint") or api.add_layer(api.add_surface("Paint")).id_data
        )
        material.scene_node.mode = dice.choice(["LIT", "UNLIT", "NORMALS"])
        material.scene_node.layers[0].mapping = dice.choice(["UV", "BOX"])
        return material

    def edit(obj, other):
        node, frame = obj.scene_node, dice.randint(1, 12)
        primitive = dice.choice(node.primitives) if node.primitives else None
        choices = [
            lambda: (
                api.add_primitive(obj, dice.choice(["CUBE", "CONE"]), segments=3, location=triple())
                if len(node.primitives) < 3
                else api.remove_primitive(obj, 0)
            ),
            lambda: setattr(node, dice.choice(["pivot", "origin", "pivot_rotation"]), triple()),
            lambda: setattr(obj, "rotation_euler", triple()),
            lambda: setattr(obj, "scale", triple(0.8, 1.2)),
            lambda: setattr(
                obj, "rotation_mode", dice.choice(["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
            ),
            lambda: api.set_pivot(obj, triple()),
            lambda: api.key_pivot(obj, triple(), frame),
            lambda: key(obj, "rotation_euler", {frame: triple()}),
            lambda: api.set_parent(obj, other),
            lambda: api.scale_into_shape(obj),
            lambda: setattr(node, "roll_on_ground", not node.roll_on_ground),
            lambda: go_to(frame),
            lambda: [setattr(c.keyframe_points[0].co, "y", 0.7) for c in keyed(obj)],
            lambda: drive(node, "pivot", dice.randrange(3), f"sin(frame * {dice.random()})"),
            lambda: (node.driver_remove("pivot"), obj.update_tag()),
            lambda: bpy.data.objects.remove(obj),
        ]
        if primitive:
            choices += [
                lambda: setattr(
                    primitive, dice.choice(["location", "rotation", "pivot"]), triple()
                ),
                lambda: setattr(primitive, "color", (*triple(0, 1), 1)),
                lambda: key(primitive, "scale", {frame: triple(0.5, 2)}),
                lambda: drive(
                    primitive, dice.choice(["location", "rotation", "color"]), 1, "frame / 12"
                ),
                lambda: setattr(primitive, "material", dice.choice([None, surface()])),
                lambda: drive(primitive, "location", 0, "x", x=(obj, "empty_display_size")),
                lambda: (primitive.driver_remove("location"), obj.update_tag()),
                lambda: api.move_primitive(obj, primitive, other),
                lambda: (
                    api.promote_primitive(obj, primitive) if len(bpy.data.objects) < 6 else None
                ),
            ]
        dice.choice(choices)()

    bpy.ops.ed.undo_push()
    steps = 0
    for step in range(2000):
        while len(bpy.data.objects) < 3:
            shape_node(origin=triple())
            as_command(lambda: None)
            steps += 1
        if step % 200 == 199:
            reopen(tmp_path / "fuzz.blend")
            bpy.ops.ed.undo_push()
            steps = 0
        elif steps > 1 and dice.random() < 0.1:
            undo.note_key()
            bpy.ops.ed.undo()
            steps -= 1
        elif steps > 3 and dice.random() < 0.03:
            steps = dice.randrange(1, steps - 1)
            bpy.ops.ed.undo_history(item=steps)
        else:
            try:
                as_command(lambda: edit(*dice.sample(bpy.data.objects[:], 2)))
            except api.SceneNodeError:
                continue
            steps = min(steps + 1, 20)
        check_everything_agrees()
