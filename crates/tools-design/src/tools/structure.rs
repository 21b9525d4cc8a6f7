//! Rearranging the tree.

use super::prelude::*;

operations! {
    Add: [clone_node],
    Replace: [rename_node, reparent_node, delete_node, ungroup_node, create_component],
    Change: [group_nodes],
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
