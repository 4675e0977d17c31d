import json
import shlex
import sys
import traceback
from functools import partial

import numpy as np
import pytest
import raygauge
from helpers import ROOT, command, exact, lesson
from spheres import each_sphere
from with_embree import embree, embree_instances

PLAIN = ["front-faces", "back-faces", "closest"]


def test_a_right_function_passes_and_is_told_what_was_not_checked():
    grade = raygauge.grade(exact)
    grade.assert_passed()
    assert [(check.name, check.waived) for check in grade.checks if not check.passed] == [
        ("barycentrics", True),
        ("culling", True),
    ]
    assert "not checked" in str(grade)
    assert list(grade.to_pandas().name) == [check.name for check in grade.checks]


def test_a_part_that_a_function_has_is_not_waived():
    def ignores_cull(vertices, faces, rays, cull):
        return *exact(vertices, faces, rays), np.zeros(len(rays)), np.zeros(len(rays))

    def refuses(vertices, faces, rays):
        if rays[:, 6].any():
            raise NotImplementedError("it has no t_min")
        return exact(vertices, faces, rays)

    for tracer, check, status in (
        (ignores_cull, "culling", "faults"),
        (ignores_cull, "barycentrics", "faults"),
        (refuses, "t-min", "unsupported"),
    ):
        grade = raygauge.grade(tracer, only=check)
        assert (grade.passed, bool(grade), grade[check].status) == (False, False, status)
    assert raygauge.grade(refuses, only="t-min", waive=["t-min"]).passed


def test_a_function_gets_the_grade_of_the_kernel_that_it_calls():
    def outcomes(grade):
        return [(check.name, check.status, check.faults) for check in grade.checks]

    assert outcomes(raygauge.grade(lesson)) == outcomes(raygauge.grade(kernel="lesson", device="cpu"))


def test_a_failure_shows_the_bug_and_code_that_shows_it_again():
    grade = raygauge.grade(lesson, only=["edges", "vertices", "t-max"], out="grade")
    with pytest.raises(AssertionError) as failure:
        grade.assert_passed()
    check = grade["edges"]
    assert check.bug == "not-watertight"
    assert check.likely_bug in str(failure.value)
    assert all(line in str(failure.value) for line in check.reproducer.code.splitlines())
    names = {"raygauge": raygauge, "numpy": np}
    exec(check.reproducer.code, names)
    for scene, rays in (names["scene"], names["rays"]), (check.reproducer.scene, check.reproducer.rays):
        assert raygauge.judge(scene, rays, lesson(scene.vertices, scene.faces, rays, "closest", "none")).faults == 1
    with open("grade/grade.json") as file:
        again = json.load(file)["checks"][-2]["reproducer"]["command"]
    assert "1 fault" in command(*shlex.split(again)[1:])


def test_an_exception_keeps_its_traceback():
    def breaks_on_a_t_min(vertices, faces, rays):
        return exact(vertices, faces, rays) if not rays[:, 6].any() else 1 // 0

    grade = raygauge.grade(breaks_on_a_t_min, only=["t-min", "closest"])
    assert (grade["t-min"].status, grade["closest"].status) == ("failed", "passed")
    assert isinstance(grade["t-min"].error, ZeroDivisionError)
    assert "1 // 0" in str(grade)
    with pytest.raises(AssertionError) as failure:
        grade.assert_passed()
    assert failure.value.__cause__ is grade["t-min"].error

    def always_breaks(vertices, faces, rays):
        raise KeyError("lost")

    for call in raygauge.grade, lambda tracer: raygauge.sweep(tracers={"mine": tracer}, ray_count=9):
        with pytest.raises(KeyError, match="lost") as raised:
            call(always_breaks)
        assert traceback.extract_tb(raised.tb)[-1].name == "always_breaks"


class Tree:
    def build(self, points, triangles):
        self.scene = raygauge.Scene(points, triangles)

    def trace(self, rays):
        return raygauge.truth(self.scene, rays)


class BuiltWhenMade:
    def __init__(self, vertices, faces):
        self.arrays = vertices, faces

    def trace(self, rays):
        return exact(*self.arrays, rays)


def spoils_its_arguments(v, f, r, unused=None):
    answers = exact(v, f, r)
    v[:], f[:], r[:] = 0, 0, 0
    return answers


FORMS = {
    "object": Tree(),
    "class": BuiltWhenMade,
    "closure": lambda vertices, faces: partial(exact, vertices, faces),
    "any arguments": lambda *arrays: exact(*arrays),
    "one table": lambda v, f, r: np.column_stack(exact(v, f, r)),
    "list of rows": lambda v, f, r: list(zip(*exact(v, f, r), strict=True)),
    "distances": lambda v, f, r: exact(v, f, r)[1],
    "dict": lambda v, f, r: dict(zip(["primitive", "t"], exact(v, f, r), strict=True)),
    "misses as u32": lambda v, f, r: (exact(v, f, r)[0].astype(np.uint32), exact(v, f, r)[1]),
    "rays by name": lambda vertices, faces, unused=0, *, rays: exact(vertices, faces, rays),
    "spoiler": spoils_its_arguments,
}


@pytest.mark.parametrize("tracer", FORMS.values(), ids=FORMS)
def test_every_form_of_a_tracer(tracer):
    assert [check.passed for check in raygauge.grade(tracer, only=[*PLAIN, "shadows"]).checks] == [True] * 4


@pytest.mark.parametrize(
    ("tracer", "error", "message"),
    [
        (lambda v, f, r: None, ValueError, "it is a NoneType"),
        (lambda v, f, r: exact(v, f, r)[0], ValueError, "may be primitives"),
        (lambda v, f, r: exact(v, f, r)[::-1], ValueError, "primitive: row 0"),
        (lambda v, f, r: exact(v, f, r[1:]), ValueError, "rows, but there are"),
        (lambda v, f, r: list(exact(v, f, r)), ValueError, "go in a tuple"),
        (lambda v, f, r: {"t_hit": exact(v, f, r)[1]}, ValueError, "unknown part of a hit `t_hit`"),
        (lambda v, f, r: {"t": exact(v, f, r)[1], "trace_ms": -1}, ValueError, "trace_ms is -1"),
        (lambda scene, rays: None, TypeError, r"takes \(scene, rays\), but a tracer is"),
        (lambda vertices, faces: None, TypeError, "returned a NoneType"),
        (Tree, TypeError, "but a tracer is"),
        (3, TypeError, "but a tracer is"),
    ],
)
def test_a_tracer_that_answers_nonsense_is_told_why(tracer, error, message):
    with pytest.raises(error, match=message):
        raygauge.grade(tracer)


def test_spheres_instances_and_counts_have_their_checks():
    def counts(vertices, faces, rays):
        return raygauge.truth(raygauge.Scene(vertices, faces), rays, query="crossings").count

    for grade, prefix in [
        (raygauge.grade(each_sphere), "sphere-"),
        (raygauge.grade(each_sphere, query="crossings"), "count-"),
        (raygauge.grade(counts, query="crossings"), "count-"),
    ]:
        grade.assert_passed()
        assert any(check.passed and check.name.startswith(prefix) for check in grade.checks)
    plain, instanced = (
        {check.name: check.status for check in raygauge.grade(tracer).checks}
        for tracer in (embree, partial(embree_instances, robust=True))
    )
    assert sorted(instanced[name] for name in instanced.keys() - plain.keys()) == ["passed"] * 5 + ["unsupported"]
    assert instanced["mirrored-culling"] == "unsupported"


@pytest.mark.parametrize("query", [{}, {"query": "crossings"}], ids=str)
def test_an_adapter_gives_one_grade_both_ways_in(query):
    def outcomes(grade):
        return [(check.name, check.status, check.faults, check.rounding, check.bug) for check in grade.checks]

    only = ["count-several", "tied-edges"] if query else [*PLAIN, "barycentrics", "shadows", "t-min", "edges", "vertices"]
    script = shlex.join([sys.executable, str(ROOT / "examples/adapters/with_embree.py")])
    program = f"embree={script} {{vertices.npy}} {{faces.npy}} {{rays.npy}} {{hits.npy}} {{query}}"
    direct = raygauge.grade(embree, only=only, **query)
    assert outcomes(direct) == outcomes(raygauge.grade(program, only=only, **query))
    assert {check.status for check in direct.checks} == {"passed", "faults"}


def test_cull_may_be_used_as_a_flag():
    def with_default(vertices, faces, rays, cull=False):
        return lesson(vertices, faces, rays, "closest", "back" if cull is True else "none")

    def without(vertices, faces, rays, cull):
        return with_default(vertices, faces, rays, bool(cull))

    for tracer in with_default, without:
        assert all(raygauge.grade(tracer, only=["back-faces", "culling"]).checks)


def test_a_check_that_is_named_must_be_made():
    grade = raygauge.grade(exact, only=["barycentrics", "culling"])
    assert not grade
    assert not any(grade.checks)


def test_a_decorator_that_may_hide_parameters_does_not_pass_their_checks():
    grade = raygauge.grade(lambda *arrays, **named: exact(*arrays, **named))
    unmet = [check for check in grade.checks if not check.passed and not check.waived]
    assert sorted(check.name for check in unmet) == ["culling", "shadows"]
    assert all("functools.wraps" in check.reason for check in unmet)


def test_the_index_of_an_infinite_distance_is_named():
    def by_argmin(vertices, faces, rays):
        primitive, t = exact(vertices, faces, rays)
        return np.maximum(primitive, 0), t

    assert raygauge.grade(by_argmin, only="misses")["misses"].bug == "miss-as-hit"


def test_a_fault_that_needs_its_batch_keeps_it():
    def one_t_max_for_all(vertices, faces, rays):
        return exact(vertices, faces, np.c_[rays[:, :7], np.full(len(rays), rays[:, 7].max())])

    case = raygauge.grade(one_t_max_for_all, only="t-max")["t-max"].reproducer
    assert "Alone it did not show this fault" in case.code
    assert raygauge.judge(case.scene, case.rays, one_t_max_for_all(case.scene.vertices, case.scene.faces, case.rays)).faults > 0
