//! A student's GLSL as a fragment shader of WebGL 2, whose language is stricter than Vulkan's.

use lazy_regex::{Captures, regex, regex_is_match};

use crate::base::declarations::Declarations;
use crate::base::shader::shader;
use crate::course::glsl::{OUR_SOURCE, Surroundings, prepared};
use crate::course::submission::{Form, NoAnswer, Trouble};

/// The text as it is, and then with the conversions spelt out that Vulkan's GLSL makes by itself.
pub fn shaders(form: Form, source: &str) -> Result<Vec<String>, NoAnswer> {
    let text = prepared(source);
    if form == Form::Shader || regex_is_match!(r"\b(buffer|uniform)\b|#\s*include\b", &text) {
        return Err(Trouble::NotMarked.because("The workbench takes `intersectTriangle` alone, with no buffers and no includes. `raygauge grade --battery course --kernel FILE` marks a whole shader."));
    }
    let text = regex!(r"(?m)^[ \t]*#[ \t]*(version|extension|pragma)\b.*").replace_all(&text, "");
    let Surroundings { before, after } = Surroundings::new(
        form,
        &Declarations::of([&*text]),
        shader!("course/answer.frag").text,
        "",
    )?;
    let whole = |text: &str| {
        format!(
            "#version 300 es\nprecision highp float;\nprecision highp int;\n{before}{text}{after}"
        )
    };
    Ok(vec![whole(&text), whole(&relaxed(&text))])
}

/// Whether Vulkan's GLSL might take what this log refuses first. Any compiler refuses a name that is not declared, or broken syntax.
pub fn may_be_too_strict(log: &str) -> bool {
    let first = log
        .lines()
        .find(|line| line.starts_with("ERROR"))
        .unwrap_or_default();
    let is_broken = regex_is_match!(
        r"undeclared identifier|syntax error|no such field|redefinition",
        first
    );
    !first.contains(&format!(" {OUR_SOURCE}:")) && (!is_broken || first.contains("'{'"))
}

/// Whole numbers become floats, but not where they count, index or divide each other. A float that is put where an
/// integer is needed does not compile, so this cannot change an answer. A local `const` may be any value, too.
fn relaxed(text: &str) -> String {
    let mut depth = 0usize;
    let tokens = regex!(
        r"(?x)
        \#\s*(?:if|elif|line)\b.*               # these four stay as they are
        | \bfor\s*\(\s*u?int\b[^;]*;[^;]*;[^)]*
        | \b(?:const\s+)?u?int\b[^;(){]*
        | \[[^\]]*\]
        | (?:\d[\d.]*|\.\d+)[eE][+-]?\d+        # an exponent is no number of its own
        | \d+(?:\s*/\s*\d+)+\b[\w.]*
        | [\w.]+ | [{}]"
    );
    let convert = |found: &Captures| {
        match &found[0] {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            "const" if depth > 0 => return String::new(),
            digits if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                return format!("{digits}.0");
            }
            _ => {}
        }
        found[0].to_owned()
    };
    tokens.replace_all(text, convert).into()
}
