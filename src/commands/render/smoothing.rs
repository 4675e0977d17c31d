//! Smooths the edges of a picture with more rays, but never in a pixel where one is wrong.

use glam::DVec2;

use super::views::{Painter, Pixel};
use super::{Bands, Film};
use crate::base::Result;

/// A pixel is on an edge if a channel differs from its neighbour's by more than this.
const CONTRAST: u8 = 20;
/// Where the further rays pass, in sixteenths of a pixel from its centre. No two share a row or a column.
pub const SAMPLES: [[i8; 2]; 8] = [
    [1, -3],
    [-1, 3],
    [5, 1],
    [-3, -5],
    [-5, 5],
    [-7, -1],
    [3, 7],
    [7, -7],
];

/// `pixels` were painted with one ray each.
pub fn smooth(
    pixels: &mut [Pixel],
    film: &Film,
    painter: &mut Painter,
    (most, report): Bands,
) -> Result<()> {
    let width = film.size[0] as usize;
    let pixel_of = |at: usize| [at % width, at / width].map(|side| side as u32);
    let is_on_edge = on_edges(pixels, width);
    let mut all_edges = (0..pixels.len()).filter(|&at| is_on_edge[at]);
    let batches = all_edges.clone().count().div_ceil(most / SAMPLES.len());
    for batch in 0..batches {
        report(batch as f64 / batches as f64);
        let edges = Vec::from_iter(all_edges.by_ref().take(most / SAMPLES.len()));
        let centres = Vec::from_iter(edges.iter().map(|&at| film.ray(pixel_of(at))));
        let flaws = edges.iter().zip(painter.flaws(&centres)?);
        let sound = Vec::from_iter(flaws.filter(|(_, is_flawed)| !is_flawed).map(|(&at, _)| at));
        if sound.is_empty() {
            continue;
        }
        let rays_of = |&at: &usize| {
            SAMPLES
                .map(|step| film.ray_beside(pixel_of(at), DVec2::from(step.map(f64::from)) / 16.0))
        };
        let rays = Vec::from_iter(sound.iter().flat_map(rays_of));
        let flaws = painter.flaws(&rays)?;
        let colours = painter.paint_uncounted(&rays)?;
        let samples = colours
            .chunks(SAMPLES.len())
            .zip(flaws.chunks(SAMPLES.len()));
        for (&at, (colours, flaws)) in sound.iter().zip(samples) {
            if !flaws.contains(&true) {
                pixels[at] = mean(colours);
            }
        }
    }
    Ok(())
}

fn on_edges(pixels: &[Pixel], width: usize) -> Vec<bool> {
    let is_on_edge = |at: usize| {
        let left = (!at.is_multiple_of(width)).then(|| at - 1);
        let right = (at % width + 1 < width).then_some(at + 1);
        let beside = [left, right, at.checked_sub(width), Some(at + width)];
        let mut neighbours = beside.into_iter().filter_map(|other| pixels.get(other?));
        neighbours.any(|other| (0..3).any(|part| other[part].abs_diff(pixels[at][part]) > CONTRAST))
    };
    (0..pixels.len()).map(is_on_edge).collect()
}

fn mean(colours: &[Pixel]) -> Pixel {
    std::array::from_fn(|channel| {
        let sum: usize = colours
            .iter()
            .map(|colour| usize::from(colour[channel]))
            .sum();
        ((sum + colours.len() / 2) / colours.len()) as u8
    })
}
