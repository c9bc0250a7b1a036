"""Drivers on our properties, repeated as drivers on Blender's own.

A property of ours does not exist where the add-on is missing. So each animated channel is relayed
to a custom property, and what follows from it is a simple expression, which needs no auto-run.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import ID

from ...core import polynomials
from ...core.arrays import Array
from ...core.polynomials import Term
from ...read import animation
from ...read.animation import Clip
from ...read.motion import Channels
from . import keys

_PREFIX = "Relay "
_LONGEST_SUM = 150  # Characters. Blender holds 255, and one more term must fit.
_TOLERANCE = 1e-4


class Relay:
    """From the properties of `source` to drivers on `block`."""

    def __init__(self, source: Any, block: Any, owner: ID | None = None) -> None:
        """`owner` is the material, if the block is its node tree."""
        self._source, self._block, self._owner = source, block, owner or block
        self._inputs: list[tuple[str, int]] = []  # The path and index of each channel.
        self._names: dict[str, str] = {}  # The custom property of each variable.
        self._keyed: dict[str, tuple[str, int]] = {}

    def formulas(
        self, paths: Sequence[str], convert: Callable[..., Array], angle: str = ""
    ) -> dict[int, list[Term]]:
        """For each output of `convert` that follows a driver. It takes an array for each path.

        `angle` is the path, if any, that it takes the cosine and sine of.
        """
        now = Channels(self._source, None, list(paths))
        driven = {(curve.data_path, curve.array_index) for curve in now.drivers}
        if not driven:
            return {}
        clips = animation.clips(self._source)
        curves = [c for clip in clips for c in Channels(self._source, clip, list(paths)).curves]
        inputs = sorted(driven | {(curve.data_path, curve.array_index) for curve in curves})

        def evaluate(rows: Array) -> Array:
            values = {path: np.tile(now.now(path), (len(rows), 1)) for path in paths}
            for (path, index), column in zip(inputs, rows.T, strict=True):
                values[path][:, index] = column
            return convert(*values.values())

        first = len(self._inputs)
        self._inputs += inputs
        found = polynomials.expand(evaluate, [path == angle for path, _ in inputs])
        return {
            output: [Term(c, tuple((f, first + i) for f, i in factors)) for c, factors in terms]
            for output, terms in enumerate(found)
            if any(inputs[i] in driven for term in terms for _, i in term.factors)
        }

    def follow(
        self, path: str, paths: Sequence[str], convert: Callable[..., Array], angle: str = ""
    ) -> None:
        """Drives those channels of the block's property at `path` that need it."""
        is_array = np.ndim(self._block.path_resolve(path)) > 0
        for index, terms in self.formulas(paths, convert, angle).items():
            self.drive(path, terms, index if is_array else -1)

    def drive(self, path: str, terms: list[Term], index: int = -1) -> None:
        text = ""
        for coefficient, factors in terms:
            if len(text) > _LONGEST_SUM:
                variable = f"sum{len(self._names)}"
                self._add_driver(self._add_property(variable, variable, 0), -1, text)
                text = variable
            parts = [
                f"{name}({self._variable(i)})" if name else self._variable(i) for name, i in factors
            ]
            text += "*".join([f"{coefficient:+.9g}", *parts])
        self._add_driver(path, index, text.removeprefix("+"))

    def tracks(self, clip: Clip) -> list[keys.Track]:
        """The keys of the relayed channels that have no driver."""
        found = []
        for target, (path, index) in self._keyed.items():
            source = Channels(self._source, clip, [path])
            if any(curve.array_index == index for curve in source.curves):
                frames, values, jumps = source.follow(path, _TOLERANCE)
                found.append(keys.Track(target, frames, values[:, index, None], jumps))
        return found

    def _variable(self, number: int) -> str:
        path, index = channel = self._inputs[number]
        variable = f"v{self._inputs.index(channel)}"
        if variable not in self._names:
            now = Channels(self._source, None, [path])
            words = " ".join(re.findall(r"\w+", path)[1:])
            target = self._add_property(variable, f"{words} {index}", now.now(path)[index])
            driver = next((curve for curve in now.drivers if curve.array_index == index), None)
            if driver is None:
                self._keyed[target] = channel
            elif driver.driver.use_self:  # Only the add-on can give it its `self`.
                is_array = np.ndim(self._source.path_resolve(path)) > 0
                read = self._add_driver(target, -1, "value")
                _add_variable(read, "value", self._source, f"{path}[{index}]" if is_array else path)
            else:
                data = self._block.animation_data or self._block.animation_data_create()
                copy = data.drivers.from_existing(src_driver=driver)
                copy.data_path, copy.array_index = target, 0
        return variable

    def _add_property(self, variable: str, title: str, value: float) -> str:
        name = f"{_PREFIX}{title}"
        self._block[name] = float(value)
        self._names[variable] = f'["{bpy.utils.escape_identifier(name)}"]'
        return self._names[variable]

    def _add_driver(self, path: str, index: int, expression: str) -> Any:
        curve = self._block.driver_add(path, index)
        keys.clear(curve)
        driver = curve.driver
        driver.type, driver.expression = "SCRIPTED", expression
        inside = "" if self._owner == self._block else "node_tree"
        for variable in dict.fromkeys(re.findall(r"(?:v|sum)\d+", expression)):
            _add_variable(driver, variable, self._owner, inside + self._names[variable])
        return driver


def clear(block: Any) -> None:
    """Removes the custom properties, with their own keys and drivers."""
    keys.move_paths(block, lambda path: None if path.startswith(f'["{_PREFIX}') else path)
    for name in [name for name in block.keys() if name.startswith(_PREFIX)]:  # noqa: SIM118
        del block[name]


def _add_variable(driver: Any, name: str, block: ID, path: str) -> None:
    variable = driver.variables.new()
    variable.name = name
    target = variable.targets[0]
    target.id_type = block.id_type
    target.id, target.data_path = block, path
