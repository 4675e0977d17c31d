//! What the driver's tracer keeps on a device: its buffers, its pipelines and the scene's tree.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use crate::base::limits::{CHUNK_RAYS, LONGEST_WAIT};
use crate::base::shader::shader;
use crate::base::words::{Cull, Query, Reducer};
use crate::base::{Error, Result};
use crate::devices::compute::layout::{Capacity, POISON, RAY_AND_HIT, check_no_poison};
use crate::devices::kept::kept;
use crate::devices::pace::Pace;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::{Instance, Scene};
use crate::tracer::interface::{Settings, Timing, not_prepared};
use crate::vulkan::acceleration::AccelerationStructure;
use crate::vulkan::adapter::Adapter;
use crate::vulkan::buffer::{Buffer, Staging};
use crate::vulkan::ceiling::Ceiling;
use crate::vulkan::context::Context;
use crate::vulkan::glsl::compile_with;
use crate::vulkan::ray_pipeline::RayPipeline;

const FIRST_PACE: Pace = Pace {
    pairs: 1 << 16,
    ceiling: CHUNK_RAYS as u64,
};

pub struct BuiltTree {
    pub structure: AccelerationStructure,
    /// The second tree that crossings need, which is built when they are first asked for.
    for_counts: Option<AccelerationStructure>,
    scene: Scene,
    /// As `trace.rgen` reads them, if the scene has instances.
    starts: Option<Buffer>,
    pub build_time: Duration,
    /// A count visits every triangle on its way, so each query has its own.
    paces: HashMap<Query, Pace>,
}

pub struct TreeWorkspace {
    pub tree: Option<BuiltTree>,
    has_built: bool,
    /// The constant of each is the number of its first ray. The flag is for a scene with instances.
    pipelines: HashMap<(Query, Cull, bool), RayPipeline<u32>>,
    /// Measured when it is first needed.
    pub ceiling: Option<Ceiling>,
    /// Room on the host for the rays as they are uploaded.
    pub spare_rays: Vec<Ray>,
    staging: Staging,
    rays: Buffer,
    hits: Buffer,
    pub context: Arc<Context>,
}

/// The shaders for generation, a miss and a hit.
fn shaders(settings: &Settings, has_instances: bool) -> Result<[Vec<u32>; 3]> {
    let payload = shader!("driver/payload.glsl");
    let Reducer {
        ends_early, counts, ..
    } = settings.query.reducer();
    let prelude = format!(
        "#extension GL_EXT_ray_tracing : require
        const bool ENDS_EARLY = {ends_early}, COUNTING = {counts}, CULL_BACK = {};
        #define HAS_INSTANCES {}
        #include \"{}\"
        #include \"{}\"",
        settings.cull == Cull::Back,
        u8::from(has_instances),
        RAY_AND_HIT.name,
        payload.name
    );
    let compile = |main| compile_with(&prelude, main, &[RAY_AND_HIT, payload]);
    Ok([
        compile(shader!("driver/trace.rgen"))?,
        compile(shader!("driver/miss.rmiss"))?,
        compile(match counts {
            true => shader!("driver/count.rahit"),
            false => shader!("driver/hit.rchit"),
        })?,
    ])
}

impl TreeWorkspace {
    pub fn open(adapter: &Adapter) -> Result<Self> {
        // The device has opened without ray tracing already, so that is what it cannot do.
        let context = Context::open(adapter, LONGEST_WAIT).map_err(|cause| {
            Error::Unsupported(format!(
                "{} lists ray-tracing pipelines, but does not start with them: {cause}",
                adapter.name
            ))
        })?;
        Ok(Self {
            tree: None,
            has_built: false,
            pipelines: HashMap::new(),
            ceiling: None,
            spare_rays: Vec::new(),
            staging: Staging::new(&context, Capacity::FULL.piece_bytes())?,
            rays: Buffer::local(&context, CHUNK_RAYS * size_of::<Ray>())?,
            hits: Buffer::local(&context, CHUNK_RAYS * size_of::<Hit>())?,
            context,
        })
    }

    pub fn build(&mut self, scene: &Scene) -> Result<()> {
        let meshes = scene.instanced();
        meshes.check_invertible()?;
        let structure = AccelerationStructure::new(&mut self.staging, &meshes, false)?;
        let start = |(number, instance): (u32, &Instance)| {
            Ok(meshes.primitive(number, 0)? | u32::from(instance.is_mirrored()) << 31)
        };
        let starts: Vec<u32> = (0..)
            .zip(meshes.instances())
            .map(start)
            .collect::<Result<_>>()?;
        let starts = scene
            .instanced
            .is_some()
            .then(|| self.staging.place(&starts))
            .transpose()?;
        // A driver may compile its builder during the first build, which is no part of a build's time.
        if !std::mem::replace(&mut self.has_built, true) {
            structure.build()?;
        }
        self.tree = Some(BuiltTree {
            build_time: structure.build()?.time(),
            structure,
            starts,
            for_counts: None,
            scene: scene.clone(),
            paces: HashMap::new(),
        });
        Ok(())
    }

    /// Traces at least one ray, and at most as many as the buffers hold.
    pub fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let tree = self.tree.as_mut().ok_or_else(not_prepared)?;
        let has_instances = tree.starts.is_some();
        let counts = settings.query.reducer().counts;
        let structure = match counts {
            true => kept(&mut tree.for_counts, || {
                let structure =
                    AccelerationStructure::new(&mut self.staging, &tree.scene.instanced(), true)?;
                structure.build().map(|_| structure)
            })?,
            false => &tree.structure,
        };
        let pace = tree.paces.entry(settings.query).or_insert(FIRST_PACE);
        let pipeline = match self
            .pipelines
            .entry((settings.query, settings.cull, has_instances))
        {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(RayPipeline::new(
                &mut self.staging,
                &shaders(settings, has_instances)?,
                counts,
            )?),
        };
        let upload = Some(self.staging.upload(rays, &self.rays)?);
        self.hits.fill(0..size_of_val(hits), POISON)?;

        let mut buffers = vec![("Rays", &self.rays), ("Hits", &self.hits)];
        buffers.extend(tree.starts.as_ref().map(|starts| ("Starts", starts)));
        let mut total = Timing::ZERO;
        let mut first = 0;
        while first < rays.len() as u32 {
            let count = (rays.len() as u32 - first).min(pace.pairs as u32);
            let elapsed = pipeline.run(structure, &buffers, first, count)?;
            pace.observe(count.into(), elapsed.host);
            total = total.plus(elapsed);
            first += count;
        }

        let readback = Some(self.staging.download(&self.hits, hits)?);
        check_no_poison(hits)?;
        Ok(Timing {
            upload,
            readback,
            ..total
        })
    }
}
