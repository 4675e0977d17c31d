//! Bugs that people really write into trees. `tests/commands/grade.rs` plants those of kernels.

use glam::{DVec3, Vec3};

use super::battery::BATTERY;
use super::outcome::CheckStatus;
use super::*;
use crate::base::Error;
use crate::geometry::scene::widen;
use crate::judge::truth::Truth;
use crate::judge::verdict::RayChunk;
use crate::{Cull, Hit, Query, Ray, Scene, Settings, Timing, Tracer};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Planted {
    Nothing,
    NeverSwapsSides,
    NegativeZeroIsPositive,
    NanIsAMiss,
    EntryBeforeExit,
    RejectsNegativeEntry,
    NoAllowanceForRounding,
    BoxLacksThirdVertex,
    DropsLastTriangle,
    StopsAtFirstHit,
    ShallowStack,
    NumbersAsSorted,
    SixteenBitNumbers,
    FiltersTMinLate,
    ShadowsHaveNoEnd,
    TenThousandIsInfinity,
    WeightsOfLastTested,
    NanWeightsAlongAnAxis,
    NoWeightsWhenCulling,
    SixDecimals,
    CrashesWithoutArea,
}

struct TreeNode {
    bounds: [Vec3; 2],
    /// Its places among the sorted triangles.
    range: [usize; 2],
    children: Option<[usize; 2]>,
}

/// A median-split tree over a triangle test in f64.
struct PlantedTree {
    bug: Planted,
    triangles: Vec<(u32, [Vec3; 3])>,
    nodes: Vec<TreeNode>,
}

impl PlantedTree {
    fn build(&mut self, [start, end]: [usize; 2]) -> usize {
        let used = if self.bug == Planted::BoxLacksThirdVertex {
            2
        } else {
            3
        };
        let own = &mut self.triangles[start..end];
        let corners = own.iter().flat_map(|triangle| &triangle.1[..used]);
        let bounds = corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], &corner| {
            [low.min(corner), high.max(corner)]
        });
        let axis = (bounds[1] - bounds[0]).max_position();
        own.sort_by(|a, b| a.1[0][axis].total_cmp(&b.1[0][axis]));
        let middle = (start + end) / 2;
        let halves = [[start, middle], [middle, end]];
        let children = (end - start > 1).then(|| halves.map(|half| self.build(half)));
        self.nodes.push(TreeNode {
            bounds,
            range: [start, end],
            children,
        });
        self.nodes.len() - 1
    }

    fn meets_box(&self, ray: &Ray, bounds: [Vec3; 2]) -> bool {
        let [mut entry, mut exit] = [f32::MIN, ray.t_max];
        for (axis, direction) in ray.direction().into_iter().enumerate() {
            let near_side = usize::from(match self.bug {
                Planted::NeverSwapsSides => false,
                Planted::NegativeZeroIsPositive => direction < 0.0,
                _ => direction.is_sign_negative(),
            });
            let at = |side: usize| (bounds[side][axis] - ray.origin[axis]) * (1.0 / direction);
            let [near, far] = [at(near_side), at(1 - near_side)];
            if self.bug == Planted::NanIsAMiss && (near + far).is_nan() && near != -far {
                return false;
            }
            [entry, exit] = [entry.max(near), exit.min(far)];
        }
        let allowed = exit + exit.abs() * 4.0 * f32::EPSILON;
        exit >= ray.t_min
            && match self.bug {
                Planted::EntryBeforeExit => entry < exit,
                Planted::RejectsNegativeEntry => entry >= 0.0 && entry <= allowed,
                Planted::NoAllowanceForRounding => entry <= exit,
                _ => entry <= allowed,
            }
    }

    fn meet(&self, ray: &Ray, place: usize, cull: Cull) -> Option<Hit> {
        let (number, corners) = self.triangles[place];
        let [a, b, c] = widen(corners).map(|corner| corner - DVec3::from(ray.origin));
        let normal = (b - a).cross(c - a);
        let det = -DVec3::from(ray.direction).dot(normal);
        let weight =
            |from: DVec3, to: DVec3| DVec3::from(ray.direction).dot(to.cross(from - to)) / det;
        let [w, u, v] = [weight(b, c), weight(c, a), weight(a, b)];
        let t = (-a.dot(normal) / det) as f32;
        let is_hit = det != 0.0
            && (cull == Cull::None || det > 0.0)
            && w.min(u).min(v) >= -1e-12
            && (ray.t_min..=ray.t_max).contains(&t);
        let number = match self.bug {
            Planted::NumbersAsSorted => place as u32,
            Planted::SixteenBitNumbers => number & 0xffff,
            _ => number,
        };
        is_hit.then(|| Hit::new(number, t, u as f32, v as f32))
    }

    fn search(&self, asked: &Ray, settings: &Settings) -> Hit {
        let mut ray = *asked;
        match (self.bug, settings.query) {
            (Planted::FiltersTMinLate, _) => ray.t_min = 0.0,
            (Planted::ShadowsHaveNoEnd, Query::Shadow) => ray.t_max = f32::MAX,
            (Planted::TenThousandIsInfinity, _) => ray.t_max = ray.t_max.min(1e4),
            _ => {}
        }
        let deepest = if self.bug == Planted::ShallowStack {
            14
        } else {
            64
        };
        let mut best = Hit::MISS;
        let mut stack = vec![(self.nodes.len() - 1, 0)];
        while let Some((index, depth)) = stack.pop() {
            let node = &self.nodes[index];
            if depth > deepest || !self.meets_box(&ray, node.bounds) {
                continue;
            }
            if let Some(children) = node.children {
                stack.extend(children.map(|child| (child, depth + 1)));
            } else if let Some(hit) = self.meet(&ray, node.range[0], settings.cull) {
                best = hit;
                ray.t_max = hit.t;
                if self.bug == Planted::StopsAtFirstHit || settings.query == Query::Shadow {
                    break;
                }
            } else if self.bug == Planted::WeightsOfLastTested
                && let Some(farther) = self.meet(asked, node.range[0], settings.cull)
            {
                [best.u, best.v] = [farther.u, farther.v];
            }
        }
        if self.bug == Planted::NanWeightsAlongAnAxis && ray.direction.x == 0.0 {
            best.u = f32::NAN;
        }
        if self.bug == Planted::NoWeightsWhenCulling && settings.cull == Cull::Back {
            [best.u, best.v] = [0.0; 2];
        }
        if self.bug == Planted::SixDecimals {
            best.t = format!("{:.6}", best.t).parse().unwrap();
        }
        match settings.query {
            _ if !best.found() || best.t < asked.t_min => Hit::MISS,
            Query::Shadow => Hit::BLOCKED,
            Query::Closest => best,
        }
    }
}

impl Tracer for PlantedTree {
    fn name(&self) -> String {
        format!("{:?}", self.bug)
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        if self.bug == Planted::CrashesWithoutArea && scene.degenerate > 0 {
            return Err(Error::Failed("a normal is NaN".into()));
        }
        let widened = |(number, corners): (u32, [[f32; 3]; 3])| (number, corners.map(Vec3::from));
        self.triangles = scene.triangles().map(widened).collect();
        self.nodes.clear();
        let dropped = usize::from(self.bug == Planted::DropsLastTriangle);
        self.build([0, (self.triangles.len() - dropped).max(1)]);
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        Ok(Timing::of(|| {
            for (ray, hit) in rays.iter().zip(hits) {
                *hit = self.search(ray, settings);
            }
        }))
    }
}

fn graded(bug: Planted) -> Grade {
    let mut tree = PlantedTree {
        bug,
        triangles: Vec::new(),
        nodes: Vec::new(),
    };
    grade(&mut tree).unwrap()
}

#[test]
fn a_sound_tree_passes_checks_that_could_all_have_failed() {
    let grade = graded(Planted::Nothing);
    for check in &grade.checks {
        assert!(check.passed && check.ray_count > Some(900), "{check:?}");
        let expects_misses = ["misses", "behind-origin", "coplanar"].contains(&check.name);
        assert_eq!(check.true_hits < Some(400), expects_misses, "{check:?}");
    }
    for check in BATTERY {
        let truth = Truth::new(&(check.scene)().unwrap());
        let rays = check.rays(&truth, |_| true).unwrap();
        let chunk = RayChunk::new(&truth, rays, check.query, check.cull);
        assert_eq!(chunk.coarse_hits, 0, "{}", check.name);
    }
}

#[test]
fn the_first_check_that_a_planted_bug_fails_names_it() {
    use Planted::*;
    let mut wrong = Vec::new();
    for (bug, check, name) in [
        (NeverSwapsSides, "front-faces", "negative-direction"),
        (NegativeZeroIsPositive, "negative-zero", "negative-zero"),
        (NanIsAMiss, "box-planes", "zero-times-infinity"),
        (EntryBeforeExit, "flat-boxes", "flat-box"),
        (RejectsNegativeEntry, "inside-boxes", "origin-in-box"),
        (NoAllowanceForRounding, "vertices", "not-watertight"),
        (BoxLacksThirdVertex, "front-faces", "loses-hits"),
        (DropsLastTriangle, "front-faces", "drops-triangles"),
        (StopsAtFirstHit, "closest", "not-closest"),
        (ShallowStack, "many-triangles", "too-many-triangles"),
        (NumbersAsSorted, "front-faces", "wrong-number"),
        (SixteenBitNumbers, "many-triangles", "wrong-number"),
        (FiltersTMinLate, "t-min", "filters-t-min-late"),
        (ShadowsHaveNoEnd, "shadows", "shadows-ignore-t-max"),
        (WeightsOfLastTested, "barycentrics", "wrong-barycentrics"),
        (
            NanWeightsAlongAnAxis,
            "zero-components",
            "some-barycentrics",
        ),
        (NoWeightsWhenCulling, "culling", "some-barycentrics"),
        (SixDecimals, "tiny-scene", "too-few-digits"),
        (TenThousandIsInfinity, "large-scene", "far-limit"),
    ] {
        let grade = graded(bug);
        let failed = grade.checks.iter().filter(|check| !check.passed);
        let named = Vec::from_iter(failed.map(|check| (check.name, check.bug)));
        // A strict comparison also loses the corners of boxes, and that text names it as well.
        let is_right = |one: Option<&str>| {
            one == Some(name) || (bug, one) == (EntryBeforeExit, Some("excludes-edges"))
        };
        if named.first() != Some(&(check, Some(name))) || !named.iter().all(|one| is_right(one.1)) {
            wrong.push(format!("{bug:?}: {named:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_fault_of_the_tree_itself_keeps_its_whole_scene() {
    let triangles_saved = |bug| {
        let grade = graded(bug);
        let files = grade
            .checks
            .iter()
            .find_map(|check| check.reproducer.as_ref());
        files.unwrap().scene.triangles.len()
    };
    assert_eq!(triangles_saved(Planted::NegativeZeroIsPositive), 1);
    assert_eq!(triangles_saved(Planted::ShallowStack), 72_000);
}

#[test]
fn a_tracer_that_fails_one_check_still_gets_the_others() {
    let grade = graded(Planted::CrashesWithoutArea);
    let failed = Vec::from_iter(grade.checks.iter().filter(|check| !check.passed));
    let [only] = failed[..] else {
        panic!("{failed:?}");
    };
    assert_eq!(
        (only.name, only.status, only.faults),
        ("degenerate", CheckStatus::Failed, None)
    );
    assert!(
        only.to_string().contains("a normal is NaN")
            && only.reproducer.as_ref().unwrap().rays.len() > 900
    );
    assert!(!grade.passed());
}
