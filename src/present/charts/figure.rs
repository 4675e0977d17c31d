//! What one kind of chart makes of its rows, before it has a place on a page.

use super::axis::ChartAxis;
use super::labels::{FloatingLabel, LabelRole};
use super::legend::LegendKey;
use super::selection::Selection;
use super::theme::Palette;
use crate::base::numbers::Notation::Typeset;
use crate::present::look::Colour;
use crate::present::marks::{Mark, Point};
use crate::results::columns::{FRAME_MS, FRAME_RAYS, FRAME_TIME};
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

pub struct Figure<'a> {
    pub x: ChartAxis<'a>,
    pub y: ChartAxis<'a>,
    /// With none, the page has only its words.
    pub panels: Vec<Panel>,
    /// Sentences that stand in for lines which would only have lain on zero.
    pub notes: Vec<String>,
    /// Shown in place of the series' labels, if those find no room.
    pub series_keys: Vec<LegendKey>,
    pub legend: Vec<LegendKey>,
    pub colour_bar: Option<ChartAxis<'a>>,
    /// Room to the right of the panel, in points, for labels at the ends of its lines.
    pub label_margin: f64,
    /// The smallest panel that can be read, in points.
    pub least_panel: Point,
}

/// Its marks and labels are in the unit square, with y upwards.
#[derive(Default)]
pub struct Panel {
    pub heading: String,
    /// Under the grid.
    pub shading: Vec<Mark>,
    pub marks: Vec<Mark>,
    pub labels: Vec<FloatingLabel>,
}

impl<'a> Figure<'a> {
    pub fn new(x: ChartAxis<'a>, y: ChartAxis<'a>) -> Self {
        Self {
            x,
            y,
            panels: Vec::new(),
            notes: Vec::new(),
            series_keys: Vec::new(),
            legend: Vec::new(),
            colour_bar: None,
            label_margin: 0.0,
            least_panel: [190.0, 130.0],
        }
    }
}

impl Panel {
    pub fn new(heading: String, marks: Vec<Mark>) -> Self {
        Self {
            heading,
            marks,
            ..Self::default()
        }
    }

    /// An upright line at the course's epsilon.
    pub fn mark_course_epsilon(&mut self, x: f64, palette: &Palette) {
        let line = Mark::line([[x, 0.0], [x, 1.0]], palette.course, 1.5);
        self.marks.insert(0, line);
        let text = format!("the course's {}", Typeset.number(COURSE_EPSILON, 3));
        let label = FloatingLabel::new(
            text,
            palette.course,
            [[x, 0.3], [x, 0.97]],
            LabelRole::Remark,
        );
        self.labels.push(label);
    }

    /// A dashed line at the time of one frame.
    pub fn mark_frame(&mut self, ends: [Point; 2], palette: &Palette) {
        self.marks.insert(0, Mark::dashes(ends, palette.muted, 1.0));
        self.note(
            format!("{FRAME_MS} ms: a frame at 60 Hz"),
            palette.muted,
            ends,
        );
    }

    /// A label that is placed before all others, and so is sure of room.
    pub fn note(&mut self, text: String, colour: Colour, path: impl Into<Vec<Point>>) {
        let label = FloatingLabel::new(text, colour, path, LabelRole::Note);
        self.labels.insert(0, label);
    }
}

/// Whether it shows times, each of a whole frame's rays. No others can be held against a frame's time.
pub fn shows_frames(selection: &Selection) -> bool {
    let is_frame = |row: &&Row| (row.ray_count as f64 / FRAME_RAYS - 1.0).abs() < 0.05;
    let request = selection.request;
    request.measure == FRAME_TIME
        || (request.shows_trace_time() && selection.rows.iter().all(is_frame))
}

/// The stretches of a path that lie between the two places `[low, high]` on one `side`: 0 for x, 1 for y.
pub fn clipped(path: &[Point], side: usize, [low, high]: [f64; 2]) -> Vec<Vec<Point>> {
    let [low, high] = [low - 1e-6, high + 1e-6];
    let mut stretches: Vec<Vec<Point>> = Vec::new();
    for pair in path.windows(2) {
        let [from, to] = [pair[0], pair[1]];
        if from[side].max(to[side]) < low || from[side].min(to[side]) > high {
            continue;
        }
        let [start, end] = [from, to].map(|point| match point[side].clamp(low, high) {
            inside if inside == point[side] => point,
            edge => {
                let along = (edge - from[side]) / (to[side] - from[side]);
                [0, 1].map(|part| from[part] + along * (to[part] - from[part]))
            }
        });
        match stretches.last_mut() {
            Some(last) if last.last() == Some(&start) => last.push(end),
            _ => stretches.push(vec![start, end]),
        }
    }
    stretches
}
