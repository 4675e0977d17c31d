//! Pictures through the real tracer: one, or a contact sheet over scales, epsilons and kernels.

mod sheet;
mod views;

use std::io::Write;
use std::path::Path;

use glam::DVec2;

use self::sheet::{Sheet, Tile};
use self::views::Painter;
use crate::device::Device;
use crate::numbers::Notation::Typeset;
use crate::numbers::counted;
use crate::plan::axes::{Axes, Axis};
use crate::plan::groups::{Group, Method};
use crate::plan::values::check_pixels;
use crate::ray::Ray;
use crate::rays::camera::{Camera, Viewpoint};
use crate::results::writer::write_whole;
use crate::scene::Scene;
use crate::study::Stage;
use crate::tracer::Tracer;
use crate::words::{Query, View};
use crate::{Error, Result};

/// Pixels traced at a time, which bounds the memory for rays and records.
const BAND_PIXELS: usize = 1 << 19;
const SHEET_AXES: [Axis; 4] = [Axis::Scale, Axis::Offset, Axis::Epsilon, Axis::Kernel];

#[derive(Debug, Clone, Copy)]
pub struct Picture {
    pub view: View,
    /// Of one tile.
    pub size: [u32; 2],
    /// In the scene's own units, before scale and offset, so that it suits every tile.
    pub viewpoint: Viewpoint,
}

impl Default for Picture {
    fn default() -> Self {
        Self {
            view: View::Shaded,
            size: [640, 480],
            viewpoint: Viewpoint::default(),
        }
    }
}

/// A camera with pixels.
pub struct Film {
    camera: Camera,
    size: [u32; 2],
    direction_length: f64,
}

impl Film {
    /// `scene` is that of `group`.
    pub fn new(scene: &Scene, group: &Group, picture: &Picture) -> Result<Self> {
        let [eye, look_at] = [picture.viewpoint.eye, picture.viewpoint.look_at]
            .map(|point| point.map(|point| group.scene.placement.apply(point)));
        let camera = Camera::new(
            scene,
            &Viewpoint {
                eye,
                look_at,
                ..picture.viewpoint
            },
        )?;
        let film = Self {
            camera,
            size: picture.size,
            direction_length: group.rays.direction_length,
        };
        if !film.ray([0, 0]).is_usable() {
            return Err(Error::Unsupported(
                "f32 cannot hold the camera's rays at this scale, offset and direction length"
                    .into(),
            ));
        }
        Ok(film)
    }

    /// Through the centre of a pixel, counted from the top left.
    pub fn ray(&self, pixel: [u32; 2]) -> Ray {
        let [pixel, size] = [pixel, self.size].map(|pair| DVec2::from(pair.map(f64::from)));
        let film = (2.0 * pixel + 1.0 - size) / size.min_element();
        let (origin, direction) = self.camera.line(DVec2::new(film.x, -film.y));
        Ray::new(
            origin.as_vec3().into(),
            (direction * self.direction_length).as_vec3().into(),
        )
    }
}

/// How many tiles there are, and how many go in a row of the sheet.
fn grid(axes: &Axes) -> (usize, usize) {
    let groups = axes.groups();
    match (groups.len(), axes.methods(&groups[0]).len()) {
        (placements @ 2.., methods @ 2..) => (placements * methods, placements),
        (placements, methods) if placements * methods <= 4 => {
            (placements * methods, placements * methods)
        }
        (placements, methods) => (
            placements * methods,
            (1.5 * (placements * methods) as f64).sqrt().round() as usize,
        ),
    }
}

/// Refuses axes that a picture cannot show, and a sheet that would be too large.
pub fn check(axes: &Axes, [width, height]: [u32; 2]) -> Result<()> {
    axes.allow_lists_only_in(&SHEET_AXES, "render")?;
    crate::plan::groups::check_size([axes].into_iter())?;
    let (tiles, columns) = grid(axes);
    check_pixels(
        u64::from(width) * columns as u64,
        u64::from(height) * tiles.div_ceil(columns) as u64,
    )
    .map_err(|cause| Error::Input(format!("the contact sheet of {cause}")))
}

/// Writes a PNG, and returns what it says about each tile.
pub fn render(
    device: &mut Device,
    axes: &Axes,
    picture: &Picture,
    path: &Path,
) -> Result<Vec<String>> {
    check(axes, picture.size)?;
    let groups = axes.groups();
    let mut stage = Stage::default();
    let mut tiles = Vec::new();
    let [width, height] = picture.size;
    for (column, group) in groups.iter().enumerate() {
        // Only a wrong stride on purpose is worth a picture of what the witness would refuse.
        let truth = stage.truth(&group.scene)?;
        device.prepare(truth.scene())?;
        if !device.packs_wrongly() {
            device.check_upload()?;
        }
        let film = Film::new(truth.scene(), group, picture)?;
        for (row, mut method) in axes.methods(group).into_iter().enumerate() {
            if picture.view != View::Errors {
                method.settings.query = Query::Closest;
            }
            let mut painter =
                Painter::new(device, &truth, &film.camera, &method.settings, picture.view);
            let mut pixels = Vec::new();
            for first in (0..width * height).step_by(BAND_PIXELS) {
                let band = first..(width * height).min(first + BAND_PIXELS as u32);
                pixels.extend(painter.paint(&Vec::from_iter(
                    band.map(|at| film.ray([at % width, at / width])),
                ))?);
            }
            let label = label(axes, group, &method);
            let faults = painter.faults;
            let collapsed = truth.scene().collapsed;
            let wrong = (picture.view == View::Errors)
                .then(|| counted(faults.values().sum(), "wrong pixel"));
            let note = Vec::from_iter(
                wrong
                    .into_iter()
                    .chain((collapsed > 0).then(|| counted(collapsed, "collapsed triangle"))),
            );
            tiles.push((
                row * groups.len() + column,
                Tile {
                    pixels,
                    label,
                    note: note.join(", "),
                    faults,
                },
            ));
        }
    }
    tiles.sort_by_key(|(place, _)| *place);
    let tiles = Vec::from_iter(tiles.into_iter().map(|(_, tile)| tile));
    let footer = format!("{} on {}", groups[0].scene.source.label(), device.name());
    let sheet = Sheet {
        tiles: &tiles,
        columns: grid(axes).1,
        size: picture.size,
        footer,
        with_legend: picture.view == View::Errors,
    };
    let png = sheet.png()?;
    write_whole(path, |file| {
        file.write_all(&png).map_err(Error::writing(path))
    })?;
    Ok(tiles
        .iter()
        .filter(|tile| !tile.note.is_empty())
        .map(|tile| format!("{}: {}", tile.label, tile.note))
        .collect())
}

fn label(axes: &Axes, group: &Group, method: &Method) -> String {
    let number = |value| Typeset.number(value, 3);
    let placement = group.scene.placement;
    let parts = [
        (axes.kernel.len() > 1 || method.epsilon.is_none())
            .then(|| method.settings.kernel.to_string()),
        Some(format!("scale {}", number(placement.scale))),
        (axes.offset != [0.0]).then(|| format!("offset {}", number(placement.offset))),
        method
            .epsilon
            .map(|epsilon| format!("ε {}", number(epsilon))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}
