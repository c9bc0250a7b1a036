"""The factors of a node's or a primitive's matrix, for showing. It only reads."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ..core import matrices, rotations
from ..core.arrays import Array, floats
from ..properties.node import is_node, node_of
from ..properties.settings import settings_of
from . import generated, parts, pose

Factor = tuple[str, Array]


class Inspection(NamedTuple):
    factors: list[Factor]  # Left to right, so the last acts first.
    space: Array  # What the local matrix is multiplied onto.
    world: Array

    @property
    def local(self) -> Array:
        return product(self.factors)

    def after(self, steps: float) -> Array:
        """The local matrix once so many factors have acted. A fraction is part of the next."""
        whole, fraction = divmod(min(steps, len(self.factors)), 1)
        start = len(self.factors) - int(whole)
        upcoming = pose.as_matrix(self.factors[start - 1][1])
        return floats(Matrix.Identity(4).lerp(upcoming, fraction)) @ product(self.factors[start:])

    def without(self, letters: str) -> Array:
        return product([factor for factor in self.factors if factor[0] not in set(letters)])


def product(factors: list[Factor]) -> Array:
    return reduce(np.matmul, (matrix for _, matrix in factors), np.eye(4))


def inspect(obj: Object, primitive: int | None = None) -> Inspection:
    world = pose.shown_matrix(obj)
    if primitive is not None:
        part = parts.read_part(node_of(obj).primitives[primitive])
        named = matrices.factors(part.location, rotations.euler(part.rotation), part.scale)
        middle = [(letter, named[letter]) for letter in part.order]
        factors = _about("P", matrices.translation(part.pivot), middle)
        return Inspection(factors, world, world @ product(factors))
    node = node_of(obj)
    named = matrices.factors((0, 0, 0), pose.rotation(obj), pose.scale(obj))
    hinge = matrices.hinge(node.pivot, node.pivot_rotation)
    turned = _about("Q", hinge, [(letter, named[letter]) for letter in "RS"])
    # T is the origin, the location and any compensation, together.
    offset = (pose.local_matrix(obj) - product(turned))[:3, 3]
    space = pose.shown_matrix(obj.parent) @ pose.parent_offset(obj) if obj.parent else np.eye(4)
    return Inspection([("T", matrices.translation(offset)), *turned], space, world)


def chain(obj: Object, primitive: int | None = None) -> list[Factor]:
    """From the root down: the matrix that each link multiplies on. Their product is the world's."""
    links: list[Factor] = []
    for link in pose.with_ancestors([obj])[::-1]:
        if pose.is_posed_by_blender(link) or not is_node(link):
            links.append((link.name, np.linalg.pinv(product(links)) @ pose.shown_matrix(link)))
        else:
            links.append((link.name, pose.parent_offset(link) @ pose.local_matrix(link)))
    if primitive is not None:
        links.append((node_of(obj).primitives[primitive].name, inspect(obj, primitive).local))
    return links


def _about(name: str, pivot: Array, middle: list[Factor]) -> list[Factor]:
    return [(name, pivot), *middle, (f"{name}⁻¹", matrices.rigid_inverse(pivot))]


def inspected_primitive(obj: Object, scene: Scene) -> int | None:
    primitive = (
        generated.active_primitive(obj) if settings_of(scene).inspect == "PRIMITIVE" else None
    )
    return node_of(obj).primitives[:].index(primitive) if primitive else None
