//! Reads and edits compiled shaders.

use std::collections::{BTreeMap, BTreeSet};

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

/// A binding that a shader's code uses.
pub struct UsedBinding {
    pub number: u32,
    /// The names of the GLSL blocks that are declared there. A user's kernel may add its own.
    pub names: Vec<String>,
}

/// The bindings that the shader uses. It may declare more.
pub fn used_bindings(spirv: &[u32]) -> Result<Vec<UsedBinding>> {
    let module = parse(spirv)?;
    let code = module
        .functions
        .iter()
        .flat_map(|function| function.all_inst_iter());
    let operands = code.flat_map(|instruction| &instruction.operands);
    let used: BTreeSet<Word> = operands.filter_map(Operand::id_ref_any).collect();
    let mut declared: BTreeMap<u32, Vec<Word>> = BTreeMap::new();
    for (variable, operands) in decorated(&module, Decoration::Binding) {
        if let &[Operand::LiteralBit32(number)] = operands {
            declared.entry(number).or_default().push(variable);
        }
    }
    declared.retain(|_, variables| variables.iter().any(|variable| used.contains(variable)));
    let binding = |(number, variables): (u32, Vec<Word>)| {
        let names = variables
            .into_iter()
            .filter_map(|variable| block_name(&module, variable));
        UsedBinding {
            number,
            names: names.map(String::from).collect(),
        }
    };
    Ok(declared.into_iter().map(binding).collect())
}

/// A buffer's variable is a pointer to its block, and the block has the name.
fn block_name(module: &Module, variable: Word) -> Option<&str> {
    let definition = |id| {
        module
            .types_global_values
            .iter()
            .find(|instruction| instruction.result_id == Some(id))
    };
    let pointer = definition(definition(variable)?.result_type?)?;
    let block = pointer.operands.last()?.id_ref_any()?;
    module
        .debug_names
        .iter()
        .find_map(|naming| match &naming.operands[..] {
            [Operand::IdRef(named), Operand::LiteralString(name)] if *named == block => {
                Some(name.as_str())
            }
            _ => None,
        })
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
