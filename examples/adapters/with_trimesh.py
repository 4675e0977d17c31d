"""The NumPy tracer of trimesh, and not its binding to Embree. It needs: pip install trimesh rtree

raygauge.grade(trimesh)
--tracer 'trimesh=python with_trimesh.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy}'

{query} may follow.
"""

from functools import partial

import numpy as np
from program import Answers, Array, serve
from trimesh import Trimesh
from trimesh.ray.ray_triangle import RayMeshIntersector
from trimesh.triangles import points_to_barycentric


def trimesh(vertices: Array, faces: Array, rays: Array, query: str = "closest") -> Answers:
    rays = rays.astype(np.float64)
    origins, directions, t_min, t_max = rays[:, :3], rays[:, 3:6], rays[:, 6], rays[:, 7]
    if (t_min < 0).any():
        raise NotImplementedError("trimesh finds nothing behind a ray's origin")
    if query == "shadow" and (t_min.any() or (t_max < np.finfo(np.float32).max).any()):
        raise NotImplementedError("trimesh's shadow rays have no t_min or t_max")
    lengths = np.linalg.norm(directions, axis=1)
    units = directions / lengths[:, None]
    mesh = Trimesh(vertices, faces, process=False)  # processing would renumber the triangles
    tracer = RayMeshIntersector(mesh)
    if query == "shadow":
        return {"blocked": tracer.intersects_any(origins, units)}
    if query == "crossings":
        # trimesh's manual names this call for counting, and its own `contains` uses it.
        points, numbers, _ = tracer.intersects_location(origins, units)
        t = ((points.reshape(-1, 3) - origins[numbers]) * directions[numbers]).sum(axis=1) / lengths[numbers] ** 2
        return {"count": np.bincount(numbers[(t_min[numbers] <= t) & (t <= t_max[numbers])], minlength=len(rays))}

    # trimesh gives every point on a ray's way, so the interval and the closest are chosen here.
    hits = np.full((len(rays), 4), [-1, np.inf, 0, 0])
    for triangle, ray, point in zip(*tracer.intersects_id(origins, units, return_locations=True), strict=True):
        t = (point - origins[ray]) @ directions[ray] / lengths[ray] ** 2
        if t_min[ray] <= t <= min(t_max[ray], hits[ray, 1]):
            _, u, v = points_to_barycentric(mesh.triangles[[triangle]], [point])[0]
            hits[ray] = triangle, t, u, v
    return dict(zip(["primitive", "t", "u", "v"], hits.T, strict=True))


if __name__ == "__main__":
    serve(lambda vertices, faces: partial(trimesh, vertices, faces))
