use super::*;

const HALVES: [[usize; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

/// The square, as one solid for each half.
fn ascii() -> String {
    let solid = |half: [usize; 3]| {
        let vertices = half
            .map(|at| SQUARE[at])
            .map(|[x, y, z]| format!("vertex {x} {y} {z:e}\n"));
        let facet = format!(
            "facet normal nan 0 1\nouter loop\n{}endloop\n",
            vertices.concat()
        );
        format!("solid a facet\n{facet}endfacet\nendsolid a facet\n")
    };
    HALVES.map(solid).concat()
}

fn binary(title: &str) -> Vec<u8> {
    let mut bytes = format!("{title:80}").into_bytes();
    bytes.extend(2_u32.to_le_bytes());
    for half in HALVES {
        let floats = [f64::NAN; 3]
            .into_iter()
            .chain(half.into_iter().flat_map(|at| SQUARE[at]));
        bytes.extend(
            floats
                .flat_map(|value| (value as f32).to_le_bytes())
                .chain([0; 2]),
        );
    }
    bytes
}

#[test]
fn every_ascii_solid_is_read() {
    let text = ascii();
    let forms = [
        text.to_uppercase(),
        text.replace("solid ", "solid"),
        text.replace("end", "end "),
        text.replace("facet n", "facetn").replace("outer ", "outer"),
        text.replace('\n', "\r\n\r\n  "),
        format!("\u{feff}{text}"),
    ];
    for content in forms.iter().chain([&text]) {
        assert_square(&loaded("a.STL", content));
    }
    let precise = loaded("a.stl", text.replace("vertex 1 1", "vertex 0.1 1"));
    assert_eq!(precise.corners(0)[2].x, 0.1);
}

#[test]
fn binary_is_read_whatever_its_header_says() {
    for title in ["", "solid part", "solid\nendsolid\n"] {
        let mesh = loaded("a.stl", binary(title));
        assert_square(&mesh);
        assert_eq!(mesh.positions.len(), 4);
    }
    assert_square(&loaded("a.stl", [binary("solid"), vec![0; 2]].concat()));
}

#[test]
fn truncation_is_noticed() {
    for title in ["", "solid part"] {
        assert_truncation_refused("a.stl", &binary(title));
        refused(
            "a.stl",
            &binary(title)[..134],
            "truncated (2 triangles take 184 bytes",
        );
    }
    refused(
        "a.stl",
        ascii().trim_end_matches("endsolid a facet\n"),
        "line 17: the file ends",
    );
}

#[test]
fn faults_are_named_with_their_place() {
    let mut bytes = binary("");
    refused("a.stl", [&bytes, &bytes[84..]].concat(), "too long");
    bytes[146..150].copy_from_slice(&f32::INFINITY.to_le_bytes());
    refused(
        "a.stl",
        &bytes,
        "triangle 1: the position [inf, 0.0, 0.0] is not finite",
    );
    bytes[80..84].fill(0xff);
    refused("a.stl", &bytes, "4294967295 triangles");
    refused(
        "a.stl",
        ascii().replace("vertex 1 0", "vertex nan 0"),
        "line 5: the position",
    );
    refused(
        "a.stl",
        ascii().replace("vertex 1 0 0e0\n", ""),
        "line 7: a facet has only 2",
    );
    refused(
        "a.stl",
        ascii().replace("endfacet", ""),
        "line 9: expected `vertex` or `endfacet`",
    );
    refused(
        "a.stl",
        "solid\nendsolid",
        "holds no triangles, only empty solids (1)",
    );
}

#[test]
fn damage_is_survived() {
    assert_survives_damage("a.stl", ascii().as_bytes());
    assert_survives_damage("a.stl", &binary("solid"));
}
