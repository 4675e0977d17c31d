//! What a picture shows, and how the tiles of a contact sheet are arranged.

use glam::DVec3;

use super::axes::{Axes, Axis};
use super::crossing::check_size;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::words::vocabulary;
use crate::input::values::{check_pixels, number};
use crate::rays::camera::Viewpoint;

/// The axes that may have several values, each of which makes a tile.
const SHEET_AXES: [Axis; 8] = [
    Axis::Scale,
    Axis::Offset,
    Axis::Epsilon,
    Axis::Kernel,
    Axis::BoxTest,
    Axis::SphereTest,
    Axis::Spawn,
    Axis::Bias,
];

vocabulary! {
    /// What a rendered image shows.
    View as "view" {
        /// Materials under one light, with shadows.
        Shaded = "shaded",
        /// The weights of A, B and C as red, green and blue.
        Barycentric = "barycentric",
        /// The shading normal.
        Normal = "normal",
        /// The distance, from white for the nearest to dark for the farthest.
        Depth = "depth",
        /// A colour for each primitive.
        Primitive = "primitive",
        /// Wrong pixels by verdict and cause, over a grey model.
        Errors = "errors",
        /// A cut through the scene, with the points that a count of crossings puts on the wrong side.
        Slice = "slice",
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Picture {
    pub view: View,
    /// Of one tile.
    pub size: [u32; 2],
    /// In the scene's own units, before scale and offset, so that it suits every tile.
    pub viewpoint: Viewpoint,
    /// One ray for each pixel, and no letters.
    pub is_plain: bool,
}

impl Default for Picture {
    fn default() -> Self {
        Self {
            view: View::Shaded,
            size: [640, 480],
            viewpoint: Viewpoint::default(),
            is_plain: false,
        }
    }
}

/// A picture for the report.
#[derive(Debug, Clone, PartialEq)]
pub struct ImageSpec {
    pub name: String,
    pub caption: String,
    pub picture: Picture,
    /// The bytes from one vertex to the next, if they are not the usual ones.
    pub stride: Option<usize>,
    pub axes: Axes,
}

pub struct SheetGrid {
    pub rows: usize,
    pub columns: usize,
}

impl SheetGrid {
    /// Refuses axes that a picture cannot show, and a sheet that would be too large.
    pub fn of(axes: &Axes, [width, height]: [u32; 2]) -> Result<Self> {
        axes.allow_lists_only_in(&SHEET_AXES, "render")?;
        check_size([axes].into_iter())?;
        let placements = axes.workloads().len();
        let tiles = placements * axes.methods(&axes.first()).len();
        let protections = placements / (axes.scale.len() * axes.offset.len());
        let columns = if placements > 1 && tiles > placements {
            placements
        } else if (2..placements).contains(&protections) {
            protections
        } else if tiles <= 4 {
            tiles
        } else {
            (1.5 * tiles as f64).sqrt().round() as usize
        };
        let rows = tiles.div_ceil(columns);
        check_pixels(
            u64::from(width) * columns as u64,
            u64::from(height) * rows as u64,
        )
        .map_err(|cause| invalid!("the contact sheet of {cause}"))?;
        Ok(Self { rows, columns })
    }
}

pub fn point(text: &str) -> Result<DVec3> {
    let coordinates: Vec<f64> = text.split(',').map(number).collect::<Result<_>>()?;
    <[f64; 3]>::try_from(coordinates)
        .map(DVec3::from)
        .map_err(|_| invalid!("a point has three numbers, as in 0,1,2.5"))
}

/// Vertices are 16 bytes apart, or 12 to show what goes wrong.
pub fn stride(text: &str) -> Result<usize> {
    text.parse()
        .ok()
        .filter(|stride| [12, 16].contains(stride))
        .ok_or_else(|| invalid!("the stride is 16, or 12 to pack wrongly"))
}
