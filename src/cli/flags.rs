//! Flags that several commands share.

use clap::Args;
use glam::DVec3;

use crate::Result;
use crate::charts::{Style, Theme};
use crate::device::Device;
use crate::plan::axes::{Axes, Axis};
use crate::plan::groups::{Group, Method};
use crate::plan::values::{number, size};
use crate::rays::camera::Viewpoint;
use crate::render::Picture;
use crate::study::open_device;
use crate::text_input::Parsed;

/// Each may be given more than once, which adds to its list.
#[derive(Args, Default)]
#[command(next_help_heading = "Axes (a value, a list 0,1e-7 or a log range 1e-6..1e6:13)")]
pub struct AxisFlags {
    /// icosphere, soup, slivers, mixed-sizes, lesson, or a mesh file [default: icosphere]
    #[arg(long)]
    scene: Vec<String>,
    /// Size of a generated scene, such as 64k [default: 1280]
    #[arg(long, allow_hyphen_values = true, value_name = "COUNT")]
    triangles: Vec<String>,
    /// Multiplies geometry, ray origins and t intervals [default: 1]
    #[arg(long, allow_hyphen_values = true, value_name = "FACTOR")]
    scale: Vec<String>,
    /// Then moves geometry and origins this far along each axis [default: 0]
    #[arg(long, allow_hyphen_values = true, value_name = "DISTANCE")]
    offset: Vec<String>,
    /// The threshold on the determinant; 0 is allowed [default: 1e-7]
    #[arg(long, allow_hyphen_values = true)]
    epsilon: Vec<String>,
    /// random, camera, inside, edges, vertices, faces, grazing, or a CSV file [default: random]
    #[arg(long)]
    rays: Vec<String>,
    /// How many rays to generate [default: 64k]
    #[arg(long, allow_hyphen_values = true, value_name = "COUNT")]
    ray_count: Vec<String>,
    /// The seed of generated rays [default: 0]
    #[arg(long, allow_hyphen_values = true)]
    seed: Vec<String>,
    /// Multiplies directions, as instancing does [default: 1]
    #[arg(long, allow_hyphen_values = true, value_name = "FACTOR")]
    direction_length: Vec<String>,
    /// closest or shadow [default: closest]
    #[arg(long)]
    query: Vec<String>,
    /// none or back [default: none]
    #[arg(long)]
    cull: Vec<String>,
    /// lesson, relative, watertight, plucker, baldwin-weber, lesson-f64, or a .glsl file [default: lesson]
    #[arg(long)]
    kernel: Vec<String>,
    /// tuned, simple or screened [default: tuned]
    #[arg(long = "loop", value_name = "LOOP")]
    schedule: Vec<String>,
    /// native, or strict for the same bits on every device [default: native]
    #[arg(long)]
    arithmetic: Vec<String>,
    /// auto, cpu, an index from `devices`, or part of a name [default: auto]
    #[arg(long)]
    device: Vec<String>,
}

/// One value for each axis.
pub struct Single {
    pub group: Group,
    pub method: Method,
    device: String,
}

impl Single {
    pub fn of(axes: &Axes, command: &str) -> Result<Self> {
        axes.allow_lists_only_in(&[], command)?;
        let group = axes.groups().swap_remove(0);
        Ok(Self {
            method: axes.methods(&group).swap_remove(0),
            group,
            device: axes.device[0].clone(),
        })
    }

    pub fn open_device(&self) -> Result<Device> {
        open_device(&self.device)
    }
}

impl AxisFlags {
    /// The axes that were given, each with its list.
    pub fn given(&self) -> impl Iterator<Item = (Axis, String)> {
        let all = [
            (Axis::Scene, &self.scene),
            (Axis::Triangles, &self.triangles),
            (Axis::Scale, &self.scale),
            (Axis::Offset, &self.offset),
            (Axis::Epsilon, &self.epsilon),
            (Axis::Rays, &self.rays),
            (Axis::RayCount, &self.ray_count),
            (Axis::Seed, &self.seed),
            (Axis::DirectionLength, &self.direction_length),
            (Axis::Query, &self.query),
            (Axis::Cull, &self.cull),
            (Axis::Kernel, &self.kernel),
            (Axis::Loop, &self.schedule),
            (Axis::Arithmetic, &self.arithmetic),
            (Axis::Device, &self.device),
        ];
        all.into_iter()
            .filter(|(_, lists)| !lists.is_empty())
            .map(|(axis, lists)| (axis, lists.join(",")))
    }

    pub fn over(&self, mut axes: Axes) -> Result<Axes> {
        self.given()
            .try_for_each(|(axis, list)| axes.set_typed(axis, &list))
            .map(|()| axes)
    }

    pub fn axes(&self) -> Result<Axes> {
        self.over(Axes::default())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Charts")]
pub struct StyleFlags {
    /// paper, slides or dark
    #[arg(long, default_value = "paper")]
    theme: Theme,
    /// The pixels of each PNG, such as 1920x1080
    #[arg(long, value_parser = size, value_name = "WxH")]
    size: Option<[u32; 2]>,
}

impl StyleFlags {
    pub fn style(&self) -> Result<Style> {
        let style = Style {
            theme: self.theme,
            size: self.size,
        };
        style.check().map(|()| style)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Camera (in the scene's own units; by default it frames the scene)")]
pub struct CameraFlags {
    /// The pixels of the image, or of each tile of a contact sheet
    #[arg(long, value_parser = size, value_name = "WxH", default_value = "640x480")]
    size: [u32; 2],
    /// Where the camera is
    #[arg(long, value_parser = point, value_name = "X,Y,Z", allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// The point at the centre of the image
    #[arg(long, value_parser = point, value_name = "X,Y,Z", allow_hyphen_values = true)]
    look_at: Option<DVec3>,
    /// Which way is up [default: 0,1,0]
    #[arg(long, value_parser = point, value_name = "X,Y,Z", allow_hyphen_values = true)]
    up: Option<DVec3>,
    /// The angle across the image's shorter side [default: 30]
    #[arg(long, value_parser = number, value_name = "DEGREES")]
    fov: Option<f64>,
}

impl CameraFlags {
    pub fn picture(&self) -> Picture {
        let viewpoint = Viewpoint {
            eye: self.eye,
            look_at: self.look_at,
            up: self.up,
            field_of_view: self.fov,
        };
        Picture {
            size: self.size,
            viewpoint,
            ..Picture::default()
        }
    }
}

fn point(text: &str) -> Parsed<DVec3> {
    let coordinates: Vec<f64> = text.split(',').map(number).collect::<Parsed<_>>()?;
    <[f64; 3]>::try_from(coordinates)
        .map(DVec3::from)
        .map_err(|_| "a point has three numbers, as in 0,1,2.5".into())
}

/// `0.001` or `0.1%`.
pub fn share(text: &str) -> Parsed<f64> {
    let value = text
        .strip_suffix('%')
        .map_or_else(|| number(text), |percent| Ok(number(percent)? / 100.0))?;
    if (0.0..1.0).contains(&value) {
        Ok(value)
    } else {
        Err("a share is under 1: write 0.001, or 0.1%".into())
    }
}

/// Vertices are 16 bytes apart, or 12 to show what goes wrong.
pub fn stride(text: &str) -> Parsed<usize> {
    text.parse()
        .ok()
        .filter(|stride| [12, 16].contains(stride))
        .ok_or_else(|| "the stride is 16, or 12 to pack wrongly".into())
}
