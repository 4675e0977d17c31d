//! Finds room for a label beside the line or the point that it names.

use glam::DVec2;

use super::page::SMALL;
use crate::present::look::Colour;
use crate::present::marks::{Align, Mark, Point, width_of, wrap};

/// Lines are sampled this far apart, in points, to see what a label would cover.
const STEP: f64 = 3.0;
const MOST_ANCHORS: usize = 48;
/// How far a label may stand from what it names. Beyond the first, a thin line joins them.
const GAPS: [f64; 4] = [7.0, 16.0, 30.0, 52.0];
/// A label nearer than this to another series could be taken for that one's.
const CLEAR: f64 = 20.0;
const LINE_HEIGHT: f64 = 1.2 * SMALL;
/// A label that finds no room on one line may do so on several.
const WIDTHS: [f64; 2] = [250.0, 96.0];
/// What it is worth to stand after the end of the line, where the eye looks first.
const AT_END: f64 = 30.0;
/// That holds for a line that ends at least this near the right edge of the room.
const NEAR_EDGE: f64 = 155.0;

#[derive(Clone)]
pub struct FloatingLabel {
    pub text: String,
    pub colour: Colour,
    /// The lines, or single points, beside which it may stand.
    pub paths: Vec<Vec<Point>>,
    pub role: LabelRole,
}

#[derive(Clone, PartialEq)]
pub enum LabelRole {
    /// It names these series. If one gets no label, the chart gets a legend.
    Series(Vec<usize>),
    /// It is left out if there is no room.
    Remark,
    /// It covers a line if it must.
    Note,
}

impl FloatingLabel {
    pub fn new(
        text: impl Into<String>,
        colour: Colour,
        path: impl Into<Vec<Point>>,
        role: LabelRole,
    ) -> Self {
        Self {
            text: text.into(),
            colour,
            paths: vec![path.into()],
            role,
        }
    }

    pub fn of_series(text: String, colour: Colour, paths: Vec<Vec<Point>>, place: usize) -> Self {
        let role = LabelRole::Series(vec![place]);
        Self {
            text,
            colour,
            paths,
            role,
        }
    }

    pub fn is_of_series(&self) -> bool {
        matches!(self.role, LabelRole::Series(_))
    }

    fn samples(&self) -> Vec<DVec2> {
        self.paths.iter().flat_map(|path| samples(path)).collect()
    }

    pub fn moved(mut self, to: impl Fn(Point) -> Point) -> Self {
        for point in self.paths.iter_mut().flatten() {
            *point = to(*point);
        }
        self
    }
}

#[derive(Clone, Copy)]
struct LabelSpot {
    cost: f64,
    /// The point on its line that the label stands beside.
    anchor: DVec2,
    area: Area,
}

#[derive(Clone, Copy)]
struct Area {
    low: DVec2,
    high: DVec2,
}

impl Area {
    fn of(corners: [Point; 2]) -> Self {
        let [a, b] = corners.map(DVec2::from);
        Self {
            low: a.min(b),
            high: a.max(b),
        }
    }

    fn nearest_to(self, point: DVec2) -> DVec2 {
        point.max(self.low).min(self.high)
    }

    fn distance(self, point: DVec2) -> f64 {
        self.nearest_to(point).distance(point)
    }

    fn touches(self, other: Self) -> bool {
        self.low.cmplt(other.high + 2.0).all() && other.low.cmplt(self.high + 2.0).all()
    }
}

fn samples(path: &[Point]) -> Vec<DVec2> {
    let mut samples = Vec::from_iter(path.first().map(|&first| DVec2::from(first)));
    for pair in path.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(DVec2::from);
        let steps = (from.distance(to) / STEP).ceil().max(1.0);
        samples.extend((1..=steps as u32).map(|step| from.lerp(to, f64::from(step) / steps)));
    }
    samples
}

/// One panel on the page, and what is in the way there.
pub struct LabelRoom {
    panel: Area,
    /// Points on lines and markers, each with the distance to keep from it.
    ink: Vec<(DVec2, f64)>,
    texts: Vec<Area>,
}

impl LabelRoom {
    pub fn new(corners: [Point; 2], marks: &[Mark]) -> Self {
        let mut ink = Vec::new();
        for mark in marks {
            match mark {
                Mark::Line { points, .. } => {
                    ink.extend(samples(points).into_iter().map(|at| (at, 2.5)))
                }
                Mark::Marker { at, radius, .. } => ink.push(((*at).into(), radius + 1.0)),
                Mark::Ring { at, .. } => ink.push(((*at).into(), 8.0)),
                Mark::Box { .. } | Mark::Polygon { .. } | Mark::Text { .. } => {}
            }
        }
        let texts = marks.iter().filter_map(Mark::text_corners);
        Self {
            panel: Area::of(corners),
            ink,
            texts: texts.map(Area::of).collect(),
        }
    }

    /// The marks of the label at `place` among `labels`, if it finds room.
    pub fn take(
        &mut self,
        labels: &[FloatingLabel],
        place: usize,
        ground: Colour,
    ) -> Option<Vec<Mark>> {
        let label = &labels[place];
        let others = labels[..place].iter().chain(&labels[place + 1..]);
        let rivals = others.filter(|other| other.is_of_series());
        let rivals = Vec::from_iter(rivals.flat_map(FloatingLabel::samples));
        let widest = self.panel.high.x - self.panel.low.x - 8.0;
        let wrapped = WIDTHS.map(|width| wrap(&label.text, SMALL, width.min(widest)));
        // A word that is cut short may no longer tell its series from the others.
        let whole = wrapped.iter().filter(|lines| {
            label.role == LabelRole::Note
                || !lines.concat().contains('…')
                || label.text.contains('…')
        });
        let spots = whole.filter_map(|lines| Some((self.best_spot(label, lines, &rivals)?, lines)));
        let (LabelSpot { anchor, area, .. }, lines) =
            spots.min_by(|a, b| a.0.cost.total_cmp(&b.0.cost))?;
        self.texts.push(area);

        let mut marks = Vec::new();
        let is_of_a_point = label.role == LabelRole::Remark && label.paths.concat().len() == 1;
        if area.distance(anchor) > GAPS[0] + 1.0 || is_of_a_point {
            let leader = [anchor, area.nearest_to(anchor)].map(Point::from);
            self.ink
                .extend(samples(&leader).into_iter().map(|at| (at, 1.0)));
            marks.push(Mark::line(leader, label.colour, 0.75));
        }
        if label.role == LabelRole::Note {
            marks.push(Mark::area([area.low.into(), area.high.into()], ground));
        }
        for (down, line) in lines.iter().enumerate() {
            let at = [area.low.x, area.low.y + LINE_HEIGHT * (down as f64 + 0.5)];
            marks.push(Mark::text(at, line, SMALL, label.colour, Align::Start));
        }
        Some(marks)
    }

    fn best_spot(
        &self,
        label: &FloatingLabel,
        lines: &[String],
        rivals: &[DVec2],
    ) -> Option<LabelSpot> {
        let widths = lines.iter().map(|line| width_of(line, SMALL));
        let half = DVec2::new(widths.fold(0.0, f64::max), LINE_HEIGHT * lines.len() as f64) / 2.0;
        let anchors = label.samples();
        let end = anchors.iter().map(|anchor| anchor.x).fold(0.0, f64::max);
        let may_follow = label.is_of_series() && end > self.panel.high.x - NEAR_EDGE;
        let heights = || anchors.iter().map(|anchor| anchor.y);
        let middle = (heights().fold(f64::MAX, f64::min) + heights().fold(0.0, f64::max)) / 2.0;
        let step = anchors.len().div_ceil(MOST_ANCHORS).max(1);
        let mut best: Option<LabelSpot> = None;
        for &anchor in anchors.iter().rev().step_by(step) {
            let distances = rivals.iter().map(|rival| rival.distance(anchor));
            let crowding = distances.fold(CLEAR, f64::min);
            for (gap, area) in spots(anchor, half) {
                let is_at_end = may_follow
                    && anchor.x == end
                    && area.low.x > end
                    && (area.low.y..area.high.y).contains(&anchor.y);
                let preference = match is_at_end {
                    true => -AT_END,
                    // Half way up, a line is most plainly itself.
                    false => 0.06 * (anchor.y - middle).abs() + 0.005 * anchor.x,
                };
                let base = gap + 2.0 * (CLEAR - crowding) + 8.0 * lines.len() as f64 + preference;
                if best.is_some_and(|best| best.cost <= base) {
                    continue;
                }
                if let Some(cost) = self.cost(area, label, rivals).map(|cost| cost + base)
                    && best.is_none_or(|best| cost < best.cost)
                {
                    best = Some(LabelSpot { cost, anchor, area });
                }
            }
        }
        best
    }

    /// How poor a spot is, or `None` if the label cannot stand there.
    fn cost(&self, area: Area, label: &FloatingLabel, rivals: &[DVec2]) -> Option<f64> {
        let low = self.panel.low + DVec2::new(3.0, -4.0);
        let high = self.panel.high + DVec2::new(8.0, -1.0);
        let is_inside = area.low.cmpge(low).all() && area.high.cmple(high).all();
        if !is_inside || self.texts.iter().any(|text| text.touches(area)) {
            return None;
        }
        let is_covered = |(at, keep): &&(DVec2, f64)| area.distance(*at) < *keep;
        let covered = self.ink.iter().filter(is_covered).count();
        let distances = rivals.iter().map(|&rival| area.distance(rival));
        let nearest = distances.fold(CLEAR, f64::min);
        (covered == 0 || label.role == LabelRole::Note)
            .then_some(2.0 * (CLEAR - nearest) + 20.0 * covered as f64)
    }
}

/// The areas of this `half` size around an anchor, each with its gap.
fn spots(anchor: DVec2, half: DVec2) -> impl Iterator<Item = (f64, Area)> {
    const SIDES: [Point; 8] = [
        [1.0, -1.0],
        [0.0, -1.0],
        [-1.0, -1.0],
        [1.0, 0.0],
        [-1.0, 0.0],
        [1.0, 1.0],
        [0.0, 1.0],
        [-1.0, 1.0],
    ];
    GAPS.into_iter().flat_map(move |gap| {
        SIDES.map(DVec2::from).map(|side| {
            let middle = anchor + side.normalize() * gap + side * half;
            (
                gap,
                Area::of([middle - half, middle + half].map(Point::from)),
            )
        })
    })
}
