//! For a ray that leaves a surface: where f32 put its origin, and what the protection made of that.

use glam::DVec3;

use super::{Explanation, name_of};
use crate::base::numbers::short;
use crate::commands::text_table::aligned;
use crate::judge::departure::SpawnedRay;
use crate::rays::spawn::{NEAR_ZERO, Protection, Spawn};

fn place(height: f64) -> String {
    match height {
        0.0 => "exactly on the surface".into(),
        ..0.0 => format!("{} under the surface", short(-height)),
        _ => format!("{} above the surface", short(height)),
    }
}

impl Explanation<'_> {
    fn spawned(&self) -> Option<SpawnedRay<'_>> {
        Some(SpawnedRay {
            truth: self.truth,
            ray: &self.ray,
            from: &self.departure.as_ref()?.exact,
            cull: self.settings.cull,
        })
    }

    /// A heading and a table, for a ray that leaves a surface with this protection.
    pub(super) fn spawn_step(&self, Protection { spawn, bias }: Protection) -> Option<String> {
        let spawned = self.spawned()?;
        let computed = DVec3::from(self.departure?.computed);
        let [before, start] =
            [computed, spawned.point_at(self.ray.t_min)].map(|point| spawned.height_of(point));
        let arrival = &spawned.from.arrival;
        let ulp = self.truth.ulp(&arrival.into(), spawned.from.primitive);
        let method = match spawn.has_bias() {
            true => format!("{spawn} with a bias of {}", short(bias.into())),
            false => spawn.to_string(),
        };
        let protection = match (spawn, start - before) {
            (Spawn::None, _) => method,
            (Spawn::Normal, 0.0) if bias > 0.0 => {
                format!("{method}, which rounding swallowed whole")
            }
            (Spawn::Ulps, lift) if computed.abs().min_element() < NEAR_ZERO.into() => format!(
                "{method}, which lifts the origin by {}; a coordinate under 1/32 gets a fixed step",
                short(lift)
            ),
            (Spawn::TMin, lift) => format!("{method}, over which the ray rises by {}", short(lift)),
            (_, ..0.0) => format!(
                "{method}, which moves the origin down by {}",
                short(before - start)
            ),
            (_, lift) => format!("{method}, which lifts the origin by {}", short(lift)),
        };
        let found = format!(
            "{}; the largest coordinate involved has a ULP of {}",
            place(before),
            short(ulp)
        );
        let table = aligned(&[
            ["o + t d lies", &found],
            ["the protection is", &protection],
            ["so the ray starts", &place(start)],
        ]);
        let left = name_of(self.truth.scene(), spawned.from.primitive);
        Some(format!("The ray leaves {left}\n{table}"))
    }

    /// What its start did to the ray, which the verdict does not cover.
    pub(super) fn spawn_conclusion(&self) -> Option<String> {
        let spawned = self.spawned()?;
        let acne = self.judgement.spawn.self_hit.then(|| {
            let left = self.truth.scene().primitive(spawned.from.primitive);
            let why = match spawned.height_of(spawned.point_at(self.ray.t_min)) {
                0.0 => "It starts exactly on that surface, and a hit at the start of the interval counts.",
                ..0.0 => "It starts under that surface, so it has to come up through it.",
                _ if left.is_curved() => {
                    "It starts above that surface, but by less than the test's error, which grows with the radius."
                }
                _ => "It starts above that surface, but by less than the test's own error.",
            };
            format!(
                "This is acne: the ray hits the surface that it leaves, and a ray from the exact point does not.\n\
                 {why} `audit` says how much protection a scene needs."
            )
        });
        let skipped = spawned
            .skipped_blocker()
            .filter(|_| self.judgement.spawn.leak);
        let leak = skipped.map(|blocker| {
            format!(
                "This is a leak: the ray from the exact point is blocked, but this one starts beyond {}.",
                name_of(self.truth.scene(), blocker)
            )
        });
        let flaws = Vec::from_iter(acne.into_iter().chain(leak));
        Some(match flaws.is_empty() {
            true => "The ray left its surface with neither acne nor a leak.".into(),
            false => flaws.join("\n"),
        })
    }
}
