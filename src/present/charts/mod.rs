//! Charts, drawn from saved results alone.
//!
//! A [`request`] picks a [`selection`] of rows. One kind of chart turns that into a figure, which
//! [`page`] lays out as shapes.

mod acne;
mod axis;
mod bars;
mod choose;
mod crossings;
mod data;
mod determinants;
mod files;
mod footer;
mod format;
mod heat_map;
mod legend;
mod page;
mod points;
mod request;
mod selection;
mod stacks;
#[cfg(test)]
mod tests;
mod theme;

use std::collections::BTreeMap;

use page::Page;
use request::{ChartKind, ChartRequest};
use selection::{Histograms, Selection};
pub use theme::{Style, Theme};

use super::shapes;
use crate::base::{Error, Result};
use crate::plan::chart::ChartSpec;
use crate::results::overlay::overlay;
use crate::results::records::DeterminantBin;
use crate::results::saved::{DETERMINANTS, MANIFEST, Results};

/// A drawn chart and its numbers.
pub struct Chart {
    pub name: String,
    pub title: String,
    /// The footer's words.
    pub caption: String,
    pub svg: String,
    csv: Vec<u8>,
    pixels: [u32; 2],
}

/// Refuses a chart that no rows could make drawable.
pub fn check(spec: &ChartSpec) -> Result<()> {
    ChartRequest::read(spec).map(drop)
}

/// The charts that the folders ask for, of all their rows. One with nothing to show is left out.
pub fn draw(results: &[Results], style: &Style) -> Result<Vec<Chart>> {
    style.check()?;
    let rows = overlay(results);
    let mut requests = Vec::new();
    for folder in results {
        for spec in &folder.manifest.charts {
            let request = ChartRequest::read(spec);
            requests.push(
                request.map_err(|cause| Error::in_file(&folder.folder.join(MANIFEST), cause))?,
            );
        }
    }
    if results
        .iter()
        .any(|folder| folder.manifest.charts.is_empty())
    {
        requests.extend(choose::choose(&rows));
    }
    let needs_histograms = requests
        .iter()
        .any(|request| request.kind == ChartKind::Determinants);
    let histograms = if needs_histograms {
        histograms(results)?
    } else {
        Histograms::new()
    };

    let mut charts: Vec<Chart> = Vec::new();
    for (place, request) in requests.iter().enumerate() {
        let selection = Selection::new(request, &rows, &histograms);
        let Some(selection) = selection.filter(|_| !requests[..place].contains(request)) else {
            continue;
        };
        // Some file systems do not tell letter cases apart.
        let mut name = request.name.clone();
        while charts
            .iter()
            .any(|chart| chart.name.to_lowercase() == name.to_lowercase())
        {
            name = format!("{name}-{}", place + 1);
        }
        let (page, footer) = compose(&selection, style);
        charts.push(Chart {
            title: request.title.clone(),
            caption: footer.join(" "),
            svg: shapes::to_svg(
                &page.shapes,
                page.size,
                page.pixels.map(|side| f64::from(side) / 2.0),
            )?,
            csv: data::csv(&selection).map_err(Error::writing(name.as_ref()))?,
            pixels: page.pixels,
            name,
        });
    }
    Ok(charts)
}

fn compose(selection: &Selection, style: &Style) -> (Page, Vec<String>) {
    let figure = selection
        .request
        .kind
        .draw(selection, &style.theme.palette());
    let footer = footer::footer(selection);
    (
        page::lay_out(&figure, &selection.request.title, &footer, style),
        footer,
    )
}

/// The folders' histograms, by the numbers that [`overlay`] gives their rows.
fn histograms(results: &[Results]) -> Result<Histograms> {
    let mut histograms = Histograms::new();
    let mut first = 0;
    for folder in results {
        let numbers: BTreeMap<_, _> = folder.rows.iter().map(|row| row.row).zip(first..).collect();
        first += folder.rows.len();
        if !folder.folder.join(DETERMINANTS).exists() {
            continue;
        }
        for bin in folder.table::<DeterminantBin>(DETERMINANTS)? {
            let drawable =
                bin.true_hits > 0 && bin.log10_low.abs() < 300.0 && bin.log10_high.abs() < 300.0;
            if let Some(&number) = numbers.get(&bin.row).filter(|_| drawable) {
                histograms.entry(number).or_default().push(bin);
            }
        }
    }
    for bins in histograms.values_mut() {
        bins.sort_by(|a, b| a.log10_low.total_cmp(&b.log10_low));
        bins.dedup_by_key(|bin| bin.log10_low);
    }
    Ok(histograms)
}
