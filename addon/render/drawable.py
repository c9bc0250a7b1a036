"""Triangles ready for the GPU, from a built-in shape or a Blender mesh."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import gpu
import numpy as np
from bpy.types import Mesh
from gpu.types import GPUBatch

from ..core import shapes
from ..core.arrays import Array
from ..core.arrays import length
from ..core.geometry import box_coordinates
from ..core.geometry import unique_rows
from ..read import meshes
from ..read.appearance import Appearance
from ..read.lookup import column
from ..read.parts import Part
from ..properties.surface import BOX_UV_MAP

_MOST_CORNERS_TO_WELD = 100_000  # Past this, welding takes longer than it saves.


@dataclass(eq=False)
class Drawable:
    positions: Array  # Per corner, like the next four.
    normals: Array
    face_normals: Array
    uvs: dict[str, Array]  # "" is the default map, and the default colour attribute.
    colors: dict[str, Array]
    triangles: Array  # Of corners.
    slots: Array  # The material slot of each triangle.
    is_closed: bool = False  # Its back faces can only be seen from inside.
    recipe: tuple[str, tuple[float, ...]] | None = None  # Of a built-in shape.
    _coarser: dict[tuple[int, bool], "Drawable | None"] = field(default_factory=dict)
    _batches: dict[Any, GPUBatch | None] = field(default_factory=dict)

    @classmethod
    def of_part(cls, part: Part) -> "Drawable":
        return cls.of_mesh(part.mesh) if part.mesh else cls.of_shape(part.shape, part.parameters)

    @classmethod
    def of_shape(cls, kind: str, values: tuple[float, ...]) -> "Drawable":
        shape = shapes.build(kind, values)
        triangles = shape.triangles()
        return cls(
            shape.positions[shape.corners],
            shape.normals,
            shape.face_normals(),
            dict.fromkeys(("", meshes.UV_MAP), shape.uvs),
            {},
            triangles,
            np.zeros(len(triangles), np.intc),
            shape.is_closed(),
            (kind, values),
        )

    @classmethod
    def of_mesh(cls, mesh: Mesh) -> "Drawable":
        corners = meshes.corner_vertices(mesh)
        uvs = {name: meshes.attribute(mesh, name) for name in mesh.uv_layers.keys()}  # noqa: SIM118
        colors = {
            layer.name: meshes.attribute(mesh, layer.name)[
                corners if layer.domain == "POINT" else ...
            ]
            for layer in mesh.color_attributes
        }
        defaults = (
            (uvs, meshes.default_uv_map(mesh)),
            (colors, mesh.color_attributes.default_color_name),
        )
        for found, default in defaults:
            if found:
                found[""] = found.get(default, next(iter(found.values())))
        faces = column(mesh.loop_triangle_polygons, "value", dtype=np.intc)
        return cls(
            meshes.positions(mesh)[corners],
            meshes.corner_normals(mesh),
            meshes.corner_face_normals(mesh),
            uvs,
            colors,
            column(mesh.loop_triangles, "loops", 3, np.intc),
            meshes.face_values(mesh, "material_index", np.intc)[faces],
        )

    @cached_property
    def radius(self) -> float:
        """Of a sphere about the origin that holds it all."""
        return float(length(self.positions).max(initial=0))

    @cached_property
    def can_be_coarser(self) -> bool:
        return bool(self.recipe) and shapes.coarser(*self.recipe, 8) != self.recipe[1]

    def with_segments(self, segments: int, *, covering: bool) -> "Drawable":
        """With `covering`, it is large enough to hide the real mesh, or else is no coarser."""
        if (segments, covering) not in self._coarser:
            kind, values = self.recipe[0], shapes.coarser(*self.recipe, segments)
            found: Drawable | None = self.of_shape(kind, values)
            if covering:
                scale = shapes.build(kind, values).scale_to_hold(
                    shapes.build(*self.recipe).positions
                )
                found = replace(found, positions=found.positions * scale) if scale else None
            self._coarser[segments, covering] = found
        return self._coarser[segments, covering] or self

    def batch(self, slot: int, slot_count: int, appearance: Appearance, *, detailed: bool) -> GPUBatch | None:
        """The faces of one material slot, or None if it has none."""
        maps = tuple(None if layer.is_box else layer.uv_map for layer in appearance.layers)
        key = (slot, slot_count, maps, (appearance.vertex_colors or "") if detailed else None)
        if key not in self._batches:
            triangles = self.triangles[self.slots.clip(0, slot_count - 1) == slot]
            attributes = {"position": self.positions, "normal": self.normals}
            if detailed:
                attributes["uv"] = self.layer_coordinates("")[:, :2]
                white = np.ones((len(self.positions), 4), np.float32)
                attributes["color"] = self.colors.get(appearance.vertex_colors or "", white)
            attributes |= {
                f"layer_{number}": self.layer_coordinates(name) for number, name in enumerate(maps)
            }
            self._batches[key] = _batch(attributes, triangles) if len(triangles) else None
        return self._batches[key]

    def layer_coordinates(self, uv_map: str | None) -> Array:
        """Rows as `box_coordinates` gives them, for None. A UV map leaves the axes zero."""
        if uv_map is None and BOX_UV_MAP not in self.uvs:
            return box_coordinates(self.positions, self.face_normals)
        values = np.zeros((len(self.positions), 4), np.float32)
        values[:, :2] = self.uvs.get(BOX_UV_MAP if uv_map is None else uv_map, 0)
        return values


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
        layout.attr_add(
            id=f"sn_in_{name}", comp_type="F32", len=values.shape[1], fetch_mode="FLOAT"
        )
    buffer: Any = gpu.types.GPUVertBuf(layout, len(table))
    ends = np.cumsum([values.shape[1] for values in attributes.values()])
    for name, values in zip(attributes, np.hsplit(table, ends[:-1]), strict=True):
        buffer.attr_fill(f"sn_in_{name}", np.ascontiguousarray(values))
    elements = gpu.types.GPUIndexBuf(type="TRIS", seq=indices.astype(np.intc))
    return gpu.types.GPUBatch(type="TRIS", buf=buffer, elem=elements)
