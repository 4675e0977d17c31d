//! The command of an outside program, with placeholders for what raygauge hands it.

use std::path::{Path, PathBuf};

use lazy_regex::regex_is_match;

use crate::base::error::{invalid, nearest_word};
use crate::base::words::vocabulary;
use crate::base::{Error, Result};
use crate::devices::driver::DRIVER;
use crate::devices::named::EXHAUSTIVE;
use crate::tracer::cpu_tree::CPU_TREE;

vocabulary! {
    /// Something that stands in braces in a command.
    Placeholder as "placeholder" {
        /// An OBJ file to read.
        Scene = "scene",
        /// A ray file to read.
        Rays = "rays",
        /// A hits file to write.
        Hits = "hits",
        /// An array to read: f32, n × 3.
        VertexArray = "vertices.npy",
        /// An array to read: u32, n × 3.
        FaceArray = "faces.npy",
        /// An array to read: f64, n × 14. The scene's files then hold each mesh once.
        InstanceArray = "instances.npy",
        /// A file of spheres to read.
        Spheres = "spheres",
        /// An array to read: f32, n × 4.
        SphereArray = "spheres.npy",
        /// An array to read: f32, n × 8.
        RayArray = "rays.npy",
        /// An array to write: f64, with 1 to 5 columns.
        HitArray = "hits.npy",
        /// `closest`, `shadow` or `crossings`.
        Query = "query",
        /// `none` or `back`.
        Cull = "cull",
        /// JSON to write.
        Times = "times",
    }
}

impl Placeholder {
    fn in_braces(self) -> String {
        format!("{{{self}}}")
    }
}

const SUBMISSION: &str = "{file}";

#[derive(Debug, Clone, PartialEq)]
pub struct OutsideCommand {
    pub name: String,
    /// As it was typed.
    pub line: String,
    pub program: String,
    arguments: Vec<String>,
    /// What `{file}` stands for.
    submission: Option<String>,
}

impl OutsideCommand {
    pub fn parse(name: &str, line: &str) -> Result<Self> {
        check_name(name)?;
        let words = shlex::split(line)
            .ok_or_else(|| invalid!("the command of `{name}` has a quote that is not closed"))?;
        let Some((program, arguments)) = words.split_first() else {
            return Err(invalid!("`{name}=` needs a program after it"));
        };
        let command = Self {
            name: name.into(),
            line: line.trim().into(),
            program: program.clone(),
            arguments: arguments.into(),
            submission: None,
        };
        command
            .check_placeholders()
            .map_err(|cause| invalid!("the command of `{name}` {cause}"))?;
        Ok(command)
    }

    fn check_placeholders(&self) -> Result<()> {
        use Placeholder::{HitArray, Hits, RayArray, Rays};
        const SHELL_SIGNS: [&str; 7] = [">", ">>", "<", "|", "&&", "||", "2>&1"];
        let known = || {
            Placeholder::ALL
                .iter()
                .map(|placeholder| placeholder.word())
        };
        for argument in &self.arguments {
            if SHELL_SIGNS.contains(&argument.as_str()) {
                return Err(invalid!(
                    "has `{argument}`, but it is started without a shell; wrap it in sh -c \"…\" or a script"
                ));
            }
            // Other braces may be the program's own, as in a script that is given inline.
            let value = argument.rsplit('=').next().unwrap_or_default();
            if let Some(word) = value
                .strip_prefix('{')
                .and_then(|rest| rest.strip_suffix('}'))
                && let Some(meant) = nearest_word(word, known()).filter(|&meant| meant != word)
            {
                return Err(invalid!("has {{{word}}}; did you mean {{{meant}}}?"));
            }
        }
        let lack = if !self.takes_triangles() && !self.takes_spheres() {
            "needs {scene}, or {vertices.npy} and {faces.npy}, to read the triangles from, or else {spheres}"
        } else if !self.has(Rays) && !self.has(RayArray) {
            "needs {rays} or {rays.npy} to read the rays from"
        } else if self.has(Hits) == self.has(HitArray) {
            "needs either {hits} or {hits.npy} to write its answers to"
        } else {
            return Ok(());
        };
        Err(invalid!("{lack}; put the whole command in quotes"))
    }

    /// For `mark`: a command that names each submission as `{file}`. It may have a name, but needs none.
    pub fn of_class(text: &str) -> Result<Self> {
        let named = text
            .split_once('=')
            .filter(|(name, _)| check_name(name.trim()).is_ok());
        let (name, line) = named.unwrap_or(("homework", text));
        let command = Self::parse(name.trim(), line)?;
        let words = || command.arguments.iter().chain([&command.program]);
        if !line.contains(SUBMISSION) {
            return Err(invalid!(
                "the command needs {SUBMISSION}, which stands for each submission"
            ));
        }
        // Inside a script, a file's name would be run as code.
        if words().any(|word| {
            word.contains(SUBMISSION) && !regex_is_match!(r"^([\w-]+=)?\{file\}[\w./-]*$", word)
        }) {
            return Err(invalid!(
                "{SUBMISSION} must be an argument of its own, since students choose their files' names; hand it to a script as in sh -c 'cc \"$0\" …' {SUBMISSION}"
            ));
        }
        if !command.program.contains(SUBMISSION) {
            command.executable()?;
        }
        Ok(command)
    }

    /// The path is made absolute, so that no name can pass for an option.
    pub fn for_file(&self, path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|cause| Error::in_file(path, cause))?;
        let path = path.display().to_string();
        Ok(Self {
            program: self.program.replace(SUBMISSION, &path),
            submission: Some(path),
            ..self.clone()
        })
    }

    pub fn executable(&self) -> Result<PathBuf> {
        let Self { name, program, .. } = self;
        which::which(program).map_err(|_| {
            invalid!(
                "the tracer `{name}` needs the program `{program}`, which was not found or is not \
                 executable; one in this folder is written ./NAME"
            )
        })
    }

    pub fn takes_triangles(&self) -> bool {
        self.has(Placeholder::Scene)
            || (self.has(Placeholder::VertexArray) && self.has(Placeholder::FaceArray))
    }

    pub fn takes_spheres(&self) -> bool {
        self.has(Placeholder::Spheres) || self.has(Placeholder::SphereArray)
    }

    pub fn has(&self, placeholder: Placeholder) -> bool {
        let wanted = placeholder.in_braces();
        self.arguments.iter().any(|word| word.contains(&wanted))
    }

    /// The arguments, with the `value` of each placeholder in its place.
    pub fn arguments(&self, value: impl Fn(Placeholder) -> String) -> Vec<String> {
        let fill = |word: &String| {
            let word = Placeholder::ALL.iter().fold(word.clone(), |word, &one| {
                word.replace(&one.in_braces(), &value(one))
            });
            // Last, since a file's name may have braces of its own.
            word.replace(SUBMISSION, self.submission.as_deref().unwrap_or(SUBMISSION))
        };
        self.arguments.iter().map(fill).collect()
    }

    /// The files that the arguments name, such as a script, alone or as in `--script=trace.py`.
    pub fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        let candidates = self.arguments.iter().flat_map(|word| {
            let value = word.split_once('=').map(|(_, value)| value);
            [Some(word.as_str()), value].into_iter().flatten()
        });
        candidates.map(PathBuf::from).filter(|path| path.is_file())
    }
}

pub fn check_name(name: &str) -> Result<()> {
    let is_allowed = |letter: char| letter.is_alphanumeric() || "-_.+".contains(letter);
    if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_allowed) {
        return Err(invalid!(
            "`{name}` cannot be a tracer's name; write NAME=PROGRAM, with a name of letters, digits, \
             - and _, and give --tracer once for each"
        ));
    }
    match [EXHAUSTIVE, DRIVER, CPU_TREE].contains(&name.to_lowercase().as_str()) {
        true => Err(invalid!(
            "`{name}` is a built-in tracer; give your program another name"
        )),
        false => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_filled_within_words_and_other_braces_stay() {
        let line = "awk '{print}' --in={scene},{rays} 'my {hits}'";
        let command = OutsideCommand::parse("mine", line).unwrap();
        assert_eq!(
            command.arguments(|placeholder| placeholder.word().to_uppercase()),
            ["{print}", "--in=SCENE,RAYS", "my HITS"]
        );
    }

    #[test]
    fn a_command_that_could_not_work_is_refused_with_its_cause() {
        for (name, line, cause) in [
            ("a", "", "needs a program"),
            ("a", "x '{scene}", "not closed"),
            ("a", "x {vertices.npy} {rays} {hits}", "{faces.npy}"),
            ("a", "x {scene} {hits}", "{rays} or {rays.npy}"),
            ("a", "x {scene} {rays}", "either {hits} or"),
            (
                "a",
                "x {scene} {rays} {hits} {hits.npy}",
                "either {hits} or",
            ),
            (
                "a",
                "x {scene} {rays} {hits} {time}",
                "did you mean {times}",
            ),
            ("a", "x {scene} {rays} > {hits}", "without a shell"),
            ("Driver", "x {scene} {rays} {hits}", "built-in"),
            ("cpu-tree", "x {scene} {rays} {hits}", "built-in"),
            ("driver,a", "x {scene} {rays} {hits}", "once for each"),
            ("..", "x {scene} {rays} {hits}", "cannot be a tracer's name"),
        ] {
            let refusal = OutsideCommand::parse(name, line).unwrap_err();
            assert!(refusal.to_string().contains(cause), "{refusal}");
        }
    }
}
