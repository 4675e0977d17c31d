//! What there is to say about an axis, and about the values on one.

use std::path::Path;

use serde_json::json;

use super::needs::Need;
use crate::base::numbers::needs_power;
use crate::base::source::Source;
use crate::base::words::{KernelName, Vocabulary};
use crate::devices::named::NamedTracer;
use crate::tracer::boxes::{BoxTest, BoxTestName, NO_BOX_TEST};
use crate::tracer::kernels::Kernel;
use crate::tracer::spheres::{SphereTest, SphereTestName};

pub struct AxisDescription {
    /// For `--help`, which adds the default. `{names}` stands for the built-in values.
    pub help: &'static str,
    /// What `--help` shows after the flag.
    pub placeholder: &'static str,
    pub level: Level,
    /// Within a level, an axis with a higher number changes faster from row to row. It must be
    /// higher than that of any axis which it `needs`.
    pub nesting: u8,
    /// Where one of these does not hold, the first value stands for all.
    pub needs: &'static [Need],
    /// For a chart's axis, a legend or a table's heading.
    pub label: &'static str,
    pub phrase: Phrase,
    /// Sentences, legends and tables name axes with lower numbers first. One that can decide
    /// another, as a mesh does its triangles, comes before it.
    pub mention: u8,
    /// Whether findings and footers leave the axis out while it is at its default.
    pub default_goes_unsaid: bool,
    /// Whether another value draws other rays or triangles. `compare` then weighs rates against
    /// their noise, where otherwise any rise in a count is a regression.
    pub changes_sample: bool,
}

/// What an axis decides. Earlier levels change more slowly from row to row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Scene,
    Rays,
    /// What is asked of each ray. This and the levels before it decide what is true.
    Question,
    /// Who traces. This level is not crossed here: a study makes a participant of each value.
    Device,
    /// How our own tracer does it. Any other tracer leaves these columns empty, except that
    /// `cpu-tree` has a box test.
    Method,
}

/// How a value is named in a sentence.
#[derive(Debug, Clone, Copy)]
pub enum Phrase {
    /// `icosphere`
    Alone,
    /// `scale 0.01`
    LabelBefore,
    /// `lesson kernel`
    LabelAfter,
    /// `100 radii away`, with these words.
    Before(&'static str),
    /// `1,280 triangles`, with this noun.
    Counted(&'static str),
}

/// A type that an axis can hold.
pub trait AxisValue: Clone + PartialEq {
    /// As typed after the axis's flag.
    fn argument(&self) -> String;

    /// As `--help` shows a default.
    fn brief(&self) -> String {
        self.argument()
    }

    /// For the manifest. Files go by name, since their content is hashed.
    fn json(&self) -> serde_json::Value {
        self.argument().into()
    }

    /// The file that it is read from, if it is.
    fn file(&self) -> Option<&Path> {
        None
    }

    /// The values that are built in.
    fn names() -> Vec<&'static str> {
        Vec::new()
    }
}

impl AxisValue for u64 {
    fn argument(&self) -> String {
        self.to_string()
    }

    fn brief(&self) -> String {
        match self {
            1.. if self.is_multiple_of(1024) => format!("{}k", self / 1024),
            _ => self.argument(),
        }
    }

    fn json(&self) -> serde_json::Value {
        json!(self)
    }
}

impl AxisValue for f64 {
    fn argument(&self) -> String {
        if needs_power(*self) {
            format!("{self:e}")
        } else {
            self.to_string()
        }
    }

    fn json(&self) -> serde_json::Value {
        json!(self)
    }
}

impl AxisValue for String {
    fn argument(&self) -> String {
        self.clone()
    }
}

impl<T: Vocabulary> AxisValue for T {
    fn argument(&self) -> String {
        self.to_string()
    }

    fn names() -> Vec<&'static str> {
        T::WORDS.to_vec()
    }
}

impl<G: Vocabulary, T: Clone + PartialEq> AxisValue for Source<G, T> {
    fn argument(&self) -> String {
        Source::argument(self)
    }

    fn json(&self) -> serde_json::Value {
        self.label().into()
    }

    fn file(&self) -> Option<&Path> {
        self.path()
    }

    fn names() -> Vec<&'static str> {
        G::WORDS.to_vec()
    }
}

impl AxisValue for NamedTracer {
    fn argument(&self) -> String {
        NamedTracer::argument(self)
    }
}

impl AxisValue for Kernel {
    fn argument(&self) -> String {
        Kernel::argument(self)
    }

    fn json(&self) -> serde_json::Value {
        self.to_string().into()
    }

    fn file(&self) -> Option<&Path> {
        self.path()
    }

    fn names() -> Vec<&'static str> {
        KernelName::WORDS.to_vec()
    }
}

impl AxisValue for BoxTest {
    fn argument(&self) -> String {
        BoxTest::argument(self)
    }

    fn json(&self) -> serde_json::Value {
        self.to_string().into()
    }

    fn file(&self) -> Option<&Path> {
        self.path()
    }

    fn names() -> Vec<&'static str> {
        [&[NO_BOX_TEST], BoxTestName::WORDS].concat()
    }
}

impl AxisValue for SphereTest {
    fn argument(&self) -> String {
        SphereTest::argument(self)
    }

    fn json(&self) -> serde_json::Value {
        self.to_string().into()
    }

    fn file(&self) -> Option<&Path> {
        self.path()
    }

    fn names() -> Vec<&'static str> {
        SphereTestName::WORDS.to_vec()
    }
}
