//! The WebAssembly module of the workbench. The page in `workbench/` runs a student's code, and this judges it.

mod picture;
mod webgl;

use wasm_bindgen::prelude::*;

use self::picture::Painting;
use crate::course::marking::{Exam, Marking};
use crate::course::paper::{Paper, papers};
use crate::course::rubric::Rubric;
use crate::course::submission::{Form, NoAnswer, Replies, TIME_LIMIT, Trouble, is_attempt};
use crate::course::{glsl, script};

/// One text of a student's, on its way through the exam.
#[wasm_bindgen]
pub struct Attempt {
    source: String,
    form: Form,
    exam: Exam,
    /// For the papers so far.
    replies: Vec<Replies>,
    /// What kept it from any answer.
    failure: Option<NoAnswer>,
}

/// What the page shows of a marking.
#[wasm_bindgen(getter_with_clone)]
pub struct Feedback {
    /// The mark and the bugs, in HTML.
    pub summary: String,
    /// In HTML.
    pub checks: String,
    /// The line that kept it from running.
    pub line: Option<usize>,
    /// What is wrong on that line.
    pub error: String,
    /// Whether it answered the first paper.
    pub runs: bool,
}

#[wasm_bindgen]
impl Attempt {
    /// The `source` is JavaScript, or else GLSL.
    #[wasm_bindgen(constructor)]
    pub fn new(source: String, is_glsl: bool) -> Result<Self, JsError> {
        Ok(Self {
            form: if is_glsl {
                Form::of_glsl(&source)
            } else {
                Form::Script
            },
            source,
            exam: Exam {
                papers: papers()?,
                rubric: Rubric::default(),
            },
            replies: Vec::new(),
            failure: None,
        })
    }

    /// How many seconds it may run for.
    pub fn seconds() -> f64 {
        TIME_LIMIT.as_secs_f64()
    }

    /// The whole script, or fragment shaders to try in turn. There is none if it cannot run.
    pub fn programs(&mut self) -> Vec<String> {
        let programs = match self.form {
            Form::Script => Ok(vec![script::with_harness(&self.source)]),
            form => webgl::shaders(form, &self.source),
        };
        programs
            .map_err(|failure| self.failure = Some(failure))
            .unwrap_or_default()
    }

    /// Those of the next paper, while there is one to ask.
    pub fn questions(&self) -> Option<Vec<f32>> {
        self.next_paper().map(Paper::questions)
    }

    /// Takes the replies to the last questions.
    pub fn answer(&mut self, numbers: &[f32]) {
        self.replies
            .extend(self.next_paper().map(|paper| paper.read(numbers)));
    }

    /// Takes a script's error in place of those replies.
    pub fn throws(&mut self, message: &str, stack: &str) {
        self.replies
            .push(Err(script::failure(&self.source, message, stack)));
    }

    /// Takes the logs of the shaders, if none compiles.
    pub fn does_not_compile(&mut self, logs: Vec<String>) {
        let log = logs
            .iter()
            .min_by_key(|log| log.lines().count())
            .map_or("", String::as_str);
        let mut failure = glsl::failure(self.form, log, &[], self.source.lines().count());
        if webgl::may_be_too_strict(log) {
            failure.trouble = Trouble::NotMarked;
            failure.reason += "\nWebGL is stricter than the marker, which may accept this. To see your mark here, use no `double`, no `?:` between structs and no list in braces, and write float(n) where an integer meets a float.";
        }
        self.failure = Some(failure);
    }

    /// Notes that its time has run out.
    pub fn hangs(&mut self) {
        self.failure = Some(NoAnswer::after_seconds(Self::seconds()));
    }

    /// Notes that the browser cannot run GLSL.
    pub fn lacks_webgl(&mut self) {
        self.failure = Some(Trouble::NotMarked.because("This browser offers no WebGL 2 at present, and GLSL needs it. JavaScript works without it."));
    }

    /// As `mark` would give it.
    pub fn feedback(&self) -> Feedback {
        let mut replies = self.replies.iter().cloned();
        let marking: Marking = match self.failure.clone() {
            Some(failure) => failure.into(),
            None => self
                .exam
                .mark(self.form, is_attempt(&self.source), |paper| {
                    replies.next().unwrap_or_else(|| paper.read(&[]))
                }),
        };
        let failure = self
            .replies
            .iter()
            .find_map(|replies| replies.as_ref().err())
            .or(self.failure.as_ref());
        Feedback {
            summary: marking.summary_html().0,
            checks: marking.checks_html().0,
            line: failure.and_then(|failure| failure.line),
            error: failure.map_or(String::new(), |failure| failure.reason.clone()),
            runs: !marking.checks.is_empty(),
        }
    }

    /// The scene that it is to draw.
    pub fn painting(&self, scale: f64, offset: f64) -> Result<Painting, JsError> {
        Ok(Painting::new(self.form, scale, offset)?)
    }
}

impl Attempt {
    fn next_paper(&self) -> Option<&Paper> {
        let has_failed = self.failure.is_some() || self.replies.first().is_some_and(Result::is_err);
        self.exam
            .papers
            .get(self.replies.len())
            .filter(|_| !has_failed)
    }
}
