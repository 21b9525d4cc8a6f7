//! The toolset: what is listed, and how a call reaches its document.

use std::{io, path::Path, sync::Arc};

use serde_json::json;
use toolyard_mcp::{Failure, Tool, Toolset};

use crate::{Options, store::Store, tools};

/// The design tools, with the documents that they have open. Clones share those.
#[derive(Clone)]
pub struct DesignToolset(Arc<Store>);

impl DesignToolset {
    /// Fails if the root cannot be opened.
    pub fn new(options: Options) -> io::Result<Self> {
        Store::start(options).map(Self)
    }

    /// The root, with its links resolved.
    pub fn root(&self) -> Option<&Path> {
        self.0.options.root.as_ref().map(|_| self.0.root.path())
    }

    /// Writes every unsaved edit to its recovery file now. Call it before the program ends.
    pub async fn flush(&self) {
        self.0.flush().await;
    }
}

impl Toolset for DesignToolset {
    fn tools(self: Arc<Self>) -> Vec<Tool> {
        let offered = tools::operations()
            .iter()
            .filter(|operation| !operation.runs_scripts() || self.0.options.allow_scripts);
        tools::documents::tools(&self.0)
            .into_iter()
            .chain(offered.map(|operation| operation.tool(&self.0)))
            .collect()
    }

    fn instructions(&self) -> Option<String> {
        let advice = "Start with open_file or new_document; tools use the last one opened unless given a document_id. To read, use describe and export_image, then get_node, get_html or get_jsx. \
            To build, use render, and batch_update for many small edits; look with export_image. Nothing is written until save_file; undo takes back one call.";
        Some(advice.into())
    }

    fn explain(&self, _: &str, failure: &Failure) -> String {
        json!({"error": failure.message()}).to_string()
    }
}
