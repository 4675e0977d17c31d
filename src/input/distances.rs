//! Tells the misses among hits that are distances alone. Each library has its own number for them.

use super::hits_file::FileHit;
use crate::base::Result;
use crate::base::error::invalid;
use crate::geometry::ray::Ray;

/// The largest f32, however few of its digits were printed.
const LARGEST: f64 = 3.4e38;

/// A t that is infinite, or as large as can be, is always a miss.
pub fn distance_or_miss(t: f64) -> FileHit {
    match t >= LARGEST {
        true => FileHit::Miss,
        false => FileHit::Distance(t),
    }
}

/// A tracer writes a miss in one way. So −1 and NaN, which a wrong calculation can give too, are
/// misses only where the file shows no other way.
pub fn settle_misses(mut hits: Vec<&mut FileHit>) {
    let count = |kind: FileHit| hits.iter().filter(|hit| ***hit == kind).count();
    let [plain, minus_one] = [FileHit::Miss, FileHit::Distance(-1.0)].map(count);
    for hit in &mut hits {
        **hit = match **hit {
            FileHit::Distance(-1.0) if minus_one > plain => FileHit::MinusOne,
            FileHit::Distance(t) if t.is_nan() && plain + minus_one == 0 => FileHit::Miss,
            other => other,
        };
    }
}

impl FileHit {
    pub fn t(self) -> Option<f64> {
        match self {
            Self::At { t, .. } | Self::Distance(t) => Some(t),
            _ => None,
        }
    }

    /// Refuses a −1 that could be a hit of this ray as well as a miss.
    pub fn check_meaning(self, ray: &Ray) -> Result<()> {
        match self == Self::MinusOne && (ray.t_min..=ray.t_max).contains(&-1.0) {
            true => Err(invalid!(
                "a t of -1 may be a miss, or a hit within this ray's interval; write a miss as `inf`"
            )),
            false => Ok(()),
        }
    }
}
