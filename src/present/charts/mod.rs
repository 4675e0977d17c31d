//! Charts, drawn from saved results alone.
//!
//! A [`request`] picks a [`selection`] of rows. One kind of chart turns that into a figure, which
//! [`page`] lays out as marks.

mod acne;
mod axis;
mod bars;
mod cells;
mod choose;
mod crossings;
mod data;
mod determinants;
mod diagrams;
mod division;
mod figure;
mod files;
mod footer;
mod format;
mod heat_map;
mod labels;
mod legend;
mod naming;
mod notes;
mod page;
mod plot;
mod points;
mod request;
mod selection;
mod stacks;
mod styling;
mod tailoring;
#[cfg(test)]
mod tests;
mod theme;
mod wanted;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub use determinants::shares;
use page::{Page, PageText};
use rayon::prelude::*;
pub use request::ChartKind;
use request::ChartRequest;
use selection::Histograms;
pub use selection::Selection;
use theme::Palette;
pub use theme::{Style, Theme};

use super::marks;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::plan::chart::ChartSpec;
use crate::plan::outline::Diagram;
use crate::results::column::Column;
use crate::results::grouping::Rows;
use crate::results::overlay::overlay;
use crate::results::records::DeterminantBin;
use crate::results::row::Row;
use crate::results::saved::{DETERMINANTS, MANIFEST, Results};

/// A drawn chart and its numbers.
pub struct Chart {
    pub name: String,
    pub title: String,
    /// The footer's words.
    pub caption: String,
    pub svg: String,
    /// The same chart in the theme `print`, which also suits a narrow screen. A diagram is narrow as it is, and has none.
    pub narrow_svg: Option<String>,
    /// The same without its title, for a slide that has that. It is empty where there are no slides.
    pub slide_svg: String,
    pub pdf: Vec<u8>,
    /// The column that it draws, and its rows. A diagram has neither.
    pub numbers: Option<(Column, Vec<u8>)>,
    pub pixels: [u32; 2],
}

/// Charts from a file of their own, and which of the folders' own are drawn beside them.
pub struct ChartFile {
    pub path: PathBuf,
    pub specs: Vec<ChartSpec>,
    pub keeps_others: bool,
}

/// Refuses a chart that no rows could make drawable.
pub fn check(spec: &ChartSpec) -> Result<()> {
    ChartRequest::read(spec).map(drop)
}

/// The charts of `file`, and those that the folders ask for, of all their rows. One of the folders'
/// that has nothing to show is left out.
pub fn draw(
    results: &[Results],
    file: Option<&ChartFile>,
    style: &Style,
    listener: &Listener,
) -> Result<Vec<Chart>> {
    style.check()?;
    let rows = overlay(results);
    let mut requests = Vec::new();
    if let Some(file) = file {
        requests = read_all(&file.specs, &file.path)?;
    }
    let own_count = requests.len();
    if file.is_none_or(|file| file.keeps_others) {
        let mut others = of_folders(results, &rows)?;
        others.retain(|other| requests.iter().all(|own| own.name != other.name));
        requests.extend(others);
    }
    let histograms = match requests
        .iter()
        .any(|one| one.kind == ChartKind::Determinants)
    {
        true => histograms(results)?,
        false => Histograms::new(),
    };
    for (request, file) in requests[..own_count].iter().zip(file.into_iter().cycle()) {
        Selection::check(request, &rows, &histograms, listener).map_err(|cause| {
            Error::in_file(&file.path, format!("chart `{}`: {cause}", request.name))
        })?;
    }

    let mut selections = Vec::new();
    let mut taken = BTreeSet::new();
    for (place, request) in requests.iter().enumerate() {
        let selection = Selection::new(request, &rows, &histograms);
        let Some(selection) = selection.filter(|_| !requests[..place].contains(request)) else {
            continue;
        };
        // Some file systems do not tell letter cases apart.
        let mut name = request.name.clone();
        while !taken.insert(name.to_lowercase()) {
            name = format!("{name}-{}", place + 1);
        }
        selections.push((name, selection));
    }
    let outlines = results.iter().map(|folder| &folder.manifest.outline);
    let outlines = Vec::from_iter(outlines.filter(|_| file.is_none_or(|file| file.keeps_others)));
    let has_slides = outlines.iter().any(|outline| outline.has_slides());
    let selections = selections.into_par_iter();
    let mut charts: Vec<Chart> = selections
        .map(|(name, selection)| chart(name, &selection, style, has_slides, listener))
        .collect::<Result<_>>()?;
    for &diagram in Diagram::ALL {
        if outlines.iter().any(|outline| outline.shows(diagram.word()))
            && !taken.contains(diagram.word())
        {
            charts.push(diagrams::draw(diagram, style)?);
        }
    }
    Ok(charts)
}

fn read_all(specs: &[ChartSpec], path: &Path) -> Result<Vec<ChartRequest>> {
    let requests: Result<_> = specs.iter().map(ChartRequest::read).collect();
    requests.map_err(|cause| Error::in_file(path, cause))
}

fn of_folders(results: &[Results], rows: &[Row]) -> Result<Vec<ChartRequest>> {
    let mut requests = Vec::new();
    for Results {
        folder, manifest, ..
    } in results
    {
        requests.extend(read_all(&manifest.charts, &folder.join(MANIFEST))?);
    }
    if results.iter().any(|one| one.manifest.charts.is_empty()) {
        requests.extend(choose::choose(rows));
    }
    Ok(requests)
}

fn chart(
    name: String,
    selection: &Selection,
    style: &Style,
    has_slides: bool,
    listener: &Listener,
) -> Result<Chart> {
    let svg_of = |page: &Page, style: &Style| {
        let shown = page.pixels.map(|side| f64::from(side) / style.density());
        marks::to_svg(&page.marks, page.size, shown)
    };
    let title = selection.title();
    let (page, text) = compose(selection, &title, style, listener);
    let svg = svg_of(&page, style)?;
    let print = Style {
        theme: Theme::Print,
        size: None,
    };
    let narrow_svg = svg_of(&compose(selection, &title, &print, listener).0, &print)?;
    let slide = Style {
        theme: Theme::Slides,
        size: Some([1920, 900]),
    };
    let slide_svg = match has_slides {
        true => svg_of(&compose(selection, "", &slide, listener).0, &slide)?,
        false => String::new(),
    };
    // Unless another look was asked for, the PDF is the one for a page of text.
    let is_default = *style == Style::default();
    let pdf = files::pdf(if is_default { &narrow_svg } else { &svg }, &name)?;
    Ok(Chart {
        title: text.title,
        caption: text.footer.join(" "),
        numbers: Some((
            selection.request.measure,
            data::csv(selection).map_err(Error::writing(name.as_ref()))?,
        )),
        pixels: page.pixels,
        name,
        svg,
        narrow_svg: Some(narrow_svg),
        slide_svg,
        pdf,
    })
}

fn compose(
    selection: &Selection,
    title: &str,
    style: &Style,
    listener: &Listener,
) -> (Page, PageText) {
    let in_palette = |palette: &Palette| {
        let mut figure = selection.request.kind.draw(selection, palette);
        let text = PageText {
            title: title.into(),
            notes: notes::add(&mut figure, selection, palette, listener),
            footer: footer::footer(selection),
        };
        (page::lay_out(&figure, &text, style), text)
    };
    let mut palette = style.theme.palette();
    let composed = in_palette(&palette);
    palette.greys_lines =
        !composed.0.has_series_keys || selection.leaders.count(|row| selection.is_subdued(row)) < 2;
    match palette.greys_lines {
        true => composed,
        false => in_palette(&palette),
    }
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
