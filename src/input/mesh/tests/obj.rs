use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::input::mesh::{polygon, write_obj};
use crate::input::text::MAX_LINE_BYTES;

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn with_vertices(rest: &str) -> String {
    format!("{VERTICES}{rest}")
}

#[test]
fn exporters_habits_give_the_same_square() {
    let clean = with_vertices("f 1 2 3 4\n");
    let utf16 = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin1 = [b"o W\xfcrfel\nusemtl gr\xfcn\n", clean.as_bytes()].concat();
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(' ', " \t "),
        clean.replace(" 0\n", " 0 0.5 0.5 0.5 # grey\n"),
        format!("# C:\\models\\\n{clean}"),
        format!("mtllib absent.mtl\nusemtl\ns off\ng part\\\n{clean}\x1a"),
        format!("f 1 2 3 4\n{VERTICES}"),
        with_vertices("f -4 -3 -2 -1\nv 9 9 9"),
        with_vertices("f 1 2 \\\r\n 3\\\n4"),
        with_vertices("l 1 2 3\np 1\nf 1 2 3\nl 4 1\nf 1 3 4"),
        with_vertices("vt 0 0\nf 1/1 2/1 3/1/ 4/1"),
        with_vertices("f 1//1 2//2 3//3 4//4"),
    ];
    for content in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16, latin1])
    {
        assert_square(&loaded("a.obj", content));
    }
}

#[test]
fn doubles_and_degenerate_triangles_are_kept() {
    let mesh = loaded(
        "a.obj",
        with_vertices("v 0.1 1e-300 .5\nf 1 1 2\nf 1 2 5\nf 3 3 3 3"),
    );
    assert_eq!(mesh.positions[4], DVec3::new(0.1, 1e-300, 0.5));
    assert_eq!(mesh.triangles, [[0, 0, 1], [0, 1, 4], [2; 3], [2; 3]]);
    assert!(mesh.normals.is_empty() && mesh.materials.is_empty());
}

#[test]
fn each_corner_keeps_its_normal() {
    let faces = "f 1 2 3\nf 1//1 2//1 3//2\nf 1//-2 3//2 4//3\nf 2 3 4";
    let mesh = loaded(
        "a.obj",
        with_vertices(&format!("vn 0 0 1\nvn 1 0 0\nvn nan 0 0\n{faces}")),
    );
    let normals = mesh
        .triangles
        .iter()
        .map(|corners| corners.map(|at| mesh.normals[at as usize]));
    let none = Vec3::ZERO;
    let x = Vec3::X;
    let z = Vec3::Z;
    assert_eq!(
        normals.collect::<Vec<_>>(),
        [[none; 3], [z, z, x], [x, x, none], [none; 3]]
    );
    let [a, b, c, d] = SQUARE;
    assert_eq!(
        all_corners(&mesh),
        [[a, b, c], [a, b, c], [a, c, d], [b, c, d]]
    );
}

#[test]
fn materials_are_numbered_by_first_use() {
    let faces = "usemtl unused\nusemtl a\nf 1 2 3\nusemtl a b\nf 1 2 3 4\nusemtl a\nf 1 2 3";
    assert_eq!(
        loaded("a.obj", with_vertices(faces)).materials,
        [0, 1, 1, 0]
    );
}

#[test]
fn faults_are_named_with_their_line() {
    for (rest, expected) in [
        ("f 1 2 5", "line 5: vertex 5 is out of range: there are 4"),
        (
            "f 1 2 4294967297",
            "line 5: vertex 4294967297 is out of range",
        ),
        ("f 0 1 2", "line 5: index 0 is out of range"),
        ("f 1 2 -5", "line 5: index -5 is out of range"),
        ("f 1 2 x", "line 5: `x` is not an index"),
        ("f 1 2", "line 5: a face needs 3 corners"),
        (
            "vn 0 0 1\r\n\r\nf 1//1 2//1 3//2",
            "line 7: normal 2 is out of range",
        ),
        (
            "v 0 nan 0",
            "line 5: the position [0.0, NaN, 0.0] is not finite",
        ),
        ("v 0 1e999 0", "not finite"),
        ("v 0 0 -1.#IND00", "`-1.#IND00` is not a number"),
        ("v 0,5 0 0", "write decimals with a point"),
        ("v 0 0", "expected three coordinates"),
        ("v 0 0 0 v 1 1 1", "`v` is not a number"),
        ("v0 0 0", "`v0` is not an OBJ statement"),
        (
            "l 1 2\np 3",
            "holds no triangles, only vertices (4), lines (1), points (1)",
        ),
        (
            &format!("f{}", " 1".repeat(polygon::MAX_CORNERS + 1)),
            "over the limit",
        ),
        (
            &"\0".repeat(MAX_LINE_BYTES + 1),
            "line 5: longer than the limit",
        ),
    ] {
        refused("a.obj", with_vertices(rest), expected);
    }
    refused("a.obj", "", "holds no triangles");
}

#[test]
fn written_geometry_loads_with_the_same_bits() {
    let mut random = Pcg64::seed_from_u64(1);
    // The last of these changes if its shortest digits are read as f64 and rounded again.
    let special = [
        -0.0,
        f32::MAX,
        f32::MIN,
        1e-45,
        0.1,
        f32::from_bits(0x15ae_43fd),
    ];
    let any = std::iter::repeat_with(|| f32::from_bits(random.random())).filter(|x| x.is_finite());
    let values: Vec<f32> = special.into_iter().chain(any).take(9000).collect();
    let triangles = [[0, 1, 2], [2999, 5, 5]];
    let mesh = with_file("a.obj", "", |path| {
        write_obj(
            path,
            values.chunks(3).map(Vec3::from_slice),
            triangles.into_iter(),
        )
        .unwrap();
        load(path).unwrap()
    });
    let found = mesh
        .positions
        .iter()
        .flat_map(|position| position.as_vec3().to_array());
    assert!(
        found
            .map(f32::to_bits)
            .eq(values.iter().map(|value| value.to_bits()))
    );
    assert_eq!(mesh.triangles, triangles);
}

#[test]
fn damage_is_survived() {
    let rest =
        "v .2 .2 0 1 1 1\nvn 0 0 1\nusemtl a\nf 1//1 2//1 \\\n3//1\nusemtl b\nf 2 -1 4 1 3\n";
    assert_survives_damage("a.obj", with_vertices(rest).as_bytes());
}
