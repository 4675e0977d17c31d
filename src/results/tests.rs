use itertools::Itertools;

use super::columns::COLUMNS;
use super::made_up::{external, results, row};
use super::row::Row;
use super::saved::{MANIFEST, ROWS, Results};
use super::table::encode;

/// The rows as they read back from a folder whose `results.csv` lacks these columns.
fn read_without(left_out: &[&str], rows: &[Row]) -> Vec<Row> {
    let whole = encode(rows, true).unwrap();
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(&whole[..]);
    let lines: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
    let shorten = |line: &Vec<String>| {
        let kept = line
            .iter()
            .zip_eq(&lines[0])
            .filter(|(_, name)| !left_out.contains(&name.as_str()));
        Vec::from_iter(kept.map(|(cell, _)| cell.clone()))
    };
    let shorter = Vec::from_iter(lines.iter().map(shorten));
    assert_eq!(shorter[0].len() + left_out.len(), lines[0].len());

    let folder = tempfile::tempdir().unwrap();
    let manifest = serde_json::to_vec(&results([]).manifest).unwrap();
    std::fs::write(folder.path().join(MANIFEST), manifest).unwrap();
    std::fs::write(folder.path().join(ROWS), encode(&shorter, false).unwrap()).unwrap();
    Results::open(&folder).unwrap().rows
}

#[test]
fn an_axis_that_a_folder_lacks_reads_as_what_it_was_before_it_existed() {
    let rows = [row(), external("my tree")];
    let left_out = [
        "seed",
        "scale",
        "offset",
        "direction_length",
        "query",
        "cull",
        "arithmetic",
        "tracer",
    ];
    assert_eq!(read_without(&left_out, &rows), rows);

    let scaled = [Row {
        scale: 0.5,
        ..row()
    }];
    assert_eq!(read_without(&["offset"], &scaled), scaled);
}

#[test]
fn a_measurement_that_a_folder_lacks_is_empty_and_never_zero() {
    let expected = Row {
        collapsed: None,
        ..row()
    };
    assert_eq!(read_without(&["collapsed"], &[row()]), [expected]);
}

#[test]
fn text_that_looks_like_a_formula_is_guarded_and_reads_back() {
    let rows = [Row {
        scene: "=1+1.obj".into(),
        reason: "'quoted'".into(),
        offset: -2.0,
        ..row()
    }];
    let saved = String::from_utf8(encode(&rows, false).unwrap()).unwrap();
    assert!(
        saved.starts_with("'=1+1.obj,") && saved.contains(",-2.0,"),
        "{saved}"
    );
    assert_eq!(read_without(&[], &rows), rows);
}

#[test]
fn no_two_columns_share_a_name() {
    for (place, column) in COLUMNS.iter().enumerate() {
        assert!(!COLUMNS[..place].contains(column), "{}", column.name);
    }
}
