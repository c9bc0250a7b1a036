"""How a material is drawn."""

from typing import NamedTuple

from bpy.types import Material

from .. import compat
from ..model import materials
from ..model.parts import WHITE, Numbers
from ..model.rna import plain


class Look(NamedTuple):
    color: Numbers = WHITE
    culls: bool = False

    @property
    def is_translucent(self) -> bool:
        return self.color[3] < 1


def read_look(material: Material) -> Look:
    socket = materials.color_input(material) if compat.has_nodes(material) else None
    color = socket.default_value if socket and not socket.is_linked else material.diffuse_color
    return Look(plain(color), material.use_backface_culling)
