"""libigl, which cannot cull. It needs: pip install libigl

raygauge.grade(libigl)
--tracer 'libigl=python with_libigl.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times} {query}'
"""

import os

import igl
import numpy as np
from program import Answers, Array, Trace, serve, timed

os.environ["IGL_NUM_THREADS"] = "1"  # as in the other adapters
STATED = {"device": "cpu", "threads": 1}


def libigl(vertices: Array, faces: Array) -> Trace:
    vertices, faces = vertices.astype(np.float64), faces.astype(np.int64)
    tree = igl.AABB()
    tree.init(vertices, faces)

    def trace(rays: Array, query: str = "closest") -> Answers:
        if query == "shadow":
            raise NotImplementedError("libigl has no call for shadow rays")
        rays = rays.astype(np.float64)
        origins, directions, t_min, t_max = rays[:, :3].copy(), rays[:, 3:6].copy(), rays[:, 6], rays[:, 7]
        if (t_min < 0).any():
            raise NotImplementedError("libigl finds nothing behind a ray's origin")
        if query == "closest" and not t_min.any():
            first, trace_ms = timed(tree.intersect_ray_first, vertices, faces, origins, directions)
            hits = np.column_stack(first)
        else:
            # libigl has no t_min. Rays that have one need every hit on their way, and are timed for that.
            every, trace_ms = timed(tree.intersect_ray, vertices, faces, origins, directions)
            found = zip(every, t_min, t_max, strict=True)
            within = [[hit for hit in each if start <= hit[1] <= end] for each, start, end in found]
            if query == "crossings":
                return {"count": [len(each) for each in within], "trace_ms": trace_ms, **STATED}
            hits = np.array([min(each, key=lambda hit: hit[1], default=(-1, 0, 0, 0)) for each in within], dtype=float)
        primitive, t, u, v = hits.T
        return {"primitive": np.where(t > t_max, -1, primitive), "t": t, "u": u, "v": v, "trace_ms": trace_ms, **STATED}

    return trace


if __name__ == "__main__":
    serve(libigl)
