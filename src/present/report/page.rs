//! The order of the report: the answer and its picture, and then sections that the top links to.

use itertools::{Itertools, chain};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use plotters::style::RGBColor;
use sha2::{Digest, Sha256};

use super::figures::{FigureKind, Figures};
use super::{provenance, table};
use crate::base::Result;
use crate::plan::outline::{Section, Topic, UNTITLED, paragraphs};
use crate::present::charts::{Chart, Style, Theme};
use crate::present::findings::{Finding, Findings};
use crate::present::names::{listed, tracer_of};
use crate::results::grouping::{AXES, is_swept, varying};
use crate::results::overlay::overlay;
use crate::results::row::Row;
use crate::results::saved::Results;
use crate::system::files::hex;

pub fn page(
    results: &[Results],
    findings: &Findings,
    charts: &[Chart],
    decks: &[(&str, Vec<u8>)],
    style: &Style,
) -> Result<Markup> {
    let rows = overlay(results);
    let titles = distinct(results, |folder| &folder.manifest.title);
    let title = match titles[..] {
        [] | [UNTITLED] => title_of_sweep(&rows),
        _ => titles.join(" · "),
    };
    let mut figures = Figures::of(results, charts, &rows)?;
    let outline = results
        .first()
        .map(|folder| folder.manifest.outline.clone())
        .unwrap_or_default();
    let named = outline
        .picture
        .as_ref()
        .and_then(|name| figures.take_named(name));
    let picture = named.or_else(|| figures.take_named(&picture_of(findings, charts)?.name));

    let mut untold = Vec::from_iter(findings.topics.iter().skip(1));
    let mut sections = Vec::new();
    for section in &outline.sections {
        sections.push((
            section.title.as_str(),
            lecture_section(section, &mut untold, &mut figures),
        ));
    }
    sections.extend([
        (
            "More findings",
            html! { @for finding in untold { h3 { (finding.heading) } (later_finding(finding)) } },
        ),
        ("Warnings", list(&findings.warnings)),
        (
            "To quote",
            html! { @for quote in &findings.quotes { blockquote { (quote) } } },
        ),
        ("Charts", figures.take_all(FigureKind::Chart)),
        ("Images", figures.take_all(FigureKind::Image)),
        ("Try it", figures.take_all(FigureKind::Interactive)),
        ("Details", list(&findings.details)),
        ("Rows", table::tables(results, &rows, charts)?),
        ("Devices", provenance::devices(results)),
        ("To reproduce", provenance::commands(results)),
    ]);
    sections.retain(|(_, content)| !content.0.is_empty());
    let sections = Vec::from_iter(
        sections
            .iter()
            .enumerate()
            .map(|(place, (heading, content))| (anchor(heading, place), heading, content)),
    );

    Ok(html! {
        (DOCTYPE)
        html lang="en" class=(style.theme) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) (PreEscaped(dark_charts(style.theme, charts))) }
            }
            body {
                header {
                    h1 { (title) }
                    @for question in distinct(results, |folder| &folder.manifest.question) { p.question { (question) } }
                    nav aria-label="Sections" {
                        @for (id, heading, _) in &sections { a href={ "#" (id) } { (heading) } " " }
                        // A later run tells by these hashes whether a file has been edited.
                        @for (name, bytes) in decks { a href=(name) data-sha256=(hex(Sha256::new_with_prefix(bytes))) { (name) } " " }
                    }
                    @if let Some(lead) = findings.topics.first() { p.answer { (paragraph(lead)) } }
                    @if let Some(conditions) = findings.usual_conditions() { p.conditions { (conditions) } }
                    (picture.unwrap_or_default())
                    @if let Some(lead) = findings.topics.first() { (list(&lead.more)) }
                }
                main { @for (id, heading, content) in &sections { section id=(id) { h2 { (heading) } (content) } } }
                script { (PreEscaped(include_str!("save.js"))) (PreEscaped(include_str!("table.js"))) }
            }
        }
    })
}

/// `A sweep of scale and epsilon on bunny.ply`.
fn title_of_sweep(rows: &[Row]) -> String {
    let rows = Vec::from_iter(rows);
    let swept = varying(&AXES, &rows)
        .into_iter()
        .filter(|&axis| is_swept(&rows, axis));
    let swept = Vec::from_iter(swept.map(|axis| axis.label.to_owned()));
    let tracers = rows
        .iter()
        .filter(|row| !row.is_exhaustive())
        .map(|row| tracer_of(row));
    let scenes = rows.iter().map(|row| row.scene.to_string());
    let parts = [
        ("of", swept),
        ("on", scenes.unique().collect()),
        ("with", tracers.unique().collect()),
    ];
    let told = parts
        .iter()
        .filter(|(_, names)| (1..=4).contains(&names.len()));
    chain(
        [UNTITLED.into()],
        told.map(|(link, names)| format!("{link} {}", listed(names))),
    )
    .join(" ")
}

/// The first chart, or under a factor of speed the one of those chosen for a sweep that shows it.
fn picture_of<'a>(findings: &Findings, charts: &'a [Chart]) -> Option<&'a Chart> {
    let lead = findings.topics.first().and_then(|lead| lead.topic);
    let named = |start: &&str| charts.iter().find(|chart| chart.name.starts_with(start));
    let of_speed = ["time-by-triangles", "throughput-by-"]
        .iter()
        .find_map(named);
    of_speed
        .filter(|_| lead == Some(Topic::BreakEven))
        .or(charts.first())
}

/// One text of each folder, without repeats or empty ones.
fn distinct(results: &[Results], text: fn(&Results) -> &str) -> Vec<&str> {
    let texts = results.iter().map(text).filter(|text| !text.is_empty());
    texts.unique().collect()
}

/// `3-a-crack`. The number keeps two sections of one title apart.
fn anchor(heading: &str, place: usize) -> String {
    let mut words = heading
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty());
    format!("{}-{}", place + 1, words.join("-").to_lowercase())
}

/// Its finding and its figures are shown here, and so nowhere else.
fn lecture_section(section: &Section, untold: &mut Vec<&Finding>, figures: &mut Figures) -> Markup {
    html! {
        (prose(&section.text))
        @for slide in &section.slides {
            @if !slide.title.is_empty() { h3 { (with_code(&slide.title)) } }
            (prose(&slide.text))
            @if let Some(name) = &slide.figure { (figures.take_or_link(name)) }
        }
        @for finding in untold.extract_if(.., |finding| finding.topic.map(Into::into) == section.topic) { (later_finding(finding)) }
        @for name in &section.figures { (figures.take_named(name).unwrap_or_default()) }
    }
}

fn prose(text: &str) -> Markup {
    html! { @for text in paragraphs(text) { p { (with_code(&text)) } } }
}

fn paragraph(finding: &Finding) -> Markup {
    html! { strong { (finding.claim) } @for sentence in &finding.sentences { " " (with_code(sentence)) } }
}

fn later_finding(finding: &Finding) -> Markup {
    html! {
        p.finding { (paragraph(finding)) }
        @if !finding.conditions.is_empty() { p.conditions { "Conditions: " (finding.conditions) "." } }
        (list(&finding.more))
    }
}

fn list(lines: &[String]) -> Markup {
    html! { @if !lines.is_empty() { ul { @for line in lines { li { (with_code(line)) } } } } }
}

/// What stands between backticks is a command or a name.
fn with_code(text: &str) -> Markup {
    html! { @for (place, part) in text.split('`').enumerate() { @if place % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// Rules that give the charts the dark theme's colours on a screen in dark mode.
fn dark_charts(theme: Theme, charts: &[Chart]) -> String {
    let rules = |selector: &str, theme: Theme| {
        let rule = |colours: [RGBColor; 2]| {
            let [own, dark] = colours
                .map(|RGBColor(red, green, blue)| format!("#{red:02X}{green:02X}{blue:02X}"));
            let used = ["fill", "stroke"].into_iter().filter(|part| {
                let mut drawings = charts
                    .iter()
                    .flat_map(|chart| chain([&chart.svg], &chart.narrow_svg));
                drawings.any(|svg| svg.contains(&format!("{part}=\"{own}\"")))
            });
            String::from_iter(
                used.map(|part| format!("{selector} [{part}=\"{own}\"]{{{part}:{dark}}}")),
            )
        };
        String::from_iter(theme.colours_in_the_dark().map(rule))
    };
    match theme {
        // The narrow charts are drawn for paper in every theme.
        Theme::Dark => format!("@media screen{{{}}}", rules(".narrow", Theme::Print)),
        _ => format!(
            "@media screen and (prefers-color-scheme:dark){{{}}}",
            rules(".chart", theme)
        ),
    }
}
