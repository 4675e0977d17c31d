//! What a tracer says when it is asked why it lost a hit.

use glam::Vec3;

use crate::base::words::Cause;

/// What a test did with one ray and one primitive.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Diagnosis {
    pub(crate) cause: Option<Cause>,
    /// Each value is there if the test got that far.
    pub(crate) det: Option<f32>,
    pub(crate) u: Option<f32>,
    pub(crate) v: Option<f32>,
    pub(crate) t: Option<f32>,
    /// The entry and the exit on each axis, as a built-in box test computed them.
    pub(crate) spans: Option<[Vec3; 2]>,
    /// The box that they are of, if it is a tree's and not the triangle's own.
    pub(crate) node: Option<[Vec3; 2]>,
}

impl Diagnosis {
    /// The test found a hit at `t`.
    pub fn accepted(t: f32) -> Self {
        Self {
            t: Some(t),
            ..Self::default()
        }
    }

    /// The test found none.
    pub fn rejected(cause: Cause) -> Self {
        Self {
            cause: Some(cause),
            ..Self::default()
        }
    }

    /// Why the test rejected the pair, if it did.
    pub fn cause(&self) -> Option<Cause> {
        self.cause
    }
}
