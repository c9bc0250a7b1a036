"""Every handler and timer. They bring `native` and `draw` up to date with the user's edits."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, Depsgraph, Material, Mesh, Object

from .draw import viewport
from .model import lookup, meshes
from .model.census import Census
from .model.changes import journal
from .model.errors import why_locked
from .model.meshes import mesh_of
from .model.node import is_node, node_of
from .model.stamps import is_tint, recipe_of
from .native import mesh, refresh, tints


class _Session:
    """What is known about the open file."""

    def __init__(self) -> None:
        self.census = Census()
        self.was_undone = False


session = _Session()


def update(objects: Iterable[Object]) -> None:
    """Refreshes these nodes now, or as soon as a render has ended."""
    objects = list(objects)
    uids = {obj.session_uid for obj in objects}
    if _is_rendering():
        journal.dirty |= uids
        if not bpy.app.timers.is_registered(_after_render):
            bpy.app.timers.register(_after_render, first_interval=0.5)
        return
    with journal.held():
        try:
            done = {obj.session_uid for obj in refresh.Refresh().run(objects)}
        finally:
            journal.dirty -= uids  # A fault is reported once, not at every update.
    journal.dirty -= done
    journal.revision += 1
    journal.nodes |= done


def flush() -> None:
    if journal.dirty and not journal.holds:
        waiting = set(journal.dirty)
        journal.dirty.clear()
        update(lookup.find(bpy.data.objects, waiting))


@contextmanager
def editing(*objects: Object) -> Iterator[None]:
    """For a command: the nodes are fresh on the way in, and everything is on the way out."""
    if not journal.holds:
        flush()
    update(objects)
    try:
        with journal.held():
            yield
    finally:
        journal.dirty.update(obj.session_uid for obj in objects if _exists(obj))
        flush()


def _exists(block: ID) -> bool:
    try:
        return bool(block.session_uid)
    except ReferenceError:
        return False


def _is_rendering() -> bool:
    """An interactive render reads the file from its own thread, so nothing may be written."""
    return bpy.app.is_job_running("RENDER")


def _is_playing() -> bool:
    return any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)


def _after_render() -> float | None:
    if _is_rendering():
        return 0.5
    flush()
    return None


def _on_edit(block: ID) -> None:
    # Swapping an empty deletes it, which cannot be done while its property is being set.
    if isinstance(block, Object) and not refresh.needs_mesh_object(block):
        update([block])


def _mark_stale(objects: Iterable[Object]) -> None:
    journal.dirty.update(
        obj.session_uid for obj in objects if is_node(obj) and refresh.is_stale(obj)
    )


def _read_updates(depsgraph: Depsgraph) -> None:
    objects: list[Any] = []
    blocks: list[Any] = []
    for change in depsgraph.updates:
        only_moved = change.is_updated_transform and not change.is_updated_geometry
        if not only_moved or session.was_undone:
            block = change.id.original
            (objects if isinstance(block, Object) else blocks).append(block)
    session.was_undone = False
    journal.revision += bool(objects or blocks)
    _mark_stale(objects)
    _on_meshes_updated([block for block in blocks if isinstance(block, Mesh)])
    for material in [block for block in blocks if isinstance(block, Material)]:
        _on_material_updated(material)
    _check_derived_meshes(objects)


def _check_derived_meshes(objects: list[Object]) -> None:
    inspections = mesh.Inspections()
    for obj in objects:
        is_derived = obj.type == "MESH" and is_node(obj) and recipe_of(mesh_of(obj))
        if is_derived and obj.mode == "OBJECT" and inspections.edits(mesh_of(obj), obj):
            journal.dirty.add(obj.session_uid)


def _on_meshes_updated(updated: list[Mesh]) -> None:
    for data in updated:
        meshes.forget(data)
    changed = {data for data in updated if not recipe_of(data)}
    if changed:
        for obj in session.census.nodes():
            if any(primitive.mesh in changed for primitive in node_of(obj).primitives):
                journal.dirty.add(obj.session_uid)


def _on_material_updated(material: Material) -> None:
    if not _exists(material) or _is_rendering():
        return
    if not is_tint(material):
        tints.follow(material)
    elif not material.library and tints.is_edited(material):
        nodes = [obj for obj in session.census.nodes() if not why_locked(obj)]
        with journal.held():
            journal.dirty.update(obj.session_uid for obj in refresh.release(material, nodes))


@persistent
def _before_update(*_: Any) -> None:
    flush()


@persistent
def _after_update(_scene: Any, depsgraph: Depsgraph) -> None:
    if journal.holds:
        return
    _mark_stale(session.census.changed())
    if journal.nodes:
        _read_updates(depsgraph)
        flush()
    else:
        journal.revision += 1
        meshes.forget()


@persistent
def _before_frame(*_: Any) -> None:
    if not (_is_rendering() or _is_playing() or journal.holds):
        _mark_stale(session.census.changed())
        flush()


@persistent
def _after_frame(_scene: Any, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "VIEWPORT" or not journal.nodes or journal.holds or _is_playing():
        return
    # A script's frame_set() takes the place of the update that would have told us of its edits.
    if depsgraph.id_type_updated("MESH") or depsgraph.id_type_updated("MATERIAL"):
        _read_updates(depsgraph)
        flush()


@persistent
def _before_output(*_: Any) -> None:
    if not _is_rendering():
        session.census.changed()
        _mark_stale(session.census.nodes())
        flush()
        if journal.nodes:
            bpy.context.view_layer.update()


@persistent
def _after_undo(*_: Any) -> None:
    _forget()
    session.was_undone = True


@persistent
def _after_load(*_: Any) -> None:
    global session
    session = _Session()
    _forget()
    viewport.release()


def _forget() -> None:
    journal.dirty.clear()
    journal.revision += 1
    meshes.forget()
    mesh.index.reset()
    tints.index.reset()


_HANDLERS = (
    ("depsgraph_update_pre", _before_update),
    ("depsgraph_update_post", _after_update),
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _after_frame),
    ("render_init", _before_output),
    ("save_pre", _before_output),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("load_post", _after_load),
)


def register() -> None:
    journal.on_edit = _on_edit
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    if bpy.app.timers.is_registered(_after_render):
        bpy.app.timers.unregister(_after_render)
    journal.on_edit = None
    _after_load()
