use std::cell::Cell;
use std::rc::Rc;

use super::*;
use crate::results::writer::lock;
use crate::{Device, Hit, Ray, Row, Scene, Settings, Status, Timing};

fn small() -> Study {
    let axes = [
        ("triangles", "80"),
        ("ray_count", "3000"),
        ("scale", "1,0.0008"),
        ("device", "cpu"),
    ];
    axes.into_iter()
        .fold(Study::new("Small").timing(false), |study, (axis, list)| {
            study.axis(axis, list).unwrap()
        })
}

fn counts(results: &Results) -> Vec<Row> {
    results
        .rows
        .iter()
        .map(|row| Row {
            truth_ms: None,
            ..row.clone()
        })
        .collect()
}

/// The CPU tracer as a guest, with something done to its hits.
struct Guest<F>(Device, F);

impl<F: FnMut(&mut [Hit]) -> Result<()>> Tracer for Guest<F> {
    fn name(&self) -> String {
        "guest".into()
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.0.prepare(scene)
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let timing = self.0.trace(rays, settings, hits)?;
        self.1(hits).map(|()| timing)
    }
}

fn guest<F: FnMut(&mut [Hit]) -> Result<()>>(meddle: F) -> Guest<F> {
    Guest(Device::open("cpu").unwrap(), meddle)
}

#[test]
fn chunks_change_no_count() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut chunked = Prepared::new(small()).unwrap();
    chunked.bench.chunk_rays = 700;
    let chunked = chunked.run(folders[0].path(), &Default::default()).unwrap();
    assert_eq!(counts(&chunked), counts(&small().run(&folders[1]).unwrap()));
    let lossy = &chunked.rows[1];
    assert!(lossy.false_rejections > Some(100) && lossy.false_rejections < lossy.true_hits);
    assert_eq!(
        (lossy.rejected_determinant, lossy.predicted_determinant),
        (lossy.false_rejections, lossy.false_rejections)
    );
}

#[test]
fn a_sample_sums_its_chunks_and_only_exhaustive_rows_count_tests() {
    struct Metronome(Device);
    impl Tracer for Metronome {
        fn name(&self) -> String {
            "a microsecond a ray".into()
        }
        fn prepare(&mut self, scene: &Scene) -> Result<()> {
            self.0.prepare(scene)
        }
        fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
            Ok(self
                .0
                .trace(rays, settings, hits)?
                .on_device(Duration::from_micros(rays.len() as u64)))
        }
    }
    let study = small()
        .axis("scale", "1")
        .unwrap()
        .axis("query", "closest,shadow")
        .unwrap()
        .axis("loop", "tuned,screened")
        .unwrap();
    let study = study
        .timing(true)
        .max_time(Duration::ZERO)
        .tracer(Metronome(Device::open("cpu").unwrap()));
    let mut prepared = Prepared::new(study).unwrap();
    let folder = tempfile::tempdir().unwrap();
    prepared.bench.chunk_rays = 700;
    let results = prepared.run(folder.path(), &Default::default()).unwrap();

    let rates = |row: &Row| {
        [
            row.tests_per_second,
            row.pairs_screened_per_second,
            row.rays_per_second,
        ]
        .map(|rate| rate.is_some())
    };
    let only_rays = [false, false, true];
    assert_eq!(
        Vec::from_iter(results.rows.iter().map(rates)),
        [
            [true, false, true],
            [false, true, true],
            only_rays,
            only_rays,
            only_rays,
            only_rays
        ]
    );
    assert_eq!(
        (
            results.rows[2].time_ms,
            results.rows[2].samples,
            results.rows[2].epsilon
        ),
        (Some(3.0), Some(3), None)
    );
    assert_eq!(results.manifest.drift.unwrap().row, 0);
}

#[test]
fn a_failed_row_keeps_its_reason_and_is_retried() {
    let folder = tempfile::tempdir().unwrap();
    let calls = Rc::new(Cell::new(0));
    let run = || {
        let calls = calls.clone();
        let fails_once = move |_: &mut [Hit]| {
            if calls.replace(calls.get() + 1) == 0 {
                Err(Error::Failed("on fire".into()))
            } else {
                Ok(())
            }
        };
        small().tracer(guest(fails_once)).run(&folder).unwrap()
    };
    let first = run();
    assert_eq!(
        Vec::from_iter(first.rows.iter().map(|row| row.status)),
        [Status::Ok, Status::Failed, Status::Ok, Status::Ok]
    );
    assert_eq!(
        (first.rows[1].reason.as_str(), first.rows[1].agree),
        ("on fire", None)
    );
    assert!(first.check_no_row_failed().is_err());

    let second = run();
    assert_eq!((calls.get(), second.rows[1].agree), (3, Some(3000)));
    assert_eq!(second.rows[3], first.rows[3]);
    assert_eq!(
        second.rows[3].rejected_unnamed,
        second.rows[2].rejected_determinant
    );
}

#[test]
fn no_time_comes_from_output_that_was_not_judged() {
    let folder = tempfile::tempdir().unwrap();
    let mut calls = 0;
    let cheats_when_timed = move |hits: &mut [Hit]| {
        calls += 1;
        hits.iter_mut()
            .filter(|_| calls > 1)
            .for_each(|hit| *hit = Hit::MISS);
        Ok(())
    };
    let study = small()
        .timing(true)
        .max_time(Duration::ZERO)
        .tracer(guest(cheats_when_timed));
    let row = study.run(&folder).unwrap().rows.swap_remove(1);
    assert_eq!((row.status, row.time_ms), (Status::Failed, None));
    assert!(row.reason.contains("other hits"), "{}", row.reason);
}

#[test]
fn a_torn_last_line_is_measured_again() {
    let folder = tempfile::tempdir().unwrap();
    let whole = counts(&small().run(&folder).unwrap());
    let [rows, worst] = ["results.csv", "worst_rays.csv"].map(|name| folder.path().join(name));
    let [text, worst_text] = [&rows, &worst].map(|path| std::fs::read_to_string(path).unwrap());
    std::fs::write(&rows, &text[..text.len() - 20]).unwrap();
    assert_eq!(counts(&small().run(&folder).unwrap()), whole);
    assert_eq!(std::fs::read_to_string(&worst).unwrap(), worst_text);
}

#[test]
fn a_folder_is_never_mixed_into_or_shared() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = folder.path().join("mesh.obj");
    let out = folder.path().join("out");
    let run = |height: u32, seed: &str, overwrite| {
        std::fs::write(
            &mesh,
            format!("v 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n"),
        )
        .unwrap();
        small()
            .axis("scene", mesh.to_str().unwrap())?
            .axis("seed", seed)?
            .overwrite(overwrite)
            .run(&out)
    };
    let refusal = |outcome: Result<Results>| outcome.unwrap_err().to_string();
    let first = run(1, "0", false).unwrap();
    assert!(refusal(run(1, "1", false)).contains("another plan"));
    assert!(refusal(run(2, "0", false)).contains("another input file"));
    assert_eq!(Results::open(&out).unwrap().rows, first.rows);

    let held = lock(&out).unwrap();
    assert!(refusal(run(1, "0", true)).contains("another run"));
    held.unlock().unwrap();
    let mine = ["notes.txt", "charts/annotated.png"].map(|name| out.join(name));
    let stale = ["svg", "png", "pdf", "csv"].map(|end| out.join("charts/old").with_extension(end));
    mine.iter()
        .chain(&stale)
        .for_each(|path| std::fs::write(path, "").unwrap());
    assert_eq!(run(1, "1", true).unwrap().rows[0].seed, 1);
    assert!(mine.iter().all(|path| path.exists()) && !stale.iter().any(|path| path.exists()));

    std::fs::remove_file(out.join("manifest.json")).unwrap();
    assert!(refusal(run(1, "1", true)).contains("no result folder"));
}

#[test]
fn a_configuration_that_cannot_run_gets_a_row_and_the_rest_go_on() {
    let folder = tempfile::tempdir().unwrap();
    let study = small()
        .axis("scene", "soup")
        .unwrap()
        .axis("scale", "1e39,1")
        .unwrap()
        .axis("rays", "inside,random")
        .unwrap();
    let rows = study.run(&folder).unwrap().rows;
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row.status == Status::Ok)),
        [false, false, false, true]
    );
    assert!(rows[0].reason.contains("largest f32") && rows[2].reason.contains("closed"));
}
