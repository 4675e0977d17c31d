//! Made-up results, for the tests of what reads them.

use std::path::Path;

use super::manifest::{FORMAT_VERSION, Manifest};
use super::row::Row;
use super::saved::Results;
use crate::plan::axes::Configuration;
use crate::plan::axis::Level;

/// An untimed row in which nothing went wrong.
pub fn row() -> Row {
    let row = Row {
        primitives: 1280,
        device: "Made-up GPU".into(),
        true_hits: Some(20_000),
        false_acceptances: Some(0),
        wrong_distance: Some(0),
        collapsed: Some(0),
        ..Row::planned(&Configuration::default(), Level::Method)
    };
    row.losing(0)
}

/// A row that loses what an icosphere should at this scale and epsilon.
pub fn at(scale: f64, epsilon: f64) -> Row {
    let rate = (epsilon / (0.02 * scale * scale)).powi(2).min(1.0);
    Row {
        scale,
        epsilon: Some(epsilon),
        ..row()
    }
    .losing((rate * 20_000.0) as u64)
}

/// Every pair of these powers of ten, as scale and epsilon.
pub fn grid(scales: &[i32], epsilons: &[i32]) -> Vec<Row> {
    let power = |exponent: &i32| format!("1e{exponent}").parse().unwrap();
    scales
        .iter()
        .flat_map(|scale| {
            epsilons
                .iter()
                .map(move |epsilon| at(power(scale), power(epsilon)))
        })
        .collect()
}

/// A row of a user's tracer.
pub fn external(name: &str) -> Row {
    Row {
        device: name.into(),
        tracer: name.into(),
        kernel: "".into(),
        schedule: "".into(),
        arithmetic: "".into(),
        epsilon: None,
        ..row()
    }
}

/// The [`race`] with the driver's tree in place of a user's, on the same device.
pub fn race_with_driver() -> Vec<Row> {
    let change = |row: Row| match row.is_exhaustive() {
        true => Row {
            prepare_ms: Some(1e6),
            ..row
        },
        false => Row {
            tracer: "driver".into(),
            device: "cpu".into(),
            ..row
        },
    };
    race().into_iter().map(change).collect()
}

/// A finished run that was never saved.
pub fn results(rows: impl IntoIterator<Item = Row>) -> Results {
    let rows: Vec<Row> = rows
        .into_iter()
        .enumerate()
        .map(|(row, rest)| Row { row, ..rest })
        .collect();
    let manifest = Manifest {
        format_version: FORMAT_VERSION,
        planned_rows: rows.len(),
        ..Manifest::default()
    };
    Results {
        folder: Path::new("made-up").into(),
        manifest,
        rows,
        notes: Vec::new(),
    }
}

impl Row {
    pub(crate) fn losing(self, lost: u64) -> Self {
        let lost = Some(lost);
        Self {
            false_rejections: lost,
            escaped: lost,
            rejected_determinant: lost,
            predicted_determinant: lost,
            ..self
        }
    }

    pub(crate) fn with_triangles(self, triangles: u64) -> Self {
        Self {
            triangles,
            primitives: triangles,
            ..self
        }
    }

    pub(crate) fn in_loop(self, schedule: &str) -> Self {
        Self {
            schedule: schedule.into(),
            ..self
        }
    }

    /// With a time that is known to ±0.5%, on a device of 32 T fused multiply-adds a second.
    pub(crate) fn taking(self, time_ms: f64) -> Self {
        let rate = self.is_exhaustive().then_some(self.pairs() / time_ms * 1e3);
        let screened = self.screens();
        Self {
            samples: Some(10),
            time_ms: Some(time_ms),
            time_low_ms: Some(time_ms * 0.995),
            time_high_ms: Some(time_ms * 1.005),
            prepare_ms: Some(0.0),
            clock: "device".into(),
            tests_per_second: rate.filter(|_| !screened),
            pairs_screened_per_second: rate.filter(|_| screened),
            rays_per_second: Some(self.ray_count as f64 / time_ms * 1e3),
            slots_per_test: rate.map(|rate| 32e12 / rate),
            ..self
        }
    }
}

/// Three loops over four triangle counts. `tuned` takes 10 µs + 1 ps a test.
pub fn speeds() -> Vec<Row> {
    let loops = [("tuned", 1e-9), ("simple", 2.5e-9), ("screened", 0.4e-9)];
    let of_size = |triangles| {
        let row = row().with_triangles(triangles);
        loops.map(|(name, cost)| row.clone().in_loop(name).taking(0.01 + cost * row.pairs()))
    };
    [16, 256, 4096, 65_536]
        .into_iter()
        .flat_map(of_size)
        .collect()
}

/// `cpu` takes 1 ms a triangle. The tree takes 100 ms, and 1,900 ms more to build.
pub fn race() -> Vec<Row> {
    let of_size = |triangles| {
        let cpu = Row {
            device: "cpu".into(),
            ..row()
        }
        .with_triangles(triangles)
        .taking(triangles as f64);
        let tree = external("my tree").with_triangles(triangles).taking(100.0);
        [
            cpu,
            Row {
                prepare_ms: Some(1900.0),
                ..tree
            },
        ]
    };
    [16, 256, 4096, 65_536]
        .into_iter()
        .flat_map(of_size)
        .collect()
}
