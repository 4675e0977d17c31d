use itertools::{Itertools, iproduct};

use super::*;
use crate::present::charts::page::Page;
use crate::present::charts::tests::{illegible, texts};

fn page(diagram: Diagram) -> Page {
    Page {
        marks: sketch(diagram, Theme::Paper).0.marks,
        size: PAGE,
        pixels: [0; 2],
        has_series_keys: false,
    }
}

#[test]
fn each_is_legible_and_has_the_numbers_that_were_worked_out_by_hand() {
    for (diagram, expected) in [
        (
            Diagram::Ray,
            &["(3, 1, 0)", "o + 2 d  =  A + 0.5 e1 + 0.25 e2"][..],
        ),
        (
            Diagram::Volume,
            &[
                "base 16 × height 1 = 16",
                "base 4 × height 1 = 4",
                "base 16 × height 0.25 = 4",
            ],
        ),
        (
            Diagram::Winding,
            &[
                "counter-clockwise det = 16 the front",
                "clockwise det = −16 the back",
            ],
        ),
        (
            Diagram::Degenerate,
            &[
                "det = 0 under 10⁻⁷, and so rightly",
                "det = 4×10⁻⁸ under 10⁻⁷, and so wrongly",
            ],
        ),
        (
            Diagram::Buffers,
            &["1 0 0 · 5 0 0 · 1 4 0 · 0 16 32 48", "0 1 2 0 1 3 2 0"],
        ),
        (
            Diagram::Stride,
            &["(1, 0, 0) right", "(0, 0, 1) wrong", "(0, 5, 4) wrong"],
        ),
        (Diagram::Crack, &["neither: a crack"]),
        (Diagram::Bias, &["too deep"]),
    ] {
        let page = page(diagram);
        assert_eq!(illegible(&page), None, "{diagram}");
        let words = texts(&page).iter().map(|text| text.0).join(" ");
        assert!(expected.iter().all(|part| words.contains(part)), "{words}");
    }
}

#[test]
fn the_crack_and_the_sunken_point_are_real() {
    let [across, down] = rounding::GRID.map(|side| 1 - side / 2..side / 2);
    let outcomes = iproduct!(across, down).map(|steps| rounding::accepted_by(steps.into()));
    assert_eq!(outcomes.unique().count(), 4);
    let point = rounding::sunken_point();
    assert!(point.x > 3.0 * point.y && rounding::depth(point) < 1e-6);
}
