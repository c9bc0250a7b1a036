"""Builds one Blender mesh out of transformed parts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

import bmesh
import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ...core import geometry, matrices
from ...core.arrays import Array
from ...read import meshes, pose
from ...read.meshes import UV_MAP
from . import attributes
from .attributes import Piece


def assemble(mesh: Mesh, pieces: Sequence[Piece], materials: Sequence[Material | None]) -> None:
    """Fills a mesh anew. Vertices come in the order of the pieces."""
    mesh.clear_geometry()
    set_materials(mesh, materials)
    if any(piece.part.mesh for piece in pieces):
        _join(mesh, pieces)
    elif pieces:
        _fill(mesh, pieces, UV_MAP)
    attributes.add_others(mesh, pieces)


def transform(mesh: Mesh, matrix: Array) -> None:
    """As Apply Transform does: faces still point outward, and custom normals follow."""
    is_rigid = np.allclose(matrix[:3, :3].T @ matrix[:3, :3], np.eye(3))
    is_mirrored = matrices.is_mirrored(matrix)
    has_normals = mesh.has_custom_normals and (is_mirrored or not is_rigid)
    normals = meshes.corner_normals(mesh) if has_normals else None
    mesh.transform(pose.as_matrix(matrix), shape_keys=True)
    if is_mirrored:
        mesh.flip_normals()
    if normals is not None:
        order = geometry.reversed_corners(meshes.face_sizes(mesh)) if is_mirrored else slice(None)
        mesh.normals_split_custom_set(matrices.normals(matrix, normals[order]).tolist())
    if not mesh.use_auto_texspace:  # So that Generated coordinates stay where they are.
        mesh.texspace_location = matrices.points(matrix, mesh.texspace_location[:]).tolist()
    mesh.update()


def move(mesh: Mesh, pieces: Sequence[Piece]) -> None:
    """Puts the vertices of an assembled mesh where the same pieces are now."""
    if mesh.vertices:
        placed = [part.positions @ matrix[:3, :3].T + matrix[:3, 3] for part, matrix, _ in pieces]
        positions = np.concatenate(placed, dtype=np.float32)
        attributes.put(mesh, "position", "FLOAT_VECTOR", "POINT", positions)
        mesh.update()


@contextmanager
def temporary_object(mesh: Mesh) -> Iterator[Object]:
    """Only an object gives access to a mesh's vertex groups and shape keys."""
    obj = bpy.data.objects.new("Temporary", mesh)
    try:
        yield obj
    finally:
        bpy.data.objects.remove(obj, do_unlink=False)


def set_materials(mesh: Mesh, materials: Sequence[Material | None]) -> None:
    """The slots that stay keep any material that is linked to an object."""
    while len(mesh.materials) > len(materials):
        mesh.materials.pop()
    for material in materials[len(mesh.materials) :]:
        mesh.materials.append(material)
    for number, material in enumerate(materials):
        if mesh.materials[number] != material:
            mesh.materials[number] = material


def _fill(mesh: Mesh, pieces: Sequence[Piece], uv_map: str) -> None:
    shapes = [piece.part.geometry.transformed(piece.matrix) for piece in pieces]
    merged = geometry.merge(shapes)
    mesh.vertices.add(len(merged.positions))
    mesh.loops.add(len(merged.corners))
    mesh.polygons.add(len(merged.face_sizes))
    mesh.polygons.foreach_set("loop_start", merged.face_starts.astype(np.intc))
    slots = np.repeat([piece.slots[0] for piece in pieces], [len(s.face_sizes) for s in shapes])
    attributes.put(mesh, "position", "FLOAT_VECTOR", "POINT", merged.positions.astype(np.float32))
    attributes.put(mesh, ".corner_vert", "INT", "CORNER", merged.corners.astype(np.intc))
    attributes.put(mesh, "sharp_face", "BOOLEAN", "FACE", ~merged.smooth)
    attributes.put(mesh, "material_index", "INT", "FACE", slots.astype(np.intc))
    mesh.uv_layers.new(name=uv_map, do_init=False)
    attributes.put(mesh, uv_map, "FLOAT2", "CORNER", merged.uvs.astype(np.float32))
    attributes.add_box_uvs(mesh, pieces)
    mesh.update(calc_edges=True)
    if merged.custom_normals:
        mesh.normals_split_custom_set(merged.normals.tolist())


def _transformed_copy(piece: Piece, source: Mesh) -> Mesh:
    mesh = source.copy()
    if mesh.shape_keys:  # Only a mesh node plays them.
        with temporary_object(mesh) as obj:
            obj.shape_key_clear()
    if np.abs(piece.matrix - np.eye(4)).max() > 1e-9:
        transform(mesh, piece.matrix)
    slots = np.array(piece.slots, np.intc)[meshes.face_slots(source, len(piece.slots))]
    attributes.put(mesh, "material_index", "INT", "FACE", slots)
    attributes.add_box_uvs(mesh, [piece])
    return mesh


def _join(mesh: Mesh, pieces: Sequence[Piece]) -> None:
    """BMesh merges attributes by name, as Blender's own Join does."""
    sources = [piece.part.mesh for piece in pieces if piece.part.mesh]
    uv_map = next(filter(None, map(meshes.default_uv_map, sources)), UV_MAP)
    runs = []
    for is_mesh, run in groupby(pieces, key=lambda piece: bool(piece.part.mesh)):
        if is_mesh:
            runs += [_transformed_copy(p, p.part.mesh) for p in run if p.part.mesh]
        else:
            runs.append(bpy.data.meshes.new("Shapes"))
            _fill(runs[-1], list(run), uv_map)
    joined, groups = bmesh.new(), []  # type: ignore[var-annotated]
    for part in runs:
        own_map = meshes.default_uv_map(part)
        if own_map and uv_map not in part.uv_layers:
            part.uv_layers.active = part.uv_layers[own_map]
            part.uv_layers.new(name=uv_map)
        first_vertex = len(joined.verts)
        joined.from_mesh(part)
        _renumber_groups(joined, first_vertex, part, groups)
    joined.to_mesh(mesh)
    joined.free()
    if groups:
        with temporary_object(mesh) as obj:
            for name in groups:
                obj.vertex_groups.new(name=name)
    if uv_map in mesh.uv_layers:
        mesh.uv_layers.active = mesh.uv_layers[uv_map]
        mesh.uv_layers[uv_map].active_render = True
    if colors := next(filter(None, (s.color_attributes.default_color_name for s in sources)), ""):
        mesh.color_attributes.default_color_name = mesh.color_attributes.active_color_name = colors
    if any(part.has_custom_normals for part in runs):
        mesh.normals_split_custom_set(
            np.concatenate([meshes.corner_normals(p) for p in runs]).tolist()
        )
    bpy.data.batch_remove(runs)


def _renumber_groups(
    joined: bmesh.types.BMesh, first_vertex: int, part: Mesh, groups: list[str]
) -> None:
    layer = joined.verts.layers.deform.active
    if layer is None:
        return
    with temporary_object(part) as obj:
        names = obj.vertex_groups.keys()
    groups += [name for name in names if name not in groups]
    numbers = [groups.index(name) for name in names]
    if numbers != list(range(len(names))):
        for vertex in joined.verts[first_vertex:]:
            weights = vertex[layer].items()
            vertex[layer].clear()
            for number, weight in weights:
                vertex[layer][numbers[number]] = weight
