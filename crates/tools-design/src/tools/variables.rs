//! Variables, collections, modes and bindings.

use toolyard_fig::{Guid, Node, VariableValue};
use toolyard_mcp::Failure;

use super::prelude::*;
use crate::values::{self, read_choice};

operations! {
    Read: [list_variables, find_variables, get_variable, list_collections, get_collection, node_bindings],
    Add: [create_collection, create_mode, create_variable],
    Replace: [set_variable, bind_variable, unbind_variable, set_node_mode, delete_variable, delete_collection],
}

choice!(Holds: Color, Float, String, Boolean);

impl Editor<'_> {
    /// All variables, or those of one type.
    pub(crate) fn variables(&self, kind: Option<&str>) -> Vec<Node> {
        let mut all = self.scene.all_of(Kind::Variable);
        all.retain(|&node| {
            kind.is_none_or(|kind| self.scene.get(node)["variableResolvedType"].text() == kind)
        });
        all
    }

    /// A variable or a collection, as answers show it.
    pub(crate) fn describe_variable(&self, node: Node) -> Outcome {
        let (id, record) = (self.id(node), self.scene.get(node));
        if self.scene.kind(node) == Kind::Collection {
            let modes = self.scene.modes(node)?;
            let shown: Json = modes
                .iter()
                .map(|(mode, name)| json!({"modeId": mode.to_string(), "name": name.as_str()}))
                .collect();
            let members: Json =
                self.scene.members(node).into_iter().map(|variable| self.id(variable)).collect();
            return Ok(
                json!({"id": id, "name": record["name"].text(), "modes": shown, "defaultModeId": shown[0]["modeId"], "variableIds": members}),
            );
        }
        let variable = self.scene.variable(node)?;
        let shown = |value| match value {
            VariableValue::Color(color) => values::color(color),
            VariableValue::Number(number) => values::number(number),
            VariableValue::Text(text) => text.as_str().into(),
            VariableValue::Flag(flag) => flag.into(),
            VariableValue::Alias(other) => json!({"aliasId": self.id(other)}),
        };
        Ok(json!({
            "id": id, "name": record["name"].text(), "type": variable.kind.as_str(), "collectionId": variable.collection.map(|collection| self.id(collection)),
            "valuesByMode": variable.values.into_iter().map(|(mode, value)| (mode.to_string(), shown(value))).collect::<Json>(),
            "description": record["description"].text(), "hiddenFromPublishing": record["isPublishable"].is_false(),
        }))
    }

    pub(crate) fn create_variable(
        &mut self,
        collection: Node,
        name: &str,
        kind: &str,
        value: &Json,
    ) -> Outcome<Node> {
        let value =
            self.variable_value(read_choice(&json!(kind), &["COLOR", "FLOAT", "STRING", "BOOLEAN"])?, value)?;
        Ok(self.scene.create_variable(collection, name, &value)?)
    }

    pub(crate) fn set_variable(&mut self, node: Node, mode: &str, value: &Json) -> Outcome<()> {
        let variable = self.scene.variable(node)?;
        let mode = self.mode(
            variable
                .collection
                .ok_or_else(|| Failure::new("the variable's collection is not in this file"))?,
            mode,
        )?;
        Ok(self.scene.set_variable(node, mode, &self.variable_value(&variable.kind, value)?)?)
    }

    /// A collection's mode, by its id or its name.
    pub(crate) fn mode(&self, collection: Node, wanted: &str) -> Outcome<Guid> {
        let modes = self.scene.modes(collection)?;
        let found = modes.iter().find(|(id, name)| wanted.parse() == Ok(*id) || name == wanted);
        let known = || modes.iter().map(|(id, name)| format!("{name} ({id})")).collect::<Vec<_>>().join(", ");
        found.map(|(id, _)| *id).ok_or_else(|| {
            Failure::new(format!("Mode \"{wanted:.80}\" not found; the modes are {}", known()))
        })
    }

    /// Tools give every value as text. Null is the type's plainest value.
    fn variable_value(&self, kind: &str, value: &Json) -> Outcome<VariableValue> {
        let parsed = value
            .as_str()
            .and_then(|text| serde_json::from_str::<Json>(text).ok())
            .filter(|parsed| kind != "STRING" || parsed["aliasId"].is_string());
        let value = parsed.as_ref().unwrap_or(value);
        if let Some(id) = value["aliasId"].as_str().or(value["id"].as_str()) {
            let other = self.node(id)?;
            crate::require!(self.scene.variable(other)?.kind == kind, "variable {id} does not hold a {kind}");
            return Ok(VariableValue::Alias(other));
        }
        Ok(match kind {
            "COLOR" => {
                // `123456` is a colour before it is a number.
                let value = if value.is_number() { &json!(value.to_string()) } else { value };
                VariableValue::Color(
                    values::optional(value, values::read_color)?.unwrap_or([0.0, 0.0, 0.0, 1.0]),
                )
            }
            "FLOAT" => {
                VariableValue::Number(values::optional(value, values::read_number)?.unwrap_or_default())
            }
            "BOOLEAN" => VariableValue::Flag(values::optional(value, values::read_flag)?.unwrap_or_default()),
            _ => VariableValue::Text(values::optional(value, values::read_text)?.unwrap_or_default().into()),
        })
    }

    fn of_kind(&self, id: &str, kind: Kind) -> Outcome<Node> {
        let node = self.node(id)?;
        self.scene.expect(
            node,
            if kind == Kind::Variable { "a variable" } else { "a variable collection" },
            |found| found == kind,
        )?;
        Ok(node)
    }

    fn list(&self, key: &str, nodes: &[Node], offset: Option<usize>) -> Json {
        self.paged(json!({"count": nodes.len()}), key, nodes, offset, |&node| {
            self.summary(node).unwrap_or_default()
        })
    }

    /// A variable, or a collection with as many of its members as fit in an answer.
    fn summary(&self, node: Node) -> Outcome {
        const ID_BYTES: usize = 26;
        let (mut shown, most) = (self.describe_variable(node)?, self.room() / ID_BYTES);
        if let Some(ids) =
            shown.get_mut("variableIds").and_then(Json::as_array_mut).filter(|ids| ids.len() > most)
        {
            let more = ids.drain(most..).count();
            shown["truncated"] = format!("{more} more variables; list_variables has them all").into();
        }
        Ok(shown)
    }

    fn delete(&mut self, id: &str, kind: Kind) -> Outcome {
        let node = self.of_kind(id, kind)?;
        self.scene.delete_variables(node)?;
        Ok(json!({"deleted": self.id(node)}))
    }
}

/// The document's variables.
#[derive(Deserialize, JsonSchema)]
struct ListVariables {
    #[serde(rename = "type")]
    kind: Option<Holds>,
    /// Variables to skip
    offset: Option<usize>,
}

fn list_variables(editor: &mut Editor<'_>, ListVariables { kind, offset }: ListVariables) -> Outcome {
    Ok(editor.list("variables", &editor.variables(json!(kind).as_str()), offset))
}

/// Finds variables by name.
#[derive(Deserialize, JsonSchema)]
struct FindVariables {
    /// A part of the name, in any letter case
    query: String,
    #[serde(rename = "type")]
    kind: Option<Holds>,
    /// Matches to skip
    offset: Option<usize>,
}

fn find_variables(editor: &mut Editor<'_>, FindVariables { query, kind, offset }: FindVariables) -> Outcome {
    let (mut found, query) = (editor.variables(json!(kind).as_str()), query.to_lowercase());
    found.retain(|&node| editor.scene.name(node).to_lowercase().contains(&query));
    Ok(editor.list("variables", &found, offset))
}

/// A variable, with its value in each mode.
#[derive(Deserialize, JsonSchema)]
struct GetVariable {
    id: String,
}

fn get_variable(editor: &mut Editor<'_>, GetVariable { id }: GetVariable) -> Outcome {
    editor.describe_variable(editor.of_kind(&id, Kind::Variable)?)
}

/// The document's variable collections.
#[derive(Deserialize, JsonSchema)]
struct ListCollections {
    /// Collections to skip
    offset: Option<usize>,
}

fn list_collections(editor: &mut Editor<'_>, ListCollections { offset }: ListCollections) -> Outcome {
    Ok(editor.list("collections", &editor.scene.all_of(Kind::Collection), offset))
}

/// A variable collection, with its modes and its variables' ids.
#[derive(Deserialize, JsonSchema)]
struct GetCollection {
    id: String,
}

fn get_collection(editor: &mut Editor<'_>, GetCollection { id }: GetCollection) -> Outcome {
    editor.summary(editor.of_kind(&id, Kind::Collection)?)
}

/// The variables that a node's properties are bound to.
#[derive(Deserialize, JsonSchema)]
struct NodeBindings {
    id: String,
}

fn node_bindings(editor: &mut Editor<'_>, NodeBindings { id }: NodeBindings) -> Outcome {
    let node = editor.layer(&id)?;
    let bindings: Json = editor
        .scene
        .bindings(node)
        .into_iter()
        .map(|(field, variable)| (field, editor.id(variable)))
        .collect();
    Ok(json!({"id": editor.id(node), "bindings": bindings}))
}

/// Creates a variable collection, with one mode.
#[derive(Deserialize, JsonSchema)]
struct CreateCollection {
    name: String,
}

fn create_collection(editor: &mut Editor<'_>, CreateCollection { name }: CreateCollection) -> Outcome {
    let collection = editor.scene.create_collection(&name)?;
    editor.describe_variable(collection)
}

/// Adds a mode, such as Dark, to a collection. Its variables start with their default values.
#[derive(Deserialize, JsonSchema)]
struct CreateMode {
    collection_id: String,
    name: String,
}

fn create_mode(editor: &mut Editor<'_>, CreateMode { collection_id, name }: CreateMode) -> Outcome {
    Ok(
        json!({"modeId": editor.scene.add_mode(editor.node(&collection_id)?, &name)?.to_string(), "name": name}),
    )
}

/// Creates a variable in a collection.
#[derive(Deserialize, JsonSchema)]
struct CreateVariable {
    name: String,
    #[serde(rename = "type")]
    kind: Holds,
    collection_id: String,
    /// For every mode; as for set_variable
    value: Option<String>,
}

fn create_variable(
    editor: &mut Editor<'_>,
    CreateVariable { name, kind, collection_id, value }: CreateVariable,
) -> Outcome {
    let variable = editor.create_variable(
        editor.node(&collection_id)?,
        &name,
        json!(kind).as_str().unwrap_or_default(),
        &json!(value),
    )?;
    editor.describe_variable(variable)
}

/// Sets a variable's value in one mode. Everything bound to it follows.
#[derive(Deserialize, JsonSchema)]
struct SetVariable {
    id: String,
    /// The mode's id or name
    mode: String,
    /// A colour, a number, text, true or false; or {"aliasId":"12:34"}
    value: String,
}

fn set_variable(editor: &mut Editor<'_>, SetVariable { id, mode, value }: SetVariable) -> Outcome {
    editor.set_variable(editor.node(&id)?, &mode, &json!(value))?;
    Ok(json!({"id": id, "mode": mode, "value": value}))
}

/// Binds a node's property to a variable, and gives it that value.
#[derive(Deserialize, JsonSchema)]
struct BindVariable {
    node_id: String,
    /// Such as fills, strokes, fills/1/color, width, opacity, cornerRadius, itemSpacing, paddingLeft, visible or characters
    field: String,
    variable_id: String,
}

fn bind_variable(
    editor: &mut Editor<'_>,
    BindVariable { node_id, field, variable_id }: BindVariable,
) -> Outcome {
    editor.scene.bind(editor.node(&node_id)?, &field, Some(editor.node(&variable_id)?))?;
    Ok(json!({"node_id": node_id, "field": field, "variable_id": variable_id}))
}

/// Frees a node's property from its variable. It keeps its value.
#[derive(Deserialize, JsonSchema)]
struct UnbindVariable {
    node_id: String,
    /// As node_bindings names it
    field: String,
}

fn unbind_variable(editor: &mut Editor<'_>, UnbindVariable { node_id, field }: UnbindVariable) -> Outcome {
    let (node, wanted) = (editor.layer(&node_id)?, field.trim_end_matches('s').to_owned() + "s/0/color");
    let bound: Vec<_> = editor.scene.bindings(node).into_iter().map(|(bound, _)| bound).collect();
    crate::require!(
        bound.contains(&field) || bound.contains(&wanted),
        "{field:.80} is not bound; these are: [{}]",
        bound.join(", ")
    );
    editor.scene.bind(node, &field, None)?;
    Ok(json!({"unbound": true, "node_id": node_id, "field": field}))
}

/// Has a node or a page, and all inside it, use one mode of a collection.
#[derive(Deserialize, JsonSchema)]
struct SetNodeMode {
    id: String,
    collection_id: String,
    /// The mode's id or name. Default: that of the node's parent
    mode: Option<String>,
}

fn set_node_mode(editor: &mut Editor<'_>, SetNodeMode { id, collection_id, mode }: SetNodeMode) -> Outcome {
    let (node, collection) = (editor.node(&id)?, editor.of_kind(&collection_id, Kind::Collection)?);
    let mode = mode.map(|mode| editor.mode(collection, &mode)).transpose()?;
    editor.scene.set_mode(node, collection, mode)?;
    Ok(json!({"id": editor.id(node), "modeId": mode.map(|mode| mode.to_string())}))
}

/// Deletes a variable. What was bound to it keeps its value.
#[derive(Deserialize, JsonSchema)]
struct DeleteVariable {
    id: String,
}

fn delete_variable(editor: &mut Editor<'_>, DeleteVariable { id }: DeleteVariable) -> Outcome {
    editor.delete(&id, Kind::Variable)
}

/// Deletes a collection and its variables. What was bound to them keeps its value.
#[derive(Deserialize, JsonSchema)]
struct DeleteCollection {
    id: String,
}

fn delete_collection(editor: &mut Editor<'_>, DeleteCollection { id }: DeleteCollection) -> Outcome {
    editor.delete(&id, Kind::Collection)
}
