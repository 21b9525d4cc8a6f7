//! Which engine methods a caller may have called, and with what.

use std::{fs, sync::LazyLock};

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolyard_engine::{Deadline, Log};
use toolyard_godot::{
    Error, Invocation, Result, Selector, View, classes::named, error, nearest, require, value::live::Slot,
};
use toolyard_tscn::Value;

use crate::{Json, context::Context, tool::parse, worker::Worker};

pub(crate) const WORK_MS: u64 = 120_000;
const MAX_REPEATS: usize = 100_000;
/// The methods that these declare change only what their receiver saves.
const EDITED: &str = "Animation AnimationLibrary AnimationMixer AnimationNodeBlendSpace1D AnimationNodeBlendSpace2D \
    AnimationNodeBlendTree AnimationNodeStateMachine Control Curve Curve2D Curve3D Gradient GridMap Line2D MeshLibrary \
    NavigationMesh NavigationPolygon NavigationRegion2D NavigationRegion3D SpriteFrames Theme TileSet TileSetAtlasSource \
    TileSetScenesCollectionSource TileMapLayer VisualShader";
static GETTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("^(?:[a-z_]+_)?(?:get|has|is|find|sample)(?:_|$)").expect("it is a pattern"));
static EDITOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("^(?:[a-z_]+_)?(?:add|bake_navigation|clear|connect|create|disconnect|erase|insert|move|remove|rename|replace|set|swap)(?:_|$)")
        .expect("it is a pattern")
});

/// A getter of the engine's, such as get_used_cells or track_get_key_value
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Getter {
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<Selector>,
    method: String,
    #[serde(default)]
    arguments: Vec<Json>,
}

#[derive(Deserialize)]
struct Signature {
    class: String,
    /// Empty if there is no such method.
    declarer: String,
    parameters: Vec<(String, String)>,
    required: usize,
}

impl Signature {
    fn of(reply: &Json, view: &View, method: &str) -> Result<Self> {
        let found: Self = parse(reply)?;
        let known = || {
            view.classes().inherited(&found.class).flat_map(|class| &class.methods).map(|known| named(known))
        };
        require!(
            !found.declarer.is_empty(),
            InvalidInput,
            "{} has no method `{method}`{}",
            found.class,
            nearest(method, known())
        );
        Ok(found)
    }

    /// Cells are saved in 16 bits, and would wrap.
    fn require_storable(&self, kind: &str, text: &str) -> Result<()> {
        let is_cell = ["TileMapLayer", "GridMap"].contains(&&*self.declarer)
            && kind.contains("Vector")
            && kind.contains('i');
        let mut numbers = text.split(['(', ')', ',', ' ']).filter_map(|part| part.parse::<i64>().ok());
        require!(
            !is_cell || numbers.all(|number| i16::try_from(number).is_ok()),
            InvalidInput,
            "a cell's coordinates go from -32768 to 32767"
        );
        Ok(())
    }

    fn arguments(&self, view: &View, method: &str, given: &[Json]) -> Result<Vec<String>> {
        let listed = || {
            self.parameters
                .iter()
                .map(|(name, kind)| format!("{name}: {kind}"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        require!(
            (self.required..=self.parameters.len()).contains(&given.len()),
            InvalidInput,
            "{method}({}) needs {} of its arguments, and got {}",
            listed(),
            self.required,
            given.len()
        );
        let one = |(given, (name, kind)): (&Json, &(String, String))| {
            let value = view.live_value(given, &Slot { name: kind.clone(), ..Slot::default() });
            value
                .and_then(|(text, _)| self.require_storable(kind, &text).map(|()| text))
                .map_err(|error| error.at(format_args!("`{name}` of {method}")))
        };
        given.iter().zip(&self.parameters).map(one).collect()
    }
}

/// Makes each call with `ask`. One that cannot be made says why.
pub(crate) fn read(
    cx: &Context,
    calls: &[Getter],
    mut ask: impl FnMut(&str, &Json) -> Result<(Json, Json)>,
) -> Result<Json> {
    let mut one = |call: &Getter| {
        let (mut given, method) = (json!(call), &call.method);
        let signature = Signature::of(&ask("signature", &given)?.0, &cx.view, method)?;
        require!(
            GETTER.is_match(method),
            InvalidInput,
            "`{method}` is no getter; its name must have get, has, is, find or sample"
        );
        given["arguments"] = signature.arguments(&cx.view, method, &call.arguments)?.into();
        let (reply, diagnostics) = ask("read", &given)?;
        Ok(
            json!({"method": method, "value": cx.fitted(reply, calls.len().min(4) + 1), "diagnostics": diagnostics}),
        )
    };
    let results = calls.iter().map(|call| {
        one(call).or_else(|error: Error| {
            require_own_fault(&error)?;
            Ok(json!({"method": call.method, "error": {"code": error.code, "message": error.message}}))
        })
    });
    results.collect()
}

/// An error that is not the call's own ends them all.
fn require_own_fault(error: &Error) -> Result<()> {
    use toolyard_godot::Code::{InvalidInput, NotFound, PermissionDenied};
    if matches!(error.code, InvalidInput | NotFound | PermissionDenied) { Ok(()) } else { Err(error.clone()) }
}

/// Has a worker open the draft of a file, with the other drafts in place of their files.
pub(crate) fn open_draft(
    cx: &Context,
    view: &View,
    path: &str,
    worker: &mut Worker,
    deadline: &Deadline,
) -> Result<Log> {
    let mut drafts = Vec::new();
    for (path, text) in view.loose_drafts(path)? {
        let file =
            worker.scratch().join(format!("{}.{}", uuid::Uuid::new_v4().simple(), &path[path.len() - 4..]));
        fs::write(&file, text).map_err(|cause| Error::io("the temporary folder", &cause))?;
        drafts.push((file, format!("res://{path}")));
    }
    let (last, others) = drafts.split_last().ok_or_else(|| error!(Internal, "{path} has no draft"))?;
    let opened = worker.ask(cx, "open", &json!({"path": last.0, "drafts": others}), deadline);
    worker.is_spoiled |= !others.is_empty();
    drafts.iter().for_each(|(file, _)| _ = fs::remove_file(file));
    Ok(opened?.1)
}

/// Makes a batch's `call_method`, and returns what the engine would save before and after.
pub(crate) fn compute(cx: &Context, view: &View, path: &str, call: &Invocation) -> Result<Value> {
    require!(
        call.arguments.is_empty() || call.repeat.is_empty(),
        InvalidInput,
        "give `arguments` or `repeat`, not both"
    );
    require!(call.repeat.len() <= MAX_REPEATS, InvalidInput, "`repeat` takes at most {MAX_REPEATS} lists");
    cx.shared.workers.lend(cx, WORK_MS, |worker, deadline| {
        open_draft(cx, view, path, worker, deadline)?;
        let (mut given, method) = (json!({"node": call.node, "method": call.method}), &call.method);
        call.resource.iter().for_each(|selector| given["resource"] = json!(selector));
        let signature =
            Signature::of(&worker.ask(cx, "signature", &given, deadline)?.0.json(), view, method)?;
        require!(
            EDITED.split(' ').any(|class| class == signature.declarer)
                && EDITOR.is_match(method)
                && !GETTER.is_match(method),
            InvalidInput,
            "{}.{method} cannot be called; call_method takes the methods that change one of {EDITED}",
            signature.declarer
        );
        let lists = if call.repeat.is_empty() { std::slice::from_ref(&call.arguments) } else { &call.repeat };
        given["calls"] = json!(
            lists.iter().map(|list| signature.arguments(view, method, list)).collect::<Result<Vec<_>>>()?
        );
        worker.ask(cx, "stage", &json!({}), deadline)?;
        let (reply, log) = worker.ask(cx, "change", &given, deadline)?;
        match log.diagnostics().into_iter().find(|one| one.is_error()) {
            Some(first) => Err(
                cx.with_diagnostics(error!(InvalidInput, "Godot refused {method}: {}", first.message), &log)
            ),
            None => Ok(reply.value),
        }
    })
}
