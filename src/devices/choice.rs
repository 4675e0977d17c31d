//! Which Vulkan device `--device` means.

use super::compute::layout::STORAGE_BUFFERS;
use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::tracer::cpu::CPU;
use crate::vulkan::adapter::{Adapter, adapters};

const DRIVER_ADVICE: &str = if cfg!(target_os = "macos") {
    "install MoltenVK: `brew install molten-vk vulkan-loader`, or the Vulkan SDK"
} else if cfg!(windows) {
    "install the current graphics driver from its maker, which includes Vulkan"
} else {
    "install its Vulkan driver: `apt install libvulkan1 mesa-vulkan-drivers`, or NVIDIA's own"
};

/// The first of the `candidates` that opens, and a notice unless that is the first and a GPU.
pub fn first_usable<T>(
    candidates: Result<Vec<Adapter>>,
    mut open: impl FnMut(Adapter) -> Result<T>,
) -> (Option<T>, Option<String>) {
    let mut faults = Vec::from_iter(candidates.as_ref().err().map(Error::to_string));
    let mut has_gpu = false;
    let mut chosen = None;
    for adapter in candidates.unwrap_or_default() {
        let name = adapter.name.clone();
        let is_gpu = !adapter.is_software();
        has_gpu |= is_gpu;
        match check_buffers(&adapter).and_then(|()| open(adapter)) {
            Ok(device) => {
                chosen = Some((device, name, is_gpu));
                break;
            }
            Err(error) => faults.push(format!("{name} failed: {error}")),
        }
    }
    let why = match (&faults[..], &chosen) {
        ([], Some(_)) => "Vulkan has only a software device".into(),
        ([], None) => "Vulkan lists no device".into(),
        _ => faults.join("; "),
    };
    let name = chosen.as_ref().map_or(CPU, |(_, name, _)| name);
    let no_gpu = format!("No GPU is in use ({why}), so speeds are those of {name}.");
    let notice = match chosen {
        Some((.., true)) if faults.is_empty() => None,
        Some((.., true)) => Some(format!("{name} is in use, because {why}.")),
        // Its driver is installed, so advice to install one would mislead.
        _ if has_gpu => Some(no_gpu),
        _ => Some(format!("{no_gpu} If you have a GPU, {DRIVER_ADVICE}.")),
    };
    (chosen.map(|(device, ..)| device), notice)
}

fn check_buffers(adapter: &Adapter) -> Result<()> {
    match adapter.limits.storage_buffers {
        STORAGE_BUFFERS.. => Ok(()),
        few => Err(Error::Unsupported(format!(
            "it allows only {few} storage buffers, and the shaders need {STORAGE_BUFFERS}"
        ))),
    }
}

/// The device with this index or name. `wanted` is in lower case.
pub fn find(wanted: &str) -> Result<Adapter> {
    let mut adapters = adapters().map_err(|cause| {
        invalid!("no device `{wanted}`: {cause}. Use `cpu`, or {DRIVER_ADVICE}")
    })?;
    let names = Vec::from_iter(adapters.iter().map(|adapter| adapter.name.as_str()));
    let place = place_of(wanted, &names)?;
    Ok(adapters.swap_remove(place))
}

fn place_of(wanted: &str, names: &[&str]) -> Result<usize> {
    let places = |matches: &dyn Fn(usize, String) -> bool| {
        Vec::from_iter((0..names.len()).filter(|&at| matches(at, names[at].to_lowercase())))
    };
    let found = match (
        wanted.parse::<usize>(),
        places(&|_, name| name.trim() == wanted),
    ) {
        (Ok(index), _) if index < names.len().max(10) => places(&|at, _| at == index),
        (_, exact) if !exact.is_empty() => exact,
        // Mesa's software driver is known as lavapipe, but its device is called llvmpipe.
        _ => places(&|_, name| name.contains(&wanted.replace("lavapipe", "llvmpipe"))),
    };
    let problem = match found[..] {
        [place] => return Ok(place),
        [] => "no device matches",
        _ => "several devices match",
    };
    let list = names
        .iter()
        .enumerate()
        .map(|(index, name)| format!("{index} ({name}), "));
    Err(invalid!(
        "{problem} `{wanted}`; choose from {}cpu, auto",
        String::from_iter(list)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vulkan::tests::oldest_adapter;

    #[test]
    fn an_exact_name_beats_a_partial_one() {
        let names = [
            "RTX 4070 Ti",
            "RTX 4070",
            "RTX 4070 #2",
            "llvmpipe (LLVM 15)",
        ];
        let wanted = ["rtx 4070", "ti", "#2", "lavapipe", "1", "4070", "7"];
        assert_eq!(
            wanted.map(|wanted| place_of(wanted, &names).ok()),
            [Some(1), Some(0), Some(2), Some(3), Some(1), None, None]
        );
    }

    #[test]
    fn auto_goes_on_to_the_next_device_and_says_why() {
        let gpu = |name: &str| oldest_adapter().posing_as_gpu(name);
        let mut cramped = gpu("cramped");
        cramped.limits.storage_buffers = 4;
        let open = |adapter: Adapter| match adapter.name.as_str() {
            "broken" => Err(Error::Failed("it is out of memory".into())),
            _ => Ok(adapter.name),
        };
        assert_eq!(
            first_usable(Ok(vec![gpu("good")]), open),
            (Some("good".into()), None)
        );

        let (opened, notice) = first_usable(Ok(vec![gpu("broken"), cramped, gpu("good")]), open);
        let notice = notice.unwrap();
        assert_eq!(opened.unwrap(), "good");
        assert!(notice.contains("broken failed: it is out") && notice.contains("only 4 storage"));

        let advises = |candidates| {
            first_usable(Ok(candidates), open)
                .1
                .unwrap()
                .contains("install")
        };
        assert!(advises(Vec::new()) && !advises(vec![gpu("broken")]));
    }
}
