"""A solution to examples/homework/triangle.py."""

from __future__ import annotations

from vector import Ray, Vector, cross, dot


def intersect(ray: Ray, a: Vector, b: Vector, c: Vector, t_min: float, t_max: float) -> tuple[float, float, float] | None:
    e1, e2, s = b - a, c - a, ray.origin - a
    p, q = cross(ray.direction, e2), cross(s, e1)
    det = dot(e1, p)
    if abs(det) < 1e-7:
        return None
    u, v = dot(s, p) / det, dot(ray.direction, q) / det
    if u < 0 or v < 0 or u + v > 1:
        return None
    t = dot(e2, q) / det
    if t < t_min or t > t_max:
        return None
    return t, u, v
