//! The one description of each axis. Its flag, its experiment key, its column, its place in tables
//! and charts, and what `compare` and `explain --from` do with it all follow from its entry.
//!
//! An entry begins with the axis's variant of `Axis`, its constant among the columns, its field in
//! `Configuration` and in `Row`, and its name for users. Its comment documents the field of `Row`.
//!
//! | part | is |
//! | --- | --- |
//! | `value` | The type of one value, and the default |
//! | `parse` | Turns one item of a list into values. Paths are relative to the folder |
//! | `cell` | The kind and the type of its column, and what a row of these values holds there |
//! | `if_absent` | What a folder without that column means, given the rest of its row |
//! | `description` | Everything else. See [`AxisDescription`](super::axis::AxisDescription) |
//!
//! `if_absent` must say how releases before the axis behaved, so it stays as it is even if the
//! default changes. Where no value can be assumed, it gives an empty cell, or 0 for the two
//! counts, which every released folder has.
//!
//! After adding an entry, use its value: hand it on in `configuration.rs`, and apply it where rays
//! or scenes are made, and in `Film` for the pixels of `render`. A command that has no use for it
//! says so in its `never_uses`. If other axes can leave it idle, give it a need from `needs.rs`.
//! The tests then ask for its flag in docs/commands.md, and its column in docs/formats.md.

/// Hands the table, and then anything more, to the macro `$declare`. The order is that of the
/// columns in `results.csv`. Names in `value`, `parse` and `description` are looked up in
/// `axes.rs`.
macro_rules! axis_table {
    ($declare:ident $($more:tt)*) => {
        $declare! { axes {
            /// A generated scene's name, or a mesh file's.
            Scene, SCENE, scene = "scene" {
                value: SceneSource = SceneSource::Generated(SceneKind::Icosphere),
                parse: |text, folder| one(SceneSource::parse(text, folder)),
                cell: Name(Word<SceneKind>) = |values| values.scene.label().into(),
                if_absent: |_| Default::default(),
                description: AxisDescription {
                    help: "{names}, a mesh file, or a CSV file of spheres",
                    placeholder: "SCENE",
                    level: Level::Scene,
                    nesting: 10,
                    needs: &[],
                    label: "scene",
                    phrase: Phrase::Alone,
                    mention: 20,
                    default_goes_unsaid: false,
                    changes_sample: true,
                },
            }

            /// The triangles really traced, or the spheres of a scene that has only those.
            Triangles, TRIANGLES, triangles = "triangles" {
                value: u64 = 1280,
                parse: |text, _| counts(text, MAX_TRIANGLES),
                cell: Count(u64) = |values| values.triangles,
                if_absent: |_| 0,
                description: AxisDescription {
                    help: "Size of a generated scene, such as 64k",
                    placeholder: "COUNT",
                    level: Level::Scene,
                    nesting: 20,
                    needs: &[GENERATED_SCENE],
                    label: "triangles",
                    phrase: Phrase::Counted("triangle"),
                    mention: 130,
                    default_goes_unsaid: false,
                    changes_sample: true,
                },
            }

            /// A ray set's name, or a ray file's.
            Rays, RAYS, rays = "rays" {
                value: RaySource = RaySource::Generated(RaySet::Random),
                parse: |text, folder| one(RaySource::parse(text, folder)),
                cell: Name(Word<RaySet>) = |values| values.rays.label().into(),
                if_absent: |_| Default::default(),
                description: AxisDescription {
                    help: "{names}, or a CSV or .npy file",
                    placeholder: "RAYS",
                    level: Level::Rays,
                    nesting: 10,
                    needs: &[],
                    label: "rays",
                    phrase: Phrase::LabelAfter,
                    mention: 30,
                    default_goes_unsaid: false,
                    changes_sample: true,
                },
            }

            /// The rays really traced.
            RayCount, RAY_COUNT, ray_count = "ray_count" {
                value: u64 = 64 << 10,
                parse: |text, _| counts(text, MAX_RAYS),
                cell: Count(u64) = |values| values.ray_count,
                if_absent: |_| 0,
                description: AxisDescription {
                    help: "How many rays to generate",
                    placeholder: "COUNT",
                    level: Level::Rays,
                    nesting: 30,
                    needs: &[GENERATED_RAYS],
                    label: "ray count",
                    phrase: Phrase::Counted("ray"),
                    mention: 140,
                    default_goes_unsaid: false,
                    changes_sample: true,
                },
            }

            /// The seed of generated rays.
            Seed, SEED, seed = "seed" {
                value: u64 = 0,
                parse: |text, _| one(whole_number(text)),
                cell: Count(u64) = |values| values.seed,
                if_absent: |_| 0,
                description: AxisDescription {
                    help: "The seed of generated rays",
                    placeholder: "SEED",
                    level: Level::Rays,
                    nesting: 40,
                    needs: &[GENERATED_RAYS],
                    label: "seed",
                    phrase: Phrase::LabelBefore,
                    mention: 150,
                    default_goes_unsaid: true,
                    changes_sample: true,
                },
            }

            /// The factor on geometry, origins and intervals.
            Scale, SCALE, scale = "scale" {
                value: f64 = 1.0,
                parse: |text, _| checked(text, positive),
                cell: Real(f64) = |values| values.scale,
                if_absent: |_| 1.0,
                description: AxisDescription {
                    help: "Multiplies geometry, ray origins and t intervals",
                    placeholder: "FACTOR",
                    level: Level::Scene,
                    nesting: 30,
                    needs: &[],
                    label: "scale",
                    phrase: Phrase::LabelBefore,
                    mention: 100,
                    default_goes_unsaid: true,
                    changes_sample: false,
                },
            }

            /// How far geometry and origins were then moved along each axis.
            Offset, OFFSET, offset = "offset" {
                value: f64 = 0.0,
                parse: |text, _| numbers(text),
                cell: Real(f64) = |values| values.offset,
                if_absent: |_| 0.0,
                description: AxisDescription {
                    help: "Then moves geometry and origins this far along each axis",
                    placeholder: "DISTANCE",
                    level: Level::Scene,
                    nesting: 40,
                    needs: &[],
                    label: "offset",
                    phrase: Phrase::LabelBefore,
                    mention: 110,
                    default_goes_unsaid: true,
                    changes_sample: false,
                },
            }

            /// The factor on directions.
            DirectionLength, DIRECTION_LENGTH, direction_length = "direction_length" {
                value: f64 = 1.0,
                parse: |text, _| checked(text, positive),
                cell: Real(f64) = |values| values.direction_length,
                if_absent: |_| 1.0,
                description: AxisDescription {
                    help: "Multiplies directions, as instancing does",
                    placeholder: "FACTOR",
                    level: Level::Rays,
                    nesting: 20,
                    needs: &[],
                    label: "direction length",
                    phrase: Phrase::LabelBefore,
                    mention: 120,
                    default_goes_unsaid: true,
                    changes_sample: false,
                },
            }

            /// `closest` or `shadow`.
            Query, QUERY, query = "query" {
                value: Query = Query::Closest,
                parse: |text, _| one(text.parse()),
                cell: Name(Word<Query>) = |values| values.query.into(),
                if_absent: |_| Query::Closest.into(),
                description: AxisDescription {
                    help: "{names}",
                    placeholder: "QUERY",
                    level: Level::Question,
                    nesting: 10,
                    needs: &[],
                    label: "query",
                    phrase: Phrase::LabelAfter,
                    mention: 70,
                    default_goes_unsaid: true,
                    changes_sample: false,
                },
            }

            /// `none` or `back`.
            Cull, CULL, cull = "cull" {
                value: Cull = Cull::None,
                parse: |text, _| one(text.parse()),
                cell: Name(Word<Cull>) = |values| values.cull.into(),
                if_absent: |_| Cull::None.into(),
                description: AxisDescription {
                    help: "{names}",
                    placeholder: "CULL",
                    level: Level::Question,
                    nesting: 20,
                    needs: &[],
                    label: "culling",
                    phrase: Phrase::LabelAfter,
                    mention: 80,
                    default_goes_unsaid: true,
                    changes_sample: false,
                },
            }

            /// The threshold, for a kernel that has one.
            Epsilon, EPSILON, epsilon = "epsilon" {
                value: f64 = COURSE_EPSILON,
                parse: |text, _| checked(text, threshold),
                cell: Real(Option<f64>) = |values| values.epsilon_in_use(),
                if_absent: |_| None,
                description: AxisDescription {
                    help: "The threshold on the determinant; 0 is allowed",
                    placeholder: "EPSILON",
                    level: Level::Method,
                    nesting: 20,
                    needs: &[OUR_TRACER, A_THRESHOLD, A_SCENE_WITH_TRIANGLES],
                    label: "epsilon",
                    phrase: Phrase::LabelBefore,
                    mention: 90,
                    default_goes_unsaid: false,
                    changes_sample: false,
                },
            }

            /// The triangle test. Empty for any tracer but ours, as are the loop and the arithmetic.
            Kernel, KERNEL, kernel = "kernel" {
                value: Kernel = Kernel::default(),
                parse: |text, folder| one(Kernel::parse(text, folder)),
                cell: Name(Word<KernelName>) = |values| values.kernel.to_string().into(),
                if_absent: |_| Default::default(),
                description: AxisDescription {
                    help: "{names}, or a .glsl file",
                    placeholder: "KERNEL",
                    level: Level::Method,
                    nesting: 10,
                    needs: &[OUR_TRACER],
                    label: "kernel",
                    phrase: Phrase::LabelAfter,
                    mention: 40,
                    default_goes_unsaid: false,
                    changes_sample: false,
                },
            }

            /// The name of a loop, such as `tuned`: the column `loop`.
            Loop, LOOP, schedule = "loop" {
                value: Loop = Loop::Tuned,
                parse: |text, _| one(text.parse()),
                cell: Name(Word<Loop>) = |values| values.schedule.into(),
                if_absent: |_| Default::default(),
                description: AxisDescription {
                    help: "{names}",
                    placeholder: "LOOP",
                    level: Level::Method,
                    nesting: 30,
                    needs: &[OUR_TRACER],
                    label: "loop",
                    phrase: Phrase::LabelAfter,
                    mention: 50,
                    default_goes_unsaid: false,
                    changes_sample: false,
                },
            }

            /// `native` or `strict`.
            Arithmetic, ARITHMETIC, arithmetic = "arithmetic" {
                value: Arithmetic = Arithmetic::Native,
                parse: |text, _| one(text.parse()),
                cell: Name(Word<Arithmetic>) = |values| values.arithmetic.into(),
                if_absent: |row| if row.is_exhaustive() { Arithmetic::Native.into() } else { Word::default() },
                description: AxisDescription {
                    help: "native, or strict to forbid fusing, reordering and inexact division",
                    placeholder: "ARITHMETIC",
                    level: Level::Method,
                    nesting: 40,
                    needs: &[OUR_TRACER, A_DRIVER],
                    label: "arithmetic",
                    phrase: Phrase::LabelAfter,
                    mention: 60,
                    default_goes_unsaid: true,
                    changes_sample: false,
                },
            }

            /// The name of the device. For a user's tracer it repeats the tracer's name.
            Device, DEVICE, device = "device" {
                value: String = AUTO.into(),
                parse: |text, _| Ok(vec![text.into()]),
                cell: Name(String) = |values| values.device.clone(),
                if_absent: |_| Default::default(),
                description: AxisDescription {
                    help: "auto, cpu, an index from `devices`, or part of a name",
                    placeholder: "DEVICE",
                    level: Level::Device,
                    nesting: 10,
                    needs: &[A_TRACER_ON_A_DEVICE, NO_PROGRAM],
                    label: "device",
                    phrase: Phrase::Alone,
                    mention: 10,
                    default_goes_unsaid: false,
                    changes_sample: false,
                },
            }

            /// `exhaustive`, `driver`, `cpu-tree`, or the name of a user's tracer.
            Tracer, TRACER, tracer = "tracer" {
                value: NamedTracer = NamedTracer::Exhaustive,
                parse: |text, _| one(NamedTracer::built_in(text)),
                cell: Name(String) = |values| values.tracer.to_string(),
                if_absent: |row| if row.is_exhaustive() { "exhaustive" } else { &row.device }.into(),
                description: AxisDescription {
                    help: "exhaustive, driver for the driver's own tree, cpu-tree for a plain one on the CPU, or 'NAME=PROGRAM {scene} {rays} {hits}'. Give it once for each",
                    placeholder: "TRACER",
                    level: Level::Device,
                    nesting: 20,
                    needs: &[],
                    label: "tracer",
                    phrase: Phrase::Alone,
                    mention: 5,
                    default_goes_unsaid: true,
                    changes_sample: false,
                },
            }

            /// How `bounce` rays are kept off the surface that they leave. Empty for other rays.
            Spawn, SPAWN, spawn = "spawn" {
                value: Spawn = Spawn::TMin,
                parse: |text, _| one(text.parse()),
                cell: Name(Word<Spawn>) = |values| values.spawn_in_use().map(Word::from).unwrap_or_default(),
                if_absent: |_| Default::default(),
                description: AxisDescription {
                    help: "How bounce rays are kept off their own surface: {names}",
                    placeholder: "METHOD",
                    level: Level::Rays,
                    nesting: 50,
                    needs: &[BOUNCE_RAYS],
                    label: "spawn",
                    phrase: Phrase::LabelBefore,
                    mention: 33,
                    default_goes_unsaid: false,
                    changes_sample: false,
                },
            }

            /// The length that protects `bounce` rays, for a method that has one.
            Bias, BIAS, bias = "bias" {
                value: f64 = USUAL_BIAS,
                parse: |text, _| checked(text, length),
                cell: Real(Option<f64>) = |values| values.bias_in_use(),
                if_absent: |_| None,
                description: AxisDescription {
                    help: "The length that t-min and normal skip. --scale does not multiply it",
                    placeholder: "LENGTH",
                    level: Level::Rays,
                    nesting: 60,
                    needs: &[BOUNCE_RAYS, A_BIAS],
                    label: "bias",
                    phrase: Phrase::LabelBefore,
                    mention: 36,
                    default_goes_unsaid: false,
                    changes_sample: false,
                },
            }

            /// From how many scene sizes away the origins of `bounce` rays were found. Empty for other rays.
            ViewDistance, VIEW_DISTANCE, view_distance = "view_distance" {
                value: f64 = 1.0,
                parse: |text, _| checked(text, positive),
                cell: Real(Option<f64>) = |values| values.view_distance_in_use(),
                if_absent: |row| row.is_bounce().then_some(1.0),
                description: AxisDescription {
                    help: "How far away, in scene sizes, the ray starts that finds a bounce ray's origin",
                    placeholder: "SIZES",
                    level: Level::Rays,
                    nesting: 45,
                    needs: &[BOUNCE_RAYS],
                    label: "view distance",
                    phrase: Phrase::LabelBefore,
                    mention: 115,
                    default_goes_unsaid: true,
                    changes_sample: false,
                },
            }

            /// What a ray must pass before a triangle is tested. Empty for any tracer but ours and `cpu-tree`.
            BoxTest, BOX_TEST, box_test = "box_test" {
                value: BoxTest = BoxTest::default(),
                parse: |text, folder| one(BoxTest::parse(text, folder)),
                cell: Name(Word<BoxTestName>) = |values| values.box_test.to_string().into(),
                if_absent: |row| if row.is_exhaustive() || row.tracer == CPU_TREE { NO_BOX_TEST.into() } else { Word::default() },
                description: AxisDescription {
                    help: "What a ray must pass before a triangle is tested: {names}, or a .glsl file",
                    placeholder: "TEST",
                    level: Level::Method,
                    nesting: 25,
                    needs: &[A_TRACER_WITH_BOXES],
                    label: "box test",
                    phrase: Phrase::LabelAfter,
                    mention: 45,
                    default_goes_unsaid: true,
                    changes_sample: false,
                },
            }

            /// The test of a sphere. Empty for any tracer but ours, and for a scene without spheres.
            SphereTest, SPHERE_TEST, sphere_test = "sphere_test" {
                value: SphereTest = SphereTest::default(),
                parse: |text, folder| one(SphereTest::parse(text, folder)),
                cell: Name(Word<SphereTestName>) = |values| values.sphere_test_in_use().map(|test| test.to_string().into()).unwrap_or_default(),
                if_absent: |row| if row.is_exhaustive() && row.mixes_shapes() { SphereTestName::Lesson.into() } else { Word::default() },
                description: AxisDescription {
                    help: "{names}, or a .glsl file. auto is exact under --kernel exact, and else lesson",
                    placeholder: "TEST",
                    level: Level::Method,
                    nesting: 27,
                    needs: &[OUR_TRACER, A_SCENE_WITH_SPHERES],
                    label: "sphere test",
                    phrase: Phrase::LabelAfter,
                    mention: 47,
                    default_goes_unsaid: true,
                    changes_sample: false,
                },
            }

            /// How far from the centre of their sphere `distant` rays start, over its radius. Empty for other rays.
            Radii, RADII, radii = "radii" {
                value: f64 = USUAL_RADII,
                parse: |text, _| checked(text, positive),
                cell: Real(Option<f64>) = |values| values.radii_in_use(),
                if_absent: |_| None,
                description: AxisDescription {
                    help: "How far away distant rays start, in radii of their sphere",
                    placeholder: "RADII",
                    level: Level::Rays,
                    nesting: 47,
                    needs: &[DISTANT_RAYS],
                    label: "distance in radii",
                    phrase: Phrase::Before("radii away"),
                    mention: 117,
                    default_goes_unsaid: false,
                    changes_sample: false,
                },
            }
        } $($more)* }
    };
}
pub(crate) use axis_table;
