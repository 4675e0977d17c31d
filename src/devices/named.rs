//! A value of `--tracer`.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

use super::device::Device;
use super::driver::{DRIVER, DriverTree};
use super::open::OpenTracer;
use super::outside::{OutsideCommand, OutsideProgram};
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::source::Shared;
use crate::base::words::look_up;
use crate::tracer::cpu_tree::{CPU_TREE, CpuTree};
use crate::tracer::interface::Tracer;

pub const EXHAUSTIVE: &str = "exhaustive";

#[derive(Debug, Clone, PartialEq)]
pub enum NamedTracer {
    /// Ours.
    Exhaustive,
    /// The Vulkan driver's own acceleration structure.
    Driver,
    CpuTree,
    Program(Arc<OutsideCommand>),
    /// A function of the library's caller, with its name and what opens it.
    Function(String, Shared<OpenFunction>),
}

pub type OpenFunction = dyn Fn() -> Box<dyn OpenTracer> + Send + Sync;

impl NamedTracer {
    /// One that is built in. Files are passed around, so this is all that a file can name.
    pub fn built_in(text: &str) -> Result<Self> {
        const AS_TYPED: &str = "on the command line, as --tracer 'NAME=PROGRAM ARGUMENTS'";
        if text.contains('=') {
            return Err(invalid!(
                "a command in a file is never run; give an outside program {AS_TYPED}"
            ));
        }
        let known = [
            (EXHAUSTIVE, Self::Exhaustive),
            (DRIVER, Self::Driver),
            (CPU_TREE, Self::CpuTree),
        ];
        look_up("tracer", text, known)
            .map_err(|unknown| invalid!("{unknown} (an outside program is given {AS_TYPED})"))
    }

    /// What follows one `--tracer`: a list of built-in ones, or one command, commas and all.
    pub fn typed(text: &str) -> Result<Vec<Self>> {
        match text.split_once('=') {
            Some((name, line)) => {
                let command = OutsideCommand::parse(name.trim(), line)?;
                Ok(vec![Self::Program(command.into())])
            }
            None => text.split(',').map(str::trim).map(Self::built_in).collect(),
        }
    }

    /// Only an outside program has a use for `timeout`, and it needs no `device`.
    pub fn open(
        &self,
        device: &str,
        timeout: Duration,
        listener: &Listener,
    ) -> Result<Box<dyn OpenTracer>> {
        Ok(match self {
            Self::Exhaustive => Box::new(Device::open_with(device, listener)?),
            Self::Driver => Box::new(DriverTree::of(&Device::open_with(device, listener)?)),
            Self::CpuTree => Box::new(Box::new(CpuTree::default()) as Box<dyn Tracer>),
            Self::Program(command) => Box::new(OutsideProgram::find(command, timeout, listener)?),
            Self::Function(_, open) => open.0(),
        })
    }

    /// As typed after `--tracer`.
    pub fn argument(&self) -> String {
        match self {
            Self::Program(command) => format!("{}={}", command.name, command.line),
            _ => self.to_string(),
        }
    }

    pub fn is_program(&self) -> bool {
        matches!(self, Self::Program(_))
    }

    pub fn is_users(&self) -> bool {
        matches!(self, Self::Program(_) | Self::Function(..))
    }

    pub fn takes_a_box_test(&self) -> bool {
        matches!(self, Self::Exhaustive | Self::CpuTree)
    }

    /// Whether `--device` says where it runs.
    pub fn takes_a_device(&self) -> bool {
        matches!(self, Self::Exhaustive | Self::Driver)
    }
}

impl Display for NamedTracer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Exhaustive => EXHAUSTIVE,
            Self::Driver => DRIVER,
            Self::CpuTree => CPU_TREE,
            Self::Program(command) => &command.name,
            Self::Function(name, _) => name,
        })
    }
}
