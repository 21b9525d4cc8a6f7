//! The one trait between the kernel and what it serves.

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use rmcp::model::{Prompt, PromptMessage, Resource, ResourceContents, ResourceTemplate};

use crate::{Call, Caller, Changes, Failure, Tool};

/// Tools, and the resources and prompts that go with them.
///
/// A toolset knows neither the transport nor the revision. The lists are asked for once, and again
/// only after a [`Change`](crate::Change). A request is cancelled by dropping its future.
#[async_trait]
pub trait Toolset: Send + Sync + 'static {
    /// The tools, in the order to list them.
    fn tools(self: Arc<Self>) -> Vec<Tool>;

    /// Advice for the model on using the tools together.
    fn instructions(&self) -> Option<String> {
        None
    }

    /// The text of a failed call's result.
    fn explain(&self, tool: &str, failure: &Failure) -> String {
        format!("{tool}: {}", failure.message())
    }

    /// The resources to list.
    fn resources(&self) -> Vec<Resource> {
        Vec::new()
    }

    /// Those to list after them for one caller. This is asked each time.
    fn own_resources(&self, _caller: &Caller) -> Vec<Resource> {
        Vec::new()
    }

    /// Patterns for further resources.
    fn resource_templates(&self) -> Vec<ResourceTemplate> {
        Vec::new()
    }

    /// The content at `uri`, listed or not.
    async fn read_resource(&self, _uri: &str, _call: &Call) -> Result<Vec<ResourceContents>, Failure> {
        Err(Failure::not_found())
    }

    /// The prompts to list.
    fn prompts(&self) -> Vec<Prompt> {
        Vec::new()
    }

    /// The messages of a listed prompt. Its required arguments are present.
    async fn prompt(
        &self,
        _name: &str,
        _arguments: &BTreeMap<String, String>,
        _call: &Call,
    ) -> Result<Vec<PromptMessage>, Failure> {
        Err(Failure::not_found())
    }

    /// Ways to finish an argument that a person is typing, best first.
    async fn complete(&self, _completing: &Completing, _call: &Call) -> Result<Vec<String>, Failure> {
        Ok(Vec::new())
    }

    /// Where the toolset announces changes, if it ever has any.
    fn changes(&self) -> Option<&Changes> {
        None
    }
}

/// An argument that is being typed.
#[derive(Debug)]
#[non_exhaustive]
pub struct Completing {
    /// The prompt's name or the resource template.
    pub of: String,
    /// The argument's name.
    pub argument: String,
    /// What has been typed.
    pub typed: String,
    /// The arguments that are already filled in.
    pub others: BTreeMap<String, String>,
}
