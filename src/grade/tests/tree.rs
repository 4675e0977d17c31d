//! A sound tree over a triangle test in f64, with one bug switched on.

use glam::{DVec3, Vec3};

use crate::geometry::scene::widen;
use crate::tracer::boxes::box_around;
use crate::{Cull, Error, Hit, Query, Ray, Result, Scene, Settings, Timing, Tracer};

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Planted {
    #[default]
    Nothing,
    NeverSwapsSides,
    NegativeZeroIsPositive,
    ZeroIsNegative,
    NanIsAMiss,
    EntryBeforeExit,
    RejectsNegativeEntry,
    NoAllowanceForRounding,
    FusedBoxes,
    ClampLosesSign,
    BoxLacksThirdVertex,
    BoxesRoundedToNearest,
    DropsLastTriangle,
    DropsFlatTriangles,
    RootIsNeverALeaf,
    CountHasFourBits,
    DividesByThickness,
    DropsWhatItCannotSplit,
    DropsEqualCodes,
    LimitsVisits,
    PrunesByDistance,
    RejectsExitBeyondBest,
    SkipsChildAlongAnAxis,
    StopsAtFirstHit,
    /// In a tree that is split at the median, at the middle, and by surface area.
    StackOf14,
    StackOf32,
    StackOf32ByArea,
    DropsLastPacket,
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
use Planted::*;

type NumberedCorners = (u32, [Vec3; 3]);

struct TreeNode {
    bounds: [Vec3; 2],
    /// Its places among the sorted triangles.
    range: std::ops::Range<usize>,
    children: Option<[usize; 2]>,
}

#[derive(Default)]
pub struct PlantedTree {
    bug: Planted,
    triangles: Vec<NumberedCorners>,
    nodes: Vec<TreeNode>,
    pub depth: usize,
}

fn middle_of((_, corners): &NumberedCorners) -> Vec3 {
    corners.iter().sum::<Vec3>() / 3.0
}

pub fn bounds_of(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    let grow = |[low, high]: [Vec3; 2], point| [low.min(point), high.max(point)];
    points.into_iter().fold([Vec3::MAX, Vec3::MIN], grow)
}

/// The cost by surface area of the first one, the first two, and so on.
fn costs<'a>(triangles: impl Iterator<Item = &'a NumberedCorners>) -> Vec<f32> {
    let mut bounds = None;
    let cost = |(before, &(_, corners)): (usize, &NumberedCorners)| {
        let [low, high] = *bounds.insert(bounds_of(
            bounds.into_iter().flatten().chain(box_around(corners)),
        ));
        let size = high - low;
        (before + 1) as f32 * (size.x * size.y + size.y * size.z + size.z * size.x)
    };
    triangles.enumerate().map(cost).collect()
}

impl PlantedTree {
    pub fn new(bug: Planted) -> Self {
        Self {
            bug,
            ..Self::default()
        }
    }

    fn build(&mut self, mut range: std::ops::Range<usize>, depth: usize) -> usize {
        self.depth = self.depth.max(depth);
        let own = &mut self.triangles[range.clone()];
        let used = if self.bug == BoxLacksThirdVertex {
            2
        } else {
            3
        };
        let mut bounds = bounds_of(own.iter().flat_map(|triangle| &triangle.1[..used]).copied());
        if self.bug == BoxesRoundedToNearest {
            let step = (bounds[1] - bounds[0]).max_element().max(1e-9) / 256.0;
            bounds = bounds.map(|corner| (corner / step).round() * step);
        }
        let [low, high] = bounds_of(own.iter().map(middle_of));
        let axis = (high - low).max_position();
        own.sort_by(|a, b| middle_of(a)[axis].total_cmp(&middle_of(b)[axis]));
        let left = match self.bug {
            StackOf32 | DropsWhatItCannotSplit => {
                own.partition_point(|one| middle_of(one)[axis] < (low + high)[axis] / 2.0)
            }
            StackOf32ByArea if low != high => {
                let [rising, falling] = [costs(own.iter()), costs(own.iter().rev())];
                let cost = |left: &usize| rising[left - 1] + falling[own.len() - left - 1];
                (1..own.len())
                    .min_by(|a, b| cost(a).total_cmp(&cost(b)))
                    .unwrap_or(0)
            }
            _ => own.len() / 2,
        };
        let gives_up = self.bug == DropsWhatItCannotSplit && left == 0;
        let middle = range.start + if left == 0 { own.len() / 2 } else { left };
        let largest_leaf = if self.bug == CountHasFourBits { 16 } else { 1 };
        let halves = [range.start..middle, middle..range.end];
        let children = (range.len() > largest_leaf && !gives_up)
            .then(|| halves.map(|half| self.build(half, depth + 1)));
        // This bug is to show only in the root, since halving other scenes can give 16 too.
        if gives_up || (self.bug == CountHasFourBits && depth == 0) {
            range.end = range.start + range.len() % 16;
        }
        self.nodes.push(TreeNode {
            bounds,
            range,
            children,
        });
        self.nodes.len() - 1
    }

    /// Keeps one triangle for each cell of a grid over the scene, as a map from Morton codes would.
    fn drop_equal_codes(&mut self, cells: f32) {
        let [low, high] = bounds_of(self.triangles.iter().flat_map(|triangle| triangle.1));
        let size = (high - low).max(Vec3::splat(if self.bug == DividesByThickness {
            0.0
        } else {
            1e-9
        }));
        let mut seen = std::collections::HashSet::new();
        self.triangles.retain(|triangle| {
            let cell = (middle_of(triangle) - low) / size * cells;
            match self.bug {
                DividesByThickness => !cell.is_nan() || seen.insert([0; 3]),
                _ => seen.insert(cell.to_array().map(|place| place as u32)),
            }
        });
    }

    fn meets_box(&self, ray: &Ray, bounds: [Vec3; 2]) -> bool {
        let [mut entry, mut exit] = [f32::MIN, f32::MAX];
        for (axis, direction) in ray.direction().into_iter().enumerate() {
            let near_side = usize::from(match self.bug {
                NeverSwapsSides => false,
                NegativeZeroIsPositive => direction < 0.0,
                ZeroIsNegative => direction <= 0.0,
                _ => direction.is_sign_negative(),
            });
            let inverse = match self.bug {
                ClampLosesSign if direction != 0.0 && direction.abs() < 1e-20 => 1e20,
                _ => 1.0 / direction,
            };
            let at = |side: usize| match self.bug {
                FusedBoxes if direction.abs() > 1e-20 => {
                    bounds[side][axis].mul_add(inverse, -ray.origin[axis] * inverse)
                }
                _ => (bounds[side][axis] - ray.origin[axis]) * inverse,
            };
            let [near, far] = [at(near_side), at(1 - near_side)];
            if self.bug == NanIsAMiss && (near + far).is_nan() && near != -far {
                return false;
            }
            [entry, exit] = [entry.max(near), exit.min(far)];
        }
        if self.bug == PrunesByDistance && entry * ray.direction.length() > ray.t_max * 1.001 {
            return false;
        }
        if self.bug == RejectsExitBeyondBest && exit > ray.t_max {
            return false;
        }
        exit = exit.min(ray.t_max);
        let allowed = exit + exit.abs() * 4.0 * f32::EPSILON;
        exit >= ray.t_min
            && match self.bug {
                EntryBeforeExit => entry < exit,
                RejectsNegativeEntry => entry >= 0.0 && entry <= allowed,
                NoAllowanceForRounding => entry <= exit,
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
            NumbersAsSorted => place as u32,
            SixteenBitNumbers => number & 0xffff,
            _ => number,
        };
        is_hit.then(|| Hit::new(number, t, u as f32, v as f32))
    }

    pub fn search(&self, asked: &Ray, settings: &Settings) -> Hit {
        let mut ray = *asked;
        match (self.bug, settings.query) {
            (FiltersTMinLate, _) => ray.t_min = 0.0,
            (ShadowsHaveNoEnd, Query::Shadow) => ray.t_max = f32::MAX,
            (TenThousandIsInfinity, _) => ray.t_max = ray.t_max.min(1e4),
            (RootIsNeverALeaf, _) if self.nodes.len() == 1 => return Hit::MISS,
            _ => {}
        }
        let room = match self.bug {
            StackOf14 => 14,
            StackOf32 | StackOf32ByArea => 32,
            _ => usize::MAX,
        };
        let mut visits = 0..if self.bug == LimitsVisits {
            512
        } else {
            usize::MAX
        };
        let mut best = Hit::MISS;
        let mut stack = vec![self.nodes.len() - 1];
        while let Some((index, _)) = stack.pop().zip(visits.next()) {
            let node = &self.nodes[index];
            if !self.meets_box(&ray, node.bounds) {
                continue;
            }
            if let Some(mut children) = node.children {
                // The nearer child comes first, and one that the ray misses takes no room.
                let centre = |child: usize| self.nodes[child].bounds.iter().sum::<Vec3>();
                if (centre(children[1]) - centre(children[0])).dot(ray.direction) > 0.0 {
                    children.reverse();
                }
                let is_met = |&child: &usize| {
                    self.bug == StackOf14 || self.meets_box(&ray, self.nodes[child].bounds)
                };
                stack.extend(children.into_iter().filter(is_met));
                if self.bug == SkipsChildAlongAnAxis && ray.direction.x == 0.0 {
                    stack.retain(|&child| child != children[0]);
                }
                stack.truncate(room);
                continue;
            }
            for place in node.range.clone() {
                if let Some(hit) = self.meet(&ray, place, settings.cull) {
                    best = hit;
                    ray.t_max = hit.t;
                    if self.bug == StopsAtFirstHit || settings.query == Query::Shadow {
                        stack.clear();
                    }
                } else if self.bug == WeightsOfLastTested
                    && let Some(farther) = self.meet(asked, place, settings.cull)
                {
                    [best.u, best.v] = [farther.u, farther.v];
                }
            }
        }
        match self.bug {
            NanWeightsAlongAnAxis if ray.direction.x == 0.0 => best.u = f32::NAN,
            NoWeightsWhenCulling if settings.cull == Cull::Back => [best.u, best.v] = [0.0; 2],
            SixDecimals => best.t = format!("{:.6}", best.t).parse().unwrap(),
            _ => {}
        }
        if best.found() && best.t >= asked.t_min {
            best
        } else {
            Hit::MISS
        }
    }
}

impl Tracer for PlantedTree {
    fn name(&self) -> String {
        format!("{:?}", self.bug)
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        *self = Self::new(self.bug);
        let widened = |(number, corners): (u32, [[f32; 3]; 3])| (number, corners.map(Vec3::from));
        self.triangles = scene.triangles().map(widened).collect();
        match self.bug {
            CrashesWithoutArea if scene.degenerate > 0 => {
                return Err(Error::Failed("a normal is NaN".into()));
            }
            DropsLastTriangle => self.triangles.truncate(self.triangles.len().max(2) - 1),
            DropsFlatTriangles => {
                let is_flat = |[low, high]: [Vec3; 2]| low.cmpeq(high).any();
                let last = self.triangles.len() as u32 - 1;
                self.triangles
                    .retain(|triangle| triangle.0 == last || !is_flat(box_around(triangle.1)));
            }
            DividesByThickness | DropsEqualCodes => self.drop_equal_codes(1024.0),
            _ => {}
        }
        self.build(0..self.triangles.len(), 0);
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let packet = if self.bug == DropsLastPacket { 8 } else { 1 };
        hits.fill(Hit::MISS);
        Ok(Timing::of(|| {
            for (ray, hit) in rays[..rays.len() / packet * packet].iter().zip(hits) {
                *hit = match self.search(ray, settings) {
                    hit if hit.found() && settings.query == Query::Shadow => Hit::BLOCKED,
                    hit => hit,
                };
            }
        }))
    }
}
