//! Measures how the device rounds.

use bytemuck::{Pod, Zeroable};

use super::buffer::{Buffer, Staging};
use super::glsl;
use super::glsl::ARITHMETIC;
use super::pipeline::Pipeline;
use super::spirv::{make_strict, rounding_to_nearest};
use crate::base::Result;
use crate::base::floats::ulp;
use crate::base::random::{Purpose, Random};
use crate::base::shader::{ShaderFile, shader};
use crate::system::device_record::ObservedArithmetic;

const SHADER: ShaderFile = shader!("probes/observe.comp");
const WORKGROUP_SIZE: u32 = 128;
/// The operands go in batches, so that the probe also fits a device whose memory is nearly full.
const BATCH_WORKGROUPS: u32 = 128;
const BATCH: usize = (BATCH_WORKGROUPS * WORKGROUP_SIZE) as usize;
const OPERANDS: usize = 4 * BATCH;

impl ObservedArithmetic {
    /// What the device did wrong for code that relies on rounding to the nearest value, and perhaps
    /// also on `precise`, or on the division and square root of `strict`.
    pub fn flaw(&self, is_precise: bool, is_strict: bool) -> Option<&'static str> {
        if !is_strict && self.rounds_to_nearest != Some(true) {
            Some("did not round sums and products to the nearest f32")
        } else if is_precise && !self.honours_precise {
            Some("fused or reordered arithmetic that is marked `precise`")
        } else if is_strict && !self.strict_is_exact {
            Some(
                "did not give the nearest f32 for a sum, product, division or square root under `strict`",
            )
        } else {
            None
        }
    }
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
    sum: f32,
    product: f32,
    /// The first 12 bits of `a`, as `watertight` splits them off.
    high: f32,
    more_padding: f32,
}

pub fn observe_arithmetic(staging: &mut Staging) -> Result<ObservedArithmetic> {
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
    let mut operands = vec![with(f32::MIN_POSITIVE, 1.0), with(0.0, -1.0)];
    operands.resize_with(OPERANDS, || with(value(), -value()));
    let adapter = &staging.context().adapter;
    let native = compile()?;
    let strict = make_strict(&native, &adapter.preserved_widths)?;
    let strict = rounding_to_nearest(&strict, &adapter.rounded_widths)?;
    let batches = operands.chunks(BATCH);
    let mut run = |spirv| compute(staging, spirv, batches.clone(), BATCH, BATCH_WORKGROUPS);
    let computed: Vec<Computed> = run(&native)?;
    let strictly: Vec<Computed> = run(&strict)?;

    let divisions = operands.iter().zip(&computed).skip(2);
    let error = |(Operands { a, b, .. }, computed): (&Operands, &Computed)| {
        let exact = f64::from(*a) / f64::from(*b);
        (f64::from(computed.quotient) - exact).abs() / ulp(exact)
    };
    let holds_in = |run: &[Computed], holds: fn(&Operands, &Computed) -> bool| {
        let mut pairs = operands.iter().zip(run).skip(2);
        pairs.all(|(operands, computed)| holds(operands, computed))
    };
    Ok(ObservedArithmetic {
        fuses_expressions: computed[0].expression != 0.0,
        fuses_fma: computed[0].fma != 0.0,
        honours_precise: holds_in(&computed, keeps_steps) && holds_in(&strictly, keeps_steps),
        rounds_to_nearest: Some(holds_in(&computed, is_nearest)),
        keeps_subnormals: computed[0].half_of_a != 0.0,
        keeps_negative_zero: Some(strictly[1].product.is_sign_negative()),
        division_error_ulps: divisions.map(error).fold(0.0, f64::max),
        strict_is_exact: holds_in(&strictly, is_nearest) && holds_in(&strictly, is_exact),
    })
}

/// Whether no `precise` step was fused or reordered, in whichever direction each was rounded.
fn keeps_steps(_: &Operands, computed: &Computed) -> bool {
    let low_bits = computed.high.to_bits() & 0x7ff;
    computed.precise != -f32::EPSILON * f32::EPSILON && low_bits == 0
}

fn is_nearest(Operands { a, b, .. }: &Operands, computed: &Computed) -> bool {
    computed.sum == a + b && computed.product == a * b
}

fn is_exact(Operands { a, b, .. }: &Operands, computed: &Computed) -> bool {
    computed.strict_quotient == a / b && computed.strict_root == a.sqrt()
}

fn compile() -> Result<Vec<u32>> {
    let prelude = format!(
        "#define SPELLED_PRODUCTS 0
        const bool STRICT = false;
        const uint WORKGROUP_SIZE = {WORKGROUP_SIZE}u;"
    );
    glsl::compile_with(&prelude, SHADER, &[ARITHMETIC])
}

/// Runs a shader on each batch of questions. It writes so many answers for each batch.
pub(super) fn compute<'a, Question: Pod, Answer: Pod>(
    staging: &mut Staging,
    spirv: &[u32],
    batches: impl IntoIterator<Item = &'a [Question]>,
    answers_each: usize,
    workgroups: u32,
) -> Result<Vec<Answer>> {
    let context = &staging.context().clone();
    let pipeline = Pipeline::new(context, spirv)?;
    let mut answers = Vec::new();
    for questions in batches {
        let mut computed = vec![Answer::zeroed(); answers_each];
        let input = staging.place(questions)?;
        let output = Buffer::local(context, size_of_val(&computed[..]))?;
        let buffers = [("Questions", &input), ("Answers", &output)];
        context.run(&[pipeline.launch(&buffers, (), [workgroups, 1])?])?;
        staging.download(&output, &mut computed)?;
        answers.extend(computed);
    }
    Ok(answers)
}
