"""The formulas for nodes and primitives, in mathutils. They share no code with the add-on."""

from itertools import pairwise

import numpy as np
from mathutils import Euler, Matrix, Quaternion, Vector
from support import curves, evaluated

from bl_ext.user_default.scene_node import api

T = Matrix.Translation


def turn(angles):
    return Euler(angles).to_matrix().to_4x4()


def stretch(scale):
    return Matrix.Diagonal((*scale, 1))


def hinge(pivot, tilt):
    """Q"""
    return T(pivot) @ turn(tilt)


def rest_hinge(obj):
    """Q₀. While the pivot is animated, only the node's record says where it rests."""
    if not api.is_node(obj):
        return Matrix()
    return hinge(obj.scene_node.derived.pivot, obj.scene_node.pivot_rotation)


def keys_on(obj, path):
    return curves(obj, path) if obj.animation_data and obj.animation_data.action else []


def value(obj, path, frame=None):
    """As it is keyed on a frame, else as it stands."""
    values = list(obj.path_resolve(path))
    for curve in keys_on(obj, path) if frame is not None else ():
        if curve.data_path == path:
            values[curve.array_index] = curve.evaluate(frame)
    return values


def rotation(obj, frame=None):
    """R"""
    if obj.rotation_mode == "QUATERNION":
        found = Quaternion(value(obj, "rotation_quaternion", frame)).normalized()
    elif obj.rotation_mode == "AXIS_ANGLE":
        angle, *axis = value(obj, "rotation_axis_angle", frame)
        found = Quaternion(axis, angle)
    else:
        found = Euler(value(obj, "rotation_euler", frame), obj.rotation_mode)
    return found.to_matrix().to_4x4()


def about_pivot(obj, frame=None):
    """Q · R · S · Q⁻¹"""
    q = hinge(value(obj, "scene_node.pivot", frame), obj.scene_node.pivot_rotation)
    return q @ rotation(obj, frame) @ stretch(value(obj, "scale", frame)) @ q.inverted()


def compensation(obj, now):
    """c, for a pivot that is keyed in steps."""
    path, total = "scene_node.pivot", Vector()
    frames = sorted({key.co.x for curve in keys_on(obj, path) for key in curve.keyframe_points})
    for before, frame in pairwise(frames):
        if frame <= now:
            step = Vector(value(obj, path, before)) - Vector(value(obj, path, frame))
            total += step - about_pivot(obj, frame).to_3x3() @ step
    return total


def world(obj, now):
    """W. How far a node has rolled is taken from Blender, and composed onward."""
    node = obj.scene_node
    found = T(node.origin + obj.location + compensation(obj, now)) @ about_pivot(obj)
    if obj.parent:
        found = world(obj.parent, now) @ rest_hinge(obj.parent) @ obj.matrix_parent_inverse @ found
    if node.roll_on_ground:
        found.translation = (evaluated(obj).matrix_world @ rest_hinge(obj).inverted()).translation
    return found


def placement(primitive):
    """P · (T · R · S) · P⁻¹, in the primitive's order."""
    factors = {
        "T": T(primitive.location),
        "R": turn(primitive.rotation),
        "S": stretch(primitive.scale),
    }
    first, second, third = (factors[letter] for letter in primitive.order)
    return T(primitive.pivot) @ first @ second @ third @ T(-primitive.pivot)


def transformed(matrix, points):
    matrix = np.array(matrix)
    return np.reshape(points, (-1, 3)) @ matrix[:3, :3].T + matrix[:3, 3]


def shape_points(obj, unit_shapes):
    """The vertices of a shape node, in its own coordinates."""

    def unit(primitive):
        is_mesh = primitive.shape == "MESH"
        return [v.co for v in primitive.mesh.vertices] if is_mesh else unit_shapes[primitive.shape]

    placed = (transformed(placement(p), unit(p)) for p in obj.scene_node.primitives)
    return np.vstack([np.empty((0, 3)), *placed])
