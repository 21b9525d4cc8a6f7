//! The tools that ask the client. None knows which revision it is serving.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolyard_mcp::{Answer, Call, Effect, Failure, Question, Tool};

use crate::tools::Nothing;

/// Asks the client's model.
#[derive(Deserialize, JsonSchema)]
struct Sample {
    prompt: String,
}

/// Asks the person.
#[derive(Deserialize, JsonSchema)]
struct Elicit {
    message: String,
}

type Round = Vec<(&'static str, Question)>;

pub(crate) fn all() -> Vec<Tool> {
    let asking = |name, rounds: Vec<Round>| {
        Tool::new(name, Effect::Read, &rounds, |rounds, Nothing {}, call| ask(rounds, call))
    };
    let one = |name, key, question| asking(name, vec![vec![(key, question)]]);
    let every_kind = vec![
        ("user_name", form("name")),
        ("greeting", sampling("Say hello.")),
        ("client_roots", Question::Roots),
    ];
    vec![
        Tool::new("test_sampling", Effect::Read, &(), |(), Sample { prompt }, call| {
            ask(vec![vec![("reply", sampling(&prompt))]], call)
        }),
        Tool::new("test_elicitation", Effect::Read, &(), |(), Elicit { message }, call| {
            let schema = json!({"type": "object", "properties": {"username": {"type": "string"}, "email": {"type": "string"}}});
            ask(vec![vec![("details", Question::Form { message, schema })]], call)
        }),
        one("test_elicitation_sep1034_defaults", "details", with_fields(&defaults())),
        one("test_elicitation_sep1330_enums", "choices", with_fields(&enums())),
        one("test_missing_capability", "reply", sampling("Say hello.")),
        one("test_streaming_elicitation", "user_name", form("name")),
        one("test_input_required_result_elicitation", "user_name", form("name")),
        one("test_input_required_result_sampling", "capital_question", sampling("Name a capital.")),
        one("test_input_required_result_list_roots", "client_roots", Question::Roots),
        one(
            "test_input_required_result_request_state",
            "confirm",
            with_fields(&json!({"ok": {"type": "boolean"}})),
        ),
        one(
            "test_input_required_result_tampered_state",
            "confirm",
            with_fields(&json!({"ok": {"type": "boolean"}})),
        ),
        asking("test_input_required_result_multiple_inputs", vec![every_kind.clone()]),
        asking(
            "test_input_required_result_multi_round",
            vec![vec![("step1", form("name"))], vec![("step2", form("color"))]],
        ),
        Tool::new(
            "test_input_required_result_capabilities",
            Effect::Read,
            &every_kind,
            |mut round: Round, Nothing {}, call: Call| {
                round.retain(|(_, question)| call.can_ask(question));
                ask(vec![round], call)
            },
        ),
    ]
}

async fn ask(rounds: Vec<Round>, call: Call) -> Result<Answer, Failure> {
    let mut answers = Vec::new();
    for round in rounds {
        // Every question of a round is put before any failure is passed on.
        let mut replies = Vec::new();
        for (key, question) in round {
            replies.push(call.ask(key, question).await);
        }
        answers.extend(replies.into_iter().collect::<Result<Vec<_>, _>>()?);
    }
    Ok(Answer::text(format!("state-ok: {}", Value::from(answers))))
}

pub(crate) fn form(field: &str) -> Question {
    with_fields(&json!({field: {"type": "string"}}))
}

fn with_fields(properties: &Value) -> Question {
    Question::Form {
        message: "Please fill this in.".into(),
        schema: json!({"type": "object", "properties": properties}),
    }
}

fn sampling(prompt: &str) -> Question {
    Question::Sampling(
        json!({"messages": [{"role": "user", "content": {"type": "text", "text": prompt}}], "maxTokens": 100}),
    )
}

fn defaults() -> Value {
    json!({
        "name": {"type": "string", "default": "John Doe"},
        "age": {"type": "integer", "default": 30},
        "score": {"type": "number", "default": 95.5},
        "status": {"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
        "verified": {"type": "boolean", "default": true},
    })
}

fn enums() -> Value {
    let (plain, titled) = (
        json!(["option1", "option2"]),
        json!([{"const": "value1", "title": "One"}, {"const": "value2", "title": "Two"}]),
    );
    json!({
        "untitledSingle": {"type": "string", "enum": plain},
        "titledSingle": {"type": "string", "oneOf": titled},
        "legacyEnum": {"type": "string", "enum": ["opt1", "opt2"], "enumNames": ["One", "Two"]},
        "untitledMulti": {"type": "array", "items": {"type": "string", "enum": plain}},
        "titledMulti": {"type": "array", "items": {"anyOf": titled}},
    })
}
