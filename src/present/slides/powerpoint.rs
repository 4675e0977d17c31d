//! The deck as a PowerPoint file, whose titles and texts can be edited and whose pictures can be moved.

use lazy_regex::regex_replace_all;
use maud::{PreEscaped, html};
use pptx::enums::shapes::PpPlaceholderType;
use pptx::enums::text::{MsoVerticalAnchor, PpParagraphAlignment};
use pptx::opc::PackURI;
use pptx::shapes::placeholder::PlaceholderFormat;
use pptx::{
    AutoShape, CoreProperties, Emu, Image, PartNotFoundExt, PlaceholderIndex, PptxResult,
    Presentation, RgbColor, ShapeId, ShapeTree, TextFrame, WriteXml,
};

use super::layout::{PARAGRAPH_GAP, SLIDE, Slide, SlideArea, TextBlock, TextRole};

const OFFICE: &str = "http://schemas.openxmlformats.org";

fn emu(points: f64) -> Emu {
    Emu((points * 12_700.0) as i64)
}

/// Left, top, width and height.
fn sides(area: SlideArea) -> [Emu; 4] {
    [area.corner.x, area.corner.y, area.size.x, area.size.y].map(emu)
}

pub fn write(title: &str, slides: &[Slide]) -> PptxResult<Vec<u8>> {
    let mut deck = Presentation::new()?;
    widen(&mut deck)?;
    let mut properties = CoreProperties::new();
    properties.set_title(title.replace(char::is_control, " "));
    deck.set_core_properties(&properties)?;
    let layouts = deck.slide_layouts()?;
    let title_only = layouts.iter().find(|layout| layout.name == "Title Only");
    let title_only = title_only.or_part_not_found("the layout with only a title")?;

    for slide in slides {
        let name = deck.add_slide(title_only)?.partname;
        let mut shapes = Vec::from_iter(
            (2..)
                .zip(&slide.texts)
                .map(|(id, text)| text_shape(ShapeId(id), text)),
        );
        let image = slide
            .picture
            .as_ref()
            .map(|(picture, _)| Image::from_bytes(picture.png.clone(), "image/png"));
        let stored = image
            .map(|image| PackURI::new(deck.add_image(&image)?))
            .transpose()?;
        let part = deck
            .package_mut()
            .part_mut(&name)
            .or_part_not_found(name.as_str())?;
        if let Some(((picture, area), stored)) = slide.picture.as_ref().zip(stored) {
            let kind = format!("{OFFICE}/officeDocument/2006/relationships/image");
            let link =
                part.rels
                    .add_relationship(kind, stored.relative_ref(name.base_uri()), false);
            let [left, top, width, height] = sides(*area);
            let id = ShapeId(shapes.len() as u32 + 2);
            let description = picture.description.replace(char::is_control, " ");
            shapes.push(ShapeTree::new_picture_xml(
                id,
                "Picture",
                &description,
                &link,
                left,
                top,
                width,
                height,
            ));
        }
        part.blob = slide_xml(&shapes).into_bytes();
    }
    deck.to_bytes()
}

/// The library's template is 4:3, so a slide that a teacher adds would use only a part of the width.
fn widen(deck: &mut Presentation) -> PptxResult<()> {
    for part in deck.package_mut().parts_mut() {
        let xml = String::from_utf8_lossy(&part.blob);
        if part.partname.as_str().ends_with(".xml") {
            let wider = regex_replace_all!(
                r#"(<a:off x|<a:ext cx|<p:sldSz cx)="(\d+)""#,
                &xml,
                |_, key, length: &str| {
                    format!("{key}=\"{}\"", length.parse().unwrap_or(0_u64) * 4 / 3)
                }
            );
            part.blob = wider.replace(" type=\"screen4x3\"", "").into_bytes();
        }
    }
    deck.set_slide_height(emu(SLIDE[1]).0)
}

fn text_shape(id: ShapeId, text: &TextBlock) -> String {
    let [left, top, width, height] = sides(text.area);
    let mut shape = AutoShape::textbox(id, "Text", left, top, width, height);
    if text.role == TextRole::Title {
        shape.name = "Title".into();
        shape.is_textbox = false;
        shape.placeholder = Some(PlaceholderFormat {
            ph_type: Some(PpPlaceholderType::Title),
            idx: PlaceholderIndex(0),
            orient: None,
            sz: None,
        });
    }
    let mut frame = TextFrame::new();
    [
        frame.margin_left,
        frame.margin_right,
        frame.margin_top,
        frame.margin_bottom,
    ] = [Some(Emu(0)); 4];
    frame.vertical_anchor = Some(MsoVerticalAnchor::Top);
    for _ in 1..text.paragraphs.len() {
        frame.add_paragraph();
    }
    for (paragraph, words) in frame.paragraphs_mut().iter_mut().zip(&text.paragraphs) {
        paragraph.set_alignment(PpParagraphAlignment::Left);
        paragraph.space_after = Some(PARAGRAPH_GAP * text.letter_size);
        let run = paragraph.add_run();
        run.set_text(words);
        let colour = text.colour();
        run.font_mut().size = Some(text.letter_size);
        run.font_mut().color = Some(RgbColor::new(colour.0, colour.1, colour.2));
    }
    shape.text_frame = Some(frame);
    shape.to_xml_string()
}

/// The library can make these shapes, but not put them on a slide.
fn slide_xml(shapes: &[String]) -> String {
    let slide = html! {
        p:sld xmlns:a={ (OFFICE) "/drawingml/2006/main" } xmlns:p={ (OFFICE) "/presentationml/2006/main" } {
            p:cSld { p:spTree {
                p:nvGrpSpPr { p:cNvPr id="1" name="" {} p:cNvGrpSpPr {} p:nvPr {} }
                p:grpSpPr {}
                @for shape in shapes { (PreEscaped(shape)) }
            } }
        }
    };
    slide.into_string()
}
