//! The tools that answer without asking the client anything.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use toolyard_mcp::{Answer, Call, Change, Effect, Failure, LogLevel, Tool, model::ContentBlock};

use crate::{Fixture, PNG};

/// A WAV header with no samples.
const WAV: &str = "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=";
const STEP: Duration = Duration::from_millis(50);

/// A fixture for the conformance suite.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Nothing {}

pub(crate) fn all(fixture: &Arc<Fixture>) -> Vec<Tool> {
    let fixed = |name, content: &[ContentBlock]| {
        let answer = Answer { content: content.into(), is_error: false };
        Tool::new(name, Effect::Read, &answer, async |answer, Nothing {}, _| Ok(answer))
    };
    let announcing = |name, change: Change| {
        Tool::new(
            name,
            Effect::Add,
            &(Arc::clone(fixture), change),
            async |(fixture, change): (Arc<Fixture>, _), Nothing {}, _| {
                fixture.changes.announce(change);
                Ok(Answer::text("Announced."))
            },
        )
    };
    let blocks = [
        ContentBlock::text("Some text."),
        ContentBlock::image(PNG, "image/png"),
        ContentBlock::embedded_text("test://embedded", "Inside."),
    ];
    vec![
        fixed("test_simple_text", &blocks[..1]),
        fixed("test_image_content", &blocks[1..2]),
        fixed("test_embedded_resource", &blocks[2..]),
        fixed("test_multiple_content_types", &blocks),
        fixed("test_audio_content", &[ContentBlock::audio(WAV, "audio/wav")]),
        Tool::new("test_error_handling", Effect::Read, &(), async |(), Nothing {}, _| {
            Err(Failure::new("it always fails"))
        }),
        Tool::new("test_tool_with_progress", Effect::Read, &(), progress),
        Tool::new("test_tool_with_logging", Effect::Read, &(), log),
        Tool::new("test_logging_tool", Effect::Read, &(), log),
        announcing("test_trigger_tool_change", Change::Tools),
        announcing("test_trigger_prompt_change", Change::Prompts),
    ]
}

async fn progress((): (), _: Nothing, call: Call) -> Result<Answer, Failure> {
    for done in [0.0, 50.0, 100.0] {
        call.progress(done, Some(100.0), "working");
        tokio::time::sleep(STEP).await;
    }
    Ok(Answer::text("Done."))
}

async fn log((): (), _: Nothing, call: Call) -> Result<Answer, Failure> {
    for stage in ["beginning", "middle", "end"] {
        call.log(LogLevel::Info, stage);
        tokio::time::sleep(STEP).await;
    }
    Ok(Answer::text("Done."))
}
