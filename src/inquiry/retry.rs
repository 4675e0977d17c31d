//! Which retrials to hold for some lost hits, and what their outcomes show.

use super::flaws::{FLAWS, NOT_WATERTIGHT, Prediction, SEAMS};
use super::replay::{LEAST_SHOTS, Record};
use super::{Conclusion, Shot, Witness, spread};
use crate::base::Result;
use crate::base::numbers::counted;
use crate::judge::suspects::Part;

/// Each retrial starts an outside program anew, so only a few faults get one.
const RETRIALS: usize = 3;
/// A tracer may pad the scene's box by this share of its size.
const PADDING: f64 = 1e-3;
/// So many lost rays are aimed a little to the side, in one run.
const NUDGED: usize = 16;

pub enum Retried {
    /// No flaw of one test can be shown to be their cause.
    Settled(Conclusion),
    /// This stands unless a replay shows more.
    Open(Conclusion),
}

/// Asks about a few faults again, and adds the answers to the `record`.
pub fn retry(witness: &mut Witness, record: &mut Record) -> Result<Retried> {
    let sample = Vec::from_iter(spread(record.faults, NUDGED));
    // Any bug loses some of the rays at seams too. One of the seams themselves spares the rays beside them.
    record.is_of_seams =
        sample[0].is_at_seam() && 4 * witness.count_nudged_hits(&sample)? > 3 * sample.len();
    if witness.is_given_instances(&sample[0].truth) {
        return match record.is_of_seams {
            true => Ok(Conclusion::default()),
            false => retry_in_own_space(witness, record.faults),
        }
        .map(Retried::Settled);
    }
    // Where a ray grazes a box at a seam, any part may have lost it, whatever a retrial says.
    let is_telling = |shot: &&Shot| {
        !record.is_of_seams || record.known_part.is_some() || shot.is_well_inside_boxes()
    };
    let telling = Vec::from_iter(record.faults.iter().filter(is_telling));
    let asked = Vec::from_iter(spread(&telling, RETRIALS).copied());
    let retrials = asked
        .iter()
        .map(|shot| witness.alone(shot))
        .collect::<Result<Vec<_>>>()?;
    let Some(first) = asked.first() else {
        return Ok(Retried::Open(Conclusion::default()));
    };
    let about = about(asked.len());
    match retrials.iter().filter(|retrial| retrial.finds_it).count() {
        0 => record.is_retried = true,
        // In another scene a tracer may round otherwise, which moves its cracks.
        _ if record.known_part.is_some() || record.is_of_seams => {
            return Ok(Retried::Settled(Conclusion::default()));
        }
        all if all == asked.len() => {
            return blame_scene(witness, first, &about).map(Retried::Settled);
        }
        _ => {
            return Ok(Retried::Settled(Conclusion::of(
                None,
                format!("{about} finds only some."),
            )));
        }
    }
    for retrial in retrials {
        record.found_alone.extend(retrial.found);
        record.lost_alone.extend(retrial.lost);
        record.lost_alike.extend(retrial.lost_alike);
    }
    tell_flaws_apart(witness, record, first)?;
    if !record.is_of_seams || record.known_part == Some(Part::BoxTest) {
        return Ok(Retried::Open(Conclusion::of(
            None,
            format!("{about} still misses."),
        )));
    }
    let boxes = record
        .known_part
        .map_or(" They lie well inside their boxes.", |_| "");
    let evidence = format!(
        "{about} still misses. Aimed a little to the side, it hits.{boxes} So the test is not watertight. {SEAMS}"
    );
    Ok(Retried::Open(Conclusion {
        name: Some(NOT_WATERTIGHT),
        ..Conclusion::of(Some(Part::TriangleTest), evidence)
    }))
}

fn about(asked: usize) -> String {
    format!(
        "Asked again about {}, with the rest of the scene taken away, it",
        counted(asked as u64, "lost hit")
    )
}

/// For a `shot` that is lost alone too: the retrials that refute a flaw which only looks like the tracer's.
fn tell_flaws_apart(witness: &mut Witness, record: &mut Record, shot: &Shot) -> Result<()> {
    if record.all_found().count() < LEAST_SHOTS {
        record.found_alone.extend(witness.turned(shot)?.found);
    }
    for flaw in FLAWS {
        if let Prediction::InTightBox(loses) = flaw.prediction
            && loses(shot)
        {
            // A builder that drops flat triangles would keep this one.
            record.blames_tight_boxes = witness.thickened(shot)?.lost.iter().any(loses);
            // The box test would also lose, in a tight box, the like rays that it found.
            if let Some(spared) = record.found.iter().find(|shot| loses(shot)) {
                record
                    .found_alone
                    .extend(witness.without_neighbours(spared)?.found);
            }
        }
    }
    if !record.is_of_seams
        && record
            .best(FLAWS.iter())
            .is_none_or(|best| best.is_threshold())
    {
        let [found, lost] = witness.in_many_sizes(shot).unwrap_or_default();
        record.found_alone.extend(found);
        record.lost_alone.extend(lost);
    }
    Ok(())
}

/// A mesh keeps its own tree and its own units under an instance, so only there can its bugs be told from those
/// of the instance.
fn retry_in_own_space(witness: &mut Witness, faults: &[Shot]) -> Result<Conclusion> {
    let asked = spread(faults, RETRIALS)
        .map(Shot::in_own_space)
        .collect::<Result<Vec<_>>>()?;
    let [mut in_mesh, mut alone] = [0; 2];
    for shot in &asked {
        match witness.in_whole_scene(shot)?.finds_it {
            true => in_mesh += 1,
            false => alone += usize::from(witness.alone(shot)?.finds_it),
        }
    }
    Ok(if in_mesh == asked.len() {
        let evidence = "It finds the lost hits when their mesh is the whole scene, and the rays are moved into that mesh's space.";
        Conclusion::of(Some(Part::Instances), evidence)
    } else if alone == asked.len() {
        blame_scene(witness, &asked[0], &about(alone))?
    } else {
        Conclusion::of(
            None,
            "It loses hits also when their mesh is the whole scene.",
        )
    })
}

/// For a tracer that finds the hits when their triangles are alone, as `about` begins to say.
fn blame_scene(witness: &mut Witness, shot: &Shot, about: &str) -> Result<Conclusion> {
    if witness.in_whole_scene(shot)?.finds_it {
        let text = "It finds a lost hit in the same scene when the ray is sent again among other rays. So an answer depends on the ray's place in its batch, or on chance.";
        return Ok(Conclusion {
            name: Some("unsteady"),
            ..Conclusion::of(None, text)
        });
    }
    // In a whole scene, boxes hold the ray's origin, and an earlier hit ends the ray inside others.
    let lone = witness.turned(shot)?;
    let end = match (
        lone.finds_ray_from_inside || !shot.starts_within(PADDING),
        lone.finds_short_ray,
    ) {
        (true, true) => return Ok(Conclusion::of(Some(Part::Tree), format!("{about} hits."))),
        (false, _) => "starts",
        (_, false) => "ends",
    };
    Ok(Conclusion::of(
        None,
        format!("It also loses a ray that {end} inside the box of a lone triangle."),
    ))
}
