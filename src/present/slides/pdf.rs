//! The deck as PDF. Each slide is drawn as SVG, which svg2pdf turns into the content of a page.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use maud::{PreEscaped, html};
use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, TextStr};

use super::layout::{LEADING, PARAGRAPH_GAP, SLIDE, Slide};
use crate::base::{Error, Result};
use crate::present::marks::{Align, Mark, to_svg};
use crate::present::typeset;

pub fn write(title: &str, slides: &[Slide]) -> Result<Vec<u8>> {
    const DRAWING: Name = Name(b"Slide");
    let [width, height] = SLIDE.map(|side| side as f32);
    let mut next = Ref::new(1);
    let [catalog, tree, about] = [(); 3].map(|()| next.bump());
    let mut pdf = Pdf::new();
    let mut pages = Vec::new();
    for slide in slides {
        let (chunk, drawing) =
            svg2pdf::to_chunk(&typeset::parse(&svg(slide)?)?, Default::default())
                .map_err(|cause| Error::Failed(format!("cannot make a slide: {cause}")))?;
        let mut numbers = HashMap::new();
        pdf.extend(&chunk.renumber(|old| *numbers.entry(old).or_insert_with(|| next.bump())));

        let [page_number, content_number] = [(); 2].map(|()| next.bump());
        let mut content = Content::new();
        content
            .transform([width, 0.0, 0.0, height, 0.0, 0.0])
            .x_object(DRAWING);
        pdf.stream(content_number, &content.finish());
        let mut page = pdf.page(page_number);
        page.media_box(Rect::new(0.0, 0.0, width, height))
            .parent(tree)
            .contents(content_number);
        page.resources()
            .x_objects()
            .pair(DRAWING, numbers[&drawing]);
        page.finish();
        pages.push(page_number);
    }
    pdf.catalog(catalog).pages(tree);
    pdf.pages(tree).count(pages.len() as i32).kids(pages);
    pdf.document_info(about).title(TextStr(title));
    Ok(pdf.finish())
}

fn svg(slide: &Slide) -> Result<String> {
    let mut marks = Vec::new();
    for text in &slide.texts {
        let size = text.letter_size;
        let [left, mut top] = text.area.corner.to_array();
        for lines in text.lines() {
            for line in lines {
                let at = [left, top + size * LEADING / 2.0];
                marks.extend(
                    (at[1] < SLIDE[1])
                        .then(|| Mark::text(at, &line, size, text.colour(), Align::Start)),
                );
                top += size * LEADING;
            }
            top += size * PARAGRAPH_GAP;
        }
    }
    let page = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(SLIDE[0]) height=(SLIDE[1]) {
            @if let Some((picture, area)) = &slide.picture {
                @let source = match &picture.svg {
                    Some(svg) => format!("data:image/svg+xml;base64,{}", BASE64.encode(svg)),
                    None => format!("data:image/png;base64,{}", BASE64.encode(&picture.png)),
                };
                image x=(area.corner.x) y=(area.corner.y) width=(area.size.x) height=(area.size.y) href=(source) {}
            }
            (PreEscaped(to_svg(&marks, SLIDE, SLIDE)?))
        }
    };
    Ok(page.into_string())
}
