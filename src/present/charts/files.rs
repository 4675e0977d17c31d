//! A chart as SVG, PNG, PDF and CSV files.

use std::path::Path;

use super::Chart;
use crate::base::{Error, Result};
use crate::present::typeset;
use crate::results::published::{chart_files, signature};
use crate::system::files::write_bytes;

impl Chart {
    /// Writes the chart into the `charts` folder inside `folder`.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let tree = typeset::parse(&self.svg)?;
        let pixels = typeset::rasterise(&tree, self.pixels[0] as f32 / tree.size().width())?;
        let png = typeset::palette_png(&pixels)
            .map_err(|cause| Error::Failed(format!("cannot make {}.png: {cause}", self.name)))?;
        let svg = format!("{}\n{}\n", self.svg, signature(&self.name));
        let csv = self.numbers.as_ref().map(|(_, csv)| &csv[..]);
        let contents = [svg.as_bytes(), &png, &self.pdf].into_iter().chain(csv);
        for (path, bytes) in chart_files(folder, &self.name).iter().zip(contents) {
            write_bytes(path, bytes)?;
        }
        Ok(())
    }
}

pub fn pdf(svg: &str, name: &str) -> Result<Vec<u8>> {
    let page = svg2pdf::PageOptions { dpi: 96.0 };
    svg2pdf::to_pdf(&typeset::parse(svg)?, Default::default(), page)
        .map_err(|cause| Error::Failed(format!("cannot make {name}.pdf: {cause}")))
}
