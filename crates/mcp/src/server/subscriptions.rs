//! Telling clients of changes: on the connection before 2026-07-28, and on `subscriptions/listen` since.

use std::{ops::Not, sync::Arc};

use rmcp::model::ErrorData;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::broadcast::{Receiver, error::RecvError};

use super::Server;
use crate::{Call, Change, Changes, Frame, Outbox, Peer, Reply, Request};

/// Resources that one client may watch, and the longest URI among them.
const MAX_SUBSCRIPTIONS: usize = 256;
const MAX_URI_BYTES: usize = 2048;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Filter {
    #[serde(skip_serializing_if = "Not::not")]
    tools_list_changed: bool,
    #[serde(skip_serializing_if = "Not::not")]
    prompts_list_changed: bool,
    #[serde(skip_serializing_if = "Not::not")]
    resources_list_changed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resource_subscriptions: Vec<String>,
}

impl Filter {
    fn admits(&self, change: &Change) -> bool {
        match change {
            Change::Tools => self.tools_list_changed,
            Change::Prompts => self.prompts_list_changed,
            Change::Resources => self.resources_list_changed,
            Change::Resource(uri) => self.resource_subscriptions.contains(uri),
        }
    }
}

pub(super) fn subscribe(request: &Request, peer: Option<&Peer>, wanted: bool) -> Result<(), ErrorData> {
    let uri = request.required_target()?;
    let peer = peer.ok_or_else(|| ErrorData::invalid_request("subscriptions need a session", None))?;
    let subscribed = &mut peer.state().subscribed;
    if !wanted {
        subscribed.remove(uri);
    } else if subscribed.len() < MAX_SUBSCRIPTIONS && uri.len() <= MAX_URI_BYTES {
        subscribed.insert(uri.clone());
    } else {
        let reason =
            format!("a session may watch {MAX_SUBSCRIPTIONS} resources, with URIs of {MAX_URI_BYTES} bytes");
        return Err(ErrorData::invalid_params(reason, None));
    }
    Ok(())
}

impl Server {
    /// Tells a client that shook hands of each change from now on, until the server closes or the
    /// outbox does.
    pub fn announce_changes(
        &self,
        peer: Arc<Peer>,
        outbox: Outbox,
    ) -> impl Future<Output = ()> + Send + use<> {
        let (server, changes) = (self.clone(), self.0.toolset.changes().map(Changes::subscribe));
        let admits = move |change: &Change| match change {
            Change::Resource(uri) => peer.state().subscribed.contains(uri.as_str()),
            _ => peer.revision().is_some(),
        };
        async move { server.forward(changes, &outbox, json!({}), admits).await }
    }

    pub(super) async fn listen(self, request: Request, call: Call) -> Reply {
        #[derive(Deserialize)]
        struct Params {
            notifications: Filter,
        }
        let (wanted, outbox) = match (request.params::<Params>(), &call.0.outbox) {
            (Ok(params), Some(outbox)) => (params.notifications, outbox),
            (Err(error), _) => return request.refuse(&error),
            (_, None) => {
                return request
                    .refuse(&ErrorData::invalid_request("listening needs a stream of events", None));
            }
        };
        let changes = self.0.toolset.changes().map(Changes::subscribe);
        let filter = if changes.is_some() { wanted } else { Filter::default() };
        let meta = json!({"io.modelcontextprotocol/subscriptionId": request.id});
        let acknowledged = json!({"_meta": meta, "notifications": filter});
        if outbox
            .send(Frame::notification("notifications/subscriptions/acknowledged", &acknowledged))
            .await
            .is_ok()
        {
            tokio::select! {
                () = self.forward(changes, outbox, json!({"_meta": meta}), |change| filter.admits(change)) => {}
                () = call.caller().expired() => {}
            }
        }
        Reply::result(&request.id, "", &json!({"resultType": "complete", "_meta": meta}))
    }

    async fn forward(
        &self,
        changes: Option<Receiver<Change>>,
        outbox: &Outbox,
        params: Value,
        admits: impl Fn(&Change) -> bool,
    ) {
        let forwarding = async {
            let Some(mut changes) = changes else { return std::future::pending().await };
            loop {
                let happened = match changes.recv().await {
                    Ok(change) => vec![change],
                    // What was missed is not known, so every list may be stale.
                    Err(RecvError::Lagged(_)) => vec![Change::Tools, Change::Prompts, Change::Resources],
                    Err(RecvError::Closed) => return,
                };
                for change in happened.into_iter().filter(|change| admits(change)) {
                    if outbox.send(notification(change, params.clone())).await.is_err() {
                        return;
                    }
                }
            }
        };
        tokio::select! {
            () = forwarding => {}
            () = outbox.closed() => {}
            () = self.0.closing.cancelled() => {}
        }
    }
}

fn notification(change: Change, mut params: Value) -> Frame {
    let method = match change {
        Change::Tools => "notifications/tools/list_changed",
        Change::Prompts => "notifications/prompts/list_changed",
        Change::Resources => "notifications/resources/list_changed",
        Change::Resource(uri) => {
            params["uri"] = uri.into();
            "notifications/resources/updated"
        }
    };
    Frame::notification(method, &params)
}
