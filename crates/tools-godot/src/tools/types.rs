//! The class reference: the engine's classes, and the project's own.

use toolyard_godot::{Object, classes::named, nearest};

use super::prelude::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Page>("editor.types.search", EDITOR, search),
        Declared::read::<_, Page>("editor.types.get", EDITOR, get),
    ]
}

fn object(view: &View, name: &str) -> Option<Object> {
    if view.classes().is(name, "Object") {
        Some(Object::of(name))
    } else {
        view.script_class(name).map(|path| view.scripted(&path))
    }
}

/// The names of its class and of all that this extends.
fn lineage<'o>(view: &'o View, object: &'o Object) -> impl Iterator<Item = &'o str> {
    object
        .scripts
        .iter()
        .filter_map(|source| source.script.class_name.as_deref())
        .chain(view.classes().lineage(&object.class))
}

/// Like [`object`], with an error that names the nearest class.
pub(super) fn known(view: &View, name: &str) -> Result<Object> {
    let names = view.classes().names().chain(view.index().classes().keys().map(Name::as_str));
    object(view, name).ok_or_else(|| error!(NotFound, "there is no class `{name}`{}", nearest(name, names)))
}

fn is_instantiable(view: &View, object: &Object) -> bool {
    view.classes().get(&object.class).is_some_and(|class| class.instantiable)
        && object.scripts.first().is_none_or(|source| !source.script.is_abstract)
}

fn outline(view: &View, name: &str, object: &Object) -> Json {
    let (script, parent) = (object.scripts.first().map(|source| &source.path), lineage(view, object).nth(1));
    json!({"name": name, "kind": if script.is_some() { "script" } else { "engine" }, "parent": parent, "instantiable": is_instantiable(view, object), "script": script})
}

/// Find engine and script classes by a part of their name.
#[derive(Deserialize, JsonSchema)]
struct Search {
    #[serde(default)]
    query: String,
    /// Only those that extend this
    base: Option<String>,
    #[serde(default)]
    instantiable: bool,
}

fn search(cx: &mut Context, Search { query, base, instantiable }: Search) -> Result<Json> {
    base.as_ref().map(|base| known(&cx.view, base)).transpose()?;
    let (view, query) = (&cx.view, query.to_lowercase());
    let names = view
        .classes()
        .names()
        .chain(view.index().classes().keys().map(Name::as_str))
        .filter(|name| name.to_lowercase().contains(&query));
    let is_wanted = |object: &Object| {
        base.as_ref().is_none_or(|base| lineage(view, object).any(|other| other == base))
            && (!instantiable || is_instantiable(view, object))
    };
    let mut found: Vec<_> =
        names.filter_map(|name| Some((name, object(view, name).filter(is_wanted)?))).collect();
    found.sort_by_cached_key(|(name, _)| (!name.to_lowercase().starts_with(&query), *name));
    Ok(cx.paged(json!({}), "classes", &found, |(name, object)| outline(view, name, object)))
}

/// Describe what a class adds to its parent: properties with types and defaults, signals, enums and a page of
/// methods.
#[derive(Deserialize, JsonSchema)]
struct Get {
    class: String,
}

fn get(cx: &mut Context, Get { class }: Get) -> Result<Json> {
    let (view, classes) = (&cx.view, cx.view.classes());
    let object = known(view, &class)?;
    let mut answer = outline(view, &class, &object);
    answer["inherits"] = lineage(view, &object).skip(1).collect();
    if let Some(source) = object.scripts.first() {
        let of = |kinds: [&'static str; 2]| {
            source
                .script
                .members()
                .map(super::scripts::symbol)
                .filter(move |symbol| kinds.iter().any(|kind| symbol["kind"] == *kind))
        };
        for (key, kinds) in
            [("properties", ["variable", "constant"]), ("signals", ["signal"; 2]), ("enums", ["enum"; 2])]
        {
            answer[key] = cx.some(3, of(kinds)).into();
        }
        return Ok(cx.paged(answer, "methods", &of(["function"; 2]).collect::<Vec<_>>(), Json::clone));
    }
    let facts = classes.get(&class).ok_or_else(|| error!(NotFound, "there is no class `{class}`"))?;
    let property = |known: &toolyard_godot::classes::Property| {
        let fields = [
            ("default", classes.default(&class, &known.name)),
            ("enum", known.choices.as_deref()),
            ("range", known.range.as_deref()),
        ];
        let fields =
            [("name", Some(known.name.as_str())), ("type", Some(&known.type_name))].into_iter().chain(fields);
        fields
            .filter_map(|(key, text)| Some((key, json!(text?))))
            .chain(known.unsaved.then(|| ("saved", json!(false))))
            .collect()
    };
    let signature = |text: &String| json!({"name": named(text), "signature": text});
    answer["properties"] = cx.some(2, facts.properties.iter().map(property)).into();
    answer["signals"] = cx.some(3, facts.signals.iter().map(signature)).into();
    answer["enums"] = cx
        .some(2, facts.enums.iter().map(|(name, members)| json!({"name": name, "members": members})))
        .into();
    Ok(cx.paged(answer, "methods", &facts.methods, signature))
}
