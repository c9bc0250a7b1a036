"""Calls a function just before a 3D viewport is drawn.

From 4.2 to 5.2, Blender's only call into Python between input and drawing is the poll of an asset
shelf. It stops at the first shelf that says yes, such as the Pose Library, so ours must come first.
"""

from collections.abc import Callable

import bpy
from bpy.types import AssetShelf, Context


class SCENE_NODE_AST_before_redraw(AssetShelf):
    """Never shown."""

    bl_space_type = "VIEW_3D"
    callback: Callable[[Context], None]

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if context and context.region and context.region.type == "ASSET_SHELF":
            cls.callback(context)
        return False


def register(callback: Callable[[Context], None]) -> None:
    shelves = (getattr(bpy.types, name) for name in dir(bpy.types) if "_AST_" in name)
    others = [shelf for shelf in shelves if getattr(shelf, "bl_space_type", "") == "VIEW_3D"]
    SCENE_NODE_AST_before_redraw.callback = callback
    bpy.utils.register_class(SCENE_NODE_AST_before_redraw)
    for shelf in others:  # They are polled in the order of registering.
        bpy.utils.unregister_class(shelf)
        bpy.utils.register_class(shelf)


def unregister() -> None:
    bpy.utils.unregister_class(SCENE_NODE_AST_before_redraw)
