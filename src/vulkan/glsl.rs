//! Compiles GLSL to SPIR-V at run time, with includes that come from inside the program.

use glslang::error::GlslangError;
use glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use glslang::{
    Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target,
    VulkanVersion,
};

use crate::base::Error;
use crate::base::shader::{ShaderFile, shader};

/// Goes before a name of ours that a user's file has too. A block is still bound by its bare name.
pub const HIDING_PREFIX: &str = "raygauge_own_";

pub const ARITHMETIC: ShaderFile = shader!("arithmetic.glsl");
pub const MATRIX_TYPES: ShaderFile = shader!("matrices.glsl");

/// What the compiler said when it gave up.
#[derive(Debug)]
pub struct CompilerLog(pub String);

impl CompilerLog {
    /// For a shader of ours, which should never fail to compile.
    pub fn into_error(self, main: ShaderFile) -> Error {
        Error::Failed(format!("cannot compile {}: {}", main.name, self.0))
    }
}

/// Finds a file by its name and by how deeply it is included, counting from 1.
pub type FindInclude<'a> = &'a dyn Fn(&str, usize) -> Option<&'a str>;

/// A shader of ours that includes nothing but these files.
pub fn compile_with(
    prelude: &str,
    main: ShaderFile,
    files: &[ShaderFile],
) -> Result<Vec<u32>, Error> {
    let find = |name: &str, _| Some(files.iter().find(|file| file.name == name)?.text);
    compile(prelude, main, &find).map_err(|log| log.into_error(main))
}

/// The shader of `prelude` and then `main`, whose name tells its stage. Those of a ray-tracing
/// pipeline need newer GLSL and SPIR-V, and so does a `main` that includes [`MATRIX_TYPES`].
pub fn compile<'a>(
    prelude: &str,
    main: ShaderFile<'a>,
    find: FindInclude<'a>,
) -> Result<Vec<u32>, CompilerLog> {
    let stage = match main.name.rsplit('.').next() {
        Some("rgen") => ShaderStage::RayGeneration,
        Some("rmiss") => ShaderStage::Miss,
        Some("rahit") => ShaderStage::AnyHit,
        Some("rchit") => ShaderStage::ClosestHit,
        _ => ShaderStage::Compute,
    };
    let mut options = CompilerOptions::default();
    let mut version = 450;
    if !matches!(stage, ShaderStage::Compute) {
        version = 460;
        options.target = Target::Vulkan {
            version: VulkanVersion::Vulkan1_2,
            spirv_version: SpirvVersion::SPIRV1_4,
        };
    } else if main
        .text
        .contains(&format!("#include \"{}\"", MATRIX_TYPES.name))
    {
        options.target = Target::Vulkan {
            version: VulkanVersion::Vulkan1_1,
            spirv_version: SpirvVersion::SPIRV1_3,
        };
    }
    let compiler = Compiler::acquire()
        .ok_or_else(|| CompilerLog("ERROR: the GLSL compiler did not start".into()))?;
    let source = ShaderSource::from(format!(
        "#version {version}
        #extension GL_GOOGLE_include_directive : require
        #extension GL_EXT_control_flow_attributes : require
        {prelude}
        #include \"{}\"
        ",
        main.name
    ));
    let mut includes = Includes { main, find };
    let no_macros = None::<&[(&str, Option<&str>)]>;
    ShaderInput::new(&source, stage, &options, no_macros, Some(&mut includes))
        .and_then(|input| compiler.create_shader(input)?.compile())
        .map_err(|error| match error {
            GlslangError::PreprocessError(log)
            | GlslangError::ParseError(log)
            | GlslangError::LinkError(log) => CompilerLog(log.log),
            other => CompilerLog(other.to_string()),
        })
}

struct Includes<'a> {
    main: ShaderFile<'a>,
    find: FindInclude<'a>,
}

impl IncludeHandler for Includes<'_> {
    fn include(
        &mut self,
        _: IncludeType,
        name: &str,
        _: &str,
        depth: usize,
    ) -> Option<IncludeResult> {
        let text = if name == self.main.name && depth <= 1 {
            self.main.text
        } else {
            (self.find)(name, depth)?
        };
        #[cfg(test)]
        let text = &super::tests::with_planted_fault(text);
        // Users' editors want a #version line, but only the joined shader may have one.
        let lines = text.lines().map(|line| {
            if line.trim_start().starts_with("#version") {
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
