//! `cargo xtask bench`. It prints Markdown tables, from which docs/performance.md takes its figures.

mod api;
mod client;
mod design;
mod echo;
mod godot;
mod kernel;
mod limits;
mod load;
mod process;
mod search;
mod server;
mod soak;
mod table;
mod tools;
mod upstream;

use std::{path::PathBuf, time::Duration};

use anyhow::Context;

use xshell::{Shell, cmd};

use crate::programs::Programs;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// What to measure [default: everything]
    suite: Option<Suite>,
    /// Seconds for each measurement of calls
    #[arg(long, default_value_t = 4)]
    seconds: u64,
    /// Measure Toolyard alone, for a quick look while tuning
    #[arg(long)]
    alone: bool,
    /// With `tools`, one list of calls: api, search, design, workspace or godot. With `limits`, a part of their names
    #[arg(long)]
    only: Option<String>,
    /// A folder of .fig files that Figma wrote
    #[arg(long, env = "FIGMA_FILES")]
    designs: Option<PathBuf>,
    /// A folder with stripe/spec3.yaml, kubernetes/swagger.json and gitea/swagger.v1.json
    #[arg(long)]
    apis: Option<PathBuf>,
    /// Godot 4's editor
    #[arg(long, env = "GODOT")]
    godot: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Suite {
    /// Start-up and proxied calls, beside other OpenAPI servers
    Api,
    /// How well and how fast tool search finds an operation
    Search,
    /// Calls, lists and sessions, beside rmcp's server
    Kernel,
    /// Opening, editing and saving .fig files, beside OpenPencil
    Design,
    /// Editing and analysing Godot projects, beside two other servers
    Godot,
    /// A thousand connections for a minute
    Load,
    /// Every tool, on inputs of three sizes
    Tools,
    /// Ten minutes of mixed load on all three toolsets
    Soak,
    /// The stated limits, just under and far over
    Limits,
}

impl Arguments {
    fn window(&self) -> Duration {
        Duration::from_secs(self.seconds)
    }

    fn wants(&self, suite: Suite) -> bool {
        self.suite.is_none_or(|wanted| wanted == suite)
    }
}

pub(crate) fn run(shell: &Shell, programs: &Programs<'_>, arguments: &Arguments) -> anyhow::Result<()> {
    if cfg!(debug_assertions) {
        // A slow client would measure how long servers take to wake up, so the task runs again, optimised.
        cmd!(shell, "cargo build --release --locked").run()?;
        cmd!(shell, "cargo build --release --locked --package xtask --features subjects").run()?;
        let optimised = std::env::current_exe()?.with_file_name("../release/xtask");
        return Ok(shell.cmd(optimised).args(std::env::args_os().skip(1)).quiet().run()?);
    }
    let built = &std::env::current_exe()?.with_file_name("");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if arguments.wants(Suite::Api) {
        runtime.block_on(api::run(built, programs, arguments))?;
    }
    if arguments.wants(Suite::Search) {
        let apis = arguments.apis.as_ref().context("the search suite needs --apis")?;
        runtime.block_on(search::run(built, programs, apis))?;
    }
    if arguments.wants(Suite::Kernel) {
        runtime.block_on(kernel::run(built, arguments))?;
    }
    if arguments.wants(Suite::Design) {
        let (designs, folder) = (
            arguments.designs.as_ref().context("the design suite needs --designs")?,
            built.join("design-bench"),
        );
        let peer = (!arguments.alone).then(|| programs.open_pencil()).transpose()?;
        let bench =
            design::Bench { toolyard: built.join("toolyard"), peer, folder: shell.create_dir(&folder)? };
        let measured = runtime.block_on(bench.run(&std::path::absolute(designs)?));
        measured.and(shell.remove_path(folder).map_err(Into::into))?;
    }
    let with_godot = |name: &str, has_peers: bool| {
        let (godot, folder) =
            (arguments.godot.as_ref().context("that suite needs --godot")?, built.join(name));
        let peers = has_peers.then(|| anyhow::Ok((programs.conda()?.join("node"), programs.godot_peers()?)));
        shell.remove_path(&folder)?;
        anyhow::Ok(godot::Bench {
            toolyard: built.join("toolyard"),
            godot: std::path::absolute(godot)?,
            peers: peers.transpose()?,
            folder: shell.create_dir(&folder)?,
        })
    };
    if arguments.wants(Suite::Godot) {
        runtime.block_on(with_godot("godot-bench", !arguments.alone)?.run())?;
    }
    if arguments.wants(Suite::Tools) {
        runtime.block_on(tools::run(&with_godot("tools-bench", false)?, arguments.only.as_deref()))?;
    }
    if arguments.wants(Suite::Soak) {
        runtime.block_on(soak::run(&with_godot("soak-bench", false)?, Duration::from_secs(600)))?;
    }
    if arguments.wants(Suite::Limits) {
        runtime.block_on(limits::run(built, arguments.only.as_deref()))?;
    }
    if arguments.wants(Suite::Load) {
        runtime.block_on(load::run(built))?;
    }
    Ok(())
}
