"""The forms that a tracer in Python may have, and how each is called."""

import inspect
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._answers import Answers, Returned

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


# Vertices, faces, instances and spheres.
SceneArrays: TypeAlias = tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]
Tracer: TypeAlias = Callable[..., object] | BuildsApart


class Cull(str):
    """No culling is false, so that `if cull:` does what its author means."""

    def __bool__(self) -> bool:
        return self != "none"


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
        self.may_hide_names = any(one.kind == one.VAR_KEYWORD for one in parameters) and "query" not in self.names
        positional = [one for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
        self._positional = [one.name for one in positional]
        self.required = [one.name for one in positional if one.default is one.empty and one.name not in BY_NAME]
        self.required += {"rays"} & self.names - set(self.required)
        self._flags = {one.name for one in parameters if isinstance(one.default, bool) or one.annotation in (bool, "bool")}
        if flags := self._flags & set(BY_NAME) - {"cull"}:
            raise TypeError(f"raygauge fills the parameter `{min(flags)}`, and not with a Boolean; rename it")

    def __call__(self, arrays: list[NDArray[Any]], by_name: Mapping[str, object]) -> Any:
        """The rays are the last of the `arrays`, if it takes any."""
        arrays, by_name = list(arrays), {name: value for name, value in by_name.items() if name in self.names}
        if "rays" in self.names and arrays:
            by_name["rays"] = arrays.pop()
        by_name |= {name: bool(by_name[name]) for name in self._flags & by_name.keys()}
        arguments: list[object] = []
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
        self._is_warm = False

    def prepare(self, scene: SceneArrays, probe: NDArray[np.float32] | None) -> float:
        """Takes a scene, and gives the seconds of its build. One that is timed comes with a ray, the `probe`."""
        if probe is None:
            return self._build(*scene)
        if not self._is_warm:
            # What a library does only once, such as compiling, is no part of a build.
            self._is_warm = True
            self.prepare(scene, probe)
        seconds = self._build(*scene)
        # Many libraries put off their build until the first ray. A function may also have no answer to this query.
        with suppress(Exception):
            first, second = (self.trace(probe.copy(), "closest", "none")[1] for _ in range(2))
            seconds += max(first - second, 0)
        return seconds

    def _build(self, vertices: NDArray[Any], faces: NDArray[Any], instances: NDArray[Any], spheres: NDArray[Any]) -> float:
        arrays = [vertices, faces] if self.takes_triangles else []
        by_name = {"instances": instances, "spheres": spheres}
        if not self.builds_apart:
            self._arrays, self._by_name = arrays, by_name
            return 0.0
        arrays, by_name = copies(arrays, by_name)
        start = time.perf_counter()
        built = self._first(arrays, by_name)
        seconds = time.perf_counter() - start
        built = built if self._owner is None else self._owner
        traces = getattr(built, "trace", built)
        if not callable(traces):
            raise TypeError(f"`{self.name}` returned a {type(built).__name__}, but {FORMS}")
        self._traces = UsersFunction(traces)
        return seconds

    def trace(self, rays: NDArray[np.float32], query: str, cull: str) -> tuple[Answers, float, Returned]:
        """The answers, the seconds that the call took, and what the function states."""
        names = self._traces.names
        # Behind a decorator there may be code for these questions, which must not pass unseen.
        if self._traces.may_hide_names and (query == "shadow" or (cull != "none" and "cull" not in names)):
            raise NotImplementedError("its ** may hide `query` and `cull`. Name them, or give a decorator functools.wraps")
        if cull != "none" and "cull" not in names:
            raise NotImplementedError("it has no parameter `cull`")
        arrays, by_name = copies(self._arrays, self._by_name)
        start = time.perf_counter()
        value = self._traces([*arrays, rays], {**by_name, "query": query, "cull": Cull(cull)})
        # Some libraries finish their work only when an array is read, so that is timed too.
        returned = Returned(f"what `{self.name}` returned", value)
        seconds = time.perf_counter() - start
        return returned.answers(), seconds, returned


def copies(arrays: list[NDArray[Any]], by_name: dict[str, NDArray[Any]]) -> tuple[list[NDArray[Any]], dict[str, NDArray[Any]]]:
    """Each call gets arrays of its own, which it may change."""
    return [array.copy() for array in arrays], {name: array.copy() for name, array in by_name.items()}
