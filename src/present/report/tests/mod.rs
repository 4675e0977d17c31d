mod browser;
mod in_browser;

use super::*;
use crate::plan::outline::{Section, SlideSpec, StudyOutline, Topic};
use crate::present::charts::Theme;
use crate::results::made_up::{grid, results, row, speeds};
use crate::results::manifest::Image;
use crate::results::row::{Row, Status};
use crate::results::saved::IMAGES;

/// The report, and the folder that it is in.
fn published(folder: Results, style: &Style) -> (String, tempfile::TempDir) {
    let out = tempfile::tempdir().unwrap();
    publish(&[folder], out.path(), None, style, &Listener::default()).unwrap();
    (
        std::fs::read_to_string(out.path().join(REPORT)).unwrap(),
        out,
    )
}

#[test]
fn every_chart_is_written_in_four_formats_at_the_size_asked_for() {
    let (_, out) = published(
        results([row()]),
        &Style {
            theme: Theme::Dark,
            size: Some([901, 555]),
        },
    );
    let read = |format: &str| {
        std::fs::read(out.path().join(format!("charts/loss-by-kernel.{format}"))).unwrap()
    };
    assert!(read("svg").starts_with(b"<svg") && read("csv").starts_with(b"tracer,"));
    let pdf = String::from_utf8_lossy(&read("pdf")).into_owned();
    assert!(pdf.starts_with("%PDF") && pdf.contains("DejaVuSans") && pdf.contains("/FontFile"));

    let png = resvg::tiny_skia::Pixmap::decode_png(&read("png")).unwrap();
    assert_eq!([png.width(), png.height()], [901, 555]);
    let title_band = &png.pixels()[..901 * 40];
    assert!(title_band[0].red() < 40 && title_band.iter().any(|pixel| pixel.red() > 200));
}

#[test]
fn the_report_has_its_parts_in_order_and_needs_no_other_file() {
    let source = tempfile::tempdir().unwrap();
    std::fs::create_dir(source.path().join(IMAGES)).unwrap();
    std::fs::write(source.path().join("images/a.png"), "pixels").unwrap();
    let mut folder = Results {
        folder: source.path().into(),
        ..results(speeds())
    };
    folder.rows[0].status = Status::Unsupported.into();
    folder.rows[0].reason = "no f64".into();
    folder.manifest.command = "raygauge run baseline".into();
    folder.manifest.devices = vec![Default::default()];
    folder.manifest.images = ["a.png", "b.png"]
        .map(|file| Image {
            file: file.into(),
            caption: "A view".into(),
            parts: Vec::new(),
        })
        .into();

    let (html, _) = published(folder, &Style::default());
    let mut rest = html.as_str();
    for part in [
        "<h1>A sweep of loop and triangles on icosphere</h1>",
        "<nav",
        "tests per second",
        "<svg",
        "base64,cGl4ZWxz",
        "A view",
        "b.png is missing",
        "<table>",
        "unsupported: no f64",
        "Devices",
        "raygauge run baseline",
    ] {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("`{part}` is out of place"))
            .1;
    }
    assert_eq!(
        html.matches("src=").count(),
        html.matches("src=\"data:").count()
    );
    assert!(!html.contains("<link") && !html.contains("url("));
}

#[test]
fn a_run_with_no_rows_yet_has_a_report() {
    assert!(
        published(results([]), &Style::default())
            .0
            .contains("No row has been measured.")
    );
}

#[test]
fn an_image_outside_the_folder_and_a_blocked_output_are_errors() {
    let out = tempfile::tempdir().unwrap();
    let mut folder = results([row()]);
    folder.manifest.images = vec![Image {
        file: "../results.csv".into(),
        ..Image::default()
    }];
    assert!(matches!(
        publish(
            &[folder],
            out.path(),
            None,
            &Style::default(),
            &Listener::default()
        ),
        Err(Error::Input(_))
    ));
    std::fs::write(out.path().join(CHARTS), "a file").unwrap();
    assert!(matches!(
        publish(
            &[results([row()])],
            out.path(),
            None,
            &Style::default(),
            &Listener::default()
        ),
        Err(Error::Write { .. })
    ));
}

#[test]
fn a_section_has_its_finding_and_its_figures_and_nothing_is_shown_twice() {
    let mut folder = results([grid(&[-3, -2, 0], &[-7]), speeds()].concat());
    folder.manifest.outline = StudyOutline {
        picture: Some("loss-by-scale".into()),
        sections: vec![Section {
            title: "How fast?".into(),
            text: "One.\n\nRun `two`.".into(),
            topic: Some(Topic::Speed.into()),
            slides: Vec::new(),
            figures: ["time-by-triangles", "weights"].map(String::from).into(),
        }],
        ..StudyOutline::default()
    };
    let (html, _) = published(folder, &Style::default());
    let parts = [
        "href=\"#1-how-fast\"",
        "<strong>Small triangles vanish.",
        "charts/loss-by-scale.svg",
        "id=\"1-how-fast\"><h2>How fast?</h2><p>One.</p><p>Run <code>two</code>.</p>",
        "<strong>The tuned loop reaches",
        "charts/time-by-triangles.svg",
        "<figure id=\"lab\"",
        "<h2>Details</h2>",
        "instruction slots (fused",
    ];
    assert!(
        parts.iter().all(|part| html.matches(part).count() == 1),
        "{:?}",
        parts.map(|part| html.matches(part).count())
    );
    assert!(parts.map(|part| html.find(part)).is_sorted());
}

#[test]
fn slides_hold_their_texts_as_text_and_edits_to_them_are_never_replaced() {
    const AWKWARD: &str = "<a:t>Möller & \u{1}Trumbore</a:t>";
    let slide = |title: &str, text: &str, figure: Option<&str>| SlideSpec {
        title: title.into(),
        text: text.into(),
        figure: figure.map(Into::into),
    };
    let mut folder = results(grid(&[-3, -2, 0], &[-7]));
    folder.manifest.outline.sections = vec![Section {
        slides: vec![
            slide(AWKWARD, "One.\n\nTwo.", Some("diagram-ray")),
            slide("", "", Some("loss-by-scale")),
            slide("Its picture could not be made", "", Some("stride")),
            slide("Too much", &"words ".repeat(2000), None),
        ],
        ..Section::default()
    }];
    let out = tempfile::tempdir().unwrap();
    let notes = |folder: &Results| {
        let listener = Listener::default();
        publish(
            std::slice::from_ref(folder),
            out.path(),
            None,
            &Style::default(),
            &listener,
        )
        .unwrap();
        listener.notes().concat()
    };
    assert_eq!(
        notes(&folder),
        "Slide 4 has more text than fits. Split it into two slides."
    );

    let [pdf, editable] = ["slides.pdf", "slides.pptx"].map(|name| out.path().join(name));
    let pages = || {
        String::from_utf8_lossy(&std::fs::read(&pdf).unwrap())
            .matches("/MediaBox [0 0 960 540]")
            .count()
    };
    assert_eq!(pages(), 4);
    let deck = pptx::Presentation::open(&editable).unwrap();
    assert_eq!(deck.slide_size().unwrap(), Some((12_192_000, 6_858_000)));
    let slides = deck.slides().unwrap();
    let [first, second] =
        [1, 2].map(|place| String::from_utf8_lossy(deck.slide_xml(&slides[place]).unwrap()));
    assert!(
        first.contains("&lt;a:t&gt;Möller &amp;  Trumbore")
            && first.contains("<a:t>Two.</a:t>")
            && first.contains("<p:pic")
    );
    assert!(
        second.contains("<a:t>Small triangles vanish: under 1%"),
        "{second}"
    );

    std::fs::write(&editable, "a teacher's edits").unwrap();
    folder.manifest.outline.sections[0].slides.truncate(1);
    for _ in 0..2 {
        assert!(notes(&folder).contains("slides.pptx is not as raygauge wrote it"));
    }
    assert_eq!(pages(), 2);
    notes(&results([row()]));
    assert!(!pdf.exists() && std::fs::read(&editable).unwrap() == b"a teacher's edits");
}
