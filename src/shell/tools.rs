//! `toolyard tools`.

use std::{fmt::Write, path::PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{session::Session, table};
use crate::{api, design, godot, launch::Stop, settings::ShellFlags, subject::Subject, text};

const EXAMPLES: &str = "\
Examples:
  toolyard tools api ./openapi.yaml --read-only
  toolyard tools design --tools export_image --markdown
  toolyard tools godot my-game --profile core --json";
/// Characters of a description in the table.
const GIST: usize = 90;

/// List the tools that a server would offer
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Tools {
    #[command(subcommand)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Target {
    /// Those of an API
    Api {
        /// The document, as a path or URL; several are separated by commas
        source: String,
        #[command(flatten)]
        form: Form,
        #[command(flatten)]
        options: Box<api::Options>,
    },
    /// Those for .fig files
    Design {
        #[command(flatten)]
        form: Form,
        #[command(flatten)]
        options: design::Options,
    },
    /// Those for a Godot project, of every profile
    Godot {
        /// The project's folder, or one inside it
        #[arg(default_value = ".")]
        project: PathBuf,
        #[command(flatten)]
        form: Form,
        #[command(flatten)]
        options: godot::Options,
    },
}

#[derive(clap::Args)]
struct Form {
    /// Print them as `tools/list` gives them
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print each with its arguments
    #[arg(long)]
    markdown: bool,
    /// Only these tools (comma-separated)
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    tools: Option<Vec<String>>,
    #[command(flatten)]
    flags: ShellFlags,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    name: String,
    title: Option<String>,
    description: String,
    input_schema: Value,
    annotations: Value,
}

impl Tools {
    pub(crate) fn run(self) -> Result<(), Stop> {
        let (subject, Form { json, markdown, tools, flags }) = match self.target {
            Target::Api { source, form, options } => {
                (Subject::Api(api::Sources::words(&[source])?, options), form)
            }
            Target::Design { form, options } => (Subject::Design(options), form),
            Target::Godot { project, form, options } => (Subject::Godot(project, options), form),
        };
        Session::run("tools", subject, flags.narrowed_to(tools), async |session| {
            let listed = session.request("tools/list", "{}").await?["tools"].take();
            if json {
                return text::print(listed);
            }
            let listed: Vec<Listed> = serde_json::from_value(listed)?;
            match markdown {
                true => {
                    text::print(listed.iter().map(Listed::section).collect::<Vec<_>>().join("\n").trim_end())
                }
                false => text::print(table::aligned(listed.iter().map(Listed::row))),
            }
        })
    }
}

impl Listed {
    fn effect(&self) -> &'static str {
        if self.annotations["readOnlyHint"] == true { "reads" } else { "writes" }
    }

    fn row(&self) -> Vec<String> {
        let first = self.description.lines().next().unwrap_or_default();
        let sentence = self.title.as_deref().or(first.split_inclusive(". ").next()).unwrap_or_default();
        let gist = match sentence.char_indices().nth(GIST) {
            Some((end, _)) => format!("{}…", &sentence[..end]),
            None => sentence.into(),
        };
        vec![self.name.clone(), self.effect().into(), gist]
    }

    fn section(&self) -> String {
        let mut text = format!("## `{}` ({})\n\n{}\n", self.name, self.effect(), self.description);
        let mut rows = String::new();
        arguments(&self.input_schema, "", &mut rows);
        if !rows.is_empty() {
            text += &format!("\n| Argument | Type | Meaning |\n|---|---|---|\n{rows}");
        }
        text.replace(|c: char| c.is_control() && c != '\n', " ")
    }
}

/// A row for each property of `schema`, and for those within them.
fn arguments(schema: &Value, prefix: &str, rows: &mut String) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|all| all.iter().any(|one| one == name));
        let need = if is_required { ", required" } else { "" };
        let [kind, meaning] = [&kind(property), property["description"].as_str().unwrap_or_default()]
            .map(|cell| cell.replace('|', "\\|").replace('\n', " "));
        let _ = writeln!(rows, "| `{prefix}{name}` | {kind}{need} | {meaning} |");
        arguments(property, &format!("{prefix}{name}."), rows);
        arguments(&property["items"], &format!("{prefix}{name}[]."), rows);
    }
}

fn kind(schema: &Value) -> String {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    match (&schema["enum"], &schema["type"]) {
        (Value::Array(choices), _) => {
            choices.iter().map(|one| format!("`{}`", word(one))).collect::<Vec<_>>().join(", ")
        }
        (_, Value::String(name)) if name == "array" => format!("list of {}", kind(&schema["items"])),
        (_, Value::String(name)) => name.clone(),
        (_, Value::Array(names)) => names.iter().map(word).collect::<Vec<_>>().join(" or "),
        _ => "any".into(),
    }
}
