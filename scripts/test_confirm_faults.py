"""Each kind of fault that confirm_faults.py knows, beside the nearest answer that it must not confirm."""

import unittest

import numpy as np
from confirm_faults import Floats, Ray, View, is_fault

# Triangles 0 and 1 are a square at z = 0 whose front faces up, and 2 lies under it.
A, B, C, D = [0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]
SCENE = np.array([[A, B, C], [A, C, D], [[0, 0, -1], [1, 0, -1], [1, 1, -1]]], dtype=np.float64)
BUDGET = 2.0**-19
MISS, BLOCKED, CLEAR = {"primitive": "", "t": ""}, {"blocked": "1"}, {"blocked": "0"}


def hit(primitive: int, t: float, *weights: float) -> dict[str, str]:
    return dict(zip(["primitive", "t", "u", "v"], map(str, [primitive, t, *weights]), strict=False))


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


def unconfirmed(x: float, y: float, t_min: float = 0, t_max: float = 9, scene: Floats = SCENE, culls: bool = False) -> list[int]:
    """The counts that are not called faults, for a ray from (x, y, 1) straight down."""
    view = View(Ray(np.array([x, y, 1.0]), np.array([0.0, 0.0, -1.0]), t_min, t_max), scene, culls)
    return [count for count in range(8) if not is_fault(view, {"count": str(count)}, False)]


class Counts(unittest.TestCase):
    def test_a_plain_ray_has_one_count(self) -> None:
        self.assertEqual([unconfirmed(0.75, 0.25), unconfirmed(0.25, 0.75), unconfirmed(2, 2)], [[2], [1], [0]])

    def test_a_shared_edge_counts_once(self) -> None:
        self.assertEqual(unconfirmed(0.5, 0.5, scene=SCENE[:2]), [1])
        self.assertEqual(unconfirmed(0.5, 0.5), [1, 2])

    def test_one_shift_serves_the_whole_ray(self) -> None:
        self.assertEqual(unconfirmed(0.5, 0), [0, 2])

    def test_rounding_is_not_confirmed(self) -> None:
        self.assertEqual([unconfirmed(0.5, share * BUDGET) for share in (0.99, 1.01)], [[0, 2], [2]])
        self.assertEqual([unconfirmed(0.5, share * BUDGET) for share in (-0.99, -1.01)], [[0, 2], [0]])

    def test_the_nearby_rays_are_a_disc(self) -> None:
        self.assertEqual([unconfirmed(1 + share * BUDGET, -share * BUDGET) for share in (0.7, 0.71)], [[0, 2], [0]])

    def test_the_ends_of_the_interval_may_move(self) -> None:
        self.assertEqual([unconfirmed(0.75, 0.25, t_max=2 - share * BUDGET) for share in (1, 1.01)], [[1, 2], [1]])
        self.assertEqual([unconfirmed(0.75, 0.25, t_min=1 - share * BUDGET) for share in (0.99, 1.01)], [[1, 2], [2]])

    def test_equal_triangles_each_count_and_one_along_the_ray_never_does(self) -> None:
        self.assertEqual(unconfirmed(0.75, 0.25, scene=SCENE[[0, 0, 0]]), [3])
        self.assertEqual(unconfirmed(0.75, 0, scene=np.array([[A, B, [1, 0, -1]]], dtype=np.float64)), [0])

    def test_only_a_triangle_in_doubt_lends_its_budget(self) -> None:
        def above_floor(left: float) -> list[int]:
            floor = [[left, -64, -2], [64, 0, -2], [left, 64, -2]]
            return unconfirmed(0.75, 4 * BUDGET, scene=np.array([SCENE[0], floor]))

        self.assertEqual([above_floor(-64), above_floor(0.75)], [[2], [0, 1, 2]])

    def test_culling(self) -> None:
        self.assertEqual(unconfirmed(0.75, 0.25, scene=np.array([[A, B, C], [A, C, B]], dtype=np.float64), culls=True), [1])
