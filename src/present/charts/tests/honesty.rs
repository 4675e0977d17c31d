use super::*;
use crate::present::look::colour_of;
use crate::results::columns::LOSS;

#[test]
fn zero_lies_apart_from_every_rate_and_is_given_as_a_bound() {
    let axis = axis::ChartAxis::log(LOSS, &[0.0, 1e-30, 1.0]);
    assert!(axis.place_number(0.0).unwrap() < axis::ZERO_STRIP);
    assert!(axis.place_number(1e-30).unwrap() > axis::ZERO_STRIP);
    let caption = chart(LOSS_BY_SCALE, grid(&[0, 1], &[-7])).caption;
    assert!(
        caption.contains("none in 20,000 true hits: under 0.0192% at 95% confidence"),
        "{caption}"
    );
}

#[test]
fn the_footer_names_the_setting_and_what_the_chart_cannot_show() {
    let (_, rows) = hard_cases().pop().unwrap();
    let caption = chart(LOSS_BY_SCALE, rows).caption;
    for words in [
        "Made-up GPU · icosphere · random rays",
        "up to 1,280 of 1,280 triangles",
        "1 row failed, 1 row without true hits",
    ] {
        assert!(caption.contains(words), "{caption}");
    }
}

#[test]
fn a_speed_comes_with_its_loss_and_screened_is_labelled_apart() {
    let mut rows = speeds();
    rows[0] = rows[0].clone().losing(7000);
    let chart = chart("x = 'triangles'\ny = 'throughput'", rows);
    assert!(
        chart.caption.contains("35% of 20,000 true hits"),
        "{}",
        chart.caption
    );
    assert!(
        chart.svg.contains("screened)")
            && chart.svg.contains("tests, or pairs screened, per second")
    );
}

#[test]
fn a_loss_among_several_tracers_says_whose_it_is() {
    let mut rows = race();
    rows[1] = rows[1].clone().losing(7000);
    let caption = chart("x = 'triangles'\ny = 'time_ms'", rows).caption;
    assert!(
        caption.contains("true hits are lost (by my tree)"),
        "{caption}"
    );
}

#[test]
fn the_csv_holds_derived_columns_exactly() {
    let chart = chart(
        "x = 'epsilon_over_scale_squared'\ny = 'false_rejection_rate'",
        vec![at(0.25, 1e-4)],
    );
    let line: BTreeMap<String, String> = csv::Reader::from_reader(chart.csv())
        .deserialize()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(line["epsilon_over_scale_squared"].parse(), Ok(16.0 * 1e-4));
    assert_eq!(line["false_rejection_rate"].parse(), Ok(128.0 / 20_000.0));
}

#[test]
fn misplaced_hits_and_severity_are_shown() {
    let rows = || {
        vec![Row {
            wrong_distance: Some(19_000),
            faults: Some(4750),
            ..row()
        }]
    };
    let causes = chart(CAUSES, rows());
    assert!(
        causes.svg.contains("misplaced hit")
            && !causes.svg.contains("\nnone\n")
            && !causes.caption.contains("None")
    );
    let caption = chart(LOSS_BY_SCALE, rows()).caption;
    assert!(
        caption.contains("95% of true hits are found but misplaced"),
        "{caption}"
    );
    assert!(
        caption.contains("25% of the wrong answers in these rows are faults"),
        "{caption}"
    );
    let severity = chart(SEVERITY, rows()).svg;
    assert!(severity.contains("fault: ") && severity.contains("rounding: "));
}

#[test]
fn a_crossing_is_marked_with_its_count() {
    let mut rows = crate::results::made_up::race_with_driver();
    let has_label = |rows: &[Row], time: &str, label: &str| {
        let table = format!("x = 'triangles'\ny = '{time}'");
        let page = page(&table, rows, &Style::default()).unwrap();
        texts(&page).iter().any(|text| text.0 == label)
    };
    assert!(has_label(&rows, "time_with_tree_ms", "2,000"));
    assert!(!has_label(&rows, "time_ms", "2,000") && !has_label(&rows, "time_ms", "100?"));
    rows[5].time_high_ms = Some(5000.0);
    assert!(has_label(&rows, "time_ms", "100?"));
}

#[test]
fn screened_pairs_are_marked_under_any_label_and_only_beside_tests() {
    let one_size = Vec::from_iter(speeds().into_iter().take(3));
    let bars = chart(
        "kind = 'bars'\nx = 'loop'\ny = 'throughput'\ny_label = 'speed'",
        one_size,
    );
    assert_eq!(bars.svg.matches("(pairs screened)").count(), 1);
    assert!(
        !chart("x = 'triangles'\ny = 'time_ms'", speeds())
            .svg
            .contains("pairs screened")
    );
}

#[test]
fn a_footer_says_what_a_warning_is_of_and_few_rays_are_not_held_against_a_frame() {
    let mut rows = speeds();
    rows[0].warnings = "the work is too small: raise --ray-count".into();
    let few_rays = chart("x = 'triangles'\ny = 'time_ms'", rows.clone());
    assert!(
        few_rays
            .caption
            .starts_with("In 1 row, the work is too small. Made-up")
    );
    assert!(!few_rays.svg.contains("16.7 ms"));
    assert!(
        chart("x = 'triangles'\ny = 'frame_ms'", rows)
            .svg
            .contains("16.7 ms: a frame")
    );
}

#[test]
fn where_nothing_was_lost_a_sentence_stands_in_for_the_line() {
    let drawn = |rows: &[Row]| {
        let page = page(LOSS_BY_SCALE, rows, &Style::default()).unwrap();
        (
            line_colours(&page).len(),
            Vec::from_iter(texts(&page).iter().map(|text| text.0)).join(" "),
        )
    };
    let (lines, words) = drawn(&grid(&[0, 1], &[-9, -7]));
    assert!(
        lines == 0 && words.contains("zero in all 4 rows") && !words.contains("100%"),
        "{words}"
    );
    let (lines, words) = drawn(&grid(&[-3, -2, 0], &[-30, -7]));
    assert!(
        lines == 1 && words.contains("No true hits are lost with epsilon 10⁻³⁰."),
        "{words}"
    );
}

#[test]
fn greys_that_only_a_legend_would_tell_apart_are_given_colours() {
    let (_, rows) = hard_cases()
        .into_iter()
        .find(|case| case.0 == "twelve-epsilons")
        .unwrap();
    let print = Style {
        theme: Theme::Print,
        size: None,
    };
    let page = page(
        &format!("{LOSS_BY_SCALE}\nseries = 'epsilon'"),
        &rows,
        &print,
    )
    .unwrap();
    assert!(page.has_series_keys && !line_colours(&page).contains(&Theme::Print.palette().subdued));
}

#[test]
fn each_colour_has_one_other_for_dark_mode() {
    let pairs = Vec::from_iter(Theme::Paper.colours_in_the_dark());
    assert!(pairs.iter().all(|pair| {
        pairs
            .iter()
            .all(|other| other[0] != pair[0] || other[1] == pair[1])
    }));
}

#[test]
fn a_cause_has_the_colour_that_images_give_it() {
    let page = page(CAUSES, &grid(&[-3, 0], &[-7]), &Style::default()).unwrap();
    let own = colour_of(crate::base::words::Cause::Determinant);
    assert!(
        page.marks
            .iter()
            .any(|mark| matches!(mark, Mark::Box { colour, .. } if *colour == own))
    );
}
