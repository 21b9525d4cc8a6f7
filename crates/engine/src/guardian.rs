//! The process between the server and an engine, which outlives a server that is killed.

use std::{
    ffi::OsString,
    io,
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::Duration,
};

use crate::Deadline;

/// Names a folder that is to go with a program which is no longer wanted.
pub(crate) const SCRATCH: &str = "TOOLYARD_SCRATCH";
/// How often the program is asked whether it has ended.
const POLL: Duration = Duration::from_millis(5);
/// How long it has to clear up, as Xvfb does its socket.
const GRACE: Duration = Duration::from_millis(500);

/// Runs a program with this one's output, until it ends or this one's input does. Returns its status as a shell would.
pub fn guard(program: &OsString, arguments: &[OsString]) -> io::Result<u8> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let mut child =
        apart(Command::new(program).args(arguments).env_remove(SCRATCH).stdin(Stdio::null())).spawn()?;
    let input = thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()));
    while !input.is_finished() && child.try_wait()?.is_none() {
        thread::sleep(POLL);
    }
    end_all(&mut child);
    let ended = child.wait();
    #[cfg(target_os = "linux")]
    end_strays();
    if let Some(scratch) = std::env::var_os(SCRATCH).filter(|_| input.is_finished()) {
        _ = std::fs::remove_dir_all(scratch);
    }
    ended.map(status)
}

/// A temporary folder that only this user can enter.
pub fn scratch_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("toolyard-").tempdir()
}

/// Has a command start a process group, so that a signal to ours misses it, and one to its own reaches its children.
pub(crate) fn apart(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}

#[cfg(unix)]
fn end_all(child: &mut Child) {
    use rustix::process::{Pid, Signal, kill_process_group};
    let group = Pid::from_child(child);
    _ = kill_process_group(group, Signal::TERM);
    Deadline::after(GRACE).poll(POLL / 5, || child.try_wait().ok()?);
    _ = kill_process_group(group, Signal::KILL);
}

/// Ends the descendants that left the process group, as a game that an editor starts does. Each has become our child.
#[cfg(target_os = "linux")]
fn end_strays() {
    use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};
    let own = std::process::id().to_string();
    let child = |entry: std::fs::DirEntry| {
        let (id, status) = (
            entry.file_name().to_str()?.parse().ok()?,
            std::fs::read_to_string(entry.path().join("stat")).ok()?,
        );
        // After its name come its state and its parent.
        (status.rsplit_once(") ")?.1.split(' ').nth(1)? == own).then(|| Pid::from_raw(id))?
    };
    Deadline::after(4 * GRACE).poll(POLL, || {
        wait(WaitOptions::NOHANG).err().or_else(|| {
            std::fs::read_dir("/proc")
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(child)
                .for_each(|stray| _ = kill_process(stray, Signal::KILL));
            None
        })
    });
}

#[cfg(not(unix))]
fn end_all(child: &mut Child) {
    _ = child.kill();
    Deadline::after(GRACE).poll(POLL, || child.try_wait().ok()?);
}

fn status(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX)
}
