//! `toolyard client-config`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use clap::{ArgMatches, CommandFactory, parser::ValueSource};
use serde_json::{Map, Value, json};

use crate::{
    Cli, api,
    launch::Stop,
    text::{self, absolute},
};

const EXAMPLES: &str = "\
Examples:
  toolyard client-config claude-code api ./openapi.yaml --token-env PETS_TOKEN
  toolyard client-config claude-desktop design --root ~/designs
  toolyard client-config codex godot serve --project my-game --profile full
  toolyard client-config vscode --url http://127.0.0.1:3000/mcp";

/// Print what an MCP client needs in its configuration file to use a server
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Command {
    client: Client,
    /// What the client calls the server [default: toolyard, and the toolset]
    #[arg(long)]
    name: Option<String>,
    /// The URL of a server that runs by itself
    #[arg(long, conflicts_with = "words")]
    url: Option<url::Url>,
    /// The variable from which the client takes that server's token
    #[arg(long, value_name = "NAME", requires = "url")]
    token_env: Option<String>,
    /// The command that the client is to start on stdio: `api`, `design` or `godot serve`, with its options
    #[arg(value_name = "COMMAND", trailing_var_arg = true, required_unless_present = "url")]
    words: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
}

impl Client {
    fn file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".mcp.json in your project",
            Self::ClaudeDesktop => "claude_desktop_config.json (Settings, Developer, Edit Config)",
            Self::Cursor => ".cursor/mcp.json in your project or home folder",
            Self::Vscode => ".vscode/mcp.json in your project",
            Self::Codex => "~/.codex/config.toml",
        }
    }

    /// What stands for a variable's value. The value itself is never printed.
    fn variable(self, name: &str) -> String {
        match self {
            Self::ClaudeCode => format!("${{{name}}}"),
            Self::Cursor | Self::Vscode => format!("${{env:{name}}}"),
            Self::ClaudeDesktop | Self::Codex => "<put the value here>".into(),
        }
    }

    fn started(self, arguments: &[String], variables: &[String]) -> anyhow::Result<Value> {
        let program = std::env::current_exe()?;
        let program = program.to_str().context("this program's path is not UTF-8")?;
        let mut entry = json!({"type": "stdio", "command": program, "args": arguments});
        match self {
            _ if variables.is_empty() => {}
            Self::Codex => entry["env_vars"] = json!(variables),
            _ => entry["env"] = variables.iter().map(|name| (name, self.variable(name))).collect(),
        }
        Ok(entry)
    }

    fn dialled(self, url: &url::Url, token: Option<&str>) -> anyhow::Result<Value> {
        ensure!(matches!(url.scheme(), "http" | "https"), "--url must start with http:// or https://");
        let mut entry = json!({"type": "http", "url": url});
        match (self, token) {
            (Self::ClaudeDesktop, _) => {
                bail!("Claude Desktop's file takes no URL; give the command that it is to start")
            }
            (_, None) => {}
            (Self::Codex, Some(name)) => entry["bearer_token_env_var"] = name.into(),
            (_, Some(name)) => {
                entry["headers"] = json!({"Authorization": format!("Bearer {}", self.variable(name))})
            }
        }
        Ok(entry)
    }

    fn document(self, name: &str, entry: Value) -> anyhow::Result<String> {
        let mut entry: Map<String, Value> = serde_json::from_value(entry)?;
        if matches!(self, Self::ClaudeDesktop | Self::Codex) {
            entry.shift_remove("type");
        }
        Ok(match self {
            Self::Codex => toml::to_string(&json!({"mcp_servers": {name: entry}}))?.trim_end().into(),
            Self::Vscode => format!("{:#}", json!({"servers": {name: entry}})),
            _ => format!("{:#}", json!({"mcpServers": {name: entry}})),
        })
    }
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Stop> {
        let entry = match &self.url {
            Some(url) => self.client.dialled(url, self.token_env.as_deref())?,
            None => {
                let (arguments, variables) = for_anywhere(&self.words)?;
                self.client.started(&arguments, &variables)?
            }
        };
        let usual = self.words.first().map_or("toolyard".into(), |toolset| format!("toolyard-{toolset}"));
        let document = self.client.document(&self.name.unwrap_or(usual), entry)?;
        if self.words.iter().any(|word| word.starts_with("--header")) {
            eprintln!(
                "A --header is written out below. If it holds a key, use --token-env or --auth-env instead."
            );
        }
        eprintln!("Add this to {}:", self.client.file());
        text::print(document)
    }
}

/// A command line as it must be for a client that starts it on stdio from any folder, and the variables that it reads.
fn for_anywhere(words: &[String]) -> anyhow::Result<(Vec<String>, Vec<String>)> {
    let (verbs, transport): (&[&str], _) = match words.first().map(String::as_str) {
        Some("api") => (&["api"], "stdio"),
        Some("design") => (&["design"], "stdio"),
        Some("godot") if words.get(1).is_some_and(|verb| verb == "serve") => (&["godot", "serve"], "--stdio"),
        _ => bail!(
            "the command must be `api`, `design` or `godot serve`; for any other, start it and give its --url"
        ),
    };
    let cli = Cli::command();
    let given = cli.clone().try_get_matches_from(["toolyard".to_owned()].iter().chain(words));
    let given = given.unwrap_or_else(|error| error.exit());
    let within = |(command, given): (&clap::Command, &ArgMatches), verb: &&str| {
        command.find_subcommand(verb).cloned().zip(given.subcommand_matches(verb).cloned())
    };
    let inner =
        verbs.iter().try_fold((cli, given), |(command, given), verb| within((&command, &given), verb));
    let (command, given) = inner.context("there is no such command")?;

    let names_project = || ["project", "workspace", "config"].iter().any(|flag| given.contains_id(flag));
    ensure!(verbs[0] != "godot" || names_project(), "give --project DIR or --workspace DIR");
    let mut arguments: Vec<String> = verbs.iter().chain([&transport]).map(ToString::to_string).collect();
    let mut variables = Vec::new();
    let is_given =
        |flag: &&clap::Arg| given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine);
    for flag in command.get_arguments().filter(is_given) {
        let values =
            given.get_raw(flag.get_id().as_str()).into_iter().flatten().map(|value| value.to_string_lossy());
        let (name, is_path) =
            (flag.get_long(), flag.get_value_parser().type_id() == std::any::TypeId::of::<PathBuf>());
        for value in values {
            match (name, &*value) {
                (None, "stdio") | (Some("stdio"), _) => {}
                (None, "http") | (Some("http" | "port" | "host"), _) => {
                    return Err(anyhow!(
                        "a client starts a server on stdio; to use HTTP, start it and give its --url"
                    ));
                }
                (None, list) => arguments.push(absolute_sources(list)?),
                (Some(long), _) if !flag.get_action().takes_values() => arguments.push(format!("--{long}")),
                (Some(long), value) => {
                    let (scope, last) = value.split_at(value.rfind('=').map_or(0, |at| at + 1));
                    variables.extend(long.ends_with("-env").then(|| last.to_owned()));
                    let value = match long {
                        "auth-file" => format!("{scope}{}", absolute(last)?),
                        // A bare name is a program on PATH.
                        "godot" if !Path::new(value).exists() => value.into(),
                        "root" | "project" | "workspace" | "files-root" | "font-dir" | "config"
                            if !Path::new(value).exists() =>
                        {
                            bail!("--{long}: there is no {value}")
                        }
                        _ if is_path => absolute(value)?,
                        _ => value.into(),
                    };
                    arguments.extend([format!("--{long}"), value]);
                }
            }
        }
    }
    if verbs == ["api"] && variables.is_empty() && std::env::var_os(api::DEFAULT_TOKEN_VARIABLE).is_some() {
        variables.push(api::DEFAULT_TOKEN_VARIABLE.into());
    }
    Ok((arguments, variables))
}

fn absolute_sources(list: &str) -> anyhow::Result<String> {
    let each = api::split(list)?.into_iter().map(|source| match source.url() {
        Some(url) => Ok(url.to_string()),
        None if Path::new(&source.to_string()).exists() => absolute(source.to_string()),
        None => Err(anyhow!("there is no file {source}")),
    });
    Ok(each.collect::<anyhow::Result<Vec<_>>>()?.join(","))
}
