//! Crosses the axes of a sweep into the configurations of its rows.

use itertools::Itertools;

use super::axes::{Axes, Axis, Configuration};
use super::axis::Level;
use super::needs::{Idle, Need};
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::MAX_ROWS;
use crate::devices::named::NamedTracer;

/// Refuses sweeps with too many rows before any is made.
pub fn check_size<'a>(sweeps: impl Iterator<Item = &'a Axes>) -> Result<()> {
    let rows: f64 = sweeps
        .map(|axes| {
            Axis::ALL
                .iter()
                .map(|&axis| axes.count(axis) as f64)
                .product::<f64>()
        })
        .sum();
    if rows > MAX_ROWS as f64 {
        return Err(invalid!(
            "the axes cross into {rows} rows, over the limit of {MAX_ROWS}; use fewer values"
        ));
    }
    Ok(())
}

impl Configuration {
    /// The same with the axes of the method at their defaults, as any other tracer receives them.
    pub fn without_method(&self) -> Self {
        let defaults = Axes::default();
        let method = Axis::ALL
            .iter()
            .filter(|axis| axis.description().level == Level::Method);
        method.fold(self.clone(), |values, &axis| defaults.pick(axis, 0, values))
    }
}

impl Axes {
    /// A configuration for each workload, with the first tracer, device and method. Those of one scene
    /// follow each other, so that it is built once.
    pub fn workloads(&self) -> Vec<Configuration> {
        self.cross(self.first(), |level| level <= Level::Question)
    }

    /// Each way in which its tracer is to trace one of the [`workloads`](Self::workloads). Only ours
    /// and `cpu-tree` have more than one.
    pub fn methods(&self, workload: &Configuration) -> Vec<Configuration> {
        match workload.tracer {
            NamedTracer::Exhaustive => self.cross(workload.clone(), |level| level == Level::Method),
            NamedTracer::CpuTree => self.trees(workload).collect(),
            _ => vec![workload.without_method()],
        }
    }

    /// The methods of `cpu-tree`.
    pub fn trees(&self, workload: &Configuration) -> impl Iterator<Item = Configuration> {
        self.each(Axis::BoxTest, workload.without_method())
    }

    fn cross(&self, start: Configuration, is_crossed: fn(Level) -> bool) -> Vec<Configuration> {
        let mut axes = Axis::ALL.to_vec();
        axes.retain(|&axis| is_crossed(axis.description().level) && self.count(axis) > 1);
        axes.sort_by_key(|axis| (axis.description().level, axis.description().nesting));
        axes.into_iter().fold(vec![start], |so_far, axis| {
            so_far
                .into_iter()
                .flat_map(|values| self.vary(values, axis))
                .collect()
        })
    }

    /// `values` with each value of `axis` in turn.
    pub fn each(&self, axis: Axis, values: Configuration) -> impl Iterator<Item = Configuration> {
        (0..self.count(axis)).map(move |index| self.pick(axis, index, values.clone()))
    }

    /// The same, but only with the values that make a difference.
    fn vary(&self, values: Configuration, axis: Axis) -> Vec<Configuration> {
        let is_idle = |need: &Need| need.otherwise != Idle::AllAlike && !(need.holds)(&values);
        if axis.description().needs.iter().any(is_idle) {
            return vec![values];
        }
        let each = self.each(axis, values);
        match axis {
            // A scene rounds its number of triangles.
            Axis::Triangles => each
                .unique_by(|one| one.scene.count(one.triangles))
                .collect(),
            _ => each.collect(),
        }
    }
}
