use super::*;
use crate::present::look::{ACNE, LEAK};

const LINES: &str = "kind = 'acne'\nx = 'bias'";
const MAP: &str = "kind = 'window'\nx = 'offset'\ny = 'bias'";

/// Acne needs a bias of 10⁻⁵ of the offset, and leaks allow one of 10⁻³.
fn bouncing(offsets: &[f64]) -> Vec<Row> {
    let bounce = |offset: f64, power: i32| {
        let bias = 10f64.powi(power);
        Row {
            rays: "bounce".into(),
            spawn: "t-min".into(),
            bias: Some(bias),
            offset,
            self_hits: Some(if bias < 0.9e-5 * offset { 30_000 } else { 0 }),
            leaks: Some((bias * 30_000.0) as u64),
            ..row()
        }
    };
    let curve = |&offset: &f64| (-7..0).map(move |power| bounce(offset, power));
    offsets.iter().flat_map(curve).collect()
}

#[test]
fn both_kinds_are_legible_in_every_theme() {
    for offsets in [&[1.0][..], &[1.0, 10.0, 100.0, 1e3, 1e4, 1e5]] {
        for &theme in Theme::ALL {
            for table in [LINES, MAP] {
                let page = page(table, &bouncing(offsets), &Style { theme, size: None });
                assert_eq!(illegible(&page.unwrap()), None, "{theme}, {table}");
            }
        }
    }
}

#[test]
fn a_window_is_named_only_where_it_is_open() {
    let has_window = |offset| {
        chart(LINES, bouncing(&[offset]))
            .title
            .ends_with(" to 0.001")
    };
    assert!(has_window(1.0) && !has_window(1e4));
}

#[test]
fn a_map_colours_each_cell_by_its_flaw() {
    let page = page(MAP, &bouncing(&[1.0, 1e4]), &Style::default()).unwrap();
    let cells = |wanted| {
        let is_cell = |mark: &&Mark| matches!(mark, Mark::Box { colour, .. } if *colour == wanted);
        // The legend has one too.
        page.marks.iter().filter(is_cell).count() - 1
    };
    assert_eq!([cells(ACNE), cells(LEAK)], [2 + 5, 2 + 1]);
}

#[test]
fn other_rays_have_no_place_on_them() {
    assert!(page(LINES, &grid(&[0, 1], &[-7]), &Style::default()).is_none());
}

#[test]
fn no_bias_is_safe_where_hits_are_lost() {
    let rows = Vec::from_iter(bouncing(&[1.0]).into_iter().map(|row| row.losing(500)));
    let told = crate::present::findings::acne_and_leaks(&rows[3]).unwrap();
    assert!(told.contains("loses the true hit of 0.763%"), "{told}");
    assert!(chart(LINES, rows).title.starts_with("No bias"));
}
