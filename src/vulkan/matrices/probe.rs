//! Checks that a device multiplies matrices as exactly as docs/proofs.md assumes. Vulkan does not say.

use half::f16;

use super::MatrixShape;
use crate::base::Result;
use crate::base::random::{Purpose, Random};
use crate::base::shader::{ShaderFile, shader};
use crate::vulkan::buffer::Staging;
use crate::vulkan::glsl;
use crate::vulkan::glsl::MATRIX_TYPES;
use crate::vulkan::observe::compute;

const SHADER: ShaderFile = shader!("probes/matrices.comp");
const PRODUCTS: usize = 512;
/// The terms after these are zero, as in the `matrix` loop.
const USED_TERMS: usize = 4;

/// The model: a sum is off by at most these shares of itself, of its terms' sizes, and of 1.
const OF_SUM: f64 = 1.0 / 1024.0;
const OF_TERMS: f64 = 1.0 / 8192.0;
const OF_ONE: f64 = 1.0 / 2048.0;

type Factors = [f16; USED_TERMS];

pub fn passes(staging: &mut Staging, shape: MatrixShape) -> Result<bool> {
    let spirv = glsl::compile_with(&shape.constants(), SHADER, &[MATRIX_TYPES])?;
    let lines = questions(shape);
    let padded = |line: &Factors| {
        (*line)
            .into_iter()
            .chain(std::iter::repeat(f16::ZERO))
            .take(shape.terms as usize)
    };
    let factors = Vec::from_iter(lines.iter().flat_map(padded));
    let count = 2 * PRODUCTS * (shape.rows * shape.columns) as usize;
    let answers = compute(staging, &spirv, [&factors[..]], count, PRODUCTS as u32)?;
    Ok(fits_model(shape, &lines, &answers))
}

/// For each product, its rows and then its columns. They have the sizes of the loop's features.
/// All rows of a product nearly pass through one point, near which all its columns lie, so that
/// large terms cancel as they do for a pair that the loop must keep.
fn questions(shape: MatrixShape) -> Vec<Factors> {
    let mut lines = Vec::new();
    for product in 0..PRODUCTS {
        let random = &mut Random::new(Purpose::DeviceProbe, 1, product as u64);
        let point = random.in_cube() * random.decades(-3.0, 0.0).max((product % 2) as f64);
        let radius = (point.length() / 512.0).max(random.decades(-3.6, 0.0));
        for _ in 0..shape.rows {
            let axis = random.direction();
            lines.push(axis.extend(-axis.dot(point)));
        }
        for _ in 0..shape.columns {
            let centre = point + random.in_cube() * radius * 2.0;
            lines.push(centre.extend(1.0) * random.between(1.0, 2.0) / radius);
        }
    }
    // The model lets a device take a subnormal factor for zero, so none is asked about.
    let normal = |value| {
        Some(f16::from_f64(value))
            .filter(|value| value.is_normal())
            .unwrap_or_default()
    };
    lines
        .iter()
        .map(|line| line.to_array().map(normal))
        .collect()
}

/// `answers` has each product, row by row, and then its marks: 2 for a sum of 2 or more in size, or 0.
fn fits_model(shape: MatrixShape, lines: &[Factors], answers: &[f16]) -> bool {
    let [rows, columns] = [shape.rows, shape.columns].map(|size| size as usize);
    let mut products = lines
        .chunks(rows + columns)
        .zip(answers.chunks(2 * rows * columns));
    products.all(|(lines, answer)| {
        (0..rows * columns).all(|place| {
            let terms = terms(&lines[place / columns], &lines[rows + place % columns]);
            let sum: f64 = terms.iter().sum();
            let size: f64 = terms.map(f64::abs).iter().sum();
            let [found, mark] = [place, rows * columns + place].map(|at| answer[at].to_f64());
            (found - sum).abs() <= OF_SUM * sum.abs() + OF_TERMS * size + OF_ONE
                && mark == if found.abs() < 2.0 { 0.0 } else { 2.0 }
        })
    })
}

fn terms(row: &Factors, column: &Factors) -> [f64; USED_TERMS] {
    std::array::from_fn(|term| row[term].to_f64() * column[term].to_f64())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a device passes that rounds each term and each partial sum so, and marks from `limit` on.
    fn passes_with(round: fn(f64) -> f64, limit: f32) -> bool {
        let shape = MatrixShape::COMMON;
        let lines = questions(shape);
        let mut answers = Vec::new();
        for lines in lines.chunks(32) {
            let sum = |place: usize| {
                let terms = terms(&lines[place / 16], &lines[16 + place % 16]);
                f16::from_f64(
                    terms
                        .iter()
                        .fold(0.0, |sum, &term| round(sum + round(term))),
                )
            };
            answers.extend((0..256).map(sum));
            let mark = |place| {
                f16::from_f32(if sum(place).to_f32().abs() < limit {
                    0.0
                } else {
                    2.0
                })
            };
            answers.extend((0..256).map(mark));
        }
        fits_model(shape, &lines, &answers)
    }

    #[test]
    fn sums_in_f32_pass_but_not_sums_in_f16_or_wrong_marks() {
        assert!(passes_with(|value| f64::from(value as f32), 2.0));
        assert!(!passes_with(|value| f16::from_f64(value).to_f64(), 2.0));
        assert!(!passes_with(|value| value, 1.9));
    }
}
