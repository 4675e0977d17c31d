"""The forms that a tracer's answers may have."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arguments import numbers
from ._hits import PerRay

# The values in f64, and the kind and size of their own dtype.
Column: TypeAlias = tuple[NDArray[np.float64], str, int]
Answers: TypeAlias = list[tuple[str | None, Column]]

PARTS = {"primitive", "t", "u", "v", "instance", "normal", "blocked", "count"}
STATED = ("device", "threads", "trace_ms")


class Returned:
    """What a tracer gives for some rays: arrays with names, several in a tuple, or one. Messages call it `what`."""

    def __init__(self, what: str, value: Any) -> None:
        if isinstance(value, PerRay):
            value = value._table()
        elif PARTS.intersection(getattr(value, "_fields", ())):
            value = value._asdict()
        elif PARTS.intersection(getattr(value, "columns", ())):
            value = {name: value[name] for name in value.columns}
        self.has_names = isinstance(value, Mapping)
        if self.has_names:
            parts = {name: part for name, part in value.items() if part is not None}
        elif isinstance(value, tuple):
            parts = {f"item {place} of {what}": part for place, part in enumerate(value)}
        else:
            parts = {what: value}
        device, self.threads, self.trace_ms = (parts.pop(name, None) for name in STATED)
        self.device = device and str(device)
        self.parts = {name: numbers(name, part) for name, part in parts.items()}

    def answers(self) -> Answers:
        """One column at a time. A normal is three."""
        answers: Answers = []
        for name, array in self.parts.items():
            found = columns(name, array)
            names = [None] * len(found) if not self.has_names else ["nx", "ny", "nz"] if name == "normal" else [name]
            if len(found) != len(names):
                raise ValueError(f"{name}: each row has {len(found)} numbers, but it needs {len(names)}")
            answers += zip(names, found, strict=True)
        return answers


def columns(name: str, array: NDArray[Any]) -> list[Column]:
    """An array with a row for each ray, one column at a time."""
    if array.ndim not in (1, 2):
        raise ValueError(f"{name}: its shape is {list(array.shape)}, but it needs a row for each ray")
    if array.ndim == 2 and array.shape[1] > 5:
        raise ValueError(
            f"{name}: its shape is {list(array.shape)}, but a ray's row has at most 5 numbers; several arrays go in a tuple"
        )
    each = [array] if array.ndim == 1 else array.T
    return [(np.require(column, np.float64, ("C", "A")), array.dtype.kind, array.itemsize) for column in each]
