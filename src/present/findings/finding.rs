//! The one form in which an answer is handed to the terminal, a chart, the report or JSON.

use itertools::chain;
use serde::Serialize;

use crate::plan::outline::Topic;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Finding {
    /// Only a study's findings have one.
    pub topic: Option<Topic>,
    pub heading: &'static str,
    /// The answer in one sentence. It is a chart's title.
    pub claim: String,
    /// The figures, the cause, and what to do.
    pub sentences: Vec<String>,
    /// The same question for other kernels, tracers or settings.
    pub more: Vec<String>,
    /// All of them for the first finding, and for the others those that differ from its.
    pub conditions: String,
    /// The number of the row that has its conditions.
    pub row: Option<usize>,
}

#[derive(Serialize)]
pub struct Findings {
    /// The first answers the study's question.
    #[serde(rename = "findings")]
    pub topics: Vec<Finding>,
    pub warnings: Vec<String>,
    /// Fits, instruction slots, and the worst row of each test.
    pub details: Vec<String>,
    /// For each device, one sentence that can be quoted alone.
    pub quotes: Vec<String>,
}

impl Finding {
    pub fn under(heading: &'static str, claim: String) -> Self {
        Self {
            heading,
            claim,
            ..Self::default()
        }
    }

    /// The first of these lines is the claim.
    pub fn of_lines(
        heading: &'static str,
        lines: impl IntoIterator<Item = String>,
    ) -> Option<Self> {
        let mut lines = lines.into_iter();
        let mut finding = Self::under(heading, lines.next()?);
        finding.more.extend(lines);
        Some(finding)
    }

    pub fn paragraph(&self) -> String {
        [std::slice::from_ref(&self.claim), &self.sentences]
            .concat()
            .join(" ")
    }
}

impl Topic {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Epsilon => "Epsilon",
            Self::Scale => "Scale",
            Self::Distance => "Distance from the origin",
            Self::Cracks => "Cracks",
            Self::Parity => "Crossings",
            Self::Spheres => "Spheres",
            Self::Faults => "Faults",
            Self::Collapse => "The scene in f32",
            Self::Rounding => "Right and wrong answers",
            Self::Acne => "Acne and leaks",
            Self::Kernels => "Kernels",
            Self::Speed => "Speed",
            Self::BreakEven => "How much faster",
        }
    }
}

impl Findings {
    /// The conditions of the first finding, which hold for the rest too.
    pub fn usual_conditions(&self) -> Option<String> {
        let usual = &self.topics.first()?.conditions;
        (!usual.is_empty()).then(|| format!("Conditions, where no others are given: {usual}."))
    }

    /// Lines for a terminal, with headings. Any quotable sentence is last.
    pub fn lines(&self, with_details: bool) -> Vec<String> {
        let indented =
            |lines: &[String]| Vec::from_iter(lines.iter().map(|line| format!("  {line}")));
        let mut blocks = Vec::new();
        for finding in &self.topics {
            let paragraph = finding.paragraph();
            let lead = match (finding.heading, finding.conditions.as_str()) {
                _ if blocks.is_empty() => chain([paragraph], self.usual_conditions()).collect(),
                (heading, "") => vec![heading.into(), format!("  {paragraph}")],
                (heading, own) => vec![format!("{heading} ({own})"), format!("  {paragraph}")],
            };
            blocks.push([lead, indented(&finding.more)].concat());
        }
        let details = if with_details { &self.details[..] } else { &[] };
        for (heading, lines) in [("Warnings", &self.warnings[..]), ("Details", details)] {
            if !lines.is_empty() {
                blocks.push([vec![heading.into()], indented(lines)].concat());
            }
        }
        blocks.extend((!self.quotes.is_empty()).then(|| self.quotes.clone()));
        blocks.join(&String::new())
    }
}
