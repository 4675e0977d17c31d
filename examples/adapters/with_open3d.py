"""Open3D, which traces with Embree, and cannot cull. It needs: pip install open3d

raygauge.grade(open3d)
--tracer 'open3d=python with_open3d.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times} {query}'
"""

from itertools import pairwise

import numpy as np
from open3d.core import Tensor
from open3d.t.geometry import RaycastingScene
from program import Answers, Array, Trace, serve, timed

THREADS = 1  # as in the other adapters
STATED = {"device": "cpu", "threads": THREADS}


def open3d(vertices: Array, faces: Array) -> Trace:
    scene = RaycastingScene()
    scene.add_triangles(Tensor(vertices), Tensor(faces))
    scene.cast_rays(Tensor(np.ones((1, 6), np.float32)))  # the first ray builds the tree

    def trace(rays: Array, query: str = "closest") -> Answers:
        lines, t_min, t_max = Tensor(rays[:, :6].copy()), rays[:, 6], rays[:, 7]
        if (t_min < 0).any():
            raise NotImplementedError("Open3D takes no t_min below 0")
        if query == "shadow":
            # One call has one interval, so rays whose intervals differ need a call each, and are timed for that.
            ends = np.flatnonzero(np.r_[True, (rays[1:, 6:] != rays[:-1, 6:]).any(axis=1), True])
            calls = [(lines[first:end], *rays[first, 6:]) for first, end in pairwise(ends)]
            parts, trace_ms = timed(lambda: [scene.test_occlusions(*call, THREADS) for call in calls])
            return {"blocked": np.concatenate([part.numpy() for part in parts]), "trace_ms": trace_ms, **STATED}
        if query == "crossings" and not t_min.any() and (t_max == np.finfo(np.float32).max).all():
            counts, trace_ms = timed(scene.count_intersections, lines, THREADS)
            return {"count": counts.numpy(), "trace_ms": trace_ms, **STATED}

        # Neither that call nor `cast_rays` has an interval. Rays that need one get all their hits, and are timed for that.
        needs_all = query == "crossings" or t_min.any()
        found, trace_ms = timed(scene.list_intersections if needs_all else scene.cast_rays, lines, THREADS)
        numbers = found["ray_ids"].numpy() if needs_all else np.arange(len(rays))
        rows = np.column_stack([found[key].numpy() for key in ("primitive_ids", "t_hit", "primitive_uvs")])
        kept = np.flatnonzero((t_min[numbers] <= rows[:, 1]) & (rows[:, 1] <= t_max[numbers]))
        if query == "crossings":
            return {"count": np.bincount(numbers[kept], minlength=len(rays)), "trace_ms": trace_ms, **STATED}
        if needs_all:
            by_distance = kept[np.argsort(rows[kept, 1])]
            kept = by_distance[np.unique(numbers[by_distance], return_index=True)[1]]
        hits = np.full((len(rays), 4), -1.0)
        hits[numbers[kept]] = rows[kept]
        return dict(zip(["primitive", "t", "u", "v"], hits.T, strict=True), trace_ms=trace_ms, **STATED)

    return trace


if __name__ == "__main__":
    serve(open3d)
