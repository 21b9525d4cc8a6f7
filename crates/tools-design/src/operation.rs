//! A tool that works inside one document, and so can also be a step of a batch.

use std::{borrow::Cow, sync::Arc};

use futures_util::future::BoxFuture;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::json;
use toolyard_mcp::{Answer, Arguments, Call, Effect, Failure, Handler, InputSchema, Tool};

use crate::{Json, Outcome, editor::Editor, store::Store};

const DOCUMENT: &str = "document_id";

type Run = Box<dyn Fn(&mut Editor<'_>, Arguments) -> Outcome + Send + Sync>;

pub(crate) struct Operation {
    pub(crate) name: &'static str,
    effect: Effect,
    quirk: Option<Quirk>,
    /// It changes something only by writing a file, if it is given a path.
    pub(crate) may_export: bool,
    schema: fn() -> (InputSchema, String),
    /// For the steps of a batch.
    checker: std::sync::OnceLock<InputSchema>,
    run: Run,
}

/// What sets an operation apart from others of its effect.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quirk {
    /// An export that has no answer but its files.
    AlwaysWrites,
    /// It runs other operations.
    Batches,
    /// It waits for the script worker.
    Evaluates,
    /// It runs the caller's own code.
    RunsScripts,
    /// It makes edits, and takes them back.
    TakesBack,
}

/// Lists functions as the tools of the same names, each perhaps with a [`Quirk`]. The doc comment on each one's
/// argument type describes it.
macro_rules! operations {
    ($($effect:ident: [$($run:ident $(($quirk:ident))?),+ $(,)?]),+ $(,)?) => {
        pub(super) fn operations() -> Vec<$crate::operation::Operation> {
            vec![$($($crate::operation::Operation::new(stringify!($run), toolyard_mcp::Effect::$effect, $run)
                $(.with($crate::operation::Quirk::$quirk))?),+),+]
        }
    };
}
pub(crate) use operations;

impl Operation {
    pub(crate) fn new<A: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        effect: Effect,
        run: fn(&mut Editor<'_>, A) -> Outcome,
    ) -> Self {
        let run = move |editor: &mut Editor<'_>, arguments| {
            run(editor, serde_json::from_value(Json::Object(arguments)).map_err(Failure::invalid)?)
        };
        Self {
            name,
            effect,
            quirk: None,
            may_export: false,
            schema: InputSchema::of::<InDocument<A>>,
            checker: Default::default(),
            run: Box::new(run),
        }
    }

    pub(crate) fn with(self, quirk: Quirk) -> Self {
        Self { quirk: Some(quirk), ..self }
    }

    pub(crate) fn exporting(self) -> Self {
        Self { may_export: true, ..self }
    }

    pub(crate) fn tool(&'static self, store: &Arc<Store>) -> Tool {
        let (schema, description) = (self.schema)();
        Tool::with_schema(
            self.name,
            description,
            if self.may_export && store.options.read_only && self.quirk != Some(Quirk::AlwaysWrites) {
                Effect::Read
            } else {
                self.effect
            },
            schema,
            Arc::new(Bound { operation: self, store: Arc::clone(store) }),
        )
    }

    pub(crate) fn runs_scripts(&self) -> bool {
        self.quirk == Some(Quirk::RunsScripts)
    }

    /// Whether a batch may run it.
    pub(crate) fn is_step(&self) -> bool {
        !matches!(self.quirk, Some(Quirk::Batches | Quirk::RunsScripts | Quirk::TakesBack))
    }

    fn only_looks(&self) -> bool {
        self.may_export || (self.effect == Effect::Read && self.quirk != Some(Quirk::TakesBack))
    }

    /// Scripts, batches, booleans and exports.
    fn may_take_long(&self) -> bool {
        self.effect == Effect::Change || self.may_export || self.quirk == Some(Quirk::Evaluates)
    }

    fn run(&self, editor: &mut Editor<'_>, arguments: Arguments) -> Outcome {
        let run = || (self.run)(editor, arguments);
        if self.may_export { crate::exports::with_room(run) } else { run() }
    }

    /// Checks the arguments as a call's are, and runs it.
    pub(crate) fn step(&self, editor: &mut Editor<'_>, arguments: Json) -> Outcome {
        let arguments = self.checker.get_or_init(|| (self.schema)().0).accept(arguments, without_nulls)?;
        crate::require!(!arguments.contains_key(DOCUMENT), "give {DOCUMENT} to the batch, not to a step");
        self.run(editor, arguments)
    }
}

/// Models write null for what they mean to leave out.
fn without_nulls(arguments: &mut Arguments) {
    arguments.retain(|_, value| !value.is_null());
}

struct Bound {
    operation: &'static Operation,
    store: Arc<Store>,
}

impl Handler for Bound {
    fn adjust(&self, arguments: &mut Arguments) {
        without_nulls(arguments);
    }

    fn call(self: Arc<Self>, mut arguments: Arguments, call: Call) -> BoxFuture<'static, Outcome<Answer>> {
        Box::pin(async move {
            let (id, operation) = (arguments.shift_remove(DOCUMENT), self.operation);
            let open = self.store.find(id.as_ref().and_then(Json::as_str), &call)?;
            self.store
                .work(Arc::clone(&open), move |store, held| {
                    if operation.may_take_long() {
                        open.before_long_work(held);
                    }
                    Editor::transact(store, held, |editor| {
                        if operation.only_looks() {
                            editor.scene.skim();
                        }
                        operation.run(editor, arguments)
                    })
                })
                .await
        })
    }
}

/// The schema of `A`, with a `document_id`.
struct InDocument<A>(A);

impl<A: JsonSchema> JsonSchema for InDocument<A> {
    fn schema_name() -> Cow<'static, str> {
        A::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = A::json_schema(generator);
        let properties = schema.ensure_object().entry("properties").or_insert(json!({}));
        properties[DOCUMENT] = json!({"type": "string"});
        schema
    }
}
