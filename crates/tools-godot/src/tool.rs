//! Declaring a tool, and the way from a call to its function.

use std::sync::{Arc, atomic::Ordering};

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;
use toolyard_godot::{Result, error, require};
use toolyard_mcp::{Answer, Arguments, Call, Effect, Failure, Handler, InputSchema, Tool};

use crate::{
    CONTRACT, Json, Profile,
    asked::Asked,
    change::{self, Controls},
    context::{Context, Page, merge},
    game::Game,
    repeats::Once,
    schema::{self, With},
    toolset::{Shared, failure},
};

type Run = Box<dyn Fn(&Arc<Shared>, &Arc<Asked>, Arguments) -> Result<Json> + Send + Sync>;

/// The profiles besides `full` that offer a tool.
pub(crate) type Profiles = &'static [Profile];
pub(crate) const EVERY: Profiles = &[Profile::Core, Profile::Editor, Profile::Runtime];
pub(crate) const BEYOND_CORE: Profiles = &[Profile::Editor, Profile::Runtime];
pub(crate) const EDITOR: Profiles = &[Profile::Editor];
pub(crate) const RUNTIME: Profiles = &[Profile::Runtime];

/// When a tool is listed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Always,
    Unbound,
    Bound,
}

pub(crate) struct Declared {
    pub(crate) name: &'static str,
    pub(crate) profiles: Profiles,
    pub(crate) stage: Stage,
    effect: Effect,
    schema: fn() -> (InputSchema, String),
    run: Run,
}

/// For a tool that has no arguments in common with others.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Nothing {}

#[derive(JsonSchema)]
#[allow(dead_code, reason = "it is read from the arguments themselves")]
struct InSession {
    session: Option<String>,
}

pub(crate) fn parse<A: DeserializeOwned>(arguments: &Json) -> Result<A> {
    serde_path_to_error::deserialize(arguments)
        .map_err(|error| error!(InvalidInput, "invalid arguments: {error}"))
}

impl Declared {
    /// A tool with the arguments of `A` and `B`, which needs no project.
    pub(crate) fn bare<A: DeserializeOwned + JsonSchema, B: DeserializeOwned + JsonSchema>(
        name: &'static str,
        (profiles, stage, effect): (Profiles, Stage, Effect),
        run: impl Fn(&Arc<Shared>, &Arc<Asked>, &Json, A, B) -> Result<Json> + Send + Sync + 'static,
    ) -> Self {
        let run = move |shared: &Arc<Shared>, asked: &Arc<Asked>, arguments: Arguments| {
            let arguments = Json::Object(arguments);
            run(shared, asked, &arguments, parse(&arguments)?, parse(&arguments)?)
        };
        Self { name, profiles, stage, effect, schema: InputSchema::of::<With<A, B>>, run: Box::new(run) }
    }

    /// A tool that reads the project. `P` is [`Page`] if it lists something.
    pub(crate) fn read<A: DeserializeOwned + JsonSchema + 'static, P: DeserializeOwned + JsonSchema>(
        name: &'static str,
        profiles: Profiles,
        run: fn(&mut Context, A) -> Result<Json>,
    ) -> Self {
        Self::bare(
            name,
            (profiles, Stage::Bound, Effect::Read),
            move |shared, asked, arguments, own, _: P| {
                let mut cx = Context::new(shared, asked, parse::<Page>(arguments)?)?;
                let mut answer = run(&mut cx, own)?;
                // godot-mcp wraps the answers of its core tools, and of no others.
                if profiles == EVERY {
                    let provenance = json!({"source": "static_index", "confidence": if cx.is_inferred { "inferred" } else { "exact" }});
                    answer = json!({"schema_version": CONTRACT, "provenance": provenance, "data": answer});
                }
                answer["workspace"] = cx.workspace();
                Ok(answer)
            },
        )
    }

    /// A tool that drafts a change, which is then made as one transaction.
    pub(crate) fn change<A: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        effect: Effect,
        run: fn(&mut Context, A) -> Result<Json>,
    ) -> Self {
        Self::bare(
            name,
            (EDITOR, Stage::Bound, effect),
            move |shared, asked, arguments, own, controls: Controls| {
                change::transact(shared, asked, arguments, &controls, |cx| run(cx, own))
            },
        )
    }

    /// A tool that runs the engine, and so the project's own code.
    pub(crate) fn engine<A: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        profiles: Profiles,
        effect: Effect,
        run: fn(&mut Context, A) -> Result<Json>,
    ) -> Self {
        Self::bare(
            name,
            (profiles, Stage::Bound, effect),
            move |shared, asked, arguments, own, once: Once| {
                shared.repeats.answer(asked, once, json!([name, arguments]), || {
                    run(&mut Context::new(shared, asked, Page::default())?, own)
                })
            },
        )
    }

    /// A tool for a running game.
    pub(crate) fn game<A: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        effect: Effect,
        run: fn(&Game<'_>, A) -> Result<Json>,
    ) -> Self {
        let run = move |shared: &Arc<Shared>, asked: &Arc<Asked>, mut arguments: Arguments| {
            let request = json!([name, arguments]);
            let (session, once) = (arguments.shift_remove("session"), parse(&request[1])?);
            arguments.shift_remove("idempotencyId");
            let own = parse(&arguments.into())?;
            shared.repeats.answer(asked, once, request, || {
                let cx = Context::new(shared, asked, Page::default())?;
                // Without Godot, that is the thing to say.
                let session = shared
                    .games
                    .get(&cx.principal, session.as_ref().and_then(Json::as_str))
                    .or_else(|error| shared.engines.engine(&cx).and(Err(error)))?;
                let game = Game::new(&cx, &session);
                run(&game, own).map(|answer| game.sign(answer))
            })
        };
        let schema = if effect == Effect::Read {
            InputSchema::of::<With<A, InSession>>
        } else {
            InputSchema::of::<With<With<A, InSession>, Once>>
        };
        Self { name, profiles: RUNTIME, stage: Stage::Bound, effect, schema, run: Box::new(run) }
    }

    pub(crate) fn tool(&'static self, shared: &Arc<Shared>) -> Tool {
        let (schema, description) = (self.schema)();
        let aliases = [("dry_run", "dryRun")]
            .into_iter()
            .filter(|_| self.effect != Effect::Read)
            .map(|(alias, listed)| (alias.into(), listed.into()));
        Tool::with_schema(
            self.name,
            description,
            self.effect,
            schema.with_aliases(aliases.collect()),
            Arc::new(Bound(self, Arc::clone(shared))),
        )
    }
}

struct Bound(&'static Declared, Arc<Shared>);

/// Counts a call while it runs.
struct Running(Arc<Shared>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.running.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Bound {
    fn answer(&self, asked: &Arc<Asked>, arguments: Arguments) -> Result<String> {
        let Self(declared, shared) = self;
        shared.running.fetch_add(1, Ordering::Relaxed);
        let _running = Running(Arc::clone(shared));
        let mut answer = (declared.run)(shared, asked, arguments)?;
        if asked.is_shortened.load(Ordering::Relaxed) {
            merge(
                &mut answer,
                json!({"shortened": "a list was cut to fit; ask for less, or raise --max-bytes"}),
            );
        }
        let (text, most) = (answer.to_string(), shared.options.max_bytes);
        require!(
            text.len() <= most || declared.effect != Effect::Read,
            InvalidInput,
            "the answer would be over {most} bytes; ask for less"
        );
        Ok(text)
    }
}

impl Handler for Bound {
    fn adjust(&self, arguments: &mut Arguments) {
        schema::drop_nulls(arguments);
    }

    fn call(
        self: Arc<Self>,
        arguments: Arguments,
        call: Call,
    ) -> BoxFuture<'static, Result<Answer, Failure>> {
        Box::pin(async move {
            let (asked, _waiting) = Asked::new(self.0.name, call);
            let answered = tokio::task::spawn_blocking(move || {
                let asked = Arc::new(asked);
                match self.answer(&asked, arguments) {
                    Ok(text) => asked.pictures.lock().drain(..).fold(Answer::text(text), Answer::and),
                    Err(error) => Answer { is_error: true, ..Answer::text(failure(&error)) },
                }
            });
            match answered.await {
                Ok(answer) => Ok(answer),
                Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
                Err(error) => Err(error.into()),
            }
        })
    }
}
