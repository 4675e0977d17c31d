//! The lines of an audit about rays that leave the mesh.

use super::answer::Audit;
use super::gate::Obstacle;
use super::spawn::BiasWindow;
use super::spawn_trial::SpawnRates;
use super::text::{AuditLine, rate_or_bound, under};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::short;
use crate::base::statistics::Share;
use crate::present::findings::ACNE_AND_LEAK;
use crate::rays::spawn::Spawn;

impl SpawnRates {
    pub fn method(&self) -> String {
        match (self.spawn, self.bias) {
            (Spawn::None, _) => "spawn none".into(),
            (spawn, Some(bias)) => format!("{spawn} with a bias of {}", short(bias)),
            (spawn, None) => spawn.to_string(),
        }
    }

    fn describe(&self) -> String {
        let trials = self.ray_count;
        let [acne, leaks] =
            [self.self_hits, self.leaks].map(|events| rate_or_bound(Share { events, trials }));
        let place = if self.self_hits + self.leaks > 0 {
            self.aimed_at.phrase()
        } else {
            ""
        };
        format!("{}: acne {acne}, leaks {leaks}{place}", self.method())
    }
}

impl BiasWindow {
    fn describe(&self) -> String {
        let spawn = self.spawn;
        match (self.ends(), self.acne_needs.zip(self.leaks_allow)) {
            (Some((least, most)), _) if self.limited_by_leaks => {
                format!(
                    "{spawn} avoids both with a bias from {} to {}",
                    short(least),
                    short(most)
                )
            }
            (Some((least, _)), _) => {
                format!(
                    "{spawn} avoids both with a bias from {} up to the mesh's size",
                    short(least)
                )
            }
            (None, Some((needs, allow))) if needs > allow => format!(
                "{spawn} has no safe bias: it takes {} to stop acne, but leaks pass the limit above {}",
                short(needs),
                short(allow)
            ),
            (None, _) => format!("{spawn} has no bias that was confirmed to be safe"),
        }
    }
}

impl Audit {
    /// It follows "with the camera".
    pub fn view_reach(&self, sizes: f64, limited_by: Obstacle) -> String {
        let length = Typed.number(sizes * self.size, 2);
        let unit = if sizes == 1.0 { "size" } else { "sizes" };
        format!(
            "up to {length} away, which is {} scene {unit}{}",
            short(sizes),
            limited_by.aside()
        )
    }

    /// How far from the origin, and from the camera, the user's method and bias hold.
    fn reach(&self, own: &SpawnRates) -> String {
        let bounce = &self.bounce;
        let method = match self.checks_spawn {
            true => own.method(),
            false => format!("the usual {}", own.method()),
        };
        let offset = bounce.largest_offset.zip(bounce.offset_limited_by);
        let offset = offset.map(|(offset, obstacle)| {
            format!(
                "up to {} from the origin{}",
                short(offset),
                obstacle.aside()
            )
        });
        let view = bounce
            .largest_view_distance
            .zip(bounce.view_distance_limited_by);
        let view = view.map(|(sizes, obstacle)| {
            format!("with the camera {}", self.view_reach(sizes, obstacle))
        });
        let holds = Vec::from_iter(offset.into_iter().chain(view));
        let fails = |rates: &SpawnRates| rates.is_surely_unsafe(self.max_loss);
        if !holds.is_empty() {
            format!("{method} holds {}", holds.join(", and "))
        } else if bounce.at_origin.as_ref().is_some_and(fails) {
            format!("{method} fails even at the origin")
        } else {
            format!("{method} was not confirmed to hold even at the origin")
        }
    }

    /// They are all with the user's kernel. There is one, unless the user has asked about a method.
    pub fn spawn_lines(&self) -> Vec<AuditLine> {
        let Some(own) = &self.bounce.own else {
            return Vec::new();
        };
        let camera = Typed.number(self.view_distance * self.size, 2);
        let given = format!("{} and the camera {camera} away", self.kernel);
        let windows = self.bounce.windows.iter().map(BiasWindow::describe);
        if !self.checks_spawn {
            let windows = Vec::from_iter(windows).join("; ");
            let reach = self.reach(own);
            let text = format!(
                "With {given}, {windows}. With that kernel, {reach}. To check your own, give --spawn or --bias."
            );
            return vec![("Acne and leaks", text)];
        }
        let others = self.bounce.without_bias.iter();
        let others = others.filter(|rates| rates.spawn != own.spawn);
        let rates = [own].into_iter().chain(others).map(SpawnRates::describe);
        let about = format!("{ACNE_AND_LEAK} These are measured with {given}.");
        let mut lines = vec![("Acne and leaks", about)];
        lines.extend(under("Biases", windows));
        lines.push(("Distance", self.reach(own)));
        lines.extend(under("Methods", rates));
        lines
    }
}
