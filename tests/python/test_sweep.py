import json
import shutil
import time
from functools import cache
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas
import pytest
import raygauge
from helpers import REPORTED, ROOT, command, exact, lesson

SMALL = {"ray_count": 1000, "device": "cpu", "timing": False}


def manifest(folder):
    return json.loads((Path(folder) / "manifest.json").read_text())


def test_a_sweep_writes_the_commands_folder_and_prints_its_findings():
    mesh = REPORTED / "ball_floor.obj"
    flags = ["--scale", "1e-4..1:5", "--epsilon", "0,1e-7", "--ray-count", 1000, "--device", "cpu", "--no-timing"]
    printed = command("sweep", "--scene", mesh, *flags, "--out", "out")
    Path("out").rename("theirs")
    results = raygauge.sweep(
        scene=raygauge.Scene.load(mesh), scale=np.logspace(-4, 0, 5).round(4), epsilon=(0, 1e-7), out="out", **SMALL
    )
    assert f"{results}\n" == printed
    files = [{path.relative_to(folder) for path in Path(folder).rglob("*")} for folder in ("out", "theirs")]
    assert files[0] == files[1]
    ours, theirs = (pandas.read_csv(f"{folder}/results.csv").drop(columns="truth_ms") for folder in ("out", "theirs"))
    pandas.testing.assert_frame_equal(ours, theirs)
    assert list(results.to_pandas().false_rejections) == list(theirs.false_rejections)
    ours, theirs = manifest("out"), manifest("theirs")
    assert [ours[key] for key in ("plan", "inputs", "build")] == [theirs[key] for key in ("plan", "inputs", "build")]
    assert ours["command"].startswith("raygauge.sweep(scene=<Scene ball_floor.obj")
    assert theirs["command"].startswith("raygauge sweep --scene")
    assert f"{results.charts['loss-by-scale'].svg}\n" in Path("out/charts/loss-by-scale.svg").read_text()


def test_arrays_are_swept_as_files_are_and_never_pass_for_others(ball):
    rays = raygauge.rays(ball, "inside", 500)
    scene = raygauge.Scene(ball.vertices, ball.faces, name="icosphere")
    given = {"scale": [1e-4, 1], "device": "cpu", "timing": False, "out": "out"}
    rows = raygauge.sweep(scene=scene, rays=rays, **given).rows
    assert [(row["triangles"], row["true_hits"], row["false_rejections"]) for row in rows] == [(80, 500, 500), (80, 500, 0)]
    assert "an array" in command("explain", "--from", "out", "--row", 0, status=2)
    other = raygauge.Scene(ball.vertices * 2, ball.faces, name="icosphere")
    for changed in {"scene": other, "rays": rays}, {"scene": scene, "rays": rays[::-1]}:
        with pytest.raises(ValueError, match="input file"):
            raygauge.sweep(**changed, **given)
    with pytest.raises(ValueError, match="two are called"):
        raygauge.sweep(scene=[scene, other])


def test_a_scene_is_swept_as_it_was_loaded(ball):
    shutil.copy(REPORTED / "cube.obj", "cube.obj")
    cube = raygauge.Scene.load("cube.obj")
    Path("cube.obj").unlink()
    rows = raygauge.sweep(scene=[cube, ball, raygauge.Scene.from_spheres([[0, 0, 0, 1]])], **SMALL).rows
    assert [(row["triangles"], row["sphere_test"]) for row in rows] == [(12, None), (80, None), (1, "lesson")]


def test_a_function_has_the_rows_of_the_kernel_that_it_calls():
    rows = raygauge.sweep(tracers={"mine": lesson}, tracer="exhaustive", scale=[1e-3, 1], rays="edges", **SMALL).to_pandas()
    ours, mine = (rows[rows.tracer == name].false_rejections.tolist() for name in ("exhaustive", "mine"))
    assert ours == mine
    assert ours[0] == 1000 > ours[1] > 0


def test_only_a_tracer_that_builds_apart_is_timed(capsys):
    def slow_to_build(vertices, faces):
        time.sleep(0.2)
        scene = raygauge.Scene(vertices, faces)
        return lambda rays: {"t": raygauge.truth(scene, rays).t, "device": "cpu", "threads": 3}

    whole, apart = raygauge.sweep(
        tracers={"whole": exact, "apart": slow_to_build}, ray_count=200, triangles=80, max_time=0.01
    ).rows
    assert (whole["time_ms"], whole["prepare_ms"], whole["faults"]) == (None, None, 0)
    assert "`whole` is not timed" in capsys.readouterr().err
    assert apart["prepare_ms"] >= 200
    assert apart["samples"] >= 3
    assert (apart["stated_device"], apart["threads"]) == ("cpu", 3)


def test_a_build_that_waits_for_the_first_ray_is_counted():
    def lazy(vertices, faces):
        scene = cache(lambda: (time.sleep(0.2), raygauge.Scene(vertices, faces))[1])
        return lambda rays: raygauge.truth(scene(), rays)

    (row,) = raygauge.sweep(tracers={"lazy": lazy}, ray_count=200, triangles=80, max_time=0.01).rows
    assert row["prepare_ms"] > 100


def test_a_time_that_cannot_be_true_is_refused():
    def boasts(vertices, faces):
        return lambda rays: {"t": exact(vertices, faces, rays)[1], "trace_ms": 1e6}

    (row,) = raygauge.sweep(tracers={"mine": boasts}, ray_count=200, triangles=80, max_time=0.01).rows
    assert (row["stopped"], row["time_ms"]) == ("refused", None)


def test_a_changed_function_is_measured_afresh_and_a_failure_loses_no_row():
    def fails_when_small(vertices, faces, rays):
        assert vertices.max() > 0.5, "too small"
        return exact(vertices, faces, rays)

    given = {"scale": [1e-3, 1], "ray_count": 500, "timing": False, "out": "out"}
    assert raygauge.sweep(tracers={"mine": lesson}, **given).rows[0]["false_rejections"] > 0
    with pytest.raises(AssertionError, match="too small"):
        raygauge.sweep(tracers={"mine": fails_when_small}, **given)
    assert [row["status"] for row in raygauge.Results("out").rows] == ["failed", "ok"]
    assert raygauge.Results("out/earlier/1").rows[0]["false_rejections"] > 0


@pytest.mark.parametrize("release", ["1", "86efc69"])
def test_saved_results_open(release):
    folder = ROOT / "tests/saved" / release
    results, saved = raygauge.Results(folder), pandas.read_csv(folder / "results.csv")
    for column in "scale", "false_rejections", "time_ms":
        np.testing.assert_allclose(results.to_pandas()[column].astype(float), saved[column], rtol=1e-12)
    assert results.findings[0].split(". ")[0] in str(results)
    assert results._repr_html_().count("<img") == len(results.charts) > 0


def test_names_stay_text_in_a_notebook_and_in_pandas(ball):
    name = "=<script>alert(1)</script>"
    scene = raygauge.Scene(ball.vertices, ball.faces, name=name)
    results = raygauge.sweep(scene=[scene, ball], out="out", **SMALL)
    assert results.rows[0]["scene"] == f"{name} (arrays)"
    assert f"'{name}" in Path("out/results.csv").read_text()
    found = raygauge.judge(scene, "inside", t=[0.5, np.inf], ray_count=2)
    for shown in results, found, raygauge.audit(scene, ray_count=500, max_loss="5%", device="cpu"):
        assert "&lt;script&gt;" in shown._repr_html_()
        assert "<script" not in shown._repr_html_()


def test_the_notebook_runs():
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns("crates", "node_modules"))
    notebook = nbformat.read("examples/notebook.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": "examples"}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/svg+xml" in data for data in shown)
    assert any("not watertight" in data.get("text/html", "") for data in shown)


def test_the_examples_of_the_manual_run(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples/adapters")
    shutil.copy(ROOT / "examples/homework/ball.obj", "mesh.obj")
    blocks = [block.split("```")[0] for block in (ROOT / "docs/python.md").read_text().split("```python\n")[1:]]
    names = {}
    for block in blocks:
        exec(block, names)
    assert len(blocks) >= 4
    names["test_my_tracer"]()
