import json

import numpy as np
import pytest
import raygauge
from helpers import CORNERS, DOWN, FACE, REPORTED, ROOT, columns_of, command, ray_array, rows_of
from raygauge import Scene


@pytest.mark.parametrize("case", rows_of(ROOT / "tests/cases/expected.csv"), ids=lambda case: case["case"])
def test_the_truth_of_the_known_cases(case):
    stem = ROOT / "tests/cases" / case["case"]
    hits = raygauge.truth(stem.with_suffix(".obj"), stem.with_suffix(".csv"))
    assert str(hits.primitive.item()) in (case["true_primitives"].replace(";", " ").split() or ["-1"])
    assert hits.t.item() == pytest.approx(float(case["true_t"] or "inf"), rel=1e-15)


@pytest.mark.parametrize("case", ["pebble", "far_f64", "tilted_grid", "nan_distance", "wrong_barycentrics", "box_flat"])
def test_arrays_are_judged_as_their_files_are(case):
    mesh, rays, hits = (REPORTED / f"{case}.{ending}" for ending in ["obj", "csv", "hits.csv"])
    lines = [line.split() for line in mesh.read_text().splitlines()]
    vertices, faces = (np.array([line[1:] for line in lines if line[:1] == [kind]], float) for kind in "vf")
    columns = columns_of(hits)
    answers = {name: columns.get(name) for name in "tuv"} | {"primitive": np.nan_to_num(columns["primitive"], nan=-1)}
    found = raygauge.judge(Scene(vertices, faces - 1), ray_array(rays), **answers)
    expected = json.loads(command("judge", "--scene", mesh, "--rays", rays, "--hits", hits, "--json", "--out", "rows.csv"))
    assert found.values | {"failures": []} == expected
    assert (found.values["precision"] == "f64") == (case == "far_f64")
    for name in "verdict", "severity", "cause":
        assert list(getattr(found, name)) == [row[name] for row in rows_of("rows.csv")]


def test_faults_and_their_diagnosis(ball):
    rays = raygauge.rays(ball, "inside", 2000)
    found = raygauge.judge(ball, rays, *raygauge.trace(ball, rays, epsilon=0.27, device="cpu"))
    assert 0 < found.faults == (found.severity == "fault").sum() == (found.verdict == "false_rejection").sum()
    assert found.diagnosis
    assert found.diagnosis in str(found)
    assert not found
    assert found.to_pandas().verdict.value_counts()["agree"] == found.values["agree"]
    assert raygauge.judge(ball, rays, raygauge.truth(ball, rays)).passed


def test_rays_that_hit_nothing_pass_nothing():
    found = raygauge.judge(Scene(CORNERS, FACE), [[5, 5, 1, 0, 0, -1]], [-1], [0])
    assert (found.faults, found.passed) == (0, False)
    assert "warning" in str(found)


def test_weights_follow_the_faces_that_the_tracer_had():
    scene, rays = Scene.load(REPORTED / "mirrored.gltf"), ray_array(REPORTED / "mirrored.csv")
    as_traced = raygauge.truth(Scene(scene.vertices, scene.faces), rays)
    assert raygauge.judge(scene, rays, as_traced).faults == 0
    swapped = raygauge.judge(scene, rays, as_traced.primitive, as_traced.t, as_traced.v, as_traced.u)
    assert swapped.faults > 0
    assert "give `instance` too" in str(swapped)
    mirror = Scene(CORNERS, FACE, [[0, 1, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]])
    for again in mirror, Scene(*mirror.meshes):
        faults = [
            raygauge.judge(again, [[-0.25, *DOWN[1:]]], [0], [2], [u], [0.75 - u], instance=[0]).faults for u in (0.25, 0.5)
        ]
        assert faults == [0, 1]
    columns = columns_of(REPORTED / "mirrored_instances.hits.csv")
    assert raygauge.judge(scene, rays, **{name: column for name, column in columns.items() if name != "ray"}).faults == 0


def test_shadows_distances_and_culling():
    scene, rays = Scene(CORNERS, FACE), [DOWN, [0.25, 0.5, -2, 0, 0, 1]]
    assert list(raygauge.judge(scene, rays, blocked=[True, False]).verdict) == ["agree", "false_rejection"]
    assert list(raygauge.judge(scene, rays, t=[2, np.inf], cull="back").verdict) == ["agree", "agree"]
    assert list(raygauge.truth(scene, rays, cull="back").primitive) == [0, -1]


def test_crossings():
    cube, rays = Scene.load(REPORTED / "cube.obj"), ray_array(REPORTED / "cube.csv")
    assert list(raygauge.truth(cube, rays, query="crossings").count) == [1, 1, 1, 2, 2, 1]
    assert list(raygauge.trace(cube, rays, query="crossings", kernel="exact", device="cpu").count) == [1, 1, 1, 2, 2, 1]
    assert raygauge.judge(cube, rays, count=columns_of(REPORTED / "cube_double.hits.csv")["count"]).faults == 5


def test_spheres():
    scene, ray = Scene.from_spheres([[9, 9, 9, 1], [0, 0, 0, 2]]), [[0, 0, 5, 0, 0, -1]]
    for hits in raygauge.truth(scene, ray), raygauge.trace(scene, ray, sphere_test="stable", device="cpu"):
        assert (hits.primitive, hits.t, np.isnan(hits.u)) == (1, 3, True)
        assert raygauge.judge(scene, ray, hits).faults == 0
    assert [raygauge.judge(scene, ray, [1], [3], normal=[[0, 0, length]]).faults for length in (1, 2)] == [0, 1]


def test_rays_that_leave_a_surface_have_their_acne_counted(ball):
    settings = {"ray_count": 1000, "bias": 0}
    hits = raygauge.trace(ball, "bounce", device="cpu", **settings)
    assert raygauge.judge(ball, "bounce", hits, **settings).values["self_hits"] > 100


@pytest.mark.parametrize("how", [{"device": "auto"}, {"device": "cpu"}, {"tracer": "cpu-tree"}], ids=str)
@pytest.mark.parametrize("query", ["closest", "shadow", "crossings"])
def test_our_tracers_are_right_on_plain_rays(ball, how, query):
    rays = raygauge.rays(ball, count=1000)
    found = raygauge.judge(ball, rays, raygauge.trace(ball, rays, query=query, **how), query=query)
    assert found.passed
    assert found.values["true_hits"] > 100


def test_an_audit_says_what_the_command_does():
    mesh = REPORTED / "t_junction_seam.obj"
    found = raygauge.audit(mesh, ray_count=2000, max_loss="1%", device="cpu")
    expected = json.loads(command("audit", mesh, "--ray-count", 2000, "--max-loss", "1%", "--device", "cpu", "--json"))[0]
    for name in "failures", "largest_epsilon", "smallest_scale", "seams", "recommended_kernel":
        assert found.values[name] == expected[name]
    assert not found.passed
    assert expected["findings"][0]["claim"] in str(found)
    assert found.to_pandas()["seams.count"].item() == expected["seams"]["count"]


def test_answers_are_judged_for_the_question_that_they_answer():
    scene = Scene.load("soup", 500)
    rays = raygauge.rays(scene, count=2000)
    for question in {"query": "shadow"}, {"cull": "back"}:
        hits = raygauge.trace(scene, rays, kernel="exact", device="cpu", **question)
        assert raygauge.judge(scene, rays, hits).faults == 0 < raygauge.judge(scene, rays, *hits).faults
    primitive, t, _, _ = raygauge.truth(scene, rays)
    assert raygauge.judge(scene, rays, primitive, 2 * t, blocked=primitive >= 0).faults == (primitive >= 0).sum()


def test_misses_alone_say_nothing_of_the_precision():
    found = raygauge.judge(Scene(np.array(CORNERS) / 3, FACE), [[5, 5, 1, 0, 0, -1]], [-1], [0])
    assert found.values["precision"] == "f32"
