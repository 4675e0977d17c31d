use super::*;
use crate::present::findings::fit::Fit;
use crate::results::made_up::{race, race_with_driver};

#[test]
fn throughput_comes_with_its_frame_and_its_slots() {
    assert_eq!(
        answer(speeds()),
        "The tuned loop reaches 998 G tests per second, 2.5 times the speed of the simple loop. Every ray meets \
         every triangle, so a 1080p frame of 16.7 ms holds about 8,000 triangles, extrapolating from 65,536 rays. \
         A larger scene needs a tree, which skips most of them."
    );
    assert_says(
        &printed(speeds()),
        &[
            "2.49 T pairs screened per second",
            "32 T",
            "tuned spends 32.1 per test",
            "12.9 per pair screened",
        ],
    );
}

#[test]
fn a_device_that_is_too_slow_for_a_frame_says_how_slow() {
    assert_says(
        &answer([row().taking(1000.0)]),
        &["a 1080p frame of these 1,280 triangles would take about 32 s"],
    );
    // At 2 ns a test, a frame holds four triangles.
    let slow = [16, 256, 4096].map(|triangles| {
        let row = row().with_triangles(triangles);
        row.clone().taking(2e-6 * row.pairs())
    });
    assert_says(&answer(slow), &["4,096 triangles would take about 17 s"]);
}

#[test]
fn a_row_that_is_fast_because_it_rejects_everything_is_not_the_headline() {
    let rows = [at(1.0, 1.0).taking(0.01), at(1.0, 0.0).taking(0.1)];
    assert_says(
        &printed(rows),
        &["Speed (epsilon 0)\n  The tuned loop reaches 839 G"],
    );
    assert_says(
        &line_on("reaches", results([at(1.0, 1.0).taking(0.01)])),
        &["But it loses all of the true hits."],
    );
}

#[test]
fn a_speed_up_is_not_claimed_over_a_doubtful_time() {
    let simple = Row {
        warnings: "the work is too small: add rays".into(),
        ..row().in_loop("simple").taking(10.0)
    };
    let text = printed([row().taking(1.0), simple]);
    assert!(!text.contains("times the speed"), "{text}");
    assert_says(
        &text,
        &["per second. That is doubtful: the work is too small."],
    );
}

#[test]
fn a_speed_is_never_given_without_its_false_hits() {
    let row = Row {
        false_acceptances: Some(32_768),
        ..external("greedy").taking(1.0)
    };
    assert_says(
        &line_on("greedy reaches", results([row])),
        &["65.5 M rays per second", "a false hit for 50% of the rays"],
    );
}

#[test]
fn a_kernel_is_weighed_by_its_faults_and_a_filter_that_hides_its_cost_is_named() {
    for (schedule, ending) in [
        ("simple", "Choose it with `--kernel watertight`."),
        ("tuned", "few pairs reach the kernel"),
    ] {
        let sound = Row {
            faults: Some(0),
            ..row().in_loop(schedule)
        };
        let course = Row {
            faults: Some(1),
            ..sound.clone()
        }
        .taking(1.0);
        assert_says(
            &answer([course, watertight(sound).taking(2.0)]),
            &[
                "The watertight kernel can replace the course's test.",
                "has no fault in these rays, and runs at 0.5 times",
                ending,
            ],
        );
    }
}

#[test]
fn the_fit_recovers_overhead_and_cost() {
    // (16.7 ms − 10 µs) / (1 ps × 1920 × 1080) is 8,049.
    let parts = [
        "10 µs + 1 ps × rays × triangles",
        "about 8,000 triangles",
        "from 65,536 rays",
    ];
    assert_says(&line_on("× rays", results(speeds())), &parts);

    // 0.31 ms for every 65,536 rays would take 9.8 ms of the frame.
    let slow_start = speeds()
        .into_iter()
        .filter_map(|row| Some(row.clone().taking(row.time_ms? + 0.3)));
    assert_says(
        &line_on("× rays", results(slow_start)),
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
        &line_on("× rays", results(bent)),
        &["nearest a frame", "about 8,000 triangles"],
    );
}

#[test]
fn a_fit_never_has_a_negative_overhead_or_cost_and_knows_when_it_is_poor() {
    let steep = Fit::through(&[(1.0, 1.0), (10.0, 100.0), (100.0, 10_000.0)]).unwrap();
    assert!(steep.overhead_ms == 0.0 && steep.misfit > 0.9, "{steep:?}");
    assert_eq!(Fit::through(&[(1.0, 3.0), (10.0, 2.0), (100.0, 1.0)]), None);
    let two_sizes = printed(speeds().into_iter().take(6));
    assert!(!two_sizes.contains("holds"));
}

#[test]
fn a_users_tracer_overtakes_later_with_its_build() {
    let parts = [
        "655 times as fast as the tuned loop on the CPU",
        "faster from about 100 triangles (between 16 and 256), or from about 2,000 if its build counts",
        "the loop takes 4,100 times as long",
        "Up to 16 triangles, the loop is enough.",
    ];
    assert_says(&answer(race()), &parts);
    assert_says(
        &answer(race().into_iter().take(4)),
        &["if its build counts, it is not ahead at 256 triangles"],
    );
}

#[test]
fn a_break_even_leaves_out_our_upload_and_owns_up_to_noise_and_faults() {
    let mut rows = race_with_driver();
    let parts = [
        "the driver's tree is faster from about 100 triangles (between 16 and 256), or from about 2,000",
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
fn a_tracer_is_not_raced_against_another_sweeps_loop() {
    let other = speeds().into_iter().map(|row| Row {
        sweep: "frame".into(),
        ..row
    });
    assert_says(
        &line_on("Against", results(other.chain(race()))),
        &["about 100 triangles"],
    );
}
