"""Every test runs in real Blender, against the installed zip, and starts from an empty file."""

import sys
import traceback
from pathlib import Path

import bpy
import pytest

TESTS = Path(__file__).parent
SAMPLES = TESTS.parents[1] / "shared" / "samples"
sys.path[:0] = [str(TESTS), str(TESTS / "core")]
collect_ignore = ["core"]  # `tools/dev.py core` runs those, with no Blender.


def pytest_addoption(parser):
    parser.addoption("--tour", action="store_true", help="one case of each test marked 'tour'")


def pytest_collection_modifyitems(config, items):
    if config.getoption("tour"):
        marked = (item for item in reversed(items) if item.get_closest_marker("tour"))
        items[:] = reversed({(item.path, item.originalname): item for item in marked}.values())
    items[:] = [item for item in items if (item.path.parent.name == "window") != bpy.app.background]


@pytest.fixture(autouse=True)
def empty_file(monkeypatch, caplog):
    """Blender only prints an exception from a handler or a panel. Here it fails the test."""
    printed = []
    monkeypatch.setattr(
        sys, "excepthook", lambda *e: printed.extend(traceback.format_exception(*e))
    )
    bpy.ops.wm.read_homefile(use_empty=True)
    yield
    assert not printed, "".join(printed[-4:])
    logged = (r for r in caplog.get_records("call") if "scene_node" in r.name and r.exc_info)
    assert not "".join(line for r in logged for line in traceback.format_exception(*r.exc_info))


@pytest.fixture
def sample():
    """Imports a glTF conformance model and returns its objects."""

    def load(name):
        if not SAMPLES.exists():
            pytest.skip(f"The glTF sample models are not in {SAMPLES}")
        before = set(bpy.data.objects)
        bpy.ops.import_scene.gltf(filepath=str(next((SAMPLES / name).glob("*.gl*"))))
        return [obj for obj in bpy.data.objects if obj not in before]

    return load
