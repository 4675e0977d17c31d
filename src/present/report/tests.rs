use std::process::{Command, Stdio};

use super::*;
use crate::present::charts::Theme;
use crate::results::made_up::{at, grid, results, row, speeds};
use crate::results::row::{Row, Status};

const MARKUP: &str = "=</script><b id=\"bold\">&'\u{1}.ply";

/// The report, and the folder that it is in.
fn published(folder: Results, style: &Style) -> (String, tempfile::TempDir) {
    let out = tempfile::tempdir().unwrap();
    publish(&[folder], out.path(), style).unwrap();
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
    assert!(read("svg").starts_with(b"<svg") && read("csv").starts_with(b"device,scene,"));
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
    folder.rows[0].status = Status::Unsupported;
    folder.rows[0].reason = "no f64".into();
    folder.manifest.command = "raygauge run baseline".into();
    folder.manifest.devices = vec![Default::default()];
    folder.manifest.images = ["a.png", "b.png"]
        .map(|file| Image {
            file: file.into(),
            caption: "A view".into(),
        })
        .into();

    let (html, _) = published(folder, &Style::default());
    let mut rest = html.as_str();
    for part in [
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
    assert!(!html.contains("<script") && !html.contains("<link") && !html.contains("url("));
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
        publish(&[folder], out.path(), &Style::default()),
        Err(Error::Input(_))
    ));
    std::fs::write(out.path().join(CHARTS), "a file").unwrap();
    assert!(matches!(
        publish(&[results([row()])], out.path(), &Style::default()),
        Err(Error::Write { .. })
    ));
}

#[test]
fn names_stay_text() {
    let mut folder = results([Row {
        scene: MARKUP.into(),
        device: MARKUP.into(),
        ..row()
    }]);
    folder.manifest.title = MARKUP.into();
    folder.manifest.interactive = true;
    let (_, out) = published(folder.clone(), &Style::default());
    let csv = std::fs::read_to_string(out.path().join("charts/loss-by-kernel.csv")).unwrap();
    assert!(csv.lines().nth(1).unwrap().starts_with("\"'=</script>"));
    let seen = in_browser(
        folder,
        "say(part('bold')); say(document.querySelector('h1').textContent); say(part('sliders-setting').textContent);",
    );
    assert_eq!(seen[..2], ["null", MARKUP]);
    assert!(seen[2].contains(MARKUP));
}

/// What `script` says after headless Chromium has loaded the folder's interactive report.
fn in_browser(mut folder: Results, script: &str) -> Vec<String> {
    folder.manifest.interactive = true;
    let (html, out) = published(folder, &Style::default());
    let driver = format!(
        "<script>
         const said = [];
         const say = (value) => said.push(encodeURIComponent(value));
         const part = (id) => document.getElementById(id);
         const slide = (id, value) => {{
           part(id).value = value;
           part(id).dispatchEvent(new Event('input', {{ bubbles: true }}));
         }};
         try {{ {script} }} catch (error) {{ say(error); }}
         document.documentElement.textContent = '@@' + said.join(' ') + '@@';
         </script>"
    );
    let page = out.path().join("driven.html");
    std::fs::write(&page, html + &driver).unwrap();
    let output = Command::new("chromium")
        .args([
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--dump-dom",
        ])
        .args([
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--no-proxy-server",
        ])
        .arg(format!(
            "--user-data-dir={}",
            out.path().join("profile").display()
        ))
        .arg(&page)
        .stdin(Stdio::null())
        .output()
        .expect("this test needs `chromium`, which scripts/test installs");
    let dom = String::from_utf8_lossy(&output.stdout);
    let said = dom
        .split("@@")
        .nth(1)
        .unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    said.split(' ')
        .map(|word| {
            percent_encoding::percent_decode_str(word)
                .decode_utf8_lossy()
                .into()
        })
        .collect()
}

#[test]
fn the_barycentric_lab_derives_gamma_and_moves_only_the_point() {
    let script = "
        for (const [alpha, beta] of [[0.25, 0.25], [0.9, 0.6], [1, 0], [0.07, 0.93], [-0.1, -0.2]]) {
          slide('lab-alpha', alpha);
          slide('lab-beta', beta);
          const [x, y, look] = ['cx', 'cy', 'class'].map((name) => part('lab-point').getAttribute(name));
          say([part('lab-gamma').value, x, y, look, part('lab-verdict').value].join(' | '));
        }
        say(part('lab-triangle').getAttribute('points'));";
    let expected = [
        "0.50 | 80 | 0 | inside | inside",
        "−0.50 | 240 | 24 | outside | outside: γ < 0",
        "0.00 | 160 | 80 | inside | on an edge, which counts as inside",
        "0.00 | 160 | -68.8 | inside | on an edge, which counts as inside",
        "1.30 | -48 | 8 | outside | outside: α < 0 and β < 0",
        "160,80 160,-80 0,0",
    ];
    assert_eq!(in_browser(results([row()]), script), expected);
}

#[test]
fn the_sliders_show_measured_rows_and_nothing_else() {
    let mut rows = grid(&[0, -2, -3], &[-7, -9]);
    rows.push(at(1.0, 0.0));
    let script = "
        const read = () => say(['scale-value', 'epsilon-value', 'verdict'].map((name) => part('sliders-' + name).value).join(' | '));
        read();
        slide('sliders-scale', 1);
        read();
        say(Array.from(part('sliders-bars').children, (bar) => bar.style.getPropertyValue('--lost') + bar.className));
        slide('sliders-epsilon', 0);
        read();";
    let seen = in_browser(results(rows.clone()), script);
    assert!(
        seen[0].starts_with("1 | 10⁻⁷ | The test loses none in 20,000 true hits"),
        "{seen:?}"
    );
    assert_eq!(
        seen[1],
        format!("0.01 | 10⁻⁷ | The test {}.", findings::loss(&rows[2]))
    );
    assert_eq!(
        seen[2..],
        [
            "100%,0.245%chosen,0%",
            "0.01 | 0 | This pair was not measured."
        ]
    );
}
