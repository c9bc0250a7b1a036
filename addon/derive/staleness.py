"""Quick questions about whether a node needs the pipeline. They only read."""

from bpy.types import Object

from ..properties.node import node_of
from ..properties.stamps import FORMAT_VERSION
from ..read import animation
from .transform import constraints, deltas


def is_stale(obj: Object) -> bool:
    """For changes that no property of ours has announced."""
    node = node_of(obj)
    derived = node.derived
    is_unfinished = derived.version < FORMAT_VERSION or node.count_links() != derived.link_count
    is_unfinished |= bool(derived.before_bake)
    return is_unfinished or deltas.is_stale(obj) or constraints.is_stale(obj)


def has_ingredients_elsewhere(obj: Object) -> bool:
    """Whether it is made from data-blocks that can change while the add-on is not looking."""
    return bool(obj.override_library) or any(p.linked("mesh") for p in node_of(obj).primitives)


def needs_watching(obj: Object) -> bool:
    """Whether something is derived from the node's curves, drivers or parent."""
    derived = node_of(obj).derived
    has_motion = derived.pivot_moves or derived.curves or derived.is_posed or constraints.ours(obj)
    return bool(has_motion) or animation.is_animated(obj, "scene_node.")


def needs_each_frame(obj: Object) -> bool:
    """Whether it has drivers whose effects Blender cannot work out by itself."""
    return bool(node_of(obj).derived.pivot_moves and animation.drivers(obj, "scene_node."))
