//! How much memory this process can have. Work that needs more is refused, since running out
//! ends a process without a word.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::{Error, Result};

/// Under this, a forecast is mostly the program itself, and too rough to refuse anything by.
const TOO_LITTLE_TO_ASK: u64 = 256 << 20;

/// The design, the scene, the truth's tree and a software device's copy of them.
pub fn scene_bytes(triangles: u64, vertices: u64) -> u64 {
    triangles
        .saturating_mul(120)
        .saturating_add(vertices.saturating_mul(50))
}

/// Refuses work that is forecast to need this many bytes, if that is too many.
pub fn check(bytes: u64) -> Result<()> {
    let gib = |bytes: u64| bytes as f64 / f64::from(1 << 30);
    if bytes < TOO_LITTLE_TO_ASK {
        return Ok(());
    }
    match limits().into_iter().filter(|&(limit, _)| limit > 0).min() {
        Some((limit, holder)) if bytes > limit => Err(Error::Input(format!(
            "this needs about {:.2} GiB of memory, but {holder} only {:.2} GiB; use fewer triangles or rays",
            gib(bytes),
            gib(limit)
        ))),
        _ => Ok(()),
    }
}

/// Each limit, with the words that name it. One that is not known is 0.
fn limits() -> Vec<(u64, &'static str)> {
    let mut limits = Vec::new();
    if let (Ok(mut system), Ok(pid)) = (System::new(), sysinfo::get_current_pid()) {
        system.refresh_memory();
        let machine = system.total_memory();
        limits.push((machine + system.total_swap(), "this computer has"));
        let nothing = ProcessRefreshKind::nothing();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
        let group = system
            .process(pid)
            .and_then(sysinfo::Process::cgroup_limits);
        // A group without a limit reports the machine's memory.
        let group = group.filter(|group| group.total_memory < machine);
        limits.extend(group.map(|group| (group.total_memory, "this container or job may use")));
    }
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit};
        let own = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
        limits.extend(
            own.into_iter()
                .flatten()
                .map(|limit| (limit, "`ulimit` allows")),
        );
    }
    limits
}
