//! Reads a user's kernel file, and the files that it includes.

use std::path::{Path, PathBuf};

use crate::base::Result;
use crate::base::files::is_same_file;
use crate::input::text::read_source;

const KEY: &str = "user's file ";

#[derive(Debug, Clone, PartialEq)]
pub struct KernelFile {
    pub path: PathBuf,
    /// Line for line the file, with each `#include` naming its file by [`key`].
    pub text: String,
}

/// The name under which a shader includes the file at this place in the list.
pub fn key(place: usize) -> String {
    format!("{KEY}{place}")
}

/// The place that `text` begins with the [`key`] of, and the rest of it.
pub fn after_key(text: &str) -> Option<(usize, &str)> {
    let rest = text.strip_prefix(KEY)?;
    let (digits, rest) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
    Some((digits.parse().ok()?, rest))
}

/// The file at `path` comes first. Each file is there once, however often it is included.
pub fn read(path: &Path) -> Result<Vec<KernelFile>> {
    let mut paths = vec![path.to_owned()];
    let mut files = Vec::new();
    while let Some(path) = paths.get(files.len()).cloned() {
        let mut text = String::new();
        let mut is_once = false;
        for line in without_workgroup_size(read_source(&path)?).lines() {
            let code = line.split("//").next().unwrap_or_default();
            if squeezed(code) == "#pragmaonce" {
                is_once = true;
            } else if let Some(included) = included_file(line, &path) {
                let known = paths.iter().position(|one| is_same_file(one, &included.0));
                let place = known.unwrap_or(paths.len());
                paths.extend(known.is_none().then_some(included.0));
                text += &format!("#include \"{}\"{}", key(place), included.1);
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

fn squeezed(code: &str) -> String {
    code.split_whitespace().collect()
}

/// The size of a workgroup is the loop's to choose, even if the file is a whole shader.
fn without_workgroup_size(text: String) -> String {
    let statements = text.match_indices("layout");
    let statements = statements.filter_map(|(start, _)| text[start..].split_inclusive(';').next());
    let sets_size = |code: &&str| {
        squeezed(code).starts_with("layout(local_size_") && squeezed(code).ends_with(")in;")
    };
    statements
        .filter(sets_size)
        .fold(text.clone(), |text, statement| {
            text.replace(statement, &statement.replace(|letter| letter != '\n', ""))
        })
}

/// The file that this line includes, and what follows its name. One that is not there is left to the
/// compiler, since the line may be switched off.
fn included_file<'a>(line: &'a str, includer: &Path) -> Option<(PathBuf, &'a str)> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start();
    let quoted = directive.strip_prefix("include")?.trim_start();
    let (name, rest) = quoted.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
    let path = includer.parent()?.join(name.replace('\\', "/"));
    path.is_file().then_some((path, rest))
}
