"""Rays, and their hits: the true ones, and those of our own tracer."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import FilePath, Rays, Value, keywords, ray_argument
from ._scene import Scene, held
from ._shown import Shown, table

ROWS_SHOWN = 10


@dataclass(frozen=True, eq=False)
class PerRay(Shown):
    """Arrays with a row for each ray. They unpack in their order, as a tuple does."""

    _question: dict[str, Value] = field(default_factory=dict, kw_only=True, repr=False)
    """The query and the culling that they answer."""

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter(self._table().values())

    def _table(self) -> dict[str, NDArray[Any]]:
        return {name: array for name, array in vars(self).items() if name != "_question"}

    def _html(self) -> str:
        rows = zip(*(array[:ROWS_SHOWN].tolist() for array in self), strict=True)
        named = [dict(zip(self._table(), row, strict=True), ray=ray) for ray, row in enumerate(rows)]
        return table(named, ["ray", *self._table()], len(next(iter(self))))


@dataclass(frozen=True, eq=False)
class Hits(PerRay):
    """A hit for each ray. A miss has the primitive -1 and an infinite t. Only a hit on a triangle has u and v."""

    primitive: NDArray[np.int64]
    t: NDArray[np.float64]
    u: NDArray[np.float64]
    v: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Counts(PerRay):
    """How often each ray passes through a surface."""

    count: NDArray[np.int64]


def answers(array: NDArray[Any], query: str, cull: Value) -> Hits | Counts:
    """From the one array that the extension module gives."""
    question: dict[str, Value] = {"query": query, "cull": cull}
    if array.ndim == 1:
        return Counts(array, _question=question)
    primitive, t, u, v = np.ascontiguousarray(array.T)
    return Hits(primitive.astype(np.int64), t, u, v, _question=question)


def rays(
    scene: Scene | FilePath, kind: FilePath = "random", count: int | str | None = None, seed: int | None = None, **axes: Value
) -> NDArray[np.float32]:
    """The rays of a set such as "random", "edges" or "inside", or those of a ray file.

    Each row holds ox, oy, oz, dx, dy, dz, t_min and t_max. A set has 65,536 rays unless `count` is given.
    Further keywords are the other axes of rays, such as `direction_length` and `bias`.
    """
    return _core.rays(held(scene), ray_argument(kind), keywords({"ray_count": count, "seed": seed, **axes}))


@overload
def truth(scene: Scene | FilePath, rays: Rays, *, query: Literal["closest", "shadow"] = ..., **axes: Value) -> Hits: ...
@overload
def truth(scene: Scene | FilePath, rays: Rays, *, query: Literal["crossings"], **axes: Value) -> Counts: ...
def truth(scene: Scene | FilePath, rays: Rays, *, query: str = "closest", **axes: Value) -> Hits | Counts:
    """Each ray's exact closest hit, or with `query="crossings"` its count. `cull="back"` leaves out back faces.

    It is the truth for the scene and the rays in f32, and t, u and v are the f64 values nearest to it.
    """
    return answers(_core.truth(held(scene), ray_argument(rays), keywords({"query": query, **axes})), query, axes.get("cull"))


@overload
def trace(scene: Scene | FilePath, rays: Rays, *, query: Literal["closest", "shadow"] = ..., **axes: Value) -> Hits: ...
@overload
def trace(scene: Scene | FilePath, rays: Rays, *, query: Literal["crossings"], **axes: Value) -> Counts: ...
def trace(scene: Scene | FilePath, rays: Rays, *, query: str = "closest", **axes: Value) -> Hits | Counts:
    """The answers of our own tracer, which may be wrong. For a shadow ray it gives any hit.

    Keywords such as `kernel`, `epsilon`, `loop`, `device` and `tracer="driver"` choose how it traces. By default
    it has the course's test with an epsilon of 1e-7, on a GPU if there is one.
    """
    return answers(_core.trace(held(scene), ray_argument(rays), keywords({"query": query, **axes})), query, axes.get("cull"))
