//! What can be asked of a row. Its fields are declared with the columns.

pub use super::columns::Row;
use super::grouping::is_course_epsilon;
use crate::base::numbers::counted;
use crate::base::statistics::Share;
use crate::base::words::{Cause, KernelName, Query, vocabulary};
use crate::geometry::scene::{HELD_SPHERES, SceneKind, is_sphere_file};
use crate::plan::axes::{Axis, Configuration};
use crate::plan::axis::Level;
use crate::rays::RaySet;
use crate::tracer::loops::RateUnit;
use crate::tracer::spheres::SphereTestName;

/// A few slivers in a mesh are too coarse to judge at any offset, and should not fail every gate.
const MOST_COARSE: f64 = 0.1;

vocabulary! {
    /// Whether a row holds a measurement.
    Status as "status" {
        /// Measured.

        Ok = "ok",
        /// The device or the scene cannot run this configuration.
        Unsupported = "unsupported",
        /// Something went wrong. Running the study again retries the row.
        Failed = "failed",
    }
}

vocabulary! {
    /// What a row's times were read from.
    Clock as "clock" {
        Device = "device",
        Host = "host",
        /// An outside program's own.
        Tracer = "tracer",
    }
}

impl Row {
    /// The false rejections that have this cause.
    pub fn rejected(&self, cause: Cause) -> Option<u64> {
        match cause {
            Cause::Determinant => self.rejected_determinant,
            Cause::Edge => self.rejected_edge,
            Cause::Interval => self.rejected_interval,
            Cause::NonFinite => self.rejected_non_finite,
            Cause::Culled => self.rejected_culled,
            Cause::Order => self.rejected_order,
            Cause::Unexplained => self.rejected_unexplained,
            Cause::Unnamed => self.rejected_unnamed,
            Cause::Box => self.rejected_box,
            Cause::Barycentrics | Cause::Duplicate => None,
        }
    }

    /// A row with nothing measured yet, and with the cells of the axes up to this level.
    pub(crate) fn planned(values: &Configuration, last: Level) -> Self {
        let mut row = Self {
            status: Status::Ok.into(),
            ..Self::default()
        };
        for &axis in Axis::ALL
            .iter()
            .filter(|axis| axis.description().level <= last)
        {
            row.set_axis(axis, values);
        }
        row
    }

    /// The same for `cpu-tree`, whose only method is its box test.
    pub(crate) fn of_tree(values: &Configuration) -> Self {
        let mut row = Self::planned(values, Level::Device);
        row.set_axis(Axis::BoxTest, values);
        row
    }

    pub(crate) fn is_measured(&self) -> bool {
        self.status == Status::Ok
    }

    /// Whether the row is of our own tracer. No other has a kernel or a loop.
    pub(crate) fn is_exhaustive(&self) -> bool {
        !self.kernel.is_empty()
    }

    /// Whether the row is of a user's tracer, whose name stands in for its device. An overlay may
    /// have added a folder to that.
    pub(crate) fn is_users(&self) -> bool {
        !self.is_exhaustive() && self.device.starts_with(&self.tracer)
    }

    pub(crate) fn is_drivers(&self) -> bool {
        !self.is_exhaustive() && !self.is_users()
    }

    /// Whether `prepare_ms` is the build of a tree alone, with no upload in it.
    pub(crate) fn reports_build(&self) -> bool {
        self.clock == Clock::Tracer || self.is_drivers()
    }

    /// The time to build a tree, of which ours has none.
    pub(crate) fn tree_ms(&self) -> Option<f64> {
        match self.is_exhaustive() {
            true => Some(0.0),
            false => self.prepare_ms,
        }
    }

    /// Whether its rays leave a surface.
    pub(crate) fn is_bounce(&self) -> bool {
        !self.spawn.is_empty()
    }

    pub(crate) fn has_only_spheres(&self) -> bool {
        self.scene == SceneKind::Spheres
            || is_sphere_file(self.scene.as_str().as_ref())
            || self.scene.as_str().ends_with(HELD_SPHERES)
    }

    /// Whether its scene has both spheres and triangles.
    pub(crate) fn mixes_shapes(&self) -> bool {
        self.scene.known().is_some_and(SceneKind::mixes_shapes)
    }

    /// What the column `triangles` counts.
    pub(crate) fn shape(&self) -> &'static str {
        if self.has_only_spheres() {
            "sphere"
        } else {
            "triangle"
        }
    }

    /// `1,280 triangles`.
    pub(crate) fn size(&self) -> String {
        counted(self.triangles, self.shape())
    }

    /// Whether its sphere test is another than its kernel brings along.
    pub(crate) fn has_own_sphere_test(&self) -> bool {
        let usual = if self.kernel == KernelName::Exact {
            SphereTestName::Exact
        } else {
            SphereTestName::Lesson
        };
        !self.sphere_test.is_empty() && self.sphere_test != usual
    }

    /// Its diagnosis as a sentence of a finding or a summary, if it has one.
    pub(crate) fn diagnosis_line(&self) -> Option<String> {
        (!self.diagnosis.is_empty()).then(|| format!("Diagnosis: {}", self.diagnosis))
    }

    /// Whether its answers are counts of crossings.
    pub(crate) fn has_counts(&self) -> bool {
        self.duplicates.is_some()
    }

    pub(crate) fn is_aimed_at_ties(&self) -> bool {
        matches!(
            self.rays.known(),
            Some(RaySet::Edges | RaySet::Vertices | RaySet::Lattice)
        )
    }

    /// Whether it has hits with a distance, but none with weights on a triangle.
    pub(crate) fn lacks_weights(&self) -> bool {
        // Our own kernels give weights, so a row of theirs without any has hit only spheres.
        let has_triangle_hits = !self.has_only_spheres()
            && self.kernel.known().is_none()
            && self.t_error_max_ulps.is_some();
        let reducer = self.query.known().map(Query::reducer);
        let asks_for_weights =
            reducer.is_some_and(|query| query.gives_closest) && self.faults.is_some();
        has_triangle_hits && asks_for_weights && self.wrong_barycentrics.is_none()
    }

    /// The share of rays that lose their true hit, and not just because t is near the interval's end.
    /// A test that loses a triangle cannot hit it again, so that much acne could be hidden.
    pub(crate) fn blind_share(&self) -> f64 {
        let lost = self.false_rejections.unwrap_or(0);
        let blind = lost.saturating_sub(self.rejected_interval.unwrap_or(0));
        Share::new(blind, self.ray_count).map_or(0.0, Share::rate)
    }

    /// The share of rays that epsilon keeps from seeing the triangle that they leave.
    pub(crate) fn unseen_share(&self) -> f64 {
        Share::new(self.unseen_surfaces.unwrap_or(0), self.ray_count).map_or(0.0, Share::rate)
    }

    /// `bounce` rays that start within rounding of their surface lose many hits on it, which is no harm.
    /// Their loss is worth a word only where it has faults.
    pub(crate) fn has_telling_loss(&self) -> bool {
        !self.is_bounce() || self.faults > Some(0)
    }

    /// Whether its loop screens pairs, so that its rate is not one of tests.
    pub(crate) fn screens(&self) -> bool {
        let unit = self
            .schedule
            .known()
            .map(|known| known.description().rate_unit);
        unit == Some(RateUnit::PairsScreened) || self.pairs_screened_per_second.is_some()
    }

    pub(crate) fn has_course_epsilon(&self) -> bool {
        self.epsilon.is_some_and(is_course_epsilon)
    }

    pub(crate) fn has_collapsed(&self) -> bool {
        self.collapsed.is_some_and(|collapsed| collapsed > 0)
    }

    /// Whether rounding has so damaged the scene that a low rate is no merit.
    pub(crate) fn is_ruined(&self) -> bool {
        self.has_collapsed() || self.too_coarse().is_some()
    }

    pub(crate) fn pairs(&self) -> f64 {
        self.ray_count as f64 * self.primitives as f64
    }

    /// The share of true hits that are too coarse to judge, if it is enough to make `faults` mislead.
    pub(crate) fn too_coarse(&self) -> Option<Share> {
        Share::new(self.coarse_hits?, self.true_hits?).filter(|share| share.rate() > MOST_COARSE)
    }

    /// The share of true hits that have a wrong distance or wrong barycentrics, if any do.
    pub(crate) fn misplaced(&self) -> Option<Share> {
        Share::new(
            self.wrong_distance.filter(|&rays| rays > 0)?,
            self.true_hits?,
        )
    }

    pub(crate) fn wrong_by_rounding(&self) -> Option<u64> {
        self.wrong_answers()?.checked_sub(self.faults?)
    }

    pub(crate) fn wrong_answers(&self) -> Option<u64> {
        self.false_rejections?
            .checked_add(self.false_acceptances?)?
            .checked_add(self.wrong_distance?)
    }
}
