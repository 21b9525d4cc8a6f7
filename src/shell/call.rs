//! `toolyard call`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use serde_json::{Value, json, value::to_raw_value};

use super::{
    arguments::{self, Arguments},
    files,
    session::{Called, Session},
    table,
};
use crate::{api, design, godot, launch::Stop, settings::ShellFlags, subject::Subject, text};

const EXAMPLES: &str = "\
Examples:
  toolyard call api ./openapi.yaml listPets limit=5 --table
  toolyard call design app.fig export_image ids=1:2 scale=2 --out frame.png
  toolyard call design app.fig render jsx@=card.jsx
  toolyard call godot my-game project.validate

Exit status: 0 done; 1 the tool failed; 2 bad usage or arguments; 3 a check did not pass; 69 no such project.";

/// Call one tool, with no server or client
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Call {
    #[command(subcommand)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Target {
    /// An operation of an API. Its bearer comes from $XYD_API_TOKEN
    #[command(after_help = EXAMPLES)]
    Api {
        /// The document, as a path or URL; several are separated by commas
        source: String,
        #[command(flatten)]
        request: Request,
        #[command(flatten)]
        options: Box<api::Options>,
    },
    /// A tool on a .fig file, which is saved if the tool changes it
    #[command(after_help = EXAMPLES)]
    Design {
        /// The .fig file
        file: PathBuf,
        #[command(flatten)]
        request: Request,
        #[command(flatten)]
        saving: Saving,
        #[command(flatten)]
        options: design::Options,
    },
    /// A tool on a Godot project, of any profile
    #[command(after_help = EXAMPLES)]
    Godot {
        /// The project's folder, or one inside it
        project: PathBuf,
        #[command(flatten)]
        request: Request,
        #[command(flatten)]
        options: godot::Options,
    },
}

#[derive(clap::Args)]
struct Request {
    /// The tool; `toolyard tools` lists them
    tool: String,
    /// NAME=TEXT, NAME:=JSON or NAME@=FILE. A list takes its name once for each item
    #[arg(value_name = "NAME=VALUE")]
    words: Vec<String>,
    /// The arguments as one JSON object, as @FILE, or as - for standard input
    #[arg(long, value_name = "JSON")]
    arguments: Option<String>,
    /// Where the picture or file in the answer goes [default: a new file named after the tool]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Show the lists in a JSON answer as tables
    #[arg(long, conflicts_with = "json")]
    table: bool,
    /// Print the whole MCP result, with any picture in it as Base64
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: ShellFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Design")]
struct Saving {
    /// Start from an empty document; the file must not exist yet
    #[arg(long)]
    new: bool,
    /// Save to this file, and leave the first as it is
    #[arg(long, value_name = "FILE")]
    save_as: Option<PathBuf>,
    /// Do not save
    #[arg(long, conflicts_with = "save_as")]
    dry_run: bool,
}

impl Call {
    pub(crate) fn run(self) -> Result<(), Stop> {
        match self.target {
            Target::Api { source, request, options } => {
                let subject = Subject::Api(api::Sources::words(&[source])?, options);
                Session::run("call", subject, request.flags.clone(), async |session| {
                    request
                        .show(&session.call(&request.tool, json_text(&request.arguments(session)?.0)?).await?)
                })
            }
            Target::Design { file, request, saving, options } => {
                Session::run("call", Subject::Design(options), request.flags.clone(), async |session| {
                    request.on_design(session, &file, &saving).await
                })
            }
            Target::Godot { project, request, options } => Session::run(
                "call",
                Subject::Godot(Some(project), options),
                request.flags.clone(),
                async |session| {
                    let called =
                        session.call(&request.tool, json_text(&request.arguments(session)?.0)?).await?;
                    request.show(&called)?;
                    match toolyard_tools_godot::has_passed(&called.json()) {
                        true => Ok(()),
                        false => Err(Stop::Found(anyhow!("{} did not pass", request.tool))),
                    }
                },
            ),
        }
    }
}

fn json_text(arguments: &Arguments) -> anyhow::Result<String> {
    Ok(serde_json::to_string(arguments)?)
}

impl Request {
    /// The arguments, and the tool's schema.
    fn arguments(&self, session: &Session) -> anyhow::Result<(Arguments, Value)> {
        let schema = session.server.input_schema(&self.tool);
        let schema = schema.map_err(|problem| anyhow!("{problem}; see `toolyard tools`"))?;
        Ok((arguments::read(self.arguments.as_deref(), &self.words, &schema)?, schema))
    }

    async fn on_design(&self, session: &Session, file: &Path, saving: &Saving) -> Result<(), Stop> {
        let (mut arguments, schema) = self.arguments(session)?;
        // An export that is written by its tool is not scaled down to fit in an answer.
        let is_export = self.tool.starts_with("export_")
            || ["get_html", "get_jsx", "design_to_tokens"].contains(&&*self.tool);
        let exported = self.out.as_deref().filter(|_| is_export && schema["properties"]["path"].is_object());
        if let Some(path) = exported {
            arguments.insert("path".into(), to_raw_value(&std::path::absolute(path)?)?);
        }
        let file = std::path::absolute(file)?;
        match (saving.new, file.exists()) {
            (true, true) => return Err(anyhow!("--new: {} is there already", file.display()).into()),
            (true, false) => session.call("new_document", "{}").await?,
            (false, false) => {
                return Err(anyhow!("there is no file {}; --new makes one", file.display()).into());
            }
            (false, true) => session.call("open_file", json!({"path": file})).await?,
        }
        .succeeded()?;

        let called = session.call(&self.tool, json_text(&arguments)?).await?;
        if called.succeeded().is_ok() && !saving.dry_run {
            let is_edited =
                session.call("list_documents", "{}").await?.json()["documents"][0]["unsaved"] == true;
            let target =
                saving.save_as.as_deref().map(std::path::absolute).transpose().context("--save-as")?;
            if let Some(path) = target.or((is_edited || saving.new).then_some(file)) {
                let saved = session.call("save_file", json!({"path": path})).await?.succeeded()?.json();
                let backup = saved["backup"].as_str().map(|kept| format!(", and kept the old one as {kept}"));
                eprintln!("saved {}{}", path.display(), backup.unwrap_or_default());
            }
        }
        if exported.is_some() { self.print(&called) } else { self.show(&called) }
    }

    fn show(&self, called: &Called) -> Result<(), Stop> {
        self.print(called)?;
        if !self.json || self.out.is_some() {
            files::write(&called.content, self.out.as_deref(), &self.tool).map_err(Stop::Declined)?;
        }
        Ok(())
    }

    fn print(&self, called: &Called) -> Result<(), Stop> {
        if self.json {
            text::print(serde_json::to_string(called)?)?;
            return called.succeeded().map(drop);
        }
        called.succeeded()?.texts().try_for_each(|answer| {
            match self.table.then(|| serde_json::from_str(answer)) {
                Some(Ok(value)) => text::print(table::of(&value)),
                _ => text::print(answer),
            }
        })
    }
}
