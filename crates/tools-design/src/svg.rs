//! SVG markup, as the elements that JSX comes to.

mod fonts;
mod path;

use std::collections::BTreeSet;

use kurbo::{Affine, Point, Rect, Shape};
use parking_lot::Mutex;
use serde_json::json;
use toolyard_fig::{Color, Fonts};
use toolyard_fig_render::{hex, path_data};
use toolyard_mcp::Failure;
use usvg::{ImageKind, Node, filtra_types::Primitive};

use self::fonts::FontFiles;
use crate::{Json, Outcome, editor::Editor, properties::matrix, require, values};

/// `<use>` can multiply a short document many times over.
const MAX_SHAPES: usize = 20_000;
const MAX_DEPTH: u32 = 100;

/// Signs of what the parser passes over in silence.
const UNREAD: [(&str, &str); 5] = [
    ("var(--", "colours given by var(), which become black"),
    ("oklch(", "colours in oklch() or oklab(), which become black"),
    ("oklab(", "colours in oklch() or oklab(), which become black"),
    ("non-scaling-stroke", "vector-effect"),
    ("<foreignObject", "foreignObject"),
];

struct Reader<'r, 'd> {
    editor: &'r mut Editor<'d>,
    left_out: BTreeSet<&'static str>,
    shapes: usize,
}

/// A frame with what the markup draws, and the kinds of thing that it lacks.
pub(crate) fn read(
    editor: &mut Editor<'_>,
    markup: &str,
    color: Option<Color>,
) -> Outcome<(Json, BTreeSet<&'static str>)> {
    let (fonts, has_link) =
        (FontFiles { fonts: editor.scene.fonts(), used: Mutex::default() }, Mutex::new(false));
    let style_sheet = color.map(|color| format!("svg {{ color: {} }}", hex(color)));
    let options = usvg::Options {
        style_sheet,
        font_family: Fonts::BUNDLED.into(),
        max_depth: MAX_DEPTH,
        ..Default::default()
    };
    let mut resolvers = usvg::Resolvers { font: &fonts, ..Default::default() };
    resolvers.image_href.resolve_string = Box::new(|_, _, _| {
        *has_link.lock() = true;
        None
    });
    let tree = usvg::Tree::from_str(markup.trim_start_matches('\u{feff}').trim_start(), &options, &resolvers);
    let tree = tree.map_err(|error| {
        Failure::new(format!(
            "svg is not valid SVG, or has over {MAX_DEPTH} levels or too many parts: {error}"
        ))
    })?;
    let mut reader = Reader { editor, left_out: BTreeSet::new(), shapes: 0 };
    reader.left_out.extend(has_link.lock().then_some("images that are linked rather than embedded"));
    reader.left_out.extend(UNREAD.iter().filter(|(sign, _)| markup.contains(sign)).map(|(_, what)| *what));
    let children = reader.children(tree.root(), Affine::IDENTITY)?;
    require!(!children.is_empty() || !reader.left_out.is_empty(), "the SVG draws nothing");
    let props =
        json!({"name": "SVG", "w": tree.size().width(), "h": tree.size().height(), "overflow": "hidden"});
    Ok((json!({"type": "frame", "props": props, "children": children}), reader.left_out))
}

fn affine(by: usvg::Transform) -> Affine {
    Affine::new([by.sx, by.ky, by.kx, by.sy, by.tx, by.ty].map(f64::from))
}

fn group(props: &Json, children: &[Json]) -> Option<Json> {
    (!children.is_empty()).then(|| json!({"type": "group", "props": props, "children": children}))
}

fn masked(mask: &[Json], kind: &str, children: Vec<Json>) -> Vec<Json> {
    let mask = group(&json!({"name": "Mask", "isMask": true, "maskType": kind}), mask)
        .filter(|_| !children.is_empty());
    let both = mask.map(|mask| [vec![mask], children].concat()).unwrap_or_default();
    group(&json!({"name": "Mask group"}), &both).into_iter().collect()
}

fn name(id: &str) -> Option<&str> {
    Some(id).filter(|id| !id.is_empty())
}

impl Reader<'_, '_> {
    fn children(&mut self, parent: &usvg::Group, place: Affine) -> Outcome<Vec<Json>> {
        let mut elements = Vec::new();
        for child in parent.children() {
            self.shapes += 1;
            require!(self.shapes <= MAX_SHAPES, "an SVG may have {MAX_SHAPES} shapes and groups");
            match child {
                Node::Group(inner) => elements.extend(self.group(inner, place)?),
                Node::Text(text) => elements.extend(self.group(text.flattened(), place)?),
                Node::Path(path) if path.is_visible() => elements.extend(self.path(path, place)),
                Node::Image(image) if image.is_visible() => elements.extend(self.image(image, place)?),
                _ => {}
            }
        }
        Ok(elements)
    }

    fn group(&mut self, own: &usvg::Group, outer: Affine) -> Outcome<Vec<Json>> {
        let place = outer * affine(own.transform());
        let mut children = self.children(own, place)?;
        let effects: Vec<_> = own.filters().iter().flat_map(|filter| self.effects(filter, place)).collect();
        if !effects.is_empty() {
            children =
                group(&json!({"name": "Effects", "effects": effects}), &children).into_iter().collect();
        }
        for mask in std::iter::successors(own.mask(), |mask| mask.mask()) {
            let sides = |rect: usvg::NonZeroRect| {
                Rect::new(rect.left().into(), rect.top().into(), rect.right().into(), rect.bottom().into())
            };
            if mask
                .root()
                .layer_bounding_box()
                .is_some_and(|drawn| !sides(mask.rect()).inflate(0.01, 0.01).contains_rect(sides(drawn)))
            {
                let props = json!({"name": "Mask region", "d": path_data(&(place * sides(mask.rect()).to_path(0.0))), "bg": "black"});
                children = masked(&[json!({"type": "vector", "props": props})], "VECTOR", children);
            }
        }
        let clips = std::iter::successors(own.clip_path(), |clip| clip.clip_path())
            .map(|clip| (clip.root(), place * affine(clip.transform()), "VECTOR"));
        let masks = std::iter::successors(own.mask(), |mask| mask.mask()).map(|mask| {
            (mask.root(), place, if mask.kind() == usvg::MaskType::Alpha { "ALPHA" } else { "LUMINANCE" })
        });
        for (shapes, place, kind) in clips.chain(masks) {
            children = masked(&self.children(shapes, place)?, kind, children);
        }
        if own.opacity().get() == 1.0 && own.blend_mode() == usvg::BlendMode::Normal && own.id().is_empty() {
            return Ok(children);
        }
        let blend = (own.blend_mode() != usvg::BlendMode::Normal).then(|| own.blend_mode().to_string());
        Ok(group(
            &json!({"name": name(own.id()), "opacity": own.opacity().get(), "blendMode": blend}),
            &children,
        )
        .into_iter()
        .collect())
    }

    fn effects(&mut self, filter: &usvg::filter::Filter, place: Affine) -> Option<Json> {
        let scale = place.determinant().abs().sqrt();
        let primitives: Vec<_> = filter.nodes().iter().map(|node| &node.primitive).collect();
        match primitives[..] {
            // The longer is how Figma writes one.
            [Primitive::GaussianBlur(blur)]
            | [Primitive::Flood(_), Primitive::Blend(_), Primitive::GaussianBlur(blur)] => {
                Some(json!({"type": "LAYER_BLUR", "radius": 2.0 * scale * f64::from(blur.std_dev_x)}))
            }
            [Primitive::DropShadow(shadow)] => {
                let Point { x, y } = place.with_translation(kurbo::Vec2::ZERO)
                    * Point::new(shadow.dx.into(), shadow.dy.into());
                let sigma = scale * f64::from(shadow.std_dev_x);
                let color = values::color([
                    shadow.color.r,
                    shadow.color.g,
                    shadow.color.b,
                    shadow.color.a * shadow.opacity,
                ]);
                Some(
                    json!({"type": "DROP_SHADOW", "offset": {"x": x, "y": y}, "radius": 2.0 * sigma, "color": color, "showShadowBehindNode": true}),
                )
            }
            _ => {
                self.left_out.insert("filters other than one blur or one drop shadow");
                None
            }
        }
    }

    fn image(&mut self, image: &usvg::Image, place: Affine) -> Outcome<Vec<Json>> {
        let bytes = match image.kind() {
            ImageKind::SVG(tree) => return self.children(tree.root(), place),
            ImageKind::JPEG(bytes)
            | ImageKind::PNG(bytes)
            | ImageKind::GIF(bytes)
            | ImageKind::WEBP(bytes) => bytes,
        };
        let (hash, [a, b, c, d, ..]) = (self.editor.add_image(bytes.to_vec())?, place.as_coeffs());
        let (across, down) = (a.hypot(b), c.hypot(d));
        let props = json!({
            "name": name(image.id()).unwrap_or("Image"), "w": across * f64::from(image.size().width()), "h": down * f64::from(image.size().height()),
            "relativeTransform": matrix(place.pre_scale_non_uniform(1.0 / across, 1.0 / down)), "fills": [{"type": "IMAGE", "imageHash": hash, "scaleMode": "CROP"}],
        });
        Ok(vec![json!({"type": "rectangle", "props": props})])
    }
}
