//! Keeping every scene right when a node is renamed, moved or removed.

mod planner;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use toolyard_tscn::{Section, Value};

use self::planner::Planner;
use super::{
    Editor,
    frame::{Fate, Frame},
    nodes::set_path,
    properties::mark_node_path,
};
use crate::{
    Link, Name, Remark, Result, View,
    classes::is_match,
    draft::{Draft, Drafted},
    node_path::{self, Shift, join, shown},
    require,
    scene::{Head, Scene},
};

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

impl View {
    /// The scenes among `files`, and those that use any of them by links that `follows` takes, directly or not.
    pub(super) fn scenes_using(&self, files: &[Name], follows: fn(Link) -> bool) -> BTreeSet<Name> {
        let (index, mut found, mut newest) = (self.index(), BTreeSet::new(), files.to_vec());
        while !newest.is_empty() {
            let start: Vec<_> = newest.iter().filter_map(|path| index.position(path)).collect();
            let users = index.graph().dependents(&start, follows).into_iter();
            found.extend(users.map(|edge| index.files[edge.from].path.clone()).chain(newest));
            // The index does not know what a scene that is being edited has come to use.
            let uses_one = |scene: &Scene| {
                scene.externals().any(|(_, used)| found.contains(&self.external(scene, used)))
            };
            let joins = |(path, draft): &(&Name, &Draft)| {
                !found.contains(*path) && matches!(&draft.after, Drafted::Scene(scene) if uses_one(scene))
            };
            newest = self.drafts.iter().filter(joins).map(|(path, _)| path.clone()).collect();
        }
        found.retain(|path| crate::Kind::of(path) == crate::Kind::Scene);
        found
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

    /// Sends nodes, of which none is below another, elsewhere or away. Their sections stay where they are among the others.
    pub(super) fn relocate(&mut self, moving: &[Shift]) -> Result<()> {
        let (mut plan, mut frames) = (Plan::default(), Vec::new());
        for path in
            self.view.scenes_using(std::slice::from_ref(&self.path), |link| link == Link::SceneInstance)
        {
            let Some(scene) = self.view.find_scene(&path) else { continue };
            let tree = self.view.tree(&scene)?;
            let shifts: Vec<_> = mounts(&tree, &self.path)
                .flat_map(|mount| {
                    moving.iter().map(|(from, to)| (join(mount, from), to.as_ref().map(|to| join(mount, to))))
                })
                .collect();
            if !shifts.is_empty() {
                let frame = Frame::new(tree, shifts);
                Planner { view: self.view, scene: &scene, frame: &frame, plan: &mut plan }
                    .scene(path == self.path)?;
                frames.push((path, frame));
            }
        }
        plan.count_votes();
        let names = moving.iter().map(|(from, _)| node_path::name(from)).collect();
        let literals = self.view.plan_literals(&frames, &names, &mut plan.remarks)?;
        drop(frames);
        plan.fixes.sort_by_key(|(_, at, _)| std::cmp::Reverse(*at));
        for (path, at, fix) in plan.fixes {
            self.view.expect_as_seen(&path)?;
            match fix {
                Fix::Remove => self.view.scene_mut(&path)?.remove(at),
                fix => self.view.scene_mut(&path)?.edit(at, |section| fix.apply(section)),
            }
        }
        self.view.remarks.append(&mut plan.remarks);
        self.shifts.extend_from_slice(moving);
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
