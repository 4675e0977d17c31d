//! The library, as a program that depends on it sees it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use raygauge::{
    CheckStatus, Clue, CpuTracer, Cull, Error, Hit, Query, Ray, Scene, Settings, Severity, Tracer,
    Truth, grade, grade_fn,
};

#[cfg(test)]
fn true_hits(scene: &Scene, rays: &[Ray], settings: &Settings) -> Vec<Hit> {
    Truth::new(scene).hits(rays, settings.cull).unwrap()
}

fn has_negative_zero(ray: &Ray) -> bool {
    let direction = ray.direction().map(f32::to_bits);
    direction.contains(&(-0.0_f32).to_bits())
}

/// The truth, but for the rays that it `loses`.
fn losing(loses: fn(&Ray) -> bool) -> impl Fn(&Scene, &[Ray], &Settings) -> Vec<Hit> {
    move |scene, rays, settings| {
        let mut hits = true_hits(scene, rays, settings);
        for place in (0..rays.len()).filter(|&place| loses(&rays[place])) {
            hits[place] = Hit::MISS;
        }
        hits
    }
}

#[test]
fn a_function_that_is_right_passes_every_check() {
    let grade = grade_fn(true_hits).unwrap();
    assert_eq!(grade.checks.len(), 46);
    assert!(grade.checks.iter().all(|check| check.passed), "{grade}");
}

#[test]
fn a_failed_test_prints_the_likely_bug_and_a_reproducer_that_shows_it() {
    let trace = losing(has_negative_zero);
    let grade = grade_fn(&trace).unwrap();
    let check = grade.failures().next().unwrap();
    assert_eq!(
        (check.name, check.bug),
        ("negative-zero", Some("negative-zero"))
    );

    let panic = catch_unwind(AssertUnwindSafe(|| grade.assert_passed())).unwrap_err();
    let message = panic.downcast_ref::<String>().unwrap();
    let case = check.reproducer.as_ref().unwrap();
    let ray = format!(
        "Ray::new({:?}, {:?})",
        case.rays[0].origin(),
        case.rays[0].direction()
    );
    for part in [
        check.likely_bug.as_ref().unwrap(),
        "Scene::from_triangles(",
        &ray,
    ] {
        assert!(message.contains(part), "{part} is not in:\n{message}");
    }

    let settings = Settings::default();
    let hits = trace(&case.scene, &case.rays, &settings);
    let judgements = Truth::new(&case.scene).judgements(&case.rays, &hits, &settings);
    assert_eq!(judgements.unwrap()[0].severity(), Some(Severity::Fault));
}

#[test]
fn a_search_for_shadows_is_graded_apart_and_may_say_only_yes_or_no() {
    let bugs_if = |change: fn(&mut Ray, &mut Cull)| {
        let grade = grade_fn(|scene, rays, settings| {
            if settings.query != Query::Shadow {
                return true_hits(scene, rays, settings);
            }
            let mut rays = rays.to_vec();
            let mut settings = settings.clone();
            rays.iter_mut()
                .for_each(|ray| change(ray, &mut settings.cull));
            let blocked = |hit: Hit| if hit.found() { Hit::BLOCKED } else { Hit::MISS };
            Vec::from_iter(true_hits(scene, &rays, &settings).into_iter().map(blocked))
        });
        Vec::from_iter(
            grade
                .unwrap()
                .failures()
                .map(|check| (check.name, check.bug.unwrap())),
        )
    };
    assert_eq!(bugs_if(|_, _| {}), []);
    assert_eq!(
        bugs_if(|ray, _| *ray = ray.within(0.0, ray.t_max())),
        [("shadows", "shadows-ignore-t-min")]
    );
    assert_eq!(
        bugs_if(|ray, _| *ray = ray.within(ray.t_min(), f32::MAX)),
        [("shadows", "shadows-ignore-t-max")]
    );
    assert_eq!(
        bugs_if(|_, cull| *cull = Cull::Back),
        [("shadows", "always-culls")]
    );
    assert_eq!(
        bugs_if(|ray, _| *ray = ray.within(0.0, 0.0)),
        [("shadows", "loses-hits")]
    );
}

#[test]
fn only_a_waiver_of_every_failed_check_lets_a_grade_pass() {
    let grade = grade(&mut CpuTracer::default()).unwrap();
    let failed = Vec::from_iter(grade.failures().map(|check| check.name));
    assert!(failed.contains(&"small-scene"), "{failed:?}");
    assert!(!grade.clone().waive(&failed[1..]).unwrap().passed());
    assert!(grade.clone().waive(&failed).unwrap().passed());
    assert!(matches!(grade.waive(&["egdes"]), Err(Error::Input(why)) if why.contains("`edges`")));
}

#[test]
fn a_function_that_panics_or_drops_rays_gets_no_pass() {
    let fragile = losing(|ray| {
        assert!(!has_negative_zero(ray), "cannot divide");
        false
    });
    let grade = grade_fn(fragile).unwrap();
    let check = grade.failures().next().unwrap();
    assert_eq!(
        (check.name, check.status),
        ("negative-zero", CheckStatus::Failed)
    );
    assert!(check.reason.as_ref().unwrap().contains("cannot divide"));

    let error = grade_fn(|_, _, _| Vec::new()).unwrap_err();
    assert!(error.to_string().contains("gave 0 hits"), "{error}");
}

#[test]
fn hits_have_weights_and_faults_have_clues_and_a_diagnosis() {
    let corners = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
    let scene = Scene::from_triangles(&corners, &[[0, 1, 2]]).unwrap();
    let ray = |x| Ray::new([1.0, 2.0, 1.0], [x, 0.125, -1.0]);
    let rays = [[ray(0.0); 50], [ray(-0.0); 50]].concat();
    let settings = Settings::default();
    let mut tracer = CpuTracer::default();
    let mut right = vec![Hit::MISS; rays.len()];
    tracer.prepare(&scene).unwrap();
    tracer.trace(&rays, &settings, &mut right).unwrap();
    assert_eq!(right[0].weights(), Some([0.25, 0.53125]));
    assert_eq!(Hit::MISS.weights(), None);

    let truth = Truth::new(&scene);
    assert!(
        truth
            .diagnosis(&rays, &right, &settings)
            .unwrap()
            .is_empty()
    );
    let hits = losing(has_negative_zero)(&scene, &rays, &settings);
    let judgements = truth.judgements(&rays, &hits, &settings).unwrap();
    assert!(
        judgements[50]
            .clues()
            .any(|clue| clue == Clue::NegativeZero)
    );
    let suspect = &truth.diagnosis(&rays, &hits, &settings).unwrap()[0];
    assert_eq!((suspect.clue, suspect.faults), (Clue::NegativeZero, 50));
}

#[cfg(feature = "full")]
#[test]
fn a_study_tells_its_listener_and_keeps_its_notes() {
    use raygauge::{Message, Study};

    let folder = tempfile::tempdir().unwrap();
    let rays = folder.path().join("rays.csv");
    std::fs::write(&rays, "ox,oy,oz,dx,dy,dz,colour\n0,0,5,0,0,-1,3\n").unwrap();
    let (sender, heard) = std::sync::mpsc::channel();
    let study = Study::new("quiet")
        .timing(false)
        .axis("device", "cpu")
        .unwrap();
    let study = study.axis("rays", rays.to_str().unwrap()).unwrap();
    let study = study.listener(move |message| {
        let is_note = matches!(message, Message::Note(_));
        sender.send((is_note, message.to_string())).unwrap();
    });
    let results = study.run(folder.path().join("out")).unwrap();
    let (notes, steps): (Vec<_>, Vec<_>) = heard.try_iter().partition(|message| message.0);
    assert!(results.notes()[0].ends_with("the column `colour` is ignored."));
    assert_eq!(notes, [(true, format!("note: {}", results.notes()[0]))]);
    assert!(!steps.is_empty());
}
