"""Mitsuba. It is not timed, since the time would be that of the Python loop. It needs: pip install numpy mitsuba

raygauge.grade(mitsuba)
--tracer 'mitsuba=python with_mitsuba.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy}'

These words may follow: {query}, and `robust` for the robust mode that Mitsuba's manual recommends.
"""

import sys
from functools import partial

import mitsuba as mi
import numpy as np
from program import Answers, Array, serve


def mitsuba(vertices: Array, faces: Array, rays: Array, query: str = "closest", *, robust: bool = False) -> Answers:
    if query == "crossings":
        raise NotImplementedError("Mitsuba gives only a ray's first hit")
    if rays[:, 6].any():
        raise NotImplementedError("Mitsuba's rays have no t_min")
    mi.set_variant("scalar_rgb")
    mesh = mi.Mesh("mesh", len(vertices), len(faces))
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"], buffers["faces"] = vertices.ravel(), faces.ravel()
    buffers.update()
    scene = mi.load_dict({"type": "scene", "mesh": mesh, "embree_use_robust_intersections": robust})

    def answer(row: list[float]) -> list[float]:
        ray = mi.Ray3f(row[:3], row[3:6])
        ray.maxt = row[7]
        if query == "shadow":
            return [scene.ray_test(ray)]
        found = scene.ray_intersect_preliminary(ray)
        return [found.prim_index if found.is_valid() else -1, found.t, *found.prim_uv]

    columns = np.array([answer(row) for row in rays.tolist()]).T
    return dict(zip(["blocked"] if query == "shadow" else ["primitive", "t", "u", "v"], columns, strict=True))


if __name__ == "__main__":
    serve(lambda vertices, faces: partial(mitsuba, vertices, faces, robust="robust" in sys.argv))
