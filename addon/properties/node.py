"""`SceneNode`, which lives on `Object.scene_node`."""

from typing import cast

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
from .stamps import FORMAT_VERSION, MeshStamp, stored

NEVER = -1e9  # A frame.


class DerivedState(PropertyGroup):
    """What was last written to the object. It tells our writes from everybody else's."""

    version: IntProperty(**HIDDEN)
    problem: StringProperty(**HIDDEN)  # Shown in the panel.

    pivot: FloatVectorProperty(**HIDDEN)  # The rest pivot, where the object's origin is.
    tilt: FloatVectorProperty(**HIDDEN)
    delta_location: FloatVectorProperty(**HIDDEN)
    delta_rotation_euler: FloatVectorProperty(**HIDDEN)
    delta_rotation_quaternion: FloatVectorProperty(size=4, default=(1, 0, 0, 0), **HIDDEN)
    rotation_mode: StringProperty(default="XYZ", **HIDDEN)

    pivot_is_keyed: BoolProperty(**HIDDEN)
    pivot_is_driven: BoolProperty(**HIDDEN)
    pivot_moves: BoolProperty(**HIDDEN)  # It is away from the origin, so `delta_location` varies.
    still_offset: FloatVectorProperty(**HIDDEN)  # From the rest pivot to the one last set by hand.
    curves: StringProperty(**HIDDEN)  # What the derived curves were made from.
    pivot_drivers: StringProperty(**HIDDEN)  # What the constraints of a driven pivot follow.
    shape: StringProperty(**HIDDEN)  # What rolls.
    # The pivot before its latest move, and what that added to `origin`, for the first key.
    moved_on_frame: FloatProperty(default=NEVER, **HIDDEN)
    moved_from: FloatVectorProperty(**HIDDEN)
    moved_origin_by: FloatVectorProperty(**HIDDEN)
    keyed_offset: FloatVectorProperty(**HIDDEN)  # Takes that off again while there are keys.
    before_bake: StringProperty(**HIDDEN)  # See `baking`.

    recipe: StringProperty(**HIDDEN)  # That of the generated mesh that is this node's.
    accepted: PointerProperty(type=MeshStamp, **HIDDEN)  # See `generated.stamp_for`.
    link_count: IntProperty(**HIDDEN)
    primitive_keys: StringProperty(**HIDDEN)  # The curves that the pose departs from.
    is_posed: BoolProperty(**HIDDEN)  # The mesh shows keyed primitives as set by hand.
    edited_index: IntProperty(default=-1, **HIDDEN)  # Only `versioning` reads it.

    @property
    def has_accepted(self) -> bool:
        """Merely reading a group stores a blank one, as a library override does."""
        return self.is_property_set("accepted") and bool(self.accepted.faces)

    def store(self, **values: object) -> None:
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


def node_of(obj: Object) -> SceneNode:
    return cast(SceneNode, stored(obj))


def is_node(obj: Object | None) -> bool:
    # Reading the group would create it, and leave our data on other people's objects.
    return obj is not None and obj.is_property_set("scene_node") and node_of(obj).enabled


def why_locked(obj: Object) -> str:
    """Why nothing may be written to an object, or ""."""
    if obj.library:
        return f"'{obj.name}' is linked from another file. Make it local or override it first"
    if obj.is_property_set("scene_node") and node_of(obj).derived.version > FORMAT_VERSION:
        return f"'{obj.name}' was saved by a newer Scene Node. Update the add-on to edit it"
    return ""
