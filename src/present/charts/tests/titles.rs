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
            "Small triangles vanish: all true hits are lost at scale 0.001 with epsilon 10⁻⁷ (the course's)",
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
            "Hits are mainly lost to the test of the determinant",
        ),
        (
            BARS,
            scenes,
            "25% of the rays that should hit escape on a, and none on b",
        ),
        (
            "x = 'triangles'\ny = 'time_ms'",
            race(),
            "my tree overtakes the tuned loop at about 100 triangles",
        ),
        (
            "x = 'triangles'\ny = 'frame_ms'",
            speeds(),
            "A 1080p frame of 16.7 ms holds about 7,800 triangles with the tuned loop",
        ),
        (
            "x = 'triangles'\ny = 'throughput'",
            speeds(),
            "The tuned loop reaches 998 G tests per second with 65,536 triangles, which is 2.5 times the speed of the simple loop",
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
        "All true hits are lost at scale 0.001"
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
    assert!(title("highlight = 1e-5").ends_with("at scale 0.01 with epsilon 10⁻⁵"));
    assert!(title("x_range = [0.01, 1]").starts_with("0.245% of true hits are lost at scale 0.01"));
    assert_eq!(title("title = 'Mine'"), "Mine");
}
