//! The names that GLSL declares at its top level. This reads tokens, and does not preprocess.

use std::collections::{BTreeMap, BTreeSet};

use lazy_regex::regex;

#[derive(Debug, Clone, Default)]
pub struct Declarations {
    /// Types, functions, variables, and blocks with their members.
    pub globals: BTreeSet<String>,
    pub macros: BTreeSet<String>,
    /// The fields of each struct.
    pub fields: BTreeMap<String, Vec<String>>,
    /// Every word outside comments, declared here or not.
    pub words: BTreeSet<String>,
}

impl Declarations {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a str>) -> Self {
        let mut found = Self::default();
        for file in files {
            let text = file.replace('\r', "").replace("\\\n", "");
            let text = regex!(r"//.*|/\*(?s:.*?)(\*/|$)").replace_all(&text, " ");
            let mut code = Vec::new();
            for line in text.lines() {
                let line = Vec::from_iter(
                    regex!(r"\w+|\S")
                        .find_iter(line)
                        .map(|token| token.as_str()),
                );
                found.words.extend(line.iter().map(|&word| word.into()));
                match line[..] {
                    ["#", "define", name, ..] => drop(found.macros.insert(name.into())),
                    ["#", ..] => {}
                    _ => code.extend(line),
                }
            }
            let globals = declared(&code, &mut found.fields);
            found.globals.extend(globals);
        }
        found
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_') && token != "layout"
}

/// The names that `code` declares outside its brackets. It notes the `fields` of each struct.
fn declared(code: &[&str], fields: &mut BTreeMap<String, Vec<String>>) -> Vec<String> {
    let mut names = Vec::new();
    let mut depth = 0usize;
    // The word before a name that an outermost brace follows, that name, and where its body begins.
    let mut opened = None;
    for (at, &token) in code.iter().enumerate() {
        let before = |steps: usize| at.checked_sub(steps).map_or("", |place| code[place]);
        match token {
            "(" | "[" => depth += 1,
            "{" => {
                if depth == 0 {
                    opened = Some((before(2), before(1), at + 1));
                }
                depth += 1;
            }
            ")" | "]" | "}" => {
                depth = depth.saturating_sub(1);
                match opened.take_if(|_| depth == 0) {
                    Some(("struct", name, start)) => {
                        fields.insert(name.into(), members(&code[start..at]));
                    }
                    Some(("buffer" | "uniform", _, start)) => {
                        names.extend(members(&code[start..at]))
                    }
                    _ => {}
                }
            }
            _ if depth == 0 && is_declared(code, at) => names.push(token.into()),
            _ => {}
        }
    }
    names
}

fn members(body: &[&str]) -> Vec<String> {
    let places = (0..body.len()).filter(|&at| is_declared(body, at));
    places.map(|at| body[at].into()).collect()
}

/// A name is declared where it follows a type or an earlier name of a list, and no other name follows.
fn is_declared(code: &[&str], at: usize) -> bool {
    let (Some(&before), Some(&after)) = (code[..at].last(), code.get(at + 1)) else {
        return false;
    };
    is_name(code[at])
        && (is_name(before) || ["]", "}", ","].contains(&before))
        && ["(", "=", ";", ",", "[", "{"].contains(&after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_top_level_counts() {
        let found = Declarations::of(["
            #define TINY \\
                float hidden;
            /* float old; // */ const float a = max(b, c), d[2] = {1, 2}; // float gone;
            struct Beam { vec3 origin, direction; /**/ float tMin; };
            layout(binding = 5) buffer Mesh { vec4 corners[]; } mesh;
            float[2] pair(float inner) { float local; struct Nested { int n; }; }
            Beam last;"]);
        let globals = Vec::from_iter(found.globals).join(" ");
        assert_eq!(globals, "Beam Mesh a corners d last mesh pair");
        assert_eq!(Vec::from_iter(found.macros), ["TINY"]);
        assert_eq!(found.fields["Beam"], ["origin", "direction", "tMin"]);
        assert!(found.words.contains("local") && !found.words.contains("gone"));
    }
}
