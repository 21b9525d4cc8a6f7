//! Having the person approve a call that writes.

use serde_json::{Value, json};

use super::Server;
use crate::{Arguments, Call, Failure, Question, answer::Kind};

const KEY: &str = "approval";
/// Longer runs of white space are shown by their length.
const LONGEST_GAP: usize = 32;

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
        let question = Question::Form {
            message: format!("Allow {tool} to run with these arguments?\n{}", legible(arguments)),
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

/// All of the arguments, with nothing that could hide or reorder a part of them on screen.
fn legible(arguments: &Arguments) -> String {
    let mut shown = String::new();
    let characters: Vec<char> = format!("{:#}", Value::Object(arguments.clone())).chars().collect();
    for run in characters.chunk_by(|a, b| a == b || a.is_whitespace() && b.is_whitespace() && *b != '\n') {
        match run[0] {
            '\n' => shown.extend(run),
            first if first.is_whitespace() && run.len() > LONGEST_GAP => {
                shown += &format!("[{} spaces]", run.len())
            }
            _ => run.iter().for_each(|&character| match character {
                '\u{7f}'..='\u{9f}'
                | '\u{200b}'
                | '\u{200e}'
                | '\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}'
                | '\u{feff}'
                | '\u{e0000}'..='\u{e007f}' => shown.extend(character.escape_unicode()),
                _ => shown.push(character),
            }),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_hidden_from_the_person() {
        let text = format!("SELECT 1;{}DROP\u{202e} {}", " ".repeat(2000), "x".repeat(5000));
        let expected =
            format!("{{\n  \"sql\": \"SELECT 1;[2000 spaces]DROP\\u{{202e}} {}\"\n}}", "x".repeat(5000));
        assert_eq!(legible(json!({"sql": text}).as_object().unwrap()), expected);
    }
}
