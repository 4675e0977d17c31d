"""--tracer 'open3d=python with_open3d.py {vertices.npy} {faces.npy} {rays.npy} {hits} {times} {query}'
Open3D traces with Embree, and cannot cull. It needs: pip install open3d"""
import json, sys, time
from pathlib import Path
from typing import Any

import numpy as np
from open3d.core import Tensor
from open3d.t.geometry import RaycastingScene

THREADS = 1  # as in the other adapters
vertices, faces, table = (np.load(path) for path in sys.argv[1:4])
rays, t_min, t_max = Tensor(table[:, :6].copy()), table[:, 6], table[:, 7]
if (t_min < 0).any():
    print("Open3D takes no t_min below 0", file=sys.stderr)
    sys.exit(77)


def timed(trace: Any) -> tuple[Any, list[float]]:
    """The result of a run that warms up, and the milliseconds of seven more."""
    result, clock = trace(), [time.perf_counter()]
    for _ in range(7):
        trace()
        clock.append(time.perf_counter())
    return result, list(1000 * np.diff(clock))


scene = RaycastingScene()
start = time.perf_counter()
scene.add_triangles(Tensor(vertices), Tensor(faces))
scene.cast_rays(rays[:1])  # the first ray builds the tree
build_ms = 1000 * (time.perf_counter() - start)

if "shadow" in sys.argv[6:]:
    # One call has one interval, so rays whose intervals differ need a call each, and are timed for that.
    starts = np.flatnonzero(np.r_[True, (table[1:, 6:] != table[:-1, 6:]).any(axis=1)])
    calls = [(rays[first:end], *table[first, 6:]) for first, end in zip(starts, [*starts[1:], len(table)])]
    found, trace_ms = timed(lambda: [scene.test_occlusions(*call, THREADS) for call in calls])
    header, hits = "ray,blocked", np.concatenate([part.numpy() for part in found])
elif "crossings" in sys.argv[6:]:
    # `count_intersections` has no interval. Rays that have one need the list of their hits, and are timed for that.
    has_interval = t_min.any() or (t_max < np.finfo(np.float32).max).any()
    count = scene.list_intersections if has_interval else scene.count_intersections
    found, trace_ms = timed(lambda: count(rays, THREADS))
    if has_interval:
        numbers, t = found["ray_ids"].numpy(), found["t_hit"].numpy()
        hits = np.bincount(numbers[(t_min[numbers] <= t) & (t <= t_max[numbers])], minlength=len(table))
    else:
        hits = found.numpy()
    header = "ray,count"
else:
    # `cast_rays` has no interval. Rays with a t_min need every hit on their way, and are timed for that.
    cast = scene.list_intersections if t_min.any() else scene.cast_rays
    found, trace_ms = timed(lambda: cast(rays, THREADS))
    numbers = found["ray_ids"].numpy() if "ray_ids" in found else np.arange(len(table))
    rows = np.column_stack([found[key].numpy() for key in ("primitive_ids", "t_hit", "primitive_uvs")])
    counted = np.flatnonzero((t_min[numbers] <= rows[:, 1]) & (rows[:, 1] <= t_max[numbers]))
    by_distance = counted[np.argsort(rows[counted, 1])]
    answered, nearest = np.unique(numbers[by_distance], return_index=True)
    header, hits = "ray,primitive,t,u,v", np.full((len(table), 4), -1.0)
    hits[answered] = rows[by_distance[nearest]]
np.savetxt(sys.argv[4], np.c_[: len(hits), hits], "%.17g", ",", header=header, comments="")
times = {"build_ms": build_ms, "trace_ms": trace_ms, "device": "cpu", "threads": THREADS}
Path(sys.argv[5]).write_text(json.dumps(times))
