"""The zip, the examples in it, and switching the add-on off."""

import sys
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest
from support import close, go_to, render, vertices

from bl_ext.user_default.scene_node import api

CHECKOUT = Path(__file__).parents[1]
INSTALLED = Path(api.__file__).parents[1]
sys.path.insert(0, str(CHECKOUT / "examples"))
import build as examples  # noqa: E402


def test_the_zip_holds_only_what_runs_the_examples_and_the_manual():
    assert "extensions" in INSTALLED.parts
    with zipfile.ZipFile(INSTALLED.parents[2] / "scene_node.zip") as archive:
        files = [Path(name) for name in archive.namelist() if not name.endswith("/")]
    assert {(path.parts[0], path.suffix) for path in files} == {
        ("__init__.py", ".py"),
        ("blender_manifest.toml", ".toml"),
        ("LICENSE", ""),
        ("README.md", ".md"),
        ("CHANGELOG.md", ".md"),
        *(("docs", suffix) for suffix in (".md", ".jpg", ".webp")),
        ("examples", ".txt"),
        ("addon", ".py"),
        ("gpu_shaders", ".glsl"),
        ("examples", ".blend"),
    }


@pytest.mark.parametrize("name", examples.NAMES)
def test_each_example_was_saved_by_the_oldest_blender(name):
    """Or that one opens it with "expect loss of data"."""
    bpy.ops.wm.open_mainfile(filepath=str(INSTALLED / "examples" / f"{name}.blend"))
    assert bpy.data.version[:2] == (4, 2)


def snapshot():
    found = {}
    for frame in (1, 40):
        go_to(frame)
        found |= {
            (o.name, frame): vertices(o) for o in bpy.context.scene.objects if o.type == "MESH"
        }
    bpy.context.scene.render.resolution_percentage = 15
    return found, render()


@pytest.mark.parametrize("name", examples.NAMES)
def test_each_example_matches_its_script(name):
    bpy.ops.wm.open_mainfile(filepath=str(INSTALLED / "examples" / f"{name}.blend"))
    shipped, shipped_picture = snapshot()
    examples.build(name)
    fresh, fresh_picture = snapshot()
    assert shipped.keys() == fresh.keys()
    for key, points in fresh.items():
        close(shipped[key], points, 1e-4)
    assert fresh_picture[..., :3].std() > 0.02
    assert np.abs(shipped_picture - fresh_picture).mean() < 1e-3
