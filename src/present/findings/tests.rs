use super::fit::Fit;
use super::*;
use crate::results::made_up::{at, external, grid, race, results, row, speeds};
use crate::results::manifest::Drift;

/// The one line that has `topic`.
fn line_on(topic: &str, folder: Results) -> String {
    let lines = of(&[folder]);
    let found: Vec<_> = lines.iter().filter(|line| line.contains(topic)).collect();
    assert_eq!(found.len(), 1, "`{topic}` in {lines:#?}");
    found[0].clone()
}

#[track_caller]
fn assert_says(line: &str, parts: &[&str]) {
    for part in parts {
        assert!(line.contains(part), "`{part}` is not in: {line}");
    }
}

#[test]
fn a_speed_beside_lesson_says_when_a_filter_hides_the_kernel() {
    for (schedule, ending) in [
        ("simple", "lesson."),
        (
            "tuned",
            "lesson in the tuned loop, where few pairs reach the kernel.",
        ),
    ] {
        let both = |triangles| {
            let lesson = row().in_loop(schedule).with_triangles(triangles);
            let exact = Row {
                kernel: "exact".into(),
                epsilon: None,
                ..lesson.clone()
            };
            [lesson.taking(1.0), exact.taking(2.0)]
        };
        let line = line_on("the speed of", results([16, 64, 256].map(both).concat()));
        assert_says(&line, &[&format!("0.5 times the speed of {ending}")]);
    }
}

#[test]
fn throughput_comes_with_its_device_its_loss_and_its_slots() {
    let line = |topic| line_on(topic, results(speeds()));
    assert_says(
        &line("tuned loop on Made-up GPU reaches"),
        &[
            "998 G tests per second, 2.5 times the simple loop",
            "65,536 triangles",
            "none in 20,000 true hits",
        ],
    );
    assert_says(
        &line("screened loop on"),
        &["2.49 T pairs screened per second"],
    );
    assert_says(
        &line("slots"),
        &[
            "32 T",
            "tuned spends 32.1 per test",
            "12.9 per pair screened",
        ],
    );
}

#[test]
fn a_row_that_is_fast_because_it_rejects_everything_is_not_the_headline() {
    let rows = [at(1.0, 1.0).taking(0.01), at(1.0, 0.0).taking(0.1)];
    assert_says(&line_on("reaches", results(rows)), &["839 G", "epsilon 0"]);
}

#[test]
fn a_speed_up_is_not_claimed_over_a_doubtful_time() {
    let simple = Row {
        warnings: "too small".into(),
        ..row().in_loop("simple").taking(10.0)
    };
    let lines = of(&[results([row().taking(1.0), simple])]);
    assert!(
        !lines[0].contains("times") && lines[1].contains("with a warning"),
        "{lines:#?}"
    );
}

#[test]
fn the_fit_recovers_overhead_and_cost() {
    // (16.7 ms − 10 µs) / (1 ps × 1920 × 1080) is 8,049.
    let parts = [
        "10 µs + 1 ps × rays × triangles",
        "about 8,000 triangles",
        "from 65,536 rays",
    ];
    assert_says(&line_on("1080p", results(speeds())), &parts);

    // 0.31 ms for every 65,536 rays would take 9.8 ms of the frame.
    let slow_start = speeds()
        .into_iter()
        .filter_map(|row| Some(row.clone().taking(row.time_ms? + 0.3)));
    assert_says(
        &line_on("1080p", results(slow_start)),
        &[
            "about 7,900 triangles",
            "about 3,300 triangles if the overhead grows",
        ],
    );
}

#[test]
fn a_frame_is_answered_from_the_rows_that_are_like_one() {
    // The smallest scene takes twice as long as the line through the others says.
    let smallest = speeds().iter().map(|row| row.triangles).min();
    let bent = speeds().into_iter().filter_map(|row| {
        let factor = if Some(row.triangles) == smallest {
            2.0
        } else {
            1.0
        };
        Some(row.clone().taking(row.time_ms? * factor))
    });
    assert_says(
        &line_on("1080p", results(bent)),
        &["nearest a frame", "about 8,000 triangles"],
    );
}

#[test]
fn a_fit_never_has_a_negative_overhead_or_cost_and_knows_when_it_is_poor() {
    let steep = Fit::through(&[(1.0, 1.0), (10.0, 100.0), (100.0, 10_000.0)]).unwrap();
    assert!(steep.overhead_ms == 0.0 && steep.misfit > 0.9, "{steep:?}");
    assert_eq!(Fit::through(&[(1.0, 3.0), (10.0, 2.0), (100.0, 1.0)]), None);
    let two_sizes = of(&[results(speeds().into_iter().take(6))]);
    assert!(!two_sizes.concat().contains("1080p"));
}

#[test]
fn a_loss_has_its_causes_and_collapsed_triangles() {
    let lossy = Row {
        rejected_determinant: Some(4),
        rejected_edge: Some(40),
        collapsed: Some(3),
        ..row().losing(44)
    };
    assert_eq!(
        loss(&lossy),
        "loses 0.22% of 20,000 true hits (edge: 40, determinant: 4), with 3 triangles collapsed"
    );
    assert_says(
        &loss(&row()),
        &["none in 20,000 true hits (under 0.0192% at 95% confidence)"],
    );
    let flat = Row {
        true_hits: Some(0),
        collapsed: Some(1280),
        ..row()
    };
    assert_eq!(
        loss(&flat),
        "has no true hits to lose, with 1,280 triangles collapsed"
    );
}

#[test]
fn a_sweep_says_where_the_courses_epsilon_begins_to_lose() {
    let folder = || results(grid(&[-4, -3, -2, -1, 0], &[-9, -7, -5]));
    assert_says(
        &line_on("from scale", folder()),
        &[
            "epsilon 1e-7",
            "under 1% from scale 0.01 to scale 1",
            "At scale 0.001 it loses 100%",
        ],
    );
    assert_says(
        &line_on("course's test", folder()),
        &["loses none", "scale 1,"],
    );
}

#[test]
fn each_kernel_has_its_worst_loss_and_its_cost() {
    let of_seed = |seed| {
        let watertight = Row {
            kernel: "watertight".into(),
            epsilon: None,
            escaped: Some(0),
            seed,
            ..row().losing(seed)
        };
        [Row { seed, ..row() }.taking(1.0), watertight.taking(2.0)]
    };
    let line = line_on("The watertight kernel", results((0..3).flat_map(of_seed)));
    assert_says(
        &line,
        &[
            "worst of 3 rows, loses 0.01%",
            "No ray escapes",
            "0.5 times the speed",
        ],
    );
}

#[test]
fn a_users_tracer_overtakes_later_with_its_build() {
    let parts = [
        "my tree is faster from about 100 triangles (between 16 and 256)",
        "with build time, it is faster from about 2,000 triangles",
    ];
    assert_says(
        &line_on("Against the tuned loop on cpu", results(race())),
        &parts,
    );
    let small = results(race().into_iter().take(4));
    assert_says(
        &line_on("Against", small),
        &["with build time, it is not ahead at 256 triangles"],
    );
    let alone = results([external("my tree").taking(1.0)]);
    assert_says(
        &line_on("my tree", alone),
        &["65.5 M rays per second", "loses none"],
    );
}

#[test]
fn a_break_even_leaves_out_our_upload_and_owns_up_to_noise_and_faults() {
    let mut rows = crate::results::made_up::race_with_driver();
    let parts = [
        "the driver's tree is faster from about 100 triangles (between 16 and 256)",
        "with build time, it is faster from about 2,000 triangles",
    ];
    assert_says(&line_on("Against", results(rows.clone())), &parts);

    rows[1].time_low_ms = Some(10.0);
    rows[5].time_high_ms = Some(5000.0);
    rows[7].faults = Some(rows[7].ray_count / 4);
    let parts = [
        "about 100 triangles (too close to call from 16 to 4,096)",
        "But up to 25% of its answers are faults",
    ];
    assert_says(&line_on("Against", results(rows)), &parts);
}

#[test]
fn a_speed_is_never_given_without_its_false_hits() {
    let row = Row {
        false_acceptances: Some(32_768),
        ..external("greedy").taking(1.0)
    };
    assert_says(
        &line_on("greedy reaches", results([row])),
        &["a false hit for 50% of the rays"],
    );
}

#[test]
fn trouble_is_reported_and_the_quote_comes_last() {
    let mut rows = speeds();
    rows[0].warnings = "only 2 samples; the work is too small".into();
    rows[1].warnings = "only 2 samples".into();
    rows.push(Row {
        status: Status::Failed,
        reason: "the device was lost".into(),
        seed: 1,
        ..row()
    });
    let mut folder = results(rows);
    folder.manifest.planned_rows = 20;
    folder.manifest.quote = true;
    folder.manifest.drift = Some(Drift {
        row: 0,
        first_ms: 1.0,
        last_ms: 1.3,
        significant: true,
    });
    let lines = of(&[folder]);
    assert_says(
        &lines.concat(),
        &[
            "Warning on 2 rows: only 2 samples.",
            "1 row failed on Made-up GPU: the device was lost.",
            "13 of 20 rows",
            "took 1 ms, and 1.3 ms",
        ],
    );
    assert_says(
        lines.last().unwrap(),
        &[
            "On Made-up GPU",
            "tuned",
            "998 G tests per second",
            "65,536 random rays",
            "device timestamps",
            "loses none",
        ],
    );
    assert_eq!(of(&[results([])]), ["No row has been measured."]);
}

#[test]
fn under_one_percent_is_claimed_only_where_the_interval_shows_it() {
    let few_hits = |row: Row| Row {
        true_hits: Some(100),
        ..row.losing(0)
    };
    let mut rows = grid(&[-4, -3, -2, -1, 0, 1], &[-7]);
    rows[5] = few_hits(rows[5].clone());
    assert_says(
        &line_on("under 1%", results(rows.clone())),
        &[
            "from scale 0.01 to scale 1 ",
            "so few hits cannot rule out more",
        ],
    );
    let lines = of(&[results(rows.into_iter().map(few_hits))]);
    assert!(!lines.concat().contains("under 1%"), "{lines:#?}");
}

#[test]
fn a_row_without_severity_is_not_called_free_of_faults() {
    let judged = Row {
        faults: Some(0),
        margin_max_ulps: Some(0.5),
        ..row().losing(7)
    };
    assert_says(
        &of(&[results([judged])])[0],
        &["has no fault", "7 wrong answers", "0.5 ULPs"],
    );
    assert!(!of(&[results([row().losing(7)])]).concat().contains("fault"));
}
