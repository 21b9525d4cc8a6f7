//! The log, and the audit log.

mod audit;
mod rotating;

use std::{
    fmt,
    sync::{Mutex, OnceLock},
};

use anyhow::Context;
use toolyard_mcp::{CallRecord, Observer};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::{
    filter::Targets,
    fmt::{FmtContext, FormatEvent, FormatFields, FormattedFields, format::Writer, writer::BoxMakeWriter},
    prelude::*,
    registry::LookupSpan,
};

pub(crate) use self::audit::AuditLog;
use self::rotating::RotatingFile;
use crate::settings::{Log, LogFormat, LogLevel, LogSink};

/// Whether standard error carries JSON lines, once logging has started.
static IS_JSON: OnceLock<bool> = OnceLock::new();

/// Starts logging. Libraries stay silent, since their messages may hold URLs and headers.
pub(crate) fn start(command: &'static str, log: &Log) -> anyhow::Result<()> {
    let level = match log.level {
        LogLevel::Error => Level::ERROR,
        LogLevel::Warn => Level::WARN,
        LogLevel::Info => Level::INFO,
        LogLevel::Debug => Level::DEBUG,
    };
    let sink = match &log.sink {
        LogSink::Stderr => BoxMakeWriter::new(std::io::stderr),
        LogSink::File { path } => BoxMakeWriter::new(Mutex::new(
            RotatingFile::open(path).with_context(|| format!("`log_sink`: {}", path.display()))?,
        )),
    };
    IS_JSON.get_or_init(|| log.format == LogFormat::Json && matches!(log.sink, LogSink::Stderr));
    let lines = tracing_subscriber::fmt::layer().with_writer(sink).log_internal_errors(false);
    let lines = match log.format {
        LogFormat::Text => lines.event_format(Plain { command }).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).with_target(false).boxed(),
    };
    Ok(tracing_subscriber::registry()
        .with(lines)
        .with(Targets::new().with_target("toolyard", level))
        .try_init()?)
}

/// Says on standard error why the process ends.
pub(crate) fn fatal(error: &anyhow::Error) {
    match IS_JSON.get() {
        Some(true) => tracing::error!("{error:#}"),
        _ => eprintln!("toolyard: error: {error:#}"),
    }
}

/// Logs each call at the debug level.
pub(crate) struct CallLog;

impl Observer for CallLog {
    fn observe(&self, record: &CallRecord<'_>) {
        let (who, outcome) = (record.caller.account.as_str(), record.outcome.as_str());
        tracing::debug!(who, tool = record.tool, outcome, duration = ?record.duration, "a call ended");
    }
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
        write!(line, "toolyard {}: ", self.command)?;
        if let Some(mount) = context.lookup_current() {
            mount.extensions().get::<FormattedFields<N>>().map_or(Ok(()), |name| write!(line, "{name}: "))?;
        }
        line.write_str(severity)?;
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}
