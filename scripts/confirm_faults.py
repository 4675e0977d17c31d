#!/usr/bin/env python3
"""Confirms the faults in a reproducer of `grade`, in exact arithmetic and with none of raygauge's code.

    scripts/confirm_faults.py FOLDER CHECK...

It knows two kinds of fault, for closest hits without culling. Any other stays unconfirmed.
- A lost hit: the ray, and 24 parallel rays up to 16 ULPs around it, all hit before the reported t.
- A false hit: the reported point is over 16 ULPs from its triangle's plane, or all 25 rays miss that triangle.
"""

import csv
import math
import sys
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

Point = tuple[float, ...]
Triangle = list[Point]
# Every f32 is a whole number of these units, so sums and products of them are exact.
Exact = list[int]
UNITS = 2**149
BUDGET_ULPS = 16
# Two distances that differ by less than this share are the same place.
SAME_PLACE = Fraction(1, 2**16)


class Ray(NamedTuple):
    origin: Point
    direction: Point
    t_min: float
    t_max: float


def exact(point: Point) -> Exact:
    return [int(Fraction(value) * UNITS) for value in point]


def minus(a: Exact, b: Exact) -> Exact:
    return [x - y for x, y in zip(a, b)]


def dot(a: Exact, b: Exact) -> int:
    return sum(x * y for x, y in zip(a, b))


def cross(a: Exact, b: Exact) -> Exact:
    return [a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))]


def distance_to(triangle: Triangle, origin: Exact, ray: Ray) -> Fraction | None:
    """The t at which a ray from `origin` hits. Edges and the ends of the interval count."""
    a, b, c = (minus(exact(corner), origin) for corner in triangle)
    direction = exact(ray.direction)
    volumes = [dot(direction, cross(p, q)) for p, q in ((b, c), (c, a), (a, b))]
    if sum(volumes) == 0 or min(volumes) < 0 < max(volumes):
        return None
    t = Fraction(dot(a, cross(b, c)), sum(volumes))
    return t if ray.t_min <= t <= ray.t_max else None


def budget(ray: Ray, triangle: Triangle) -> float:
    largest = max(abs(value) for point in (ray.origin, *triangle) for value in point)
    return math.ldexp(BUDGET_ULPS, math.frexp(largest)[1] - 24)


def origins_around(ray: Ray, radius: float) -> list[Exact]:
    """The ray's own origin, and three rings of eight around it."""
    direction = exact(ray.direction)
    least = min(range(3), key=lambda axis: abs(direction[axis]))
    first = cross(direction, [int(axis == least) for axis in range(3)])
    right, up = ([value / math.isqrt(dot(v, v)) for value in v] for v in (first, cross(direction, first)))
    steps = [
        tuple(radius / ring * (math.cos(turn) * x + math.sin(turn) * y) for x, y in zip(right, up))
        for ring in (1, 4, 16)
        for turn in (eighth * math.pi / 4 for eighth in range(8))
    ]
    return [minus(exact(ray.origin), exact(step)) for step in [(0.0, 0.0, 0.0), *steps]]


def near_line(ray: Ray, triangles: list[Triangle]) -> list[Triangle]:
    """A rough first choice. To leave one out could only stop a fault from being confirmed."""
    (ox, oy, oz), length = ray.origin, math.hypot(*ray.direction)
    dx, dy, dz = (value / length for value in ray.direction)

    def is_near(a: Point, b: Point, c: Point) -> bool:
        x, y, z = a[0] - ox, a[1] - oy, a[2] - oz
        off_line = math.hypot(y * dz - z * dy, z * dx - x * dz, x * dy - y * dx)
        return off_line <= 1.1 * max(math.dist(a, b), math.dist(a, c))

    return [triangle for triangle in triangles if is_near(*triangle)]


def is_lost_hit(ray: Ray, triangles: list[Triangle], reported_t: float) -> bool:
    near = near_line(ray, triangles)

    def blocker(origin: Exact) -> Triangle | None:
        for triangle in near:
            t = distance_to(triangle, origin, ray)
            if t is not None and t * (1 + SAME_PLACE) < reported_t:
                # The next ray is likely to hit the same one.
                near.sort(key=lambda other: other is not triangle)
                return triangle
        return None

    lost = blocker(exact(ray.origin))
    return lost is not None and all(blocker(origin) for origin in origins_around(ray, budget(ray, lost)))


def is_false_hit(ray: Ray, triangle: Triangle, t: float) -> bool:
    if not ray.t_min <= t <= ray.t_max:
        return True
    a, b, c = map(exact, triangle)
    normal = cross(minus(b, a), minus(c, a))
    height = dot(normal, minus(exact(ray.origin), a)) + Fraction(t) * dot(normal, exact(ray.direction))
    radius = budget(ray, triangle)
    is_off_plane = height**2 > (Fraction(radius) * UNITS) ** 2 * dot(normal, normal)
    return is_off_plane or all(distance_to(triangle, origin, ray) is None for origin in origins_around(ray, radius))


def read_scene(path: Path) -> list[Triangle]:
    lines = [line.split() for line in path.read_text().splitlines()]
    vertices = [tuple(map(float, words[1:])) for words in lines if words[0] == "v"]
    return [[vertices[int(word) - 1] for word in words[1:]] for words in lines if words[0] == "f"]


def confirm_all(folder: Path, check: str) -> int:
    """How many answers in a check's reproducer are surely faults."""
    triangles = read_scene(folder / f"{check}.obj")
    rays, hits = (csv.DictReader((folder / f"{check}.{end}").read_text().splitlines()) for end in ("csv", "hits.csv"))
    confirmed = 0
    for row, hit in zip(rays, hits, strict=True):
        origin, direction = (tuple(float(row[vector + axis]) for axis in "xyz") for vector in "od")
        ray = Ray(origin, direction, float(row["t_min"]), float(row["t_max"]))
        if hit["primitive"]:
            t = float(hit["t"])
            confirmed += is_false_hit(ray, triangles[int(hit["primitive"])], t) or is_lost_hit(ray, triangles, t)
        else:
            confirmed += is_lost_hit(ray, triangles, math.inf)
    return confirmed


if __name__ == "__main__":
    for name in sys.argv[2:]:
        print(f"{name}: {confirm_all(Path(sys.argv[1]), name)} confirmed")
