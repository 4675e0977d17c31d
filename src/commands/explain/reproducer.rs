//! `explain --save`: one ray and its triangles, as files that fail in the same way.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::Vec3;

use super::{Author, Explanation};
use crate::base::files::{check_not_inputs, write_bytes};
use crate::base::words::shell_command;
use crate::base::{Error, Result};
use crate::geometry::files::{RAY_COLUMNS, hits_text, ray_cells, write_scene};
use crate::geometry::ray::WideRay;
use crate::geometry::scene::{Primitive, Scene};
use crate::judge::nearness::{BUDGET_ULPS, RayFrame};
use crate::judge::verdict::Detail;
use crate::plan::axes::{Axis, Configuration};
use crate::plan::axis::Level;

fn scene_of(triangles: &[(u32, [Vec3; 3])]) -> Result<Scene> {
    let corners = triangles
        .iter()
        .flat_map(|triangle| triangle.1.map(Into::into));
    let indices = (0..triangles.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]);
    Scene::from_triangles(&Vec::from_iter(corners), &Vec::from_iter(indices))
}

impl Explanation<'_> {
    /// Writes `name` as an OBJ file and a ray file, with a hits file for another tracer's answer.
    /// It gives the command that shows the same verdict from them.
    pub fn save(&self, name: &Path, values: &Configuration, inputs: &[PathBuf]) -> Result<String> {
        let has_own_extension = name
            .extension()
            .is_some_and(|extension| extension == "obj" || extension == "csv");
        let stem = if has_own_extension {
            name.with_extension("")
        } else {
            name.to_owned()
        };
        let [scene, rays, hits] =
            &["obj", "csv", "hits.csv"].map(|extension| stem.with_added_extension(extension));
        let hits = Some(hits).filter(|_| self.author == Author::OtherTracer);
        check_not_inputs([scene, rays].into_iter().chain(hits), inputs)?;

        let triangles = self.triangles()?;
        write_bytes(
            rays,
            format!("{RAY_COLUMNS}\n{}\n", ray_cells(&self.ray)).as_bytes(),
        )?;
        write_scene(&scene_of(&triangles)?, scene)?;

        let mut words = vec![
            "raygauge".to_owned(),
            hits.map_or("trace", |_| "judge").into(),
        ];
        words.extend([Axis::Scene.flag(), scene.display().to_string()]);
        words.extend([Axis::Rays.flag(), rays.display().to_string()]);
        if let Some(hits) = hits {
            write_bytes(hits, self.hits_file(&triangles).as_bytes())?;
            words.extend(["--hits".into(), hits.display().to_string()]);
        }
        let last = hits.map_or(Level::Method, |_| Level::Question);
        words.extend(values.flags_of(Level::Question..=last));
        shell_command(&words)
    }

    /// Only the triangles that the ray involves.
    pub fn small_scene(&self) -> Result<Scene> {
        scene_of(&self.triangles()?)
    }

    fn hits_file(&self, triangles: &[(u32, [Vec3; 3])]) -> String {
        if self.detail == Detail::Boolean {
            return format!("ray,blocked\n0,{}\n", u8::from(self.hit.found()));
        }
        let mut hit = self.hit;
        // Alone in a file, a hit that lacks the weights which its tracer owes would seem to owe none.
        if self.detail == Detail::Weights && hit.weights().is_none() {
            (hit.u, hit.v) = (f32::NAN, f32::NAN);
        }
        if let Some(place) = triangles
            .iter()
            .position(|triangle| triangle.0 == hit.primitive)
        {
            hit.primitive = place as u32;
        }
        hits_text(&[hit])
    }

    /// The triangles involved with their numbers, in the scene's order, which decides ties.
    fn triangles(&self) -> Result<Vec<(u32, [Vec3; 3])>> {
        let scene = self.truth.scene();
        if scene.unrounded.is_some() {
            let cause =
                "nothing was saved: a reproducer holds f32 values, and this tracer reads f64";
            return Err(Error::Input(cause.into()));
        }
        let mut numbers = BTreeSet::new();
        for pair in [&self.closest, &self.chosen].into_iter().flatten() {
            if pair.number < scene.first_triangle() {
                let cause = format!("nothing was saved: an OBJ file cannot hold {}", pair.name);
                return Err(Error::Input(cause));
            }
            numbers.insert(pair.number);
        }
        if numbers.is_empty() {
            return Err(Error::Input(
                "nothing was saved: the ray involves no triangle".into(),
            ));
        }
        numbers.extend(self.beside_lost_hit());
        let triangle = |number| match scene.primitive(number) {
            Primitive::Triangle(corners) => Some((number, corners)),
            _ => None,
        };
        Ok(numbers.into_iter().filter_map(triangle).collect())
    }

    /// What else blocks the nearby rays. Without it a crack would be a silhouette, and mere rounding.
    fn beside_lost_hit(&self) -> Vec<u32> {
        let Some(lost) = self.closest.as_ref().filter(|_| self.judgement.is_fault()) else {
            return Vec::new();
        };
        let t_max = self.hit.t().map_or(self.wide_ray.t_max, f64::from);
        let passed = WideRay {
            t_max,
            ..self.wide_ray
        };
        // A coarser primitive that is in the way widens the search for a nearby ray.
        let in_the_way = self.truth.hits_before(passed, None, self.settings.cull);
        let ulps = in_the_way.map(|hit| self.truth.ulp(&passed, hit.primitive));
        let radius = BUDGET_ULPS * ulps.fold(self.truth.ulp(&passed, lost.number), f64::max);
        let frame = RayFrame::of(&passed);
        let is_beside = |&number: &u32| {
            frame
                .see(&self.truth.scene().wide_primitive(number))
                .clearance(frame.depths)
                <= radius
        };
        self.truth
            .near(passed, |_| radius)
            .filter(is_beside)
            .collect()
    }
}
