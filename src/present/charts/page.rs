//! Lays a figure out: title, legend, panels and footer, none of them over another.

use std::collections::BTreeSet;

use super::axis::{ChartAxis, Tick, ZERO_STRIP};
use super::figure::Figure;
use super::labels::{LabelRole, LabelRoom};
use super::legend;
use super::theme::{Palette, Style, Theme};
use crate::present::look::Colour;
use crate::present::marks::{Align, Mark, Point, shorten, width_of, wrap};

const MARGIN: f64 = 14.0;
const TITLE: f64 = 18.0;
const NARROW_TITLE: f64 = 14.5;
pub const LABEL: f64 = 13.0;
pub const SMALL: f64 = 12.0;
const FOOTER: f64 = 10.5;
const LEADING: f64 = 1.35;
const COLOUR_BAR_ROOM: f64 = 105.0;

/// The words around a figure.
pub struct PageText {
    pub title: String,
    /// Under the title.
    pub notes: Vec<String>,
    pub footer: Vec<String>,
}

pub struct Page {
    pub marks: Vec<Mark>,
    /// In points.
    pub size: Point,
    pub pixels: [u32; 2],
    /// Whether its series are named in the legend, for lack of room beside them.
    pub has_series_keys: bool,
}

/// Series are labelled where they run, or all go into the legend if one finds no room.
pub fn lay_out(figure: &Figure, text: &PageText, style: &Style) -> Page {
    let palette = style.theme.palette();
    let mut layout = fitted(figure, text, style, &palette, false);
    if !layout.place_labels() {
        layout = fitted(figure, text, style, &palette, true);
        layout.place_labels();
    }
    layout.page
}

/// A crowded figure gets a longer page on paper, and smaller text where the size is fixed.
fn fitted<'a>(
    figure: &'a Figure<'a>,
    text: &PageText,
    style: &Style,
    palette: &'a Palette,
    has_series_keys: bool,
) -> PageLayout<'a> {
    const ATTEMPTS: i32 = 32;
    let (size, zoom) = style.page();
    // A chart without a title stands under that of a slide, and its letters must make up for the room.
    let closer = if text.title.is_empty() { 1.2 } else { 1.0 };
    let [width, height] = size.map(|side| side / closer);
    let zoom = zoom * closer;
    let mut attempt = 0;
    loop {
        let growth = 1.07_f64.powi(attempt);
        let shrink = match (style.size, style.theme) {
            (None, Theme::Print) => 1.0,
            (None, Theme::Paper) => (growth / 2.0).max(1.0),
            _ => growth,
        };
        let size = [width * shrink, height * growth];
        let mut layout = PageLayout {
            figure,
            palette,
            may_widen: style.size.is_some() || style.theme != Theme::Print,
            page: Page {
                marks: Vec::new(),
                size,
                pixels: size.map(|side| (side * zoom / shrink).round() as u32),
                has_series_keys,
            },
            frames: Vec::new(),
        };
        attempt += 1;
        if layout.fill(text) || attempt == ATTEMPTS {
            return layout;
        }
    }
}

struct PageLayout<'a> {
    figure: &'a Figure<'a>,
    palette: &'a Palette,
    may_widen: bool,
    page: Page,
    /// Each panel's top left corner and size.
    frames: Vec<[Point; 2]>,
}

fn on_page([[left, top], [width, height]]: [Point; 2]) -> impl Fn(Point) -> Point + Copy {
    move |[x, y]| [left + x * width, top + (1.0 - y) * height]
}

impl PageLayout<'_> {
    /// Whether the panels got the room that they need.
    fn fill(&mut self, text: &PageText) -> bool {
        let palette = self.palette;
        let [width, height] = self.page.size;
        let room = width - 2.0 * MARGIN;
        self.add(Mark::area([[0.0; 2], self.page.size], palette.ground));
        let title_size = if palette.is_narrow {
            NARROW_TITLE
        } else {
            TITLE
        };
        let mut top = self.paragraph(
            MARGIN,
            &wrap(&text.title, title_size, room),
            title_size,
            palette.ink,
        );
        let in_panels = self.figure.panels.is_empty().then_some(&self.figure.notes);
        for note in text
            .notes
            .iter()
            .chain(self.figure.notes.iter().filter(|_| in_panels.is_none()))
        {
            top = self.paragraph(top, &wrap(note, LABEL, room), LABEL, palette.muted);
        }
        let series_keys = self
            .figure
            .series_keys
            .iter()
            .filter(|_| self.page.has_series_keys);
        let keys = Vec::from_iter(series_keys.chain(&self.figure.legend));
        top += legend::draw(
            &keys,
            [MARGIN, top + 2.0],
            room,
            palette,
            &mut self.page.marks,
        );
        let footer = Vec::from_iter(text.footer.iter().flat_map(|text| wrap(text, FOOTER, room)));
        let bottom = height - MARGIN / 2.0 - footer.len() as f64 * FOOTER * LEADING;
        self.paragraph(bottom, &footer, FOOTER, palette.muted);
        if let Some(notes) = in_panels {
            let lines = wrap(&notes.join(" "), title_size, room - 2.0 * MARGIN);
            self.add(Mark::area(
                [[MARGIN, top + 10.0], [width - MARGIN, bottom - 8.0]],
                palette.strip,
            ));
            for (down, line) in lines.iter().enumerate() {
                let down = (down as f64 - (lines.len() - 1) as f64 / 2.0) * title_size * LEADING;
                self.label(
                    [width / 2.0, top.midpoint(bottom) + down],
                    line,
                    title_size,
                    room,
                    Align::Middle,
                );
            }
            return bottom - top > 8.0 * title_size;
        }
        self.panels([MARGIN, top + 10.0], [width - MARGIN, bottom - 8.0])
    }

    fn add(&mut self, mark: Mark) {
        self.page.marks.push(mark);
    }

    /// Writes lines at the left margin, and returns the height at which they end.
    fn paragraph(&mut self, mut top: f64, lines: &[String], size: f64, colour: Colour) -> f64 {
        for line in lines {
            let at = [MARGIN, top + size / 2.0];
            self.add(Mark::text(at, line, size, colour, Align::Start));
            top += size * LEADING;
        }
        top
    }

    fn label_margin(&self) -> f64 {
        match self.page.has_series_keys || self.palette.is_narrow {
            true => 0.0,
            false => self.figure.label_margin,
        }
    }

    /// Whether every series can be told by its label or its key.
    fn place_labels(&mut self) -> bool {
        let mut unnamed = BTreeSet::new();
        let mut named = BTreeSet::new();
        for (panel, &frame) in self.figure.panels.iter().zip(&self.frames) {
            let to_page = on_page(frame);
            let marks = Vec::from_iter(panel.marks.iter().map(|one| one.clone().moved(to_page)));
            let labels = Vec::from_iter(panel.labels.iter().map(|one| one.clone().moved(to_page)));
            let mut corners = [[0.0; 2], [1.0; 2]].map(to_page);
            corners[1][0] += self.label_margin();
            let mut room = LabelRoom::new(corners, &marks);
            for (place, label) in labels.iter().enumerate() {
                let series = match &label.role {
                    LabelRole::Series(_) if self.page.has_series_keys => continue,
                    LabelRole::Series(series) => &series[..],
                    _ => &[],
                };
                unnamed.extend(series.iter().copied());
                if let Some(marks) = room.take(&labels, place, self.palette.ground) {
                    self.page.marks.extend(marks);
                    named.extend(series.iter().copied());
                }
            }
        }
        unnamed.is_subset(&named) || self.figure.series_keys.is_empty()
    }

    fn panels(&mut self, [left, top]: Point, [right, bottom]: Point) -> bool {
        const GAP: f64 = 34.0;
        let figure = self.figure;
        let bar_room = match figure.colour_bar {
            Some(_) => COLOUR_BAR_ROOM,
            None => 14.0 + self.label_margin(),
        };
        let name_room = (right - left) * 0.3;
        let labels = figure.y.ticks(f64::MAX, |_| 1.0);
        let widths = labels.iter().map(|tick| width_of(&tick.1, SMALL));
        let label_room = widths.fold(0.0, f64::max);
        let start = left + LABEL * LEADING + 10.0 + label_room.min(name_room);
        let across = right - bar_room - start + GAP;
        let down = bottom - LABEL * LEADING - top;

        // Of all grids, the one whose panels have most to spare in their tighter direction.
        let count = figure.panels.len().max(1);
        let heading = f64::from(count > 1) * (SMALL * LEADING + 5.0);
        let below = SMALL * LEADING + 10.0;
        let panel_size = |columns: usize| {
            [
                across / columns as f64 - GAP,
                down / count.div_ceil(columns) as f64 - heading - below,
            ]
        };
        let least_width = match self.may_widen {
            true => figure.least_panel[0],
            false => figure.least_panel[0].min(panel_size(1)[0]),
        };
        let spare = |columns: usize| {
            let [width, height] = panel_size(columns);
            (width / least_width).min(height / figure.least_panel[1])
        };
        let columns = (1..=count)
            .max_by(|&a, &b| spare(a).total_cmp(&spare(b)))
            .unwrap_or(1);
        let [width, height] = panel_size(columns).map(|side| side.max(1.0));

        let x_room = |label: &str| width_of(label, SMALL).min(name_room) + 14.0;
        let y_room = figure.y.slot_count().map_or(2.0 * SMALL, |_| SMALL + 1.0);
        let x_ticks = figure.x.ticks(width, x_room);
        let y_ticks = figure.y.ticks(height, |_| y_room);
        let backdrop = self.backdrop(&x_ticks, &y_ticks);
        for (place, panel) in figure.panels.iter().enumerate() {
            let column = place % columns;
            let row = place / columns;
            let x0 = start + column as f64 * (width + GAP);
            let y0 = top + heading + row as f64 * (height + heading + below);
            let frame = [[x0, y0], [width, height]];
            self.frames.push(frame);
            let to_page = on_page(frame);
            for mark in [&panel.shading[..], &backdrop, &panel.marks].concat() {
                self.add(mark.moved(to_page));
            }
            if count > 1 {
                let at = [x0, y0 - heading / 2.0];
                self.label(at, &panel.heading, SMALL, width + GAP - 8.0, Align::Start);
            }
            for (along, label) in &x_ticks {
                let [x, y] = to_page([*along, 0.0]);
                self.add(Mark::line([[x, y], [x, y + 4.0]], self.palette.muted, 1.0));
                self.label([x, y + 14.0], label, SMALL, name_room, Align::Middle);
            }
            for (along, label) in y_ticks.iter().filter(|_| column == 0) {
                let at = [x0 - 6.0, to_page([0.0, *along])[1]];
                self.label(at, label, SMALL, name_room, Align::End);
            }
        }
        let high = top + heading;
        let low = top + down - below;
        let under = [start + (across - GAP) / 2.0, bottom - LABEL * 0.7];
        self.label(under, &figure.x.label, LABEL, across, Align::Middle);
        let beside = [left + LABEL / 2.0, (high + low) / 2.0];
        self.label(beside, &figure.y.label, LABEL, down, Align::Upright);
        if let Some(axis) = &figure.colour_bar {
            self.colour_bar(axis, right, [high, low]);
        }
        spare(columns) >= 1.0 && width_of(&figure.y.label, LABEL) <= low - high + 16.0
    }

    /// The grid, the strips for zero and the two axes, in the unit square.
    fn backdrop(&self, x_ticks: &[Tick], y_ticks: &[Tick]) -> Vec<Mark> {
        let Figure { x, y, .. } = self.figure;
        let mut marks = Vec::new();
        for (axis, ticks, is_upright) in [(x, x_ticks, false), (y, y_ticks, true)] {
            let across = |from: f64, to: f64| match is_upright {
                true => [[0.0, from], [1.0, to]],
                false => [[from, 0.0], [to, 1.0]],
            };
            for &(along, _) in ticks.iter().filter(|_| axis.slot_count().is_none()) {
                marks.push(Mark::line(across(along, along), self.palette.grid, 0.75));
            }
            if axis.has_zero_strip() {
                marks.push(Mark::area(across(0.0, ZERO_STRIP), self.palette.strip));
            }
        }
        let axes = [[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]];
        marks.push(Mark::line(axes, self.palette.muted, 1.0));
        marks
    }

    fn colour_bar(&mut self, axis: &ChartAxis, right: f64, [top, bottom]: [f64; 2]) {
        const STEPS: u32 = 48;
        let left = right - COLOUR_BAR_ROOM + 14.0;
        let height_at = |along: f64| bottom + (top - bottom) * along;
        for step in 0..STEPS {
            let along = f64::from(step) / f64::from(STEPS);
            // Each step reaches the top, so that no seam shows between two of them.
            let corners = [[left, top], [left + 12.0, height_at(along)]];
            self.add(Mark::area(corners, self.palette.heat(along)));
        }
        for (along, label) in axis.ticks(bottom - top, |_| 2.0 * SMALL) {
            let at = [left + 16.0, height_at(along)];
            self.label(at, &label, SMALL, 60.0, Align::Start);
        }
        let at = [right - LABEL / 2.0, height_at(0.5)];
        self.label(at, &axis.label, LABEL, bottom - top + 40.0, Align::Upright);
    }

    fn label(&mut self, at: Point, text: &str, size: f64, room: f64, align: Align) {
        let text = shorten(text, size, room);
        self.add(Mark::text(at, &text, size, self.palette.ink, align));
    }
}
