mod acne;

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::present::shapes::{Align, Point, Shape, width_of};
use crate::results::columns::{LOSS, SCALE};
use crate::results::made_up::{at, grid, race, results, row, speeds};
use crate::results::row::{Row, Status};

const LOSS_BY_SCALE: &str = "x = 'scale'\ny = 'false_rejection_rate'";
const HEAT_MAP: &str = "kind = 'heat-map'\nx = 'scale'\ny = 'epsilon'";
const CAUSES: &str = "kind = 'causes'\nx = 'scale'";
const BARS: &str = "kind = 'bars'\nx = 'scene'\ny = 'escape_rate'";
const SCATTER: &str = "kind = 'scatter'\nx = 'throughput'\ny = 'error_rate'";
const HISTOGRAM: &str = "kind = 'determinants'";
const SEVERITY: &str = "kind = 'severity'\nx = 'scale'";
const KINDS: [&str; 6] = [LOSS_BY_SCALE, HEAT_MAP, CAUSES, BARS, SCATTER, HISTOGRAM];

fn spec(table: &str) -> ChartSpec {
    toml::from_str(&format!("name = 'chart'\n{table}")).unwrap()
}

fn chart(table: &str, rows: Vec<Row>) -> Chart {
    let mut folder = results(rows);
    folder.manifest.charts = vec![spec(table)];
    draw(&[folder], &Style::default()).unwrap().remove(0)
}

/// The page of a chart whose every row has a histogram that moves with its scale.
fn page(table: &str, rows: &[Row], style: &Style) -> Option<Page> {
    let rows = results(rows.to_vec()).rows;
    let histogram = |row: &Row| {
        let bin = |(step, true_hits): (i32, u64)| {
            let log10_low = 2.0 * row.scale.log10().round() - 3.0 + f64::from(step) / 4.0;
            DeterminantBin {
                row: row.row,
                log10_low,
                log10_high: log10_low + 0.25,
                true_hits,
            }
        };
        (
            row.row,
            (0..).zip([5, 20, 70, 200, 500, 150]).map(bin).collect(),
        )
    };
    let histograms = rows.iter().map(histogram).collect();
    let request = ChartRequest::read(&spec(table)).unwrap();
    Some(compose(&Selection::new(&request, &rows, &histograms)?, style).0)
}

/// Each text with its lower and upper corner.
fn texts(page: &Page) -> Vec<(&str, [Point; 2])> {
    let mut texts = Vec::new();
    for shape in &page.shapes {
        let Shape::Text {
            at: [x, y],
            text,
            size,
            align,
            ..
        } = shape
        else {
            continue;
        };
        let long = width_of(text, *size);
        let half = 0.45 * size;
        let corners = match align {
            Align::Start => [[*x, y - half], [x + long, y + half]],
            Align::Middle => [[x - long / 2.0, y - half], [x + long / 2.0, y + half]],
            Align::End => [[x - long, y - half], [*x, y + half]],
            Align::Upright => [[x - half, y - long / 2.0], [x + half, y + long / 2.0]],
        };
        texts.push((text.as_str(), corners));
    }
    texts
}

/// The first text that leaves the page or touches another.
fn illegible(page: &Page) -> Option<String> {
    let texts = texts(page);
    texts
        .iter()
        .enumerate()
        .find_map(|(place, (text, [low, high]))| {
            if !(0..2).all(|side| low[side] >= 0.0 && high[side] <= page.size[side]) {
                return Some(format!("`{text}` leaves the page"));
            }
            let touches = |[from, to]: [Point; 2]| {
                (0..2).all(|side| low[side] < to[side] && from[side] < high[side])
            };
            texts[..place]
                .iter()
                .find(|other| touches(other.1))
                .map(|other| format!("`{text}` touches `{}`", other.0))
        })
}

fn hard_cases() -> Vec<(&'static str, Vec<Row>)> {
    let long_name =
        |place: usize| format!("{}_{place}.ply", "a_scan_of_the_north_transept_".repeat(5));
    let named = |place: usize| {
        let device =
            "llvmpipe (LLVM 15.0.6, 256 bits) on a rather long-named workstation".to_owned();
        [1e-3, 1e-2, 1.0].map(|scale| Row {
            scene: long_name(place),
            device: device.clone(),
            ..at(scale, 1e-7)
        })
    };
    let scene = |place: u32| {
        let scales = [1e-3, 3e-3, 1e-2, 3e-2, 0.1].into_iter();
        scales.map(move |scale| Row {
            scene: format!("mesh {place}"),
            scale,
            ..at(scale * 1.3_f64.powf(place.into()), 1e-6)
        })
    };
    let collapsed = [
        at(1.0, 1e-7),
        Row {
            collapsed: Some(12),
            ..at(0.01, 1e-7)
        },
        Row {
            rejected_determinant: Some(900),
            rejected_edge: Some(4000),
            ..at(0.1, 1e-7).losing(4900)
        },
        Row {
            collapsed: Some(1280),
            true_hits: Some(0),
            ..at(1e-3, 0.0)
        },
        Row {
            status: Status::Failed,
            ..at(10.0, 1e-7)
        },
    ];
    let cases = [
        ("one-point", vec![at(0.01, 1e-7)]),
        ("all-zeros", grid(&[0, 1, 2], &[-9, -7])),
        (
            "twelve-epsilons",
            grid(&Vec::from_iter(-6..=2), &Vec::from_iter(-14..-2)),
        ),
        ("twelve-names", (0..12).flat_map(scene).collect()),
        ("long-names", (0..3).flat_map(named).collect()),
        (
            "wide",
            grid(&Vec::from_iter((-30..=30).step_by(2)), &[-30, -7, 30]),
        ),
        ("collapsed", collapsed.into()),
    ];
    let timed = |(place, row): (usize, Row)| row.taking(0.1 + 0.01 * place as f64);
    cases
        .map(|(name, rows)| (name, rows.into_iter().enumerate().map(timed).collect()))
        .into()
}

#[test]
fn hard_cases_are_legible_in_every_kind_theme_and_shape() {
    let themes = Theme::ALL.iter().map(|&theme| Style { theme, size: None });
    let sizes = [[600, 900], [2400, 800]].map(|size| Style {
        size: Some(size),
        ..Style::default()
    });
    for style in themes.chain(sizes) {
        for (case, rows) in hard_cases() {
            for table in KINDS {
                let page = page(table, &rows, &style).unwrap();
                assert_eq!(illegible(&page), None, "{case}, {style:?}, {table}");
                assert!(style.size.is_none_or(|size| size == page.pixels));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_numbers_can_be_drawn(
        cells in prop::collection::vec((prop::num::f64::ANY, prop::num::f64::ANY, any::<u64>(), 0..3_u64), 1..6),
    ) {
        let made = |&(real, other, count, small): &(f64, f64, u64, u64)| {
            Row { scale: real, epsilon: Some(other), true_hits: Some(count), ..row() }.losing(small).taking(other)
        };
        let mut folder = results(cells.iter().map(made));
        let chosen = draw(std::slice::from_ref(&folder), &Style::default()).unwrap();
        folder.manifest.charts = KINDS.map(spec).into();
        for chart in draw(&[folder], &Style::default()).unwrap().iter().chain(&chosen) {
            prop_assert!(crate::present::typeset::parse(&chart.svg).is_ok());
        }
    }
}

#[test]
fn powers_of_ten_are_labelled_from_1e_minus_30_to_1e30() {
    let page = page(
        LOSS_BY_SCALE,
        &grid(&[-30, 0, 30], &[-7]),
        &Style::default(),
    )
    .unwrap();
    let labels: Vec<&str> = texts(&page).iter().map(|text| text.0).collect();
    assert!(
        ["10⁻³⁰", "1", "10³⁰"]
            .iter()
            .all(|label| labels.contains(label)),
        "{labels:?}"
    );
}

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
        chart.svg.contains("screened (pairs screened)")
            && chart.svg.contains("tests, or pairs screened, per second")
    );
}

#[test]
fn a_loss_among_several_tracers_says_whose_it_is() {
    let mut rows = race();
    rows[1] = rows[1].clone().losing(7000);
    let caption = chart("x = 'triangles'\ny = 'time_ms'", rows).caption;
    assert!(caption.contains("true hits (by my tree)"), "{caption}");
}

#[test]
fn rows_that_differ_in_an_unnamed_axis_are_never_one_line() {
    let mut rows = grid(&[-2, -1], &[-7, -5]);
    rows.extend(
        grid(&[0, 1], &[-7])
            .into_iter()
            .map(|row| Row { seed: 1, ..row }),
    );
    let rows = results(rows).rows;
    let histograms = Histograms::new();
    let request = ChartRequest::new("loss", ChartKind::Lines, &[SCALE], LOSS);
    let selection = Selection::new(&request, &rows, &histograms).unwrap();
    assert_eq!(
        selection
            .series
            .iter()
            .map(|column| column.name)
            .collect::<Vec<_>>(),
        ["epsilon", "seed"]
    );
    assert_eq!(selection.series_count(), 3);
}

#[test]
fn series_without_room_are_owned_up_to_and_kept_in_the_csv() {
    let chart = chart(LOSS_BY_SCALE, grid(&[0], &Vec::from_iter(-20..0)));
    assert!(
        chart.caption.contains("10 rows for lack of room"),
        "{}",
        chart.caption
    );
    assert_eq!(
        csv::Reader::from_reader(&chart.csv[..]).records().count(),
        20
    );
}

#[test]
fn the_csv_holds_derived_columns_exactly() {
    let chart = chart(
        "x = 'epsilon_over_scale_squared'\ny = 'false_rejection_rate'",
        vec![at(0.25, 1e-4)],
    );
    let line: BTreeMap<String, String> = csv::Reader::from_reader(&chart.csv[..])
        .deserialize()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(line["epsilon_over_scale_squared"].parse(), Ok(16.0 * 1e-4));
    assert_eq!(line["false_rejection_rate"].parse(), Ok(128.0 / 20_000.0));
}

#[test]
fn several_folders_overlay_their_devices_even_when_those_are_the_same() {
    let folder = |name: &str, device: &str| {
        let rows = speeds().into_iter().map(|row| Row {
            device: device.into(),
            ..row
        });
        Results {
            folder: name.into(),
            ..results(rows)
        }
    };
    let charts = draw(
        &[folder("old", "A"), folder("new", "A"), folder("other", "B")],
        &Style::default(),
    )
    .unwrap();
    let svg = &charts
        .iter()
        .find(|chart| chart.name == "time-by-triangles")
        .unwrap()
        .svg;
    assert!(
        [
            "A (old), tuned loop",
            "A (new), tuned loop",
            "B, tuned loop"
        ]
        .iter()
        .all(|name| svg.contains(name))
    );
}

#[test]
fn charts_are_chosen_for_the_axes_that_vary() {
    let names = |rows: Vec<Row>| -> Vec<String> {
        draw(&[results(rows)], &Style::default())
            .unwrap()
            .into_iter()
            .map(|chart| chart.name)
            .collect()
    };
    assert_eq!(
        names(grid(&[-2, 0], &[-7, -5])),
        [
            "loss-by-scale",
            "loss-by-epsilon",
            "loss-by-scale-and-epsilon"
        ]
    );
    assert_eq!(
        names(speeds()),
        [
            "loss-by-triangles",
            "throughput-by-triangles",
            "time-by-triangles"
        ]
    );
    assert_eq!(
        names(vec![row().taking(1.0)]),
        ["loss-by-kernel", "throughput-by-kernel"]
    );
    assert!(
        names(vec![Row {
            status: Status::Unsupported,
            ..row()
        }])
        .is_empty()
    );
}

#[test]
fn a_users_tracer_is_charted_with_and_without_its_build() {
    let charts = draw(&[results(race())], &Style::default()).unwrap();
    let [_, throughput, time] = &charts[..] else {
        panic!("{} charts", charts.len())
    };
    assert!(throughput.svg.contains("rays per second") && throughput.svg.contains("my tree"));
    assert!(time.svg.contains("time to build and trace"));
    assert!(String::from_utf8_lossy(&time.csv).contains(",100.0,2000.0,"));
}

#[test]
fn histograms_follow_their_rows_into_an_overlay() {
    let temporary = tempfile::tempdir().unwrap();
    let bins = "row,log10_low,log10_high,true_hits\n0,-2,-1.75,9\n";
    std::fs::write(temporary.path().join(DETERMINANTS), bins).unwrap();
    let second = Results {
        folder: temporary.path().into(),
        ..results([at(0.5, 0.0)])
    };
    let histograms = histograms(&[results(grid(&[0, 1], &[-7])), second]).unwrap();
    assert_eq!(histograms.keys().collect::<Vec<_>>(), [&2]);
}

#[test]
fn senseless_charts_are_refused_by_name() {
    for (table, cause) in [
        ("x = 'scael'\ny = 'time_ms'", "did you mean `scale`?"),
        ("kind = 'heatmap'", "did you mean `heat-map`?"),
        ("x = 'scale'", "takes an `x` and one or two `y` columns"),
        ("x = 'kernel'\ny = 'time_ms'", "`kernel` is not a number"),
        ("x = 'scale'\ny = ['time_ms', 'throughput']", "same unit"),
        (
            "x = 'scale'\ny = 'time_ms'\nseries = 'true_hits'",
            "`true_hits` is a result",
        ),
    ] {
        let Err(Error::Input(message)) = check(&spec(table)) else {
            panic!("{table} passed")
        };
        assert!(
            message.starts_with("chart `chart`: ") && message.contains(cause),
            "{message}"
        );
    }
    let nameless = ChartSpec {
        name: String::new(),
        ..spec(LOSS_BY_SCALE)
    };
    assert_eq!(
        ChartRequest::read(&nameless).unwrap().name,
        "false-rejection-rate-by-scale"
    );
    for name in ["../up", "a/b"] {
        assert!(
            check(&ChartSpec {
                name: name.into(),
                ..spec(LOSS_BY_SCALE)
            })
            .is_err()
        );
    }
    for size in [
        [0, 0],
        [199, 400],
        [300, 2000],
        [16_000, 16_000],
        [u32::MAX; 2],
    ] {
        assert!(matches!(
            Style {
                size: Some(size),
                ..Style::default()
            }
            .check(),
            Err(Error::Input(_))
        ));
    }
}

#[test]
fn the_listed_keys_are_the_fields_of_a_spec() {
    let fields = serde_json::to_value(ChartSpec::default()).unwrap();
    assert_eq!(
        fields.as_object().unwrap().keys().collect::<Vec<_>>(),
        ChartSpec::KEYS
    );
}

#[test]
fn the_shipped_experiments_ask_for_sound_charts_of_every_kind() {
    #[derive(serde::Deserialize)]
    struct ChartsAndSweeps {
        chart: Vec<ChartSpec>,
        #[serde(default)]
        sweep: Vec<toml::Table>,
    }
    let mut kinds = BTreeSet::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/experiments")).unwrap() {
        let experiment: ChartsAndSweeps =
            toml::from_str(&std::fs::read_to_string(file.unwrap().path()).unwrap()).unwrap();
        for spec in &experiment.chart {
            kinds.insert(ChartRequest::read(spec).unwrap().kind.word());
            let exists = |name: &String| {
                experiment
                    .sweep
                    .iter()
                    .any(|sweep| sweep["name"].as_str() == Some(name))
            };
            assert!(spec.sweep.iter().all(exists), "{}", spec.name);
        }
    }
    assert_eq!(kinds.len(), ChartKind::ALL.len());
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
        causes.svg.contains("found, but misplaced")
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
