//! Nodes as the JSX that builds them again.

use kurbo::{BezPath, Shape};
use serde_json::json;
use toolyard_fig::{Area, Kind, Node, Record};
use toolyard_fig_render::path_data;

use super::props::{Props, paint_prop};
use crate::{Json, Outcome, editor::Editor, require};

/// What the script worker takes.
const MAX_BYTES: usize = 16 << 20;

struct Writer<'w, 'd> {
    editor: &'w Editor<'d>,
    has_sources: bool,
    text: String,
}

impl Editor<'_> {
    /// With `has_sources`, each text names the one that it can have its glyphs from.
    pub(crate) fn jsx(&self, node: Node, has_sources: bool) -> Outcome<String> {
        let mut writer = Writer { editor: self, has_sources, text: String::new() };
        writer.node(node, 0)?;
        Ok(writer.text)
    }
}

/// Whether JSX reads it back as it stands, between quotes or between tags.
fn is_plain(text: &str) -> bool {
    let is_special = |character: char| {
        "\"&<>{}\\".contains(character)
            || (character != ' ' && (character.is_whitespace() || character.is_control()))
    };
    !text.contains(is_special) && text.trim() == text && !text.is_empty()
}

fn outline(areas: &[&Area]) -> Props {
    let data: Vec<Json> = areas.iter().map(|area| path_data(&area.path).into()).collect();
    let rule = areas.iter().any(|area| area.is_even_odd).then(|| ("fillRule".into(), json!("evenodd")));
    [("d".into(), if let [only] = &data[..] { only.clone() } else { data.into() })]
        .into_iter()
        .chain(rule)
        .collect()
}

impl Writer<'_, '_> {
    fn open(&mut self, level: usize, tag: &str, props: &Props, end: &str) {
        let prop = |(name, value): (&String, &Json)| match value {
            Json::Bool(true) => format!(" {name}"),
            Json::String(text) if is_plain(text) => format!(r#" {name}="{text}""#),
            _ => format!(" {name}={{{value}}}"),
        };
        self.text +=
            &format!("{}<{tag}{}{end}", "  ".repeat(level), props.iter().map(prop).collect::<String>());
    }

    fn close(&mut self, level: usize, tag: &str) {
        self.text += &format!("{}</{tag}>\n", "  ".repeat(level));
    }

    fn node(&mut self, node: Node, level: usize) -> Outcome<()> {
        require!(
            self.text.len() <= MAX_BYTES,
            "the JSX would be over {} MiB; ask for a smaller part",
            MAX_BYTES >> 20
        );
        let (scene, view) = (&self.editor.scene, self.editor.scene.view(node));
        let (mut props, children) = (self.editor.props(node, &view), self.editor.shown_children(node)?);
        if level == 0 {
            props.retain(|name, _| {
                !matches!(
                    &**name,
                    "x" | "y" | "position" | "constraints" | "layoutAlign" | "colSpan" | "rowSpan"
                ) && !name.contains("Anchor")
            });
            for (side, length) in [("w", view.size().width), ("h", view.size().height)] {
                props.get_mut(side).into_iter().for_each(|own| *own = crate::values::number(length));
            }
        }
        let tag = match scene.kind(node) {
            Kind::Vector | Kind::Boolean | Kind::Other => return self.vector(node, &view, props, level),
            Kind::Text => {
                props.extend(self.has_sources.then(|| ("glyphsFrom".into(), self.editor.id(node).into())));
                let text = view.characters();
                self.open(
                    level,
                    "Text",
                    &props,
                    &if is_plain(text) { format!(">{text}") } else { format!(">{{{}}}", json!(text)) },
                );
                self.close(0, "Text");
                return Ok(());
            }
            Kind::Group if children.is_empty() => {
                props.extend(
                    [("w", view.size().width), ("h", view.size().height)]
                        .map(|(side, length)| (side.into(), json!(length))),
                );
                "Frame"
            }
            Kind::Group => "Group",
            Kind::Component => "Component",
            Kind::Section => "Section",
            Kind::Rectangle => "Rectangle",
            Kind::Ellipse => "Ellipse",
            Kind::Line => "Line",
            Kind::Star => "Star",
            Kind::Polygon => "Polygon",
            _ => "Frame",
        };
        self.open(level, tag, &props, if children.is_empty() { " />\n" } else { ">\n" });
        if !children.is_empty() {
            children
                .into_iter()
                .try_for_each(|child| toolyard_fig::deeper(|| self.node(child, level + 1)))?;
            self.close(level, tag);
        }
        Ok(())
    }

    /// One `Vector` if one path says it all; or else a frame with one for each part.
    fn vector(&mut self, node: Node, view: &Record, mut props: Props, level: usize) -> Outcome<()> {
        let scene = &self.editor.scene;
        let mut areas = scene.fill_areas(node)?;
        areas.retain(|area| !area.path.is_empty());
        areas.iter_mut().for_each(|area| area.path = toolyard_fig::closed(&area.path));
        let paints: Vec<_> = areas.iter().map(|area| scene.part_fills(node, view, area.style)).collect();
        let (is_filled, is_stroked) =
            (paints.iter().any(|paints| !paints.is_empty()), !view.shown("strokePaints").is_empty());
        let line: Area = if is_stroked { scene.stroke_line(node)? } else { BezPath::new() }.into();
        let has_ends = is_stroked
            && view["vectorData"]["styleOverrideTable"]
                .records()
                .any(|style| !style["strokeCap"].is_absent());
        let is_edge = |a: f64, b: f64| (a - b).abs() <= 0.002 * a.max(b);
        let whole: Vec<_> = if is_filled { areas.iter().collect() } else { vec![&line] };
        let bounds =
            whole.iter().map(|area| area.path.bounding_box()).reduce(|a, b| a.union(b)).unwrap_or_default();
        let is_one = !has_ends
            && bounds.origin().to_vec2().length() + (bounds.size() - view.size()).to_vec2().length() < 0.1
            && paints.iter().all(|own| *own == view.shown("fillPaints"))
            && !(is_filled
                && is_stroked
                && !is_edge(
                    areas.iter().map(|area| area.path.perimeter(0.01)).sum(),
                    line.path.perimeter(0.01),
                ));
        if is_one && !whole[0].path.is_empty() {
            props.retain(|name, value| !(matches!(&**name, "w" | "h") && value.is_number()));
            props.extend(outline(&whole));
            self.open(level, "Vector", &props, " />\n");
            return Ok(());
        }
        let is_of_stroke = |name: &str| name.starts_with("stroke") || name == "dashPattern";
        let mut stroke = props.clone();
        stroke.retain(|name, _| is_of_stroke(name));
        props.retain(|name, _| !is_of_stroke(name) && !matches!(&**name, "bg" | "fills"));
        let filled = |area: &Area, paints: &[Record]| {
            outline(&[area]).into_iter().chain([paint_prop(paints, "bg", "fills")]).collect::<Props>()
        };
        let mut parts: Vec<_> = areas
            .iter()
            .zip(&paints)
            .filter(|(_, paints)| !paints.is_empty())
            .map(|(area, paints)| filled(area, paints))
            .collect();
        if has_ends && (areas.is_empty() || view.stroke_inside() == 0.5) {
            parts.extend(
                scene.stroke_areas(node)?.iter().map(|area| filled(area, &view.shown("strokePaints"))),
            );
        } else if !line.path.is_empty() {
            parts.push(outline(&[&line]).into_iter().chain(stroke).collect());
        }
        self.open(level, "Frame", &props, ">\n");
        parts.iter().for_each(|part| self.open(level + 1, "Vector", part, " />\n"));
        self.close(level, "Frame");
        Ok(())
    }
}
