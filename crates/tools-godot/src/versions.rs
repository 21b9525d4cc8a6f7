//! How a project's files stood at one moment, to tell later what has changed.

use std::collections::BTreeMap;

use toolyard_godot::{File, Kind, Name, Project, View, sha256};

/// Each file's kind, and a text that changes with it; and the named classes.
pub(crate) struct Versions(BTreeMap<Name, (Kind, String)>, Vec<String>);

/// Assets may be too large to read for this.
fn version(project: &Project, file: &File) -> String {
    let digest =
        (file.kind != Kind::Asset && file.size < 1 << 24).then(|| project.sha256(file).ok()).flatten();
    let written = || {
        project.folder().join(&*file.path).metadata().and_then(|found| Ok((found.len(), found.modified()?)))
    };
    digest.map_or_else(|| format!("{:?}", written().ok()), Into::into)
}

/// What the engine's list of named classes has of a file.
fn class(file: &File) -> Option<String> {
    let script = file.script()?;
    script.class_name.as_ref().map(|name| format!("{:?}", (name, &script.extends, script.is_abstract)))
}

impl Versions {
    fn by(view: &View, part: impl Fn(&File) -> String) -> Self {
        let files = &view.index().files;
        Self(
            files.iter().map(|file| (file.path.clone(), (file.kind, part(file)))).collect(),
            files.iter().filter_map(|file| class(file)).collect(),
        )
    }

    /// Of all that is in the files.
    pub(crate) fn of(view: &View) -> Self {
        Self::by(view, |file| version(&view.project, file))
    }

    pub(crate) fn has_classes_of(&self, other: &Self) -> bool {
        self.1 == other.1
    }

    /// Of what an import has to follow: which files there are, their UIDs, named classes, and assets with their settings.
    pub(crate) fn imported(view: &View) -> Self {
        Self::by(view, |file| match file.kind {
            Kind::Asset | Kind::Sidecar => version(&view.project, file),
            _ => format!("{:?}", (class(file), file.uid)),
        })
    }

    pub(crate) fn digest(&self) -> String {
        sha256(
            self.0
                .iter()
                .flat_map(|(path, (_, version))| [path, "\0", version, "\0"])
                .collect::<String>()
                .as_bytes(),
        )
    }

    /// Each file that was `added`, `changed` or `removed` by the time of `later`.
    pub(crate) fn changes<'v>(
        &'v self,
        later: &'v Self,
    ) -> impl Iterator<Item = (&'static str, &'v Name, Kind)> {
        let present = later.0.iter().filter(|(path, now)| self.0.get(*path) != Some(now));
        let present = present.map(|(path, (kind, _))| {
            (if self.0.contains_key(path) { "changed" } else { "added" }, path, *kind)
        });
        let removed = self.0.iter().filter(|(path, _)| !later.0.contains_key(*path));
        present.chain(removed.map(|(path, (kind, _))| ("removed", path, *kind)))
    }
}
