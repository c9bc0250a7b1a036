"""What scripts and operators call. docs/api.md is the reference.

from bl_ext.user_default.scene_node import api
"""

from .edit.nodes import add_node, bounds, world_matrix, world_point
from .edit.primitives import (
    add_primitive,
    duplicate_primitive,
    move_primitive,
    remove_primitive,
    reorder_primitive,
)
from .model.errors import SceneNodeError
from .model.node import is_node

__all__ = [
    "SceneNodeError",
    "add_node",
    "add_primitive",
    "bounds",
    "duplicate_primitive",
    "is_node",
    "move_primitive",
    "remove_primitive",
    "reorder_primitive",
    "world_matrix",
    "world_point",
]
