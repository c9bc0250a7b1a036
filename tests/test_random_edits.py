"""After any mix of edits, nodes are where the formulas put them and the artist's data is intact."""

import os
import random
from collections import Counter
from contextlib import contextmanager

import artist_data
import bpy
import numpy as np
import oracle
import planting
import pytest
from support import (
    as_command,
    close,
    drive,
    evaluated,
    go_to,
    key,
    reopen,
    select,
    shape_node,
    vertices,
)

from bl_ext.user_default.scene_node import api

STEPS = 600
SHAPES = ("CUBE", "CONE")
ORDERS = ("TRS", "TSR", "RTS", "RST", "STR", "SRT")


class Session:
    """Random edits, and what the artist expects of each object, by its name."""

    def __init__(self, seed):
        self.dice, self.log, self.done = random.Random(seed), [], Counter()
        self.planted = {}  # (object, name of the data) → (what planted it, its reader, its value)
        self.points = {}  # Those of each mesh node, in its own coordinates.

    def triple(self, low=-1.0, high=1.0):
        return tuple(self.dice.uniform(low, high) for _ in range(3))

    def forget(self, objects, kinds=None):
        """For what the artist has asked to be rid of."""
        names = {obj.name for obj in objects}
        self.planted = {
            place: entry
            for place, entry in self.planted.items()
            if not (place[0] in names and (kinds is None or entry[0] in kinds))
        }

    def record_points(self, objects):
        self.points = self.points | {obj.name: planting.mesh_points(obj) for obj in objects}

    def plant(self, obj, how):
        is_shared = how not in planting.ON_OBJECT
        if is_shared and not obj.data.vertices:
            return
        name, owners = f"Planted {len(self.log)}", planting.sharers(obj) if is_shared else [obj]
        if read := how(obj, name, self.dice):
            self.planted = self.planted | {(o.name, name): (how, read, read(o)) for o in owners}
        if how in planting.MESH_EDITS:
            self.record_points(owners)
        elif is_shared:  # Nodes of one colour show the same material, whatever their meshes.
            bpy.context.view_layer.update()
            self.record_points(filter(api.is_mesh_node, bpy.data.objects))

    def delete(self, obj):
        self.forget([obj])
        self.points = {name: each for name, each in self.points.items() if name != obj.name}
        bpy.data.objects.remove(obj)

    def duplicate(self, obj, linked):
        select(obj)
        bpy.ops.object.duplicate(linked=linked)
        copy = bpy.context.object.name
        self.planted = self.planted | {
            (copy, name): entry
            for (owner, name), entry in self.planted.items()
            if owner == obj.name
        }
        if obj.name in self.points:
            self.points = self.points | {copy: self.points[obj.name]}

    def scale_into_shape(self, obj):
        with nothing_moves(obj):
            api.scale_into_shape(obj)
        self.record_points([obj] if obj.name in self.points else [])

    def use_primitives(self, obj):
        mesh = obj.data
        api.use_primitives(obj)
        assert mesh.users, "The edited mesh must stay in the file"
        close(planting.mesh_points(obj, mesh), self.points[obj.name], 1e-3)
        self.forget([obj], planting.MESH_EDITS + planting.ON_MESH)
        self.points = {name: each for name, each in self.points.items() if name != obj.name}

    def node_edits(self, obj, other, frame):
        dice, triple, node = self.dice, self.triple, obj.scene_node
        is_keyed = bool(oracle.keys_on(obj, "scene_node.pivot"))
        has_room = len(bpy.data.objects) < 6

        def set_pivot():
            with nothing_moves(*bpy.data.objects):
                api.set_pivot(obj, triple())
            go_to(bpy.context.scene.frame_current)  # A keyed pivot goes back to its keys.

        def edit_keys():
            for curve in oracle.keys_on(obj, "scene_node."):
                curve.keyframe_points[0].co.y = 0.7
            go_to(frame)

        def share():
            with nothing_moves(*bpy.data.objects):
                api.share_meshes(bpy.data.objects[:])

        modes = ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"]
        edits = {
            "origin": lambda: setattr(node, dice.choice(["origin", "pivot_rotation"]), triple()),
            "turn": lambda: setattr(obj, "rotation_euler", triple()),
            "scale": lambda: setattr(obj, "scale", triple(0.8, 1.2)),
            "rotation mode": lambda: setattr(obj, "rotation_mode", dice.choice(modes)),
            "set_pivot": set_pivot,
            "key turn": lambda: key(obj, "rotation_euler", {frame: triple()}),
            "key_pivot": lambda: api.key_pivot(obj, triple(), frame),
            "set_parent": lambda: api.set_parent(obj, other),
            "scale_into_shape": lambda: self.scale_into_shape(obj),
            "roll": lambda: setattr(node, "roll_on_ground", not node.roll_on_ground),
            "frame": lambda: go_to(frame),
            "edit keys": edit_keys,
            "undrive pivot": lambda: (node.driver_remove("pivot"), obj.update_tag()),
            "delete": lambda: self.delete(obj),
            "share_meshes": share,
        }
        if not is_keyed:
            expression = f"sin(frame * {dice.random()})"
            edits["pivot"] = lambda: setattr(node, "pivot", triple())
            edits["drive pivot"] = lambda: drive(node, "pivot", dice.randrange(3), expression)
        if has_room:
            edits["duplicate"] = lambda: self.duplicate(obj, linked=dice.random() < 0.7)
        for kinds in (planting.MESH_EDITS, planting.ON_MESH, planting.ON_OBJECT):
            how = dice.choice(kinds)
            edits[f"plant {how.__name__}"] = lambda how=how: self.plant(obj, how)
        return edits

    def primitive_edits(self, obj, other, frame):
        dice, triple, primitives = self.dice, self.triple, obj.scene_node.primitives

        def add():
            api.add_primitive(obj, dice.choice(SHAPES), segments=3, location=triple())

        def repaint(edit, *others):
            """The material of a primitive goes when it goes."""
            affected = [o for each in (obj, *others) for o in planting.sharers(each)]
            return lambda: (edit(), self.forget(affected, [planting.material_node]))

        def surface():
            found = bpy.data.materials.get("Paint")
            material = found or api.add_layer(api.add_surface("Paint")).id_data
            material.scene_node.mode = dice.choice(["LIT", "UNLIT", "NORMALS"])
            material.scene_node.layers[0].mapping = dice.choice(["UV", "BOX"])
            return material

        edits = {"add": add} if len(primitives) < 3 else {}
        if not primitives:
            return edits
        part, field = dice.choice(primitives), dice.choice(["location", "rotation", "pivot"])
        driven = dice.choice(["location", "rotation", "color"])
        edits |= {
            "place": lambda: setattr(part, field, triple()),
            "order": lambda: setattr(part, "order", dice.choice(ORDERS)),
            "color": lambda: setattr(part, "color", (*triple(0, 1), 1)),
            "key scale": lambda: key(part, "scale", {frame: triple(0.5, 2)}),
            "drive": lambda: drive(part, driven, 1, "frame / 12"),
            "drive by own": lambda: drive(part, "location", 0, "x", x=(obj, "empty_display_size")),
            "undrive": lambda: (part.driver_remove("location"), obj.update_tag()),
            "paint": repaint(lambda: setattr(part, "material", dice.choice([None, surface()]))),
        }
        if len(primitives) > 1:
            edits["remove"] = repaint(lambda: api.remove_primitive(obj, part))
        if other.name not in self.points:
            edits["move"] = repaint(lambda: api.move_primitive(obj, part, other))
        if len(bpy.data.objects) < 6:
            edits["promote"] = repaint(lambda: api.promote_primitive(obj, part))
        return edits

    def edit(self):
        obj, other = self.dice.sample(bpy.data.objects[:], 2)
        frame = self.dice.randint(1, 12)
        edits = self.node_edits(obj, other, frame)
        if obj.name in self.points:
            edits["use_primitives"] = lambda: self.use_primitives(obj)
        else:
            edits |= self.primitive_edits(obj, other, frame)
        name = self.dice.choice(list(edits))
        self.log.append(f"{name}: {obj.name}, {other.name}, frame {frame}")
        edits[name]()
        self.done[name] += 1

    def check(self, unit_shapes):
        for obj in bpy.data.objects:
            self.log.append(f"checking {obj.name}")
            reported = api.world_matrix(obj)
            world = oracle.world(obj, bpy.context.scene.frame_current)
            tolerance = 2e-3 * max(1, np.abs(world).max())
            close(evaluated(obj).matrix_world, world @ oracle.rest_hinge(obj), tolerance)
            close(reported, world, tolerance)
            assert api.is_mesh_node(obj) == (obj.name in self.points)
            if obj.name in self.points:
                close(planting.mesh_points(obj), self.points[obj.name], 1e-3)
            else:
                points = oracle.transformed(world, oracle.shape_points(obj, unit_shapes))
                close(vertices(obj), points, 5 * tolerance)
                check_colors(obj)
            self.log.pop()
        for (owner, name), (how, read, expected) in self.planted.items():
            self.log.append(f"checking {name}, a {how.__name__} on {owner}")
            assert not artist_data.differences(read(bpy.data.objects[owner]), expected)
            self.log.pop()


@contextmanager
def nothing_moves(*objects):
    """Rolling follows the shape and starts from the first key, so it is not held."""
    objects = [] if any(o.scene_node.roll_on_ground for o in bpy.data.objects) else objects
    before = [vertices(obj) for obj in objects]
    yield
    for obj, points in zip(objects, before, strict=True):
        close(vertices(obj), points, 5e-3 * max(1, np.abs(points).max(initial=0)))


def check_colors(obj):
    shown = [evaluated(material).diffuse_color[:] for material in obj.data.materials if material]
    for primitive in obj.scene_node.primitives:
        if not (primitive.is_property_set("material") and primitive.material):
            errors = np.abs(np.array([*shown, (0.8, 0.8, 0.8, 1)]) - primitive.color)
            assert errors.max(axis=1).min() < 0.01


def unit_shape(shape):
    node = shape_node(shape, primitive={"segments": 3})
    points = vertices(node)
    bpy.data.objects.remove(node)
    return points


@pytest.mark.parametrize("seed", os.environ.get("SEED", "7").split(","))
def test_random_edits(seed, tmp_path):
    unit_shapes = {shape: unit_shape(shape) for shape in SHAPES}
    session = Session(int(seed))
    dice, history = session.dice, []  # What was expected at each undo step.

    def note_step():
        history.append((session.planted, session.points))

    def command(work):
        try:
            as_command(work)
        except api.SceneNodeError as refusal:
            session.log.append(f"refused: {refusal}")
        else:
            note_step()

    bpy.ops.ed.undo_push()
    note_step()
    try:
        for step in range(STEPS):
            while len(bpy.data.objects) < 3:
                command(lambda: shape_node(origin=session.triple()))
            del history[:-20]  # Blender keeps 32 steps.
            if step % 150 == 149:
                session.log.append("reopen")
                reopen(tmp_path / "random.blend")
                bpy.ops.ed.undo_push()
                del history[:-1]
            elif len(history) > 1 and dice.random() < 0.1:
                count = 1 if dice.random() < 0.7 else dice.randrange(1, len(history))
                session.log.append(f"undo {count} times")
                for _ in range(count):
                    bpy.ops.ed.undo()
                if dice.random() < 0.2:
                    session.log.append("redo")
                    bpy.ops.ed.redo()
                    count -= 1
                del history[len(history) - count :]
                session.planted, session.points = history[-1]
            else:
                command(session.edit)
            session.check(unit_shapes)
    except Exception as error:
        error.add_note("\n".join([f"At step {step}, after:", *session.log[-8:]]))
        raise
    assert sum(count for name, count in session.done.items() if name.startswith("plant")) > 10
