//! Where the words and the picture of a slide stand. Both formats follow this.

use glam::{DVec2, dvec2};

use crate::present::look::{Colour, rgb};
use crate::present::marks::{Point, wrap};

/// In points, at 16:9.
pub const SLIDE: Point = [960.0, 540.0];
pub const LEADING: f64 = 1.25;
/// The gap after a paragraph, as a share of the size of its letters.
pub const PARAGRAPH_GAP: f64 = 0.5;
const MARGIN: f64 = 36.0;
const WIDTH: f64 = SLIDE[0] - 2.0 * MARGIN;
const FOOT: f64 = SLIDE[1] - 30.0;
const GAP: f64 = 12.0;
const LEAST_SIZE: f64 = 12.0;
/// A picture that is less wide than this for its height stands beside the text.
const WIDE: f64 = 1.5;
const INK: Colour = rgb(0x1a1a1a);
const MUTED: Colour = rgb(0x595959);

pub struct Illustration {
    pub png: Vec<u8>,
    /// The same as a drawing, if it is one.
    pub svg: Option<String>,
    pub size: Point,
    pub description: String,
}

pub struct SlideContent {
    pub title: String,
    pub paragraphs: Vec<String>,
    pub illustration: Option<Illustration>,
    pub footer: String,
}

#[derive(Clone, Copy)]
pub struct SlideArea {
    pub corner: DVec2,
    pub size: DVec2,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TextRole {
    Title,
    Body,
    Footer,
}

pub struct TextBlock {
    pub role: TextRole,
    pub paragraphs: Vec<String>,
    pub area: SlideArea,
    pub letter_size: f64,
}

pub struct Slide {
    pub texts: Vec<TextBlock>,
    pub picture: Option<(Illustration, SlideArea)>,
    /// Whether a text is too long even in the smallest letters.
    pub overflows: bool,
}

impl TextBlock {
    /// In the largest letters, up to `letter_size`, in which it fits the `room`. It keeps only the height that it needs.
    fn fitted(
        role: TextRole,
        paragraphs: &[String],
        [corner, room]: [DVec2; 2],
        letter_size: f64,
    ) -> Self {
        // XML has no way to hold control characters.
        let paragraphs = paragraphs
            .iter()
            .map(|text| text.replace(char::is_control, " "));
        let area = SlideArea { corner, size: room };
        let mut block = Self {
            role,
            paragraphs: paragraphs.collect(),
            area,
            letter_size,
        };
        while block.height() > room.y && block.letter_size > LEAST_SIZE {
            block.letter_size -= 1.0;
        }
        block.area.size.y = block.height().min(room.y);
        block
    }

    /// The lines of each paragraph.
    pub fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        self.paragraphs
            .iter()
            .map(|text| wrap(text, self.letter_size, self.area.size.x))
    }

    fn height(&self) -> f64 {
        let heights = self
            .lines()
            .map(|lines| lines.len() as f64 * LEADING + PARAGRAPH_GAP);
        (heights.sum::<f64>() - PARAGRAPH_GAP).max(0.0) * self.letter_size
    }

    fn bottom(&self) -> f64 {
        self.area.corner.y + self.area.size.y
    }

    pub fn colour(&self) -> Colour {
        if self.role == TextRole::Footer {
            MUTED
        } else {
            INK
        }
    }
}

impl Slide {
    pub fn opening(title: &str, question: &str) -> Self {
        let room = dvec2(WIDTH, 130.0);
        let title = TextBlock::fitted(
            TextRole::Title,
            &[title.into()],
            [dvec2(MARGIN, 190.0), room],
            44.0,
        );
        let below = dvec2(MARGIN, title.bottom() + 2.0 * GAP);
        let question = TextBlock::fitted(TextRole::Body, &[question.into()], [below, room], 28.0);
        Self::new(vec![title, question], None)
    }

    pub fn of(content: SlideContent) -> Self {
        let top = [dvec2(MARGIN, 22.0), dvec2(WIDTH, 66.0)];
        let title = TextBlock::fitted(TextRole::Title, &[content.title], top, 26.0);
        let foot = [dvec2(MARGIN, FOOT + 6.0), dvec2(WIDTH, 16.0)];
        let footer = TextBlock::fitted(TextRole::Footer, &[content.footer], foot, LEAST_SIZE);

        let corner = dvec2(MARGIN, title.bottom() + GAP);
        let room = dvec2(WIDTH, FOOT - corner.y);
        let shape = content
            .illustration
            .as_ref()
            .map(|picture| picture.size[0] / picture.size[1]);
        let is_beside = shape.is_some_and(|shape| shape < WIDE) && !content.paragraphs.is_empty();
        let (text_room, letter_size) = match shape {
            None => (
                [corner + dvec2(0.0, 2.0 * GAP), room - dvec2(0.0, 2.0 * GAP)],
                24.0,
            ),
            Some(_) if is_beside => (
                [
                    corner + dvec2(0.0, 2.0 * GAP),
                    dvec2(0.42 * WIDTH, room.y - 2.0 * GAP),
                ],
                20.0,
            ),
            Some(_) => ([corner, room * dvec2(1.0, 0.3)], 19.0),
        };
        let body = TextBlock::fitted(TextRole::Body, &content.paragraphs, text_room, letter_size);
        let taken = match is_beside {
            true => dvec2(body.area.size.x + GAP, 0.0),
            false => dvec2(0.0, body.area.size.y + GAP / 2.0),
        };
        let picture = content.illustration.map(|picture| {
            let [own, left] = [DVec2::from(picture.size), room - taken];
            let size = own * (left / own).min_element();
            let corner = corner + taken + (left - size) / 2.0;
            (picture, SlideArea { corner, size })
        });
        Self::new(vec![title, body, footer], picture)
    }

    fn new(mut texts: Vec<TextBlock>, picture: Option<(Illustration, SlideArea)>) -> Self {
        texts.retain(|text| text.area.size.y > 0.0);
        let overflows = texts.iter().any(|text| text.height() > text.area.size.y);
        Self {
            texts,
            picture,
            overflows,
        }
    }
}
