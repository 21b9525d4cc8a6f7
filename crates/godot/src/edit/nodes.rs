//! Adding, removing, renaming and moving nodes.

mod duplicate;
mod instances;

use toolyard_tscn::{Section, Value};

use super::{Editor, Holder, frame::Frame};
use crate::{
    Name, Result, View, error,
    node_path::{self, Shift, below, is_within, join, parent, shown},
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

    /// Removes and renames nodes, of which none is below another.
    pub(super) fn shift(&mut self, shifts: &[Shift]) -> Result<()> {
        shifts
            .iter()
            .filter(|(_, to)| to.is_none())
            .try_for_each(|(path, _)| self.shift_indices(path, -1))?;
        self.relocate(shifts)?;
        shifts.iter().flat_map(|(_, to)| to).try_for_each(|renamed| self.require_unique(renamed))
    }

    /// What giving a node other than the root this name comes to; `None` if it has the name.
    pub(super) fn renaming(&self, path: &str, name: &str) -> Result<Option<Shift>> {
        let path = self.own_node(path)?;
        let renamed =
            (node_path::name(&path) != name).then(|| self.vacancy(parent(&path), name)).transpose()?;
        Ok(renamed.map(|renamed| (path, Some(renamed))))
    }

    pub(super) fn rename_node(&mut self, path: &str, name: &str) -> Result<()> {
        check_name(name)?;
        if path.is_empty() {
            let old = self.scene()?.node("").map(|(_, root)| root.name.clone()).unwrap_or_default();
            let at = self.section_of("")?;
            self.scene_mut()?.edit(at, |section| section.set_attribute("name", &text(name)));
            self.view.remark_on_mentions(&old);
            return Ok(());
        }
        self.renaming(path, name)?.map_or(Ok(()), |shift| self.shift(&[shift]))
    }

    pub(super) fn move_node(&mut self, path: &str, to: Option<Name>, index: Option<usize>) -> Result<()> {
        let to = to.unwrap_or_else(|| parent(path).into());
        require!(!is_within(&to, path), InvalidInput, "`{path}` cannot go below itself");
        let moved = join(&to, node_path::name(path));
        self.shift_indices(path, -1)?;
        if moved != path {
            self.vacancy(&to, node_path::name(path))?;
            self.make_editable(&to)?;
            self.relocate(&[(path.into(), Some(moved.clone()))])?;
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
