//! The editor's plugin, as files in a project. A list of their hashes tells ours from those that someone has edited.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::{Deserialize, Serialize};
use serde_json::json;
use toolyard_engine::scripts;
use toolyard_godot::{Result, View, require, settings, sha256};

use crate::Json;

const NAME: &str = "toolyard";
const MANIFEST: &str = "install-manifest.json";
const FORMAT: u32 = 1;

/// What to do with the plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Only compare it with this server's.
    Status,
    /// Write it where there is none, and perhaps enable it.
    Install {
        /// Whether project.godot is to list it.
        enable: bool,
    },
    /// Make it this server's. An edited file is kept as a backup.
    Update,
    /// Disable it, and remove the files that nobody has edited.
    Remove,
}

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    format: u32,
    files: BTreeMap<String, String>,
}

/// The release, and a digest of the scripts.
pub(crate) static VERSION: LazyLock<String> = LazyLock::new(|| {
    let all: String = scripts::plugin().map(|(_, source)| source).collect();
    format!("{}+{:.8}", env!("CARGO_PKG_VERSION"), hash(all.as_bytes()))
});

fn bundled() -> BTreeMap<String, String> {
    let config = format!(
        "[plugin]\n\nname=\"Toolyard\"\ndescription=\"Lets Toolyard's servers on this machine work in the editor.\"\nauthor=\"Toolyard\"\nversion=\"{}\"\nscript=\"plugin.gd\"\n",
        *VERSION
    );
    scripts::plugin()
        .map(|(name, source)| (name.into(), source))
        .chain([("plugin.cfg".into(), config)])
        .collect()
}

fn path(name: &str) -> String {
    format!("addons/{NAME}/{name}")
}

/// Git may have changed the line ends.
fn hash(bytes: &[u8]) -> String {
    sha256(&bytes.iter().copied().filter(|&byte| byte != b'\r').collect::<Vec<_>>())
}

/// Each file that is bundled or was installed: `current`, `outdated`, `edited`, `foreign` or `missing`.
fn states(view: &View) -> Result<BTreeMap<String, &'static str>> {
    let written = view.bytes(&path(MANIFEST)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let written: Json = written.unwrap_or_default();
    require!(
        written["format"].as_u64().is_none_or(|format| format <= FORMAT.into()),
        Unsupported,
        "a later Toolyard installed the plugin; use that one to manage it"
    );
    let manifest: Manifest = serde_json::from_value(written).unwrap_or_default();
    let (bundled, installed) = (bundled(), manifest.files.keys().filter(|name| !name.contains(['/', '\\'])));
    let state = |name: &String| match view.bytes(&path(name)).map(|bytes| hash(&bytes)) {
        Err(_) => "missing",
        Ok(own) if bundled.get(name).is_some_and(|source| hash(source.as_bytes()) == own) => "current",
        Ok(own) if manifest.files.get(name) == Some(&own) => "outdated",
        Ok(_) if manifest.files.contains_key(name) => "edited",
        Ok(_) => "foreign",
    };
    let all = bundled.keys().chain(installed).map(|name| (name.clone(), state(name)));
    Ok(all.filter(|(name, state)| *state != "missing" || bundled.contains_key(name)).collect())
}

fn is_enabled(view: &View) -> bool {
    let address = format!("res://{}", path("plugin.cfg"));
    view.setting(settings::PLUGINS)
        .is_some_and(|all| all.items().iter().any(|plugin| plugin.as_str() == Some(&address)))
}

/// The next step to an editor that is connected.
pub(crate) fn advice(view: &View) -> &'static str {
    match view.exists(&path("plugin.cfg")) {
        false => {
            "call editor.addon.install, or run `toolyard godot addon install`; then open the project in Godot's editor, or reload it there"
        }
        true if !is_enabled(view) => "enable Toolyard in the editor, under Project Settings, Plugins",
        true => "open the project in Godot's editor on this machine, or reload it there",
    }
}

/// Drafts an action, and says how the plugin stood before.
pub fn draft(view: &mut View, action: Action) -> Result<Json> {
    let (before, bundled) = (states(view)?, bundled());
    let having = |wanted: &[&str]| {
        before
            .iter()
            .filter(|(_, state)| wanted.contains(state))
            .map(|(name, _)| name.as_str())
            .collect::<Vec<_>>()
    };
    let (is_absent, is_current) =
        (having(&["missing"]).len() == before.len(), having(&["current"]).len() == before.len());
    let state = if is_absent {
        "absent"
    } else if is_current {
        "current"
    } else {
        "differs"
    };
    let mut answer = json!({"state": state, "enabled": is_enabled(view), "bundled_version": *VERSION, "edited": having(&["edited"])});
    match action {
        Action::Status => answer["files"] = json!(before),
        Action::Remove => {
            if is_enabled(view) {
                view.change_settings(&[settings::Operation::DisablePlugin { plugin: NAME.into() }])?;
            }
            having(&["current", "outdated"])
                .into_iter()
                .chain([MANIFEST])
                .try_for_each(|name| view.delete(&path(name)))?;
            view.remarks.retain(|remark| !remark.file.starts_with(&path("")));
        }
        Action::Install { .. } | Action::Update => {
            let foreign = having(&["foreign"]);
            require!(
                foreign.is_empty(),
                Conflict,
                "{} is not the plugin's, and is in its way",
                path(foreign[0])
            );
            require!(
                action == Action::Update || is_absent || is_current,
                Conflict,
                "another version is installed; update it"
            );
            require!(
                action != Action::Update || !is_absent,
                NotFound,
                "the plugin is not installed; install it"
            );
            for name in having(&["edited"]) {
                let mut names = (1..).map(|count| format!("{}.toolyard-backup-{count}", path(name)));
                view.create(
                    &names.find(|backup| !view.exists(backup)).unwrap_or_default(),
                    view.bytes(&path(name))?,
                )?;
            }
            for name in having(&["missing", "outdated", "edited"]) {
                match bundled.get(name) {
                    Some(source) if view.exists(&path(name)) => {
                        view.write(&path(name), source.clone().into())?
                    }
                    Some(source) => view.create(&path(name), source.clone().into())?,
                    None => view.delete(&path(name))?,
                }
            }
            let files =
                bundled.iter().map(|(name, source)| (name.clone(), hash(source.as_bytes()))).collect();
            view.write(&path(MANIFEST), format!("{:#}\n", json!(Manifest { format: FORMAT, files })).into())?;
            if action == (Action::Install { enable: true }) {
                view.change_settings(&[settings::Operation::EnablePlugin { plugin: NAME.into() }])?;
            }
            answer["next"] = if is_absent {
                advice(view)
            } else {
                "call editor.addon.reload, or reload the project in the editor"
            }
            .into();
        }
    }
    Ok(answer)
}
