//! A drawing as SVG. Text is outlines, so it needs no font.

use base64::{Engine, prelude::BASE64_STANDARD};
use foldhash::HashMap;
use kurbo::{Affine, BezPath, PathEl, Point, Rect};
use toolyard_fig::Color;

use crate::{
    Drawing, Format,
    images::PLACEHOLDER,
    item::{Blend, Gradient, GradientKind, Group, ImagePaint, Item, MaskKind, Mix, Paint, Shape, Step},
};

/// With at most this many decimals, and no trailing zeros.
pub fn number(number: f64, decimals: i32) -> String {
    let mut text = String::new();
    write_number(&mut text, number, decimals.unsigned_abs());
    text
}

/// By integers, since finding a float's shortest form was most of the time for a large drawing.
fn write_number(text: &mut String, number: f64, decimals: u32) {
    let unit = 10u64.pow(decimals);
    let units = if number.is_finite() { (number * unit as f64).round() as i64 } else { 0 };
    let (whole, fraction, mut digits) =
        (units.unsigned_abs() / unit, units.unsigned_abs() % unit, itoa::Buffer::new());
    text.extend([if units < 0 { "-" } else { "" }, digits.format(whole)]);
    if fraction > 0 {
        text.extend([".", digits.format(unit + fraction)[1..].trim_end_matches('0')]);
    }
}

/// Such as `#3b82f6`, with two more digits if it is not opaque.
pub fn hex(color: Color) -> String {
    match color.map(|level| (level * 255.0).round() as u8) {
        [r, g, b, 255] => format!("#{r:02x}{g:02x}{b:02x}"),
        [r, g, b, a] => format!("#{r:02x}{g:02x}{b:02x}{a:02x}"),
    }
}

/// A path's `d`, to a thousandth of a unit.
pub fn path_data(path: &BezPath) -> String {
    let mut text = String::new();
    for element in path {
        let (letter, points): (_, &[Point]) = match element {
            PathEl::MoveTo(to) => ('M', &[to]),
            PathEl::LineTo(to) => ('L', &[to]),
            PathEl::QuadTo(control, to) => ('Q', &[control, to]),
            PathEl::CurveTo(first, second, to) => ('C', &[first, second, to]),
            PathEl::ClosePath => ('Z', &[]),
        };
        text.push(letter);
        for (at, coordinate) in points.iter().flat_map(|point| [point.x, point.y]).enumerate() {
            text.extend((at > 0).then_some(' '));
            write_number(&mut text, coordinate, 3);
        }
    }
    text
}

/// XML has no way to write most control characters.
fn attribute(text: &str) -> String {
    let text = text.replace(
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    html_escape::encode_double_quoted_attribute(&text).into_owned()
}

/// A colour and its opacity as two attributes, which every reader knows.
fn colored(name: &str, opacity: &str, [r, g, b, a]: Color) -> String {
    let opacity = if a < 1.0 { format!(r#" {opacity}="{}""#, number(a.into(), 3)) } else { String::new() };
    format!(r#"{name}="{}"{opacity}"#, hex([r, g, b, 1.0]))
}

fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

struct Writer<'w> {
    drawing: &'w Drawing<'w>,
    view: Affine,
    text: String,
    ids: usize,
    /// The ids of the images that have been written, by their hashes.
    images: HashMap<Vec<u8>, String>,
}

impl Drawing<'_> {
    /// A whole SVG document, with its images inside it.
    pub fn svg(&self) -> String {
        let [width, height] = [self.region().width(), self.region().height()].map(|side| number(side, 3));
        let text = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
        );
        let view = Affine::translate(-self.region().origin().to_vec2());
        let mut writer = Writer { drawing: self, view, text, ids: 0, images: HashMap::default() };
        writer.items(&self.items);
        writer.text + "\n</svg>\n"
    }
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.text.extend(["\n", line]);
    }

    fn id(&mut self, kind: &str) -> String {
        self.ids += 1;
        format!("{kind}{}", self.ids)
    }

    fn matrix(&self, place: Affine) -> String {
        format!("matrix({})", (self.view * place).as_coeffs().map(|cell| number(cell, 6)).join(" "))
    }

    fn frame(&self, bounds: Rect) -> String {
        let bounds = self.view.transform_rect_bbox(bounds);
        let [x, y, width, height] =
            [bounds.x0, bounds.y0, bounds.width(), bounds.height()].map(|at| number(at, 3));
        format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }

    fn outline(&self, shape: &Shape, rule: &str) -> String {
        let rule = if shape.is_even_odd { format!(r#" {rule}="evenodd""#) } else { String::new() };
        format!(r#"d="{}"{rule}"#, path_data(&shape.path(self.view)))
    }

    fn items(&mut self, items: &[Item]) {
        for item in items {
            let (shape, fill) = match item {
                Item::Group(group) => {
                    toolyard_fig::deeper(|| self.group(group));
                    continue;
                }
                Item::Fill(shape, Paint::Solid(color)) => (shape, colored("fill", "fill-opacity", *color)),
                Item::Fill(shape, Paint::Gradient(gradient)) => (shape, self.gradient(gradient, shape)),
                Item::Fill(shape, Paint::Image(image)) => (shape, self.image(image)),
            };
            self.line(&format!("<path {} {fill}/>", self.outline(shape, "fill-rule")));
        }
    }

    /// Defines it, and returns the attribute that uses it.
    fn gradient(&mut self, gradient: &std::rc::Rc<Gradient>, shape: &Shape) -> String {
        let (element, geometry) = match gradient.kind {
            GradientKind::Linear => ("linearGradient", r#"x1="0" y1="0" x2="1" y2="0""#),
            GradientKind::Radial => ("radialGradient", r#"cx="0" cy="0" r="1""#),
            GradientKind::Angular | GradientKind::Diamond => {
                let (pixels, place) = self.drawing.fallback(&Item::field(gradient, shape));
                let image = self
                    .define_image(&data_url("image/png", &pixels.encode(Format::Png).unwrap_or_default()));
                return self.pattern(&image, place);
            }
        };
        let (id, place) = (self.id("gradient"), self.matrix(gradient.place));
        self.line(&format!(
            r#"<{element} id="{id}" {geometry} gradientUnits="userSpaceOnUse" gradientTransform="{place}">"#
        ));
        for &(at, color) in &gradient.stops {
            let color = colored("stop-color", "stop-opacity", color);
            self.line(&format!(r#"<stop offset="{}" {color}/>"#, number(at.into(), 4)));
        }
        self.line(&format!("</{element}>"));
        format!(r#"fill="url(#{id})""#)
    }

    fn image(&mut self, image: &ImagePaint) -> String {
        let picture = &image.picture;
        let id = match self.images.get(picture.file.hash()) {
            Some(id) => id.clone(),
            None => match self.drawing.sound_file(picture) {
                Some(bytes) => self.define_image(&data_url(picture.kind.media_type(), &bytes)),
                None => return colored("fill", "fill-opacity", PLACEHOLDER),
            },
        };
        self.images.insert(picture.file.hash().into(), id.clone());
        self.pattern(&id, image.place)
    }

    fn define_image(&mut self, url: &str) -> String {
        let id = self.id("image");
        self.line(&format!(r#"<defs><image id="{id}" width="1" height="1" preserveAspectRatio="none" xlink:href="{url}"/></defs>"#));
        id
    }

    fn pattern(&mut self, image: &str, place: Affine) -> String {
        let (id, place) = (self.id("pattern"), self.matrix(place));
        self.line(&format!(
            r##"<pattern id="{id}" width="1" height="1" patternUnits="userSpaceOnUse" patternTransform="{place}"><use xlink:href="#{image}"/></pattern>"##
        ));
        format!(r#"fill="url(#{id})""#)
    }

    fn group(&mut self, group: &Group) {
        let frame = self.frame(group.bounds.inflate(1.0, 1.0));
        let attributes = match &group.step {
            Step::Layer(label) if !label.name.is_empty() => {
                let text = label
                    .text
                    .as_ref()
                    .map(|(text, _)| format!(r#" role="img" aria-label="{}""#, attribute(text)));
                format!(r#"data-name="{}"{}"#, attribute(&label.name), text.unwrap_or_default())
            }
            Step::Layer(_) | Step::Effect => return self.items(&group.items),
            Step::Compose { opacity, blend } => {
                let style = match blend {
                    Blend::Mix(Mix::Normal) => "isolation:isolate".into(),
                    blend => format!("mix-blend-mode:{}", blend.css()),
                };
                format!(r#"opacity="{}" style="{style}""#, number((*opacity).into(), 3))
            }
            Step::Clip(shape) if group.items.iter().any(Item::blends) => {
                return self.items(
                    &group.items.iter().filter_map(|item| item.clipped_within(shape)).collect::<Vec<_>>(),
                );
            }
            Step::Clip(shape) => {
                let id = self.id("clip");
                self.line(&format!(
                    r#"<clipPath id="{id}"><path {}/></clipPath>"#,
                    self.outline(shape, "clip-rule")
                ));
                format!(r#"clip-path="url(#{id})""#)
            }
            Step::Mask(kind, mask) => {
                let (id, style) =
                    (self.id("mask"), if *kind == MaskKind::Alpha { "alpha" } else { "luminance" });
                self.line(&format!(
                    r#"<mask id="{id}" maskUnits="userSpaceOnUse" {frame} style="mask-type:{style}">"#
                ));
                self.items(&if *kind == MaskKind::Inverse {
                    mask.inverted(group.bounds)
                } else {
                    vec![mask.clone()]
                });
                self.line("</mask>");
                format!(r#"mask="url(#{id})""#)
            }
            Step::Blur(sigma) => {
                let (id, sigma) = (self.id("blur"), number(*sigma, 3));
                self.line(&format!(
                    r#"<filter id="{id}" filterUnits="userSpaceOnUse" {frame} color-interpolation-filters="sRGB"><feGaussianBlur stdDeviation="{sigma}"/></filter>"#
                ));
                format!(r#"filter="url(#{id})""#)
            }
        };
        self.line(&format!("<g {attributes}>"));
        self.items(&group.items);
        self.line("</g>");
    }
}
