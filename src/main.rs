//! The `toolyard` command: command lines and configuration in, a running server out.

mod api;
mod check_config;
mod demo;
mod design;
mod godot;
mod launch;
mod log;
mod platform;
mod settings;

use std::{ffi::OsString, process::ExitCode};

use clap::{Parser, Subcommand};

use crate::launch::Stop;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// MCP tools for a web API, a Figma file or a Godot project, over stdio or HTTP.
#[derive(Parser)]
#[command(version, after_help = "Start with `toolyard demo`, which needs no file, key or network.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Api(Box<api::Command>),
    Design(Box<design::Command>),
    Godot(godot::Command),
    Demo(Box<demo::Command>),
    CheckConfig(check_config::Command),
    #[command(name = design::WORKER, hide = true)]
    ScriptWorker,
    #[command(name = godot::GUARDIAN, hide = true)]
    Guardian {
        program: OsString,
        arguments: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    let ended = match Cli::parse().command {
        Command::Api(command) => command.run(),
        Command::Design(command) => command.run(),
        Command::Godot(command) => command.run(),
        Command::ScriptWorker => {
            toolyard_tools_design::run_script_worker().map_err(|error| Stop::Failed(error.into()))
        }
        Command::Guardian { program, arguments } => match toolyard_engine::guard(&program, &arguments) {
            Ok(status) => return status.into(),
            Err(error) => Err(Stop::Missing(error.into())),
        },
        Command::Demo(command) => command.run(),
        Command::CheckConfig(command) => command.run(),
    };
    let (status, error) = match ended {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Stop::Refused(error)) => (2, error),
        Err(Stop::Missing(error)) => (69, error),
        Err(Stop::Failed(error)) => (70, error),
    };
    eprintln!("toolyard: error: {error:#}");
    ExitCode::from(status)
}
