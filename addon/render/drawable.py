"""Triangles ready for the GPU, from a built-in shape or a Blender mesh."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from bpy.types import Mesh
from gpu.types import GPUBatch, GPUIndexBuf, GPUVertBuf, GPUVertFormat

from ..core import shapes
from ..core.arrays import Array, length
from ..core.geometry import box_coordinates, unique_rows
from ..properties.surface import BOX_UV_MAP
from ..read import meshes
from ..read.appearance import Appearance
from ..read.lookup import column
from ..read.parts import Part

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
    _batches: dict[Hashable, GPUBatch | None] = field(default_factory=dict)

    @classmethod
    def of_part(cls, part: Part) -> "Drawable":
        return cls.of_mesh(part.mesh) if part.mesh else cls.of_shape(part.shape, part.parameters)

    @classmethod
    def of_shape(cls, kind: str, values: tuple[float, ...], scale: float = 1) -> "Drawable":
        shape = shapes.build(kind, values)
        triangles = shape.triangles()
        return cls(
            shape.positions[shape.corners] * scale,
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
        uvs = {name: meshes.required(mesh, name) for name in mesh.uv_layers.keys()}  # noqa: SIM118
        colors = {}
        for layer in mesh.color_attributes:
            values = meshes.required(mesh, layer.name)
            colors[layer.name] = values[corners] if layer.domain == "POINT" else values
        faces = column(mesh.loop_triangle_polygons, "value", dtype=np.intc)
        return cls(
            meshes.positions(mesh)[corners],
            meshes.corner_normals(mesh),
            meshes.corner_face_normals(mesh),
            _with_default(uvs, meshes.default_uv_map(mesh)),
            _with_default(colors, mesh.color_attributes.default_color_name),
            column(mesh.loop_triangles, "loops", 3, np.intc),
            meshes.face_values(mesh, "material_index", np.intc)[faces],
        )

    @cached_property
    def radius(self) -> float:
        """Of a sphere about the origin that holds it all."""
        return float(length(self.positions).max(initial=0))

    @cached_property
    def can_be_coarser(self) -> bool:
        return self.recipe is not None and shapes.coarser(*self.recipe, 8) != self.recipe[1]

    def with_segments(self, segments: int, *, covering: bool) -> "Drawable":
        """With `covering`, it is large enough to hide the real mesh, or else is no coarser."""
        if self.recipe and (segments, covering) not in self._coarser:
            recipe = self.recipe[0], shapes.coarser(*self.recipe, segments)
            points = shapes.build(*self.recipe).positions
            scale = shapes.build(*recipe).scale_to_hold(points) if covering else 1
            self._coarser[segments, covering] = self.of_shape(*recipe, scale) if scale else None
        return self._coarser.get((segments, covering)) or self

    def batch(
        self, slot: int, slot_count: int, appearance: Appearance, *, detailed: bool
    ) -> GPUBatch | None:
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
            for number, name in enumerate(maps):
                attributes[f"layer_{number}"] = self.layer_coordinates(name)
            self._batches[key] = _batch(attributes, triangles) if len(triangles) else None
        return self._batches[key]

    def layer_coordinates(self, uv_map: str | None) -> Array:
        """Rows as `box_coordinates` gives them, for None. A UV map leaves the axes zero."""
        if uv_map is None and BOX_UV_MAP not in self.uvs:
            return box_coordinates(self.positions, self.face_normals)
        values = np.zeros((len(self.positions), 4), np.float32)
        values[:, :2] = self.uvs.get(BOX_UV_MAP if uv_map is None else uv_map, 0)
        return values


def _with_default(layers: dict[str, Array], name: str) -> dict[str, Array]:
    return layers and layers | {"": layers.get(name, next(iter(layers.values())))}


def _batch(attributes: dict[str, Array], triangles: Array) -> GPUBatch:
    is_used = np.zeros(triangles.max() + 1, bool)
    is_used[triangles] = True
    used = np.flatnonzero(is_used)
    table = np.hstack([values[used] for values in attributes.values()], dtype=np.float32)
    indices = (np.cumsum(is_used) - 1)[triangles]
    if len(table) <= _MOST_CORNERS_TO_WELD:
        table, welded = unique_rows(table)
        indices = welded[indices]
    widths = {f"sn_in_{name}": values.shape[1] for name, values in attributes.items()}
    layout = GPUVertFormat()
    for name, width in widths.items():
        layout.attr_add(id=name, comp_type="F32", len=width, fetch_mode="FLOAT")
    buffer = GPUVertBuf(layout, len(table))
    for name, width in widths.items():
        buffer.attr_fill(name, np.ascontiguousarray(table[:, :width]))  # type: ignore[arg-type]
        table = table[:, width:]
    elements = GPUIndexBuf(type="TRIS", seq=indices.astype(np.intc))
    return GPUBatch(type="TRIS", buf=buffer, elem=elements)
