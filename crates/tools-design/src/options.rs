//! How the toolset is set up.

use std::{ffi::OsString, path::PathBuf, time::Duration};

/// How the toolset is set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The folder that no path may leave. With `None`, any path goes.
    pub root: Option<PathBuf>,
    /// Where backups and recovery files go.
    pub state_dir: PathBuf,
    /// The folder that no tool can reach by path; with `None`, [`Options::state_dir`].
    pub reserved: Option<PathBuf>,
    /// A program and its arguments that call [`run_script_worker`](crate::run_script_worker).
    pub script_worker: (PathBuf, Vec<OsString>),
    /// Whether to offer `eval`.
    pub allow_scripts: bool,
    /// Whether to write no exports. The tools that could then count as reading, and so a read-only server lists them.
    pub read_only: bool,
    /// Whether unsaved edits get recovery files.
    pub keeps_unsaved: bool,
    /// How long a script or JSX may run.
    pub script_deadline: Duration,
    /// Folders of fonts, besides the system's.
    pub font_folders: Vec<PathBuf>,
    /// The largest answer.
    pub max_bytes: usize,
    /// Bytes of memory for all open documents. Past it, those unused for longest are closed.
    pub memory: usize,
    /// How long a document stays open unused, once no session has it.
    pub idle: Duration,
}

impl Options {
    /// The defaults, with no root and no `eval`.
    pub fn new(state_dir: PathBuf, script_worker: (PathBuf, Vec<OsString>)) -> Self {
        Self {
            root: None,
            reserved: None,
            state_dir,
            script_worker,
            allow_scripts: false,
            read_only: false,
            keeps_unsaved: true,
            script_deadline: Duration::from_secs(10),
            font_folders: Vec::new(),
            max_bytes: 64 << 10,
            memory: 2 << 30,
            idle: Duration::from_secs(1800),
        }
    }
}
