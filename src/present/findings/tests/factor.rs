use super::*;
use crate::results::made_up::race;

/// The loop on two threads, and a tree that takes so long and 200 ms to build.
fn pair(tree_ms: f64) -> [Row; 2] {
    let ours = Row {
        device: "cpu".into(),
        threads: Some(2),
        ..row().taking(410.0)
    };
    let theirs = Row {
        threads: Some(2),
        prepare_ms: Some(200.0),
        clock: "tracer".into(),
        faults: Some(0),
        ..external("mine").taking(tree_ms)
    };
    [ours, theirs]
}

fn answer_with(change: impl FnOnce(Row) -> Row) -> String {
    let [ours, theirs] = pair(10.0);
    answer([ours, change(theirs)])
}

#[test]
fn the_factor_leads_with_its_interval_its_threads_and_its_build() {
    // 65,536 rays save 400 ms, so half as many save the 200 ms of the build.
    assert_eq!(
        answer(pair(10.0)),
        "At 1,280 triangles, mine is 41 times as fast as the tuned loop (95% interval: 40.6 to 41.4), both on \
         2 CPU threads. The loop has no tree, and uses the course's test. The tree's build takes 200 ms, and at these \
         rates has paid for itself after about 33,000 rays. Try fewer triangles to find where the loop is enough."
    );
    let unknown = answer_with(|row| Row {
        prepare_ms: None,
        ..row
    });
    assert_says(&unknown, &["The time of the tree's build is not known"]);
}

#[test]
fn a_slower_tree_never_pays_and_a_close_one_gets_no_factor() {
    assert_says(
        &answer(pair(1230.0)),
        &[
            "mine takes 3 times as long as the tuned loop (95% interval: 2.97 to 3.03)",
            "never pays",
        ],
    );
    assert_says(
        &answer(pair(409.0)),
        &[
            "neither surely faster nor slower",
            "0.992 to 1.01 times as fast",
            "may never pay",
        ],
    );
}

#[test]
fn no_device_or_thread_count_is_stated_that_is_not_known() {
    for (device, threads, hardware, limit) in [
        ("", None, "an unknown device", "does not say which device"),
        ("", Some(1), "1 CPU thread", "compares the hardware"),
        (
            "CPU",
            None,
            "an unknown number of CPU threads",
            "compares the hardware",
        ),
        ("RTX 4090", None, "RTX 4090", "compares the hardware"),
        ("M2", Some(2), "2 threads of M2", "compares the hardware"),
    ] {
        let text = answer_with(|row| Row {
            stated_device: device.into(),
            threads,
            ..row
        });
        let opening =
            format!("mine on {hardware} is 41 times as fast as the tuned loop on 2 CPU threads");
        assert_says(&text, &[&opening, limit]);
    }
    let folders = pair(10.0).map(|row| results([row]));
    assert_says(
        &of(&folders).lines(false)[0],
        &["perhaps on different machines"],
    );
}

#[test]
fn a_factor_owns_up_to_wrong_answers_noise_and_too_few_samples() {
    let [ours, theirs] = pair(10.0);
    let lossy = of(&[results([ours, theirs.losing(5000)])]);
    assert_says(
        &lossy.topics[0].claim,
        &["41 times", "but mine loses 25% of the true hits"],
    );
    assert_says(
        &answer_with(|row| Row {
            faults: Some(2),
            warnings: "timing samples vary: take more".into(),
            time_low_ms: None,
            ..row
        }),
        &[
            "about 41 times as fast as the tuned loop (too few samples for an interval)",
            "That is doubtful: timing samples vary.",
            "mine has faults on 0.00305% of these rays.",
        ],
    );
}

#[test]
fn the_factor_is_of_the_largest_scene_in_which_both_find_their_hits() {
    assert_says(
        &answer(race()),
        &["At 65,536 triangles, my tree on an unknown device is 655 times"],
    );
    let mut rows = race();
    rows[7] = rows[7].clone().losing(20_000);
    assert_says(
        &answer(rows),
        &["At 4,096 triangles, my tree on an unknown device is 41 times"],
    );
}

#[test]
fn other_rays_another_query_or_a_refused_time_give_no_factor() {
    let changes: [fn(&mut Row); 3] = [
        |row| row.ray_count = 1000,
        |row| row.query = "shadow".into(),
        |row| row.refuse_time("it is too fast"),
    ];
    let texts = changes.map(|change| {
        let mut rows = pair(10.0);
        change(&mut rows[1]);
        printed(rows)
    });
    assert!(
        texts.iter().all(|text| !text.contains("as fast as")),
        "{texts:#?}"
    );
    assert!(texts[2].starts_with("How much faster mine is than the tuned loop is not known"));
    assert!(!texts[2].contains("mine reaches"));
}
