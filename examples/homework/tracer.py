"""Runs a student's `intersect` on every ray and triangle that raygauge hands it. You need not change this.

raygauge grade --battery course --tracer 'mine=python3 tracer.py triangle.py {scene} {rays} {hits}'
"""

import csv
import runpy
import sys
from pathlib import Path

from vector import Ray, Vector


def read_triangles(path: Path) -> list[list[Vector]]:
    lines = [line.split() for line in path.read_text().splitlines()]
    vertices = [Vector(*map(float, words[1:])) for words in lines if words[:1] == ["v"]]
    return [[vertices[int(index) - 1] for index in words[1:]] for words in lines if words[:1] == ["f"]]


def main(submission: Path, scene: Path, rays: Path, hits: Path) -> None:
    intersect = runpy.run_path(str(submission))["intersect"]
    triangles = read_triangles(scene)
    rows = ["ray,primitive,t,u,v"]
    for number, row in enumerate(csv.DictReader(rays.read_text().splitlines())):
        ray = Ray(*(Vector(*(float(row[start + axis]) for axis in "xyz")) for start in "od"))
        t_max, answer = float(row["t_max"]), "-1,,,"
        for primitive, (a, b, c) in enumerate(triangles):
            hit = intersect(ray, a, b, c, float(row["t_min"]), t_max)
            if hit is not None:
                t_max, u, v = hit
                answer = f"{primitive},{t_max},{u},{v}"
        rows.append(f"{number},{answer}")
    hits.write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit("usage: python3 tracer.py TRIANGLE.py SCENE.obj RAYS.csv HITS.csv")
    main(*map(Path, sys.argv[1:]))
