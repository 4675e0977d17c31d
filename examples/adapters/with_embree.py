"""--tracer 'embree=python with_embree.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times}'
Add the word `robust` at the end for Embree's robust mode. It needs: pip install numpy embreex"""
import json, sys, time
from pathlib import Path

import numpy as np
from embreex import mesh_construction, rtcore_scene

vertices, faces, rays = (np.load(path) for path in sys.argv[1:4])
directions, t_min, t_max = rays[:, 3:6].copy(), rays[:, 6], rays[:, 7]
origins = rays[:, :3] + t_min[:, None] * directions  # embreex has no t_min
clock: list[float] = [time.perf_counter()]
scene = rtcore_scene.EmbreeScene(robust="robust" in sys.argv[6:])
mesh_construction.TriangleMesh(scene, vertices, faces.astype(np.int32))
for count in [1] + 8 * [len(rays)]:  # one ray builds the tree, and one trace warms it up
    found = scene.run(origins[:count], directions[:count], (t_max - t_min)[:count], output=True)
    clock.append(time.perf_counter())
np.save(sys.argv[4], np.column_stack([found["primID"], found["tfar"] + t_min, found["u"], found["v"]]))
build_ms, _, *trace_ms = 1000 * np.diff(clock)
Path(sys.argv[5]).write_text(json.dumps({"build_ms": build_ms, "trace_ms": trace_ms}))
