//! A tracer that takes instances, with a sound tree for each and one bug of its own switched on.

use glam::{BVec3, DAffine3, DVec3, Vec3};

use super::tree::{Planted, PlantedTree, bounds_of};
use crate::tracer::boxes::BoxTestName;
use crate::{Cull, Hit, InstancedMeshes, Query, Ray, Result, Scene, Settings, Timing, Tracer};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Misplaced {
    Nothing,
    BoxFromTwoCorners,
    ForgetsClosest,
    NormalisesDirection,
    ForgetsTMin,
    OneScaleForAllAxes,
    ScaleLosesSign,
    CullsInTheWorld,
    /// The tree of each mesh has this bug.
    Inside(Planted),
}
use Misplaced::*;

struct PlacedTree {
    tree: PlantedTree,
    forth: DAffine3,
    bounds: [Vec3; 2],
}

pub struct PlantedForest {
    bug: Misplaced,
    meshes: Option<InstancedMeshes>,
    placed: Vec<PlacedTree>,
}

impl PlantedForest {
    pub fn new(bug: Misplaced) -> Self {
        Self {
            bug,
            meshes: None,
            placed: Vec::new(),
        }
    }

    fn moved_back(&self, forth: DAffine3, ray: &Ray) -> Ray {
        let (scale, turn, step) = forth.to_scale_rotation_translation();
        let back = match self.bug {
            OneScaleForAllAxes => DAffine3::from_scale_rotation_translation(
                scale.signum() * scale.x.abs(),
                turn,
                step,
            ),
            ScaleLosesSign => DAffine3::from_scale_rotation_translation(scale.abs(), turn, step),
            _ => forth,
        }
        .inverse();
        let mut direction = back.transform_vector3(ray.direction.into());
        if self.bug == NormalisesDirection && forth != DAffine3::IDENTITY {
            direction = direction.normalize();
        }
        Ray::rounding(back.transform_point3(ray.origin.into()), direction).within(
            if self.bug == ForgetsTMin {
                0.0
            } else {
                ray.t_min
            },
            ray.t_max,
        )
    }

    fn search(&self, mut ray: Ray, settings: &Settings) -> Result<Hit> {
        let mut best = Hit::MISS;
        for (
            number,
            PlacedTree {
                tree,
                forth,
                bounds,
            },
        ) in (0..).zip(&self.placed)
        {
            let mut local = ray;
            if *forth != DAffine3::IDENTITY {
                local = self.moved_back(*forth, &ray);
            }
            let hit = tree.search(&local, settings);
            if hit.found() && BoxTestName::Robust.meets(&ray, *bounds) {
                best = self.meshes.as_ref().unwrap().scene_hit(number, hit)?;
                ray.t_max = if self.bug == ForgetsClosest {
                    ray.t_max
                } else {
                    hit.t
                };
            }
        }
        Ok(best)
    }
}

impl Tracer for PlantedForest {
    fn name(&self) -> String {
        format!("{:?}", self.bug)
    }

    fn takes_instances(&self) -> bool {
        true
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        let meshes = self.meshes.insert(scene.instanced());
        self.placed.clear();
        for instance in meshes.instances() {
            let mesh =
                Scene::from_triangles(meshes.positions(), &meshes.faces()[instance.faces()])?;
            let mut tree = match self.bug {
                Inside(bug) => PlantedTree::new(bug),
                _ => PlantedTree::default(),
            };
            tree.prepare(&mesh)?;
            let forth = instance.transform();
            let corner = |bits: u8| {
                let is_high = BVec3::from([1, 2, 4].map(|bit| bits & bit != 0));
                forth
                    .transform_point3(DVec3::select(is_high, mesh.bounds[1], mesh.bounds[0]))
                    .as_vec3()
            };
            let bounds = bounds_of(
                (0..8)
                    .step_by(if self.bug == BoxFromTwoCorners { 7 } else { 1 })
                    .map(corner),
            );
            self.placed.push(PlacedTree {
                tree,
                forth,
                bounds,
            });
        }
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let is_mirrored = self.meshes.as_ref().unwrap().instances()[0].is_mirrored();
        let culls_fronts =
            self.bug == CullsInTheWorld && is_mirrored && settings.cull == Cull::Back;
        let unculled = Settings {
            query: Query::Closest,
            cull: Cull::None,
            ..settings.clone()
        };
        for (&ray, hit) in rays.iter().zip(hits) {
            *hit = self.search(ray, settings)?;
            if culls_fronts {
                *hit = if hit.found() {
                    Hit::MISS
                } else {
                    self.search(ray, &unculled)?
                };
            }
        }
        Ok(Timing::ZERO)
    }
}
