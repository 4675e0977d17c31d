"""Homework: write the ray-triangle test. As it stands, every ray misses. tracer.py runs it."""

from __future__ import annotations

from vector import Ray, Vector, cross, dot  # noqa: F401 (they are for your solution)


def intersect(ray: Ray, a: Vector, b: Vector, c: Vector, t_min: float, t_max: float) -> tuple[float, float, float] | None:
    """Returns (t, u, v) with ray.origin + t ray.direction = (1 - u - v) a + u b + v c, or None for a miss.

    A hit has t_min <= t <= t_max. Both sides of the triangle can be hit, and so can its edges.
    """
    # 1. Compute the determinant. If its size is under 1e-7, the ray is parallel.
    # 2. Compute u and v, and reject a point outside the triangle.
    # 3. Compute t, and reject it if it is outside the interval.
    return None
