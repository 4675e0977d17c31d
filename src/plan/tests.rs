use super::axes::{Axes, Axis};
use super::experiment::{Experiment, SHIPPED};
use crate::present::charts::check;
use crate::system::test_files::{assert_refused, damaged, with_file};

fn axes(given: &[(Axis, &str)]) -> crate::base::Result<Axes> {
    let mut axes = Axes::default();
    given
        .iter()
        .try_for_each(|(axis, list)| axes.set_typed(*axis, &[list]))
        .map(|()| axes)
}

fn load(content: impl AsRef<[u8]>) -> crate::base::Result<Experiment> {
    with_file("mine.toml", content, |path| {
        Experiment::load(path.to_str().unwrap(), check)
    })
}

#[test]
fn lists_ranges_and_counts_are_read_exactly() {
    let axes = axes(&[
        (Axis::Epsilon, "0, 1e-9..1e-5:5, 1e-7"),
        (Axis::Scale, "2^-20..2^20:3"),
        (Axis::Offset, "-1e3..-10:3"),
        (Axis::Triangles, "16..64k:4,2M"),
    ])
    .unwrap();
    assert_eq!(axes.epsilon, [0.0, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5]);
    assert_eq!(axes.scale, [1.0 / 1048576.0, 1.0, 1048576.0]);
    assert_eq!(axes.offset, [-1000.0, -100.0, -10.0]);
    assert_eq!(axes.triangles, [16, 256, 4096, 65536, 2 << 20]);
}

#[test]
fn values_without_meaning_are_refused_with_a_suggestion() {
    for (axis, list, expected) in [
        (Axis::Scale, "0", "above 0"),
        (Axis::Scale, "nan", "not a finite number"),
        (Axis::Epsilon, "0..1e-5:4", "list 0 beside it"),
        (Axis::Epsilon, "-1e-7", "use 0 or more"),
        (Axis::Epsilon, "1e-50", "rounds to zero"),
        (Axis::Epsilon, "1e-999", "too small"),
        (Axis::Scale, "1..10", "1..10:13"),
        (Axis::Scale, "1..10:99999999999", "number of points"),
        (Axis::Triangles, "1.5", "whole"),
        (Axis::Triangles, "1G", "limit"),
        (Axis::RayCount, "64k,", "comma"),
        (Axis::Kernel, "watertigth", "did you mean `watertight`"),
    ] {
        assert_refused(axes(&[(axis, list)]), &axis.flag(), expected);
    }
}

#[test]
fn an_axis_that_makes_no_difference_adds_no_rows() {
    let given = [
        (Axis::Kernel, "lesson,watertight"),
        (Axis::Epsilon, "0,1e-7,1e-5"),
        (Axis::Triangles, "1280,1300,20"),
    ];
    let generated = axes(&given).unwrap();
    assert_eq!(
        (
            generated.workloads().len(),
            generated.methods(&generated.workloads()[0]).len()
        ),
        (2, 4)
    );
    let files = axes(&[
        (Axis::Scene, "a.obj"),
        (Axis::Rays, "b.csv"),
        given[2],
        (Axis::Seed, "1,2"),
    ]);
    assert_eq!(files.unwrap().workloads().len(), 1);
}

#[test]
fn a_plan_that_is_too_large_is_refused() {
    let axes = axes(&[(Axis::Scale, "1..2:1000"), (Axis::Offset, "1..2:1000")]).unwrap();
    assert_refused(
        super::crossing::check_size([&axes].into_iter()),
        "1000000 rows",
        "limit",
    );
}

#[test]
fn every_shipped_experiment_loads() {
    assert_eq!(
        SHIPPED.len(),
        std::fs::read_dir("experiments").unwrap().count()
    );
    for (name, _) in SHIPPED {
        let experiment = Experiment::load(name, check).unwrap();
        assert!(
            !experiment.question.is_empty() && !experiment.charts.is_empty(),
            "{name}"
        );
    }
}

const CLEAN: &str = "title = \"Mine\"\nray_count = \"4k\"\nepsilon = [0, 1e-7]\n\n[[sweep]]\nname = \"a\"\nscale = 2\n\n[[chart]]\nx = \"epsilon\"\ny = \"false_rejection_rate\"\n\n[[image]]\nview = \"errors\"\n";

#[test]
fn experiments_as_people_save_them_equal_the_clean_one() {
    let clean = load(CLEAN).unwrap();
    assert_eq!(
        (
            &clean.sweeps[0].axes.scale[..],
            &clean.sweeps[0].axes.ray_count[..]
        ),
        (&[2.0][..], &[4096][..])
    );
    for saved in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace("ray_count = \"4k\"", "  ray-count=4_096 # few"),
        CLEAN.replace("[0, 1e-7]", "\"0, 1e-7\""),
        CLEAN.replace('\n', "\r"),
    ] {
        assert_eq!(load(saved).unwrap(), clean);
    }
    let utf16 = format!("\u{feff}{CLEAN}");
    let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
    let latin1 = [b"# caf\xe9\n", CLEAN.as_bytes()].concat();
    for saved in [utf16, latin1] {
        assert_eq!(load(saved).unwrap(), clean);
    }
}

#[test]
fn faults_in_an_experiment_name_line_and_cause() {
    for (from, to, expected) in [
        (
            "epsilon = [",
            "epsilion = [",
            "line 3: unknown key `epsilion`; did you mean `epsilon`?",
        ),
        (
            "scale = 2",
            "scale = -2",
            "line 7: scale: `-2` must be above 0",
        ),
        (
            "scale = 2",
            "scale = true",
            "line 7: scale: it takes a number",
        ),
        ("\"4k\"", "4k", "line 2"),
        (
            "x = ",
            "sereis = ",
            "line 10: unknown key `sereis`; did you mean `series`?",
        ),
        ("x = ", "sweep = \"b\"\nx = ", "unknown sweep `b`"),
        ("[[sweep]]", "[sweep]", "`[[sweep]]`"),
        ("view = \"errors\"", "name = \"../up\"", "line 14"),
    ] {
        assert_refused(load(CLEAN.replace(from, to)), "mine.toml", expected);
    }
}

#[test]
fn paths_are_relative_to_the_experiment() {
    with_file("mine.toml", "scene = \"meshes/part.obj\"", |path| {
        let experiment = Experiment::load(path.to_str().unwrap(), check).unwrap();
        assert_eq!(
            experiment.sweeps[0].axes.files(),
            [path.with_file_name("meshes/part.obj")]
        );
    });
}

#[test]
fn damaged_experiments_load_or_are_refused() {
    for content in damaged(CLEAN.as_bytes()) {
        assert!(matches!(
            load(content),
            Ok(_) | Err(crate::base::Error::Input(_))
        ));
    }
}

#[test]
fn every_axis_takes_its_own_default_as_a_flag_and_as_an_experiment_key() {
    for &axis in Axis::ALL {
        let default = Axes::default().first().argument(axis);
        assert_eq!(
            axes(&[(axis, &default)]).unwrap(),
            Axes::default(),
            "{axis}"
        );
        let experiment = load(format!("{axis} = '{default}'")).unwrap();
        assert_eq!(experiment.sweeps[0].axes, Axes::default(), "{axis}");
    }
}

#[test]
fn later_levels_and_higher_nestings_change_faster() {
    let axes = axes(&[
        (Axis::Seed, "1,2"),
        (Axis::DirectionLength, "3,4"),
        (Axis::Scale, "5,6"),
    ])
    .unwrap();
    let order = axes
        .workloads()
        .into_iter()
        .map(|one| (one.scale, one.direction_length, one.seed));
    assert_eq!(
        Vec::from_iter(order.take(5)),
        [
            (5.0, 3.0, 1),
            (5.0, 3.0, 2),
            (5.0, 4.0, 1),
            (5.0, 4.0, 2),
            (6.0, 3.0, 1)
        ]
    );
}
