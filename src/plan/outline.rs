//! What a study opens with, and the sections of its report.

use serde::{Deserialize, Serialize};

use crate::base::saved_word::Word;
use crate::base::words::vocabulary;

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

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StudyOutline {
    /// The finding that comes first. With none, the rows decide.
    pub topic: Option<Word<Topic>>,
    /// The chart or image that shows it. With none, the first chart does.
    pub picture: Option<String>,
    pub sections: Vec<Section>,
}

/// One part of a lecture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Section {
    pub title: String,
    /// An empty line parts two paragraphs.
    pub text: String,
    /// The finding that follows the text.
    pub topic: Option<Word<Topic>>,
    /// The names of charts, images and interactive figures.
    pub figures: Vec<String>,
}
