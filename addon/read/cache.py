"""What has been found out about the open file. `sync` keeps it true.

Data-blocks are known by `session_uid`, since a reference does not survive an undo.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..core.arrays import Array

if TYPE_CHECKING:
    from .meshes import Fingerprint

_MOST_TOUCHES = 100_000


class FileCache:
    def __init__(self) -> None:
        self.nodes: set[int] = set()
        self.revision = 0  # Grows whenever other objects may be on show, or be selected.
        self.moves = 0  # Grows whenever objects have moved.
        self.baked_poses: dict[int, dict[int, Array]] = {}  # By frame, in the latest Bake Action.
        self.forget_contents()

    def forget_contents(self) -> None:
        """After an undo, or on opening a file."""
        self.fingerprints: dict[int, Fingerprint] = {}  # Of generated meshes.
        self.mesh_contents: dict[int, str] = {}  # Hashes of the others.
        self.hulls: dict[int, tuple[str, Array]] = {}  # Of rolling nodes, each with its hash.
        self.children: dict[int, list[int]] = {}  # Good until any relation changes.
        self.names: dict[int, str] = {}  # Looking up a name is quick. The answer is checked.
        self.color_variants: dict[str, str] | None = None  # Their names, by recipe.
        # Meshes and materials that this run of the pipeline has compared with their stamps.
        self.checked: set[int] = set()
        self.touch_everything()

    def is_first_check(self, uid: int) -> bool:
        """Many nodes may share a block, and only we can change it while the pipeline runs."""
        is_first = uid not in self.checked
        self.checked.add(uid)
        return is_first

    def touch(self, uids: Iterable[int]) -> None:
        """These objects and materials may look different now."""
        self.touched += uids
        if len(self.touched) > _MOST_TOUCHES:
            self.touch_everything()

    def touch_everything(self) -> None:
        self.touched: list[int] = []  # A new list tells its readers that anything may have changed.
        self.revision += 1

    @property
    def state(self) -> tuple[int, int]:
        """It differs after any edit but a move."""
        return self.revision, len(self.touched)


cache = FileCache()
