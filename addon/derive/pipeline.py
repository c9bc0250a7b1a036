"""Brings the ordinary Blender data of nodes up to date, in named stages."""

import logging
from collections.abc import Callable, Iterable

import bpy
from bpy.types import ID, Object

from ..properties.node import is_node, node_of, why_locked
from ..properties.stamps import FORMAT_VERSION
from ..read import animation
from . import progress, versioning
from .animation import anchors, baking, data_paths, mirror
from .mesh import attributes, external_edits, generate
from .run import Run
from .transform import compensation, constraints, deltas, origin, pivot_keys, rolling

# Each stage may count on those above it, and changes only what its comment names.
STAGES: tuple[Callable[[Object, Run], None], ...] = (
    # Catch up with what others have done.
    versioning.upgrade_node,  # Our records, in a file of an older format.
    deltas.restore_finite,  # A pivot, origin or delta that is not a number.
    data_paths.use_indices,  # The paths of keys on primitives.
    baking.follow,  # After Bake Action: the new action, and what must not be applied twice.
    external_edits.take_over,  # The primitives, after Apply Transform, shading or a new material.
    # The transform.
    pivot_keys.follow,  # The pivot's first key, and its value once it has no keys or driver.
    origin.move_to_pivot,  # The object's origin, a mesh node's mesh, and parent inverses.
    deltas.write,  # The object's deltas.
    constraints.write,  # Our constraints.
    rolling.place_ground,  # The ground, when rolling starts.
    compensation.write,  # Our curves on `delta_location`.
    # The shape.
    generate.write,  # A shape node's mesh, with its shape keys and colour variants.
    attributes.add_box_map,  # Our UV map on a mesh node, if its surface asks for one.
    anchors.write,  # Attached empties.
)

_log = logging.getLogger(__name__)


def refresh(objects: Iterable[Object], run: Run) -> list[Object]:
    """Returns the nodes that it refreshed, which may be more than it was given."""
    run.waiting += objects
    done = []
    with progress.shown(len(run.waiting)) as step:
        for obj in run.waiting:
            if is_node(obj) and not why_locked(obj):
                _refresh_node(obj, run)
                done.append(obj)
            step()
    while unused := [block for block in run.unused if not block.users]:
        run.unused.difference_update(unused)
        run.unused.update(clip.action for block in unused for clip in _clips_within(block))
        bpy.data.batch_remove(unused)
    return done


def _refresh_node(obj: Object, run: Run) -> None:
    before, run.problem = _links(obj), ""
    try:
        for stage in STAGES:
            stage(obj, run)
    except Exception as error:  # One node's fault must not leave the others stale.
        _log.exception("'%s' could not be updated", obj.name)
        run.problem = f"It could not be updated: {error!r}. The system console has more"
    node = node_of(obj)
    node.derived.store(problem=run.problem, link_count=node.count_links(), version=FORMAT_VERSION)
    after = _links(obj)
    run.late.copies += [(obj, a, b) for a, b in zip(before, after, strict=False) if a != b]


def _links(obj: Object) -> list[ID]:
    """The blocks that a stage may replace with a copy, if the node shares them."""
    return [*filter(None, [obj.data]), *(clip.action for clip in animation.clips(obj))]


def _clips_within(block: ID) -> list[animation.Clip]:
    parts = (block, getattr(block, "node_tree", None))
    return [c for part in parts if part for c in animation.clips(part) if mirror.is_our_clip(c)]
