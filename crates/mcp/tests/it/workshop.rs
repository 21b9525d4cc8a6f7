//! The toolset under test.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Notify;
use toolyard_mcp::{
    Answer, Call, Change, Changes, Completing, Effect, Failure, LogLevel, Question, Tool, Toolset,
    async_trait,
    model::{ContentBlock, Prompt, PromptArgument, PromptMessage, Resource, ResourceContents, Role},
};

#[derive(Default)]
pub(crate) struct Workshop {
    writes: AtomicUsize,
    release: Notify,
    grown: AtomicBool,
    changes: Changes,
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

/// Says its
/// arguments back.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Echo {
    /// Any text.
    text: String,
    count: Option<u8>,
    id: Option<u64>,
    ratio: Option<f64>,
    loud: Option<bool>,
    points: Option<Vec<Point>>,
    side: Option<Side>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Point {
    x: i32,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Side {
    Left,
    Right,
}

#[derive(Deserialize, JsonSchema)]
struct Write {
    what: String,
}

type Done = Result<Answer, Failure>;

impl Workshop {
    async fn echo(self: Arc<Self>, echo: Echo, _: Call) -> Done {
        let mut given = serde_json::to_value(echo)?;
        given.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        Ok(Answer::text(given.to_string()))
    }

    async fn write(self: Arc<Self>, Write { what }: Write, _: Call) -> Done {
        Ok(Answer::text(format!("write {} of {what}", self.writes.fetch_add(1, SeqCst) + 1)))
    }

    async fn wait(self: Arc<Self>, _: Nothing, call: Call) -> Done {
        let released = self.release.notified();
        call.progress(1.0, Some(2.0), "waiting");
        released.await;
        Ok(Answer::text("released"))
    }

    async fn release(self: Arc<Self>, _: Nothing, _: Call) -> Done {
        self.release.notify_waiters();
        Ok(Answer::text("done"))
    }

    async fn panic(self: Arc<Self>, _: Nothing, _: Call) -> Done {
        panic!("on purpose")
    }

    async fn media(self: Arc<Self>, _: Nothing, call: Call) -> Done {
        call.log(LogLevel::Debug, "detail");
        Ok(Answer::from(ContentBlock::audio("", "audio/wav"))
            .and(ContentBlock::resource_link(Resource::new("a://b", "b"))))
    }

    async fn interview(self: Arc<Self>, _: Nothing, call: Call) -> Done {
        let form = |message: &str| Question::Form {
            message: message.into(),
            schema: json!({"type": "object", "properties": {}}),
        };
        let (first, second) = (call.ask("first", form("1?")).await?, call.ask("second", form("2?")).await?);
        Ok(Answer::text(format!("{} {}", first["action"], second["action"])))
    }

    async fn grow(self: Arc<Self>, _: Nothing, _: Call) -> Done {
        self.grown.store(true, SeqCst);
        [
            Change::Prompts,
            Change::Resource("a://other".into()),
            Change::Resource("a://b".into()),
            Change::Tools,
        ]
        .into_iter()
        .for_each(|change| self.changes.announce(change));
        tokio::task::yield_now().await;
        Ok(Answer::text("grown"))
    }
}

#[async_trait]
impl Toolset for Workshop {
    fn tools(self: Arc<Self>) -> Vec<Tool> {
        let mut tools = vec![
            Tool::new("echo", Effect::Read, &self, Self::echo),
            Tool::new("file.write", Effect::Add, &self, Self::write),
            Tool::new("wait", Effect::Read, &self, Self::wait),
            Tool::new("release", Effect::Read, &self, Self::release),
            Tool::new("panic", Effect::Read, &self, Self::panic),
            Tool::new("media", Effect::Read, &self, Self::media),
            Tool::new("interview", Effect::Read, &self, Self::interview),
            Tool::new("grow", Effect::Read, &self, Self::grow),
        ];
        tools.extend(self.grown.load(SeqCst).then(|| Tool::new("new", Effect::Read, &self, Self::release)));
        tools
    }

    async fn read_resource(&self, uri: &str, _: &Call) -> Result<Vec<ResourceContents>, Failure> {
        if uri == "a://b" { Ok(vec![ResourceContents::text("b", uri)]) } else { Err(Failure::not_found()) }
    }

    fn prompts(&self) -> Vec<Prompt> {
        vec![Prompt::new(
            "greet",
            Some("Greets."),
            Some(vec![PromptArgument::new("who").with_required(true)]),
        )]
    }

    async fn prompt(
        &self,
        _: &str,
        arguments: &BTreeMap<String, String>,
        _: &Call,
    ) -> Result<Vec<PromptMessage>, Failure> {
        Ok(vec![PromptMessage::new_text(Role::User, format!("Hello, {}", arguments["who"]))])
    }

    async fn complete(&self, completing: &Completing, _: &Call) -> Result<Vec<String>, Failure> {
        Ok((0..150).map(|n| format!("{}{n}", completing.typed)).collect())
    }

    fn changes(&self) -> Option<&Changes> {
        Some(&self.changes)
    }
}
