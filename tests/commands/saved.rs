//! What was saved earlier still opens: the reference results, and each released format.

use itertools::Itertools;

use super::*;

/// The result folders directly inside `parent`.
#[cfg(test)]
fn folders(parent: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(repository().join(parent)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let folders = Vec::from_iter(paths.filter(|path| path.join("manifest.json").exists()));
    assert!(!folders.is_empty());
    folders
}

#[cfg(test)]
fn names(folder: &Path) -> Vec<std::ffi::OsString> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name()));
    names.sort();
    names
}

/// A desk with a copy of `folder` as `old`, less its charts.
#[cfg(test)]
fn desk_with(folder: &Path) -> Desk {
    let desk = Desk::new();
    for part in ["", "images"] {
        std::fs::create_dir(desk.path("old").join(part)).unwrap();
        for file in names(&folder.join(part))
            .iter()
            .map(|name| Path::new(part).join(name))
        {
            if folder.join(&file).is_file() {
                desk.bring(&folder.join(&file), &format!("old/{}", file.display()));
            }
        }
    }
    desk
}

#[test]
fn the_reference_results_are_indexed_and_redrawn_without_vulkan() {
    if repository().join("Cargo.toml.orig").exists() {
        return leave_out(
            "results",
            "the reference results, which the published crate lacks",
        );
    }
    let index = std::fs::read_to_string(repository().join("results/README.md")).unwrap();
    for folder in folders("results") {
        assert_says(
            &index,
            &format!("]({})", folder.file_name().unwrap().display()),
        );
        // That folder holds grades, which have no rows to draw.
        if folder.ends_with("grades") {
            continue;
        }
        let desk = desk_with(&folder);
        // A report of an earlier release is known as ours, and so is replaced.
        std::fs::create_dir(desk.path("new")).unwrap();
        desk.bring(&folder.join("report.html"), "new/report.html");
        let outcome = desk.without_vulkan("plot old --out new");
        assert_eq!(outcome.status, Some(0), "{}", outcome.err);
        // The repository keeps few of the charts' files, but a report links to them all.
        let charts = |report: String| {
            let links = report.split("href=\"charts/").skip(1);
            Vec::from_iter(links.map(|rest| rest.split('"').next().unwrap().to_owned()))
        };
        let saved = charts(std::fs::read_to_string(folder.join("report.html")).unwrap());
        assert!(!saved.is_empty(), "{folder:?}");
        assert_eq!(charts(desk.read("new/report.html")), saved, "{folder:?}");
        for name in saved {
            assert!(desk.path("new/charts").join(name).is_file(), "{folder:?}");
        }
    }
}

#[test]
fn every_released_format_opens_and_its_experiment_gives_the_same_counts() {
    for folder in folders("tests/saved") {
        let desk = desk_with(&folder);
        let saved = desk.table("old/results.csv");
        let opened = raygauge::Results::open(&folder).unwrap();
        let has_faults = saved[0].contains_key("faults");
        assert!(
            opened
                .rows()
                .iter()
                .all(|row| row.faults.is_some() == has_faults)
        );
        desk.run("plot old");
        assert_says(&desk.read("old/report.html"), "Wrong pixels.");
        assert_says(&desk.run("explain --from old --row 3"), "false_rejection");

        desk.run("run old/experiment.toml --out new");
        desk.refuses("plot old --out new", "would be lost");
        // An experiment cannot name an outside program, so those rows are not measured again.
        let repeated = saved.iter().filter(|row| row["device"] != "plain").count();
        // Without a count of faults in both, the check cannot pass.
        let checked = desk.exits(
            i32::from(!has_faults),
            "compare new old --errors-only --check",
        );
        assert_says(&checked.out, "0 with more errors");
        assert_says(
            &desk.run("compare old new --errors-only"),
            &format!("{repeated} rows matched: 0 with more errors"),
        );
        let again = desk.table("new/results.csv");
        assert!(saved[0].keys().all(|column| again[0].contains_key(column)));
    }
}

#[test]
fn a_folder_with_a_tree_a_program_and_bounce_rays_opens_whole() {
    let folder = repository().join("tests/saved/86efc69");
    let desk = desk_with(&folder);
    let saved = desk.table("old/results.csv");
    let opened = raygauge::Results::open(&folder).unwrap();
    assert_eq!((saved.len(), opened.rows().len()), (12, 12));
    for (saved, row) in saved.iter().zip_eq(opened.rows()) {
        let cells = serde_json::to_value(row).unwrap();
        for (column, cell) in saved {
            match &cells[column] {
                serde_json::Value::String(text) => assert_eq!(text, cell),
                value => assert_eq!(value.as_f64(), cell.parse().ok(), "{column}"),
            }
        }
    }

    let findings = desk.run("plot old");
    for part in ["have acne", "The CPU's tree reaches", "plain reaches"] {
        assert_says(&findings, part);
    }
    assert_says(&desk.run("compare old old --check"), "12 rows matched");
    assert_says(&desk.run("explain --from old --row 1"), "with cpu-tree");
    for row in [6, 7] {
        assert_says(
            &desk.run(&format!("explain --from old --row {row}")),
            "acne",
        );
    }
    desk.refuses("explain --from old --row 8", "add --tracer 'plain=");
}

#[test]
fn names_from_a_later_release_load_and_are_shown() {
    let desk = Desk::new();
    desk.run("sweep --device cpu --rays random,faces --ray-count 1k --max-time 0.05 --out new");
    let later = [
        ("results.csv", ",faces,", ",spiral,"),
        ("results.csv", ",closest,", ",nearest-point,"),
        ("results.csv", ",lesson,tuned,", ",novel,warped,"),
        ("worst_rays.csv", ",agree,", ",unsure,"),
        (
            "manifest.json",
            "\"kind\": \"cpu\"",
            "\"kind\": \"optical\"",
        ),
        ("manifest.json", "\"topic\": null", "\"topic\": \"boxes\""),
    ];
    for (file, old, new) in later {
        let text = desk.read(&format!("new/{file}"));
        assert_says(&text, old);
        desk.write(&format!("new/{file}"), &text.replace(old, new));
    }
    let rows = desk.read("new/results.csv");
    desk.write(
        "new/results.csv",
        &rows.replacen(",ok,,", ",skipped,no time,", 1),
    );

    let opened = raygauge::Results::open(desk.path("new")).unwrap();
    let row = &opened.rows()[1];
    assert_eq!(
        (row.query.as_str(), row.query.known()),
        ("nearest-point", None)
    );
    assert_eq!(row.cull.known(), Some(raygauge::Cull::None));
    let findings = desk.run("plot new");
    for part in [
        "The warped loop",
        "novel kernel",
        "spiral rays",
        "nearest-point query",
        "1 row skipped on cpu: no time.",
    ] {
        assert_says(&findings, part);
    }
    assert_says(&desk.read("new/report.html"), "optical");
    let checked = desk.exits(1, "compare new new --check");
    assert_says(&checked.err, "a status that this release does not know");
    desk.refuses("explain --from new --row 1", "spiral");
}

#[test]
fn the_terminal_the_report_and_json_give_the_same_findings() {
    let desk = desk_with(&repository().join("tests/saved/86efc69"));
    let printed = desk.run("plot old");
    let json = desk.json("plot old --json");
    let report = desk.read("old/report.html");
    let findings = json["findings"].as_array().unwrap();
    assert_eq!(
        [&findings[0]["topic"], &findings[1]["topic"]],
        ["break-even", "acne"]
    );
    let quoted = &desk.table("old/results.csv")[findings[1]["row"].as_u64().unwrap() as usize];
    assert!(number(quoted, "self_hits") > 0.0);
    for finding in findings {
        let claim = finding["claim"].as_str().unwrap();
        assert_says(&printed, claim);
        assert_says(&report, claim);
    }

    let audit = "audit icosphere --triangles 20 --ray-count 16k --kernel watertight --device cpu";
    let printed = desk.run(audit);
    let json = desk.json(&format!("{audit} --json"));
    let findings = json[0]["findings"].as_array().unwrap();
    assert_eq!(findings[0]["heading"], "Use");
    for finding in findings {
        assert_says(&printed, finding["claim"].as_str().unwrap());
    }
}
