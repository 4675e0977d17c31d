//! Result folders are passed around, so nothing in one may lead a command outside it.

use std::os::unix::fs::symlink;

use super::*;

const SWEEP: &str = "sweep --device cpu --ray-count 256 --triangles 80 --no-timing --scale 1,0.001";
const RUN: &str = "run e.toml --device cpu --ray-count 256 --triangles 80 --no-timing --out a";
const REFUSAL: &str = "could lead outside its folder";

#[cfg(test)]
impl Desk {
    /// With the result folder `a`, which has the image `view.png` and the chart `loss-by-scale`.
    fn with_results() -> Self {
        let desk = Self::new();
        desk.write(
            "e.toml",
            "scale = [1, 0.001]\n[[image]]\nname = 'view'\nsize = '32x32'\nscale = 1",
        );
        desk.run(RUN);
        desk
    }

    /// Puts a link in the place of `name`, and runs `work`. The link leads first to the file's own
    /// content and then to nothing, and `work` may change neither.
    fn with_link_at(&self, name: &str, work: impl Fn()) {
        let [own, outside, kept] = [name, "outside", "kept"].map(|name| self.path(name));
        std::fs::rename(&own, &outside).unwrap();
        symlink(&outside, &own).unwrap();
        let changed = || outside.metadata().unwrap().modified().unwrap();
        let before = changed();
        work();
        assert_eq!(changed(), before, "{name}");

        std::fs::rename(&outside, &kept).unwrap();
        work();
        assert!(!outside.exists(), "{name}");
        std::fs::remove_file(&own).unwrap();
        std::fs::rename(&kept, &own).unwrap();
    }
}

#[test]
fn no_command_follows_a_link_in_a_result_folder() {
    let desk = Desk::with_results();
    for name in [
        "manifest.json",
        "results.csv",
        "samples.csv",
        "worst_rays.csv",
        "determinants.csv",
        "report.html",
        "charts",
        "charts/loss-by-scale.png",
        "images",
        "images/view.png",
    ] {
        desk.with_link_at(&format!("a/{name}"), || {
            for command in [
                "plot a",
                "plot a --out b",
                "compare a a",
                "explain --from a --ray 0",
                RUN,
                &format!("{RUN} --overwrite"),
            ] {
                desk.refuses(command, REFUSAL);
            }
        });
    }
    desk.with_link_at("a/.lock", || desk.refuses(RUN, REFUSAL));
    desk.run(RUN);
}

#[test]
fn no_link_is_followed_in_a_folder_of_charts() {
    let desk = Desk::with_results();
    desk.run("plot a --out b");
    for name in ["b/report.html", "b/charts", "b/charts/loss-by-scale.svg"] {
        desk.with_link_at(name, || desk.refuses("plot a --out b", REFUSAL));
    }
}

#[test]
fn no_link_is_followed_in_the_folder_of_a_grade() {
    let desk = Desk::new();
    let grade = "grade --device cpu --kernel lesson --out g";
    Outcome::of(&mut desk.command(grade));
    let mut names = std::fs::read_dir(desk.path("g"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    let scene = names
        .find(|name| name.to_string_lossy().ends_with(".obj"))
        .unwrap();
    desk.with_link_at("g/grade.json", || desk.refuses(grade, REFUSAL));
    std::fs::remove_file(desk.path("g/grade.json")).unwrap();
    std::fs::rename(desk.path("g"), desk.path("old")).unwrap();
    std::fs::create_dir(desk.path("g")).unwrap();
    symlink(desk.path("outside"), desk.path("g").join(scene)).unwrap();
    desk.refuses(grade, REFUSAL);
    assert!(!desk.path("outside").exists());
}

#[test]
fn a_link_with_the_name_of_a_partial_file_is_left_alone() {
    let desk = Desk::with_results();
    desk.write("outside", "mine");
    for name in ["report.html", "results.csv", "manifest.json.abcdef"] {
        symlink(
            desk.path("outside"),
            desk.path(&format!("a/{name}.raygauge-partial")),
        )
        .unwrap();
    }
    desk.run("plot a");
    desk.run(&format!("{RUN} --overwrite"));
    assert_eq!(desk.read("outside"), "mine");
}

#[test]
fn a_name_in_the_manifest_or_the_report_does_not_lead_outside() {
    let desk = Desk::with_results();
    let edit = |name: &str, old: &str, new: &str| {
        let text = desk.read(name);
        assert_says(&text, old);
        desk.write(name, &text.replace(old, new));
    };
    for name in ["mine.png", "mine.svg"] {
        desk.write(name, "mine");
    }
    edit(
        "a/report.html",
        "charts/loss-by-scale.svg",
        "charts/../../mine.svg",
    );
    edit("a/manifest.json", "\"view.png\"", "\"../../mine.png\"");
    desk.refuses("plot a", "is not a file in the folder `images`");
    std::fs::remove_file(desk.path("a/images/view.png")).unwrap();
    desk.run(&format!("{RUN} --overwrite"));

    let chart = r#""charts": [{"name": "../../mine", "x": "scale", "y": "loss_rate"}]"#;
    edit("a/manifest.json", "\"charts\": []", chart);
    desk.refuses("plot a", "`name` names its files");
    assert_eq!([desk.read("mine.png"), desk.read("mine.svg")], ["mine"; 2]);
}

#[test]
fn the_folder_that_the_user_names_may_be_a_link() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("real")).unwrap();
    symlink("real", desk.path("link")).unwrap();
    desk.run(&format!("{SWEEP} --out link"));
    // So may a file of their own in it.
    symlink("../notes.txt", desk.path("real/notes.txt")).unwrap();
    for command in [
        "plot link",
        "compare link real",
        &format!("{SWEEP} --out link --overwrite"),
    ] {
        desk.run(command);
    }
    assert_eq!(desk.table("real/results.csv").len(), 2);
}
