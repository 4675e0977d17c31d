use super::*;
use crate::geometry::topology::Topology;

fn design(name: &str, triangles: u64) -> Design {
    name.parse::<SceneKind>()
        .unwrap()
        .design(triangles)
        .unwrap()
}

fn area([a, b, c]: [DVec3; 3]) -> f64 {
    (b - a).cross(c - a).length() / 2.0
}

#[test]
fn generators_make_the_count_they_announce() {
    for name in [
        "icosphere",
        "soup",
        "slivers",
        "mixed-sizes",
        "lesson",
        "boxes",
        "room",
        "ground",
        "forest",
    ] {
        let Ok(SceneSource::Generated(kind)) = SceneSource::parse(name, "".as_ref()) else {
            panic!("{name} is not generated");
        };
        for asked in [1, 100, 1280] {
            let scene = Scene::load(name, asked).unwrap();
            assert_eq!(
                scene.triangles.len() as u64,
                (kind.generator().count)(asked)
            );
            assert_eq!((scene.degenerate, scene.collapsed), (0, 0), "{name}");
        }
    }
}

#[test]
fn the_icosphere_is_closed_and_faces_outward() {
    let mesh = design("icosphere", 1280).mesh;
    assert_eq!((mesh.triangles.len(), mesh.positions.len()), (1280, 642));
    assert!(Topology::of(&mesh.positions, &mesh.triangles).closed);
    assert!(
        (0..1280)
            .map(|n| mesh.corners(n))
            .all(|[a, b, c]| a.dot(b.cross(c)) > 0.0)
    );
}

#[test]
fn boxes_are_closed_face_outward_and_have_flat_bounds() {
    let mesh = design("boxes", 1280).mesh;
    assert!(Topology::of(&mesh.positions, &mesh.triangles).closed);
    for first in (0..mesh.triangles.len()).step_by(48) {
        let triangles = || (first..first + 48).map(|n| mesh.corners(n));
        let centre = triangles().flatten().sum::<DVec3>() / 144.0;
        for [a, b, c] in triangles() {
            assert!((b - a).cross(c - a).dot(a - centre) > 0.0);
            assert!((a.cmpeq(b) & a.cmpeq(c)).any());
        }
    }
}

#[test]
fn the_room_is_closed_and_every_face_has_air_in_front_of_it() {
    let mesh = design("room", 360).mesh;
    assert!(Topology::of(&mesh.positions, &mesh.triangles).closed);
    let scene = Scene::load("room", 360).unwrap();
    let truth = crate::Truth::new(&scene);
    for triangle in 0..scene.triangles.len() {
        let middle = scene.wide_corners(triangle).iter().sum::<DVec3>() / 3.0;
        let normal = scene.primitive(triangle as u32).normal_at(middle);
        let in_front = (middle + normal * 1e-4).as_vec3();
        let ray = crate::Ray::new(in_front.into(), [0.31, 0.57, 0.76]);
        assert_eq!(
            truth.count(&ray, crate::Cull::None) % 2,
            1,
            "triangle {triangle}"
        );
    }
}

#[test]
fn the_ground_is_no_part_of_a_scenes_size_but_must_fit_f32() {
    assert_eq!(design("ground", 20).bounds(), design("lesson", 20).bounds());
    let huge = Placement {
        scale: 1e36,
        offset: 0.0,
    };
    assert!(design("lesson", 20).place(huge).is_ok());
    assert!(design("ground", 20).place(huge).is_err());
}

#[test]
fn mixed_sizes_span_many_decades() {
    let mesh = design("mixed-sizes", 1000).mesh;
    let areas = || (0..1000).map(|n| area(mesh.corners(n)));
    assert!(areas().fold(0.0, f64::max) / areas().fold(1.0, f64::min) > 1e7);
}

#[test]
fn rounding_far_from_the_origin_collapses_triangles() {
    let scene = design("icosphere", 80)
        .place(Placement {
            scale: 0.01,
            offset: 1e7,
        })
        .unwrap();
    assert_eq!((scene.collapsed, scene.degenerate), (80, 0));
}

#[test]
fn a_scene_beyond_f32_is_refused() {
    let error = design("soup", 4)
        .place(Placement {
            scale: 1e39,
            offset: 0.0,
        })
        .unwrap_err();
    assert!(error.to_string().contains("largest f32"), "{error}");
}

#[test]
fn bad_triangles_are_refused_and_flat_ones_kept() {
    let positions = [[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]];
    let error = Scene::from_triangles(&positions, &[[0, 1, 3]]).unwrap_err();
    assert!(error.to_string().contains("triangle 0"), "{error}");
    assert!(Scene::from_triangles(&[[f32::NAN; 3]], &[[0, 0, 0]]).is_err());
    assert_eq!(
        Scene::from_triangles(&positions, &[[0, 1, 2]])
            .unwrap()
            .degenerate,
        1
    );
}

pub fn placed(name: &str, triangles: u64, scale: f64, offset: f64) -> Scene {
    let design = name
        .parse::<SceneKind>()
        .unwrap()
        .design(triangles)
        .unwrap();
    design.place(Placement { scale, offset }).unwrap()
}

#[test]
fn the_forest_has_closed_outward_meshes_under_every_kind_of_matrix() {
    let mesh = design("forest", 5000).mesh;
    assert!(Topology::of(&mesh.positions, &mesh.triangles).closed);
    let scene = Scene::load("forest", 5000).unwrap();
    let count = SceneKind::Forest.generator().count;
    assert_eq!([count(5000), count(4992)], [4992; 2]);

    let meshes = scene.instanced();
    let instances = meshes.instances();
    assert_eq!((instances.len(), meshes.faces().len()), (78, 4 * 64));
    for first in (0..4992).step_by(64) {
        let corners = (first..first + 64).map(|n| mesh.corners(n));
        assert!(corners.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() > 0.0);
    }
    assert_eq!(instances.iter().filter(|one| one.is_mirrored()).count(), 38);
    let scales = instances
        .iter()
        .map(|one| one.transform().matrix3.y_axis.length());
    assert!(scales.clone().any(|scale| scale < 1e-4) && scales.clone().any(|scale| scale > 10.0));
}

#[test]
fn a_hit_on_an_instance_is_the_same_point_of_the_scene_however_it_is_placed() {
    let scene = placed("forest", 320, 7.0, -3.0);
    let meshes = scene.instanced();
    let point = |[a, b, c]: [DVec3; 3], hit: Hit| {
        a + (b - a) * f64::from(hit.u) + (c - a) * f64::from(hit.v)
    };
    for (primitive, _) in scene.triangles() {
        let (number, face) = meshes.locate(primitive).unwrap();
        let instance = meshes.instances()[number as usize];
        let own = Hit::new(face, 1.0, 0.5, 0.125);
        let hit = meshes.scene_hit(number, own).unwrap();
        assert_eq!(hit.primitive, primitive);
        let corners = meshes.faces()[instance.faces()][face as usize];
        let corners = corners.map(|at| Vec3::from(meshes.positions()[at as usize]).as_dvec3());
        let moved = instance.transform().transform_point3(point(corners, own));
        assert!(moved.distance(point(scene.wide_corners(primitive as usize), hit)) < 2e-5);
    }
    assert_eq!(meshes.locate(320), None);
    assert!(meshes.primitive(10, 0).is_err() && meshes.primitive(0, 32).is_err());
}

#[test]
fn instances_that_cannot_be_traced_are_refused() {
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let with_corner = |value| {
        let mut matrix = Instance::IDENTITY;
        matrix[0][0] = value;
        vec![Instance::new(0, 1, matrix)]
    };
    for (instances, cause) in [
        (vec![], "these instances make 0"),
        (
            vec![Instance::new(0, 0, Instance::IDENTITY)],
            "at least one",
        ),
        (
            vec![Instance::new(u32::MAX, 2, Instance::IDENTITY)],
            "there are 1 in all",
        ),
        (with_corner(0.0), "no inverse"),
        (with_corner(1e-42), "no inverse"),
        (with_corner(f32::NAN), "no inverse"),
    ] {
        let refusal = Scene::from_instances(&corners, &[[0, 1, 2]], &instances).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
    let shrunk = placed("forest", 64, 1e-40, 0.0).instanced();
    assert!(shrunk.check_invertible().is_err());
}
