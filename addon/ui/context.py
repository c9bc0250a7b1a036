"""What the interface acts on: Blender's context, and the selection in it."""

from collections.abc import Iterable
from typing import TypeVar

from bpy.types import Area, Context, Object, Region, RegionView3D, SpaceView3D, Window, WorkSpace

from .. import api
from ..properties.node import is_node, node_of
from ..properties.primitive import NodePrimitive

T = TypeVar("T")


# These three are only for annotations. They name what `poll` has made sure is not None.
class NodeContext(Context):
    object: Object


class ViewContext(Context):
    window: Window
    workspace: WorkSpace
    area: Area
    space_data: SpaceView3D
    region: Region
    region_data: RegionView3D


class ToolContext(NodeContext, ViewContext):
    """A 3D viewport, with an active node."""


def required(value: T | None, refusal: str) -> T:
    if value is None:
        raise api.SceneNodeError(refusal)
    return value


def primitive_of(obj: Object) -> NodePrimitive:
    return required(node_of(obj).active_primitive, "No primitive is in use")


def selected_nodes(context: Context) -> list[Object]:
    return [obj for obj in context.selected_objects if is_node(obj)]


def select_only(context: Context, objects: Iterable[Object]) -> None:
    for obj in context.selected_objects:
        obj.select_set(False)
    context.view_layer.update()
    present = set(context.view_layer.objects)
    for obj in objects:
        if obj in present:
            obj.select_set(True)
            context.view_layer.objects.active = obj


def select_primitive(context: Context, obj: Object, index: int) -> None:
    select_only(context, [obj])
    node_of(obj).active_index = index
