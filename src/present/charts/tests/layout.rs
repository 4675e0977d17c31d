use proptest::prelude::*;

use super::*;

#[test]
fn hard_cases_are_legible_in_every_kind_theme_and_shape() {
    let themes = Theme::ALL.iter().map(|&theme| Style { theme, size: None });
    let sizes = [[600, 900], [2400, 800]].map(|size| Style {
        size: Some(size),
        ..Style::default()
    });
    for style in themes.chain(sizes) {
        for (case, rows) in hard_cases() {
            for table in KINDS {
                let page = page(table, &rows, &style).unwrap();
                assert_eq!(illegible(&page), None, "{case}, {style:?}, {table}");
                assert!(style.size.is_none_or(|size| size == page.pixels));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_numbers_can_be_drawn(
        cells in prop::collection::vec((prop::num::f64::ANY, prop::num::f64::ANY, any::<u64>(), 0..3_u64), 1..6),
    ) {
        let made = |&(real, other, count, small): &(f64, f64, u64, u64)| {
            Row { scale: real, epsilon: Some(other), true_hits: Some(count), ..row() }.losing(small).taking(other)
        };
        let mut folder = results(cells.iter().map(made));
        let chosen = draw(std::slice::from_ref(&folder), None, &Style::default(), &Listener::default()).unwrap();
        folder.manifest.charts = KINDS.map(spec).into();
        for chart in draw(&[folder], None, &Style::default(), &Listener::default()).unwrap().iter().chain(&chosen) {
            prop_assert!(crate::present::typeset::parse(&chart.svg).is_ok());
        }
    }
}

#[test]
fn powers_of_ten_are_labelled_from_1e_minus_30_to_1e30() {
    let page = page(
        LOSS_BY_SCALE,
        &grid(&[-30, 0, 30], &[-7]),
        &Style::default(),
    )
    .unwrap();
    let labels: Vec<&str> = texts(&page).iter().map(|text| text.0).collect();
    assert!(
        ["10⁻³⁰", "1", "10³⁰"]
            .iter()
            .all(|label| labels.contains(label)),
        "{labels:?}"
    );
}

#[test]
fn a_pdf_that_is_345_pt_wide_has_no_text_under_8_pt() {
    let print = Style {
        theme: Theme::Print,
        size: None,
    };
    for (case, rows) in hard_cases() {
        for table in KINDS {
            let page = page(table, &rows, &print).unwrap();
            let sizes = page.marks.iter().filter_map(|mark| match mark {
                Mark::Text { size, .. } => Some(size * 345.0 / page.size[0]),
                _ => None,
            });
            assert!(sizes.fold(f64::MAX, f64::min) >= 8.0, "{case}, {table}");
        }
    }
    let pdf = chart(LOSS_BY_SCALE, grid(&[-2, 0], &[-7])).pdf;
    assert!(String::from_utf8_lossy(&pdf).contains("/MediaBox [0 0 345 "));
}

#[test]
fn a_line_is_labelled_beside_itself_in_its_own_colour() {
    for &theme in Theme::ALL {
        let page = page(
            "x = 'triangles'\ny = 'frame_ms'",
            &speeds(),
            &Style { theme, size: None },
        )
        .unwrap();
        for name in ["tuned", "simple", "screened"] {
            let own = theme
                .palette()
                .look_of(&row().in_loop(name), false)
                .unwrap()
                .colour;
            let is_label = |mark: &&Mark| matches!(mark, Mark::Text { text, colour, .. } if text.starts_with(name) && *colour == own);
            let [low, high] = page
                .marks
                .iter()
                .find(is_label)
                .unwrap()
                .text_corners()
                .unwrap();
            let is_near = |at: &Point| {
                (0..2).all(|side| (low[side] - 70.0..high[side] + 70.0).contains(&at[side]))
            };
            let is_its_marker = |mark: &Mark| matches!(mark, Mark::Marker { at, look, .. } if look.colour == own && is_near(at));
            assert!(page.marks.iter().any(is_its_marker), "{theme}, {name}");
        }
        assert!(
            texts(&page)
                .iter()
                .any(|text| text.0.starts_with("16.7 ms"))
        );
    }
}

#[test]
fn the_courses_epsilon_is_in_colour_and_its_rejected_side_is_shaded() {
    let palette = Theme::Paper.palette();
    let rows = grid(&[-4, -3, -2, -1], &[-9, -7, -5]);
    let lines = page(LOSS_BY_SCALE, &rows, &Style::default()).unwrap();
    assert_eq!(line_colours(&lines), [palette.subdued, palette.course]);

    let histogram = page(HISTOGRAM, &grid(&[-3, 0], &[-7]), &Style::default()).unwrap();
    let threshold = histogram.marks.iter().find_map(|mark| match mark {
        Mark::Line { points, colour, .. } if *colour == palette.course => Some(points[0][0]),
        _ => None,
    });
    let shading = histogram.marks.iter().rev().find_map(|mark| match mark {
        Mark::Box { corners, colour } if *colour == palette.rejected => {
            Some(corners.map(|corner| corner[0]))
        }
        _ => None,
    });
    let [left, right] = shading.unwrap();
    assert!(left < right && Some(right) == threshold);
}

#[test]
fn a_png_keeps_the_exact_colours_of_the_ground_and_of_each_line() {
    let chart = chart("x = 'triangles'\ny = 'time_ms'", speeds());
    let folder = tempfile::tempdir().unwrap();
    chart.save(folder.path()).unwrap();
    let file = folder.path().join(format!("charts/{}.png", chart.name));
    let png = png::Decoder::new(std::fs::File::open(file).unwrap());
    let entries = png.read_info().unwrap().info().palette.clone().unwrap();
    let palette = Theme::Paper.palette();
    let lines = ["tuned", "simple", "screened"].map(|name| row().in_loop(name));
    let lines = lines
        .iter()
        .map(|row| palette.look_of(row, false).unwrap().colour);
    for colour in lines.chain([palette.ground]) {
        let exact = [colour.0, colour.1, colour.2];
        assert!(entries.chunks(3).any(|entry| entry == exact), "{colour:?}");
    }
}
