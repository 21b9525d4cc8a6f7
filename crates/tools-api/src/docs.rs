//! The documentation that an llms.txt lists: a search tool, and each page as a resource.

mod listing;
mod passages;

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    runtime::Handle,
    sync::{Mutex, OnceCell},
};
use tokio_util::sync::CancellationToken;
use toolyard_client::{Download, Downloaded};
use toolyard_files::Root;
use toolyard_mcp::{Answer, Call, Effect, Failure, Tool, model::Resource};
use toolyard_openapi::Source;
use tracing::warn;
use url::Url;

use self::passages::Passages;
use crate::{ApiOrigin, Options, files, name::squeeze, upstream::Upstream};

const MAX_PAGES: usize = 2000;
const MAX_PAGE_BYTES: usize = 4 << 20;
const MAX_SITE_BYTES: usize = 32 << 20;
const CONCURRENCY: usize = 8;
const PAGE: Download = Download {
    accept: "text/markdown, text/plain;q=0.9, */*;q=0.5",
    limit: MAX_PAGE_BYTES,
    timeout: Duration::from_secs(30),
};
/// How long a search waits for pages that are still loading.
const PATIENCE: Duration = Duration::from_secs(5);

/// Search the documentation. Gives the best passages, each with the URL of its page, which is also a resource.
#[derive(Deserialize, JsonSchema)]
struct SearchDocs {
    #[schemars(length(min = 1, max = 1000))]
    query: String,
    /// The most passages. Default: 8
    #[schemars(range(min = 1, max = 20))]
    limit: Option<usize>,
}

pub(crate) struct Site {
    /// The first is the llms.txt itself.
    pub(crate) pages: Vec<Page>,
    name: String,
    allowed: Vec<ApiOrigin>,
    /// The folder of a local llms.txt.
    folder: Option<Arc<Root>>,
    upstream: Arc<Upstream>,
    bytes: AtomicUsize,
    loaded: CancellationToken,
    passages: Mutex<Arc<Passages>>,
}

pub(crate) struct Page {
    pub(crate) resource: Resource,
    source: Source,
    text: OnceCell<Arc<str>>,
    /// Reading it as a resource tries again.
    has_failed: AtomicBool,
}

impl Page {
    fn new(source: Source, title: &str) -> Self {
        let uri = match &source {
            Source::Url(url) if url.username().is_empty() && url.password().is_none() => url.to_string(),
            Source::Url(_) => source.to_string(),
            Source::Path(path) => {
                format!("docs://{}", squeeze(&path.to_string_lossy(), |c| c.is_ascii_alphanumeric()))
            }
        };
        Self {
            resource: Resource::new(uri, title).with_mime_type("text/markdown"),
            source,
            text: OnceCell::new(),
            has_failed: false.into(),
        }
    }
}

impl Site {
    /// From the text of the llms.txt at `source`. The pages begin to load. Also returns what was left out.
    pub(crate) fn start(
        source: &Source,
        text: &str,
        options: &Options,
        upstream: &Arc<Upstream>,
        runtime: &Handle,
    ) -> (Arc<Self>, Option<String>) {
        let links = listing::links(source, text);
        let home = source.url().or_else(|| listing::usual_site(&links));
        let allowed: Vec<_> =
            home.map(ApiOrigin::of).into_iter().chain(options.docs_origins.iter().cloned()).collect();
        let name = home
            .and_then(Url::host_str)
            .unwrap_or("local")
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let (own, foreign): (Vec<_>, Vec<_>) = links
            .into_iter()
            .partition(|(link, _)| link.url().is_none_or(|url| allowed.contains(&ApiOrigin::of(url))));
        let left_out = match foreign.first() {
            _ if own.len() > MAX_PAGES => {
                Some(format!("{source}: only its first {MAX_PAGES} pages are read"))
            }
            Some((first, _)) => Some(format!(
                "{source}: {} pages on other origins are left out, such as {first}; allow one with --docs-origin",
                foreign.len()
            )),
            None => None,
        };
        // Its own query may hold a key.
        let mut list =
            Page::new(source.to_string().parse().unwrap_or_else(|never| match never {}), "llms.txt");
        list.text = OnceCell::new_with(Some(text.into()));
        let pages = own.into_iter().take(MAX_PAGES).map(|(link, title)| Page::new(link, &title));
        let folder = match source {
            Source::Path(path) => {
                std::path::absolute(path).ok().and_then(|path| Root::open(path.parent()?, None).ok())
            }
            Source::Url(_) => None,
        };
        let site = Arc::new(Self {
            pages: [list].into_iter().chain(pages).collect(),
            name,
            allowed,
            folder: folder.map(Arc::new),
            upstream: Arc::clone(upstream),
            bytes: 0.into(),
            loaded: CancellationToken::new(),
            passages: Mutex::default(),
        });
        runtime.spawn(Arc::clone(&site).load());
        (site, left_out)
    }

    pub(crate) fn tool_name(&self) -> String {
        format!("search_docs__{}", self.name)
    }

    pub(crate) fn tool(self: &Arc<Self>, name: String) -> Tool {
        Tool::new(name, Effect::Read, self, Self::search)
    }

    async fn load(self: Arc<Self>) {
        let load = |at: usize| {
            let site = Arc::clone(&self);
            async move { _ = site.text(at).await.inspect_err(|fault| warn!("{fault}")) }
        };
        stream::iter(0..self.pages.len()).for_each_concurrent(CONCURRENCY, load).await;
        self.loaded.cancel();
        _ = self.passages().await;
    }

    pub(crate) async fn text(&self, at: usize) -> Result<Arc<str>, String> {
        let Page { source, text, has_failed, .. } = &self.pages[at];
        let read = async || {
            let read = self.read(source).await;
            read.map(Arc::from).map_err(|error| format!("the page {source} cannot be read: {error}"))
        };
        let text = text.get_or_try_init(read).await.cloned();
        has_failed.store(text.is_err(), Ordering::Relaxed);
        text
    }

    async fn read(&self, source: &Source) -> io::Result<String> {
        if self.bytes.load(Ordering::Relaxed) > MAX_SITE_BYTES {
            return Err(io::Error::other(format!(
                "the pages before it hold over {} MiB",
                MAX_SITE_BYTES >> 20
            )));
        }
        let (bytes, is_html) = match (source, self.folder.clone()) {
            (Source::Url(url), _) => self.fetch(url.clone()).await?,
            (Source::Path(path), Some(folder)) => {
                let path = path.clone();
                let bytes = tokio::task::spawn_blocking(move || files::read(&folder, &path, MAX_PAGE_BYTES));
                (bytes.await??, source.extension().as_deref() == Some("html"))
            }
            (Source::Path(_), None) => return Err(io::Error::other("it is a local file")),
        };
        self.bytes.fetch_add(bytes.len(), Ordering::Relaxed);
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        if text.contains('\0') {
            return Err(io::Error::other("it is not text"));
        }
        Ok(if is_html { nanohtml2text::html2text(&text) } else { text.into_owned() }.replace("\r\n", "\n"))
    }

    /// The body, and whether it is HTML. No credential is sent.
    async fn fetch(&self, url: Url) -> io::Result<(Vec<u8>, bool)> {
        let is_allowed = |next: &Url| self.allowed.contains(&ApiOrigin::of(next));
        match PAGE.get(self.upstream.client().await?, url, is_allowed).await? {
            Downloaded::Elsewhere(next) => Err(io::Error::other(format!(
                "it moved to {}; allow that with --docs-origin",
                ApiOrigin::of(&next)
            ))),
            Downloaded::File(bytes, _) if bytes.len() > MAX_PAGE_BYTES => {
                Err(io::Error::other(format!("it is over {} MiB", MAX_PAGE_BYTES >> 20)))
            }
            Downloaded::File(bytes, kind) => {
                Ok((bytes, kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"))))
            }
        }
    }

    /// Of the pages that have arrived.
    async fn passages(&self) -> Result<Arc<Passages>, Failure> {
        let mut current = self.passages.lock().await;
        let arrived =
            self.pages.iter().enumerate().filter_map(|(at, page)| {
                Some((at, page.resource.name.clone(), Arc::clone(page.text.get()?)))
            });
        let arrived: Vec<_> = arrived.collect();
        if arrived.len() != current.pages {
            *current = Arc::new(tokio::task::spawn_blocking(move || Passages::new(&arrived)).await?);
        }
        Ok(Arc::clone(&current))
    }

    async fn search(self: Arc<Self>, asked: SearchDocs, _: Call) -> Result<Answer, Failure> {
        _ = tokio::time::timeout(PATIENCE, self.loaded.cancelled()).await;
        let passages = self.passages().await?;
        let found = passages.best(&asked.query, asked.limit.unwrap_or(8)).map(|passage| {
            let page = &self.pages[passage.page].resource;
            json!({"url": page.uri, "title": page.name, "heading": passage.heading, "text": passage.text})
        });
        let mut answer = json!({"passages": found.collect::<Value>()});
        let failed = self.pages.iter().filter(|page| page.has_failed.load(Ordering::Relaxed)).count();
        let waiting =
            self.pages.iter().filter(|page| !page.text.initialized()).count().saturating_sub(failed);
        for (key, count) in [("pages_still_loading", waiting), ("pages_unreadable", failed)] {
            if count > 0 {
                answer[key] = count.into();
            }
        }
        Ok(Answer::text(answer.to_string()))
    }
}
