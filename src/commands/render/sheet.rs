//! Lays tiles out with their labels and a legend. The first tile always begins at pixel 0,0.

use std::collections::BTreeMap;

use plotters::style::{RGBColor, WHITE};
use resvg::tiny_skia::Pixmap;

use super::marks::{MARKS, PixelMark};
use super::views::{GREY, Pixel};
use crate::base::error::invalid;
use crate::base::numbers::count;
use crate::base::{Error, Result};
use crate::plan::axes::Axes;
use crate::plan::image::{Picture, SheetGrid, View};
use crate::present::marks::{Align, Mark, to_svg, width_of};
use crate::present::typeset;

const GAP: usize = 8;
/// Tiles narrower than this still get room for their labels.
const LEAST_COLUMN: usize = 160;
/// The outlines of the letters in a tile's labels.
const BYTES_PER_TILE: u64 = 160 << 10;
const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);

pub struct Tile {
    pub pixels: Vec<Pixel>,
    /// Drawn over them, in pixels from the tile's top left.
    pub overlay: Vec<Mark>,
    pub label: String,
    pub note: String,
    /// Wrong pixels, by their place in `MARKS`.
    pub wrong_pixels: BTreeMap<usize, u64>,
}

pub struct ContactSheet {
    grid: SheetGrid,
    /// Of one tile.
    size: [usize; 2],
    /// What its legend calls grey pixels, if it has a legend.
    grey: Option<&'static str>,
    counts: bool,
    pub tiles: Vec<Tile>,
    pub footer: String,
}

fn point(pixel: [usize; 2]) -> [f64; 2] {
    pixel.map(|coordinate| coordinate as f64)
}

/// A line of text that stands on `start`, shrunk if need be to fit `room`.
fn text(start: [usize; 2], size: usize, room: usize, content: &str) -> Mark {
    /// How far the middle of the letters is above their foot, as a share of their size.
    const MIDDLE: f64 = 0.27;
    let size = (size as f64).min(room as f64 / width_of(content, 1.0));
    let [x, y] = point(start);
    Mark::text([x, y - MIDDLE * size], content, size, INK, Align::Start)
}

impl ContactSheet {
    /// One that has no tiles yet.
    pub fn new(axes: &Axes, picture: &Picture) -> Result<Self> {
        Ok(Self {
            grid: SheetGrid::of(axes, picture.size)?,
            size: picture.size.map(|side| side as usize),
            grey: match picture.view {
                View::Errors => Some("right"),
                View::Slice => Some("inside"),
                _ => None,
            },
            counts: axes.query[0].reducer().counts,
            tiles: Vec::new(),
            footer: String::new(),
        })
    }

    /// The memory for every tile, and for a page with every label and the longest legend.
    pub fn most_bytes(&self) -> u64 {
        let SheetGrid { rows, columns } = self.grid;
        let tile = (self.size[0] * self.size[1] * size_of::<Pixel>()) as u64 + BYTES_PER_TILE;
        let [across, down] = self.cell_with(2);
        let below = (MARKS.len() + 3) * self.line_height();
        let page = (columns * across) as u64 * (rows * down + below) as u64;
        (rows * columns) as u64 * tile + page * typeset::BYTES_PER_PIXEL
    }

    /// What it says about each tile.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let noted = self.tiles.iter().filter(|tile| !tile.note.is_empty());
        noted.map(|tile| format!("{}: {}", tile.label, tile.note))
    }

    fn is_bare(&self) -> bool {
        self.tiles.len() == 1 && self.grey.is_none()
    }

    /// The left, top, width and height of each tile with its labels, and of the words under them all.
    pub fn parts(&self) -> Vec<[u32; 4]> {
        let [across, down] = self.cell();
        let tiles = (0..self.tiles.len()).map(|index| self.corner(index));
        let top = self.grid.rows * down;
        let (page, marks) = self.lettering();
        let below = marks
            .iter()
            .filter_map(Mark::text_corners)
            .filter(|[low, high]| low[1] > top as f64 && low[0] < high[0]);
        let right = below.map(|corners| corners[1][0]).fold(0.0, f64::max);
        let foot = [0, top, right as usize, page[1] as usize - top];
        let parts = tiles.map(|[x, y]| [x, y, across - GAP, down]).chain([foot]);
        Vec::from_iter(
            parts
                .filter(|_| !self.is_bare())
                .map(|part| part.map(|pixels| pixels as u32)),
        )
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let mut page = if self.is_bare() {
            Pixmap::new(self.size[0] as u32, self.size[1] as u32)
                .ok_or_else(|| invalid!("an image needs at least one pixel"))?
        } else {
            let (page, shapes) = self.lettering();
            typeset::rasterise(&typeset::parse(&to_svg(&shapes, page, page)?)?, 1.0)?
        };
        let width = self.size[0];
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

    /// In proportion to the whole sheet, which is what a slide shows.
    fn font_size(&self) -> usize {
        let width = self.size[0];
        (width * self.grid.columns / 56)
            .min(width / 14)
            .clamp(12, 48)
    }

    fn line_height(&self) -> usize {
        self.font_size() * 3 / 2
    }

    /// The room for a tile, its labels and the gaps after them.
    fn cell_with(&self, label_lines: usize) -> [usize; 2] {
        let [width, height] = self.size;
        let labels = label_lines * self.line_height();
        [width.max(LEAST_COLUMN) + GAP, height + labels + GAP]
    }

    fn cell(&self) -> [usize; 2] {
        let has_notes = self.tiles.iter().any(|tile| !tile.note.is_empty());
        self.cell_with(1 + usize::from(has_notes))
    }

    fn corner(&self, index: usize) -> [usize; 2] {
        let [across, down] = self.cell();
        [
            index % self.grid.columns * across,
            index / self.grid.columns * down,
        ]
    }

    /// The size of the page, and everything on it but the tiles themselves.
    fn lettering(&self) -> ([f64; 2], Vec<Mark>) {
        let font = self.font_size();
        let line = self.line_height();
        let cell = self.cell();
        let page_width = self.grid.columns * cell[0] - GAP;

        let legend = self.legend();
        let foot = self.grid.rows * cell[1] + (legend.len() + 1) * line;
        let page = point([page_width, foot + GAP]);
        let mut shapes = vec![Mark::area([[0.0; 2], page], WHITE)];
        for (index, tile) in self.tiles.iter().enumerate() {
            let [x, y] = self.corner(index);
            for (down, content) in [(1, &tile.label), (2, &tile.note)] {
                let start = [x + GAP, y + self.size[1] + down * line];
                shapes.push(text(start, font, cell[0] - 2 * GAP, content));
            }
        }
        let mut y = self.grid.rows * cell[1];
        for ([red, green, blue], meaning) in legend {
            y += line;
            let top = y - font * 7 / 8;
            shapes.push(Mark::area(
                [[GAP, top], [GAP + font, top + font]].map(point),
                RGBColor(red, green, blue),
            ));
            let room = page_width - line - 2 * GAP;
            shapes.push(text([GAP + line, y], font, room, &meaning));
        }
        let room = page_width - 2 * GAP;
        shapes.push(text([GAP, foot], font * 7 / 8, room, &self.footer));
        (page, shapes)
    }

    fn legend(&self) -> Vec<(Pixel, String)> {
        let entry = |(index, &(mark, colour)): (usize, &(PixelMark, Pixel))| {
            let tiles = self.tiles.iter();
            let pixels: u64 = tiles.filter_map(|tile| tile.wrong_pixels.get(&index)).sum();
            (pixels > 0).then(|| {
                (
                    colour,
                    format!("{} ({})", mark.meaning(self.counts), count(pixels)),
                )
            })
        };
        let right = self.grey.map(|meaning| (GREY, meaning.to_owned()));
        right
            .into_iter()
            .chain(MARKS.iter().enumerate().filter_map(entry))
            .collect()
    }
}
