//! Moving a file or a folder, with its sidecars and all that names it.

use std::{collections::BTreeMap, sync::Arc};

use toolyard_gdscript::Loading;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::{
    Content, Error, File, Kind, Link, Name, Reference, Remark, Result, View,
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
            require!(!files.is_empty(), InvalidInput, "{from} holds no file to move");
        } else {
            let extension = from.rsplit_once('.').map_or("", |(_, extension)| extension);
            let is_loaded = !matches!(self.file(from)?.kind, Kind::Other | Kind::Settings);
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
        self.remark_on_leftovers(from, is_folder, &moved);
        moved.iter().try_for_each(|(old, new)| self.rename(old, new))?;
        Ok(folders)
    }

    /// Remarks on what may still lead to the old place, once all that surely does is rewritten.
    fn remark_on_leftovers(&mut self, from: &str, is_folder: bool, moved: &BTreeMap<Name, Name>) {
        const TOO_LARGE: &str = "this is too large to read, so any path in it stays as it is";
        let (index, mut remarks) = (Arc::clone(self.index()), Vec::new());
        let is_loadable =
            |file: &&Arc<File>| !matches!(file.kind, Kind::Sidecar | Kind::Settings | Kind::Other);
        let unfindable = moved
            .keys()
            .filter_map(|path| index.get(path))
            .filter(is_loadable)
            .find(|file| self.uid(&file.path).is_none());
        let name = crate::node_path::name(from);
        let signs = if is_folder {
            [format!("res://{from}/"), format!("\"{from}/")]
        } else {
            [format!("res://{from}"), format!("\"{name}")]
        };
        let is_mention = |line: &str| {
            let is_whole = |rest: &str| {
                is_folder || !rest.starts_with(|next: char| next.is_alphanumeric() || "._".contains(next))
            };
            signs.iter().any(|sign| line.split(sign).skip(1).any(is_whole))
        };
        for file in index.files.iter().filter_map(|file| self.find(&file.path).ok()?) {
            let mut remark =
                |line, message: &str| remarks.push(Remark::new(&file.path, line, message.into()));
            match (&file.content, unfindable) {
                (Content::Binary, Some(lost))
                    if matches!(file.kind, Kind::Scene | Kind::Resource)
                        && !file.path.ends_with(".translation") =>
                {
                    remark(
                        0,
                        &format!(
                            "this is binary; if it uses {}, which has no UID, it will not find it",
                            lost.path
                        ),
                    );
                }
                (Content::TooLarge, _) => remark(0, TOO_LARGE),
                (Content::Binary, _) if path::has_extension(&file.path, &["gltf"]) => remark(0, TOO_LARGE),
                (Content::Broken(_), _) if file.text.is_none() => {
                    remark(0, "this cannot be read, so any path in it stays as it is")
                }
                (Content::Import(import), _)
                    if moved.contains_key(&file.path)
                        && import
                            .products
                            .iter()
                            .any(|made| !made.starts_with(".godot/") && !moved.contains_key(made)) =>
                {
                    remark(
                        0,
                        "the next import puts its products beside the new file; move the old ones there too, so that what names them follows",
                    );
                }
                (Content::Script(script), _) => {
                    let may_load = |start: Name| {
                        !start.is_empty()
                            && from.starts_with(&*start)
                            && start.len() <= from.len() - usize::from(is_folder)
                    };
                    let computed = script.loads.iter().filter(|load| {
                        load.how == Loading::Computed && path::resolve("", &load.path).is_some_and(may_load)
                    });
                    computed.for_each(|load| {
                        remark(
                            load.line,
                            &format!("this computes a path, which may have been that of {from}"),
                        )
                    });
                }
                _ => {}
            }
            let text = file.text.as_deref().filter(|text| {
                matches!(file.kind, Kind::Script | Kind::Scene | Kind::Resource) && is_mention(text)
            });
            let is_known =
                |line: u32| file.references.iter().any(|named| named.line == line && named.path.is_some());
            let doubtful = (1..)
                .zip(text.unwrap_or_default().lines())
                .filter(|(line, text)| is_mention(text) && !is_known(*line));
            doubtful.for_each(|(line, _)| remark(line, &format!("this may mean {from}; check it")));
        }
        self.remarks.append(&mut remarks);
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
        folders.extend(files.last().is_some_and(|last| is_within(last, folder)).then(|| folder.into()));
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
        // A part of the file, or the slash of a folder.
        let ending = named.written.find("::").or(named.written.strip_suffix('/').map(str::len));
        let (new, ending) = (mapped(target), ending.map_or("", |at| &named.written[at..]));
        let text = if named.written.starts_with("res://") || named.link == Link::Load {
            format!("res://{}{ending}", new?).into()
        } else {
            new.as_ref().or(new_home.as_ref())?;
            let steps =
                relative(parent(new_home.as_ref().unwrap_or(&file.path)), new.as_ref().unwrap_or(target));
            // glTF has URIs.
            const UNFIT: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'?').add(b'"');
            match path::has_extension(&file.path, &["gltf"]) {
                true if *percent_decode_str(&named.written).decode_utf8_lossy() == *steps => return None,
                true => utf8_percent_encode(&steps, UNFIT).collect(),
                false if ending.starts_with("::") => steps + ending,
                false => steps,
            }
        };
        (text != named.written.trim_start_matches("./")).then_some((named, text))
    };
    file.references.iter().filter_map(respell).collect()
}
