//! The process between the server and an engine, which outlives a server that is killed.

use std::{
    ffi::OsString,
    io,
    process::{Child, Command, ExitStatus, Stdio},
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::Mutex;

/// How often the engine is asked whether it has ended.
const POLL: Duration = Duration::from_millis(5);

/// Runs a program with this one's input and output, until it ends or that input does. Returns its status as a shell would.
pub fn guard(program: &OsString, arguments: &[OsString]) -> io::Result<u8> {
    let mut child = apart(Command::new(program).args(arguments).stdin(Stdio::piped())).spawn()?;
    let (input, is_wanted) = (child.stdin.take(), Arc::new(Mutex::new(true)));
    let wanted = Arc::clone(&is_wanted);
    thread::spawn(move || {
        // An engine may close its input and go on.
        _ = input.map(|mut input| io::copy(&mut io::stdin(), &mut input));
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        *wanted.lock() = false;
    });
    while *is_wanted.lock() && child.try_wait()?.is_none() {
        thread::sleep(POLL);
    }
    kill_all(&mut child);
    child.wait().map(status)
}

/// Has a command start a process group, so that a signal to ours misses it, and one to its own reaches its children.
pub(crate) fn apart(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}

fn kill_all(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    _ = child.kill();
}

fn status(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX)
}
