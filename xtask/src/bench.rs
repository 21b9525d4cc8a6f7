//! `cargo xtask bench`. It prints Markdown tables, from which docs/performance.md takes its figures.

mod api;
mod client;
mod process;
mod table;
mod upstream;

use std::time::Duration;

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
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Suite {
    /// Start-up and proxied calls, beside other OpenAPI servers
    Api,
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
    cmd!(shell, "cargo build --release --locked").run()?;
    let built = shell
        .current_dir()
        .join(shell.var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
        .join("release");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if arguments.wants(Suite::Api) {
        runtime.block_on(api::run(&built, programs, arguments))?;
    }
    Ok(())
}
