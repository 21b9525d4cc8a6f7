//! An engine that runs `worker.gd` in a project, and answers requests.

use std::{fs, path::Path, time::Duration};

use serde::Serialize;
use serde_json::Value;
use tempfile::TempDir;
use toolyard_godot::{Error, Result, error};

use crate::{End, Engine, Log, Process};

/// What a worker can do. Paths start with `res://`.
#[derive(Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Request<'r> {
    /// Compiles a script. The answer says whether it `compiles`.
    CheckScript { path: &'r str },
    /// Compiles a shader. The answer has its `uniforms`.
    CheckShader { path: &'r str },
    /// Calls `run()` of a script that goes by the name `path`. The answer has its `value`, as a scene file would.
    RunScript { path: &'r str, source: &'r str },
}

/// It ends when it is dropped.
pub struct Worker {
    process: Process,
    /// Holds its script and the request, so that the project gains no file.
    folder: TempDir,
}

fn scratch<T>(result: std::io::Result<T>) -> Result<T> {
    result.map_err(|cause| Error::io("the temporary folder", &cause))
}

impl Worker {
    /// Starts one, without waiting for it.
    pub fn start(engine: &Engine, project: &Path) -> Result<Self> {
        let folder = scratch(tempfile::Builder::new().prefix("toolyard-").tempdir())?;
        let script = folder.path().join("worker.gd");
        scratch(fs::write(&script, include_str!("worker.gd")))?;
        let process = Process::start(
            engine,
            &["--path".as_ref(), project.as_ref(), "--script".as_ref(), script.as_ref()],
        )?;
        Ok(Self { process, folder })
    }

    /// Whether it can still be asked.
    pub fn is_running(&mut self) -> bool {
        self.process.is_running()
    }

    /// The answer, and all that was printed since the last one. After an error the worker has ended.
    pub fn ask(&mut self, request: &Request<'_>, deadline: Duration) -> (Result<Value>, Log) {
        let mut answer = || {
            let request = serde_json::to_vec(request).map_err(std::io::Error::from);
            scratch(request.and_then(|request| fs::write(self.folder.path().join("request.json"), request)))?;
            self.process.send("request");
            let message = self.process.receive(deadline).map_err(|end| match end {
                End::Stopped => error!(
                    Timeout,
                    "Godot did not finish in {} ms, and was stopped; a script may loop forever",
                    deadline.as_millis()
                ),
                End::Exited(status @ 129..) => {
                    error!(Internal, "Godot crashed, with signal {}", status - 128)
                }
                End::Exited(status) => {
                    error!(Internal, "Godot quit before it answered, with status {status}")
                }
            })?;
            serde_json::from_str(&message)
                .map_err(|_| error!(InvalidInput, "the answer from Godot is over 1 MiB; ask for less"))
        };
        (answer(), self.process.take_log())
    }
}
