"""What every operator has in common."""

from typing import Literal

from bpy.types import Context, Operator

from ... import api
from ...properties.node import is_node, why_locked
from ...read.generated import active_primitive
from ...sync import refresh

Result = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]


class Command(Operator):
    """An undoable call into `api`. A refusal becomes a report."""

    bl_options = {"REGISTER", "UNDO"}

    def __init_subclass__(cls) -> None:
        """SCENE_NODE_OT_add_node is `bpy.ops.scene_node.add_node`."""
        cls.bl_idname = cls.__name__.replace("_OT_", ".").lower()

    @classmethod
    def unavailable(cls, context: Context) -> str:
        """Why the operator is greyed out, or ""."""
        return "" if context.mode == "OBJECT" else "Works in Object Mode"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if reason := cls.unavailable(context):
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Result:
        try:
            self.run(context)
        except api.SceneNodeError as error:
            return self.refuse(error)
        refresh.finish_command()
        return {"FINISHED"}

    def refuse(self, error: api.SceneNodeError) -> Result:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class SelectionCommand(Command):
    @classmethod
    def unavailable(cls, context: Context) -> str:
        has_nodes = any(map(is_node, context.selected_objects))
        return super().unavailable(context) if has_nodes else "No node is selected"


class NodeCommand(Command):
    @classmethod
    def unavailable(cls, context: Context) -> str:
        if not (context.object and is_node(context.object)):
            return "The active object is not a node"
        return why_locked(context.object) or super().unavailable(context)


class PrimitiveCommand(NodeCommand):
    @classmethod
    def unavailable(cls, context: Context) -> str:
        reason = super().unavailable(context)
        return reason or ("" if active_primitive(context.object) else "No primitive is in use")
