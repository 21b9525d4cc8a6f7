//! The log, on standard error.

use std::fmt;

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::{
    filter::Targets,
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    prelude::*,
    registry::LookupSpan,
};

/// Starts logging. Libraries stay silent, since theirs may hold URLs and headers.
pub(crate) fn start(command: &'static str) {
    let ours = Targets::new().with_target("toolyard", Level::INFO);
    let lines = tracing_subscriber::fmt::layer().event_format(Plain { command }).with_writer(std::io::stderr);
    tracing_subscriber::registry().with(lines.log_internal_errors(false)).with(ours).init();
}

/// Lines for a person: `toolyard api: warning: ...`.
struct Plain {
    command: &'static str,
}

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N>
    for Plain
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let severity = match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            _ => "",
        };
        write!(line, "toolyard {}: {severity}", self.command)?;
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}
