//! `witness`.

use clap::Args;

use super::flags::{AxisFlags, AxisUser};
use super::say;
use super::unused::NoEffect;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::commands::text_table::aligned;
use crate::devices::compute::{Fetch, FetchComparison};
use crate::devices::device::Device;
use crate::devices::open::OpenTracer;
use crate::geometry::scene::Scene;
use crate::plan::axes::Axis;
use crate::plan::axis::Level;
use crate::plan::image::stride;
use crate::tracer::interface::Tracer;
use crate::workload::scene_cache::SceneCache;

#[derive(Args)]
#[command(after_help = "The exit status is 1 if the two differ.

Examples:
  raygauge witness --scene mesh.obj --triangle 41
  raygauge witness --scene soup --stride 12")]
pub struct WitnessFlags {
    /// The triangle to show, with the next, numbered from 0
    #[arg(long, default_value_t = 0, value_name = "N")]
    triangle: usize,
    /// 12 packs the vertices wrongly on purpose
    #[arg(long, value_parser = stride, default_value = "16", value_name = "BYTES")]
    stride: usize,
    #[command(flatten)]
    axes: AxisFlags<WitnessFlags>,
}

impl AxisUser for WitnessFlags {
    fn never_uses(axis: Axis) -> NoEffect {
        (axis.description().level > Level::Scene && axis != Axis::Device)
            .then_some("`witness` traces no rays")
    }
}

impl WitnessFlags {
    pub fn run(self, listener: &Listener) -> Result<()> {
        let axes = self.axes.axes()?;
        let values = axes.single("witness")?;
        self.axes.check_used(&[&axes], listener, |_| None)?;
        let truth = SceneCache::new(listener).truth(&values.workload().scene)?;
        check_triangle(self.triangle, truth.scene())?;
        let count = truth.scene().triangles.len();
        let mut device = Device::open_with(&values.device, listener)?;
        device.set_vertex_stride(self.stride)?;
        device.prepare(truth.scene())?;
        let comparisons =
            device.witness(&Vec::from_iter(self.triangle..count.min(self.triangle + 2)))?;
        for comparison in &comparisons {
            say(self.describe(comparison))?;
        }
        if comparisons.iter().all(FetchComparison::agrees) {
            return say(format!(
                "The shader on {} fetched exactly what the host sent.",
                device.name()
            ));
        }
        let why = if self.stride == 12 {
            ": vertex n is at byte 12 n, but is read at byte 16 n"
        } else {
            ""
        };
        Err(Error::Failed(format!(
            "the shader did not fetch what the host sent{why}"
        )))
    }

    fn describe(&self, comparison: &FetchComparison) -> String {
        let FetchComparison { sent, fetched, .. } = comparison;
        let mark = |agrees: bool| if agrees { "same" } else { "DIFFERENT" }.to_owned();
        let record = |Fetch { record, .. }: &Fetch| {
            let byte = comparison.record_offset;
            format!(
                "byte {byte}: {:?}, material {}",
                record.indices, record.material
            )
        };
        let mut table = vec![
            ["", "the host sent", "the shader fetched", ""].map(String::from),
            [
                "record".into(),
                record(sent),
                record(fetched),
                mark(sent.record == fetched.record),
            ],
        ];
        for (corner, name) in ["A", "B", "C"].into_iter().enumerate() {
            let vertex = |fetch: &Fetch, byte: usize| {
                format!("byte {byte}: {:?}", fetch.positions[corner].to_array())
            };
            let read_at = FetchComparison::read_offset(fetched.record.indices[corner]);
            table.push([
                name.into(),
                vertex(sent, sent.record.indices[corner] as usize * self.stride),
                vertex(fetched, read_at),
                mark(comparison.corner_agrees(corner)),
            ]);
        }
        let FetchComparison { triangle, page, .. } = comparison;
        format!("Triangle {triangle}, in page {page}\n{}", aligned(&table))
    }
}

pub fn check_triangle(triangle: usize, scene: &Scene) -> Result<()> {
    match scene.triangles.len() {
        count if triangle < count => Ok(()),
        count => Err(invalid!(
            "there is no triangle {triangle}: the {count} triangles are numbered from 0"
        )),
    }
}
