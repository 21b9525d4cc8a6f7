//! Development tasks: `cargo xtask --help`.

mod bench;
mod cross;
mod fuzz;
mod install;
mod programs;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use xshell::{Shell, cmd};

use crate::programs::Programs;

/// Toolyard's development tasks. They install what they need under target/outside, or $OUTSIDE_PROGRAMS,
/// with micromamba, npm, pip and cargo.
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Run every linter
    Lint,
    /// Run the tests that need real outside programs
    Outside {
        /// A folder with the protocol's published JSON Schemas, as REVISION.json
        #[arg(long, env = "MCP_SCHEMA_DIR")]
        schemas: PathBuf,
        /// A folder of .fig files that Figma wrote
        #[arg(long, env = "FIGMA_FILES")]
        designs: PathBuf,
        /// A folder of projects that Godot wrote
        #[arg(long, env = "GODOT_PROJECTS")]
        projects: PathBuf,
        /// Godot 4's editor
        #[arg(long, env = "GODOT")]
        godot: PathBuf,
        /// Run only the tests whose names hold this
        filter: Option<String>,
    },
    /// Write the class facts that are built in, from this engine
    GodotFacts {
        /// Godot 4's editor
        #[arg(env = "GODOT")]
        godot: PathBuf,
    },
    /// Install with `cargo install` into target/installed, and try the result
    Install { from: install::From },
    /// Have a built program do a job with each toolset
    Smoke { program: PathBuf },
    /// Run clippy for Windows and macOS
    Cross,
    /// Fuzz our parsers, with a C++ compiler at hand. Inputs and findings stay in target/fuzzing
    Fuzz {
        /// fig, godot_text, json_rpc or openapi [default: each]
        target: Option<String>,
        /// For each target
        #[arg(long, default_value_t = 600)]
        seconds: u32,
    },
    /// Measure Toolyard beside its peers, on Linux
    Bench(bench::Arguments),
}

fn main() -> anyhow::Result<()> {
    let task = Cli::parse().task;
    let shell = Shell::new()?;
    shell.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    let programs = Programs::new(&shell)?;
    match task {
        Task::Lint => lint(&shell, &programs),
        Task::Outside { schemas, designs, projects, godot, filter } => {
            programs.install_for_tests()?;
            cmd!(shell, "cargo build --workspace --all-targets --locked").run()?;
            let tests = cmd!(
                shell,
                "cargo test --workspace --test outside -- --ignored --nocapture --test-threads 1 {filter...}"
            );
            Ok(tests
                .env("OUTSIDE_PROGRAMS", &programs.home)
                .env("FIGMA_FILES", std::path::absolute(designs)?)
                .env("GODOT_PROJECTS", std::path::absolute(projects)?)
                .env("GODOT", std::path::absolute(godot)?)
                .env("MCP_SCHEMA_DIR", std::path::absolute(schemas)?)
                .run()?)
        }
        Task::GodotFacts { godot } => godot_facts(&shell, &godot),
        Task::Install { from } => install::run(&shell, from),
        Task::Smoke { program } => install::smoke(&shell, &program),
        Task::Cross => cross::run(&shell, &programs),
        Task::Fuzz { target, seconds } => fuzz::run(&shell, seconds, target.as_deref()),
        Task::Bench(arguments) => bench::run(&shell, &programs, &arguments),
    }
}

fn godot_facts(shell: &Shell, godot: &std::path::Path) -> anyhow::Result<()> {
    let (folder, empty) = (shell.current_dir().join("crates/godot/src/classes"), shell.create_temp_dir()?);
    let (project, facts) = (empty.path(), empty.path().join("facts"));
    shell.write_file(project.join("project.godot"), "config_version=5\n")?;
    cmd!(shell, "{godot} --headless --path {project} --script {folder}/dump.gd -- {facts}").run()?;
    Ok(shell
        .write_file(folder.join("facts.zst"), zstd::encode_all(&shell.read_binary_file(facts)?[..], 19)?)?)
}

fn lint(shell: &Shell, programs: &Programs<'_>) -> anyhow::Result<()> {
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --workspace --all-targets --all-features --locked -- -D warnings").run()?;
    cmd!(shell, "cargo doc --workspace --no-deps --locked").env("RUSTDOCFLAGS", "-D warnings").run()?;
    let (conda, python, node) = (programs.conda()?, programs.python()?, programs.node()?);
    cmd!(shell, "{conda}/cargo-deny --workspace --locked check licenses").run()?;
    cmd!(shell, "{conda}/actionlint -shellcheck {conda}/shellcheck").run()?;
    cmd!(shell, "{conda}/typos").run()?;
    cmd!(shell, "{conda}/shellcheck .ci/run").run()?;
    cmd!(shell, "{python}/ruff check --no-cache").run()?;
    cmd!(shell, "{python}/ruff format --check --no-cache").run()?;
    cmd!(shell, "{python}/mypy --strict --cache-dir target/mypy xtask").run()?;
    cmd!(shell, "{python}/gdlint crates src").run()?;
    cmd!(shell, "{python}/gdformat --check crates src").run()?;
    let scripts = ["figma", "jsx"].map(|name| format!("crates/tools-design/src/script/{name}.js"));
    for script in scripts {
        cmd!(shell, "{conda}/node {node}/typescript/bin/tsc --allowJs --checkJs --strict --noEmit --lib es2023 {script}").run()?;
    }
    // What `render` takes is one bare expression.
    cmd!(shell, "{conda}/node {node}/oxlint/bin/oxlint --deny-warnings -A no-unused-expressions src")
        .run()?;
    Ok(cmd!(shell, "{conda}/node {node}/oxlint/bin/oxlint --deny-warnings crates tests xtask").run()?)
}
