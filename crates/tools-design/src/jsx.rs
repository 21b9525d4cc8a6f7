//! Building nodes from JSX. The script worker evaluates it to a tree of `{type, props, children}`.

mod props;
mod shorthand;
mod write;

use std::collections::BTreeSet;

use serde_json::json;
use toolyard_fig::{Axis, Kind, Node, Sizing};
use toolyard_mcp::Failure;

use self::shorthand::{ALIASES, shadow, translate};
use crate::{
    Json, Outcome,
    editor::Editor,
    require,
    values::{read_choice, within, wrong},
};

const ELEMENTS: [(&str, Kind); 13] = [
    ("frame", Kind::Frame),
    ("view", Kind::Frame),
    ("rectangle", Kind::Rectangle),
    ("rect", Kind::Rectangle),
    ("ellipse", Kind::Ellipse),
    ("text", Kind::Text),
    ("line", Kind::Line),
    ("star", Kind::Star),
    ("polygon", Kind::Polygon),
    ("vector", Kind::Vector),
    ("group", Kind::Group),
    ("section", Kind::Section),
    ("component", Kind::Component),
];

/// Props that make no sense without auto-layout, and so turn it on.
const OF_LAYOUT: [&str; 11] = ["gap", "justify", "items", "p", "padding", "px", "py", "pt", "pr", "pb", "pl"];

/// Builds nodes, and gathers the props that mean nothing.
struct Builder<'e, 'd> {
    editor: &'e mut Editor<'d>,
    ignored: BTreeSet<String>,
    /// Turned last, about their centres, once those are known.
    turned: Vec<(Node, Json)>,
    /// What fills a frame with no auto-layout, whose size is known only at the end.
    filling: Vec<(Node, Axis)>,
}

impl Editor<'_> {
    /// Builds `source` in `parent`. Returns its root, and that described for an answer.
    pub(crate) fn render(
        &mut self,
        source: &str,
        parent: Node,
        index: Option<usize>,
    ) -> Outcome<(Node, Json)> {
        let elements = self.run_script(source, true)?;
        let [element] = elements.as_array().map_or(&[][..], Vec::as_slice) else {
            return Err(Failure::new(
                "the JSX must come to one element; put several in a <Frame> or a <Group>",
            ));
        };
        self.build(element, parent, index)
    }

    /// Like [`Self::render`], for what JSX comes to.
    pub(crate) fn build(
        &mut self,
        element: &Json,
        parent: Node,
        index: Option<usize>,
    ) -> Outcome<(Node, Json)> {
        let mut builder =
            Builder { editor: self, ignored: BTreeSet::new(), turned: Vec::new(), filling: Vec::new() };
        let root = builder.build(element, parent, index)?;
        for (node, axis) in std::mem::take(&mut builder.filling) {
            builder.editor.scene.settle()?;
            builder.fill_frame(node, axis)?;
        }
        let Builder { ignored, turned, .. } = builder;
        turned.into_iter().try_for_each(|(node, degrees)| self.set(node, "rotation", &degrees))?;
        let mut answer = self.brief(root);
        if !ignored.is_empty() {
            answer["ignoredProps"] = json!(ignored);
        }
        Ok((root, answer))
    }
}

impl Builder<'_, '_> {
    fn build(&mut self, element: &Json, parent: Node, index: Option<usize>) -> Outcome<Node> {
        if element.is_string() {
            return self.build(&json!({"type": "text", "children": [element]}), parent, index);
        }
        let name = element["type"].as_str().unwrap_or_default();
        let kind = ELEMENTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, kind)| *kind);
        let kind = kind.ok_or_else(|| {
            wrong(&element["type"], format_args!("an element: {}", ELEMENTS.map(|(name, _)| name).join(", ")))
        })?;
        let (node, children) = (
            self.editor.scene.create(kind, parent, index)?,
            element["children"].as_array().map_or(&[][..], Vec::as_slice),
        );
        let mut props = element["props"].as_object().cloned().unwrap_or_default();
        let stretches = props.get("items").is_some_and(|items| items == "stretch");
        if kind == Kind::Text {
            let words: Option<String> = children.iter().map(Json::as_str).collect();
            let words = words.ok_or_else(|| Failure::new("<Text> holds only text"))?;
            self.editor.scene.set_characters(node, &words)?;
            // Runs count both halves of a CRLF, which is otherwise made one.
            if words.contains("\r\n")
                && ["styleRuns", "glyphsFrom"].iter().any(|prop| props.contains_key(*prop))
            {
                self.editor.scene.set(node, "textData", toolyard_fig::record! {"characters": words})?;
            }
        }
        let label =
            props.get("name").map_or_else(|| format!("<{name}>"), |own| format!("<{name} name={own}>"));
        within(label, self.apply(node, &mut props))?;
        require!(kind != Kind::Group || !children.is_empty(), "a <Group> needs children");
        let is_blank = |child: &Json| child.as_str().is_some_and(|text| text.trim().is_empty());
        for child in children.iter().filter(|child| kind != Kind::Text && !is_blank(child)) {
            let built = toolyard_fig::deeper(|| self.build(child, node, None))?;
            let across = Axis::BOTH[1 - self.editor.scene.get(node).primary_axis() as usize];
            let is_sized = [["w", "width"], ["h", "height"]][across as usize]
                .iter()
                .any(|side| !child["props"][side].is_null());
            if stretches && !is_sized && self.editor.scene.is_in_flow(built) {
                self.editor.scene.set_sizing(built, across, Sizing::Fill)?;
            }
        }
        Ok(node)
    }

    fn apply(&mut self, node: Node, props: &mut serde_json::Map<String, Json>) -> Outcome<()> {
        props.retain(|_, value| !value.is_null());
        let kind = self.editor.scene.kind(node);
        let sides = [["w", "width"], ["h", "height"]]
            .map(|names| names.iter().filter_map(|name| props.shift_remove(*name)).last());
        if kind.is_frame() {
            self.editor.set_given(node, &json!({"fills": [], "clipsContent": false}))?;
            self.start_layout(node, props, sides.contains(&Some(json!("hug"))))?;
        }
        if props.shift_remove("position").is_some_and(|position| position == "absolute") {
            self.editor.set(node, "layoutPositioning", &json!("ABSOLUTE"))?;
        }
        // Which side fills a parent depends on how it is turned.
        if let Some(transform) = props.shift_remove("relativeTransform") {
            self.editor.set(node, "relativeTransform", &transform)?;
        }
        Axis::BOTH
            .into_iter()
            .zip(&sides)
            .try_for_each(|(axis, side)| side.as_ref().map_or(Ok(()), |side| self.size(node, axis, side)))?;
        for (alias, names) in ALIASES {
            if let Some(value) = props.shift_remove(*alias) {
                names.iter().try_for_each(|name| self.editor.set(node, name, &value))?;
            }
        }
        let is_even_odd = props
            .shift_remove("fillRule")
            .map(|rule| read_choice(&rule, &["nonzero", "evenodd"]))
            .transpose()?
            == Some("evenodd");
        if let Some(data) = props.shift_remove("d") {
            let mut network = within("d", crate::properties::read_network(&data))?;
            network.regions.iter_mut().for_each(|region| region.is_even_odd |= is_even_odd);
            self.editor.scene.set_network(node, network)?;
        }
        let source = props.shift_remove("glyphsFrom");
        for (name, value) in std::mem::take(props) {
            match within(
                &name,
                translate(&name, &value, self.editor.scene.get(node)["stackMode"].text() == "GRID"),
            )? {
                Some(fields) => drop(self.editor.set_given(node, &fields)?),
                None if matches!(&*name, "rotate" | "rotation") => self.turned.push((node, value)),
                None if name == "blur" => self
                    .editor
                    .add_effect(node, json!({"type": "FOREGROUND_BLUR", "radius": value}))
                    .map(drop)?,
                None if name == "shadow" => self.editor.add_effect(node, shadow(&value)?).map(drop)?,
                None if matches!(&*name, "key" | "component")
                    || self.editor.try_set(node, &name, &value)? => {}
                None => self.ignored.extend([format!("{name:.40}")]),
            }
        }
        // In another document it names some other node or none, and the text is shaped anew.
        if let Some(source) = source.and_then(|id| self.editor.node(id.as_str()?).ok()) {
            self.editor.scene.borrow_glyphs(node, source)?;
        }
        Ok(())
    }

    fn start_layout(
        &mut self,
        node: Node,
        props: &mut serde_json::Map<String, Json>,
        hugs: bool,
    ) -> Outcome<()> {
        let is_grid =
            props.shift_remove("grid").is_some_and(|grid| grid != false) || props.contains_key("columns");
        let mode = match props.shift_remove("flex").filter(|flex| *flex != false) {
            _ if is_grid => "GRID",
            Some(flex) if flex == "col" || flex == "column" => "VERTICAL",
            Some(_) => "HORIZONTAL",
            None if hugs || OF_LAYOUT.iter().any(|prop| props.contains_key(*prop)) => "VERTICAL",
            None => return Ok(()),
        };
        self.editor
            .set_given(
                node,
                &json!({"layoutMode": mode, "layoutSizingHorizontal": "HUG", "layoutSizingVertical": "HUG"}),
            )
            .map(drop)
    }

    fn size(&mut self, node: Node, axis: Axis, side: &Json) -> Outcome<()> {
        let (scene, name) = (&mut self.editor.scene, ["width", "height"][axis as usize]);
        match side.as_str() {
            Some("hug") => Ok(scene.set_sizing(node, axis, Sizing::Hug)?),
            Some("fill") if scene.is_in_flow(node) => Ok(scene.set_sizing(node, axis, Sizing::Fill)?),
            Some("fill") => {
                self.filling.push((node, axis));
                self.fill_frame(node, axis)
            }
            _ => self.editor.set(node, name, side),
        }
    }

    /// Gives a node its frame's size, and has it keep to that.
    fn fill_frame(&mut self, node: Node, axis: Axis) -> Outcome<()> {
        let (scene, (name, way)) =
            (&self.editor.scene, [("width", "horizontal"), ("height", "vertical")][axis as usize]);
        let frame = scene.parent(node).filter(|&parent| scene.kind(parent).is_frame());
        let size = frame
            .map(|frame| scene.get(frame).size())
            .ok_or_else(|| Failure::new(format!("{name}: only something in a frame can fill")))?;
        self.editor.set_given(node, &json!({name: axis.of(size), "constraints": {way: "STRETCH"}})).map(drop)
    }
}
