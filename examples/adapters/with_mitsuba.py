"""--tracer 'mitsuba=python with_mitsuba.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy}'
It gives no times, since they would be those of the Python loop. It needs: pip install numpy mitsuba"""
import sys

import mitsuba as mi
import numpy as np

mi.set_variant("scalar_rgb")
vertices, faces, rays = (np.load(path) for path in sys.argv[1:4])
mesh = mi.Mesh("mesh", len(vertices), len(faces))
buffers = mi.traverse(mesh)
buffers["vertex_positions"], buffers["faces"] = vertices.ravel(), faces.ravel()
buffers.update()
scene = mi.load_dict({"type": "scene", "mesh": mesh})

hits: list[list[float]] = []
for row in rays:
    direction, (t_min, t_max) = row[3:6], row[6:].tolist()
    ray = mi.Ray3f(row[:3] + t_min * direction, direction)  # Mitsuba has no t_min
    ray.maxt = t_max - t_min
    found = scene.ray_intersect_preliminary(ray)
    hits.append([found.prim_index if found.is_valid() else -1, found.t + t_min, *found.prim_uv])
np.save(sys.argv[4], np.array(hits, dtype=np.float64))
