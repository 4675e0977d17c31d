//! A reproducer as files, for `grade` and `explain --save`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};
use crate::geometry::scene::SceneSource;
use crate::grade::reproducer::Reproducer;
use crate::input::written::{gltf_text, hits_text, write_rays, write_scene};
use crate::plan::axes::{Axis, Configuration};
use crate::plan::axis::Level;
use crate::system::files::{shell_command, write_bytes, write_whole};

pub const JUDGE: &str = "judge";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReproducerFiles {
    pub scene: PathBuf,
    pub rays: PathBuf,
    /// The answers that the tracer gave, unless it failed.
    pub hits: Option<PathBuf>,
    /// Gives the tracer these files again, or judges its answers. It is empty if neither can be done.
    pub command: String,
}

impl ReproducerFiles {
    /// Where `reproducer` is to be saved as `stem`, and how `raygauge` with these `words` and a tracer
    /// of these `values` is given it again. `judge` is given the answers instead.
    pub fn new(
        reproducer: &Reproducer,
        stem: &Path,
        words: &str,
        values: &Configuration,
    ) -> Result<Self> {
        let has_spheres = reproducer.scene.has_only_spheres();
        let mut files = Self {
            scene: stem.with_added_extension(match reproducer.scene.instanced {
                Some(_) => "gltf",
                None if has_spheres => "spheres.csv",
                None => "obj",
            }),
            rays: stem.with_added_extension("csv"),
            hits: reproducer
                .hits
                .as_ref()
                .map(|_| stem.with_added_extension("hits.csv")),
            command: String::new(),
        };
        let mut command = vec!["raygauge".into()];
        command.extend(words.split(' ').map(String::from));
        command.extend([Axis::Scene.flag(), files.scene.display().to_string()]);
        command.extend([Axis::Rays.flag(), files.rays.display().to_string()]);
        let mut last = Level::Method;
        if let Some(hits) = files.hits.as_ref().filter(|_| words == JUDGE) {
            command.extend(["--hits".into(), hits.display().to_string()]);
            last = Level::Question;
        }
        let values = Configuration {
            query: reproducer.query,
            cull: reproducer.cull,
            scene: SceneSource::File(files.scene.clone()),
            sphere_test: if has_spheres {
                values.sphere_test.clone()
            } else {
                Default::default()
            },
            ..values.clone()
        };
        command.extend(values.flags_of(Level::Question..=last));
        if words != JUDGE || files.hits.is_some() {
            files.command = shell_command(&command)?;
        }
        Ok(files)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.scene, &self.rays].into_iter().chain(&self.hits)
    }

    pub fn save(&self, reproducer: &Reproducer) -> Result<()> {
        match &reproducer.scene.instanced {
            Some(meshes) => write_bytes(&self.scene, gltf_text(meshes).as_bytes())?,
            None => write_scene(&reproducer.scene, &self.scene)?,
        }
        write_whole(&self.rays, |file| {
            write_rays(file, 0, &reproducer.rays).map_err(Error::writing(&self.rays))
        })?;
        let hits = reproducer.hits.as_ref().zip(self.hits.as_ref());
        hits.map_or(Ok(()), |(hits, path)| {
            let hits = Vec::from_iter(
                hits.iter()
                    .map(|&hit| reproducer.scene.reorder_weights(hit)),
            );
            write_bytes(path, hits_text(&hits, reproducer.query).as_bytes())
        })
    }
}
