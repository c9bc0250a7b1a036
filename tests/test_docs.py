"""The manual's code runs, its links lead somewhere, and it names all of `api`."""

import re
from pathlib import Path

import bpy
import pytest
from support import render, top_camera

from bl_ext.user_default.scene_node import api

CHECKOUT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in (CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md"))
}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in PAGES[p]], ids=lambda p: p.name
)
def test_the_code_runs(page):
    names = {}
    for code in blocks(PAGES[page], "python"):
        exec(code, names)
    assert any(map(api.is_node, bpy.data.objects))


@pytest.mark.parametrize("code", [code for text in PAGES.values() for code in blocks(text, "glsl")])
def test_the_shaders_draw(code):
    material = api.add_surface()
    api.new_shader(material).from_string(code)
    api.add_primitive(api.add_node(), "SPHERE", material=material)
    top_camera()
    assert render()[..., :3].max() > 0.1


def test_links_lead_somewhere():
    links = [
        page.parent / link
        for page, text in PAGES.items()
        for link in re.findall(r"\]\(([^)#:]+)[)#]", text)
    ]
    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []


def test_the_reference_names_everything():
    assert [
        name for name in api.__all__ if f"`{name}" not in PAGES[CHECKOUT / "docs" / "api.md"]
    ] == []
