"""`NodePrimitive`: one shape of a node, with a transform that children do not inherit."""

from math import tau
from typing import Any

import numpy as np
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Material, Mesh, Object, PropertyGroup

from ..core import shapes
from ..core.arrays import Array, Values, floats
from ..core.matrices import ORDERS
from .edits import KEYABLE, STATIC
from .stamps import recipe_of

MOST_STEPS = 512
# The numbers are stored in files.
SHAPES = (
    ("CUBE", "Cube", "A box, with rounded edges if you like", "MESH_CUBE", 0),
    ("SPHERE", "Sphere", "A ball", "MESH_UVSPHERE", 1),
    ("CYLINDER", "Cylinder", "A rod, a tube or a wedge", "MESH_CYLINDER", 2),
    ("CONE", "Cone", "A cone, pointed or cut off", "MESH_CONE", 3),
    ("CAPSULE", "Capsule", "A rod with round ends", "MESH_CAPSULE", 4),
    ("TORUS", "Torus", "A ring", "MESH_TORUS", 5),
    ("PLANE", "Plane", "A flat grid", "MESH_GRID", 6),
    ("MESH", "Mesh", "A mesh of your own, which is never altered", "MESH_DATA", 7),
)
_ORDERS = [
    (order, " · ".join(order), f"{order[2]} acts first, then {order[1]}, then {order[0]}", number)
    for number, order in enumerate(ORDERS)
]


def _steps(name: str, description: str, default: int, least: int) -> object:
    return IntProperty(
        name=name,
        description=description,
        default=default,
        min=least,
        max=MOST_STEPS,
        soft_max=128,
        **STATIC,
    )


def _fraction(name: str, description: str, default: float, least: float = 0.0) -> object:
    return FloatProperty(
        name=name,
        description=description,
        default=default,
        min=least,
        max=1,
        subtype="FACTOR",
        **STATIC,
    )


def _is_artists_mesh(_primitive: "NodePrimitive", mesh: Mesh) -> bool:
    return not recipe_of(mesh)


def _extent(primitive: "NodePrimitive") -> Array:
    if primitive.shape != "MESH":
        positions = shapes.build(primitive.shape, primitive.parameters).positions
    else:
        positions = np.empty((len(primitive.mesh.vertices) if primitive.mesh else 0, 3), np.float32)
        if len(positions):
            primitive.mesh.attributes["position"].data.foreach_get("vector", positions.ravel())
    return np.ptp(positions, axis=0) if len(positions) else np.zeros(3)


def _get_size(primitive: "NodePrimitive") -> list[float]:
    return (_extent(primitive) * np.abs(primitive.scale)).tolist()


def _set_size(primitive: "NodePrimitive", size: Values) -> None:
    extent, scale = _extent(primitive), floats(primitive.scale)
    primitive.scale = np.divide(np.copysign(size, scale), extent, out=scale, where=extent > 0)


class Unplaced(PropertyGroup):
    """What a primitive had before its texture placement was applied to UVs."""

    material: PointerProperty(type=Material)


class Anchor(PropertyGroup):
    """An empty that is kept on a point of a primitive."""

    empty: PointerProperty(type=Object)
    point: FloatVectorProperty(
        name="Point", description="The point, on the unscaled shape", subtype="XYZ", **STATIC
    )


class NodePrimitive(PropertyGroup):
    name: StringProperty(
        name="Name", description="The primitive's name", override={"LIBRARY_OVERRIDABLE"}
    )
    shape: EnumProperty(name="Shape", description="What to draw", items=SHAPES, **STATIC)
    mesh: PointerProperty(
        type=Mesh, name="Mesh", description="The mesh to draw", poll=_is_artists_mesh, **KEYABLE
    )

    segments: _steps("Segments", "Steps around the Z axis", 32, 3)
    rings: _steps("Rings", "Steps along the outline", 16, 3)
    columns: _steps("Columns", "Cells along X", 1, 1)
    rows: _steps("Rows", "Cells along Y", 1, 1)
    bevel: _fraction("Bevel", "Radius of the edges, as a part of half the side", 0)
    bevel_segments: _steps("Bevel Segments", "Steps around an edge, rounded up to even", 4, 1)
    cap_radius: _fraction("Cap Radius", "Radius, as a part of half the height", 0.5, 0.001)
    tube_radius: _fraction("Tube Radius", "Radius, as a part of the ring's", 0.25, 0.001)
    top_radius: FloatProperty(
        name="Top Radius",
        description="Radius of the top, as a multiple of the base's",
        min=0,
        max=1000,
        soft_max=2,
        subtype="FACTOR",
        **STATIC,
    )
    sweep: FloatProperty(
        name="Sweep",
        description="How far round the side goes",
        default=tau,
        min=0.001,
        max=tau,
        subtype="ANGLE",
        **STATIC,
    )
    caps: BoolProperty(name="Caps", description="Close the ends", default=True, **STATIC)
    smooth: BoolProperty(
        name="Smooth", description="Shade curved sides smoothly", default=True, **STATIC
    )
    smooth_edges: BoolProperty(
        name="Smooth Edges",
        description="With Smooth, shade across sharp edges too, as Shade Smooth does",
        **STATIC,
    )

    location: FloatVectorProperty(
        name="Location", description="Position in the node", subtype="TRANSLATION", **KEYABLE
    )
    rotation: FloatVectorProperty(
        name="Rotation", description="XYZ Euler turn about the pivot", subtype="EULER", **KEYABLE
    )
    scale: FloatVectorProperty(
        name="Scale",
        description="Scale about the pivot. Children do not inherit it",
        default=(1, 1, 1),
        subtype="XYZ",
        precision=3,
        **KEYABLE,
    )
    size: FloatVectorProperty(
        name="Size",
        description="The shape's extent along its own axes. Setting it sets the scale",
        min=0,
        subtype="XYZ_LENGTH",
        get=_get_size,
        set=_set_size,
        options={"SKIP_SAVE"},
    )
    pivot: FloatVectorProperty(
        name="Pivot",
        description="The point of the unscaled shape that it turns and grows about",
        subtype="TRANSLATION",
        **KEYABLE,
    )
    order: EnumProperty(
        name="Order", description="How T, R and S are multiplied", items=_ORDERS, **STATIC
    )
    color: FloatVectorProperty(
        name="Color",
        description="MyColor. It multiplies the material, if there is one",
        size=4,
        default=(1, 1, 1, 1),
        min=0,
        soft_max=1,
        subtype="COLOR",
        **KEYABLE,
    )
    material: PointerProperty(
        type=Material,
        name="Material",
        description="The surface. Without one, a mesh keeps its own materials",
        **KEYABLE,
    )
    anchors: CollectionProperty(type=Anchor)
    unplaced: PointerProperty(type=Unplaced)

    @property
    def parameters(self) -> tuple[float, ...]:
        """The values that `core.shapes` needs for this shape."""
        return tuple([getattr(self, name) for name in shapes.PARAMETERS.get(self.shape, ())])

    def linked(self, name: str) -> Any:
        """Its mesh or its material. Reading one that was never set would store a blank."""
        return getattr(self, name) if self.is_property_set(name) else None
