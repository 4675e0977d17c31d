//! Reads what a student has handed in, and nothing else.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::base::declarations::Declarations;
use crate::base::error::invalid;
use crate::base::words::{file_label, has_ending};
use crate::course::script::is_script;
use crate::course::submission::{Form, NoAnswer, Trouble, is_attempt};
use crate::devices::user_kernel::includes;
use crate::input::text::read_source;
use crate::tracer::kernels::UserRole;

/// With all that it includes.
const MOST_BYTES: u64 = 1 << 20;
const GLSL_ENDINGS: [&str; 4] = ["glsl", "comp", "frag", "vert"];
const MARKED_FUNCTIONS: [&str; 2] = ["intersectTriangle", "closestHit"];

/// JavaScript or GLSL.
#[derive(Clone, Serialize, Deserialize)]
pub struct HandedIn {
    pub form: Form,
    /// That of the file itself, and then those of the files that it includes.
    pub texts: Vec<String>,
    pub included: Vec<String>,
}

pub fn is_glsl(path: &Path) -> bool {
    has_ending(path, &GLSL_ENDINGS)
}

/// The size of a plain file. A link in a student's archive could lead to the solutions.
fn size_of_file(path: &Path) -> Result<u64> {
    match path.symlink_metadata() {
        Ok(found) if found.is_file() && found.len() <= MOST_BYTES => Ok(found.len()),
        Ok(found) if found.is_file() => Err(invalid!("it is longer than the limit of 1 MiB")),
        Ok(_) => Err(invalid!("it is a link or a device, and not a plain file")),
        Err(cause) => Err(invalid!("{cause}")),
    }
}

fn text_of(path: &Path) -> Result<String> {
    size_of_file(path).and_then(|_| read_source(path))
}

/// For a program's source. One that cannot be read shows no attempt.
pub fn holds_attempt(path: &Path) -> bool {
    text_of(path).is_ok_and(|text| is_attempt(&text))
}

fn defines(path: &Path, functions: &[&str]) -> bool {
    let own = Declarations::of([text_of(path).unwrap_or_default().as_str()]);
    functions
        .iter()
        .any(|&function| own.globals.contains(function))
}

/// The GLSL files of a class that define a marked function. Any other is no more than a student's helper.
pub struct Classmates(Vec<PathBuf>);

impl Classmates {
    pub fn among(paths: &[PathBuf]) -> Self {
        let submissions = paths
            .iter()
            .filter(|path| is_glsl(path) && defines(path, &MARKED_FUNCTIONS));
        Self(
            submissions
                .filter_map(|path| path.canonicalize().ok())
                .collect(),
        )
    }

    /// Whether the submission at `own` may include the file at `wanted`. It is refused before it is read, so that
    /// no message can show a part of it.
    fn check_include(&self, own: &Path, form: Form, wanted: &Path) -> Result<()> {
        let folder = own.parent().unwrap_or(own);
        let wanted = wanted
            .canonicalize()
            .ok()
            .filter(|path| path.starts_with(folder) && path.is_file());
        let wanted = wanted.ok_or_else(|| invalid!("that is no file in its own folder"))?;
        if self
            .0
            .iter()
            .any(|other| other != own && other.starts_with(folder))
        {
            return Err(invalid!(
                "its folder holds other submissions too. A student who includes a file needs a folder of their own"
            ));
        }
        // A whole shader may keep the test that it calls in a file beside it.
        let is_beside_shader = form == Form::Shader && wanted.parent() == Some(folder);
        match wanted != own && defines(&wanted, &MARKED_FUNCTIONS[is_beside_shader.into()..]) {
            true => Err(invalid!(
                "the function that is marked must be in the file that is handed in"
            )),
            false => Ok(()),
        }
    }

    pub fn read(&self, path: &Path) -> std::result::Result<HandedIn, NoAnswer> {
        if !is_script(path) && !is_glsl(path) {
            return Err(Trouble::NotMarked.because("Its name ends in none of .js, .glsl and .comp. A program in another language needs --tracer."));
        }
        let handed_in = self.read_known(path);
        handed_in
            .map_err(|cause| Trouble::Refused.because(format!("It was not run, because {cause}.")))
    }

    fn read_known(&self, path: &Path) -> Result<HandedIn> {
        let text = text_of(path)?;
        if is_script(path) {
            return Ok(HandedIn {
                form: Form::Script,
                texts: vec![text],
                included: Vec::new(),
            });
        }
        let form = Form::of_glsl(&text);
        let own = path.canonicalize().map_err(|cause| invalid!("{cause}"))?;
        let bytes = Cell::new(text.len() as u64);
        let takes = |wanted: &Path| {
            let size = self
                .check_include(&own, form, wanted)
                .and_then(|()| size_of_file(wanted));
            bytes.set(
                bytes.get()
                    + size.map_err(|cause| {
                        invalid!("it includes {}, but {cause}", file_label(wanted))
                    })?,
            );
            match bytes.get() <= MOST_BYTES {
                true => Ok(true),
                false => Err(invalid!(
                    "with its includes it is longer than the limit of 1 MiB"
                )),
            }
        };
        let files = includes::read(UserRole::Triangle, &own, &takes)?;
        Ok(HandedIn {
            form,
            included: files
                .iter()
                .skip(1)
                .map(|file| file_label(&file.path))
                .collect(),
            texts: files.into_iter().map(|file| file.text).collect(),
        })
    }
}

impl HandedIn {
    pub fn is_attempt(&self) -> bool {
        is_attempt(&self.texts[0])
    }
}
