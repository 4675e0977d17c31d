//! What a student reads, on a page of `mark` and in the workbench alike.

use maud::{Markup, html};

use super::case::Case;
use super::diagnosis::Insight;
use super::diagram::diagram;
use super::marking::{IF_OBSCURED, MarkedCheck, Marking, Standing};
use super::slips::Mistake;
use super::submission::Trouble;
use super::symptoms::UNKNOWN;
use crate::base::numbers::{count, counted, short};
use crate::grade::outcome::{CheckStatus, Grade, GradedCheck};

impl MarkedCheck {
    /// How it went, in a few words.
    pub fn outcome(&self) -> String {
        let seen = &self.sighting;
        let cause = seen.mistake.as_ref().map_or("", |found| found.check);
        match self.standing {
            None => "not checked".into(),
            Some(Standing::Passed) => "passed".into(),
            Some(Standing::Excused) => {
                format!("fails through the bug of {cause}, at no further cost")
            }
            Some(Standing::Failed) if seen.faults == 0 => "FAILED".into(),
            Some(Standing::Failed) => format!(
                "FAILED on {} of {}",
                count(seen.faults as u64),
                counted(seen.looked_at as u64, "ray")
            ),
        }
    }
}

impl Marking {
    pub fn headline(&self) -> String {
        self.mark
            .map_or("Not marked".into(), |mark| format!("Mark: {mark} of 100"))
    }

    /// Whether the mark may not say how near it came.
    pub fn needs_reading(&self) -> bool {
        let is_open =
            |found: &Mistake| found.name == UNKNOWN || found.name.parse::<Trouble>().is_ok();
        self.insight != Insight::Clear || self.mistakes.iter().any(is_open)
    }

    /// A mistake's text, with what it costs.
    pub fn told(&self, mistake: &Mistake) -> String {
        let is_charged = |one: &&MarkedCheck| {
            one.standing == Some(Standing::Failed) && one.sighting.mistake.as_ref() == Some(mistake)
        };
        match self.checks.iter().find(is_charged) {
            Some(_) if self.insight == Insight::Obscured && mistake.name == UNKNOWN => format!(
                "{} It could hide any other bug, so the mark is at most {IF_OBSCURED}.",
                mistake.text
            ),
            Some(_) if self.insight == Insight::Nothing => format!(
                "{} Nothing else can be checked until this is mended.",
                mistake.text
            ),
            Some(one) => format!(
                "{} This costs {} of the 100 points.",
                mistake.text,
                short(one.points)
            ),
            None => mistake.text.clone(),
        }
    }

    /// The ray that shows the first mistake.
    pub fn first_case(&self) -> Option<&Case> {
        let first = self.mistakes.first()?;
        let mut sightings = self.checks.iter().map(|one| &one.sighting);
        let own = sightings
            .clone()
            .find(|one| one.check.name == first.check && one.example.is_some());
        own.or_else(|| sightings.find(|one| one.example.is_some()))?
            .example
            .as_ref()
    }

    /// In the terms of any other grade.
    pub fn as_grade(&self, subject: String, waived: &[&str]) -> Grade {
        let graded = |one: &MarkedCheck| {
            let seen = &one.sighting;
            let figure = |count: usize| (seen.looked_at > 0).then_some(count as u64);
            let status = match &seen.mistake {
                Some(_) => CheckStatus::Faults,
                None if seen.looked_at > 0 => CheckStatus::Passed,
                None => CheckStatus::Unsupported,
            };
            GradedCheck {
                name: seen.check.name,
                about: seen.check.about,
                passed: status == CheckStatus::Passed,
                status,
                waived: waived.contains(&seen.check.name),
                ray_count: figure(seen.looked_at),
                faults: figure(seen.faults),
                fault_rate: figure(seen.faults).map(|faults| faults as f64 / seen.looked_at as f64),
                bug: seen.mistake.as_ref().map(|found| found.name),
                likely_bug: seen.mistake.as_ref().map(|found| found.text.clone()),
                reason: (status == CheckStatus::Unsupported)
                    .then(|| "an earlier bug leaves it nothing to look at".into()),
                ..GradedCheck::default()
            }
        };
        Grade {
            subject,
            checks: self.checks.iter().map(graded).collect(),
            left_out: 0,
        }
    }

    /// The mark and the bugs.
    pub fn summary_html(&self) -> Markup {
        html! {
            p.mark { (self.headline()) }
            @for mistake in &self.mistakes {
                p.finding { strong { (mistake.name) } ": " (self.told(mistake)) }
            }
            @if self.mistakes.is_empty() { p { "It passes every check." } }
        }
    }

    /// A check that has not passed opens to show a ray.
    pub fn checks_html(&self) -> Markup {
        let first = self.first_case();
        html! {
            ul.checks {
                @for one in &self.checks {
                    @let check = one.sighting.check;
                    @let line = html! { code { (check.name) } " " span.outcome { (one.outcome()) } " " span.about { (check.about) } };
                    li class=[one.standing.map(Standing::word)] {
                        @match &one.sighting.example {
                            Some(case) => details open[first.is_some_and(|first| std::ptr::eq(first, case))] { summary { (line) } (case.html()) },
                            None => (line),
                        }
                    }
                }
            }
        }
    }
}

impl Case {
    pub fn html(&self) -> Markup {
        html! {
            div.case {
                p { (self.story) }
                (diagram(self))
                table {
                    thead { tr { td {} th scope="col" { "yours" } th scope="col" { "true" } } }
                    @for row in &self.rows {
                        tr {
                            th scope="row" { (row.name) }
                            td.wrong[row.is_wrong] { (row.given) @if row.is_wrong { " ✗" } }
                            td { (row.truth) }
                        }
                    }
                }
                dl { @for (name, value) in self.inputs() { dt { (name) } dd { (value) } } }
            }
        }
    }
}
