//! The GLSL that is built into the program. Here it is only text.

/// GLSL, with the name by which it is included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShaderFile<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// Builds a file of the folder `shaders` into the program.
macro_rules! shader {
    ($name:literal) => {
        $crate::base::shader::ShaderFile {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name)),
        }
    };
}

pub(crate) use shader;
