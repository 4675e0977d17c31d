//! Ray files and hits files.

use std::path::Path;

use glam::DVec3;

use super::hits_file::{FileHit, read_hits};
use super::ray_file::{FileRay, RayFile};
use crate::base::Result;
use crate::base::test_files::{assert_refused, damaged, with_file};

const NO_LIMIT: f64 = f32::MAX as f64;
const RAYS: &str = "ox,oy,oz,dx,dy,dz,t_min,t_max\n0.1,2,3,0,0,-2,0.5,7\n0,0,0,1e-30,0,0,0,inf\n";
const HITS: &str = "ray,primitive,t\n0,4,1.5\n1,,\n2,0,0.25\n";
const TRACE: &str = "\
ray,ox,oy,oz,dx,dy,dz,t_min,t_max,primitive,t,u,v,true_primitive,true_t,verdict,cause
0,0.1,2,3,0,0,-2,0.5,7,4,1.5,0.1,0.2,4,1.5,agree,
1,0,0,0,1e-30,0,0,0,3.4028235e38,,,,,3,2,false_rejection,edge
";

fn read_rays(path: &Path) -> Result<Vec<FileRay>> {
    RayFile::open(path)?.collect()
}

fn rays(content: impl AsRef<[u8]>) -> Result<Vec<FileRay>> {
    with_file("rays.csv", content, read_rays)
}

fn hits(content: impl AsRef<[u8]>, ray_count: u64) -> Result<Vec<Option<FileHit>>> {
    with_file("hits.csv", content, |path| read_hits(path, ray_count, 5))
}

/// The same table, as people and their programs save it.
fn saved_forms(clean: &str) -> impl Iterator<Item = Vec<u8>> {
    let utf16 = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        clean.to_owned(),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        format!("# {clean}# the end"),
        format!("Rays, by \"me\n\nsep=,\n{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n  \n,,\n"),
        clean.replace('\n', ",\n"),
        clean.replace('\n', ",\"a, note\"\n"),
        clean.to_uppercase(),
        clean.replace(',', " , "),
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        clean.replace(',', ";").replace('.', ","),
        clean
            .lines()
            .map(|line| format!("\"{}\"\n", line.replace(',', "\", \"")))
            .collect(),
    ];
    texts.map(String::into_bytes).into_iter().chain([utf16])
}

#[test]
fn ray_files_read_alike_however_they_were_saved() {
    let origin = DVec3::new(0.1, 2.0, 3.0);
    let expected = [
        FileRay {
            origin,
            direction: DVec3::Z * -2.0,
            t_min: 0.5,
            t_max: 7.0,
        },
        FileRay {
            origin: DVec3::ZERO,
            direction: DVec3::X * 1e-30,
            t_min: 0.0,
            t_max: NO_LIMIT,
        },
    ];
    for content in saved_forms(RAYS).chain([TRACE.into()]) {
        assert_eq!(
            rays(&content).unwrap(),
            expected,
            "{}",
            content.escape_ascii()
        );
    }
}

#[test]
fn an_absent_or_huge_limit_is_none() {
    let interval = |text: &str| {
        rays(text)
            .map(|rays| (rays[0].t_min, rays[0].t_max))
            .unwrap()
    };
    assert_eq!(
        interval("dz,dy,dx,time,t,oz,oy,ox\n1,0,0,5,5,0,0,0"),
        (0.0, NO_LIMIT)
    );
    for t_max in ["", "Infinity", "1e300", "3.402823466e38"] {
        assert_eq!(
            interval(&RAYS.replace("0.5,7", &format!(",{t_max}"))),
            (0.0, NO_LIMIT)
        );
    }
}

#[test]
fn near_misses_of_a_column_are_refused() {
    for heading in [
        "tmax",
        "t max",
        "T-Max",
        "t_mx",
        "t_amx",
        "tfar",
        "max_t",
        "t_max (m)",
    ] {
        let outcome = rays(RAYS.replace("t_max", heading));
        assert_refused(outcome, "rays.csv: line 1", "did you mean `t_max`?");
    }
}

#[test]
fn faults_in_ray_files_are_named_with_their_line() {
    for (from, to, expected) in [
        (
            "t_min",
            "tmin",
            "line 1: unknown column `tmin`; did you mean `t_min`?",
        ),
        ("dz", "w", "line 1: no column `dz`"),
        ("t_min", "OX", "two columns `ox`"),
        (",", " ", "found no header `ox,oy,oz,dx,dy,dz`"),
        ("1e-30", "-0", "line 3: the direction is zero"),
        (
            "\n0,0,0",
            "\r\n\r\n0,nan,0",
            "line 4: oy `nan` is not finite",
        ),
        ("0.1,", "x,", "line 2: ox `x` is not a number"),
        ("0.1,", "#DIV/0!,", "line 2: ox `#DIV/0!` is not a number"),
        ("0.1,", ",", "line 2: ox is empty"),
        ("0.1,", "0,1,", "line 2: the row has 9 cells, the header 8"),
        ("0.1,", "\"0,1\",", "must have a point for decimals"),
        (",inf", "", "line 3: the row has 7 cells"),
        ("inf", "nan", "t_max `nan` is not a number"),
        ("0.5", "8", "line 2: t_min 8.0 is above t_max 7.0"),
        (",7", ",\"7", "line 2: a quoted cell does not end"),
    ] {
        assert_refused(rays(RAYS.replace(from, to)), "rays.csv", expected);
    }
    assert_refused(
        rays(RAYS.replace(',', ";").replace("0.5", "0,5")),
        "rays.csv",
        "ambiguous",
    );
    assert_refused(rays(""), "rays.csv", "found no header");
    assert_refused(
        with_file("a.csv", "ox,oy,oz,dx,dy,dz\n\n", read_rays),
        "a.csv",
        "no rays",
    );
}

#[test]
fn rays_stream_up_to_the_first_fault() {
    let outcomes = with_file("a.csv", format!("{RAYS}bad\n{RAYS}"), |path| {
        RayFile::open(path)
            .unwrap()
            .map(|ray| ray.is_ok())
            .collect::<Vec<_>>()
    });
    assert_eq!(outcomes, [true, true, false]);
}

#[test]
fn hits_files_read_alike_in_any_order_and_form() {
    let hit = |primitive, t| Some(FileHit { primitive, t });
    let expected = [hit(4, 1.5), None, hit(0, 0.25)];
    let misses = ["1,-1,", "1,-1,1e30", "1,-1.0,nan", "1,,inf"];
    let others = misses.map(|miss| format!("ray,primitive,t\n2,0.0,.25\n{miss}\n0,4e0,1.5").into());
    for content in saved_forms(HITS).chain(others) {
        assert_eq!(
            hits(&content, 3).unwrap(),
            expected,
            "{}",
            content.escape_ascii()
        );
    }
    assert_eq!(hits(TRACE, 2).unwrap(), expected[..2]);
}

#[test]
fn faults_in_hits_files_are_named() {
    for (from, to, expected) in [
        ("2,0,", "0,0,", "line 4: ray 0 already has a row, on line 2"),
        (
            "0.25\n",
            "0.25\n1,,\n1,,",
            "line 5: ray 1 already has a row, on line 3",
        ),
        (
            "1,,\n",
            "",
            "no row for 1 of the 3 rays, the first being ray 1",
        ),
        (
            "2,0,",
            "3,0,",
            "line 4: ray `3` is out of range: there are 3, from 0",
        ),
        (
            "0,4,",
            "0,5,",
            "line 2: primitive `5` is out of range: there are 5",
        ),
        ("0,4,", "0,-2,", "a miss is empty or -1"),
        ("0,4,", "0,0.5,", "not a whole number"),
        ("0,4,", "0,,", "line 2: t `1.5` has no primitive"),
        ("1.5", "", "line 2: t is empty"),
        ("1.5", "inf", "t `inf` is not finite"),
        ("primitive", "triangle", "no column `primitive`"),
    ] {
        assert_refused(hits(HITS.replace(from, to), 3), "hits.csv", expected);
    }
    assert_refused(hits(HITS, 1 << 40), "hits.csv", "the first being ray 3");
}

#[test]
fn damage_is_survived() {
    for content in damaged(RAYS.as_bytes()).chain(damaged(TRACE.as_bytes())) {
        match rays(content) {
            Ok(rays) => assert!(rays.iter().all(|ray| {
                let is_finite = ray.origin.is_finite() && ray.direction.is_finite();
                is_finite && ray.direction != DVec3::ZERO && ray.t_min <= ray.t_max
            })),
            refusal => assert_refused(refusal, "rays.csv", ""),
        }
    }
    for content in damaged(HITS.as_bytes()) {
        match hits(content, 3) {
            Ok(hits) => {
                assert_eq!(hits.len(), 3);
                assert!(
                    hits.iter()
                        .flatten()
                        .all(|hit| hit.primitive < 5 && hit.t.is_finite())
                );
            }
            refusal => assert_refused(refusal, "hits.csv", ""),
        }
    }
}
