//! Bugs that people really write into trees. `tests/commands/grade.rs` plants those of kernels.

mod counts;
mod instances;
mod tree;

use self::instances::{Misplaced, PlantedForest};
use self::tree::{Planted, PlantedTree};
use super::battery::BATTERY;
use super::outcome::CheckStatus;
use super::*;
use crate::Part::{self, *};
use crate::inquiry::Witness;
use crate::inquiry::diagnosis::LostHits;
use crate::judge::tally::Tally;
use crate::judge::truth::Truth;
use crate::judge::verdict::RayChunk;

/// These say only what goes wrong, so they are true of any bug with that symptom.
const SYMPTOMS: [&str; 5] = [
    "loses-hits",
    "shortens-interval",
    "not-watertight",
    "wrong-t",
    "unknown",
];

fn graded(bug: Planted) -> Grade {
    grade(&mut PlantedTree::new(bug)).unwrap()
}

#[test]
fn a_sound_tree_passes_checks_that_could_all_have_failed() {
    let grade = grade(&mut PlantedForest::new(Misplaced::Nothing)).unwrap();
    assert_eq!(grade.checks.len(), BATTERY.len());
    for check in &grade.checks {
        assert!(check.passed && check.ray_count > Some(900), "{check:?}");
        let expects_misses = ["misses", "behind-origin", "coplanar"].contains(&check.name);
        assert_eq!(check.true_hits < Some(400), expects_misses, "{check:?}");
    }
    for check in BATTERY {
        for scene in check.scenes().unwrap() {
            let truth = Truth::new(&scene);
            let rays = check.rays(&truth, |_| true).unwrap();
            let chunk = RayChunk::new(&truth, rays, check.query, check.cull);
            assert_eq!(chunk.for_tracer(true).coarse_hits, 0, "{}", check.name);
        }
    }
}

#[test]
fn the_deep_scenes_are_as_deep_as_the_checks_say() {
    for (builder, check, depths) in [
        (Planted::StackOf32, "deep-tree", 38..46),
        (Planted::StackOf32ByArea, "deep-by-area", 33..46),
    ] {
        let mut tree = PlantedTree::new(builder);
        tree.prepare(&Scene::of_check(&format!("{check}:-1")).unwrap())
            .unwrap();
        assert!(depths.contains(&tree.depth), "{check}: {}", tree.depth);
    }
}

/// The first check that a bug fails, what that calls it, and the part that it is in.
type Naming = (&'static str, &'static str, Option<Part>);

/// Later checks may know less than the first, but none may name another cause or part than the true ones.
fn misnamed(tracer: &mut dyn Tracer, first: Naming, true_part: Option<Part>) -> Option<String> {
    let grade = grade(tracer).unwrap();
    let named = Vec::from_iter(
        grade
            .failures()
            .map(|check| (check.name, check.bug.unwrap(), check.part)),
    );
    let is_true = |&(_, bug, part): &Naming| {
        (bug == first.1 || SYMPTOMS.contains(&bug)) && (part.is_none() || part == true_part)
    };
    (named.first() != Some(&first) || !named.iter().all(is_true))
        .then(|| format!("{}: {named:?}", grade.subject))
}

fn assert_named(true_part: Option<Part>, plantings: &[(Planted, Naming)]) {
    let wrong = plantings
        .iter()
        .filter_map(|&(bug, first)| misnamed(&mut PlantedTree::new(bug), first, true_part));
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[rustfmt::skip]
fn bugs_of_box_tests_are_named() {
    use Planted::*;
    assert_named(Some(BoxTest), &[
        (NeverSwapsSides, ("front-faces", "negative-direction", Some(BoxTest))),
        (NegativeZeroIsPositive, ("negative-zero", "negative-zero", Some(BoxTest))),
        (ZeroIsNegative, ("zero-components", "zero-component", Some(BoxTest))),
        (NanIsAMiss, ("box-planes", "zero-times-infinity", Some(BoxTest))),
        (EntryBeforeExit, ("flat-boxes", "flat-box", Some(BoxTest))),
        (RejectsNegativeEntry, ("inside-boxes", "origin-in-box", Some(BoxTest))),
        (NoAllowanceForRounding, ("vertices", "box-rounding", Some(BoxTest))),
        (FusedBoxes, ("vertices", "fused-box", Some(BoxTest))),
        (RejectsExitBeyondBest, ("closest", "loses-hits", None)),
        (ClampLosesSign, ("tiny-components", "loses-hits", None)),
    ]);
}

#[test]
#[rustfmt::skip]
fn bugs_of_builders_are_named() {
    use Planted::*;
    assert_named(Some(Tree), &[
        (BoxLacksThirdVertex, ("front-faces", "loses-hits", None)),
        (BoxesRoundedToNearest, ("edges", "loses-hits", None)),
        (DropsLastTriangle, ("front-faces", "drops-triangles", Some(Tree))),
        (DropsFlatTriangles, ("flat-boxes", "loses-hits", None)),
        (RootIsNeverALeaf, ("few-triangles", "few-triangles", Some(Tree))),
        (CountHasFourBits, ("node-sizes", "node-sizes", Some(Tree))),
        (DividesByThickness, ("flat-scene", "flat-scene", Some(Tree))),
        (DropsWhatItCannotSplit, ("same-centres", "equal-centres", Some(Tree))),
        (DropsEqualCodes, ("same-centres", "equal-centres", Some(Tree))),
        (NumbersAsSorted, ("front-faces", "wrong-number", None)),
        (SixteenBitNumbers, ("many-triangles", "wrong-number", None)),
    ]);
}

#[test]
#[rustfmt::skip]
fn bugs_of_traversals_are_named() {
    use Planted::*;
    assert_named(Some(Tree), &[
        (StopsAtFirstHit, ("closest", "not-closest", Some(Tree))),
        (StackOf14, ("many-triangles", "too-many-triangles", Some(Tree))),
        (StackOf32, ("deep-tree", "deep-tree", Some(Tree))),
        (StackOf32ByArea, ("deep-by-area", "deep-tree", Some(Tree))),
        (LimitsVisits, ("overlapping", "overlapping-boxes", Some(Tree))),
        (PrunesByDistance, ("pruning", "prunes-by-distance", Some(Tree))),
        (SkipsChildAlongAnAxis, ("zero-components", "loses-hits", None)),
        (DropsLastPacket, ("inside-boxes", "unsteady", None)),
        (FiltersTMinLate, ("t-min", "filters-t-min-late", Some(Tree))),
        (ShadowsHaveNoEnd, ("shadows", "shadows-ignore-t-max", None)),
        (TenThousandIsInfinity, ("large-scene", "far-limit", None)),
        (WeightsOfLastTested, ("barycentrics", "wrong-barycentrics", None)),
        (NanWeightsAlongAnAxis, ("zero-components", "some-barycentrics", None)),
        (NoWeightsWhenCulling, ("culling", "some-barycentrics", None)),
        (SixDecimals, ("tiny-scene", "too-few-digits", None)),
    ]);
}

#[test]
fn bugs_of_instances_are_named() {
    use Misplaced::*;
    let wrong = [
        (BoxFromTwoCorners, "instances", "instance-transform"),
        (ForgetsClosest, "nearest-instance", "nearest-instance"),
        (NormalisesDirection, "scaled", "t-in-instance-units"),
        (ForgetsTMin, "scaled", "ignores-t-min"),
        (OneScaleForAllAxes, "stretched", "stretched-instance"),
        (ScaleLosesSign, "mirrored", "mirrored-instance"),
        (CullsInTheWorld, "mirrored-culling", "mirrored-culling"),
    ]
    .map(|(bug, check, name)| {
        misnamed(
            &mut PlantedForest::new(bug),
            (check, name, Some(Instances)),
            Some(Instances),
        )
    });
    let wrong = Vec::from_iter(wrong.into_iter().flatten());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_bug_in_the_tree_of_a_mesh_is_not_blamed_on_its_instances() {
    for bug in [Planted::DropsLastTriangle, Planted::NeverSwapsSides] {
        let mut forest = PlantedForest::new(Misplaced::Inside(bug));
        let scene = Scene::of_check("nearest-instance").unwrap();
        let truth = Truth::new(&scene);
        let rays = crate::rays(&scene, "random", 8000, 0).unwrap();
        let settings = &Settings::default();
        let chunk = RayChunk::new(&truth, rays, settings.query, settings.cull);
        let mut witness = Witness {
            tracer: &mut forest,
            settings,
        };
        let (mut lost, mut tally) = (LostHits::default(), Tally::default());
        lost.add(&witness.answers(&chunk).unwrap(), &mut tally);
        lost.conclude(Some(witness), &mut tally);
        let parts = Vec::from_iter(tally.evidence.causes.iter().map(|cause| cause.part));
        let part = (bug != Planted::NeverSwapsSides).then_some(Tree);
        assert!(
            parts[0] == part && !parts.contains(&Some(Instances)),
            "{bug:?}: {parts:?}"
        );
    }
}

fn only(tree: &mut PlantedTree, check: &str) -> Result<Grade> {
    Grader::new(tree, &Settings::default())
        .only(&[check])?
        .finish()
}

#[test]
fn checks_that_are_never_the_first_to_fail_find_their_bugs_too() {
    for (bug, check, name) in [
        (Planted::FusedBoxes, "offset-edges", "fused-box"),
        (Planted::FusedBoxes, "offset-vertices", "fused-box"),
        (Planted::BoxesRoundedToNearest, "box-corners", "loses-hits"),
        (Planted::DropsEqualCodes, "huge-triangle", "huge-triangle"),
        (Planted::DropsLastPacket, "odd-ray-count", "unsteady"),
    ] {
        let grade = only(&mut PlantedTree::new(bug), check).unwrap();
        assert_eq!(grade.checks[0].bug, Some(name), "{grade}");
    }
}

#[test]
fn a_check_that_runs_alone_ends_as_it_does_in_a_whole_grade() {
    for (bug, check) in [
        (Planted::NanWeightsAlongAnAxis, "zero-components"),
        (Planted::NanIsAMiss, "box-planes"),
    ] {
        let part = only(&mut PlantedTree::new(bug), check).unwrap();
        let whole = graded(bug);
        assert_eq!(
            Vec::from_iter(part.checks.iter().map(ToString::to_string)),
            [whole.failures().next().unwrap().to_string()]
        );
        assert_eq!(part.left_out, whole.checks.len() - 1);
        assert!(part.summary().contains("not a whole grade") && !whole.summary().contains("whole"));
    }
    let refusal = only(&mut PlantedTree::default(), "mirrored").unwrap_err();
    assert!(refusal.to_string().contains("takes instances"));
}

#[test]
fn a_fault_of_the_tree_itself_keeps_its_whole_scene() {
    let triangles_saved = |bug| {
        let grade = graded(bug);
        let files = grade
            .checks
            .iter()
            .find_map(|check| check.reproducer.as_ref());
        files.unwrap().scene.triangles.len()
    };
    assert_eq!(triangles_saved(Planted::NegativeZeroIsPositive), 1);
    assert_eq!(triangles_saved(Planted::StackOf14), 72_000);
}

#[test]
fn a_tracer_that_fails_one_check_still_gets_the_others() {
    let grade = graded(Planted::CrashesWithoutArea);
    let failed = Vec::from_iter(grade.checks.iter().filter(|check| !check.passed));
    let [only] = failed[..] else {
        panic!("{failed:?}");
    };
    assert_eq!(
        (only.name, only.status, only.faults),
        ("degenerate", CheckStatus::Failed, None)
    );
    assert!(
        only.to_string().contains("a normal is NaN")
            && only.reproducer.as_ref().unwrap().rays.len() > 900
    );
    assert!(!grade.passed());
}
