"""Runs the pipeline on what is out of date, when that is allowed."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy
from bpy.types import ID, Material, Object

from ..derive import pipeline, versioning
from ..derive.late_writes import LateWrites
from ..derive.material import color_variants, surfaces
from ..derive.run import Moment, Run
from ..properties.node import node_of, why_locked
from ..properties.stamps import FORMAT_VERSION, is_color_variant, variant_stamp
from ..properties.surface import has_surface, surface_of
from ..read import lookup
from ..read.cache import cache
from ..viewport import solid
from ..workarounds import callers
from . import jobs
from .state import Phase, state
from .watch import nodes_showing

_SHADER_POLL_SECONDS = 0.3
_log = logging.getLogger(__name__)


def on_edit(block: ID) -> None:
    """For a change of one of our properties."""
    if state.phase is Phase.DERIVING:
        return
    state.dirty.add(block.session_uid)
    cache.touch([block.session_uid])
    if jobs.is_running():
        if isinstance(block, Object) and not why_locked(block):
            node_of(block).derived.store(link_count=-1)  # So that a saved file knows it too.
        _flush_after_job()
    elif state.phase is Phase.IDLE:
        with state.during(Phase.COMMAND):
            _update([block], Moment.MID_EDIT)


@contextmanager
def editing(*objects: Object) -> Iterator[None]:
    """For a command: the nodes are fresh on the way in, and everything is on the way out."""
    is_outermost = state.phase is Phase.IDLE
    if is_outermost:
        _evaluate_animated(objects)
    with state.during(Phase.COMMAND):
        if is_outermost:
            flush_now(Moment.MID_EDIT)
            update(objects)
        try:
            yield
        finally:
            state.dirty.update(obj.session_uid for obj in objects if lookup.exists(obj))
            if is_outermost:
                flush_now(Moment.EVALUATED)


@contextmanager
def deferring() -> Iterator[None]:
    """For a quick command whose edits can wait, so that a script's many cost one refresh."""
    with state.during(Phase.COMMAND):
        yield


def freshen(objects: list[Object]) -> None:
    """Everything that a script has set so far is seen by these objects."""
    if state.phase is Phase.IDLE and may_write():
        _evaluate_animated(objects)
        state.dirty.update(obj.session_uid for obj in objects)
        flush()
    elif state.phase is Phase.COMMAND:
        update(objects)


def update(objects: Iterable[Object], moment: Moment = Moment.EVALUATED) -> None:
    """Inside a command, refreshes these nodes now."""
    _update(list(objects), moment)


def flush(moment: Moment = Moment.EVALUATED) -> None:
    """For a handler or a timer. What cannot be done now stays on the list."""
    if state.dirty and state.phase is Phase.IDLE:
        if may_write():
            flush_now(moment)
        elif jobs.is_main_thread() and not state.is_refused:
            _flush_after_job()


def finish_command() -> None:
    """For an operator, before Blender takes its undo step."""
    if not jobs.is_running():
        with state.during(Phase.COMMAND):
            flush_now()


def may_write() -> bool:
    """An exporter swaps actions about for a while, which must not be taken for edits."""
    if state.phase is not Phase.IDLE or jobs.is_running() or callers.is_exporting():
        return False
    was_refused, state.is_refused = state.is_refused, jobs.are_writes_refused()
    if state.is_refused and not was_refused:
        _log.warning("Since the last render, Blender refuses scripts' writes. See the sidebar")
    return not state.is_refused


def _evaluate_animated(objects: Iterable[Object]) -> None:
    if any(obj.animation_data for obj in objects):
        flush(Moment.MID_EDIT)
        bpy.context.view_layer.update()


def flush_now(moment: Moment = Moment.EVALUATED) -> None:
    """For a caller that may write."""
    if state.dirty:
        _update(lookup.find(bpy.data.materials, state.dirty), moment)
        waiting = set(state.dirty)
        state.dirty.clear()
        _update(lookup.find(bpy.data.objects, waiting), moment)


def _update(blocks: list[ID] | list[Object] | list[Material], moment: Moment) -> None:
    if not blocks:
        return
    is_in_step, late = state.phase is Phase.COMMAND, state.late_writes
    run = Run(moment, is_in_step, LateWrites() if is_in_step else late)
    state.dirty.difference_update(block.session_uid for block in blocks)
    cache.checked.clear()
    with state.during(Phase.DERIVING):
        _update_materials([block for block in blocks if isinstance(block, Material)], run)
        done = pipeline.refresh([block for block in blocks if isinstance(block, Object)], run)
    cache.touch(obj.session_uid for obj in done)
    for obj in done:
        cache.nodes.add(obj.session_uid)
        state.watch.note_refreshed(obj)
        if moment is Moment.MID_EDIT and obj.session_uid in state.watch.animated:
            state.dirty.add(obj.session_uid)  # Its curves are still to be done.
        if is_in_step:
            late.values.pop(obj, None)


def _update_materials(materials: list[Material], run: Run) -> None:
    if not materials:
        return
    if any(0 < surface_of(m).version < FORMAT_VERSION for m in materials if has_surface(m)):
        versioning.upgrade_color_variants()
    state.dirty |= nodes_showing(color_variants.release_edited(materials))
    sources = {variant_stamp(m).source for m in bpy.data.materials if is_color_variant(m)}
    for material in (m for m in materials if m in sources or has_surface(m)):
        try:
            if not is_color_variant(material) and surfaces.refresh(material, run):
                state.dirty |= state.watch.animated
        except Exception:  # One material's fault must not leave the others stale.
            _log.exception("'%s' could not be updated", material.name)
        state.watch.note_surface(material)
        cache.touch([material.session_uid])
    if state.watch.shaders and not bpy.app.timers.is_registered(_poll_shaders):
        bpy.app.timers.register(_poll_shaders, first_interval=_SHADER_POLL_SECONDS)


def _poll_shaders() -> float | None:
    """Nothing announces typing in a text, or the saving of a file."""
    if state.watch.check_shaders():
        flush()
        solid.redraw_all()
    return _SHADER_POLL_SECONDS if state.watch.shaders else None


def _flush_after_job() -> None:
    if not bpy.app.timers.is_registered(_after_job):
        bpy.app.timers.register(_after_job)


def _after_job() -> float | None:
    if jobs.is_running():
        return jobs.POLL_SECONDS
    flush()
    solid.redraw_all()
    return None


TIMERS = (_after_job, _poll_shaders)
