//! Real Vulkan. Under test, any message of the validation layer is an error.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use bytemuck::Pod;

use super::adapter::{Adapter, negotiate, number_twins};
use super::buffer::{Buffer, Staging};
use super::ceiling::Ceiling;
use super::context::Context;
use super::features::{DRIVER_PROPERTIES, FEATURES, Feature};
use super::glsl;
use super::instance::{NEWEST_VERSION, OLDEST_VERSION};
use super::pipeline::Pipeline;
use crate::base::shader::ShaderFile;

use crate::{Device, Error, Tracer};

/// The device that `RAYGAUGE_DEVICE` names, or lavapipe. A missing driver fails the tests. It does
/// not skip them.
pub fn test_device() -> Device {
    let choice = std::env::var("RAYGAUGE_DEVICE").unwrap_or("lavapipe".into());
    let mut device = Device::open(&choice)
        .expect("the tests need a driver and the validation layers: scripts/test installs them");
    assert!(
        device.compute().is_some(),
        "RAYGAUGE_DEVICE must name a Vulkan device"
    );
    device
}

thread_local! {
    static PLANTED: Cell<Option<[&'static str; 2]>> = const { Cell::new(None) };
}

/// Runs `work` with the first text replaced by the second in each shader that it compiles.
pub fn planting<T>(change: [&'static str; 2], work: impl FnOnce() -> T) -> T {
    PLANTED.set(Some(change));
    let outcome = work();
    PLANTED.set(None);
    outcome
}

pub(super) fn with_planted_fault(text: &str) -> String {
    PLANTED
        .get()
        .map_or(text.into(), |[right, wrong]| text.replace(right, wrong))
}

fn test_adapter(newest: u32, wanted: &[&'static Feature]) -> Adapter {
    let name = test_device().name();
    let mut adapters = negotiate(newest, wanted).unwrap().into_iter();
    adapters.find(|adapter| adapter.name == name).unwrap()
}

/// The test device as it would be if it, or the loader, had only Vulkan 1.1.
pub fn oldest_adapter() -> Adapter {
    test_adapter(OLDEST_VERSION, FEATURES)
}

pub fn adapter_without_features() -> Adapter {
    test_adapter(OLDEST_VERSION, &[])
}

fn open(adapter: &Adapter) -> Arc<Context> {
    Context::open(adapter, Duration::from_secs(60)).unwrap()
}

/// Runs a shader of one invocation a workgroup, with the buffers `Questions` and `Answers`.
pub fn run_shader<Question: Pod, Answer: Pod>(text: &str, questions: &[Question]) -> Vec<Answer> {
    let context = open(&test_adapter(NEWEST_VERSION, FEATURES));
    let staging = &mut Staging::new(&context, 1 << 20).unwrap();
    let workgroups = questions.len() as u32;
    super::observe::compute(
        staging,
        &compile(text),
        [questions],
        questions.len(),
        workgroups,
    )
    .unwrap()
}

fn compile(text: &str) -> Vec<u32> {
    glsl::compile("", ShaderFile { name: "test", text }, &|_, _| None).unwrap()
}

#[test]
fn a_feature_is_turned_on_only_under_a_version_that_has_it() {
    const BYTES: Feature = Feature {
        name: "8-bit integers",
        core_since: Some(vk::API_VERSION_1_2),
        extension: None,
        switch: Some(|switches| &mut switches.of_1_2.shader_int8),
    };
    const UNHEARD_OF: Feature = Feature {
        name: "clairvoyance",
        core_since: None,
        extension: Some(c"VK_TEST_clairvoyance"),
        switch: None,
    };
    let spirv = compile(
        "#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
        layout(binding = 0) buffer Words { uint word; };
        void main() { word = uint(uint8_t(word)); }",
    );
    let wanted = [&BYTES, &UNHEARD_OF, &DRIVER_PROPERTIES];
    let load = |adapter: &Adapter| {
        let _pipeline = Pipeline::<()>::new(&open(adapter), &spirv)?;
        adapter.instance.check_messages()
    };

    let mut new = test_adapter(NEWEST_VERSION, &wanted);
    assert!(new.version >= vk::API_VERSION_1_2);
    assert_eq!(wanted.map(|feature| new.has(feature)), [true, false, true]);
    load(&new).unwrap();
    // The shader loaded because the feature was on, and not merely there.
    new.features.clear();
    assert!(load(&new).unwrap_err().to_string().contains("Int8"));

    let old = test_adapter(OLDEST_VERSION, &wanted);
    assert_eq!(wanted.map(|feature| old.has(feature)), [false, false, true]);
    assert_eq!(old.driver, new.driver);
    let refusal = old.require("tiny", &[&BYTES]).unwrap_err();
    assert!(matches!(refusal, Error::Unsupported(why) if why.contains("needs 8-bit integers")));
}

#[test]
fn a_pipeline_binds_the_buffers_that_its_shader_uses_and_no_others() {
    let spirv = compile(
        "layout(binding = 0) buffer Source { uint source; };
        layout(binding = 0) buffer Alias { uint alias; };
        layout(binding = 11) buffer Target { uint target; };
        layout(binding = 40) buffer Unused { uint unused; };
        layout(push_constant) uniform Constants { uint term; };
        void main() { target = alias + term; }",
    );

    let context = open(&oldest_adapter());
    let mut staging = Staging::new(&context, 64).unwrap();
    let source = staging.place(&[40u32]).unwrap();
    let target = Buffer::local(&context, 4).unwrap();
    let pipeline = Pipeline::new(&context, &spirv).unwrap();

    let mut buffers = vec![("Source", &source)];
    let refusal = pipeline.launch(&buffers, 2u32, [1, 1]).err().unwrap();
    assert!(refusal.to_string().contains("`Target`"));
    buffers.insert(0, ("Target", &target));
    context
        .run(&[pipeline.launch(&buffers, 2, [1, 1]).unwrap()])
        .unwrap();
    let mut sum = [0u32];
    staging.download(&target, &mut sum).unwrap();
    assert_eq!(sum, [42]);
}

#[test]
fn validation_messages_are_errors_and_synchronization_is_checked() {
    let context = open(&test_adapter(NEWEST_VERSION, FEATURES));
    let buffer = Buffer::local(&context, 64).unwrap();
    // SAFETY: both fills are within the buffer. That they race is the point.
    let fill = |commands, word| unsafe {
        context
            .device
            .cmd_fill_buffer(commands, buffer.handle, 0, 64, word)
    };
    let outcome = context.submit(|commands| (1..=2).for_each(|word| fill(commands, word)));
    assert!(
        outcome
            .unwrap_err()
            .to_string()
            .contains("SYNC-HAZARD-WRITE")
    );
}

#[test]
fn waking_runs_on_any_device() {
    let mut ceiling = Ceiling::measure(&open(&oldest_adapter())).unwrap();
    let share = ceiling.wake().unwrap();
    assert!(share > 0.0 && share.is_finite());
}

#[test]
fn identical_devices_get_names_of_their_own() {
    let mut names = ["A", "B", "A", "A"].map(String::from);
    number_twins(names.iter_mut());
    assert_eq!(names, ["A", "B", "A #2", "A #3"]);
}

#[test]
fn a_timestamp_period_that_was_wrong_at_first_is_not_used() {
    let mut adapter = oldest_adapter();
    adapter.limits.timestamp_period_ns *= 1e9;
    let elapsed = open(&adapter).submit(|_| ()).unwrap();
    assert!(elapsed.time() < Duration::from_secs(1) + elapsed.host);
}

#[test]
fn a_shader_is_admitted_only_with_what_the_device_has() {
    let using = |extension: &str, value: &str| {
        compile(&format!(
            "#extension {extension} : require
            layout(binding = 0) buffer Words {{ uint word; }};
            void main() {{ word = uint({value}); }}"
        ))
    };
    let wide = using("GL_ARB_gpu_shader_int64", "uint64_t(word) * word");
    let clock = using("GL_ARB_shader_clock", "clock2x32ARB().x");
    let mut adapter = test_adapter(NEWEST_VERSION, FEATURES);
    adapter.admit("mine", &wide).unwrap();
    Pipeline::<()>::new(&open(&adapter), &wide).unwrap();
    adapter.instance.check_messages().unwrap();

    let refusal = |adapter: &Adapter, spirv| adapter.admit("mine", spirv).unwrap_err().to_string();
    assert!(refusal(&adapter, &clock).contains("ShaderClockKHR"));
    adapter.limits.storage_buffers = 0;
    assert!(refusal(&adapter, &wide).contains("this device allows only 0"));
    adapter.features.clear();
    assert!(refusal(&adapter, &wide).contains("`mine` needs 64-bit integers"));
}

#[test]
fn threads_that_open_and_close_devices_share_one_instance() {
    let open_some = || {
        let adapter = test_adapter(NEWEST_VERSION, FEATURES);
        for _ in 0..3 {
            open(&adapter).submit(|_| ()).unwrap();
        }
        adapter.instance.handle.handle()
    };
    let threads = [(); 4].map(|()| std::thread::spawn(open_some));
    assert_eq!(
        threads.map(|thread| thread.join().unwrap()),
        [open_some(); 4]
    );
}

#[test]
fn a_buffer_above_the_devices_limit_is_refused() {
    let mut adapter = test_adapter(NEWEST_VERSION, FEATURES);
    assert!((1 << 30..u64::MAX).contains(&adapter.largest_buffer));
    adapter.largest_buffer = 1 << 20;
    let context = open(&adapter);
    Buffer::local(&context, 1 << 20).unwrap();
    let refusal = Buffer::local(&context, 2 << 20).err().unwrap();
    assert!(matches!(refusal, Error::Unsupported(why) if why.contains("allows only 1 MiB")));
}

#[test]
fn rounding_to_nearest_is_asked_for_where_it_is_offered() {
    use rspirv::spirv::Capability::{RoundingModeRTE, SignedZeroInfNanPreserve};

    use super::spirv::{make_strict, optional_capabilities, rounding_to_nearest};
    let native = compile("layout(binding = 0) buffer Values { float x; }; void main() { x *= x; }");
    let strict = make_strict(&native, &[32]).unwrap();
    let asks = |spirv, widths| {
        optional_capabilities(&rounding_to_nearest(spirv, widths).unwrap()).unwrap()
    };
    assert_eq!(asks(&native, &[32]), [RoundingModeRTE]);
    assert_eq!(
        asks(&strict, &[32, 64]),
        [SignedZeroInfNanPreserve, RoundingModeRTE]
    );
    assert_eq!(asks(&native, &[64]), []);
}
