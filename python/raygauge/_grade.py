"""A fixed battery of checks, which says what is wrong with a tracer."""

import traceback
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from textwrap import dedent
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import FilePath, Value, keywords, listed
from ._scene import Scene
from ._shown import Shown, paragraphs, table
from ._tracers import FunctionTracer, Tracer


@dataclass(frozen=True, eq=False)
class Reproducer:
    """A small case that shows a fault again."""

    scene: Scene
    rays: NDArray[np.float32]
    query: str
    cull: str
    code: str
    """The scene and one ray as Python, with the tracer's answer and the true one."""


@dataclass(frozen=True)
class Check:
    """How one check went. Its figures are `None` if the tracer gave no answer."""

    name: str
    about: str
    """Which rays it sends."""
    passed: bool
    """Whether it was made, and found no fault. A waiver does not change this. It is also the object's truth value."""
    status: str
    """One of "passed", "faults", "unsupported" and "failed"."""
    waived: bool
    """Whether the grade may pass without it."""
    ray_count: int | None
    true_hits: int | None
    faults: int | None
    """Wrong answers that rounding does not explain."""
    fault_rate: float | None
    rounding: int | None
    """Wrong answers that rounding explains."""
    bug: str | None
    """The name of the bug, such as "negative-zero", or only of its symptom if no cause was shown."""
    part: str | None
    """Where the fault lies, if that has been shown."""
    likely_bug: str | None
    """What is known of the bug and how, in sentences."""
    reason: str | None
    """Why it is unsupported, or failed."""
    error: BaseException | None = field(repr=False)
    """The exception that made it fail, with its traceback."""
    reproducer: Reproducer | None = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed


class Grade(Shown):
    """How a tracer fared in every check. `grade["edges"]` is one check, and `to_pandas` has a row for each."""

    subject: str
    """Who was graded, in words."""
    passed: bool
    """Whether every check passed or is waived. It is also the object's truth value."""
    checks: list[Check]
    """In the order in which they ran, from the plainest on."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.subject, self.passed = fields["subject"], fields["passed"]
        self._summary, self._complaint = fields["summary"], fields["complaint"]
        self._rows = [check["values"] for check in fields["checks"]]
        self.checks = []
        for check in fields["checks"]:
            case = check["reproducer"]
            case = case and Reproducer(**{**case, "scene": Scene._of(case["scene"]), "code": dedent(case["code"])})
            self.checks.append(Check(**check["values"], error=check["error"], reproducer=case))
        self._error = next((check.error for check in self.checks if check.error and not check.waived), None)
        self._traceback = "".join(traceback.format_exception(self._error)) if self._error else ""
        self._text = f"{fields['text']}\n{self._traceback}".rstrip()

    def __bool__(self) -> bool:
        return self.passed

    def __getitem__(self, name: str) -> Check:
        return {check.name: check for check in self.checks}[name]

    def assert_passed(self) -> None:
        """For a test. Unless it has passed, this raises an `AssertionError` with the likely bugs and a reproducer."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(self._complaint) from self._error

    def _table(self) -> list[dict[str, Any]]:
        return self._rows

    def _html(self) -> str:
        others = [
            row | {"waived": "yes" * row["waived"], "why": row["likely_bug"] or row["reason"]}
            for row in self._rows
            if not row["passed"]
        ]
        passed = [check.name for check in self.checks if check.passed]
        case = next((check.reproducer for check in self.checks if check.reproducer and not check.waived), None)
        code = f"<p>To follow the first one:</p><pre>{escape(case.code + self._traceback)}</pre>" if case else ""
        return (
            paragraphs([f"{self.subject}: {self._summary}"])
            + table(others, ["name", "status", "waived", "faults", "ray_count", "why"])
            + paragraphs([f"Passed: {', '.join(passed)}."] * bool(passed))
            + code
        )


def grade(
    tracer: Tracer | str | None = None,
    *,
    waive: str | Iterable[str] = (),
    only: str | Iterable[str] = (),
    out: FilePath | None = None,
    **flags: Value,
) -> Grade:
    """Puts a tracer through the checks.

    `tracer(vertices, faces, rays)` returns `primitive, t`, and may add `u, v`. With parameters called `query`, `cull`,
    `instances` or `spheres` it gets those too. It raises `NotImplementedError` for what it cannot be asked.
    It may also be an object that builds and traces apart, as for `sweep`, or anything that `--tracer` takes.

    The checks in `waive` need not pass, and `only` runs no others. `out` is a folder for the grade and its reproducers.
    `query="crossings"` grades counts. Without a tracer, `kernel`, `box_test` or `sphere_test` names what is graded.
    """
    named = tracer if tracer is None or isinstance(tracer, str) else FunctionTracer(tracer)
    given = {"waive": listed(waive) or None, "only": listed(only) or None, "out": out, **flags}
    return Grade(_core.grade(named, keywords(given)))
