//! Splicing in what only the engine can compute. It says what it would save before and after a call, and the
//! properties that differ are written; it never saves the file itself.

use base64::{Engine, prelude::BASE64_STANDARD};
use foldhash::HashMap;
use toolyard_tscn::Value;

use super::{Editor, Holder, operation::Invocation};
use crate::{
    Name, Result, View,
    draft::Drafted,
    error,
    node_path::shown,
    require,
    scene::{self, Head},
};

/// Makes a call on the draft of a file, and returns its `before` and `after` as `stored.gd` lists them.
pub type Compute<'c> = &'c mut dyn FnMut(&View, &str, &Invocation) -> Result<Value>;

/// What the engine would save of one object.
struct Stored<'s> {
    class: &'s str,
    /// Each with whether it has its default.
    properties: Vec<(&'s str, &'s Value, bool)>,
}

/// By id, which is empty for a node and for the resource that the file is.
type Objects<'s> = HashMap<&'s str, Stored<'s>>;

fn objects(listed: Option<&Value>) -> Objects<'_> {
    fn property(one: &Value) -> Option<(&str, &Value, bool)> {
        let [key, value, is_default] = one.items() else { return None };
        Some((key.as_str()?, value, *is_default == Value::Bool(true)))
    }
    let each = listed.into_iter().flat_map(Value::items).filter_map(|one| {
        let [id, class, properties] = one.items() else { return None };
        Some((
            id.as_str()?,
            Stored {
                class: class.as_str()?,
                properties: properties.items().iter().filter_map(property).collect(),
            },
        ))
    });
    each.collect()
}

impl View {
    /// The drafted scenes and resources, `path` last, as they load from any folder.
    pub fn loose_drafts(&self, path: &str) -> Result<Vec<(Name, String)>> {
        let others = self
            .drafts
            .iter()
            .filter(|(other, draft)| *other != path && matches!(draft.after, Drafted::Scene(_)));
        let loose = |path: &str| {
            // The index keeps only the start of a long value.
            let (original, mut scene) =
                (self.scene(path)?, scene::Scene::parse(path, &self.text(&*self.file(path)?)?)?);
            scene.edit(0, |header| header.remove_attribute("uid"));
            for (at, external) in original.externals() {
                let address = format!("res://{}", self.external(&original, external));
                scene.edit(at, |section| section.set_attribute("path", &address.as_str().into()));
            }
            Ok((path.into(), scene.document().to_string()))
        };
        others.map(|(other, _)| other.as_str()).chain([path]).map(loose).collect()
    }

    /// Drafts what a re-save would mend in a file: the paths and UIDs of what it uses, and, with the engine's `stored`,
    /// properties that have a new name or are no more.
    pub fn renew(&mut self, path: &str, stored: Option<&Value>) -> Result<()> {
        self.scene_mut(path)?;
        let scene = self.scene(path)?;
        let used: Vec<_> =
            scene.externals().map(|(at, external)| (at, self.external(&scene, external))).collect();
        let own: Vec<_> = scene
            .heads()
            .iter()
            .filter_map(|head| match head {
                Head::Internal { id, .. } => Some((id.clone(), Holder::Internal(id.clone()))),
                Head::Resource => Some((Name::default(), Holder::Body)),
                _ => None,
            })
            .collect();
        drop(scene);
        for (at, file) in used {
            self.file(&file)?;
            let named = [
                ("uid", self.uid(&file).map(|uid| uid.to_string())),
                ("path", Some(format!("res://{file}"))),
            ];
            self.scene_mut(path)?.edit(at, |section| {
                for (key, text) in named {
                    match text {
                        Some(text) if scene::attribute(section, key).as_deref() == Some(&text) => {}
                        Some(text) => section.set_attribute(key, &Value::String(text)),
                        None => section.remove_attribute(key),
                    }
                }
            });
        }
        let (all, mut editor) = (objects(stored), Editor::new(self, path));
        for (holder, stored) in own.iter().filter_map(|(id, holder)| Some((holder, all.get(id.as_str())?))) {
            editor.migrate(holder, stored, &all)?;
        }
        self.repair_uid(path).map(drop)
    }
}

impl Editor<'_> {
    pub(super) fn call_method(&mut self, mut call: Invocation, compute: Compute<'_>) -> Result<()> {
        let top = self.holder(&call.node)?;
        if let Holder::Node(path) = &top {
            call.node = shown(path).into();
        }
        let computed = compute(self.view, &self.path, &call)?;
        let (before, after) = (objects(computed.member("before")), objects(computed.member("after")));
        let mut ids: Vec<_> = after.keys().copied().filter(|id| before.contains_key(id)).collect();
        ids.sort_unstable();
        let mut has_changed = false;
        for id in ids {
            let holder = if id.is_empty() { top.clone() } else { Holder::Internal(id.into()) };
            let old: HashMap<_, _> =
                before[id].properties.iter().map(|(key, value, _)| (*key, *value)).collect();
            let new: HashMap<_, _> =
                after[id].properties.iter().map(|(key, value, _)| (*key, *value)).collect();
            if old == new {
                continue;
            }
            has_changed = true;
            require!(
                id.is_empty() || self.own_position(&holder)?.is_some(),
                InvalidInput,
                "external_resource: the {} is not saved in this file",
                after[id].class
            );
            for key in old.keys().filter(|key| !new.contains_key(*key)) {
                self.erase(&holder, key)?;
            }
            self.splice(&holder, &after[id], &after, |key| old.get(key) != new.get(key))?;
        }
        if !has_changed {
            self.remark(format!("`{}` changed nothing that is saved", call.method));
        }
        Ok(())
    }

    /// Only where the file has a property that the engine does not, so that a current file stays as it is.
    fn migrate(&mut self, holder: &Holder, stored: &Stored<'_>, all: &Objects<'_>) -> Result<()> {
        let (at, object) = (self.position(holder)?, self.object(holder)?);
        let written: Vec<Name> =
            self.scene()?.sections()[at].properties().iter().map(|entry| entry.key().into()).collect();
        // What a headless engine lists under a slash may be less than the editor's.
        let is_gone = |key: &&Name| {
            !key.contains('/')
                && self.view.declared(&object, key).is_none()
                && stored.properties.iter().all(|(known, ..)| known != key)
        };
        let gone: Vec<_> = written.iter().filter(is_gone).collect();
        for key in &gone {
            self.erase(holder, key)?;
            self.remark(format!(
                "`{key}` is no longer saved; what Godot makes of it, if anything, is in the diff"
            ));
        }
        self.splice(holder, stored, all, |key| {
            !gone.is_empty() && !key.contains('/') && written.iter().all(|other| other != key)
        })
    }

    /// Writes some of an object's properties, each after the last that the engine lists ahead of it.
    fn splice(
        &mut self,
        holder: &Holder,
        stored: &Stored<'_>,
        all: &Objects<'_>,
        is_due: impl Fn(&str) -> bool,
    ) -> Result<()> {
        for (rank, &(key, value, is_default)) in
            stored.properties.iter().enumerate().filter(|(_, (key, ..))| is_due(key))
        {
            if is_default {
                self.erase(holder, key)?;
                if self.stored(holder, key)?.is_none() {
                    continue;
                }
            }
            let (mut value, mut outcome) = (value.clone(), Ok(()));
            value.visit(&mut |one| {
                if outcome.is_ok() {
                    outcome = self.adopt(one, holder, all);
                }
            });
            outcome?;
            let at = self.position(holder)?;
            self.scene_mut()?.edit(at, |section| {
                let place = |key: &str| section.properties().iter().rposition(|entry| entry.key() == key);
                match place(key) {
                    Some(_) => section.set(key, &value),
                    None => {
                        let ahead = stored.properties[..rank].iter().rev().find_map(|(key, ..)| place(key));
                        section.insert(ahead.map_or(0, |ahead| ahead + 1), key, &value);
                    }
                }
            });
        }
        Ok(())
    }

    /// Makes a reference one that this file can hold, and embeds a resource that is new.
    fn adopt(&mut self, value: &mut Value, holder: &Holder, all: &Objects<'_>) -> Result<()> {
        if let Some(address) = value.unwrapped("Resource") {
            require!(
                !address.contains("::"),
                InvalidInput,
                "external_resource: it would need {address}, which is inside another file"
            );
            *value = self.external(&self.view.path(address)?, &[])?;
        } else if let Some(id) = value.unwrapped("SubResource")
            && self.scene()?.internal(value).is_none()
        {
            let stored = all.get(id).ok_or_else(|| error!(Internal, "the engine did not describe {id}"))?;
            let new = self.embed(stored.class, id, holder)?;
            self.splice(&new, stored, all, |_| true)?;
        } else if matches!(value, Value::Call(name, bytes) if name == "PackedByteArray" && bytes.len() > 64)
            && self.scene()?.format() >= 4
        {
            // As Godot writes it in that format.
            let bytes: Vec<_> =
                value.items().iter().filter_map(Value::as_f64).map(|byte| byte as u8).collect();
            *value = Value::wrapped("PackedByteArray", &BASE64_STANDARD.encode(bytes));
        } else {
            require!(
                value.unwrapped("Instance").or(value.unwrapped("Omitted")).is_none(),
                Unsupported,
                "{value} cannot be saved"
            );
        }
        Ok(())
    }
}
