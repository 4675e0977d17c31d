//! Lays tiles out with their labels and a legend. The first tile always begins at pixel 0,0.

use std::collections::BTreeMap;

use resvg::tiny_skia::Pixmap;

use super::views::{Colour, FAULTS};
use crate::numbers::count;
use crate::report::escape;
use crate::{Error, Result, typeset};

const GAP: usize = 8;
/// The width of an average character, in font sizes.
const CHARACTER: f64 = 0.6;
/// Tiles narrower than this still get room for their labels.
const LEAST_COLUMN: usize = 160;

pub struct Tile {
    pub pixels: Vec<Colour>,
    pub label: String,
    pub note: String,
    pub faults: BTreeMap<usize, u64>,
}

pub struct Sheet<'a> {
    pub tiles: &'a [Tile],
    pub columns: usize,
    pub size: [u32; 2],
    pub footer: String,
    pub with_legend: bool,
}

/// A line of text, shrunk if need be to fit `room`.
fn text([x, y]: [usize; 2], size: usize, room: usize, content: &str) -> String {
    let size = (size as f64).min(room as f64 / (CHARACTER * content.chars().count() as f64));
    format!(
        r##"<text x="{x}" y="{y}" font-size="{size}" fill="#222">{}</text>"##,
        escape(content)
    )
}

impl Sheet<'_> {
    pub fn png(&self) -> Result<Vec<u8>> {
        let [width, height] = self.size.map(|side| side as usize);
        let font = (width / 36).clamp(12, 28);
        let line = font * 3 / 2;
        let label_lines = 1 + usize::from(self.tiles.iter().any(|tile| !tile.note.is_empty()));
        let cell = [
            width.max(LEAST_COLUMN) + GAP,
            height + label_lines * line + GAP,
        ];
        let corner = |index: usize| {
            [
                index % self.columns * cell[0],
                index / self.columns * cell[1],
            ]
        };
        let page_width = self.columns * cell[0] - GAP;

        let mut marks = String::new();
        for (index, tile) in self.tiles.iter().enumerate() {
            let [x, y] = corner(index);
            for (down, content) in [(1, &tile.label), (2, &tile.note)] {
                marks += &text(
                    [x + GAP, y + height + down * line],
                    font,
                    cell[0] - 2 * GAP,
                    content,
                );
            }
        }
        let mut y = self.tiles.len().div_ceil(self.columns) * cell[1];
        for (colour, meaning) in self.legend() {
            y += line;
            let top = y - font * 7 / 8;
            let [red, green, blue] = colour;
            marks += &format!(
                r#"<rect x="{GAP}" y="{top}" width="{font}" height="{font}" fill="rgb({red},{green},{blue})"/>"#
            );
            marks += &text([GAP + line, y], font, page_width - line - 2 * GAP, &meaning);
        }
        marks += &text(
            [GAP, y + line],
            font * 7 / 8,
            page_width - 2 * GAP,
            &self.footer,
        );

        let page = if self.tiles.len() == 1 && !self.with_legend {
            Pixmap::new(self.size[0], self.size[1])
        } else {
            let svg = format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{page_width}" height="{}"><rect width="100%" height="100%" fill="white"/>{marks}</svg>"#,
                y + line + GAP
            );
            Some(typeset::rasterise(&typeset::parse(&svg)?, 1.0)?)
        };
        let mut page =
            page.ok_or_else(|| Error::Input("an image needs at least one pixel".into()))?;
        let stride = page.width() as usize;
        let canvas = page.data_mut().as_chunks_mut::<4>().0;
        for (index, tile) in self.tiles.iter().enumerate() {
            let [x, y] = corner(index);
            for (at, &[red, green, blue]) in tile.pixels.iter().enumerate() {
                canvas[(y + at / width) * stride + x + at % width] = [red, green, blue, u8::MAX];
            }
        }
        page.encode_png()
            .map_err(|cause| Error::Failed(format!("cannot encode the image: {cause}")))
    }

    fn legend(&self) -> Vec<(Colour, String)> {
        let entry = |(index, &(verdict, cause, colour)): (
            usize,
            &(crate::Verdict, Option<crate::Cause>, Colour),
        )| {
            let pixels: u64 = self
                .tiles
                .iter()
                .filter_map(|tile| tile.faults.get(&index))
                .sum();
            let cause = cause.map_or(String::new(), |cause| format!(": {cause}"));
            (pixels > 0).then(|| {
                (
                    colour,
                    format!("{verdict}{cause} ({})", count(pixels)).replace('_', " "),
                )
            })
        };
        let right = self.with_legend.then(|| ([170; 3], "right".to_owned()));
        right
            .into_iter()
            .chain(FAULTS.iter().enumerate().filter_map(entry))
            .collect()
    }
}
