"""Arrays as users have them give the same result as clean ones, or an error that says where the flaw is."""

from collections import namedtuple

import numpy as np
import pandas
import pytest
import raygauge
from helpers import CORNERS, DOWN, FACE, command
from raygauge import Scene


def unaligned(array):
    return np.frombuffer(b"." + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


class Tensor:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


FORMS = {
    "list": np.ndarray.tolist,
    "by column": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=0)[::2],
    "backwards": lambda array: array[::-1].copy()[::-1],
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "f64": lambda array: array.astype(np.float64),
    "long double": lambda array: array.astype(np.longdouble),
    "objects": lambda array: array.astype(object),
    "unaligned": unaligned,
    "data frame": pandas.DataFrame,
    "tensor": Tensor,
    "nothing masked": np.ma.masked_array,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_verdicts(ball, form):
    rays = raygauge.rays(ball, "edges", 500)
    hits = raygauge.trace(ball, rays, device="cpu")
    clean = raygauge.judge(ball, rays, hits)
    found = raygauge.judge(Scene(form(ball.vertices), form(ball.faces)), form(rays), *map(form, hits))
    assert clean.faults > 0
    assert found.values == clean.values
    assert (found.verdict == clean.verdict).all()


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u4", "i8", "u8", "f2"])
def test_whole_numbers_of_every_size(kind):
    hits = raygauge.truth(Scene(np.array(CORNERS, kind) * 4, np.array(FACE, kind)), [DOWN])
    assert [column.item() for column in hits] == [0, 2, 1 / 16, 1 / 8]


def judge(*answers, **named):
    return raygauge.judge(Scene(CORNERS, FACE), [DOWN, DOWN], *answers, **named)


def truth(ray):
    return raygauge.truth(Scene(CORNERS, FACE), [[*DOWN, 0, 9][: len(ray)], ray])


IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]
FLAWS = [
    (lambda: Scene([*CORNERS, [0, np.nan, 0]], FACE), "vertices: row 3: NaN"),
    (lambda: Scene([*CORNERS, [0, 1e39, 0]], FACE), "vertices: row 3: 1e39"),
    (lambda: Scene(np.zeros((3, 2)), FACE), r"vertices: its shape is \[3, 2\]"),
    (lambda: Scene([[0, 0, 0], [1, 0]], FACE), "vertices: NumPy cannot"),
    (lambda: Scene(np.array(CORNERS, complex), FACE), "vertices: it is an array of complex"),
    (lambda: Scene(None, FACE), "vertices: it is a NoneType"),
    (lambda: Scene(CORNERS, [*FACE, [1, 2, 3]]), "faces: row 1: vertex 3 is out of range"),
    (lambda: Scene(CORNERS, [[0, 1, -1]]), "faces: row 0: vertex -1"),
    (lambda: Scene(CORNERS, [[0, 1, 2**32 + 2]]), "faces: row 0: vertex 4294967298"),
    (lambda: Scene(CORNERS, [[0, 1, 1.5]]), "faces: row 0: vertex 1.5"),
    (lambda: Scene(CORNERS, np.zeros((0, 3))), "faces: .* at least one row"),
    (lambda: Scene(CORNERS, FACE, [[0, 1, *IDENTITY], [-1, 1, *IDENTITY]]), "instances: row 1"),
    (lambda: Scene(CORNERS, FACE, [[0, 2, *IDENTITY]]), "instances: instance 0 has 2 faces"),
    (lambda: Scene(CORNERS, FACE, [[0, 1, *[0] * 12]]), "instances: the matrix of instance 0"),
    (lambda: Scene.from_spheres([[0, 0, 0, 1], [0, 0, 0, -1]]), "spheres: row 1: the radius"),
    (lambda: Scene.load("missing.ply"), "missing.ply"),
    (lambda: truth([0, 0, np.nan, 0, 0, 1]), "rays: row 1: oz is NaN"),
    (lambda: truth([0, 0, 0, 0, 0, 0]), "rays: row 1: the direction is zero"),
    (lambda: truth([0, 0, 0, 0, 0, 1e-60]), "rays: row 1: f32 cannot hold"),
    (lambda: truth([*DOWN, 2, 1]), "rays: row 1: t_min 2.0 is above"),
    (lambda: truth([*DOWN, 0, np.nan]), "rays: row 1: t_max is NaN"),
    (lambda: truth([*DOWN, 0]), r"rays: its shape is \[2, 7\]"),
    (lambda: judge([0, 1], [2, 2]), "primitive: row 1: 1 is no primitive"),
    (lambda: judge([0, np.nan], [2, 2]), "primitive: row 1: NaN"),
    (lambda: judge([0, None], [2, 2]), "primitive: row 1: NaN"),
    (lambda: judge([True, False], [2, 2]), "primitive holds Booleans"),
    (lambda: judge(np.ma.masked_array([0, 0], [False, True]), [2, 2]), "primitive: row 1: it is masked"),
    (lambda: judge([0, 0], [2]), "t has 1 rows, but there are 2 rays"),
    (lambda: judge([0, 0]), "t is needed too"),
    (lambda: judge([0, 0], [2, 2], [0.25, 0.25]), "v is needed too"),
    (lambda: judge([0, 0], [2, 2], np.zeros((2, 2))), "u: each row has 2 numbers"),
    (lambda: judge([0, 0], [2, 2], instance=[0, 1]), "instance: row 1"),
    (lambda: judge(count=[1, -1]), "count: row 1: -1"),
    (lambda: judge([0, 0], [2, 2], query="crossings"), "one count for each ray"),
    (lambda: judge(blocked=[1, 2]), "blocked: row 1: 2"),
    (lambda: judge(), "there are no answers"),
    (lambda: raygauge.rays("soup", count=2**39), "GiB of memory"),
    (lambda: raygauge.sweep(scale=[]), "scale: the list is empty"),
    (lambda: judge([0, 0], [2, 2], cull=True), "cull: it needs a value"),
    (lambda: judge(np.array([2.0, 2.0])), "t is needed"),
    (lambda: raygauge.sweep(scene=[]), "scene: the list is empty"),
    (lambda: raygauge.sweep(scale=[1, np.nan]), "scale: `nan`"),
    (lambda: raygauge.grade(kernel="lesson", waive="edge"), "did you mean `edges`"),
]


@pytest.mark.parametrize(("call", "message"), FLAWS, ids=[message for _, message in FLAWS])
def test_a_flaw_is_a_value_error_that_names_its_place(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_keyword_that_would_be_ignored_is_refused(ball):
    with pytest.raises(TypeError, match="did you mean `epsilon`"):
        raygauge.trace(ball, [DOWN], epsilom=0)
    with pytest.raises(TypeError, match="`scale`"):
        raygauge.truth(ball, [DOWN], scale=2)
    with pytest.raises(TypeError, match="`check`"):
        raygauge.sweep(check=True)
    with pytest.raises(ValueError, match="would be ignored"):
        raygauge.truth(ball, [DOWN], seed=3)


def test_a_scene_keeps_its_own_copy():
    corners = np.array(CORNERS, float)
    scene = Scene(corners, FACE)
    corners += 9
    assert raygauge.truth(scene, [DOWN]).primitive == [0]
    with pytest.raises(ValueError, match="read-only"):
        scene.vertices[0] = 1


@pytest.mark.parametrize("form", [FORMS[name] for name in ["by column", "big-endian", "f64"]])
def test_the_command_reads_what_numpy_saves_and_numpy_what_it_writes(ball, form):
    scene = ["--scene", "icosphere", "--triangles", 80]
    command("rays", *scene, "--rays", "edges", "--ray-count", 500, "--out", "ours.npy")
    rays = np.load("ours.npy")
    assert rays.dtype == np.float32
    assert rays.tobytes() == raygauge.rays(ball, "edges", 500).tobytes()
    hits = raygauge.trace(ball, rays, device="cpu")
    np.save("rays.npy", form(rays))
    np.save("hits.npy", form(np.column_stack(list(hits))))
    printed = command("judge", *scene, "--rays", "rays.npy", "--hits", "hits.npy")
    assert printed == f"{raygauge.judge(ball, rays, hits)}\n"


def test_named_columns_go_by_their_names(ball):
    rays = raygauge.rays(ball, count=300)
    hits = raygauge.truth(ball, rays)
    frame = pandas.DataFrame(rays, columns=["ox", "oy", "oz", "dx", "dy", "dz", "t_min", "t_max"])
    assert raygauge.judge(ball, frame[frame.columns[::-1]], hits.to_pandas()[["v", "u", "t", "primitive"]]).passed
    assert raygauge.judge(ball, rays, namedtuple("Found", "t primitive")(hits.t, hits.primitive)).passed
    with pytest.raises(ValueError, match="rays: its columns are ox, oy, oz, dx, dy, dz, t_max, but"):
        raygauge.truth(ball, frame.drop(columns="t_min"))


def test_rays_in_the_order_of_embree_are_refused_and_no_others(ball):
    np.save("rays.npy", raygauge.rays(ball, count=300)[:, [0, 1, 2, 6, 3, 4, 5, 7]])
    for rays in "rays.npy", np.load("rays.npy"):
        with pytest.raises(ValueError, match="t_min seems to be the fourth"):
            raygauge.truth(ball, rays)
    for ray in [*DOWN, -1, 9], [0, 0, 0, 1, 1, 0, 0, 9], [0, 0, 0, 1, 0, 0, -1, 9]:
        assert len(raygauge.truth(ball, [ray]).t) == 1
