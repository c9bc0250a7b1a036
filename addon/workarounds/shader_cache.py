"""Compiled shaders, which are only ever freed while drawing.

Blender 4.5 aborts if a shader is freed with no GPU context, and there is none when it discards a
render engine or shuts Python down. So shaders belong to these caches, and not to what draws.
"""

import ctypes
from collections.abc import Callable, Hashable

from gpu.types import GPUShader

from ..core.glsl import ShaderError

_MOST_KEPT = 128  # Typing makes a new shader at every pause.


class ShaderCache:
    def __init__(self) -> None:
        self._compiled: dict[Hashable, GPUShader | str] = {}
        # One reference that is never dropped, so that not even Python's exit frees them.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._compiled))

    def get(self, key: Hashable, build: Callable[[], GPUShader]) -> GPUShader:
        """Raises `ShaderError` each time for one that does not compile."""
        found = self._compiled.pop(key, None)
        if found is None:
            if len(self._compiled) >= _MOST_KEPT:
                del self._compiled[next(iter(self._compiled))]
            try:
                found = build()
            except ShaderError as error:
                found = str(error)
        self._compiled[key] = found  # The most recently used comes last.
        if isinstance(found, str):
            raise ShaderError(found)
        return found


# A render in the window draws on its own thread, and a shader holds the values of its uniforms.
FOR_VIEWPORTS, FOR_RENDERS = ShaderCache(), ShaderCache()
