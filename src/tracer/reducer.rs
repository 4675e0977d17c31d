//! What becomes of a hit once a test has found it: the twin of `shaders/queries`.

use crate::base::words::Query;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::shapes::tested::TestValues;

/// One ray's answer so far.
pub struct Reduction {
    query: Query,
    /// With the interval in which a hit still matters.
    pub ray: Ray,
    pub answer: Hit,
}

impl Reduction {
    pub fn begin(ray: &Ray, query: Query) -> Self {
        Self {
            query,
            ray: *ray,
            answer: Hit::MISS,
        }
    }

    #[inline(always)]
    pub fn keep(&mut self, primitive: u32, found: TestValues) {
        match self.query {
            Query::Closest | Query::Shadow => {
                self.answer = Hit::new(primitive, found.t, found.u, found.v);
                self.ray.t_max = found.t;
            }
            Query::Crossings => {
                let so_far = self.answer.count().unwrap_or_default();
                let more = u32::from(!found.loses_tie) + u32::from(found.has_both_roots);
                self.answer = Hit::crossings(so_far + more);
            }
        }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        match self.query {
            Query::Closest | Query::Crossings => false,
            Query::Shadow => self.answer.found(),
        }
    }
}
