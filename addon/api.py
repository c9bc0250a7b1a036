"""What scripts and operators call. docs/api.md is the reference.

from bl_ext.user_default.scene_node import api
"""

from .commands.adoption import adopt
from .commands.attachments import attach_to_point
from .commands.checks import SceneNodeError
from .commands.family import scale_into_shape, set_parent
from .commands.joints import align_hinge, make_hinge, make_piston
from .commands.nodes import add_node, bounds, world_matrix, world_point
from .commands.ownership import is_mesh_node, share_meshes, use_primitives
from .commands.pivots import key_pivot, pivot_point, set_pivot, snap_pivots
from .commands.primitives import (
    add_primitive,
    duplicate_primitive,
    move_primitive,
    remove_primitive,
    reorder_primitive,
)
from .commands.promoting import merge_nodes, promote_primitive, start_editing
from .commands.realizing import make_real
from .commands.surfaces import (
    add_layer,
    add_surface,
    apply_placement,
    give_surface,
    load_image,
    new_shader,
    remove_layer,
    reorder_layer,
    reset_placement,
    texture_primitive,
)
from .properties.node import is_node

__all__ = [
    "SceneNodeError",
    "add_layer",
    "add_node",
    "add_primitive",
    "add_surface",
    "adopt",
    "align_hinge",
    "apply_placement",
    "attach_to_point",
    "bounds",
    "duplicate_primitive",
    "give_surface",
    "is_mesh_node",
    "is_node",
    "key_pivot",
    "load_image",
    "make_hinge",
    "make_piston",
    "make_real",
    "merge_nodes",
    "move_primitive",
    "new_shader",
    "pivot_point",
    "promote_primitive",
    "remove_layer",
    "remove_primitive",
    "reorder_layer",
    "reorder_primitive",
    "reset_placement",
    "scale_into_shape",
    "set_parent",
    "set_pivot",
    "share_meshes",
    "snap_pivots",
    "start_editing",
    "texture_primitive",
    "use_primitives",
    "world_matrix",
    "world_point",
]
