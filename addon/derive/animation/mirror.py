"""Makes properties of Blender's own follow ours, with no help from the add-on once it is set up.

Keys are sampled into derived curves. Drivers are copied to custom properties, since ours do not
exist where the add-on is missing, and what follows from those is a simple expression, which needs
no auto-run. A channel that the artist has keyed or driven is left to them.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial

import bpy
import numpy as np
from bpy.types import ID, AnimData, FCurve, NlaStrip

from ... import compat
from ...core import polynomials, sampling
from ...core.arrays import Array
from ...core.polynomials import Term
from ...read import animation, rna
from ...read.animation import Clip
from ...read.motion import Channels
from . import keys
from .keys import Channel

Convert = Callable[..., Array]  # From rows of each source property to rows of the targets.
Sampler = Callable[[Clip], sampling.Samples | None]
_PREFIX = "Relay "  # Of the custom properties.
_ACTION_SUFFIX = " (Derived)"
_LONGEST_SUM = 150  # Characters. Blender holds 255, and one more term must fit.
_TOLERANCE = 2e-4


class Mirror:
    """From the properties of `source` to those of `block`. It `replaces` any earlier one."""

    def __init__(
        self, source: ID, block: ID, owner: ID | None = None, *, replaces: bool = True
    ) -> None:
        """`owner` is the material, if the block is its node tree."""
        self._source, self._block, self._owner = source, block, owner or block
        self._spare_actions = _empty(block) if replaces else []
        self._inputs: list[Channel] = []
        self._properties: dict[str, str] = {}  # The path of each driver variable's.
        self._keyed: list[tuple[list[Channel], Sampler]] = []

    def follow(
        self,
        path: str,
        sources: Sequence[str],
        convert: Convert,
        *,
        angle: str = "",
        tolerance: float = _TOLERANCE,
    ) -> None:
        """Keys and drives the property at `path`. `angle` is as for `formulas`."""
        targets = keys.channels(path, np.size(rna.resolve(self._block, path)))
        for index, terms in self.formulas(sources, convert, angle).items():
            self.drive(targets[index], terms)
        self.key(targets, partial(self._sample, list(sources), convert, tolerance))

    def key(self, targets: list[Channel], sampler: Sampler) -> None:
        self._keyed.append((targets, sampler))

    def formulas(
        self, sources: Sequence[str], convert: Convert, angle: str
    ) -> dict[int, list[Term]]:
        """For each output that follows a driver.

        `angle` is the source, if any, that `convert` takes the cosine and sine of.
        """
        now = Channels(self._source, None, list(sources))
        driven = {Channel(curve.data_path, curve.array_index) for curve in now.drivers}
        if not driven:
            return {}
        clips = animation.clips(self._source)
        curves = [c for clip in clips for c in Channels(self._source, clip, list(sources)).curves]
        inputs = sorted(driven | {Channel(curve.data_path, curve.array_index) for curve in curves})

        def evaluate(rows: Array) -> Array:
            values = {path: np.tile(now.now(path), (len(rows), 1)) for path in sources}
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

    def drive(self, target: Channel, terms: list[Term]) -> None:
        text = ""
        for coefficient, factors in terms:
            if len(text) > _LONGEST_SUM:
                variable = f"sum{len(self._properties)}"
                self._add_driver(self._add_property(variable, variable, 0), text)
                text = variable
            names = [f"{f}({self._variable(i)})" if f else self._variable(i) for f, i in factors]
            text += "*".join([f"{coefficient:+.9g}", *names])
        self._add_driver(target, text.removeprefix("+"))

    def finish(self) -> None:
        """Writes the keys, with an action of ours for each of the source's clips."""
        sampled = {
            clip: [(targets, found) for targets, sampler in self._keyed if (found := sampler(clip))]
            for clip in animation.clips(self._source)
        }

        def assign(user: AnimData | NlaStrip, clip: Clip) -> None:
            name, kind = clip.action.name + _ACTION_SUFFIX, self._block.id_type
            spares = self._spare_actions
            compat.assign_action(user, spares.pop(0) if spares else compat.new_action(name, kind))
            for targets, samples in sampled[clip]:
                keys.write_samples(Clip(user).holder, targets, samples)

        if not animation.clips(self._block) and any(sampled.values()):
            keys.copy_stack(self._source, self._block, assign)
        else:  # The artist's own stack stays, so only one clip can be followed.
            for targets, samples in next(filter(None, reversed(sampled.values())), []):
                keys.write_samples(keys.own_clip(self._block).holder, targets, samples)
        _discard(self._spare_actions)

    def _sample(
        self, sources: list[str], convert: Convert, tolerance: float, clip: Clip
    ) -> sampling.Samples | None:
        channels = Channels(self._source, clip, sources)
        if not channels.curves:
            return None
        return sampling.follow(
            lambda frames: convert(*(channels.at(path, frames) for path in sources)),
            channels.frames(),
            tolerance,
        )

    def _variable(self, number: int) -> str:
        path, index = channel = self._inputs[number]
        variable = f"v{self._inputs.index(channel)}"
        if variable in self._properties:
            return variable
        now = Channels(self._source, None, [path])
        words = " ".join(re.findall(r"\w+", path)[1:])
        target = self._add_property(variable, f"{words} {index}", now.now(path)[index])
        driver = next((curve for curve in now.drivers if curve.array_index == index), None)
        if driver is None:
            self.key(
                [target], partial(self._sample, [path], lambda v: v[:, [index]], _TOLERANCE / 2)
            )
        elif animation.driver_of(driver).use_self:  # Only the add-on can give it its `self`.
            is_array = np.ndim(rna.resolve(self._source, path)) > 0
            read = (self._source, f"{path}[{index}]" if is_array else path)
            self._add_driver(target, "value", {"value": read})
        else:
            keys.copy_driver(driver, self._block, *target)
        return variable

    def _add_property(self, variable: str, title: str, value: float) -> Channel:
        name = f"{_PREFIX}{title}"
        self._block[name] = float(value)
        self._properties[variable] = f'["{bpy.utils.escape_identifier(name)}"]'
        return Channel(self._properties[variable], 0)

    def _add_driver(
        self, target: Channel, expression: str, variables: dict[str, tuple[ID, str]] | None = None
    ) -> None:
        drivers = keys.data_for(self._block).drivers
        if drivers.find(target.path, index=target.array_index):
            return
        curve = drivers.new(target.path, index=target.array_index)
        keys.clear(curve)
        driver = animation.driver_of(curve)
        driver.type, driver.expression = "SCRIPTED", expression
        inside = "" if self._owner == self._block else "node_tree"
        names = re.findall(r"(?:v|sum)\d+", expression)
        variables = variables or {n: (self._owner, inside + self._properties[n]) for n in names}
        for name, (block, path) in variables.items():
            variable = driver.variables.new()
            variable.name, read = name, variable.targets[0]
            read.id_type = block.id_type
            read.id, read.data_path = block, path


def clear(block: ID) -> None:
    """Removes what a mirror made, and nothing else."""
    _discard(_empty(block))


def _empty(block: ID) -> list[bpy.types.Action]:
    """Returns the actions of ours that nothing plays now."""
    for name in [name for name in block.keys() if name.startswith(_PREFIX)]:  # noqa: SIM118
        del block[name]
    if not (data := animation.data_of(block)):
        return []
    for curve in filter(_is_our_driver, data.drivers[:]):
        data.drivers.remove(curve)
    clips = animation.clips(block)
    if not all(map(is_our_clip, clips)):
        for clip in (c for c in clips if any(map(animation.is_derived, c.curves()))):
            keys.remove_derived(keys.made_private(clip))
        return []
    unshared = [clip for clip in clips if clip.action.users == 1 and not clip.action.library]
    for clip in unshared:
        keys.remove_derived(clip)
    actions = [clip.action for clip in unshared]
    if clips and data.drivers:
        compat.assign_action(data, None)
        for track in data.nla_tracks[:]:
            data.nla_tracks.remove(track)
    elif not data.drivers:
        block.animation_data_clear()
    return actions


def is_our_clip(clip: Clip) -> bool:
    return _ACTION_SUFFIX in clip.action.name and all(map(animation.is_derived, clip.curves()))


def _is_our_driver(curve: FCurve) -> bool:
    paths = [curve.data_path, *(target.data_path for target in animation.targets(curve))]
    return any(f'["{_PREFIX}' in path for path in paths)


def _discard(actions: list[bpy.types.Action]) -> None:
    for action in actions:
        bpy.data.actions.remove(action, do_unlink=False)
