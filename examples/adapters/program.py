"""Makes a program for `--tracer` out of a function that `raygauge.grade` takes, so that it is written only once.

The function takes a scene's arrays, and returns another that takes (rays, query) and gives a dict of answers.
This needs only NumPy. It knows each argument by its name, so the placeholders may come in any order.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Answers = dict[str, Any]
Trace = Callable[[Array, str], Answers]

UNSUPPORTED = 77
SAMPLES = 7
COLUMNS = ["primitive", "t", "u", "v", "instance", "normal", "blocked", "count"]


def timed(call: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    """What the call gives, and its milliseconds."""
    start = time.perf_counter()
    return call(*arguments), 1000 * (time.perf_counter() - start)


def serve(build: Callable[..., Trace], **options: bool) -> None:
    """Answers the rays that the command line names. `options` go to `build`."""
    paths = {Path(word).name: Path(word) for word in sys.argv[1:]}
    query = next((word for word in ("shadow", "crossings") if word in paths), "closest")
    arrays = {
        name: np.load(paths[f"{name}.npy"]) for name in ("vertices", "faces", "instances", "spheres") if f"{name}.npy" in paths
    }
    rays = np.load(paths["rays.npy"])

    trace, build_ms = timed(lambda: build(**arrays, **options))
    try:
        answers = trace(rays, query)  # which also warms up
    except NotImplementedError as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(UNSUPPORTED)
    np.save(paths["hits.npy"], np.column_stack([answers[name] for name in COLUMNS if name in answers]))

    if "times.json" in paths:
        samples = (timed(trace, rays, query) for _ in range(SAMPLES))
        trace_ms = [again.get("trace_ms", whole_ms) for again, whole_ms in samples]
        stated = {name: answers[name] for name in ("device", "threads") if name in answers}
        paths["times.json"].write_text(json.dumps({"build_ms": build_ms, "trace_ms": trace_ms, **stated}))
