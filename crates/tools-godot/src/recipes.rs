//! Common setups by name. Each becomes the operations of one batch.

mod bodies;
mod controls;
mod effects;
mod worlds;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolyard_godot::{Result, error, require};

use crate::Json;

/// Declares the recipes. Each is a type of parameters with a `build` function.
macro_rules! recipes {
    ($($name:literal $field:ident: $kind:ty),+ $(,)?) => {
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct Recipe {
            $(#[serde(rename = $name)] $field: Option<$kind>,)+
        }

        impl Recipe {
            /// The operations that add it below `parent`.
            pub(crate) fn expand(self, parent: &str) -> Result<Expanded> {
                let mut all = Vec::new();
                $(if let Some(mut given) = self.$field {
                    let mut plan = Plan { parent: parent.into(), operations: Vec::new() };
                    given.build(&mut plan)?;
                    all.push(Expanded { name: $name, parameters: given_only(json!(given)), operations: plan.operations });
                })+
                all.pop().filter(|_| all.is_empty()).ok_or_else(|| error!(InvalidInput, "`recipe` takes one key, of {}", [$($name),+].join(", ")))
            }
        }
    };
}

recipes! {
    "body-2d" body_2d: bodies::Body2d,
    "body-3d" body_3d: bodies::Body3d,
    "light-3d" light_3d: effects::Light3d,
    "particles-2d" particles_2d: effects::Particles2d,
    "audio-2d" audio_2d: effects::Audio2d,
    "shader-2d" shader_2d: effects::Shader2d,
    "navigation-2d" navigation_2d: worlds::Navigation2d,
    "gridmap-3d" gridmap_3d: worlds::GridMap3d,
    "hud" hud: controls::Hud,
    "joystick" joystick: controls::Joystick,
    "theme" theme: controls::Theme,
}

pub(crate) struct Expanded {
    pub(crate) name: &'static str,
    /// Those that were used, with their defaults.
    pub(crate) parameters: Json,
    pub(crate) operations: Vec<Json>,
}

struct Plan {
    parent: String,
    operations: Vec<Json>,
}

/// A parameter that is left out keeps Godot's default.
fn given_only(mut fields: Json) -> Json {
    fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    fields
}

/// Refuses parameters that would do nothing.
fn only_if(is_apt: bool, condition: &str, parameters: Json) -> Result<()> {
    let given = given_only(parameters).as_object().and_then(|fields| fields.keys().next().cloned());
    require!(
        is_apt || given.is_none(),
        InvalidInput,
        "`{}` applies only if {condition}",
        given.unwrap_or_default()
    );
    Ok(())
}

fn resource(class: &str, properties: Json) -> Json {
    json!({"type": "new_resource", "value": {"class": class, "properties": given_only(properties)}})
}

impl Plan {
    fn path(&self, below: &str) -> String {
        match (self.parent.as_str(), below) {
            (parent, "") => parent.into(),
            (".", _) => below.into(),
            (parent, _) => format!("{parent}/{below}"),
        }
    }

    /// Adds a node, by paths from the recipe's parent.
    fn node(&mut self, parent: &str, name: &str, class: &str, properties: Json) {
        self.operations
            .push(json!({"op": "add_node", "parent": self.path(parent), "name": name, "type": class}));
        self.set(toolyard_godot::node_path::join(parent, name).as_str(), properties);
    }

    /// Calls a method of a node, or of the resource in one of its properties, with each list of arguments.
    fn call(&mut self, node: &str, property: Option<&str>, method: &str, repeat: impl Serialize) {
        let resource = property.map(|property| json!({"property": property}));
        let call = json!({"op": "call_method", "node": self.path(node), "resource": resource, "method": method, "repeat": repeat});
        self.operations.push(given_only(call));
    }

    fn set(&mut self, node: &str, properties: Json) {
        for (property, value) in given_only(properties).as_object().into_iter().flatten() {
            self.operations.push(
                json!({"op": "set_property", "node": self.path(node), "property": property, "value": value}),
            );
        }
    }
}

/// The name of an enum's member, with a capital.
fn title(member: impl Serialize) -> String {
    let name = json!(member);
    let name = name.as_str().unwrap_or_default();
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

/// Declares a recipe's parameters, each of which is optional unless it says otherwise.
macro_rules! parameters {
    (#[doc = $about:literal] $name:ident { $($(#[$meta:meta])* $field:ident: $kind:ty),* $(,)? } $(needs $needed:ident)?) => {
        #[doc = $about]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            $($needed: String,)?
            $($(#[$meta])* $field: Option<$kind>,)*
        }
    };
}
use parameters;

/// Declares a parameter that is one of some words.
macro_rules! choice {
    ($name:ident: $($member:ident),+) => {
        #[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        enum $name { $($member),+ }
    };
}
use choice;
