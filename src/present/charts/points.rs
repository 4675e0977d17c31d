//! Lines and scatter plots, each labelled where it runs.

use itertools::{Itertools, chain};

use super::axis::ChartAxis;
use super::crossings;
use super::figure::{Figure, Panel, shows_frames};
use super::labels::{FloatingLabel, LabelRole};
use super::legend::LegendKey;
use super::naming::linked;
use super::page::SMALL;
use super::plot::{Layers, PointPlot};
use super::request::{ChartKind, ChartRequest};
use super::selection::Selection;
use super::theme::Palette;
use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::counted;
use crate::present::marks::{Mark, width_of};
use crate::results::column::Column;
use crate::results::columns::{EPSILON, FRAME_MS, SEED};
use crate::results::grouping::{AXES, Rows, key};
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

pub fn draw<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let request = selection.request;
    let measure = request.measure;
    let measures = [measure].into_iter().chain(request.beside);
    let mut heights = Vec::from_iter(measures.flat_map(|column| extent(selection, column)));
    let (flat, drawn): (Vec<_>, Vec<_>) = (selection.curves(&selection.rows).into_iter())
        .partition(|curve| is_flat(selection, curve));
    if !flat.is_empty() && !drawn.concat().any(|row| measure.number(row) == Some(0.0)) {
        heights.retain(|&height| height != 0.0);
    }
    let has_frame = shows_frames(selection);
    heights.extend(has_frame.then_some(FRAME_MS));
    let mut y = selection.on_side(1, ChartAxis::measure(measure, &heights, request.log));
    if request.shows_trace_time() && request.beside.is_some() {
        y.label = "time (ms)".into();
    }
    let figure = Figure::new(horizontal_axis(selection), y);

    if drawn.is_empty() {
        let size = counted(selection.rows.len() as u64, "row");
        let notes = vec![format!(
            "There is no line to draw, because this is zero in all {size}."
        )];
        return Figure { notes, ..figure };
    }

    let plot = PointPlot::new(selection, palette, &figure);
    let mut panels = Vec::new();
    for (heading, rows) in selection.panels() {
        let mut panel = series(selection, &rows, &plot, palette);
        panel.heading = heading;
        crossings::mark(&mut panel, selection, &rows, &figure, palette);
        if let Some(x) = figure.x.place_number(COURSE_EPSILON)
            && request.along == [EPSILON]
        {
            panel.mark_course_epsilon(x, palette);
        }
        if let Some(y) = figure.y.place_number(FRAME_MS).filter(|_| has_frame) {
            panel.mark_frame([[0.0, y], [1.0, y]], palette);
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
    let is_drawn = |place: &usize| {
        drawn
            .iter()
            .any(|curve| selection.series_of(curve[0]) == *place)
    };
    let keys = selection.legend(palette, |look, label| plot.key(look, label));
    let series_keys = Vec::from_iter(
        (0..)
            .zip(keys)
            .filter(|(place, _)| is_drawn(place))
            .map(|(_, key)| key),
    );
    Figure {
        notes: in_place_of_flat_lines(selection),
        label_margin: label_margin(&panels),
        panels,
        series_keys,
        legend,
        ..figure
    }
}

/// Whether nothing at all went wrong along a line.
fn is_flat(selection: &Selection, curve: &[&Row]) -> bool {
    let ChartRequest {
        kind,
        measure,
        beside,
        ..
    } = *selection.request;
    let is_clean = |row: &&Row| {
        !row.has_collapsed()
            && [measure]
                .iter()
                .chain(&beside)
                .all(|column| column.number(row) == Some(0.0))
    };
    kind == ChartKind::Lines && measure.trial().is_some() && curve.iter().all(is_clean)
}

/// A sentence for the series that are flat in every panel, and one for each panel that has more.
fn in_place_of_flat_lines(selection: &Selection) -> Vec<String> {
    let everywhere = selection
        .rows
        .iter()
        .copied()
        .into_group_map_by(|row| selection.series_of(row));
    let is_always_flat = |row: &Row| is_flat(selection, &everywhere[&selection.series_of(row)]);
    let sentence = |rows: Vec<&Row>, place: String| {
        let none = Typeset.amount(selection.request.measure, rows.first()?);
        let names = Vec::from_iter(
            rows.iter()
                .map(|row| selection.named(row, &selection.series)),
        );
        let (last, others) = names.split_last()?;
        let either = if others.is_empty() { "" } else { " or " };
        let with = linked(
            &selection.series,
            &format!("{}{either}{last}", others.join(", ")),
        );
        Some(format!("{}{with}{place}.", none.replacen("no ", "No ", 1)))
    };
    let in_panel = |(_, rows): (String, Vec<&Row>)| {
        let curves = selection.curves(&rows).into_iter();
        let flat = curves.filter(|curve| is_flat(selection, curve) && !is_always_flat(curve[0]));
        sentence(
            flat.map(|curve| curve[0]).collect(),
            format!(", for {}", selection.named(rows[0], &selection.facets)),
        )
    };
    let in_all = sentence(selection.leaders.such_that(is_always_flat), String::new());
    chain(in_all, selection.panels().filter_map(in_panel)).collect()
}

/// The lines of one panel, with the highlighted ones on top. Lines that coincide share a label.
fn series(selection: &Selection, rows: &[&Row], plot: &PointPlot, palette: &Palette) -> Panel {
    let request = selection.request;
    let columns = [request.along[0], request.measure];
    let mut curves = selection.curves(rows);
    curves.retain(|curve| !is_flat(selection, curve));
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
