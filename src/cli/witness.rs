//! `witness`.

use clap::Args;

use super::flags::{AxisFlags, Single, stride};
use super::{say, say_table};
use crate::study::Stage;
use crate::tracer::Tracer;
use crate::vulkan::{Fetch, Testimony};
use crate::{Error, Result};

#[derive(Args)]
#[command(after_help = "The exit status is 1 if the two differ.

Examples:
  raygauge witness --scene mesh.obj --triangle 41
  raygauge witness --scene soup --stride 12")]
pub struct Witness {
    /// The triangle to show, with the next, numbered from 0
    #[arg(long, default_value_t = 0, value_name = "N")]
    triangle: usize,
    /// 12 packs the vertices wrongly on purpose
    #[arg(long, value_parser = stride, default_value = "16", value_name = "BYTES")]
    stride: usize,
    #[command(flatten)]
    axes: AxisFlags,
}

impl Witness {
    pub fn run(self) -> Result<()> {
        let single = Single::of(&self.axes.axes()?, "witness")?;
        let truth = Stage::default().truth(&single.group.scene)?;
        let count = truth.scene().triangles.len();
        if self.triangle >= count {
            return Err(Error::Input(format!(
                "there is no triangle {}: the {count} triangles are numbered from 0",
                self.triangle
            )));
        }
        let mut device = single.open_device()?;
        device.set_vertex_stride(self.stride)?;
        device.prepare(truth.scene())?;
        let testimonies =
            device.witness(&Vec::from_iter(self.triangle..count.min(self.triangle + 2)))?;
        testimonies
            .iter()
            .try_for_each(|testimony| self.describe(testimony))?;
        if testimonies.iter().all(Testimony::agrees) {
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

    fn describe(&self, testimony: &Testimony) -> Result<()> {
        let Testimony {
            triangle,
            page,
            record_offset,
            sent,
            fetched,
        } = testimony;
        let mark = |agrees: bool| if agrees { "same" } else { "DIFFERENT" }.to_owned();
        let record = |fetch: &Fetch| {
            format!(
                "byte {record_offset}: {:?}, material {}",
                fetch.record.indices, fetch.record.material
            )
        };
        let mut table = vec![
            vec![
                String::new(),
                "the host sent".into(),
                "the shader fetched".into(),
            ],
            vec![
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
            table.push(vec![
                name.into(),
                vertex(sent, sent.record.indices[corner] as usize * self.stride),
                vertex(
                    fetched,
                    Testimony::read_offset(fetched.record.indices[corner]),
                ),
                mark(testimony.corner_agrees(corner)),
            ]);
        }
        say(format!("Triangle {triangle}, in page {page}"))?;
        say_table(&table)
    }
}
