//! A toolset of one's own, served on stdio: `cargo run --example own_toolset`.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use toolyard_mcp::{Answer, Call, Effect, Failure, Options, Principal, Server, Tool, Toolset};

/// Notes, each seen only by the principal who wrote it.
#[derive(Default)]
struct Notebook(Mutex<BTreeMap<(Principal, String), String>>);

/// Writes a note, in place of any with the same title.
#[derive(Deserialize, JsonSchema)]
struct Write {
    /// What to find it by.
    title: String,
    text: String,
}

/// Reads a note.
#[derive(Deserialize, JsonSchema)]
struct Read {
    title: String,
}

impl Notebook {
    async fn write(self: Arc<Self>, Write { title, text }: Write, call: Call) -> Result<Answer, Failure> {
        self.0.lock().insert((call.caller().principal.clone(), title), text);
        Ok(Answer::text("written"))
    }

    async fn read(self: Arc<Self>, Read { title }: Read, call: Call) -> Result<Answer, Failure> {
        let note = self.0.lock().get(&(call.caller().principal.clone(), title)).cloned();
        note.map(Answer::text).ok_or_else(|| Failure::new("no note has that title; write it with write_note"))
    }
}

impl Toolset for Notebook {
    fn tools(self: Arc<Self>) -> Vec<Tool> {
        vec![
            Tool::new("write_note", Effect::Replace, &self, Self::write),
            Tool::new("read_note", Effect::Read, &self, Self::read),
        ]
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let server = Server::new(Notebook::default(), Options::default())?;
    Ok(toolyard_mcp::stdio::serve(server).await?)
}
