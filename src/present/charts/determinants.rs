//! How the determinants of true hits are distributed, and where the threshold cuts them.

use super::axis::ChartAxis;
use super::legend::{LegendKey, MARKER_RADIUS};
use super::page::Figure;
use super::points::{course_key, course_line};
use super::selection::Selection;
use super::theme::Palette;
use crate::present::shapes::{Point, Shape};
use crate::results::column::Value;
use crate::results::columns::{EPSILON, LOSS};
use crate::results::grouping::is_course_epsilon;
use crate::results::records::DeterminantBin;
use crate::tracer::interface::COURSE_EPSILON;

/// More thresholds than this, besides the course's, would be a fence in front of the data.
const MOST_THRESHOLDS: usize = 3;

pub fn draw<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let all = || {
        selection
            .rows
            .iter()
            .filter_map(|row| selection.histograms.get(&row.row))
    };
    // Only these kernels compare epsilon with the determinant itself.
    let plain: Vec<_> = selection
        .asked
        .iter()
        .copied()
        .filter(|row| ["lesson", "lesson-f64"].contains(&&*row.kernel))
        .collect();
    let mut thresholds: Vec<f64> = (EPSILON
        .distinct(&plain)
        .into_iter()
        .filter_map(Value::number))
    .filter(|&epsilon| epsilon > 0.0 && !is_course_epsilon(epsilon))
    .collect();
    if thresholds.len() > MOST_THRESHOLDS {
        thresholds.clear();
    }

    let edges = all()
        .flatten()
        .flat_map(|bin| [bin.log10_low, bin.log10_high])
        .map(|log| 10_f64.powf(log));
    let reach: Vec<f64> = edges
        .chain(thresholds.iter().copied())
        .chain([COURSE_EPSILON])
        .collect();
    let heights: Vec<f64> = all().flat_map(|bins| shares(bins)).collect();
    let mut figure = Figure::new(
        ChartAxis::log(EPSILON.labelled("magnitude of the determinant"), &reach),
        ChartAxis::linear(LOSS.labelled("true hits per quarter decade"), &heights),
    );

    // Histograms are compared along x, so panels are better stacked than side by side.
    figure.least_panel = [400.0, 100.0];

    let upright = |value: f64| figure.x.place_number(value).map(|x| [[x, 0.0], [x, 1.0]]);
    let threshold_line = |ends: [Point; 2]| Shape::dashes(ends, palette.ink, 1.0);
    for (heading, rows) in selection.panels() {
        let mut shapes =
            Vec::from_iter(upright(COURSE_EPSILON).map(|ends| course_line(ends, palette)));
        shapes.extend(
            thresholds
                .iter()
                .filter_map(|&epsilon| upright(epsilon))
                .map(threshold_line),
        );
        for row in rows {
            let Some(bins) = selection.histograms.get(&row.row) else {
                continue;
            };
            let look = selection.look(selection.series_of(row), palette);
            let steps = outline(bins, &figure.x, &figure.y);
            let peak = steps
                .windows(2)
                .max_by(|a, b| (a[0][1] + a[1][1]).total_cmp(&(b[0][1] + b[1][1])));
            let at = peak.map(|step| [(step[0][0] + step[1][0]) / 2.0, step[0][1]]);
            shapes.push(Shape::line(steps, look.colour, palette.line_width));
            shapes.extend(at.map(|at| Shape::Marker {
                at,
                look,
                radius: MARKER_RADIUS,
                inside: None,
            }));
        }
        figure.panels.push((heading, shapes));
    }

    figure.legend = selection.legend(palette, |look, label| {
        let marker = Shape::Marker {
            at: [0.0; 2],
            look,
            radius: MARKER_RADIUS,
            inside: None,
        };
        LegendKey::new(
            [
                Shape::line(LegendKey::STROKE, look.colour, palette.line_width),
                marker,
            ],
            label,
        )
    });
    figure.legend.push(course_key(palette));
    if !thresholds.is_empty() {
        let values: Vec<_> = thresholds
            .iter()
            .map(|&n| selection.write(EPSILON, Value::Number(n)))
            .collect();
        let sample = threshold_line([[0.0, -8.0], [0.0, 8.0]]);
        figure
            .legend
            .push(LegendKey::new([sample], EPSILON.phrase(&values.join(", "))));
    }
    figure
}

fn shares(bins: &[DeterminantBin]) -> impl Iterator<Item = f64> {
    let total: f64 = bins.iter().map(|bin| bin.true_hits as f64).sum();
    bins.iter().map(move |bin| bin.true_hits as f64 / total)
}

/// The steps of a histogram, which fall to zero wherever a bin is left out.
fn outline(bins: &[DeterminantBin], x: &ChartAxis, y: &ChartAxis) -> Vec<Point> {
    let mut steps: Vec<Point> = Vec::new();
    for (bin, share) in bins.iter().zip(shares(bins)) {
        let ends = [bin.log10_low, bin.log10_high].map(|log| x.place_number(10_f64.powf(log)));
        let ([Some(left), Some(right)], Some(top)) = (ends, y.place_number(share)) else {
            continue;
        };
        if steps.pop_if(|last| *last == [left, 0.0]).is_none() {
            steps.push([left, 0.0]);
        }
        steps.extend([[left, top], [right, top], [right, 0.0]]);
    }
    steps
}
