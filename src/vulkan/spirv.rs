//! Marks all arithmetic in a SPIR-V module as `precise`.
//!
//! Doing it here rather than in GLSL lets one source, a user's too, serve both arithmetics.

use std::collections::BTreeSet;

const HEADER_WORDS: usize = 5;
const OP_DECORATE: u32 = 71;
const NO_CONTRACTION: u32 = 42;
/// OpFNegate, OpFAdd, OpFSub, OpFMul, OpFDiv and OpVectorTimesScalar.
const ARITHMETIC: [u32; 6] = [127, 129, 131, 133, 136, 142];

/// Each instruction's place in the module, its opcode and its operands.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = (usize, u32, &[u32])> {
    let mut at = HEADER_WORDS;
    std::iter::from_fn(move || {
        let start = at;
        let &first = module.get(at)?;
        at += (first as usize >> 16).max(1);
        Some((start, first & 0xffff, module.get(start + 1..at)?))
    })
}

pub fn forbid_contraction(module: &mut Vec<u32>) {
    let mut marked = BTreeSet::new();
    let mut results = BTreeSet::new();
    let mut first_decoration = None;
    for (at, opcode, operands) in instructions(module) {
        match *operands {
            [target, decoration, ..] if opcode == OP_DECORATE => {
                first_decoration.get_or_insert(at);
                marked.extend((decoration == NO_CONTRACTION).then_some(target));
            }
            [_, result, ..] if ARITHMETIC.contains(&opcode) => drop(results.insert(result)),
            _ => {}
        }
    }
    // Every module of ours has decorations, on its buffers.
    if let Some(at) = first_decoration {
        let decorate = |&result: &u32| [(3 << 16) | OP_DECORATE, result, NO_CONTRACTION];
        module.splice(at..at, results.difference(&marked).flat_map(decorate));
    }
}
