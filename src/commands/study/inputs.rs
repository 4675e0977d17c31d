//! Reads every input file once before a run: to refuse a bad one early, count it and hash it.

use std::collections::HashMap;

use std::path::{Path, PathBuf};

use crate::base::numbers::counted;
use crate::base::words::file_label;
use crate::base::{Error, Result};
use crate::devices::compute::check_kernel;
use crate::geometry::scene::SceneSource;
use crate::input::mesh;
use crate::input::ray_file::RayFile;
use crate::plan::axes::Axes;
use crate::system::files::{InputFile, hash_file};
use crate::system::memory;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::Workload;

#[derive(Default)]
pub struct Inputs {
    pub files: Vec<InputFile>,
    /// The triangles of each mesh and the rays of each ray file.
    counts: HashMap<PathBuf, u64>,
    mesh_bytes: HashMap<PathBuf, u64>,
}

impl Inputs {
    pub fn read(all: &[&Axes], scenes: &mut SceneCache) -> Result<Self> {
        let listener = &scenes.listener.clone();
        let mut inputs = Self::default();
        let mut paths = Vec::new();
        for path in all.iter().flat_map(|axes| axes.files()) {
            match paths
                .iter()
                .find(|known: &&PathBuf| file_label(known) == file_label(&path))
            {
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
        for kernel in all
            .iter()
            .flat_map(|axes| &axes.kernel)
            .filter(|kernel| kernel.path().is_some())
        {
            check_kernel(kernel)?;
            paths.extend(kernel.included_paths());
        }
        for path in all
            .iter()
            .flat_map(|axes| &axes.rays)
            .filter_map(|rays| rays.path())
        {
            inputs.count(path, || Ok(RayFile::numbers(path, listener)?.count))?;
        }
        let mut mesh_bytes = HashMap::new();
        // Backwards, so that the cache is left holding the mesh that the run needs first.
        for source in all.iter().flat_map(|axes| &axes.scene).rev() {
            let SceneSource::File(path) = source else {
                continue;
            };
            inputs.count(path, || {
                let design = scenes.design(source, 0)?;
                mesh_bytes.insert(path.clone(), memory::mesh_bytes(&design.mesh));
                if let degenerate @ 1.. = design.degenerate() {
                    let found = counted(degenerate, "degenerate triangle");
                    listener.note(format!(
                        "{} has {found}, kept but never truly hit; `inspect` lists them.",
                        path.display()
                    ));
                }
                let triangles = design.mesh.triangles.len() as u64;
                paths.extend(mesh::companion_files(path)?);
                Ok(triangles)
            })?;
        }
        for path in paths {
            inputs.files.push(InputFile::of(&path)?);
        }
        Ok(Self {
            mesh_bytes,
            ..inputs
        })
    }

    fn count(&mut self, path: &Path, count: impl FnOnce() -> Result<u64>) -> Result<()> {
        if !self.counts.contains_key(path) {
            self.counts.insert(path.to_owned(), count()?);
        }
        Ok(())
    }

    pub fn scene_bytes(&self, Workload { scene, .. }: &Workload) -> u64 {
        let of_file = || self.mesh_bytes.get(scene.source.path()?).copied();
        scene
            .source
            .bytes(scene.triangles)
            .or_else(of_file)
            .unwrap_or_default()
    }

    /// The triangles and the rays that a workload really has.
    pub fn size(&self, Workload { scene, rays, .. }: &Workload) -> (u64, u64) {
        let in_file = |path: Option<&Path>| self.counts.get(path?).copied();
        let triangles = in_file(scene.source.path()).or(scene.source.count(scene.triangles));
        (
            triangles.unwrap_or_default(),
            in_file(rays.source.path()).unwrap_or(rays.count),
        )
    }
}
