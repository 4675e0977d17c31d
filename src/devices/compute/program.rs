//! Joins a loop or a probe to a kernel, and compiles them to SPIR-V.

use itertools::Itertools;

use super::layout::{Capacity, POISON, RAY_AND_HIT, WORKGROUP_SIZE};
use crate::base::shader::{ShaderFile, shader};
use crate::base::words::{Arithmetic, Cause, Cull, Query, Reducer};
use crate::base::{Error, Result};
use crate::devices::user_kernel::{BOX_SECTION, COURSE, SECTION};
use crate::tracer::boxes::{BoxSource, BoxTest, BoxTestName};
use crate::tracer::cpu::UNREACHED;
use crate::tracer::interface::Settings;
use crate::tracer::kernels::{EXACT_PARTS, Kernel, KernelSource, UserKernel, UserRole};
use crate::tracer::loops::{Loop, Traversal};
use crate::tracer::spheres::{SphereTest, USERS_SPHERE_WRAPPER};
use crate::vulkan::adapter::Adapter;
use crate::vulkan::features::FLOAT64;
use crate::vulkan::glsl;
use crate::vulkan::glsl::{ARITHMETIC, MATRIX_TYPES};
use crate::vulkan::matrices::MatrixShape;
use crate::vulkan::spirv::make_strict;

pub const MERGE: ShaderFile = shader!("loops/merge.comp");
pub const DIAGNOSE: ShaderFile = shader!("probes/diagnose.comp");
/// Stands in for the shader of `tuned` where a kernel has no pre-test.
const UNFILTERED: ShaderFile = shader!("loops/unfiltered.comp");
const USER_WRAPPER: ShaderFile = shader!("kernels/user.glsl");
const OFFERED: ShaderFile = shader!("kernels/offered.glsl");
const LEAF_BOX: ShaderFile = shader!("boxes/leaf.glsl");
const BUILT_IN_BOXES: ShaderFile = shader!("boxes/built_in.glsl");
const USER_BOX_WRAPPER: ShaderFile = shader!("boxes/user.glsl");

/// The files that other shaders include.
const INCLUDES: &[ShaderFile] = &[
    ARITHMETIC,
    MATRIX_TYPES,
    LEAF_BOX,
    OFFERED,
    RAY_AND_HIT,
    shader!("analytic.glsl"),
    shader!("contract.glsl"),
    shader!("kernels/edge_functions.glsl"),
    shader!("kernels/moller_trumbore.glsl"),
    shader!("loops/masks.glsl"),
    shader!("loops/resume.glsl"),
    shader!("loops/screen.glsl"),
    shader!("loops/survivors.glsl"),
    shader!("loops/tiles.glsl"),
    shader!("probes/question.glsl"),
    shader!("reduction.glsl"),
];

/// The names under which the chosen query, the kernel, its pre-test and the other tests are included.
const QUERY: &str = "query";
const KERNEL: &str = "kernel";
const PRETEST: &str = "pretest";
const BOX_TEST: &str = "box test";
const SPHERE_TEST: &str = "sphere test";

/// The shaders' code for a test that accepts. Causes follow it, in their order.
pub const ACCEPTED: u32 = 0;

pub fn cause_of(code: u32) -> Option<Cause> {
    Cause::OF_LOSS
        .get(code.checked_sub(ACCEPTED + 1)? as usize)
        .copied()
}

/// How the tiled loops are shaped for the work at hand. No choice changes a hit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TileShape {
    pub rays_per_invocation: u32,
    /// Triangles in one turn of the filter's loop: a power of two up to 16.
    pub unroll: u32,
    pub matrices: Option<MatrixShape>,
}

impl TileShape {
    pub const PLAIN: Self = Self {
        rays_per_invocation: 1,
        unroll: 1,
        matrices: None,
    };
}

/// Everything that makes one pipeline differ from another.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    pub main: ShaderFile<'static>,
    pub kernel: Option<Kernel>,
    pub box_test: BoxTest,
    pub sphere_test: SphereTest,
    pub query: Query,
    pub cull_back: bool,
    pub strict: bool,
    pub shape: TileShape,
    /// Whether it checks for a driver that cuts long loops short.
    pub watch_loops: bool,
}

impl Program {
    /// A shader that tests no triangles.
    pub fn plain(main: ShaderFile<'static>) -> Self {
        Self {
            main,
            kernel: None,
            box_test: BoxTest::default(),
            sphere_test: SphereTest::default(),
            query: Query::Closest,
            cull_back: false,
            strict: false,
            shape: TileShape::PLAIN,
            watch_loops: false,
        }
    }

    pub fn with_kernel(main: ShaderFile<'static>, settings: &Settings) -> Self {
        Self {
            kernel: Some(settings.kernel.clone()),
            box_test: settings.box_test.clone(),
            query: settings.query,
            cull_back: settings.cull == Cull::Back,
            strict: settings.arithmetic == Arithmetic::Strict,
            ..Self::plain(main)
        }
    }

    /// Spheres and planes have dispatches of their own, so their test never slows a kernel or meets its names.
    pub fn analytic(main: ShaderFile<'static>, settings: &Settings) -> Self {
        Self {
            kernel: Some(Kernel::default()),
            box_test: BoxTest::default(),
            sphere_test: settings.sphere_test_in_use(),
            ..Self::with_kernel(main, settings)
        }
    }

    pub fn of_loop(schedule: Loop, settings: &Settings) -> Self {
        let main = match settings.kernel.0 {
            KernelSource::BuiltIn(_) => schedule.description().shader,
            KernelSource::User(_) => host_of(schedule),
        };
        Self::with_kernel(main, settings)
    }

    /// For messages.
    pub fn name(&self) -> String {
        match &self.kernel {
            None => self.main.name.into(),
            _ if self.sphere_test.is_chosen() => format!("--sphere-test {}", self.sphere_test),
            Some(kernel) if self.box_test.is_none() => kernel.to_string(),
            Some(kernel) => format!("{kernel} --box-test {}", self.box_test),
        }
    }

    /// Whether any of its arithmetic is marked `precise`.
    pub fn is_precise(&self) -> bool {
        self.strict
            || self.kernel.as_ref().is_some_and(Kernel::uses_precise)
            || self.users().any(|user| user.uses_precise)
            || self.box_test.uses_precise()
    }

    /// Whether it has the screen, whose margin holds only for rounding to the nearest value.
    pub fn is_screened(&self) -> bool {
        let loops = [Loop::Screened, Loop::Matrix];
        loops
            .iter()
            .any(|one| one.description().shader == self.main)
    }

    /// Refuses a kernel that needs what the device lacks, or that cannot be asked to cull.
    pub fn check_needs(&self, adapter: &Adapter) -> Result<()> {
        match &self.kernel {
            Some(Kernel(KernelSource::BuiltIn(kernel))) if kernel.needs_f64 => {
                adapter.require(kernel.name.word(), &[&FLOAT64])
            }
            Some(kernel @ Kernel(KernelSource::User(user))) if self.cull_back && !user.can_cull => {
                Err(Error::Unsupported(format!(
                    "`{kernel}` does not read our CULL_BACK, so it cannot be asked for culling"
                )))
            }
            _ => Ok(()),
        }
    }

    /// A user's test of a triangle or of a sphere. No program has both.
    fn user_kernel(&self) -> Option<&UserKernel> {
        self.sphere_test
            .as_user()
            .or(self.kernel.as_ref()?.as_user())
    }

    /// The users' files in it, in their order.
    fn users(&self) -> impl Iterator<Item = &UserKernel> {
        self.box_test
            .as_user()
            .into_iter()
            .chain(self.user_kernel())
    }

    /// What stands before the kernel. With a built-in kernel and no box test, it is empty.
    fn before_kernel(&self) -> String {
        let mut text = String::new();
        // A box test's file may hold a triangle test too, which must still compile.
        let may_test_triangles = |user: &UserKernel| {
            user.role != UserRole::Box || user.defines.contains(&UserRole::Triangle)
        };
        if self.users().any(may_test_triangles) {
            text += &format!("#include \"{}\"\n", OFFERED.name);
        }
        if let Some(test) = self.box_test.as_built_in() {
            let [fused, robust] = [BoxTestName::Fused, BoxTestName::Robust].map(|it| test == it);
            text += &format!("const bool BOX_IS_FUSED = {fused}, BOX_IS_ROBUST = {robust};\n");
        }
        if !self.box_test.is_none() {
            text += &format!("#include \"{}\"\n", LEAF_BOX.name);
        }
        text
    }

    /// The constants and the includes that stand before the main file.
    fn prelude(&self, Capacity { rays }: Capacity) -> String {
        let Reducer {
            ends_early, counts, ..
        } = self.query.reducer();
        let Self {
            cull_back,
            strict,
            watch_loops,
            ..
        } = self;
        let TileShape {
            rays_per_invocation,
            unroll,
            matrices,
        } = self.shape;
        let causes = (ACCEPTED + 1..).zip(Cause::OF_LOSS);
        let causes = String::from_iter(
            causes.map(|(code, cause)| format!(", {} = {code}u", cause.word().to_uppercase())),
        );
        let matrices = matrices.map(MatrixShape::constants).unwrap_or_default();
        let kernel = match &self.kernel {
            Some(Kernel(KernelSource::BuiltIn(kernel))) => {
                format!("{}\n#include \"{KERNEL}\"", kernel.pretest.constants())
            }
            Some(_) => format!("#include \"{KERNEL}\""),
            // Only the merge needs this.
            None => format!("const uint POISON = {POISON}u;"),
        };
        format!(
            "#define SPELLED_PRODUCTS {}
            const bool ENDS_EARLY = {ends_early}, COUNTING = {counts}, CULL_BACK = {cull_back}, STRICT = {strict};
            const bool WATCH_LOOPS = {watch_loops};
            const uint WORKGROUP_SIZE = {WORKGROUP_SIZE}u, RAYS = {rays_per_invocation}u, UNROLL = {unroll}u;
            const uint FIRST_PARTIAL_HIT = {rays}u;
            const uint UNREACHED = {UNREACHED}u, ACCEPTED = {ACCEPTED}u{causes};
            #include \"contract.glsl\"
            #include \"arithmetic.glsl\"
            #include \"reduction.glsl\"
            {}{kernel}
            {matrices}",
            u8::from(*strict),
            self.before_kernel()
        )
    }

    /// The sections join a user's kernel and box test. The limits on `depth` stop a user's file from
    /// including one, or a wrapper around it, for ever.
    fn include<'a>(
        &'a self,
        name: &str,
        depth: usize,
        [section, box_section]: &'a [String; 2],
    ) -> Option<&'a str> {
        if let Some(text) = self.users().find_map(|user| user.include(name, depth)) {
            return Some(text);
        }
        let is_part = |file: &&ShaderFile| file.name.strip_prefix("exact/") == Some(name);
        let ours = INCLUDES
            .iter()
            .chain([&COURSE])
            .find(|file| file.name == name);
        match (name, self.kernel.as_ref().map(|kernel| &kernel.0)) {
            (QUERY, _) => Some(self.query.reducer().glsl.text),
            (BOX_TEST, _) if depth <= 2 => Some(match self.box_test.0 {
                BoxSource::User(_) => USER_BOX_WRAPPER.text,
                _ => BUILT_IN_BOXES.text,
            }),
            (SPHERE_TEST, _) if depth <= 3 => Some(self.sphere_test.glsl().text),
            (SECTION, _) if depth <= 4 && self.sphere_test.as_user().is_some() => Some(section),
            (BOX_SECTION, _) if depth <= 3 => Some(box_section),
            (KERNEL, Some(KernelSource::BuiltIn(kernel))) => Some(kernel.glsl),
            (PRETEST, Some(KernelSource::BuiltIn(kernel))) => Some(kernel.pretest.shader.text),
            (_, Some(KernelSource::BuiltIn(_))) => {
                Some(ours.or(EXACT_PARTS.iter().find(is_part))?.text)
            }
            (KERNEL, Some(KernelSource::User(_))) if depth <= 1 => Some(USER_WRAPPER.text),
            (SECTION, _) if depth <= 2 => Some(section),
            _ => ours.map(|file| file.text),
        }
    }

    pub fn compile(&self, capacity: Capacity, preserved_widths: &[u32]) -> Result<Vec<u32>> {
        let kernel = self.user_kernel();
        let renaming = kernel.map(UserKernel::renaming).unwrap_or_default();
        let section = |user: Option<&UserKernel>| {
            user.map_or(Ok(String::new()), |user| user.joining_code(&renaming))
        };
        let sections = [section(kernel)?, section(self.box_test.as_user())?];
        let prelude = renaming + &self.prelude(capacity);
        let find = |name: &str, depth| self.include(name, depth, &sections);
        let spirv = glsl::compile(&prelude, self.main, &find).map_err(|log| {
            let blamed = self.users().find(|user| user.is_blamed_in(&log));
            match blamed.or(self.users().last()) {
                Some(user) => user.explain(&log),
                None => log.into_error(self.main),
            }
        })?;
        self.users()
            .try_for_each(|user| user.check_resources(&spirv))?;
        if self.strict {
            make_strict(&spirv, preserved_widths)
        } else {
            Ok(spirv)
        }
    }
}

/// The main file of a loop, for a user's kernel.
fn host_of(schedule: Loop) -> ShaderFile<'static> {
    let description = schedule.description();
    match description.on_vulkan {
        Traversal::PretestedTiles => UNFILTERED,
        _ => description.shader,
    }
}

/// Every shader that a user's file is compiled into, with all its optional parts.
fn hosts(settings: &Settings) -> impl Iterator<Item = Program> {
    let loops = Loop::ALL
        .iter()
        .map(|&schedule| Program::of_loop(schedule, settings).main);
    loops
        .chain([DIAGNOSE, UNFILTERED])
        .unique_by(|main| main.name)
        .map(|main| Program {
            box_test: match settings.box_test.is_none() {
                true => BoxTest(BoxSource::BuiltIn(BoxTestName::Robust)),
                false => settings.box_test.clone(),
            },
            watch_loops: true,
            shape: TileShape {
                matrices: Some(MatrixShape::COMMON),
                ..TileShape::PLAIN
            },
            ..Program::with_kernel(main, settings)
        })
}

/// All our GLSL that may stand beside a user's kernel.
pub fn sources_around_kernel() -> Vec<String> {
    let settings = Settings::default();
    // A user's kernel has no pre-test, and so never stands in the shader of `tuned`.
    let hosts = hosts(&settings).filter(|host| host.main != Loop::Tuned.description().shader);
    let own = hosts.flat_map(|host| [host.main.text.into(), host.prelude(Capacity::FULL)]);
    let usual_spheres = SphereTest::default().glsl();
    let shared = INCLUDES.iter().chain([
        &USER_WRAPPER,
        &BUILT_IN_BOXES,
        &USERS_SPHERE_WRAPPER,
        &usual_spheres,
    ]);
    let queries = Query::ALL.iter().map(|query| query.reducer().glsl);
    own.chain(shared.copied().chain(queries).map(|file| file.text.into()))
        .collect()
}

/// Compiles the sphere test if one is chosen, and else the kernel and the box test, into each of their shaders.
pub fn check_glsl(settings: &Settings) -> Result<()> {
    let compile = |host: Program| host.compile(Capacity::FULL, &[32]).map(drop);
    let analytic =
        [Loop::Simple.description().shader, DIAGNOSE].map(|main| Program::analytic(main, settings));
    match settings.sphere_test.is_chosen() {
        true => analytic.into_iter().try_for_each(compile),
        false => hosts(settings).try_for_each(compile),
    }
}

#[cfg(test)]
mod tests {
    use rspirv::dr::{Module, Operand};
    use rspirv::spirv::{Capability, Decoration, Op};

    use super::*;
    use crate::vulkan::spirv::{decorated, optional_capabilities, parse, without_names};

    fn compiled(schedule: Loop, kernel: Kernel, arithmetic: Arithmetic) -> Module {
        let settings = Settings {
            kernel,
            arithmetic,
            ..Settings::default()
        };
        parse(
            &Program::of_loop(schedule, &settings)
                .compile(Capacity::FULL, &[32])
                .unwrap(),
        )
        .unwrap()
    }

    #[test]
    fn only_the_f64_kernel_asks_for_f64() {
        for kernel in Kernel::built_in() {
            let module = compiled(Loop::Tuned, kernel.clone(), Arithmetic::Strict);
            let float64 = [Operand::Capability(Capability::Float64)];
            let asks = module
                .capabilities
                .iter()
                .any(|asked| asked.operands == float64);
            assert_eq!(asks, kernel.to_string() == "lesson-f64");
        }
    }

    #[test]
    fn strict_leaves_no_product_free_to_fuse() {
        let [strict, native] = [Arithmetic::Strict, Arithmetic::Native]
            .map(|arithmetic| compiled(Loop::Simple, Kernel::default(), arithmetic));
        let marked = |module| {
            Vec::from_iter(decorated(module, Decoration::NoContraction).map(|mark| mark.0))
        };
        let results_of = |opcodes: &[Op]| {
            let found = strict
                .all_inst_iter()
                .filter(|instruction| opcodes.contains(&instruction.class.opcode));
            Vec::from_iter(found.filter_map(|instruction| instruction.result_id))
        };
        let sums_and_products = results_of(&[Op::FAdd, Op::FSub, Op::FMul]);
        assert!(sums_and_products.len() > 20);
        assert!(
            sums_and_products
                .iter()
                .all(|result| marked(&strict).contains(result))
        );
        assert!(results_of(&[Op::Dot]).is_empty());
        assert!(marked(&native).is_empty());
    }

    #[test]
    fn strict_keeps_special_values_where_the_device_offers_it() {
        let asks = |strict, widths: &[u32]| {
            let program = Program {
                strict,
                ..Program::of_loop(Loop::Tuned, &Settings::default())
            };
            optional_capabilities(&program.compile(Capacity::FULL, widths).unwrap()).unwrap()
        };
        assert_eq!(
            asks(true, &[32, 64]),
            [Capability::SignedZeroInfNanPreserve]
        );
        assert!(asks(true, &[64]).is_empty() && asks(false, &[32]).is_empty());
    }

    #[test]
    fn a_driver_sees_none_of_our_names() {
        let program = Program::of_loop(Loop::Screened, &Settings::default());
        let named = program.compile(Capacity::FULL, &[]).unwrap();
        let says_divide =
            |spirv: &[u32]| String::from_utf8_lossy(bytemuck::cast_slice(spirv)).contains("divide");
        assert!(says_divide(&named) && !says_divide(&without_names(&named).unwrap()));
    }
}
