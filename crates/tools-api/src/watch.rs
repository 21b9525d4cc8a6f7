//! A toolset that follows changes to its documents.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::RwLock;
use toolyard_files::Stamp;
use toolyard_mcp::{
    Call, Change, Changes, Failure, Tool, Toolset, async_trait,
    model::{Resource, ResourceContents},
};
use tracing::{info, warn};

use crate::{ApiToolset, Options, Source};

/// The files are looked at, not subscribed to: that also works on network and container mounts.
const INTERVAL: Duration = Duration::from_millis(300);

/// An [`ApiToolset`] that is loaded again when one of its local files changes.
pub struct Watched(Arc<Shared>);

struct Shared {
    current: RwLock<Arc<ApiToolset>>,
    changes: Changes,
}

/// `None` for a file that is missing, or that may have changed while it was read.
pub(crate) type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

pub(crate) fn stamp(path: &Path) -> Option<Stamp> {
    std::fs::metadata(path).and_then(|found| Stamp::from_metadata(&found)).ok()
}

impl Watched {
    /// Watches `toolset`, which was loaded from `sources` with `options`. Needs a Tokio runtime.
    pub fn new(toolset: ApiToolset, sources: Vec<Source>, options: Options) -> Self {
        let seen = toolset.files.clone();
        let shared = Arc::new(Shared { current: RwLock::new(toolset.into()), changes: Changes::default() });
        tokio::spawn(follow(Arc::downgrade(&shared), seen, sources, options));
        Self(shared)
    }

    fn current(&self) -> Arc<ApiToolset> {
        Arc::clone(&self.0.current.read())
    }
}

async fn follow(shared: Weak<Shared>, mut seen: Stamps, sources: Vec<Source>, options: Options) {
    loop {
        tokio::time::sleep(INTERVAL).await;
        let Some(shared) = shared.upgrade() else { return };
        let now = seen.keys().map(|path| (path.clone(), stamp(path))).collect();
        if std::mem::replace(&mut seen, now) == seen {
            continue;
        }
        let old = Arc::clone(&shared.current.read());
        match ApiToolset::load(sources.clone(), options.clone()).await {
            Err(error) => warn!("the tools stay as they were: {error}"),
            // Credentials were handed out, and the listener checked, for what was there at the start.
            Ok(new) if !new.origins.is_subset(&old.origins) || new.credential != old.credential => {
                warn!(
                    "the tools stay as they were: the document's servers or keys have changed, which takes a restart"
                );
            }
            Ok(new) => {
                new.warnings().iter().for_each(|warning| warn!("{warning}"));
                for (path, stamp) in &new.files {
                    seen.entry(path.clone()).or_insert(*stamp);
                }
                *shared.current.write() = new.into();
                [Change::Tools, Change::Resources]
                    .into_iter()
                    .for_each(|change| shared.changes.announce(change));
                info!("the document has changed, and was read again");
            }
        }
    }
}

#[async_trait]
impl Toolset for Watched {
    fn tools(self: Arc<Self>) -> Vec<Tool> {
        self.current().tools()
    }

    fn resources(&self) -> Vec<Resource> {
        self.current().resources()
    }

    async fn read_resource(&self, uri: &str, call: &Call) -> Result<Vec<ResourceContents>, Failure> {
        self.current().read_resource(uri, call).await
    }

    fn changes(&self) -> Option<&Changes> {
        Some(&self.0.changes)
    }
}
