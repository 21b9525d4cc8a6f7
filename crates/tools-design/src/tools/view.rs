//! The current page, the selection and the viewport.

use super::prelude::*;
use crate::values;

operations! {
    Read: [list_pages, get_current_page, switch_page, select_nodes, viewport_get, viewport_set, viewport_zoom_to_fit],
}

impl Editor<'_> {
    /// `answer`, with the pages.
    pub(crate) fn with_pages(&self, answer: Json, offset: Option<usize>) -> Outcome {
        let show = |&page: &_| json!({"id": self.id(page), "name": self.name(page)});
        Ok(self.paged(answer, "pages", &self.scene.pages()?, offset, show))
    }

    fn viewport(&self) -> Json {
        json!({"center": values::point(self.view.center), "zoom": values::number(self.view.zoom)})
    }
}

/// The document's pages, and the name of the current one.
#[derive(Deserialize, JsonSchema)]
struct ListPages {
    /// Pages to skip
    offset: Option<usize>,
}

fn list_pages(editor: &mut Editor<'_>, ListPages { offset }: ListPages) -> Outcome {
    editor.with_pages(json!({"current": editor.name(editor.page()?)}), offset)
}

/// Makes a page the current one, on which tools search and create.
#[derive(Deserialize, JsonSchema)]
struct SwitchPage {
    /// Its name or id
    page: String,
}

fn switch_page(editor: &mut Editor<'_>, SwitchPage { page }: SwitchPage) -> Outcome {
    let found = editor.page_named(Some(&page))?;
    editor.turn_to(found)?;
    Ok(json!({"page": editor.name(found), "id": editor.id(found)}))
}

/// Selects nodes, in place of those selected before.
#[derive(Deserialize, JsonSchema)]
struct SelectNodes {
    ids: Vec<String>,
}

fn select_nodes(editor: &mut Editor<'_>, SelectNodes { ids }: SelectNodes) -> Outcome {
    editor.view.selection = editor.layers(&ids)?.into_iter().map(|node| editor.scene.id(node)).collect();
    Ok(editor.done_to(json!({}), "selected", &editor.view.selection, |id| id.to_string().into()))
}

/// The viewport's centre and zoom.
#[derive(Deserialize, JsonSchema)]
struct ViewportGet {}

fn viewport_get(editor: &mut Editor<'_>, ViewportGet {}: ViewportGet) -> Outcome {
    Ok(editor.viewport())
}

/// Sets the viewport's centre and zoom.
#[derive(Deserialize, JsonSchema)]
struct ViewportSet {
    x: f64,
    y: f64,
    #[schemars(range(min = 0.01, max = 1e6))]
    zoom: f64,
}

fn viewport_set(editor: &mut Editor<'_>, ViewportSet { x, y, zoom }: ViewportSet) -> Outcome {
    (editor.view.center, editor.view.zoom) = (values::read_point(&json!({"x": x, "y": y}))?, zoom);
    Ok(json!({"x": values::number(x), "y": values::number(y), "zoom": values::number(zoom)}))
}

/// Fits the viewport around nodes.
#[derive(Deserialize, JsonSchema)]
struct ViewportZoomToFit {
    #[schemars(length(min = 1))]
    ids: Vec<String>,
}

fn viewport_zoom_to_fit(editor: &mut Editor<'_>, ViewportZoomToFit { ids }: ViewportZoomToFit) -> Outcome {
    let nodes = editor.layers(&ids)?;
    editor.zoom_to(&nodes);
    Ok(
        json!({"center": values::point(editor.view.center), "bounds": values::rectangle(editor.bounds(&nodes))}),
    )
}

/// The current page's id and name.
#[derive(Deserialize, JsonSchema)]
struct GetCurrentPage {}

fn get_current_page(editor: &mut Editor<'_>, GetCurrentPage {}: GetCurrentPage) -> Outcome {
    let page = editor.page()?;
    Ok(json!({"id": editor.id(page), "name": editor.name(page)}))
}
