//! What a study opens with, and the sections of its report.

use serde::{Deserialize, Serialize};

use crate::base::saved_word::Word;
use crate::base::words::vocabulary;

/// The title of a study that has none of its own. Its report then names what it varies.
pub const UNTITLED: &str = "A sweep";
/// The names of the two interactive figures.
pub const WEIGHTS: &str = "weights";
pub const SLIDERS: &str = "sliders";

vocabulary! {
    /// A question that rows can answer.
    Topic as "topic" {
        /// Which hits does epsilon lose?
        Epsilon = "epsilon",
        /// At which scales does a test work at all?
        Scale = "scale",
        /// What goes wrong far from the origin?
        Distance = "distance",
        /// Do rays slip between triangles?
        Cracks = "cracks",
        /// Do counts of crossings put points on the right side of a mesh?
        Parity = "parity",
        /// Where does each test of a sphere fail?
        Spheres = "spheres",
        /// Which wrong answers does rounding not explain?
        Faults = "faults",
        /// How much has rounding the scene to f32 destroyed?
        Collapse = "collapse",
        /// Which wrong answers does rounding explain, if there are any?
        Rounding = "rounding",
        /// How should a ray leave a surface?
        Acne = "acne",
        /// Which kernel is sound, and what does it cost?
        Kernels = "kernels",
        /// How fast is it?
        Speed = "speed",
        /// From how many triangles on does another tracer win?
        BreakEven = "break-even",
    }
}

vocabulary! {
    /// A drawing for a lecture, which the course's test computes from a fixed example.
    Diagram as "diagram" {
        /// The ray and the triangle, with its edges and the hit.
        Ray = "diagram-ray",
        /// The determinant as the volume of a box.
        Volume = "diagram-volume",
        /// One triangle with its vertices in either order.
        Winding = "diagram-winding",
        /// A triangle without area beside one that is only small.
        Degenerate = "diagram-degenerate",
        /// The records of the vertex buffer and the triangle buffer.
        Buffers = "diagram-buffers",
        /// What a shader reads from vertices that are packed too tightly.
        Stride = "diagram-stride",
        /// Neighbouring rays at a shared edge, and which triangle accepts each.
        Crack = "diagram-crack",
        /// A rounded hit point under its surface, and the bias that mends it.
        Bias = "diagram-bias",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StudyOutline {
    /// The finding that comes first. With none, the rows decide.
    pub topic: Option<Word<Topic>>,
    /// The chart or image that shows it. With none, the first chart does.
    pub picture: Option<String>,
    pub sections: Vec<Section>,
}

impl StudyOutline {
    pub fn has_slides(&self) -> bool {
        self.sections
            .iter()
            .any(|section| !section.slides.is_empty())
    }

    /// Whether a section or a slide names this figure.
    pub fn shows(&self, figure: &str) -> bool {
        self.sections.iter().any(|section| {
            let on_slides = section
                .slides
                .iter()
                .filter_map(|slide| slide.figure.as_ref());
            section
                .figures
                .iter()
                .chain(on_slides)
                .any(|name| name == figure)
        })
    }
}

/// One part of a lecture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Section {
    pub title: String,
    /// An empty line parts two paragraphs.
    pub text: String,
    /// They follow the text in the report too.
    pub slides: Vec<SlideSpec>,
    /// The finding that follows those.
    pub topic: Option<Word<Topic>>,
    /// The names of charts, images and interactive figures.
    pub figures: Vec<String>,
}

/// One point of a lecture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SlideSpec {
    /// With none, it is that of the chart.
    pub title: String,
    pub text: String,
    /// The name of a chart, an image or a diagram.
    pub figure: Option<String>,
}

/// The paragraphs of a text, which empty lines part. Each item of a list is one.
pub fn paragraphs(text: &str) -> Vec<String> {
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let paragraphs = lines
        .split(|line| line.is_empty())
        .flat_map(|lines| lines.chunk_by(|_, next| !next.starts_with("- ")));
    paragraphs.map(|lines| lines.join(" ")).collect()
}
