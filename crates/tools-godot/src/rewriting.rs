//! Godot's editor rewrites project.godot as it starts: to upgrade it, or because a plugin asks, which on a first import
//! may see half a project. Nobody asked for that of an engine which we start, so the file is put back.

use std::{io::Write, sync::Arc};

use toolyard_files::Root;
use toolyard_godot::{Project, path::SETTINGS};

use crate::engine::remember;

/// In the state folder: what the editor wrote.
const REWRITTEN: &str = "project.godot.rewritten";

/// The file is put back when this is dropped, unless a tool has changed it meanwhile.
pub(crate) struct KeptSettings {
    project: Arc<Project>,
    bytes: Option<Vec<u8>>,
    last_change: Option<u64>,
}

impl KeptSettings {
    pub(crate) fn new(project: &Arc<Project>) -> Self {
        Self {
            project: Arc::clone(project),
            last_change: project.last_change(),
            bytes: project.view().bytes(SETTINGS).ok(),
        }
    }

    fn put_back(&self) -> Option<()> {
        let (before, now) = (self.bytes.as_ref()?, self.project.view().bytes(SETTINGS).ok()?);
        let is_ours = || {
            let mut since =
                self.project.history().into_iter().take_while(|entry| Some(entry.id) > self.last_change);
            since.any(|entry| entry.files.iter().any(|file| file.path == SETTINGS))
        };
        (now != *before && now.starts_with(b"; Engine configuration file.") && !is_ours()).then_some(())?;
        remember(&self.project, REWRITTEN, &String::from_utf8_lossy(&now));
        Root::open(self.project.folder(), None)
            .ok()?
            .place(SETTINGS.as_ref())
            .ok()?
            .replace(|file| file.write_all(before))
            .ok()
            .map(drop)
    }
}

impl Drop for KeptSettings {
    fn drop(&mut self) {
        self.put_back();
    }
}
