//! Runs a student's JavaScript in QuickJS, which is given the language alone: no files, no network and no modules.

use rquickjs::context::EvalOptions;
use rquickjs::{Coerced, Context, Ctx, Function, Runtime};

use super::job::{ExamAnswers, ExamOutcome};
use super::not_marked;
use crate::base::Error;
use crate::course::paper::Paper;
use crate::course::script::{failure, with_harness};
use crate::course::submission::NoAnswer;

pub fn answer(source: &str, papers: &[Paper]) -> ExamOutcome {
    let context = Runtime::new().and_then(|runtime| Context::full(&runtime));
    let context = context.map_err(|cause| not_marked(Error::Failed(cause.to_string())))?;
    context.with(|engine| {
        let thrown = |cause| thrown(&engine, source, cause);
        // As a browser runs a script.
        let mut options = EvalOptions::default();
        options.strict = false;
        engine
            .eval_with_options::<(), _>(with_harness(source), options)
            .map_err(thrown)?;
        let ask: Function = engine
            .eval("(questions) => Array.from(raygaugeAnswer(questions))")
            .map_err(thrown)?;
        let replies = |paper: &Paper| {
            let numbers: Vec<f32> = ask.call((paper.questions(),)).map_err(thrown)?;
            Ok(bytemuck::cast_vec(numbers))
        };
        Ok(ExamAnswers {
            papers: papers.iter().map(replies).collect(),
            unfilled: Vec::new(),
        })
    })
}

fn thrown(engine: &Ctx, source: &str, cause: rquickjs::Error) -> NoAnswer {
    let value = engine.catch();
    let stack = value.as_exception().and_then(|error| error.stack());
    let message = value
        .get::<Coerced<String>>()
        .ok()
        .filter(|_| cause.is_exception());
    failure(
        source,
        &message.map_or(cause.to_string(), |text| text.0),
        &stack.unwrap_or_default(),
    )
}
