//! Where a file names another, and how such a name is rewritten.

use std::{collections::BTreeSet, ops::Range};

use toolyard_gdscript::{Base, Loading, Receiver, Role, Script};
use toolyard_tscn::Uid;

use crate::{
    Content, Kind, Name,
    file::setting,
    path::resolve,
    scene::{Head, Scene},
};

/// How one file names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Link {
    ExtResource,
    SceneInstance,
    ScriptAttachment,
    Extends,
    Preload,
    Load,
    Include,
    PluginScript,
    /// By a `class_name` or an autoload's name.
    ClassReference,
    /// In the project's settings.
    Setting,
    /// A quoted path in a script, scene or resource.
    PathLiteral,
    /// One in any other text.
    TextReference,
}

impl Link {
    /// Whether Godot loads the target, and is not just told its path.
    pub fn is_exact(self) -> bool {
        !matches!(self, Self::PathLiteral | Self::TextReference)
    }

    /// Whether it is an `[ext_resource]`.
    pub fn is_external(self) -> bool {
        matches!(self, Self::ExtResource | Self::SceneInstance | Self::ScriptAttachment)
    }
}

/// One mention of a file or a class.
#[derive(Clone, Debug)]
pub struct Reference {
    /// How it is named.
    pub link: Link,
    /// The path, UID or name, as it is written.
    pub written: Name,
    /// The file that the path names.
    pub path: Option<Name>,
    /// The UID, which counts for more where it is known.
    pub uid: Option<Uid>,
    /// Whether `written` is the name of a class.
    pub is_name: bool,
    /// Where.
    pub line: u32,
}

impl Reference {
    fn new(link: Link, from: &str, written: &str, line: u32) -> Self {
        Self {
            link,
            written: written.into(),
            path: resolve(from, written),
            uid: written.parse().ok(),
            is_name: false,
            line,
        }
    }
}

pub(crate) fn find(path: &str, text: &str, content: &Content) -> Vec<Reference> {
    let mut found = match content {
        Content::Scene(scene) => externals(scene),
        Content::Script(script) => loads(path, script),
        Content::Config(plugin) if let Some(script) = setting(plugin, "plugin", "script") => {
            let lines = plugin.sections().iter().filter_map(|section| section.property("script"));
            lines
                .filter_map(|entry| {
                    Some(Reference::new(Link::PluginScript, path, script.as_str()?, entry.line()))
                })
                .collect()
        }
        Content::Text if Kind::of(path) == Kind::Shader => {
            let included = |(line, text): (u32, &str)| {
                let written = text.trim_start().strip_prefix("#include")?.split('"').nth(1)?;
                Some(Reference::new(Link::Include, path, written, line))
            };
            (1..).zip(text.lines()).filter_map(included).collect()
        }
        Content::Text if Kind::of(path) == Kind::Asset => {
            let named = |(line, text): (u32, &str)| {
                let uris = text
                    .split("\"uri\"")
                    .skip(1)
                    .filter_map(|rest| rest.split('"').nth(1))
                    .filter(|uri| !uri.starts_with("data:"));
                uris.map(|uri| Reference {
                    path: resolve(path, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
                    ..Reference::new(Link::Include, path, uri, line)
                })
                .collect::<Vec<_>>()
            };
            (1..).zip(text.lines()).flat_map(named).collect()
        }
        Content::Config(extension) if crate::path::has_extension(path, &["gdextension"]) => {
            let entries = extension
                .sections()
                .iter()
                .filter(|section| matches!(section.tag(), "libraries" | "icons"))
                .flat_map(|section| section.properties());
            entries
                .filter_map(|entry| {
                    Some(Reference::new(Link::TextReference, path, entry.value().as_str()?, entry.line()))
                })
                .collect()
        }
        _ => Vec::new(),
    };
    let link = match content {
        Content::Scene(_) | Content::Script(_) => Link::PathLiteral,
        _ if path == crate::path::SETTINGS => Link::Setting,
        _ => Link::TextReference,
    };
    let known: BTreeSet<_> = found
        .iter()
        .flat_map(|known| {
            [
                (known.line, known.written.clone()),
                (known.line, known.uid.map(|uid| uid.to_string().into()).unwrap_or_default()),
            ]
        })
        .collect();
    let (mut line, mut counted) = (1, 0);
    for span in quoted(text) {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..span.start]).count() as u32;
        counted = span.start;
        let written = &text[span];
        let is_own = written.starts_with("uid")
            && (matches!(content, Content::Import(_)) || (line == 1 && matches!(content, Content::Scene(_))));
        if !is_own && !written.starts_with("res://.godot/") && !known.contains(&(line, written.into())) {
            found.push(Reference::new(link, path, written, line));
        }
    }
    found.sort_by_key(|reference| reference.line);
    found
}

fn externals(scene: &Scene) -> Vec<Reference> {
    let instanced: BTreeSet<_> = scene.nodes().filter_map(|(_, node)| node.instance.as_ref()).collect();
    let reference = |(head, section): (&Head, &toolyard_tscn::Section)| {
        let Head::External(external) = head else { return None };
        let link = match () {
            () if instanced.contains(&external.id) => Link::SceneInstance,
            () if external.class == "Script" => Link::ScriptAttachment,
            () => Link::ExtResource,
        };
        let named = Reference::new(link, &scene.path, &external.written, section.line());
        Some(Reference { uid: external.uid.or(named.uid), ..named })
    };
    scene.heads().iter().zip(scene.sections()).filter_map(reference).collect()
}

fn loads(path: &str, script: &Script) -> Vec<Reference> {
    let loaded = script.loads.iter().filter_map(|load| match load.how {
        Loading::Extends => Some(Reference::new(Link::Extends, path, &load.path, load.line)),
        Loading::Preload => Some(Reference::new(Link::Preload, path, &load.path, load.line)),
        // At run time a path starts from the project's folder.
        Loading::Load => Some(Reference::new(Link::Load, "", &load.path, load.line)),
        Loading::Computed => None,
    });
    let base = if let Some(Base::Class(base)) = &script.extends { base.split('.').next() } else { None };
    let mut seen: foldhash::HashSet<&str> =
        script.symbols.iter().map(|symbol| symbol.name.as_str()).collect();
    let free = script.uses.iter().filter(|used| {
        used.receiver == Receiver::Own && used.role == Role::Mention && seen.insert(&used.name)
    });
    let named = free.map(|used| Reference {
        link: if base == Some(&used.name) { Link::Extends } else { Link::ClassReference },
        written: used.name.clone(),
        path: None,
        uid: None,
        is_name: true,
        line: used.line,
    });
    loaded.filter(|load| load.path.is_some() || load.uid.is_some()).chain(named).collect()
}

/// What a path may follow: a quote, or a tag such as `[img]`.
const OPENERS: [char; 3] = ['"', '\'', ']'];

/// Every `res://` path and UID that stands alone in quotes or between tags, or is an autoload's, a sub-resource's or a locale's.
fn quoted(text: &str) -> impl Iterator<Item = Range<usize>> {
    memchr::memmem::find_iter(text.as_bytes(), "://").filter_map(move |at| {
        let start = at.checked_sub(3).filter(|&start| matches!(text.get(start..at), Some("res" | "uid")))?;
        let quote = text[..start]
            .trim_end_matches('*')
            .chars()
            .next_back()
            .filter(|quote| OPENERS.contains(quote))?;
        let quote = if quote == ']' { '[' } else { quote };
        let rest = &text[at + 3..];
        let length = rest.find([quote, '\\', ':', '\n']).filter(|&end| !rest[end..].starts_with('\n'))?;
        Some(start..at + 3 + length)
    })
}

/// `text`, with each reference rewritten as the path beside it. They must be in the order of their lines.
pub(crate) fn rewrite(text: &str, changes: &[(&Reference, Name)]) -> String {
    let (mut written, mut changes) = (String::with_capacity(text.len()), changes);
    for (number, mut line) in (1..).zip(text.split_inclusive('\n')) {
        let here = changes
            .split_off(..changes.partition_point(|(reference, _)| reference.line <= number))
            .unwrap_or_default();
        while let Some(quote) = line.find(OPENERS).filter(|_| !here.is_empty()) {
            let start = quote + 1 + usize::from(line[quote + 1..].starts_with('*'));
            let is_whole = |old: &str| {
                line[start..]
                    .strip_prefix(old)
                    .is_some_and(|after| after.starts_with(['"', '\'', '\\', ':', '[']))
            };
            // A bare name is a path only where it is loaded.
            let before = line[..quote].trim_end();
            let is_loaded = |named: &Reference| {
                named.written.contains("://")
                    || !matches!(named.link, Link::Preload | Link::Load)
                    || before.is_empty()
                    || before.ends_with('(')
            };
            let change =
                here.iter().find(|(reference, _)| is_whole(&reference.written) && is_loaded(reference));
            written += &line[..start];
            if let Some((_, new)) = change {
                written += &new.replace('\'', if line[quote..].starts_with('\'') { "\\'" } else { "'" });
            }
            line = &line[start + change.map_or(0, |(reference, _)| reference.written.len())..];
        }
        written += line;
    }
    written
}
