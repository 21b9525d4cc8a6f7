//! The project's export presets, and the templates that they need.

use std::path::PathBuf;

use toolyard_engine::Engine;
use toolyard_tscn::{Section, Value};

use crate::tools::prelude::*;

const FILE: &str = "export_presets.cfg";
const EXAMPLE: &str = r#"[preset.0]\nname="Linux"\nplatform="Linux"\nrunnable=true\nexport_filter="all_resources"\ninclude_filter=""\nexclude_filter=""\n[preset.0.options]\nbinary_format/architecture="x86_64"\n"#;

pub(super) struct Preset {
    pub(super) name: String,
    pub(super) platform: String,
    head: Section,
    options: Option<Section>,
}

fn text(section: Option<&Section>, key: &str) -> Option<String> {
    section?.get(key).as_ref().and_then(Value::as_str).filter(|text| !text.is_empty()).map(Into::into)
}

pub(super) fn all(view: &View) -> Result<Vec<Preset>> {
    let Some(file) = view.find(FILE)? else { return Ok(Vec::new()) };
    let sections = file.config().ok_or_else(|| file.refusal("a list of export presets"))?.sections();
    let preset = |head: &Section| {
        let options =
            sections.iter().find(|other| other.tag().strip_suffix(".options") == Some(head.tag())).cloned();
        Some(Preset {
            name: text(Some(head), "name")?,
            platform: text(Some(head), "platform")?,
            head: head.clone(),
            options,
        })
    };
    Ok(sections.iter().filter(|section| !section.tag().ends_with(".options")).filter_map(preset).collect())
}

pub(super) fn named(view: &View, name: &str) -> Result<Preset> {
    let mut all = all(view)?;
    require!(!all.is_empty(), NotFound, "the project has no export preset; write {FILE}, such as: {EXAMPLE}");
    let at = all.iter().position(|preset| preset.name == name);
    let names = || all.iter().map(|preset| preset.name.as_str()).collect::<Vec<_>>().join(", ");
    let at = at.ok_or_else(|| error!(NotFound, "there is no preset `{name}`; there are {}", names()))?;
    Ok(all.swap_remove(at))
}

/// Such as `4.6.3.stable` or `4.5.beta1.mono`.
fn label(engine: &Engine) -> String {
    let parts: Vec<_> = engine.version.split('.').collect();
    let status = parts.iter().position(|part| part.parse::<u32>().is_err()).unwrap_or(parts.len() - 1);
    parts[..=status].join(".") + if parts.get(status + 1) == Some(&"mono") { ".mono" } else { "" }
}

fn templates(engine: &Engine) -> Option<PathBuf> {
    let name = if cfg!(any(windows, target_os = "macos")) { "Godot" } else { "godot" };
    Some(directories::BaseDirs::new()?.data_dir().join(name).join("export_templates").join(label(engine)))
}

impl Preset {
    fn architecture(&self) -> String {
        text(self.options.as_ref(), "binary_format/architecture").unwrap_or_else(|| "x86_64".into())
    }

    fn is_linux(&self) -> bool {
        self.platform.starts_with("Linux")
    }

    /// Whether this machine runs its builds.
    pub(super) fn is_native(&self) -> bool {
        let is_system = if cfg!(windows) {
            self.platform == "Windows Desktop"
        } else {
            cfg!(target_os = "linux") && self.is_linux()
        };
        is_system && self.architecture() == std::env::consts::ARCH.replace("aarch64", "arm64")
    }

    /// The name of the main file, with this extension or else the platform's.
    pub(super) fn file_name(&self, extension: Option<&str>) -> String {
        let written =
            PathBuf::from(text(Some(&self.head), "export_path").unwrap_or_default().replace('\\', "/"));
        let own = match self.platform.as_str() {
            "Windows Desktop" => "exe".into(),
            "Web" => "html".into(),
            "Android" => written.extension().map_or_else(|| "apk".into(), |own| own.to_string_lossy().into()),
            _ if self.is_linux() => self.architecture(),
            _ => "zip".into(),
        };
        format!(
            "{}.{}",
            written.file_stem().map_or("game".into(), |stem| stem.to_string_lossy()),
            extension.unwrap_or(&own)
        )
    }

    /// The template that a build needs. Where that is for Godot to work out, only its folder is looked for.
    pub(super) fn template(&self, engine: &Engine, mode: &str) -> Json {
        if text(self.options.as_ref(), &format!("custom_template/{mode}")).is_some() {
            return json!({"custom": true});
        }
        let file = match self.platform.as_str() {
            "Windows Desktop" => Some(format!("windows_{mode}_{}.exe", self.architecture())),
            "macOS" => Some("macos.zip".into()),
            _ => self.is_linux().then(|| format!("linux_{mode}.{}", self.architecture())),
        };
        let is_installed =
            templates(engine).is_some_and(|folder| folder.join(file.as_deref().unwrap_or_default()).exists());
        json!({"label": label(engine), "file": file, "installed": is_installed})
    }

    pub(super) fn describe(&self, engine: Option<&Engine>) -> Json {
        let is_secret = |key: &&str| {
            let name = key.rsplit('/').next().unwrap_or_default();
            ["password", "passphrase", "secret", "token", "_key"].iter().any(|word| name.contains(word))
        };
        let sections = [Some(&self.head), self.options.as_ref()].into_iter().flatten();
        let secrets: Vec<_> = sections
            .flat_map(|section| {
                section
                    .properties()
                    .iter()
                    .map(|entry| entry.key())
                    .filter(is_secret)
                    .filter(|key| text(Some(section), key).is_some())
            })
            .collect();
        json!({
            "name": self.name,
            "platform": self.platform,
            "runnable": self.head.get("runnable") == Some(Value::Bool(true)),
            "export_path": text(Some(&self.head), "export_path"),
            "template": engine.map(|engine| self.template(engine, "release")),
            "secret_options": secrets,
        })
    }
}
