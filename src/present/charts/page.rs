//! Lays a figure out: title, legend, panels and footer, none of them over another.

use std::collections::BTreeSet;

use super::axis::{ChartAxis, Tick, ZERO_STRIP};
use super::figure::Figure;
use super::labels::{LabelRole, LabelRoom};
use super::legend;
use super::theme::{Palette, Style, Theme};
use crate::present::shapes::{Align, Point, Shape, shorten, width_of, wrap};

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
    pub shapes: Vec<Shape>,
    /// In points.
    pub size: Point,
    pub pixels: [u32; 2],
}

/// Series are labelled where they run, or all go into the legend if one finds no room.
pub fn lay_out(figure: &Figure, text: &PageText, style: &Style) -> Page {
    let palette = style.theme.palette();
    let attempt = |has_series_keys| {
        let (mut layout, size, pixels) = fitted(figure, text, style, &palette, has_series_keys);
        let is_labelled = layout.place_labels();
        let shapes = layout.shapes;
        (
            Page {
                shapes,
                size,
                pixels,
            },
            is_labelled,
        )
    };
    match attempt(false) {
        (page, true) => page,
        _ => attempt(true).0,
    }
}

/// A crowded figure gets a longer page on paper, and smaller text where the size is fixed.
fn fitted<'a>(
    figure: &'a Figure<'a>,
    text: &PageText,
    style: &Style,
    palette: &'a Palette,
    has_series_keys: bool,
) -> (PageLayout<'a>, Point, [u32; 2]) {
    const ATTEMPTS: i32 = 32;
    let ([width, height], zoom) = style.page();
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
            has_series_keys,
            may_widen: style.size.is_some() || style.theme != Theme::Print,
            shapes: Vec::new(),
            frames: Vec::new(),
        };
        attempt += 1;
        if layout.fill(size, text) || attempt == ATTEMPTS {
            return (
                layout,
                size,
                size.map(|side| (side * zoom / shrink).round() as u32),
            );
        }
    }
}

struct PageLayout<'a> {
    figure: &'a Figure<'a>,
    palette: &'a Palette,
    has_series_keys: bool,
    may_widen: bool,
    shapes: Vec<Shape>,
    /// Each panel's top left corner and size.
    frames: Vec<[Point; 2]>,
}

fn on_page([[left, top], [width, height]]: [Point; 2]) -> impl Fn(Point) -> Point + Copy {
    move |[x, y]| [left + x * width, top + (1.0 - y) * height]
}

impl PageLayout<'_> {
    /// Whether the panels got the room that they need.
    fn fill(&mut self, [width, height]: Point, text: &PageText) -> bool {
        let Palette {
            ground,
            ink,
            muted,
            is_narrow,
            ..
        } = *self.palette;
        let room = width - 2.0 * MARGIN;
        self.shapes.push(Shape::Box {
            corners: [[0.0; 2], [width, height]],
            colour: ground,
        });

        let mut top = MARGIN;
        let title = (
            &text.title,
            if is_narrow { NARROW_TITLE } else { TITLE },
            ink,
        );
        let notes = text.notes.iter().map(|note| (note, LABEL, muted));
        for (words, size, colour) in [title].into_iter().chain(notes) {
            for line in wrap(words, size, room) {
                let at = [MARGIN, top + size / 2.0];
                self.shapes
                    .push(Shape::text(at, &line, size, colour, Align::Start));
                top += size * LEADING;
            }
        }
        let series_keys = self
            .figure
            .series_keys
            .iter()
            .filter(|_| self.has_series_keys);
        let keys = Vec::from_iter(series_keys.chain(&self.figure.legend));
        top += legend::draw(
            &keys,
            [MARGIN, top + 2.0],
            room,
            self.palette,
            &mut self.shapes,
        );

        let mut bottom = height - MARGIN / 2.0;
        for line in text
            .footer
            .iter()
            .flat_map(|text| wrap(text, FOOTER, room))
            .rev()
        {
            bottom -= FOOTER * LEADING;
            let at = [MARGIN, bottom + FOOTER / 2.0];
            self.shapes
                .push(Shape::text(at, &line, FOOTER, muted, Align::Start));
        }
        self.panels([MARGIN, top + 10.0], [width - MARGIN, bottom - 8.0])
    }

    fn label_margin(&self) -> f64 {
        match self.has_series_keys || self.palette.is_narrow {
            true => 0.0,
            false => self.figure.label_margin,
        }
    }

    /// Whether every series can be told by its label or its key.
    fn place_labels(&mut self) -> bool {
        let mut unnamed = BTreeSet::from_iter(0..self.figure.series_keys.len());
        for (panel, &frame) in self.figure.panels.iter().zip(&self.frames) {
            let to_page = on_page(frame);
            let shapes = Vec::from_iter(
                panel
                    .shapes
                    .iter()
                    .map(|shape| shape.clone().moved(to_page)),
            );
            let labels = Vec::from_iter(
                panel
                    .labels
                    .iter()
                    .map(|label| label.clone().moved(to_page)),
            );
            let mut corners = [[0.0; 2], [1.0; 2]].map(to_page);
            corners[1][0] += self.label_margin();
            let mut room = LabelRoom::new(corners, &shapes);
            for (place, label) in labels.iter().enumerate() {
                let series = match &label.role {
                    LabelRole::Series(_) if self.has_series_keys => continue,
                    LabelRole::Series(series) => &series[..],
                    _ => &[],
                };
                if let Some(shapes) = room.take(&labels, place, self.palette.ground) {
                    self.shapes.extend(shapes);
                    unnamed.retain(|one| !series.contains(one));
                }
            }
        }
        unnamed.is_empty()
    }

    fn panels(&mut self, [left, top]: Point, [right, bottom]: Point) -> bool {
        const GAP: f64 = 34.0;
        let figure = self.figure;
        let bar_room = if figure.colour_bar.is_some() {
            COLOUR_BAR_ROOM
        } else {
            14.0 + self.label_margin()
        };
        let name_room = (right - left) * 0.3;
        let labels = figure.y.ticks(f64::MAX, |_| 1.0);
        let label_room = labels
            .iter()
            .map(|tick| width_of(&tick.1, SMALL))
            .fold(0.0, f64::max);
        let start = left + LABEL * LEADING + 10.0 + label_room.min(name_room);
        let across = right - bar_room - start + GAP;
        let down = bottom - LABEL * LEADING - top;

        // Of all grids, the one whose panels have most to spare in their tighter direction.
        let count = figure.panels.len().max(1);
        let heading = if count > 1 {
            SMALL * LEADING + 5.0
        } else {
            0.0
        };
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

        let x_ticks = figure
            .x
            .ticks(width, |label| width_of(label, SMALL).min(name_room) + 14.0);
        let y_room = if figure.y.slot_count().is_some() {
            SMALL + 1.0
        } else {
            2.0 * SMALL
        };
        let y_ticks = figure.y.ticks(height, |_| y_room);
        for (place, panel) in figure.panels.iter().enumerate() {
            let column = place % columns;
            let row = place / columns;
            let x0 = start + column as f64 * (width + GAP);
            let y0 = top + heading + row as f64 * (height + heading + below);
            let frame = [[x0, y0], [width, height]];
            self.frames.push(frame);
            let to_page = on_page(frame);
            let all = [
                &panel.shading[..],
                &self.backdrop(&x_ticks, &y_ticks),
                &panel.shapes,
            ]
            .concat();
            self.shapes
                .extend(all.into_iter().map(|shape| shape.moved(to_page)));
            if count > 1 {
                self.label(
                    [x0, y0 - heading / 2.0],
                    &panel.heading,
                    SMALL,
                    width + GAP - 8.0,
                    Align::Start,
                );
            }
            for (along, label) in &x_ticks {
                let [x, y] = to_page([*along, 0.0]);
                self.shapes
                    .push(Shape::line([[x, y], [x, y + 4.0]], self.palette.muted, 1.0));
                self.label([x, y + 14.0], label, SMALL, name_room, Align::Middle);
            }
            for (along, label) in y_ticks.iter().filter(|_| column == 0) {
                self.label(
                    [x0 - 6.0, to_page([0.0, *along])[1]],
                    label,
                    SMALL,
                    name_room,
                    Align::End,
                );
            }
        }

        let high = top + heading;
        let low = top + down - below;
        let middle = [start + (across - GAP) / 2.0, (high + low) / 2.0];
        self.label(
            [middle[0], bottom - LABEL * 0.7],
            &figure.x.label,
            LABEL,
            across,
            Align::Middle,
        );
        self.label(
            [left + LABEL / 2.0, middle[1]],
            &figure.y.label,
            LABEL,
            down,
            Align::Upright,
        );
        if let Some(axis) = &figure.colour_bar {
            self.colour_bar(axis, right, [high, low]);
        }
        spare(columns) >= 1.0 && width_of(&figure.y.label, LABEL) <= low - high + 16.0
    }

    /// The grid, the strips for zero and the two axes, in the unit square.
    fn backdrop(&self, x_ticks: &[Tick], y_ticks: &[Tick]) -> Vec<Shape> {
        let Palette {
            grid, strip, muted, ..
        } = *self.palette;
        let mut shapes = Vec::new();
        for (axis, ticks, turned) in [
            (&self.figure.x, x_ticks, false),
            (&self.figure.y, y_ticks, true),
        ] {
            let across = |from: f64, to: f64| match turned {
                true => [[0.0, from], [1.0, to]],
                false => [[from, 0.0], [to, 1.0]],
            };
            if axis.slot_count().is_none() {
                shapes.extend(
                    ticks
                        .iter()
                        .map(|tick| Shape::line(across(tick.0, tick.0), grid, 0.75)),
                );
            }
            if axis.has_zero_strip() {
                shapes.push(Shape::Box {
                    corners: across(0.0, ZERO_STRIP),
                    colour: strip,
                });
            }
        }
        shapes.push(Shape::line(
            [[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]],
            muted,
            1.0,
        ));
        shapes
    }

    fn colour_bar(&mut self, axis: &ChartAxis, right: f64, [top, bottom]: [f64; 2]) {
        const STEPS: u32 = 48;
        let left = right - COLOUR_BAR_ROOM + 14.0;
        let height_at = |along: f64| bottom + (top - bottom) * along;
        for step in 0..STEPS {
            let along = f64::from(step) / f64::from(STEPS);
            // Each step reaches the top, so that no seam shows between two of them.
            let corners = [[left, top], [left + 12.0, height_at(along)]];
            self.shapes.push(Shape::Box {
                corners,
                colour: self.palette.heat(along),
            });
        }
        for (along, label) in axis.ticks(bottom - top, |_| 2.0 * SMALL) {
            self.label(
                [left + 16.0, height_at(along)],
                &label,
                SMALL,
                60.0,
                Align::Start,
            );
        }
        let at = [right - LABEL / 2.0, height_at(0.5)];
        self.label(at, &axis.label, LABEL, bottom - top + 40.0, Align::Upright);
    }

    fn label(&mut self, at: Point, text: &str, size: f64, room: f64, align: Align) {
        self.shapes.push(Shape::text(
            at,
            &shorten(text, size, room),
            size,
            self.palette.ink,
            align,
        ));
    }
}
