//! Untimed passes that ask the device about one primitive for each ray.

use bytemuck::Pod;
use glam::Vec3;
use itertools::izip;

use super::geometry::Geometry;
use super::layout::{POISON, TraceControl, Vertex, WORKGROUP_SIZE};
use super::pages::TrianglePage;
use super::program::{ACCEPTED, DIAGNOSE, Program, cause_of};
use super::workspace::Workspace;
use crate::base::shader::shader;
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, HitRecord, Ray};
use crate::geometry::scene::Triangle;
use crate::geometry::shapes::tested::TestValues;
use crate::tracer::cpu::UNREACHED;
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::Settings;

/// A triangle's record, with indices into its page, and the positions they lead to.
#[derive(Debug, Clone, Copy)]
pub struct Fetch {
    pub record: Triangle,
    pub positions: [Vec3; 3],
}

/// What the host sent for one triangle, and what the shader fetched.
#[derive(Debug, Clone, Copy)]
pub struct FetchComparison {
    pub triangle: usize,
    pub page: usize,
    /// Where the record is in its page's triangle buffer.
    pub record_offset: usize,
    pub sent: Fetch,
    pub fetched: Fetch,
}

impl FetchComparison {
    /// Where the shader reads the vertex with this index.
    pub fn read_offset(index: u32) -> usize {
        index as usize * size_of::<Vertex>()
    }

    pub fn corner_agrees(&self, corner: usize) -> bool {
        let bits = |fetch: &Fetch| fetch.positions[corner].to_array().map(f32::to_bits);
        bits(&self.sent) == bits(&self.fetched)
    }

    pub fn agrees(&self) -> bool {
        self.sent.record == self.fetched.record && (0..3).all(|corner| self.corner_agrees(corner))
    }
}

fn vector([x, y, z, _]: [u32; 4]) -> [f32; 3] {
    [x, y, z].map(f32::from_bits)
}

/// The hit that asks a probe about this primitive.
fn question(primitive: u32) -> Hit {
    Hit {
        primitive,
        ..Hit::MISS
    }
}

impl Workspace {
    /// One answer for each ray, about the primitive of its hit. A miss is answered with poison.
    fn ask<T: Pod>(
        &mut self,
        program: &Program,
        epsilon: f32,
        rays: &[Ray],
        hits: &[Hit],
    ) -> Result<Vec<T>> {
        let pipeline = self.pipeline(program)?;
        let mut all = vec![T::zeroed(); rays.len()];
        let batch = self.capacity.piece_bytes() / size_of::<T>();
        for (rays, hits, answers) in izip!(
            rays.chunks(batch),
            hits.chunks(batch),
            all.chunks_mut(batch)
        ) {
            self.staging.upload(rays, &self.rays)?;
            self.staging.upload(hits, &self.hits)?;
            self.answers.fill(0..size_of_val(answers), POISON)?;
            let geometry = self.prepared()?;
            let ray_count = rays.len() as u32;
            for page in &geometry.pages {
                let control = TraceControl {
                    ray_count,
                    epsilon,
                    ..geometry.control(page)
                };
                let workgroups = [ray_count.div_ceil(WORKGROUP_SIZE), 1];
                self.context
                    .run(&[self.launch(&pipeline, page, control, workgroups)?])?;
            }
            self.staging.download(&self.answers, answers)?;
        }
        // Every probe ends its answer with a small number, which is never the poison.
        let is_unanswered = |(hit, answer): (&Hit, &T)| {
            hit.found() && bytemuck::bytes_of(answer).ends_with(&POISON.to_ne_bytes())
        };
        match hits.iter().zip(&all).position(is_unanswered) {
            Some(ray) => Err(Error::Failed(format!(
                "the device wrote no answer about ray {ray}"
            ))),
            None => Ok(all),
        }
    }

    pub fn diagnose(
        &mut self,
        pairs: &[(Ray, u32)],
        settings: &Settings,
    ) -> Result<Vec<Diagnosis>> {
        let first = self.prepared()?.scene.first_triangle();
        let mut all = vec![Diagnosis::default(); pairs.len()];
        let (analytic, triangles): (Vec<_>, _) =
            (0..pairs.len()).partition(|&at| pairs[at].1 < first);
        for (places, program) in [
            (analytic, Program::analytic(DIAGNOSE, settings)),
            (triangles, Program::with_kernel(DIAGNOSE, settings)),
        ] {
            if !places.is_empty() {
                let own = Vec::from_iter(places.iter().map(|&at| pairs[at]));
                let answers = self.diagnose_with(program, &own, settings)?;
                places
                    .into_iter()
                    .zip(answers)
                    .for_each(|(at, answer)| all[at] = answer);
            }
        }
        Ok(all)
    }

    fn diagnose_with(
        &mut self,
        program: Program,
        pairs: &[(Ray, u32)],
        settings: &Settings,
    ) -> Result<Vec<Diagnosis>> {
        let rays = Vec::from_iter(pairs.iter().map(|&(ray, _)| ray));
        let hits = Vec::from_iter(pairs.iter().map(|&(_, primitive)| question(primitive)));
        let program = Program {
            // Only a count can change what a test accepts.
            query: Some(settings.query)
                .filter(|query| query.reducer().counts)
                .unwrap_or(Query::Closest),
            ..program
        };
        let diagnosis = |[values, entries, exits @ [.., code]]: [[u32; 4]; 3]| {
            let outcome = match (code, cause_of(code)) {
                (ACCEPTED, _) => Ok(()),
                (_, Some(cause)) => Err(cause),
                _ => {
                    return Err(Error::Failed(format!(
                        "the shader named the cause {code}, which does not exist"
                    )));
                }
            };
            let spans = [entries, exits].map(|ends| vector(ends).into());
            Ok(Diagnosis {
                spans: (entries[0] != UNREACHED).then_some(spans),
                ..TestValues::from_bits(values).diagnosis(outcome)
            })
        };
        self.ask(&program, settings.epsilon, &rays, &hits)?
            .into_iter()
            .map(diagnosis)
            .collect()
    }

    pub fn hit_records(
        &mut self,
        rays: &[Ray],
        hits: &[Hit],
        strict: bool,
    ) -> Result<Vec<HitRecord>> {
        let program = Program {
            strict,
            ..Program::plain(shader!("probes/hit_record.comp"))
        };
        let answers: Vec<[[u32; 4]; 4]> = self.ask(&program, 0.0, rays, hits)?;
        let record =
            |(hit, [position, normal, shading_normal, weights]): (&Hit, [[u32; 4]; 4])| match hit
                .primitive()
            {
                None => HitRecord::default(),
                Some(primitive) => HitRecord {
                    found: true,
                    t: hit.t,
                    position: vector(position),
                    normal: vector(normal),
                    shading_normal: vector(shading_normal),
                    barycentrics: vector(weights),
                    material: position[3],
                    primitive,
                },
            };
        Ok(hits.iter().zip(answers).map(record).collect())
    }

    /// The triangles must exist.
    pub fn witness(&mut self, triangles: &[usize]) -> Result<Vec<FetchComparison>> {
        let first = self.prepared()?.scene.first_triangle();
        let hits = Vec::from_iter(triangles.iter().map(|&n| question(first + n as u32)));
        let rays = vec![bytemuck::Zeroable::zeroed(); hits.len()];
        let program = Program::plain(shader!("probes/witness.comp"));
        let answers: Vec<[[u32; 4]; 4]> = self.ask(&program, 0.0, &rays, &hits)?;

        let geometry = self.prepared()?;
        let Geometry { scene, pages, .. } = geometry;
        let comparison = |(&triangle, [record, a, b, c]): (&usize, [[u32; 4]; 4])| {
            let page = pages.partition_point(|page| page.triangles.end <= triangle);
            let range = pages[page].triangles.clone();
            let local = triangle - range.start;
            let sent = TrianglePage::cut(scene, range, geometry.page_bytes).triangles[local];
            FetchComparison {
                triangle,
                page,
                record_offset: local * size_of::<Triangle>(),
                sent: Fetch {
                    record: sent,
                    positions: scene.corners(triangle),
                },
                fetched: Fetch {
                    record: bytemuck::cast(record),
                    positions: [a, b, c].map(|p| vector(p).into()),
                },
            }
        };
        Ok(triangles.iter().zip(answers).map(comparison).collect())
    }
}
