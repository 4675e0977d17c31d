//! The colour of a pixel in each view.

use std::collections::BTreeMap;

use glam::{DVec2, Vec3};

use crate::base::random::scramble;
use crate::base::words::{Cause, Query, Verdict};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, HitRecord, Ray};
use crate::judge::judgement::Judgement;
use crate::judge::truth::Truth;
use crate::judge::verdict::RayChunk;
use crate::plan::image::View;
use crate::tracer::cpu;
use crate::tracer::interface::{Settings, trace_all};
use crate::tracer::open::OpenTracer;
use crate::workload::pass::JudgedChunk;
use crate::workload::rays::camera::Camera;

pub type Pixel = [u8; 3];

const BACKGROUND: Pixel = [255; 3];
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
/// A shadow ray starts off the surface by these shares of the distance travelled and of the
/// coordinates' size. Rounding errors in the position are proportional to both.
const DISTANCE_OFFSET: f32 = 1.0 / 65536.0;
const COORDINATE_OFFSET: f32 = 8.0 * f32::EPSILON;

/// What the `errors` view tells apart. Colours follow Okabe and Ito, and none is grey.
pub const WRONG_COLOURS: [(Verdict, Option<Cause>, Pixel); 11] = [
    (
        Verdict::FalseRejection,
        Some(Cause::Determinant),
        [213, 94, 0],
    ),
    (Verdict::FalseRejection, Some(Cause::Edge), [0, 114, 178]),
    (
        Verdict::FalseRejection,
        Some(Cause::Interval),
        [0, 158, 115],
    ),
    (
        Verdict::FalseRejection,
        Some(Cause::NonFinite),
        [204, 121, 167],
    ),
    (Verdict::FalseRejection, Some(Cause::Culled), [86, 180, 233]),
    (Verdict::FalseRejection, Some(Cause::Order), [230, 159, 0]),
    (Verdict::FalseRejection, Some(Cause::Unexplained), [0, 0, 0]),
    (Verdict::FalseRejection, Some(Cause::Unnamed), [136, 34, 85]),
    (Verdict::FalseAcceptance, None, [51, 34, 136]),
    (Verdict::WrongDistance, None, [240, 228, 66]),
    (
        Verdict::WrongDistance,
        Some(Cause::Barycentrics),
        [153, 153, 51],
    ),
];

pub struct Painter<'a> {
    open: &'a mut OpenTracer,
    truth: &'a Truth,
    settings: &'a Settings,
    view: View,
    light: Vec3,
    /// The nearest and farthest that triangles and spheres can be from the eye.
    depths: [f64; 2],
    /// Wrong pixels, by their place in `WRONG_COLOURS`.
    pub wrong_pixels: BTreeMap<usize, u64>,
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
        open: &'a mut OpenTracer,
        truth: &'a Truth,
        camera: &Camera,
        settings: &'a Settings,
        view: View,
    ) -> Self {
        let light = (camera.up * 0.9 - camera.right * 0.6 - camera.forward * 0.55)
            .normalize()
            .as_vec3();
        let eye = camera.line(DVec2::ZERO).0;
        let depths = truth.scene().extremes().fold(
            [f64::MAX, 0.0],
            |[near, far]: [f64; 2], (point, radius)| {
                [
                    near.min(eye.distance(point) - radius),
                    far.max(eye.distance(point) + radius),
                ]
            },
        );
        Self {
            open,
            truth,
            settings,
            view,
            light,
            depths,
            wrong_pixels: BTreeMap::new(),
        }
    }

    pub fn paint(&mut self, rays: &[Ray]) -> Result<Vec<Pixel>> {
        let [near, far] = self.depths;
        match self.view {
            View::Errors => self.errors(rays),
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

    fn records(&mut self, rays: &[Ray]) -> Result<Vec<HitRecord>> {
        let records = self
            .open
            .hit_records(self.truth.scene(), rays, self.settings)?;
        let lacks_weights = |record: &HitRecord| record.barycentrics[0].is_nan();
        if self.view == View::Barycentric
            && !self.open.is_exhaustive()
            && records.iter().any(lacks_weights)
        {
            return Err(Error::Unsupported(
                "this tracer gives no u and v, so it has no barycentric view".into(),
            ));
        }
        Ok(records)
    }

    fn each_hit(
        &mut self,
        rays: &[Ray],
        colour: impl Fn(&Ray, &HitRecord) -> Pixel,
    ) -> Result<Vec<Pixel>> {
        let records = self.records(rays)?;
        Ok(rays
            .iter()
            .zip(&records)
            .map(|(ray, record)| {
                if record.found {
                    colour(ray, record)
                } else {
                    BACKGROUND
                }
            })
            .collect())
    }

    fn shaded(&mut self, rays: &[Ray]) -> Result<Vec<Pixel>> {
        let records = self.records(rays)?;
        let light = self.light;
        // The geometric normal, not the smooth one, decides which side is lit and where rays start.
        let faces_light =
            |record: &HitRecord| record.found && Vec3::from(record.normal).dot(light) > 0.0;
        let shadow_ray = |(ray, record): (&Ray, &HitRecord)| {
            let position = Vec3::from(record.position);
            let size = |vector: Vec3| vector.abs().max_element();
            let offset =
                DISTANCE_OFFSET * size(position - ray.origin) + COORDINATE_OFFSET * size(position);
            let direction = light * ray.direction.as_dvec3().length() as f32;
            faces_light(record).then(|| {
                Ray::new(
                    (position + Vec3::from(record.normal) * offset).into(),
                    direction.into(),
                )
            })
        };
        let shadow_rays = Vec::from_iter(rays.iter().zip(&records).filter_map(shadow_ray));
        let mut blockers = vec![Hit::MISS; shadow_rays.len()];
        // The closest hit is a blocker too, and every outside program can be asked for that.
        let query = match self.open {
            OpenTracer::Program(_) => Query::Closest,
            _ => Query::Shadow,
        };
        trace_all(
            self.open.tracer(),
            &shadow_rays,
            &Settings {
                query,
                ..self.settings.clone()
            },
            &mut blockers,
        )?;

        let mut blockers = blockers.iter();
        let colour = |(ray, record): (&Ray, &HitRecord)| {
            let is_lit =
                faces_light(record) && blockers.next().is_some_and(|blocker| !blocker.found());
            let normal = Vec3::from(record.shading_normal);
            let direct = if is_lit {
                normal.dot(light).max(0.0)
            } else {
                0.0
            };
            let reflectance = Vec3::from(MATERIALS[record.material as usize % MATERIALS.len()]);
            if record.found {
                gamma(reflectance * (direct + AMBIENT * headlight(ray, normal)))
            } else {
                SKY
            }
        };
        Ok(rays.iter().zip(&records).map(colour).collect())
    }

    fn errors(&mut self, rays: &[Ray]) -> Result<Vec<Pixel>> {
        let chunk = RayChunk::new(self.truth, rays, self.settings.query, self.settings.cull);
        let judgements = JudgedChunk::trace(&chunk, self.open.tracer(), self.settings)?.judgements;
        let mut colours = Vec::new();
        for ((ray, true_hit), Judgement { verdict, cause, .. }) in
            rays.iter().zip(&chunk.true_hits).zip(judgements)
        {
            let kind = WRONG_COLOURS
                .iter()
                .position(|kind| (kind.0, kind.1) == (verdict, cause));
            colours.push(match (kind, true_hit) {
                (Some(kind), _) => {
                    *self.wrong_pixels.entry(kind).or_default() += 1;
                    WRONG_COLOURS[kind].2
                }
                (None, Some(true_hit)) => {
                    let record = cpu::hit_record(self.truth.scene(), ray, &true_hit.rounded());
                    bytes(Vec3::splat(
                        0.35 + 0.5 * headlight(ray, record.shading_normal.into()),
                    ))
                }
                (None, None) => BACKGROUND,
            });
        }
        Ok(colours)
    }
}

/// From 1 for a surface that faces the eye to 0.3 for one seen edge on.
fn headlight(ray: &Ray, normal: Vec3) -> f32 {
    0.3 + 0.7
        * ray
            .direction
            .as_dvec3()
            .normalize()
            .as_vec3()
            .dot(normal)
            .abs()
}
