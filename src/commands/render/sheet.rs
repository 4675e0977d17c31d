//! Lays tiles out with their labels and a legend. The first tile always begins at pixel 0,0.

use std::collections::BTreeMap;

use plotters::style::{RGBColor, WHITE};
use resvg::tiny_skia::Pixmap;

use super::marks::{MARKS, PixelMark};
use super::views::Pixel;
use crate::base::error::invalid;
use crate::base::numbers::count;
use crate::base::{Error, Result};
use crate::plan::image::SheetGrid;
use crate::present::shapes::{Align, Shape, to_svg, width_of};
use crate::present::typeset;

const GAP: usize = 8;
/// Tiles narrower than this still get room for their labels.
const LEAST_COLUMN: usize = 160;
const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);

pub struct Tile {
    pub pixels: Vec<Pixel>,
    /// Drawn over them, in pixels from the tile's top left.
    pub overlay: Vec<Shape>,
    pub label: String,
    pub note: String,
    /// Wrong pixels, by their place in `MARKS`.
    pub wrong_pixels: BTreeMap<usize, u64>,
}

pub struct ContactSheet<'a> {
    pub tiles: &'a [Tile],
    pub grid: SheetGrid,
    pub size: [u32; 2],
    pub footer: String,
    pub with_legend: bool,
}

fn point(pixel: [usize; 2]) -> [f64; 2] {
    pixel.map(|coordinate| coordinate as f64)
}

/// A line of text that stands on `start`, shrunk if need be to fit `room`.
fn text(start: [usize; 2], size: usize, room: usize, content: &str) -> Shape {
    /// How far the middle of the letters is above their foot, as a share of their size.
    const MIDDLE: f64 = 0.27;
    let size = (size as f64).min(room as f64 / width_of(content, 1.0));
    let [x, y] = point(start);
    Shape::text([x, y - MIDDLE * size], content, size, INK, Align::Start)
}

/// In proportion to the whole sheet, which is what a slide shows.
fn font_size(grid: &SheetGrid, [width, _]: [u32; 2]) -> usize {
    let width = width as usize;
    (width * grid.columns / 56).min(width / 14).clamp(12, 48)
}

fn line_height(grid: &SheetGrid, size: [u32; 2]) -> usize {
    font_size(grid, size) * 3 / 2
}

/// The room for a tile, its labels and the gaps after them.
fn cell(grid: &SheetGrid, size: [u32; 2], label_lines: usize) -> [usize; 2] {
    let [width, height] = size.map(|side| side as usize);
    [
        width.max(LEAST_COLUMN) + GAP,
        height + label_lines * line_height(grid, size) + GAP,
    ]
}

/// The pixels of a page with every label, and the longest legend.
pub fn most_pixels(grid: &SheetGrid, size: [u32; 2]) -> u64 {
    let [across, down] = cell(grid, size, 2);
    let below = (MARKS.len() + 3) * line_height(grid, size);
    (grid.columns * across) as u64 * (grid.rows * down + below) as u64
}

impl ContactSheet<'_> {
    pub fn png(&self) -> Result<Vec<u8>> {
        let mut page = if self.tiles.len() == 1 && !self.with_legend {
            Pixmap::new(self.size[0], self.size[1])
                .ok_or_else(|| invalid!("an image needs at least one pixel"))?
        } else {
            self.labelled_page()?
        };
        let width = self.size[0] as usize;
        let stride = page.width() as usize;
        let canvas = page.data_mut().as_chunks_mut::<4>().0;
        for (index, tile) in self.tiles.iter().enumerate() {
            let [x, y] = self.corner(index);
            for (at, &[red, green, blue]) in tile.pixels.iter().enumerate() {
                canvas[(y + at / width) * stride + x + at % width] = [red, green, blue, u8::MAX];
            }
        }
        self.draw_overlays(&mut page)?;
        typeset::exact_png(&page)
            .map_err(|cause| Error::Failed(format!("cannot encode the image: {cause}")))
    }

    fn draw_overlays(&self, page: &mut Pixmap) -> Result<()> {
        let mut shapes = Vec::new();
        for (index, tile) in self.tiles.iter().enumerate() {
            let [left, top] = point(self.corner(index));
            let overlay = tile.overlay.iter().cloned();
            shapes.extend(overlay.map(|shape| shape.moved(|[x, y]| [left + x, top + y])));
        }
        let size = [page.width(), page.height()].map(f64::from);
        let tree = typeset::parse(&to_svg(&shapes, size, size)?)?;
        resvg::render(&tree, Default::default(), &mut page.as_mut());
        Ok(())
    }

    fn font_size(&self) -> usize {
        font_size(&self.grid, self.size)
    }

    fn line_height(&self) -> usize {
        line_height(&self.grid, self.size)
    }

    fn cell(&self) -> [usize; 2] {
        let has_notes = self.tiles.iter().any(|tile| !tile.note.is_empty());
        cell(&self.grid, self.size, 1 + usize::from(has_notes))
    }

    fn corner(&self, index: usize) -> [usize; 2] {
        let [across, down] = self.cell();
        [
            index % self.grid.columns * across,
            index / self.grid.columns * down,
        ]
    }

    /// Everything but the tiles themselves.
    fn labelled_page(&self) -> Result<Pixmap> {
        let font = self.font_size();
        let line = self.line_height();
        let cell = self.cell();
        let page_width = self.grid.columns * cell[0] - GAP;

        let mut shapes = Vec::new();
        for (index, tile) in self.tiles.iter().enumerate() {
            let [x, y] = self.corner(index);
            for (down, content) in [(1, &tile.label), (2, &tile.note)] {
                let start = [x + GAP, y + self.size[1] as usize + down * line];
                shapes.push(text(start, font, cell[0] - 2 * GAP, content));
            }
        }
        let mut y = self.grid.rows * cell[1];
        for ([red, green, blue], meaning) in self.legend() {
            y += line;
            let top = y - font * 7 / 8;
            shapes.push(Shape::Box {
                corners: [[GAP, top], [GAP + font, top + font]].map(point),
                colour: RGBColor(red, green, blue),
            });
            shapes.push(text(
                [GAP + line, y],
                font,
                page_width - line - 2 * GAP,
                &meaning,
            ));
        }
        shapes.push(text(
            [GAP, y + line],
            font * 7 / 8,
            page_width - 2 * GAP,
            &self.footer,
        ));

        let page = point([page_width, y + line + GAP]);
        shapes.insert(
            0,
            Shape::Box {
                corners: [[0.0; 2], page],
                colour: WHITE,
            },
        );
        typeset::rasterise(&typeset::parse(&to_svg(&shapes, page, page)?)?, 1.0)
    }

    fn legend(&self) -> Vec<(Pixel, String)> {
        let entry = |(index, &(mark, colour)): (usize, &(PixelMark, Pixel))| {
            let tiles = self.tiles.iter();
            let pixels: u64 = tiles.filter_map(|tile| tile.wrong_pixels.get(&index)).sum();
            (pixels > 0).then(|| (colour, format!("{} ({})", mark.meaning(), count(pixels))))
        };
        let right = self.with_legend.then(|| ([170; 3], "right".to_owned()));
        right
            .into_iter()
            .chain(MARKS.iter().enumerate().filter_map(entry))
            .collect()
    }
}
