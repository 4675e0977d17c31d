//! The rows of several result folders as one table.

use std::collections::{BTreeMap, BTreeSet};

use super::grouping::{AXES, key};
use super::row::Row;
use super::saved::Results;

/// The rows of each folder in turn, numbered anew.
///
/// Where two folders measured the same thing on the same device, the device's name gains the
/// folder's, so that the two are never drawn or fitted as one.
pub fn overlay(results: &[Results]) -> Vec<Row> {
    let mut first_seen_in = BTreeMap::new();
    let mut repeated = BTreeSet::new();
    for (place, folder) in results.iter().enumerate() {
        for row in &folder.rows {
            if *first_seen_in.entry(key(row, &AXES)).or_insert(place) != place {
                repeated.insert(&row.device);
            }
        }
    }
    let mut rows = Vec::new();
    for (folder, name) in results.iter().zip(folder_names(results)) {
        for row in &folder.rows {
            let device = match repeated.contains(&row.device) {
                true => format!("{} ({name})", row.device),
                false => row.device.clone(),
            };
            rows.push(Row {
                device,
                row: rows.len(),
                ..row.clone()
            });
        }
    }
    rows
}

/// A different short name for each folder.
pub fn folder_names(results: &[Results]) -> Vec<String> {
    let names: Vec<String> = results
        .iter()
        .map(|results| {
            results
                .folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into()
        })
        .collect();
    let usable: BTreeSet<_> = names.iter().filter(|name| !name.is_empty()).collect();
    if usable.len() == names.len() {
        names
    } else {
        (1..=names.len())
            .map(|place| format!("folder {place}"))
            .collect()
    }
}
