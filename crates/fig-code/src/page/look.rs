//! Fills, strokes, corners and effects.

use kurbo::{Rect, Size};
use toolyard_fig::{Kind, Record};
use toolyard_fig_render::{css_blend_mode, hex, image_space, number};

use super::{Builder, Element, Layer, position};
use crate::css::{self, percent, px, shorthand};

const CORNERS: [&str; 4] = ["topLeftRadius", "topRightRadius", "bottomRightRadius", "bottomLeftRadius"];

/// A browser paints positioned children over an outline, and Figma under a stroke. So the outline gets an element in front.
pub(super) fn raise_stroke(layer: &mut Layer, element: &mut Element) {
    if layer.style.0.contains_key("outline-offset")
        && element.children.iter().any(|child| child.style.0.contains_key("position"))
    {
        let mut style = position::covering();
        style.0.extend(
            ["outline", "outline-offset"]
                .into_iter()
                .filter_map(|property| layer.style.0.shift_remove_entry(property)),
        );
        style.set("border-radius", "inherit");
        style.set("pointer-events", "none");
        element.children.push(Element {
            tag: "div",
            name: format!("{:.16} stroke", element.name),
            style,
            ..Element::default()
        });
    }
}

impl Builder<'_, '_> {
    /// A paint as one colour. `paints` is `fills` or `strokes`.
    pub(super) fn color(&mut self, layer: &mut Layer, paints: &str, paint: &Record) -> String {
        let all = &layer.view[if paints == "fills" { "fillPaints" } else { "strokePaints" }];
        let at = all.records().position(|own| own == paint).unwrap_or(usize::MAX);
        let color = paint.stops().first().map_or_else(|| paint.paint_color(), |(_, color)| *color);
        self.bound(layer, &format!("{paints}/{at}/color"), hex(color))
    }

    /// Paints as the value of `background`, front to back.
    pub(super) fn background(&mut self, layer: &mut Layer, paints: &[Record]) -> String {
        let mut layers = Vec::new();
        for (at, paint) in paints.iter().enumerate().rev() {
            layers.extend(match paint["type"].text() {
                "SOLID" if at == 0 => Some(self.color(layer, "fills", paint)),
                "SOLID" => Some(format!("linear-gradient({0}, {0})", self.color(layer, "fills", paint))),
                "IMAGE" => self.image(layer, paint),
                "GRADIENT_LINEAR" | "GRADIENT_RADIAL" | "GRADIENT_ANGULAR" => {
                    Some(css::gradient(paint, layer.view.size()))
                }
                "GRADIENT_DIAMOND" => {
                    self.problem("a diamond gradient is round", layer.node);
                    Some(css::gradient(paint, layer.view.size()))
                }
                other => {
                    self.problem(&format!("a {other} paint is left out"), layer.node);
                    None
                }
            });
        }
        layers.join(", ")
    }

    fn image(&mut self, layer: &Layer, paint: &Record) -> Option<String> {
        let file = self
            .scene
            .image(&paint["image"])
            .and_then(|image| Some((self.images.kind(&image).ok()?, image.bytes().ok()??)));
        let Some((kind, bytes)) = file else {
            self.asset_problem("an image that cannot be read is left out", layer.node);
            return None;
        };
        if paint["opacity"].or(1.0) < 1.0 || paint["rotation"].or(0.0) != 0.0 {
            self.problem("an image fill is neither faded nor turned", layer.node);
        }
        let source =
            self.assets.add(&self.scene.name(layer.node), kind.extension(), bytes.into(), Some(layer.node));
        let Size { width, height } = layer.view.size();
        let shown = image_space(paint, kind.size, layer.view.size())
            .transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0));
        let place = match paint["imageScaleMode"].text() {
            "FILL" => "center / cover no-repeat".into(),
            "FIT" => "center / contain no-repeat".into(),
            "TILE" => format!("0 0 / {} {}", px(shown.width()), px(shown.height())),
            _ => format!(
                "{} {} / {} {} no-repeat",
                px(shown.x0),
                px(shown.y0),
                percent(shown.width() / width),
                percent(shown.height() / height)
            ),
        };
        Some(format!("url({source}) {place}"))
    }

    pub(super) fn paint_box(&mut self, layer: &mut Layer) {
        if layer.kind == Kind::Group {
            return;
        }
        let (fills, radii) = (layer.view.shown("fillPaints"), layer.view.corner_radii());
        let (background, is_plain) =
            (self.background(layer, &fills), matches!(&fills[..], [only] if only["type"].text() == "SOLID"));
        layer.style.unless(if is_plain { "background-color" } else { "background" }, background, "");
        if fills.iter().any(|paint| css_blend_mode(paint["blendMode"].text()) != "normal") {
            let modes: Vec<_> =
                fills.iter().rev().map(|paint| css_blend_mode(paint["blendMode"].text())).collect();
            layer.style.set("background-blend-mode", modes.join(", "));
        }
        let radii = std::array::from_fn(|corner| {
            let radius = self.length(layer, "cornerRadius", radii[corner]);
            self.bound(layer, CORNERS[corner], radius)
        });
        layer.style.unless(
            "border-radius",
            if layer.kind == Kind::Ellipse { "50%".into() } else { shorthand(&radii) },
            "0",
        );
        if layer.kind.is_frame() && !layer.view["frameMaskDisabled"].is_true() {
            layer.style.set("overflow", "hidden");
        }
        self.stroke(layer);
    }

    /// A border only where the design makes room for one. An outline or a shadow takes none.
    fn stroke(&mut self, layer: &mut Layer) {
        let Some(paint) = layer.view.shown("strokePaints").pop() else { return };
        if paint["type"].text() != "SOLID" {
            self.problem("a stroke has one colour in place of its gradient or image", layer.node);
        }
        let (color, weights) = (self.color(layer, "strokes", &paint), layer.view.stroke_weights());
        let (line, inside) = (
            if layer.view["dashPattern"].list().is_empty() { "solid" } else { "dashed" },
            layer.view.stroke_inside(),
        );
        if self.scene.is_stack(layer.node) && layer.view.border() != [0.0; 4] {
            layer.style.set("border-width", shorthand(&layer.view.border().map(px)));
            layer.style.set("border-style", line);
            layer.style.set("border-color", color);
        } else if weights == [weights[0]; 4] {
            let weight = self.length(layer, "strokeWeight", weights[0]);
            layer.style.set("outline", format!("{weight} {line} {color}"));
            layer.style.unless("outline-offset", px(-weights[0] * inside), "0");
        } else {
            let (inset, sign) = if inside > 0.0 { ("inset ", 1.0) } else { ("", -1.0) };
            let sides = weights
                .into_iter()
                .zip([(0.0, 1.0), (-1.0, 0.0), (0.0, -1.0), (1.0, 0.0)])
                .filter(|(weight, _)| *weight > 0.0);
            let sides = sides.map(|(weight, (x, y))| {
                format!("{inset}{} {} {color}", px(x * weight * sign), px(y * weight * sign))
            });
            layer.style.set("box-shadow", sides.collect::<Vec<_>>().join(", "));
        }
    }

    pub(super) fn effects(&mut self, layer: &mut Layer) {
        let is_box = layer.kind != Kind::Group
            && layer.kind != Kind::Text
            && !layer.view.shown("fillPaints").is_empty();
        for effect in layer.view.shown("effects").iter().rev() {
            let blur = || format!("blur({})", px(effect["radius"].or(0.0) / 2.0));
            let (property, between, value) = match effect["type"].text() {
                "DROP_SHADOW" | "INNER_SHADOW" if is_box => ("box-shadow", ", ", css::shadow(effect, true)),
                "DROP_SHADOW" if layer.kind == Kind::Text => {
                    ("text-shadow", ", ", css::shadow(effect, false))
                }
                "DROP_SHADOW" => {
                    let halved = effect.clone().with("radius", effect["radius"].or(0.0) / 2.0);
                    ("filter", " ", format!("drop-shadow({})", css::shadow(&halved, false)))
                }
                "FOREGROUND_BLUR" => ("filter", " ", blur()),
                "BACKGROUND_BLUR" => ("backdrop-filter", " ", blur()),
                other => {
                    self.problem(&format!("a {other} effect is left out"), layer.node);
                    continue;
                }
            };
            layer
                .style
                .0
                .entry(property.into())
                .and_modify(|all| all.extend([between, &value]))
                .or_insert(value);
        }
        let opacity = self.bound(layer, "opacity", number(layer.view["opacity"].or(1.0), 3));
        layer.style.unless("opacity", opacity, "1");
        layer.style.unless("mix-blend-mode", css_blend_mode(layer.view["blendMode"].text()), "normal");
    }
}
