mod gltf;
mod obj;
mod off;
mod ply;
mod shape;
mod stl;

use std::path::{Path, PathBuf};

use glam::DVec3;
use serde_json::Value;

use super::inspect::Inspection;
use super::{companion_files, format_of, load};
use crate::base::left_out::leave_out;
use crate::geometry::mesh::Mesh;
use crate::system::test_files::{assert_refused, damaged, with_file};

/// The unit square in the plane z = 0, facing +z.
const SQUARE: [[f64; 3]; 4] = [[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

#[track_caller]
fn loaded(name: &str, content: impl AsRef<[u8]>) -> Mesh {
    with_file(name, content, load).unwrap()
}

#[track_caller]
fn refused(name: &str, content: impl AsRef<[u8]>, expected: &str) {
    assert_refused(with_file(name, content, load), name, expected);
}

fn all_corners(mesh: &Mesh) -> Vec<[[f64; 3]; 3]> {
    (0..mesh.triangles.len())
        .map(|index| mesh.corners(index).map(Into::into))
        .collect()
}

#[track_caller]
fn assert_square(mesh: &Mesh) {
    let [a, b, c, d] = SQUARE;
    assert_eq!(all_corners(mesh), [[a, b, c], [a, c, d]]);
}

fn facts(mesh: &Mesh) -> Value {
    serde_json::to_value(Inspection::of(mesh)).unwrap()
}

/// Damage gets a refusal that names the file, or a mesh that keeps the promises of its type.
fn assert_survives_damage(name: &str, sound: &[u8]) {
    with_file(name, sound, |path| {
        load(path).unwrap();
        for bytes in damaged(sound) {
            std::fs::write(path, bytes).unwrap();
            let mesh = match load(path) {
                Ok(mesh) => mesh,
                refusal => {
                    assert_refused(refusal, name, "");
                    continue;
                }
            };
            let vertices = mesh.positions.len();
            let triangles = mesh.triangles.len();
            assert!(triangles > 0);
            assert!(
                mesh.triangles
                    .iter()
                    .flatten()
                    .all(|&index| (index as usize) < vertices)
            );
            assert!(mesh.positions.iter().all(|position| position.is_finite()));
            assert!(mesh.normals.iter().all(|normal| normal.is_finite()));
            assert!([0, vertices].contains(&mesh.normals.len()));
            assert!([0, triangles].contains(&mesh.materials.len()));
            assert_eq!(facts(&mesh)["triangles"], triangles);
        }
    });
}

/// Every cut before the end of the data is noticed.
fn assert_truncation_refused(name: &str, sound: &[u8]) {
    for length in 0..sound.len() {
        refused(name, &sound[..length], "");
    }
}

#[test]
fn the_extension_names_the_format_in_any_case() {
    for name in ["a.obj", "a.STL", "a.b.Ply", "a.glTF", "a.GLB"] {
        assert!(format_of(Path::new(name)).is_ok());
    }
    for name in ["obj", "soup", "a.fbx", "a.obj.gz"] {
        assert!(format_of(Path::new(name)).is_err());
    }
    refused("a.fbx", "", "must end in one of .obj, .stl");
    for name in ["absent.obj", "absent.stl", "absent.ply", "absent.glb"] {
        assert_refused(load(Path::new(name)), name, "os error");
    }
    assert!(companion_files(Path::new("a.obj")).unwrap().is_empty());
}

#[test]
fn real_meshes_match_their_expected_figures() {
    let Some(folder) = std::env::var_os("RAYGAUGE_MESHES").map(PathBuf::from) else {
        return leave_out(
            "meshes",
            "real mesh files; RAYGAUGE_MESHES names their folder",
        );
    };
    let table = csv::Reader::from_path(folder.join("expected.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> =
        table.into_deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let name = &row["file"];
        if row["triangles"].is_empty() {
            assert_refused(load(&folder.join(name)), name, "");
            continue;
        }
        let mesh = load(&folder.join(name)).unwrap();
        let found = facts(&mesh);
        let number = |key: &str| row[key].parse::<f64>().unwrap();
        assert_eq!(found["triangles"].to_string(), row["triangles"], "{name}");
        assert_eq!(found["closed"].to_string(), row["closed"], "{name}");
        let degenerate = found["degenerate"].as_array().unwrap().len();
        assert_eq!(degenerate.to_string(), row["zero_area_triangles"], "{name}");
        let tolerance = if row["note"].contains("TRIANGULATION-DEPENDENT") {
            2e-2
        } else {
            1e-5
        };
        let area = found["area"].as_f64().unwrap();
        assert!(
            (area / number("area") - 1.0).abs() < tolerance,
            "{name}: {area}"
        );
        let [low, high] = ["min", "max"]
            .map(|end| DVec3::from(["x", "y", "z"].map(|axis| number(&format!("{end}_{axis}")))));
        for (found, expected) in mesh.bounds().into_iter().zip([low, high]) {
            assert!(
                found.abs_diff_eq(expected, 1e-6 * low.distance(high)),
                "{name}: {found}"
            );
        }
    }
}
