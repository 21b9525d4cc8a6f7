//! Text from a person's files, and to their terminal.

use std::{
    fmt::Display,
    io::{self, Read, Write},
    path::Path,
};

use crate::launch::Stop;

/// All of `source`: UTF-8, or the UTF-16 that PowerShell writes.
pub(crate) fn read(mut source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is not valid UTF-8; save it as UTF-8")),
    }
}

/// Writes a line to standard output. A reader that has had enough, such as `head`, is no failure.
pub(crate) fn print(text: impl Display) -> Result<(), Stop> {
    match io::stdout().write_all(format!("{text}\n").as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Stop::Failed(error.into())),
        _ => Ok(()),
    }
}

/// A path as text that leads to the same place from any folder.
pub(crate) fn absolute(path: impl AsRef<Path>) -> anyhow::Result<String> {
    let path = std::path::absolute(path)?.into_os_string();
    path.into_string().map_err(|path| anyhow::anyhow!("{} is not UTF-8", path.display()))
}
