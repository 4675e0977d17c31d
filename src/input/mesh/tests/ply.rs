use glam::Vec3;

use super::*;

const BINARY: [&str; 2] = ["binary_little_endian", "binary_big_endian"];
const VERTICES: &str = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
const FACE: &str = "4 0 1 2 3\n";

fn header(format: &str, scalar: &str, index: &str) -> String {
    let [x, y, z] = ["x", "y", "z"].map(|axis| format!("property {scalar} {axis}\n"));
    let faces = format!("element face 1\nproperty list uchar {index} vertex_indices\n");
    format!("ply\nformat {format} 1.0\nelement vertex 4\n{x}{y}{z}{faces}end_header\n")
}

fn ascii() -> String {
    header("ascii", "float", "int") + VERTICES + FACE
}

/// The square, with coordinates and indices of one type.
fn binary(format: &str, scalar: &str) -> Vec<u8> {
    let encode = |value: f64| {
        let mut bytes = match scalar {
            "char" | "uint8" => vec![value as u8],
            "short" | "ushort" => (value as u16).to_le_bytes().into(),
            "int32" | "uint" => (value as u32).to_le_bytes().into(),
            "float" => (value as f32).to_le_bytes().into(),
            _ => value.to_le_bytes().to_vec(),
        };
        if format == "binary_big_endian" {
            bytes.reverse();
        }
        bytes
    };
    let mut bytes = header(format, scalar, scalar).into_bytes();
    bytes.extend(SQUARE.into_iter().flatten().flat_map(encode));
    bytes.push(4);
    bytes.extend([0.0, 1.0, 2.0, 3.0].into_iter().flat_map(encode));
    bytes
}

#[test]
fn every_encoding_and_scalar_type_is_read() {
    for scalar in [
        "char", "uint8", "short", "ushort", "int32", "uint", "float", "float64",
    ] {
        assert_square(&loaded(
            "a.ply",
            header("ascii", scalar, scalar) + VERTICES + FACE,
        ));
        for format in BINARY {
            assert_square(&loaded("a.PLY", binary(format, scalar)));
        }
    }
}

#[test]
fn exporters_habits_give_the_same_square() {
    let text = ascii();
    let faces = "element face 1\nproperty list uchar int vertex_indices\n";
    let faces_first = header("ascii", "float", "int")
        .replace(faces, "")
        .replace("element vertex", &format!("{faces}element vertex"));
    for content in [
        format!("\u{feff}{text}"),
        text.replace('\n', " \r\n\r\n"),
        text.replace("vertex_indices", "vertex_index"),
        text.replace("1 1 0", "1. +1e0 .0"),
        text.replace(
            "end_header",
            "element nothing 18446744073709551615\nend_header",
        ),
        text.replace("end_header", "element edge 1\nproperty int x\nend_header") + "7",
        faces_first + FACE + VERTICES,
    ] {
        assert_square(&loaded("a.ply", content));
    }
    let comments = b"ply\ncomment W\xfcrfel\nCreated by hand\n";
    assert_square(&loaded(
        "a.ply",
        [comments, &binary(BINARY[0], "float")[4..]].concat(),
    ));
}

#[test]
fn numbers_have_their_declared_precision() {
    for (scalar, expected) in [("double", 0.1), ("float", f64::from(0.1_f32))] {
        let text = header("ascii", scalar, "int") + &VERTICES.replace("1 1 0", "0.1 1 0") + FACE;
        assert_eq!(loaded("a.ply", text).positions[2].x, expected);
    }
}

#[test]
fn normals_and_materials_are_kept() {
    let normals = "property float nx\nproperty float ny\nproperty float nz\nelement face";
    let more = "property list uchar float texcoord\nproperty int material_index\nend_header";
    let header = header("ascii", "float", "int");
    let header = header
        .replace("element face", normals)
        .replace("end_header", more);
    let vertices = VERTICES
        .replace('\n', " 0 0 1\n")
        .replace("0 1 0 0 0 1", "0 1 0 nan nan nan");
    let mesh = loaded("a.ply", header + &vertices + "4 0 1 2 3 2 .5 .5 7");
    assert_square(&mesh);
    assert_eq!(mesh.normals, [Vec3::Z, Vec3::Z, Vec3::Z, Vec3::ZERO]);
    assert_eq!(mesh.materials, [7, 7]);
}

#[test]
fn faults_are_named_with_their_place() {
    for (from, to, expected) in [
        (
            "2 3\n",
            "2 4\n",
            "line 14: face 0: vertex 4 is out of range: there are 4",
        ),
        ("2 3\n", "2 -1\n", "vertex -1 is out of range"),
        ("2 3\n", "2 1.5\n", "vertex 1.5 is out of range"),
        ("2 3\n", "2\n", "too few values for `vertex_indices`"),
        (
            "1 1 0",
            "1 inf 0",
            "line 12: vertex 2: the position [1.0, inf, 0.0] is not finite",
        ),
        (
            "1 1 0",
            "1 1 0 7",
            "`7` is a value more than the header declares",
        ),
        ("face 1", "face 2", "face 1: the file ends here"),
        (
            "face 1",
            "face 0",
            "more data than the header's counts describe",
        ),
        (
            "face 1",
            "face 999999999",
            "999999999 triangles are over the limit",
        ),
        (
            "vertex 4",
            "vertex 999999999",
            "999999999 vertices are over the limit",
        ),
        ("float z", "float w", "no coordinate `z`"),
        ("float z", "float y", "twice"),
        (
            "float z",
            "real z",
            "line 6: `property real z` is not a PLY declaration",
        ),
        (
            "vertex_indices",
            "corners",
            "no list `vertex_indices` or `vertex_index`",
        ),
        (
            "face 1",
            "edge 1",
            "holds no triangles, only vertices (4), edge (1)",
        ),
        ("ply\n", "", "starts with the line `ply`"),
    ] {
        refused("a.ply", ascii().replace(from, to), expected);
    }
}

#[test]
fn damage_is_survived() {
    assert_survives_damage("a.ply", ascii().as_bytes());
    assert_truncation_refused("a.ply", ascii().trim_end().as_bytes());
    for format in BINARY {
        assert_survives_damage("a.ply", &binary(format, "float"));
        assert_truncation_refused("a.ply", &binary(format, "int32"));
    }
}

#[test]
fn strips_keep_one_winding_and_restart_at_minus_one() {
    let text = ascii().replace("face 1", "tristrips 1");
    let mesh = loaded("a.ply", text.replace(FACE, "9 1 2 0 3 -1 0 1 2 -1\n"));
    assert_eq!(mesh.triangles, [[1, 2, 0], [0, 2, 3], [0, 1, 2]]);
    refused(
        "a.ply",
        text.replace(FACE, "3 0 1 -2\n"),
        "vertex -2 is out of range",
    );
}

#[test]
fn names_may_have_brackets_and_dots() {
    let extra = "property float uv[0]\nproperty float uv.0\nproperty float 2nd\nelement face";
    let header = header("ascii", "float", "int").replace("element face", extra);
    let header = header.replace("end_header", "element my.data 0\nend_header");
    assert_square(&loaded(
        "a.ply",
        header + &VERTICES.replace('\n', " 7 8 9\n") + FACE,
    ));
}
