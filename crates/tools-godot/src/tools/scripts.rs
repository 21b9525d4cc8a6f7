//! What GDScript files declare, who uses that, and what is wrong in them.

use toolyard_gdscript::{Base, Kind as Member, Role, Script, Symbol};
use toolyard_godot::nearest;

use super::{
    dependencies::edge,
    prelude::*,
    validate::{Problem, script_problems},
};
use crate::usage::{self, Owner};

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Page>("gdscript.symbols.get", EVERY, symbols),
        Declared::read::<_, Page>("gdscript.references.get", EVERY, references),
        Declared::read::<_, Page>("gdscript.impact.get", EVERY, impact),
        Declared::read::<_, Page>("gdscript.diagnostics.get", EVERY, diagnostics),
        Declared::read::<_, Nothing>("script.validate", EVERY, validate),
    ]
}

fn open(cx: &Context, given: &str) -> Result<(Arc<File>, Arc<Script>)> {
    let file = cx.file(given)?;
    let script = file.script().cloned().ok_or_else(|| file.refusal("GDScript"))?;
    Ok((file, script))
}

/// The start of a line's text.
pub(super) fn line(file: &File, line: u32) -> Option<&str> {
    file.text.as_deref()?.lines().nth(line.checked_sub(1)? as usize).map(|text| cut(text.trim(), 160))
}

pub(super) fn symbol(symbol: &Symbol) -> Json {
    let variable = |kind, it: &toolyard_gdscript::Variable| json!({"kind": kind, "type_hint": it.type_hint, "type": it.type_name(), "value": it.value.as_deref().map(|value| cut(value, 120)), "export": it.export});
    let mut shown = match &symbol.kind {
        Member::Function(it) => {
            json!({"kind": "function", "static": it.is_static, "constructor": symbol.name == "_init", "signature": it.signature, "return_type": it.return_type})
        }
        Member::Signal(parameters) => json!({"kind": "signal", "parameters": parameters}),
        Member::Variable(it) => variable("variable", it),
        Member::Constant(it) => variable("constant", it),
        Member::Enum(members) => {
            json!({"kind": "enum", "members": members.iter().take(200).map(|(name, value)| json!({"name": name, "value": value})).collect::<Json>()})
        }
        Member::Class(base) => json!({"kind": "inner_class", "extends": base}),
    };
    (shown["name"], shown["owner"], shown["line"]) =
        (json!(symbol.name), json!(symbol.owner), symbol.line.into());
    shown
}

/// List what a script declares.
#[derive(Deserialize, JsonSchema)]
struct Symbols {
    script: String,
}

fn symbols(cx: &mut Context, Symbols { script }: Symbols) -> Result<Json> {
    let (file, script) = open(cx, &script)?;
    let base = script.extends.as_ref().map(|(Base::Class(base) | Base::File(base))| base);
    let answer = json!({"file": file.path, "extends": base, "class_name": script.class_name, "partial": !script.diagnostics.is_empty()});
    let all: Vec<_> = script.class_name.iter().map(|_| None).chain(script.symbols.iter().map(Some)).collect();
    Ok(cx.paged(answer, "symbols", &all, |found| {
        found.map_or_else(
            || json!({"kind": "script_class", "name": script.class_name, "owner": null, "line": 1}),
            symbol,
        )
    }))
}

/// One use of a script's member.
struct Mention {
    file: Arc<File>,
    line: u32,
    kind: &'static str,
    confidence: &'static str,
}

impl Mention {
    fn show(&self) -> Json {
        json!({"kind": self.kind, "file": self.file.path, "line": self.line, "text": line(&self.file, self.line), "confidence": self.confidence})
    }
}

/// The script's position in the index, and the uses of its member `name`, unless that is the script's own name.
fn subject(cx: &mut Context, given: &str, name: Option<&str>) -> Result<(usize, Option<Vec<Mention>>)> {
    let (file, script) = open(cx, given)?;
    let path = &file.path;
    let at = cx.position(path)?;
    let Some(name) = name.filter(|name| script.class_name.as_deref() != Some(name)) else {
        return Ok((at, None));
    };
    let names = || script.symbols.iter().map(|symbol| &symbol.name);
    require!(
        names().any(|own| own == name),
        NotFound,
        "{path} declares no `{name}`{}",
        nearest(name, names())
    );
    let mentions = cx.gather(|view, file, found| {
        let mut add = |line, kind, confidence: Option<_>| {
            found.extend(confidence.map(|confidence| Mention {
                file: Arc::clone(file),
                line,
                kind,
                confidence,
            }))
        };
        if let Some(script) = file.script() {
            // A call in a script that extends this one may reach either's function.
            let is_heir = || file.path != *path && view.scripted(&file.path).runs(path);
            if let Some(own) = script.member(name).filter(|_| is_heir()) {
                add(own.line, "override", Some("exact"));
            }
            for used in script.uses.iter().filter(|used| used.name == name) {
                let owner = Owner::of(view, file, used);
                let kind = [(Role::Call, "call"), (Role::Connect, "connect"), (Role::Emit, "emit")]
                    .into_iter()
                    .find(|(role, _)| *role == used.role);
                add(
                    used.line,
                    kind.map_or("use", |(_, kind)| kind),
                    owner.confidence(path).or_else(|| {
                        matches!(&owner, Owner::Script(heir) if view.scripted(heir).runs(path))
                            .then_some("inferred")
                    }),
                );
            }
        }
        let Some(scene) = file.scene() else { return };
        for (at, connection) in
            scene.connections().filter(|(_, found)| found.signal == name || found.method == name)
        {
            let [sender, receiver] = usage::ends(view, scene, connection)
                .map(|(object, _)| object.is_some_and(|object| object.runs(path)).then_some("exact"));
            add(scene.sections()[at].line(), "connect", sender.filter(|_| connection.signal == name));
            add(scene.sections()[at].line(), "call", receiver.filter(|_| connection.method == name));
        }
        for (at, entry) in scene
            .sections()
            .iter()
            .enumerate()
            .filter_map(|(at, section)| Some((at, section.property(name)?)))
        {
            add(
                entry.line(),
                "stored_value",
                view.object_at(scene, at).is_ok_and(|object| object.runs(path)).then_some("exact"),
            );
        }
    });
    cx.is_inferred = mentions.iter().any(|mention| mention.confidence != "exact");
    Ok((at, Some(mentions)))
}

/// List the uses of a script, or of one thing that it declares. `inferred` marks those whose receiver has no
/// known type.
#[derive(Deserialize, JsonSchema)]
struct References {
    script: String,
    symbol: Option<String>,
}

fn references(cx: &mut Context, References { script, symbol }: References) -> Result<Json> {
    let (at, mentions) = subject(cx, &script, symbol.as_deref())?;
    let (view, index) = (&cx.view, cx.view.index());
    let mut answer = json!({"subject": {"file": index.files[at].path, "name": symbol}});
    let callers: Vec<_> = mentions.iter().flatten().filter(|mention| mention.kind == "call").collect();
    (answer["callers"], answer["caller_page"]) = cx.page_in(3, &callers, |mention| mention.show());
    answer["caller_total"] = callers.len().into();
    Ok(match &mentions {
        Some(mentions) => cx.paged(answer, "references", mentions, Mention::show),
        None => cx.paged(answer, "references", &index.graph().to(at).collect::<Vec<_>>(), |found| {
            edge(view, *found)
        }),
    })
}

/// List the files that depend on a script or on one thing that it declares, directly or not, nearest first.
#[derive(Deserialize, JsonSchema)]
struct Impact {
    script: String,
    symbol: Option<String>,
}

fn impact(cx: &mut Context, Impact { script, symbol }: Impact) -> Result<Json> {
    let (at, mentions) = subject(cx, &script, symbol.as_deref())?;
    let index = cx.view.index();
    let mut direct: Vec<_> =
        mentions.iter().flatten().filter_map(|mention| index.position(&mention.file.path)).collect();
    direct.dedup();
    let further = index
        .graph()
        .dependents(if mentions.is_some() { &direct } else { std::slice::from_ref(&at) }, |_| true);
    let all =
        direct.iter().map(|&file| (file, Some(at))).chain(further.iter().map(|edge| (edge.from, edge.to)));
    let all: Vec<_> = all.filter(|(file, _)| *file != at).collect();
    let answer =
        json!({"subject": {"file": index.files[at].path, "name": symbol}, "impacted_total": all.len()});
    Ok(cx.paged(answer, "impacted", &all, |&(file, through)| json!({"file": index.files[file].path, "kind": index.files[file].kind, "through": through.map(|at| &index.files[at].path)})))
}

/// The verdict on one script, and whether Godot is sure to refuse it.
pub(super) fn check(cx: &Context, file: &File) -> (Json, bool) {
    let mut found = Vec::<Problem>::new();
    script_problems(&cx.view, file, &mut found);
    found.sort_by_key(|problem| !problem.certain);
    let verdict = if found.is_empty() { "valid_static" } else { "static_errors" };
    (
        json!({"file": file.path, "verdict": verdict, "diagnostics": cx.some(3, found.iter().map(|problem| json!(problem)))}),
        found.iter().any(|problem| problem.certain),
    )
}

/// Check one script's syntax, base class and preloads. It does not run the engine, so types are not checked.
#[derive(Deserialize, JsonSchema)]
struct Validate {
    script: String,
}

fn validate(cx: &mut Context, Validate { script }: Validate) -> Result<Json> {
    Ok(check(cx, &open(cx, &script)?.0).0)
}

/// List what script.validate finds, for all scripts or one.
#[derive(Deserialize, JsonSchema)]
struct Diagnostics {
    script: Option<String>,
}

fn diagnostics(cx: &mut Context, Diagnostics { script }: Diagnostics) -> Result<Json> {
    let (mut found, mut examined) = (Vec::new(), 1);
    match script {
        Some(script) => script_problems(&cx.view, &open(cx, &script)?.0, &mut found),
        None => {
            let is_script = |file: &File| toolyard_godot::path::has_extension(&file.path, &["gd"]);
            found = cx.gather(|view, file, found| {
                if is_script(file) {
                    script_problems(view, file, found)
                }
            });
            examined = cx.view.index().files.iter().filter(|file| is_script(file)).count();
        }
    }
    // The first page tells whether there is a certain one.
    found.sort_by_key(|problem| !problem.certain);
    Ok(cx.paged(json!({"scripts_examined": examined}), "diagnostics", &found, |problem| json!(problem)))
}
