"""Drives Blender's real window with simulated input, and reads its pixels."""

import os
import struct
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Barrier, Thread

import bpy
import greenlet
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler
from support import load_pixels


class Window:
    """Starts looking straight down at the origin, with X to the right."""

    def __init__(self):
        self.mouse = (0, 0)
        view = bpy.context.preferences.view
        # Nothing may depend on how long a redraw takes. A slow tap would count as holding a pie.
        view.smooth_view, view.pie_animation_timeout, view.pie_tap_timeout = 0, 0, 1000
        bpy.context.preferences.system.viewport_aa = "OFF"
        overlay = self.space.overlay
        overlay.show_floor = overlay.show_ortho_grid = overlay.show_text = False
        overlay.show_axis_x = overlay.show_axis_y = overlay.show_cursor = False
        self.run(bpy.ops.wm.tool_set_by_id, name="builtin.select_box")
        self.look(distance=12)
        self.move((0, -3, 0))

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    @property
    def space(self):
        return self.area.spaces.active

    @property
    def region(self):
        return [region for region in self.area.regions if region.type == "WINDOW"][-1]

    @property
    def active(self):
        return self.window.view_layer.objects.active

    def context(self):
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.region)

    def wait(self, turns=3):
        """Lets Blender's event loop run."""
        for _ in range(turns):
            greenlet.getcurrent().parent.switch()

    def pause(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.wait()

    def look(self, rotation=(0, 0, 0), distance=12, target=(0, 0, 0), perspective="ORTHO"):
        view = self.space.region_3d
        view.view_rotation, view.view_distance = Euler(rotation).to_quaternion(), distance
        view.view_location, view.view_perspective = target, perspective
        self.wait()

    def run(self, operator, *arguments, **properties):
        """Calls an operator as a button would, with an undo step."""
        with self.context():
            result = operator(*arguments or ("EXEC_DEFAULT",), True, **properties)
        self.wait()
        return result

    def checkpoint(self):
        with self.context():
            bpy.ops.ed.undo_push(message="Test")
        self.wait()

    def pixel_of(self, point, region=None):
        region = region or self.region
        x, y = location_3d_to_region_2d(region, region.data, point)
        return round(region.x + x), round(region.y + y)

    def event(self, kind, value, **modifiers):
        self.window.event_simulate(kind, value, x=self.mouse[0], y=self.mouse[1], **modifiers)
        self.wait(2)

    def move(self, place, **modifiers):
        """To a point of the scene, or to a pixel of the window."""
        self.mouse = self.pixel_of(place) if len(place) == 3 else tuple(map(int, place))
        self.event("MOUSEMOVE", "NOTHING", **modifiers)

    def press(self, *keys, **modifiers):
        for key in keys:
            self.event(key, "PRESS", **modifiers)
            self.event(key, "RELEASE", **modifiers)

    def type(self, text):
        digits = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
        for letter in text:
            key = (
                digits[int(letter)]
                if letter.isdigit()
                else {" ": "SPACE", ".": "PERIOD"}.get(letter, letter.upper())
            )
            self.event(key, "PRESS", unicode=letter)
            self.event(key, "RELEASE")

    def click(self, place, **modifiers):
        self.move(place)
        self.press("LEFTMOUSE", **modifiers)

    def drag(self, start, end, release=True, **modifiers):
        self.move(start)
        self.event("LEFTMOUSE", "PRESS")
        last = self.pixel_of(end) if len(end) == 3 else end
        for pixel in np.linspace(self.mouse, last, 4)[1:]:
            self.move(pixel.round(), **modifiers)
        if release:
            self.event("LEFTMOUSE", "RELEASE", **modifiers)

    def undo(self):
        self.press("Z", ctrl=True)

    def redo(self):
        self.press("Z", ctrl=True, shift=True)

    def screenshot(self, redraw=True):
        """Display RGB from 0 to 1, as (row, column, channel) from the bottom up."""
        if redraw:
            self.area.tag_redraw()
        self.wait(4)
        if "XVFB_SCREEN" in os.environ:
            dump = Path(os.environ["XVFB_SCREEN"]).read_bytes()
            width, height = struct.unpack(">2I", dump[16:24])
            pixels = np.frombuffer(dump[-width * height * 4 :], np.uint8).reshape(height, width, 4)
            return pixels[::-1, :, 2::-1] / 255
        with tempfile.TemporaryDirectory() as folder, self.context():
            bpy.ops.screen.screenshot(filepath=f"{folder}/window.png")
            return load_pixels(f"{folder}/window.png")[..., :3]

    def colors_at(self, *points, region=None):
        picture = self.screenshot()
        return [picture[self.pixel_of(point, region)[::-1]] for point in points]

    def around(self, point, radius):
        """The square of pixels about a point of the scene."""
        x, y = self.pixel_of(point)
        return self.screenshot()[y - radius : y + radius + 1, x - radius : x + radius + 1]

    @contextmanager
    def shortcut(self, operator):
        """Puts an operator on F9, and gives its properties."""
        keys = bpy.context.window_manager.keyconfigs.addon.keymaps.new("Object Mode").keymap_items
        item = keys.new(operator, "F9", "PRESS")
        try:
            yield item.properties
        finally:
            keys.remove(item)

    def wait_for_render(self):
        while bpy.app.is_job_running("RENDER"):
            self.wait()
        self.pause(0.3)

    def use_tool(self, name):
        self.run(bpy.ops.wm.tool_set_by_id, name=f"scene_node.{name}_tool")

    def show_sidebar(self):
        self.space.show_region_ui = True
        self.wait()
        sidebar = next(region for region in self.area.regions if region.type == "UI")
        sidebar.active_panel_category = "Scene Node"
        sidebar.tag_redraw()
        self.wait()
        return sidebar


def are_writes_banned():
    scene = bpy.data.scenes[0]
    try:
        scene.tag = scene.tag
    except AttributeError:
        return True
    return False


def lift_write_ban():
    """Stands in for the restart that Blender 4.3 and 5.0 can need after a render in the window.

    They have one flag for all threads, which is saved and restored round each call into Python.
    A poll that starts while another thread's getter has the ban lifted, and ends after it,
    restores "allowed".
    """
    if not are_writes_banned():
        return
    meeting = Barrier(2, timeout=10)

    def hold_open(_self):
        meeting.wait()  # Writes are allowed.
        meeting.wait()  # The poll has saved that.
        return False

    def poll(_cls, _context):
        meeting.wait()
        holder.join()
        return False

    TEST_OT_lift.hold_open, TEST_OT_lift.on_poll = hold_open, poll
    properties = bpy.context.window_manager.operator_properties_last("test.lift")
    holder = Thread(target=getattr, args=(properties, "is_open"))
    holder.start()
    meeting.wait()
    bpy.ops.test.lift.poll()
    TEST_OT_lift.hold_open = TEST_OT_lift.on_poll = None


class TEST_OT_lift(bpy.types.Operator):
    """It is registered from the start, since that too is refused under the ban."""

    bl_idname, bl_label, bl_options = "test.lift", "Lift", {"INTERNAL"}
    hold_open = on_poll = None
    is_open: bpy.props.BoolProperty(get=lambda self: (TEST_OT_lift.hold_open or bool)(self))

    @classmethod
    def poll(cls, context):
        return bool(cls.on_poll and cls.on_poll(cls, context))


bpy.utils.register_class(TEST_OT_lift)
