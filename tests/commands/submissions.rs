//! `mark` takes files as students hand them in, and trusts none.

use super::homework::{example, marks};
use super::*;

#[test]
fn names_and_messages_stay_text_and_each_file_has_its_own_page() {
    let right = example("solutions/triangle.js");
    let files = [
        (
            "Ann Lee/triangle.js",
            format!("\u{feff}{}", right.replace('\n', "\r\n")),
        ),
        ("Ann-Lee/triangle.js", right.replace("Math.abs(det)", "det")),
        ("=1+1 & Zoë.JS", "throw '<script>alert(1)</script>';".into()),
        ("-notes.txt", right.clone()),
        ("empty.js", String::new()),
    ];
    let desk = Desk::new();
    let rows = desk.mark(&files, "");
    assert_eq!(
        marks(&rows),
        [
            ("100", ""),
            ("92", "culls-backs"),
            ("0", "crashes"),
            ("", "not-marked"),
            ("0", "does-not-compile")
        ]
    );
    assert_eq!(
        (&*rows[2]["file"], &*rows[3]["file"]),
        ("'=1+1 & Zoë.JS", "'-notes.txt")
    );
    assert_says(&rows[4]["reason"], "it must define hitTriangle");
    let page = |row: usize| desk.read(&format!("marks/{}", rows[row]["page"]));
    assert_says(&page(0), "Mark: 100 of 100");
    assert_says(&page(1), "Mark: 92 of 100");
    for page in [page(2), desk.read("marks/class.html")] {
        assert!(
            page.contains("&lt;script&gt;")
                && page.contains("=1+1 &amp; Zoë")
                && !page.contains("<script")
        );
    }

    // Marks may have been changed by hand. Once they are replaced, no page of theirs is left to be handed back.
    desk.refuses("mark empty.js --out marks", "add --overwrite");
    desk.write("marks/feedback/mine.txt", "");
    desk.mark(&files[..1], "");
    assert_eq!(
        std::fs::read_dir(desk.path("marks/feedback"))
            .unwrap()
            .count(),
        2
    );
    desk.refuses("mark absent.js", "absent.js");
    desk.refuses("mark 'Ann Lee'", "is a folder");
}

#[test]
fn an_include_stays_within_what_was_handed_in() {
    let desk = Desk::new();
    let right = example("solutions/triangle.glsl");
    let including = |name: &str| format!("#include \"{name}\"\n");
    let with_helper = |name: &str| including(name) + &right.replace("1e-7", "TINY");
    for folder in ["solutions", "own/lib", "flat", "stray", "broken"] {
        std::fs::create_dir_all(desk.path(folder)).unwrap();
    }
    desk.write("solutions/triangle.glsl", &right);
    desk.write("secret.txt", "classified words");
    desk.write("stray/model.glsl", &right);
    desk.write("broken/tiny.glsl", "\nfloat TINY = ;");
    for helper in ["own/lib/tiny.glsl", "flat/tiny.glsl"] {
        desk.write(helper, "#pragma once\nconst float TINY = 1e-7;");
    }
    let files = [
        ("own/a.glsl", with_helper("lib/tiny.glsl")),
        ("up/a.glsl", including("../solutions/triangle.glsl")),
        (
            "absolute/a.glsl",
            including(desk.path("secret.txt").to_str().unwrap()),
        ),
        ("flat/a.glsl", with_helper("tiny.glsl")),
        ("flat/b.glsl", right.clone()),
        ("flat/c.glsl", including("b.glsl")),
        ("stray/a.glsl", including("model.glsl")),
        (
            "hidden/a.glsl",
            format!("#/**/include \"{}\"\n", desk.path("secret.txt").display()),
        ),
        ("broken/a.glsl", with_helper("tiny.glsl")),
    ];
    let rows = desk.mark(&files, "--device VULKAN");
    let [good, refused, broken] = [("100", ""), ("0", "refused"), ("0", "does-not-compile")];
    assert_eq!(
        marks(&rows),
        [
            good, refused, refused, refused, good, refused, refused, broken, broken
        ]
    );
    assert_says(&rows[8]["reason"], "Line 2 of tiny.glsl");
    assert!(!desk.read("marks/marks.csv").contains("classified"));

    #[cfg(unix)]
    {
        for link in ["link.glsl", "own/link.glsl"] {
            std::os::unix::fs::symlink(desk.path("solutions/triangle.glsl"), desk.path(link))
                .unwrap();
        }
        desk.write("own/a.glsl", &including("link.glsl"));
        desk.run("mark link.glsl own/a.glsl --out links --device VULKAN");
        assert_eq!(marks(&desk.table("links/marks.csv")), [refused; 2]);
    }
}

#[test]
fn time_and_memory_are_limited_and_the_rest_go_on() {
    let right = example("solutions/triangle.js");
    let doubling =
        String::from_iter((0..30).map(|step| format!("#define M{} M{step} + M{step}\n", step + 1)));
    let files = [
        (
            "macros.glsl",
            format!(
                "#define M0 1.0\n{doubling}#define ID(x) x\nfloat big = ID(M30);\n{}",
                example("solutions/triangle.glsl")
            ),
        ),
        (
            "greedy.js",
            "const all = []; for (;;) all.push(new Float64Array(1e6).fill(1));".into(),
        ),
        (
            "deep.js",
            "function hitTriangle() { return hitTriangle(); }".into(),
        ),
        ("long.js", format!("//{}\n{right}", " ".repeat(1 << 20))),
        (
            "reader.js",
            format!(
                "for (const door of ['std', 'os', 'fetch', 'process']) if (door in globalThis) throw door;\n{right}"
            ),
        ),
    ];
    let desk = Desk::new();
    let rows = desk.mark(&files, "--device VULKAN --timeout 120");
    assert_eq!(
        marks(&rows),
        [
            ("0", "out-of-memory"),
            ("0", "out-of-memory"),
            ("0", "crashes"),
            ("0", "refused"),
            ("100", "")
        ]
    );
    let rows = desk.mark(
        &[("loop.js", "function hitTriangle() { for (;;); }".into())],
        "--timeout 1",
    );
    assert_eq!(marks(&rows), [("0", "hangs")]);
}

#[test]
fn a_command_must_take_the_file_as_an_argument() {
    let desk = Desk::new();
    desk.write("a.c", "");
    let mark =
        |command: &str| format!("mark a.c --tracer \"{command} {{scene}} {{rays}} {{hits}}\"");
    desk.refuses(&mark("cc"), "needs {file}");
    desk.refuses(&mark("sh -c 'cc {file}'"), "an argument of its own");
    desk.refuses(&mark("no-such-program {file}"), "was not found");
    desk.run(&mark("{file}"));
    assert_eq!(
        marks(&desk.table("results/local/marks/marks.csv")),
        [("0", "refused")]
    );
}
