//! Finding layers by selector, and components by name.

use toolyard_fig::{Node, Record};

use super::prelude::*;
use crate::xpath::Selector;

operations! {
    Read: [query_nodes, get_components],
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Source {
    All,
    Document,
    Libraries,
}

impl Editor<'_> {
    fn component_property(&self, definition: &Record) -> Option<Json> {
        let (old, new) = (&definition["initialValue"], &definition["varValue"]["value"]);
        let either =
            |field: &str, newer: &str| if old[field].is_absent() { &new[newer] } else { &old[field] };
        let (kind, default) = match definition["type"].text() {
            _ if definition["name"].text().is_empty() => return None,
            "BOOL" => ("BOOLEAN", json!(either("boolValue", "boolValue").is_true())),
            "TEXT" => {
                ("TEXT", json!(format!("{:.200}", either("textValue", "textDataValue")["characters"].text())))
            }
            "INSTANCE_SWAP" => (
                "INSTANCE_SWAP",
                json!(
                    old["guidValue"].guid().or(new["symbolIdValue"]["guid"].guid()).map(|id| id.to_string())
                ),
            ),
            _ => return None,
        };
        Some(json!({"type": kind, "default": default}))
    }

    fn component(&self, node: Node) -> Outcome {
        let (scene, mut shown) = (&self.scene, self.brief(node));
        let record = scene.get(node);
        shown["page"] = scene
            .page_of(node)
            .filter(|&page| !scene.get(page)["internalOnly"].is_true())
            .map(|page| self.name(page))
            .into();
        if !record["description"].text().is_empty() {
            shown["description"] = format!("{:.500}", record["description"].text()).into();
        }
        let mut properties = json!({});
        for definition in record["componentPropDefs"].records().filter(|own| !own["isDeleted"].is_true()) {
            if let Some(property) = self.component_property(definition) {
                properties[definition["name"].text()] = property;
            }
        }
        if scene.kind(node) == Kind::ComponentSet {
            let mut variants = Vec::new();
            for variant in
                scene.children(node)?.into_iter().filter(|&child| scene.kind(child) == Kind::Component)
            {
                let values = scene.variant_values(variant);
                for (name, value) in &values {
                    let property = &mut properties[name];
                    if property["type"] != "VARIANT" {
                        *property = json!({"type": "VARIANT", "options": []});
                    }
                    if let Some(options) = property["options"]
                        .as_array_mut()
                        .filter(|options| options.iter().all(|known| known != value))
                    {
                        options.push(json!(value));
                    }
                }
                variants
                    .push(json!({"id": self.id(variant), "values": values.into_iter().collect::<Json>()}));
            }
            shown["variantCount"] = variants.len().into();
            shown["variants"] = variants.into_iter().take(100).collect();
        }
        if properties != json!({}) {
            shown["properties"] = properties;
        }
        Ok(shown)
    }
}

/// Finds nodes by XPath. Elements are types, and attributes are name, text, id and any property of get_node.
/// Examples: `//FRAME[@width < 300]/TEXT`, `//*[contains(@text, 'Buy')]/..`, `//INSTANCE[count(.//TEXT) > 1]`
#[derive(Deserialize, JsonSchema)]
struct QueryNodes {
    selector: String,
    /// Its name or id. Default: the current page
    page: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
}

fn query_nodes(editor: &mut Editor<'_>, QueryNodes { selector, page, limit, offset }: QueryNodes) -> Outcome {
    let nodes = Selector::parse(&selector)?.select(editor, editor.page_named(page.as_deref())?)?;
    Ok(editor.paged_to(
        json!({"count": nodes.len()}),
        "nodes",
        &nodes,
        offset,
        limit.unwrap_or(1000),
        |&node| editor.brief(node),
    ))
}

/// The components on all pages, and those copied from libraries. A set is one entry, with its variants as properties.
#[derive(Deserialize, JsonSchema)]
struct GetComponents {
    /// A part of the name
    name: Option<String>,
    source: Option<Source>,
    /// Default: 50
    limit: Option<usize>,
    offset: Option<usize>,
}

fn get_components(
    editor: &mut Editor<'_>,
    GetComponents { name, source, limit, offset }: GetComponents,
) -> Outcome {
    let (scene, name) = (&editor.scene, name.unwrap_or_default().to_lowercase());
    let is_component = |node| matches!(scene.kind(node), Kind::Component | Kind::ComponentSet);
    let mut nodes = Vec::new();
    if source != Some(Source::Libraries) {
        nodes = scene
            .descendants(scene.root(), |node| !is_component(node) && scene.kind(node) != Kind::Instance)?;
    }
    if source != Some(Source::Document) {
        nodes.extend([Kind::ComponentSet, Kind::Component].into_iter().flat_map(|kind| scene.all_of(kind)));
    }
    nodes.retain(|&node| is_component(node) && scene.name(node).to_lowercase().contains(&name));
    let show = |&node: &Node| editor.component(node).unwrap_or_else(|_| editor.brief(node));
    Ok(editor.paged_to(
        json!({"count": nodes.len()}),
        "components",
        &nodes,
        offset,
        limit.unwrap_or(50),
        show,
    ))
}
