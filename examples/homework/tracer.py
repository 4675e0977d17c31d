"""Traces a ray file with the test in triangle.py, and writes a hits file. You need not change this.

python3 tracer.py ball.obj rays.csv hits.csv
raygauge judge --scene ball.obj --rays rays.csv --hits hits.csv --faults-only
"""

import csv
import sys
from pathlib import Path

from triangle import intersect
from vector import Vector


def read_triangles(path: Path) -> list[list[Vector]]:
    lines = [line.split() for line in path.read_text().splitlines()]
    vertices = [Vector(*map(float, words[1:])) for words in lines if words[:1] == ["v"]]
    return [[vertices[int(index) - 1] for index in words[1:]] for words in lines if words[:1] == ["f"]]


def main(scene: Path, rays: Path, hits: Path) -> None:
    triangles = read_triangles(scene)
    rows = ["ray,primitive,t,u,v"]
    for number, ray in enumerate(csv.DictReader(rays.read_text().splitlines())):
        origin = Vector(float(ray["ox"]), float(ray["oy"]), float(ray["oz"]))
        direction = Vector(float(ray["dx"]), float(ray["dy"]), float(ray["dz"]))
        nearest, answer = float(ray["t_max"]), "-1,,,"
        for primitive, (a, b, c) in enumerate(triangles):
            hit = intersect(origin, direction, a, b, c)
            if hit is not None and float(ray["t_min"]) <= hit[0] <= nearest:
                nearest, answer = hit[0], f"{primitive},{hit[0]},{hit[1]},{hit[2]}"
        rows.append(f"{number},{answer}")
    hits.write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit("usage: python3 tracer.py SCENE.obj RAYS.csv HITS.csv")
    main(*map(Path, sys.argv[1:]))
