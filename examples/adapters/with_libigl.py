"""--tracer 'libigl=python with_libigl.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times}'
It needs: pip install libigl"""
import json, sys, time
from pathlib import Path

import igl
import numpy as np

vertices, faces, rays = (np.load(path) for path in sys.argv[1:4])
vertices, faces, rays = vertices.astype(np.float64), faces.astype(np.int64), rays.astype(np.float64)
directions, t_min, t_max = rays[:, 3:6].copy(), rays[:, 6], rays[:, 7]
origins = rays[:, :3] + t_min[:, None] * directions  # libigl has no interval for each ray
clock: list[float] = [time.perf_counter()]
tree = igl.AABB()
tree.init(vertices, faces)
for _ in range(7):
    clock.append(time.perf_counter())
    triangles, t, weights = tree.intersect_ray_first(vertices, faces, origins, directions)
build_ms, *trace_ms = 1000 * np.diff(clock + [time.perf_counter()])
np.save(sys.argv[4], np.column_stack([np.where(t + t_min <= t_max, triangles, -1), t + t_min, weights]))
Path(sys.argv[5]).write_text(json.dumps({"build_ms": build_ms, "trace_ms": trace_ms}))
