//! `cargo xtask cross`: the code behind other systems' `cfg`s, through clippy. Nothing is linked or run.

use xshell::{Shell, cmd};

use crate::programs::Programs;

const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

/// A check needs no object code, so this takes the place of each system's C compiler and archiver, and makes empty files.
const STAND_IN: &str = r#"#!/bin/sh
for word; do
  case "$word" in -Fo* | -out:*) word="${word#-Fo}"; : > "${word#-out:}" ;; *.a | *.o) [ -e "$word" ] || : > "$word" ;; esac
done
"#;

pub(crate) fn run(shell: &Shell, programs: &Programs<'_>) -> anyhow::Result<()> {
    let (rust, stand_in) = (programs.cross_rust()?, programs.home.join("no-compiler"));
    shell.write_file(&stand_in, STAND_IN)?;
    cmd!(shell, "chmod +x {stand_in}").run()?;
    let path = format!("{}:{}", rust.display(), shell.var("PATH")?);
    for target in TARGETS {
        let tools =
            ["CC", "CXX", "AR"].map(|tool| (format!("{tool}_{}", target.replace('-', "_")), &stand_in));
        cmd!(
            shell,
            "{rust}/cargo clippy --locked --target {target} --target-dir target/cross -- -D warnings"
        )
        .envs(tools)
        .envs([("PATH", &*path), ("AWS_LC_SYS_PREBUILT_NASM", "1")])
        .env_remove("CARGO")
        .env_remove("RUSTC")
        .run()?;
    }
    Ok(())
}
