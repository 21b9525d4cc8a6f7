//! The prompts: a guide to the profiles, and one for each recipe.

use std::collections::BTreeMap;

use serde_json::json;
use toolyard_mcp::{
    Failure,
    model::{Prompt, PromptArgument, PromptMessage, Role},
};

use crate::{Json, Profile, recipes::Recipe, tool::parse, tools};

const GUIDE: &str = "godot-mcp.profile-guide";
const RECIPE: &str = "godot-mcp.recipe.";

/// Each recipe's name and schema.
fn recipes() -> serde_json::Map<String, Json> {
    let (schema, _) = toolyard_mcp::InputSchema::of::<crate::schema::With<Recipe, crate::tool::Nothing>>();
    serde_json::from_str::<Json>(schema.json().get()).unwrap_or_default()["properties"]
        .as_object()
        .cloned()
        .unwrap_or_default()
}

pub(crate) fn list(profile: Profile) -> Vec<Prompt> {
    let recipe = |(name, schema): (String, Json)| {
        let arguments = (name == "particles-2d").then(|| {
            vec![
                PromptArgument::new("preset")
                    .with_description("fire, smoke, sparks, rain, snow or explosion"),
            ]
        });
        Prompt::new(format!("{RECIPE}{name}"), schema["description"].as_str(), arguments)
    };
    let guide = Prompt::new(GUIDE, Some("What this server's profile allows"), None);
    [guide].into_iter().chain(profile.can_write().then(recipes).into_iter().flatten().map(recipe)).collect()
}

pub(crate) fn get(
    name: &str,
    arguments: &BTreeMap<String, String>,
    profile: Profile,
) -> Result<Vec<PromptMessage>, Failure> {
    let text = match name.strip_prefix(RECIPE) {
        Some(name) => recipe(name, arguments)?,
        None => {
            let names: Vec<_> = tools::offered(profile, true).map(|tool| tool.name).collect();
            format!(
                "This server has the profile {}, which allows {}. Its tools: {}.\n\ncapabilities.get lists those of the other profiles. A profile is chosen with --profile when the server starts, so ask the user if you need another.",
                json!(profile),
                profile.capabilities().join(", "),
                names.join(", ")
            )
        }
    };
    Ok(vec![PromptMessage::new_text(Role::User, text)])
}

fn recipe(name: &str, arguments: &BTreeMap<String, String>) -> Result<String, Failure> {
    let schema = recipes().remove(name).ok_or_else(Failure::not_found)?;
    let mut parameters = json!(arguments);
    for required in schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str) {
        parameters[required] = format!("res://your_{required}").into();
    }
    let operations = parse::<Recipe>(&json!({name: parameters}))
        .and_then(|recipe| recipe.expand("."))
        .map_err(Failure::invalid)?
        .operations;
    let call = match name {
        "theme" => format!(
            "resource.create with {}",
            json!({"path": "ui/theme.tres", "class": "Theme", "operations": "the operations below"})
        ),
        _ => format!(
            "scene.recipe.apply with {}",
            json!({"path": "your_scene.tscn", "recipe": {name: parameters}})
        ),
    };
    let about = schema["description"].as_str().unwrap_or_default();
    Ok(format!(
        "{about}.\n\nCall {call}\n\nParameters: {}\n\nIt becomes these operations, which any batch takes too:\n{}",
        schema["properties"],
        json!(operations)
    ))
}
