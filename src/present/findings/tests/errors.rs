use super::*;

#[test]
fn a_loss_has_its_causes_and_collapsed_triangles() {
    let lossy = Row {
        rejected_determinant: Some(4),
        rejected_edge: Some(40),
        collapsed: Some(3),
        ..row().losing(44)
    };
    assert_eq!(
        loss(&lossy),
        "loses 0.22% of 20,000 true hits (40 at edges, 4 to a determinant that is too small), with 3 triangles collapsed"
    );
    assert_says(
        &loss(&row()),
        &["none in 20,000 true hits (under 0.0192% at 95% confidence)"],
    );
    let flat = Row {
        true_hits: Some(0),
        collapsed: Some(1280),
        ..row()
    };
    assert_eq!(
        loss(&flat),
        "has no true hits to lose, with 1,280 triangles collapsed"
    );
}

#[test]
fn a_sweep_of_scale_opens_with_the_answer_its_cause_and_what_to_do() {
    let mut rows = [1e-4, 1e-3, 4e-3, 0.01, 1.0]
        .map(|scale| at(scale, 1e-7))
        .to_vec();
    rows.extend(grid(&[-2, 0], &[-5]));
    let start = "Small triangles vanish. The course's test rejects a triangle whose determinant, a measure of its area, is \
                 under an epsilon of 1e-7. So under 1% of true hits are lost down to scale 0.01, and all by 0.001. \
                 Keep the scale at 0.01 or more, or ";
    assert_eq!(
        answer(rows.clone()),
        format!("{start}try the watertight kernel, which has no epsilon.")
    );
    rows.push(watertight(at(1e-3, 0.0)));
    assert_eq!(
        answer(rows),
        format!("{start}use the watertight kernel, which loses none there.")
    );
}

#[test]
fn advice_on_epsilon_holds_for_the_most_demanding_scene() {
    let fine = grid(&[-1], &[-9, -7, -5, -3]).into_iter().map(|row| Row {
        scene: "fine".into(),
        scale: 1.0,
        ..row
    });
    let rows = grid(&[0], &[-9, -7, -5, -3]).into_iter().chain(fine);
    assert_says(
        &answer(rows),
        &[
            "A large epsilon loses hits.",
            "Keep epsilon at 1e-5 or less",
        ],
    );
}

#[test]
fn under_one_percent_is_claimed_only_where_the_interval_shows_it() {
    let few_hits = |row: Row| Row {
        true_hits: Some(100),
        ..row.losing(0)
    };
    let mut rows = grid(&[-4, -3, -2, -1, 0, 1], &[-7]);
    rows[5] = few_hits(rows[5].clone());
    assert_says(
        &printed(rows.clone()),
        &[
            "Keep the scale between 0.01 and 1,",
            "so few hits cannot rule out more",
        ],
    );
    assert!(!printed(rows.into_iter().map(few_hits)).contains("under 1%"));
}

fn losing_at_edges(row: Row, lost: u64) -> Row {
    Row {
        rejected_determinant: Some(0),
        predicted_determinant: Some(0),
        rejected_edge: Some(lost),
        faults: Some(lost),
        ..row.losing(lost)
    }
}

#[test]
fn only_a_built_in_kernel_is_said_to_have_cracks() {
    let aimed = Row {
        rays: "edges".into(),
        true_hits: Some(65_536),
        ..row()
    };
    let cracked = losing_at_edges(aimed.clone(), 16_384);
    let parts = [
        "Rays slip",
        "lets 25% of the rays aimed at edges escape",
        "Use the watertight kernel, which lets none of 65,536",
    ];
    assert_says(
        &answer([cracked.clone(), watertight(losing_at_edges(aimed, 0))]),
        &parts,
    );
    let parts = [
        "The my.glsl kernel has faults on 25% of 65,536 rays.",
        "mainly at edges",
        "`--row 0`",
    ];
    assert_says(
        &answer([Row {
            kernel: "my.glsl".into(),
            ..cracked
        }]),
        &parts,
    );
}

#[test]
fn a_range_of_scales_has_its_cause_only_where_f32_runs_out() {
    let failing = |row: Row| losing_at_edges(row, 20_000);
    let rows = |far: f64| {
        [
            failing(at(1.0 / far, 0.0)),
            at(0.5, 0.0),
            at(2.0, 0.0),
            failing(at(far, 0.0)),
        ]
    };
    assert_says(
        &answer(rows(1e15)),
        &[
            "f32 limits",
            "from scale 0.5 to 2.",
            "by scale 1e-15, where products of lengths underflow",
            "overflow",
        ],
    );
    assert_says(
        &answer(rows(10.0)),
        &[
            "works only at some scales.",
            "It fails by scale 0.1, and by scale 10. At worst it loses all of the true hits.",
        ],
    );
    let moved = [
        row(),
        failing(Row {
            offset: 1000.0,
            ..row()
        }),
    ];
    assert_says(
        &answer(moved),
        &[
            "Far from the origin",
            "by offset 1000, where f32 values are about 6e-5 apart",
        ],
    );
}

#[test]
fn faults_that_no_other_finding_explains_are_never_hidden_behind_one() {
    let mine = Row {
        faults: Some(1),
        diagnosis: "It is swapped.".into(),
        ..external("mine").losing(1)
    };
    let text = of(&[results([grid(&[-3, 0], &[-7]), vec![mine]].concat())])
        .lines(false)
        .join("\n");
    assert_says(
        &text,
        &[
            "mine has faults on 0.00153% of 65,536 rays. Diagnosis: It is swapped.",
            "Small triangles vanish.",
        ],
    );
}

#[test]
fn a_ruined_scene_or_one_that_no_ray_hits_is_not_praised() {
    assert_says(
        &answer([row()]),
        &[
            "Every answer is right.",
            "under 0.0192% at 95% confidence",
            "look for cracks",
        ],
    );
    let ruined = Row {
        collapsed: Some(1232),
        offset: 1e7,
        ..row()
    };
    assert_says(
        &answer([ruined.clone()]),
        &["collapses 1,232 of 1,280 triangles", "nearer the origin"],
    );
    assert!(!printed([ruined]).contains("is right"));
    assert_says(
        &answer([Row {
            coarse_hits: Some(20_000),
            ..row()
        }]),
        &["too coarse"],
    );
    assert_says(
        &answer([Row {
            true_hits: Some(0),
            ..row()
        }]),
        &["No ray truly hits"],
    );
}

#[test]
fn a_row_without_severity_is_not_called_free_of_faults() {
    let unjudged = Row {
        faults: None,
        ..losing_at_edges(row(), 7)
    };
    let judged = Row {
        faults: Some(0),
        margin_max_ulps: Some(0.5),
        ..unjudged.clone()
    };
    assert_says(
        &answer([judged]),
        &[
            "There is no fault",
            "loses 0.035% of the true hits",
            "0.5 ULPs",
        ],
    );
    assert_says(
        &answer([unjudged.clone()]),
        &["has wrong answers on 0.0107% of 65,536 rays"],
    );
    assert!(!printed([unjudged]).to_lowercase().contains("is no fault"));
}

#[test]
fn a_test_with_many_false_hits_is_not_said_to_work_at_any_scale() {
    let mine = |row: Row| Row {
        kernel: "my.glsl".into(),
        ..row
    };
    let greedy = Row {
        false_acceptances: Some(20_000),
        faults: Some(20_000),
        ..row()
    };
    let text = printed([mine(greedy), mine(losing_at_edges(at(0.01, 1e-7), 9000))]);
    assert!(
        text.starts_with("Some wrong answers are faults") && !text.contains("right"),
        "{text}"
    );
}

#[test]
fn a_crack_counts_the_rays_that_hit_something_farther() {
    let open = Row {
        rays: "edges".into(),
        escaped: Some(1),
        ..losing_at_edges(row(), 400)
    };
    assert_says(
        &answer([open]),
        &["loses 2% of the true hits of rays aimed at edges"],
    );
}

#[test]
fn a_kernel_is_not_called_free_of_faults_beside_a_timed_row_that_has_them() {
    let judged = |row: Row| {
        Row {
            faults: row.false_rejections,
            ..row
        }
        .taking(1.0)
    };
    let rows = [
        at(1.0, 1e-7),
        at(1e-3, 1e-7),
        watertight(row()),
        watertight(at(1e-3, 0.0)),
    ];
    assert_says(
        &printed(rows.map(judged)),
        &["The course's test has faults on up to 30.5% of the rays (scale 0.001)."],
    );
}
