//! The fixture that the official conformance suite expects, on the real kernel and transport:
//! `cargo run --example conformance -- PORT`.

mod asking;
mod tools;

use std::{collections::BTreeMap, net::Ipv4Addr, sync::Arc};

use anyhow::Context;
use serde_json::json;
use toolyard_http::{Endpoint, Limits, Listener, Settings};
use toolyard_mcp::{
    Call, Changes, Completing, Failure, Options, Server, Tool, Toolset, async_trait,
    model::{
        ContentBlock, Prompt, PromptArgument, PromptMessage, Resource, ResourceContents, ResourceTemplate,
        Role,
    },
};

/// One red pixel.
const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";

#[derive(Default)]
struct Fixture {
    changes: Changes,
}

#[async_trait]
impl Toolset for Fixture {
    fn tools(self: Arc<Self>) -> Vec<Tool> {
        tools::all(&self).into_iter().chain(asking::all()).collect()
    }

    fn resources(&self) -> Vec<Resource> {
        let resource = |name| Resource::new(format!("test://{name}"), name).with_description("A fixture.");
        ["static-text", "static-binary", "watched-resource"].map(resource).into()
    }

    fn resource_templates(&self) -> Vec<ResourceTemplate> {
        vec![ResourceTemplate::new("test://template/{id}/data", "data").with_description("Data by id.")]
    }

    async fn read_resource(&self, uri: &str, _: &Call) -> Result<Vec<ResourceContents>, Failure> {
        let path: Vec<&str> = uri.strip_prefix("test://").unwrap_or_default().split('/').collect();
        Ok(vec![match path[..] {
            ["static-text" | "watched-resource"] => ResourceContents::text("Text that never changes.", uri),
            ["static-binary"] => ResourceContents::blob(PNG, uri).with_mime_type("image/png"),
            ["template", id, "data"] => {
                ResourceContents::text(json!({"id": id}).to_string(), uri).with_mime_type("application/json")
            }
            _ => return Err(Failure::not_found()),
        }])
    }

    fn prompts(&self) -> Vec<Prompt> {
        let prompt = |name: &str, arguments: &[&str]| {
            let arguments = arguments.iter().map(|name| PromptArgument::new(*name).with_required(true));
            Prompt::new(name, Some("A fixture."), Some(arguments.collect()))
        };
        vec![
            prompt("test_simple_prompt", &[]),
            prompt("test_prompt_with_arguments", &["arg1", "arg2"]),
            prompt("test_prompt_with_embedded_resource", &["resourceUri"]),
            prompt("test_prompt_with_image", &[]),
            prompt("test_input_required_result_prompt", &[]),
        ]
    }

    async fn prompt(
        &self,
        name: &str,
        arguments: &BTreeMap<String, String>,
        call: &Call,
    ) -> Result<Vec<PromptMessage>, Failure> {
        let block = match name {
            "test_prompt_with_embedded_resource" => {
                ContentBlock::embedded_text(&arguments["resourceUri"], "Embedded text.")
            }
            "test_prompt_with_image" => ContentBlock::image(PNG, "image/png"),
            "test_input_required_result_prompt" => {
                ContentBlock::text(call.ask("user_context", asking::form("context")).await?.to_string())
            }
            _ => ContentBlock::text(format!("A prompt with the arguments {arguments:?}.")),
        };
        Ok(vec![PromptMessage::new(Role::User, block)])
    }

    async fn complete(&self, completing: &Completing, _: &Call) -> Result<Vec<String>, Failure> {
        Ok(["park", "part", "yard"]
            .into_iter()
            .filter(|word| word.starts_with(&completing.typed))
            .map(String::from)
            .collect())
    }

    fn changes(&self) -> Option<&Changes> {
        Some(&self.changes)
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let port = std::env::args().nth(1).context("usage: conformance PORT")?.parse()?;
    let endpoint = Endpoint::new(Server::new(Fixture::default(), Options::default())?, Settings::default());
    let listener = Listener::bind((Ipv4Addr::LOCALHOST, port).into(), Limits::default())?;
    eprintln!("listening on http://{}/mcp", listener.address());
    listener.serve(endpoint.router(), std::future::pending()).await;
    Ok(())
}
