//! Loads Vulkan, agrees on its version, and collects what the validation layer says.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};

use ash::{ext, khr, vk};

use super::failure::failed;
use crate::base::parallel::lock;
use crate::base::{Error, Result};

/// All that every tracer needs is in this version. Anything more is a feature.
pub const OLDEST_VERSION: u32 = vk::API_VERSION_1_1;
pub const NEWEST_VERSION: u32 = vk::API_VERSION_1_3;
/// Setting this variable turns validation on, and makes each of its messages an error.
const VALIDATE: &str = "RAYGAUGE_VALIDATE";
const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
/// macOS does not search where the Vulkan SDK and Homebrew put the loader, or MoltenVK itself.
const MACOS_LOADERS: [&str; 4] = [
    "/usr/local/lib/libvulkan.1.dylib",
    "/opt/homebrew/lib/libvulkan.1.dylib",
    "/usr/local/lib/libMoltenVK.dylib",
    "/opt/homebrew/lib/libMoltenVK.dylib",
];

/// Instances are shared and never destroyed. Only tests ask for a second version.
static INSTANCES: Mutex<Vec<(u32, Arc<VulkanInstance>)>> = Mutex::new(Vec::new());

thread_local! {
    /// The layer speaks on the thread that made the call, so each thread hears of its own faults.
    static MESSAGES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub struct VulkanInstance {
    pub handle: ash::Instance,
    /// The newest version that both we and the loader know.
    pub version: u32,
    /// Keeps the library loaded.
    pub entry: ash::Entry,
}

/// Runs `work` while no other thread is in here. NVIDIA's driver takes two locks in one order to list,
/// open or close devices, and in the other order for ray tracing, so it hangs if two threads do both.
pub fn one_at_a_time<T>(work: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    thread_local!(static HAS_TURN: Cell<bool> = const { Cell::new(false) });
    if HAS_TURN.replace(true) {
        return work();
    }
    let _turn = lock(&TURN);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    HAS_TURN.set(false);
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

pub fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions
        .iter()
        .any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn load() -> Result<ash::Entry> {
    // SAFETY: loading runs the system's Vulkan loader, which is trusted as any system library is.
    let mut entry = unsafe { ash::Entry::load() };
    for path in MACOS_LOADERS.iter().filter(|_| cfg!(target_os = "macos")) {
        // SAFETY: as above.
        entry = entry.or_else(|_| unsafe { ash::Entry::load_from(path) });
    }
    entry.map_err(|_| Error::Failed("the Vulkan loader is not installed".into()))
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, whose name and message are C strings or null.
    let parts = unsafe {
        [
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
        ]
    };
    let text = parts.map(|part| part.unwrap_or_default().to_string_lossy());
    MESSAGES
        .try_with(|messages| messages.borrow_mut().push(text.join(": ")))
        .ok();
    vk::FALSE
}

impl VulkanInstance {
    /// The process's instance of the newest version that the loader has, up to `newest`.
    pub fn shared(newest: u32) -> Result<Arc<Self>> {
        let mut instances = lock(&INSTANCES);
        if let Some((_, instance)) = instances.iter().find(|(known, _)| *known == newest) {
            return Ok(instance.clone());
        }
        let instance = Arc::new(Self::create(newest)?);
        instances.push((newest, instance.clone()));
        Ok(instance)
    }

    fn create(newest: u32) -> Result<Self> {
        let entry = load()?;
        // SAFETY: the library is loaded.
        let version = unsafe { entry.try_enumerate_instance_version() };
        let version = version.map_err(failed("start Vulkan"))?.unwrap_or_default();
        let version = version.clamp(OLDEST_VERSION, newest);
        let validate = cfg!(test) || std::env::var_os(VALIDATE).is_some();
        // SAFETY: the library is loaded.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) };
        let offered = offered.map_err(failed("start Vulkan"))?;

        let mut extensions = Vec::new();
        let mut flags = vk::InstanceCreateFlags::empty();
        // Without these MoltenVK's devices are not listed.
        if lists(&offered, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let application = vk::ApplicationInfo::default().api_version(version);
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .flags(flags);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let enabled = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&enabled);
        if validate {
            extensions
                .extend([ext::debug_utils::NAME, ext::validation_features::NAME].map(CStr::as_ptr));
            info = info.enabled_layer_names(&layers).push_next(&mut checks);
        }
        // SAFETY: everything that `info` points to outlives the call.
        let handle =
            unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
        let doing = if validate {
            "start Vulkan with its validation layer"
        } else {
            "start Vulkan"
        };
        let instance = Self {
            handle: handle.map_err(failed(doing))?,
            version,
            entry,
        };
        if validate {
            instance.listen()?;
        }
        Ok(instance)
    }

    fn listen(&self) -> Result<()> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
        };
        let utilities = ext::debug_utils::Instance::new(&self.entry, &self.handle);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(collect));
        // SAFETY: the extension is enabled.
        let messenger = unsafe { utilities.create_debug_utils_messenger(&info, None) };
        messenger.map(drop).map_err(failed("listen to validation"))
    }

    /// Fails if the validation layer has said anything to this thread since the last check.
    pub fn check_messages(&self) -> Result<()> {
        let messages = MESSAGES.try_with(RefCell::take).unwrap_or_default();
        if messages.is_empty() {
            return Ok(());
        }
        Err(Error::Failed(format!(
            "Vulkan validation: {}",
            messages.join("\n")
        )))
    }
}
