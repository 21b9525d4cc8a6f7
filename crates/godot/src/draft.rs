//! Changes to files that are not written yet.

use std::{borrow::Cow, cell::OnceCell, sync::Arc};

use toolyard_tscn::{Dialect, Document, Uid};

use crate::{
    File, Kind, MAX_FILE_BYTES, Name, Result, View, error, file,
    path::{self, SIDECARS, has_extension},
    require,
    scene::Scene,
    sha256,
};

pub(crate) struct Draft {
    before: Option<Vec<u8>>,
    mode: Option<u32>,
    pub(crate) after: Drafted,
    parsed: OnceCell<Arc<File>>,
    is_tidy: bool,
}

pub(crate) enum Drafted {
    Gone,
    Bytes(Vec<u8>),
    Scene(Arc<Scene>),
}

/// What is to become of one file. `None` is no file.
#[derive(Debug)]
pub struct Change {
    /// Its path.
    pub path: Name,
    /// What it held when it was read.
    pub before: Option<Vec<u8>>,
    /// What it is to hold.
    pub after: Option<Vec<u8>>,
    /// Its Unix permissions, where those are known.
    pub(crate) mode: Option<u32>,
}

/// Something that an edit did besides what was asked, or that it left for the caller.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Remark {
    /// The file that it is about.
    pub file: Name,
    /// The line there, before the edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// What happened, or what to do.
    pub message: String,
}

impl Remark {
    pub(crate) fn new(file: &str, line: u32, message: String) -> Self {
        Self { file: file.into(), line: (line > 0).then_some(line), message }
    }
}

impl Draft {
    fn bytes(&self) -> Option<Cow<'_, [u8]>> {
        match &self.after {
            Drafted::Gone => None,
            Drafted::Bytes(bytes) => Some(bytes.into()),
            Drafted::Scene(scene) => Some(scene.document().to_string().into_bytes().into()),
        }
    }

    pub(crate) fn file(&self, path: &str) -> Option<Arc<File>> {
        self.parsed.get().cloned().or_else(|| {
            let bytes = self.bytes()?;
            Some(Arc::clone(self.parsed.get_or_init(|| File::parse(path, &bytes).into())))
        })
    }
}

impl View {
    /// A UID that no file has.
    pub(crate) fn new_uid() -> Uid {
        Uid::from_bits(fastrand::u64(1 << 60..))
    }

    /// The draft of `path`, begun from the disk if there is none. It is that reading which a commit checks.
    fn draft(&mut self, path: &str) -> Result<&mut Draft> {
        if !self.drafts.contains_key(path) {
            let (before, metadata) = self.project.read(path)?.unzip();
            let mode = metadata.as_ref().and_then(toolyard_files::mode);
            let after = before.clone().map_or(Drafted::Gone, Drafted::Bytes);
            self.drafts
                .insert(path.into(), Draft { before, mode, after, parsed: OnceCell::new(), is_tidy: true });
        }
        if Kind::of(path) == Kind::Script {
            self.scripted.get_mut().clear();
        }
        let draft = self.drafts.get_mut(path).expect("it is there now");
        draft.parsed.take();
        Ok(draft)
    }

    /// The bytes of the file at `path`.
    pub fn bytes(&self, path: &str) -> Result<Vec<u8>> {
        let bytes = match self.drafts.get(path) {
            Some(draft) => draft.bytes().map(Cow::into_owned),
            None => self.project.read(path)?.map(|(bytes, _)| bytes),
        };
        bytes.ok_or_else(|| self.missing(path))
    }

    /// What a file held when its draft was begun.
    pub(crate) fn original(&self, path: &str) -> Option<&[u8]> {
        self.drafts.get(path)?.before.as_deref()
    }

    /// Begins to change the file at `path`, if it is there and has the hash `expected`.
    pub fn expect(&mut self, path: &str, expected: Option<&str>) -> Result<()> {
        let Some(before) = &self.draft(path)?.before else { return Err(self.missing(path)) };
        match expected.map(|expected| (expected, sha256(before))) {
            Some((expected, now)) if !expected.eq_ignore_ascii_case(&now) => {
                Err(error!(Conflict, "{path} has changed since it was read; read it again")
                    .with("current_sha256", now))
            }
            _ => Ok(()),
        }
    }

    /// Begins to change a file on which a plan was made, if it is still as this view saw it.
    pub(crate) fn expect_as_seen(&mut self, path: &str) -> Result<()> {
        if self.drafts.contains_key(path) {
            return Ok(());
        }
        let seen = self.project.sha256(&*self.file(path)?)?.to_owned();
        self.expect(path, Some(&seen))
    }

    /// The text of a file that is about to be written.
    pub fn drafted_text(&mut self, path: &str) -> Result<String> {
        self.draft(path)?;
        Ok(file::text(path, &self.bytes(path)?)?.into())
    }

    /// Drafts a file's new content.
    pub fn write(&mut self, path: &str, bytes: Vec<u8>) -> Result<()> {
        require!(
            bytes.len() as u64 <= MAX_FILE_BYTES,
            Unsupported,
            "{path} would be larger than {} MiB",
            MAX_FILE_BYTES >> 20
        );
        self.draft(path)?.after = Drafted::Bytes(bytes);
        Ok(())
    }

    /// Drafts a file where there is none.
    pub(crate) fn write_new(&mut self, path: &str, bytes: Vec<u8>) -> Result<()> {
        path::check_new(path)?;
        require!(!self.exists(path), Conflict, "{path} already exists");
        self.write(path, bytes)
    }

    /// Drafts a new file, with the `.uid` file that Godot would give it.
    pub fn create(&mut self, path: &str, bytes: Vec<u8>) -> Result<()> {
        self.write_new(path, bytes)?;
        if self.has_uid_file(path) && !self.exists(&format!("{path}.uid")) {
            self.write(&format!("{path}.uid"), format!("{}\n", Self::new_uid()).into())?;
        }
        Ok(())
    }

    pub(crate) fn has_uid_file(&self, path: &str) -> bool {
        has_extension(path, &["gd", "cs", "gdshader", "gdshaderinc", "gdextension"])
            && self.version() >= (4, 4)
    }

    /// Drafts the removal of one file.
    pub(crate) fn remove(&mut self, path: &str) -> Result<()> {
        self.draft(path).map(|draft| draft.after = Drafted::Gone)
    }

    /// Drafts the removal of a file and its sidecars, and remarks on what still uses it.
    pub fn delete(&mut self, path: &str) -> Result<()> {
        require!(path != path::SETTINGS, InvalidInput, "without {path} there would be no project");
        self.remark_on_users(path);
        [""].into_iter().chain(SIDECARS).try_for_each(|ending| self.remove(&format!("{path}{ending}")))
    }

    /// Remarks on the files that use one which is to go, but for those that change too.
    pub(crate) fn remark_on_users(&mut self, path: &str) {
        let index = Arc::clone(self.index());
        for edge in index.position(path).into_iter().flat_map(|at| index.graph().to(at)) {
            let user = &index.files[edge.from].path;
            if path::subject(user) != path && !self.drafts.contains_key(user) {
                self.remarks.push(Remark::new(
                    user,
                    edge.reference(&index).line,
                    format!("this still uses {path}"),
                ));
            }
        }
    }

    /// Drafts a file's move, and nothing besides.
    pub(crate) fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let mode = self.draft(from)?.mode;
        self.write_new(to, self.bytes(from)?)?;
        self.draft(to)?.mode = mode;
        self.remove(from)
    }

    pub(crate) fn keep_mode(&mut self, path: &str, mode: Option<u32>) -> Result<()> {
        self.draft(path).map(|draft| draft.mode = draft.mode.or(mode))
    }

    /// The scene or resource at `path`, to change.
    pub(crate) fn scene_mut(&mut self, path: &str) -> Result<&mut Scene> {
        if !matches!(self.draft(path)?.after, Drafted::Scene(_)) {
            if !has_extension(path, &["tscn", "tres"]) {
                return Err(self.file(path)?.refusal("a text scene or resource"));
            }
            let scene = Scene::parse(path, &self.drafted_text(path)?)?.begin();
            self.draft(path)?.after = Drafted::Scene(scene.into());
        }
        let draft = self.draft(path)?;
        draft.is_tidy = false;
        match &mut draft.after {
            Drafted::Scene(scene) => Ok(Arc::make_mut(scene)),
            _ => unreachable!("it was parsed above"),
        }
    }

    /// Takes the resources that are no longer used out of each scene that has changed.
    pub(crate) fn tidy_scenes(&mut self) {
        for draft in self.drafts.values_mut() {
            if let Drafted::Scene(scene) = &mut draft.after
                && !std::mem::replace(&mut draft.is_tidy, true)
            {
                Arc::make_mut(scene).tidy();
                draft.parsed.take();
            }
        }
    }

    /// Changes a file of settings.
    pub(crate) fn configure(
        &mut self,
        path: &str,
        change: impl FnOnce(&Self, &mut Document) -> Result<()>,
    ) -> Result<()> {
        let mut document = file::parse(path, &self.drafted_text(path)?, Dialect::Config)?;
        change(self, &mut document)?;
        self.write(path, document.to_string().into())
    }

    /// The drafts that differ from what they were begun from.
    pub fn changes(&self) -> Vec<Change> {
        let change = |(path, draft): (&Name, &Draft)| {
            let after = Some(draft.bytes()).filter(|after| after.as_deref() != draft.before.as_deref())?;
            Some(Change {
                path: path.clone(),
                before: draft.before.clone(),
                after: after.map(Cow::into_owned),
                mode: draft.mode,
            })
        };
        self.drafts.iter().filter_map(change).collect()
    }
}
