use std::{
    net::TcpListener,
    process::{Child, Command, ExitStatus, Stdio},
};

use tempfile::NamedTempFile;

use super::eventually;

/// The binary, with nothing in its environment.
pub fn toolyard(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolyard"));
    command.args(arguments).env_clear().envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
    command
}

/// What a launch that must exit with 2 says.
#[track_caller]
pub fn refusal(command: &mut Command) -> String {
    failure(command, 2)
}

/// What a command says as it ends with this status.
pub fn failure(command: &mut Command, status: i32) -> String {
    let mut process = Process::start(command.stdin(Stdio::null()));
    assert_eq!(process.wait().code(), Some(status), "{}", process.log());
    process.log()
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Ended on drop.
pub struct Process {
    pub child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let child = command
            .stderr(log.reopen().unwrap())
            .spawn()
            .unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Self { child, log }
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// Waits for `ready`, and fails if the process ends first.
    #[track_caller]
    pub fn until<T>(&mut self, mut ready: impl FnMut(&Self) -> Option<T>) -> T {
        eventually(|| {
            assert!(self.child.try_wait().unwrap().is_none(), "it ended: {}", self.log());
            ready(self)
        })
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually(|| self.child.try_wait().unwrap())
    }

    #[cfg(unix)]
    pub fn terminate(&self) {
        rustix::process::kill_process(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::TERM,
        )
        .unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
