"""What every operator has in common."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Object, Operator

from ... import api
from ...sync import refresh
from ...commands.checks import why_locked
from ...properties.node import is_node, node_of


class Command(Operator):
    """An undoable call into `api`. A refusal becomes a report."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def unavailable(cls, context: Any) -> str:
        """Why the operator is greyed out, or ""."""
        return "" if context.mode == "OBJECT" else "Works in Object Mode"

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := cls.unavailable(context):
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[Any]:
        try:
            self.run(context)
        except api.SceneNodeError as error:
            return self.refuse(error)
        refresh.flush()  # Before Blender takes the undo step.
        return {"FINISHED"}

    def refuse(self, error: api.SceneNodeError) -> set[Any]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class SelectionCommand(Command):
    @classmethod
    def unavailable(cls, context: Any) -> str:
        has_nodes = any(map(is_node, context.selected_objects))
        return super().unavailable(context) if has_nodes else "No node is selected"


class NodeCommand(Command):
    @classmethod
    def unavailable(cls, context: Any) -> str:
        if not is_node(context.object):
            return "The active object is not a node"
        return why_locked(context.object) or super().unavailable(context)


class PrimitiveCommand(NodeCommand):
    @classmethod
    def unavailable(cls, context: Any) -> str:
        reason = super().unavailable(context)
        return reason or (
            "" if node_of(context.object).primitives else "The node has no primitives"
        )


def selected_nodes(context: Any) -> list[Object]:
    return [obj for obj in context.selected_objects if is_node(obj)]


def select_only(context: Any, objects: Iterable[Object]) -> None:
    for obj in context.selected_objects:
        obj.select_set(False)
    context.view_layer.update()
    present = set(context.view_layer.objects)
    for obj in objects:
        if obj in present:
            obj.select_set(True)
            context.view_layer.objects.active = obj
