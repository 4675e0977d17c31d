//! The values of every axis of one sweep.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::{Value, json};

use super::values::{checked, counts, numbers, positive, threshold};
use crate::device::AUTO;
use crate::kernels::Kernel;
use crate::limits::{MAX_RAYS, MAX_ROWS, MAX_TRIANGLES};
use crate::rays::RaySource;
use crate::scene::SceneSource;
use crate::text_input::Parsed;
use crate::words::{Arithmetic, Cull, Loop, Query, vocabulary};
use crate::{Error, Result};

vocabulary! {
    /// Something that a study varies, named as its column is.
    Axis as "axis" {
        Scene = "scene",
        Triangles = "triangles",
        Rays = "rays",
        RayCount = "ray_count",
        Seed = "seed",
        Scale = "scale",
        Offset = "offset",
        DirectionLength = "direction_length",
        Query = "query",
        Cull = "cull",
        Epsilon = "epsilon",
        Kernel = "kernel",
        Loop = "loop",
        Arithmetic = "arithmetic",
        Device = "device",
    }
}

impl Axis {
    pub fn flag(self) -> String {
        format!("--{}", self.word().replace('_', "-"))
    }
}

/// Each axis has at least one value, and none twice.
#[derive(Debug, Clone, PartialEq)]
pub struct Axes {
    pub scene: Vec<SceneSource>,
    pub triangles: Vec<u64>,
    pub rays: Vec<RaySource>,
    pub ray_count: Vec<u64>,
    pub seed: Vec<u64>,
    pub scale: Vec<f64>,
    pub offset: Vec<f64>,
    pub direction_length: Vec<f64>,
    pub query: Vec<Query>,
    pub cull: Vec<Cull>,
    pub epsilon: Vec<f64>,
    pub kernel: Vec<Kernel>,
    pub schedule: Vec<Loop>,
    pub arithmetic: Vec<Arithmetic>,
    pub device: Vec<String>,
}

impl Default for Axes {
    fn default() -> Self {
        Self {
            scene: vec![SceneSource::default()],
            triangles: vec![1280],
            rays: vec![RaySource::default()],
            ray_count: vec![64 << 10],
            seed: vec![0],
            scale: vec![1.0],
            offset: vec![0.0],
            direction_length: vec![1.0],
            query: vec![Query::Closest],
            cull: vec![Cull::None],
            epsilon: vec![1e-7],
            kernel: vec![Kernel::default()],
            schedule: vec![Loop::Tuned],
            arithmetic: vec![Arithmetic::Native],
            device: vec![AUTO.into()],
        }
    }
}

/// The items of a comma-separated list, unless all of it names a file in `folder`.
pub fn split<'a>(list: &'a str, folder: &Path) -> Vec<&'a str> {
    if folder.join(list).is_file() {
        vec![list]
    } else {
        list.split(',').collect()
    }
}

fn gather<T: PartialEq>(items: &[&str], parse: impl Fn(&str) -> Parsed<Vec<T>>) -> Parsed<Vec<T>> {
    let mut values = Vec::new();
    for item in items.iter().map(|item| item.trim()) {
        if item.is_empty() {
            return Err("a value is empty; is there a comma too many?".into());
        }
        for value in parse(item)? {
            // Only a range is long, and its repeats are neighbours.
            if !values.iter().rev().take(1000).any(|known| *known == value) {
                values.push(value);
            }
        }
        if values.len() > MAX_ROWS {
            return Err(format!(
                "there are more values than the limit of {MAX_ROWS} rows"
            ));
        }
    }
    if values.is_empty() {
        Err("it needs at least one value".into())
    } else {
        Ok(values)
    }
}

fn one<T, E: Display>(parsed: std::result::Result<T, E>) -> Parsed<Vec<T>> {
    parsed
        .map(|value| vec![value])
        .map_err(|cause| cause.to_string())
}

fn words<T: FromStr<Err = Error> + PartialEq>(items: &[&str]) -> Parsed<Vec<T>> {
    gather(items, |item| one(item.parse()))
}

impl Axes {
    /// Replaces an axis's values. Paths are relative to `folder`.
    pub fn set(&mut self, axis: Axis, items: &[&str], folder: &Path) -> Parsed<()> {
        let seed = |item: &str| {
            one(item
                .parse()
                .map_err(|_| format!("`{item}` is not a whole number from 0")))
        };
        match axis {
            Axis::Scene => {
                self.scene = gather(items, |item| one(SceneSource::parse(item, folder)))?
            }
            Axis::Triangles => self.triangles = gather(items, |item| counts(item, MAX_TRIANGLES))?,
            Axis::Rays => self.rays = gather(items, |item| one(RaySource::parse(item, folder)))?,
            Axis::RayCount => self.ray_count = gather(items, |item| counts(item, MAX_RAYS))?,
            Axis::Seed => self.seed = gather(items, seed)?,
            Axis::Scale => self.scale = gather(items, |item| checked(item, positive))?,
            Axis::Offset => self.offset = gather(items, numbers)?,
            Axis::DirectionLength => {
                self.direction_length = gather(items, |item| checked(item, positive))?
            }
            Axis::Query => self.query = words(items)?,
            Axis::Cull => self.cull = words(items)?,
            Axis::Epsilon => self.epsilon = gather(items, |item| checked(item, threshold))?,
            Axis::Kernel => self.kernel = gather(items, |item| one(Kernel::parse(item, folder)))?,
            Axis::Loop => self.schedule = words(items)?,
            Axis::Arithmetic => self.arithmetic = words(items)?,
            Axis::Device => self.device = gather(items, |item| Ok(vec![item.to_owned()]))?,
        }
        Ok(())
    }

    /// The same from a list as it is typed after the axis's flag.
    pub fn set_typed(&mut self, axis: Axis, list: &str) -> Result<()> {
        self.set(axis, &split(list, "".as_ref()), "".as_ref())
            .map_err(|cause| Error::Input(format!("{}: {cause}", axis.flag())))
    }

    /// An axis's values for the manifest. Files go by name, since their content is hashed.
    pub fn values(&self, axis: Axis) -> Value {
        match axis {
            Axis::Scene => self.scene.iter().map(SceneSource::label).collect(),
            Axis::Triangles => json!(self.triangles),
            Axis::Rays => self.rays.iter().map(RaySource::label).collect(),
            Axis::RayCount => json!(self.ray_count),
            Axis::Seed => json!(self.seed),
            Axis::Scale => json!(self.scale),
            Axis::Offset => json!(self.offset),
            Axis::DirectionLength => json!(self.direction_length),
            Axis::Query => json!(self.query),
            Axis::Cull => json!(self.cull),
            Axis::Epsilon => json!(self.epsilon),
            Axis::Kernel => self.kernel.iter().map(Kernel::to_string).collect(),
            Axis::Loop => json!(self.schedule),
            Axis::Arithmetic => json!(self.arithmetic),
            Axis::Device => json!(self.device),
        }
    }

    /// The first value of each axis.
    pub fn first(&self) -> Self {
        fn first<T: Clone>(values: &[T]) -> Vec<T> {
            values[..1].to_vec()
        }
        Self {
            scene: first(&self.scene),
            triangles: first(&self.triangles),
            rays: first(&self.rays),
            ray_count: first(&self.ray_count),
            seed: first(&self.seed),
            scale: first(&self.scale),
            offset: first(&self.offset),
            direction_length: first(&self.direction_length),
            query: first(&self.query),
            cull: first(&self.cull),
            epsilon: first(&self.epsilon),
            kernel: first(&self.kernel),
            schedule: first(&self.schedule),
            arithmetic: first(&self.arithmetic),
            device: first(&self.device),
        }
    }

    pub fn count(&self, axis: Axis) -> usize {
        self.values(axis).as_array().map_or(1, Vec::len)
    }

    /// Refuses several values on any axis but those that `command` can vary.
    pub fn allow_lists_only_in(&self, allowed: &[Axis], command: &str) -> Result<()> {
        match Axis::ALL
            .iter()
            .find(|axis| self.count(**axis) > 1 && !allowed.contains(axis))
        {
            Some(axis) => Err(Error::Input(format!(
                "`{command}` takes one value for {}; `sweep` takes several",
                axis.flag()
            ))),
            None => Ok(()),
        }
    }

    /// Meshes, ray files and shaders.
    pub fn files(&self) -> Vec<PathBuf> {
        let scenes = self.scene.iter().map(SceneSource::path);
        let rays = self.rays.iter().map(RaySource::path);
        scenes
            .chain(rays)
            .chain(self.kernel.iter().map(Kernel::path))
            .flatten()
            .map(Path::to_owned)
            .collect()
    }
}
