//! Declaring a tool.

use std::{marker::PhantomData, sync::Arc};

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::{Answer, Arguments, Call, Failure, InputSchema, MAX_NAME_LENGTH};

/// The most that one tool takes up in a list.
pub const MAX_TOOL_BYTES: usize = 32 << 10;

/// What a tool does to the world. It decides the annotations, and what counts as a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Changes nothing.
    Read,
    /// Adds something new each time, and destroys nothing.
    Add,
    /// Replaces or removes something; a repeat changes nothing more.
    Replace,
    /// May destroy something, and a repeat may do so again.
    Change,
}

/// The code behind a tool whose schema is known only at run time. Others use [`Tool::new`].
pub trait Handler: Send + Sync + 'static {
    /// Mends the arguments before they are checked. Types are already spelled as the schema has them.
    fn adjust(&self, _arguments: &mut Arguments) {}

    /// Words that tool search goes by, besides the name, title and description.
    fn details(&self) -> String {
        String::new()
    }

    /// Runs the tool, on arguments that have passed its schema.
    fn call(self: Arc<Self>, arguments: Arguments, call: Call)
    -> BoxFuture<'static, Result<Answer, Failure>>;
}

/// A tool: what is listed, and what runs.
#[derive(Clone)]
pub struct Tool {
    pub(crate) name: String,
    pub(crate) aliases: Vec<String>,
    pub(crate) title: Option<String>,
    pub(crate) description: String,
    pub(crate) effect: Effect,
    pub(crate) schema: Arc<InputSchema>,
    pub(crate) handler: Arc<dyn Handler>,
}

impl Tool {
    /// The tool that calls `run` with `state` and an `A`. The doc comment on `A` describes the tool,
    /// and those on its fields the arguments. `A` must not contain itself.
    pub fn new<S, A, F, R>(name: impl Into<String>, effect: Effect, state: &S, run: F) -> Self
    where
        S: Clone + Send + Sync + 'static,
        A: DeserializeOwned + JsonSchema + 'static,
        F: Fn(S, A, Call) -> R + Send + Sync + 'static,
        R: Future<Output = Result<Answer, Failure>> + Send + 'static,
    {
        let (schema, description) = InputSchema::of::<A>();
        let handler = Typed { state: state.clone(), run, arguments: PhantomData };
        Self::with_schema(name, description, effect, schema, Arc::new(handler))
    }

    /// A tool from its parts.
    pub fn with_schema(
        name: impl Into<String>,
        description: String,
        effect: Effect,
        schema: InputSchema,
        handler: Arc<dyn Handler>,
    ) -> Self {
        Self {
            name: name.into(),
            aliases: Vec::new(),
            title: None,
            description,
            effect,
            schema: schema.into(),
            handler,
        }
    }

    /// Gives it a title for people.
    #[must_use]
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Lets it be called by another name too, unless a tool has that name.
    #[must_use]
    pub fn also_called(mut self, alias: impl Into<String>) -> Self {
        self.aliases.push(alias.into());
        self
    }

    /// The bytes that [`MAX_TOOL_BYTES`] leaves for the schema of a tool with this title and description.
    pub fn room_for_schema(title: &str, description: &str) -> usize {
        const KEYS_AND_ANNOTATIONS: usize = 200;
        let written = serde_json::to_string(&[title, description]).map_or(0, |text| text.len());
        MAX_TOOL_BYTES.saturating_sub(KEYS_AND_ANNOTATIONS + MAX_NAME_LENGTH + written)
    }

    pub(crate) fn listing<'t>(&'t self, name: &'t str) -> Listing<'t> {
        let listing = Listing::new(name, &self.description, &self.schema, self.effect);
        Listing { title: self.title.as_deref(), ..listing }
    }
}

impl<'t> Listing<'t> {
    pub(crate) fn new(name: &'t str, description: &'t str, schema: &'t InputSchema, effect: Effect) -> Self {
        let annotations = Annotations {
            read_only_hint: effect == Effect::Read,
            destructive_hint: matches!(effect, Effect::Replace | Effect::Change),
            idempotent_hint: matches!(effect, Effect::Read | Effect::Replace),
            open_world_hint: false,
        };
        Self { name, title: None, description, input_schema: schema.json(), annotations }
    }
}

/// Borrows the schema's text, where `rmcp`'s type would need it parsed.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listing<'t> {
    name: &'t str,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'t str>,
    description: &'t str,
    input_schema: &'t RawValue,
    annotations: Annotations,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Annotations {
    read_only_hint: bool,
    destructive_hint: bool,
    idempotent_hint: bool,
    open_world_hint: bool,
}

struct Typed<S, F, A> {
    state: S,
    run: F,
    arguments: PhantomData<fn(A)>,
}

impl<S, A, F, R> Handler for Typed<S, F, A>
where
    S: Clone + Send + Sync + 'static,
    A: DeserializeOwned + 'static,
    F: Fn(S, A, Call) -> R + Send + Sync + 'static,
    R: Future<Output = Result<Answer, Failure>> + Send + 'static,
{
    /// Models write null for what they mean to leave out.
    fn adjust(&self, arguments: &mut Arguments) {
        arguments.retain(|_, value| !value.is_null());
    }

    fn call(
        self: Arc<Self>,
        arguments: Arguments,
        call: Call,
    ) -> BoxFuture<'static, Result<Answer, Failure>> {
        match serde_path_to_error::deserialize(serde_json::Value::Object(arguments)) {
            Ok(arguments) => Box::pin((self.run)(self.state.clone(), arguments, call)),
            Err(error) => Box::pin(std::future::ready(Err(Failure::invalid(error)))),
        }
    }
}
