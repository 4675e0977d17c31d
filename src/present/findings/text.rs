//! The findings as they are printed.

use crate::plan::outline::Topic;

pub struct Findings {
    /// The first answers the study's question.
    pub topics: Vec<Finding>,
    pub warnings: Vec<String>,
    /// Fits, instruction slots, and the worst row of each test.
    pub details: Vec<String>,
    /// For each device, one sentence that can be quoted alone.
    pub quotes: Vec<String>,
}

pub struct Finding {
    pub topic: Topic,
    pub claim: String,
    pub sentences: Vec<String>,
    pub more: Vec<String>,
    /// All of them for the first finding, and for the others those that differ from its.
    pub conditions: String,
}

impl Finding {
    pub fn heading(&self) -> &'static str {
        match self.topic {
            Topic::Epsilon => "Epsilon",
            Topic::Scale => "Scale",
            Topic::Distance => "Distance from the origin",
            Topic::Cracks => "Cracks",
            Topic::Faults => "Faults",
            Topic::Collapse => "The scene in f32",
            Topic::Rounding => "Right and wrong answers",
            Topic::Acne => "Acne and leaks",
            Topic::Kernels => "Kernels",
            Topic::Speed => "Speed",
            Topic::BreakEven => "Break-even",
        }
    }

    pub fn paragraph(&self) -> String {
        [std::slice::from_ref(&self.claim), &self.sentences]
            .concat()
            .join(" ")
    }
}

impl Findings {
    /// The conditions of the first finding, which hold for the rest too.
    pub fn usual_conditions(&self) -> Option<String> {
        let lead = self
            .topics
            .first()
            .filter(|lead| !lead.conditions.is_empty())?;
        Some(format!(
            "Conditions, where no others are given: {}.",
            lead.conditions
        ))
    }

    /// Lines for a terminal, with headings. Any quotable sentence is last.
    pub fn lines(&self, with_details: bool) -> Vec<String> {
        let indented =
            |lines: &[String]| Vec::from_iter(lines.iter().map(|line| format!("  {line}")));
        let mut blocks = Vec::new();
        for (place, finding) in self.topics.iter().enumerate() {
            let heading = match finding.conditions.as_str() {
                "" => finding.heading().into(),
                conditions => format!("{} ({conditions})", finding.heading()),
            };
            let mut block = match place {
                0 => Vec::from_iter(
                    [finding.paragraph()]
                        .into_iter()
                        .chain(self.usual_conditions()),
                ),
                _ => [vec![heading], indented(&[finding.paragraph()])].concat(),
            };
            block.extend(indented(&finding.more));
            blocks.push(block);
        }
        let details = if with_details { &self.details[..] } else { &[] };
        for (heading, lines) in [("Warnings", &self.warnings[..]), ("Details", details)] {
            blocks.extend(
                (!lines.is_empty()).then(|| [vec![heading.into()], indented(lines)].concat()),
            );
        }
        blocks.extend((!self.quotes.is_empty()).then(|| self.quotes.clone()));
        blocks.join(&String::new())
    }
}
