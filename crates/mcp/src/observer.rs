//! What became of each tool call, for audit logs and metrics.

use std::time::Duration;

use crate::Caller;

/// Is told of every tool call when it ends. It must not block.
pub trait Observer: Send + Sync {
    /// A call has ended.
    fn observe(&self, record: &CallRecord<'_>);
}

/// One tool call. It holds nothing that the caller wrote.
#[derive(Debug)]
#[non_exhaustive]
pub struct CallRecord<'a> {
    /// Who called.
    pub caller: &'a Caller,
    /// The tool's listed name; `None` if there is no such tool.
    pub tool: Option<&'a str>,
    /// How it ended.
    pub outcome: Outcome,
    /// From its arrival to its end.
    pub duration: Duration,
}

/// How a tool call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The tool succeeded.
    Ok,
    /// The tool ran and failed.
    Error,
    /// The request or its arguments were refused.
    Invalid,
    /// The person did not approve it, or could not be asked.
    Denied,
    /// The client was asked for input, and is to call again.
    InputRequired,
    /// The caller had too many calls waiting.
    Busy,
    /// The client cancelled it or went away.
    Cancelled,
    /// The tool panicked.
    Panicked,
}

impl Outcome {
    /// Its name in logs and metrics.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Error => "error",
            Self::Invalid => "invalid",
            Self::Denied => "denied",
            Self::InputRequired => "input_required",
            Self::Busy => "busy",
            Self::Cancelled => "cancelled",
            Self::Panicked => "panicked",
        }
    }
}
