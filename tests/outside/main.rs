//! Tests against real outside programs. `cargo xtask outside` installs those and runs these.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::needless_pass_by_value)]

mod conformance;
mod design_exports;
mod disks;
mod examples;
mod figma;
mod gitea;
mod godot;
mod godot_computed;
mod godot_debugging;
mod godot_editor;
mod godot_edits;
mod godot_engine;
mod godot_exports;
mod godot_headless;
mod godot_playing;
mod godot_text;
mod graphql;
mod namespace;
mod nginx;
mod open_pencil;
mod schemas;
#[path = "../support/mod.rs"]
mod support;

use std::{path::PathBuf, process::Command};

/// A path under the folder that `variable` names.
fn provided(variable: &str, path: &str) -> PathBuf {
    let folder = std::env::var_os(variable)
        .unwrap_or_else(|| panic!("${variable} is not set; run `cargo xtask outside`"));
    let path = PathBuf::from(folder).join(path);
    assert!(path.exists(), "{} is missing; run `cargo xtask outside`", path.display());
    path
}

fn installed(path: &str) -> PathBuf {
    provided("OUTSIDE_PROGRAMS", path)
}

/// One of this package's examples, which `cargo xtask outside` builds.
fn example(name: &str) -> Command {
    Command::new(std::path::Path::new(env!("CARGO_BIN_EXE_toolyard")).with_file_name("examples").join(name))
}

/// Node, where the official packages can be imported.
fn node() -> Command {
    let mut node = Command::new(installed("conda/bin/node"));
    node.current_dir(installed("node"));
    node
}

/// The standard output of a command that must succeed.
#[track_caller]
fn output(command: &mut Command) -> String {
    let done = command.output().unwrap();
    let [out, err] = [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(done.status.success(), "{:?} failed:\n{out}\n{err}", command.get_program());
    out
}
