//! Reads a user's kernel file, and the files that it includes.

use std::path::{Path, PathBuf};

use lazy_regex::{Captures, regex, regex_captures};

use crate::base::Result;
use crate::base::declarations::line_ends;
use crate::input::text::read_source;
use crate::system::files::is_same_file;
use crate::tracer::kernels::{KernelFile, UserRole};

/// Stops a file that includes itself.
const DEEPEST_INCLUDE: usize = 32;

/// A shader may hold the files of a triangle test and those of a box test.
pub fn key_prefix(role: UserRole) -> &'static str {
    match role {
        UserRole::Triangle | UserRole::Sphere => "user's file ",
        UserRole::Box => "user's box file ",
    }
}

/// The name under which a shader includes the file at this place in the list.
pub fn key(role: UserRole, place: usize) -> String {
    format!("{}{place}", key_prefix(role))
}

/// The place that `text` begins with the [`key`] of, and the rest of it.
pub fn after_key(role: UserRole, text: &str) -> Option<(usize, &str)> {
    let rest = text.strip_prefix(key_prefix(role))?;
    let (digits, rest) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
    Some((digits.parse().ok()?, rest))
}

/// The place of the file that a shader includes by this `name`, unless that nests too deeply.
pub fn place_of(role: UserRole, name: &str, depth: usize) -> Option<usize> {
    let (place, _) = after_key(role, name)?;
    (depth <= DEEPEST_INCLUDE).then_some(place)
}

/// The file at `path` comes first. Each file is there once, however often it is included. One that `takes` declines is left
/// to the compiler, since its line may be switched off.
pub fn read(
    role: UserRole,
    path: &Path,
    takes: &dyn Fn(&Path) -> Result<bool>,
) -> Result<Vec<KernelFile>> {
    let mut paths = vec![path.to_owned()];
    let mut files = Vec::new();
    while let Some(path) = paths.get(files.len()).cloned() {
        let mut text = String::new();
        let mut is_once = false;
        for line in without_workgroup_size(read_source(&path)?).lines() {
            if regex!(r"^\s*#\s*pragma\s+once\s*(//|$)").is_match(line) {
                is_once = true;
            } else if let Some(included) = included_file(line, &path)
                && takes(&included.0)?
            {
                let known = paths.iter().position(|one| is_same_file(one, &included.0));
                let place = known.unwrap_or(paths.len());
                paths.extend(known.is_none().then_some(included.0));
                text += &format!("#include \"{}\"{}", key(role, place), included.1);
            } else {
                text += line;
            }
            text.push('\n');
        }
        if is_once {
            let guard = format!("RAYGAUGE_ONCE_{}", files.len());
            text = format!("#ifndef {guard}\n#define {guard}\n#line 1\n{text}#endif\n");
        }
        files.push(KernelFile { path, text });
    }
    Ok(files)
}

/// The size of a workgroup is the loop's to choose, even if the file is a whole shader.
fn without_workgroup_size(text: String) -> String {
    let blank = |statement: &Captures| line_ends(&statement[0]);
    regex!(r"layout\s*\(\s*local_size_[^;]*\)\s*in\s*;")
        .replace_all(&text, blank)
        .into()
}

/// The file that this line includes, and what follows its name.
fn included_file<'a>(line: &'a str, includer: &Path) -> Option<(PathBuf, &'a str)> {
    let (_, name, rest) = regex_captures!(r#"^\s*#\s*include\s*["<]([^">]*)[">](.*)"#, line)?;
    let path = includer.parent()?.join(name.replace('\\', "/"));
    Some((path, rest))
}
