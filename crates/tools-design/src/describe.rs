//! Nodes as answers show them, and trees of them within a budget.

use std::collections::VecDeque;

use serde_json::json;
use toolyard_fig::{Kind, Node, Record};

use crate::{
    Json, Outcome,
    editor::Editor,
    properties::{self, CORNERS, STROKES},
};

/// Levels in one answer. Many JSON readers stop at 128, and each level takes two.
const MAX_LEVELS: usize = 48;
/// Of a text's characters and runs, for a node that is not the one asked for.
const EXCERPT: usize = 2000;

/// Properties that are shown when they differ from these values.
fn usual() -> &'static Json {
    static USUAL: std::sync::LazyLock<Json> = std::sync::LazyLock::new(|| {
        json!({
            "layer": {
                "rotation": 0, "visible": true, "locked": false, "opacity": 1, "blendMode": "PASS_THROUGH", "isMask": false, "fills": [],
                "strokes": [], "effects": [], "cornerRadius": 0, "cornerSmoothing": 0, "clipsContent": false, "description": "",
                "constraints": {"horizontal": "MIN", "vertical": "MIN"}, "layoutSizingHorizontal": "FIXED", "layoutSizingVertical": "FIXED",
                "layoutPositioning": "AUTO", "minWidth": null, "maxWidth": null, "minHeight": null, "maxHeight": null,
            },
            "stroke": {"strokeWeight": null, "strokeAlign": null, "strokeCap": "NONE", "strokeJoin": "MITER", "strokeMiterLimit": 4, "dashPattern": []},
            "stack": {
                "layoutMode": null, "itemSpacing": null, "paddingTop": 0, "paddingRight": 0, "paddingBottom": 0, "paddingLeft": 0,
                "primaryAxisAlignItems": "MIN", "counterAxisAlignItems": "MIN", "layoutWrap": "NO_WRAP", "itemReverseZIndex": false,
                "strokesIncludedInLayout": false,
            },
            "wrap": {"counterAxisSpacing": null, "counterAxisAlignContent": "AUTO"},
            "grid": {"gridColumnSizes": null, "gridRowSizes": null, "gridColumnGap": 0, "gridRowGap": 0},
            "cell": {"gridColumnAnchorIndex": null, "gridRowAnchorIndex": null, "gridColumnSpan": 1, "gridRowSpan": 1},
            "text": {
                "fontName": null, "fontSize": null, "fontWeight": null, "lineHeight": {"unit": "AUTO"}, "letterSpacing": {"unit": "PERCENT", "value": 0},
                "textAlignHorizontal": "LEFT", "textAlignVertical": "TOP", "textAutoResize": null, "textCase": "ORIGINAL", "textDecoration": "NONE",
                "textTruncation": "DISABLED", "maxLines": null, "paragraphSpacing": 0, "paragraphIndent": 0, "listItems": [],
            },
            "points": {"pointCount": null}, "star": {"innerRadius": null}, "boolean": {"booleanOperation": null},
            "arc": {"arcData": null}, "mask": {"maskType": "ALPHA"},
        })
    });
    &USUAL
}

/// How much of a tree to show.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    /// Levels below the top.
    pub(crate) depth: Option<usize>,
    /// Children of the top to skip.
    pub(crate) offset: Option<usize>,
    pub(crate) is_detailed: bool,
}

impl Editor<'_> {
    /// All that one needs to write code for a node, less what is at its default.
    pub(crate) fn details(&self, node: Node, skipped: usize, most_text: usize) -> Json {
        let (scene, mut shown) = (&self.scene, self.brief(node));
        let (kind, view) = (scene.kind(node), scene.view(node));
        if !kind.is_layer() {
            return shown;
        }
        let mut show = |name: &str, usual: &Json| {
            if let Some(value) =
                self.property(node, &view, name).filter(|value| value != usual && !value.is_null())
            {
                shown[name] = value;
            }
        };
        ["x", "y", "width", "height"].into_iter().for_each(|name| show(name, &Json::Null));
        let (is_stroked, is_stack) = (!view["strokePaints"].list().is_empty(), scene.is_stack(node));
        let groups = [
            ("layer", true),
            ("stroke", is_stroked),
            ("stack", is_stack),
            ("wrap", is_stack && view["stackWrap"].text() == "WRAP"),
            ("grid", is_stack && view["stackMode"].text() == "GRID"),
            ("cell", !view["gridRowAnchor"].is_absent()),
            ("text", kind == Kind::Text),
            ("points", matches!(kind, Kind::Star | Kind::Polygon)),
            ("star", kind == Kind::Star),
            ("boolean", kind == Kind::Boolean),
            ("arc", kind == Kind::Ellipse && view.is_arc()),
            ("mask", view["mask"].is_true()),
        ];
        let properties = groups
            .into_iter()
            .filter(|(_, applies)| *applies)
            .filter_map(|(group, _)| usual()[group].as_object());
        properties.flatten().for_each(|(name, usual)| show(name, usual));
        for (names, sides, applies) in
            [(CORNERS, view.corner_radii(), true), (STROKES, view.stroke_weights(), is_stroked)]
        {
            names
                .into_iter()
                .filter(|_| applies && sides != [sides[0]; 4])
                .for_each(|name| show(name, &Json::Null));
        }
        if kind == Kind::Text {
            add_text(&mut shown, &view, skipped, most_text);
        }
        let named = |node| json!({"id": self.id(node), "name": self.name(node)});
        let styles: Json = scene
            .styles(node)
            .into_iter()
            .map(|(what, style)| (what, scene.name(style).to_string()))
            .collect();
        let variables: Json =
            scene.bindings(node).into_iter().map(|(field, variable)| (field, named(variable))).collect();
        for (name, value) in [
            ("styles", styles),
            ("boundVariables", variables),
            ("mainComponent", scene.master_of(node).map(named).into()),
        ] {
            if value.as_object().is_some_and(|fields| !fields.is_empty()) {
                shown[name] = value;
            }
        }
        shown
    }

    /// A node and what is inside it, level by level while there is room. A node with children that are not shown has a `childCount`.
    pub(crate) fn tree(&self, top: Node, reach: Reach, mut room: usize) -> Outcome {
        let show = |node, most_text| {
            if reach.is_detailed {
                self.details(node, reach.offset.filter(|_| node == top).unwrap_or(0), most_text)
            } else {
                self.brief(node)
            }
        };
        // Each node as it is shown, with its parent's place in this list.
        let mut shown = vec![(show(top, room / 4), 0)];
        room = room.saturating_sub(shown[0].0.to_string().len());
        let (mut left, mut notice) = (VecDeque::from([(top, 0, 0)]), None);
        while let Some((node, at, level)) = left.pop_front() {
            let (children, skipped) =
                (self.scene.children(node)?, if at == 0 { reach.offset.unwrap_or(0) } else { 0 });
            let mut count = 0;
            for &child in
                children.iter().skip(skipped).filter(|_| reach.depth.is_none_or(|depth| level < depth))
            {
                let json = (notice.is_none() && level < MAX_LEVELS).then(|| show(child, EXCERPT));
                // With room for `children` and `childCount`.
                let Some((json, rest)) = json
                    .and_then(|json| room.checked_sub(json.to_string().len() + 36).map(|rest| (json, rest)))
                else {
                    notice.get_or_insert_with(|| match at {
                        0 => format!("{} more children; repeat with offset {}", children.len() - skipped - count, skipped + count),
                        _ => "nodes with a childCount have children that are not shown; ask for those nodes by id".into(),
                    });
                    break;
                };
                left.push_back((child, shown.len(), level + 1));
                shown.push((json, at));
                (room, count) = (rest, count + 1);
            }
            if count < children.len() {
                shown[at].0["childCount"] = children.len().into();
            }
        }
        let mut inside = vec![Vec::new(); shown.len()];
        let mut whole = Json::Null;
        for (at, (mut json, parent)) in shown.into_iter().enumerate().rev() {
            if !inside[at].is_empty() {
                json["children"] = inside[at].drain(..).rev().collect();
            }
            if at == 0 { whole = json } else { inside[parent].push(json) }
        }
        notice.into_iter().for_each(|notice| whole["truncated"] = notice.into());
        Ok(whole)
    }
}

fn add_text(shown: &mut Json, view: &Record, skipped: usize, most: usize) {
    let characters = view.characters();
    let rest = characters.char_indices().nth(skipped).map_or("", |(at, _)| &characters[at..]);
    let excerpt = &rest[..rest.floor_char_boundary(most)];
    shown["characters"] = excerpt.into();
    if excerpt.len() < rest.len() {
        shown["truncated"] =
            format!("for more characters, call get_node with offset {}", skipped + excerpt.chars().count())
                .into();
    }
    let runs = properties::style_runs(view, |run| run);
    if runs.len() > most / 200 {
        shown["styleRunCount"] = runs.len().into();
    }
    if !runs.is_empty() {
        shown["styleRuns"] = runs.into_iter().take(most / 200).collect();
    }
}
