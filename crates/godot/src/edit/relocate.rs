//! Keeping every scene right when a node is renamed, moved or removed.

use std::{collections::BTreeSet, sync::Arc};

use toolyard_tscn::{Section, Value};

use super::{
    Editor,
    frame::{Fate, Frame},
    nodes::set_path,
    properties::mark_node_path,
};
use crate::{
    Link, Name, Remark, Result, View,
    classes::is_match,
    draft::Drafted,
    node_path::{self, join, shown},
    require,
    scene::{Head, Scene},
};

/// Classes whose resources hold paths that start at another node, with the property that names it.
const ROOTED: [(&str, &str); 2] = [("AnimationMixer", "root_node"), ("MultiplayerSynchronizer", "root_path")];

/// A change to one section.
enum Fix {
    Path(Name),
    Attribute(&'static str, Name),
    Set(Name, Value),
    Clear(Name),
    /// Removes numbered items, such as `tracks/3/`, and closes the gaps.
    Items(Name, BTreeSet<usize>),
    Remove,
}

/// What is to be done, found before any of it is.
#[derive(Default)]
struct Plan {
    fixes: Vec<(Name, usize, Fix)>,
    remarks: Vec<Remark>,
    /// The resources that have been looked at.
    seen: foldhash::HashSet<(Name, usize)>,
}

/// The work on one scene.
struct Planner<'p> {
    view: &'p View,
    scene: &'p Arc<Scene>,
    frame: &'p Frame,
    plan: &'p mut Plan,
}

impl View {
    /// The scenes that use any of `files` by links that `follows` takes, directly or not, and all that are being edited.
    pub(super) fn scenes_using(&self, files: &[Name], follows: fn(Link) -> bool) -> BTreeSet<Name> {
        let drafted = self
            .drafts
            .iter()
            .filter(|(_, draft)| matches!(draft.after, Drafted::Scene(_)))
            .map(|(path, _)| path);
        let index = self.index();
        let start: Vec<_> =
            files.iter().chain(drafted.clone()).filter_map(|path| index.position(path)).collect();
        let users =
            index.graph().dependents(&start, follows).into_iter().map(|edge| &index.files[edge.from].path);
        users.chain(drafted).filter(|path| crate::Kind::of(path) == crate::Kind::Scene).cloned().collect()
    }
}

impl Editor<'_> {
    /// Sends the node at `from` to `to`, or away. Its section stays where it is among the others.
    pub(super) fn relocate(&mut self, from: &str, to: Option<&str>) -> Result<()> {
        let (mut plan, mut frames) = (Plan::default(), Vec::new());
        for path in
            self.view.scenes_using(std::slice::from_ref(&self.path), |link| link == Link::SceneInstance)
        {
            let Some(scene) = self.view.find_scene(&path) else { continue };
            let tree = self.view.tree(&scene)?;
            let roots = tree.iter().filter(|(_, placed)| {
                placed
                    .layers
                    .iter()
                    .any(|layer| layer.scene.path == self.path && layer.node().path.is_empty())
            });
            let shifts: Vec<_> =
                roots.map(|(mount, _)| (join(mount, from), to.map(|to| join(mount, to)))).collect();
            let taken = shifts.iter().filter_map(|(_, to)| to.as_ref()).find(|to| tree.contains_key(*to));
            require!(
                taken.is_none(),
                Conflict,
                "{path} already has a node `{}`",
                taken.map_or("", |taken| taken)
            );
            if !shifts.is_empty() {
                let frame = Frame::new(tree, shifts);
                Planner { view: self.view, scene: &scene, frame: &frame, plan: &mut plan }
                    .scene(path == self.path)?;
                frames.push((path, frame));
            }
        }
        let literals = self.view.plan_literals(&frames, node_path::name(from), &mut plan.remarks)?;
        drop(frames);
        plan.fixes.sort_by_key(|(_, at, _)| std::cmp::Reverse(*at));
        for (path, at, fix) in plan.fixes {
            match fix {
                Fix::Remove => self.view.scene_mut(&path)?.remove(at),
                fix => self.view.scene_mut(&path)?.edit(at, |section| fix.apply(section)),
            }
        }
        self.view.remarks.append(&mut plan.remarks);
        self.shifts.push((from.into(), to.map(Into::into)));
        self.view.rewrite_literals(literals)
    }
}

impl Fix {
    fn apply(self, section: &mut Section) {
        match self {
            Self::Path(path) => set_path(section, &path),
            Self::Attribute(key, path) => section.set_attribute(key, &shown(&path).into()),
            // A script's variables must stay after `script`, and nothing else that is new here is one.
            Self::Set(key, value) if section.property(&key).is_none() => section.insert(0, &key, &value),
            Self::Set(key, value) => section.set(&key, &value),
            Self::Clear(key) => {
                mark_node_path(section, &key, false);
                section.remove(&key);
            }
            Self::Items(list, gone) => {
                let item = |key: &str| {
                    key.strip_prefix(&*list)?
                        .split_once('/')
                        .and_then(|(number, rest)| Some((number.parse::<usize>().ok()?, Name::from(rest))))
                };
                let keys: Vec<Name> = section.properties().iter().map(|entry| entry.key().into()).collect();
                keys.iter()
                    .filter(|key| item(key).is_some_and(|(number, _)| gone.contains(&number)))
                    .for_each(|key| _ = section.remove(key));
                let lowered = |number: usize| {
                    Some(gone.range(..number).count()).filter(|&below| below > 0).map(|below| number - below)
                };
                section.rename(|key| {
                    item(key).and_then(|(number, rest)| Some(format!("{list}{}/{rest}", lowered(number)?)))
                });
            }
            Self::Remove => {}
        }
    }
}

impl Planner<'_> {
    fn scene(&mut self, is_edited: bool) -> Result<()> {
        let (scene, frame) = (self.scene, self.frame);
        for (at, head) in scene.heads().iter().enumerate() {
            let ends = match head {
                Head::Node(node) => {
                    let new = frame.mapped(&node.path);
                    require!(
                        new.is_some() || is_edited || !node.is_declared(),
                        Conflict,
                        "{} adds `{}` below that node; move or remove it there first",
                        scene.path,
                        node.path
                    );
                    match new {
                        Some(new) => self.node(at, &node.path, new),
                        None => self.fix(scene, at, Fix::Remove),
                    }
                    continue;
                }
                Head::Connection(connection) => vec![("from", &connection.from), ("to", &connection.to)],
                Head::Editable(path) => vec![("path", path)],
                _ => continue,
            };
            let moved: Option<Vec<_>> =
                ends.into_iter().map(|(key, old)| Some((key, old, frame.mapped(old)?))).collect();
            match moved {
                Some(ends) => ends
                    .into_iter()
                    .filter(|(_, old, new)| *old != new)
                    .for_each(|(key, _, new)| self.fix(scene, at, Fix::Attribute(key, new))),
                None => {
                    if let Head::Connection(connection) = head {
                        self.remark(
                            scene,
                            scene.sections()[at].line(),
                            format!(
                                "the connection of `{}` to `{}` was removed",
                                connection.signal, connection.method
                            ),
                        );
                    }
                    self.fix(scene, at, Fix::Remove);
                }
            }
        }
        Ok(())
    }

    fn fix(&mut self, scene: &Scene, at: usize, fix: Fix) {
        self.plan.fixes.push((scene.path.clone(), at, fix));
    }

    fn remark(&mut self, scene: &Scene, line: u32, message: String) {
        self.plan.remarks.push(Remark::new(&scene.path, line, message));
    }

    fn node(&mut self, at: usize, path: &str, new: Name) {
        let (scene, placed) = (self.scene, &self.frame.tree[path]);
        if new != path {
            self.fix(scene, at, Fix::Path(new));
        }
        let is = |base: &str| placed.class().is_some_and(|class| self.view.classes().is(class, base));
        let led_to = |key: &str| {
            self.frame.find(
                path,
                placed
                    .get(key)
                    .map_or(Value::wrapped("NodePath", ".."), |(value, _)| value)
                    .unwrapped("NodePath")?,
            )
        };
        let rooted = ROOTED.iter().find(|(class, _)| is(class)).map(|(_, key)| *key);
        if let Some(key) = rooted.filter(|key| placed.get(key).is_none())
            && let Fate::To(root) = self.frame.fate(path, "..")
        {
            self.fix(scene, at, Fix::Set(key.into(), Value::wrapped("NodePath", &root)));
        }
        let root = rooted.map_or_else(|| Some(path.into()), led_to);
        for entry in scene.sections()[at].properties() {
            let base = match entry.key() {
                "root_motion_track" => root.clone(),
                "bones" if is("Polygon2D") => led_to("skeleton"),
                _ => Some(path.into()),
            };
            base.inspect(|base| _ = self.property(scene, at, entry, base));
        }
        root.inspect(|root| self.resources(scene, at, root, true));
    }

    /// Plans the change to one property, and says whether it led to a node that goes away.
    fn property(&mut self, scene: &Scene, at: usize, entry: &toolyard_tscn::Entry, base: &str) -> bool {
        // These hold paths as plain strings.
        let has_strings = matches!(entry.key(), "bones" | "filters");
        if !has_strings && !entry.text().contains("NodePath(") {
            return false;
        }
        let (mut value, mut is_changed, mut gone) = (entry.value(), false, None);
        let is_whole = value.unwrapped("NodePath").is_some();
        value.visit(&mut |part| {
            let Some(old) =
                part.unwrapped("NodePath").or(part.as_str().filter(|_| has_strings)).map(Name::from)
            else {
                return;
            };
            let new = match self.frame.fate(base, &old) {
                Fate::Same => return,
                Fate::To(new) => new,
                Fate::Gone => gone.insert(old).get(..0).unwrap_or_default().into(),
            };
            (*part, is_changed) = (
                if part.as_str().is_some() { new.as_str().into() } else { Value::wrapped("NodePath", &new) },
                true,
            );
        });
        if let Some(old) = &gone {
            self.remark(
                scene,
                entry.line(),
                format!("`{}` led to `{old}`, and was removed with that node", entry.key()),
            );
        }
        if is_changed {
            self.fix(
                scene,
                at,
                if gone.is_some() && is_whole {
                    Fix::Clear(entry.key().into())
                } else {
                    Fix::Set(entry.key().into(), value)
                },
            );
        }
        gone.is_some()
    }

    /// Plans the changes to the resources that a section holds, whose paths start at `base`.
    fn resources(&mut self, file: &Arc<Scene>, at: usize, base: &str, is_ours: bool) {
        let mut held = Vec::new();
        for entry in
            file.sections()[at].properties().iter().filter(|entry| entry.text().contains("Resource("))
        {
            entry.value().visit(&mut |part| {
                let outside = || {
                    let path = self
                        .view
                        .named(file, part)
                        .filter(|path| crate::Kind::of(path) == crate::Kind::Resource)?;
                    let (index, resource) = (self.view.index(), self.view.find_scene(&path)?);
                    let mut users = index.position(&path).into_iter().flat_map(|at| index.graph().to(at));
                    Some((
                        resource.body()?,
                        is_ours && users.all(|edge| index.files[edge.from].path == file.path),
                        resource,
                    ))
                };
                held.extend(file.internal(part).map(|at| (at, is_ours, Arc::clone(file))).or_else(outside));
            });
        }
        for (at, is_ours, file) in held {
            if self.plan.seen.insert((file.path.clone(), at)) {
                self.resource(&file, at, base, is_ours);
            }
        }
    }

    fn resource(&mut self, file: &Arc<Scene>, at: usize, base: &str, is_ours: bool) {
        let (start, remarks, mut gone) =
            (self.plan.fixes.len(), self.plan.remarks.len(), (Name::default(), BTreeSet::new()));
        // A key's value is not a path of the animation's own.
        for entry in
            file.sections()[at].properties().iter().filter(|entry| !is_match("tracks/#/keys", entry.key()))
        {
            if self.property(file, at, entry, if entry.key() == "viewport_path" { "" } else { base })
                && let [list, number, "path"] = entry.key().split('/').collect::<Vec<_>>()[..]
            {
                gone.0 = format!("{list}/").into();
                gone.1.extend(number.parse::<usize>());
            }
        }
        if !gone.1.is_empty() {
            self.fix(file, at, Fix::Items(gone.0, gone.1));
        }
        if !is_ours && self.plan.fixes.len() > start {
            self.plan.fixes.truncate(start);
            self.plan.remarks.truncate(remarks);
            self.remark(file, file.sections()[at].line(), format!("this leads to the node's old place in {}; it is left alone, since other files use it too", self.scene.path));
        }
        self.resources(file, at, base, is_ours);
    }
}
