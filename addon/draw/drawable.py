"""Triangles ready for the GPU, from a built-in shape or a Blender mesh."""

from dataclasses import dataclass, field
from typing import Any

import gpu
import numpy as np
from bpy.types import Mesh
from gpu.types import GPUBatch

from ..core.arrays import Array
from ..core.geometry import Geometry, unique_rows
from ..model import meshes
from ..model.lookup import column

_MOST_CORNERS_TO_WELD = 100_000  # Past this, welding takes longer than it saves.


@dataclass(eq=False)
class Drawable:
    positions: Array  # Per corner.
    normals: Array
    triangles: Array  # Of corners.
    slots: Array  # The material slot of each triangle.
    _batches: dict[Any, GPUBatch | None] = field(default_factory=dict)

    @classmethod
    def of_shape(cls, shape: Geometry) -> "Drawable":
        triangles = shape.triangles()
        slots = np.zeros(len(triangles), np.int32)
        return cls(shape.positions[shape.corners], shape.normals, triangles, slots)

    @classmethod
    def of_mesh(cls, mesh: Mesh) -> "Drawable":
        faces = column(mesh.loop_triangle_polygons, "value", dtype=np.int32)
        return cls(
            meshes.positions(mesh)[meshes.corner_vertices(mesh)],
            meshes.corner_normals(mesh),
            column(mesh.loop_triangles, "loops", 3, np.int32),
            meshes.face_values(mesh, "material_index", np.int32)[faces],
        )

    def batch(self, slot: int, slot_count: int) -> GPUBatch | None:
        """The faces of one material slot, or None if it has none."""
        key = (slot, slot_count)
        if key not in self._batches:
            triangles = self.triangles[self.slots.clip(0, slot_count - 1) == slot]
            attributes = {"sn_in_position": self.positions, "sn_in_normal": self.normals}
            self._batches[key] = _batch(attributes, triangles) if len(triangles) else None
        return self._batches[key]


def _batch(attributes: dict[str, Array], triangles: Array) -> GPUBatch:
    is_used = np.zeros(triangles.max() + 1, bool)
    is_used[triangles] = True
    used = np.flatnonzero(is_used)
    table = np.hstack([values[used] for values in attributes.values()], dtype=np.float32)
    indices = (np.cumsum(is_used) - 1)[triangles]
    if len(table) <= _MOST_CORNERS_TO_WELD:
        table, welded = unique_rows(table)
        indices = welded[indices]
    layout: Any = gpu.types.GPUVertFormat()
    for name, values in attributes.items():
        layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
    buffer: Any = gpu.types.GPUVertBuf(layout, len(table))
    ends = np.cumsum([values.shape[1] for values in attributes.values()])
    for name, values in zip(attributes, np.hsplit(table, ends[:-1]), strict=True):
        buffer.attr_fill(name, np.ascontiguousarray(values))
    elements = gpu.types.GPUIndexBuf(type="TRIS", seq=indices.astype(np.int32))
    return gpu.types.GPUBatch(type="TRIS", buf=buffer, elem=elements)
