//! Transactions: all of a change or none of it, even across a crash, and a way back afterwards.
//!
//! A commit first records what the files hold now. Then it stages the new files, renames them into place, and marks
//! the record as done. A record that is found pending is rolled back, unless every file is past its old state.

mod record;

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use toolyard_files::private::{self, Lock};

pub use self::record::{Entry, Repeatable, Touched};
use self::record::{Listed, Record};
use crate::{
    Change, Error, Json, Name, Project, Result, View, error,
    node_path::{ancestors, parent},
    require, sha256,
};

/// How long to wait for another change to end.
const PATIENCE: Duration = Duration::from_secs(30);
/// The most changes and bytes that are kept. The newest change always is.
const KEPT: (usize, u64) = (500, 512 << 20);

/// What a record says besides its changes.
#[derive(Debug, Default)]
pub struct Note {
    /// The tool that made them.
    pub tool: String,
    /// How its caller came in.
    pub mode: String,
    /// What tells a repeat of the request, and the answer to give that.
    pub repeatable: Option<(Repeatable, Json)>,
    /// The change that these take back.
    pub undoes: Option<u64>,
    /// Folders to remove if they end up empty, innermost first.
    pub vacated: Vec<Name>,
}

/// The right to change a project. One holder has it at a time, among all processes.
#[derive(Debug)]
pub struct Journal {
    project: Arc<Project>,
    records: Vec<Listed>,
    _lock: Lock,
}

impl Project {
    fn journal_folder(&self) -> PathBuf {
        self.state().join("journal")
    }

    /// Waits for the right to change the project, and settles any change that was cut off.
    pub fn journal(self: &Arc<Self>) -> Result<Journal> {
        let (folder, failed, started) =
            (self.journal_folder(), |error| Error::io("the journal", &error), Instant::now());
        self.make_state()?;
        private::create_folder(&folder).map_err(failed)?;
        require!(
            !folder.is_symlink() && !folder.join("lock").is_symlink(),
            PermissionDenied,
            "the journal is a link; remove it"
        );
        let lock = loop {
            match Lock::try_take(&folder.join("lock")).map_err(failed)? {
                Some(lock) => break lock,
                None if started.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_micros(500) + started.elapsed() / 50)
                }
                None => {
                    return Err(error!(
                        Timeout,
                        "another server has been changing this project for {} s",
                        PATIENCE.as_secs()
                    ));
                }
            }
        };
        let mut journal = Journal { project: Arc::clone(self), records: Listed::all(&folder), _lock: lock };
        if journal.records.iter().any(|listed| listed.is_pending) {
            journal
                .records
                .iter()
                .rev()
                .filter(|listed| listed.is_pending)
                .try_for_each(|listed| journal.settle(listed))?;
            journal.records = Listed::all(&folder);
        }
        Ok(journal)
    }

    /// Whether a change is under way, or was cut off.
    pub fn has_pending(&self) -> bool {
        Listed::all(&self.journal_folder()).iter().any(|listed| listed.is_pending)
    }

    /// The id of the newest change.
    pub fn last_change(&self) -> Option<u64> {
        Listed::all(&self.journal_folder()).last().map(|listed| listed.id)
    }

    /// The changes that are kept, newest first.
    pub fn history(&self) -> Vec<Entry> {
        let done = Listed::all(&self.journal_folder()).into_iter().rev().filter(|listed| !listed.is_pending);
        let (mut entries, mut undone): (Vec<_>, _) =
            (done.filter_map(|listed| Some(listed.open().ok()??.entry)).collect(), BTreeSet::new());
        for entry in &mut entries {
            entry.is_undone = undone.contains(&entry.id);
            undone.extend(entry.undoes.filter(|_| !entry.is_undone));
        }
        entries
    }

    fn hash(&self, path: &str) -> Result<Option<String>> {
        Ok(self.read(path)?.map(|(bytes, _)| sha256(&bytes)))
    }
}

impl Journal {
    /// The tool of a change that undoes one whose caller was told that it failed. A repeat of that call runs again.
    pub const TAKING_BACK: &str = "(taken back)";

    /// The id that the next commit will have.
    pub fn next_id(&self) -> u64 {
        self.records.last().map_or(1, |last| last.id + 1)
    }

    /// The answer that was given to this request before, if one was.
    pub fn recall(&self, request: &Repeatable) -> Result<Option<Json>> {
        let Some(listed) = self.records.iter().rfind(|listed| listed.key == request.key) else {
            return Ok(None);
        };
        let Some(record) = listed.open()? else { return Ok(None) };
        let mut later =
            self.records.iter().filter(|later| later.id > listed.id).filter_map(|later| later.open().ok()?);
        if later.any(|later| later.entry.undoes == Some(listed.id) && later.entry.tool == Self::TAKING_BACK) {
            return Ok(None);
        }
        require!(
            record.entry.request.as_ref() == Some(request),
            Conflict,
            "this idempotencyId was used for another request; choose a new one"
        );
        record.answer().map(Some)
    }

    /// Writes the changes, or none of them.
    pub fn commit(mut self, mut changes: Vec<Change>, note: &Note) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        // Whoever looks on meanwhile never finds a reference to a file that is not there.
        changes.sort_by_key(|change| (change.after.is_none(), change.before.is_some()));
        let created = changes.iter().filter(|change| change.before.is_none());
        let folders: BTreeSet<_> =
            created.flat_map(|change| ancestors(parent(&change.path))).map(Name::from).collect();
        let made =
            folders.into_iter().rev().filter(|folder| !self.project.folder().join(folder).exists()).collect();
        let (listed, size) =
            Record::write(&self.project.journal_folder(), self.next_id(), &changes, note, made)?;
        if let Err(error) = self.publish(&changes) {
            return Err(match self.settle(&listed) {
                Ok(()) => error,
                Err(other) => error!(
                    Uncertain,
                    "{error}; and the change could not be taken back: {other}. The next change tries again"
                ),
            });
        }
        self.finish(&listed, changes.iter().map(|change| change.path.as_str()), &note.vacated)?;
        if listed.id % 16 == 0 || size > 1 << 20 {
            self.records.push(Listed { is_pending: false, ..listed });
            self.forget_the_oldest();
        }
        Ok(())
    }

    fn publish(&self, changes: &[Change]) -> Result<()> {
        let places =
            changes.iter().map(|change| self.project.place(&change.path)).collect::<Result<Vec<_>>>()?;
        let each = |step: &dyn Fn(&Change, &toolyard_files::Place<'_>) -> std::io::Result<()>| {
            changes.iter().zip(&places).try_for_each(|(change, place)| {
                step(change, place).map_err(|error| Error::io(&change.path, &error))
            })
        };
        each(&|change, place| change.after.as_ref().map_or(Ok(()), |bytes| place.stage(bytes, change.mode)))?;
        for change in changes {
            let is_as_read = self.project.read(&change.path)?.map(|(bytes, _)| bytes) == change.before;
            require!(is_as_read, Conflict, "another program changed {} just now; read it again", change.path);
        }
        each(&|change, place| if change.after.is_some() { place.publish() } else { place.remove() })?;
        let mut synced = BTreeSet::new();
        changes
            .iter()
            .zip(&places)
            .filter(|(change, _)| synced.insert(parent(&change.path)))
            .for_each(|(_, place)| place.sync_folder());
        Ok(())
    }

    fn finish<'p>(
        &self,
        listed: &Listed,
        paths: impl Iterator<Item = &'p str> + Clone,
        vacated: &[Name],
    ) -> Result<()> {
        self.remove_folders(vacated);
        self.project.advance();
        // They are read now, so that the next look does not take them for another change.
        paths.clone().for_each(|path| _ = self.project.load(path));
        self.project.mend_caches(paths);
        listed.mark_done()
    }

    fn remove_folders(&self, folders: &[Name]) {
        folders
            .iter()
            .filter_map(|folder| self.project.place(folder).ok())
            .for_each(|place| _ = place.remove_folder());
    }

    /// Completes or rolls back a change that was cut off. A file that is in neither state is a person's, and stays.
    fn settle(&self, listed: &Listed) -> Result<()> {
        let Some(mut record) = listed.open()? else { return listed.remove() };
        let entry = record.entry.clone();
        let now = entry
            .files
            .iter()
            .map(|file| self.project.hash(&file.path).unwrap_or(Some(String::new())))
            .collect::<Vec<_>>();
        let states = || entry.files.iter().zip(&now);
        for place in entry.files.iter().filter_map(|file| self.project.place(&file.path).ok()) {
            let _ = place.unstage();
        }
        if states().all(|(file, now)| file.before != *now) && states().any(|(file, now)| file.after == *now) {
            return self.finish(listed, entry.files.iter().map(|file| file.path.as_str()), &entry.vacated);
        }
        for (at, (file, _)) in states().enumerate().rev().filter(|(_, (file, now))| file.after == **now) {
            let place = self.project.place(&file.path)?;
            let restored = record.before(at)?.map_or_else(
                || place.remove(),
                |bytes| place.stage(&bytes, file.mode).and_then(|()| place.publish()),
            );
            restored.map_err(|error| Error::io(&file.path, &error))?;
            place.sync_folder();
        }
        self.remove_folders(&entry.made);
        listed.remove()
    }

    fn forget_the_oldest(&self) {
        let mut total = 0;
        for (newer, listed) in self.records.iter().rev().enumerate() {
            total += listed.size();
            if newer > 0 && (newer >= KEPT.0 || total > KEPT.1) {
                let _ = listed.remove();
            }
        }
    }
}

impl View {
    /// Drafts the reverse of a change: by default, of the last one that stands and is not itself an undo.
    pub fn undo(&mut self, id: Option<u64>) -> Result<Entry> {
        let history = self.project.history();
        let entry = history
            .iter()
            .find(|entry| id.map_or(!entry.is_undone && entry.undoes.is_none(), |id| id == entry.id));
        let entry = entry.ok_or_else(|| {
            error!(
                NotFound,
                "there is no such change to take back; project.history.get lists those that are kept"
            )
        })?;
        require!(!entry.is_undone, Conflict, "change {} is already taken back", entry.id);
        let listed =
            Listed::all(&self.project.journal_folder()).into_iter().find(|listed| listed.id == entry.id);
        let mut record = listed
            .map(|listed| listed.open())
            .transpose()?
            .flatten()
            .ok_or_else(|| error!(NotFound, "change {} is no longer kept", entry.id))?;
        for (at, file) in entry.files.iter().enumerate() {
            self.keep_mode(&file.path, file.mode)?;
            if self.original(&file.path).map(sha256) != file.after {
                let touches = |other: &&Entry| {
                    other.id > entry.id
                        && !other.is_undone
                        && other.undoes.is_none()
                        && other.files.iter().any(|other| other.path == file.path)
                };
                let advice = history.iter().find(touches).map_or_else(
                    || "that would lose another program's work".into(),
                    |later| format!("take back change {} first", later.id),
                );
                return Err(error!(
                    Conflict,
                    "{} has changed since change {}; {advice}", file.path, entry.id
                ));
            }
            match record.before(at)? {
                Some(bytes) => self.write(&file.path, bytes)?,
                None => self.remove(&file.path)?,
            }
        }
        entry
            .files
            .iter()
            .filter(|file| file.before.is_none())
            .for_each(|file| self.remark_on_users(&file.path));
        Ok(entry.clone())
    }
}
