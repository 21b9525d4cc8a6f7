//! Giving a file a UID of its own.

use std::sync::Arc;

use toolyard_tscn::Value;

use crate::{Result, View};

impl View {
    /// Drafts a UID for a file that has none, or that has one which another file has too, and has the files that use
    /// it by path name the right one.
    pub fn repair_uid(&mut self, path: &str) -> Result<toolyard_tscn::Uid> {
        let index = Arc::clone(self.index());
        let is_shared = |uid| {
            index
                .recording(uid)
                .map(|file| crate::path::subject(&file.path))
                .any(|other| other != path && index.get(other).is_some())
        };
        let (old, kept) = (self.uid(path), self.uid(path).filter(|&uid| !is_shared(uid)));
        let uid = kept.unwrap_or_else(Self::new_uid);
        let text = Value::String(uid.to_string());
        match () {
            () if kept.is_some() => {}
            () if self.has_uid_file(path) => self.write(&format!("{path}.uid"), format!("{uid}\n").into())?,
            () if self.exists(&format!("{path}.import")) => self
                .configure(&format!("{path}.import"), |_, import| {
                    crate::settings::set(import, "remap/uid", Some(&text))
                })?,
            () => self.scene_mut(path)?.edit(0, |header| header.set_attribute("uid", &text)),
        }
        // A reference whose UID leads to another file is that file's.
        let is_ours = |named: &crate::Reference| {
            named.link.is_external()
                && named.path.as_deref() == Some(path)
                && (named.uid == old || index.target(named) == index.position(path))
        };
        for (user, named) in
            index.files.iter().flat_map(|user| user.references.iter().map(move |named| (user, named)))
        {
            if is_ours(named) && named.uid != Some(uid) {
                let scene = self.scene_mut(&user.path)?;
                let found = scene
                    .externals()
                    .find(|(_, external)| external.written == named.written && external.uid != Some(uid))
                    .map(|(at, _)| at);
                found
                    .into_iter()
                    .for_each(|at| scene.edit(at, |section| section.set_attribute("uid", &text)));
            }
        }
        Ok(uid)
    }
}
