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
Column: TypeAlias = tuple[NDArray[np.float64], str, int]
Answers: TypeAlias = list[tuple[str | None, Column]]


def numbers(name: str, value: object) -> NDArray[Any]:
    """The argument with this name as an array of Booleans, whole numbers or floats."""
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


def keywords(given: Mapping[str, Values]) -> Keywords:
    """Each value as it would be typed after its flag. `None` and `False` leave the flag out, and `True` is a switch."""
    return [
        (name, [] if values is True else [os.fspath(one) if isinstance(one, os.PathLike) else str(one) for one in listed(values)])
        for name, values in given.items()
        if values is not None and values is not False
    ]


def columns(name: str, value: object) -> list[Column]:
    """An array with a row for each ray, one column at a time."""
    array = numbers(name, value)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name}: its shape is {list(array.shape)}, but it needs a row for each ray")
    if array.ndim == 2 and array.shape[1] > 5:
        raise ValueError(
            f"{name}: its shape is {list(array.shape)}, but a ray's row has at most 5 numbers; several arrays go in a tuple"
        )
    each = [array] if array.ndim == 1 else array.T
    return [(np.require(column, np.float64, ("C", "A")), array.dtype.kind, array.itemsize) for column in each]


def named_answers(given: Mapping[str, object]) -> Answers:
    """Those that are not `None`. A normal is three columns."""
    answers: Answers = []
    for name, value in given.items():
        if value is not None:
            names = ["nx", "ny", "nz"] if name == "normal" else [name]
            found = columns(name, value)
            if len(found) != len(names):
                raise ValueError(f"{name}: each row has {len(found)} numbers, but it needs {len(names)}")
            answers += zip(names, found, strict=True)
    return answers
