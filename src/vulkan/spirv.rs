//! Reads and edits compiled shaders.

use std::collections::BTreeSet;

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, Word};

use crate::base::{Error, Result};

const ARITHMETIC: [Op; 6] = [
    Op::FNegate,
    Op::FAdd,
    Op::FSub,
    Op::FMul,
    Op::FDiv,
    Op::VectorTimesScalar,
];

pub fn parse(spirv: &[u32]) -> Result<Module> {
    rspirv::dr::load_words(spirv)
        .map_err(|cause| Error::Failed(format!("cannot read a compiled shader: {cause}")))
}

/// Everything that has this decoration, with the decoration's own operands.
pub fn decorated(module: &Module, wanted: Decoration) -> impl Iterator<Item = (Word, &[Operand])> {
    module
        .annotations
        .iter()
        .filter_map(move |annotation| match &annotation.operands[..] {
            [
                Operand::IdRef(target),
                Operand::Decoration(found),
                rest @ ..,
            ] if *found == wanted => Some((*target, rest)),
            _ => None,
        })
}

/// The bindings that the shader's code uses, in rising order. It may declare more.
pub fn used_bindings(spirv: &[u32]) -> Result<Vec<u32>> {
    let module = parse(spirv)?;
    let code = module
        .functions
        .iter()
        .flat_map(|function| function.all_inst_iter());
    let operands = code.flat_map(|instruction| &instruction.operands);
    let used: BTreeSet<Word> = operands.filter_map(Operand::id_ref_any).collect();
    let binding_if_used = |(variable, operands): (Word, &[Operand])| match operands {
        &[Operand::LiteralBit32(binding)] if used.contains(&variable) => Some(binding),
        _ => None,
    };
    let bindings: BTreeSet<u32> = decorated(&module, Decoration::Binding)
        .filter_map(binding_if_used)
        .collect();
    Ok(bindings.into_iter().collect())
}

/// The same shader with all its arithmetic marked as `precise`.
///
/// Doing this here rather than in GLSL lets one source, a user's too, serve both arithmetics.
pub fn forbid_contraction(spirv: &[u32]) -> Result<Vec<u32>> {
    let mut module = parse(spirv)?;
    let marked: BTreeSet<Word> = decorated(&module, Decoration::NoContraction)
        .map(|(target, _)| target)
        .collect();
    let mark = |result: Word| {
        let operands = vec![
            Operand::IdRef(result),
            Operand::Decoration(Decoration::NoContraction),
        ];
        Instruction::new(Op::Decorate, None, None, operands)
    };
    let marks: Vec<Instruction> = module
        .all_inst_iter()
        .filter(|instruction| ARITHMETIC.contains(&instruction.class.opcode))
        .filter_map(|instruction| instruction.result_id)
        .filter(|result| !marked.contains(result))
        .map(mark)
        .collect();
    module.annotations.extend(marks);
    Ok(module.assemble())
}
