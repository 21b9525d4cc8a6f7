//! Putting other scenes in this one.

use super::*;

impl Editor<'_> {
    /// A reference to a scene that this one can instance.
    pub(super) fn packed_scene(&mut self, given: &str) -> Result<Value> {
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

    pub(in crate::edit) fn instance_scene(
        &mut self,
        parent: &str,
        name: &str,
        scene: &str,
        index: Option<usize>,
    ) -> Result<Name> {
        let scene = self.packed_scene(scene)?;
        self.insert(parent, name, index, ("instance", scene))
    }

    pub(in crate::edit) fn replace_instance(&mut self, path: &str, given: &str) -> Result<()> {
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
        lost.into_iter().try_for_each(|lost| self.relocate(&[(lost.clone(), None)]))?;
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
        self.drop_silent_connections(|from| is_within(from, path))
    }
}
