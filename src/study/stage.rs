//! Builds scenes and their truth, keeping the last of each, since neighbouring rows share them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Result;
use crate::device::Device;
use crate::plan::groups::{Group, SceneSpec};
use crate::rays::RayStream;
use crate::scene::{Design, SceneSource};
use crate::tracer::Tracer;
use crate::truth::Truth;

/// Opens a device, and passes on what `auto` has to say.
pub fn open_device(choice: &str) -> Result<Device> {
    let device = Device::open(choice)?;
    if let Some(notice) = device.notice() {
        eprintln!("{notice}");
    }
    Ok(device)
}

#[derive(Default)]
pub struct Stage {
    design: Option<((SceneSource, Option<u64>), Design)>,
    truth: Option<(SceneSpec, Arc<Truth>)>,
    /// How long the last truth took to build.
    pub build_time: Duration,
}

impl Stage {
    pub fn design(&mut self, source: &SceneSource, triangles: u64) -> Result<&Design> {
        let key = (source.clone(), source.count(triangles));
        // The old one goes before the new one is made, so that memory never holds both.
        let design = match self.design.take().filter(|(known, _)| *known == key) {
            Some(kept) => kept,
            None => (key, source.design(triangles)?),
        };
        Ok(&self.design.insert(design).1)
    }

    pub fn truth(&mut self, spec: &SceneSpec) -> Result<Arc<Truth>> {
        self.truth = self.truth.take().filter(|(known, _)| known == spec);
        if let Some((_, truth)) = &self.truth {
            return Ok(truth.clone());
        }
        let scene = self
            .design(&spec.source, spec.triangles)?
            .place(spec.placement)?;
        let start = Instant::now();
        let truth = Arc::new(Truth::new(&scene));
        self.build_time = start.elapsed();
        Ok(self.truth.insert((spec.clone(), truth)).1.clone())
    }

    /// The truth of a scene that is now on `device`, checked by the witness.
    pub fn mount(&mut self, spec: &SceneSpec, device: &mut Device) -> Result<Arc<Truth>> {
        let truth = self.truth(spec)?;
        device.prepare(truth.scene())?;
        device.check_upload().map(|()| truth)
    }

    pub fn rays(&mut self, group: &Group) -> Result<RayStream> {
        RayStream::open(
            &group.rays,
            &*self.truth(&group.scene)?,
            group.scene.placement,
        )
    }
}
