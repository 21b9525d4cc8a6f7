//! How the toolset is set up.

use std::{ffi::OsString, path::PathBuf, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolyard_godot::Project;

/// Which tools are offered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "`capabilities` says what each is")]
pub enum Profile {
    #[default]
    Core,
    Editor,
    Runtime,
    Full,
}

impl Profile {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Core, Self::Editor, Self::Runtime, Self::Full];

    /// What it allows, in godot-mcp's words.
    pub fn capabilities(self) -> &'static [&'static str] {
        const ALL: [&str; 5] =
            ["editor_mutate", "project_write", "read", "runtime_execute", "export_destructive"];
        match self {
            Self::Core => &ALL[2..3],
            Self::Editor => &ALL[..3],
            Self::Runtime => &ALL[2..],
            Self::Full => &ALL,
        }
    }

    /// Whether it may change the project's files.
    pub fn can_write(self) -> bool {
        matches!(self, Self::Editor | Self::Full)
    }
}

impl std::str::FromStr for Profile {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

/// What is served.
#[derive(Debug)]
pub enum Start {
    /// One project.
    Project(Arc<Project>),
    /// The project in this folder that a caller chooses or makes. Our own files go in the second, if there is one.
    Workspace(PathBuf, Option<PathBuf>),
}

/// The settings.
#[derive(Debug)]
#[non_exhaustive]
pub struct Options {
    /// Which tools are offered.
    pub profile: Profile,
    /// The largest answer; 4,096 bytes at least.
    pub max_bytes: usize,
    /// How many calls a caller may have running, and waiting. They are only reported.
    pub queue: (usize, usize),
    /// Godot's program. With `None` it is looked for.
    pub godot: Option<PathBuf>,
    /// A program and its arguments that call [`toolyard_engine::guard`] with those after them. Without it, no engine runs.
    pub guardian: Option<(PathBuf, Vec<OsString>)>,
    /// Whether callers may run GDScript of their own.
    pub allow_scripts: bool,
    /// Whether callers may have the editor run the commands that the project declares.
    pub project_commands: bool,
}

impl Default for Options {
    fn default() -> Self {
        let kernel = toolyard_mcp::Options::default();
        Self {
            profile: Profile::Core,
            max_bytes: 64 << 10,
            queue: (kernel.max_running, kernel.max_queue),
            godot: None,
            guardian: None,
            allow_scripts: false,
            project_commands: true,
        }
    }
}
