//! Joins a loop or a probe to a kernel, and compiles them to SPIR-V.

use glslang::error::GlslangError;
use glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use glslang::{Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage};

use super::layout::{CEILING_STEP, CHUNK_RAYS, WORKGROUP_SIZE};
use super::spirv::forbid_contraction;
use crate::cpu::UNREACHED;
use crate::kernels::{Kernel, Source};
use crate::tracer::Settings;
use crate::words::{Arithmetic, Cause, Cull, Query};
use crate::{Error, Result};

macro_rules! embedded {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("../../shaders/", $name)))),+] };
}

const FILES: &[(&str, &str)] = embedded![
    "analytic.glsl",
    "arithmetic.glsl",
    "contract.glsl",
    "kernels/edge_functions.glsl",
    "kernels/moller_trumbore.glsl",
    "kernels/user.glsl",
    "loops/merge.comp",
    "loops/resume.glsl",
    "loops/screened.comp",
    "loops/simple.comp",
    "loops/tiles.glsl",
    "loops/tuned.comp",
    "probes/ceiling.comp",
    "probes/diagnose.comp",
    "probes/hit_record.comp",
    "probes/observe.comp",
    "probes/question.glsl",
    "probes/witness.comp",
    "reduction.glsl",
];

/// The names under which the chosen kernel is included.
const KERNEL: &str = "kernel";
const USER_FILE: &str = "user's file";

/// The shaders' code for a test that accepts. Causes follow it, in their order.
pub const ACCEPTED: u32 = 0;

pub fn cause_of(code: u32) -> Option<Cause> {
    Cause::ALL
        .get(code.checked_sub(ACCEPTED + 1)? as usize)
        .copied()
}

/// How the tiled loops are shaped for the work at hand. No choice changes a hit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shape {
    pub rays_per_invocation: u32,
    /// Whether a filter runs before the kernel.
    pub filter: bool,
    /// Triangles in one turn of the filter's loop: a power of two up to 32.
    pub unroll: u32,
}

impl Shape {
    pub const PLAIN: Self = Self {
        rays_per_invocation: 1,
        filter: false,
        unroll: 1,
    };
}

/// Everything that makes one pipeline differ from another.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    pub main: &'static str,
    pub kernel: Option<Kernel>,
    pub shadow: bool,
    pub cull_back: bool,
    pub strict: bool,
    pub shape: Shape,
}

impl Program {
    /// A shader that tests no triangles.
    pub fn plain(main: &'static str) -> Self {
        Self {
            main,
            kernel: None,
            shadow: false,
            cull_back: false,
            strict: false,
            shape: Shape::PLAIN,
        }
    }

    pub fn with_kernel(main: &'static str, settings: &Settings) -> Self {
        Self {
            kernel: Some(settings.kernel.clone()),
            shadow: settings.query == Query::Shadow,
            cull_back: settings.cull == Cull::Back,
            strict: settings.arithmetic == Arithmetic::Strict,
            ..Self::plain(main)
        }
    }

    fn source(&self, watch_loops: bool) -> String {
        let Self {
            main,
            shadow,
            cull_back,
            strict,
            shape:
                Shape {
                    rays_per_invocation,
                    filter,
                    unroll,
                },
            ..
        } = self;
        let causes = (ACCEPTED + 1..).zip(Cause::ALL);
        let causes = String::from_iter(
            causes.map(|(code, cause)| format!(", {} = {code}u", cause.word().to_uppercase())),
        );
        let kernel = self
            .kernel
            .as_ref()
            .map_or(String::new(), |_| format!("#include \"{KERNEL}\""));
        format!(
            "#version 450
            #extension GL_GOOGLE_include_directive : require
            #extension GL_EXT_control_flow_attributes : require
            #define SPELLED_PRODUCTS {}
            const bool SHADOW = {shadow}, CULL_BACK = {cull_back}, STRICT = {strict};
            const bool FILTER = {filter}, WATCH_LOOPS = {watch_loops};
            const uint WORKGROUP_SIZE = {WORKGROUP_SIZE}u, RAYS = {rays_per_invocation}u, UNROLL = {unroll}u;
            const uint FIRST_PARTIAL_HIT = {CHUNK_RAYS}u, CEILING_STEP = {CEILING_STEP}u;
            const uint UNREACHED = {UNREACHED}u, ACCEPTED = {ACCEPTED}u{causes};
            #include \"contract.glsl\"
            #include \"arithmetic.glsl\"
            #include \"reduction.glsl\"
            {kernel}
            #include \"{main}\"
            ",
            u8::from(*strict)
        )
    }

    /// `watch_loops` adds the check for a driver that cuts long loops short.
    pub fn compile(&self, watch_loops: bool) -> Result<Vec<u32>> {
        let compiler = Compiler::acquire()
            .ok_or_else(|| Error::Failed("cannot start the GLSL compiler".into()))?;
        let source = ShaderSource::from(self.source(watch_loops));
        let mut includes = Includes(self.kernel.as_ref());
        let no_macros = None::<&[(&str, Option<&str>)]>;
        let mut module = ShaderInput::new(
            &source,
            ShaderStage::Compute,
            &CompilerOptions::default(),
            no_macros,
            Some(&mut includes),
        )
        .and_then(|input| compiler.create_shader(input)?.compile())
        .map_err(|error| self.explain(error))?;
        if self.strict {
            forbid_contraction(&mut module);
        }
        Ok(module)
    }

    fn explain(&self, error: GlslangError) -> Error {
        let log = match error {
            GlslangError::PreprocessError(log)
            | GlslangError::ParseError(log)
            | GlslangError::LinkError(log) => log.log,
            other => other.to_string(),
        };
        let Some(path) = self.kernel.as_ref().and_then(Kernel::path) else {
            return Error::Failed(format!("cannot compile {}: {log}", self.main));
        };
        let errors = log.lines().filter_map(|line| line.strip_prefix("ERROR: "));
        let errors = errors.filter(|line| {
            !line.contains("compilation terminated") && !line.contains("compilation errors")
        });
        let describe = |line: &str| match line.strip_prefix(USER_FILE) {
            Some(rest) => format!("{}{}", path.display(), rest.trim_end()),
            None if line.contains("'intersect' : no matching") => format!(
                "{}: it must define `bool intersect(Ray ray, vec3 a, vec3 b, vec3 c, out float t, \
                 out float u, out float v)`; `raygauge template` prints an example",
                path.display()
            ),
            None => format!(
                "{}: a brace is unclosed, or a name is one that the loops use: {}",
                path.display(),
                line.trim_end()
            ),
        };
        Error::Input(Vec::from_iter(errors.take(5).map(describe)).join("\n"))
    }
}

struct Includes<'a>(Option<&'a Kernel>);

impl IncludeHandler for Includes<'_> {
    fn include(
        &mut self,
        _: IncludeType,
        name: &str,
        _: &str,
        depth: usize,
    ) -> Option<IncludeResult> {
        let file = |name| FILES.iter().find(|file| file.0 == name).map(|file| file.1);
        let text = match (name, self.0.map(|kernel| &kernel.0)) {
            (KERNEL, Some(Source::BuiltIn(kernel))) => kernel.glsl,
            (KERNEL, Some(Source::User(_))) if depth <= 1 => file("kernels/user.glsl")?,
            (USER_FILE, Some(Source::User(user))) if depth <= 2 => &user.glsl,
            _ => file(name)?,
        };
        // Users' editors want a #version line, but only the joined shader may have one.
        let lines = text.lines().map(|line| {
            if line.starts_with("#version") {
                ""
            } else {
                line
            }
        });
        Some(IncludeResult {
            name: name.into(),
            data: lines.flat_map(|line| [line, "\n"]).collect(),
        })
    }
}

/// Compiles a user's kernel into each loop, so that its errors come before any work.
pub fn check_kernel(kernel: &Kernel) -> Result<()> {
    let settings = Settings {
        kernel: kernel.clone(),
        ..Settings::default()
    };
    let loops = [
        "loops/simple.comp",
        "loops/tuned.comp",
        "loops/screened.comp",
        "probes/diagnose.comp",
    ];
    loops.into_iter().try_for_each(|main| {
        Program::with_kernel(main, &settings)
            .compile(true)
            .map(drop)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vulkan::spirv::instructions;

    #[test]
    fn only_the_f64_kernel_asks_for_f64() {
        const OP_CAPABILITY: u32 = 17;
        const FLOAT64: &[u32] = &[10];
        for kernel in Kernel::built_in() {
            let settings = Settings {
                kernel,
                arithmetic: Arithmetic::Strict,
                ..Settings::default()
            };
            let module = Program::with_kernel("loops/tuned.comp", &settings)
                .compile(false)
                .unwrap();
            let asks = instructions(&module)
                .any(|(_, op, operands)| (op, operands) == (OP_CAPABILITY, FLOAT64));
            assert_eq!(asks, settings.kernel.to_string() == "lesson-f64");
        }
    }

    #[test]
    fn strict_leaves_no_product_free_to_fuse() {
        let count = |arithmetic, wanted: fn(u32, &[u32]) -> bool| {
            let settings = Settings {
                arithmetic,
                ..Settings::default()
            };
            let module = Program::with_kernel("loops/simple.comp", &settings)
                .compile(false)
                .unwrap();
            instructions(&module)
                .filter(|&(_, op, operands)| wanted(op, operands))
                .count()
        };
        let is_mark = |op, operands: &[u32]| op == 71 && operands[1] == 42;
        let is_dot = |op, _: &[u32]| op == 148;
        let sums_and_products = count(Arithmetic::Strict, |op, _| [129, 131, 133].contains(&op));
        assert!(count(Arithmetic::Strict, is_mark) >= sums_and_products && sums_and_products > 20);
        assert_eq!(
            (
                count(Arithmetic::Strict, is_dot),
                count(Arithmetic::Native, is_mark)
            ),
            (0, 0)
        );
    }
}
