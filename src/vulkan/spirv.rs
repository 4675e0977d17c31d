//! Reads and edits compiled shaders.

use std::collections::{BTreeMap, BTreeSet};

use itertools::iproduct;
use rspirv::binary::Assemble;
use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass, Word};

use super::glsl::HIDING_PREFIX;
use crate::base::{Error, Result};

const ARITHMETIC: [Op; 6] = [
    Op::FNegate,
    Op::FAdd,
    Op::FSub,
    Op::FMul,
    Op::FDiv,
    Op::VectorTimesScalar,
];

const FLOAT_CONTROLS: &str = "SPV_KHR_float_controls";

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

/// The number of each binding that a shader's code uses, with the names of the GLSL blocks that are
/// declared there. A user's kernel may add its own.
pub type UsedBindings = BTreeMap<u32, Vec<String>>;

/// A buffer, an image or the like that a shader declares.
pub struct Resource {
    pub binding: u32,
    /// That of its block, or else its own.
    pub name: String,
    /// Whether it is a storage buffer.
    pub is_storage: bool,
    /// Whether the code uses it.
    pub is_used: bool,
}

pub fn resources(spirv: &[u32]) -> Result<Vec<Resource>> {
    let module = parse(spirv)?;
    let code = module.functions.iter().flat_map(Function::all_inst_iter);
    let operands = code.flat_map(|instruction| &instruction.operands);
    let used: BTreeSet<Word> = operands.filter_map(Operand::id_ref_any).collect();
    let resource = |(variable, operands): (Word, &[Operand])| {
        let &[Operand::LiteralBit32(binding)] = operands else {
            return None;
        };
        let block = pointee(&module, variable)?;
        let name = name_of(&module, block).or(name_of(&module, variable));
        Some(Resource {
            binding,
            name: name.unwrap_or_default().into(),
            is_storage: decorated(&module, Decoration::BufferBlock).any(|found| found.0 == block)
                || is_in_storage_class(&module, variable),
            is_used: used.contains(&variable),
        })
    };
    Ok(decorated(&module, Decoration::Binding)
        .filter_map(resource)
        .collect())
}

pub fn used_bindings(spirv: &[u32]) -> Result<UsedBindings> {
    let all = resources(spirv)?;
    let names_at = |binding| {
        let there = all.iter().filter(|resource| resource.binding == binding);
        Vec::from_iter(there.map(|resource| resource.name.trim_start_matches(HIDING_PREFIX).into()))
    };
    let used = all.iter().filter(|resource| resource.is_used);
    Ok(used
        .map(|used| (used.binding, names_at(used.binding)))
        .collect())
}

/// How SPIR-V marks a storage buffer from version 1.3 on.
fn is_in_storage_class(module: &Module, variable: Word) -> bool {
    module.types_global_values.iter().any(|line| {
        line.result_id == Some(variable) && line.operands == [StorageClass::StorageBuffer.into()]
    })
}

/// A buffer's variable is a pointer to its block, and the block has the name.
fn pointee(module: &Module, variable: Word) -> Option<Word> {
    let definition = |id| {
        module
            .types_global_values
            .iter()
            .find(|instruction| instruction.result_id == Some(id))
    };
    let pointer = definition(definition(variable)?.result_type?)?;
    pointer.operands.last()?.id_ref_any()
}

fn name_of(module: &Module, id: Word) -> Option<&str> {
    module
        .debug_names
        .iter()
        .find_map(|naming| match &naming.operands[..] {
            [Operand::IdRef(named), Operand::LiteralString(name)] if *named == id => {
                Some(name.as_str())
            }
            _ => None,
        })
}

/// What the shader asks for beyond what every device has.
pub fn optional_capabilities(spirv: &[u32]) -> Result<Vec<Capability>> {
    let asked = parse(spirv)?
        .capabilities
        .into_iter()
        .flat_map(|line| line.operands);
    let optional = asked.filter_map(|operand| match operand {
        Operand::Capability(Capability::Shader | Capability::Matrix) => None,
        Operand::Capability(other) => Some(other),
        _ => None,
    });
    Ok(optional.collect())
}

/// An extension that the shader uses, and that neither Vulkan 1.1 nor our features bring.
pub fn foreign_extension(spirv: &[u32]) -> Result<Option<String>> {
    let known = [
        FLOAT_CONTROLS,
        "SPV_KHR_storage_buffer_storage_class",
        "SPV_KHR_cooperative_matrix",
        "SPV_KHR_vulkan_memory_model",
    ];
    let mut used = parse(spirv)?
        .extensions
        .into_iter()
        .flat_map(|line| line.operands);
    Ok(used.find_map(|operand| match operand {
        Operand::LiteralString(name) if !known.contains(&name.as_str()) => Some(name),
        _ => None,
    }))
}

/// The same shader without the names of its functions and variables. MoltenVK would copy them into
/// Metal source, where some, such as `divide`, are reserved.
pub fn without_names(spirv: &[u32]) -> Result<Vec<u32>> {
    let mut module = parse(spirv)?;
    module.debug_names.clear();
    Ok(module.assemble())
}

/// The names of the global variables whose values the code uses.
pub fn globals_read(spirv: &[u32]) -> Result<BTreeSet<String>> {
    let module = parse(spirv)?;
    let code = module.functions.iter().flat_map(Function::all_inst_iter);
    let read = code.flat_map(|line| {
        line.operands
            .iter()
            .skip((line.class.opcode == Op::Store).into())
    });
    let read: BTreeSet<Word> = read.filter_map(Operand::id_ref_any).collect();
    let variables = module
        .types_global_values
        .iter()
        .filter(|line| line.class.opcode == Op::Variable);
    let variables = variables
        .filter_map(|line| line.result_id)
        .filter(|id| read.contains(id));
    Ok(variables
        .filter_map(|id| Some(name_of(&module, id)?.into()))
        .collect())
}

/// Whether the code asks for the length of the array at this binding.
pub fn measures_buffer(spirv: &[u32], binding: u32) -> Result<bool> {
    let module = parse(spirv)?;
    let there = decorated(&module, Decoration::Binding)
        .filter(|found| found.1 == [Operand::LiteralBit32(binding)]);
    let there = Vec::from_iter(there.map(|found| Operand::IdRef(found.0)));
    let mut code = module.all_inst_iter();
    Ok(code.any(|line| line.class.opcode == Op::ArrayLength && there.contains(&line.operands[0])))
}

/// The same shader with zero in each variable that it does not set, as in WebGL. Vulkan leaves such a value to the driver.
pub fn with_zeroed_variables(spirv: &[u32]) -> Result<Vec<u32>> {
    let mut module = parse(spirv)?;
    let mut next = module.header.as_ref().map_or(0, |header| header.bound);
    let own = [StorageClass::Function, StorageClass::Private].map(Operand::from);
    // For each type of pointer, the zero that it may point to. A zero is declared right after that type.
    let mut zeros = BTreeMap::new();
    for line in std::mem::take(&mut module.types_global_values) {
        let is_pointer = line.class.opcode == Op::TypePointer && own.contains(&line.operands[0]);
        let zero = is_pointer.then(|| {
            zeros.insert(line.result_id, next);
            next += 1;
            Instruction::new(
                Op::ConstantNull,
                line.operands[1].id_ref_any(),
                Some(next - 1),
                Vec::new(),
            )
        });
        module
            .types_global_values
            .extend([line].into_iter().chain(zero));
    }
    for line in module
        .all_inst_iter_mut()
        .filter(|line| line.class.opcode == Op::Variable && line.operands.len() == 1)
    {
        line.operands.extend(
            zeros
                .get(&line.result_type)
                .map(|&zero| Operand::IdRef(zero)),
        );
    }
    module
        .header
        .iter_mut()
        .for_each(|header| header.bound = next);
    Ok(module.assemble())
}

/// The same shader with floats of these widths rounded to the nearest value, which Vulkan does not
/// promise otherwise. Only `strict` asks: NVIDIA's driver then compiles other and slower arithmetic.
pub fn rounding_to_nearest(spirv: &[u32], widths: &[u32]) -> Result<Vec<u32>> {
    let mut module = parse(spirv)?;
    control_floats(
        &mut module,
        Capability::RoundingModeRTE,
        ExecutionMode::RoundingModeRTE,
        widths,
    );
    Ok(module.assemble())
}

/// Sets `mode`, which needs `capability`, for those of these widths of floats that the shader uses.
fn control_floats(
    module: &mut Module,
    capability: Capability,
    mode: ExecutionMode,
    widths: &[u32],
) {
    let floats = module
        .types_global_values
        .iter()
        .filter(|line| line.class.opcode == Op::TypeFloat);
    let is_offered =
        |width: &&Operand| matches!(width, Operand::LiteralBit32(bits) if widths.contains(bits));
    let used = floats.filter_map(|float| float.operands.first().filter(is_offered));
    let entry_points = module.entry_points.iter();
    let functions = entry_points.filter_map(|entry_point| entry_point.operands.get(1));
    let modes = Vec::from_iter(iproduct!(used, functions).map(|(width, function)| {
        let operands = vec![function.clone(), mode.into(), width.clone()];
        statement(Op::ExecutionMode, operands)
    }));
    if !modes.is_empty() {
        module
            .capabilities
            .push(statement(Op::Capability, vec![capability.into()]));
        let extension = statement(Op::Extension, vec![FLOAT_CONTROLS.into()]);
        if !module.extensions.contains(&extension) {
            module.extensions.push(extension);
        }
        module.execution_modes.extend(modes);
    }
}

fn statement(opcode: Op, operands: Vec<Operand>) -> Instruction {
    Instruction::new(opcode, None, None, operands)
}

/// The same shader with all its arithmetic marked as `precise`, and with special values kept in
/// floats of the `preserved_widths`.
///
/// Doing this here rather than in GLSL lets one source, a user's too, serve both arithmetics.
pub fn make_strict(spirv: &[u32], preserved_widths: &[u32]) -> Result<Vec<u32>> {
    let mut module = parse(spirv)?;
    control_floats(
        &mut module,
        Capability::SignedZeroInfNanPreserve,
        ExecutionMode::SignedZeroInfNanPreserve,
        preserved_widths,
    );
    let marked: BTreeSet<Word> = decorated(&module, Decoration::NoContraction)
        .map(|(target, _)| target)
        .collect();
    let mark = |result: Word| {
        let operands = vec![Operand::IdRef(result), Decoration::NoContraction.into()];
        statement(Op::Decorate, operands)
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
