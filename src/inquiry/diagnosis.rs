//! The diagnosis of a run of any length: the clues of all its faults, and an inquiry into its lost hits.

use std::cmp::Reverse;

use super::replay::LEAST_PREDICTED;
use super::{Inquiry, Shot, Witness};
use crate::base::words::Cause;
use crate::judge::clues::Clue;
use crate::judge::suspects::{LEAST_SHARE, Part, Suspect};
use crate::judge::tally::Tally;
use crate::tracer::pass::JudgedChunk;

/// The hits that a tracer has lost so far without saying why.
#[derive(Default)]
pub struct LostHits {
    count: u64,
    /// Into the chunk that has the most, and of equal ones the first, in whatever order they come.
    inquiry: Option<Inquiry>,
    rank: (usize, Reverse<u64>),
}

impl LostHits {
    /// Adds a chunk's lost hits to these, and the clues of all its faults to the `tally`.
    pub fn add(&mut self, judged: &JudgedChunk, tally: &mut Tally) {
        judged.add_evidence_to(tally);
        let each = judged.judgements.iter().enumerate();
        let lost =
            each.filter(|(_, one)| one.is_lost_by_fault() && one.cause == Some(Cause::Unnamed));
        let lost = Vec::from_iter(lost.map(|(index, _)| index));
        self.count += lost.len() as u64;
        let rank = (lost.len(), Reverse(judged.chunk.first));
        if rank > self.rank {
            (self.inquiry, self.rank) = (Some(Inquiry::new(judged, &lost)), rank);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Adds what can be shown of their causes to the `tally`. A `witness` is left with another scene.
    pub fn conclude(self, mut witness: Option<Witness>, tally: &mut Tally) {
        let Some(inquiry) = self.inquiry else { return };
        let sampled: usize = inquiry.groups.iter().map(Vec::len).sum();
        let faults_in = |group: &[Shot]| self.count as f64 * group.len() as f64 / sampled as f64;
        let least = LEAST_SHARE * tally.evidence.faults() as f64;
        let groups = inquiry
            .groups
            .iter()
            .filter(|group| !group.is_empty() && faults_in(group) >= least);
        let mut causes: Vec<Suspect> = Vec::new();
        for group in groups {
            let conclusion = inquiry.conclude(group, &[], witness.as_mut());
            let faults = faults_in(group).round() as u64;
            let same = causes
                .iter_mut()
                .find(|one| (one.part, one.bug) == (conclusion.part, conclusion.name));
            if let Some(same) = same {
                same.faults += faults;
                same.are_at_seams = false;
                continue;
            }
            let is_common = |clue: &Clue| {
                let with = group.iter().filter(|shot| shot.judgement.clues.has(*clue));
                conclusion.name.is_some()
                    && with.count() as f64 >= LEAST_PREDICTED * group.len() as f64
            };
            causes.push(Suspect {
                clue: Clue::ALL
                    .iter()
                    .copied()
                    .find(is_common)
                    .unwrap_or(Clue::Lost),
                faults,
                text: Part::sentences(conclusion.part, &conclusion.evidence),
                part: conclusion.part,
                bug: conclusion.name,
                are_at_seams: group[0].is_at_seam(),
            });
        }
        tally.evidence.causes = causes;
    }
}
