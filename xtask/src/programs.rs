//! Outside programs at pinned versions, installed once into a folder of their own.

use std::path::{Path, PathBuf};

use anyhow::Context;
use xshell::{Shell, cmd};

const CONDA: &[&str] = &[
    "actionlint=1.7.12",
    "cargo-deny=0.19.0",
    "gitea=1.25.5",
    "nginx=1.31.1",
    "nodejs=24.16.0",
    "shellcheck",
    "typos=1.47.0",
];
const CROSS_RUST: &[&str] =
    &["rust=1.96.0", "rust-std-aarch64-apple-darwin=1.96.0", "rust-std-x86_64-pc-windows-msvc=1.96.0"];
const PYTHON: &[&str] = &["fastmcp==4.2.12", "gdtoolkit==4.5.0", "mcp==2.4.1", "mypy==2.5.0", "ruff==0.17.8"];
const NODE: &[&str] = &[
    "@modelcontextprotocol/client@2.6.0",
    "@modelcontextprotocol/conformance@0.2.0-alpha.12",
    "@modelcontextprotocol/sdk@1.32.3",
    "@octokit/graphql-schema@16.0.0",
    "@tailwindcss/browser@4.3.5",
    "graphql@16.11.0",
    "graphql-http@1.22.4",
    "oxlint@1.100.0",
    "playwright-core@1.64.1",
    "typescript@5.9.3",
];
const NODE_PEERS: &[&str] =
    &["@ivotoby/openapi-mcp-server@1.16.1", "@octokit/openapi@24.0.0", "@readme/oas-examples@8.2.2"];
const OPEN_PENCIL: &[&str] = &["@open-pencil/cli@0.10.0", "@oven/bun-linux-x64@1.5.0"];
const GODOT_PEERS: &[&str] = &["@coding-solo/godot-mcp@0.1.1", "godot-mcp-runtime@3.8.0"];
const RUST_PEERS: &[&str] = &["rmcp-openapi-server@0.32.1"];

pub(crate) struct Programs<'s> {
    shell: &'s Shell,
    pub(crate) home: PathBuf,
}

impl<'s> Programs<'s> {
    pub(crate) fn new(shell: &'s Shell) -> anyhow::Result<Self> {
        let home = shell.var_os("OUTSIDE_PROGRAMS").unwrap_or_else(|| "target/outside".into());
        Ok(Self { shell, home: shell.create_dir(home)?.canonicalize()? })
    }

    pub(crate) fn install_for_tests(&self) -> anyhow::Result<()> {
        self.conda().and(self.python()).and(self.node()).and(self.open_pencil()).map(drop)
    }

    /// The folder of programs from conda-forge.
    pub(crate) fn conda(&self) -> anyhow::Result<PathBuf> {
        self.mamba("conda", CONDA)
    }

    /// The folder of a Rust that has other systems' standard libraries.
    pub(crate) fn cross_rust(&self) -> anyhow::Result<PathBuf> {
        self.mamba("cross-rust", CROSS_RUST)
    }

    fn mamba(&self, name: &str, packages: &[&str]) -> anyhow::Result<PathBuf> {
        let prefix = self.install(name, packages, |prefix| {
            let create = cmd!(
                self.shell,
                "micromamba create --yes --quiet --prefix {prefix} --override-channels -c conda-forge"
            );
            create.args(packages).run().context("micromamba is needed, for programs from conda-forge")
        });
        Ok(prefix?.join("bin"))
    }

    /// The folder of programs from PyPI.
    pub(crate) fn python(&self) -> anyhow::Result<PathBuf> {
        let prefix = self.install("python", PYTHON, |prefix| {
            cmd!(self.shell, "python3 -m venv {prefix}").run()?;
            Ok(cmd!(self.shell, "{prefix}/bin/pip install --quiet").args(PYTHON).run()?)
        });
        Ok(prefix?.join("bin"))
    }

    /// The `node_modules` with the official clients.
    pub(crate) fn node(&self) -> anyhow::Result<PathBuf> {
        self.npm("node", NODE)
    }

    /// The `node_modules` with peers and documents to measure.
    pub(crate) fn node_peers(&self) -> anyhow::Result<PathBuf> {
        self.npm("node-peers", NODE_PEERS)
    }

    /// The `node_modules` with OpenPencil's command line, and Bun to run it.
    pub(crate) fn open_pencil(&self) -> anyhow::Result<PathBuf> {
        self.npm("open-pencil", OPEN_PENCIL)
    }

    /// The `node_modules` with other Godot servers.
    pub(crate) fn godot_peers(&self) -> anyhow::Result<PathBuf> {
        self.npm("godot-peers", GODOT_PEERS)
    }

    /// The folder of peers from crates.io.
    pub(crate) fn rust_peers(&self) -> anyhow::Result<PathBuf> {
        let install = |root: &Path| {
            Ok(cmd!(self.shell, "cargo install --quiet --root {root}").args(RUST_PEERS).run()?)
        };
        Ok(self.install("rust-peers", RUST_PEERS, install)?.join("bin"))
    }

    fn npm(&self, name: &str, packages: &[&str]) -> anyhow::Result<PathBuf> {
        let conda = self.conda()?;
        let prefix = self.install(name, packages, |prefix| {
            let npm = cmd!(
                self.shell,
                "{conda}/node {conda}/npm install --silent --ignore-scripts --prefix {prefix}"
            );
            Ok(npm.args(packages).run()?)
        });
        Ok(prefix?.join("node_modules"))
    }

    /// Runs `install` on an empty folder, unless that already holds these packages.
    fn install(
        &self,
        name: &str,
        packages: &[&str],
        install: impl FnOnce(&Path) -> anyhow::Result<()>,
    ) -> anyhow::Result<PathBuf> {
        let (prefix, receipt) = (self.home.join(name), self.home.join(format!("{name}.installed")));
        if self.shell.read_file(&receipt).ok() != Some(packages.join("\n")) {
            self.shell.remove_path(&prefix)?;
            install(&prefix)?;
            self.shell.write_file(&receipt, packages.join("\n"))?;
        }
        Ok(prefix)
    }
}
