//! A node's properties as the shortest props that give them back.

use serde_json::{Map, json};
use toolyard_fig::{Axis, FontName, Kind, Node, Record, Sizing};
use toolyard_fig_render::hex;

use crate::{
    Json,
    editor::Editor,
    properties::{self, CORNERS, STROKES},
    values::number,
};

pub(crate) type Props = Map<String, Json>;

struct Writer<'w, 'd> {
    editor: &'w Editor<'d>,
    node: Node,
    kind: Kind,
    view: &'w Record,
    props: Props,
}

impl Editor<'_> {
    /// All but a vector's outline and a text's characters.
    pub(crate) fn props(&self, node: Node, view: &Record) -> Props {
        let mut writer =
            Writer { editor: self, node, kind: self.scene.kind(node), view, props: Props::new() };
        writer.identity();
        writer.place();
        writer.layout();
        writer.look();
        if writer.kind == Kind::Text {
            writer.text();
        }
        writer.props
    }
}

/// Paints as a prop: `short` with a colour, or `long` with a list.
pub(crate) fn paint_prop(paints: &[Record], short: &str, long: &str) -> (String, Json) {
    let is_known = |paint: &&Record| {
        matches!(paint["type"].text(), "SOLID" | "IMAGE") || paint["type"].text().starts_with("GRADIENT")
    };
    match paints {
        [only] if only["type"].text() == "SOLID" && matches!(only["blendMode"].text(), "" | "NORMAL") => {
            (short.into(), hex(only.paint_color()).into())
        }
        _ => (
            long.into(),
            paints.iter().filter(is_known).map(|paint| terse(properties::paint(paint))).collect(),
        ),
    }
}

/// A paint or an effect with colours as text, and without what goes without saying.
fn terse(mut shown: Json) -> Json {
    if shown.is_object()
        && let Ok(color) = crate::values::read_color(&shown)
    {
        return hex(color).into();
    }
    if let Json::Object(fields) = &mut shown {
        fields.retain(|name, value| {
            !matches!(
                (&**name, value.to_string().as_str()),
                ("visible", "true") | ("opacity", "1") | ("spread", "0")
            )
        });
        fields.values_mut().for_each(|value| *value = terse(value.take()));
    }
    shown.as_array_mut().into_iter().flatten().for_each(|item| *item = terse(item.take()));
    shown
}

impl Writer<'_, '_> {
    fn put(&mut self, prop: &str, value: impl Into<Json>) {
        self.props.insert(prop.into(), value.into());
    }

    fn get(&self, property: &str) -> Json {
        self.editor.property(self.node, self.view, property).unwrap_or_default()
    }

    /// Writes each property that is not at its usual value. One with another name as a prop is `property>prop`.
    fn unless(&mut self, usual: &Json) {
        for (names, usual) in usual.as_object().into_iter().flatten() {
            let (property, prop) = names.split_once('>').unwrap_or((names, names));
            let value = self.get(property);
            if value != *usual && !value.is_null() {
                self.put(prop, value);
            }
        }
    }

    fn identity(&mut self) {
        let scene = &self.editor.scene;
        if self.kind != Kind::Text || self.view.characters() != scene.name(self.node) {
            self.put("name", scene.name(self.node).as_str());
        }
        if let Some(master) = scene.master_of(self.node) {
            let set = scene
                .parent(master)
                .filter(|&set| scene.kind(set) == Kind::ComponentSet)
                .map(|set| format!("{}: ", scene.name(set)));
            self.put("component", set.unwrap_or_default() + &scene.name(master));
        }
    }

    fn place(&mut self) {
        let (scene, node) = (&self.editor.scene, self.node);
        let parent = scene.parent(node).filter(|&parent| scene.is_stack(parent));
        if parent.is_some() && !scene.is_in_flow(node) {
            self.put("position", "absolute");
        }
        if parent.is_some_and(|parent| scene.get(parent)["stackMode"].text() == "GRID")
            && scene.is_in_flow(node)
        {
            self.unless(&json!({
                "gridColumnSpan>colSpan": 1, "gridRowSpan>rowSpan": 1, "gridColumnAnchorIndex": null, "gridRowAnchorIndex": null,
                "gridChildHorizontalAlign": "AUTO", "gridChildVerticalAlign": "AUTO",
            }));
        }
        // A group is wherever its children are.
        if self.kind == Kind::Group {
            return;
        }
        let [a, b, c, d, ..] = scene.placement(node).as_coeffs();
        if (a - 1.0).abs().max(b.abs()).max(c.abs()).max((d - 1.0).abs()) > 1e-5 {
            self.unless(&json!({"relativeTransform": null}));
        } else if !scene.is_in_flow(node) {
            self.unless(&json!({"x": 0, "y": 0}));
        }
        let is_empty = || {
            scene.is_stack(node)
                && scene
                    .children(node)
                    .is_ok_and(|children| children.iter().all(|&child| !scene.get(child).is_visible()))
        };
        for (axis, prop) in Axis::BOTH.into_iter().zip(["w", "h"]) {
            match scene.sizing(node, axis) {
                Sizing::Fill => self.put(prop, "fill"),
                Sizing::Hug if !is_empty() => {}
                _ => self.put(prop, number(axis.of(self.view.size()))),
            }
        }
        self.unless(&json!({"minWidth>minW": null, "maxWidth>maxW": null, "minHeight>minH": null, "maxHeight>maxH": null}));
        match self.view.own_alignment() {
            _ if !scene.is_in_flow(node) => {
                self.unless(&json!({"constraints": {"horizontal": "MIN", "vertical": "MIN"}}))
            }
            own @ ("MIN" | "CENTER" | "MAX") => self.put("layoutAlign", own),
            _ => {}
        }
    }

    fn layout(&mut self) {
        if !self.editor.scene.is_stack(self.node) {
            return;
        }
        if self.get("layoutMode") == "GRID" {
            self.unless(&json!({"gridColumnSizes>columns": null, "gridRowSizes>rows": null, "gridColumnGap": 0, "gridRowGap": 0}));
        } else {
            self.put("flex", ["row", "col"][self.view.primary_axis() as usize]);
            self.unless(&json!({"itemSpacing>gap": 0}));
            for (property, prop) in [("primaryAxisAlignItems", "justify"), ("counterAxisAlignItems", "items")]
            {
                let names = [
                    ("CENTER", "center"),
                    ("MAX", "end"),
                    ("SPACE_BETWEEN", "between"),
                    ("BASELINE", "baseline"),
                ];
                names
                    .into_iter()
                    .find(|(known, _)| self.get(property) == *known)
                    .into_iter()
                    .for_each(|(_, name)| self.put(prop, name));
            }
            let is_alone = || self.editor.shown_children(self.node).is_ok_and(|children| children.len() == 1);
            if self.view["stackPrimaryAlignItems"].text() == "SPACE_BETWEEN" && is_alone() {
                self.props.shift_remove("justify");
            }
            if self.get("layoutWrap") == "WRAP" {
                self.put("wrap", true);
                self.unless(&json!({"counterAxisSpacing>rowGap": self.get("itemSpacing"), "counterAxisAlignContent": "AUTO"}));
            }
        }
        self.unless(&match self.view.padding() {
            [top, rest @ ..] if rest == [top; 3] => json!({"paddingTop>p": 0}),
            [top, right, bottom, left] if (top, right) == (bottom, left) => {
                json!({"paddingLeft>px": 0, "paddingTop>py": 0})
            }
            _ => {
                json!({"paddingTop>pt": 0, "paddingRight>pr": 0, "paddingBottom>pb": 0, "paddingLeft>pl": 0})
            }
        });
        self.unless(&json!({"itemReverseZIndex": false, "strokesIncludedInLayout": false}));
    }

    fn look(&mut self) {
        let (view, kind) = (self.view, self.kind);
        if !matches!(kind, Kind::Group | Kind::Slice) {
            let fills = view.shown("fillPaints");
            if !fills.is_empty()
                || !(kind.is_frame() || matches!(kind, Kind::Line | Kind::Vector | Kind::Boolean))
            {
                self.props.extend([paint_prop(
                    &fills,
                    if kind == Kind::Text { "color" } else { "bg" },
                    "fills",
                )]);
            }
            self.stroke();
        }
        if kind.is_frame() || matches!(kind, Kind::Rectangle | Kind::Section | Kind::Star | Kind::Polygon) {
            self.unless(&json!({"cornerRadius>rounded": 0, "cornerSmoothing": 0}));
            if self.get("cornerRadius").is_null() {
                self.unless(
                    &CORNERS
                        .iter()
                        .zip(["TL", "TR", "BR", "BL"])
                        .map(|(corner, end)| (format!("{corner}>rounded{end}"), 0))
                        .collect(),
                );
            }
        }
        match kind {
            Kind::Star => self.unless(&json!({"pointCount>points": null, "innerRadius": null})),
            Kind::Polygon => self.unless(&json!({"pointCount>points": null})),
            Kind::Ellipse if view.is_arc() => self.unless(&json!({"arcData": null})),
            _ if self.get("clipsContent") == true => self.put("overflow", "hidden"),
            _ => {}
        }
        self.unless(&json!({"opacity": 1, "blendMode": "PASS_THROUGH", "isMask": false}));
        if view["mask"].is_true() {
            self.unless(&json!({"maskType": "ALPHA"}));
            view["maskIsOutline"].is_true().then(|| self.put("maskType", "VECTOR"));
        }
        let is_known =
            |effect: &Record| ["SHADOW", "BLUR"].iter().any(|end| effect["type"].text().ends_with(end));
        match &view
            .shown("effects")
            .into_iter()
            .filter(is_known)
            .map(|effect| terse(properties::effect(&effect)))
            .collect::<Vec<_>>()[..]
        {
            [] => {}
            [only]
                if only["type"] == "DROP_SHADOW"
                    && only.as_object().is_some_and(|fields| fields.len() == 4) =>
            {
                let (offset, color) = (&only["offset"], only["color"].as_str().unwrap_or_default());
                self.put("shadow", format!("{} {} {} {color}", offset["x"], offset["y"], only["radius"]));
            }
            effects => self.put("effects", effects),
        }
    }

    fn stroke(&mut self) {
        let strokes = self.view.shown("strokePaints");
        if !strokes.is_empty() || self.kind == Kind::Line {
            self.props.extend([paint_prop(&strokes, "stroke", "strokes")]);
            let weights = self.view.stroke_weights();
            if weights == [weights[0]; 4] {
                self.put("strokeWidth", number(weights[0]));
            } else {
                self.unless(&STROKES.into_iter().map(|side| (side, Json::Null)).collect());
            }
            let align = match self.kind {
                Kind::Line | Kind::Vector | Kind::Boolean | Kind::Other => "CENTER",
                Kind::Text => "OUTSIDE",
                _ => "INSIDE",
            };
            self.unless(&json!({"strokeAlign": align, "strokeCap": "NONE", "strokeJoin": "MITER", "strokeMiterLimit": 4, "dashPattern": []}));
        }
    }

    fn text(&mut self) {
        let font = FontName::of(&self.view["fontName"]);
        self.unless(&json!({"fontFamily>font": "Inter", "fontSize>size": null}));
        if font == (FontName { style: "Regular".into(), ..font.clone() }).with_weight(font.weight().into()) {
            self.unless(&json!({"fontWeight>weight": 400}));
        } else {
            self.put("fontStyle", font.style.as_str());
        }
        for (name, least) in [("lineHeight", 4.0), ("letterSpacing", f64::MIN)] {
            match self.get(name) {
                length if length["unit"] == "AUTO" || (length["value"] == 0 && name == "letterSpacing") => {}
                length if length["unit"] == "PIXELS" && length["value"].as_f64() >= Some(least) => {
                    self.put(name, length["value"].clone())
                }
                length => self.put(name, length),
            }
        }
        self.unless(&json!({
            "textAlignHorizontal>textAlign": "LEFT", "textAlignVertical": "TOP", "textCase": "ORIGINAL", "textDecoration": "NONE",
            "paragraphSpacing": 0, "paragraphIndent": 0, "textTruncation": "DISABLED", "maxLines": null, "listItems": [],
        }));
        let viewed = |run| self.editor.scene.view_of(self.node, run);
        let runs = properties::style_runs(self.view, viewed);
        if !runs.is_empty() {
            self.put("styleRuns", terse(runs.into()));
        }
    }
}
