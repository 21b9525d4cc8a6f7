//! Moving a file or a folder, with its sidecars and all that names it.

use std::{collections::BTreeMap, sync::Arc};

use toolyard_gdscript::Loading;

use crate::{
    Error, File, Link, Name, Reference, Remark, Result, View,
    node_path::{below, is_within, join, parent, relative},
    path::{self, SIDECARS},
    reference, require,
};

/// Files in one move.
const MAX_FILES: usize = 10_000;

impl View {
    /// Drafts a move, and returns the folders that it may leave empty.
    pub fn move_file(&mut self, from: &str, to: &str) -> Result<Vec<Name>> {
        require!(
            !from.is_empty() && from != path::SETTINGS,
            InvalidInput,
            "the project itself cannot be moved"
        );
        require!(
            path::owner(from).is_none_or(|owner| !self.exists(owner)),
            InvalidInput,
            "{from} moves with the file that it belongs to"
        );
        require!(!is_within(to, from), InvalidInput, "{from} cannot go into itself");
        let (index, mut files, mut folders) = (Arc::clone(self.index()), Vec::new(), Vec::new());
        let is_folder = self.project.folder().join(from).is_dir();
        if is_folder {
            require!(!self.exists(to), Conflict, "{to} already exists");
            self.list(from, &mut files, &mut folders)?;
        } else {
            let extension = from.rsplit_once('.').map_or("", |(_, extension)| extension);
            let is_loaded = !matches!(self.file(from)?.kind, crate::Kind::Other | crate::Kind::Settings);
            require!(
                !is_loaded || path::has_extension(to, &[extension]),
                InvalidInput,
                "`to` must be the whole new path, ending in .{extension}"
            );
            files.extend(
                [""].into_iter()
                    .chain(SIDECARS)
                    .map(|ending| Name::from(format!("{from}{ending}")))
                    .filter(|path| self.exists(path)),
            );
        }
        let moved: BTreeMap<Name, Name> = files
            .into_iter()
            .map(|path| (path.clone(), format!("{to}{}", &path[from.len()..]).into()))
            .collect();
        // A path into a folder moves with it even where it names no file, as `res://levels/%d.tscn` does.
        let mapped = |path: &str| {
            moved.get(path).cloned().or_else(|| Some(join(to, below(path, from).filter(|_| is_folder)?)))
        };
        let is_affected = |file: &&Arc<File>| !respellings(&index, file, &mapped).is_empty();
        for user in index.files.iter().filter(is_affected) {
            let text = self.drafted_text(&user.path)?;
            let file = File::parse(&user.path, text.as_bytes());
            self.write(&user.path, reference::rewrite(&text, &respellings(&index, &file, &mapped)).into())?;
        }
        for (user, script) in index.files.iter().filter_map(|file| Some((&file.path, file.script()?))) {
            let may_load = |start: Name| {
                !start.is_empty()
                    && from.starts_with(&*start)
                    && start.len() <= from.len() - usize::from(is_folder)
            };
            for load in script.loads.iter().filter(|load| {
                load.how == Loading::Computed && path::resolve("", &load.path).is_some_and(may_load)
            }) {
                self.remarks.push(Remark::new(
                    user,
                    load.line,
                    format!("this computes a path, which may have been that of {from}"),
                ));
            }
        }
        if index.files.iter().any(|file| {
            matches!(file.kind, crate::Kind::Scene | crate::Kind::Resource)
                && matches!(file.content, crate::Content::Binary)
        }) && self.uid(from).is_none()
            && !is_folder
        {
            self.remarks.push(Remark::new(
                from,
                0,
                "it has no UID, so a binary scene or resource that uses it will not find it".into(),
            ));
        }
        moved.iter().try_for_each(|(old, new)| self.rename(old, new))?;
        Ok(folders)
    }

    /// Adds all that is in a folder, hidden or not. A folder comes after those in it.
    fn list(&self, folder: &str, files: &mut Vec<Name>, folders: &mut Vec<Name>) -> Result<()> {
        let failed = |error| Error::io(folder, &error);
        for entry in self.project.folder().join(folder).read_dir().map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let (path, kind) =
                (join(folder, &entry.file_name().to_string_lossy()), entry.file_type().map_err(failed)?);
            require!(!kind.is_symlink(), Unsupported, "{path} is a link, which cannot be moved");
            require!(files.len() < MAX_FILES, Unsupported, "a move takes at most {MAX_FILES} files");
            path::guard(&path)?;
            if kind.is_dir() { self.list(&path, files, folders)? } else { files.push(path) }
        }
        folders.push(folder.into());
        Ok(())
    }
}

/// The references in `file` that must be written differently, each with its new text.
fn respellings<'f>(
    index: &crate::Index,
    file: &'f File,
    mapped: &impl Fn(&str) -> Option<Name>,
) -> Vec<(&'f Reference, Name)> {
    let new_home = mapped(&file.path);
    let respell = |named: &'f Reference| {
        let written = named.path.as_ref()?;
        // Where the UID leads elsewhere the path is stale, and is mended if that file moves.
        let target = index.target(named).map_or(written, |at| &index.files[at].path);
        let (new, ending) = (mapped(target), if named.written.ends_with('/') { "/" } else { "" });
        let text = if named.written.starts_with("res://") || named.link == Link::Load {
            format!("res://{}{ending}", new?).into()
        } else {
            new.as_ref().or(new_home.as_ref())?;
            relative(parent(new_home.as_ref().unwrap_or(&file.path)), new.as_ref().unwrap_or(target))
        };
        (text != named.written.trim_start_matches("./")).then_some((named, text))
    };
    file.references.iter().filter_map(respell).collect()
}
