//! Godot's caches of UIDs and script classes. It believes them over the files, so they follow every change of ours.
//! They are not journaled: they follow from the files, and the editor rewrites them when it likes.

use std::{
    collections::BTreeMap,
    io::{self, Read, Write},
    sync::Arc,
};

use toolyard_gdscript::Base;
use toolyard_tscn::{Dialect, Document, Value};

use crate::{Name, Project, View, path};

const UIDS: &str = ".godot/uid_cache.bin";
const CLASSES: &str = ".godot/global_script_class_cache.cfg";

impl Project {
    /// Brings what the caches say of these files up to date. A cache that is not there is not made.
    pub(crate) fn mend_caches<'p>(self: &Arc<Self>, changed: impl Iterator<Item = &'p str>) {
        let paths: BTreeMap<String, Name> =
            changed.map(path::subject).map(|path| (format!("res://{path}"), path.into())).collect();
        let view = self.view();
        // Godot makes a cache anew if it cannot use it, so a failure here loses nothing.
        let _ = self.mend(UIDS, |old| uids(&view, &paths, old));
        if paths.values().any(|path| path::has_extension(path, &["gd"])) {
            let _ = self.mend(CLASSES, |old| classes(&view, &paths, old));
        }
    }

    fn mend(&self, cache: &str, mended: impl FnOnce(&[u8]) -> Option<Vec<u8>>) -> io::Result<()> {
        let (place, mut old) = (self.unguarded(cache).map_err(io::Error::other)?, Vec::new());
        let Some(mut file) = place.open()? else { return Ok(()) };
        file.read_to_end(&mut old)?;
        mended(&old)
            .filter(|new| *new != old)
            .map_or(Ok(()), |new| place.replace(|file| file.write_all(&new)).map(drop))
    }
}

/// The cache is a count, and then each UID with the length and bytes of its path, all little-endian.
fn uids(view: &View, paths: &BTreeMap<String, Name>, old: &[u8]) -> Option<Vec<u8>> {
    let now = |path: &Name| view.exists(path).then(|| view.uid(path)).flatten().map(toolyard_tscn::Uid::bits);
    let mut missing: BTreeMap<u64, &[u8]> =
        paths.iter().filter_map(|(written, path)| Some((now(path)?, written.as_bytes()))).collect();
    let ((count, mut rest), mut entries) = (old.split_first_chunk()?, Vec::new());
    for _ in 0..u32::from_le_bytes(*count) {
        let (uid, after) = rest.split_first_chunk()?;
        let (length, after) = after.split_first_chunk()?;
        let (uid, (path, after)) =
            (u64::from_le_bytes(*uid), after.split_at_checked(u32::from_le_bytes(*length) as usize)?);
        rest = after;
        let is_changed = str::from_utf8(path).is_ok_and(|path| paths.contains_key(path));
        match missing.get(&uid) {
            Some(&now) if now == path => entries.extend(missing.remove_entry(&uid)),
            // A copy of a file has its UID too, and must not take it over.
            Some(_)
                if !is_changed
                    && str::from_utf8(path)
                        .ok()
                        .and_then(|path| path::resolve("", path))
                        .is_some_and(|path| view.exists(&path)) =>
            {
                missing.remove(&uid);
                entries.push((uid, path));
            }
            None if !is_changed => entries.push((uid, path)),
            _ => {}
        }
    }
    entries.extend(missing);
    let bytes = entries
        .iter()
        .flat_map(|(uid, path)| [&uid.to_le_bytes()[..], &(path.len() as u32).to_le_bytes(), path].concat());
    Some((entries.len() as u32).to_le_bytes().into_iter().chain(bytes).collect())
}

fn classes(view: &View, paths: &BTreeMap<String, Name>, old: &[u8]) -> Option<Vec<u8>> {
    let mut document = Document::parse(str::from_utf8(old).ok()?, Dialect::Config).ok()?;
    let section = document.sections_mut().first_mut()?;
    let (list, field) = (section.get("list")?, |entry: &Value, key: &str| {
        entry.member(key).and_then(Value::as_str).map(String::from).unwrap_or_default()
    });
    let mut entries: Vec<_> = list
        .items()
        .iter()
        .filter(|entry| !paths.contains_key(&field(entry, "path")) || field(entry, "language") != "GDScript")
        .cloned()
        .collect();
    for (written, path) in paths {
        let object = if path::has_extension(path, &["gd"]) { view.scripted(path) } else { continue };
        let Some((script, name)) = object
            .scripts
            .first()
            .and_then(|source| Some((&source.script, source.script.class_name.as_ref()?)))
        else {
            continue;
        };
        let base = match &script.extends {
            Some(Base::Class(base)) => base,
            _ => object.scripts[1..]
                .iter()
                .find_map(|source| source.script.class_name.as_ref())
                .unwrap_or(&object.class),
        };
        let icon = list
            .items()
            .iter()
            .find(|entry| field(entry, "class") == *name)
            .map(|entry| field(entry, "icon"));
        let fields = [
            ("base", Value::Name(base.to_string())),
            ("class", Value::Name(name.to_string())),
            ("icon", Value::String(icon.unwrap_or_default())),
            ("is_abstract", Value::Bool(script.is_abstract)),
            ("is_tool", Value::Bool(script.is_tool)),
            ("language", Value::Name("GDScript".into())),
            ("path", written.as_str().into()),
        ];
        entries.push(Value::Dictionary(fields.map(|(key, value)| (key.into(), value)).into()));
    }
    entries.sort_by_key(|entry| field(entry, "class"));
    section.set("list", &Value::Array(entries));
    Some(document.to_string().into())
}
