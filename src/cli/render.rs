//! `render`.

use std::path::PathBuf;

use clap::Args;

use super::flags::{AxisFlags, AxisUser, CameraFlags, ProgramFlags};
use super::say;
use super::unused::{NoEffect, refusal};
use crate::base::Result;
use crate::base::listener::Listener;
use crate::commands::export::check_format;
use crate::commands::render::render;
use crate::plan::axes::Axis;
use crate::plan::image::{Picture, SheetGrid, View, stride};
use crate::system::files::check_not_inputs;

#[derive(Args)]
#[command(
    after_help = "With --spawn or --bias, shadow rays are protected in that way, so acne and leaks show.
Several scales, offsets, epsilons, kernels, spawn methods or biases make a labelled contact sheet.

Examples:
  raygauge render --scene lesson --out lesson.png
  raygauge render --scene room --bias 0,1e-4,0.05 --size 320x240 --out acne.png
  raygauge render --scene mesh.ply --scale 1,0.5,0.25 --view errors --size 320x320 --out sheet.png"
)]
pub struct RenderFlags {
    /// shaded, barycentric, normal, depth, primitive, errors or slice
    #[arg(long, default_value = "shaded")]
    view: View,
    /// The image to write
    #[arg(long, value_name = "FILE.png")]
    out: PathBuf,
    /// Send one ray through each pixel, so that edges are not smoothed, and add no letters
    #[arg(long)]
    plain: bool,
    /// 12 packs the vertices wrongly on purpose [default: 16]
    #[arg(long, value_parser = stride, value_name = "BYTES")]
    stride: Option<usize>,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    axes: AxisFlags<RenderFlags>,
    #[command(flatten)]
    camera: CameraFlags,
}

const ONE_RAY_EACH: &str = "each pixel has its own ray";

impl AxisUser for RenderFlags {
    fn never_uses(axis: Axis) -> NoEffect {
        match axis {
            Axis::RayCount | Axis::Seed => Some(ONE_RAY_EACH),
            Axis::ViewDistance => Some("the camera's own flags say where it stands"),
            _ => None,
        }
    }
}

/// The axes that pixels leave without a use. `--rays bounce` asks for their shadow rays.
pub fn ignored_by_pixels<C: AxisUser>(axis: Axis, flags: &AxisFlags<C>) -> NoEffect {
    match axis {
        Axis::Rays if flags.axes().is_ok_and(|given| given.has_bounce()) => None,
        Axis::Rays => Some(ONE_RAY_EACH),
        _ => RenderFlags::never_uses(axis),
    }
}

impl RenderFlags {
    pub fn run(self, listener: &Listener) -> Result<()> {
        check_format(&self.out, "`render`", "png")?;
        let has_shadows = matches!(self.view, View::Shaded | View::Errors);
        let is_slice = self.view == View::Slice;
        if is_slice && self.camera.picture().viewpoint.field_of_view.is_some() {
            return Err(refusal("--fov", "the rays of a slice are parallel"));
        }
        let axes = self.axes.axes()?.bouncing_if(|axis| self.axes.has(axis));
        self.axes
            .check_used(&[&axes], listener, |axis| match axis {
                Axis::Query if is_slice && axes.query[0].reducer().counts => None,
                Axis::Query | Axis::Cull if is_slice => Some("a slice counts all crossings"),
                Axis::Query if self.view != View::Errors => Some("only --view errors uses it"),
                Axis::Spawn | Axis::Bias if !has_shadows => Some("this view has no shadow rays"),
                _ => ignored_by_pixels(axis, &self.axes),
            })?;
        check_not_inputs([&self.out].into_iter(), &axes.input_files()?)?;
        let picture = Picture {
            view: self.view,
            is_plain: self.plain,
            ..self.camera.picture()
        };
        SheetGrid::of(&axes, picture.size)?;
        let mut open = self.programs.open(&axes, listener)?;
        self.stride
            .map_or(Ok(()), |stride| open.set_vertex_stride(stride))?;
        let sheet = render(open.as_mut(), &axes, &picture, &self.out, listener)?;
        sheet.notes().try_for_each(say)?;
        say(format!("Image: {}", self.out.display()))
    }
}
