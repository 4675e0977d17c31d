//! `judge`.

use std::path::PathBuf;

use clap::Args;

use super::flags::{AxisFlags, Single, share};
use super::trace::{check_not_inputs, judge_all, summary};
use super::{say, say_table};
use crate::numbers::{counted, short};
use crate::ray::Hit;
use crate::rays::file::RayFile;
use crate::rays::hits_file::{FileHit, read_hits};
use crate::results::writer::write_whole;
use crate::study::Stage;
use crate::verdict::Exam;
use crate::words::Verdict;
use crate::{Error, Result};

/// Ties and neighbours show the right surface, so they are not among these.
const WRONG: [Verdict; 3] = [
    Verdict::FalseRejection,
    Verdict::FalseAcceptance,
    Verdict::WrongDistance,
];

#[derive(Args)]
#[command(after_help = "Example:
  raygauge trace --rays edges --out rays.csv --save-scene scene.obj
  your-tracer scene.obj rays.csv > hits.csv
  raygauge judge --scene scene.obj --rays rays.csv --hits hits.csv --check")]
pub struct Judge {
    /// The other tracer's rows: ray,primitive,t
    #[arg(long, value_name = "FILE.csv")]
    hits: PathBuf,
    /// Also write each ray's verdict, as `trace` does
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Exit with status 1 on false rejections, false acceptances or wrong distances
    #[arg(long)]
    check: bool,
    /// The share of rays that --check allows to be wrong, such as 0.01%
    #[arg(long, value_parser = share, default_value = "0", value_name = "SHARE")]
    max_wrong: f64,
    #[command(flatten)]
    axes: AxisFlags,
}

impl Judge {
    pub fn run(self) -> Result<()> {
        let axes = self.axes.axes()?;
        let Single { group, .. } = Single::of(&axes, "judge")?;
        let mut stage = Stage::default();
        check_not_inputs(
            self.out.iter(),
            &[axes.files(), vec![self.hits.clone()]].concat(),
        )?;
        let truth = stage.truth(&group.scene)?;
        let ray_count = group
            .rays
            .source
            .path()
            .map_or(Ok(group.rays.count), RayFile::count_rays)?;
        let given = read_hits(
            &self.hits,
            ray_count,
            truth.scene().primitive_count().into(),
        )?;

        let mut strays = 0;
        let answer = |first: u64, exam: &Exam| {
            let hit = |hit: &Option<FileHit>| {
                hit.as_ref().map_or(Hit::MISS, |hit| {
                    Hit::new(hit.primitive, hit.t as f32, f32::NAN, f32::NAN)
                })
            };
            let hits = Vec::from_iter(
                given
                    .iter()
                    .skip(first as usize)
                    .take(exam.rays.len())
                    .map(hit),
            );
            let judgements = exam.judge(&hits)?;
            strays += exam.strays(&hits, &judgements);
            Ok((hits, judgements))
        };
        let tally = match &self.out {
            Some(path) => write_whole(path, |file| {
                judge_all(&mut stage, &group, Some((file, path)), answer)
            }),
            None => judge_all(&mut stage, &group, None, answer),
        }?;

        say(format!(
            "In {}: {}",
            group.scene.source.label(),
            summary(&tally, truth.scene())
        ))?;
        if strays > 0 {
            eprintln!(
                "warning: for {} the ray passes well clear of the triangle, which only lies in the right plane; \
                 check that you number primitives from 0, in the file's order",
                counted(strays, "neighbour")
            );
        }
        let mut table = vec![Vec::from(
            ["ray", "verdict", "your hit", "true hit"].map(String::from),
        )];
        for worst in tally
            .worst_rays(0)
            .iter()
            .filter(|worst| WRONG.contains(&worst.verdict))
        {
            let place = |hit: Option<(u32, f64)>| {
                hit.map_or("none".into(), |(primitive, t)| {
                    format!("{primitive} at t = {t:.8e}")
                })
            };
            let true_hit = truth.closest(&stage.rays(&group)?.nth(worst.ray)?, group.cull);
            let yours = given[worst.ray as usize]
                .as_ref()
                .map(|hit| (hit.primitive, hit.t));
            table.push(vec![
                worst.ray.to_string(),
                worst.verdict.to_string(),
                place(yours),
                place(true_hit.map(|hit| (hit.primitive, hit.at.t))),
            ]);
        }
        if table.len() > 1 {
            say("The worst rays:")?;
            say_table(&table)?;
        }
        let wrong: u64 = WRONG.iter().map(|&verdict| tally.count(verdict)).sum();
        if self.check && wrong as f64 > self.max_wrong * tally.rays as f64 {
            return Err(Error::Failed(format!(
                "{} of {} wrong, over --max-wrong {}",
                wrong,
                counted(tally.rays, "ray"),
                short(self.max_wrong)
            )));
        }
        Ok(())
    }
}
