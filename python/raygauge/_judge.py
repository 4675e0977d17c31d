"""Verdicts for the hits of any tracer."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._answers import STATED, Returned
from ._arguments import FilePath, Rays, Value, keywords, ray_argument
from ._hits import PerRay
from ._scene import Scene, held
from ._shown import Shown, paragraphs, table

WORST_COLUMNS = ["ray", "severity", "margin_ulps", "verdict", "true_primitive", "true_t", "true_count", "clues"]


class Judged(Shown):
    """What `judge` found. `to_pandas` has a row for each ray."""

    faults: int
    """How many answers are wrong in a way that rounding does not explain."""
    diagnosis: str
    """What is known of the cause of the faults, in sentences. It is empty if nothing is."""
    passed: bool
    """Whether there is no fault, and the rays could have shown one. It is also the object's truth value."""
    values: dict[str, Any]
    """All that `raygauge judge --json` prints, such as `false_rejections`, `precision` and `worst_rays`."""
    margin_ulps: NDArray[np.float32]
    """Where rounding explains a wrong answer, how far away the ray is for which it is right. Elsewhere NaN."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields
        self._text = fields["text"]
        self.values = fields["values"]
        self.faults = self.values["faults"]
        self.passed = not self.values["failures"]
        self.diagnosis = fields["diagnosis"]
        self.margin_ulps = fields["margin_ulps"]

    def __bool__(self) -> bool:
        return self.passed

    @cached_property
    def verdict(self) -> NDArray[np.str_]:
        """For each ray: "agree", "neighbour", "wrong_distance", "false_rejection" or "false_acceptance"."""
        return self._words("verdicts")

    @cached_property
    def severity(self) -> NDArray[np.str_]:
        """For each ray: "fault", "rounding", or "" for a right answer."""
        return self._words("severities")

    @cached_property
    def cause(self) -> NDArray[np.str_]:
        """For each ray: "barycentrics", "duplicate", "unnamed" for a lost hit, or ""."""
        return self._words("causes")

    def _words(self, name: str) -> NDArray[np.str_]:
        places, words = self._fields[name]
        named: NDArray[np.str_] = np.array([*words, ""])[places]
        return named

    def _table(self) -> dict[str, NDArray[Any]]:
        return {"verdict": self.verdict, "severity": self.severity, "cause": self.cause, "margin_ulps": self.margin_ulps}

    def _html(self) -> str:
        worst = self.values["worst_rays"]
        lines = [*self._fields["summary"].splitlines(), *["The worst rays:"] * bool(worst)]
        return paragraphs(lines) + table(worst, WORST_COLUMNS)


def judge(
    scene: Scene | FilePath,
    rays: Rays,
    primitive: ArrayLike | PerRay | Mapping[str, Any] | tuple[ArrayLike, ...] | None = None,
    t: ArrayLike | None = None,
    u: ArrayLike | None = None,
    v: ArrayLike | None = None,
    *,
    instance: ArrayLike | None = None,
    normal: ArrayLike | None = None,
    blocked: ArrayLike | None = None,
    count: ArrayLike | None = None,
    query: str | None = None,
    **axes: Value,
) -> Judged:
    """Judges a tracer's answers, which are arrays with a row for each ray.

    Give `primitive`, with -1 for a miss, and `t`. The weights `u` and `v` are judged if you give them, and so is
    the `normal` of a hit on a sphere. With `instance`, a primitive counts within its mesh. `t` alone is judged too.
    For shadow rays give `blocked`, and for crossings `count`. The query then follows from that.

    In place of all these, the third argument may be the tuple, the dict or the table that a tracer returns to `grade`.
    """
    given = {"t": t, "u": u, "v": v, "instance": instance, "normal": normal, "blocked": blocked, "count": count}
    # One column alone could be anything, so it is the primitive that its name says.
    has_parts = isinstance(primitive, PerRay | Mapping | tuple) or getattr(primitive, "ndim", 1) == 2
    is_whole = has_parts and all(value is None for value in given.values())
    returned = Returned("the hits", primitive if is_whole else {"primitive": primitive, **given})
    implied = {("count",): "crossings", ("blocked",): "shadow"}.get(tuple(returned.parts))
    question = primitive._question if isinstance(primitive, PerRay) else {"query": implied}
    asked = {name: value for name, value in {"query": query, **axes}.items() if value is not None and name not in STATED}
    return Judged(_core.judge(held(scene), ray_argument(rays), returned.answers(), keywords(question | asked)))
