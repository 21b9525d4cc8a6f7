//! Having the person approve a call that writes.

use serde_json::{Value, json};

use super::Server;
use crate::{Arguments, Call, Failure, Question, answer::Kind};

const KEY: &str = "approval";
/// Bytes of one string that the person is shown. No argument is ever left out.
const SHOWN: usize = 2000;

impl Server {
    pub(super) async fn approve(
        &self,
        tool: &str,
        arguments: &Arguments,
        call: &Call,
    ) -> Result<(), Failure> {
        {
            // An answer counts only with the state that ties it to these arguments, and only once.
            let mut rounds = call.0.rounds.lock();
            if !rounds.nonce.take().is_some_and(|nonce| self.0.sealer.redeem(nonce)) {
                rounds.forget(KEY);
            }
        }
        let mut shown = Value::Object(arguments.clone());
        abridge(&mut shown);
        let question = Question::Form {
            message: format!("Allow {tool} to run with these arguments?\n{shown:#}"),
            schema: json!({"type": "object", "properties": {}}),
        };
        let answer = call.ask_for("a person must approve each write on this server", KEY, question).await;
        let refusal = match answer {
            Ok(answer) if answer["action"] == "accept" => return Ok(()),
            Ok(_) => "the person did not approve this call, and it was not run; ask them how to go on".into(),
            Err(Failure(Kind::Failed(reason))) => {
                format!("this call was not approved, and was not run: {reason}")
            }
            Err(failure) => return Err(failure),
        };
        Err(Failure(Kind::Denied(refusal)))
    }
}

fn abridge(value: &mut Value) {
    match value {
        Value::String(text) if text.len() > SHOWN => {
            let kept = text.floor_char_boundary(SHOWN);
            *text = format!("{}… ({} more bytes)", &text[..kept], text.len() - kept);
        }
        Value::Array(items) => items.iter_mut().for_each(abridge),
        Value::Object(members) => members.values_mut().for_each(abridge),
        _ => {}
    }
}
