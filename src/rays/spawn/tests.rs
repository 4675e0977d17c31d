use glam::Vec4;
use itertools::Itertools;

use super::*;
use crate::base::floats::ulp;
use crate::base::random::{Purpose, Random};
use crate::geometry::scene::tests::placed;
use crate::geometry::scene::widen;
use crate::geometry::shapes::tested::largest;
use crate::tracer::cpu::CpuTracer;
use crate::vulkan::tests::run_shader;
use crate::{Scene, Settings, Tracer};

const BIAS: f32 = 3e-4;
/// Calls the functions of the file. A question is a ray, a normal, three points, and a few numbers.
const CALLER: &str = "
    struct Question { vec4 origin, direction, n, a, b, c; };
    layout(local_size_x = 1) in;
    layout(std430, set = 0, binding = 0) readonly buffer Questions { Question questions[]; };
    layout(std430, set = 0, binding = 1) writeonly buffer Answers { vec4 answers[]; };
    void main() {
        uint at = gl_GlobalInvocationID.x;
        Question q = questions[at];
        float t = q.origin.w, bias = q.direction.w, kind = q.n.w;
        vec3 p = hit_point(q.origin.xyz, q.direction.xyz, t), n = q.n.xyz;
        answers[4u * at].xyz = p;
        answers[4u * at + 1u].xyz = spawn_normal(p, n, bias);
        answers[4u * at + 2u].xyz = spawn_ulps(p, n);
        answers[4u * at + 3u].xyz = kind == 0.0 ? spawn_bound_sphere(q.a.xyz, q.a.w, p, n)
            : kind == 1.0 ? spawn_bound_plane(q.a.xyz, p, n)
            : spawn_bound_triangle(q.a.xyz, q.b.xyz, q.c.xyz, q.b.w, q.c.w, n);
    }";

const GLSL: &str = include_str!("../../../shaders/spawn.glsl");

fn watertight() -> Settings {
    Settings {
        kernel: "watertight".parse().unwrap(),
        ..Settings::default()
    }
}

/// The hits of these rays that are on a front.
fn landings(scene: &Scene, set: &str) -> Vec<(Ray, Hit, Landing)> {
    let rays = crate::rays(scene, set, 2000, 0).unwrap();
    let mut hits = vec![Hit::MISS; rays.len()];
    let mut cpu = CpuTracer::default();
    cpu.prepare(scene).unwrap();
    cpu.trace(&rays, &watertight(), &mut hits).unwrap();
    let found = rays.into_iter().zip_eq(hits).filter(|(_, hit)| hit.found());
    let landed = found.map(|(ray, hit)| {
        (
            ray,
            hit,
            Landing::of(&ray, &hit, scene.primitive(hit.primitive)),
        )
    });
    landed
        .filter(|(ray, _, landing)| landing.normal.dot(ray.direction) < 0.0)
        .collect()
}

/// How many rays from these origins the test says hit the primitive that they leave.
fn self_hits(
    device: &mut dyn Tracer,
    scene: &Scene,
    landed: &[(Ray, Hit, Landing)],
    origins: &[Vec3],
) -> usize {
    let mut random = Random::new(Purpose::Rays, 0, 0);
    let pair = |((_, hit, landing), origin): (&(Ray, Hit, Landing), &Vec3)| {
        let direction = (landing.normal + random.direction().as_vec3() * 0.99).normalize();
        (Ray::new((*origin).into(), direction.into()), hit.primitive)
    };
    let pairs = Vec::from_iter(landed.iter().zip_eq(origins).map(pair));
    assert!(!pairs.is_empty());
    device.prepare(scene).unwrap();
    let tests = device.diagnose(&pairs, &watertight()).unwrap();
    tests.iter().filter(|test| test.cause.is_none()).count()
}

fn question((ray, hit, landing): &(Ray, Hit, Landing)) -> [Vec4; 6] {
    let (kind, [a, b, c], radius) = match landing.primitive {
        Primitive::Sphere(sphere) => (0.0, [sphere.centre.as_vec3(); 3], sphere.radius as f32),
        Primitive::Plane(plane) => (1.0, [plane.point; 3], 0.0),
        Primitive::Triangle(corners) => (2.0, corners.map(|corner| corner.as_vec3()), 0.0),
    };
    [
        ray.origin.extend(hit.t),
        ray.direction.extend(BIAS),
        landing.normal.extend(kind),
        a.extend(radius),
        b.extend(hit.u),
        c.extend(hit.v),
    ]
}

#[test]
fn the_glsl_in_the_manual_does_what_the_rays_do() {
    let shader = [GLSL, CALLER].concat();
    let mut device = crate::vulkan::tests::test_device();
    for (name, scale, offset) in [
        ("room", 1.0, 0.0),
        ("lesson", 1.0, 0.0),
        ("ground", 1.0, 0.0),
        ("lesson", 1e3, -1e6),
    ] {
        let scene = placed(name, 80, scale, offset);
        let landed = landings(&scene, "camera");
        let questions = Vec::from_iter(landed.iter().map(|one| question(one).map(Vec4::into)));
        let answers: Vec<[[f32; 4]; 4]> = run_shader::<[[f32; 4]; 6], _>(&shader, &questions);
        let answers = Vec::from_iter(
            answers
                .iter()
                .map(|each| each.map(|point| Vec3::from_slice(&point))),
        );
        assert!(answers.len() > 1000);
        for ((ray, hit, landing), &[point, normal, ulps, bound]) in landed.iter().zip_eq(&answers) {
            // A device may fuse o + t d, so the other methods are compared from its own point.
            let slack = 2.0 * ulp(f64::from(largest(ray.origin) + hit.t)) as f32;
            assert!(point.abs_diff_eq(landing.point, slack));
            let ours = |spawn| {
                Protection { spawn, bias: BIAS }
                    .ray(&Landing { point, ..*landing }, landing.normal)
                    .origin
            };
            let step = ulp(largest(point).max(BIAS).into()) as f32;
            assert_eq!(ulps, ours(Spawn::Ulps));
            assert!(normal.abs_diff_eq(ours(Spawn::Normal), step));
            // Only the height matters, and a sphere's is rebuilt in ULPs of its radius.
            let [theirs, expected] = [bound, ours(Spawn::Bound)]
                .map(|origin| landing.primitive.height_of(origin.into()));
            assert!(
                (theirs / expected - 1.0).abs() < 0.25,
                "{name}: {theirs} for {expected}"
            );
            assert!(bound.abs_diff_eq(ours(Spawn::Bound), 4.0 * step + expected as f32 / 4.0));
        }
        let origins = Vec::from_iter(answers.iter().map(|each| each[3]));
        assert_eq!(
            self_hits(&mut device, &scene, &landed, &origins),
            0,
            "{name}"
        );
    }
}

/// Needles, triangles whose products leave the range of f32, and the centre of a sphere.
#[test]
fn no_method_fails_where_f32_has_no_normal() {
    const CALLER: &str = "
        struct Arrival { vec4 a, b, c, direction; };
        layout(local_size_x = 1) in;
        layout(std430, set = 0, binding = 0) readonly buffer Questions { Arrival questions[]; };
        layout(std430, set = 0, binding = 1) writeonly buffer Answers { vec4 answers[]; };
        void main() {
            uint at = gl_GlobalInvocationID.x;
            Arrival q = questions[at];
            vec3 n = triangle_normal(q.a.xyz, q.b.xyz, q.c.xyz, q.direction.xyz);
            answers[3u * at].xyz = n;
            answers[3u * at + 1u].xyz = spawn_bound_triangle(q.a.xyz, q.b.xyz, q.c.xyz, 0.25, 0.25, n);
            answers[3u * at + 2u].xyz = spawn_bound_sphere(q.a.xyz, 1.0, q.a.xyz, n);
        }";
    let mut triangles = Vec::new();
    for draw in 0..600 {
        let mut random = Random::new(Purpose::Scene, 0, draw);
        let [a, b, aside] = [(); 3].map(|()| random.in_cube());
        let c =
            a.lerp(b, *random.pick(&[0.5, 2.0])) + aside * *random.pick(&[0.0, 1e-8, 1e-7, 1.0]);
        let scale = *random.pick(&[1e-42, 1e-30, 1.0, 1e20, 1e36]);
        triangles.push([a, b, c].map(|corner| (corner * scale).as_vec3()));
    }
    triangles.push([Vec3::ZERO, Vec3::X, Vec3::new(1.0, 1e-40, 0.0)]);
    triangles.push([Vec3::ONE; 3]);
    let down = -Vec3::Z;
    let question = |&[a, b, c]: &[Vec3; 3]| [a, b, c, down].map(|point| point.extend(0.0).into());
    let questions = Vec::from_iter(triangles.iter().map(question));
    let answers: Vec<[[f32; 4]; 3]> =
        run_shader::<[[f32; 4]; 4], _>(&[GLSL, CALLER].concat(), &questions);

    for (corners @ [a, b, c], answer) in triangles.into_iter().zip_eq(answers) {
        let [normal, bound, off_centre] = answer.map(|point| Vec3::from_slice(&point));
        let hit = Hit::new(0, 0.0, 0.25, 0.25);
        let landing = Landing::of(
            &Ray::new(a.into(), down.into()),
            &hit,
            Primitive::Triangle(widen(corners)),
        );
        assert!(
            normal.is_normalized() && landing.normal.is_normalized(),
            "{corners:?}"
        );
        let [e1, e2] = [b, c].map(|corner| corner.as_dvec3() - a.as_dvec3());
        let exact = e1.normalize().cross(e2.normalize());
        if exact.length() > 0.1 && largest(b - a).min(largest(c - a)) > 1e-35 {
            let exact = exact.normalize().as_vec3();
            assert!(normal.abs_diff_eq(exact, 1e-4) && landing.normal.abs_diff_eq(exact, 1e-4));
        }
        assert!((off_centre - a).dot(normal) > 0.0, "{corners:?}");
        let ours = |spawn| {
            Protection { spawn, bias: BIAS }
                .ray(&landing, landing.normal)
                .origin
        };
        assert!(Spawn::ALL.iter().all(|&spawn| ours(spawn).is_finite()));
        // The margin is at most twice the longest edge.
        let size = 8.0 * largest(b - a).max(largest(c - a)) + 1e-6 * largest(a) + 1e-37;
        for origin in [bound, ours(Spawn::Bound)] {
            assert!(origin.abs_diff_eq(a, size), "{origin} from {corners:?}");
        }
    }
}

#[test]
fn without_its_margin_the_published_bound_has_acne() {
    let published = |(_, hit, landing): &(Ray, Hit, Landing)| {
        let rebuilt = landing
            .primitive
            .rebuild(landing.point, landing.normal, [hit.u, hit.v]);
        let origin = out_of_box(
            RebuiltPoint {
                margin: 0.0,
                ..rebuilt
            },
            landing.normal,
        );
        // Nor has the published bound our least margin, which lifts a coordinate of 0.
        origin.map(|x| if x.abs() < 1e-37 { 0.0 } else { x })
    };
    let widened = |(_, hit, landing): &(Ray, Hit, Landing)| {
        let rebuilt = landing
            .primitive
            .rebuild(landing.point, landing.normal, [hit.u, hit.v]);
        out_of_box(rebuilt, landing.normal)
    };
    let floor = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
    let sliver = [[0.0, 0.0, 0.0], [0.9, 0.5, 0.7], [0.9001, 0.5, 0.6999]];
    let cpu = &mut CpuTracer::default();
    for (corners, least) in [(floor, 1000), (sliver, 100)] {
        let scene = Scene::from_triangles(&corners, &[[0, 1, 2]]).unwrap();
        let landed = landings(&scene, "faces");
        let mut acne = |origins: Vec<Vec3>| self_hits(cpu, &scene, &landed, &origins);
        let unwidened = acne(landed.iter().map(published).collect());
        assert!(unwidened > least, "{unwidened} on {corners:?}");
        assert_eq!(acne(landed.iter().map(widened).collect()), 0);
    }
}

#[test]
fn ulps_moves_by_256_steps_or_near_zero_by_a_fixed_length() {
    let moved = by_ulps(Vec3::new(1.0, -4.0, 0.03), Vec3::new(0.5, 0.25, -0.75));
    let expected = [
        1.0 + 128.0 * f32::EPSILON,
        -4.0 + 64.0 * 2.0 * f32::EPSILON,
        0.03 - 0.75 / 65536.0,
    ];
    assert_eq!(moved.to_array(), expected);
}
