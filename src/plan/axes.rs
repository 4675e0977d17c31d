//! The types that follow from the table of axes: their names, one value of each, and lists of values.

use std::path::{Path, PathBuf};

use super::axis::{AxisDescription, AxisValue, Level, Phrase};
use super::axis_table::axis_table;
use super::needs::*;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::{MAX_RAYS, MAX_TRIANGLES};
use crate::base::words::{Arithmetic, Cull, Query, vocabulary};
use crate::devices::device::AUTO;
use crate::devices::named::NamedTracer;
use crate::geometry::scene::{SceneKind, SceneSource};
use crate::input::mesh;
use crate::input::values::{
    checked, counts, gather, length, numbers, one, positive, split, threshold, whole_number,
};
use crate::rays::spawn::{Spawn, USUAL_BIAS};
use crate::rays::spheres::USUAL_RADII;
use crate::rays::{RaySet, RaySource};
use crate::tracer::boxes::BoxTest;
use crate::tracer::interface::COURSE_EPSILON;
use crate::tracer::kernels::{Kernel, UserKernel};
use crate::tracer::loops::Loop;
use crate::tracer::spheres::SphereTest;

macro_rules! declare_axes {
    (axes { $(
        $(#[$doc:meta])*
        $variant:ident, $column:ident, $field:ident = $name:literal {
            value: $value:ty = $default:expr,
            parse: $parse:expr,
            cell: $kind:ident($cell:ty) = $to_cell:expr,
            if_absent: $if_absent:expr,
            description: $description:expr,
        }
    )+ }) => {
        vocabulary! {
            /// Something that a study varies, named as its column is.
            Axis as "axis" { $($variant = $name,)+ }
        }

        impl Axis {
            pub const fn description(self) -> AxisDescription {
                match self { $(Self::$variant => $description,)+ }
            }

            /// Its built-in values, and its default as `--help` shows it.
            fn names_and_default(self) -> (Vec<&'static str>, String) {
                let default = Configuration::default();
                match self { $(Self::$variant => (<$value>::names(), default.$field.brief()),)+ }
            }
        }

        /// One value of each axis: all that a row is measured with.
        #[derive(Debug, Clone, PartialEq)]
        pub struct Configuration { $(pub $field: $value,)+ }

        impl Default for Configuration {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl Configuration {
            /// The value of an axis, as typed after its flag.
            pub fn argument(&self, axis: Axis) -> String {
                match axis { $(Axis::$variant => AxisValue::argument(&self.$field),)+ }
            }
        }

        /// The values of every axis of one sweep. Each has at least one, and none twice.
        #[derive(Debug, Clone, PartialEq)]
        pub struct Axes { $(pub $field: Vec<$value>,)+ }

        impl From<Configuration> for Axes {
            fn from(values: Configuration) -> Self {
                Self { $($field: vec![values.$field],)+ }
            }
        }

        impl Axes {
            /// Replaces an axis's values. Paths are relative to `folder`.
            pub fn set(&mut self, axis: Axis, items: &[&str], folder: &Path) -> Result<()> {
                match axis { $(Axis::$variant => {
                    let parse: fn(&str, &Path) -> Result<Vec<$value>> = $parse;
                    self.$field = gather(items, |item| parse(item, folder))?;
                })+ }
                Ok(())
            }

            pub fn count(&self, axis: Axis) -> usize {
                match axis { $(Axis::$variant => self.$field.len(),)+ }
            }

            /// An axis's values for the manifest.
            pub fn json(&self, axis: Axis) -> serde_json::Value {
                match axis { $(Axis::$variant => self.$field.iter().map(AxisValue::json).collect(),)+ }
            }

            /// The first value of each axis.
            pub fn first(&self) -> Configuration {
                Configuration { $($field: self.$field[0].clone(),)+ }
            }

            /// `values`, with the value that stands at `index` on one axis.
            pub fn pick(&self, axis: Axis, index: usize, mut values: Configuration) -> Configuration {
                match axis { $(Axis::$variant => values.$field = self.$field[index].clone(),)+ }
                values
            }

            /// Meshes, ray files and shaders.
            pub fn files(&self) -> Vec<PathBuf> {
                let mut files = Vec::new();
                $(files.extend(self.$field.iter().filter_map(AxisValue::file).map(Path::to_owned));)+
                files
            }
        }
    };
}

axis_table!(declare_axes);

impl Axis {
    /// Its flag, without the dashes before it.
    pub fn long(self) -> String {
        self.word().replace('_', "-")
    }

    pub fn flag(self) -> String {
        format!("--{}", self.long())
    }

    pub fn help(self) -> String {
        let (names, default) = self.names_and_default();
        let names = match &names[..] {
            [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
            few => few.concat(),
        };
        let help = self.description().help.replace("{names}", &names);
        format!("{help} [default: {default}]")
    }
}

impl Default for Axes {
    fn default() -> Self {
        Configuration::default().into()
    }
}

impl Axes {
    /// Replaces an axis's values with what is typed after each use of its flag. This is the only
    /// way in for an outside program's command.
    pub fn set_typed(&mut self, axis: Axis, lists: &[&str]) -> Result<()> {
        let outcome = match axis {
            Axis::Tracer => gather(lists, NamedTracer::typed).map(|tracers| self.tracer = tracers),
            _ => self.set(axis, &split(&lists.join(","), "".as_ref()), "".as_ref()),
        };
        outcome.map_err(|cause| invalid!("{}: {cause}", axis.flag()))
    }

    /// For a picture, where to give a spawn method or a bias is to ask for rays that leave a surface.
    pub fn bouncing_if(mut self, is_given: impl Fn(Axis) -> bool) -> Self {
        if is_given(Axis::Spawn) || is_given(Axis::Bias) {
            self.rays = vec![RaySource::Generated(RaySet::Bounce)];
        }
        self
    }

    pub fn has_bounce(&self) -> bool {
        self.rays.iter().any(RaySource::is_bounce)
    }

    /// The kernels and the other tests that are files.
    pub fn users_glsl(&self) -> impl Iterator<Item = &UserKernel> {
        let kernels = self.kernel.iter().filter_map(Kernel::as_user);
        let sphere_tests = self.sphere_test.iter().filter_map(SphereTest::as_user);
        kernels
            .chain(self.box_test.iter().filter_map(BoxTest::as_user))
            .chain(sphere_tests)
    }

    /// Every file that is read: the [`files`](Self::files), those that a mesh or a kernel refers to, and
    /// those of an outside program.
    pub fn input_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = self.files();
        for mesh in self.scene.iter().filter_map(SceneSource::path) {
            files.extend(mesh::companion_files(mesh)?);
        }
        files.extend(self.users_glsl().flat_map(UserKernel::included_paths));
        for tracer in &self.tracer {
            if let NamedTracer::Program(command) = tracer {
                files.push(command.program.clone().into());
                files.extend(command.named_files());
            }
        }
        Ok(files)
    }

    /// Refuses several values on any axis but those that `command` can vary.
    pub fn allow_lists_only_in(&self, allowed: &[Axis], command: &str) -> Result<()> {
        match Axis::ALL
            .iter()
            .find(|axis| self.count(**axis) > 1 && !allowed.contains(axis))
        {
            Some(axis) => Err(invalid!(
                "`{command}` takes one value for {}; `sweep` takes several",
                axis.flag()
            )),
            None => Ok(()),
        }
    }

    /// The one value of each axis, for a command that can vary none.
    pub fn single(&self, command: &str) -> Result<Configuration> {
        self.allow_lists_only_in(&[], command)
            .map(|()| self.first())
    }
}
