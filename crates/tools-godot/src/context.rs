//! What a tool's function has to work with, and lists that may be too long for one answer.

use std::{
    cell::Cell,
    path::PathBuf,
    sync::{Arc, atomic::Ordering},
};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolyard_godot::{
    Content, File, Kind, Name, Note, Result, View, error, path::has_extension, require, scene::Scene,
};
use toolyard_mcp::Principal;

use crate::{
    Json,
    artifacts::{self, Artifacts},
    asked::Asked,
    toolset::Shared,
};

/// Bytes of an answer that are kept for what stands around its lists.
const FRAME: usize = 1536;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub(crate) struct Page {
    offset: Option<usize>,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
}

pub(crate) struct Context {
    pub(crate) shared: Arc<Shared>,
    pub(crate) asked: Arc<Asked>,
    pub(crate) principal: Principal,
    pub(crate) view: View,
    /// Whether the answer rests on more than what the files say outright.
    pub(crate) is_inferred: bool,
    /// For a change: the file that it is mainly about.
    pub(crate) subject: Option<Name>,
    pub(crate) note: Note,
    /// For a change: whether it is only tried.
    pub(crate) is_dry: bool,
    page: Page,
    /// The bytes that lists may still take.
    room: Cell<usize>,
}

/// The start of a text, if it is longer than `bytes`.
pub(crate) fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Gives an object the fields of another.
pub(crate) fn merge(object: &mut Json, more: Json) {
    if let (Json::Object(fields), Json::Object(more)) = (object, more) {
        fields.extend(more);
    }
}

impl Context {
    pub(crate) fn new(shared: &Arc<Shared>, asked: &Arc<Asked>, page: Page) -> Result<Self> {
        let caller = asked.caller();
        let (view, room) = (shared.project()?.view(), shared.options.max_bytes.saturating_sub(FRAME).into());
        view.require_godot_4()?;
        let note = Note { mode: caller.mode.into(), ..Note::default() };
        Ok(Self {
            shared: Arc::clone(shared),
            asked: Arc::clone(asked),
            principal: caller.principal.clone(),
            view,
            is_inferred: false,
            is_dry: false,
            subject: None,
            note,
            page,
            room,
        })
    }

    /// Where a file is in the index.
    pub(crate) fn position(&self, path: &str) -> Result<usize> {
        let unseen = || error!(NotFound, "Godot does not look at {path}: it is hidden, or under a .gdignore");
        self.view.index().position(path).ok_or_else(unseen)
    }

    pub(crate) fn workspace(&self) -> Json {
        json!({"revision": self.view.project.revision(), "coherent": true})
    }

    /// The bytes that lists and texts may still take.
    pub(crate) fn room(&self) -> usize {
        self.room.get()
    }

    /// As many of `items` as fit in one part in `share` of the room that is left. The answer says if that is not all.
    pub(crate) fn some(&self, share: usize, items: impl IntoIterator<Item = Json>) -> Vec<Json> {
        let (taken, is_all) = self.take(share, items);
        self.asked.is_shortened.fetch_or(!is_all, Ordering::Relaxed);
        taken
    }

    /// Those that fit, and whether all did. There is always a first.
    fn take(&self, share: usize, items: impl IntoIterator<Item = Json>) -> (Vec<Json>, bool) {
        let (most, mut used, mut is_all) = (self.room() / share, 0, true);
        let fits = |item: &Json| {
            let size = item.to_string().len() + 1;
            is_all = used == 0 || used + size <= most;
            used += if is_all { size } else { 0 };
            is_all
        };
        let taken = items.into_iter().take_while(fits).collect();
        self.room.set(self.room().saturating_sub(used));
        (taken, is_all)
    }

    /// A value if it fits in one part in `share` of the room, and otherwise a word on what to do.
    pub(crate) fn fitted(&self, value: Json, share: usize) -> Json {
        let size = value.to_string().len();
        let fits = size <= (self.room() / share).max(80);
        self.room.set(self.room().saturating_sub(if fits { size } else { 80 }));
        if fits {
            value
        } else {
            json!({"type": "other", "value": format!("left out, since it has {size} bytes; ask for less")})
        }
    }

    /// Cuts the `properties` of a live object to the room that is left, and counts those that are left out.
    pub(crate) fn fit_properties(&self, object: &mut Json) {
        let Some(all) = object.get_mut("properties").and_then(Json::as_object_mut) else { return };
        let count = all.len();
        all.retain(|name, value| {
            let has_room = self.room() > 1024;
            self.room.set(self.room().saturating_sub(name.len() + 4));
            *value = self.fitted(value.take(), if count == 1 { 1 } else { 4 });
            has_room
        });
        if all.len() < count {
            object["properties_left_out"] = (count - all.len()).into();
        }
    }

    /// The page of `items` that was asked for, within one part in `share` of the room, and what says how to go on.
    pub(crate) fn page_in<T>(&self, share: usize, items: &[T], show: impl FnMut(&T) -> Json) -> (Json, Json) {
        let (offset, limit, total) =
            (self.page.offset.unwrap_or(0), self.page.limit.unwrap_or(200), items.len());
        let (shown, _) = self.take(share, items.iter().skip(offset).take(limit).map(show));
        let next = Some(offset.saturating_add(shown.len())).filter(|&next| next < total);
        let page = json!({"offset": offset, "limit": limit, "returned": shown.len(), "total": total, "truncated": next.is_some(), "next_offset": next});
        (shown.into(), page)
    }

    /// `answer`, with a page of `items` under `key`, in all the room that is left.
    pub(crate) fn paged<T>(
        &self,
        mut answer: Json,
        key: &str,
        items: &[T],
        show: impl FnMut(&T) -> Json,
    ) -> Json {
        (answer[key], answer["page"]) = self.page_in(1, items, show);
        answer
    }

    /// The file that a caller names.
    pub(crate) fn file(&self, given: &str) -> Result<Arc<File>> {
        self.view.file(&self.view.path(given)?)
    }

    /// Its address, if it has one of these extensions.
    pub(crate) fn address(&self, given: &str, extensions: &[&str]) -> Result<String> {
        let file = self.file(given)?;
        require!(
            has_extension(&file.path, extensions),
            InvalidInput,
            "{} is not a .{} file",
            file.path,
            extensions[0]
        );
        Ok(format!("res://{}", file.path))
    }

    pub(crate) fn artifacts(&self) -> Artifacts<'_> {
        Artifacts(&self.view.project, &self.principal)
    }

    /// Where a file or an artifact with one of these extensions is.
    pub(crate) fn on_disk(&self, given: &str, extensions: &[&str]) -> Result<PathBuf> {
        let path = match given.starts_with(artifacts::ROOT) {
            true => self.artifacts().path(given)?,
            false => self.view.project.folder().join(&*self.file(given)?.path),
        };
        require!(
            has_extension(&path.to_string_lossy(), extensions),
            InvalidInput,
            "{given} is not a .{} file",
            extensions[0]
        );
        Ok(path)
    }

    /// The content of a file or an artifact.
    pub(crate) fn bytes(&self, given: &str) -> Result<Vec<u8>> {
        if !given.starts_with(artifacts::ROOT) {
            return self.view.bytes(&self.view.path(given)?);
        }
        let (path, failed) =
            (self.artifacts().path(given)?, |cause| toolyard_godot::Error::io(given, &cause));
        require!(
            path.metadata().map_err(failed)?.len() <= toolyard_godot::MAX_FILE_BYTES,
            Unsupported,
            "{given} is too large for that"
        );
        std::fs::read(path).map_err(failed)
    }

    /// Drafts operations, with the engine for those that need it.
    pub(crate) fn edit(&mut self, path: &str, operations: Vec<toolyard_godot::Operation>) -> Result<()> {
        let on_disk = || Self::new(&self.shared, &self.asked, Page::default());
        self.view.edit_with(path, operations, &mut |view, path, call| {
            crate::methods::compute(&on_disk()?, view, path, call)
        })
    }

    /// The text scene or resource that a caller names.
    pub(crate) fn document(&self, given: &str, kind: Kind) -> Result<(Arc<File>, Arc<Scene>)> {
        let (file, wanted) = (self.file(given)?, if kind == Kind::Scene { "a scene" } else { "a resource" });
        let scene = file
            .scene()
            .filter(|scene| scene.is_scene() == (kind == Kind::Scene))
            .cloned()
            .ok_or_else(|| file.refusal(wanted))?;
        Ok((file, scene))
    }

    /// What `look` finds in each file, in their order. The files are shared out among the cores.
    pub(crate) fn gather<T: Send>(&self, look: impl Fn(&View, &Arc<File>, &mut Vec<T>) + Sync) -> Vec<T> {
        let (project, index) = (&self.view.project, self.view.index());
        let parts = index
            .files
            .par_chunks(index.files.len().div_ceil(rayon::current_num_threads() * 4).max(64))
            .map(|files| {
                let (view, mut found) = (project.view_of(index), Vec::new());
                files.iter().for_each(|file| look(&view, file, &mut found));
                found
            });
        parts.flatten_iter().collect()
    }

    /// What a view of the whole project could not see.
    pub(crate) fn coverage(&mut self, mut answer: Json) -> Json {
        let index = self.view.index();
        let gap = |file: &File| match &file.content {
            Content::TooLarge => Some("files_too_large"),
            Content::Broken(_) => Some("files_not_read"),
            Content::Binary if matches!(file.kind, Kind::Scene | Kind::Resource) => {
                Some("binary_documents_not_decoded")
            }
            Content::Text if file.kind == Kind::Script => Some("c_sharp_not_analysed"),
            Content::Script(script) if !script.diagnostics.is_empty() => Some("damaged_scripts"),
            _ => None,
        };
        let mut gaps = std::collections::BTreeMap::<_, Vec<_>>::new();
        index
            .files
            .iter()
            .filter_map(|file| Some((gap(file)?, &file.path)))
            .for_each(|(code, path)| gaps.entry(code).or_default().push(path));
        let shown = gaps.iter().map(|(code, paths)| json!({"code": code, "count": paths.len(), "subjects": paths[..paths.len().min(5)]}));
        answer["coverage"] = json!({"complete": gaps.is_empty(), "gaps": self.some(8, shown)});
        answer["ignored_files"] = json!(index.ignored);
        self.is_inferred |= !gaps.is_empty();
        answer
    }
}
