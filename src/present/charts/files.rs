//! A chart as SVG, PNG, PDF and CSV files.

use std::path::Path;

use super::Chart;
use crate::base::files::write_bytes;
use crate::base::{Error, Result};
use crate::present::typeset;
use crate::results::published::{chart_files, signature};

impl Chart {
    /// Writes the chart into the `charts` folder inside `folder`.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let tree = typeset::parse(&self.svg)?;
        let pdf = svg2pdf::to_pdf(
            &tree,
            Default::default(),
            svg2pdf::PageOptions { dpi: 96.0 },
        )
        .map_err(|cause| Error::Failed(format!("cannot make {}.pdf: {cause}", self.name)))?;
        let pixels = typeset::rasterise(&tree, self.pixels[0] as f32 / tree.size().width())?;
        let png = compact_png(pixels.data(), [pixels.width(), pixels.height()])
            .map_err(|cause| Error::Failed(format!("cannot make {}.png: {cause}", self.name)))?;
        let svg = format!("{}\n{}\n", self.svg, signature(&self.name));
        let contents = [svg.as_bytes(), &png, &pdf, &self.csv];
        for (path, bytes) in chart_files(folder, &self.name).iter().zip(contents) {
            write_bytes(path, bytes)?;
        }
        Ok(())
    }
}

/// Flat colours pack best unfiltered and without alpha.
fn compact_png(
    rgba: &[u8],
    [width, height]: [u32; 2],
) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let rgb: Vec<u8> = rgba
        .chunks_exact(4)
        .flat_map(|pixel| [pixel[0], pixel[1], pixel[2]])
        .collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Default);
    encoder.set_filter(png::FilterType::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    writer.finish()?;
    Ok(bytes)
}
