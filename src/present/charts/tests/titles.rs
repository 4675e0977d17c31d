use super::*;

#[test]
fn a_title_states_what_the_rows_show() {
    let sweep = || grid(&[-4, -3, -2, -1, 0], &[-7, -5]);
    let scenes = vec![
        Row {
            scene: "a".into(),
            ..row().losing(5000)
        },
        Row {
            scene: "b".into(),
            ..row()
        },
    ];
    for (table, rows, title) in [
        (
            LOSS_BY_SCALE,
            sweep(),
            "With the course's epsilon, small triangles vanish: under 1% of true hits are lost down to scale 0.01, and all by 0.001",
        ),
        (
            LOSS_BY_SCALE,
            grid(&[0, 1], &[-7]),
            "No true hits are lost in these rows",
        ),
        (
            HEAT_MAP,
            sweep(),
            "Only epsilon / scale² matters: up to 0.001, under 1% of hits are lost",
        ),
        (
            CAUSES,
            sweep(),
            "Hits are mainly lost to a determinant that is too small",
        ),
        (
            BARS,
            scenes,
            "25% of the rays that should hit escape on a, and none on b",
        ),
        (
            "x = 'triangles'\ny = 'time_ms'",
            race(),
            "my tree on an unknown device overtakes the tuned loop on the CPU at about 100 triangles, and at about 66,000 is 660 times as fast",
        ),
        (
            "x = 'triangles'\ny = 'frame_ms'",
            speeds(),
            "With the tuned loop, a 1080p frame of 16.7 ms holds about 8,000 triangles, extrapolating from 65,536 rays",
        ),
        (
            "x = 'triangles'\ny = 'throughput'",
            speeds(),
            "The screened loop is 1.2 to 6.2 times as fast as the simple loop, and the tuned loop is 1.1 to 2.5 times as fast",
        ),
    ] {
        assert_eq!(chart(table, rows).title, title);
    }
}

#[test]
fn a_title_claims_no_cause_or_law_that_the_rows_lack() {
    let cracked = |row: Row| Row {
        rejected_edge: row.rejected_determinant,
        rejected_determinant: Some(0),
        ..row
    };
    let rows = grid(&[-3, -2, 0], &[-7]).into_iter().map(cracked).collect();
    assert_eq!(
        chart(LOSS_BY_SCALE, rows).title,
        "Under 1% of true hits are lost down to scale 0.01, and all by 0.001"
    );

    let mut rows = grid(&[-3, -2, -1, 0], &[-7, -5]);
    rows[6] = rows[6].clone().losing(9000);
    assert!(!chart(HEAT_MAP, rows).title.contains("Only"));
}

#[test]
fn a_title_speaks_of_the_highlighted_line_and_of_the_rows_in_view() {
    let title = |keys: &str| {
        chart(
            &format!("{LOSS_BY_SCALE}\n{keys}"),
            grid(&[-3, -2, -1, 0], &[-7, -5]),
        )
        .title
    };
    assert!(title("highlight = 1e-5").starts_with("With epsilon 10⁻⁵, small triangles vanish: under 1% of true hits are lost down to scale 0.1,"));
    assert!(
        title("x_range = [0.01, 1]")
            .ends_with("no true hits are lost down to scale 0.1, and at worst 0.24% below that")
    );
    assert_eq!(title("title = 'Mine'"), "Mine");
}

#[test]
fn a_range_of_the_measure_changes_no_title_and_drops_no_bar() {
    let sweep = || grid(&[-3, -2, 0], &[-7]);
    let cut = chart(
        &format!("{LOSS_BY_SCALE}\ny_range = [0, 0.001]\nlog = false"),
        sweep(),
    );
    assert_eq!(cut.title, chart(LOSS_BY_SCALE, sweep()).title);
    let bars = chart(
        "kind = 'bars'\nx = 'scale'\ny = 'false_rejection_rate'\ny_range = [0, 0.5]",
        sweep(),
    );
    assert!(bars.svg.contains("100% (cut off)"));
}

#[test]
fn a_rate_of_none_is_no_praise_for_rows_that_are_wrong_otherwise() {
    let title = |harmed: Row| chart(LOSS_BY_SCALE, vec![at(2.0, 0.0), harmed]).title;
    assert!(
        title(Row {
            wrong_distance: Some(16_384),
            ..at(1.0, 0.0)
        })
        .ends_with("but at worst 25% of rays get a misplaced hit")
    );
    assert!(
        title(Row {
            collapsed: Some(1232),
            ..at(1.0, 0.0)
        })
        .ends_with("but rounding collapses up to 1,232 triangles")
    );
}

#[test]
fn two_kernels_are_compared_on_one_scene() {
    let of = |scene: &str, kernel: &str, lost| Row {
        scene: scene.into(),
        kernel: kernel.into(),
        ..row().losing(lost)
    };
    let rows = vec![
        of("a", "lesson", 200),
        of("a", "plucker", 0),
        of("b", "lesson", 400),
        of("b", "plucker", 20),
    ];
    assert!(
        chart(BARS, rows)
            .title
            .ends_with("2% of the rays that should hit escape with the course's test, and at most 0.1% with the plucker kernel")
    );
}

#[test]
fn a_title_gives_the_same_cause_as_the_findings() {
    let grazing = |row: Row| Row {
        rays: "grazing".into(),
        ..row
    };
    let rows = Vec::from_iter(grid(&[-3, -2, 0], &[-7]).into_iter().map(grazing));
    let findings = crate::present::findings::of(&[results(rows.clone())]);
    assert_eq!(findings.topics[0].claim, "Triangles seen edge on vanish.");
    assert_eq!(
        chart(LOSS_BY_SCALE, rows).title,
        "Triangles seen edge on vanish: under 1% of true hits are lost down to scale 0.01, and all by 0.001"
    );
}

#[test]
fn a_title_on_acne_gives_both_ends_of_what_is_safe() {
    let bounce = |bias, scale, offset, is_safe| Row {
        spawn: "t-min".into(),
        bias: Some(bias),
        scale,
        offset,
        self_hits: Some(if is_safe { 0 } else { 9000 }),
        leaks: Some(0),
        ..row()
    };
    let title = |keys: &str, rows| chart(keys, rows).title;
    let by_scale = |is_safe: fn(f64) -> bool| {
        let cells = itertools::iproduct!([0.01, 0.1], [0.5, 1.0, 2.0, 4.0]);
        let rows = cells.map(|(bias, scale)| bounce(bias, scale, 0.0, is_safe(scale)));
        title("kind = 'window'\nx = 'scale'\ny = 'bias'", rows.collect())
    };
    assert_eq!(
        by_scale(|scale| scale < 3.0),
        "None of these biases is safe at scale 4 or beyond"
    );
    assert_eq!(
        by_scale(|scale| (1.0..3.0).contains(&scale)),
        "Acne and leaks both stay under 0.1% with biases from 0.01 to 0.1 at scale 1, and with biases from 0.01 to 0.1 at scale 2"
    );
    assert_eq!(
        by_scale(|_| false),
        "No bias here surely avoids both acne and leaks"
    );

    let rows = [-1e4, -100.0, 0.0, 1e3, 1e5]
        .map(|offset: f64| bounce(0.01, 1.0, offset, offset.abs() < 1e4));
    assert_eq!(
        title("kind = 'acne'\nx = 'offset'", rows.into()),
        "Acne and leaks both stay under 0.1% from offset −100 to 1,000"
    );
    let cells = itertools::iproduct!([1.0, 2.0], [0.0, 100.0, 1e4]);
    let rows = cells.map(|(scale, offset)| bounce(0.01, scale, offset, offset < 1e4));
    assert_eq!(
        title("kind = 'window'\nx = 'scale'\ny = 'offset'", rows.collect()),
        "None of these values of scale is safe at offset 10,000 or beyond"
    );
}

#[test]
fn a_title_says_what_a_frame_holds_only_if_the_chart_reaches_that_far() {
    let title = chart(
        "x = 'triangles'\ny = 'frame_ms'\nx_range = [16, 4096]",
        speeds(),
    )
    .title;
    assert!(
        title.ends_with("260 times the triangles take 25 times as long"),
        "{title}"
    );
}

#[test]
fn rounding_does_not_move_a_place_far() {
    let title = chart(
        LOSS_BY_SCALE,
        [0.001, 0.001995, 0.1, 1.0]
            .map(|scale| at(scale, 1e-7))
            .into(),
    )
    .title;
    assert!(title.ends_with("all by 0.0019"), "{title}");
}
