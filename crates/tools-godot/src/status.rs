//! The server's health and capabilities, as tools and as resources.

use std::sync::{Arc, atomic::Ordering};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolyard_godot::{Result, path::SETTINGS};
use toolyard_mcp::{Effect, model::Resource};

use crate::{
    CONTRACT, Json, Profile,
    tool::{Declared, EVERY, Nothing, Stage},
    tools,
    toolset::Shared,
};

const ROOT: &str = "godot-mcp://resources/";
const RESOURCES: [(&str, &str); 4] = [
    ("capabilities", "The tools of each profile"),
    ("health", "What is ready, and what to do about the rest"),
    ("project", "The project's main settings"),
    ("scheduler", "How many calls are running"),
];

/// Say what is ready, and what to do about the rest.
#[derive(Deserialize, JsonSchema)]
struct Health {}

/// List the tools of each profile.
#[derive(Deserialize, JsonSchema)]
struct Capabilities {
    profile: Option<Profile>,
}

pub(crate) fn tools() -> Vec<Declared> {
    let always = (EVERY, Stage::Always, Effect::Read);
    vec![
        Declared::bare("health.get", always, |shared, asked, _, Health {}, Nothing {}| {
            Ok(health(shared, asked.caller().mode))
        }),
        Declared::bare("capabilities.get", always, |shared, _, _, Capabilities { profile }, Nothing {}| {
            Ok(capabilities(shared, profile))
        }),
    ]
}

pub(crate) fn resources() -> Vec<Resource> {
    RESOURCES
        .map(|(name, about)| {
            Resource::new(format!("{ROOT}{name}"), name)
                .with_description(about)
                .with_mime_type("application/json")
        })
        .into()
}

pub(crate) fn resource(shared: &Arc<Shared>, uri: &str, mode: &str) -> Option<Result<Json>> {
    Some(match uri.strip_prefix(ROOT)? {
        "capabilities" => Ok(capabilities(shared, None)),
        "health" => Ok(health(shared, mode)),
        "project" => shared.project().and_then(|project| tools::summary(&project.view())),
        "scheduler" => Ok(queue(shared)),
        _ => return None,
    })
}

fn queue(shared: &Shared) -> Json {
    let (concurrency, queue) = shared.options.queue;
    json!({"mode": "accepting", "running": shared.running.load(Ordering::Relaxed), "concurrency_limit": concurrency, "queue_limit": queue})
}

fn capabilities(shared: &Shared, only: Option<Profile>) -> Json {
    let manifest = |profile: Profile| {
        let names = |is_bound| tools::offered(profile, is_bound).map(|tool| tool.name).collect::<Vec<_>>();
        let resources = RESOURCES.map(|(name, _)| format!("{ROOT}{name}"));
        json!({"profile": profile, "capabilities": profile.capabilities(), "tools": names(true), "bootstrap_tools": names(false), "resources": resources})
    };
    let profiles: Vec<_> = Profile::ALL
        .into_iter()
        .filter(|profile| only.is_none_or(|only| only == *profile))
        .map(manifest)
        .collect();
    json!({"schema_version": CONTRACT, "profile": shared.options.profile, "available": shared.options.profile.capabilities(), "profiles": profiles})
}

fn health(shared: &Shared, mode: &str) -> Json {
    let checked = shared.project().and_then(|project| {
        let view = project.view();
        let settings = view.file(SETTINGS)?;
        settings.config().ok_or_else(|| settings.refusal("a project's settings"))?;
        view.require_godot_4()
    });
    let (is_ready, is_pending) =
        (checked.is_ok(), shared.project.get().is_some_and(|project| project.has_pending()));
    let engine =
        toolyard_engine::Engine::locate(shared.options.godot.as_deref()).err().map(|error| error.message);
    let status = if is_ready { "ready" } else { "unavailable" };
    let pending = is_pending
        .then_some("a change is under way, or was cut off; a server that can write settles it by itself");
    json!({
        "schema_version": CONTRACT,
        "version": env!("CARGO_PKG_VERSION"),
        "status": status,
        "profile": shared.options.profile,
        "readiness": {"serve": true, "read": is_ready, "mutate": is_ready && shared.options.profile.can_write(), "editor": shared.editors.is_connected(), "runtime": shared.games.is_any_running(), "http": mode != "stdio"},
        "components": [
            {"component": "project", "status": status, "message": checked.err().map(|error| error.message).or(pending.map(Into::into))},
            {"component": "index", "status": status},
            {"component": "engine", "status": if engine.is_none() { "ready" } else { "unavailable" }, "message": engine},
            {"component": "scheduler", "status": "ready"},
        ],
        "journal": {"pending": is_pending, "quarantined": 0},
        "queue": queue(shared),
        "http": {"mode": (mode != "stdio").then_some(mode)},
        "observed_at_unix_ms": jiff::Timestamp::now().as_millisecond(),
    })
}
