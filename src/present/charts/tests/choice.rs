use std::collections::BTreeSet;

use super::*;
use crate::results::columns::{LOSS, SCALE};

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
    let chart = chart(LOSS_BY_SCALE, grid(&[-9], &Vec::from_iter(-20..0)));
    assert!(
        chart.caption.contains("15 rows for lack of room") && chart.svg.contains("10⁻⁷"),
        "{}",
        chart.caption
    );
    assert_eq!(csv::Reader::from_reader(chart.csv()).records().count(), 20);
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
        None,
        &Style::default(),
        &Listener::default(),
    )
    .unwrap();
    let svg = &charts
        .iter()
        .find(|chart| chart.name == "time-by-triangles")
        .unwrap()
        .svg;
    assert!(
        ["A (old)", "A (new)", "B", "tuned loop"]
            .iter()
            .all(|name| svg.contains(name))
    );
}

#[test]
fn charts_are_chosen_for_the_axes_that_vary() {
    let names = |rows: Vec<Row>| -> Vec<String> {
        draw(
            &[results(rows)],
            None,
            &Style::default(),
            &Listener::default(),
        )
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
            status: Status::Unsupported.into(),
            ..row()
        }])
        .is_empty()
    );
}

#[test]
fn a_users_tracer_is_charted_with_and_without_its_build() {
    let charts = draw(
        &[results(race())],
        None,
        &Style::default(),
        &Listener::default(),
    )
    .unwrap();
    let [_, throughput, time] = &charts[..] else {
        panic!("{} charts", charts.len())
    };
    assert!(throughput.svg.contains("rays per second") && throughput.svg.contains("my tree"));
    assert!(time.svg.contains("time to build and trace"));
    assert!(String::from_utf8_lossy(time.csv()).contains(",100.0,2000.0,"));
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
        // The last two keys are other spellings.
        ChartSpec::KEYS[..ChartSpec::KEYS.len() - 2]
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
fn a_chart_has_six_lines_and_four_panels_unless_it_names_more() {
    let seeded = |seed| {
        grid(&[-2, 0], &Vec::from_iter(-14..-2))
            .into_iter()
            .map(move |row| Row { seed, ..row })
    };
    let rows = results((0..8).flat_map(seeded)).rows;
    let counts = |table: &str| {
        let request = ChartRequest::read(&spec(&format!("{LOSS_BY_SCALE}\n{table}"))).unwrap();
        let histograms = Histograms::new();
        let selection = Selection::new(&request, &rows, &histograms).unwrap();
        [selection.series_count(), selection.panels().count()]
    };
    assert_eq!(counts(""), [4, 4]);
    assert_eq!(counts("where = { seed = 0 }"), [6, 1]);
    assert_eq!(counts("series = 'epsilon'\nfacets = 'seed'"), [12, 8]);
}
