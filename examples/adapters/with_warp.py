"""Warp, on a CUDA GPU if there is one. It needs: pip install warp-lang

raygauge.grade(warp)
--tracer 'warp=python with_warp.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times}'

{query} may follow.
"""

import time

import numpy as np
import warp as wp
from program import Answers, Array, Trace, serve


@wp.kernel
def trace_closest(mesh: wp.uint64, rays: wp.array2d[float], hits: wp.array[wp.vec4d]) -> None:
    ray = rays[wp.tid()]
    direction = wp.vec3(ray[3], ray[4], ray[5])
    origin = wp.vec3(ray[0], ray[1], ray[2])
    found = wp.mesh_query_ray(mesh, origin, direction, ray[7])
    face = wp.where(found.result, found.face, -1)
    # Warp's u and v weigh the first and second vertex, and ours the second and third.
    u, v = found.v, 1.0 - found.u - found.v
    hits[wp.tid()] = wp.vec4d(wp.float64(face), wp.float64(found.t), wp.float64(u), wp.float64(v))


@wp.kernel
def trace_shadow(mesh: wp.uint64, rays: wp.array2d[float], blocked: wp.array[bool]) -> None:
    ray = rays[wp.tid()]
    direction = wp.vec3(ray[3], ray[4], ray[5])
    origin = wp.vec3(ray[0], ray[1], ray[2])
    blocked[wp.tid()] = wp.mesh_query_ray_anyhit(mesh, origin, direction, ray[7])


@wp.kernel
def trace_count(mesh: wp.uint64, rays: wp.array2d[float], counts: wp.array[wp.float64]) -> None:
    ray = rays[wp.tid()]
    direction = wp.vec3(ray[3], ray[4], ray[5])
    origin = wp.vec3(ray[0], ray[1], ray[2])
    counts[wp.tid()] = wp.float64(wp.mesh_query_ray_count_intersections(mesh, origin, direction))


# For each query: the kernel, the type of its answer, and the names of that answer's numbers.
QUERIES = {
    "closest": (trace_closest, wp.vec4d, ["primitive", "t", "u", "v"]),
    "shadow": (trace_shadow, wp.bool, ["blocked"]),
    "crossings": (trace_count, wp.float64, ["count"]),
}
device = wp.get_device()
# Now, so that no build is timed with it.
wp.load_module(device=device)


def tick() -> float:
    wp.synchronize()
    return time.perf_counter()


def warp(vertices: Array, faces: Array) -> Trace:
    mesh = wp.Mesh(wp.array(vertices, dtype=wp.vec3), wp.array(faces.ravel().astype(np.int32)))
    wp.synchronize()

    def trace(rays: Array, query: str = "closest") -> Answers:
        if rays[:, 6].any():
            raise NotImplementedError("Warp's rays have no t_min")
        if query == "crossings" and (rays[:, 7] < np.finfo(np.float32).max).any():
            raise NotImplementedError("Warp's count has no t_max")
        kernel, kind, names = QUERIES[query]
        uploaded, answers = wp.array(rays, dtype=float), wp.zeros(len(rays), dtype=kind)
        start = tick()
        wp.launch(kernel, len(rays), [mesh.id, uploaded, answers])
        trace_ms = 1000 * (tick() - start)
        # On the CPU, Warp runs a kernel on one thread.
        stated = {"device": device.name} if device.is_cuda else {"device": "cpu", "threads": 1}
        return dict(zip(names, answers.numpy().reshape(len(rays), -1).T, strict=True), trace_ms=trace_ms, **stated)

    return trace


if __name__ == "__main__":
    serve(warp)
