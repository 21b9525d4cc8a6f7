//! Keeping every scene right when a node is renamed, moved or removed.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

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
    /// The resources that have been looked at, each with where its paths started.
    seen: foldhash::HashSet<(Name, usize, Name, Name)>,
    /// What each holder of a resource needs a property of it to become, by file, section and key.
    votes: BTreeMap<(Name, usize, Name), Ballot>,
}

struct Ballot {
    line: u32,
    /// `None` is as it is.
    wishes: Vec<Option<Rewritten>>,
    /// Whether files that we do not look at hold the resource too.
    is_shared: bool,
}

/// A value with new paths.
#[derive(PartialEq)]
struct Rewritten {
    value: Value,
    /// An old path of it that led to a node which goes away.
    gone: Option<Name>,
}

impl Plan {
    fn rewrite(
        &mut self,
        (file, at, key): (Name, usize, Name),
        line: u32,
        Rewritten { value, gone }: Rewritten,
    ) {
        if let Some(old) = &gone {
            self.remarks.push(Remark::new(
                &file,
                line,
                format!("`{key}` led to `{old}`, and was removed with that node"),
            ));
        }
        let fix = if gone.is_some() && value.unwrapped("NodePath").is_some() {
            Fix::Clear(key)
        } else {
            Fix::Set(key, value)
        };
        self.fixes.push((file, at, fix));
    }

    /// Rewrites the paths in resources where all their holders agree. An item whose `path` is gone goes too.
    fn count_votes(&mut self) {
        let mut items = BTreeMap::<_, BTreeSet<usize>>::new();
        for ((file, at, key), Ballot { line, mut wishes, is_shared }) in std::mem::take(&mut self.votes) {
            match wishes.pop() {
                Some(None) if wishes.is_empty() => {}
                Some(Some(new)) if wishes.is_empty() && !is_shared => {
                    if let (Some(_), [list, number, "path"]) = (&new.gone, &key.split('/').collect::<Vec<_>>()[..]) {
                        items.entry((file.clone(), at, format!("{list}/"))).or_default().extend(number.parse::<usize>());
                    }
                    self.rewrite((file, at, key), line, new);
                }
                _ => self.remarks.push(Remark::new(&file, line, format!("`{key}` leads to the node's old place; it is left alone, since others use this resource too"))),
            }
        }
        self.fixes.extend(
            items.into_iter().map(|((file, at, list), gone)| (file, at, Fix::Items(list.into(), gone))),
        );
    }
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

/// Where the roots of the scene at `path` are in a tree.
fn mounts<'t>(tree: &'t crate::Tree, path: &'t str) -> impl Iterator<Item = &'t Name> {
    let is_root = move |layer: &crate::Layer| layer.scene.path == path && layer.node().path.is_empty();
    tree.iter().filter(move |(_, placed)| placed.layers.iter().any(is_root)).map(|(mount, _)| mount)
}

impl Editor<'_> {
    /// Refuses a path at which a scene that instances or inherits this one has put a node of its own.
    pub(super) fn require_unshadowed(&self, new: &str) -> Result<()> {
        let users =
            self.view.scenes_using(std::slice::from_ref(&self.path), |link| link == Link::SceneInstance);
        for scene in
            users.iter().filter(|path| **path != self.path).filter_map(|path| self.view.find_scene(path))
        {
            if scene.nodes().any(|(_, node)| node.is_declared() && node.path.ends_with(new)) {
                let tree = self.view.tree(&scene)?;
                let taken = mounts(&tree, &self.path)
                    .map(|mount| join(mount, new))
                    .find(|path| tree.contains_key(path));
                require!(
                    taken.is_none(),
                    Conflict,
                    "{} already has a node `{}`",
                    scene.path,
                    taken.unwrap_or_default()
                );
            }
        }
        Ok(())
    }

    /// Sends the node at `from` to `to`, or away. Its section stays where it is among the others.
    pub(super) fn relocate(&mut self, from: &str, to: Option<&str>) -> Result<()> {
        let (mut plan, mut frames) = (Plan::default(), Vec::new());
        for path in
            self.view.scenes_using(std::slice::from_ref(&self.path), |link| link == Link::SceneInstance)
        {
            let Some(scene) = self.view.find_scene(&path) else { continue };
            let tree = self.view.tree(&scene)?;
            let shifts: Vec<_> = mounts(&tree, &self.path)
                .map(|mount| (join(mount, from), to.map(|to| join(mount, to))))
                .collect();
            if !shifts.is_empty() {
                let frame = Frame::new(tree, shifts);
                Planner { view: self.view, scene: &scene, frame: &frame, plan: &mut plan }
                    .scene(path == self.path)?;
                frames.push((path, frame));
            }
        }
        plan.count_votes();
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
        self.outreach();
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
                        None if node.is_declared() || scene.sections()[at].properties().is_empty() => {
                            self.fix(scene, at, Fix::Remove)
                        }
                        None => {
                            self.remark(
                                scene,
                                scene.sections()[at].line(),
                                format!("the changes to `{}` were removed with it", node.path),
                            );
                            self.fix(scene, at, Fix::Remove);
                        }
                    }
                    continue;
                }
                Head::Connection(connection) => {
                    let binds =
                        scene.sections()[at].attributes().iter().filter(|entry| entry.key() == "binds");
                    if binds
                        .into_iter()
                        .any(|binds| matches!(self.wish(binds, &connection.to, false), Some(Some(_))))
                    {
                        self.remark(
                            scene,
                            scene.sections()[at].line(),
                            "a path that this connection passes may mean the node; check it".into(),
                        );
                    }
                    vec![("from", &connection.from), ("to", &connection.to)]
                }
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
            if let Some(Some(new)) =
                base.and_then(|base| self.wish(entry, &base, entry.key() == "bones" && is("Polygon2D")))
            {
                self.plan.rewrite((scene.path.clone(), at, entry.key().into()), entry.line(), new);
            }
        }
        root.inspect(|root| self.resources(scene, at, root, true));
    }

    /// Remarks on the paths that reach out of an instanced scene to the node. That scene may be used elsewhere too.
    fn outreach(&mut self) {
        let is_inner = |layer: &&crate::Layer| {
            !self.frame.shifts.iter().any(|(from, _)| node_path::is_within(from, &layer.mount))
        };
        for (path, layer) in
            self.frame.tree.iter().flat_map(|(path, placed)| {
                placed.layers.iter().filter(is_inner).map(move |layer| (path, layer))
            })
        {
            for entry in
                layer.section().properties().iter().filter(|entry| entry.text().starts_with("NodePath(\".."))
            {
                let is_last_word = self.frame.tree[path]
                    .get(entry.key())
                    .is_some_and(|(_, top)| top.scene.path == layer.scene.path);
                if is_last_word && matches!(self.wish(entry, path, false), Some(Some(_))) {
                    self.remark(
                        &layer.scene,
                        entry.line(),
                        format!(
                            "`{}` of `{path}` leads to the node's old place in {}",
                            entry.key(),
                            self.scene.path
                        ),
                    );
                }
            }
        }
    }

    /// What a property whose paths start at `base` must become. `None` if it has no path that matters from there.
    fn wish(&self, entry: &toolyard_tscn::Entry, base: &str, has_strings: bool) -> Option<Option<Rewritten>> {
        if !has_strings && !entry.text().contains("NodePath(") {
            return None;
        }
        let (mut value, mut is_changed, mut is_live, mut gone) = (entry.value(), false, false, None);
        value.visit(&mut |part| {
            let Some(old) =
                part.unwrapped("NodePath").or(part.as_str().filter(|_| has_strings)).map(Name::from)
            else {
                return;
            };
            is_live |= self.frame.is_live(base, &old);
            let new = match self.frame.fate(base, &old) {
                Fate::Same => return,
                Fate::To(new) => new,
                Fate::Gone => {
                    gone = Some(old);
                    Name::default()
                }
            };
            *part =
                if part.as_str().is_some() { new.as_str().into() } else { Value::wrapped("NodePath", &new) };
            is_changed = true;
        });
        (is_changed || is_live).then(|| is_changed.then_some(Rewritten { value, gone }))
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
            if self.plan.seen.insert((file.path.clone(), at, self.scene.path.clone(), base.into())) {
                self.resource(&file, at, base, is_ours);
            }
        }
    }

    fn resource(&mut self, file: &Arc<Scene>, at: usize, base: &str, is_ours: bool) {
        let is_blend =
            matches!(&file.heads()[at], Head::Internal { class, .. } if class.starts_with("AnimationNode"));
        // A key's value is not a path of the animation's own.
        for entry in
            file.sections()[at].properties().iter().filter(|entry| !is_match("tracks/#/keys", entry.key()))
        {
            let base = if entry.key() == "viewport_path" { "" } else { base };
            if let Some(wish) = self.wish(entry, base, is_blend && entry.key() == "filters") {
                let ballot = self.plan.votes.entry((file.path.clone(), at, entry.key().into()));
                let ballot =
                    ballot.or_insert(Ballot { line: entry.line(), wishes: Vec::new(), is_shared: !is_ours });
                ballot.wishes.extend(Some(wish).filter(|wish| !ballot.wishes.contains(wish)));
            }
        }
        self.resources(file, at, base, is_ours);
    }
}
