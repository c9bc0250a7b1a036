"""A node's primitives as plain values, for `derive` and `render` to share."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ..core import matrices, rotations, shapes
from ..core.arrays import Array
from ..core.geometry import Geometry
from ..properties.node import node_of
from ..properties.primitive import NodePrimitive
from ..properties.surface import BOX_UV_MAP, attributes_read
from . import animation, meshes

Numbers = tuple[float, ...]
Placement = tuple[str, Numbers, Numbers, Numbers, Numbers]

WHITE = (1.0, 1.0, 1.0, 1.0)
DEFAULT_GREY = tuple(np.array([0.8, 0.8, 0.8, 1], np.float32).tolist())  # Blender's "no material".
MOST_TRIANGLES = 20_000_000
PRIMITIVES = "scene_node.primitives["  # How the data path of every primitive starts.


class Paint(NamedTuple):
    """A material, and the colour that multiplies it."""

    material: Material | None
    color: Numbers


class Part(NamedTuple):
    """The values of one primitive."""

    index: int  # type: ignore[assignment]
    shape: str
    parameters: Numbers
    mesh: Mesh | None
    order: str
    location: Numbers
    rotation: Numbers
    scale: Numbers
    pivot: Numbers
    color: Numbers
    material: Material | None

    @property
    def geometry(self) -> Geometry:
        """For built-in shapes."""
        return shapes.build(self.shape, self.parameters)

    @property
    def geometry_key(self) -> tuple[str, Numbers] | str:
        return meshes.contents(self.mesh) if self.mesh else (self.shape, self.parameters)

    @property
    def placement(self) -> Placement:
        return self.order, self.location, self.rotation, self.scale, self.pivot

    @property
    def needs(self) -> list[str]:
        """The attributes that its surfaces read from the real mesh."""
        if not (self.material or self.mesh):
            return []
        return sorted({name for paint in self.paints for name in attributes_read(paint.material)})

    @property
    def is_box_mapped(self) -> bool:
        return BOX_UV_MAP in self.needs

    @property
    def box_size(self) -> Numbers:
        """The scale that the real mesh's box mapping is laid out for."""
        return tuple(abs(factor) or 1 for factor in self.scale)

    @property
    def positions(self) -> Array:
        return meshes.positions(self.mesh) if self.mesh else self.geometry.positions

    @property
    def triangle_count(self) -> int:
        return meshes.triangle_count(self.mesh) if self.mesh else self.geometry.triangle_count

    @property
    def paints(self) -> list[Paint]:
        """One for the whole shape, or one for each material slot of its mesh."""
        if self.material or not self.mesh or not any(self.mesh.materials):
            return [Paint(self.material, self.color)]
        grey = tuple(c * g for c, g in zip(self.color, DEFAULT_GREY, strict=True))
        return [Paint(slot, self.color if slot else grey) for slot in self.mesh.materials]


def read_part(primitive: NodePrimitive, index: int = 0) -> Part:
    shape = primitive.shape
    return Part(
        index,
        shape,
        primitive.parameters,
        primitive.mesh if shape == "MESH" else None,
        primitive.order,
        primitive.location[:],
        primitive.rotation[:],
        primitive.scale[:],
        primitive.pivot[:],
        primitive.color[:],
        primitive.linked("material"),
    )


def read_parts(obj: Object) -> tuple[list[Part], str]:
    """The primitives that can be shown, and why the last of the others cannot."""
    parts: list[Part] = []
    problem, triangles = "", 0
    for index, primitive in enumerate(node_of(obj).primitives):
        part = read_part(primitive, index)
        numbers = part.parameters + part.location + part.rotation + part.scale + part.pivot
        if not abs(sum(numbers + part.color)) < 1e30:
            problem = f"'{primitive.name}' has a value that is not a finite number"
        elif part.shape == "MESH" and not part.mesh:
            problem = f"'{primitive.name}' has no mesh"
        elif (triangles := triangles + part.triangle_count) > MOST_TRIANGLES:
            return parts, f"'{primitive.name}' takes the node past {MOST_TRIANGLES:,} triangles"
        else:
            parts.append(part)
    return parts, problem


def has_mesh_in_edit_mode(obj: Object) -> bool:
    """Such a mesh cannot be read until the user leaves it."""
    # The context is a quick way to rule it out, but has no mode on a render's thread.
    if bpy.context.mode != "EDIT_MESH" and not bpy.app.is_job_running("RENDER"):
        return False
    return any((m := p.linked("mesh")) and m.original.is_editmode for p in node_of(obj).primitives)


def rest_parts(obj: Object) -> list[Part]:
    return at_rest(obj, read_parts(obj)[0])


def at_rest(obj: Object, parts: list[Part]) -> list[Part]:
    """Keyed values are those of the first key, past any zero scale. A driven transform stays."""
    changed: dict[str, dict[int, float]] = {}
    for curve in (c for clip in animation.clips(obj)[::-1] for c in clip.playing(PRIMITIVES)):
        values = list(map(curve.evaluate, animation.key_frames([curve]).tolist()))
        values = (
            list(filter(None, values)) or values if curve.data_path.endswith("scale") else values
        )
        changed.setdefault(curve.data_path, {})[curve.array_index] = values[0]
    for driver in (curve for curve in animation.drivers(obj, PRIMITIVES) if not curve.mute):
        changed.get(driver.data_path, {}).pop(driver.array_index, None)
        if driver.data_path.endswith("color"):  # Any colour will do, so let it be one material.
            changed.setdefault(driver.data_path, {})[driver.array_index] = 1
    return [_with_values(part, changed) for part in parts] if changed else parts


def _with_values(part: Part, changed: dict[str, dict[int, float]]) -> Part:
    fields: dict[str, Any] = {}
    for name in ("location", "rotation", "scale", "pivot", "color"):
        keyed = changed.get(f"{PRIMITIVES}{part.index}].{name}", {})
        fields[name] = tuple(keyed.get(*item) for item in enumerate(getattr(part, name)))
    return part._replace(**fields)


def local_matrices(parts: Sequence[Part]) -> Array:
    """P · T·R·S · P⁻¹ of each part."""
    return _local_matrices(tuple(part.placement for part in parts))


@lru_cache(maxsize=64)
def _local_matrices(placements: tuple[Placement, ...]) -> Array:
    """An edit asks several times, and adopted objects all ask for the same."""
    values = np.array([placement[1:] for placement in placements]).reshape(-1, 4, 3)
    orders = np.array([placement[0] for placement in placements])
    result = np.empty((len(placements), 4, 4))
    for order in set(orders.tolist()):
        rows = orders == order
        location, angles, scale, pivot = values[rows].transpose(1, 0, 2)
        result[rows] = matrices.compose(
            location, rotations.euler(angles), scale, pivot=pivot, order=order
        )
    result.flags.writeable = False
    return result


def points(parts: Sequence[Part]) -> Array:
    """Every vertex, in the node's coordinates."""
    placed = map(matrices.points, local_matrices(parts), (part.positions for part in parts))
    return np.concatenate([np.empty((0, 3)), *placed])
