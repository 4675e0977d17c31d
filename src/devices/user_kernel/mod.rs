//! A test of a triangle, a box or a sphere from a user's GLSL file.

mod fit;
pub mod includes;

use std::path::Path;
use std::sync::LazyLock;

pub use self::fit::COURSE;
use self::fit::Signature;
use crate::base::declarations::Declarations;
use crate::base::words::is_path;

use crate::base::{Error, Result};
use crate::course::script::is_script;
use crate::devices::compute::{check_glsl, sources_around_kernel};
use crate::tracer::boxes::{BoxSource, BoxTest};
use crate::tracer::interface::Settings;
use crate::tracer::kernels::{Kernel, KernelSource, UserKernel, UserRole};
use crate::tracer::spheres::{SphereSource, SphereTest};
use crate::vulkan::glsl::{CompilerLog, HIDING_PREFIX};
use crate::vulkan::spirv::{Resource, resources};

/// The names under which `kernels/user.glsl` and `boxes/user.glsl` include the user's part.
pub const SECTION: &str = "user's section";
pub const BOX_SECTION: &str = "user's box section";
/// Goes before the names that a box test declares.
const BOX_PREFIX: &str = "raygauge_box_";
const CULL_BACK: &str = "CULL_BACK";
/// Those of the vertices and the triangles, whose layouts are documented.
const SHARED_BINDINGS: [u32; 2] = [5, 6];

static OURS: LazyLock<Declarations> =
    LazyLock::new(|| Declarations::of(sources_around_kernel().iter().map(String::as_str)));

impl UserKernel {
    /// A file that does not compile is read all the same. Its errors come when it is first used.
    pub fn read(role: UserRole, path: &Path) -> Result<Self> {
        if path
            .extension()
            .is_some_and(|extension| extension == "wgsl")
        {
            let route =
                "a kernel is GLSL; translate it with `naga FILE.wgsl FILE.comp --profile core450`";
            return Err(Error::in_file(path, route));
        }
        if is_script(path) {
            return Err(Error::in_file(
                path,
                "a kernel is GLSL; JavaScript is for `grade --battery course` and `mark`",
            ));
        }
        let files = includes::read(role, path, &|included| Ok(included.is_file()))?;
        let own = Declarations::of(files.iter().map(|file| file.text.as_str()));
        let reads_cull_back = own.words.contains(CULL_BACK) && !own.macros.contains(CULL_BACK);
        let defines = |signature: Signature| own.globals.contains(signature.function());
        let has_triangle_test = defines(Signature::Template) || defines(Signature::Course);
        let roles = [
            has_triangle_test.then_some(UserRole::Triangle),
            defines(Signature::Box).then_some(UserRole::Box),
            defines(Signature::Sphere).then_some(UserRole::Sphere),
        ];
        let fitted = |signature, declared: &Declarations| Self {
            role,
            defines: roles.into_iter().flatten().collect(),
            files: files.clone(),
            hidden: match role {
                UserRole::Triangle | UserRole::Sphere => fit::hidden(signature, declared, &OURS),
                UserRole::Box => fit::hidden_in_box_test(declared),
            },
            section: fit::section(signature, declared).map_err(|cause| cause.to_string()),
            uses_epsilon: own.words.contains("epsilon"),
            uses_precise: own.words.contains("precise"),
            can_cull: !declared.globals.contains(CULL_BACK)
                && (signature == Signature::Template || reads_cull_back),
        };
        if role == UserRole::Sphere {
            return Ok(fitted(Signature::Sphere, &own));
        }
        if role == UserRole::Box {
            let apart = fitted(Signature::Box, &own);
            // The file may overload one of our names, or declare one only under an #if.
            let mut shared = own.clone();
            (shared.globals)
                .retain(|name| !OURS.globals.contains(name) && !fit::may_be_field(name));
            shared.fields.remove("Ray");
            let candidates = [apart.clone(), fitted(Signature::Box, &shared)];
            return Ok(candidates.into_iter().find(Self::compiles).unwrap_or(apart));
        }
        let mut candidates = Vec::new();
        if defines(Signature::Template) || !defines(Signature::Course) {
            // A file that compiles beside all our names keeps them. It may overload one, or declare
            // one only under an #if.
            let only_macros = Declarations {
                macros: own.macros.clone(),
                ..Declarations::default()
            };
            candidates.push(fitted(Signature::Template, &only_macros));
            candidates.push(fitted(Signature::Template, &own));
        }
        let last = match defines(Signature::Course) {
            true => fitted(Signature::Course, &own),
            false => candidates.remove(1),
        };
        candidates.retain(|candidate| *candidate != last);
        let mut kernel = candidates.into_iter().find(Self::compiles).unwrap_or(last);

        // Only the compiler knows whether each `epsilon` is the file's own.
        let mut without_epsilon = kernel.clone();
        without_epsilon.hidden.insert("epsilon".into());
        kernel.uses_epsilon = kernel.uses_epsilon && !without_epsilon.compiles();
        Ok(kernel)
    }

    fn compiles(&self) -> bool {
        self.check().is_ok()
    }

    /// Compiles it into each loop, so that its errors come before any work.
    pub fn check(&self) -> Result<()> {
        let mut settings = Settings::default();
        match self.role {
            UserRole::Triangle => settings.kernel.0 = KernelSource::User(self.clone().into()),
            UserRole::Sphere => settings.sphere_test.0 = SphereSource::User(self.clone().into()),
            UserRole::Box => settings.box_test.0 = BoxSource::User(self.clone().into()),
        }
        check_glsl(&settings)
    }

    /// What must stand before all our code, for a triangle test.
    pub fn renaming(&self) -> String {
        fit::rename(&self.hidden, HIDING_PREFIX)
    }

    /// The text of [`SECTION`] or [`BOX_SECTION`]. After it, the `renaming` of our names holds again.
    pub fn joining_code(&self, renaming: &str) -> Result<String> {
        let section = self
            .section
            .as_ref()
            .map_err(|cause| Error::in_file(self.path(), cause))?;
        let forget = fit::forget(&self.hidden);
        Ok(match self.role {
            // In the user's file, none of our names is changed.
            UserRole::Triangle | UserRole::Sphere => format!("{forget}{section}{renaming}"),
            UserRole::Box => {
                let own = fit::rename(&self.hidden, BOX_PREFIX);
                format!("{forget}{own}{section}{forget}{renaming}")
            }
        })
    }

    /// Refuses a compiled shader in which the user's code reads something that nobody fills.
    pub fn check_resources(&self, spirv: &[u32]) -> Result<()> {
        let is_anothers = |name: &String| match self.role {
            UserRole::Triangle | UserRole::Sphere => {
                name.starts_with(HIDING_PREFIX)
                    || name.starts_with(BOX_PREFIX)
                    || (OURS.globals.contains(name) && !self.hidden.contains(name))
            }
            UserRole::Box => !name.starts_with(BOX_PREFIX),
        };
        let is_filled = |used: &Resource| {
            is_anothers(&used.name) || (used.is_storage && SHARED_BINDINGS.contains(&used.binding))
        };
        let mut used = resources(spirv)?.into_iter().filter(|one| one.is_used);
        match used.find(|used| !is_filled(used)) {
            Some(Resource { name, binding, .. }) => Err(Error::in_file(
                self.path(),
                format!(
                    "it reads `{}` at binding {binding}, which raygauge does not fill; make its values `const`",
                    name.trim_start_matches(BOX_PREFIX)
                ),
            )),
            None => Ok(()),
        }
    }

    /// One of its files, by the name under which a shader includes it.
    pub fn include(&self, name: &str, depth: usize) -> Option<&str> {
        let place = includes::place_of(self.role, name, depth)?;
        Some(&self.files.get(place)?.text)
    }

    /// Whether the compiler's errors lie in its files.
    pub fn is_blamed_in(&self, log: &CompilerLog) -> bool {
        log.0.contains(includes::key_prefix(self.role)) || log.0.contains(self.section_name())
    }

    fn section_name(&self) -> &'static str {
        match self.role {
            UserRole::Triangle | UserRole::Sphere => SECTION,
            UserRole::Box => BOX_SECTION,
        }
    }

    /// The compiler's errors, in the user's terms.
    pub fn explain(&self, log: &CompilerLog) -> Error {
        let errors = log
            .0
            .lines()
            .filter_map(|line| line.strip_prefix("ERROR: "));
        let errors = errors.filter(|line| {
            !line.contains("compilation terminated") && !line.contains("compilation errors")
        });
        let described = errors.take(5).map(|line| self.describe(line.trim_end()));
        let mut lines = Vec::from_iter(described);
        lines.dedup();
        Error::Input(lines.join("\n").replace(BOX_PREFIX, ""))
    }

    fn describe(&self, error: &str) -> String {
        let located = includes::after_key(self.role, error)
            .and_then(|(place, rest)| Some((self.files.get(place)?.path.display(), rest)));
        let path = self.path().display();
        match located {
            Some((path, rest)) => match rest.split_once("'#include' : Could not process") {
                Some((line, named)) => {
                    let name = named.rsplit(": ").next().unwrap_or_default();
                    match includes::after_key(self.role, name) {
                        Some(_) => format!(
                            "{path}{line}the files include each other without end; add #pragma once"
                        ),
                        None => format!("{path}{line}there is no file {name} beside it to include"),
                    }
                }
                None => format!("{path}{rest}"),
            },
            None if error.starts_with(self.section_name()) && !error.contains("syntax error") => {
                format!("{path}: {}", self.missing_function())
            }
            None if error.contains("push_constant") => {
                format!("{path}: a kernel cannot have push constants of its own; make them `const`")
            }
            None => format!("{path}: a brace or an #if is probably not closed: {error}"),
        }
    }

    fn missing_function(&self) -> String {
        match (self.role, &self.defines[..]) {
            (UserRole::Box, _) => format!("it must define `{}`", Signature::Box.in_full()),
            (UserRole::Sphere, _) => {
                format!("it must define `{}`", Signature::Sphere.in_full())
            }
            (_, [UserRole::Sphere]) => {
                "it defines a sphere test and no triangle test; give it to --sphere-test".into()
            }
            (_, [UserRole::Box]) => {
                "it defines a box test and no triangle test; give it to --box-test".into()
            }
            _ => format!(
                "it must define `{}`, or `{}`; `raygauge template` prints an example",
                Signature::Template.in_full(),
                Signature::Course.in_full(),
            ),
        }
    }
}

impl Kernel {
    /// Whether its GLSL marks any arithmetic as `precise`.
    pub(crate) fn uses_precise(&self) -> bool {
        match &self.0 {
            KernelSource::BuiltIn(kernel) => {
                Declarations::of([kernel.glsl]).words.contains("precise")
            }
            KernelSource::User(user) => user.uses_precise,
        }
    }

    /// A kernel's name, or a path relative to `folder`.
    pub(crate) fn parse(text: &str, folder: &Path) -> Result<Self> {
        match is_path(text) {
            true => Self::read(&folder.join(text)),
            false => Self::named(text),
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let user = UserKernel::read(UserRole::Triangle, path)?;
        Ok(Self(KernelSource::User(user.into())))
    }
}

impl BoxTest {
    /// A box test's name, or a path relative to `folder`.
    pub(crate) fn parse(text: &str, folder: &Path) -> Result<Self> {
        match is_path(text) {
            true => Self::read(&folder.join(text)),
            false => Self::named(text),
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let user = UserKernel::read(UserRole::Box, path)?;
        Ok(Self(BoxSource::User(user.into())))
    }
}

impl SphereTest {
    /// A sphere test's name, or a path relative to `folder`.
    pub(crate) fn parse(text: &str, folder: &Path) -> Result<Self> {
        match is_path(text) {
            true => Self::read(&folder.join(text)),
            false => Self::named(text),
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let user = UserKernel::read(UserRole::Sphere, path)?;
        Ok(Self(SphereSource::User(user.into())))
    }
}
