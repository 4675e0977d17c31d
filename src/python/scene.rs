//! A scene that Python keeps, with its truth.

use std::sync::Arc;

use bytemuck::cast_slice;
use glam::DVec3;
use numpy::PyArray2;
use pyo3::prelude::*;

use super::arrays::{BorrowedRays, WideArray, finite_rows, hashed, in_argument, new_table};
use super::call::run;
use super::keywords::Keywords;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::source::{InputFile, Shared};
use crate::cli::flags::{AxisFlags, AxisUser, EveryAxis};
use crate::cli::unused::NoEffect;
use crate::geometry::mesh::{Instanced, Mesh};
use crate::geometry::scene::spheres::check_sphere_count;
use crate::geometry::scene::{
    Design, HELD_MESH, HELD_SPHERES, Instance, InstancedMeshes, Scene, SceneSource,
};
use crate::input::mesh::builder::{check_size, vertex_index};
use crate::judge::truth::Truth;
use crate::plan::axes::{Axes, Axis, Configuration};
use crate::system::pipes;
use crate::workload::scene_cache::SceneCache;

/// Vertices, faces and instances.
pub type MeshArrays<'py> = (
    Bound<'py, PyArray2<f32>>,
    Bound<'py, PyArray2<u32>>,
    Bound<'py, PyArray2<f64>>,
);

pub fn mesh_arrays<'py>(py: Python<'py>, meshes: &InstancedMeshes) -> PyResult<MeshArrays<'py>> {
    Ok((
        new_table(py, meshes.positions().to_vec())?,
        new_table(py, meshes.faces().to_vec())?,
        new_table(
            py,
            meshes.instances().iter().map(Instance::as_row).collect(),
        )?,
    ))
}

#[pyclass(frozen, module = "raygauge._core")]
pub struct HeldScene {
    pub source: SceneSource,
    /// As asked for, if it is generated.
    pub triangles: u64,
    pub truth: Truth,
}

impl HeldScene {
    fn new(values: Configuration, listener: &Listener) -> Result<Self> {
        Ok(Self {
            truth: SceneCache::new(listener).truth(&values.workload().scene)?,
            source: values.scene,
            triangles: values.triangles,
        })
    }

    fn held(
        label: String,
        inputs: Vec<InputFile>,
        design: Arc<Design>,
        listener: &Listener,
    ) -> Result<Self> {
        let scene = SceneSource::Held {
            label,
            inputs,
            content: Shared(design),
        };
        Self::new(
            Configuration {
                scene,
                ..Configuration::default()
            },
            listener,
        )
    }

    fn of_arrays(
        name: &str,
        arrays: &[&[u8]],
        design: Design,
        listener: &Listener,
    ) -> Result<Self> {
        let kind = if design.mesh.triangles.is_empty() {
            HELD_SPHERES
        } else {
            HELD_MESH
        };
        let label = format!("{name}{kind}");
        let inputs = hashed(&label, arrays);
        Self::held(label, inputs, design.into(), listener)
    }

    /// One that the library has made.
    pub fn of_scene(name: &str, scene: &Scene, listener: &Listener) -> Result<Self> {
        let instanced = |meshes: &InstancedMeshes| {
            Instanced::new(meshes.positions(), meshes.faces(), meshes.instances())
        };
        let faces = scene.indices();
        let mut design = Design::from(Mesh {
            positions: scene
                .positions
                .iter()
                .map(|point| point.as_dvec3())
                .collect(),
            triangles: faces.clone(),
            mirrored: scene.mirrored.to_vec(),
            instanced: scene.instanced.as_ref().map(instanced),
            ..Mesh::default()
        });
        design.analytic = scene.analytic.to_vec();
        let spheres = Vec::from_iter(scene.spheres());
        let arrays = [
            cast_slice(&scene.positions[..]),
            cast_slice(&faces),
            cast_slice(&spheres),
        ];
        Self::of_arrays(name, &arrays, design, listener)
    }

    /// The one value of each axis for this scene and these `rays`, and a cache that holds its truth.
    /// `ignores` is as for [`AxisFlags::check_used`].
    pub fn with_rays<C: AxisUser>(
        &self,
        rays: &BorrowedRays,
        (flags, command): (AxisFlags<C>, &str),
        listener: &Listener,
        ignores: fn(Axis, &Axes) -> NoEffect,
    ) -> Result<(Configuration, SceneCache)> {
        let axes = flags.over(Axes {
            scene: vec![self.source.clone()],
            triangles: vec![self.triangles],
            rays: vec![rays.source(false)?],
            ..Axes::default()
        })?;
        let values = axes.single(command)?;
        flags.check_used(&[&axes], listener, |axis| ignores(axis, &axes))?;
        let scenes = SceneCache::holding(&values.workload().scene, &self.truth, listener);
        Ok((values, scenes))
    }
}

fn instance(row: &[f64; 14]) -> Result<Instance> {
    let whole = |value: f64| match f64::from(value as u32) == value {
        true => Ok(value as u32),
        false => Err(invalid!(
            "it must begin with its first face and its number of faces, and {value} is neither"
        )),
    };
    let matrix = [2, 6, 10].map(|first| std::array::from_fn(|column| row[first + column] as f32));
    Ok(Instance::new(whole(row[0])?, whole(row[1])?, matrix))
}

#[pymethods]
impl HeldScene {
    #[staticmethod]
    fn of_mesh(
        py: Python,
        name: &str,
        vertices: WideArray,
        faces: WideArray,
        instances: Option<WideArray>,
    ) -> PyResult<Self> {
        let vertices = finite_rows::<3>("vertices", &vertices)?;
        let faces = finite_rows::<3>("faces", &faces)?;
        let instances = instances
            .as_ref()
            .map(|array| finite_rows::<14>("instances", array))
            .transpose()?;
        run(py, |caller| {
            check_size(faces.len() as u64, vertices.len() as u64)?;
            let triangle = |(row, face): (usize, &[f64; 3])| {
                let [a, b, c] = face.map(|index| {
                    vertex_index(index, vertices.len())
                        .map_err(|cause| in_argument("faces", row, cause))
                });
                Ok([a?, b?, c?])
            };
            let triangles: Vec<_> = faces
                .iter()
                .enumerate()
                .map(triangle)
                .collect::<Result<_>>()?;
            let design = match instances {
                None => Design::from(Mesh {
                    positions: vertices.iter().map(|&point| point.into()).collect(),
                    triangles,
                    ..Mesh::default()
                }),
                Some(rows) => {
                    let each = rows.iter().enumerate().map(|(at, row)| {
                        instance(row).map_err(|cause| in_argument("instances", at, cause))
                    });
                    let instances: Vec<_> = each.collect::<Result<_>>()?;
                    let placed: u64 = instances
                        .iter()
                        .map(|one| u64::from(one.face_count).min(faces.len() as u64))
                        .sum();
                    check_size(placed, placed)?;
                    let positions = Vec::from_iter(
                        vertices.iter().map(|point| point.map(|value| value as f32)),
                    );
                    Design::of_instances(&positions, &triangles, &instances)
                        .map_err(|cause| invalid!("instances: {cause}"))?
                }
            };
            let arrays = [
                cast_slice(vertices),
                cast_slice(faces),
                cast_slice(instances.unwrap_or_default()),
            ];
            Self::of_arrays(name, &arrays, design, &caller.listener)
        })
    }

    #[staticmethod]
    fn of_spheres(py: Python, name: &str, spheres: WideArray) -> PyResult<Self> {
        let spheres = finite_rows::<4>("spheres", &spheres)?;
        check_sphere_count(spheres.len() as u64)?;
        if let Some(row) = spheres.iter().position(|&[.., radius]| radius < 0.0) {
            return Err(in_argument("spheres", row, "the radius is negative").into());
        }
        let balls = spheres
            .iter()
            .map(|&[x, y, z, radius]| (DVec3::new(x, y, z), radius));
        run(py, |caller| {
            Self::of_arrays(
                name,
                &[cast_slice(spheres)],
                Design::of_spheres(balls),
                &caller.listener,
            )
        })
    }

    /// A file is read now, so that later changes to it do not reach the scene.
    #[staticmethod]
    fn load(py: Python, source: &str, keywords: Keywords) -> PyResult<Self> {
        let flags: AxisFlags<EveryAxis> =
            keywords.parse(|axis| axis == Axis::Triangles, &[], &[])?;
        run(py, move |caller| {
            let scene = vec![SceneSource::parse(source, "".as_ref())?];
            let axes = flags.over(Axes {
                scene,
                ..Axes::default()
            })?;
            flags.check_used(&[&axes], &caller.listener, |_| None)?;
            let values = axes.single("Scene.load")?;
            let Some(path) = values.scene.path() else {
                return Self::new(values, &caller.listener);
            };
            let read = || {
                let design = values.scene.design(0)?;
                let inputs = axes
                    .input_files()?
                    .iter()
                    .map(|file| InputFile::of(file))
                    .collect::<Result<_>>()?;
                Self::held(values.scene.label(), inputs, design, &caller.listener)
            };
            let scene = read();
            pipes::forget(path);
            scene
        })
    }

    #[staticmethod]
    fn of_check(py: Python, name: &str) -> PyResult<Self> {
        run(py, |caller| {
            Self::of_scene(name, &Scene::of_check(name)?, &caller.listener)
        })
    }

    fn name(&self) -> String {
        self.source.label()
    }

    /// Each mesh once if `is_instanced`, and otherwise the triangles as they are traced.
    fn meshes<'py>(&self, py: Python<'py>, is_instanced: bool) -> PyResult<MeshArrays<'py>> {
        mesh_arrays(
            py,
            &self.truth.scene().for_tracer(is_instanced)?.instanced(),
        )
    }

    fn spheres<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        new_table(py, self.truth.scene().spheres().collect())
    }
}
