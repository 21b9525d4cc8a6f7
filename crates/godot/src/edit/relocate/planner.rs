//! Finding what a move of nodes means for one scene and the resources that it holds.

use super::*;

/// Classes whose resources hold paths that start at another node, with the property that names it.
const ROOTED: [(&str, &str); 2] = [("AnimationMixer", "root_node"), ("MultiplayerSynchronizer", "root_path")];

/// The work on one scene.
pub(super) struct Planner<'p> {
    pub(super) view: &'p View,
    pub(super) scene: &'p Arc<Scene>,
    pub(super) frame: &'p Frame,
    pub(super) plan: &'p mut Plan,
}

impl Planner<'_> {
    pub(super) fn scene(&mut self, is_edited: bool) -> Result<()> {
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
            !self.frame.shifts.keys().any(|from| node_path::is_within(from, &layer.mount))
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
        let mut due = self.held(file, at, is_ours);
        while let Some((at, is_ours, file)) = due.pop() {
            if self.plan.seen.insert((file.path.clone(), at, self.scene.path.clone(), base.into())) {
                self.resource(&file, at, base, is_ours);
                due.extend(self.held(&file, at, is_ours));
            }
        }
    }

    /// The resources that a section names, the last first, each with whether this scene alone uses it.
    fn held(&self, file: &Arc<Scene>, at: usize, is_ours: bool) -> Vec<(usize, bool, Arc<Scene>)> {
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
        held.reverse();
        held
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
    }
}
