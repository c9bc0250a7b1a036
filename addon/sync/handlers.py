"""Every handler and timer. They bring `native` and `draw` up to date with the user's edits."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, Depsgraph, Material, Object, Scene

from .. import undo
from .. import write_ban
from ..viewport import solid
from ..read import animation
from ..read import children
from ..read import lookup
from ..read import meshes
from . import jobs
from .census import Census
from ..properties.edits import Moment, journal
from ..commands.checks import require_no_render
from ..properties.stamps import is_color_variant
from ..properties.surface import has_surface
from ..read import generated
from ..derive import pipeline
from ..derive.material import color_variants
from .watch import Watch

_POLL_SECONDS = 0.3


class _Session:
    """What is known about the open file."""

    def __init__(self) -> None:
        self.census = Census()
        self.watch = Watch(self.census)


_session = _Session()


def writing(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a handler, a timer, or anything else that may write outside a command."""
    return write_ban.lifted(undo.between_steps(function))


def update(objects: Iterable[Object], moment: Moment = Moment.EVALUATED) -> None:
    """Refreshes these nodes now, or as soon as a render or an export has ended."""
    objects = list(objects)
    uids = {obj.session_uid for obj in objects}
    if jobs.are_at_work():
        journal.dirty |= uids
        _flush_after_reading()
        return
    with journal.held():
        try:
            done = pipeline.Refresh(moment).run(objects)
        finally:
            journal.dirty -= uids  # A fault is reported once, not at every update.
    journal.touch(obj.session_uid for obj in done)
    for obj in done:
        uid = obj.session_uid
        journal.nodes.add(uid)
        _session.watch.note_refreshed(obj)
        is_unfinished = moment is Moment.MID_EDIT and uid in _session.watch.animated
        (journal.dirty.add if is_unfinished else journal.dirty.discard)(uid)


@writing
def flush(moment: Moment = Moment.EVALUATED) -> None:
    if journal.dirty and jobs.are_at_work():
        _flush_after_reading()
    elif journal.dirty and not journal.holds:
        waiting = set(journal.dirty)
        journal.dirty.clear()
        # Refreshing a surface replaces its tinted copies, so they must not be in the list.
        for material in [m for m in lookup.find(bpy.data.materials, waiting) if not is_color_variant(m)]:
            _update_surface(material)
        waiting |= journal.dirty
        journal.dirty.clear()
        update(lookup.find(bpy.data.objects, waiting), moment)


@writing
def freshen(objects: Iterable[Object]) -> None:
    """Everything that a script has set so far is seen by these objects."""
    objects = list(objects)
    flush(Moment.MID_EDIT)
    if any(obj.animation_data for obj in objects if _exists(obj)):
        bpy.context.view_layer.update()
    update(filter(_exists, objects))
    flush()


@contextmanager
def editing(*objects: Object) -> Iterator[None]:
    """For a command: the nodes are fresh on the way in, and everything is on the way out."""
    require_no_render()
    with jobs.requested():
        if not journal.holds:
            freshen(objects)
        try:
            with journal.held():
                yield
        finally:
            journal.dirty.update(obj.session_uid for obj in objects if _exists(obj))
            flush()


def _update_surface(material: Material) -> None:
    with journal.held():
        _session.watch.surfaces.refresh(material)
    journal.dirty.discard(material.session_uid)
    _start_polling()


def _start_polling() -> None:
    if _session.watch.surfaces.shaders and not bpy.app.timers.is_registered(_poll_shaders):
        bpy.app.timers.register(_poll_shaders, first_interval=_POLL_SECONDS)


def _poll_shaders() -> float | None:
    """Nothing announces typing in a text, or the saving of a file."""
    if _session.watch.surfaces.check_shaders():
        flush()
        solid.redraw_all()
    return _POLL_SECONDS if _session.watch.surfaces.shaders else None


def _exists(block: ID) -> bool:
    try:
        return bool(block.session_uid)
    except ReferenceError:
        return False


def _flush_after_reading() -> None:
    if not bpy.app.timers.is_registered(_after_reading):
        bpy.app.timers.register(_after_reading)


def _after_reading() -> float | None:
    if jobs.are_at_work():
        return jobs.POLL_SECONDS
    flush()
    return None


@jobs.requested()
def _on_edit(block: ID) -> None:
    if jobs.are_at_work():
        if isinstance(block, Object):
            pipeline.mark_stale(block)
        _flush_after_reading()
    elif isinstance(block, Material):
        _update_surface(block)
    # Swapping an empty deletes it, which cannot be done while its property is being set.
    elif isinstance(block, Object) and not pipeline.needs_mesh_object(block):
        update([block], Moment.MID_EDIT)


@persistent
@undo.around_evaluation
def _before_update(*_: Any) -> None:
    solid.lift_veil()
    flush(Moment.MID_EDIT)


@persistent
@undo.around_evaluation
@writing
def _after_update(_scene: Any, depsgraph: Depsgraph) -> None:
    if depsgraph.id_type_updated("SCENE"):  # As it is when objects or their relations change.
        children.forget()
        _session.watch.check(_session.census.changed())
    if journal.nodes or _session.watch.surfaces.known:
        _session.watch.read(depsgraph, may_write=not (jobs.are_at_work() or journal.holds))
        flush()
    else:
        journal.touch_everything()
        meshes.forget_all()


@persistent
@writing
def _before_frame(scene: Scene, *_: Any) -> None:
    if jobs.are_at_work() or journal.holds:
        children.forget()
        return
    solid.lift_veil()
    journal.dirty |= _session.watch.posed
    # A frame change takes the place of the update that would have told us of the latest edits.
    layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    _session.watch.read_pending(layer.depsgraph)
    flush(Moment.NEW_FRAME)


@persistent
@writing
def _after_frame(_scene: Any, depsgraph: Depsgraph) -> None:
    watch = _session.watch
    if not (watch.computed or watch.has_unread) or jobs.are_at_work() or journal.holds:
        return
    if watch.has_unread and depsgraph.mode == "VIEWPORT":
        watch.read(depsgraph, may_write=True)
    for obj in lookup.find(bpy.data.objects, watch.computed):
        _copy_driven_values(obj, depsgraph)
    flush(Moment.NEW_FRAME)


def _copy_driven_values(obj: Object, depsgraph: Depsgraph) -> None:
    """A render evaluates drivers on its own copy of the object."""
    with journal.held():
        for driver in animation.drivers(obj, "scene_node."):
            if driver.is_valid:
                owner, _, name = driver.data_path.rpartition(".")
                value = obj.evaluated_get(depsgraph).path_resolve(driver.data_path)
                setattr(obj.path_resolve(owner), name, value)


@persistent
@writing
def _before_output(*_: Any) -> None:
    if jobs.are_at_work():
        _flush_after_reading()  # That also lifts any ban on writing that the render leaves.
    elif not journal.holds:
        _session.watch.check(_session.census.changed())
        journal.dirty.update(m.session_uid for m in bpy.data.materials if has_surface(m))
        if journal.nodes or journal.dirty:
            bpy.context.view_layer.update()
            _session.watch.check_counts()
            journal.dirty |= _session.watch.animated
            flush(Moment.NEW_FRAME)
            bpy.context.view_layer.update()


@persistent
def _before_undo(*_: Any) -> None:
    undo.before(-1)
    solid.lift_veil()


@persistent
def _before_redo(*_: Any) -> None:
    undo.before(1)
    solid.lift_veil()


@persistent
@writing
def _after_undo(*_: Any) -> None:
    _forget()
    watch = _session.watch
    watch.trust_nothing = True
    # A step is taken before we have caught up with the edit that it holds.
    journal.dirty |= watch.animated | watch.surfaces.known
    if undo.after() or not bpy.context.preferences.edit.use_global_undo:
        _session.census.changed()
        watch.survey(_session.census.nodes())
        bpy.context.view_layer.update()  # It starts from nothing, and so calls no handler.
        flush()
    # Undo can bring back an animated object's values and not have its matrix worked out again.
    for obj in lookup.find(bpy.data.objects, watch.animated):
        obj.update_tag(refresh={"OBJECT"})


@persistent
def _after_load(*_: Any) -> None:
    undo.start_file()
    _start_session()
    _survey(Moment.NEW_FRAME)


def _start_session() -> None:
    global _session
    _session = _Session()
    _forget()
    solid.release()


@writing
def _survey(moment: Moment = Moment.EVALUATED) -> None:
    """Finds the nodes of a file that was there before us. Its user sees no change."""
    _session.watch.survey(_session.census.changed())
    flush(moment)
    _start_polling()
    solid.redraw_all()


def _forget() -> None:
    journal.dirty.clear()
    journal.touch_everything()
    meshes.forget_all()
    children.forget()
    generated.index.reset()
    color_variants.index.reset()


_HANDLERS = (
    ("depsgraph_update_pre", _before_update),
    ("depsgraph_update_post", _after_update),
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _after_frame),
    ("render_init", _before_output),
    ("save_pre", _before_output),
    ("undo_pre", _before_undo),
    ("redo_pre", _before_redo),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("load_post", _after_load),
)


def register() -> None:
    journal.on_edit = _on_edit
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)
    bpy.app.timers.register(_survey)  # The file is out of reach while add-ons register.


def unregister() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    for timer in filter(bpy.app.timers.is_registered, (_survey, _after_reading, _poll_shaders)):
        bpy.app.timers.unregister(timer)
    journal.on_edit = None
    _start_session()
