//! Reads every input file once before a run: to refuse a bad one early, count it and hash it.

use std::collections::HashMap;

use std::path::PathBuf;

use crate::base::numbers::counted;
use crate::base::source::InputFile;
use crate::base::words::file_label;
use crate::base::{Error, Result};
use crate::input::mesh;
use crate::plan::axes::Axes;
use crate::rays::RaySpec;
use crate::system::files::hash_file;
use crate::system::memory;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::Workload;
use crate::workload::stream::ray_numbers;

#[derive(Default)]
pub struct Inputs {
    pub files: Vec<InputFile>,
    /// The triangles of each mesh and the rays of each ray file.
    counts: HashMap<String, u64>,
    mesh_bytes: HashMap<String, u64>,
}

impl Inputs {
    pub fn read(all: &[&Axes], scenes: &mut SceneCache) -> Result<Self> {
        let listener = &scenes.listener.clone();
        let mut inputs = Self::default();
        let mut paths = Vec::new();
        for path in all.iter().flat_map(|axes| axes.files()) {
            let is_namesake = |known: &&PathBuf| file_label(known) == file_label(&path);
            match paths.iter().find(is_namesake) {
                None => paths.push(path),
                Some(known) if hash_file(known)? == hash_file(&path)? => {}
                Some(known) => {
                    let cause = format!(
                        "rows name a file without its folder, and {} has the same name; rename one",
                        known.display()
                    );
                    return Err(Error::in_file(&path, cause));
                }
            }
        }
        for user in all.iter().flat_map(|axes| axes.users_glsl()) {
            user.check()?;
            paths.extend(user.included_paths());
        }
        for source in all.iter().flat_map(|axes| &axes.rays) {
            if !source.is_generated() && !inputs.counts.contains_key(&source.argument()) {
                let count = ray_numbers(&RaySpec::new(source.clone(), 0, 0), listener)?.count;
                inputs.counts.insert(source.argument(), count);
                inputs.files.extend_from_slice(source.held_inputs());
            }
        }
        // Backwards, so that the cache is left holding the mesh that the run needs first.
        for source in all.iter().flat_map(|axes| &axes.scene).rev() {
            let name = source.argument();
            if source.is_generated() || inputs.counts.contains_key(&name) {
                continue;
            }
            let design = scenes.design(source, 0)?;
            inputs.counts.insert(name.clone(), design.size());
            inputs
                .mesh_bytes
                .insert(name.clone(), memory::design_bytes(design));
            if let degenerate @ 1.. = design.degenerate() {
                let found = counted(degenerate, "degenerate triangle");
                listener.note(format!(
                    "{name} has {found}, kept but never truly hit; `inspect` lists them."
                ));
            }
            inputs.files.extend_from_slice(source.held_inputs());
            if let Some(path) = source.path() {
                paths.extend(mesh::companion_files(path)?);
            }
        }
        for path in paths {
            inputs.files.push(InputFile::of(&path)?);
        }
        Ok(inputs)
    }

    pub fn scene_bytes(&self, Workload { scene, .. }: &Workload) -> u64 {
        let of_file = || self.mesh_bytes.get(&scene.source.argument()).copied();
        scene
            .source
            .bytes(scene.triangles)
            .or_else(of_file)
            .unwrap_or_default()
    }

    /// The triangles and the rays that a workload really has.
    pub fn size(&self, Workload { scene, rays, .. }: &Workload) -> (u64, u64) {
        let in_file = |name: String| self.counts.get(&name).copied();
        let triangles = in_file(scene.source.argument()).or(scene.source.count(scene.triangles));
        (
            triangles.unwrap_or_default(),
            in_file(rays.source.argument()).unwrap_or(rays.count),
        )
    }
}
