//! Where Godot is.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};

use toolyard_godot::{Result, error, require};

use crate::Deadline;

const NAMES: [&str; 5] = ["godot", "godot4", "Godot", "godot-mono", "org.godotengine.Godot"];
/// From the root, or else from the user's home.
const FOLDERS: [&str; 8] = [
    "/Applications/Godot.app/Contents/MacOS",
    "Applications/Godot.app/Contents/MacOS",
    "/snap/bin",
    "/var/lib/flatpak/exports/bin",
    ".local/share/flatpak/exports/bin",
    ".local/bin",
    "scoop/shims",
    "AppData/Local/Microsoft/WinGet/Links",
];
const ADVICE: &str = "install Godot 4 and put `godot` on PATH, or name it with --godot, `godot_binary` or GODOT_MCP_GODOT_BINARY";

/// A Godot 4 that runs.
#[derive(Clone, Debug)]
pub struct Engine {
    /// Its program.
    pub path: PathBuf,
    /// As it prints that, such as `4.6.3.stable.official.abc`.
    pub version: String,
    /// A program and its arguments that call [`guard`](crate::guard) with the arguments after them.
    pub(crate) guardian: (PathBuf, Vec<OsString>),
}

impl Engine {
    /// The program that was named, or else one on `PATH` or in a usual place. Nothing is run.
    pub fn locate(named: Option<&Path>) -> Result<PathBuf> {
        if let Some(named) = named {
            return which::which(named)
                .ok()
                .and_then(|path| std::path::absolute(path).ok())
                .ok_or_else(|| error!(Unavailable, "{} is not a program; {ADVICE}", named.display()));
        }
        let home =
            directories::BaseDirs::new().map(|folders| folders.home_dir().to_owned()).unwrap_or_default();
        let usual = FOLDERS
            .iter()
            .flat_map(|folder| NAMES.map(|name| home.join(folder).join(name)))
            .filter(|path| path.is_absolute());
        let mut all = NAMES.into_iter().map(PathBuf::from).chain(usual);
        all.find_map(|path| which::which(path).ok())
            .ok_or_else(|| error!(Unavailable, "Godot was not found; {ADVICE}"))
    }

    /// Finds it, and asks it for its version.
    pub fn find(named: Option<&Path>, guardian: (PathBuf, Vec<OsString>)) -> Result<Self> {
        let engine = Self { path: Self::locate(named)?, version: String::new(), guardian };
        let process = engine.launch_other(&engine.path)?.with(["--version"]).headless()?;
        process.finish(&Deadline::after(Duration::from_secs(20)));
        let version = process
            .log()
            .output
            .text()
            .lines()
            .rfind(|line| line.starts_with(|first: char| first.is_ascii_digit()))
            .map(String::from);
        require!(
            version.as_ref().is_some_and(|version| version.starts_with("4.")),
            Unavailable,
            "{} is not Godot 4, since its version is {:.80}; {ADVICE}",
            engine.path.display(),
            version.as_deref().unwrap_or("unknown")
        );
        Ok(Self { version: version.unwrap_or_default(), ..engine })
    }
}
