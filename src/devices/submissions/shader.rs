//! Runs a student's GLSL on Vulkan.

use itertools::Itertools;

use super::files::HandedIn;
use super::job::{ExamAnswers, ExamOutcome};
use super::not_marked;
use super::settings::{HostSetting, is_of_other_shapes, take_settings};
use crate::base::Result;
use crate::base::declarations::Declarations;
use crate::base::error::invalid;
use crate::base::limits::LONGEST_WAIT;
use crate::base::shader::{ShaderFile, shader};
use crate::course::glsl::{Surroundings, failure, prepared};
use crate::course::paper::Paper;
use crate::course::reply::Reply;
use crate::course::submission::NoAnswer;
use crate::devices::choice;
use crate::devices::user_kernel::includes::{key, place_of};
use crate::tracer::kernels::UserRole;
use crate::vulkan::buffer::{Buffer, Staging};
use crate::vulkan::context::Context;
use crate::vulkan::features::ROBUST_BUFFERS;
use crate::vulkan::glsl;
use crate::vulkan::pipeline::Pipeline;
use crate::vulkan::spirv::{
    Resource, globals_read, measures_buffer, resources, with_zeroed_variables,
};

/// As in `answer.comp`.
const WORKGROUP_SIZE: usize = 64;
/// Of the vertices, the triangles, the questions and the replies.
const BINDINGS: [u32; 4] = [5, 6, 30, 31];
const STAGING_BYTES: usize = 1 << 16;

pub fn answer(handed_in: &HandedIn, papers: &[Paper], device: &str) -> ExamOutcome {
    let mut texts = Vec::from_iter(handed_in.texts.iter().map(|text| prepared(text)));
    let settings = take_settings(&mut texts);
    let spirv = compile(handed_in, &texts, &settings)?;
    run(&spirv, &settings, papers, device).map_err(not_marked)
}

fn compile(
    handed_in: &HandedIn,
    texts: &[String],
    settings: &[HostSetting],
) -> std::result::Result<Vec<u32>, NoAnswer> {
    let own = Declarations::of(texts.iter().map(String::as_str));
    let statements = settings.iter().filter_map(HostSetting::statement).join(" ");
    let Surroundings { before, after } = Surroundings::new(
        handed_in.form,
        &own,
        shader!("course/answer.comp").text,
        &statements,
    )?;
    let text = format!("{before}#include \"{}\"{after}", key(UserRole::Triangle, 0));
    let find = |name: &str, depth| {
        let place = place_of(UserRole::Triangle, name, depth)?;
        texts.get(place).map(String::as_str)
    };
    let main = ShaderFile {
        name: "exam.comp",
        text: &text,
    };
    glsl::compile("", main, &find).map_err(|log| {
        failure(
            handed_in.form,
            &log.0,
            &handed_in.included,
            texts[0].lines().count(),
        )
    })
}

fn run(
    spirv: &[u32],
    settings: &[HostSetting],
    papers: &[Paper],
    device: &str,
) -> Result<ExamAnswers> {
    let mut adapter = choice::find(&device.to_lowercase())?;
    adapter.features.push(&ROBUST_BUFFERS);
    adapter.admit("the shader", spirv)?;
    let read = globals_read(spirv)?;
    let settings = Vec::from_iter(
        settings
            .iter()
            .filter(|setting| read.contains(&setting.variable)),
    );
    let used = Vec::from_iter(
        resources(spirv)?
            .into_iter()
            .filter(|resource| resource.is_used),
    );
    if let Some(Resource { name, .. }) = used.iter().find(|resource| !resource.is_storage) {
        return Err(invalid!("it uses `{name}`, which is not a buffer"));
    }
    let goes_by_length = measures_buffer(spirv, BINDINGS[1])?;

    let context = Context::open(&adapter, LONGEST_WAIT)?;
    let pipeline = Pipeline::new(&context, &with_zeroed_variables(spirv)?)?;
    let mut staging = Staging::new(&context, STAGING_BYTES)?;
    let nothing = Buffer::all_but_empty(&context)?;
    let mut answers = ExamAnswers::default();
    for paper in papers {
        let rays = paper.chunk.rays.len();
        let mut replies = vec![0u32; rays * size_of::<Reply>() / size_of::<u32>()];
        let mut triangles = paper.triangle_buffer();
        triangles.truncate(paper.scene().triangles.len() + usize::from(!goes_by_length));
        let buffers = [
            staging.place(&paper.vertex_buffer())?,
            staging.place(&triangles)?,
            staging.place(&paper.questions())?,
            staging.place(&replies)?,
        ];
        let [.., output] = &buffers;
        let at = |binding| {
            BINDINGS
                .iter()
                .position(|&own| own == binding)
                .map_or(&nothing, |place| &buffers[place])
        };
        let named = Vec::from_iter(
            used.iter()
                .map(|resource| (resource.name.as_str(), at(resource.binding))),
        );
        context.run(&[pipeline.launch(
            &named,
            (),
            [rays.div_ceil(WORKGROUP_SIZE) as u32, 1],
        )?])?;
        staging.download(output, &mut replies)?;
        answers.papers.push(Ok(replies));
    }
    let empty = used.iter().filter(|resource| {
        !BINDINGS.contains(&resource.binding) && !is_of_other_shapes(&resource.name)
    });
    answers.unfilled.extend(
        settings
            .iter()
            .filter(|setting| !setting.is_filled())
            .map(|setting| setting.name.clone()),
    );
    answers
        .unfilled
        .extend(empty.map(|resource| resource.name.clone()));
    Ok(answers)
}
