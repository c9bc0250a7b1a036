"""Everything that RNA can reach from some data-blocks, as plain values that can be compared."""

import re
from functools import cache
from operator import attrgetter

import bpy
import numpy as np

# Properties that are never read, by the type that has them.
UNREAD = {
    "ID": {
        *("original", "preview", "library_weak_reference"),  # Not content.
        *("tag", "is_runtime_data", "use_extra_user", "name_full"),  # Not saved.
    },
    "Object": {
        *("matrix_world", "matrix_local", "matrix_basis", "dimensions"),  # Derived from the rest.
        "active_shape_key",  # Its index is read.
    },
    # Other views of what `attributes` holds. Reading some of them adds a layer to the mesh.
    "Mesh": {
        *("edges", "loops", "vertex_colors", "vertex_normals", "polygon_normals"),
        *("loop_triangles", "loop_triangle_polygons", "vertex_creases", "edge_creases"),
        *("vertex_paint_mask", "total_vert_sel", "total_edge_sel", "total_face_sel"),
    },
    "Attribute": {"storage_type"},  # Reading the values changes it.
    "MeshVertex": {"co", "select", "hide"},
    "MeshPolygon": {"vertices", "select", "hide", "material_index", "use_smooth"},
    "MeshUVLoopLayer": {"data", "uv", "pin", "vertex_selection", "edge_selection"},
    "ShapeKey": {"points"},  # Another view of `data`.
    "ActionGroup": {"channels"},  # Each F-curve names its group.
    "Material": {"texture_paint_images", "texture_paint_slots"},  # Caches of the node tree.
    "Node": {"internal_links"},  # Derived from the sockets.
    "NodeSocket": {"enabled"},  # Derived from the node's settings, when the tree is next updated.
    "ParticleSystem": {"particles", "child_particles"},  # The simulation's results.
    "Collection": {"all_objects"},  # Derived from `objects`.
}
# A read-only number is derived from other data, or is a count of users. These say more than that.
READ_ONLY_BUT_KEPT = {"MeshNormalValue.vector", "VertexGroupElement.group"}
ZERO_IF_MISSING = {"material_index", "sharp_face", "sharp_edge"}
NUMBERS = {"BOOLEAN": bool, "INT": np.intc, "FLOAT": np.float32}


@cache
def _layout(kind):
    rna, skipped = kind.bl_rna, {"rna_type"}
    base = rna
    while base:
        skipped |= UNREAD.get(base.identifier, set())
        base = base.base
    scalars, arrays, links, types = [], [], [], {}
    for field in rna.properties:
        name = field.identifier
        if name in skipped or name.startswith(("bl_", "scene_node")):  # The class's, and ours.
            continue
        if field.type in ("POINTER", "COLLECTION"):
            links.append((field.type, name, field.is_runtime))
        elif field.type not in NUMBERS:
            scalars.append(name)
        elif not field.is_readonly or f"{rna.identifier}.{name}" in READ_ONLY_BUT_KEPT:
            (arrays if field.is_array else scalars).append(name)
            types[name] = NUMBERS[field.type]
    getter = attrgetter(*scalars, "bl_rna", "bl_rna")  # So that it always gives a tuple.
    return scalars, getter, arrays, sorted(links), types


class Walk:
    """`found` maps the path of each struct to its values. Most data-blocks start a new path."""

    def __init__(self, *, follow=True):
        self.found, self._seen, self._follow = {}, {}, follow

    def refer(self, value, path):
        if value is None:
            return None
        if not isinstance(value, bpy.types.ID) or value.is_embedded_data:
            return self.struct(value, path)
        if self._follow and path and value.id_type in ("MESH", "KEY", "ACTION"):
            return self.struct(value, path)  # Under each user, so that a copy compares equal.
        path = f"{value.id_type}[{value.name}]"
        # The node groups here are Blender's own assets, which are large.
        is_entered = self._follow and value.id_type not in ("NODETREE", "SCENE")
        return self.struct(value, path) if is_entered else path

    def struct(self, struct, path):
        identity = type(struct), struct.as_pointer(), path.partition("]")[0]
        if identity in self._seen:
            return self._seen[identity]
        self._seen[identity] = path
        scalars, getter, arrays, links, _ = _layout(type(struct))
        values = self.found[path] = dict(zip(scalars, getter(struct), strict=False))
        for name in arrays:
            values[name] = _plain(getattr(struct, name))
        for kind, name, is_runtime in links:
            if is_runtime and not struct.is_property_set(name):  # Reading it would create it.
                continue
            if name == "relative_key":  # It has a path of its own, which may not be known yet.
                values[name] = struct.relative_key.name
                continue
            visit = self.refer if kind == "POINTER" else self._collection
            values[name] = visit(getattr(struct, name), f"{path}.{name}")
        if isinstance(struct, bpy.types.ID | bpy.types.NodesModifier):
            values |= _custom_properties(struct)
        return path

    def _collection(self, collection, path):
        items = collection[:] if len(collection) else []
        if not items:
            return None
        if items[0] is not None and _is_table(type(items[0])):
            return self._table(collection, items, path)
        if isinstance(items[0], bpy.types.Attribute):  # Their order has no meaning.
            items.sort(key=attrgetter("name"))
            for item in items:
                if item.name not in ZERO_IF_MISSING or any(each.value for each in item.data):
                    self.struct(item, f"{path}[{item.name}]")
            return path
        return [self.refer(item, f"{path}[{_label(item, n)}]") for n, item in enumerate(items)]

    def _table(self, collection, items, path):
        """Vertices, keys and the like, read a column at a time."""
        scalars, _, arrays, links, types = _layout(type(items[0]))
        values = self.found[path] = {}
        for name in scalars + arrays:
            if name in types:
                width = len(getattr(items[0], name)) if name in arrays else 1
                column = np.empty(len(items) * width, types[name])
                collection.foreach_get(name, column)
                values[name] = column.tolist()
            else:
                values[name] = [getattr(item, name) for item in items]
        for _, name, _ in links:
            values[name] = [[(g.group, g.weight) for g in getattr(item, name)] for item in items]
        return path


@cache
def _is_table(kind):
    name = kind.__name__
    return name.endswith(("AttributeValue", "NormalValue")) or name in (
        *("MeshVertex", "MeshPolygon", "ShapeKeyPoint", "Keyframe"),
    )


def _label(item, number):
    if isinstance(item, bpy.types.FCurve):
        return f"{item.data_path} {item.array_index}"
    name = getattr(item, "identifier", "") or getattr(item, "name", "")
    return number if isinstance(item, bpy.types.MaterialSlot) else name or number


def _plain(value):
    if isinstance(value, bpy.types.ID):
        return value.name
    if hasattr(value, "items"):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return value
    values = value[:]
    return list(values) if values and isinstance(values[0], float) else list(map(_plain, values))


def _custom_properties(struct):
    try:
        names = struct.keys()
    except TypeError:  # From 5.2 a modifier has none.
        return {}
    # Before 5.0, what add-ons register is listed here too. It is read through RNA instead.
    names = [n for n in names if n not in struct.bl_rna.properties and "scene_node" not in n]
    return {f'["{name}"]': _plain(struct[name]) for name in names}


def of_file():
    """All that a save would keep of the objects, and of what they use."""
    walk, data = Walk(), bpy.data
    kept = [b for b in (*data.meshes, *data.materials, *data.actions) if b.use_fake_user]
    for block in (*data.objects, *data.collections, *kept):
        if block.users:
            walk.refer(block, "")
    return walk.found


def of_struct(struct):
    """One modifier, F-curve or the like. Data-blocks that it uses are only named."""
    walk = Walk(follow=False)
    walk.struct(struct, "")
    return walk.found


def differences(actual, expected, ignored=()):
    """A line for each value that differs, but for those whose path matches a pattern."""
    lines = []
    for path in sorted(actual.keys() | expected.keys()):
        ours, theirs = actual.get(path), expected.get(path)
        if ours == theirs:
            continue
        if ours is None or theirs is None:
            lines.append((path, "is lost" if ours is None else "is extra"))
            continue
        for name in sorted(ours.keys() | theirs.keys()):
            a, b = ours.get(name), theirs.get(name)
            if not _is_same(a, b):
                lines.append((f"{path}.{name}", f"is {a!s:.90}, not {b!s:.90}"))
    return [f"{path} {how}" for path, how in lines if not any(re.search(p, path) for p in ignored)]


def _is_same(a, b):
    if a == b:
        return True
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_is_same, a, b))
    return isinstance(a, float) and isinstance(b, float) and not abs(a - b) > 1e-4
