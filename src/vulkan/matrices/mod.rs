//! Finds a shape of cooperative matrices that the device has, and that it rounds well enough.

mod probe;

use ash::{khr, vk};

use super::adapter::Adapter;
use super::buffer::Staging;
use super::failure::failed;
use super::features::COOPERATIVE_MATRICES;
use crate::base::Result;

/// Shaders keep their matrices in this much shared memory.
const SHARED_BYTES: u32 = 32 << 10;
/// Every workgroup size that we use is a multiple of this.
const LARGEST_SUBGROUP: u32 = 128;

/// A product of f16 matrices: `rows` × `terms` times `terms` × `columns`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MatrixShape {
    pub rows: u32,
    pub columns: u32,
    pub terms: u32,
    pub subgroup_size: u32,
    /// Whether products are summed in f32, and not in f16.
    pub has_wide_sums: bool,
}

impl MatrixShape {
    /// For compiling a shader where no device is at hand.
    pub const COMMON: Self = Self {
        rows: 16,
        columns: 16,
        terms: 16,
        subgroup_size: 32,
        has_wide_sums: true,
    };

    /// What `matrices.glsl` needs to stand before it.
    pub fn constants(self) -> String {
        let Self {
            rows,
            columns,
            terms,
            subgroup_size,
            ..
        } = self;
        format!(
            "const uint ROWS = {rows}u, COLUMNS = {columns}u, TERMS = {terms}u, SUBGROUP_SIZE = {subgroup_size}u;
            #define SUM {}
            ",
            if self.has_wide_sums { "float" } else { "float16_t" }
        )
    }

    fn suits_our_shaders(&self) -> bool {
        [self.rows, self.columns, self.terms].iter().all(|size| [8, 16].contains(size))
            && self.subgroup_size.is_multiple_of(self.rows)
            && LARGEST_SUBGROUP.is_multiple_of(self.subgroup_size)
            // An invocation takes its elements two at a time.
            && (self.rows * self.columns).is_multiple_of(2 * self.subgroup_size)
    }
}

impl std::fmt::Display for MatrixShape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            rows,
            columns,
            terms,
            ..
        } = self;
        let sums = if self.has_wide_sums { "f32" } else { "f16" };
        write!(
            formatter,
            "{rows} × {columns} × {terms} in f16, with sums in {sums}"
        )
    }
}

/// A shape to use, or else what the device lacks, as in "this needs …".
pub type MatrixChoice = std::result::Result<MatrixShape, &'static str>;

/// The cheapest shape that passes the probe.
pub fn choose_shape(staging: &mut Staging) -> Result<MatrixChoice> {
    let adapter = &staging.context().adapter;
    if !adapter.has(&COOPERATIVE_MATRICES) {
        return Ok(Err("cooperative matrices, which this device lacks"));
    }
    let shapes = offered_shapes(adapter)?;
    first_that_passes(shapes, |shape| probe::passes(staging, shape))
}

/// Every shape that could have been chosen, so that a test can try those that other devices use.
#[cfg(test)]
pub fn passing_shapes(staging: &mut Staging) -> Vec<MatrixShape> {
    let mut shapes = offered_shapes(&staging.context().adapter).unwrap();
    shapes.retain(|&shape| shape.suits_our_shaders() && probe::passes(staging, shape).unwrap());
    shapes
}

fn first_that_passes(
    mut shapes: Vec<MatrixShape>,
    mut passes: impl FnMut(MatrixShape) -> Result<bool>,
) -> Result<MatrixChoice> {
    shapes.retain(MatrixShape::suits_our_shaders);
    // Only four terms are of use, so the fewest waste the least.
    shapes.sort_by_key(|shape| {
        (
            shape.terms,
            shape.has_wide_sums,
            shape.columns,
            u32::MAX - shape.rows,
        )
    });
    for &shape in &shapes {
        if passes(shape)? {
            return Ok(Ok(shape));
        }
    }
    Ok(Err(match shapes.is_empty() {
        true => {
            "f16 matrices with sides of 8 or 16, and 32 KiB of shared memory, which this device lacks"
        }
        false => "more exact matrix products than this device gave in a probe",
    }))
}

fn offered_shapes(adapter: &Adapter) -> Result<Vec<MatrixShape>> {
    use vk::ComponentTypeKHR as Type;
    let instance = &adapter.instance;
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    adapter.ask(adapter.version >= vk::API_VERSION_1_1, &mut subgroups);
    let has_room = adapter.properties().limits.max_compute_shared_memory_size >= SHARED_BYTES;

    let extension = khr::cooperative_matrix::Instance::new(&instance.entry, &instance.handle);
    // SAFETY: the device came from this instance, and has the extension.
    let offers =
        unsafe { extension.get_physical_device_cooperative_matrix_properties(adapter.physical) };
    let offers = offers.map_err(failed("list the device's matrices"))?;
    let usable = offers.iter().filter(|offer| {
        has_room
            && offer.scope == vk::ScopeKHR::SUBGROUP
            && [offer.a_type, offer.b_type] == [Type::FLOAT16; 2]
            && offer.c_type == offer.result_type
            && offer.saturating_accumulation == vk::FALSE
    });
    let all = Vec::from_iter(
        usable.map(|offer| ([offer.m_size, offer.n_size, offer.k_size], offer.c_type)),
    );
    // Sums in f32 are converted to f16, so the device must have that type of matrix too.
    let shapes = all.iter().filter(|&&(sizes, sums)| {
        [Type::FLOAT16, Type::FLOAT32].contains(&sums) && all.contains(&(sizes, Type::FLOAT16))
    });
    Ok(Vec::from_iter(shapes.map(
        |&([rows, columns, terms], sums)| MatrixShape {
            rows,
            columns,
            terms,
            subgroup_size: subgroups.subgroup_size,
            has_wide_sums: sums == Type::FLOAT32,
        },
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cheapest_shape_that_passes_is_chosen_and_none_that_fails() {
        let shape = |terms, has_wide_sums| MatrixShape {
            terms,
            has_wide_sums,
            ..MatrixShape::COMMON
        };
        let offered = vec![
            shape(16, false),
            shape(8, true),
            shape(8, false),
            shape(4, false),
        ];
        let choice = |passes: fn(MatrixShape) -> bool| {
            first_that_passes(offered.clone(), |shape| Ok(passes(shape))).unwrap()
        };
        assert_eq!(choice(|_| true), Ok(shape(8, false)));
        assert_eq!(choice(|shape| shape.has_wide_sums), Ok(shape(8, true)));
        assert!(choice(|_| false).unwrap_err().contains("in a probe"));
        let odd = first_that_passes(vec![shape(4, false)], |_| Ok(true)).unwrap();
        assert!(odd.unwrap_err().contains("sides of 8 or 16"));
    }
}
