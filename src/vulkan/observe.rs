//! Measures how the device rounds.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::buffer::{Buffer, Staging};
use super::context::Context;
use super::glsl;
use super::glsl::{ARITHMETIC, ShaderFile, shader};
use super::pipeline::Pipeline;
use super::spirv::make_strict;
use crate::base::Result;
use crate::base::floats::ulp;
use crate::base::random::{Purpose, Random};

const SHADER: ShaderFile = shader!("probes/observe.comp");
const WORKGROUP_SIZE: u32 = 128;
const WORKGROUPS: u32 = 512;

/// What a small shader saw the device do. Drivers do not report this.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ObservedArithmetic {
    /// `a * b + c` was rounded once.
    pub fuses_expressions: bool,
    /// `fma(a, b, c)` was rounded once.
    pub fuses_fma: bool,
    /// `a * b + c` was rounded twice when marked `precise`.
    pub honours_precise: bool,
    pub keeps_subnormals: bool,
    /// The largest error of `a / b` on the values tried.
    pub division_error_ulps: f64,
    /// The division and square root of `strict` were correctly rounded on the values tried.
    pub strict_is_exact: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Operands {
    free: [f32; 3],
    a: f32,
    held: [f32; 3],
    b: f32,
}

/// What the shader made of one set of operands.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Computed {
    expression: f32,
    fma: f32,
    precise: f32,
    half_of_a: f32,
    quotient: f32,
    strict_quotient: f32,
    strict_root: f32,
    padding: f32,
}

pub fn observe_arithmetic(
    context: &Arc<Context>,
    staging: &mut Staging,
) -> Result<ObservedArithmetic> {
    // (1 + 2^-23)(1 − 2^-23) − 1 is −2^-46 if the product is not rounded, and 0 if it is.
    let sum = [1.0 + f32::EPSILON, 1.0 - f32::EPSILON, -1.0];
    let with = |a, b| Operands {
        free: sum,
        a,
        held: sum,
        b,
    };
    let mut random = Random::new(Purpose::DeviceProbe, 0, 0);
    let mut value = || random.decades(-15.0, 15.0) as f32;
    let mut operands = vec![with(sum[0], sum[1]), with(f32::MIN_POSITIVE, 1.0)];
    operands.resize_with((WORKGROUPS * WORKGROUP_SIZE) as usize, || {
        with(value(), -value())
    });
    let native = compile()?;
    let strict = make_strict(&native, &context.adapter.preserved_widths)?;
    let mut run = |spirv| {
        compute(
            context,
            staging,
            spirv,
            &operands,
            operands.len(),
            WORKGROUPS,
        )
    };
    let computed: Vec<Computed> = run(&native)?;
    let strictly: Vec<Computed> = run(&strict)?;

    let divisions = operands.iter().zip(&computed).skip(2);
    let error = |(Operands { a, b, .. }, computed): (&Operands, &Computed)| {
        let exact = f64::from(*a) / f64::from(*b);
        (f64::from(computed.quotient) - exact).abs() / ulp(exact)
    };
    let is_exact = |(Operands { a, b, .. }, computed): (&Operands, &Computed)| {
        computed.strict_quotient == a / b && computed.strict_root == a.sqrt()
    };
    Ok(ObservedArithmetic {
        fuses_expressions: computed[0].expression != 0.0,
        fuses_fma: computed[0].fma != 0.0,
        honours_precise: computed[0].precise == 0.0,
        keeps_subnormals: computed[1].half_of_a != 0.0,
        division_error_ulps: divisions.map(error).fold(0.0, f64::max),
        strict_is_exact: operands.iter().zip(&strictly).skip(2).all(is_exact),
    })
}

fn compile() -> Result<Vec<u32>> {
    let prelude = format!(
        "#define SPELLED_PRODUCTS 0
        const bool STRICT = false;
        const uint WORKGROUP_SIZE = {WORKGROUP_SIZE}u;"
    );
    glsl::compile(&prelude, SHADER, &|name, _| {
        (name == ARITHMETIC.name).then_some(ARITHMETIC.text)
    })
    .map_err(|log| log.into_error(SHADER))
}

/// Runs a shader that reads the questions and writes so many answers.
pub(super) fn compute<Question: Pod, Answer: Pod>(
    context: &Arc<Context>,
    staging: &mut Staging,
    spirv: &[u32],
    questions: &[Question],
    answers: usize,
    workgroups: u32,
) -> Result<Vec<Answer>> {
    let pipeline = Pipeline::new(context, spirv)?;
    let mut computed = vec![Answer::zeroed(); answers];
    let input = staging.place(questions)?;
    let output = Buffer::local(context, size_of_val(&computed[..]))?;
    let buffers = [("Questions", &input), ("Answers", &output)];
    context.run(&[pipeline.launch(&buffers, (), [workgroups, 1])?])?;
    staging.download(&output, &mut computed)?;
    Ok(computed)
}
