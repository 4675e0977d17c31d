//! The report's charts and images, with links that save them even if the report is passed on alone.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::read::GzEncoder;
use maud::{Markup, PreEscaped, html};

use super::interactive;
use crate::base::{Error, Result};
use crate::plan::outline::{SLIDERS, WEIGHTS};
use crate::present::charts::Chart;
use crate::present::typeset;
use crate::results::manifest::Image;
use crate::results::row::Row;
use crate::results::saved::{CHARTS, IMAGES, Results};

#[derive(Clone, Copy, PartialEq)]
pub enum FigureKind {
    Chart,
    Image,
    Interactive,
}

/// The figures that have no place in the report yet. Each is shown once.
pub struct Figures {
    waiting: Vec<(FigureKind, String, Markup)>,
    shown: Vec<String>,
}

impl Figures {
    pub fn of(results: &[Results], charts: &[Chart], rows: &[Row]) -> Result<Self> {
        let mut figures = Vec::new();
        for chart in charts {
            figures.push((FigureKind::Chart, chart.name.clone(), chart_figure(chart)?));
        }
        for folder in results {
            for image in &folder.manifest.images {
                figures.push((
                    FigureKind::Image,
                    image.name().into(),
                    image_figure(folder, image)?,
                ));
            }
        }
        let manifests = || results.iter().map(|folder| &folder.manifest);
        let movable = [
            (WEIGHTS, Some(interactive::weights())),
            (SLIDERS, interactive::sliders(rows)),
        ];
        for (name, figure) in movable {
            if manifests().any(|manifest| manifest.interactive || manifest.outline.shows(name)) {
                figures.extend(figure.map(|figure| (FigureKind::Interactive, name.into(), figure)));
            }
        }
        Ok(Self {
            waiting: figures,
            shown: Vec::new(),
        })
    }

    pub fn take_named(&mut self, name: &str) -> Option<Markup> {
        let figure = self
            .take(|_, own| own == name)
            .reduce(|first, next| html! { (first) (next) })?;
        self.shown.push(name.into());
        Some(html! { div id={ "figure-" (name) } { (figure) } })
    }

    /// The figure, or a link to it if it has been shown.
    pub fn take_or_link(&mut self, name: &str) -> Markup {
        let is_above = self.shown.iter().any(|shown| shown == name);
        self.take_named(name).unwrap_or_else(|| {
            html! {
                @if is_above { p { a href={ "#figure-" (name) } { "See the figure above." } } }
            }
        })
    }

    pub fn take_all(&mut self, kind: FigureKind) -> Markup {
        html! { @for figure in self.take(|own, _| own == kind) { (figure) } }
    }

    fn take(
        &mut self,
        is_wanted: impl Fn(FigureKind, &str) -> bool,
    ) -> impl Iterator<Item = Markup> {
        let taken = self
            .waiting
            .extract_if(.., move |(kind, name, _)| is_wanted(*kind, name));
        taken.map(|(.., figure)| figure)
    }
}

/// A link that holds its whole file. Until the script has unpacked that, it leads to `path`.
pub fn download(path: &str, media_type: &str, bytes: &[u8], text: &str) -> Result<Markup> {
    let mut packed = Vec::new();
    let mut packer = GzEncoder::new(bytes, Compression::best());
    packer
        .read_to_end(&mut packed)
        .map_err(Error::writing(path.as_ref()))?;
    let file = path.rsplit('/').next();
    Ok(
        html! { a href=(path) download=[file] type=(media_type) data-from="packed" data-packed=(BASE64.encode(packed)) { (text) } },
    )
}

fn chart_figure(chart: &Chart) -> Result<Markup> {
    let file = |format: &str| format!("{}.{format}", chart.name);
    let path = |format: &str| format!("{CHARTS}/{}", file(format));
    let [width, height] = chart.pixels;
    Ok(html! {
        figure.chart.diagram-page[chart.narrow_svg.is_none()] data-width=(width) data-height=(height) {
            div role="img" aria-label={ (chart.title) ". " (chart.caption) } {
                div.drawing.wide[chart.narrow_svg.is_some()] { (PreEscaped(&chart.svg)) }
                @if let Some(narrow) = &chart.narrow_svg { div.narrow { (PreEscaped(narrow)) } }
            }
            figcaption.save {
                "Save as"
                // The script makes these two from the picture. A later run reads the charts' names from them.
                @for format in ["svg", "png"] {
                    " " a href=(path(format)) download=(file(format)) data-from=(format) { (format.to_uppercase()) }
                }
                " " (download(&path("pdf"), "application/pdf", &chart.pdf, "PDF")?)
                @if let Some((_, csv)) = &chart.numbers { " " (download(&path("csv"), "text/csv", csv, "CSV")?) }
            }
        }
    })
}

fn image_figure(folder: &Results, image: &Image) -> Result<Markup> {
    let path = format!("{IMAGES}/{}", image.file);
    let Some(png) = folder.read_image(image)? else {
        return Ok(html! { figure { p { (path) " is missing." } figcaption { (image.caption) } } });
    };
    let tile_width = image.parts.first().map(|part| part[2]);
    let sheet = tile_width.zip(typeset::png_size(&png).ok());
    Ok(html! {
        figure {
            img.wide[sheet.is_some()] alt=(image.caption) src={ "data:image/png;base64," (BASE64.encode(&png)) };
            @if let Some((tile_width, [width, height])) = sheet {
                div.narrow role="img" aria-label=(image.caption) {
                    @for [left, top, across, down] in &image.parts {
                        svg viewBox=(format!("{left} {top} {across} {down}"))
                            width={ (100.0 * (f64::from(*across) / f64::from(tile_width)).min(1.0)) "%" } {
                            image width=(width) height=(height) {}
                        }
                    }
                }
            }
            figcaption {
                (image.caption) " "
                span.save { "Save as " a href=(path) download=(image.file) data-from="picture" { "PNG" } }
            }
        }
    })
}
