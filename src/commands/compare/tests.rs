use super::*;
use crate::base::source::InputFile;
use crate::results::made_up::{at, external, results, row};
use crate::results::row::Status;

fn across(axis: &str) -> CompareOptions {
    CompareOptions {
        across: Some(axis.into()),
        ..errors_only()
    }
}

fn errors_only() -> CompareOptions {
    CompareOptions {
        errors_only: true,
        ..CompareOptions::default()
    }
}

/// With no `cause`, the gate must be met.
#[track_caller]
fn assert_fault(comparison: &Comparison, cause: &str) {
    let fault = fault(comparison);
    assert!(
        fault.contains(cause) && fault.is_empty() == cause.is_empty(),
        "{fault}"
    );
}

fn compared(old: Row, new: Row, options: &CompareOptions) -> Comparison {
    compare(&results([old]), &results([new]), options).unwrap()
}

/// Why the gate is not met, if it is not.
fn fault(comparison: &Comparison) -> String {
    match comparison.check() {
        Ok(()) => String::new(),
        Err(Error::Failed(fault)) => fault,
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn speed_is_judged_by_the_intervals() {
    let noisy = Row {
        time_low_ms: Some(0.9),
        ..row().taking(1.2)
    };
    let few_samples = |time| Row {
        time_low_ms: None,
        ..row().taking(time)
    };
    let cold_start = Row {
        time_high_ms: Some(55.0),
        time_low_ms: Some(0.9),
        ..row().taking(25.0)
    };
    for (new, speed, cause) in [
        (row().taking(0.9), SpeedChange::Faster, ""),
        (row().taking(1.1), SpeedChange::Slower, "regressed"),
        (row().taking(1.015), SpeedChange::Same, ""),
        (noisy, SpeedChange::Undecided, "too noisy"),
        (cold_start, SpeedChange::Undecided, "too noisy"),
        (few_samples(1.0), SpeedChange::Undecided, ""),
        (few_samples(1.4), SpeedChange::Undecided, "too few"),
        (few_samples(2.0), SpeedChange::Slower, "regressed"),
    ] {
        let comparison = compared(row().taking(1.0), new, &CompareOptions::default());
        assert_eq!(comparison.pairs[0].1.speed, Some(speed));
        assert_fault(&comparison, cause);
        assert!(
            comparison
                .to_string()
                .ends_with(&format!("1 row matched: 1 {speed}, 0 with more errors."))
        );
    }
}

#[test]
fn a_difference_that_no_clock_explains_is_a_result() {
    use SpeedChange::{Faster, Slower, Undecided};
    for (host_ms, time, tolerance, speed, cause) in [
        (1.1, 25.0, None, Slower, "regressed"),
        (1.1, 2.0, None, Slower, "regressed"),
        (1.1, 0.04, None, Faster, ""),
        (1.1, 1.0, None, Undecided, "different clocks"),
        (3.0, 4.0, None, Undecided, "different clocks"),
        (1.1, 1.0, Some(0.6), Undecided, ""),
    ] {
        let old = Row {
            host_ms: Some(host_ms),
            ..row().taking(1.0)
        };
        let new = Row {
            clock: "tracer".into(),
            ..external("mine").taking(time)
        };
        let options = CompareOptions {
            speed_tolerance: tolerance,
            ..across("tracer")
        };
        let comparison = compared(
            old,
            new,
            &CompareOptions {
                errors_only: false,
                ..options
            },
        );
        assert_eq!(comparison.pairs[0].1.speed, Some(speed), "{time}");
        assert_fault(&comparison, cause);
    }
}

#[test]
fn errors_alone_can_be_compared() {
    let options = errors_only();
    assert_eq!(
        fault(&compared(row().taking(1.0), row().taking(9.0), &options)),
        ""
    );
    assert_eq!(fault(&compared(row().losing(5), row(), &options)), "");
    for (new, cause) in [
        (row().losing(1), "false rejections 0 → 1"),
        (
            Row {
                false_acceptances: Some(2),
                ..row()
            },
            "false acceptances 0 → 2",
        ),
        (
            Row {
                wrong_distance: Some(3),
                ..row()
            },
            "wrong distances 0 → 3",
        ),
        (
            Row {
                collapsed: Some(4),
                ..row()
            },
            "collapsed triangles 0 → 4",
        ),
        (
            Row {
                true_hits: Some(0),
                ..row()
            },
            "true hits 20,000 → 0",
        ),
        (
            Row {
                status: Status::Failed.into(),
                reason: "lost".into(),
                ..row()
            },
            "ok → failed (lost)",
        ),
    ] {
        let fault = fault(&compared(row(), new, &options));
        assert!(fault.contains(cause), "{fault}");
    }
}

#[test]
fn rows_match_by_their_axes_and_not_by_their_order() {
    let old = results([at(0.01, 1e-7), at(1.0, 0.0)]);
    let new = results([at(1.0, 0.0), at(0.01, 1e-7), at(2.0, 0.0)]);
    let comparison = compare(&old, &new, &errors_only()).unwrap();
    assert_eq!(comparison.pairs.len(), 2);
    assert_fault(&comparison, "");
    assert_eq!(comparison.warnings, ["1 row of the new run had no match"]);
}

#[test]
fn nothing_to_compare_fails_the_gate() {
    assert!(
        fault(&compared(at(1.0, 0.0), row(), &CompareOptions::default()))
            .starts_with("no measured rows match")
    );
    let failed = || Row {
        status: Status::Failed.into(),
        ..row()
    };
    for new in [failed(), row()] {
        assert_fault(
            &compared(failed(), new, &errors_only()),
            "no measured rows match",
        );
    }
    let whole = results([row()]);
    let mut unfinished = whole.clone();
    unfinished.manifest.planned_rows = 3;
    for [old, new] in [[&whole, &unfinished], [&unfinished, &whole]] {
        assert_fault(&compare(old, new, &errors_only()).unwrap(), "2 rows to go");
    }
}

#[test]
fn another_device_matches_with_a_warning_unless_the_same_one_is_there() {
    let on = |device: &str| Row {
        device: device.into(),
        ..row()
    };
    assert!(
        compared(on("A"), on("B"), &CompareOptions::default()).warnings[0]
            .contains("devices differ (A and B)")
    );
    let both = || results([on("A").taking(1.0), on("B").taking(9.0)]);
    let comparison = compare(&both(), &both(), &CompareOptions::default()).unwrap();
    assert_eq!(
        (
            comparison.pairs.len(),
            comparison.warnings.len(),
            fault(&comparison).as_str()
        ),
        (2, 0, "")
    );
}

#[test]
fn a_tracer_matches_itself_unless_tracers_are_compared() {
    let rows = crate::results::made_up::race_with_driver();
    let [ours, driver] = [&rows[..1], &rows[1..2]];
    let matches = |old: &[Row], new: &[Row], axis| matching::pairs(old, new, axis).unwrap().len();
    assert_eq!(matches(&rows, &rows, None), rows.len());
    assert_eq!(
        [None, Some(TRACER)].map(|axis| matches(ours, driver, axis)),
        [0, 1]
    );
    let [first, second] = ["first", "second"].map(|name| [external(name).with_triangles(16)]);
    assert_eq!(
        [&second[..], driver].map(|new| matches(&first, new, None)),
        [1, 0]
    );
}

#[test]
fn rows_match_across_a_named_axis() {
    let watertight = Row {
        kernel: "watertight".into(),
        epsilon: None,
        ..row()
    };
    let comparison = compared(row().losing(9), watertight, &across("kernel"));
    assert!(
        comparison
            .to_string()
            .contains("lesson kernel, epsilon 1e-7 → watertight kernel")
    );
    assert_eq!(fault(&comparison), "");
    assert!(
        fault(&compared(at(0.01, 0.0), at(0.01, 1e-7), &across("epsilon"))).contains("regressed")
    );
    assert_eq!(
        compared(row(), external("my tree"), &across("device"))
            .pairs
            .len(),
        1
    );
    let misspelt = compare(&results([]), &results([]), &across("epslon"));
    assert!(matches!(misspelt, Err(Error::Input(message)) if message.contains("`epsilon`?")));
}

#[test]
fn on_other_rays_only_a_rise_beyond_the_noise_counts() {
    let reseeded = |lost| Row {
        seed: 1,
        ..row().losing(lost)
    };
    assert_eq!(
        fault(&compared(row().losing(100), reseeded(110), &across("seed"))),
        ""
    );
    assert!(
        fault(&compared(row().losing(100), reseeded(200), &across("seed"))).contains("0.5% → 1%")
    );
}

#[test]
fn a_changed_input_of_the_same_name_is_a_warning() {
    let with_input = |path: &str, sha256: &str| {
        let mut folder = results([row().taking(1.0)]);
        folder.manifest.inputs = vec![InputFile {
            path: path.into(),
            sha256: sha256.into(),
        }];
        folder
    };
    let comparison = compare(
        &with_input("a/m.ply", "1"),
        &with_input("b/m.ply", "2"),
        &CompareOptions::default(),
    );
    assert_eq!(
        comparison.unwrap().warnings,
        ["the contents of b/m.ply differ between the two runs"]
    );
}

#[test]
fn a_speed_tolerance_moves_the_line_between_same_and_slower() {
    let options = CompareOptions {
        speed_tolerance: Some(0.3),
        ..CompareOptions::default()
    };
    let speeds = [0.7, 1.25, 1.35].map(|time| {
        compared(row().taking(1.0), row().taking(time), &options).pairs[0]
            .1
            .speed
    });
    assert_eq!(
        speeds,
        [SpeedChange::Faster, SpeedChange::Same, SpeedChange::Slower].map(Some)
    );
}

#[test]
fn every_old_row_needs_a_match_true_hits_and_a_time() {
    let timed = || row().taking(1.0);
    let untimed = || at(2.0, 0.0);
    let blind = || Row {
        true_hits: Some(0),
        ..untimed()
    };
    let with = |status: Status| Row {
        status: status.into(),
        ..untimed()
    };
    let [failed, unsupported] = [Status::Failed, Status::Unsupported];
    for (old, new, errors_only, gap) in [
        (
            vec![timed(), untimed()],
            vec![timed(), untimed()],
            false,
            "",
        ),
        (
            vec![timed(), untimed()],
            vec![timed()],
            true,
            "row 1 of the old run (epsilon 0, scale 2) has no match",
        ),
        (vec![timed()], vec![row()], false, "is not timed in both"),
        (vec![row()], vec![row()], false, "is not timed in both"),
        (vec![timed()], vec![row()], true, ""),
        (
            vec![timed(), blind()],
            vec![timed(), blind()],
            false,
            "has no true hits",
        ),
        (
            vec![timed(), with(failed)],
            vec![timed(), untimed()],
            false,
            "of the old run (epsilon 0, scale 2) failed",
        ),
        (
            vec![timed()],
            vec![timed(), with(failed)],
            false,
            "of the new run (epsilon 0, scale 2) failed",
        ),
        (
            vec![timed(), with(unsupported)],
            vec![timed(), with(unsupported)],
            false,
            "",
        ),
    ] {
        let options = CompareOptions {
            errors_only,
            ..CompareOptions::default()
        };
        assert_fault(
            &compare(&results(old), &results(new), &options).unwrap(),
            gap,
        );
    }
}

#[test]
fn rounding_that_turns_into_faults_is_a_regression() {
    let with_faults = |faults| Row {
        faults,
        ..row().losing(5)
    };
    let between = |old, new| compared(with_faults(old), with_faults(new), &errors_only());
    assert!(fault(&between(Some(0), Some(5))).contains("faults 0 → 5"));
    assert_fault(&between(None, Some(5)), "faults in only one run");
}

#[test]
fn a_few_hits_on_other_rays_prove_nothing() {
    let few = |seed, lost| {
        Row {
            seed,
            true_hits: Some(3),
            ..row()
        }
        .losing(lost)
    };
    assert_fault(
        &compared(few(0, 0), few(1, 3), &across("seed")),
        "too few true hits",
    );
    assert_fault(&compared(few(0, 0), few(0, 0), &errors_only()), "");
}

#[test]
fn runs_of_different_releases_are_named() {
    let [mut old, mut new] = [(); 2].map(|()| results([row()]));
    old.manifest.version = "0.1.0".into();
    new.manifest.version = "0.2.0".into();
    let warnings = |old| compare(old, &new, &errors_only()).unwrap().warnings;
    assert!(warnings(&old)[0].contains("from raygauge 0.1.0 and 0.2.0"));
    assert!(warnings(&new).is_empty());
}
