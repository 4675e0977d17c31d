//! Pictures through the real tracer: one, or a contact sheet over a few axes.

mod lighting;
mod marks;
mod sheet;
mod slice;
mod smoothing;
mod vertex_labels;
mod views;

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DVec2, Vec3};
use itertools::Itertools;

use self::lighting::Lighting;
use self::marks::PixelMark;
use self::sheet::{ContactSheet, Tile};
use self::slice::SlicePlane;
use self::views::Painter;
use crate::base::listener::Listener;
use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::{count, counted};
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::devices::named::NamedTracer;
use crate::devices::open::OpenTracer;
use crate::geometry::ray::Ray;
use crate::geometry::scene::Scene;
use crate::judge::departure::Departure;
use crate::judge::truth::Truth;
use crate::plan::axes::{Axes, Configuration};
use crate::plan::image::{Picture, View};
use crate::rays::camera::Camera;
use crate::system::files::write_bytes;
use crate::system::memory;
use crate::system::progress::Progress;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::Workload;

/// Pixels traced at a time, which bounds the memory for rays and records.
const BAND_PIXELS: usize = 1 << 19;
/// For each ray of a band: itself, its record, its shadow rays, and the truth and verdicts of all those.
const BYTES_PER_RAY: u64 = 400;
/// The same where each shadow ray also keeps the place that it leaves.
const BYTES_PER_BOUNCE: u64 = 900;
/// What a driver may take to compile the shaders.
const COMPILER_BYTES: u64 = 64 << 20;

/// A camera with pixels.
pub struct Film {
    camera: Camera,
    /// Where the rays start instead, in a slice.
    slice: Option<SlicePlane>,
    size: [u32; 2],
    direction_length: f64,
}

impl Film {
    /// `scene` is that of `workload`.
    pub fn new(scene: &Scene, workload: &Workload, picture: &Picture) -> Result<Self> {
        let mut viewpoint = picture.viewpoint;
        for point in viewpoint.eye.iter_mut().chain(&mut viewpoint.look_at) {
            *point = workload.scene.placement.apply(*point);
        }
        let (slice, camera) = match picture.view {
            View::Slice => SlicePlane::with_camera(scene, &viewpoint, picture.size)
                .map(|(plane, camera)| (Some(plane), camera))?,
            _ => (None, Camera::new(scene, &viewpoint)?),
        };
        let film = Self {
            camera,
            slice,
            size: picture.size,
            direction_length: workload.rays.direction_length,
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
        self.ray_beside(pixel, DVec2::ZERO)
    }

    /// `step` is in pixels, from that centre.
    fn ray_beside(&self, pixel: [u32; 2], step: DVec2) -> Ray {
        let [pixel, size] = [pixel, self.size].map(|pair| DVec2::from(pair.map(f64::from)));
        let film = (2.0 * (pixel + step) + 1.0 - size) / size.min_element();
        let (origin, direction) = match &self.slice {
            Some(plane) => plane.line(
                &self.camera,
                (pixel - (size / 2.0).floor()) * DVec2::new(1.0, -1.0),
            ),
            None => self.camera.line(DVec2::new(film.x, -film.y)),
        };
        Ray::new(
            origin.as_vec3().into(),
            (direction * self.direction_length).as_vec3().into(),
        )
    }

    /// Where a point is seen, in pixels from the top left, unless it is out of the picture.
    fn place(&self, point: Vec3) -> Option<DVec2> {
        let size = DVec2::from(self.size.map(f64::from));
        let film = self.camera.on_film(point.as_dvec3())?;
        let place = (DVec2::new(film.x, -film.y) * size.min_element() + size) / 2.0;
        (place.cmpge(DVec2::ZERO).all() && place.cmple(size).all()).then_some(place)
    }

    /// The rays from a pixel's hit to the lights. `open` holds the scene of `truth`.
    pub fn shadow_rays(
        &self,
        pixel: [u32; 2],
        open: &mut dyn OpenTracer,
        truth: &Truth,
        values: &Configuration,
    ) -> Result<Vec<(Ray, Departure)>> {
        let mut settings = values.settings();
        settings.query = Query::Closest;
        let rays = [self.ray(pixel)];
        let records = open.records(truth.scene(), &rays, &settings)?;
        let lighting = Lighting::new(truth, &self.camera, values.protection());
        let departing = lighting.departing(&rays, &records).into_iter();
        Ok(departing.map(|(shadow, from)| (shadow.ray, from)).collect())
    }
}

/// Refuses a picture that cannot be drawn, or not in the memory that is left.
pub fn check_picture(axes: &Axes, picture: &Picture) -> Result<()> {
    let sheet = ContactSheet::new(axes, picture)?;
    let pixels = u64::from(picture.size[0]) * u64::from(picture.size[1]);
    let rays = (pixels * smoothing::SAMPLES.len() as u64).min(BAND_PIXELS as u64);
    let bytes_per_ray = match axes.has_bounce() {
        true => BYTES_PER_BOUNCE,
        false => BYTES_PER_RAY,
    };
    memory::check_pictures(COMPILER_BYTES + sheet.most_bytes() + rays * bytes_per_ray)
}

/// Writes a PNG of the sheet that it returns.
pub fn render(
    open: &mut dyn OpenTracer,
    axes: &Axes,
    picture: &Picture,
    path: &Path,
    listener: &Listener,
) -> Result<ContactSheet> {
    check_picture(axes, picture)?;
    let placements = axes.workloads();
    let mut scenes = SceneCache::new(listener);
    let mut tiles = BTreeMap::new();
    let all_tiles: usize = placements
        .iter()
        .map(|placed| axes.methods(placed).len())
        .sum();
    let mut progress = Progress::new(listener);
    for (column, placed) in placements.iter().enumerate() {
        let workload = placed.workload();
        let truth = scenes.truth(&workload.scene)?;
        open.tracer().prepare(truth.scene())?;
        // Only a wrong stride on purpose is worth a picture of what the witness would refuse.
        if !open.packs_wrongly() {
            open.tracer().check_prepared()?;
        }
        if tiles.is_empty() {
            // Only now is it known what the scene takes.
            check_picture(axes, picture)?;
        }
        let film = Film::new(truth.scene(), &workload, picture)?;
        for (row, method) in axes.methods(placed).iter().enumerate() {
            let band = open
                .portion(truth.scene().primitive_count().into())
                .min(BAND_PIXELS);
            let painter = Painter::new(open, &truth, &film.camera, method, picture.view);
            let mut report = |share: f64| {
                let share = (tiles.len() as f64 + share) / all_tiles as f64;
                progress.report(share, format!("{:.0}% of the picture", 100.0 * share));
            };
            let tile = paint(
                painter,
                &film,
                picture,
                label(axes, method),
                (band, &mut report),
            )?;
            tiles.insert((row, column), tile);
        }
    }
    drop(progress);
    let tracer = open.tracer();
    let link = if tracer.is_exhaustive() { "on" } else { "with" };
    let mut sheet = ContactSheet::new(axes, picture)?;
    sheet.tiles.extend(tiles.into_values());
    sheet.footer = format!("scene {}, {link} {}", axes.scene[0].label(), tracer.name());
    write_bytes(path, &sheet.png()?)?;
    Ok(sheet)
}

/// The most rays to trace at a time, and who hears what share of the work is done.
type Bands<'a> = (usize, &'a mut dyn FnMut(f64));

fn paint(
    mut painter: Painter,
    film: &Film,
    picture: &Picture,
    label: String,
    (most, report): Bands,
) -> Result<Tile> {
    let view = picture.view;
    // A mean of two depths, or of two primitives' colours, would be that of something else.
    let is_smoothed =
        !picture.is_plain && !matches!(view, View::Depth | View::Primitive | View::Slice);
    // How many pixels lie on edges is not known until all are painted.
    let first_share = if is_smoothed { 0.5 } else { 1.0 };
    let scene = painter.truth.scene();
    let [width, height] = film.size;
    let mut pixels = Vec::with_capacity((width * height) as usize);
    for first in (0..width * height).step_by(most) {
        let band = first..(width * height).min(first + most as u32);
        let rays = Vec::from_iter(band.map(|at| film.ray([at % width, at / width])));
        pixels.extend(painter.paint(&rays)?);
        report(first_share * pixels.len() as f64 / f64::from(width * height));
    }
    let mut overlay = Vec::new();
    if is_smoothed {
        let report = &mut |share| report(first_share + share * (1.0 - first_share));
        smoothing::smooth(&mut pixels, film, &mut painter, (most, report))?;
        overlay = painter.in_view.labels(scene, film);
    }
    let collapsed = scene.collapsed;
    let marked = |mark: PixelMark| Some(*painter.wrong_pixels.get(&mark.place()?)?);
    let [acne, leaks] = [PixelMark::Acne, PixelMark::Leak].map(marked);
    let notes = [
        matches!(view, View::Errors | View::Slice)
            .then(|| counted(painter.wrong_pixels.values().sum(), "wrong pixel")),
        acne.map(|pixels| format!("{} with acne", count(pixels))),
        leaks.map(|pixels| format!("{} with a leak", count(pixels))),
        (collapsed > 0).then(|| counted(collapsed, "collapsed triangle")),
    ];
    Ok(Tile {
        pixels,
        overlay,
        label,
        note: notes.iter().flatten().join(", "),
        wrong_pixels: painter.wrong_pixels,
    })
}

fn label(axes: &Axes, values: &Configuration) -> String {
    let number = |value| Typeset.number(value, 3);
    let is_ours = values.tracer == NamedTracer::Exhaustive;
    let epsilon = values.epsilon_in_use().filter(|_| is_ours);
    let who = match is_ours {
        true => values.kernel.to_string(),
        false => values.tracer.to_string(),
    };
    // Where the protection is the point of the picture, the usual values would crowd it out.
    let spawn = values.spawn_in_use();
    let usual = Axes::default();
    let parts = [
        spawn.map(|spawn| format!("spawn {spawn}")),
        values
            .bias_in_use()
            .map(|bias| format!("bias {}", number(bias))),
        (axes.kernel.len() > 1
            || (epsilon.is_none() && !(is_ours && values.scene.has_only_spheres())))
        .then_some(who),
        values
            .sphere_test
            .is_chosen()
            .then(|| format!("sphere test {}", values.sphere_test)),
        (axes.box_test != usual.box_test).then(|| format!("box test {}", values.box_test)),
        (spawn.is_none() || axes.scale != usual.scale)
            .then(|| format!("scale {}", number(values.scale))),
        (axes.offset != [0.0]).then(|| format!("offset {}", number(values.offset))),
        epsilon
            .filter(|_| spawn.is_none() || axes.epsilon != usual.epsilon)
            .map(|epsilon| format!("ε {}", number(epsilon))),
    ];
    parts.iter().flatten().join(", ")
}
