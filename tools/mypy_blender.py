"""A mypy plugin. Blender's stubs say that every pointer may be None, and these never are."""

from collections.abc import Callable

from mypy.plugin import AttributeContext, MethodContext, Plugin
from mypy.types import Type
from mypy.types_utils import remove_optional

_ALWAYS_SET = {
    *("id_data", "layout", "scene_eval", "tool_settings", "themes", "overlay", "shading"),
    *("Context.scene", "Context.view_layer", "Context.window_manager", "Context.preferences"),
    *("Depsgraph.scene", "Depsgraph.view_layer", "DepsgraphObjectInstance.object"),
    *("DepsgraphUpdate.id", "ID.original", "Scene.collection", "Scene.display", "Scene.cursor"),
    *("NodeLink.from_node", "NodeLink.from_socket", "NodeLink.to_node", "NodeLink.to_socket"),
    *("NodeSocket.node", "NodeSocket.links", "Window.screen", "Window.view_layer"),
    *("SpaceView3D.region_3d", "Region.data"),
}
_ALWAYS_RETURN = {"new", "insert", "copy", "from_existing", "id_properties_ui"}


class _Blender(Plugin):
    def get_attribute_hook(self, fullname: str) -> Callable[[AttributeContext], Type] | None:
        name = fullname.removeprefix("bpy.types.")
        if name != fullname and _ALWAYS_SET & {name, name.partition(".")[2]}:
            return lambda context: remove_optional(context.default_attr_type)
        return None

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        if fullname.startswith("bpy.types.") and fullname.rpartition(".")[2] in _ALWAYS_RETURN:
            return lambda context: remove_optional(context.default_return_type)
        return None


def plugin(_version: str) -> type[Plugin]:
    return _Blender
