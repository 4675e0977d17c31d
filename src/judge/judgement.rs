//! What is said of one answer.

use super::clues::{Clue, Clues};
use super::departure::SpawnFlaws;
use crate::base::words::{Cause, Severity, Verdict};

/// How one hit compares with the truth, and whether rounding explains the difference.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Judgement {
    pub(crate) verdict: Verdict,
    /// For a false rejection, for wrong barycentrics and for a duplicate.
    pub(crate) cause: Option<Cause>,
    /// For a wrong answer that rounding explains.
    pub(crate) margin_ulps: Option<f32>,
    pub(crate) clues: Clues,
    /// Where the tracer has the right primitive.
    pub(crate) t_error_ulps: Option<f32>,
    pub(crate) barycentric_error: Option<f32>,
    /// For a ray that leaves a surface. They do not change the verdict.
    pub(crate) spawn: SpawnFlaws,
    /// For a count: whether it is odd where every right one is even, or the other way round.
    pub(crate) has_wrong_parity: bool,
}

impl Judgement {
    /// A wrong verdict is a fault until it is given a margin.
    pub(crate) fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            cause: (verdict == Verdict::FalseRejection).then_some(Cause::Unnamed),
            margin_ulps: None,
            clues: Clues::default(),
            t_error_ulps: None,
            barycentric_error: None,
            spawn: SpawnFlaws::default(),
            has_wrong_parity: false,
        }
    }

    /// How the hit differs from the true one.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether rounding explains a wrong answer. `None` for `agree` and `neighbour`.
    pub fn severity(&self) -> Option<Severity> {
        match (self.verdict, self.margin_ulps) {
            (Verdict::Agree | Verdict::Neighbour, _) => None,
            (_, Some(_)) => Some(Severity::Rounding),
            (_, None) => Some(Severity::Fault),
        }
    }

    /// For rounding, how far away the ray is for which the answer is right. The unit is the ULP of
    /// the largest coordinate of the ray's origin and the primitive.
    pub fn margin_ulps(&self) -> Option<f32> {
        self.margin_ulps
    }

    /// `barycentrics` for a `wrong_distance` whose u or v is wrong, and `duplicate` for a count that has one
    /// place twice. For a false rejection it is
    /// `unnamed`, since only the tracer knows more.
    pub fn cause(&self) -> Option<Cause> {
        self.cause
    }

    /// What is special about a wrong answer or its ray.
    pub fn clues(&self) -> impl Iterator<Item = Clue> + use<> {
        self.clues.iter()
    }

    /// Whether it is a fault in which the true hit was passed over, for a miss or for a sound hit farther on.
    pub(crate) fn is_lost_by_fault(&self) -> bool {
        self.verdict == Verdict::FalseRejection
            && self.is_fault()
            && !self.clues().any(Clue::is_of_reported_hit)
    }

    /// Whether the answer is wrong, and rounding does not explain that.
    pub fn is_fault(&self) -> bool {
        self.severity() == Some(Severity::Fault)
    }
}
