mod acne;
mod choice;
mod honesty;
mod layout;
mod tailoring;
mod titles;
mod truth;

use super::*;
use crate::present::marks::{Mark, Point};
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

impl Chart {
    fn csv(&self) -> &[u8] {
        &self.numbers.as_ref().unwrap().1
    }
}

fn spec(table: &str) -> ChartSpec {
    toml::from_str(&format!("name = 'chart'\n{table}")).unwrap()
}

fn chart(table: &str, rows: Vec<Row>) -> Chart {
    let mut folder = results(rows);
    folder.manifest.charts = vec![spec(table)];
    draw(&[folder], None, &Style::default(), &Listener::default())
        .unwrap()
        .remove(0)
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
    let selection = Selection::new(&request, &rows, &histograms)?;
    Some(compose(&selection, &selection.title(), style, &Listener::default()).0)
}

/// Each text with its lower and upper corner.
pub fn texts(page: &Page) -> Vec<(&str, [Point; 2])> {
    let texts = page.marks.iter().filter_map(|mark| match mark {
        Mark::Text { text, .. } => Some((text.as_str(), mark.text_corners()?)),
        _ => None,
    });
    texts.collect()
}

/// The colours of the lines of series, which are wider than any others.
fn line_colours(page: &Page) -> Vec<crate::present::look::Colour> {
    let mut colours = Vec::new();
    for mark in &page.marks {
        if let Mark::Line {
            colour,
            width: 1.2..,
            ..
        } = mark
            && !colours.contains(colour)
        {
            colours.push(*colour);
        }
    }
    colours
}

/// The first text that leaves the page or touches another.
pub fn illegible(page: &Page) -> Option<String> {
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
            scene: long_name(place).into(),
            device: device.clone(),
            ..at(scale, 1e-7)
        })
    };
    let scene = |place: u32| {
        let scales = [1e-3, 3e-3, 1e-2, 3e-2, 0.1].into_iter();
        scales.map(move |scale| Row {
            scene: format!("mesh {place}").into(),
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
            status: Status::Failed.into(),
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
