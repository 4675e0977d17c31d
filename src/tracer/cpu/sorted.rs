//! Finds the hits of `tuned` without visiting every pair, for work that is about hits and not about speed.
//!
//! A kernel accepts a triangle only if the ray's line passes near it, or lies all but in its plane.
//! docs/proofs.md shows why. So the triangles are sorted into tiles twice, by place and by plane, and
//! each ray skips the tiles of which it can say neither.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::loops::{Search, TILE, TileColumns, lanes};
use super::screen::{Bound, Frame, Sight};
use super::twin::Twin;
use crate::base::stop::stop_point;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::tracer::interface::Settings;

/// Below this, for each unit of an edge and of [`FramedRay::distance`], det is within twice a kernel's error of zero.
const DOUBTFUL_DET: f64 = 512.0 / (1 << 24) as f64;
/// Stands in for a shorter edge, and so covers underflow.
const LEAST_EDGE: f64 = 1.0 / (1 << 20) as f64;
/// With so much slack, a plane passes every ray.
const MOST_SLACK: f64 = 4.0;
/// A task prepares the tiles that its rays meet, which so many rays hide.
const TASK_RAYS: usize = 2048;

/// A ray in the frame.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct FramedRay {
    /// The point of its line that is nearest to the frame's centre.
    point: Vec3,
    /// Of unit length.
    direction: Vec3,
    /// That of the point.
    length: f32,
    /// The origin's largest coordinate, plus 1.
    distance: f32,
}

/// What one triangle, or a tile of them, asks of a ray before a kernel can accept it.
trait Condition: Pod + Send + Sync {
    type Ray: Pod;

    /// Where it is, for sorting.
    fn place(&self) -> Vec4;

    /// One that every ray meets which meets any of these.
    fn around(all: &[Self]) -> Self;

    fn is_met(&self, ray: &Self::Ray) -> bool;
}

fn middle<C: Condition>(all: &[C]) -> Vec4 {
    let [low, high] = extremes(all.iter().map(C::place));
    (low + high) / 2.0
}

fn extremes(places: impl Iterator<Item = Vec4>) -> [Vec4; 2] {
    places.fold([Vec4::MAX, Vec4::MIN], |[low, high], at| {
        [low.min(at), high.max(at)]
    })
}

impl Condition for Bound {
    type Ray = Sight;

    fn place(&self) -> Vec4 {
        self.centre.extend(self.squared_radius.sqrt())
    }

    fn around(all: &[Self]) -> Self {
        let centre = middle(all).truncate();
        let reaches = all
            .iter()
            .map(|one| one.centre.distance(centre) + one.place().w);
        Self::with_margin(centre, reaches.fold(0.0, f32::max))
    }

    #[inline(always)]
    fn is_met(&self, sight: &Sight) -> bool {
        sight.sees(self)
    }
}

/// The planes whose unit normal is within `tilt` of this one, and whose height is within `shift`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Planes {
    normal: Vec3,
    height: f32,
    tilt: f32,
    shift: f32,
    /// How far a ray may be from lying in a plane, for each unit of its distance.
    slack: f32,
}

impl Planes {
    fn of([a, b, c]: [DVec3; 3]) -> Self {
        let (normal, twice_area) = (b - a).cross(c - a).normalize_and_length();
        // Opposite normals belong to the same plane.
        let normal = normal * normal.z.signum();
        let edge = (b - a).abs().max((c - a).abs()).max_element();
        let slack = DOUBTFUL_DET * (edge + LEAST_EDGE) * (1.0 + 3.0 * edge) / twice_area;
        Self {
            normal: normal.as_vec3(),
            height: normal.dot(a) as f32,
            slack: slack.min(MOST_SLACK) as f32,
            ..Self::zeroed()
        }
    }
}

impl Condition for Planes {
    type Ray = FramedRay;

    /// A needle has so much slack that it should not share a tile with other triangles.
    fn place(&self) -> Vec4 {
        match self.slack < 0.125 {
            true => self.normal.extend(self.height),
            false => Vec4::Z * (-1.0 - self.slack),
        }
    }

    fn around(all: &[Self]) -> Self {
        let middle = middle(all);
        let most = |of: &dyn Fn(&Self) -> f32| all.iter().map(of).fold(0.0, f32::max);
        Self {
            normal: middle.truncate(),
            height: middle.w,
            tilt: most(&|one| one.normal.distance(middle.truncate())),
            shift: most(&|one| (one.height - middle.w).abs()),
            slack: most(&|one| one.slack),
        }
    }

    #[inline(always)]
    fn is_met(&self, ray: &FramedRay) -> bool {
        let slack = self.slack * ray.distance;
        let height = self.normal.dot(ray.point) - self.height;
        (self.normal.dot(ray.direction).abs() <= self.tilt + slack)
            & (height.abs() <= self.tilt * ray.length + self.shift + slack * (3.0 * ray.distance))
    }
}

/// Triangles with similar conditions.
struct SortedTile<C> {
    around: C,
    conditions: TileColumns,
    numbers: Vec<u32>,
}

/// Halves the triangles along their widest coordinate until they fit a tile.
fn tiles<C: Condition>(triangles: &mut [(C, u32)]) -> Vec<SortedTile<C>> {
    if triangles.len() <= TILE {
        let (conditions, numbers): (Vec<C>, _) = triangles.iter().copied().unzip();
        return vec![SortedTile {
            around: C::around(&conditions),
            conditions: TileColumns::of(conditions),
            numbers,
        }];
    }
    let [low, high] = extremes(triangles.iter().map(|(one, _)| one.place()));
    let axis = (high - low).max_position();
    let half = (triangles.len() / 2).next_multiple_of(TILE);
    triangles.select_nth_unstable_by(half, |a, b| a.0.place()[axis].total_cmp(&b.0.place()[axis]));
    let (first, second) = triangles.split_at_mut(half);
    let (mut first, second) = rayon::join(|| tiles(first), || tiles(second));
    first.extend(second);
    first
}

pub struct SortedScene {
    frame: Frame,
    by_place: Vec<SortedTile<Bound>>,
    by_plane: Vec<SortedTile<Planes>>,
}

impl SortedScene {
    pub fn of(scene: &Scene) -> Self {
        let frame = Frame::of(scene);
        let place =
            |corner: Vec3| (corner.as_dvec3() - frame.centre.as_dvec3()) * f64::from(frame.scale);
        let conditions = |number: usize| {
            let corners @ [a, b, c] = scene.corners(number).map(place);
            // It holds every point whose weights u and v are both from −½ to 1½.
            let radius = (b + c - 2.0 * a).length().max(b.distance(c));
            let near = Bound::with_margin(b.midpoint(c).as_vec3(), radius as f32);
            ((near, number as u32), (Planes::of(corners), number as u32))
        };
        let numbers = (0..scene.triangles.len()).into_par_iter();
        let (mut places, mut planes): (Vec<_>, Vec<_>) = numbers.map(conditions).unzip();
        Self {
            frame,
            by_place: tiles(&mut places),
            by_plane: tiles(&mut planes),
        }
    }

    fn framed(&self, ray: &Ray) -> FramedRay {
        let origin = self.frame.apply(ray.origin);
        let direction = ray.direction.normalize();
        let point = origin.reject_from_normalized(direction);
        FramedRay {
            point,
            direction,
            length: point.length(),
            distance: origin.abs().max_element() + 1.0,
        }
    }

    /// Whether no product in a kernel can overflow with this ray, or lose much to underflow.
    pub fn suits(&self, ray: &Ray) -> bool {
        let is_within = |value: f32, powers: [i32; 2]| {
            let [least, most] = powers.map(|power| libm::scalbnf(1.0, power));
            (least..most).contains(&value)
        };
        let [width, speed] = [self.frame.scale.recip(), ray.direction.abs().max_element()];
        is_within(width, [-45, 51])
            && is_within(speed, [-38, 38])
            && is_within(width * width * speed, [-98, 108])
            && is_within(self.framed(ray).distance, [0, 8])
    }
}

/// The rays of one task, on their way through the sorted tiles.
struct SortedTask<'a, K: Twin> {
    scene: &'a Scene,
    sorted: &'a SortedScene,
    searches: &'a [Search<K>],
}

impl<K: Twin> pulp::WithSimd for SortedTask<'_, K> {
    /// Each ray and triangle that the kernel accepts, once or twice.
    type Output = Vec<(usize, u32)>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Self::Output {
        let sorted = self.sorted;
        let mut accepted = Vec::new();
        self.visit(
            &sorted.by_place,
            |ray| Sight::along(ray, &sorted.frame),
            &mut accepted,
        );
        self.visit(&sorted.by_plane, |ray| sorted.framed(ray), &mut accepted);
        accepted
    }
}

impl<K: Twin> SortedTask<'_, K> {
    #[inline(always)]
    fn visit<C: Condition>(
        &self,
        tiles: &[SortedTile<C>],
        view: impl Fn(&Ray) -> C::Ray,
        accepted: &mut Vec<(usize, u32)>,
    ) {
        let rays = Vec::from_iter(self.searches.iter().map(|search| view(search.ray())));
        let blocks = Vec::from_iter(
            rays.chunks(TILE)
                .map(|rays| (rays.len(), TileColumns::of(rays.iter().copied()))),
        );
        let mut records = Vec::with_capacity(TILE);
        for tile in tiles {
            records.clear();
            records.extend(
                tile.numbers
                    .iter()
                    .map(|&number| K::prepare(self.scene.corners(number as usize))),
            );
            for (first, (count, block)) in (0..).step_by(TILE).zip(&blocks) {
                for lane in lanes(
                    block.filter(
                        #[inline(always)]
                        |ray| tile.around.is_met(ray),
                    ),
                    *count,
                ) {
                    let (number, ray) = (first + lane, rays[first + lane]);
                    let met = tile.conditions.filter(
                        #[inline(always)]
                        |one: &C| one.is_met(&ray),
                    );
                    for lane in lanes(met, records.len()) {
                        if self.searches[number].accepts(&records[lane]) {
                            accepted.push((number, tile.numbers[lane]));
                        }
                    }
                }
            }
        }
    }
}

/// `sorted` is that of the scene, and must suit every ray. It gives the number of pairs that took an exact step.
pub fn trace<K: Twin>(
    scene: &Scene,
    sorted: &SortedScene,
    rays: &[Ray],
    settings: &Settings,
    hits: &mut [Hit],
) -> u64 {
    let tasks = rays
        .par_chunks(TASK_RAYS)
        .zip(hits.par_chunks_mut(TASK_RAYS));
    let task = |(rays, hits): (&[Ray], &mut [Hit])| {
        stop_point();
        let mut searches = Search::<K>::begin(rays, scene, settings);
        let mut accepted = pulp::Arch::new().dispatch(SortedTask {
            scene,
            sorted,
            searches: &searches,
        });
        // Ties and shadow queries depend on the order of the triangles.
        accepted.sort_unstable();
        accepted.dedup();
        for (ray, triangle) in accepted {
            searches[ray].visit_triangles(scene, triangle as usize..triangle as usize + 1);
        }
        Search::finish(&searches, hits)
    };
    tasks.map(task).sum()
}
