"""--tracer 'warp=python with_warp.py {vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times}'
{query} may follow. A shadow ray gets only a yes or no, so that needs {hits} in place of {hits.npy}.
It runs on a CUDA GPU if there is one. It needs: pip install warp-lang"""
import json, sys, time
from pathlib import Path

import numpy as np
import warp as wp


@wp.kernel
def trace(mesh: wp.uint64, rays: wp.array2d[float], hits: wp.array[wp.vec4d]) -> None:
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


def tick() -> float:
    wp.synchronize()
    return time.perf_counter()


vertices, faces, table = (np.load(path) for path in sys.argv[1:4])
if table[:, 6].any():
    print("Warp's rays have no t_min", file=sys.stderr)
    sys.exit(77)
if "crossings" in sys.argv[6:] and (table[:, 7] < np.finfo(np.float32).max).any():
    print("Warp's count has no t_max", file=sys.stderr)
    sys.exit(77)
points, indices = wp.array(vertices, dtype=wp.vec3), wp.array(faces.ravel().astype(np.int32))
kernel, kind, header = trace, wp.vec4d, "ray,primitive,t,u,v"
if "shadow" in sys.argv[6:]:
    kernel, kind, header = trace_shadow, wp.bool, "ray,blocked"
elif "crossings" in sys.argv[6:]:
    kernel, kind, header = trace_count, wp.float64, "ray,count"
rays, answers = wp.array(table, dtype=float), wp.zeros(len(table), dtype=kind)
wp.load_module(device=rays.device)
clock: list[float] = [tick()]
mesh = wp.Mesh(points, indices)
for _ in range(7):
    clock.append(tick())
    wp.launch(kernel, len(table), [mesh.id, rays, answers])
build_ms, *trace_ms = 1000 * np.diff(clock + [tick()])
hits = answers.numpy()
if sys.argv[4].endswith(".npy"):
    np.save(sys.argv[4], hits)
else:
    np.savetxt(sys.argv[4], np.c_[: len(hits), hits], "%.17g", ",", header=header, comments="")
# On the CPU, Warp runs a kernel on one thread.
where = {"device": rays.device.name} if rays.device.is_cuda else {"device": "cpu", "threads": 1}
Path(sys.argv[5]).write_text(json.dumps({"build_ms": build_ms, "trace_ms": trace_ms, **where}))
