//! Seeded rays, each with a triangle of its own that it is hard to test against.

use glam::{DVec3, Vec3};

use crate::base::random::{Purpose, Random};
use crate::{Ray, Scene};

pub struct HardPairs {
    pub scene: Scene,
    pub pairs: Vec<(Ray, u32)>,
}

/// An origin and three corners.
type Points = [DVec3; 4];

fn whole(random: &mut Random, most: f64) -> f64 {
    random.between(-most - 0.5, most + 0.5).round()
}

fn power_of_two(random: &mut Random, most: f64) -> f64 {
    whole(random, most).exp2()
}

/// On a small lattice, where rays run exactly through edges and vertices, and in planes.
fn on_lattice(random: &mut Random) -> Points {
    std::array::from_fn(|_| DVec3::from_array(std::array::from_fn(|_| whole(random, 3.0))))
}

/// Of any size and shape, some way from the origin and from the ray's.
fn scattered(random: &mut Random) -> Points {
    let a = random.in_cube() * random.decades(-2.0, 3.0);
    let edge = random.in_cube();
    let other = edge * random.unit() + random.in_cube() * random.decades(-7.0, 0.0);
    [
        a + random.in_cube() * random.decades(-7.0, 3.0),
        a,
        a + edge,
        a + other,
    ]
}

/// With each coordinate of a size of its own, which only the wide integer can hold.
fn of_mixed_sizes(random: &mut Random) -> Points {
    let spread = *random.pick(&[10.0, 25.0, 120.0]);
    let mut coordinate = |_| random.between(-1.0, 1.0) * power_of_two(random, spread);
    std::array::from_fn(|_| DVec3::from_array(std::array::from_fn(&mut coordinate)))
}

fn hard_pair(random: &mut Random) -> (Ray, [Vec3; 3]) {
    let make = *random.pick(&[on_lattice, scattered, of_mixed_sizes]);
    let mut points = make(random);
    // From the subnormals to the largest f32.
    let largest = points.iter().fold(1e-30, |most: f64, point| {
        most.max(point.abs().max_element())
    });
    let scale = match random.unit() < 0.5 {
        true => 1.0,
        false => (random.between(-147.0, 127.0) - largest.log2())
            .floor()
            .exp2(),
    };
    points = points.map(|point| (point * scale).as_vec3().as_dvec3());

    // It aims at a vertex, an edge or the face, and its interval may end there.
    let [origin, a, b, c] = points;
    let mut weight = || {
        let any = random.unit();
        *random.pick(&[0.0, 0.25, 0.5, any])
    };
    let [u, v] = [weight(), weight()];
    let step = a + (b - a) * u + (c - a) * (v * (1.0 - u)) - origin;
    let t = *random.pick(&[1.0, 1.0, -1.0, 3.0])
        * match random.unit() < 0.8 {
            true => 1.0,
            false => power_of_two(random, 149.0),
        };
    let direction = Some((step / t).as_vec3())
        .filter(|direction| direction.is_finite() && *direction != Vec3::ZERO);
    let t = t as f32;
    let [t_min, t_max] = *random.pick(&[
        [0.0, f32::MAX],
        [f32::MIN, f32::MAX],
        [t, f32::MAX],
        [f32::MIN, t],
        [t.next_down(), t.next_up()],
    ]);
    let ray = Ray::new(origin.as_vec3().into(), direction.unwrap_or(Vec3::X).into());
    (
        ray.within(t_min, t_max),
        [a, b, c].map(|corner| corner.as_vec3()),
    )
}

impl HardPairs {
    pub fn new(seed: u64, count: u32) -> Self {
        let made =
            (0..count).map(|index| hard_pair(&mut Random::new(Purpose::Rays, seed, index.into())));
        let (rays, triangles): (Vec<Ray>, Vec<[Vec3; 3]>) = made.unzip();
        let positions = Vec::from_iter(triangles.iter().flatten().map(Vec3::to_array));
        let indices =
            Vec::from_iter((0..count).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)));
        Self {
            scene: Scene::from_triangles(&positions, &indices).unwrap(),
            pairs: rays.into_iter().zip(0..).collect(),
        }
    }
}
