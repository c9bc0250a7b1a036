"""Gives a Key or a material back the derived action that an undo has dropped.

A block that an undo brings back has a new address. If its action had that address in an earlier
step, Blender 4.3 takes the pointer to the action for one to the block itself, and clears it.
"""

import bpy
from bpy.types import ID, AnimData, NlaStrip

from .. import compat
from ..read import animation
from .animation import mirror

Place = tuple[int, int]  # A block's session UID, and the number of one of its action users.


def note() -> dict[Place, int]:
    """Before the undo: the session UID of each derived action."""
    users = _action_users().items()
    clips = ((place, animation.Clip(user)) for place, user in users if user.action)
    return {place: clip.action.session_uid for place, clip in clips if mirror.is_our_clip(clip)}


def restore(before: dict[Place, int]) -> None:
    unused = {action.session_uid: action for action in bpy.data.actions if not action.users}
    for place, user in _action_users().items() if unused and before else ():
        if not user.action and (action := unused.get(before.get(place, 0))):
            compat.assign_action(user, action)


def _action_users() -> dict[Place, AnimData | NlaStrip]:
    found: dict[Place, AnimData | NlaStrip] = {}
    blocks: list[ID] = [*bpy.data.shape_keys, *bpy.data.materials]
    for block in blocks:
        stacks = map(animation.data_of, filter(None, (block, getattr(block, "node_tree", None))))
        users: list[AnimData | NlaStrip] = []
        for data in filter(None, stacks):
            users += [data, *animation.strips(data)]
        found |= {(block.session_uid, number): user for number, user in enumerate(users)}
    return found
