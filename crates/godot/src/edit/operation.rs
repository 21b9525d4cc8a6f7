//! The operations, as callers write them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Json;

fn root() -> String {
    ".".into()
}

/// One change. A node is a path from the root (`.`, the default), `%Name` or a handle. A value is plain (`[1, 2]`,
/// `"#ff0000"`, a res:// path, an enum's name) or tagged (`{"type": "vector2", "value": {"x": 1, "y": 2}}`).
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "models read the variants' docs, and the fields say what they are")]
pub enum Operation {
    /// `type` is an engine class or a class_name
    AddNode {
        #[serde(default = "root")]
        parent: String,
        name: String,
        #[serde(rename = "type")]
        class: String,
        index: Option<usize>,
        #[serde(default)]
        #[schemars(extend("type" = "object"))]
        properties: Json,
    },
    InstanceScene {
        #[serde(default = "root")]
        parent: String,
        name: String,
        scene: String,
        index: Option<usize>,
        #[serde(default)]
        properties: Json,
    },
    RemoveNode {
        node: String,
    },
    RenameNode {
        #[serde(default = "root")]
        node: String,
        name: String,
    },
    /// keeps the local transform
    MoveNode {
        node: String,
        parent: Option<String>,
        index: Option<usize>,
    },
    DuplicateNode {
        node: String,
        name: Option<String>,
    },
    ReplaceInstance {
        node: String,
        scene: String,
    },
    /// a property may nest, as in `shape:size:x`
    SetProperty {
        #[serde(default = "root")]
        node: String,
        property: String,
        value: Json,
    },
    ClearProperty {
        #[serde(default = "root")]
        node: String,
        property: String,
    },
    /// embeds a new resource
    SetSubresource {
        #[serde(default = "root")]
        node: String,
        property: String,
        class: String,
        #[serde(default)]
        properties: Json,
    },
    AttachScript {
        #[serde(default = "root")]
        node: String,
        script: String,
    },
    DetachScript {
        #[serde(default = "root")]
        node: String,
    },
    ConnectSignal {
        #[serde(default = "root")]
        from: String,
        signal: String,
        #[serde(default = "root")]
        to: String,
        method: String,
        flags: Option<u8>,
        #[serde(default)]
        binds: Vec<Json>,
        unbinds: Option<u8>,
    },
    DisconnectSignal {
        #[serde(default = "root")]
        from: String,
        signal: String,
        #[serde(default = "root")]
        to: String,
        method: String,
    },
    AddGroup {
        #[serde(default = "root")]
        node: String,
        group: String,
    },
    RemoveGroup {
        #[serde(default = "root")]
        node: String,
        group: String,
    },
    /// has the engine paint cells, key animations, bake navigation, or edit a theme, curve, tile set or the like
    CallMethod(Invocation),
}

/// A call of an engine method.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Invocation {
    #[serde(default = "root")]
    pub node: String,
    pub resource: Option<Selector>,
    pub method: String,
    #[serde(default)]
    pub arguments: Vec<Json>,
    /// A list of arguments for each of several calls
    #[serde(default)]
    pub repeat: Vec<Vec<Json>>,
}

/// A resource that a node or another resource holds.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(
    with = "std::collections::BTreeMap<String, String>",
    description = "A resource that it holds: {property}, {animation} or {library}"
)]
#[allow(missing_docs)]
pub enum Selector {
    Property(String),
    Animation(String),
    Library(String),
}
