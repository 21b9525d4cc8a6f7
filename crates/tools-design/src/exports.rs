//! The files that a call exports. They are written once it has succeeded, and replace only files of their own kind.

use std::{
    io::{Read, Write},
    path::{Path, PathBuf},
};

use toolyard_fig_code::MARK;

use crate::{Outcome, editor::Editor, require, store::Store, values::within};

/// How much of a file is read to tell its kind.
const START: u64 = 4096;

/// Runs `work` with stack enough for the deepest drawing. The libraries that write one recurse, and so does dropping it.
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(64 << 20, work)
}

pub(crate) struct Export {
    path: PathBuf,
    bytes: Vec<u8>,
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a file that starts so is what its extension says. Code is, only if it was exported too.
fn is_of_kind(extension: &str, start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(start);
    match extension {
        _ if start.is_empty() => true,
        "png" => start.starts_with(b"\x89PNG"),
        "jpg" | "jpeg" => start.starts_with(b"\xff\xd8\xff"),
        "gif" => start.starts_with(b"GIF8"),
        "webp" => start.starts_with(b"RIFF") && start.get(8..12) == Some(b"WEBP"),
        "pdf" => start.starts_with(b"%PDF"),
        "ttf" => start.starts_with(b"\0\x01\0\0"),
        "svg" => text
            .split('<')
            .skip(1)
            .find(|tag| !tag.starts_with(['?', '!']))
            .is_some_and(|tag| tag.starts_with("svg")),
        _ => text.lines().take(2).any(|line| line.contains(MARK)),
    }
}

impl Editor<'_> {
    /// Has `bytes` written to `path`, which must end in one of `extensions`. Returns the whole path.
    pub(crate) fn export(
        &mut self,
        path: &Path,
        extensions: &[&str],
        bytes: impl Into<Vec<u8>>,
    ) -> Outcome<PathBuf> {
        require!(!self.options.read_only, "this server is read-only, so it writes no files; leave out path");
        let (place, extension) = (self.store.place(path)?, extension(path));
        let path = place.path();
        require!(
            extensions.contains(&&*extension),
            "{} must end in .{}",
            path.display(),
            extensions.join(" or .")
        );
        if let Some(file) = within(path.display(), place.open().map_err(Into::into))? {
            let mut start = Vec::new();
            file.take(START).read_to_end(&mut start)?;
            require!(
                is_of_kind(&extension, &start),
                "{} is there already, and is not an export of this kind; choose another path",
                path.display()
            );
        }
        self.exports.push(Export { path: path.clone(), bytes: bytes.into() });
        Ok(path)
    }

    /// Puts text in `answer` under `key` or, given a path, exports it and puts that there.
    pub(crate) fn deliver(
        &mut self,
        answer: &mut crate::Json,
        key: &str,
        text: String,
        path: Option<&Path>,
        extensions: &[&str],
    ) -> Outcome<()> {
        let Some(path) = path else {
            let text = crate::Json::from(text);
            let (size, most) = (text.to_string().len(), self.room());
            require!(
                size <= most,
                "that is {size} bytes, and an answer holds {most}; give a path, or ask for a smaller part"
            );
            answer[key] = text;
            return Ok(());
        };
        answer["byteLength"] = text.len().into();
        answer["path"] = serde_json::json!(self.export(path, extensions, text)?);
        Ok(())
    }
}

impl Export {
    pub(crate) fn write(&self, store: &Store) -> Outcome<()> {
        let written = store.place(&self.path)?.replace(|file| file.write_all(&self.bytes));
        within(format_args!("{} was not written", self.path.display()), written.map(drop).map_err(Into::into))
    }
}
