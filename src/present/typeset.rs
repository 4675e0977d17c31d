//! Turns SVG into pixels with the font that is built in, so that no system font is needed.

use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree, fontdb};

use crate::base::{Error, Result};

pub const FONT_FAMILY: &str = "DejaVu Sans";

static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
    fonts.set_sans_serif_family(FONT_FAMILY);
    Arc::new(fonts)
});

/// Lays out the shapes and text of an SVG document.
pub fn parse(svg: &str) -> Result<Tree> {
    let options = Options {
        font_family: FONT_FAMILY.into(),
        fontdb: FONTS.clone(),
        ..Options::default()
    };
    Tree::from_str(svg, &options).map_err(|cause| Error::Failed(format!("cannot draw: {cause}")))
}

/// Draws `tree` with `zoom` pixels to each of its units.
pub fn rasterise(tree: &Tree, zoom: f32) -> Result<Pixmap> {
    let [width, height] =
        [tree.size().width(), tree.size().height()].map(|side| (side * zoom).round() as u32);
    let mut pixels = Pixmap::new(width, height)
        .ok_or_else(|| Error::Input(format!("cannot draw an image of {width}x{height} pixels")))?;
    resvg::render(
        tree,
        Transform::from_scale(zoom, zoom),
        &mut pixels.as_mut(),
    );
    Ok(pixels)
}

/// An opaque picture as a PNG file. Flat colours pack best unfiltered and without alpha.
pub fn compact_png(pixels: &Pixmap) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let rgba = pixels.data().chunks_exact(4);
    let rgb = Vec::from_iter(rgba.flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]));
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.width(), pixels.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Default);
    encoder.set_filter(png::FilterType::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    writer.finish()?;
    Ok(bytes)
}
