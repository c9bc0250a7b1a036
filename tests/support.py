"""Ways to see what Blender itself makes of a scene."""

import subprocess
import tempfile
from contextlib import contextmanager
from math import radians
from pathlib import Path

import bpy
import numpy as np
from checks import close as close

from bl_ext.user_default.scene_node import api

RED, GREEN, BLUE, WHITE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)


def degrees(x=0, y=0, z=0):
    return radians(x), radians(y), radians(z)


def shape_node(shape="CUBE", name="Node", primitive=None, **fields):
    node = api.add_node(name, **fields)
    api.add_primitive(node, shape, **(primitive or {}))
    return node


def plain_cube(**options):
    bpy.ops.mesh.primitive_cube_add(**options)
    return bpy.context.object


def plain_object(name, data=None, **fields):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    for field, value in fields.items():
        setattr(obj, field, value)
    return obj


def select(*objects):
    """The last is made active."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1] if objects else None


def go_to(frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)


def key(owner, name, values, interpolation=None):
    """`values` maps frames to the property's value."""
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)
    for curve in curves(owner.id_data, owner.path_from_id(name)) if interpolation else ():
        for point in curve.keyframe_points:
            point.interpolation = interpolation


def drive(owner, name, index, expression, **variables):
    """Each variable is a data-block and a path."""
    driver = owner.driver_add(name, index).driver
    driver.expression = expression
    for variable_name, (block, path) in variables.items():
        variable = driver.variables.new()
        variable.name, variable.targets[0].id = variable_name, block
        variable.targets[0].data_path = path
    return driver


def curves(block, path=""):
    action = block.animation_data.action
    if bpy.app.version >= (4, 4):
        action = action.layers[0].strips[0].channelbag(block.animation_data.action_slot)
    return [curve for curve in action.fcurves if curve.data_path.startswith(path)]


def push_down(obj, start=1, **fields):
    data = obj.animation_data
    strip = data.nla_tracks.new().strips.new("Strip", start, data.action)
    data.action = None
    for field, value in fields.items():
        setattr(strip, field, value)
    return strip


def evaluated(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def vertices(obj):
    """In the world, as Blender has evaluated them."""
    obj = evaluated(obj)
    local = np.array([vertex.co for vertex in obj.data.vertices]).reshape(-1, 3)
    matrix = np.array(obj.matrix_world)
    return local @ matrix[:3, :3].T + matrix[:3, 3]


def centre(obj):
    points = vertices(obj)
    return (points.min(axis=0) + points.max(axis=0)) / 2


def same_points(actual, expected, tolerance=1e-5):
    """In any order, and with any repeats."""
    distances = np.linalg.norm(np.array(actual)[:, None] - np.array(expected)[None], axis=-1)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) <= tolerance


def faces_outward(obj):
    """For a convex mesh, as a renderer sees it."""
    obj = evaluated(obj)
    matrix, middle = obj.matrix_world, centre(obj.original)
    to_normal = matrix.to_3x3().inverted().transposed()
    return all(
        np.dot(to_normal @ face.normal, np.array(matrix @ face.center) - middle) > 0
        for face in obj.data.polygons
    )


def top_camera(width=8, size=64):
    """Looks down at the origin, with X to the right."""
    scene = bpy.context.scene
    scene.camera = plain_object("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 20))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", width
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = (0, 0, 0)
    return scene.camera


def load_pixels(path):
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
    bpy.data.images.remove(image)
    return pixels


def render(engine="SCENE_NODE"):
    """Linear RGBA as (row, column, channel), from the bottom up."""
    scene = bpy.context.scene
    if engine == "EEVEE":
        engine = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
        scene.eevee.taa_render_samples = 4
    scene.render.engine = engine
    if engine == "CYCLES":
        scene.cycles.samples, scene.cycles.use_denoising = 8, False
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.image_settings.color_mode = "RGBA"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "picture.exr")
        bpy.ops.render.render(write_still=True)
        return load_pixels(scene.render.filepath)


def at(picture, x, y):
    """The pixel that `top_camera` sees at a point of the ground."""
    per_unit = len(picture) / bpy.context.scene.camera.data.ortho_scale
    return picture[int(len(picture) / 2 + y * per_unit), int(len(picture) / 2 + x * per_unit)]


def hue(pixel):
    """ "R", "G" or "B" where one channel is well ahead, else ""."""
    order = np.argsort(pixel[:3])
    return "RGB"[order[2]] if pixel[order[2]] > 1.6 * pixel[order[1]] + 0.02 else ""


def sunlight():
    plain_object("Sun", bpy.data.lights.new("Sun", "SUN")).data.energy = 3


class TEST_OT_command(bpy.types.Operator):
    bl_idname, bl_label, bl_options = "test.command", "Command", {"REGISTER", "UNDO"}
    work, errors = [], []

    def execute(self, _context):
        try:
            self.work.pop()()
        except Exception as error:
            self.errors.append(error)
            return {"CANCELLED"}
        return {"FINISHED"}


def as_command(work):
    """As in the window, the undo step is taken before Blender evaluates what was done."""
    if not TEST_OT_command.is_registered:
        bpy.utils.register_class(TEST_OT_command)
    TEST_OT_command.work.append(work)
    bpy.ops.test.command("EXEC_DEFAULT", True)
    if TEST_OT_command.errors:
        raise TEST_OT_command.errors.pop()


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def without_add_on(folder, expression, frames, path=None):
    """The values of an expression on these frames, in a Blender that runs no scripts of ours."""
    if not path:
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"), copy=True)
    script = f"""
import bpy, numpy
assert not hasattr(bpy.types.Object, "scene_node")
def value(frame):
    bpy.context.scene.frame_set(frame)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    objects = [o.evaluated_get(depsgraph) for o in bpy.context.scene.objects]
    points = [o.matrix_world @ v.co for o in objects if o.data for v in o.data.vertices]
    return numpy.array({expression})
numpy.save({str(folder / "values.npy")!r}, [value(frame) for frame in {frames}])
"""
    run_without_add_on(path or folder / "scene.blend", script)
    return np.load(folder / "values.npy")


def run_without_add_on(path, script):
    command = [bpy.app.binary_path, "-b", "--factory-startup", "-Y", path]
    command += ["--python-exit-code", "1", "--python-expr", script]
    done = subprocess.run(command, capture_output=True)
    assert b"cycle" not in done.stdout + done.stderr
    assert not done.returncode, done.stderr


def round_trip(kind, folder, **options):
    """Exports what is selected, and imports it into an empty file."""
    path = str(folder / f"scene.{kind}")
    select(*bpy.context.scene.objects)
    write, read, selected = {
        "glb": (bpy.ops.export_scene.gltf, bpy.ops.import_scene.gltf, "use_selection"),
        "fbx": (bpy.ops.export_scene.fbx, bpy.ops.import_scene.fbx, "use_selection"),
        "obj": (bpy.ops.wm.obj_export, bpy.ops.wm.obj_import, "export_selected_objects"),
        "usda": (bpy.ops.wm.usd_export, bpy.ops.wm.usd_import, "selected_objects_only"),
        "abc": (bpy.ops.wm.alembic_export, bpy.ops.wm.alembic_import, "selected"),
        "stl": (bpy.ops.wm.stl_export, bpy.ops.wm.stl_import, "export_selected_objects"),
    }[kind]
    write(filepath=path, **{selected: True}, **options)
    bpy.ops.wm.read_homefile(use_empty=True)
    read(filepath=path)
    return bpy.data.objects


def all_vertices(frame=1):
    go_to(frame)
    return np.vstack([vertices(obj) for obj in bpy.context.scene.objects if obj.type == "MESH"])


def tumbling_box():
    """Case P1: four quarter turns from frame 1 to 41, each about the leading edge."""
    box = shape_node(name="Box", location=(0, 0, 1))
    key(box, "rotation_euler", {1: (0, 0, 0), 41: degrees(y=360)}, "LINEAR")
    for turn, edge in enumerate([(1, 0, -1), (1, 0, 1), (-1, 0, 1), (-1, 0, -1)]):
        api.key_pivot(box, edge, frame=1 + 10 * turn)
    return box


def wheel():
    """It rolls on for ever."""
    node = shape_node("CYLINDER", "Wheel", {"rotation": degrees(90)}, origin=(0, 0, 1))
    key(node, "rotation_euler", {1: (0, 0, 0), 11: (0, 1, 0)}, "LINEAR")
    for curve in curves(node):
        curve.extrapolation = "LINEAR"
    node.scene_node.roll_on_ground = True
    return node


def motion_of(objects, frames=range(1, 42, 4)):
    return [(go_to(frame), np.vstack([vertices(obj) for obj in objects]))[1] for frame in frames]


@contextmanager
def same_motion(*objects, frames=range(1, 42, 4), at_frame=20, tolerance=2e-3):
    before = motion_of(objects, frames)
    go_to(at_frame)
    yield
    bpy.context.view_layer.update()
    close(motion_of(objects, frames), before, tolerance)
