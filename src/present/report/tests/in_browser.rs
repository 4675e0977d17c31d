//! The report as a reader uses it, passed on without its folder.

use serde_json::json;

use super::browser::Browser;
use super::*;
use crate::results::made_up::at;

const MARKUP: &str = "=</script><b id=\"bold\">&'\u{1}.ply";

/// The browser comes second, so that it quits before its folder goes.
fn opened(mut folder: Results) -> (tempfile::TempDir, Browser) {
    folder.manifest.interactive = true;
    let alone = tempfile::tempdir().unwrap();
    std::fs::write(
        alone.path().join(REPORT),
        published(folder, &Style::default()).0,
    )
    .unwrap();
    let mut browser = Browser::start(alone.path());
    browser.open(&alone.path().join(REPORT));
    (alone, browser)
}

fn sweep() -> Results {
    results(grid(&Vec::from_iter(-12..3), &[-9, -7, -5]))
}

#[test]
fn names_stay_text() {
    let mut folder = results([Row {
        scene: MARKUP.into(),
        device: MARKUP.into(),
        ..row()
    }]);
    folder.manifest.title = MARKUP.into();
    let (_, out) = published(folder.clone(), &Style::default());
    let csv = std::fs::read_to_string(out.path().join("charts/loss-by-kernel.csv")).unwrap();
    assert!(csv.contains(",\"'=</script>") && !csv.contains("\"=</script>"));
    let (_folder, mut browser) = opened(folder);
    assert_eq!(
        browser.run("return [one('#bold'), one('h1').textContent]"),
        json!([null, MARKUP])
    );
    assert!(
        browser
            .run("return one('#sliders-setting').textContent")
            .as_str()
            .unwrap()
            .contains(MARKUP)
    );
}

const LAB: &str = "const place = ['cx', 'cy', 'class'].map((name) => one('#lab-point').getAttribute(name));
                   return [one('#lab-gamma').value, ...place, one('#lab-verdict').value].join(' | ')";

#[test]
fn the_barycentric_lab_takes_weights_that_are_dragged_or_typed() {
    let (_folder, mut browser) = opened(results([row()]));
    for (alpha, beta, expected) in [
        (0.25, 0.25, "0.50 | 80 | 0 | inside | inside"),
        (0.9, 0.6, "−0.50 | 240 | 24 | outside | outside: γ < 0"),
        (
            1.0,
            0.0,
            "0.00 | 160 | 80 | inside | on an edge, which counts as inside",
        ),
        (
            0.07,
            0.93,
            "0.00 | 160 | -68.8 | inside | on an edge, which counts as inside",
        ),
        (
            -0.1,
            -0.2,
            "1.30 | -48 | 8 | outside | outside: α < 0 and β < 0",
        ),
    ] {
        assert_eq!(
            browser.run(&format!(
                "slide('#lab-alpha', {alpha}); slide('#lab-beta', {beta}); {LAB}"
            )),
            expected
        );
    }
    browser.type_into("#lab-alpha-value", "0.5");
    browser.type_into("#lab-beta-value", "0.501");
    assert_eq!(
        browser.run(LAB),
        "−0.001 | 160.16 | -0.08 | outside | outside: γ < 0"
    );
    assert_eq!(browser.run("return one('#lab-beta').value"), "0.5");
    for (alpha, beta, gamma) in [
        ("1/3", "0,5", "0.166666667"),
        ("⅓", "2/3", "0.00"),
        ("−0.5", " .25", "1.25"),
        ("0.5", "-", "?"),
        ("0.5", "1/0", "?"),
        ("1½", "0", "?"),
    ] {
        browser.type_into("#lab-alpha-value", alpha);
        browser.type_into("#lab-beta-value", beta);
        assert_eq!(
            browser.run("return one('#lab-gamma').value"),
            gamma,
            "{alpha}, {beta}"
        );
    }
    assert!(
        browser
            .run(LAB)
            .as_str()
            .unwrap()
            .ends_with("numbers, such as 0.25 or 1/3")
    );
    browser.type_into("#lab-alpha-value", "0.3");
    const ARROW_UP: char = '\u{e013}';
    browser.press(ARROW_UP);
    assert_eq!(browser.run("return one('#lab-gamma').value"), "0.69");
}

const SLIDERS: &str = "return ['scale-value', 'epsilon-value', 'verdict'].map((name) => one('#sliders-' + name).value).join(' | ')";

#[test]
fn the_sliders_show_measured_rows_and_nothing_else() {
    let mut rows = grid(&[0, -2, -3], &[-7, -9]);
    rows.push(at(1.0, 0.0));
    let (_folder, mut browser) = opened(results(rows.clone()));
    assert!(
        browser
            .run(SLIDERS)
            .as_str()
            .unwrap()
            .starts_with("1 | 10⁻⁷ | The course's test loses none in 20,000")
    );
    assert_eq!(
        browser.run(&format!("slide('#sliders-scale', 1); {SLIDERS}")),
        format!(
            "0.01 | 10⁻⁷ | The course's test {}.",
            findings::loss(&rows[2])
        )
    );
    assert_eq!(
        browser.run("return all('#sliders input').map((slider) => slider.ariaValueText)"),
        json!(["0.01", "1e-7"])
    );
    let bars =
        "return all('#sliders .lost').map((bar) => (bar.height.baseVal.value / 1.4).toFixed(3))";
    assert_eq!(browser.run(bars), json!(["100.000", "0.245", "0.000"]));
    assert_eq!(
        browser.run("return all('#sliders-ticks text').map((tick) => tick.textContent)"),
        json!(["0.001", "0.01", "1"])
    );
    assert_eq!(
        browser.run(&format!("slide('#sliders-epsilon', 0); {SLIDERS}")),
        "0.01 | 0 | This pair was not measured."
    );
}

#[test]
fn after_back_the_figures_agree_with_their_sliders() {
    let (folder, mut browser) = opened(sweep());
    browser.type_into("#lab-alpha-value", "0.9");
    browser.run("slide('#lab-beta', 0.6); slide('#sliders-scale', 2); window.isOld = true");
    let before = [LAB, SLIDERS].map(|figure| browser.run(figure));
    std::fs::write(folder.path().join("other.html"), "elsewhere").unwrap();
    browser.open(&folder.path().join("other.html"));
    browser.go_back();
    let state =
        browser.run("return [window.isOld, one('#lab-beta').value, one('#sliders-scale').value]");
    assert_eq!(state, json!([null, "0.6", "2"]));
    assert_eq!([LAB, SLIDERS].map(|figure| browser.run(figure)), before);
    assert!(before[0].as_str().unwrap().ends_with("outside: γ < 0"));
}

#[test]
fn a_table_sorts_by_number_filters_and_shows_every_kind_of_wrong_answer() {
    let wrong = Row {
        faults: Some(3),
        wrong_distance: Some(2),
        wrong_barycentrics: Some(1),
        false_acceptances: Some(4),
        ..at(0.004, 1e-7)
    };
    let (_folder, mut browser) = opened(results([
        at(1.0, 1e-7),
        at(1e-4, 1e-7),
        wrong,
        at(0.01, 1e-7),
    ]));
    let headings =
        browser.run("return all('thead th').map((heading) => heading.textContent).join()");
    for kind in [
        "true hits lost",
        "escaped",
        "false hit",
        "misplaced",
        "barycentrics",
        "fault",
        "rounding",
        "hits lost to a determinant that is too small",
    ] {
        assert!(headings.as_str().unwrap().contains(kind), "{kind}");
    }
    let order = "return all('tbody tr').filter((row) => !row.hidden).map((row) => parseInt(row.cells[0].textContent))";
    let mut click = |heading: &str| {
        browser.run(&format!("all('thead th').find((heading) => heading.textContent === '{heading}').click(); {order}"))
    };
    assert_eq!(click("scale"), json!([1, 2, 3, 0]));
    assert_eq!(click("true hits lost"), json!([0, 3, 2, 1]));
    assert_eq!(click("true hits lost"), json!([1, 2, 3, 0]));
    assert_eq!(click("row"), json!([0, 1, 2, 3]));
    browser.run("one('th.axis button').focus()");
    browser.press(' ');
    assert_eq!(browser.run(order), json!([1, 2, 3, 0]));
}

#[test]
fn a_table_leads_with_what_varies_and_the_time_and_filters_by_column() {
    let cells = itertools::iproduct!([1, 1024, 10_240], [1.0, 0.1, 1e-5], ["tuned", "simple"]);
    let rows = cells.map(|(triangles, scale, name)| {
        let device = "GPU 102400".into();
        Row {
            device,
            ..at(scale, 1e-7)
        }
        .with_triangles(triangles)
        .in_loop(name)
        .taking(1.0)
    });
    let (_folder, mut browser) = opened(results(rows));
    assert_eq!(
        browser
            .run("return all('thead th').slice(0, 5).map((heading) => heading.textContent).join()"),
        "row,loop,scale,triangles,time to trace (ms)"
    );
    for (typed, shown) in [
        ("1024", "6 of 18"),
        ("1,024 triangles", "6 of 18"),
        ("1k", "6 of 18"),
        ("scale 1", "6 of 18"),
        ("Scale = 1, triangles 1", "2 of 18"),
        ("scale 0,1 tuned", "3 of 18"),
        ("scale 1e-5", "6 of 18"),
        ("10⁻⁵", "6 of 18"),
        ("simple loop scale 1", "3 of 18"),
        ("true hits lost 100%", "6 of 18"),
        ("epsilon 1e-7", "18"),
        ("epsilon 0", "0 of 18"),
        ("scale", "18"),
        ("102400", "18"),
    ] {
        browser.type_into(".filter input", typed);
        assert_eq!(
            browser.run("return one('.filter output').value"),
            format!("{shown} rows"),
            "{typed}"
        );
    }
}

#[test]
fn it_fits_a_phone_follows_dark_mode_and_prints_only_short_tables() {
    let (_folder, mut browser) = opened(sweep());
    let screen = |width: u32| json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
    browser.call("Emulation.setDeviceMetricsOverride", screen(1800));
    assert_eq!(browser.run("return one('table').offsetWidth > 1700"), true);

    browser.call("Emulation.setDeviceMetricsOverride", screen(390));
    let phone = browser.run(
        "one('.rows').scrollLeft = 300;
         const sizes = all('.chart text').filter((text) => text.getClientRects().length)
           .map((text) => parseFloat(getComputedStyle(text).fontSize) * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b));
         return [document.documentElement.scrollWidth, Math.min(...sizes), one('.rows').scrollLeft,
                 one('tbody th').getBoundingClientRect().left]",
    );
    let [width, smallest_text, scrolled, name_at] =
        [0, 1, 2, 3].map(|place| phone[place].as_f64().unwrap());
    assert!(
        width <= 390.0 && smallest_text > 8.5 && scrolled > 100.0 && name_at >= 0.0,
        "{phone}"
    );

    let grounds = "return [getComputedStyle(document.body).backgroundColor, getComputedStyle(one('.chart rect')).fill]";
    let dark = json!([{ "name": "prefers-color-scheme", "value": "dark" }]);
    browser.call("Emulation.setEmulatedMedia", json!({ "features": dark }));
    assert_eq!(
        browser.run(grounds),
        json!(["rgb(20, 23, 28)", "rgb(20, 23, 28)"])
    );

    let heat = browser.run(
        "const cells = all('.chart')[2].querySelectorAll('.wide rect');
         const green = (cell) => Number(getComputedStyle(cell).fill.match(/\\d+/g)[1]);
         return [green(cells[2]), green(cells[1])]",
    );
    let [total_loss, no_loss] = [0, 1].map(|place| heat[place].as_u64().unwrap());
    assert!(total_loss > 200 && no_loss < 50, "{heat}");

    // About the width of a page of A4 on its side.
    browser.call("Emulation.setDeviceMetricsOverride", screen(1040));
    browser.call(
        "Emulation.setEmulatedMedia",
        json!({ "media": "print", "features": dark }),
    );
    assert_eq!(
        browser.run(grounds),
        json!(["rgb(255, 255, 255)", "rgb(255, 255, 255)"])
    );
    assert_eq!(browser.run("return one('.rows').offsetHeight"), 0);
    browser.run("slide('.filter input', 'epsilon 1e-7')");
    assert_eq!(browser.run("return one('.rows').offsetHeight > 100"), true);
    let hidden = "const box = one('.rows'); return [box.scrollHeight - box.clientHeight, box.scrollWidth - box.clientWidth]";
    assert_eq!(browser.run(hidden), json!([0, 0]));
    // Browsers leave backgrounds out of print, so the bars must be shapes.
    assert_eq!(
        browser.run("return getComputedStyle(one('#sliders rect.lost')).fill"),
        "rgb(213, 94, 0)"
    );
}

#[test]
fn its_charts_and_data_can_be_saved_without_its_folder() {
    let (folder, mut browser) = opened(sweep());
    // A link that only answers to a click would lead nowhere in a new tab.
    browser.run("while (all('a[download]').some((link) => !link.href.startsWith('blob:'))) await new Promise((done) => setTimeout(done, 20))");
    let saved = folder.path().join("saved");
    browser.call(
        "Browser.setDownloadBehavior",
        json!({ "behavior": "allow", "downloadPath": saved }),
    );
    for (link, file, start) in [
        ("all('.chart a')[0]", "loss-by-scale.svg", &b"<svg"[..]),
        ("all('.chart a')[1]", "loss-by-scale.png", b"\x89PNG"),
        ("all('.chart a')[2]", "loss-by-scale.pdf", b"%PDF"),
        ("all('.chart a')[3]", "loss-by-scale.csv", b"tracer,"),
        (
            "one('a[download=\"results.csv\"]')",
            "results.csv",
            b"scene,",
        ),
    ] {
        browser.run(&format!("{link}.click()"));
        let bytes = (0..600).find_map(|_| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            std::fs::read(saved.join(file))
                .ok()
                .filter(|bytes| !bytes.is_empty())
        });
        assert!(
            bytes.is_some_and(|bytes| bytes.starts_with(start)),
            "{file}"
        );
    }
    assert_eq!(
        crate::results::table::read::<Row>(&saved.join("results.csv"))
            .unwrap()
            .len(),
        45
    );
}
