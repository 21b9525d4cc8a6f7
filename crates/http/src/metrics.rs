//! Prometheus metrics. Labels hold only names that the server chose, so their number is bounded.

use std::{fmt, sync::Arc};

use foldhash::HashMap;
use http::StatusCode;
use parking_lot::RwLock;
use prometheus_client::{
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::{Registry, Unit},
};
use toolyard_mcp::{CallRecord, Observer, Outcome};

/// OpenTelemetry's buckets for MCP operations, with finer ones below.
const BUCKETS: [f64; 14] = [0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 120.0];

/// Counts for one process. Give it to the server as an [`Observer`], and to the endpoint in its
/// [`Settings`](crate::Settings). Clones share the counts.
#[derive(Clone)]
pub struct Metrics(Arc<Inner>);

struct Inner {
    registry: Registry,
    durations: Family<[(&'static str, String); 3], Histogram>,
    /// The same histograms, to be found without building their labels.
    by_tool: RwLock<HashMap<String, Vec<(Outcome, Histogram)>>>,
    responses: Family<[(&'static str, u16); 1], Counter>,
    sessions: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let durations = Family::<_, Histogram>::new_with_constructor(|| Histogram::new(BUCKETS));
        let (mut registry, responses, sessions) = (Registry::default(), Family::default(), Gauge::default());
        registry.register_with_unit(
            "mcp_server_operation_duration",
            "Tool calls",
            Unit::Seconds,
            durations.clone(),
        );
        registry.register("toolyard_http_responses", "HTTP responses", responses.clone());
        registry.register("toolyard_sessions", "Open sessions", sessions.clone());
        Self(Arc::new(Inner { registry, durations, by_tool: RwLock::default(), responses, sessions }))
    }
}

impl Metrics {
    pub(crate) fn count_response(&self, status: StatusCode) {
        self.0.responses.get_or_create(&[("status", status.as_u16())]).inc();
    }

    /// In the OpenMetrics text format.
    pub(crate) fn render(&self, sessions: usize) -> Result<String, fmt::Error> {
        self.0.sessions.set(sessions.try_into().unwrap_or(i64::MAX));
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.0.registry).map(|()| text)
    }
}

impl Observer for Metrics {
    fn observe(&self, record: &CallRecord<'_>) {
        let (tool, seconds) = (record.tool.unwrap_or_default(), record.duration.as_secs_f64());
        let known = self.0.by_tool.read();
        if let Some((_, histogram)) =
            known.get(tool).into_iter().flatten().find(|(outcome, _)| *outcome == record.outcome)
        {
            return histogram.observe(seconds);
        }
        drop(known);
        let labels = [
            ("mcp_method_name", "tools/call"),
            ("gen_ai_tool_name", tool),
            ("outcome", record.outcome.as_str()),
        ];
        let histogram =
            self.0.durations.get_or_create_owned(&labels.map(|(name, value)| (name, value.to_owned())));
        histogram.observe(seconds);
        self.0.by_tool.write().entry(tool.into()).or_default().push((record.outcome, histogram));
    }
}

impl fmt::Debug for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Metrics")
    }
}
