"""`SceneNode`, which lives on `Object.scene_node`."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object, PropertyGroup

from .edits import HIDDEN, KEYABLE, STATIC
from .primitive import NodePrimitive

FORMAT_VERSION = 2
NOT_EDITED = -1
EDITOR_MARK = "scene_node_stand_in"
NEVER = -1e9  # A frame.


class DerivedState(PropertyGroup):
    """What was last written to the object. It tells our writes from everybody else's."""

    version: IntProperty(**HIDDEN)
    pivot: FloatVectorProperty(**HIDDEN)  # The rest pivot, where the object's origin is.
    tilt: FloatVectorProperty(**HIDDEN)
    delta_location: FloatVectorProperty(**HIDDEN)
    delta_rotation_euler: FloatVectorProperty(**HIDDEN)
    delta_rotation_quaternion: FloatVectorProperty(size=4, default=(1, 0, 0, 0), **HIDDEN)
    rotation_mode: StringProperty(default="XYZ", **HIDDEN)
    recipe: StringProperty(**HIDDEN)  # That of the mesh which the object was given.
    link_count: IntProperty(**HIDDEN)
    pivot_is_keyed: BoolProperty(**HIDDEN)
    pivot_moves: BoolProperty(**HIDDEN)  # Keyed or rolling, so `delta_location` changes with time.
    curves: StringProperty(**HIDDEN)  # What the derived curves were made from.
    pivot_drivers: StringProperty(**HIDDEN)  # What the constraints of a driven pivot follow.
    shape: StringProperty(**HIDDEN)  # What rolls.
    primitive_keys: StringProperty(**HIDDEN)  # The curves that the pose departs from.
    is_posed: BoolProperty(**HIDDEN)  # The mesh shows keyed primitives as set by hand.
    # The pivot and origin before the latest move, for the first key of the pivot.
    moved_on_frame: FloatProperty(default=NEVER, **HIDDEN)
    moved_from: FloatVectorProperty(**HIDDEN)
    moved_from_origin: FloatVectorProperty(**HIDDEN)
    edited_index: IntProperty(default=NOT_EDITED, **HIDDEN)  # The primitive in Edit Mode.
    problem: StringProperty(**HIDDEN)  # Shown in the panel.

    def store(self, **values: Any) -> None:
        """Writes only what differs. Each stored property adds to every save and undo step."""
        for name, value in values.items():
            if getattr(self, name) != value:
                setattr(self, name, value)


class SceneNode(PropertyGroup):
    enabled: BoolProperty(name="Scene Node", description="This object is a node", **STATIC)
    origin: FloatVectorProperty(
        name="Rest Position",
        description="Where the node sits in its parent while its location is zero",
        subtype="TRANSLATION",
        **STATIC,
    )
    pivot: FloatVectorProperty(
        name="Pivot",
        description="The point that the node turns and scales about, in its own coordinates",
        subtype="TRANSLATION",
        **KEYABLE,
    )
    pivot_rotation: FloatVectorProperty(
        name="Hinge Tilt",
        description="Tilts the axes that the node turns and scales along",
        subtype="EULER",
        **STATIC,
    )
    roll_on_ground: BoolProperty(
        name="Roll on Ground",
        description="Turn about the shape's contact with the ground, so that it tumbles or rolls",
        **STATIC,
    )
    ground_height: FloatProperty(
        name="Ground Height",
        description="Height of the ground in the parent's space. It starts just under the shape",
        subtype="DISTANCE",
        **KEYABLE,
    )
    ground_normal: FloatVectorProperty(
        name="Ground Normal",
        description="The way up from the ground, in the parent's space. It starts as the world's Z",
        default=(0, 0, 1),
        subtype="XYZ",
        **STATIC,
    )
    primitives: CollectionProperty(
        type=NodePrimitive, name="Primitives", override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
    )
    active_index: IntProperty(name="Active Primitive", min=0, **HIDDEN)
    derived: PointerProperty(type=DerivedState, **HIDDEN)

    @property
    def active_primitive(self) -> NodePrimitive | None:
        primitives = self.primitives
        return primitives[min(self.active_index, len(primitives) - 1)] if primitives else None

    def count_links(self) -> int:
        """Nothing announces that a primitive was removed, or its mesh or material deleted."""
        primitives = self.primitives[:]
        links = [p for p in primitives for name in ("mesh", "material") if p.linked(name)]
        return len(primitives) + len(links)


def node_of(obj: Any) -> SceneNode:
    return obj.scene_node


def is_node(obj: Object | None) -> bool:
    # Reading the group would create it, and leave our data on other people's objects.
    return obj is not None and obj.is_property_set("scene_node") and node_of(obj).enabled


def is_stand_in(obj: Object) -> bool:
    """Whether it holds one of its parent's primitives for Edit Mode."""
    return obj.get(EDITOR_MARK) is not None
