"""The forms that a tracer in Python may have, and how each is called."""

import inspect
import re
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arguments import Answers, columns, named_answers, numbers
from ._hits import PerRay

# A function gets each of these only if it has a parameter of that name.
BY_NAME = ("spheres", "instances", "query", "cull")
FORMS = (
    "a tracer is a function trace(vertices, faces, rays), an object with the methods build(vertices, faces) and "
    "trace(rays), or a function of (vertices, faces) that returns a function of (rays)"
)


class BuildsApart(Protocol):
    """An object that builds once for each scene, and then traces any number of times."""

    @property
    def build(self) -> Callable[..., object]:
        """Takes (vertices, faces)."""

    @property
    def trace(self) -> Callable[..., object]:
        """Takes (rays)."""


# The device, the threads, and the milliseconds of the trace alone.
Stated: TypeAlias = tuple[str | None, int | None, float | None]
Tracer: TypeAlias = Callable[..., object] | BuildsApart


class UsersFunction:
    """A function, and what its parameters ask for."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except ValueError:  # as for a function in C
            parameters = [inspect.Parameter("arrays", inspect.Parameter.VAR_POSITIONAL)]
        self.names = {one.name for one in parameters}
        self.takes_any = any(one.kind == one.VAR_POSITIONAL for one in parameters)
        positional = [one for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
        self._positional = [one.name for one in positional]
        plain = [one for one in positional if one.name not in BY_NAME]
        self.required = [one.name for one in plain if one.default is one.empty or one.name == "rays"]

    def __call__(self, arrays: list[NDArray[Any]], by_name: Mapping[str, object]) -> Any:
        arguments: list[object] = []
        arrays, by_name = list(arrays), {name: value for name, value in by_name.items() if name in self.names}
        for name in self._positional:
            if name in by_name:
                arguments.append(by_name.pop(name))
            elif arrays:
                arguments.append(arrays.pop(0))
            else:
                break
        return self._function(*arguments, *arrays, **by_name)


class FunctionTracer:
    """Any of the forms, as the extension module calls it."""

    def __init__(self, tracer: Any, name: str | None = None) -> None:
        own_name = getattr(getattr(tracer, "func", tracer), "__name__", type(tracer).__name__)
        self.name = (re.sub(r"\W", "", own_name).lstrip("_") or "function") if name is None else name
        self._owner = tracer if hasattr(tracer, "build") and hasattr(tracer, "trace") else None
        if (self._owner is None and not callable(tracer)) or inspect.isclass(self._owner):
            raise TypeError(f"`{self.name}` is a {type(tracer).__name__}, but {FORMS}")
        self._first = UsersFunction(tracer if self._owner is None else tracer.build)
        required = self._first.required
        self.takes_spheres = "spheres" in self._first.names
        self.takes_instances = "instances" in self._first.names
        self.takes_triangles = not self.takes_spheres or len(required) >= 2
        scene_arrays = ["vertices", "faces"] if self.takes_triangles else []
        self.builds_apart = self._owner is not None or (required == scene_arrays and not self._first.takes_any)
        if len(required) != len(scene_arrays) + (not self.builds_apart) and not self._first.takes_any:
            raise TypeError(f"`{self.name}` takes ({', '.join(required)}), but {FORMS}")
        if self.builds_apart and (early := self._first.names & {"query", "cull"}):
            raise TypeError(f"`{self.name}` builds once for all rays, so `{min(early)}` belongs to the function that traces")
        self._arrays: list[NDArray[Any]] = []
        self._by_name: dict[str, NDArray[Any]] = {}
        self._traces = self._first

    def prepare(self, vertices: NDArray[Any], faces: NDArray[Any], instances: NDArray[Any], spheres: NDArray[Any]) -> float:
        """Takes a scene, and gives the seconds that its build took."""
        arrays = [vertices, faces] if self.takes_triangles else []
        by_name = {"instances": instances, "spheres": spheres}
        if not self.builds_apart:
            self._arrays, self._by_name = arrays, by_name
            return 0.0
        start = time.perf_counter()
        built = self._first(arrays, by_name)
        seconds = time.perf_counter() - start
        built = built if self._owner is None else self._owner
        traces = getattr(built, "trace", built)
        if not callable(traces):
            raise TypeError(f"`{self.name}` returned a {type(built).__name__}, but {FORMS}")
        self._traces = UsersFunction(traces)
        return seconds

    def trace(self, rays: NDArray[np.float32], query: str, cull: str) -> tuple[Answers, float, Stated]:
        """The answers, the seconds that the call took, and what the function states."""
        if cull != "none" and "cull" not in self._traces.names:
            raise NotImplementedError("it has no parameter `cull`")
        # Each call gets arrays of its own, which it may change.
        arrays = [*(array.copy() for array in self._arrays), rays]
        by_name = {name: array.copy() for name, array in self._by_name.items()}
        start = time.perf_counter()
        returned = self._traces(arrays, {**by_name, "query": query, "cull": cull})
        returned = vars(returned) if isinstance(returned, PerRay) else returned
        is_named = isinstance(returned, Mapping)
        what = f"what `{self.name}` returned"
        if is_named:
            parts = {name: part for name, part in returned.items() if part is not None}
        elif isinstance(returned, tuple):
            parts = {f"item {place} of {what}": part for place, part in enumerate(returned)}
        else:
            parts = {what: returned}
        device, threads, trace_ms = (parts.pop(name, None) for name in ("device", "threads", "trace_ms"))
        stated = device and str(device), threads, trace_ms
        # Some libraries finish their work only when an array is read, so that is timed too.
        parts = {name: numbers(name, part) for name, part in parts.items()}
        seconds = time.perf_counter() - start
        if is_named:
            return named_answers(parts), seconds, stated
        return [(None, column) for name, part in parts.items() for column in columns(name, part)], seconds, stated
