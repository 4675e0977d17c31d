//! Ray files and hits files.

use std::path::Path;

use glam::DVec3;

use super::hits_file::{FileHit, HitsFile};
use super::ray_file::{RayFile, RayNumbers};
use crate::base::Result;
use crate::base::listener::Listener;
use crate::base::words::Query;
use crate::geometry::ray::WideRay;
use crate::geometry::scene::Scene;
use crate::system::progress::tests::heard;
use crate::system::test_files::{assert_refused, damaged, with_file};

const NO_LIMIT: f64 = f32::MAX as f64;
const RAYS: &str = "ox,oy,oz,dx,dy,dz,t_min,t_max\n0.1,2,3,0,0,-2,0.5,7\n0,0,0,1e-30,0,0,0,inf\n";
const HITS: &str = "ray,primitive,t\n0,4,1.5\n1,,\n2,0,0.25\n";
const TRACE: &str = "\
ray,ox,oy,oz,dx,dy,dz,t_min,t_max,primitive,t,u,v,true_primitive,true_t,verdict,cause
0,0.1,2,3,0,0,-2,0.5,7,4,1.5,0.1,0.2,4,1.5,agree,
1,0,0,0,1e-30,0,0,0,3.4028235e38,,,,,3,2,false_rejection,edge
";

fn read_rays(path: &Path) -> Result<Vec<WideRay>> {
    RayFile::open(path, &Listener::default())?.collect()
}

fn rays(content: impl AsRef<[u8]>) -> Result<Vec<WideRay>> {
    with_file("rays.csv", content, read_rays)
}

fn five_triangles() -> Scene {
    Scene::load("soup", 5).unwrap()
}

fn hits_for(content: impl AsRef<[u8]>, rays: &RayNumbers, query: Query) -> Result<Vec<FileHit>> {
    let file = with_file("hits.csv", content, |path| {
        HitsFile::read(path, rays, &five_triangles(), query, &Listener::default())
    })?;
    Ok(file.hits)
}

fn counted(count: u64) -> RayNumbers {
    RayNumbers {
        count,
        labels: Vec::new(),
    }
}

fn hits(content: impl AsRef<[u8]>, ray_count: u64) -> Result<Vec<FileHit>> {
    hits_for(content, &counted(ray_count), Query::Closest)
}

fn hit(primitive: u32, t: f64) -> FileHit {
    FileHit::At {
        primitive,
        t,
        weights: None,
    }
}

/// The same table, as people and their programs save it.
fn saved_forms(clean: &str) -> impl Iterator<Item = Vec<u8>> {
    let utf16 = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let (header, body) = clean.split_once('\n').unwrap();
    let spaced = |text: &str| text.replace(',', " ");
    let texts = [
        spaced(clean),
        format!("# {}", spaced(clean)),
        format!("# {header}\n{}", spaced(body)),
        format!("# {}\n{body}", spaced(header)),
        format!("# each ray has a primitive, or an ox and a dx\nMy file\n{clean}"),
        body.to_owned(),
        format!("# made today\n{}", spaced(body)),
        body.replace(',', ";").replace('.', ","),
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
        WideRay {
            origin,
            direction: DVec3::Z * -2.0,
            t_min: 0.5,
            t_max: 7.0,
        },
        WideRay {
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
    for t_max in ["", "NA", "Infinity", "1e300", "3.402823466e38"] {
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
        "max_dist",
        "MaxDistance",
        "dist_max",
        "ray.far",
        "far_clip",
        "range",
        "end",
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
        (",", "|", "found no header `ox,oy,oz,dx,dy,dz`"),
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
        RayFile::open(path, &Listener::default())
            .unwrap()
            .map(|ray| ray.is_ok())
            .collect::<Vec<_>>()
    });
    assert_eq!(outcomes, [true, true, false]);
}

#[test]
fn hits_files_read_alike_in_any_order_and_form() {
    let expected = [hit(4, 1.5), FileHit::Miss, hit(0, 0.25)];
    let misses = [
        "1,-1,",
        "1,-1,1e30",
        "1,-1.0,nan",
        "1,,inf",
        "1,,0",
        "1,4294967295,inf",
        "1,nan,nan",
        "1,NA,NA",
        "1,<NA>,7",
        "1,4.294967295e+09,0",
        "1,18446744073709551615,0",
        "1,None,None",
    ];
    let frames = [
        ",primitive,t\n2,0,0.25\n1,,\n0,4,1.5",
        ",Unnamed: 0,primitive,t\n0,2,0,0.25\n1,1,,\n2,0,4,1.5",
        ",ray,primitive,t\n0,2,0,0.25\n1,1,,\n2,0,4,1.5",
        " primitive t\n1  \n2 0 0.25\n0 4 1.5",
        "\"primitive\" \"t\"\n\"1\" 4 1.5\n\"2\" NA NA\n\"3\" 0 0.25",
        "ray,hit,primitive,t\n0,1,4,1.5\n1,0,0,0\n2,1,0,0.25",
        "ray,shadowed,primitive,t,dx,o_x\n0,0,4,1.5,a,b\n1,1,,,a,b\n2,0,0,0.25,a,b",
        "# ray primitive t\n# t is along the ray\n0 4 1.5\n1 4.2949673e+09 0\n2 0 0.25",
        " primitive t\n2 0 0.25\n1  \n0 4 1.5",
        "  ray  primitive  t\n    0    4   1.5\n    1   -1   inf\n    2    0  0.25",
    ];
    let others = misses.map(|miss| format!("ray,primitive,t\n2,0.0,.25\n{miss}\n0,4e0,1.5").into());
    for content in saved_forms(HITS).chain(others).chain(frames.map(Vec::from)) {
        assert_eq!(
            hits(&content, 3).unwrap(),
            expected,
            "{}",
            content.escape_ascii()
        );
    }
}

#[test]
fn a_hit_keeps_its_weights_and_any_t() {
    let weighted = FileHit::At {
        primitive: 4,
        t: 1.5,
        weights: Some([0.1, 0.2]),
    };
    assert_eq!(hits(TRACE, 2).unwrap(), [weighted, FileHit::Miss]);
    for unweighted in [
        "ray,primitive,t,u,v\n0,4,inf,,",
        "ray,primitive,t,u\n0,4,inf,7",
    ] {
        assert_eq!(hits(unweighted, 1).unwrap(), [hit(4, f64::INFINITY)]);
    }
    let given = hits("ray,primitive,t,u,v\n0,4,1,,nan", 1).unwrap();
    assert!(
        matches!(given[0], FileHit::At { weights: Some([u, v]), .. } if u.is_nan() && v.is_nan())
    );
    for nan in ["nan", "NaN", "-nan(ind)"] {
        let read = hits(HITS.replace("1.5", nan), 3).unwrap();
        assert!(matches!(read[0], FileHit::At { t, .. } if t.is_nan()));
    }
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
        ("1.5", "", "line 2: t is empty"),
        ("1.5", "far", "t `far` is not a number"),
        ("primitive", "triangle", "no column `primitive`"),
    ] {
        assert_refused(hits(HITS.replace(from, to), 3), "hits.csv", expected);
    }
    assert_refused(hits(HITS, 1 << 40), "hits.csv", "the first being ray 3");
}

#[test]
fn columns_without_a_header_are_refused_where_there_is_doubt() {
    assert_eq!(rays("1 2 3 0 0 1").unwrap()[0].origin.z, 3.0);
    for (content, expected) in [
        ("0 1 2 3 0 0 1", "rows of 7 numbers"),
        (
            "0,1,2,3,4,5\n1,2,3,0,0,1",
            "the column numbers that pandas writes",
        ),
        (
            "0 5 5 5 0 0 1 9\n1 5 5 5 0 0 1 9\n2 5 5 5 0 0 1 9",
            "ox or the ray's number",
        ),
        (
            "# u v w x y z\n1 2 3 0 0 1",
            "may be a header with other names",
        ),
        ("x,y,z,nx,ny,nz\n1,2,3,0,0,1", "found no header"),
        ("1 2 3 0.001 0 0.6 0.8 99", "fourth number or the seventh"),
        ("1 2 3 0 0 2 -1 99", "fourth number or the seventh"),
        (
            "1 2 3 0 0 1\n1 2 3 0 0 1 0 9",
            "line 2: the row has 8 cells, the first row 6",
        ),
    ] {
        assert_refused(rays(content), "rays.csv", expected);
    }
    assert_refused(hits("4 1.5", 1), "hits.csv", "rows of 2 numbers");
}

#[test]
fn rays_take_their_numbers_from_their_column() {
    let file = |heading: &str, numbers: &[&str]| {
        let rows = numbers
            .iter()
            .enumerate()
            .map(|(place, n)| format!("{n},{place},0,0,0,0,1\n"));
        format!("{heading},ox,oy,oz,dx,dy,dz\n{}", String::from_iter(rows))
    };
    let places = |heading, numbers| {
        Vec::from_iter(
            rays(file(heading, numbers))
                .unwrap()
                .iter()
                .map(|ray| ray.origin.x),
        )
    };
    assert_eq!(places("ray", &["0", "3", "1", "2"]), [0.0, 2.0, 3.0, 1.0]);
    assert_eq!(places("", &["1", "0"]), [0.0, 1.0]);
    for unusable in [&["9", "4", "5"], &["1", "0", "1"], &["b", "a", ""]] {
        assert_eq!(places("ray", unusable), [0.0, 1.0, 2.0]);
    }

    // Hits for a few rays cut from a longer file may use either the old numbers or the new.
    let cut = with_file("rays.csv", file("ray", &["9", "1"]), |path| {
        RayFile::numbers(path, &Listener::default())
    })
    .unwrap();
    let answer = |rows| hits_for(format!("ray,primitive,t\n{rows}"), &cut, Query::Closest);
    for rows in ["1,,\n9,4,2", "0,4,2\n1,,"] {
        assert_eq!(answer(rows).unwrap(), [hit(4, 2.0), FileHit::Miss]);
    }
    assert_refused(answer("0,,\n9,,"), "hits.csv", "there is no ray 0");
    assert_refused(answer("9,,"), "hits.csv", "the first being ray 1");
}

#[test]
fn an_index_numbers_hits_only_where_nothing_else_could() {
    let rays = ",ox,oy,oz,dx,dy,dz\n1,0,0,0,0,0,1\n0,0,0,0,0,0,1";
    let shuffled = with_file("rays.csv", rays, |path| {
        RayFile::numbers(path, &Listener::default())
    })
    .unwrap();
    let answer = |content| hits_for(content, &shuffled, Query::Closest);
    for content in [",primitive,t\n1,4,2\n0,,", "ray,primitive,t\n0,4,2\n1,,"] {
        assert_eq!(answer(content).unwrap(), [hit(4, 2.0), FileHit::Miss]);
    }
    assert_refused(
        answer(",primitive,t\n0,4,2\n1,,"),
        "hits.csv",
        "its index may mean",
    );
    assert_refused(
        hits(",ray_id,primitive,t\n0,0,,", 1),
        "hits.csv",
        "no column `ray`",
    );
    assert_refused(
        hits(",primitive,t\n0,,\n2,,", 2),
        "hits.csv",
        "there is no ray",
    );
}

#[test]
fn shadow_hits_may_be_booleans() {
    let shadows = |content: &str| hits_for(content, &counted(2), Query::Shadow);
    for content in [
        "ray,blocked\n1,0\n0,1",
        "ray,hit\n0,True\n1,False",
        ",occluded\n0,TRUE\n1,FALSE",
        "0 1.0e+00\n1 0.0e+00",
        "blocked\ntrue\nfalse",
        "1\n0",
    ] {
        assert_eq!(
            shadows(content).unwrap(),
            [FileHit::Blocked, FileHit::Miss],
            "{content}"
        );
    }
    assert_refused(
        shadows("0 2\n1 0"),
        "hits.csv",
        "must be 0, 1, true or false",
    );
    assert_refused(shadows("1\n0\n1"), "hits.csv", "more rows than rays");
    assert_refused(hits("ray,hit\n0,1", 1), "hits.csv", "add --query shadow");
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
        let names_primitives = content.starts_with(b"ray,primitive,t");
        match hits(content, 3) {
            Ok(hits) => {
                assert_eq!(hits.len(), 3);
                assert!(hits.iter().all(|hit| match hit {
                    FileHit::At { primitive, .. } => *primitive < 5,
                    // A header that has lost its `primitive` leaves the distances.
                    FileHit::Distance(_) => !names_primitives,
                    other => *other == FileHit::Miss,
                }));
            }
            refusal => assert_refused(refusal, "hits.csv", ""),
        }
    }
}

#[test]
fn a_long_file_says_how_much_of_it_has_been_read() {
    let progress = |rows: usize, read: &dyn Fn(&Path, &Listener), [header, row]: [&str; 2]| {
        let lines = (0..rows).map(|ray| format!("{ray:06},{row}\n"));
        let content = format!("ray,{header}\n{}", String::from_iter(lines));
        heard(|listener| with_file("long.csv", &content, |path| read(path, listener)))
    };
    let rows = 2 << 16;
    let rays = progress(
        rows,
        &|path, listener| drop(RayFile::numbers(path, listener).unwrap()),
        ["ox,oy,oz,dx,dy,dz", "0,0,0,0,0,1"],
    );
    let hits = progress(
        rows,
        &|path, listener| {
            HitsFile::read(
                path,
                &counted(rows as u64),
                &five_triangles(),
                Query::Closest,
                listener,
            )
            .unwrap();
        },
        ["primitive,t", "4,1.5"],
    );
    for (all, start) in [(rays, "Reading the rays"), (hits, "Reading the hits")] {
        let (share, text) = &all[0];
        assert!((share - 0.5).abs() < 0.01, "{all:?}");
        assert!(text.starts_with(start) && text.ends_with("left"), "{text}");
    }
}

#[test]
fn a_distance_alone_has_one_way_to_write_a_miss() {
    use FileHit::{Distance, MinusOne, Miss};
    let read = |cells: [&str; 3]| {
        let [a, b, c] = cells;
        hits(format!("ray,t\n0,{a}\n1,{b}\n2,{c}"), 3).unwrap()
    };
    for miss in [
        "",
        "None",
        "inf",
        "nan",
        "3.40282e38",
        "1.7976931348623157e308",
    ] {
        assert_eq!(read(["1.5", miss, miss]), [Distance(1.5), Miss, Miss]);
    }
    assert_eq!(read(["-1", "-1.0", "inf"]), [MinusOne, MinusOne, Miss]);
    assert_eq!(
        read(["-1", "inf", "0"]),
        [Distance(-1.0), Miss, Distance(0.0)]
    );
    assert!(matches!(read(["nan", "nan", "-1"])[0], Distance(t) if t.is_nan()));

    let flagged = hits("ray,hit,t\n0,1,-1\n1,0,5", 2).unwrap();
    assert_eq!(flagged, [Distance(-1.0), Miss]);
    assert_refused(
        hits("ray,instance,t\n0,0,1", 1),
        "hits.csv",
        "no column `primitive`",
    );
}
