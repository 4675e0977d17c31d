use super::*;

const PLAIN: &str = "OFF\n4 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3";

#[test]
fn every_dialect_gives_the_same_square() {
    for content in [
        PLAIN.to_owned(),
        PLAIN.replace("OFF\n", "OFF"),
        PLAIN.replace("OFF\n", "OFF "),
        PLAIN.replace("OFF\n4 1 0", "4 1"),
        PLAIN.replace('\n', " # note\r\n\r\n# off we go\r\n"),
        format!("\u{feff}{PLAIN} 0.5 0.5 0.5 1\n0 1\n"),
        PLAIN
            .replace("OFF\n4 1 0", "COFF 4 1")
            .replace(" 0\n", " 0 255 0 0 255\n"),
    ] {
        assert_square(&loaded("a.OFF", content));
    }
    let with_normals = PLAIN
        .replace("OFF\n4 1 0", "NOFF 4 1")
        .replace(" 0\n", " 0 0 0 1\n");
    assert_eq!(loaded("a.off", with_normals).normals, [glam::Vec3::Z; 4]);
}

#[test]
fn faults_are_named_with_their_line() {
    for (from, to, expected) in [
        ("OFF", "4OFF", "three dimensions"),
        ("OFF", "OFF BINARY", "binary OFF is not supported"),
        ("4 1 0", "four", "line 2: expected `OFF` and the numbers"),
        (
            "1 1 0",
            "1 1,5 0",
            "line 5: vertex 2: `1,5` is not a number",
        ),
        ("2 3", "2 4", "line 7: face 0: vertex 4 is out of range"),
        ("2 3", "2 3\n3 0 1 2", "line 8: there is more data"),
        ("4 0 1 2 3", "2 0 1", "holds no triangles"),
    ] {
        refused("a.off", PLAIN.replace(from, to), expected);
    }
    assert_truncation_refused("a.off", PLAIN.as_bytes());
    assert_survives_damage("a.off", PLAIN.as_bytes());
}
