//! How much memory this process can have. Work that needs more is refused, since running out
//! ends a process without a word.

#[cfg(unix)]
use rustix::process::{Resource, getrlimit};
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::base::Result;
use crate::base::error::invalid;
use crate::geometry::mesh::Mesh;
use crate::geometry::scene::Design;

/// Under this, a forecast is mostly the program itself, and too rough to refuse anything by.
const TOO_LITTLE_TO_ASK: u64 = 256 << 20;

/// The design, the scene, the truth's tree and a software device's copy of them.
pub fn scene_bytes(triangles: u64, vertices: u64) -> u64 {
    triangles
        .saturating_mul(120)
        .saturating_add(vertices.saturating_mul(50))
}

/// Refuses work that is forecast to need this many bytes in all, if that is too many.
pub fn check(bytes: u64) -> Result<()> {
    if bytes < TOO_LITTLE_TO_ASK {
        return Ok(());
    }
    check_total(|_| bytes, "use fewer triangles or rays")
}

/// The same for pictures that need this many bytes beyond what the process holds now.
pub fn check_pictures(bytes: u64) -> Result<()> {
    check_total(|held| held + bytes, "ask for fewer pixels")
}

/// `needed` is given the bytes that the process holds now.
fn check_total(needed: impl Fn(u64) -> u64, remedy: &str) -> Result<()> {
    let gib = |bytes: u64| bytes as f64 / f64::from(1 << 30);
    let (held, limits) = limits();
    for limit in limits {
        let needed = needed(held).saturating_add(limit.idle);
        if limit.bytes > 0 && needed > limit.bytes {
            return Err(invalid!(
                "this needs about {:.2} GiB of memory, but {} only {:.2} GiB; {remedy}",
                gib(needed),
                limit.holder,
                gib(limit.bytes)
            ));
        }
    }
    Ok(())
}

struct MemoryLimit {
    /// 0 if it is not known.
    bytes: u64,
    /// What counts against it although it holds nothing: addresses that are only reserved.
    idle: u64,
    holder: &'static str,
}

/// The bytes that the process holds, and its limits from the lowest up.
fn limits() -> (u64, Vec<MemoryLimit>) {
    #[cfg(unix)]
    if getrlimit(Resource::As).current.is_some() {
        // Each thread reserves addresses when it starts, so they must have started to be counted.
        rayon::broadcast(|_| ());
    }
    let mut limits = Vec::new();
    let mut add = |bytes, idle, holder| {
        limits.push(MemoryLimit {
            bytes,
            idle,
            holder,
        })
    };
    let mut held = 0;
    if let (Ok(mut system), Ok(pid)) = (System::new(), sysinfo::get_current_pid()) {
        system.refresh_memory();
        let machine = system.total_memory();
        add(machine + system.total_swap(), 0, "this computer has");
        let memory = ProcessRefreshKind::nothing().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        let process = system.process(pid);
        held = process.map_or(0, Process::memory);
        // A group without a limit reports the machine's memory.
        let group = process.and_then(Process::cgroup_limits);
        if let Some(group) = group.filter(|group| group.total_memory < machine) {
            add(group.total_memory, 0, "this container or job may use");
        }
        #[cfg(unix)]
        {
            let addresses = process.map_or(0, Process::virtual_memory);
            let reserved = addresses.saturating_sub(held);
            for (resource, idle) in [(Resource::As, reserved), (Resource::Data, 0)] {
                let bytes = getrlimit(resource).current.unwrap_or(0);
                add(bytes, idle, "`ulimit` allows");
            }
        }
    }
    limits.sort_by_key(|limit| limit.bytes);
    (held, limits)
}

/// The bytes that this process holds now, or 0 if the system does not say.
pub fn held() -> u64 {
    let (Ok(mut system), Ok(pid)) = (System::new(), sysinfo::get_current_pid()) else {
        return 0;
    };
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    system.process(pid).map_or(0, Process::memory)
}

/// About how much memory it takes to study this mesh.
pub fn mesh_bytes(mesh: &Mesh) -> u64 {
    scene_bytes(mesh.triangles.len() as u64, mesh.positions.len() as u64)
}

/// The same with its spheres, each of which takes about as much as a triangle and two vertices.
pub fn design_bytes(design: &Design) -> u64 {
    let spheres = design.analytic.len() as u64;
    mesh_bytes(&design.mesh) + scene_bytes(spheres, 2 * spheres)
}
