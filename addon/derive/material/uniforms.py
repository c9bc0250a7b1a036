"""A keyable control for each `uniform` line of a surface's shader."""

from typing import Any

from ...core.glsl import Shader, Uniform
from ...properties.surface import Surface
from ...read.rna import plain

_NO_LIMIT = 1e9


def write(surface: Surface, shader: Shader) -> None:
    """A control whose line has gone is kept, so that a typo loses no value and no key."""
    for uniform in shader.numbers:
        _write_number(surface.uniforms, uniform)
    for name in shader.textures:
        if name not in surface.textures:
            surface.textures.add().name = name


def _write_number(group: Any, uniform: Uniform) -> None:
    name, convert = uniform.name, {"int": int, "bool": bool}.get(uniform.kind, float)
    values = [convert(value) for value in uniform.default]
    default = values if len(values) > 1 else values[0]
    wanted: dict[str, Any] = {
        "default": default,
        "description": f"The shader's {uniform.kind} {name}",
    }
    if convert is not bool:
        least, most = map(
            convert, uniform.limits or (0 if uniform.is_color else -_NO_LIMIT, _NO_LIMIT)
        )
        soft_most = 1.0 if uniform.is_color and not uniform.limits else most
        wanted |= {"min": least, "max": most, "soft_min": least, "soft_max": soft_most}
        wanted["subtype"] = "COLOR" if uniform.is_color else "NONE"
    old = group.id_properties_ui(name).as_dict() if name in group else {}
    if all(old.get(key) == value for key, value in wanted.items()):
        return
    value = plain(group.get(name))
    value = list(value) if isinstance(value, tuple) else value
    is_same_shape = len(value) == len(values) if isinstance(value, list) else len(values) == 1
    if value is None or not is_same_shape or value == old.get("default"):
        value = default
    group.pop(name, None)
    group[name] = list(map(float, value)) if len(values) > 1 else convert(value)
    group.id_properties_ui(name).update(**wanted)
