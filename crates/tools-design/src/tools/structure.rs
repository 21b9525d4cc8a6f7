//! Rearranging the tree.

use super::prelude::*;

operations! {
    Add: [clone_node],
    Replace: [rename_node, reparent_node, delete_node, ungroup_node, create_component, node_to_component, arrange],
    Change: [group_nodes, combine_as_variants],
}

/// Copies a node and all inside it, just in front of the original.
#[derive(Deserialize, JsonSchema)]
struct CloneNode {
    id: String,
}

fn clone_node(editor: &mut Editor<'_>, CloneNode { id }: CloneNode) -> Outcome {
    let copy = editor.scene.duplicate(editor.node(&id)?)?;
    Ok(editor.brief(copy))
}

/// Renames a node, a page or a variable.
#[derive(Deserialize, JsonSchema)]
struct RenameNode {
    id: String,
    name: String,
}

fn rename_node(editor: &mut Editor<'_>, RenameNode { id, name }: RenameNode) -> Outcome {
    editor.update(&id, &json!({"name": name}))
}

/// Moves a node into another parent, or to another place among its siblings. It stays where it is on the page, unless auto-layout places it.
#[derive(Deserialize, JsonSchema)]
struct ReparentNode {
    id: String,
    parent_id: String,
    /// The child to go ahead of, counted from the back. Default: in front of all
    index: Option<usize>,
}

fn reparent_node(editor: &mut Editor<'_>, ReparentNode { id, parent_id, index }: ReparentNode) -> Outcome {
    let (node, parent) = (editor.node(&id)?, editor.node(&parent_id)?);
    editor.scene.reparent(node, parent, index)?;
    Ok(json!({"id": editor.id(node), "parent_id": editor.id(parent)}))
}

/// Deletes a node or a page, and all inside it. A deleted component's instances keep their content.
#[derive(Deserialize, JsonSchema)]
struct DeleteNode {
    id: String,
}

fn delete_node(editor: &mut Editor<'_>, DeleteNode { id }: DeleteNode) -> Outcome {
    let node = editor.node(&id)?;
    editor.scene.expect(node, "a layer or a page", |kind| kind.is_layer() || kind == Kind::Page)?;
    editor.scene.remove(node)?;
    Ok(json!({"deleted": editor.id(node)}))
}

/// Groups nodes, where the frontmost of them is.
#[derive(Deserialize, JsonSchema)]
struct GroupNodes {
    #[schemars(length(min = 1))]
    ids: Vec<String>,
}

fn group_nodes(editor: &mut Editor<'_>, GroupNodes { ids }: GroupNodes) -> Outcome {
    let group = editor.scene.wrap(Kind::Group, &editor.layers(&ids)?)?;
    Ok(editor.brief(group))
}

/// Dissolves a group or a frame. Its children stay where they are.
#[derive(Deserialize, JsonSchema)]
struct UngroupNode {
    id: String,
}

fn ungroup_node(editor: &mut Editor<'_>, UngroupNode { id }: UngroupNode) -> Outcome {
    let node = editor.node(&id)?;
    editor.scene.ungroup(node)?;
    Ok(json!({"ungrouped": editor.id(node)}))
}

/// Turns a frame or a group into a component, or puts any other node inside a new one.
#[derive(Deserialize, JsonSchema)]
struct CreateComponent {
    id: String,
}

fn create_component(editor: &mut Editor<'_>, CreateComponent { id }: CreateComponent) -> Outcome {
    let component = editor.scene.make_component(editor.node(&id)?)?;
    Ok(editor.brief(component))
}

/// Does what create_component does, for several nodes.
#[derive(Deserialize, JsonSchema)]
struct NodeToComponent {
    #[schemars(length(min = 1))]
    ids: Vec<String>,
}

fn node_to_component(editor: &mut Editor<'_>, NodeToComponent { ids }: NodeToComponent) -> Outcome {
    let mut converted = Vec::new();
    for node in editor.layers(&ids)? {
        let component = editor.scene.make_component(node)?;
        converted.push(component);
    }
    Ok(editor.done_to(json!({}), "converted", &converted, |&component| editor.brief(component)))
}

/// Makes a set of components that have one parent. Names such as Button/Primary or Size=Large give its properties.
#[derive(Deserialize, JsonSchema)]
struct CombineAsVariants {
    #[schemars(length(min = 2))]
    ids: Vec<String>,
}

fn combine_as_variants(editor: &mut Editor<'_>, CombineAsVariants { ids }: CombineAsVariants) -> Outcome {
    let set = editor.scene.combine_variants(&editor.layers(&ids)?)?;
    Ok(editor.brief(set))
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Arrangement {
    Grid,
    Row,
    Column,
}

/// Sets nodes side by side, from the top left corner of the box around them.
#[derive(Deserialize, JsonSchema)]
struct Arrange {
    /// Default: all on the current page
    ids: Option<Vec<String>>,
    /// Default: grid
    mode: Option<Arrangement>,
    /// Default: 40
    gap: Option<f64>,
    #[schemars(range(min = 1))]
    cols: Option<usize>,
}

fn arrange(editor: &mut Editor<'_>, Arrange { ids, mode, gap, cols }: Arrange) -> Outcome {
    let nodes = ids.map_or_else(|| Ok(editor.scene.children(editor.page()?)?), |ids| editor.layers(&ids))?;
    let nodes: Vec<_> = indexmap::IndexSet::<_>::from_iter(nodes).into_iter().collect();
    let (mode, gap, origin) =
        (mode.unwrap_or(Arrangement::Grid), gap.unwrap_or(40.0), editor.bounds(&nodes).origin());
    let columns = match mode {
        Arrangement::Grid => cols.unwrap_or((nodes.len() as f64).sqrt().ceil() as usize),
        Arrangement::Row => nodes.len(),
        Arrangement::Column => 1,
    };
    let (columns, sizes) = (
        columns.clamp(1, nodes.len().max(1)),
        nodes.iter().map(|&node| editor.scene.bounds(node).size()).collect::<Vec<_>>(),
    );
    let widths: Vec<_> = (0..columns)
        .map(|at| sizes.iter().skip(at).step_by(columns).fold(0.0, |most, size| size.width.max(most)))
        .collect();
    let mut corner = origin;
    for (row, sizes) in nodes.chunks(columns).zip(sizes.chunks(columns)) {
        for (&node, width) in row.iter().zip(&widths) {
            crate::require!(
                !editor.scene.is_in_flow(node),
                "auto-layout places {}; change its parent's layout instead",
                editor.id(node)
            );
            let (placement, absolute) = (editor.scene.placement(node), editor.scene.absolute(node));
            let moved = absolute.then_translate(corner - editor.scene.bounds(node).origin());
            editor.scene.set_placement(node, placement * absolute.inverse() * moved)?;
            corner.x += width + gap;
        }
        (corner.x, corner.y) =
            (origin.x, corner.y + gap + sizes.iter().fold(0.0, |most, size| size.height.max(most)));
    }
    Ok(json!({"arranged": nodes.len(), "mode": mode}))
}
