//! Turns SVG into pixels with the font that is built in, so that no system font is needed.

use std::sync::{Arc, LazyLock};

use exoquant::{Color, convert_to_indexed, ditherer, optimizer};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree, fontdb};

use crate::base::error::invalid;
use crate::base::{Error, Result};

pub const FONT_FAMILY: &str = "DejaVu Sans";
/// While a picture is encoded: 4 for its pixels, 3 for their colours, and twice 3 for a file that
/// does not compress.
pub const BYTES_PER_PIXEL: u64 = 13;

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
        .ok_or_else(|| invalid!("cannot draw an image of {width}x{height} pixels"))?;
    resvg::render(
        tree,
        Transform::from_scale(zoom, zoom),
        &mut pixels.as_mut(),
    );
    Ok(pixels)
}

type Encoded = std::result::Result<Vec<u8>, png::EncodingError>;

fn colours(pixels: &Pixmap) -> impl Iterator<Item = [u8; 3]> {
    pixels
        .pixels()
        .iter()
        .map(|pixel| [pixel.red(), pixel.green(), pixel.blue()])
}

/// An opaque picture as a PNG file, with every pixel as it is.
pub fn exact_png(pixels: &Pixmap) -> Encoded {
    encode(pixels, colours(pixels).flatten().collect(), |encoder| {
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_filter(png::FilterType::Paeth);
    })
}

/// A drawing as a PNG file of 256 colours, at under half the size.
pub fn palette_png(pixels: &Pixmap) -> Encoded {
    let opaque = |[red, green, blue]: [u8; 3]| Color::new(red, green, blue, u8::MAX);
    let all = Vec::from_iter(colours(pixels).map(opaque));
    let width = pixels.width() as usize;
    let (palette, data) = convert_to_indexed(&all, width, 256, &optimizer::None, &ditherer::None);
    let palette = Vec::from_iter(
        palette
            .iter()
            .flat_map(|colour| [colour.r, colour.g, colour.b]),
    );
    encode(pixels, data, |encoder| {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette);
        encoder.set_filter(png::FilterType::NoFilter);
    })
}

fn encode(
    pixels: &Pixmap,
    data: Vec<u8>,
    set_up: impl FnOnce(&mut png::Encoder<&mut Vec<u8>>),
) -> Encoded {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.width(), pixels.height());
    encoder.set_compression(png::Compression::Best);
    set_up(&mut encoder);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&data)?;
    writer.finish()?;
    Ok(bytes)
}
