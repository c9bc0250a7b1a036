"""Every handler. Each notes what Blender reports, and then has what is out of date refreshed."""

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ..derive import taking_back, versioning
from ..derive.animation import baking
from ..derive.run import Moment
from ..properties import edits
from ..properties.node import is_node, why_locked
from ..read import animation, lookup, pose
from ..read.cache import cache
from ..viewport import solid
from ..workarounds import callers
from . import jobs, refresh
from .state import Phase, state


@persistent
def _before_update(*_: object) -> None:
    if jobs.is_main_thread():
        solid.show_real_meshes()
        # A stage may evaluate from inside an evaluation's handler. Blender then drops the result of
        # modifiers and shape keys that it has just worked out, unless it is told to do them again.
        for obj in lookup.find(bpy.data.objects, state.just_reshaped):
            obj.update_tag(refresh={"DATA"})
        refresh.flush(Moment.MID_EDIT)


@persistent
def _after_update(_scene: Scene, depsgraph: Depsgraph) -> None:
    if jobs.is_main_thread():
        _flush_after_evaluation(state.watch.read(depsgraph), Moment.EVALUATED)


def _flush_after_evaluation(reshaped: set[int], moment: Moment) -> None:
    state.just_reshaped = reshaped
    try:
        refresh.flush(moment)
    finally:
        state.just_reshaped = set()


@persistent
def _before_frame(scene: Scene, *_: object) -> None:
    if not refresh.may_write():
        cache.children.clear()
        state.dirty |= state.watch.animated if state.is_refused else set()
        return
    solid.show_real_meshes()
    # A frame change takes the place of the update that would have told us of the latest edits.
    layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    state.watch.read_pending(layer.depsgraph)
    if state.dirty and layer.depsgraph and state.evaluated_layer != (scene.session_uid, layer.name):
        # Blender 4.3 crashes on a new relation in a depsgraph that it has yet to evaluate, such as
        # that of a scene's full copy.
        with refresh.deferring():
            layer.update()
    state.evaluated_layer = scene.session_uid, layer.name
    refresh.flush(Moment.NEW_FRAME)


@persistent
def _after_frame(_scene: Scene, depsgraph: Depsgraph) -> None:
    watch = state.watch
    if cache.nodes and (bake := callers.running_bake()):
        for obj in (obj for obj in bake.objects if is_node(obj) and not why_locked(obj)):
            baking.note_frame(obj, bake)
            watch.baked.add(obj.session_uid)
    if not (watch.computed or watch.has_unread) or not refresh.may_write():
        return
    if watch.has_unread and depsgraph.mode == "VIEWPORT":
        watch.read(depsgraph)
    for obj in lookup.find(bpy.data.objects, watch.computed):
        _copy_driven_values(obj, depsgraph)
    state.dirty |= watch.computed
    _flush_after_evaluation(watch.animated, Moment.NEW_FRAME)


def _copy_driven_values(obj: Object, depsgraph: Depsgraph) -> None:
    """A render evaluates drivers on its own copy of the object."""
    with state.during(Phase.DERIVING):
        for driver in (curve for curve in animation.drivers(obj, "scene_node.") if curve.is_valid):
            owner, _, name = driver.data_path.rpartition(".")
            value = obj.evaluated_get(depsgraph).path_resolve(driver.data_path)
            setattr(obj.path_resolve(owner), name, value)


@persistent
def _before_output(*_: object) -> None:
    if refresh.may_write():
        state.watch.check_unannounced()
        if cache.nodes or state.dirty:
            bpy.context.view_layer.update()
            state.dirty |= state.watch.animated
            refresh.flush(Moment.NEW_FRAME)
            bpy.context.view_layer.update()


@persistent
def _before_undo(*_: object) -> None:
    solid.show_real_meshes()
    late = state.late_writes
    touched = {*late.blocks, *late.values, *(user for user, _, _ in late.copies)}
    state.dirty.update(block.session_uid for block in filter(lookup.exists, touched))
    with state.during(Phase.DERIVING):
        state.after_undo = taking_back.take_back(late)


@persistent
def _after_undo(*_: object) -> None:
    state.after_undo()
    state.evaluated_layer = None
    cache.forget_contents()
    watch = state.watch
    watch.trust_nothing = True
    # A step is taken before we have caught up with the edit that it holds.
    state.dirty |= watch.animated | watch.surfaces
    if not bpy.context.preferences.edit.use_global_undo:  # Everything has been read again.
        watch.survey()
        bpy.context.view_layer.update()  # It starts from nothing, and so calls no handler.
        refresh.flush()
    # Undo can bring back an animated object's values and not have its matrix worked out again.
    for obj in lookup.find(bpy.data.objects, watch.animated):
        obj.update_tag(refresh={"OBJECT"})


@persistent
def _after_load(*_: object) -> None:
    state.reset()
    solid.release()
    with refresh.deferring():  # The first undo step is taken after this.
        _survey(Moment.NEW_FRAME)


def _survey(moment: Moment = Moment.EVALUATED) -> None:
    """Finds the nodes of a file that was there before us. The artist sees no change."""
    with state.during(Phase.DERIVING):
        versioning.upgrade_color_variants()
    state.watch.survey()
    refresh.flush_now(moment)
    solid.redraw_all()


def before_gltf_export(_settings: object) -> None:
    """The exporter puts each object back by its matrix, which is wrong if its delta has changed."""
    for obj in lookup.find(bpy.data.objects, state.watch.animated):
        names = ("location", pose.rotation_path(obj), "scale")
        state.before_export[obj.session_uid] = {name: getattr(obj, name)[:] for name in names}


def after_gltf_export(_settings: object) -> None:
    for obj in lookup.find(bpy.data.objects, state.before_export):
        for name, values in state.before_export[obj.session_uid].items() if not obj.library else ():
            setattr(obj, name, values)
    state.before_export.clear()


HANDLERS = (
    ("depsgraph_update_pre", _before_update),
    ("depsgraph_update_post", _after_update),
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _after_frame),
    ("render_init", _before_output),
    ("save_pre", _before_output),
    ("undo_pre", _before_undo),
    ("redo_pre", _before_undo),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("load_post", _after_load),
)


def register() -> None:
    edits.listeners.append(refresh.on_edit)
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)
    bpy.app.timers.register(_survey)  # The file is out of reach while add-ons register.


def unregister() -> None:
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    for timer in filter(bpy.app.timers.is_registered, (_survey, *refresh.TIMERS)):
        bpy.app.timers.unregister(timer)
    edits.listeners.remove(refresh.on_edit)
    state.reset()
