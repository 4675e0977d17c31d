#!/usr/bin/env python3
"""Confirms the faults in a reproducer of `grade`, in exact arithmetic and with none of raygauge's code.

    scripts/confirm_faults.py FOLDER CHECK...

A nearby ray is parallel to the real one and up to 16 ULPs from it, and the ends of its interval may move as far.
These faults are proved, for all nearby rays at once. Any other answer stays unconfirmed.
- A lost hit: every nearby ray hits something before the reported t, or anywhere if a miss was reported.
- A false hit: no nearby ray hits the reported triangle, or it should have been culled, or t is outside the interval.
- A false shadow: no nearby ray hits anything.
- A misplaced hit: the reported point is over 16 ULPs from its triangle's plane, or has slid far along it.
- Wrong weights: u or v is off by more than any nearby ray would explain.
- A wrong count: no nearby ray crosses so many triangles.
The query and the culling are those in FOLDER/grade.json. Without that file they are `closest` and `none`.
It needs: pip install numpy
"""

import csv
import json
import math
import shlex
import sys
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# Every f32 is a whole number of these units, so sums and products of them are exact.
UNITS = 2**149
Exact = list[int]
# A frame's axes are this long, so that rounding them to whole numbers hardly changes a length.
AXIS = 2**64
BUDGET_ULPS = 16
# One unit of a frame more takes in what is exactly a budget away, and covers the rounding of an interval's ends.
MARGIN = 1
# Two distances that differ by less than this share are the same place.
SAME_PLACE = Fraction(1, 2**16)
# No smaller error in u or v counts.
SAME_WEIGHT = Fraction(1, 2**10)
# A grazing ray can slide a hit over an edge, by this share of the longest one.
SLIDE = Fraction(1, 16)
# The polygons that stand for the disc of nearby rays. The square is quick, and settles most.
POLYGON_SIDES = (4, 256)


def exact(point: Floats) -> Exact:
    return [int(value * UNITS) for value in point.tolist()]


def minus(a: Exact, b: Exact) -> Exact:
    return [x - y for x, y in zip(a, b, strict=True)]


def dot(a: Exact, b: Exact) -> int:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Exact, b: Exact) -> Exact:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


def negated(a: Exact) -> Exact:
    return [-value for value in a]


# Seen along the ray, a nearby ray is a point (x, y). A side [a, b, c] is the half-plane a x + b y + c >= 0.
# A convex polygon lists its sides anticlockwise, each with the corner [x w, y w, w] at which it begins.
Polygon = list[tuple[Exact, Exact]]


def around_disc(radius: int, count: int) -> Polygon:
    turns = (2 * math.pi * step / count for step in range(count))
    normals = [(round(2**20 * math.cos(turn)), round(2**20 * math.sin(turn))) for turn in turns]
    sides = [[a, b, radius * (math.isqrt(a * a + b * b) + 1)] for a, b in normals]
    return [(side, cross(sides[place - 1], side)) for place, side in enumerate(sides)]


def clip(polygon: Polygon, cut: Exact) -> Polygon:
    """The part on the inner side of `cut`, or nothing if that has no area."""
    heights = [dot(cut, corner) for _, corner in polygon]
    clipped = []
    for (side, corner), here, ahead in zip(polygon, heights, heights[1:] + heights[:1], strict=True):
        if here > 0:
            clipped.append((side, corner))
            if ahead <= 0:
                clipped.append((cut, cross(side, cut)))
        elif ahead > 0:
            clipped.append((side, cross(cut, side)))
    return clipped


def split(polygon: Polygon, sides: list[Exact]) -> tuple[Polygon, list[Polygon]]:
    """The part that is within all these sides, and the rest in pieces."""
    inside, rest = polygon, []
    for side in sides:
        rest.append(clip(inside, negated(side)))
        inside = clip(inside, side)
        if not inside:
            return [], [polygon]
    return inside, [piece for piece in rest if piece]


def meets_disc(polygon: Polygon, radius: int) -> bool:
    """Its nearest point to the centre is the centre itself, a corner, or the foot of the perpendicular on a side."""
    if all(c >= 0 for (_, _, c), _ in polygon):
        return True
    corners = [corner for _, corner in polygon]
    for ((a, b, c), (x, y, w)), (next_x, next_y, _) in zip(polygon, corners[1:] + corners[:1], strict=True):
        has_foot = (a * y - b * x) * (a * next_y - b * next_x) <= 0
        if x * x + y * y <= (radius * w) ** 2 or (has_foot and c * c <= radius**2 * (a * a + b * b)):
            return True
    return False


class Cell(NamedTuple):
    """Nearby rays that all cross at least and at most so many triangles, wherever the ends of their interval are."""

    polygon: Polygon
    least: int
    most: int


class Seen:
    """A triangle in a frame in which the ray runs from 0 along z."""

    def __init__(self, corners: list[Exact], budget: int) -> None:
        self.corners, self.budget = corners, budget
        a, b, c = corners
        self.normal = cross(minus(b, a), minus(c, a))
        self.height = dot(self.normal, a)
        self.is_front = self.normal[2] < 0
        edges = (b, c), (c, a), (a, b)
        # At a point (x, y), each is the weight of the opposite corner times the normal's z.
        self.edges = [cross([*p[:2], 1], [*q[:2], 1]) for p, q in edges]
        self.longest_edge = math.isqrt(max(dot(edge, edge) for edge in (minus(p, q) for p, q in edges))) + 1
        self.width = Fraction(abs(self.normal[2]), self.longest_edge)
        self.is_edge_on = self.width <= budget
        self.depth = Fraction(self.height, self.normal[2]) if self.normal[2] else None

    def sides(self, near: int, far: int) -> list[Exact]:
        """They bound the nearby rays that hit it between these depths. It must have a `depth`."""
        x, y, z = self.normal
        sides = [*self.edges, [-x, -y, self.height - near * z], [x, y, far * z - self.height]]
        return [negated(side) for side in sides] if self.is_front else sides


class Ray(NamedTuple):
    origin: Floats
    direction: Floats
    t_min: float
    t_max: float


class View:
    """What one ray has around it. Only its yardsticks are rounded, and never where the ray meets a triangle."""

    def __init__(self, ray: Ray, triangles: Floats, culls: bool) -> None:
        self.ray, self.triangles, self.culls = ray, triangles, culls
        common = math.gcd(*exact(ray.direction))
        along = [value // common for value in exact(ray.direction)]
        least = min(range(3), key=lambda axis: abs(along[axis]))
        right = cross(along, [int(axis == least) for axis in range(3)])
        axes = right, cross(along, right), along
        # A length of 1 is `unit` in the frame.
        stretch = AXIS * dot(along, along)
        self.unit = UNITS * stretch
        factors = [math.isqrt(stretch**2 // dot(axis, axis)) for axis in axes]
        self.axes = [[value * factor for value in axis] for axis, factor in zip(axes, factors, strict=True)]
        self.depth_per_t = dot(self.axes[2], exact(ray.direction))
        self.near, self.far = self.depth_at(ray.t_min), self.depth_at(ray.t_max)

        # Floats only drop the triangles that pass the ray's line by twice the largest budget.
        slack = 2 * max(budget_of(triangles), budget_of(ray.origin))
        numbers = np.arange(len(triangles))
        for axis in self.axes[:2]:
            across = np.array([value / stretch for value in axis])
            a, b, c = (triangles.reshape(-1, 3) @ across - ray.origin @ across).reshape(-1, 3).T
            numbers = numbers[np.minimum(np.minimum(a, b), c)[numbers] <= slack]
            numbers = numbers[np.maximum(np.maximum(a, b), c)[numbers] >= -slack]
        self.around = {number: self.see(number) for number in numbers.tolist()}

    def depth_at(self, t: float) -> int:
        return math.floor(Fraction(min(t, sys.float_info.max)) * self.depth_per_t)

    def see(self, number: int) -> Seen:
        triangle, origin = self.triangles[number], exact(self.ray.origin)
        corners = [[dot(axis, minus(exact(corner), origin)) for axis in self.axes] for corner in triangle]
        return Seen(corners, int(Fraction(max(budget_of(triangle), budget_of(self.ray.origin))) * self.unit))

    def closest(self) -> Fraction | None:
        """The depth of the true hit."""
        facing = (seen for seen in self.around.values() if seen.is_front or not self.culls)
        hit = (seen.depth for seen in facing if seen.depth is not None and self.is_hit(seen))
        return min(hit, default=None)

    def is_hit(self, seen: Seen) -> bool:
        return all(side[2] >= 0 for side in seen.sides(self.near, self.far))

    def stops_all(self, far: int, apart_from: int | None = None) -> bool:
        """Whether every nearby ray hits before this depth. A triangle lends none of its budget to a finer one."""
        blockers = [
            seen
            for number, seen in self.around.items()
            if number != apart_from and seen.depth is not None
            if not self.culls or (seen.is_front and not seen.is_edge_on)
        ]

        def covers(budget: int, count: int) -> bool:
            free = [around_disc(budget, count)]
            for seen in (seen for seen in blockers if seen.budget <= budget):
                sides = seen.sides(self.near + budget, far - budget)
                free = [piece for polygon in free for piece in split(polygon, sides)[1]]
            return not free

        budgets = sorted({seen.budget for seen in blockers})
        return any(covers(budget, count) for count in POLYGON_SIDES for budget in budgets)

    def stops_none(self, seen: Seen, radius: int = 0) -> bool:
        """Whether no ray hits this triangle that is nearby, or within `radius`."""
        if self.culls and not seen.is_front and not seen.is_edge_on:
            return True
        radius = max(radius, seen.budget)
        near, far = self.near - radius, self.far + radius
        limits = zip(zip(*seen.corners, strict=True), (-radius, -radius, near), (radius, radius, far), strict=True)
        if any(max(values) < low or min(values) > high for values, low, high in limits):
            return True
        if seen.depth is None:
            return any(c * c > radius**2 * (a * a + b * b) for a, b, c in seen.edges)
        return any(not split(around_disc(radius, count), seen.sides(near, far))[0] for count in POLYGON_SIDES)

    def is_in_doubt(self, seen: Seen) -> bool:
        """Whether this triangle's own budget takes in rays that touch it and rays that do not."""
        radius = seen.budget + MARGIN
        if seen.depth is None:
            return not self.stops_none(seen, radius)
        reached, _ = split(around_disc(radius, 4), seen.sides(self.near - radius, self.far + radius))
        sides = seen.sides(self.near + radius, self.far - radius)
        stops_each = all(c > 0 and c * c > radius**2 * (a * a + b * b) for a, b, c in sides)
        return bool(reached) and meets_disc(reached, radius) and not stops_each

    def may_count(self, count: int) -> bool:
        """Whether some nearby ray may cross so many triangles.

        The edges cut the nearby rays into cells. A ray on an edge has the count of a cell beside it, so cells
        without area add nothing. The budget is the largest of any triangle in doubt.
        """
        radius = MARGIN + max((seen.budget for seen in self.around.values() if self.is_in_doubt(seen)), default=0)
        cells = [Cell(around_disc(radius, 4), 0, 0)]
        for seen in self.around.values():
            if seen.depth is not None and (seen.is_front or not self.culls):
                longest = seen.sides(self.near - radius, self.far + radius)
                shortest = seen.sides(self.near + radius, self.far - radius)
                cells = [part for cell in cells for part in divide(cell, shortest, longest)]
        return any(cell.least <= count <= cell.most and meets_disc(cell.polygon, radius) for cell in cells)


def divide(cell: Cell, surely: list[Exact], perhaps: list[Exact]) -> list[Cell]:
    """By one more triangle, which is surely crossed within some sides, and perhaps within others."""
    polygon, least, most = cell
    reached, missed = split(polygon, perhaps)
    crossed, doubtful = split(reached, surely)
    parts = [Cell(piece, least, most) for piece in missed] + [Cell(piece, least, most + 1) for piece in doubtful]
    return [part for part in [*parts, Cell(crossed, least + 1, most + 1)] if part.polygon]


def budget_of(values: Floats) -> float:
    largest = max(values.max(), -values.min(), 2.0**-126)
    return math.ldexp(BUDGET_ULPS, math.frexp(largest)[1] - 24)


def is_misplaced(depth: int, seen: Seen) -> bool:
    off_plane = seen.normal[2] * depth - seen.height
    depths = [z for _, _, z in seen.corners]
    slid = max(min(depths) - depth, depth - max(depths))
    return off_plane**2 > seen.budget**2 * dot(seen.normal, seen.normal) or slid > seen.budget + SLIDE * seen.longest_edge


def are_wrong(weights: list[float], seen: Seen) -> bool:
    if not all(map(math.isfinite, weights)):
        return True
    if seen.depth is None:
        return False
    errors = (
        abs(Fraction(weight) - Fraction(edge[2], seen.normal[2])) for weight, edge in zip(weights, seen.edges[1:], strict=True)
    )
    # A ray that moves across the triangle's width changes a weight by no more than 1.
    return any(error > SAME_WEIGHT and error * seen.width > seen.budget for error in errors)


def is_fault(view: View, hit: dict[str, str], is_shadow: bool) -> bool:
    """For one row of a hits file as `grade` writes it. A hit must number its triangle in the whole scene."""
    if hit.get("count"):
        return not view.may_count(int(hit["count"]))
    if hit.get("blocked") == "1":
        return all(map(view.stops_none, view.around.values()))
    if hit.get("blocked") == "0" or not (hit["primitive"] or hit["t"]):
        return view.stops_all(view.far)
    if not hit["primitive"].isdigit() or hit.get("instance"):
        return False
    number, t = int(hit["primitive"]), float(hit["t"])
    if not (math.isfinite(t) and view.ray.t_min <= t <= view.ray.t_max):
        return True
    seen, depth = view.see(number), view.depth_at(t)
    if is_shadow:
        return view.stops_none(seen)

    # At the true distance, any triangle that the ray all but hits is a right answer.
    closest = view.closest()
    leeway = abs(closest) * SAME_PLACE if closest is not None else 0
    is_placed = closest is not None and abs(depth - closest) <= leeway
    return (
        view.stops_none(seen, math.ceil(leeway) if is_placed else 0)
        or (not is_placed and is_misplaced(depth, seen))
        or (bool(hit.get("u")) and are_wrong([float(hit["u"]), float(hit["v"])], seen))
        or view.stops_all(depth if seen.depth is None else min(depth, math.floor(seen.depth)), apart_from=number)
    )


def read_scene(path: Path) -> Floats:
    lines = [line.split() for line in path.read_text().splitlines()]
    vertices = np.array([words[1:] for words in lines if words[0] == "v"], dtype=np.float64)
    return vertices[np.array([words[1:] for words in lines if words[0] == "f"], dtype=np.int64) - 1]


def question_of(folder: Path, check: str) -> tuple[str, str]:
    """The query and the culling."""
    if not (folder / "grade.json").exists():
        return "closest", "none"
    checks = {each["name"]: each for each in json.loads((folder / "grade.json").read_text())["checks"]}
    words = shlex.split(checks[check]["reproducer"]["command"])
    return words[words.index("--query") + 1], words[words.index("--cull") + 1]


def confirm_all(folder: Path, check: str) -> int:
    """How many answers in a check's reproducer are surely faults."""
    triangles = read_scene(folder / f"{check}.obj")
    query, cull = question_of(folder, check)
    rays, hits = (csv.DictReader((folder / f"{check}.{end}").read_text().splitlines()) for end in ("csv", "hits.csv"))
    confirmed = 0
    for row, hit in zip(rays, hits, strict=True):
        origin, direction = (np.array([float(row[vector + axis]) for axis in "xyz"]) for vector in "od")
        ray = Ray(origin, direction, float(row["t_min"]), float(row["t_max"]))
        confirmed += is_fault(View(ray, triangles, cull == "back"), hit, query == "shadow")
    return confirmed


if __name__ == "__main__":
    for name in sys.argv[2:]:
        print(f"{name}: {confirm_all(Path(sys.argv[1]), name)} confirmed")
