//! How a project's files stood at one moment, to tell later what has changed.

use std::{collections::BTreeMap, sync::Arc};

use toolyard_godot::{Content, File, Kind, Name, Project, sha256};

/// Each file's kind, and a text that changes with it.
#[derive(PartialEq)]
pub(crate) struct Versions(BTreeMap<Name, (Kind, String)>);

/// Assets may be too large to read for this.
fn version(project: &Project, file: &File) -> String {
    let digest =
        (file.kind != Kind::Asset && file.size < 1 << 24).then(|| project.sha256(file).ok()).flatten();
    let written = || {
        project.folder().join(&*file.path).metadata().and_then(|found| Ok((found.len(), found.modified()?)))
    };
    digest.map_or_else(|| format!("{:?}", written().ok()), Into::into)
}

impl Versions {
    fn by(project: &Arc<Project>, part: impl Fn(&File) -> String) -> Self {
        Self(
            project
                .view()
                .index()
                .files
                .iter()
                .map(|file| (file.path.clone(), (file.kind, part(file))))
                .collect(),
        )
    }

    /// Of all that is in the files.
    pub(crate) fn of(project: &Arc<Project>) -> Self {
        Self::by(project, |file| version(project, file))
    }

    /// Of what an import has to follow: which files there are, their UIDs, named classes, and assets with their settings.
    pub(crate) fn imported(project: &Arc<Project>) -> Self {
        Self::by(project, |file| match (&file.content, file.kind) {
            (Content::Script(script), _) => {
                format!(
                    "{:?}",
                    script.class_name.as_ref().map(|name| (name, &script.extends, script.is_abstract))
                )
            }
            (_, Kind::Asset | Kind::Sidecar) => version(project, file),
            _ => format!("{:?}", file.uid),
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
