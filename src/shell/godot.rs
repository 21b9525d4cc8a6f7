//! A call on a Godot project: an export is seen through, and a check that fails is a failure.

use std::path::Path;

use anyhow::{Context, anyhow};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json, value::to_raw_value};

use super::{files::Content, request::Request, session::Session};
use crate::launch::Stop;

/// The longest that a tool waits, and the most of an artifact that one read gives.
const WAIT_MS: u64 = 600_000;
const PART_BYTES: usize = 16 << 20;

pub(super) async fn call(request: &Request, session: &Session) -> Result<(), Stop> {
    let (mut arguments, is_export) =
        (request.arguments(session)?, request.tool.replace('_', ".") == "project.export");
    if is_export {
        // It would end with this process.
        arguments.entry("waitMs".into()).or_insert(to_raw_value(&WAIT_MS)?);
    }
    let called = request.send(session, &arguments).await?;
    let answer = called.json();
    if is_export {
        request.print(&called)?;
        let mut files = Vec::new();
        for output in answer["outputs"].as_array().into_iter().flatten() {
            files.push(artifact(session, output).await.map_err(Stop::Failed)?);
        }
        request.write(&files)?;
    } else {
        request.show(&called)?;
    }
    match toolyard_tools_godot::has_passed(&answer) {
        true => Ok(()),
        false => Err(Stop::Found(anyhow!("{} did not pass", request.tool))),
    }
}

async fn artifact(session: &Session, described: &Value) -> anyhow::Result<Content> {
    let (name, uri) =
        described["name"].as_str().zip(described["uri"].as_str()).context("an output has no name")?;
    let mut bytes = Vec::new();
    while described["byte_length"].as_u64().is_some_and(|length| (bytes.len() as u64) < length) {
        let part = json!({"uri": format!("{uri}?offset={}&length={PART_BYTES}", bytes.len())});
        let part = session.request("resources/read", &part.to_string()).await?["contents"][0].take();
        match part["text"].as_str() {
            Some(text) => bytes.extend(text.bytes()),
            None => BASE64_STANDARD
                .decode_vec(part["blob"].as_str().context("an output cannot be read")?, &mut bytes)?,
        }
    }
    Ok(Content {
        extensions: Path::new(name).extension().map(|own| own.to_string_lossy().into()).into_iter().collect(),
        bytes,
    })
}
