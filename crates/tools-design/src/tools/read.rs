//! Reading a document.

use std::collections::{BTreeMap, BTreeSet};

use toolyard_fig::FontName;

use super::prelude::*;
use crate::{describe::Reach, values};

operations! {
    Read: [get_page_tree, get_node, get_selection, find_nodes, node_tree, node_children, node_ancestors, node_bounds, page_bounds, list_fonts],
}

choice!(Findable: Frame, Rectangle, Ellipse, Text, Line, Star, Polygon, Section, Group, Component, Instance, Vector, ComponentSet, BooleanOperation, Slice);

/// The current page's nodes in full, as deep as fits. For an outline, use node_tree.
#[derive(Deserialize, JsonSchema)]
struct GetPageTree {
    /// Levels to show
    depth: Option<usize>,
    /// Top-level nodes to skip
    offset: Option<usize>,
}

fn get_page_tree(editor: &mut Editor<'_>, GetPageTree { depth, offset }: GetPageTree) -> Outcome {
    let mut tree = editor.tree(editor.page()?, Reach { depth, offset, is_detailed: true }, editor.room())?;
    let mut answer = json!({"page": tree["name"].take(), "children": []});
    for key in ["children", "childCount", "truncated"] {
        tree.get_mut(key).into_iter().for_each(|value| answer[key] = value.take());
    }
    Ok(answer)
}

/// A node and its children in full: box, paints, font, layout, styles and bound variables. Defaults are left out.
#[derive(Deserialize, JsonSchema)]
struct GetNode {
    /// As 12:34, 12-34 or a Figma link; so for every id
    id: String,
    /// Levels of children; 0 for none
    depth: Option<usize>,
    /// Children to skip, or characters of a long text
    offset: Option<usize>,
}

fn get_node(editor: &mut Editor<'_>, GetNode { id, depth, offset }: GetNode) -> Outcome {
    editor.tree(editor.node(&id)?, Reach { depth, offset, is_detailed: true }, editor.room())
}

/// The selected nodes in full.
#[derive(Deserialize, JsonSchema)]
struct GetSelection {
    /// Levels of children
    depth: Option<usize>,
    /// Nodes to skip
    offset: Option<usize>,
}

fn get_selection(editor: &mut Editor<'_>, GetSelection { depth, offset }: GetSelection) -> Outcome {
    let (nodes, reach) = (editor.selection(), Reach { depth, offset: None, is_detailed: true });
    let room = editor.room() / nodes.len().clamp(1, 32);
    Ok(editor.paged(json!({}), "selection", &nodes, offset, |&node| {
        editor.tree(node, reach, room).unwrap_or_else(|failure| json!({"error": failure.message()}))
    }))
}

/// Finds nodes on the current page, inside instances too.
#[derive(Deserialize, JsonSchema)]
struct FindNodes {
    /// A part of the name, in any letter case
    name: Option<String>,
    #[serde(rename = "type")]
    kind: Option<Findable>,
    /// Matches to skip
    offset: Option<usize>,
}

fn find_nodes(editor: &mut Editor<'_>, FindNodes { name, kind, offset }: FindNodes) -> Outcome {
    let (scene, name) = (&editor.scene, name.unwrap_or_default().to_lowercase());
    let kind = json!(kind).as_str().and_then(Kind::named);
    let mut nodes = scene.descendants(editor.page()?, |_| true)?;
    nodes.retain(|&node| {
        kind.is_none_or(|kind| kind == scene.kind(node)) && scene.name(node).to_lowercase().contains(&name)
    });
    Ok(editor.paged(json!({"count": nodes.len()}), "nodes", &nodes, offset, |&node| editor.brief(node)))
}

/// An outline of a node or a page: ids, names and types.
#[derive(Deserialize, JsonSchema)]
struct NodeTree {
    id: String,
    /// Levels of children
    depth: Option<usize>,
    /// Children to skip
    offset: Option<usize>,
}

fn node_tree(editor: &mut Editor<'_>, NodeTree { id, depth, offset }: NodeTree) -> Outcome {
    editor.tree(editor.node(&id)?, Reach { depth, offset, is_detailed: false }, editor.room())
}

/// A node's children, back to front.
#[derive(Deserialize, JsonSchema)]
struct NodeChildren {
    id: String,
    /// Children to skip
    offset: Option<usize>,
}

fn node_children(editor: &mut Editor<'_>, NodeChildren { id, offset }: NodeChildren) -> Outcome {
    let node = editor.node(&id)?;
    Ok(editor.paged(
        json!({"id": editor.id(node)}),
        "children",
        &editor.scene.children(node)?,
        offset,
        |&child| editor.brief(child),
    ))
}

/// What a node is inside, from its parent up to its page.
#[derive(Deserialize, JsonSchema)]
struct NodeAncestors {
    id: String,
    /// The most to list
    depth: Option<usize>,
}

fn node_ancestors(editor: &mut Editor<'_>, NodeAncestors { id, depth }: NodeAncestors) -> Outcome {
    let node = editor.node(&id)?;
    let above = editor.scene.ancestors(node).filter(|&above| editor.scene.kind(above) != Kind::Document);
    let ancestors: Vec<_> =
        above.take(depth.unwrap_or(usize::MAX)).map(|above| editor.brief(above)).collect();
    Ok(json!({"id": editor.id(node), "ancestors": ancestors}))
}

/// The box around a node, in page coordinates.
#[derive(Deserialize, JsonSchema)]
struct NodeBounds {
    id: String,
}

fn node_bounds(editor: &mut Editor<'_>, NodeBounds { id }: NodeBounds) -> Outcome {
    let node = editor.layer(&id)?;
    Ok(json!({"id": editor.id(node), "bounds": values::rectangle(editor.scene.bounds(node))}))
}

/// The box around everything on the current page.
#[derive(Deserialize, JsonSchema)]
struct PageBounds {}

fn page_bounds(editor: &mut Editor<'_>, PageBounds {}: PageBounds) -> Outcome {
    Ok(values::rectangle(editor.bounds(&editor.scene.children(editor.page()?)?)))
}

/// The fonts that the current page uses.
#[derive(Deserialize, JsonSchema)]
struct ListFonts {
    /// A part of the family's name
    family: Option<String>,
}

fn list_fonts(editor: &mut Editor<'_>, ListFonts { family }: ListFonts) -> Outcome {
    let (scene, wanted, mut families) =
        (&editor.scene, family.unwrap_or_default().to_lowercase(), BTreeMap::<_, BTreeSet<_>>::new());
    for text in scene
        .descendants(editor.page()?, |_| true)?
        .into_iter()
        .filter(|&node| scene.kind(node) == Kind::Text)
        .map(|node| scene.view(node))
    {
        let runs =
            text.runs().into_iter().map(|(_, style)| style).filter(|style| !style["fontName"].is_absent());
        for font in runs
            .chain([text])
            .map(|style| FontName::of(&style["fontName"]))
            .filter(|font| font.family.to_lowercase().contains(&wanted))
        {
            families.entry(font.family.to_string()).or_default().insert(font.weight());
        }
    }
    let fonts: Vec<_> =
        families.into_iter().map(|(family, weights)| json!({"family": family, "weights": weights})).collect();
    Ok(json!({"count": fonts.len(), "fonts": fonts}))
}
