//! `toolyard link`, and acting as the command whose name the binary was run by.

use std::{
    env::consts::EXE_EXTENSION,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow};

use crate::{launch::Stop, platform, text};

/// The replaced commands, and the words of ours that each stands for.
const NAMES: [(&str, &[&str]); 4] = [
    ("xyd-mcp-server", &["api"]),
    ("openpencil-mcp", &["design"]),
    ("openpencil-mcp-http", &["design", "http"]),
    ("godot-mcp", &["godot"]),
];

/// Make xyd-mcp-server, openpencil-mcp, openpencil-mcp-http and godot-mcp run Toolyard
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toolyard link ~/.local/bin")]
pub(crate) struct Command {
    /// Where the links go; it should be on PATH, before the old commands
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Replace whatever has those names there
    #[arg(long)]
    force: bool,
}

/// The command line with the words that the program's name stands for.
pub(crate) fn expand(mut words: Vec<OsString>) -> Vec<OsString> {
    let own = words.first().and_then(|program| Path::new(program).file_stem());
    if let Some((_, meant)) =
        NAMES.iter().find(|(name, _)| own.is_some_and(|own| own.eq_ignore_ascii_case(name)))
    {
        words.splice(1..1, meant.iter().map(OsString::from));
    }
    words
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Stop> {
        let program = std::env::current_exe()?.canonicalize()?;
        let links = NAMES.map(|(name, _)| self.folder.join(name).with_extension(EXE_EXTENSION));
        let is_ours = |link: &PathBuf| same_file::is_same_file(link, &program).unwrap_or(false);
        let is_taken = |link: &PathBuf| link.symlink_metadata().is_ok() && !is_ours(link);
        if let Some(taken) = links.iter().find(|link| !self.force && is_taken(link)) {
            return Err(anyhow!(
                "{} is there already, so no link was made; --force replaces it",
                taken.display()
            )
            .into());
        }
        for link in links {
            let make = || {
                fs::create_dir_all(&self.folder)?;
                if is_taken(&link) {
                    fs::remove_file(&link)?;
                }
                if is_ours(&link) { Ok(()) } else { platform::link(&program, &link) }
            };
            make().with_context(|| format!("cannot make {}", link.display()))?;
            text::print(link.display())?;
        }
        Ok(())
    }
}
