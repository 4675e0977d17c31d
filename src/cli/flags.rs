//! Flags that several commands share.

use std::marker::PhantomData;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use glam::DVec3;

use super::unused::{NoEffect, left_out, makes_no_difference, note_no_effect, refusal};
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::LONGEST_WAIT;
use crate::base::listener::Listener;
use crate::commands::check::{Check, Rule};
use crate::devices::named::NamedTracer;
use crate::devices::open::OpenTracer;
use crate::devices::outside::watch_interrupts;
use crate::input::values::{number, size};
use crate::plan::axes::{Axes, Axis, Configuration};
use crate::plan::experiment::seconds;
use crate::plan::image::{Picture, point};
use crate::present::charts::{Style, Theme};
use crate::rays::camera::Viewpoint;

/// A command with [`AxisFlags`].
pub trait AxisUser {
    /// Why it has no use for this axis, whatever its other flags. It neither lists nor takes such a one.
    fn never_uses(axis: Axis) -> NoEffect;
}

/// For a command that uses them all.
pub struct EveryAxis;

impl AxisUser for EveryAxis {
    fn never_uses(_: Axis) -> NoEffect {
        None
    }
}

/// A flag for each axis that the command `C` uses. Each may be given more than once, which adds to its list.
pub struct AxisFlags<C = EveryAxis>(Vec<(Axis, FlagValues)>, PhantomData<C>);

enum FlagValues {
    /// What followed each use of the flag.
    Typed(Vec<String>),
    /// Sets values that cannot be typed, such as arrays and functions.
    Held(Box<dyn Fn(&mut Axes) + Send>),
}

impl<C: AxisUser> Args for AxisFlags<C> {
    fn augment_args(command: clap::Command) -> clap::Command {
        let defaults = Configuration::default();
        let flag = |&axis: &Axis| {
            Arg::new(axis.word())
                .long(axis.long())
                .help(axis.help())
                .value_name(axis.description().placeholder)
                .action(ArgAction::Append)
                // It is still parsed, so that its refusal can give the reason.
                .hide(C::never_uses(axis).is_some())
                // A number, or a range of them, may begin with a minus sign.
                .allow_hyphen_values(number(&defaults.argument(axis)).is_ok())
        };
        command
            .next_help_heading("Axes (a value, a list 0,1e-7 or a log range 1e-6..1e6:13)")
            .args(Axis::ALL.iter().map(flag))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl<C> FromArgMatches for AxisFlags<C> {
    fn from_arg_matches(matches: &ArgMatches) -> clap::error::Result<Self> {
        let given = |&axis: &Axis| {
            let lists = matches.get_many::<String>(axis.word())?;
            Some((axis, FlagValues::Typed(lists.cloned().collect())))
        };
        let given = Axis::ALL.iter().filter_map(given).collect();
        Ok(Self(given, PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> clap::error::Result<()> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl<C: AxisUser> AxisFlags<C> {
    pub fn given(&self) -> impl Iterator<Item = Axis> {
        self.0.iter().map(|(axis, _)| *axis)
    }

    /// What followed the first use of a flag.
    pub fn typed(&self, wanted: Axis) -> Option<&str> {
        self.0.iter().find_map(|(axis, values)| match values {
            FlagValues::Typed(lists) if *axis == wanted => Some(lists.first()?.as_str()),
            _ => None,
        })
    }

    /// Counts an axis as given, with the values that `set` puts on it after any that were typed.
    pub fn hold(&mut self, axis: Axis, set: impl Fn(&mut Axes) + Send + 'static) {
        self.0.push((axis, FlagValues::Held(Box::new(set))));
    }

    /// Puts the values that were given for an axis on it.
    pub fn set(&self, axis: Axis, axes: &mut Axes) -> Result<()> {
        if let Some(why) = C::never_uses(axis) {
            return Err(refusal(&axis.flag(), why));
        }
        for (_, values) in self.0.iter().filter(|(given, _)| *given == axis) {
            match values {
                FlagValues::Typed(lists) => {
                    axes.set_typed(axis, &Vec::from_iter(lists.iter().map(String::as_str)))?
                }
                FlagValues::Held(set) => set(axes),
            }
        }
        Ok(())
    }

    pub fn has(&self, axis: Axis) -> bool {
        self.given().any(|given| given == axis)
    }

    pub fn over(&self, mut axes: Axes) -> Result<Axes> {
        self.given()
            .try_for_each(|axis| self.set(axis, &mut axes))?;
        Ok(axes)
    }

    pub fn axes(&self) -> Result<Axes> {
        self.over(Axes::default())
    }

    /// Refuses a flag that none of the `sweeps` would try, or that the command `ignores` this time.
    /// Notes one that makes no difference.
    pub fn check_used(
        &self,
        sweeps: &[&Axes],
        listener: &Listener,
        ignores: impl Fn(Axis) -> NoEffect,
    ) -> Result<()> {
        for axis in self.given() {
            if let Some(why) = ignores(axis).or(left_out(axis, sweeps)) {
                return Err(refusal(&axis.flag(), why));
            }
            if let Some(why) = makes_no_difference(axis, sweeps) {
                note_no_effect(listener, &axis.flag(), why);
            }
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct ProgramFlags {
    /// Stop an outside program that has run for this long on one batch of rays [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    pub timeout: Option<Duration>,
    /// For a caller that handles Ctrl-C itself.
    #[arg(skip)]
    pub leaves_signals: bool,
}

impl ProgramFlags {
    /// Gets ready to run the outside programs of these sweeps, and says how long each run may take.
    pub fn get_ready(&self, sweeps: &[&Axes], listener: &Listener) -> Result<Duration> {
        let mut tracers = sweeps.iter().flat_map(|axes| &axes.tracer);
        let has_program = tracers.any(NamedTracer::is_program);
        if has_program && !self.leaves_signals {
            watch_interrupts()?;
        } else if !has_program && self.timeout.is_some() {
            note_no_effect(listener, "--timeout", "no outside program runs");
        }
        Ok(self.timeout.unwrap_or(LONGEST_WAIT))
    }

    /// The first tracer of these axes.
    pub fn open(&self, axes: &Axes, listener: &Listener) -> Result<Box<dyn OpenTracer>> {
        axes.first()
            .open_tracer(self.get_ready(&[axes], listener)?, listener)
    }
}

pub fn timeout(text: &str) -> Result<Duration> {
    match number(text).and_then(seconds)? {
        Duration::ZERO => Err(invalid!("a program needs more than 0 seconds")),
        time => Ok(time),
    }
}

#[derive(Args)]
pub struct CheckFlags {
    /// Exit with status 1 on false rejections, false acceptances or wrong distances
    #[arg(long)]
    check: bool,
    /// The same check, but it ignores wrong answers that rounding explains
    #[arg(long)]
    faults_only: bool,
    /// The same check, but it allows this share of the rays to be wrong, such as 0.01%
    #[arg(long, value_parser = share, value_name = "SHARE")]
    max_wrong: Option<f64>,
}

impl CheckFlags {
    /// For a flag that cannot be given with a check.
    pub const NAMES: [&str; 3] = ["check", "faults_only", "max_wrong"];

    pub fn asked(&self) -> Option<Check> {
        (self.check || self.faults_only || self.max_wrong.is_some()).then_some(Check {
            rule: match self.faults_only {
                true => Rule::Faults,
                false => Rule::WrongAnswers,
            },
            limit: self.max_wrong.unwrap_or(0.0),
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Charts")]
pub struct StyleFlags {
    /// paper, print, slides or dark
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
    /// The pixels of the image, or of each tile of a contact sheet [default: 640x480]
    #[arg(long, value_parser = size, value_name = "WxH")]
    size: Option<[u32; 2]>,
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
    pub fn given(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            self.size.map(|_| "--size"),
            self.eye.map(|_| "--eye"),
            self.look_at.map(|_| "--look-at"),
            self.up.map(|_| "--up"),
            self.fov.map(|_| "--fov"),
        ];
        flags.into_iter().flatten()
    }

    pub fn picture(&self) -> Picture {
        let viewpoint = Viewpoint {
            eye: self.eye,
            look_at: self.look_at,
            up: self.up,
            field_of_view: self.fov,
        };
        Picture {
            size: self.size.unwrap_or(Picture::default().size),
            viewpoint,
            ..Picture::default()
        }
    }
}

/// `0.001` or `0.1%`.
pub fn share(text: &str) -> Result<f64> {
    let value = text
        .strip_suffix('%')
        .map_or_else(|| number(text), |percent| Ok(number(percent)? / 100.0))?;
    if (0.0..1.0).contains(&value) {
        Ok(value)
    } else {
        Err(invalid!("a share is under 1: write 0.001, or 0.1%"))
    }
}

/// A share, or a percentage of any size.
pub fn growth(text: &str) -> Result<f64> {
    match text.strip_suffix('%').map(number) {
        Some(Ok(percent @ 100.0..)) => Ok(percent / 100.0),
        _ => share(text),
    }
}
