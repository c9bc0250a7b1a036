"""Scene Node. Blender and its glTF exporter look for their hooks here, and scripts for `api`."""

from .addon import api
from .addon.registration import register, unregister
from .addon.sync.handlers import after_gltf_export as glTF2_post_export_callback
from .addon.sync.handlers import before_gltf_export as glTF2_pre_export_callback

__all__ = [
    "api",
    "glTF2_post_export_callback",
    "glTF2_pre_export_callback",
    "register",
    "unregister",
]
