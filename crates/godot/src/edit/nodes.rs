//! Adding, removing, renaming, moving and copying nodes.

use toolyard_tscn::{Section, Value};

use super::{Editor, Holder, frame::Frame};
use crate::{
    Name, Result, View, error,
    node_path::{self, below, is_within, join, parent, shown},
    require,
    scene::{self, Head, Scene},
    value::Class,
};

/// Where a node's sections go among its siblings'.
struct Slot {
    at: usize,
    /// The `index` to write, where the order of sections is not enough.
    index: Option<usize>,
}

fn text(text: &str) -> Value {
    text.into()
}

fn unique_id() -> Value {
    Value::Int(fastrand::i32(1..).into())
}

fn set_index(section: &mut Section, index: Option<usize>) {
    match index {
        Some(index) => section.set_attribute("index", &text(&index.to_string())),
        None => section.remove_attribute("index"),
    }
}

/// Makes a node's header say that it is at `path`.
pub(super) fn set_path(section: &mut Section, path: &str) {
    section.set_attribute("name", &text(node_path::name(path)));
    section.set_attribute("parent", &text(shown(parent(path))));
}

fn check_name(name: &str) -> Result<()> {
    let is_fit = !name.is_empty()
        && !name.contains(|character: char| character.is_control() || ".:@/\"%".contains(character));
    require!(
        is_fit,
        InvalidInput,
        "{name:?} cannot name a node: Godot allows no empty name, and none of . : @ / \" %"
    );
    Ok(())
}

/// The position after the sections of the node at `path` and its descendants, or of its nearest ancestor that has any.
fn end_of(scene: &Scene, path: &str) -> usize {
    match scene.nodes().rfind(|(_, node)| is_within(&node.path, path)) {
        Some((last, _)) => last + 1,
        None if path.is_empty() => scene.document().place_for("node"),
        None => end_of(scene, parent(path)),
    }
}

impl Editor<'_> {
    /// The path that a new child of `parent` would have, if that is free.
    fn vacancy(&self, parent: &str, name: &str) -> Result<Name> {
        check_name(name)?;
        let path = join(parent, name);
        require!(
            self.view.node(&self.scene()?, &path)?.is_none(),
            InvalidInput,
            "there already is a node `{path}`"
        );
        self.require_unshadowed(&path).map(|()| path)
    }

    fn slot(&self, parent: &str, index: Option<usize>) -> Result<Slot> {
        let scene = self.scene()?;
        let last = Slot { at: end_of(&scene, parent), index: None };
        let Some(index) = index else { return Ok(last) };
        let tree = self.view.tree(&scene)?;
        let siblings: Vec<_> =
            View::children(&tree).get(parent).into_iter().flatten().map(|&at| tree[at].origin()).collect();
        let is_opaque = tree.get(parent).is_some_and(|placed| placed.class().is_none());
        require!(
            index <= siblings.len() || is_opaque,
            InvalidInput,
            "index {index} is past the end; the last possible is {}",
            siblings.len()
        );
        let is_by_order = !is_opaque
            && siblings
                .iter()
                .all(|layer| layer.scene.path == self.path && layer.section().attribute("index").is_none());
        Ok(if is_by_order {
            siblings.get(index).map_or(last, |next| Slot { at: next.at, index: None })
        } else {
            Slot { index: Some(index), ..last }
        })
    }

    /// Has the editor show the inside of each instance that `path` is in. Without that it drops the changes there.
    pub(super) fn make_editable(&mut self, path: &str) -> Result<()> {
        let (branch, scene) = (self.view.branch(&self.scene()?, Some(path))?, self.scene()?);
        let is_own = scene.node(path).is_some_and(|(_, node)| node.is_declared());
        let is_listed = |mount: &Name| {
            scene.heads().iter().any(|head| matches!(head, Head::Editable(listed) if listed == mount))
        };
        let inside = branch
            .get(path)
            .map(|placed| placed.origin().mount.clone())
            .filter(|_| !is_own)
            .unwrap_or_default();
        let is_instance =
            |placed: &crate::Placed| placed.layers.iter().any(|layer| layer.node().instance.is_some());
        let mounts = branch
            .iter()
            .filter(|(mount, placed)| !mount.is_empty() && is_within(&inside, mount) && is_instance(placed));
        let missing: Vec<_> =
            mounts.map(|(mount, _)| mount.clone()).filter(|mount| !is_listed(mount)).collect();
        drop((branch, scene));
        missing.iter().try_for_each(|mount| {
            self.scene_mut().map(|scene| _ = scene.add("editable", None, &[("path", text(mount))]))
        })
    }

    /// The position of a node's section. A node of another scene gets one if it has none.
    pub(super) fn section_of(&mut self, path: &str) -> Result<usize> {
        if let Some((at, _)) = self.scene()?.node(path) {
            return Ok(at);
        }
        self.make_editable(path)?;
        let scene = self.scene_mut()?;
        let first_below = scene.nodes().find(|(_, node)| is_within(&node.path, path)).map(|(at, _)| at);
        let at = scene.add("node", Some(first_below.unwrap_or_else(|| end_of(scene, path))), &[]);
        scene.edit(at, |section| set_path(section, path));
        Ok(at)
    }

    fn insert(
        &mut self,
        parent: &str,
        name: &str,
        index: Option<usize>,
        what: (&str, Value),
    ) -> Result<Name> {
        let path = self.vacancy(parent, name)?;
        self.make_editable(parent)?;
        let (slot, scene) = (self.slot(parent, index)?, self.scene_mut()?);
        let has_ids =
            scene.node("").is_some_and(|(root, _)| scene.sections()[root].attribute("unique_id").is_some());
        let attributes: Vec<_> =
            [what].into_iter().chain(has_ids.then(|| ("unique_id", unique_id()))).collect();
        let at = scene.add("node", Some(slot.at), &attributes);
        scene.edit(at, |section| {
            set_path(section, &path);
            set_index(section, slot.index);
        });
        Ok(path)
    }

    pub(super) fn add_root(&mut self, name: &str, class: &str) -> Result<()> {
        check_name(name)?;
        let (what, script) = if class.contains('.') {
            (("instance", self.packed_scene(class)?), None)
        } else {
            self.class(class, "Node").map(|(class, script)| (("type", text(&class)), script))?
        };
        let id = (self.view.version() >= (4, 6)).then(|| ("unique_id", unique_id()));
        let attributes: Vec<_> = [("name", text(name)), what].into_iter().chain(id).collect();
        self.scene_mut()?.add("node", None, &attributes);
        script.map_or(Ok(()), |script| self.set_script(&Holder::Node(Name::default()), Some(&script)))
    }

    pub(super) fn add_node(
        &mut self,
        parent: &str,
        name: &str,
        class: &str,
        index: Option<usize>,
    ) -> Result<Name> {
        let (class, script) = self.class(class, "Node")?;
        let path = self.insert(parent, name, index, ("type", text(&class)))?;
        script.map_or(Ok(()), |script| self.set_script(&Holder::Node(path.clone()), Some(&script)))?;
        Ok(path)
    }

    /// A reference to a scene that this one can instance.
    fn packed_scene(&mut self, given: &str) -> Result<Value> {
        let (path, mut seen) = (self.view.path(given)?, foldhash::HashSet::default());
        let mut inside = vec![path.clone()];
        while let Some(next) = inside.pop() {
            require!(
                next != self.path,
                InvalidInput,
                "{path} contains {}, so that would contain itself",
                self.path
            );
            let used: Option<Vec<_>> = self.view.find_scene(&next).map(|scene| {
                scene
                    .externals()
                    .filter(|(_, file)| file.class == "PackedScene")
                    .map(|(_, file)| self.view.external(&scene, file))
                    .collect()
            });
            inside
                .extend(used.unwrap_or_default().into_iter().filter(|file: &Name| seen.insert(file.clone())));
        }
        self.external(&path, &[Class::Engine("PackedScene".into())])
    }

    pub(super) fn instance_scene(
        &mut self,
        parent: &str,
        name: &str,
        scene: &str,
        index: Option<usize>,
    ) -> Result<Name> {
        let scene = self.packed_scene(scene)?;
        self.insert(parent, name, index, ("instance", scene))
    }

    pub(super) fn replace_instance(&mut self, path: &str, given: &str) -> Result<()> {
        let is_instance = self.scene()?.node(path).is_some_and(|(_, node)| node.instance.is_some());
        require!(is_instance, InvalidInput, "`{}` is not an instance that this scene makes", shown(path));
        let (old, new) =
            (self.view.tree(&self.scene()?)?.into_keys().collect::<Vec<_>>(), self.packed_scene(given)?);
        let inner =
            self.view.find_scene(&self.view.path(given)?).map(|inner| self.view.tree(&inner)).transpose()?;
        let is_own =
            |scene: &Scene, other: &str| scene.node(other).is_some_and(|(_, node)| node.is_declared());
        let is_kept = |scene: &Scene, other: &str| {
            is_own(scene, other)
                || inner.as_ref().zip(below(other, path)).is_none_or(|(inner, rest)| inner.contains_key(rest))
        };
        let scene = self.scene()?;
        let is_under_own = |other: &str| {
            scene.nodes().any(|(_, node)| {
                node.is_declared() && node.path.len() > path.len() && is_within(other, &node.path)
            })
        };
        let lost: Vec<_> = old
            .iter()
            .filter(|other| !is_kept(&scene, other) && is_kept(&scene, parent(other)) && !is_under_own(other))
            .collect();
        if let Some((_, node)) = scene
            .nodes()
            .find(|(_, node)| node.is_declared() && lost.iter().any(|lost| is_within(&node.path, lost)))
        {
            return Err(error!(
                InvalidInput,
                "`{}` is below a node that {given} does not have; move or remove it first", node.path
            ));
        }
        let clash = scene.nodes().find(|(_, node)| {
            node.is_declared()
                && node.path != path
                && !is_under_own(parent(&node.path))
                && inner
                    .as_ref()
                    .zip(below(&node.path, path))
                    .is_some_and(|(inner, rest)| inner.contains_key(rest))
        });
        require!(
            clash.is_none(),
            InvalidInput,
            "{given} has a node where this scene adds `{}`",
            clash.map_or("", |(_, node)| &node.path)
        );
        drop(scene);
        lost.into_iter().try_for_each(|lost| self.relocate(lost, None))?;
        let at = self.section_of(path)?;
        self.scene_mut()?.edit(at, |section| section.set_attribute("instance", &new));
        let scene = self.scene()?;
        let changed: Vec<_> = scene
            .nodes()
            .filter(|(_, node)| node.path == path || (is_within(&node.path, path) && !node.is_declared()))
            .map(|(_, node)| node.path.clone())
            .collect();
        drop(scene);
        changed.into_iter().try_for_each(|path| self.drop_undeclared(&Holder::Node(path)))?;
        self.drop_silent_connections(path)
    }

    /// Keeps the `index` of a node's later siblings right when it goes, by -1, or gains a twin, by 1.
    fn shift_indices(&mut self, path: &str, by: isize) -> Result<()> {
        let index = |scene: &Scene, at: usize| {
            scene::attribute(&scene.sections()[at], "index")?.parse::<usize>().ok()
        };
        let scene = self.scene_mut()?;
        let Some((own, gap)) = scene.node(path).and_then(|(at, _)| Some((at, index(scene, at)?))) else {
            return Ok(());
        };
        let later = scene.nodes().filter(|(at, node)| *at > own && parent(&node.path) == parent(path));
        for (at, old) in later
            .filter_map(|(at, _)| Some((at, index(scene, at).filter(|&old| old > gap)?)))
            .collect::<Vec<_>>()
        {
            scene.edit(at, |section| set_index(section, Some(old.saturating_add_signed(by))));
        }
        Ok(())
    }

    pub(super) fn remove_node(&mut self, path: &str) -> Result<()> {
        self.shift_indices(path, -1)?;
        self.relocate(path, None)
    }

    pub(super) fn rename_node(&mut self, path: &str, name: &str) -> Result<()> {
        check_name(name)?;
        if path.is_empty() {
            let old = self.scene()?.node("").map(|(_, root)| root.name.clone()).unwrap_or_default();
            let at = self.section_of("")?;
            self.scene_mut()?.edit(at, |section| section.set_attribute("name", &text(name)));
            self.view.remark_on_mentions(&old, &[]);
            return Ok(());
        }
        let path = self.own_node(path)?;
        if node_path::name(&path) == name {
            return Ok(());
        }
        let renamed = self.vacancy(parent(&path), name)?;
        self.relocate(&path, Some(&renamed))?;
        self.require_unique(&renamed)
    }

    pub(super) fn move_node(&mut self, path: &str, to: Option<Name>, index: Option<usize>) -> Result<()> {
        let to = to.unwrap_or_else(|| parent(path).into());
        require!(!is_within(&to, path), InvalidInput, "`{path}` cannot go below itself");
        let moved = join(&to, node_path::name(path));
        self.shift_indices(path, -1)?;
        if moved != path {
            self.vacancy(&to, node_path::name(path))?;
            self.make_editable(&to)?;
            self.relocate(path, Some(&moved))?;
        }
        let scene = self.scene_mut()?;
        let positions: Vec<_> =
            scene.nodes().rev().filter(|(_, node)| is_within(&node.path, &moved)).map(|(at, _)| at).collect();
        let sections: Vec<_> = positions.into_iter().filter_map(|at| scene.take(at)).collect();
        let (slot, scene) = (self.slot(&to, index)?, self.scene_mut()?);
        sections
            .into_iter()
            .rev()
            .enumerate()
            .for_each(|(count, section)| scene.put(slot.at + count, section));
        scene.edit(slot.at, |section| {
            set_index(section, slot.index);
            if moved != path {
                section.remove_attribute("parent_id_path");
            }
        });
        Ok(())
    }

    pub(super) fn duplicate_node(&mut self, path: &str, name: Option<&str>) -> Result<()> {
        let stem = node_path::name(path).trim_end_matches(|character: char| character.is_ascii_digit());
        let numbered =
            || (2..10_000).find_map(|number| self.vacancy(parent(path), &format!("{stem}{number}")).ok());
        let copy = match name {
            Some(name) => self.vacancy(parent(path), name)?,
            None => numbered().ok_or_else(|| error!(InvalidInput, "give the copy a name"))?,
        };
        self.shift_indices(path, 1)?;
        let frame = Frame::new(self.view.tree(&self.scene()?)?, Vec::new());
        let (scene, mut unnamed) = (self.scene()?, Vec::new());
        let moved = |old: &str| below(old, path).map(|rest| text(&join(&copy, rest)));
        let mut copies = Vec::new();
        for (head, section) in scene.heads().iter().zip(scene.sections()) {
            let changes: Vec<_> = match head {
                Head::Node(node) if is_within(&node.path, path) => Vec::new(),
                Head::Connection(found) if is_within(&found.from, path) => {
                    vec![("from", moved(&found.from)), ("to", moved(&found.to))]
                }
                Head::Editable(instance) if is_within(instance, path) => vec![("path", moved(instance))],
                _ => continue,
            };
            let mut section = section.clone();
            changes
                .iter()
                .filter_map(|(key, value)| Some((key, value.as_ref()?)))
                .for_each(|(key, value)| section.set_attribute(key, value));
            if let Head::Node(node) = head {
                set_path(&mut section, &join(&copy, below(&node.path, path).unwrap_or_default()));
                // Two nodes cannot answer to one `%Name`.
                unnamed.extend(section.remove("unique_name_in_owner").then(|| node.name.clone()));
                let by_name = section.properties().iter().filter_map(|entry| {
                    Some((
                        Name::from(entry.key()),
                        entry
                            .value()
                            .unwrapped("NodePath")
                            .filter(|steps| steps.contains('%'))
                            .and_then(|steps| frame.find(&node.path, steps))?,
                    ))
                });
                for (key, target) in by_name.filter(|(_, target)| is_within(target, path)).collect::<Vec<_>>()
                {
                    section.set(&key, &Value::wrapped("NodePath", &node_path::relative(&node.path, &target)));
                }
                if node.is_declared() && section.attribute("unique_id").is_some() {
                    section.set_attribute("unique_id", &unique_id());
                }
            }
            ["parent_id_path", "from_uid_path", "to_uid_path"]
                .into_iter()
                .for_each(|key| section.remove_attribute(key));
            copies.push(section);
        }
        drop((frame, scene));
        unnamed.iter().for_each(|name| {
            self.remark(format!("`%{name}` still means the original, also in the copy's scripts"))
        });
        let scene = self.scene_mut()?;
        let start = end_of(scene, path);
        for (count, section) in copies.into_iter().enumerate() {
            let at = if section.tag() == "node" {
                start + count
            } else {
                scene.document().place_for(section.tag())
            };
            scene.put(at, section);
        }
        let next = scene::attribute(&scene.sections()[start], "index")
            .and_then(|index| index.parse::<usize>().ok())
            .map(|index| index + 1);
        scene.edit(start, |section| set_index(section, next));
        Ok(())
    }

    pub(super) fn set_group(&mut self, path: &str, group: &str, is_in: bool) -> Result<()> {
        require!(!group.is_empty(), InvalidInput, "a group needs a name");
        let placed = self.view.node(&self.scene()?, path)?.unwrap_or_default();
        let from = placed
            .layers
            .iter()
            .find(|layer| layer.node().groups.iter().any(|own| own == group))
            .map(|layer| layer.scene.path.clone());
        match &from {
            Some(_) if is_in => return Ok(()),
            Some(from) => require!(
                *from == self.path,
                InvalidInput,
                "`{}` is in group `{group}` through {from}; change it there",
                shown(path)
            ),
            None => require!(
                is_in,
                InvalidInput,
                "`{}` is not in group `{group}`{}",
                shown(path),
                crate::nearest(group, placed.groups())
            ),
        }
        drop(placed);
        let at = self.section_of(path)?;
        self.scene_mut()?.edit(at, |section| {
            let groups =
                section.attribute("groups").map(|groups| groups.items().to_vec()).unwrap_or_default();
            let mut groups: Vec<_> = groups.into_iter().filter(|own| own.as_str() != Some(group)).collect();
            if is_in {
                groups.insert(groups.partition_point(|own| own.as_str() < Some(group)), text(group));
            }
            if groups.is_empty() {
                section.remove_attribute("groups")
            } else {
                section.set_attribute("groups", &Value::Array(groups))
            }
        });
        Ok(())
    }
}
