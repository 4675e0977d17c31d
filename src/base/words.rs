//! The closed vocabularies that users type and that result files hold.

use std::path::Path;

use super::error::{Error, STANDARD_INPUT, unknown_word};
use super::shader::{ShaderFile, shader};

/// An enum that `vocabulary!` declared.
pub trait Vocabulary:
    Copy + PartialEq + std::fmt::Display + std::str::FromStr<Err = Error>
{
    const WORDS: &[&str];
}

/// Declares an enum whose variants each have one spelling, for parsing and for printing.
macro_rules! vocabulary {
    ($(#[$meta:meta])* $name:ident as $kind:literal {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];

            /// The spelling on the command line and in files.
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl $crate::base::words::Vocabulary for $name {
            const WORDS: &[&str] = &[$($word),+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.word())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::base::Error;

            fn from_str(text: &str) -> $crate::base::Result<Self> {
                let words = Self::ALL.iter().map(|&value| (value.word(), value));
                $crate::base::words::look_up($kind, text, words)
            }
        }
    };
}
pub(crate) use vocabulary;

/// The entry named `text`, in any letter case, or an error that suggests one.
pub(crate) fn look_up<T>(
    kind: &str,
    text: &str,
    entries: impl IntoIterator<Item = (&'static str, T)>,
) -> Result<T, Error> {
    let mut known = Vec::new();
    for (word, entry) in entries {
        if word.eq_ignore_ascii_case(text) {
            return Ok(entry);
        }
        known.push(word);
    }
    Err(Error::Input(unknown_word(kind, text, &known)))
}

/// Whether an argument names a file, rather than something built in.
pub(crate) fn is_path(argument: &str) -> bool {
    argument.contains(['.', '/', '\\']) || argument == STANDARD_INPUT
}

/// Whether its extension is one of these, in any letter case.
pub(crate) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    endings
        .iter()
        .any(|ending| own.eq_ignore_ascii_case(ending))
}

/// What rows call a user's file: its name, so that results compare across machines.
pub(crate) fn file_label(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned()
}

vocabulary! {
    /// What a ray asks of the scene.
    Query as "query" {
        /// The nearest hit in the ray's interval.
        Closest = "closest",
        /// Whether anything is in the interval. The search ends at the first blocker.
        Shadow = "shadow",
        /// How often the ray passes through a surface within its interval.
        Crossings = "crossings",
    }
}

/// How a query turns a ray's hits into its answer. Code asks this, and never which query it has.
pub struct Reducer {
    /// The twin of `tracer/reducer.rs`, which every loop includes.
    pub glsl: ShaderFile<'static>,
    /// Whether a search may end before it has met every primitive.
    pub ends_early: bool,
    /// Whether any hit in the interval is right, so that an answer may be a mere yes or no.
    pub takes_any_hit: bool,
    /// Whether the answer is the closest hit, whose distance and weights are judged.
    pub gives_closest: bool,
    /// Whether the answer is a number of crossings, and no hit.
    pub counts: bool,
}

impl Query {
    pub(crate) const fn reducer(self) -> Reducer {
        match self {
            Self::Closest => Reducer {
                glsl: shader!("queries/closest.glsl"),
                ends_early: false,
                takes_any_hit: false,
                gives_closest: true,
                counts: false,
            },
            Self::Shadow => Reducer {
                glsl: shader!("queries/shadow.glsl"),
                ends_early: true,
                takes_any_hit: true,
                gives_closest: false,
                counts: false,
            },
            Self::Crossings => Reducer {
                glsl: shader!("queries/crossings.glsl"),
                ends_early: false,
                takes_any_hit: false,
                gives_closest: false,
                counts: true,
            },
        }
    }
}

vocabulary! {
/// Which side of a triangle can be hit.
    Cull as "culling" {
        /// Both sides.
        None = "none",
        /// Only the front, from which the vertices run counter-clockwise.
        Back = "back",
    }
}

vocabulary! {
    /// How much freedom the driver has with floating-point operations.
    Arithmetic as "arithmetic" {
        /// Whatever the driver does.
        Native = "native",
        /// Step by step and correctly rounded, as on `cpu`, as far as the driver allows.
        Strict = "strict",
    }
}

vocabulary! {
    /// How a tracer's answer for one ray compares with the truth.
    Verdict as "verdict" {
        /// Both miss, or both hit the same primitive at the same distance, within tolerance.
        Agree = "agree",
        /// The right surface, with a wrong distance or wrong barycentrics.
        WrongDistance = "wrong_distance",
        /// Another primitive that the ray all but hits at the true distance. It looks the same.
        Neighbour = "neighbour",
        /// The truth has a hit, and the tracer found nothing or something farther. Or it counted too few.
        FalseRejection = "false_rejection",
        /// The tracer's primitive is not truly hit, and is no farther than the true hit. Or it counted too many.
        FalseAcceptance = "false_acceptance",
    }
}

vocabulary! {
    /// Whether anyone could be blamed for a wrong answer.
    Severity as "severity" {
        /// The answer is right for a ray a few ULPs away, so f32 could not be expected to do better.
        Rounding = "rounding",
        /// No nearby ray was found that has this answer.
        Fault = "fault",
    }
}

vocabulary! {
    /// Why a tracer lost a true hit, or what is wrong with one that it found.
    Cause as "cause" {
        /// The determinant was zero or under the threshold.
        Determinant = "determinant",
        /// The ray seemed to pass outside the primitive.
        Edge = "edge",
        /// The distance seemed to be outside the ray's interval.
        Interval = "interval",
        /// A value overflowed or was not a number.
        NonFinite = "non_finite",
        /// The triangle seemed to face away.
        Culled = "culled",
        /// The primitive was accepted, but its computed distance lost to another's.
        Order = "order",
        /// The rejection did not repeat when the pair was tested alone.
        Unexplained = "unexplained",
        /// A user's kernel or tracer gave no cause.
        Unnamed = "unnamed",
        /// The ray seemed to miss a box around the triangle, so the triangle was never tested.
        Box = "box",
        /// The triangle and the distance are right, but u or v is not. No hit was lost.
        Barycentrics = "barycentrics",
        /// One place was counted twice, as an edge is if both its triangles take it.
        Duplicate = "duplicate",
    }
}

impl Cause {
    /// The causes of false rejections.
    pub(crate) const OF_LOSS: &[Self] = Self::ALL.split_at(Self::Barycentrics as usize).0;
}

vocabulary! {
    /// A built-in triangle test.
    KernelName as "kernel" {
        Lesson = "lesson",
        Relative = "relative",
        Watertight = "watertight",
        Plucker = "plucker",
        BaldwinWeber = "baldwin-weber",
        LessonF64 = "lesson-f64",
        Exact = "exact",
    }
}
