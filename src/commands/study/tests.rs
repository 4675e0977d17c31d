use std::cell::Cell;
use std::rc::Rc;

use super::*;
use crate::results::row::Status;
use crate::results::writer::lock;
use crate::{Device, Hit, Ray, Row, Scene, Settings, Timing};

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

/// The CPU tracer as a user's, with something done to its hits.
struct Meddler<F>(Device, F);

impl<F: FnMut(&mut [Hit]) -> Result<()>> Tracer for Meddler<F> {
    fn name(&self) -> String {
        "meddler".into()
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.0.prepare(scene)
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let timing = self.0.trace(rays, settings, hits)?;
        self.1(hits).map(|()| timing)
    }
}

fn meddler<F: FnMut(&mut [Hit]) -> Result<()>>(meddle: F) -> Meddler<F> {
    Meddler(Device::open("cpu").unwrap(), meddle)
}

#[test]
fn lanes_change_no_count_and_no_worst_ray() {
    let device = crate::vulkan::tests::test_device().name();
    let study = || {
        small()
            .axis("device", &device)
            .unwrap()
            .axis("epsilon", "0,1e-7")
            .unwrap()
            .axis("rays", "edges,bounce")
            .unwrap()
    };
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut in_lanes = PreparedStudy::new(study()).unwrap();
    (in_lanes.measurer.lanes, in_lanes.measurer.chunk_rays) = (3, 200);
    let in_lanes = in_lanes
        .run(folders[0].path(), &Default::default())
        .unwrap();
    assert_eq!(
        counts(&in_lanes),
        counts(&study().run(&folders[1]).unwrap())
    );
    for file in ["worst_rays.csv", "determinants.csv"] {
        let [found, expected] = folders
            .each_ref()
            .map(|folder| std::fs::read_to_string(folder.path().join(file)).unwrap());
        assert!(found == expected && found.lines().count() > 10, "{file}");
    }
}

#[test]
fn nothing_runs_beside_a_timed_row() {
    for (is_timed, lanes) in [(false, 3), (true, 1)] {
        let mut prepared = PreparedStudy::new(small().timing(is_timed)).unwrap();
        prepared.measurer.lanes = 3;
        assert_eq!(prepared.measurer.lanes_for(&prepared.jobs[0]).0, lanes);
    }
}

#[test]
fn chunks_change_no_count() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut chunked = PreparedStudy::new(small()).unwrap();
    chunked.measurer.chunk_rays = 700;
    let chunked = chunked.run(folders[0].path(), &Default::default()).unwrap();
    assert_eq!(counts(&chunked), counts(&small().run(&folders[1]).unwrap()));
    let lossy = &chunked.rows[1];
    assert!(lossy.false_rejections > Some(100) && lossy.false_rejections < lossy.true_hits);
    assert_eq!(
        (lossy.rejected_determinant, lossy.predicted_determinant),
        (lossy.false_rejections, lossy.false_rejections)
    );
}

#[cfg(unix)]
#[test]
fn a_programs_samples_sum_over_its_runs_and_its_build_counts_once() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("miss.sh");
    // It takes only its three batches, and a trial that it turns down is not held against it.
    let code = r#"[ $(wc -l < "$2") = 11 ] || exit 77
        (echo ray,primitive,t; tail -n +2 "$2" | sed 's/,.*/,-1,0/') > "$3"
        echo '{"build_ms": 0.5, "trace_ms": [0.25, 0.125, 0.5]}' > "$4""#;
    std::fs::write(&script, code).unwrap();
    let tracer = format!(
        "miss=sh '{}' {{scene}} {{rays}} {{hits}} {{times}}",
        script.display()
    );
    let study = Study::new("Three runs").axis("tracer", &tracer).unwrap();
    let mut prepared = PreparedStudy::new(study.axis("ray_count", "30").unwrap()).unwrap();
    prepared.measurer.chunk_rays = 10;
    let results = prepared.run(folder.path(), &Default::default()).unwrap();
    let row = &results.rows[0];
    assert_eq!(
        (row.time_ms, row.prepare_ms, row.samples),
        (Some(0.75), Some(0.5), Some(3))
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
            let time = Duration::from_micros(rays.len() as u64);
            std::thread::sleep(time);
            Ok(self.0.trace(rays, settings, hits)?.on_device(time))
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
    let mut prepared = PreparedStudy::new(study).unwrap();
    let folder = tempfile::tempdir().unwrap();
    prepared.measurer.chunk_rays = 700;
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
        let fails_once = move |hits: &mut [Hit]| {
            // The retrials of a diagnosis have few rays, and are no rows.
            if hits.len() > 1000 && calls.replace(calls.get() + 1) == 0 {
                Err(Error::Failed("on fire".into()))
            } else {
                Ok(())
            }
        };
        small()
            .resume(true)
            .tracer(meddler(fails_once))
            .run(&folder)
            .unwrap()
    };
    let first = run();
    assert_eq!(
        Vec::from_iter(first.rows.iter().map(|row| row.status.clone())),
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
fn a_users_tracer_is_measured_afresh_and_its_earlier_rows_are_set_aside() {
    let folder = tempfile::tempdir().unwrap();
    let run = |misses_all: bool| {
        let tracer = meddler(move |hits: &mut [Hit]| {
            hits.iter_mut()
                .filter(|_| misses_all)
                .for_each(|hit| *hit = Hit::MISS);
            Ok(())
        });
        small()
            .exhaustive(false)
            .tracer(tracer)
            .run(&folder)
            .unwrap()
    };
    let sound = run(false);
    // Every edit of a tracer in Rust makes another executable.
    let manifest = folder.path().join("manifest.json");
    let text = std::fs::read_to_string(&manifest).unwrap();
    std::fs::write(&manifest, text.replace(&sound.manifest.build, "older")).unwrap();
    let broken = run(true);
    assert_eq!(sound.rows[0].false_rejections, Some(0));
    assert_eq!(broken.rows[0].false_rejections, broken.rows[0].true_hits);
    let earlier = Results::open(folder.path().join("earlier/1")).unwrap();
    assert_eq!(earlier.rows, sound.rows);
}

#[test]
fn a_retry_keeps_the_drift_warning_of_the_rows_that_stay() {
    let folder = tempfile::tempdir().unwrap();
    let run = |is_first: bool| {
        // In the first run the shadow row fails, and everything after it is far slower.
        let tracer = Moody {
            device: Device::open("cpu").unwrap(),
            fails_shadows: is_first,
            time: Duration::from_nanos(300),
        };
        let study = small()
            .axis("scale", "1")
            .unwrap()
            .axis("query", "closest,shadow")
            .unwrap();
        let study = study
            .timing(true)
            .max_time(Duration::ZERO)
            .exhaustive(false);
        study.resume(true).tracer(tracer).run(&folder).unwrap()
    };
    struct Moody {
        device: Device,
        fails_shadows: bool,
        time: Duration,
    }
    impl Tracer for Moody {
        fn name(&self) -> String {
            "moody".into()
        }
        fn prepare(&mut self, scene: &Scene) -> Result<()> {
            self.device.prepare(scene)
        }
        fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
            if self.fails_shadows && settings.query == crate::Query::Shadow {
                self.time *= 10;
                return Err(Error::Failed("on fire".into()));
            }
            let time = self.time * rays.len() as u32;
            std::thread::sleep(time);
            Ok(self.device.trace(rays, settings, hits)?.on_device(time))
        }
    }
    let warning = run(true).manifest.drift.unwrap();
    assert!(warning.significant);
    let retried = run(false);
    assert!(retried.check_no_row_failed().is_ok());
    assert_eq!(retried.manifest.drift, Some(warning));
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
        .tracer(meddler(cheats_when_timed));
    let row = study.run(&folder).unwrap().rows.swap_remove(1);
    assert_eq!(
        (row.status.known(), row.time_ms),
        (Some(Status::Failed), None)
    );
    assert!(row.reason.contains("other hits"), "{}", row.reason);
}

#[test]
fn a_timing_of_something_else_is_refused_and_the_verdicts_are_kept() {
    struct Hasty(Device);
    impl Tracer for Hasty {
        fn name(&self) -> String {
            "hasty".into()
        }
        fn threads(&self) -> Option<usize> {
            Some(3)
        }
        fn prepare(&mut self, scene: &Scene) -> Result<()> {
            self.0.prepare(scene)
        }
        fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
            std::thread::sleep(Duration::from_millis(5));
            self.0.trace(rays, settings, hits)?;
            Ok(Timing::on_host(Duration::from_nanos(rays.len() as u64)))
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let study = small().timing(true).max_time(Duration::ZERO);
    let results = study
        .tracer(Hasty(Device::open("cpu").unwrap()))
        .run(&folder)
        .unwrap();
    let [ours, theirs] = [0, 1].map(|row| &results.rows[row]);
    assert_eq!((theirs.time_ms, theirs.rays_per_second), (None, None));
    assert_eq!((theirs.agree, theirs.threads), (ours.agree, Some(3)));
    assert_eq!(ours.threads, Some(rayon::current_num_threads() as u64));
    assert!(theirs.warnings.contains("3 µs for a call"), "{theirs:?}");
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
    assert_eq!(run(1, "1", true).unwrap().rows[0].seed, 1);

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

#[test]
fn a_hit_that_the_tracer_never_wrote_fails_its_row() {
    /// Writes the hits that it finds, and forgets the misses.
    struct Forgetful(Device);
    impl Tracer for Forgetful {
        fn name(&self) -> String {
            "forgetful".into()
        }
        fn prepare(&mut self, scene: &Scene) -> Result<()> {
            self.0.prepare(scene)
        }
        fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
            let mut all = hits.to_vec();
            let timing = self.0.trace(rays, settings, &mut all)?;
            for (hit, found) in hits.iter_mut().zip(all).filter(|(_, hit)| hit.found()) {
                *hit = found;
            }
            Ok(timing)
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let study = small().tracer(Forgetful(Device::open("cpu").unwrap()));
    let rows = study.run(&folder).unwrap().rows;
    assert_eq!(
        [rows[0].status.clone(), rows[1].status.clone()],
        [Status::Ok, Status::Failed]
    );
    assert!(
        rows[1].reason.contains("wrote nothing for ray"),
        "{}",
        rows[1].reason
    );
}

/// A tracer that is always at half its speed, and counts how often it was woken.
struct Sleepy {
    wakings: Rc<Cell<u64>>,
    scene_arrives: bool,
}

impl Tracer for Sleepy {
    fn name(&self) -> String {
        "sleepy".into()
    }
    fn prepare(&mut self, _: &Scene) -> Result<()> {
        Ok(())
    }
    fn trace(&mut self, _: &[Ray], _: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        Ok(Timing::of(|| hits.fill(Hit::MISS)))
    }
    fn check_prepared(&mut self) -> Result<()> {
        if self.scene_arrives {
            Ok(())
        } else {
            Err(Error::Failed("the scene was garbled".into()))
        }
    }
    fn wake(&mut self) -> Result<Option<f64>> {
        self.wakings.update(|wakings| wakings + 1);
        Ok(Some(0.5))
    }
}

#[test]
fn a_users_tracer_is_checked_and_woken_as_ours_is_and_can_run_alone() {
    let wakings = Rc::new(Cell::new(0));
    let alone = || {
        small()
            .exhaustive(false)
            .timing(true)
            .max_time(Duration::ZERO)
    };
    let run = |scene_arrives| {
        let study = alone().tracer(Sleepy {
            wakings: wakings.clone(),
            scene_arrives,
        });
        study.run(tempfile::tempdir().unwrap().path()).unwrap()
    };
    let results = run(true);
    assert_eq!(results.manifest.devices.len(), 1);
    assert_eq!(
        Vec::from_iter(results.rows.iter().map(|row| &row.device)),
        ["sleepy"; 2]
    );
    assert!(results.rows[0].warnings.contains("below its full speed"));
    // Three samples for each row, and three more for the drift.
    assert_eq!(wakings.get(), 9);

    assert_eq!(run(false).rows[0].reason, "the scene was garbled");
    let refusal = alone()
        .run(tempfile::tempdir().unwrap().path())
        .unwrap_err();
    assert!(refusal.to_string().contains("no tracer"));
}
