use super::*;

fn sweep() -> Vec<Row> {
    let mut rows = grid(&[-3, -2, -1, 0], &[-9, -7, -5]);
    rows.push(Row {
        kernel: "watertight".into(),
        epsilon: None,
        ..row()
    });
    rows
}

/// The chart of loss against scale, with these keys, as `plot --charts` draws it.
fn from_file(keys: &str) -> Result<Chart> {
    let file = ChartFile {
        path: "mine.toml".into(),
        specs: vec![spec(&format!("{LOSS_BY_SCALE}\n{keys}"))],
        keeps_others: false,
    };
    Ok(draw(
        &[results(sweep())],
        Some(&file),
        &Style::default(),
        &Listener::default(),
    )?
    .remove(0))
}

fn laid_out(keys: &str) -> Page {
    page(
        &format!("{LOSS_BY_SCALE}\n{keys}"),
        &sweep(),
        &Style::default(),
    )
    .unwrap()
}

#[test]
fn where_selects_rows_however_a_value_is_typed() {
    let rows = |keys: &str| {
        csv::Reader::from_reader(from_file(keys).unwrap().csv())
            .records()
            .count()
    };
    for value in ["1e-7", "'1e-7'", "[0.0000001]", "1.002e-7"] {
        assert_eq!(
            rows(&format!("where = {{ epsilon = {value} }}")),
            4 + 1,
            "{value}"
        );
    }
    assert_eq!(
        rows(
            "where = { epsilon = '1e-7, 1e-5', kernel = 'Lesson', ray-count = '64k', device = 'gpu' }"
        ),
        8
    );
}

#[test]
fn a_value_that_no_row_has_is_refused_with_those_that_they_do_have() {
    for (keys, cause) in [
        (
            "where = { epsilon = 1e-6 }",
            "`where`: none of the rows has `1e-6`: their epsilon is 1e-9, 1e-7, 1e-5",
        ),
        ("where = { scael = 1 }", "did you mean `scale`?"),
        ("where = { faults = 1 }", "`faults` is a result"),
        (
            "where = { kernel = 'watertight', scale = 0.01 }",
            "no row has all the values",
        ),
        (
            "highlight = 'plucker'",
            "`highlight`: none of the rows has `plucker`",
        ),
        ("x_range = [10, 100]", "every row is outside"),
        ("x_range = [1, 0.1]", "the smaller first"),
        ("y_range = [0, nan]", "not a finite number"),
        ("y_range = [0, 100]", "a rate is a share of 1"),
    ] {
        let message = from_file(keys).err().unwrap().to_string();
        assert!(
            message.starts_with("mine.toml: chart `chart`: ") && message.contains(cause),
            "{message}"
        );
    }
    assert!(check(&spec(&format!("{BARS}\ny_range = [0.1, 0.5]"))).is_err());
}

#[test]
fn a_range_keeps_every_line_in_its_panel_and_owns_up_to_what_it_hides() {
    let keys = "x_range = '0.001..0.1'\ny_range = [0, '1%']\nlog = false";
    assert!(
        from_file(keys)
            .unwrap()
            .caption
            .contains("7 rows outside the range")
    );
    let page = laid_out(keys);
    assert_eq!(illegible(&page), None);
    let top = texts(&page).iter().find(|text| text.0 == "1%").unwrap().1[0][1];
    let is_above = |mark: &Mark| matches!(mark, Mark::Line { points, width: 1.2.., .. } if points.iter().any(|point| point[1] < top));
    assert!(!page.marks.iter().any(is_above));
}

#[test]
fn labels_notes_footer_and_highlight_are_the_charts_own() {
    let page = laid_out(
        "x_label = 'size'\ny_label = 'gone'\nfooter = 'Lecture 3'\nhighlight = { epsilon = 1e-5 }\n\
         notes = ['Look left', { x = 0.1, y = '50%', text = 'here' }, { x = 0.003, text = 'a bunny' }, { x = 99, text = 'far' }]",
    );
    assert_eq!(illegible(&page), None);
    let texts = texts(&page);
    let place = |wanted: &str| {
        texts
            .iter()
            .find(|text| text.0 == wanted)
            .unwrap_or_else(|| panic!("{wanted}"))
            .1[0]
    };
    assert!(place("size")[1] < place("Lecture 3")[1] && place("gone")[0] < place("100%")[0]);
    assert!(place("Look left")[1] < place("far")[1] && place("far")[1] < place("100%")[1]);
    assert!(
        (place("here")[0] - place("0.1")[0]).abs() < 80.0 && place("a bunny")[0] < place("0.01")[0]
    );
    let colours = line_colours(&page);
    assert!(colours.len() == 2 && !colours.contains(&Theme::Paper.palette().course));
    assert_eq!(from_file("footer = false").unwrap().caption, "");
}

#[test]
fn intervals_are_drawn_when_asked_for_and_are_always_in_the_csv() {
    assert!(laid_out("intervals = true").marks.len() > laid_out("").marks.len() + 3);
    let csv = String::from_utf8(from_file("").unwrap().csv().into()).unwrap();
    assert!(csv.contains("predicted_rate") && csv.contains("false_rejection_rate_high"));
}

#[test]
fn series_take_the_names_colours_and_order_that_are_given() {
    let keys = "names = { tuned = 'schnell', simple = 'einfach' }\ncolors = { tuned = 'crimson', simple = '#123456' }\n\
                order = ['screened', 'simple']";
    let one_size = Vec::from_iter(speeds().into_iter().take(3));
    for (table, rows) in [
        ("x = 'triangles'", speeds()),
        ("kind = 'bars'\nx = 'loop'", one_size),
    ] {
        let page = page(
            &format!("{table}\ny = 'throughput'\n{keys}"),
            &rows,
            &Style::default(),
        )
        .unwrap();
        let words = Vec::from_iter(texts(&page).iter().map(|text| text.0)).join(" ");
        assert!(
            words.contains("as fast as einfach, and schnell") && !words.contains("tuned"),
            "{words}"
        );
        for own in [0xdc143c, 0x123456].map(crate::present::look::rgb) {
            let has = |mark: &Mark| matches!(mark, Mark::Line { colour, .. } | Mark::Box { colour, .. } if *colour == own);
            assert!(page.marks.iter().any(has), "{table}");
        }
        let height = |name| Some(texts(&page).into_iter().find(|text| text.0 == name)?.1[0][1]);
        assert!(
            !table.contains("bars")
                || ["screened", "einfach", "schnell"]
                    .map(|name| height(name).unwrap())
                    .is_sorted()
        );
    }
    let race = chart(
        "x = 'triangles'\ny = 'time_ms'\nnames = { 'my tree' = 'our BVH' }",
        race(),
    );
    assert!(
        race.title.starts_with("Our BVH on") && race.svg.contains("\nour BVH"),
        "{}",
        race.title
    );
    assert!(
        from_file("names = { 1e-7 = 'ours' }")
            .unwrap()
            .title
            .starts_with("With ours, ")
    );
    for (keys, cause) in [
        (
            "names = { plucker = 'P' }",
            "`names`: none of the rows has `plucker`",
        ),
        ("colours = { 1e-7 = 'blu' }", "`blu` is not a solid colour"),
        ("names = { 1e-7 = 'A', 1e-5 = 'A' }", "both named `A`"),
        ("order = [1e-6]", "`order`: none of the rows has `1e-6`"),
    ] {
        assert!(
            from_file(keys).err().unwrap().to_string().contains(cause),
            "{keys}"
        );
    }
}

#[test]
fn the_colour_of_one_slot_does_not_take_over_the_legend_of_the_series() {
    let table = "kind = 'bars'\nx = 'loop'\ny = 'throughput'\nseries = 'triangles'\ncolours = { tuned = 'crimson' }";
    let svg = chart(table, speeds()).svg;
    assert!(svg.contains("tuned") && !svg.contains("#DC143C"));
}
