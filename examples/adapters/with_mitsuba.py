"""--tracer 'mitsuba=python with_mitsuba.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy}'
Add the word `robust` at the end for the robust mode that Mitsuba's manual recommends.
{query} may follow. A shadow ray gets only a yes or no, so that needs {hits} in place of {hits.npy}.
It gives no times, since they would be those of the Python loop. It needs: pip install numpy mitsuba"""
import sys

import mitsuba as mi
import numpy as np

if "crossings" in sys.argv[5:]:
    print("Mitsuba gives only a ray's first hit", file=sys.stderr)
    sys.exit(77)
mi.set_variant("scalar_rgb")
vertices, faces, rays = (np.load(path) for path in sys.argv[1:4])
if rays[:, 6].any():
    print("Mitsuba's rays have no t_min", file=sys.stderr)
    sys.exit(77)
mesh = mi.Mesh("mesh", len(vertices), len(faces))
buffers = mi.traverse(mesh)
buffers["vertex_positions"], buffers["faces"] = vertices.ravel(), faces.ravel()
buffers.update()
scene = mi.load_dict({"type": "scene", "mesh": mesh, "embree_use_robust_intersections": "robust" in sys.argv[5:]})

is_shadow = "shadow" in sys.argv[5:]


def trace(row: list[float]) -> list[float]:
    ray = mi.Ray3f(row[:3], row[3:6])
    ray.maxt = row[7]
    if is_shadow:
        return [scene.ray_test(ray)]
    found = scene.ray_intersect_preliminary(ray)
    return [found.prim_index if found.is_valid() else -1, found.t, *found.prim_uv]


hits = np.array([trace(row) for row in rays.tolist()])
if sys.argv[4].endswith(".npy"):
    np.save(sys.argv[4], hits)
else:
    header = "ray,blocked" if is_shadow else "ray,primitive,t,u,v"
    np.savetxt(sys.argv[4], np.c_[: len(hits), hits], "%.17g", ",", header=header, comments="")
