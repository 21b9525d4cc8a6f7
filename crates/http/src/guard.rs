//! The checks that a request passes before its body is read.

mod credential;
mod forwarding;
mod host;
mod origin;
mod rate;

use http::{Method, request::Parts};
use toolyard_mcp::Caller;

pub(crate) use self::credential::{is_same, text};
pub use self::{credential::Credential, host::HostRule, origin::OriginRule};
use self::{credential::Doorkeeper, rate::Limiter};
use crate::{Access, Settings, refusal::Refusal};

pub(crate) struct Guards {
    pub(crate) access: Access,
    doorkeeper: Doorkeeper,
    limiter: Option<Limiter>,
}

impl Guards {
    pub(crate) fn new(settings: &Settings) -> Self {
        let access = settings.access.clone();
        Self { doorkeeper: Doorkeeper::new(&access), limiter: settings.rate.map(Limiter::new), access }
    }

    /// Every guard, in order. The body's size and the session are checked after these.
    pub(crate) async fn admit(&self, request: &Parts) -> Result<Caller, Refusal> {
        self.check_address(request)?;
        let caller = self.doorkeeper.identify(&request.headers).await?;
        // A POST is charged for the messages in it.
        self.charge(&caller, (request.method != Method::POST).into())?;
        Ok(caller)
    }

    /// The guards that hold even where no credential is asked for.
    pub(crate) fn check_address(&self, request: &Parts) -> Result<(), Refusal> {
        if self.access.refuse_forwarded {
            forwarding::refuse_headers(&request.headers)?;
        }
        forwarding::refuse_query(&request.uri)?;
        self.access.host.check(request)?;
        self.access.origin.check(request)
    }

    /// Counts messages against the caller's rate.
    pub(crate) fn charge(&self, caller: &Caller, messages: usize) -> Result<(), Refusal> {
        self.limiter.as_ref().map_or(Ok(()), |limiter| limiter.charge(&caller.account, messages))
    }
}
