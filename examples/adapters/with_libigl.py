"""--tracer 'libigl=python with_libigl.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times} {query}'
libigl cannot cull. It needs: pip install libigl"""
import json, os, sys, time
from pathlib import Path

import igl
import numpy as np

if "shadow" in sys.argv[6:]:
    print("libigl has no call for shadow rays", file=sys.stderr)
    sys.exit(77)
is_count = "crossings" in sys.argv[6:]
os.environ["IGL_NUM_THREADS"] = "1"  # as in the other adapters
vertices, faces, rays = (np.load(path) for path in sys.argv[1:4])
vertices, faces, rays = vertices.astype(np.float64), faces.astype(np.int64), rays.astype(np.float64)
origins, directions, t_min, t_max = rays[:, :3].copy(), rays[:, 3:6].copy(), rays[:, 6], rays[:, 7]
if (t_min < 0).any():
    print("libigl finds nothing behind a ray's origin", file=sys.stderr)
    sys.exit(77)

clock: list[float] = [time.perf_counter()]
tree = igl.AABB()
tree.init(vertices, faces)
# libigl has no t_min. Rays that have one need every hit on their way, and are timed for that.
needs_all = is_count or t_min.any()
for _ in range(7):
    clock.append(time.perf_counter())
    found = (tree.intersect_ray if needs_all else tree.intersect_ray_first)(vertices, faces, origins, directions)
build_ms, *trace_ms = 1000 * np.diff(clock + [time.perf_counter()])
if is_count:
    counts = [sum(start <= hit[1] <= end for hit in all_hits) for all_hits, start, end in zip(found, t_min, t_max)]
    hits = np.array(counts, dtype=float)
elif needs_all:
    counted = ([hit for hit in all_hits if hit[1] >= start] for all_hits, start in zip(found, t_min))
    hits = np.array([min(each, key=lambda hit: hit[1], default=(-1, 0, 0, 0)) for each in counted], dtype=float)
else:
    hits = np.column_stack(found)
if not is_count:
    hits[hits[:, 1] > t_max, 0] = -1
np.save(sys.argv[4], hits)
Path(sys.argv[5]).write_text(json.dumps({"build_ms": build_ms, "trace_ms": trace_ms, "device": "cpu", "threads": 1}))
