"""Homework: write the ray-triangle test. As it stands, every ray misses. tracer.py runs it."""

from __future__ import annotations

from vector import Vector, cross, dot  # noqa: F401 (they are for your solution)


def intersect(origin: Vector, direction: Vector, a: Vector, b: Vector, c: Vector) -> tuple[float, float, float] | None:
    """Returns (t, u, v) with origin + t direction = (1 - u - v) a + u b + v c, or None if the line misses."""
    # 1. Compute the determinant, and reject a ray that is parallel to the triangle.
    # 2. Compute u and v, and reject them if any of the three weights would be negative.
    # 3. Compute t.
    return None
