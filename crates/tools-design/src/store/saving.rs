//! Saving, without destroying anything.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
};

use serde_json::json;
use toolyard_fig::{Snapshot, Thumbnail};
use toolyard_files::{Place, Stamp};
use toolyard_mcp::Failure;

use super::{Held, Store, backup};
use crate::{Outcome, require, values::within};

impl Store {
    pub(crate) fn save(
        &self,
        held: &mut Held,
        path: Option<PathBuf>,
        overwrite: bool,
        without_images: bool,
    ) -> Outcome {
        let path = path
            .or(held.path.clone())
            .ok_or_else(|| Failure::new("the document has no file yet; give a path"))?;
        let (place, snapshot) = (self.place(&path)?, held.document.snapshot());
        let snapshot = if without_images { snapshot.without_images()? } else { snapshot };
        within(
            format_args!("{} was not saved", place.path().display()),
            self.replace(held, &snapshot, &place, overwrite),
        )
    }

    /// A new one of the current page, if the document was edited. No fault in drawing may stop a save.
    fn thumbnail(&self, held: &mut Held) -> Option<Thumbnail> {
        if held.pictured == Some(held.document.state()) {
            return None;
        }
        let draw = || {
            let mut scene = held.document.scene(&self.fonts);
            scene.skim();
            toolyard_fig_render::thumbnail(&scene, held.view.page(&scene).ok()?, &held.images).ok()
        };
        catch_unwind(AssertUnwindSafe(|| crate::exports::with_room(draw))).ok().flatten()
    }

    fn replace(&self, held: &mut Held, snapshot: &Snapshot, place: &Place<'_>, overwrite: bool) -> Outcome {
        let (_alone, path) = (self.saving.lock(), place.path());
        let look = || place.open()?.map(|file| Stamp::of(&file).map(|stamp| (file, stamp))).transpose();
        let (present, known) = (look()?, held.files.get(&path).copied());
        let (seen, mut kept) = (present.as_ref().map(|(_, stamp)| *stamp), None);
        if let Some((mut file, stamp)) = present {
            require!(
                toolyard_fig::is_figma_file(&mut file)?,
                "the file there is not a Figma file; choose another path"
            );
            require!(
                overwrite || known.is_none_or(|(then, _)| then == stamp),
                "conflict: the file has changed since it was opened; save under another name, or set overwrite to replace those changes"
            );
            if known != Some((stamp, true)) {
                kept = Some(within(
                    "no backup could be made",
                    backup::keep(&self.options.state_dir.join("backups"), &path, &mut file),
                )?);
            }
        }
        let mut _locked = None;
        let written = place.replace(|file| {
            snapshot.write_with(file, || self.thumbnail(held))?;
            // Until the rename, or another Toolyard could pass this check too. Not every file system has locks.
            _locked = place.open()?;
            let is_held = _locked
                .as_ref()
                .is_some_and(|old| matches!(old.try_lock(), Err(std::fs::TryLockError::WouldBlock)));
            require!(!is_held, "conflict: another program has the file locked");
            require!(
                look()?.map(|(_, stamp)| stamp) == seen,
                "conflict: another program wrote the file meanwhile"
            );
            Ok(())
        })?;
        let stamp = Stamp::of(&written)?;
        held.files.insert(path.clone(), (stamp, true));
        (held.path, held.saved) = (Some(path), Some(held.document.state()));
        let mut answer = json!({"saved": held.path, "bytes": stamp.size()});
        kept.into_iter().for_each(|kept| answer["backup"] = json!(kept));
        Ok(answer)
    }
}
