//! What `devices` lists, and manifests keep, about a device or a user's tracer.

use serde::{Deserialize, Serialize};

use super::interface::Settings;
use crate::base::files::InputFile;
use crate::base::words::{Arithmetic, vocabulary};
use crate::vulkan::adapter::{Adapter, DeviceLimits};
use crate::vulkan::features::FLOAT64;
use crate::vulkan::observe::ObservedArithmetic;

vocabulary! {
    /// What does the tracing.
    #[derive(Default)]
    DeviceKind as "kind of device" {
        /// Graphics hardware, through Vulkan.
        Gpu = "gpu",
        /// A Vulkan driver that runs on the processor.
        Software = "software",
        /// The processor, without Vulkan.
        Cpu = "cpu",
        /// A user's tracer, of which we know only the name.
        #[default]
        External = "external",
    }
}

/// A device, as `devices` lists it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceRecord {
    /// As in the `device` column.
    pub name: String,
    pub kind: DeviceKind,
    pub driver: String,
    pub has_f64: bool,
    /// Whether `--tracer driver` can run on it.
    pub has_driver_tree: Option<bool>,
    /// Whether `strict` can forbid a Vulkan driver to assume away −0, infinity and NaN in f32.
    pub preserves_special_values: Option<bool>,
    pub limits: Option<DeviceLimits>,
    pub arithmetic: Option<ObservedArithmetic>,
    /// In a run that has the `matrix` loop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrices: Option<MatrixRecord>,
    /// The measured ceiling, in a run that has timing.
    pub fma_per_second: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<ProgramRecord>,
}

/// What the probe of a device's cooperative matrices found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MatrixRecord {
    /// The shape that the `matrix` loop takes.
    Uses(String),
    /// What the loop would need.
    Needs(String),
}

/// Which outside program ran. It is a record for people, and is never run from here.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProgramRecord {
    pub command: String,
    /// The executable, and each file that the command names.
    pub files: Vec<InputFile>,
}

impl ProgramRecord {
    /// What tells one build from another.
    pub fn hashes(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.sha256.as_str())
    }
}

impl DeviceRecord {
    /// What the driver reports. Nothing has been measured yet.
    pub fn of(adapter: &Adapter) -> Self {
        Self {
            name: adapter.name.clone(),
            kind: if adapter.is_software() {
                DeviceKind::Software
            } else {
                DeviceKind::Gpu
            },
            driver: adapter.driver.clone(),
            has_f64: adapter.has(&FLOAT64),
            has_driver_tree: Some(adapter.offers_ray_tracing),
            preserves_special_values: Some(adapter.preserved_widths.contains(&32)),
            limits: Some(adapter.limits.clone()),
            arithmetic: None,
            matrices: None,
            fma_per_second: None,
            program: None,
        }
    }

    /// A reason to distrust this device's speed with these settings. Where its arithmetic would
    /// change the hits, it refuses to trace.
    pub fn arithmetic_warnings(&self, settings: &Settings, is_timed: bool) -> Option<&'static str> {
        let is_precise =
            settings.arithmetic == Arithmetic::Strict || settings.kernel.uses_precise();
        let is_ours = self.arithmetic.is_some();
        (is_ours && is_precise && is_timed && self.driver.contains("MoltenVK")).then_some(
            "MoltenVK does not optimise `precise` code, so this may be far slower than the GPU can be",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moltenvk_warns_only_where_precise_code_is_timed() {
        let warns = |driver: &str, kernel: &str, arithmetic, is_timed| {
            let record = DeviceRecord {
                driver: driver.into(),
                arithmetic: Some(ObservedArithmetic::default()),
                ..Default::default()
            };
            let settings = Settings {
                kernel: kernel.parse().unwrap(),
                arithmetic,
                ..Settings::default()
            };
            record.arithmetic_warnings(&settings, is_timed).is_some()
        };
        use Arithmetic::{Native, Strict};
        assert!(!warns("Mesa", "watertight", Strict, true));
        assert!(!warns("MoltenVK 1.4", "lesson", Native, true));
        assert!(warns("MoltenVK 1.4", "watertight", Native, true));
        assert!(warns("MoltenVK 1.4", "lesson", Strict, true));
        assert!(!warns("MoltenVK 1.4", "lesson", Strict, false));
    }
}
