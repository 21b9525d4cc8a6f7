//! The project as one piece of work sees it: each file is looked at once, and drafts hide what is on disk.

use std::{
    borrow::Cow,
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    sync::Arc,
};

use foldhash::HashMap;
use toolyard_tscn::{Uid, Value};

use crate::{
    Error, File, Index, Kind, Name, Object, Project, Remark, Result,
    classes::Classes,
    draft::{Draft, Drafted},
    error,
    file::setting,
    nearest,
    path::{self, SETTINGS},
    require,
    scene::{self, External, Scene},
};

/// A look at a project, and the changes that are drafted in it.
pub struct View {
    /// The project.
    pub project: Arc<Project>,
    /// What the caller should know of the drafts.
    pub remarks: Vec<Remark>,
    classes: OnceCell<Arc<Classes>>,
    index: OnceCell<Arc<Index>>,
    seen: RefCell<HashMap<Name, Option<Arc<File>>>>,
    /// What each script makes of an object.
    pub(crate) scripted: RefCell<HashMap<Name, Object>>,
    pub(crate) drafts: BTreeMap<Name, Draft>,
}

impl Project {
    /// A fresh look.
    pub fn view(self: &Arc<Self>) -> View {
        let (remarks, classes, index, seen, scripted, drafts) = Default::default();
        View { project: Arc::clone(self), remarks, classes, index, seen, scripted, drafts }
    }

    /// Another look at the same moment as one that has this index, for another thread.
    pub fn view_of(self: &Arc<Self>, index: &Arc<Index>) -> View {
        View { index: Arc::clone(index).into(), ..self.view() }
    }
}

impl View {
    /// The engine's classes.
    pub fn classes(&self) -> &Arc<Classes> {
        self.classes.get_or_init(|| self.project.classes())
    }

    /// Every file on disk. The first call looks at them all.
    pub fn index(&self) -> &Arc<Index> {
        self.index.get_or_init(|| self.project.index())
    }

    /// The path of a file that a caller names: from the project's folder, by `res://`, by UID or in full.
    pub fn path(&self, given: &str) -> Result<Name> {
        if given.starts_with("uid://") {
            let uid = given.parse().map_err(|cause| error!(InvalidInput, "{given}: {cause}"))?;
            let at = self
                .index()
                .by_uid(uid, None)
                .ok_or_else(|| error!(NotFound, "no file has the UID {given}"))?;
            return Ok(self.index().files[at].path.clone());
        }
        let plain = given
            .strip_prefix("res://")
            .map_or(given, |rest| rest.trim_start_matches('/'))
            .replace('\\', "/");
        require!(!plain.contains("://"), InvalidInput, "{given} is not a path in the project");
        require!(
            plain.len() <= 4096 && !plain.contains('\0'),
            InvalidInput,
            "{given:.80} cannot name a file"
        );
        let place = self.project.place(&plain)?;
        require!(place.relative() != "", InvalidInput, "{given:?} is the project's folder, not a file in it");
        Ok(place.relative().to_string_lossy().replace('\\', "/").into())
    }

    /// Like [`Self::path`], for a file that is to go. Following a link there would take the wrong one.
    pub fn unlinked_path(&self, given: &str) -> Result<Name> {
        let path = self.path(given)?;
        let is_link =
            self.project.folder().join(given.trim_start_matches("res://").trim_end_matches('/')).is_symlink();
        require!(!is_link, Unsupported, "{given} is a link to {path}, and links are left alone");
        Ok(path)
    }

    /// The file at `path`, if there is one.
    pub fn find(&self, path: &str) -> Result<Option<Arc<File>>> {
        if let Some(draft) = self.drafts.get(path) {
            return Ok(draft.file(path));
        }
        if let Some(file) = self.index.get().and_then(|index| index.get(path)) {
            return Ok(Some(Arc::clone(file)));
        }
        if let Some(file) = self.seen.borrow().get(path) {
            return Ok(file.clone());
        }
        let file = self.project.load(path)?;
        self.seen.borrow_mut().insert(path.into(), file.clone());
        Ok(file)
    }

    /// The file at `path`.
    pub fn file(&self, path: &str) -> Result<Arc<File>> {
        self.find(path)?.ok_or_else(|| self.missing(path))
    }

    /// Whether there is a file or a folder at `path`, hidden or not.
    pub fn exists(&self, path: &str) -> bool {
        self.drafts.get(path).map_or_else(
            || self.project.folder().join(path).exists(),
            |draft| !matches!(draft.after, Drafted::Gone),
        )
    }

    pub(crate) fn missing(&self, path: &str) -> Error {
        let (files, name) = (&self.index().files, crate::node_path::name(path));
        let alike = files.iter().filter(|file| file.kind == Kind::of(path)).map(|file| &file.path);
        let hint = match alike.clone().find(|other| crate::node_path::name(other).eq_ignore_ascii_case(name))
        {
            Some(other) => format!("; did you mean `{other}`?"),
            None => nearest(path, alike),
        };
        error!(NotFound, "there is no file {path}{hint}")
    }

    /// A file's text.
    pub fn text<'f>(&self, file: &'f File) -> Result<Cow<'f, str>> {
        file.text.as_deref().map_or_else(
            || Ok(crate::file::text(&file.path, &self.bytes(&file.path)?)?.to_owned().into()),
            |text| Ok(text.into()),
        )
    }

    /// The text scene or resource at `path`. Unless it is being edited, long values that name no node or file are cut
    /// short, and read as null; its text must not be written or loaded.
    pub fn scene(&self, path: &str) -> Result<Arc<Scene>> {
        if let Some(Draft { after: Drafted::Scene(scene), .. }) = self.drafts.get(path) {
            return Ok(Arc::clone(scene));
        }
        let file = self.file(path)?;
        file.scene().cloned().ok_or_else(|| file.refusal("a text scene or resource"))
    }

    /// The UID of the file at `path`.
    pub fn uid(&self, path: &str) -> Option<Uid> {
        if let Some(Draft { after: Drafted::Scene(scene), .. }) = self.drafts.get(path) {
            return scene.uid();
        }
        let recorded = |ending: &str| self.find(&format!("{path}{ending}")).ok()??.uid;
        recorded("")
            .filter(|_| path::owner(path).is_none())
            .or_else(|| path::SIDECARS.into_iter().find_map(recorded))
    }

    /// The file that Godot would load for a path or UID that is written in the file `from`.
    pub fn locate(&self, from: &str, written: &str, uid: Option<Uid>) -> Option<Name> {
        let path = path::resolve(from, written);
        // The whole project is looked at only where the path and the UID disagree.
        let doubted = uid
            .or_else(|| written.parse().ok())
            .filter(|&uid| path.as_deref().is_none_or(|path| self.uid(path) != Some(uid)));
        let found = doubted
            .and_then(|uid| self.index().by_uid(uid, None))
            .map(|at| self.index().files[at].path.clone());
        found.or(path)
    }

    /// The file that an `[ext_resource]` of `scene` stands for.
    pub fn external(&self, scene: &Scene, external: &External) -> Name {
        self.locate(&scene.path, &external.written, external.uid).unwrap_or_else(|| external.written.clone())
    }

    /// The file that `value` names, if it is an `ExtResource` of `scene`.
    pub fn named(&self, scene: &Scene, value: &Value) -> Option<Name> {
        Some(self.external(scene, scene.external(&scene::id(value, "ExtResource")?)?))
    }

    /// One of the project's settings, such as `application/config/name`.
    pub fn setting(&self, name: &str) -> Option<Value> {
        let (section, key) = name.split_once('/').unwrap_or(("", name));
        setting(self.find(SETTINGS).ok()??.config()?, section, key)
    }

    /// What the project says that it needs, such as `4.6` and `C#`.
    pub fn features(&self) -> Vec<Name> {
        scene::strings(self.setting("application/config/features").as_ref())
    }

    /// The version of Godot that the project is for; that of the class facts, if it names none.
    pub fn version(&self) -> (u32, u32) {
        let parsed = |feature: &Name| {
            feature
                .split_once('.')
                .and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)))
        };
        self.features().iter().find_map(parsed).unwrap_or_else(|| self.classes().engine.version)
    }

    /// Refuses a project of Godot 3 or before.
    pub fn require_godot_4(&self) -> Result<()> {
        let version = self.setting("config_version").and_then(|version| version.as_f64()).unwrap_or(5.0);
        require!(
            version >= 5.0,
            Unsupported,
            "this is a Godot 3 project ({SETTINGS} has config_version={version}); convert it with Godot 4 first"
        );
        Ok(())
    }

    /// Whether the project's Godot may have more than the class facts say.
    pub(crate) fn is_newer(&self) -> bool {
        self.version() > self.classes().engine.version
    }

    /// Whether the project may have classes that we cannot know of.
    pub fn may_have_other_classes(&self) -> bool {
        let adds_classes = |file: &Arc<File>| path::has_extension(&file.path, &["gdextension", "cs"]);
        self.is_newer()
            || self.features().iter().any(|feature| feature == "C#")
            || self.index().files.iter().any(adds_classes)
    }
}
