use glam::DVec3;
use itertools::Itertools;
use rayon::prelude::*;

use super::glsl::prepared;
use super::marking::{Exam, Marking};
use super::model::Model;
use super::paper::{Paper, papers};
use super::reply::Reply;
use super::rubric::Rubric;
use super::slips::slips_of;
use super::submission::Form;
use crate::geometry::ray::Hit;
use crate::tracer::cpu::CpuTracer;
use crate::tracer::interface::Settings;

/// Only the places of hits count.
fn exam() -> Exam {
    let mut rubric = Rubric::default();
    for field in ["barycentrics", "position", "normal", "material"] {
        rubric.set(field, 0.0).unwrap();
    }
    Exam {
        papers: papers().unwrap(),
        rubric,
    }
}

fn of_distances(distances: impl Iterator<Item = Option<f64>>) -> Vec<Reply> {
    let hit = |t: Option<f64>| t.map_or(Hit::MISS, |t| Hit::at_distance(t as f32));
    distances.map(|t| Reply::of_hit(&hit(t))).collect()
}

fn charged(marking: &Marking) -> Vec<&'static str> {
    let names = marking.mistakes.iter().map(|found| found.name);
    names.filter(|name| !name.starts_with("no-")).collect()
}

#[test]
fn a_slip_costs_once_and_never_gets_another_slips_name() {
    let exam = exam();
    let count = slips_of(Form::Shader).len();
    let named = Vec::from_par_iter((0..count).into_par_iter().filter_map(|place| {
        let slip = slips_of(Form::Shader).swap_remove(place);
        let mut model = Model::RIGHT;
        (slip.make)(&mut model);
        let marking = exam.mark(Form::Shader, true, |paper| {
            Ok(of_distances(model.answers(paper)))
        });
        match charged(&marking)[..] {
            [name] if name == slip.mistake.name => return Some(name),
            // A wrong vector can leave too few hits to show which it is, and the least sizes change nothing here.
            ["never-hits" | "cannot-tell-hits" | "unknown"]
                if slip.mistake.name == "wrong-vector" => {}
            [] | ["open-edges"]
                if ["large-threshold", "fat-triangles", "thin-triangles"]
                    .contains(&slip.mistake.name) => {}
            ref other => panic!("slip {place}, {:?}, is taken for {other:?}", slip.mistake),
        }
        None
    }));
    let names = slips_of(Form::Shader)
        .into_iter()
        .map(|slip| slip.mistake.name);
    assert_eq!(
        named.into_iter().unique().collect_vec(),
        names.unique().collect_vec()
    );
}

#[test]
fn every_built_in_kernel_gets_full_marks() {
    let exam = Exam {
        rubric: Rubric::default(),
        ..exam()
    };
    for kernel in [
        "lesson",
        "lesson-f64",
        "relative",
        "watertight",
        "plucker",
        "baldwin-weber",
        "exact",
    ] {
        let settings = Settings {
            kernel: kernel.parse().unwrap(),
            ..Settings::default()
        };
        let marking = exam.mark(Form::Program, true, |paper| {
            paper.ask(&mut CpuTracer::default(), &settings)
        });
        assert_eq!(
            (marking.mark, &marking.mistakes[..]),
            (Some(100), &[][..]),
            "{kernel}"
        );
    }
}

#[test]
fn a_right_t_on_another_triangle_is_no_wrong_t() {
    let on_first = |paper: &Paper| {
        let hit = |t: Option<f64>| t.map_or(Hit::MISS, |t| Hit::without_weights(0, t as f32));
        Ok(Model::RIGHT
            .answers(paper)
            .map(|t| Reply::of_hit(&hit(t)))
            .collect())
    };
    assert_eq!(
        charged(&exam().mark(Form::Program, true, on_first)),
        ["wrong-number"]
    );
}

#[test]
fn nonsense_gets_no_more_than_an_attempt_does() {
    let exam = exam();
    let guesses: [fn(DVec3) -> Option<f64>; 3] = [
        |_| None,
        |_| Some(1.0),
        |direction| (direction.x > 0.0).then_some(3.9),
    ];
    for guess in guesses {
        let answer = |paper: &Paper| {
            Ok(of_distances(
                paper
                    .chunk
                    .rays
                    .iter()
                    .map(|ray| guess(ray.direction.into())),
            ))
        };
        let marks =
            [false, true].map(|is_attempt| exam.mark(Form::Function, is_attempt, answer).mark);
        assert_eq!(marks, [Some(0), Some(10)]);
    }
}

#[test]
fn every_kind_of_loop_is_bounded_and_keeps_its_lines() {
    let source =
        "for (int i = f(0), j; i < (2); i++) a; /* while (\n */ for (;\n;) do b; while(c(1));;";
    assert_eq!(
        prepared(source).replace("raygauge_goes_on()", "ON"),
        "for (int i = f(0), j; ON && ( i < (2)); i++) a; \n  for (; ON\n;) do b; while(ON && (c(1)));;"
    );
}
