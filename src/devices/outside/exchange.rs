//! The files that an outside program reads and writes, in a folder that lasts for one run.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::command::{OutsideCommand, Placeholder};
use crate::base::listener::Listener;
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::input::arrays;
use crate::input::hits_file::HitsFile;
use crate::input::ray_file::RayNumbers;
use crate::input::written::{write_rays, write_scene};

pub struct Exchange<'a> {
    command: &'a OutsideCommand,
    folder: TempDir,
}

impl<'a> Exchange<'a> {
    /// Writes those files that the command asks for.
    pub fn new(command: &'a OutsideCommand, scene: &Scene, rays: &[Ray]) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("raygauge-").tempdir();
        let exchange = Self {
            command,
            folder: folder.map_err(Error::writing(&std::env::temp_dir()))?,
        };
        if command.has(Placeholder::Scene) {
            write_scene(scene, &exchange.path(Placeholder::Scene))?;
        }
        exchange.write(Placeholder::Rays, |file| write_rays(file, 0, rays))?;
        exchange.write(Placeholder::VertexArray, |file| {
            arrays::write(file, scene.positions.iter().map(|point| point.to_array()))
        })?;
        exchange.write(Placeholder::FaceArray, |file| {
            arrays::write(file, scene.indices().into_iter())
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

    pub fn read_hits(
        &self,
        scene: &Scene,
        rays: usize,
        query: Query,
        listener: &Listener,
    ) -> Result<Vec<Hit>> {
        let primitives = scene.primitive_count().into();
        if self.command.has(Placeholder::HitArray) {
            let path = self.written(Placeholder::HitArray)?;
            let hits = arrays::read_hits(&path, rays, primitives);
            let hits = hits.map_err(|cause| Error::in_file(&path, cause))?;
            return Ok(hits.into_iter().map(Hit::from).collect());
        }
        let numbers = RayNumbers {
            count: rays as u64,
            labels: Vec::new(),
        };
        let file = HitsFile::read(
            &self.written(Placeholder::Hits)?,
            &numbers,
            primitives,
            query,
            listener,
        )?;
        Ok(file.rows.iter().map(|row| row.hit.into()).collect())
    }

    /// `text` with the files' bare names, since their folder is gone by the time anyone reads it.
    pub fn without_folder(&self, text: &str) -> String {
        text.replace(&self.folder().join("").display().to_string(), "")
    }
}
