//! `report.html`: one file that works offline, with the charts' own files beside it.

mod interactive;
mod provenance;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;

use super::charts::{Chart, Style};
use super::{charts, findings};
use crate::base::files::{remove, write_bytes};
use crate::base::{Error, Result};
use crate::results::manifest::Image;
use crate::results::overlay::overlay;
use crate::results::published::{Published, chart_files, is_plain_name};
use crate::results::saved::{CHART_FORMATS, CHARTS, IMAGES, MANIFEST, REPORT, Results};

/// Writes `charts/` and `report.html` into `out` in place of our earlier ones, and returns the
/// findings.
pub fn publish(results: &[Results], out: &Path, style: &Style) -> Result<Vec<String>> {
    let charts = charts::draw(results, style)?;
    let asked = results
        .iter()
        .flat_map(|folder| &folder.manifest.charts)
        .map(|spec| &spec.name);
    let is_drawn = |name: &String| charts.iter().any(|chart| chart.name == *name);
    for name in asked.filter(|name| !name.is_empty() && !is_drawn(name)) {
        eprintln!("The chart `{name}` is left out: no row has its values.");
    }
    let findings = findings::of(results);
    let html = page(results, &findings, &charts, style)?.into_string();

    let before = Published::read(out)?;
    for chart in &charts {
        before.check_free(out, &chart.name)?;
    }
    for stale in before.charts.iter().filter(|name| !is_drawn(name)) {
        chart_files(out, stale)
            .iter()
            .try_for_each(|path| remove(path))?;
    }
    let folder = out.join(CHARTS);
    std::fs::create_dir_all(&folder).map_err(Error::writing(&folder))?;
    charts.par_iter().try_for_each(|chart| chart.save(out))?;
    write_bytes(&out.join(REPORT), html.as_bytes())?;
    Ok(findings)
}

fn page(
    results: &[Results],
    findings: &[String],
    charts: &[Chart],
    style: &Style,
) -> Result<Markup> {
    let rows = overlay(results);
    let titles = distinct(results, |folder| &folder.manifest.title);
    let title = if titles.is_empty() {
        "raygauge results".into()
    } else {
        titles.join(" · ")
    };
    let mut images = Vec::new();
    for folder in results {
        for image in &folder.manifest.images {
            images.push(image_figure(folder, image)?);
        }
    }
    Ok(html! {
        (DOCTYPE)
        html lang="en" class=(style.theme) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { main {
                h1 { (title) }
                @for question in distinct(results, |folder| &folder.manifest.question) {
                    p { (question) }
                }
                (section("Findings", html! { ul { @for finding in findings { li { (finding) } } } }))
                (section("Charts", html! { @for chart in charts { (chart_figure(chart)) } }))
                (section("Images", html! { @for image in images { (image) } }))
                @if results.iter().any(|folder| folder.manifest.interactive) {
                    (section("Try it", interactive::figures(&rows)))
                }
                (section("Rows", table::rows(&rows)))
                (section("Devices", provenance::devices(results)))
                (section("To reproduce", provenance::commands(results)))
            } }
        }
    })
}

/// One text of each folder, without repeats or empty ones.
fn distinct(results: &[Results], text: fn(&Results) -> &str) -> Vec<&str> {
    let mut texts = Vec::new();
    for text in results.iter().map(text) {
        if !text.is_empty() && !texts.contains(&text) {
            texts.push(text);
        }
    }
    texts
}

fn chart_figure(chart: &Chart) -> Markup {
    html! {
        figure {
            div.chart role="img" aria-label={ (chart.title) ". " (chart.caption) } {
                (PreEscaped(&chart.svg))
            }
            figcaption {
                (chart.title) ". Files:"
                @for format in CHART_FORMATS {
                    " " a href={ (CHARTS) "/" (chart.name) "." (format) } { (format) }
                }
            }
        }
    }
}

fn image_figure(folder: &Results, image: &Image) -> Result<Markup> {
    if !is_plain_name(&image.file) {
        let cause = format!(
            "the image `{}` is not a file in the folder `{IMAGES}`",
            image.file
        );
        return Err(Error::in_file(&folder.folder.join(MANIFEST), cause));
    }
    let path = folder.folder.join(IMAGES).join(&image.file);
    let content = match std::fs::read(&path) {
        Ok(png) => html! {
            img alt=(image.caption) src={ "data:image/png;base64," (BASE64.encode(png)) };
        },
        // An unfinished run has yet to render it.
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            html! { p { (IMAGES) "/" (image.file) " is missing." } }
        }
        Err(cause) => return Err(Error::in_file(&path, cause)),
    };
    Ok(html! { figure { (content) figcaption { (image.caption) } } })
}

/// A section with nothing in it is left out.
fn section(heading: &str, content: Markup) -> Markup {
    html! { @if !content.0.is_empty() { h2 { (heading) } (content) } }
}
