//! Lines and scatter plots, each labelled where it runs.

use super::axis::ChartAxis;
use super::crossings;
use super::figure::{Figure, Panel};
use super::labels::{FloatingLabel, LabelRole};
use super::legend::LegendKey;
use super::page::SMALL;
use super::plot::{Layers, PointPlot};
use super::request::ChartKind;
use super::selection::Selection;
use super::theme::Palette;
use crate::base::numbers::Notation::Typeset;
use crate::present::marks::{Mark, width_of};
use crate::results::column::Column;
use crate::results::columns::{EPSILON, FRAME_MS, SEED};
use crate::results::grouping::{AXES, key};
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

pub fn draw<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let request = selection.request;
    let measure = request.measure;
    let measures = [measure].into_iter().chain(request.beside);
    let mut heights = Vec::from_iter(measures.flat_map(|column| extent(selection, column)));
    let has_frame = request.shows_trace_time();
    heights.extend(has_frame.then_some(FRAME_MS));
    let mut y = selection.on_side(1, ChartAxis::measure(measure, &heights, request.log));
    if has_frame && request.beside.is_some() {
        y.label = "time (ms)".into();
    }
    let figure = Figure::new(horizontal_axis(selection), y);

    let plot = PointPlot::new(selection, palette, &figure);
    let quoted = selection.finding().row;
    let mut panels = Vec::new();
    for (heading, rows) in selection.panels() {
        let mut panel = series(selection, &rows, &plot, palette);
        panel.heading = heading;
        if let Some(row) = rows.iter().find(|row| Some(row.row) == quoted)
            && let Some(at) = plot.point(row, measure)
        {
            let value = measure.write(measure.value(row), Typeset, 3);
            let label = FloatingLabel::new(value, palette.ink, [at], LabelRole::Remark);
            panel.labels.push(label);
        }
        crossings::mark(&mut panel, selection, &rows, &figure, palette);
        if let Some(x) = figure.x.place_number(COURSE_EPSILON)
            && request.along == [EPSILON]
        {
            panel.mark_course_epsilon(x, palette);
        }
        if let Some(y) = figure.y.place_number(FRAME_MS).filter(|_| has_frame) {
            panel.mark_frame([[0.0, y], [1.0, y]], selection, palette);
        }
        panels.push(panel);
    }

    let mut legend = Vec::new();
    if let Some(beside) = request.beside {
        let dashes = Mark::dashes(LegendKey::STROKE, palette.ink, palette.line_width);
        legend.push(LegendKey::line(palette.ink, measure.label, palette));
        legend.push(LegendKey::new([dashes], beside.label));
    }
    legend.extend(plot.ring_key());
    let series_keys = selection.legend(palette, |look, label| plot.key(look, label));
    Figure {
        label_margin: label_margin(&panels),
        panels,
        series_keys,
        legend,
        ..figure
    }
}

/// The lines of one panel, with the highlighted ones on top. Lines that coincide share a label.
fn series(selection: &Selection, rows: &[&Row], plot: &PointPlot, palette: &Palette) -> Panel {
    let request = selection.request;
    let columns = [request.along[0], request.measure];
    let mut curves = selection.curves(rows);
    curves.sort_by_key(|curve| !selection.is_subdued(curve[0]));
    let mut layers = [Layers::default(), Layers::default()];
    let mut labels: Vec<(Vec<_>, FloatingLabel)> = Vec::new();
    for curve in &curves {
        let first = curve[0];
        let place = selection.series_of(first);
        let look = selection.look(first, palette);
        let layers = &mut layers[usize::from(!selection.is_subdued(first))];
        let level = (place as f64 + 0.5) / selection.series_count() as f64 - 0.5;
        let paths = plot.line(curve, request.measure, look, level, layers);
        let name = selection.series_name(first);
        let values = Vec::from_iter(curve.iter().map(|row| key(row, &columns)));
        match labels.iter_mut().find(|(other, _)| *other == values) {
            _ if name.is_empty() => {}
            Some((_, label)) => {
                label.text += &format!(", {name}");
                label.colour = palette.muted;
                if let LabelRole::Series(series) = &mut label.role {
                    series.push(place);
                }
            }
            None => labels.push((values, selection.series_label(first, paths, palette))),
        }
    }
    Panel {
        marks: layers.into_iter().flat_map(Layers::stacked).collect(),
        labels: labels.into_iter().rev().map(|(_, label)| label).collect(),
        ..Panel::default()
    }
}

/// The room for labels after the ends of the lines, if there is one panel and its lines end apart.
fn label_margin(panels: &[Panel]) -> f64 {
    const APART: f64 = 0.05;
    const WIDEST: f64 = 130.0;
    let [panel] = panels else {
        return 0.0;
    };
    let labels = panel.labels.iter().filter(|label| label.is_of_series());
    let end = |label: &FloatingLabel| {
        let points = label.paths.concat().into_iter();
        points.max_by(|a, b| a[0].total_cmp(&b[0]))
    };
    let mut ends = Vec::from_iter(labels.clone().filter_map(end));
    ends.sort_by(|a, b| a[1].total_cmp(&b[1]));
    let end_apart = ends.windows(2).all(|pair| pair[1][1] - pair[0][1] > APART)
        && ends.iter().all(|end| end[0] > 0.9);
    let widths = labels.map(|label| width_of(&label.text, SMALL));
    widths.filter(|_| end_apart).fold(0.0, f64::max).min(WIDEST)
}

/// Every value of a column, and the ends of its intervals if those are drawn.
pub fn extent(selection: &Selection, column: Column) -> Vec<f64> {
    let rows = selection.rows.iter();
    let values = rows.clone().filter_map(|row| column.number(row));
    let with_whiskers =
        rows.filter(|row| selection.request.tailoring.intervals && column.number(row) != Some(0.0));
    let ends = with_whiskers.filter_map(|row| column.interval(row));
    values.chain(ends.flatten()).collect()
}

pub fn horizontal_axis<'a>(selection: &Selection<'a>) -> ChartAxis<'a> {
    let column = selection.request.along[0];
    let values = extent(selection, column);
    let fits_log = |row: &&Row| column.number(row).is_some_and(|value| value >= 0.0);
    let axis = if selection.request.kind == ChartKind::Scatter && !AXES.contains(&column) {
        ChartAxis::measure(column, &values, None)
    } else if column != SEED
        && selection.rows.iter().all(fits_log)
        && values.iter().any(|&value| value > 0.0)
    {
        ChartAxis::log(column, &values)
    } else {
        ChartAxis::slots(column, selection.slots(column))
    };
    selection.on_side(0, axis)
}
