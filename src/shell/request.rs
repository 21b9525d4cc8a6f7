//! One call as the command line gives it, and where its answer goes.

use std::path::PathBuf;

use anyhow::{Context, anyhow};

use super::{
    arguments::{self, Arguments},
    files::Content,
    session::{Called, Session},
    table,
};
use crate::{launch::Stop, settings::ShellFlags, text};

#[derive(clap::Args)]
pub(super) struct Request {
    /// The tool; `toolyard tools` lists them
    pub(super) tool: String,
    /// NAME=TEXT, NAME:=JSON or NAME@=FILE. A list takes its name once for each item
    #[arg(value_name = "NAME=VALUE")]
    words: Vec<String>,
    /// The arguments as one JSON object, as @FILE, or as - for standard input
    #[arg(long, value_name = "JSON")]
    arguments: Option<String>,
    /// Where the answer's picture or file goes, or else its text [default: a picture gets a new file, named after the tool]
    #[arg(long, short, value_name = "FILE")]
    pub(super) out: Option<PathBuf>,
    /// Replace a file that would otherwise be left alone
    #[arg(long)]
    pub(super) force: bool,
    /// Show the lists in a JSON answer as tables
    #[arg(long, conflicts_with = "json")]
    table: bool,
    /// Print the whole MCP result, with any picture in it as Base64
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub(super) flags: ShellFlags,
}

impl Request {
    pub(super) fn arguments(&self, session: &Session) -> anyhow::Result<Arguments> {
        let schema = session.server.input_schema(&self.tool);
        let schema = schema.map_err(|problem| anyhow!("{problem}; see `toolyard tools`"))?;
        arguments::read(self.arguments.as_deref(), &self.words, &schema)
    }

    pub(super) async fn send(&self, session: &Session, arguments: &Arguments) -> anyhow::Result<Called> {
        session.call(&self.tool, serde_json::to_string(arguments)?).await
    }

    /// Prints the answer, and writes its pictures and files.
    pub(super) fn show(&self, called: &Called) -> Result<(), Stop> {
        let files: Vec<_> = called
            .succeeded()
            .iter()
            .flat_map(|called| &called.content)
            .filter_map(Content::of_block)
            .collect();
        if self.out.is_some() && files.is_empty() {
            let text = called.succeeded()?.texts().next().unwrap_or_default();
            // No extension is said to fit, since a .json that is there may as well be the API's document.
            return self.write(&[Content { extensions: Vec::new(), bytes: text.into() }]);
        }
        self.print(called)?;
        if self.json && self.out.is_none() { Ok(()) } else { self.write(&files) }
    }

    pub(super) fn print(&self, called: &Called) -> Result<(), Stop> {
        if self.json {
            text::print(serde_json::to_string(called)?)?;
            return called.succeeded().map(drop);
        }
        let mut texts = called.succeeded()?.texts();
        if let Some(answer) = texts.next() {
            match self.table.then(|| serde_json::from_str(answer)) {
                Some(Ok(value)) => text::print(table::of(value))?,
                _ => text::print(answer)?,
            }
        }
        texts.for_each(|note| eprintln!("{note}"));
        Ok(())
    }

    /// The first goes to `--out`, and the rest beside it.
    pub(super) fn write(&self, files: &[Content]) -> Result<(), Stop> {
        let named = || self.tool.replace(|c: char| !c.is_alphanumeric(), "_").into();
        let stem = self.out.as_ref().map_or_else(named, |out| out.with_extension(""));
        for (at, file) in files.iter().enumerate() {
            let written = match &self.out {
                Some(out) if at == 0 => file.put(out, self.force).map(|()| out.clone()),
                _ => file.add(&stem),
            };
            eprintln!("wrote {}", written.context("the call succeeded").map_err(Stop::Failed)?.display());
        }
        Ok(())
    }
}
