//! The source keeps the shape that docs/architecture.md describes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[cfg(test)]
fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// The layers, earliest first.
fn layers() -> Vec<String> {
    let declared = |line: &str| Some(line.strip_prefix("mod ")?.strip_suffix(';')?.to_owned());
    read("src/lib.rs").lines().filter_map(declared).collect()
}

/// Every Rust file below `folder`, by its path in the repository.
#[cfg(test)]
fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut found = Vec::new();
    for entry in entries.map(Result::unwrap) {
        let path = folder.join(entry.file_name());
        if entry.path().is_dir() {
            found.extend(files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push(path);
        }
    }
    found
}

fn lines_of_code(source: &str) -> impl Iterator<Item = &str> {
    source
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with("//"))
}

fn is_between_words(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

fn first_word(text: &str) -> &str {
    let end = text.find(is_between_words);
    &text[..end.unwrap_or(text.len())]
}

/// The lines of a module, `depth` modules below the crate's root, that reach beyond the `allowed`
/// layers. A path must name its layer, so the root's own re-exports are no way around this.
fn forbidden_imports<'a>(source: &'a str, depth: usize, allowed: &[String]) -> Vec<&'a str> {
    let to_root = "super::".repeat(depth);
    let is_forbidden = |line: &&str| {
        let mut paths = ["crate::", &to_root]
            .into_iter()
            .flat_map(|root| line.split(root).skip(1));
        paths.any(|path| !allowed.iter().any(|layer| layer == first_word(path)))
    };
    let product = source
        .split("#[cfg(test)]\nmod tests {")
        .next()
        .unwrap_or_default();
    lines_of_code(product).filter(is_forbidden).collect()
}

#[test]
fn each_layer_imports_only_earlier_ones() {
    let layers = layers();
    let mut checked = 0;
    for (place, layer) in layers.iter().enumerate() {
        for file in files(&Path::new("src").join(layer)) {
            let module = file.with_extension("");
            let modules = Vec::from_iter(module.iter().skip(1).filter(|&name| name != "mod"));
            // Tests may use any layer to make their inputs.
            if !modules.iter().any(|&name| name == "tests") {
                let source = read(&file).replace('\r', "");
                let found = forbidden_imports(&source, modules.len(), &layers[..=place]);
                assert!(found.is_empty(), "{}: {found:#?}", file.display());
                checked += 1;
            }
        }
    }
    assert!(checked > 100);
}

#[test]
fn a_later_layer_is_noticed_however_it_is_reached() {
    let allowed = ["base".to_owned(), "plan".to_owned()];
    for line in [
        "use crate::results::row::Row;",
        "let chart = crate::present::charts::check(&chart);",
        "use crate::{base::Error, present::charts};",
        "use crate::Row;",
        "use super::super::cli;",
    ] {
        assert_eq!(forbidden_imports(line, 2, &allowed), [line]);
    }
    let allowed_imports =
        "use crate::base::Error;\nuse super::axes::Axis;\n/// See [`crate::Row`].";
    assert!(forbidden_imports(allowed_imports, 2, &allowed).is_empty());
}

#[test]
fn all_code_is_in_a_layer_and_the_manual_lists_the_layers_in_order() {
    let layers = layers();
    for file in files("src".as_ref()) {
        let is_root = ["src/lib.rs", "src/main.rs"]
            .iter()
            .any(|root| file == Path::new(root));
        let is_in = |layer: &String| file.starts_with(Path::new("src").join(layer));
        assert!(is_root || layers.iter().any(is_in), "{}", file.display());
    }
    let manual = read("docs/architecture.md");
    let table = manual
        .lines()
        .skip_while(|line| !line.starts_with("| layer |"))
        .skip(2);
    let listed = table.map_while(|line| Some(first_word(line.strip_prefix("| `")?)));
    assert_eq!(Vec::from_iter(listed), layers);
}

#[test]
fn only_the_vulkan_layer_calls_vulkan_or_is_unsafe() {
    for file in files("src".as_ref())
        .iter()
        .filter(|file| !file.starts_with("src/vulkan"))
    {
        let source = read(file);
        let mut words = lines_of_code(&source).flat_map(|line| line.split(is_between_words));
        let forbidden = words.find(|word| ["ash", "gpu_allocator", "unsafe_code"].contains(word));
        assert_eq!(forbidden, None, "{}", file.display());
    }
}

/// The type that a line declares. Indented `type`s are associated types, whose names are a trait's.
fn declared_type(line: &str) -> Option<&str> {
    let words = Vec::from_iter(
        line.split_whitespace()
            .filter(|word| !word.starts_with("pub")),
    );
    let name = match words[..] {
        ["struct" | "enum" | "trait", name, ..] => name,
        ["type", name, ..] if !line.starts_with(' ') => name,
        // In `vocabulary!`.
        [name, "as", kind, ..] if kind.starts_with('"') => name,
        _ => return None,
    };
    Some(first_word(name)).filter(|name| !name.is_empty())
}

#[test]
fn no_two_types_share_a_name() {
    let mut places: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for file in files("src".as_ref()) {
        for name in read(&file).lines().filter_map(declared_type) {
            places.entry(name.into()).or_default().push(file.clone());
        }
    }
    assert!(
        ["Row", "Verdict", "Tracer", "Result"]
            .iter()
            .all(|&name| places.contains_key(name))
    );
    places.retain(|_, files| files.len() > 1);
    assert!(places.is_empty(), "{places:#?}");
}

/// The lines outside tests and comments, below `src` but not below `except`, that hold a `text`.
fn lines_with(texts: &[&str], except: &str) -> Vec<String> {
    let is_test = |file: &PathBuf| {
        file.with_extension("").iter().any(|name| {
            ["tests", "left_out", "made_up"]
                .iter()
                .any(|test| name == *test)
        })
    };
    let mut found = Vec::new();
    for file in files("src".as_ref())
        .iter()
        .filter(|file| !file.starts_with(except) && !is_test(file))
    {
        let source = read(file).replace('\r', "");
        let product = source
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap_or_default();
        let lines =
            lines_of_code(product).filter(|line| texts.iter().any(|text| line.contains(text)));
        found.extend(lines.map(|line| format!("{}: {line}", file.display())));
    }
    found
}

#[test]
fn only_the_command_line_prints() {
    let printing = [
        "io::stderr",
        "io::stdout",
        "print!",
        "println!",
        "dbg!",
        "indicatif",
    ];
    assert_eq!(lines_with(&printing, "src/cli"), [""; 0]);
    assert!(!lines_with(&printing, "src/base").is_empty());
}

/// A comparison would take a new query for one of the old ones, where a `match` does not compile.
#[test]
fn no_code_asks_which_query_it_has() {
    let comparisons = ["== Query::", "!= Query::", "is(Query::"];
    assert_eq!(lines_with(&comparisons, "none"), [""; 0]);
    assert!(!lines_with(&["Query::Shadow =>"], "none").is_empty());
}
