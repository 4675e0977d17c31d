"""Turns what users pass into the few forms that the extension module takes."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

FilePath: TypeAlias = str | os.PathLike[str]
Rays: TypeAlias = ArrayLike | FilePath
Value: TypeAlias = FilePath | SupportsFloat | None
Values: TypeAlias = Value | Iterable[Value]

Keywords: TypeAlias = list[tuple[str, list[str]]]
RayArgument: TypeAlias = str | NDArray[np.float32] | NDArray[np.float64]

COLUMNS = {
    "vertices": ["x", "y", "z"],
    "spheres": ["x", "y", "z", "radius"],
    "rays": ["ox", "oy", "oz", "dx", "dy", "dz", "t_min", "t_max"],
}


def in_order(name: str, table: Any) -> Any:
    """A data frame whose columns have our names goes by those, as a file does."""
    ours, labels = COLUMNS.get(name, []), [str(label).lower() for label in getattr(table, "columns", [])]
    wanted = ours[: len(labels)]
    if all(label not in ours or wanted[place:][:1] == [label] for place, label in enumerate(labels)):
        return table
    if sorted(labels) != sorted(wanted):
        raise ValueError(f"{name}: its columns are {', '.join(labels)}, but they must be {', '.join(ours)}")
    return table[[table.columns[labels.index(label)] for label in wanted]]


def numbers(name: str, value: object) -> NDArray[Any]:
    """The argument with this name as an array of Booleans, whole numbers or floats."""
    value = in_order(name, value)
    # Converting would drop the mask, and keep whatever lies under it.
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        row = np.argwhere(np.atleast_1d(np.ma.getmaskarray(value)))[0][0]
        raise ValueError(f"{name}: row {row}: it is masked; use `filled` to say what it holds")
    try:
        array = np.asarray(value)
        if array.dtype == object and array.ndim > 0:
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise ValueError(f"{name}: NumPy cannot make an array of numbers from it: {error}") from error
    if array.dtype.kind not in "biuf":
        held = f"a {type(value).__name__}" if array.ndim == 0 else f"an array of {array.dtype}"
        raise ValueError(f"{name}: it is {held}, but it must be an array of real numbers")
    return array


def wide(name: str, value: object) -> NDArray[np.float64]:
    """The same in f64, row by row."""
    return np.require(numbers(name, value), np.float64, ("C", "A"))


def ray_argument(rays: Rays) -> RayArgument:
    """A name, or an array. One in f32 stays so, which halves the work of reading it."""
    if isinstance(rays, str | os.PathLike):
        return os.fspath(rays)
    array = numbers("rays", rays)
    return np.require(array, np.float32 if array.dtype == np.float32 else np.float64, ("C", "A"))


def is_several(values: object) -> bool:
    """Whether it is a list, an array or the like."""
    return np.iterable(values) and not isinstance(values, str)


def listed(values: Any) -> list[Any]:
    """One value as a list of one."""
    if values is None:
        return []
    return list(values) if is_several(values) else [values]


def check_not_empty(given: Mapping[str, object]) -> None:
    """An empty list would otherwise stand for the default."""
    for name, values in given.items():
        if isinstance(values, list) and not values:
            raise ValueError(f"{name}: the list is empty")


def keywords(given: Mapping[str, Values]) -> Keywords:
    """Each value as it would be typed after its flag. `None` and `False` leave the flag out, and `True` is a switch."""
    given = {name: listed(values) if is_several(values) else values for name, values in given.items()}
    check_not_empty(given)
    return [
        (name, [] if values is True else [os.fspath(one) if isinstance(one, os.PathLike) else str(one) for one in listed(values)])
        for name, values in given.items()
        if values is not None and values is not False
    ]
