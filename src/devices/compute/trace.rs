//! The timed pass that turns rays into hits, and the checks that it really ran.

use std::ops::Range;

use super::batch::{Batcher, Dispatch, Step};
use super::geometry::Geometry;
use super::layout::{POISON, TraceControl, WORKGROUP_SIZE, check_no_poison};
use super::program::{MERGE, Program};
use super::tuning::Tuning;
use super::workspace::Workspace;
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::devices::pace::Pace;
use crate::geometry::ray::{Hit, Ray};
use crate::tracer::interface::{Settings, Timing};
use crate::tracer::loops::{Loop, Traversal};
use crate::vulkan::features::MATRICES;
use crate::vulkan::launch::Launch;
use crate::vulkan::pipeline::Pipeline;

/// What stays the same while the uploaded rays are traced once.
struct TracePass<'a> {
    rays: usize,
    settings: &'a Settings,
    tuning: Tuning,
    program: Program,
}

impl Workspace {
    /// Traces at least one ray, and at most as many as the buffers hold.
    pub fn trace(
        &mut self,
        rays: &[Ray],
        settings: &Settings,
        tuning: &Tuning,
        hits: &mut [Hit],
    ) -> Result<Timing> {
        let upload = Some(self.staging.upload(rays, &self.rays)?);

        let pass = self.pass(rays.len(), settings, tuning)?;
        let timing = self.run(pass)?;

        let readback = Some(self.staging.download(&self.hits, hits)?);
        check_no_poison(hits)?;
        let is_exact = settings.kernel.is_exact();
        Ok(Timing {
            upload,
            readback,
            exact_steps: is_exact.then(|| self.counted_steps()).transpose()?,
            ..timing
        })
    }

    fn counted_steps(&mut self) -> Result<u64> {
        let mut count = [0];
        self.staging.download(&self.step_count, &mut count)?;
        Ok(count[0])
    }

    /// This is a submission of its own, so it is never timed.
    fn poison_hits(&self, places: Range<usize>) -> Result<()> {
        let [start, end] = [places.start, places.end].map(|place| place * size_of::<Hit>());
        self.hits.fill(start..end, POISON)
    }

    /// Turns the uploaded rays into hits. Where the driver cuts loops short, it starts again with
    /// fewer triangles for each invocation.
    fn run(&mut self, mut pass: TracePass) -> Result<Timing> {
        loop {
            let mut shortened = self.shortened.iter();
            if let Some((_, most)) = shortened.rfind(|(known, _)| *known == pass.program) {
                pass.tuning.triangles_per_invocation = *most;
            }
            if let Some(elapsed) = self.run_once(&pass)? {
                return Ok(elapsed);
            }
            let all = self.prepared()?.scene.primitive_count().next_power_of_two();
            let fewer = pass.tuning.triangles_per_invocation.min(all);
            if fewer == 1 {
                return Err(Error::Failed(
                    "the driver cut the shader's loops short; a kernel that loops so long needs a GPU or a newer Mesa".into(),
                ));
            }
            let most = (fewer / 4).max(1);
            self.shortened.push((pass.program.clone(), most));
        }
    }

    /// `None` if the driver cut a loop short.
    fn run_once(&mut self, pass: &TracePass) -> Result<Option<Timing>> {
        let key = (pass.program.clone(), pass.rays);
        let mut pace = match self.paces.iter().position(|(known, _)| *known == key) {
            Some(known) => self.paces.swap_remove(known).1,
            None => self.first_pace(pass)?,
        };
        self.alarm.mapped()?.fill(0);
        if pass.settings.kernel.is_exact() {
            self.step_count.fill(0..size_of::<u64>(), 0)?;
        }
        self.poison_hits(0..pass.rays)?;
        let mut batcher = self.batcher(pass)?;
        let mut total = Timing::ZERO;
        while let dispatches @ [_, ..] = &batcher.next_submission(pace.pairs)[..] {
            let elapsed = self.submit(dispatches, pass)?;
            if self.alarm.mapped()?[0] != 0 {
                return Ok(None);
            }
            pace.observe(pairs_of(dispatches), elapsed.host);
            total = total.plus(elapsed);
        }
        self.paces.push((key, pace));
        Ok(Some(total))
    }

    fn pass<'a>(
        &mut self,
        rays: usize,
        settings: &'a Settings,
        tuning: &Tuning,
    ) -> Result<TracePass<'a>> {
        let schedule = settings.schedule;
        let description = schedule.description();

        let refusal = |needs| Error::Unsupported(format!("`{schedule}` needs {needs}"));
        let matrices = match description.on_vulkan {
            Traversal::MatrixTiles => {
                self.context.adapter.require(schedule.word(), MATRICES)?;
                Some(self.matrices()?.map_err(refusal)?)
            }
            _ => None,
        };
        let triangles = self.prepared()?.scene.triangles.len();
        let program = Program {
            shape: tuning.shape(settings, matrices, rays, triangles),
            watch_loops: tuning.watch_loops,
            ..Program::of_loop(schedule, settings)
        };
        Ok(TracePass {
            rays,
            settings,
            tuning: tuning.clone(),
            program,
        })
    }

    fn batcher(&self, pass: &TracePass) -> Result<Batcher> {
        let tuning = &pass.tuning;
        let limits = tuning.limits(pass.settings, pass.program.shape, self.capacity);
        let steps = steps(self.prepared()?, tuning);
        Ok(Batcher::new(pass.rays as u32, steps, limits))
    }

    /// Shadow rays that are blocked early say nothing of how long later ones may take. So their
    /// pace is capped by untimed trials of the closest hit, which never exits early.
    fn first_pace(&mut self, pass: &TracePass) -> Result<Pace> {
        let tuning = &pass.tuning;
        let pace = Pace {
            pairs: tuning.first_pairs.min(tuning.most_pairs),
            ceiling: tuning.most_pairs,
        };
        let all_pairs = pass.rays as u64 * u64::from(self.prepared()?.scene.primitive_count());
        if !pass.settings.query.reducer().ends_early || all_pairs <= pace.pairs {
            return Ok(pace);
        }
        let closest = &Settings {
            query: Query::Closest,
            ..pass.settings.clone()
        };
        let trial = self.pass(pass.rays, closest, tuning)?;
        pace.capped_by(|pairs| {
            let dispatches = self.batcher(&trial)?.next_submission(pairs);
            let time = self.submit(&dispatches, &trial)?.host;
            Ok((pairs_of(&dispatches), time))
        })
    }

    fn submit(&mut self, dispatches: &[Dispatch], pass: &TracePass) -> Result<Timing> {
        let program = &pass.program;
        let mut pipelines = Vec::new();
        for dispatch in dispatches {
            pipelines.push(match dispatch.step {
                Step::Analytic(_) => self.pipeline(&Program {
                    watch_loops: program.watch_loops,
                    ..Program::analytic(Loop::Simple.description().shader, pass.settings)
                }),
                Step::Triangles { .. } => self.pipeline(program),
                Step::Merge => self.pipeline(&Program {
                    query: program.query,
                    ..Program::plain(MERGE)
                }),
            }?);
            // These places still hold the hits of an earlier batch or pass, which may even be right.
            let begun = dispatch.partial_hits_begun();
            if !begun.is_empty() {
                let first = self.capacity.rays;
                self.poison_hits(first + begun.start..first + begun.end)?;
            }
        }
        let steps = dispatches.iter().zip(&pipelines);
        let launches = steps.map(|(dispatch, pipeline)| self.launch_of(dispatch, pipeline, pass));
        self.context.run(&launches.collect::<Result<Vec<_>>>()?)
    }

    fn launch_of<'a>(
        &'a self,
        dispatch: &Dispatch,
        pipeline: &'a Pipeline<TraceControl>,
        pass: &TracePass,
    ) -> Result<Launch<'a, TraceControl>> {
        let geometry = self.prepared()?;
        let ray_count = dispatch.rays.len() as u32;
        let columns = ray_count.div_ceil(WORKGROUP_SIZE);
        let without_triangles = |page| TraceControl {
            first_ray: dispatch.rays.start,
            ray_count,
            end_triangle: 0,
            resumed_slices: dispatch.resumed_slices,
            epsilon: pass.settings.epsilon,
            ..geometry.control(page)
        };
        let Step::Triangles {
            page,
            ref range,
            slice_length,
        } = dispatch.step
        else {
            let page = &geometry.pages[0];
            let mut control = without_triangles(page);
            if let Step::Analytic(spheres) = &dispatch.step {
                control.plane_count *= u32::from(spheres.end == control.sphere_count);
                (control.first_sphere, control.sphere_count) = (spheres.start, spheres.end);
            }
            return self.launch(pipeline, page, control, [columns, 1]);
        };
        let page = &geometry.pages[page];
        let control = TraceControl {
            first_triangle: range.start,
            end_triangle: range.end,
            slice_length,
            sphere_count: 0,
            plane_count: 0,
            ..without_triangles(page)
        };
        let columns = columns.div_ceil(pass.program.shape.rays_per_invocation);
        self.launch(pipeline, page, control, [columns, dispatch.slices()])
    }
}

fn pairs_of(dispatches: &[Dispatch]) -> u64 {
    dispatches.iter().map(|dispatch| dispatch.pairs).sum()
}

fn steps(geometry: &Geometry, tuning: &Tuning) -> Vec<Step> {
    let pages = geometry.pages.iter().enumerate();
    let pages = pages
        .filter(|(_, held)| !held.triangles.is_empty())
        .map(|(page, held)| Step::Triangles {
            page,
            range: 0..held.triangles.len() as u32,
            slice_length: 0,
        });
    let mut steps = Vec::from_iter(pages.chain([Step::Merge]));
    if geometry.scene.first_triangle() > 0 {
        let place = if tuning.triangles_first {
            steps.len()
        } else {
            0
        };
        steps.insert(place, Step::Analytic(0..geometry.scene.sphere_count()));
    }
    steps
}
