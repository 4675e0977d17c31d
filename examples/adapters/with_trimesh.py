"""--tracer 'trimesh=python with_trimesh.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy}'
{query} may follow. A shadow ray gets only a yes or no, so that needs {hits} in place of {hits.npy}.
This is trimesh's own NumPy tracer, not its binding to Embree. It needs: pip install trimesh rtree"""
import sys

import numpy as np
import trimesh

vertices, faces, rays = (np.load(path) for path in sys.argv[1:4])
rays = rays.astype(np.float64)
origins, directions, t_min, t_max = rays[:, :3], rays[:, 3:6], rays[:, 6], rays[:, 7]
if (t_min < 0).any():
    print("trimesh finds nothing behind a ray's origin", file=sys.stderr)
    sys.exit(77)
is_shadow, is_count = "shadow" in sys.argv[5:], "crossings" in sys.argv[5:]
if is_shadow and (t_min.any() or (t_max < np.finfo(np.float32).max).any()):
    print("trimesh's shadow rays have no t_min or t_max", file=sys.stderr)
    sys.exit(77)
lengths = np.linalg.norm(directions, axis=1)
mesh = trimesh.Trimesh(vertices, faces, process=False)  # processing would renumber the triangles
tracer = trimesh.ray.ray_triangle.RayMeshIntersector(mesh)
if is_shadow:
    header, hits = "ray,blocked", tracer.intersects_any(origins, directions / lengths[:, None])
elif is_count:
    # trimesh's manual names this call for counting, and its own `contains` uses it.
    points, numbers, _ = tracer.intersects_location(origins, directions / lengths[:, None])
    t = ((points.reshape(-1, 3) - origins[numbers]) * directions[numbers]).sum(axis=1) / lengths[numbers] ** 2
    counted = numbers[(t_min[numbers] <= t) & (t <= t_max[numbers])]
    header, hits = "ray,count", np.bincount(counted, minlength=len(rays)).astype(float)
else:
    # trimesh gives every point on a ray's way, so the interval and the closest are chosen here.
    header, hits = "ray,primitive,t,u,v", np.full((len(rays), 4), [-1, np.inf, 0, 0])
    found = tracer.intersects_id(origins, directions / lengths[:, None], return_locations=True)
    for triangle, ray, point in zip(*found):
        t = (point - origins[ray]) @ directions[ray] / lengths[ray] ** 2
        if t_min[ray] <= t <= min(t_max[ray], hits[ray, 1]):
            _, u, v = trimesh.triangles.points_to_barycentric(mesh.triangles[[triangle]], [point])[0]
            hits[ray] = triangle, t, u, v
if sys.argv[4].endswith(".npy"):
    np.save(sys.argv[4], hits)
else:
    np.savetxt(sys.argv[4], np.c_[: len(hits), hits], "%.17g", ",", header=header, comments="")
