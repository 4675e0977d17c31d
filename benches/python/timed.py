"""Prints the seconds of one call, for main.rs: `grade`, or `judge SCENE TRIANGLES RAYS LOSE_EVERY`."""

import sys
import time

import numpy as np
import raygauge


def grade() -> float:
    from with_embree import embree

    start = time.perf_counter()
    raygauge.grade(embree)
    return time.perf_counter() - start


def judge(source: str, triangles: int, count: int, lose_every: int) -> float:
    scene = raygauge.Scene.load(source, None if "." in source else triangles)
    rays = raygauge.rays(scene, "random", count)
    primitive, *rest = raygauge.truth(scene, rays)
    t, u, v = (column.astype(np.float32) for column in rest)
    if lose_every:
        primitive[::lose_every] = -1
    start = time.perf_counter()
    found = raygauge.judge(scene, rays, primitive, t, u, v)
    seconds = time.perf_counter() - start
    if bool(found.faults) != bool(lose_every):
        sys.exit(str(found))
    return seconds


print(grade() if sys.argv[1] == "grade" else judge(sys.argv[2], *map(int, sys.argv[3:])))
