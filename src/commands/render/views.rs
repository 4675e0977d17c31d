//! The colour of a pixel in each view.

use std::collections::BTreeMap;

use glam::{DVec2, Vec3};

use super::lighting::{Lighting, ShadowRay};
use super::marks::{MARKS, PixelMark};
use super::slice;
use super::vertex_labels::TrianglesInView;
use crate::base::random::scramble;
use crate::base::words::{Cull, Query};
use crate::base::{Error, Result};
use crate::devices::open::OpenTracer;
use crate::geometry::ray::{Hit, HitRecord, Ray};
use crate::judge::departure::Departure;
use crate::judge::judgement::Judgement;
use crate::judge::truth::Truth;
use crate::judge::verdict::RayChunk;
use crate::plan::axes::Configuration;
use crate::plan::image::View;
use crate::rays::camera::Camera;
use crate::tracer::cpu;
use crate::tracer::interface::{Settings, trace_all};
use crate::tracer::pass::JudgedChunk;

pub type Pixel = [u8; 3];

const BACKGROUND: Pixel = [255; 3];
pub const GREY: Pixel = [170; 3];
const SKY: Pixel = [214, 228, 242];
/// Linear reflectances, by material index.
const MATERIALS: [[f32; 3]; 6] = [
    [0.62, 0.60, 0.56],
    [0.75, 0.13, 0.08],
    [0.06, 0.45, 0.22],
    [0.85, 0.55, 0.05],
    [0.08, 0.28, 0.72],
    [0.55, 0.22, 0.55],
];
const AMBIENT: f32 = 0.2;

pub struct Painter<'a> {
    open: &'a mut dyn OpenTracer,
    pub truth: &'a Truth,
    settings: Settings,
    view: View,
    lighting: Lighting<'a>,
    /// Whether the `errors` view also judges the shadow rays.
    marks_spawn: bool,
    /// The nearest and farthest that triangles and spheres can be from the eye.
    depths: [f64; 2],
    /// Wrong pixels, by their place in `MARKS`.
    pub wrong_pixels: BTreeMap<usize, u64>,
    /// Filled in the barycentric view.
    pub in_view: TrianglesInView,
}

fn bytes(colour: Vec3) -> Pixel {
    colour
        .to_array()
        .map(|channel| (channel.clamp(0.0, 1.0) * 255.0).round() as u8)
}

fn gamma(linear: Vec3) -> Pixel {
    bytes(linear.map(|channel| libm::powf(channel, 1.0 / 2.2)))
}

impl<'a> Painter<'a> {
    pub fn new(
        open: &'a mut dyn OpenTracer,
        truth: &'a Truth,
        camera: &Camera,
        method: &Configuration,
        view: View,
    ) -> Self {
        let mut settings = method.settings();
        match view {
            View::Errors => {}
            View::Slice => (settings.query, settings.cull) = (Query::Crossings, Cull::None),
            _ => settings.query = Query::Closest,
        }
        let eye = camera.line(DVec2::ZERO).0;
        let mut depths = [f64::MAX, 0.0];
        for (point, radius) in truth.scene().extremes() {
            depths[0] = depths[0].min(eye.distance(point) - radius);
            depths[1] = depths[1].max(eye.distance(point) + radius);
        }
        let protection = method.protection();
        Self {
            open,
            truth,
            settings,
            view,
            lighting: Lighting::new(truth, camera, protection),
            marks_spawn: protection.is_some(),
            depths,
            wrong_pixels: BTreeMap::new(),
            in_view: TrianglesInView::default(),
        }
    }

    pub fn paint(&mut self, rays: &[Ray]) -> Result<Vec<Pixel>> {
        let [near, far] = self.depths;
        match self.view {
            View::Errors => self.errors(rays),
            View::Slice => self.slice(rays),
            View::Shaded => self.shaded(rays),
            View::Barycentric => self.each_hit(rays, |_, record| bytes(record.barycentrics.into())),
            View::Normal => self.each_hit(rays, |_, record| {
                bytes(Vec3::from(record.shading_normal) * 0.5 + 0.5)
            }),
            View::Depth => self.each_hit(rays, |ray, record| {
                let depth =
                    (f64::from(record.t) * ray.direction.as_dvec3().length() - near) / (far - near);
                bytes(Vec3::splat(0.9 - 0.9 * depth as f32))
            }),
            View::Primitive => self.each_hit(rays, |_, record| {
                let [red, green, blue, ..] =
                    scramble(u64::from(record.primitive) + 1).to_le_bytes();
                [red, green, blue].map(|channel| 40 + channel / 4 * 3)
            }),
        }
    }

    /// For rays that are not a pixel's own.
    pub fn paint_uncounted(&mut self, rays: &[Ray]) -> Result<Vec<Pixel>> {
        let wrong_pixels = std::mem::take(&mut self.wrong_pixels);
        let in_view = std::mem::take(&mut self.in_view);
        let colours = self.paint(rays);
        self.wrong_pixels = wrong_pixels;
        self.in_view = in_view;
        colours
    }

    /// Whether each ray, or a shadow ray that this view sends for it, gets a wrong answer.
    pub fn flaws(&mut self, rays: &[Ray]) -> Result<Vec<bool>> {
        let chunk = RayChunk::new(self.truth, rays, self.settings.query, self.settings.cull);
        let mut flaws = Vec::from_iter(self.marks(&chunk)?.iter().map(Option::is_some));
        if self.view == View::Shaded {
            let records = self.records(rays)?;
            let shadows = self.lighting.shadow_rays(rays, &records);
            let judgements = self.judge_shadows(&shadows, Vec::new(), self.open.shadow_query())?;
            for (shadow, judgement) in shadows.iter().zip(judgements) {
                flaws[shadow.pixel] |= judgement.severity().is_some();
            }
        }
        Ok(flaws)
    }

    fn records(&mut self, rays: &[Ray]) -> Result<Vec<HitRecord>> {
        let records = self
            .open
            .records(self.truth.scene(), rays, &self.settings)?;
        if self.view == View::Barycentric {
            let lacks_weights = |record: &HitRecord| record.barycentrics[0].is_nan();
            if !self.open.tracer().is_exhaustive() && records.iter().any(lacks_weights) {
                let cause = "this tracer gives no u and v, so it has no barycentric view";
                return Err(Error::Unsupported(cause.into()));
            }
            self.in_view.add(&records);
        }
        Ok(records)
    }

    fn each_hit(
        &mut self,
        rays: &[Ray],
        colour: impl Fn(&Ray, &HitRecord) -> Pixel,
    ) -> Result<Vec<Pixel>> {
        let records = self.records(rays)?;
        let pixel = |(ray, record): (&Ray, &HitRecord)| match record.found {
            true => colour(ray, record),
            false => BACKGROUND,
        };
        Ok(rays.iter().zip(&records).map(pixel).collect())
    }

    fn asking(&self, query: Query) -> Settings {
        Settings {
            query,
            ..self.settings.clone()
        }
    }

    /// Acne and leaks show only with a departure for each ray.
    fn judge_shadows(
        &mut self,
        shadows: &[ShadowRay],
        departures: Vec<Departure>,
        query: Query,
    ) -> Result<Vec<Judgement>> {
        let rays = Vec::from_iter(shadows.iter().map(|shadow| shadow.ray));
        let settings = self.asking(query);
        let chunk = RayChunk::new(self.truth, rays, query, settings.cull).leaving(departures);
        Ok(JudgedChunk::trace(&chunk, self.open.tracer(), &settings)?.judgements)
    }

    fn shaded(&mut self, rays: &[Ray]) -> Result<Vec<Pixel>> {
        let records = self.records(rays)?;
        let shadows = self.lighting.shadow_rays(rays, &records);
        let shadow_rays = Vec::from_iter(shadows.iter().map(|shadow| shadow.ray));
        let mut blockers = vec![Hit::MISS; shadows.len()];
        let settings = self.asking(self.open.shadow_query());
        trace_all(self.open.tracer(), &shadow_rays, &settings, &mut blockers)?;

        let mut direct = vec![0.0; rays.len()];
        for (shadow, _) in shadows.iter().zip(blockers).filter(|(_, hit)| !hit.found()) {
            let normal = Vec3::from(records[shadow.pixel].shading_normal);
            direct[shadow.pixel] += normal.dot(shadow.light).max(0.0);
        }
        let colour = |((ray, record), direct): ((&Ray, &HitRecord), f32)| {
            let ambient = AMBIENT * headlight(ray, record);
            let reflectance = Vec3::from(MATERIALS[record.material as usize % MATERIALS.len()]);
            if record.found {
                gamma(reflectance * (direct + ambient))
            } else {
                SKY
            }
        };
        Ok(rays.iter().zip(&records).zip(direct).map(colour).collect())
    }

    /// For each ray that is wrong, or whose shadow ray has acne or a leak, its place in `MARKS`.
    fn marks(&mut self, chunk: &RayChunk) -> Result<Vec<Option<usize>>> {
        let judgements = JudgedChunk::trace(chunk, self.open.tracer(), &self.settings)?.judgements;
        let mark = |judgement: &Judgement| PixelMark::Wrong(judgement.verdict, judgement.cause);
        let mut marks = Vec::from_iter(judgements.iter().map(mark).map(PixelMark::place));
        if self.marks_spawn {
            let settings = self.asking(Query::Closest);
            let records = self
                .open
                .records(self.truth.scene(), &chunk.rays, &settings)?;
            let departing = self.lighting.departing(&chunk.rays, &records);
            let (shadows, departures): (Vec<_>, _) = departing.into_iter().unzip();
            let judgements = self.judge_shadows(&shadows, departures, Query::Closest)?;
            for (shadow, Judgement { spawn, .. }) in shadows.iter().zip(judgements) {
                let acne = spawn.self_hit.then_some(PixelMark::Acne);
                let flaw = acne.or(spawn.leak.then_some(PixelMark::Leak));
                marks[shadow.pixel] = marks[shadow.pixel].or(flaw.and_then(PixelMark::place));
            }
        }
        Ok(marks)
    }

    fn slice(&mut self, rays: &[Ray]) -> Result<Vec<Pixel>> {
        let chunk = RayChunk::new(self.truth, rays, self.settings.query, self.settings.cull);
        if !chunk.tells_sides() {
            return Err(Error::Unsupported(
                "a slice needs a scene that is closed after rounding, since no other has an inside"
                    .into(),
            ));
        }
        let judged = JudgedChunk::trace(&chunk, self.open.tracer(), &self.settings)?;
        let colour = |index| {
            let (is_inside, mark) = slice::side(&judged, index);
            let mark = mark.and_then(PixelMark::place);
            mark.map_or(if is_inside { GREY } else { BACKGROUND }, |mark| {
                self.count_wrong(mark)
            })
        };
        Ok((0..rays.len()).map(colour).collect())
    }

    /// Notes one more pixel with this place in `MARKS`, and gives its colour.
    fn count_wrong(&mut self, mark: usize) -> Pixel {
        *self.wrong_pixels.entry(mark).or_default() += 1;
        MARKS[mark].1
    }

    fn errors(&mut self, rays: &[Ray]) -> Result<Vec<Pixel>> {
        let chunk = RayChunk::new(self.truth, rays, self.settings.query, self.settings.cull);
        let marks = self.marks(&chunk)?;
        let mut colours = Vec::new();
        for ((ray, true_hit), mark) in rays.iter().zip(&chunk.true_hits).zip(marks) {
            colours.push(match (mark, true_hit) {
                (Some(mark), _) => self.count_wrong(mark),
                (None, Some(true_hit)) => {
                    let record = cpu::hit_record(self.truth.scene(), ray, &true_hit.rounded());
                    bytes(Vec3::splat(0.35 + 0.5 * headlight(ray, &record)))
                }
                (None, None) => BACKGROUND,
            });
        }
        Ok(colours)
    }
}

/// From 1 for a surface that faces the eye to 0.3 for one seen edge on.
fn headlight(ray: &Ray, record: &HitRecord) -> f32 {
    let direction = ray.direction.as_dvec3().normalize().as_vec3();
    0.3 + 0.7 * direction.dot(record.shading_normal.into()).abs()
}
