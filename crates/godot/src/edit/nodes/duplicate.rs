//! Copying a node, with all that is below it.

use super::*;

impl Editor<'_> {
    pub(in crate::edit) fn duplicate_node(&mut self, path: &str, name: Option<&str>) -> Result<()> {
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
}
