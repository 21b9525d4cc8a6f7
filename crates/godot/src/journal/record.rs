//! One change's file in the journal: a line of JSON about it, a line with its answer, and then the bytes that each
//! of its files held before, in their order. It is named `ID-KEY.pending`, and then `ID-KEY.done`.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use toolyard_files::private;

use super::Note;
use crate::{Change, Error, Json, Name, Result, error, require, sha256};

/// The version of this format.
const FORMAT: u64 = 1;

/// What tells a repeat of a request. Both parts are hashes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeatable {
    pub(super) key: String,
    request: String,
}

impl Repeatable {
    /// For the request that a caller gave this id.
    pub fn new(id: &str, request: &str) -> Self {
        Self { key: sha256(id.as_bytes())[..32].into(), request: sha256(request.as_bytes()) }
    }
}

/// One change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    format: u64,
    /// Later changes have higher ones.
    pub id: u64,
    /// When it was made.
    pub time: String,
    /// See [`Note`].
    pub tool: String,
    /// See [`Note`].
    pub mode: String,
    /// See [`Note`].
    pub undoes: Option<u64>,
    /// Whether a later change has taken it back.
    #[serde(skip)]
    pub is_undone: bool,
    /// What it did to each file.
    pub files: Vec<Touched>,
    /// The folders that it made, innermost first.
    pub made: Vec<Name>,
    pub(super) vacated: Vec<Name>,
    pub(super) request: Option<Repeatable>,
}

/// A file's hashes before and after a change. `None` is no file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Touched {
    pub path: Name,
    pub before: Option<String>,
    pub after: Option<String>,
    length: u64,
    pub(super) mode: Option<u32>,
}

/// A record, as its name shows it.
#[derive(Debug)]
pub(super) struct Listed {
    pub(super) folder: std::sync::Arc<Path>,
    pub(super) id: u64,
    pub(super) key: String,
    pub(super) is_pending: bool,
}

pub(super) struct Record {
    pub(super) entry: Entry,
    answer: Vec<u8>,
    file: BufReader<File>,
    /// Where the files' bytes start.
    start: u64,
}

#[allow(clippy::needless_pass_by_value, reason = "it is given to map_err")]
fn failed(error: io::Error) -> Error {
    Error::io("the journal", &error)
}

impl Listed {
    /// Oldest first.
    pub(super) fn all(folder: &Path) -> Vec<Self> {
        let shared: std::sync::Arc<Path> = folder.into();
        let read = |entry: fs::DirEntry| {
            let name = entry.file_name();
            let ((id, key), state) = name
                .to_str()?
                .split_once('.')
                .and_then(|(stem, state)| Some((stem.split_once('-')?, state)))?;
            let listed = Self {
                folder: shared.clone(),
                id: id.parse().ok()?,
                key: key.into(),
                is_pending: state == "pending",
            };
            (listed.name() == name.to_str()? && entry.file_type().ok()?.is_file()).then_some(listed)
        };
        let mut all: Vec<_> = folder.read_dir().into_iter().flatten().flatten().filter_map(read).collect();
        all.sort_by_key(|listed| listed.id);
        all
    }

    fn name(&self) -> String {
        format!("{:08}-{}.{}", self.id, self.key, if self.is_pending { "pending" } else { "done" })
    }

    fn path(&self) -> PathBuf {
        self.folder.join(self.name())
    }

    pub(super) fn size(&self) -> u64 {
        self.path().metadata().map_or(0, |file| file.len())
    }

    pub(super) fn remove(&self) -> Result<()> {
        fs::remove_file(self.path()).map_err(failed)
    }

    /// This need not be synced: a record that is found pending with all its files written is marked again.
    pub(super) fn mark_done(&self) -> Result<()> {
        fs::rename(self.path(), self.path().with_extension("done"))
            .map_err(|error| error!(Uncertain, "the change was made, but not recorded: {error}"))
    }

    /// `None` if it was cut off before its first line ended, and so before any file changed.
    pub(super) fn open(&self) -> Result<Option<Record>> {
        let (mut file, mut lines) =
            (BufReader::new(File::open(self.path()).map_err(failed)?), [Vec::new(), Vec::new()]);
        lines.iter_mut().try_for_each(|line| file.read_until(b'\n', line).map(drop)).map_err(failed)?;
        let (start, [header, answer]) = (lines.iter().map(Vec::len).sum::<usize>() as u64, lines);
        let Ok(header) = serde_json::from_slice::<Json>(&header) else { return Ok(None) };
        let entry = Entry::deserialize(&header).ok().filter(|entry| entry.format == FORMAT);
        let entry = entry.ok_or_else(|| {
            error!(Unavailable, "change {} in the journal is from a newer Toolyard; start that one", self.id)
        })?;
        Ok(Some(Record { entry, answer, file, start }))
    }
}

impl Record {
    /// Writes a pending record durably, and returns it with its size.
    pub(super) fn write(
        folder: &Path,
        id: u64,
        changes: &[Change],
        note: &Note,
        made: Vec<Name>,
    ) -> Result<(Listed, u64)> {
        let touched = |change: &Change| Touched {
            path: change.path.clone(),
            before: change.before.as_deref().map(sha256),
            after: change.after.as_deref().map(sha256),
            length: change.before.as_ref().map_or(0, |bytes| bytes.len() as u64),
            mode: change.mode,
        };
        let (request, answer) = note.repeatable.clone().unzip();
        let listed = Listed {
            folder: folder.into(),
            id,
            key: request.as_ref().map(|request| request.key.clone()).unwrap_or_default(),
            is_pending: true,
        };
        let entry = Entry {
            format: FORMAT,
            id,
            time: format!("{:.3}", jiff::Timestamp::now()),
            tool: note.tool.clone(),
            mode: note.mode.clone(),
            undoes: note.undoes,
            is_undone: false,
            files: changes.iter().map(touched).collect(),
            made,
            vacated: note.vacated.clone(),
            request,
        };
        let write = || {
            let mut file = BufWriter::new(private::append(&listed.path())?);
            write!(file, "{}\n{}\n", serde_json::to_string(&entry)?, answer.unwrap_or_default())?;
            changes
                .iter()
                .filter_map(|change| change.before.as_ref())
                .try_for_each(|bytes| file.write_all(bytes))?;
            file.into_inner()?.sync_all()?;
            // Not every system can sync a folder.
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
            Ok(())
        };
        write().map_err(failed).inspect_err(|_| _ = listed.remove())?;
        Ok((listed, entry.files.iter().map(|file| file.length).sum()))
    }

    pub(super) fn answer(&self) -> Result<Json> {
        serde_json::from_slice(&self.answer).map_err(|error| failed(error.into()))
    }

    /// What the file at this position held before.
    pub(super) fn before(&mut self, at: usize) -> Result<Option<Vec<u8>>> {
        let (file, mut bytes) = (&self.entry.files[at], Vec::new());
        let Some(hash) = &file.before else { return Ok(None) };
        let start = self.entry.files[..at]
            .iter()
            .fold(self.start, |start, earlier| start.saturating_add(earlier.length));
        self.file
            .seek(SeekFrom::Start(start))
            .and_then(|_| self.file.by_ref().take(file.length).read_to_end(&mut bytes))
            .map_err(failed)?;
        require!(sha256(&bytes) == *hash, Unavailable, "the journal's copy of {} is damaged", file.path);
        Ok(Some(bytes))
    }
}
