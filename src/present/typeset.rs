//! Turns SVG into pixels with the font that is built in, so that no system font is needed.

use std::sync::{Arc, LazyLock};

use quantizr::{Image, QuantizeResult};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree, fontdb};

use crate::base::error::invalid;
use crate::base::stop::stop_point;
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
    stop_point();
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

pub fn png_size(png: &[u8]) -> std::result::Result<[u32; 2], png::DecodingError> {
    Ok(png::Decoder::new(png).read_header_info()?.size().into())
}

type Encoded = std::result::Result<Vec<u8>, Box<dyn std::error::Error>>;

/// An opaque picture as a PNG file, with every pixel as it is.
pub fn exact_png(pixels: &Pixmap) -> Encoded {
    let colours = pixels.data().chunks(4).flat_map(|pixel| &pixel[..3]);
    encode(pixels, colours.copied().collect(), |encoder| {
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_filter(png::FilterType::Paeth);
    })
}

/// An opaque drawing as a PNG file of 256 colours, at under half the size. Only the blends at the
/// edges of letters and lines change.
pub fn palette_png(pixels: &Pixmap) -> Encoded {
    let image = Image::new(
        pixels.data(),
        pixels.width() as usize,
        pixels.height() as usize,
    )?;
    let mut quantised = QuantizeResult::quantize(&image, &quantizr::Options::default());
    let mut data = vec![0; pixels.pixels().len()];
    quantised.set_dithering_level(0.0)?;
    quantised.remap_image(&image, &mut data)?;
    let palette = quantised.get_palette().entries;
    encode(pixels, data, |encoder| {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.map(|entry| [entry.r, entry.g, entry.b]).concat());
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
