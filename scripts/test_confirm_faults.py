"""Each kind of fault that confirm_faults.py knows, beside the nearest answer that it must not confirm."""

import unittest

import numpy as np
from confirm_faults import Ray, View, is_fault

# Triangles 0 and 1 are a square at z = 0 whose front faces up, and 2 lies under it.
A, B, C, D = [0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]
SCENE = np.array([[A, B, C], [A, C, D], [[0, 0, -1], [1, 0, -1], [1, 1, -1]]], dtype=np.float64)
BUDGET = 2.0**-19
MISS, BLOCKED, CLEAR = {"primitive": "", "t": ""}, {"blocked": "1"}, {"blocked": "0"}


def hit(primitive: int, t: float, *weights: float) -> dict[str, str]:
    return dict(zip(["primitive", "t", "u", "v"], map(str, [primitive, t, *weights])))


def confirms(
    answer: dict[str, str],
    x: float = 0.75,
    y: float = 0.25,
    z: float = 1,
    t_max: float = 9,
    culls: bool = False,
    is_shadow: bool = False,
) -> bool:
    """For a ray from (x, y, z) straight to the square."""
    ray = Ray(np.array([x, y, z], dtype=np.float64), np.array([0.0, 0.0, -z]), 0, t_max)
    return is_fault(View(ray, SCENE, culls), answer, is_shadow)


class Faults(unittest.TestCase):
    def only_first(self, *confirmed: bool) -> None:
        self.assertEqual(confirmed, (True, False))

    def test_a_crack_is_a_fault_and_an_outline_is_rounding(self) -> None:
        self.only_first(confirms(MISS, y=0.75), confirms(MISS, y=0))
        self.only_first(confirms(MISS, y=1.01 * BUDGET), confirms(MISS, y=0.99 * BUDGET))

    def test_a_hit_behind_another(self) -> None:
        self.only_first(confirms(hit(2, 2)), confirms(hit(0, 1)))

    def test_a_hit_beside_its_triangle(self) -> None:
        self.only_first(confirms(hit(0, 1), y=-1.01 * BUDGET), confirms(hit(0, 1), y=-0.99 * BUDGET))
        self.only_first(confirms(hit(1, 1)), confirms(hit(1, 1), y=0.75 - 4 * BUDGET))

    def test_a_wrong_distance(self) -> None:
        self.only_first(confirms(hit(0, 1 - 2**-15)), confirms(hit(0, 1 - 2**-17)))
        self.only_first(confirms(hit(0, np.nan)), confirms(hit(0, 1), t_max=1))

    def test_wrong_weights(self) -> None:
        self.only_first(confirms(hit(0, 1, 0.25, 0.5)), confirms(hit(0, 1, 0.5, 0.2505)))

    def test_culling(self) -> None:
        self.only_first(confirms(hit(0, 1), z=-0.5, culls=True), confirms(hit(0, 1), z=-0.5))
        self.only_first(confirms(MISS, culls=True), confirms(MISS, z=-0.5, culls=True))

    def test_shadows(self) -> None:
        self.only_first(confirms(CLEAR, t_max=1 + 2 * BUDGET), confirms(CLEAR, t_max=1 + BUDGET / 2))
        self.only_first(confirms(BLOCKED, t_max=1 - 2 * BUDGET), confirms(BLOCKED, t_max=1 - BUDGET / 2))
        self.only_first(confirms(hit(1, 1), is_shadow=True), confirms(hit(2, 2), is_shadow=True))
