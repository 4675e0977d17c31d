"""Sweeps, and the result folders that they write."""

import os
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._arguments import FilePath, RayArgument, Rays, Values, check_not_empty, is_several, keywords, listed, ray_argument
from ._scene import Scene, held
from ._shown import Shown, findings_html, paragraphs, table
from ._tracers import FunctionTracer, Tracer

MEASURED = ["true_hits", "false_rejections", "false_acceptances", "wrong_distance", "faults", "prepare_ms", "time_ms", "reason"]


@dataclass(frozen=True)
class Chart:
    """A chart, which a notebook shows. A sweep also saves it in its folder, as SVG, PNG, PDF and CSV."""

    name: str
    title: str
    caption: str = field(repr=False)
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


class Results(Shown):
    """The rows of a sweep, with its findings and charts. `Results(folder)` opens those of this or any earlier release."""

    def __init__(self, folder: FilePath | _core.HeldResults) -> None:
        self._held = folder if isinstance(folder, _core.HeldResults) else _core.HeldResults.open(os.fspath(folder))
        self._text = self._held.text

    @property
    def folder(self) -> Path:
        """Where they are saved."""
        return self._held.folder()

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """Each row of `results.csv`, by the names of its columns. What was not measured is `None`."""
        return self._held.rows()

    @cached_property
    def values(self) -> dict[str, Any]:
        """All that `raygauge plot --json` prints: `findings`, `warnings`, `details` and `quotes`."""
        return self._held.findings()

    @property
    def findings(self) -> list[str]:
        """What the rows show, with a paragraph for each finding. The first answers the sweep's question."""
        return [" ".join([one["claim"], *one["sentences"], *one["more"]]) for one in self.values["findings"]]

    @cached_property
    def charts(self) -> dict[str, Chart]:
        """The charts by their names."""
        return {chart[0]: Chart(*chart) for chart in self._held.charts()}

    def _table(self) -> list[dict[str, Any]]:
        return self.rows

    def _html(self) -> str:
        warnings = [f"Warning: {warning}" for warning in self.values["warnings"]]
        images = [
            f'<img alt="{escape(chart.title)}" style="max-width:100%" '
            f'src="data:image/svg+xml;base64,{b64encode(chart.svg.encode()).decode()}">'
            for chart in self.charts.values()
        ]
        varied = [axis for axis in _core.AXES if len({row[axis] for row in self.rows}) > 1]
        findings = findings_html(self.values["findings"]) + paragraphs(warnings + self.values["quotes"])
        return findings + "".join(images) + table(self.rows, ["row", *varied, *MEASURED])


def described(value: object) -> str:
    """An argument as the manifest records it: without addresses, and without the content of a table."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name!r}: {described(one)}" for name, one in value.items()) + "}"
    if isinstance(value, str | os.PathLike):
        return repr(os.fspath(value))
    if isinstance(value, list):
        return f"[{', '.join(map(described, value))}]"
    if isinstance(value, np.ndarray):
        return f"<array of {len(value):,} rays>"
    return f"<function {value.name}>" if isinstance(value, FunctionTracer) else str(value)


def ray_arguments(rays: Any) -> list[RayArgument]:
    """A list is several sets of rays if it has a name in it, and otherwise the rows of one array."""
    are_named = isinstance(rays, list | tuple) and any(isinstance(one, str | os.PathLike) for one in rays)
    return [] if rays is None else [ray_argument(one) for one in (rays if are_named else [rays])]


def own_tracers(tracers: Mapping[str, Tracer | str]) -> dict[str, FunctionTracer | str]:
    """Each is a function, or the command of a program."""
    if not isinstance(tracers, Mapping):
        raise TypeError('tracers: give each a name, as in tracers={"mine": trace}')
    objects = [id(one) for one in tracers.values() if hasattr(one, "build")]
    if len(set(objects)) < len(objects):
        raise ValueError("tracers: one object has two names, but it can hold only one scene; make another")
    return {name: one if isinstance(one, str) else FunctionTracer(one, name) for name, one in tracers.items()}


def sweep(
    *,
    scene: Scene | FilePath | Iterable[Scene | FilePath] | None = None,
    rays: Rays | Iterable[FilePath] | None = None,
    tracers: Mapping[str, Tracer | str] | None = None,
    tracer: str | Iterable[str] | None = None,
    timing: bool = True,
    out: FilePath | None = None,
    **flags: Values,
) -> Results:
    """Crosses the values of some axes, measures each combination, and saves a folder as `raygauge sweep` does.

    An axis such as `scale`, `epsilon` or `ray_count` takes a value, a list, or a range such as "1e-6..1e6:13".
    `tracers` gives yours by name. Ours then runs only if you add `tracer="exhaustive"`.

    A function as `grade` takes it is judged but not timed, since its time would include its build. An object with the
    methods `build(vertices, faces)` and `trace(rays)` has each timed. So has a function of `(vertices, faces)` that
    returns a function of `(rays)`.

    Further keywords are `max_time`, `overwrite`, `resume`, `timeout`, `theme` and `size`. If a row fails, the others
    are measured and saved, and then its exception is raised.
    """
    # A generator can be read only once.
    given: dict[str, Any] = {"scene": scene, "tracer": tracer, **flags, "out": out}
    given = {name: listed(values) if is_several(values) else values for name, values in given.items() if values is not None}
    ray_sets, own = ray_arguments(rays), own_tracers(tracers or {})
    recorded = given | {"rays": ray_sets or None, "tracers": own or None, "timing": None if timing else False}
    call = ", ".join(f"{name}={described(value)}" for name, value in recorded.items() if value is not None)

    check_not_empty(given)
    scenes = [os.fspath(one) if isinstance(one, str | os.PathLike) else held(one) for one in listed(given.pop("scene", None))]
    named = listed(given.pop("tracer", None))
    if not all(isinstance(one, str) for one in named):
        raise TypeError('tracer: it takes names such as "exhaustive"; give a function as tracers={"mine": trace}')
    named += [f"{name}={one}" if isinstance(one, str) else one for name, one in own.items()]
    given |= {} if timing else {"no_timing": True}
    return Results(_core.sweep(scenes, ray_sets, named, keywords(given), f"raygauge.sweep({call})"))
