"""A solution to examples/homework/triangle.py."""

from __future__ import annotations

from vector import Vector, cross, dot


def intersect(origin: Vector, direction: Vector, a: Vector, b: Vector, c: Vector) -> tuple[float, float, float] | None:
    e1, e2, s = b - a, c - a, origin - a
    p, q = cross(direction, e2), cross(s, e1)
    det = dot(e1, p)
    if det == 0:
        return None
    u, v = dot(s, p) / det, dot(direction, q) / det
    if u < 0 or v < 0 or u + v > 1:
        return None
    return dot(e2, q) / det, u, v
