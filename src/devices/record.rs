//! Fills in the record of a Vulkan device.

use crate::base::words::Arithmetic;
use crate::system::device_record::{DeviceKind, DeviceRecord};
use crate::tracer::interface::Settings;
use crate::vulkan::adapter::Adapter;
use crate::vulkan::features::FLOAT64;

impl DeviceRecord {
    /// What the driver reports. Nothing has been measured yet.
    pub fn of(adapter: &Adapter) -> Self {
        Self {
            name: adapter.name.clone(),
            kind: if adapter.is_software() {
                DeviceKind::Software.into()
            } else {
                DeviceKind::Gpu.into()
            },
            driver: adapter.driver.clone(),
            has_f64: adapter.has(&FLOAT64),
            has_driver_tree: Some(adapter.offers_ray_tracing),
            preserves_special_values: Some(adapter.preserved_widths.contains(&32)),
            limits: Some(adapter.limits.clone()),
            ..Self::default()
        }
    }

    /// A reason to distrust this device's speed with these settings. Where its arithmetic would
    /// change the hits, it refuses to trace.
    pub fn arithmetic_warnings(&self, settings: &Settings, is_timed: bool) -> Option<&'static str> {
        let is_precise = settings.arithmetic == Arithmetic::Strict
            || settings.kernel.uses_precise()
            || settings.box_test.uses_precise();
        let is_ours = self.arithmetic.is_some();
        (is_ours && is_precise && is_timed && self.driver.contains("MoltenVK")).then_some(
            "MoltenVK does not optimise `precise` code, so this may be far slower than the GPU can be",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::device_record::ObservedArithmetic;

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
