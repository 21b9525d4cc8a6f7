//! The one HTTP client behind all calls and documents.

use std::{io, sync::Arc, time::Duration};

use reqwest::{Client, Response};
use tokio::{runtime::Handle, sync::OnceCell};
use toolyard_client::{Download, Downloaded, explain};
use toolyard_openapi::{Fetch, Fetched, Request};
use url::Url;

/// How long one file of a document may take.
const FETCH_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Upstream {
    /// Made on first use, so that start-up does not wait for the system's roots.
    client: OnceCell<Client>,
    use_proxy: bool,
}

impl Upstream {
    pub(crate) fn new(use_proxy: bool) -> Self {
        Self { client: OnceCell::new(), use_proxy }
    }

    pub(crate) async fn client(&self) -> io::Result<&Client> {
        let use_proxy = self.use_proxy;
        let build = move || {
            if use_proxy { toolyard_client::builder() } else { toolyard_client::builder().no_proxy() }.build()
        };
        self.client.get_or_try_init(async || tokio::task::spawn_blocking(build).await?.map_err(explain)).await
    }

    /// Sends one request, and follows no redirect.
    pub(crate) async fn send(&self, request: Request) -> io::Result<Response> {
        let Request { method, url, mut headers, body } = request;
        // Some servers refuse these methods without a length, even of nothing.
        if body.as_ref().is_none_or(|body| body.is_empty())
            && matches!(method.as_str(), "POST" | "PUT" | "PATCH")
        {
            headers.insert(http::header::CONTENT_LENGTH, 0.into());
        }
        let mut request = reqwest::Request::new(method, url);
        (*request.headers_mut(), *request.body_mut()) = (headers, body.map(Into::into));
        self.client().await?.execute(request).await.map_err(explain)
    }
}

/// Gets documents for a thread that may block. No credential of the API goes with them.
pub(crate) struct Fetcher {
    pub(crate) upstream: Arc<Upstream>,
    pub(crate) runtime: Handle,
}

impl Fetch for Fetcher {
    fn fetch(&self, url: &Url, limit: usize) -> io::Result<Fetched> {
        let accept = "application/json, application/yaml, */*;q=0.8";
        let download = Download { accept, limit, timeout: FETCH_TIMEOUT };
        self.runtime.block_on(async {
            Ok(match download.get(self.upstream.client().await?, url.clone(), |_| false).await? {
                Downloaded::File(bytes, _) => Fetched::Body(bytes),
                Downloaded::Elsewhere(target) => Fetched::Redirect(target),
            })
        })
    }
}
