//! `mark` and `grade --battery course`, on the starters, the solutions and the usual slips.

use super::*;

const PYTHON_MARKER: &str = "tracer.py {file} {scene} {rays} {hits}";

#[cfg(test)]
pub fn example(path: &str) -> String {
    std::fs::read_to_string(repository().join("examples").join(path)).unwrap()
}

/// A desk with a student's copy of the homework.
#[cfg(test)]
pub fn desk() -> Desk {
    let desk = Desk::new();
    for entry in std::fs::read_dir(repository().join("examples/homework")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            std::fs::copy(
                &path,
                desk.path(path.file_name().unwrap().to_str().unwrap()),
            )
            .unwrap();
        }
    }
    desk
}

#[cfg(test)]
impl Desk {
    /// Writes these files, and gives the row of each after `mark` with these flags.
    pub fn mark(&self, files: &[(impl AsRef<str>, String)], flags: &str) -> Vec<Record> {
        for (name, text) in files {
            std::fs::create_dir_all(self.path(name.as_ref()).parent().unwrap()).unwrap();
            self.write(name.as_ref(), text);
        }
        let names = shlex::try_join(files.iter().map(|file| file.0.as_ref())).unwrap();
        self.run(&format!("mark --out marks --overwrite {flags} -- {names}"));
        self.table("marks/marks.csv")
    }
}

pub fn marks(rows: &[Record]) -> Vec<(&str, &str)> {
    rows.iter()
        .map(|row| (&*row["mark"], &*row["bug"]))
        .collect()
}

/// The slips of `tests/homework/slips.json` in the solutions of these names. The workbench is held to the same list.
#[cfg(test)]
fn check_slips(bases: &[&str], flags: &str) {
    let list: Vec<serde_json::Value> =
        serde_json::from_str(include_str!("../homework/slips.json")).unwrap();
    let slips = Vec::from_iter(
        list.iter()
            .filter(|slip| bases.iter().any(|base| slip["base"] == *base)),
    );
    let planted = |(place, slip): (usize, &&serde_json::Value)| {
        let base = slip["base"].as_str().unwrap();
        let mut text = example(&format!("solutions/{base}"));
        for change in slip["changes"].as_array().unwrap().chunks(2) {
            let [right, wrong] = [0, 1].map(|side| change[side].as_str().unwrap());
            assert_says(&text, right);
            text = text.replace(right, wrong);
        }
        (format!("{place}/{base}"), text)
    };
    let desk = desk();
    let rows = desk.mark(
        &Vec::from_iter(slips.iter().enumerate().map(planted)),
        &format!("--timeout 60 {flags}"),
    );
    assert!(rows.len() == slips.len() && rows.len() >= 7);
    for (row, slip) in rows.iter().zip(slips) {
        let page = desk.read(&format!("marks/{}", row["page"]));
        let named = Vec::from_iter(
            page.split("<strong>")
                .skip(1)
                .map(|rest| rest.split('<').next().unwrap()),
        );
        let mark = row["mark"].parse::<u64>().ok();
        assert_eq!(
            (mark, named.join(", ").as_str()),
            (slip["mark"].as_u64(), slip["bugs"].as_str().unwrap()),
            "{slip}\n{}",
            row["reason"]
        );
    }
}

#[test]
fn each_slip_in_javascript_is_named_and_costs_once() {
    check_slips(&["triangle.js"], "");
}

#[test]
fn each_slip_in_glsl_is_named_and_costs_once() {
    check_slips(&["triangle.glsl", "shader.comp"], "--device VULKAN");
}

#[test]
fn each_slip_in_a_program_is_named_and_costs_once() {
    let Ok(python) = std::env::var("RAYGAUGE_PYTHON") else {
        return leave_out(
            "python",
            "the homework in Python; RAYGAUGE_PYTHON names a Python",
        );
    };
    let flags = format!("--tracer \"'{python}' -B {PYTHON_MARKER}\"");
    check_slips(&["triangle.py"], &flags);
    let files = ["homework", "solutions"].map(|folder| {
        (
            format!("{folder} {{hits}}; '.py"),
            example(&format!("{folder}/triangle.py")),
        )
    });
    assert_eq!(
        marks(&desk().mark(&files, &flags)),
        [("0", "never-hits"), ("100", "")]
    );
}

#[test]
fn the_starters_get_0_and_the_solutions_100() {
    let files = ["homework", "solutions"].map(|folder| {
        ["triangle.js", "triangle.glsl", "shader.comp"].map(|name| format!("{folder}/{name}"))
    });
    let files = files
        .into_iter()
        .flatten()
        .chain(["kernels/course.glsl".into()]);
    let desk = Desk::new();
    let rows = desk.mark(
        &Vec::from_iter(files.map(|path| (path.clone(), example(&path)))),
        "--device VULKAN",
    );
    assert_eq!(
        marks(&rows),
        [&[("0", "never-hits"); 3][..], &[("100", ""); 4]].concat()
    );
    // A check that does not apply, or had nothing to look at, is empty.
    let cells = |row: usize| ["front-faces", "normal", "material"].map(|check| &*rows[row][check]);
    assert_eq!(
        [0, 3, 5].map(cells),
        [["failed", "", ""], ["passed", "passed", ""], ["passed"; 3]]
    );
    let page = desk.read("marks/class.html");
    assert_says(
        &page,
        "The marks of 7 files run from 0 to 100, and their median is 100.",
    );
    assert_says(
        &page,
        "never-hits</th><td class=\"bar\"><span style=\"width: 85%\"></span> 3<",
    );

    let manual = std::fs::read_to_string(repository().join("docs/marks.md")).unwrap();
    rows[0]
        .keys()
        .for_each(|column| assert_says(&manual, &format!("`{column}`")));
}

#[test]
fn a_rubric_sets_the_checks_and_their_weights() {
    let desk = Desk::new();
    desk.write(
        "rubric.toml",
        "\u{feff}# Culling is allowed.\r\nt_max = 1\r\nbarycentrics = 3.0\r\n",
    );
    let slips = [
        ("Math.abs(det)", "det"),
        ("u, v]", "v, u]"),
        ("cross(s, e1)", "cross(e1, s)"),
    ];
    let files = slips.map(|(right, wrong)| {
        (
            format!("{}.js", wrong.len()),
            example("solutions/triangle.js").replace(right, wrong),
        )
    });
    let rows = desk.mark(&files, "--rubric rubric.toml");
    assert_eq!(
        marks(&rows),
        [
            ("100", "culls-backs"),
            ("25", "swapped-barycentrics"),
            ("75", "wrong-sign")
        ]
    );
    for (text, cause) in [
        (
            "misses = 1\nnormals = 2",
            "line 2: unknown check of the course `normals`; did you mean `normal`?",
        ),
        ("normal = -1", "must be from 0"),
        ("normal = nan", "must be from 0"),
        (
            "[checks]\nnormal = 1",
            "each line is a check and its weight",
        ),
        ("normal = 0", "at least one check"),
    ] {
        desk.write("rubric.toml", text);
        desk.refuses("mark 3.js --rubric rubric.toml", cause);
    }
}

#[test]
fn grade_gives_the_same_mark_and_tells_each_bug_once() {
    let desk = desk();
    let blank = desk
        .exits(1, "grade --battery course --kernel triangle.js --check")
        .out;
    assert_says(&blank, "Mark: 0 of 100.");
    assert_eq!(blank.matches("never reports a hit").count(), 1);

    desk.write(
        "my.comp",
        &example("solutions/shader.comp").replace("tMax = hit.t;", ""),
    );
    let line = "grade --battery course --kernel my.comp --device VULKAN --json";
    let grade = desk.json(line);
    assert_eq!(
        (&grade["mark"], &grade["passed"]),
        (&92.into(), &false.into())
    );
    assert_eq!(
        not_passed(&grade),
        [
            ("closest", "keeps-last-hit"),
            ("any-rays", "keeps-last-hit")
        ]
    );
    desk.run(&format!("{line} --check --waive closest"));

    desk.run("grade --battery course --kernel lesson --device cpu --check");
    assert_says(
        &desk.run("grade --battery course --kernel lesson --epsilon 1e-3 --device cpu"),
        "large-threshold",
    );
    desk.refuses("grade --kernel triangle.js", "--battery course");
    desk.refuses(
        "grade --battery course --kernel triangle.js --epsilon 0",
        "runs as it is",
    );
    desk.refuses("grade --battery course --kernel absent.js", "absent.js");
}

#[test]
fn a_test_that_forgets_t_max_lets_a_triangle_cover_a_nearer_sphere() {
    let desk = desk();
    let explain = "explain --scene lesson --triangles 80 --eye=-3,1,5 --pixel 230,300 --kernel my.glsl --device VULKAN";
    desk.plant(&[]);
    assert_says(&desk.run(explain), "device     sphere 0");
    desk.plant(&[(" || t > ray.t_max", "")]);
    let story = desk.run(explain);
    assert_says(&story, "truth      sphere 0");
    assert_says(&story, "device     primitive 4 (triangle 0)");
}
