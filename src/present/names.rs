//! What findings and charts call things, so that each has one name.

use crate::base::numbers::short;
use crate::base::words::{Cause, KernelName};
use crate::rays::RaySet;
use crate::rays::spawn::Spawn;
use crate::results::column::{Column, Value};
use crate::results::columns::{KERNEL, RAYS, SPHERE_TEST};
use crate::results::row::Row;
use crate::tracer::boxes::NO_BOX_TEST;
use crate::tracer::cpu_tree::CPU_TREE;
use crate::tracer::spheres::SphereTestName;

pub const COURSE_KERNEL: KernelName = KernelName::Lesson;
const COURSE_TEST: &str = "the course's test";
const COURSE_SPHERE_TEST: &str = "the course's sphere test";

/// Plain words for a value whose name on the command line would tell a reader nothing.
pub fn plainly(axis: Column, value: Value) -> Option<&'static str> {
    let Value::Text(name) = value else {
        return None;
    };
    match axis {
        _ if axis == KERNEL && name == COURSE_KERNEL.word() => Some(COURSE_TEST),
        _ if axis == SPHERE_TEST && name == SphereTestName::Lesson.word() => {
            Some(COURSE_SPHERE_TEST)
        }
        _ if axis == RAYS => match RaySet::ALL.iter().find(|set| set.word() == name)? {
            RaySet::Edges => Some("rays aimed at edges"),
            RaySet::Vertices => Some("rays aimed at vertices"),
            RaySet::Faces => Some("rays aimed at each triangle"),
            RaySet::Inside => Some("rays from inside"),
            RaySet::Axial => Some("rays along the axes"),
            RaySet::Lattice => Some("rays along a grid"),
            _ => None,
        },
        _ => None,
    }
}

/// Whose answers a row holds. A box test is part of that, since it loses hits before the kernel sees them.
pub fn test_of(row: &Row) -> String {
    let of_spheres = match row.sphere_test == SphereTestName::Lesson {
        true => COURSE_SPHERE_TEST.into(),
        false => format!("the {} sphere test", row.sphere_test),
    };
    let test = match row.is_exhaustive() {
        true if row.has_only_spheres() => return of_spheres,
        true if row.kernel == COURSE_KERNEL => COURSE_TEST.into(),
        true => format!("the {} kernel", row.kernel),
        false if row.device == CPU_TREE => "the CPU's tree".into(),
        false if row.is_users() => row.device.clone(),
        false => "the driver's tree".into(),
    };
    let test = match row.box_test.as_str() {
        "" | NO_BOX_TEST => test,
        boxes => format!("{test} behind the {boxes} box test"),
    };
    match row.has_own_sphere_test() || is_by_sphere_test(row) {
        true => format!("{test} with {of_spheres}"),
        false => test,
    }
}

/// Whether most of its wrong answers are hits that a box test lost.
pub fn is_by_box_test(row: &Row) -> bool {
    row.rejected_box > row.wrong_answers().map(|wrong| wrong / 2)
}

/// Whether most of its faults are those of one of our loops' sphere tests.
pub fn is_by_sphere_test(row: &Row) -> bool {
    row.is_exhaustive() && row.sphere_faults > row.faults.map(|faults| faults / 2)
}

/// Whose time a row holds.
pub fn tracer_of(row: &Row) -> String {
    match row.is_exhaustive() {
        true => format!("the {} loop", row.schedule),
        false => test_of(row),
    }
}

/// A name at the start of a sentence. One that a user chose keeps its spelling.
pub fn opening(name: String) -> String {
    match name.strip_prefix("the ") {
        Some(rest) => format!("The {rest}"),
        None => name,
    }
}

/// `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

/// Whether the row is of one of our kernels, whose steps we know.
pub fn is_built_in(row: &Row) -> bool {
    row.kernel.known().is_some()
        && (row.sphere_test.is_empty() || row.sphere_test.known().is_some())
}

/// Whether its kernel compares epsilon with the determinant itself.
pub fn has_fixed_threshold(row: &Row) -> bool {
    matches!(
        row.kernel.known(),
        Some(KernelName::Lesson | KernelName::LessonF64)
    )
}

/// A cause, to follow "hits are lost".
pub fn where_lost(cause: Cause) -> &'static str {
    match cause {
        Cause::Determinant => "to a determinant that is too small",
        Cause::Edge => "at edges",
        Cause::Interval => "at the ends of the ray's interval",
        Cause::NonFinite => "to overflow",
        Cause::Culled => "to culling",
        Cause::Box => "to the box test",
        Cause::Order => "to a farther triangle",
        Cause::Unexplained => "in a way that a second try did not repeat",
        _ => "for a reason that the tracer does not name",
    }
}

/// `t-min with a bias of 0.001`.
pub fn spawn_method(row: &Row) -> String {
    match row.bias {
        _ if row.spawn == Spawn::None => "spawn none".into(),
        Some(bias) => format!("{} with a bias of {}", row.spawn, short(bias)),
        None => row.spawn.to_string(),
    }
}
