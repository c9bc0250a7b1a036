"""Scene Node. Blender looks for `register` here, and scripts look for `api`."""

from .addon import api
from .addon.registration import register, unregister

__all__ = ["api", "register", "unregister"]
