//! The files that an outside program reads and writes, in a folder that lasts for one run.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use glam::Vec3;
use tempfile::TempDir;

use super::command::{OutsideCommand, Placeholder};
use crate::base::listener::Listener;
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::{Instance, InstancedMeshes, Scene};
use crate::input::arrays;
use crate::input::hits_file::HitsFile;
use crate::input::mesh::write_obj;
use crate::input::ray_file::RayNumbers;
use crate::input::written::{write_rays, write_spheres};
use crate::system::files::scratch_folder;

pub struct Exchange<'a> {
    command: &'a OutsideCommand,
    scene: &'a Scene,
    meshes: InstancedMeshes,
    folder: TempDir,
}

impl<'a> Exchange<'a> {
    /// Writes those files that the command asks for.
    pub fn new(command: &'a OutsideCommand, scene: &'a Scene, rays: &[Ray]) -> Result<Self> {
        let exchange = Self {
            command,
            scene,
            meshes: scene.instanced(),
            folder: scratch_folder()?,
        };
        let meshes = &exchange.meshes;
        let positions = || meshes.positions().iter().copied();
        let faces = || meshes.faces().iter().copied();
        if command.has(Placeholder::Scene) {
            write_obj(
                &exchange.path(Placeholder::Scene),
                positions().map(Vec3::from),
                faces(),
            )?;
        }
        exchange.write(Placeholder::Spheres, |file| write_spheres(file, scene))?;
        exchange.write(Placeholder::SphereArray, |file| {
            arrays::write(file, Vec::from_iter(scene.spheres()).into_iter())
        })?;
        exchange.write(Placeholder::Rays, |file| write_rays(file, 0, rays))?;
        exchange.write(Placeholder::VertexArray, |file| {
            arrays::write(file, positions())
        })?;
        exchange.write(Placeholder::FaceArray, |file| arrays::write(file, faces()))?;
        exchange.write(Placeholder::InstanceArray, |file| {
            arrays::write(file, meshes.instances().iter().map(Instance::as_row))
        })?;
        exchange.write(Placeholder::RayArray, |file| {
            arrays::write(file, rays.iter().map(Ray::in_file_order))
        })?;
        Ok(exchange)
    }

    fn write(
        &self,
        placeholder: Placeholder,
        content: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
    ) -> Result<()> {
        if !self.command.has(placeholder) {
            return Ok(());
        }
        let path = self.path(placeholder);
        let written = File::create(&path).map(BufWriter::new);
        written
            .and_then(|mut file| content(&mut file).and_then(|()| file.flush()))
            .map_err(Error::writing(&path))
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The file that a placeholder stands for.
    pub fn path(&self, placeholder: Placeholder) -> PathBuf {
        self.folder().join(match placeholder {
            Placeholder::Scene => "scene.obj",
            Placeholder::Spheres => "spheres.csv",
            Placeholder::Rays => "rays.csv",
            Placeholder::Hits => "hits.csv",
            Placeholder::Times => "times.json",
            array => array.word(),
        })
    }

    /// The file that the program was to write for `placeholder`.
    pub fn written(&self, placeholder: Placeholder) -> Result<PathBuf> {
        Some(self.path(placeholder))
            .filter(|path| path.is_file())
            .ok_or_else(|| Error::Failed(format!("it did not write {{{placeholder}}}")))
    }

    /// The program's answers, as hits on the scene's own triangles.
    pub fn read_hits(&self, rays: &[Ray], query: Query, listener: &Listener) -> Result<Vec<Hit>> {
        let path = self.written(match self.command.has(Placeholder::HitArray) {
            true => Placeholder::HitArray,
            false => Placeholder::Hits,
        })?;
        let numbers = RayNumbers::from_zero(rays.len() as u64);
        HitsFile::read(&path, &numbers, self.scene, query, listener)?.in_scene(&self.meshes, rays)
    }

    /// `text` with the files' bare names, since their folder is gone by the time anyone reads it.
    pub fn without_folder(&self, text: &str) -> String {
        text.replace(&self.folder().join("").display().to_string(), "")
    }
}
