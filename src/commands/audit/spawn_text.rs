//! An audit's findings on rays that leave the mesh.

use itertools::{Itertools, chain};

use super::answer::{Audit, Traced};
use super::spawn::BiasWindow;
use super::text::rate_or_bound;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::short;
use crate::commands::check::Obstacle;
use crate::plan::outline::Topic;
use crate::present::findings::{ACNE_AND_LEAK, Finding};
use crate::present::names::spawn_method;
use crate::results::columns::{LEAK_RATE, SELF_HIT_RATE};

impl Traced {
    fn acne_and_leaks(&self) -> String {
        let [acne, leaks] = [SELF_HIT_RATE, LEAK_RATE].map(|flaw| rate_or_bound(flaw, self));
        let is_flawed = self.self_hits.max(self.leaks) > Some(0);
        let place = if is_flawed {
            self.aimed_at.phrase()
        } else {
            ""
        };
        format!("{}: acne {acne}, leaks {leaks}{place}", spawn_method(self))
    }
}

impl BiasWindow {
    fn describe(&self) -> String {
        let spawn = self.spawn;
        match (self.ends(), self.acne_needs.zip(self.leaks_allow)) {
            (Some((least, most)), _) => {
                let end = match self.limited_by_leaks {
                    true => format!("to {}", short(most)),
                    false => "up to the mesh's size".into(),
                };
                format!(
                    "{spawn} avoids both with a bias from {} {end}",
                    short(least)
                )
            }
            (None, Some((needs, allow))) if needs > allow => {
                let [needs, allow] = [needs, allow].map(short);
                format!(
                    "{spawn} has no safe bias: it takes {needs} to stop acne, but leaks pass the limit above {allow}"
                )
            }
            (None, _) => format!("{spawn} has no bias that was confirmed to be safe"),
        }
    }
}

impl Audit {
    pub fn view_reach(&self, sizes: f64, limited_by: Obstacle) -> String {
        let length = Typed.number(sizes * self.size, 2);
        let unit = if sizes == 1.0 { "size" } else { "sizes" };
        let sizes = format!("{} scene {unit}{}", short(sizes), limited_by.aside());
        format!("with the camera up to {length} away, which is {sizes}")
    }

    /// How far from the origin, and from the camera, the user's method and bias hold.
    fn reach(&self, own: &Traced) -> String {
        let bounce = &self.bounce;
        let usual = if self.checks_spawn { "" } else { "the usual " };
        let offset = bounce
            .largest_offset
            .map(short)
            .zip(bounce.offset_limited_by);
        let offset = offset.map(|(far, end)| format!("up to {far} from the origin{}", end.aside()));
        let view = bounce
            .largest_view_distance
            .zip(bounce.view_distance_limited_by);
        let view = view.map(|(sizes, end)| self.view_reach(sizes, end));
        let holds = chain(offset, view).join(", and ");
        let fails = |row: &Traced| {
            let mut flaws = [SELF_HIT_RATE, LEAK_RATE]
                .into_iter()
                .filter_map(|flaw| flaw.share(row));
            flaws.any(|share| share.is_surely_over(self.max_loss))
        };
        let outcome = match &bounce.at_origin {
            _ if !holds.is_empty() => &format!("holds {holds}"),
            Some(rates) if fails(rates) => "fails even at the origin",
            _ => "was not confirmed to hold even at the origin",
        };
        format!("{usual}{} {outcome}", spawn_method(own))
    }

    /// They are all with the user's kernel. There is one, unless the user has asked about a method.
    pub fn on_bounces(&self) -> Vec<Finding> {
        let Some(own) = &self.bounce.own else {
            return Vec::new();
        };
        let heading = Topic::Acne.heading();
        let camera = Typed.number(self.view_distance * self.size, 2);
        let given = format!("{} and the camera {camera} away", self.kernel);
        let mut windows = self.bounce.windows.iter().map(BiasWindow::describe);
        let reach = self.reach(own);
        if !self.checks_spawn {
            let mut brief =
                Finding::under(heading, format!("With {given}, {}.", windows.join("; ")));
            brief.sentences.push(format!("With that kernel, {reach}."));
            brief
                .sentences
                .push("To check your own, give --spawn or --bias.".into());
            return vec![brief];
        }
        let others = self.bounce.without_bias.iter();
        let methods = chain([own], others.filter(|rates| rates.spawn != own.spawn));
        let about = format!("{ACNE_AND_LEAK} These are measured with {given}.");
        Vec::from_iter(chain!(
            [Finding::under(heading, about)],
            Finding::of_lines("Biases", windows),
            [Finding::under("Distance", reach)],
            Finding::of_lines("Methods", methods.map(Traced::acne_and_leaks)),
        ))
    }
}
