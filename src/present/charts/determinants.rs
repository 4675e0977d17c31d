//! How the determinants of true hits are distributed, and which of them the threshold rejects.

use super::axis::ChartAxis;
use super::figure::{Figure, Panel, clipped};
use super::labels::{FloatingLabel, LabelRole};
use super::legend::LegendKey;
use super::selection::Selection;
use super::theme::Palette;
use crate::base::numbers::Notation::Typeset;
use crate::present::marks::{Mark, Point};
use crate::present::names::has_fixed_threshold;
use crate::results::column::Value;
use crate::results::columns::{EPSILON, LOSS};
use crate::results::grouping::Rows;
use crate::results::records::DeterminantBin;
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

/// More thresholds than this, besides the course's, would be a fence in front of the data.
const MOST_THRESHOLDS: usize = 3;
/// A bin with less than this share of the hits could not be seen, so the axis need not reach it.
const VISIBLE: f64 = 0.001;

pub fn draw<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let bins_of = |row: &&Row| selection.histograms.get(&row.row);
    let all = selection
        .rows
        .iter()
        .filter_map(bins_of)
        .flat_map(|bins| shares(bins));
    let visible = Vec::from_iter(all.filter(|bin| bin.1 >= VISIBLE));
    let thresholds = other_thresholds(selection);
    let edges = visible
        .iter()
        .flat_map(|(bin, _)| [bin.log10_low, bin.log10_high]);
    let mut reach = Vec::from_iter(edges.map(|log| 10_f64.powf(log)));
    // The rejected side is shown even if nothing lies there.
    reach.extend([COURSE_EPSILON / 30.0, COURSE_EPSILON * 3.0]);
    reach.extend(&thresholds);
    let heights = Vec::from_iter(visible.iter().map(|(_, share)| share * 1.15));
    let x = ChartAxis::log(EPSILON.labelled("size of the determinant"), &reach);
    let y = ChartAxis::linear(LOSS.labelled("share of true hits"), &heights);
    let mut figure = Figure::new(selection.on_side(0, x), selection.on_side(1, y));
    // Histograms are compared along x, so panels are better stacked than side by side.
    figure.least_panel = [400.0, 100.0];

    for (heading, rows) in selection.panels() {
        let mut panel = Panel::new(heading, Vec::new());
        for (row, bins) in rows.iter().filter_map(|row| Some((row, bins_of(row)?))) {
            let colour = selection.look(row, palette).colour;
            let paths = outline(bins, &figure);
            let peak = paths
                .concat()
                .iter()
                .map(|point| point[1])
                .fold(0.0, f64::max);
            let mut upper = Vec::new();
            for path in paths {
                upper.extend(clipped(&path, 1, [0.6 * peak, 1.0]));
                panel
                    .marks
                    .push(Mark::line(path, colour, palette.line_width));
            }
            panel
                .labels
                .push(selection.series_label(row, upper, palette));
        }
        for &epsilon in &thresholds {
            let Some(x) = figure.x.place_number(epsilon) else {
                continue;
            };
            let ends = [[x, 0.0], [x, 1.0]];
            panel.marks.push(Mark::dashes(ends, palette.ink, 1.0));
            let text = EPSILON.phrase(&Typeset.number(epsilon, 3));
            panel
                .labels
                .push(FloatingLabel::new(text, palette.ink, ends, LabelRole::Note));
        }
        let course = figure.x.place_beyond(Value::Number(COURSE_EPSILON));
        if let Some(x) = course.filter(|&x| x > 0.0) {
            let x = x.min(1.0);
            panel
                .shading
                .push(Mark::area([[0.0; 2], [x, 1.0]], palette.rejected));
            panel
                .marks
                .insert(0, Mark::line([[x, 0.0], [x, 1.0]], palette.course, 1.5));
        }
        figure.panels.push(panel);
    }

    figure.series_keys = selection.legend(palette, |look, label| {
        LegendKey::line(look.colour, label, palette)
    });
    let epsilon = Typeset.number(COURSE_EPSILON, 3);
    let meaning = format!("rejected by the course's epsilon, {epsilon}");
    figure.legend = vec![LegendKey::area(palette.rejected, meaning)];
    figure
}

fn other_thresholds(selection: &Selection) -> Vec<f64> {
    let is_other = |row: &Row| {
        has_fixed_threshold(row) && row.epsilon > Some(0.0) && !row.has_course_epsilon()
    };
    let mut others = EPSILON.distinct(&selection.asked.such_that(is_other));
    if others.len() > MOST_THRESHOLDS {
        others.clear();
    }
    others.into_iter().filter_map(Value::number).collect()
}

/// Each bin with its share of the hits.
pub fn shares(bins: &[DeterminantBin]) -> impl Iterator<Item = (&DeterminantBin, f64)> {
    let total: f64 = bins.iter().map(|bin| bin.true_hits as f64).sum();
    bins.iter()
        .map(move |bin| (bin, bin.true_hits as f64 / total))
}

/// The steps of a histogram within the panel. They fall to zero wherever a bin is left out.
fn outline(bins: &[DeterminantBin], figure: &Figure) -> Vec<Vec<Point>> {
    let mut steps: Vec<Point> = Vec::new();
    for (bin, share) in shares(bins) {
        let ends = [bin.log10_low, bin.log10_high]
            .map(|log| figure.x.place_beyond(Value::Number(10_f64.powf(log))));
        let ([Some(left), Some(right)], Some(top)) =
            (ends, figure.y.place_beyond(Value::Number(share)))
        else {
            continue;
        };
        if steps.pop_if(|last| *last == [left, 0.0]).is_none() {
            steps.push([left, 0.0]);
        }
        steps.extend([[left, top], [right, top], [right, 0.0]]);
    }
    let across = clipped(&steps, 0, [0.0, 1.0]);
    across
        .iter()
        .flat_map(|path| clipped(path, 1, [0.0, 1.0]))
        .collect()
}
