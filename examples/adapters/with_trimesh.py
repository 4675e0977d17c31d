"""--tracer 'trimesh=python with_trimesh.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy}'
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
lengths = np.linalg.norm(directions, axis=1)
mesh = trimesh.Trimesh(vertices, faces, process=False)  # processing would renumber the triangles
tracer = trimesh.ray.ray_triangle.RayMeshIntersector(mesh)
triangles, numbers, points = tracer.intersects_id(origins, directions / lengths[:, None], return_locations=True)

# trimesh gives every point on a ray's way, so the interval and the closest are chosen here.
hits = np.full((len(rays), 4), [-1, np.inf, 0, 0])
for triangle, ray, point in zip(triangles, numbers, points):
    t = (point - origins[ray]) @ directions[ray] / lengths[ray] ** 2
    if t_min[ray] <= t <= min(t_max[ray], hits[ray, 1]):
        _, u, v = trimesh.triangles.points_to_barycentric(mesh.triangles[[triangle]], [point])[0]
        hits[ray] = triangle, t, u, v
np.save(sys.argv[4], hits)
