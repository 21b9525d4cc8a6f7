//! What a tool works with: a transaction, and the page, selection and viewport that go with its document.

use kurbo::Point;
use serde_json::json;
use toolyard_fig::{Kind, Node, NodeId, Scene};
use toolyard_fig_render::Images;
use toolyard_mcp::{Answer, Failure, model::ContentBlock};

use crate::{
    Json, Options, Outcome,
    exports::Export,
    require,
    store::{Held, Store},
};

/// What an editor's window would show. It is not saved.
#[derive(Clone)]
pub(crate) struct View {
    pub(crate) page: Option<NodeId>,
    pub(crate) selection: Vec<NodeId>,
    pub(crate) center: Point,
    pub(crate) zoom: f64,
}

impl Default for View {
    fn default() -> Self {
        Self { page: None, selection: Vec::new(), center: Point::ORIGIN, zoom: 1.0 }
    }
}

impl View {
    /// The page that was turned to, or else the first.
    pub(crate) fn page(&self, scene: &Scene<'_>) -> Outcome<Node> {
        let first = || {
            scene
                .pages()?
                .first()
                .copied()
                .ok_or_else(|| Failure::new("the document has no page; add one with create_page"))
        };
        self.page.as_ref().and_then(|id| scene.find(id).ok()).map_or_else(first, Ok)
    }
}

pub(crate) struct Editor<'d> {
    pub(crate) scene: Scene<'d>,
    pub(crate) view: View,
    pub(crate) options: &'d Options,
    pub(crate) store: &'d Store,
    pub(crate) images: &'d Images,
    /// Pictures and files that follow the answer's text.
    pub(crate) attachments: Vec<ContentBlock>,
    pub(crate) exports: Vec<Export>,
    /// Its edits are only for show, and are not kept.
    pub(crate) is_trial: bool,
}

impl Editor<'_> {
    /// Runs `work`, and keeps what it did only if it succeeds.
    pub(crate) fn transact(
        store: &Store,
        held: &mut Held,
        work: impl FnOnce(&mut Editor<'_>) -> Outcome,
    ) -> Outcome<Answer> {
        let mut editor = Editor {
            scene: held.document.scene(&store.fonts),
            view: held.view.clone(),
            options: &store.options,
            store,
            images: &held.images,
            attachments: Vec::new(),
            exports: Vec::new(),
            is_trial: false,
        };
        let mut answer = work(&mut editor)?;
        let (text, most) = (answer.to_string(), store.options.max_bytes);
        require!(
            text.len() <= most,
            "the answer would be {} bytes, and {most} is the most; nothing was changed, so ask for less",
            text.len()
        );
        editor.scene.settle()?;
        editor.exports.iter().try_for_each(|export| export.write(store))?;
        let missing = if editor.is_trial { Default::default() } else { editor.scene.commit()? };
        held.view = editor.view;
        let substituted = (!missing.is_empty())
            .then(|| ("substitutedFonts".into(), json!({"missing": missing, "used": "Inter"})));
        let notes: Vec<_> = substituted
            .into_iter()
            .chain(held.trouble.lock().as_deref().map(|trouble| ("warning".into(), trouble.into())))
            .collect();
        let text = match answer.as_object_mut().filter(|_| !notes.is_empty()) {
            Some(fields) => {
                fields.extend(notes);
                answer.to_string()
            }
            None => text,
        };
        Ok(editor.attachments.into_iter().fold(Answer::text(text), Answer::and))
    }

    /// The node with this id, in any of the forms in which people come by one.
    pub(crate) fn node(&self, id: &str) -> Outcome<Node> {
        let link = url::Url::parse(id).ok().filter(url::Url::has_host);
        let linked = link.as_ref().map(|link| {
            link.query_pairs()
                .find(|(name, _)| name == "node-id")
                .ok_or_else(|| Failure::new("the link has no node-id"))
        });
        let linked = linked.transpose()?.map(|(_, id)| id);
        Ok(self.scene.find(
            &linked
                .as_deref()
                .unwrap_or(id)
                .trim_start_matches("VariableID:")
                .trim_start_matches("VariableCollectionId:")
                .parse()?,
        )?)
    }

    /// Like [`Editor::node`], for something that stands on a page.
    pub(crate) fn layer(&self, id: &str) -> Outcome<Node> {
        let node = self.node(id)?;
        self.scene.expect(node, "a layer", Kind::is_layer)?;
        Ok(node)
    }

    pub(crate) fn layers(&self, ids: &[String]) -> Outcome<Vec<Node>> {
        ids.iter().map(|id| self.layer(id)).collect()
    }

    pub(crate) fn id(&self, node: Node) -> String {
        self.scene.id(node).to_string()
    }

    /// The current page.
    pub(crate) fn page(&self) -> Outcome<Node> {
        self.view.page(&self.scene)
    }

    /// The page with this name or id, or else the current one.
    pub(crate) fn page_named(&self, page: Option<&str>) -> Outcome<Node> {
        let Some(page) = page else { return self.page() };
        let pages = self.scene.pages()?;
        let named: Vec<_> = pages.iter().copied().filter(|&other| self.scene.name(other) == page).collect();
        require!(
            named.len() < 2,
            "{} pages are named \"{page:.80}\"; give an id from list_pages",
            named.len()
        );
        let found = named.first().copied().or(self.node(page).ok().filter(|node| pages.contains(node)));
        found.ok_or_else(|| Failure::new(format!("Page \"{page:.80}\" not found; see list_pages")))
    }

    pub(crate) fn turn_to(&mut self, page: Node) -> Outcome<()> {
        self.scene.expect(page, "a page", |kind| kind == Kind::Page)?;
        if self.page().ok() != Some(page) {
            (self.view.page, self.view.selection) = (Some(self.scene.id(page)), Vec::new());
        }
        Ok(())
    }

    /// The node with this id, or else the current page.
    pub(crate) fn node_or_page(&self, id: Option<&str>) -> Outcome<Node> {
        id.map_or_else(|| self.page(), |id| self.node(id))
    }

    /// The selected nodes that still exist.
    pub(crate) fn selection(&self) -> Vec<Node> {
        self.view.selection.iter().filter_map(|id| self.scene.find(id).ok()).collect()
    }

    /// Its name, cut if it is so long that it would crowd out an answer.
    pub(crate) fn name(&self, node: Node) -> String {
        let name = self.scene.name(node);
        let kept = &name[..name.floor_char_boundary(self.room() / 16)];
        if kept.len() < name.len() { format!("{kept}…") } else { kept.into() }
    }

    /// Its id, name and type.
    pub(crate) fn brief(&self, node: Node) -> Json {
        let kind = self.scene.kind(node);
        let stored = (kind == Kind::Other).then(|| self.scene.get(node)["type"].text().to_owned());
        json!({"id": self.id(node), "name": self.name(node), "type": stored.as_deref().unwrap_or(kind.name())})
    }

    /// The box around these nodes on their page.
    pub(crate) fn bounds(&self, nodes: &[Node]) -> kurbo::Rect {
        nodes.iter().map(|&node| self.scene.bounds(node)).reduce(|a, b| a.union(b)).unwrap_or_default()
    }

    /// Centres the viewport on these nodes, at the zoom that fits them in a window of 1920 by 1080.
    pub(crate) fn zoom_to(&mut self, nodes: &[Node]) {
        let bounds = self.bounds(nodes);
        (self.view.center, self.view.zoom) =
            (bounds.center(), (1920.0 / bounds.width()).min(1080.0 / bounds.height()).clamp(0.01, 256.0));
    }
}
