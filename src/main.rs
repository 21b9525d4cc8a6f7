//! The `toolyard` command: command lines and configuration in, a running server out.

mod api;
mod check_config;
mod client_config;
mod demo;
mod design;
mod godot;
mod launch;
mod link;
mod log;
mod platform;
#[cfg(test)]
mod reference;
mod serve;
mod settings;
mod shell;
mod subject;
mod text;

use std::{ffi::OsString, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use crate::launch::Stop;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  toolyard demo                       # needs no file, key or network
  toolyard api ./openapi.yaml
  toolyard client-config cursor godot serve --project my-game --profile full
  toolyard call design app.fig export_image --out page.png";

/// MCP tools for a web API, a Figma file or a Godot project, over stdio or HTTP.
#[derive(Parser)]
#[command(version, propagate_version = true, bin_name = "toolyard", after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(Box<demo::Command>),
    Api(Box<api::Command>),
    Design(Box<design::Command>),
    Godot(godot::Command),
    Serve(Box<serve::Command>),
    Tools(Box<shell::Tools>),
    Call(Box<shell::Call>),
    ClientConfig(client_config::Command),
    CheckConfig(check_config::Command),
    Link(link::Command),
    /// Print a script that completes these commands in a shell
    #[command(
        after_help = "Example:\n  toolyard completions fish > ~/.config/fish/completions/toolyard.fish"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    // Our own child processes come first: they may be started by a link's name, and should not wait for the parser.
    let ended = match words.get(1..).unwrap_or_default() {
        [first] if first == design::WORKER => {
            toolyard_tools_design::run_script_worker().map_err(|error| Stop::Failed(error.into()))
        }
        [first, program, arguments @ ..] if first == godot::GUARDIAN => {
            match toolyard_engine::guard(program, arguments) {
                Ok(status) => return status.into(),
                Err(error) => Err(Stop::Missing(error.into())),
            }
        }
        _ => Cli::parse_from(link::expand(words)).command.run(),
    };
    ended.map_or_else(Stop::report, |()| ExitCode::SUCCESS)
}

impl Command {
    fn run(self) -> Result<(), Stop> {
        match self {
            Self::Demo(command) => command.run(),
            Self::Api(command) => command.run(),
            Self::Design(command) => command.run(),
            Self::Godot(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Tools(command) => command.run(),
            Self::Call(command) => command.run(),
            Self::ClientConfig(command) => command.run(),
            Self::CheckConfig(command) => command.run(),
            Self::Link(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "toolyard", &mut script);
                text::print(String::from_utf8(script)?.trim_end())
            }
        }
    }
}
