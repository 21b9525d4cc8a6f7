//! An engine that is about to be started.

use std::{
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;
use toolyard_godot::{Error, Result, error};

use crate::{Engine, Process, Screen, guardian::SCRATCH};

/// A project's code could print the server's secrets, so an engine has only these variables, and those that start so.
/// `DISPLAY` is not among them: with one, Godot shows a dialog for some errors, headless or not.
const VARIABLES: [&str; 14] = [
    "APPDATA",
    "HOME",
    "LANG",
    "LD_LIBRARY_PATH",
    "LOCALAPPDATA",
    "PATH",
    "PROGRAMFILES",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "TMPDIR",
    "TZ",
    "USER",
    "USERPROFILE",
];
const FAMILIES: [&str; 3] = ["DOTNET_ROOT", "LC_", "XDG_"];

fn is_passed_on(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_uppercase();
    VARIABLES.contains(&&*name) || FAMILIES.iter().any(|start| name.starts_with(start))
}

/// A command line, and a private folder that lasts as long as its process. The project gains no file.
pub struct Launch {
    program: PathBuf,
    pub(crate) command: Command,
    pub(crate) scratch: TempDir,
}

pub(crate) fn in_scratch<T>(result: io::Result<T>) -> Result<T> {
    result.map_err(|cause| Error::io("the temporary folder", &cause))
}

impl Engine {
    /// Godot, in the project at `folder`.
    pub fn launch(&self, folder: &Path) -> Result<Launch> {
        Ok(self.launch_other(&self.path)?.with(["--path".as_ref(), folder]))
    }

    /// Another program under the same guardian, or Godot outside any project.
    pub fn launch_other(&self, program: &Path) -> Result<Launch> {
        let (scratch, mut command) =
            (in_scratch(crate::guardian::scratch_folder())?, Command::new(&self.guardian.0));
        command.args(&self.guardian.1).arg(program).current_dir(scratch.path());
        command.env_clear().envs(std::env::vars_os().filter(|(name, _)| is_passed_on(name)));
        command
            .env("GODOT_SILENCE_ROOT_WARNING", "1")
            .env("TOOLYARD_ENGINE", "1")
            .env(SCRATCH, scratch.path());
        Ok(Launch { program: program.into(), command, scratch })
    }
}

impl Launch {
    /// With these arguments too.
    #[must_use]
    pub fn with(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.command.args(arguments.into_iter().map(Into::into));
        self
    }

    /// Its folder.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Has Godot keep its editor's settings in there, and returns their folder.
    pub fn own_settings(&mut self) -> PathBuf {
        let (variable, folder) = match std::env::consts::OS {
            "windows" => ("APPDATA", "Godot"),
            "macos" => ("HOME", "Library/Application Support/Godot"),
            _ => ("XDG_CONFIG_HOME", "godot"),
        };
        self.command.env(variable, self.scratch.path());
        self.scratch().join(folder)
    }

    /// Puts a file in its folder.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.scratch().join(name);
        in_scratch(fs::write(&path, content)).map(|()| path)
    }

    /// Starts Godot with no window.
    pub fn headless(self) -> Result<Process> {
        self.on(Screen::None)
    }

    /// Starts Godot on a screen, which ends with it.
    pub fn on(mut self, screen: Screen) -> Result<Process> {
        screen.prepare(self.command.arg("--no-header"));
        self.start(screen)
    }

    pub(crate) fn start(self, screen: Screen) -> Result<Process> {
        let program = self.program.clone();
        Process::spawn(self, screen)
            .map_err(|cause| error!(Unavailable, "{} cannot be started: {cause}", program.display()))
    }
}
