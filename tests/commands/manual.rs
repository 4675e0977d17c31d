//! The manual says what the program does.

use super::*;

#[cfg(test)]
fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join("docs").join(name)).unwrap()
}

/// The README and every page of the manual.
#[cfg(test)]
fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(repository().join("docs")).unwrap();
    let docs = docs
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    docs.chain([repository().join("README.md")]).collect()
}

#[test]
fn the_manual_stays_short() {
    let is_exempt = |path: &PathBuf| {
        ["proofs.md", "exercises.md", "solutions.md"]
            .iter()
            .any(|name| path.ends_with(name))
    };
    let texts = pages()
        .into_iter()
        .filter(|path| !is_exempt(path))
        .map(|path| std::fs::read_to_string(path).unwrap());
    let words: usize = texts.map(|text| text.split_whitespace().count()).sum();
    assert!(words <= 20_000, "{words} words");
}

/// Stands in for the command in a shell, and gives studies few rays. The lecture has a test of its own, and
/// the sweeps behind the figures need a GPU, so those are only planned.
#[cfg(unix)]
const QUICK_COMMAND: &str = r#"
raygauge() {
    case "$PAGE $*" in
        figures*|*" run course "*) set -- "$@" --dry-run ;;
        *" run "*|*" sweep "*) set -- "$@" --ray-count 8k ;;
    esac
    "$RAYGAUGE" "$@"
}
cargo() { :; }
"#;

#[cfg(unix)]
#[test]
fn the_commands_that_the_manual_shows_work() {
    let Ok(saved) = repository().join("results/scene-scale").canonicalize() else {
        return leave_out(
            "results",
            "the manual's commands, one of which draws the reference results",
        );
    };
    let mut count = 0;
    for path in pages()
        .into_iter()
        .filter(|path| !path.ends_with("exercises.md"))
    {
        let text = std::fs::read_to_string(&path).unwrap();
        let blocks = |language: &str| {
            let blocks = text.split("```").skip(1).step_by(2);
            Vec::from_iter(
                blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')),
            )
        };
        let in_tables = text
            .lines()
            .filter(|line| line.starts_with('|') && path.ends_with("README.md"))
            .flat_map(|line| line.split('`'));
        let in_tables = in_tables.filter(|code| code.starts_with("raygauge "));
        let script = Vec::from_iter(blocks("sh").into_iter().chain(in_tables)).join("\n");
        count += script.matches("raygauge ").count();

        let desk = Desk::new();
        for mesh in ["mesh.obj", "spot.obj", "fandisk.obj"] {
            desk.bring(&repository().join("examples/homework/ball.obj"), mesh);
        }
        desk.write("bun_zipper.ply", "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
            element face 2\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n3 0 1 2\n3 1 3 2\n");
        desk.bring(&repository().join("examples/adapters/plain.c"), "plain.c");
        ["class", "results"]
            .iter()
            .for_each(|folder| std::fs::create_dir(desk.path(folder)).unwrap());
        desk.bring(
            &repository().join("examples/solutions/triangle.js"),
            "class/a.js",
        );
        std::os::unix::fs::symlink(&saved, desk.path("results/scene-scale")).unwrap();
        blocks("toml")
            .iter()
            .for_each(|toml| desk.write("mine.toml", toml));
        if path.ends_with("formats.md") {
            assert_says(
                &desk.run("run mine.toml --ray-count 1k --device cpu --out mine"),
                "slides.pptx",
            );
        }

        let script = QUICK_COMMAND.to_owned() + &script.replace("scripts/test", ":");
        let mut shell = Command::new("sh");
        shell.args(["-exc", &script]).current_dir(&desk.0);
        shell
            .env("RAYGAUGE", env!("CARGO_BIN_EXE_raygauge"))
            .env("PAGE", path.file_stem().unwrap());
        let outcome = Outcome::of(&mut shell);
        assert_eq!(
            outcome.status,
            Some(0),
            "{}\n{}",
            path.display(),
            outcome.err
        );
    }
    assert!(count >= 35, "{count}");
}

/// Each `$ raygauge …` line of a page, with what the page shows below it.
#[cfg(test)]
fn commands(page: &str) -> Vec<(&str, &str)> {
    let blocks = page
        .split("```console\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    let steps = blocks.flat_map(|block| block.split("$ raygauge ").skip(1));
    steps.map(|step| step.split_once('\n').unwrap()).collect()
}

/// Each command must succeed, or fail if the page shows its `error:`, and print the lines shown below it.
#[test]
fn the_exercises_and_their_solutions_work_as_written() {
    let desk = homework::desk();
    let pages = ["exercises.md", "solutions.md"].map(page);
    let steps = Vec::from_iter(pages.iter().flat_map(|page| commands(page)));
    assert!(steps.len() >= 30);
    for (line, shown) in steps {
        let (line, file) = line
            .split_once(" > ")
            .map_or((line, None), |(line, file)| (line, Some(file)));
        let Outcome { out, err, .. } = desk.exits(shown.contains("error:").into(), line);
        file.into_iter().for_each(|file| desk.write(file, &out));
        let printed = out + &err;
        let parts = shown.lines().flat_map(|line| line.split('…'));
        parts.for_each(|part| assert_says(&printed, part.trim()));
    }
    let headings = pages
        .each_ref()
        .map(|page| Vec::from_iter(page.lines().filter(|line| line.starts_with("## "))));
    assert_eq!(headings[0], headings[1]);
}

#[test]
fn the_chart_file_of_the_manual_draws_what_it_says() {
    let desk = Desk::new();
    let manual = page("charts.md");
    desk.write(
        "mine.toml",
        manual
            .split("```toml\n")
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap(),
    );
    desk.run("sweep --scale 1e-4..1:9 --epsilon 1e-9,1e-7,1e-5 --ray-count 2k --device cpu --no-timing --out saved");
    let outcome = desk.without_vulkan("plot saved --charts mine.toml --theme slides --out slides");
    assert_eq!((outcome.status, outcome.err.as_str()), (Some(0), ""));
    let svg = desk.read("slides/charts/vanishing.svg");
    for words in [
        "size of the scene",
        "Half is gone",
        "Lecture 4",
        "our epsilon",
        "#DC143C",
    ] {
        assert_says(&svg, words);
    }
    let rows = desk.table("slides/charts/vanishing.csv");
    assert!(rows.len() == 18 && rows.iter().all(|row| row["epsilon"] != "1e-9"));
    assert!(!desk.path("slides/charts/loss-by-scale.svg").exists());

    desk.run("plot saved --charts mine.toml");
    assert!(
        ["vanishing", "loss-by-scale"]
            .iter()
            .all(|name| desk.path(&format!("saved/charts/{name}.pdf")).exists())
    );
    desk.write(
        "wrong.toml",
        "[[chart]]\nx = 'scale'\ny = 'false_rejection_rate'\nx_lable = 'size'\n",
    );
    desk.refuses(
        "plot saved --charts wrong.toml",
        "wrong.toml: line 4: unknown key `x_lable`; did you mean `x_label`?",
    );
    desk.write("wrong.toml", "[[chart]]\nx = 'scale'\ny = 'time_ms'\n");
    desk.refuses(
        "plot saved --charts wrong.toml",
        "no row has a value for `scale` and `time_ms`",
    );
    assert!(desk.path("saved/charts/vanishing.png").exists());
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    if repository().join("Cargo.toml.orig").exists() {
        return leave_out(
            "results",
            "links to the reference results, which the published crate lacks",
        );
    }
    let others = [
        "CHANGELOG.md",
        "results/README.md",
        "results/grades/README.md",
    ];
    let pages = pages()
        .into_iter()
        .chain(others.map(|name| repository().join(name)));
    let anchor = |heading: &str| {
        let letters = heading.trim_start_matches('#').trim().chars();
        String::from_iter(
            letters.filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter)),
        )
        .replace(' ', "-")
        .to_lowercase()
    };
    let mut broken = Vec::new();
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose = String::from_iter(text.split("```").step_by(2));
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name("").join(file)
            };
            let has_heading = |text: String| {
                text.lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists()
                || !(heading.is_empty() || std::fs::read_to_string(&target).is_ok_and(has_heading))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_check_of_grade_is_documented() {
    let page = page("grade.md");
    let grade = Desk::new().json("grade --kernel watertight --device cpu --json");
    for check in grade["checks"].as_array().unwrap() {
        assert_says(&page, &format!("`{}`", check["name"].as_str().unwrap()));
    }
}

#[test]
fn every_check_of_the_course_is_documented_and_the_rubric_shown_is_taken() {
    let page = page("marks.md");
    let desk = homework::desk();
    let grade = desk.json("grade --battery course --kernel shader.comp --device VULKAN --json");
    for check in grade["checks"].as_array().unwrap() {
        assert_says(&page, &format!("`{}`", check["name"].as_str().unwrap()));
    }
    desk.write(
        "rubric.toml",
        page.split("```").nth(1).unwrap().trim_start_matches("toml"),
    );
    desk.run("mark triangle.js --rubric rubric.toml");
}

#[test]
fn every_flag_and_column_is_documented() {
    let desk = Desk::new();
    let commands = page("commands.md");
    for command in
        "run sweep trace rays judge grade mark inspect audit render explain witness plot compare devices template"
            .split(' ')
    {
        assert_says(&commands, &format!("`{command}"));
        let help = desk.run(&format!("{command} --help"));
        let flags = help
            .lines()
            .filter_map(|line| line.split_whitespace().next())
            .filter(|word| word.starts_with("--"));
        flags.for_each(|flag| assert_says(&commands, flag));
    }
    desk.run("sweep --ray-count 1 --device cpu --no-timing --out out");
    let formats = page("formats.md");
    for column in desk.table("out/results.csv")[0]
        .keys()
        .filter(|column| !column.starts_with("rejected_"))
    {
        assert_says(&formats, &format!("`{column}`"));
    }
}
