//! The engines that outlive the call which started them. Each belongs to its principal.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::json;
use toolyard_engine::{Deadline, End, Process};
use toolyard_godot::{Result, error, require};
use toolyard_mcp::Principal;

use crate::Json;

/// Of each kind, at once.
const MAX_RUNNING: usize = 4;
/// Those that have ended and can still be asked about.
const MAX_ENDED: usize = 12;

pub(crate) trait Job: Send + Sync + 'static {
    /// What its ids start with, and the tool that starts one.
    const KIND: (&str, &str);

    fn process(&self) -> &Process;
}

pub(crate) struct Session<J> {
    pub(crate) id: String,
    pub(crate) principal: Principal,
    pub(crate) job: J,
    started: jiff::Timestamp,
    lifetime: Duration,
}

impl<J: Job> Session<J> {
    pub(crate) fn is_running(&self) -> bool {
        self.job.process().end().is_none()
    }

    /// What every kind reports.
    pub(crate) fn record(&self) -> Json {
        let (end, started) = (self.job.process().end(), self.started.as_millisecond());
        let exit = end.map(|end| json!({"code": if let End::Exited(code) = end { Some(code) } else { None }, "how": end.to_string()}));
        json!({"session": self.id, "state": if end.is_none() { "running" } else { "exited" }, "started_at_unix_ms": started, "expires_at_unix_ms": started + self.lifetime.as_millis() as i64, "exit": exit})
    }
}

pub(crate) struct Sessions<J> {
    /// The newest last.
    all: Mutex<Vec<Arc<Session<J>>>>,
    /// Held while one starts, so that the count stays true and calls to the others do not wait.
    starting: Mutex<()>,
}

impl<J> Default for Sessions<J> {
    fn default() -> Self {
        Self { all: Mutex::default(), starting: Mutex::default() }
    }
}

impl<J: Job> Sessions<J> {
    /// Starts one, if there is room. It is ended after `seconds`, and then given to `afterwards`.
    pub(crate) fn start(
        &self,
        principal: &Principal,
        seconds: u64,
        start: impl FnOnce() -> Result<J>,
        afterwards: impl FnOnce(&Session<J>) + Send + 'static,
    ) -> Result<Arc<Session<J>>> {
        let _turn = self.starting.lock();
        self.make_room()?;
        let (id, lifetime) =
            (format!("{}_{}", J::KIND.0, uuid::Uuid::new_v4().simple()), Duration::from_secs(seconds));
        let session = Arc::new(Session {
            id,
            principal: principal.clone(),
            job: start()?,
            started: jiff::Timestamp::now(),
            lifetime,
        });
        self.all.lock().push(Arc::clone(&session));
        let kept = Arc::clone(&session);
        std::thread::spawn(move || {
            kept.job.process().finish(&Deadline::after(lifetime));
            afterwards(&kept);
        });
        Ok(session)
    }

    fn make_room(&self) -> Result<()> {
        let mut all = self.all.lock();
        let running = all.iter().filter(|session| session.is_running()).count();
        require!(
            running < MAX_RUNNING,
            Conflict,
            "{MAX_RUNNING} of these are running already; stop one first"
        );
        if let Some(oldest) =
            all.iter().position(|session| !session.is_running()).filter(|_| all.len() - running >= MAX_ENDED)
        {
            all.remove(oldest);
        }
        Ok(())
    }

    pub(crate) fn of(&self, principal: &Principal) -> Vec<Arc<Session<J>>> {
        self.all.lock().iter().filter(|session| session.principal == *principal).cloned().collect()
    }

    /// The one with this id. With none: the one that runs, or else the last.
    pub(crate) fn get(&self, principal: &Principal, id: Option<&str>) -> Result<Arc<Session<J>>> {
        let mut own = self.of(principal);
        if let Some(id) = id {
            return own
                .into_iter()
                .find(|session| session.id == id)
                .ok_or_else(|| error!(NotFound, "there is no session {id:.80}; {} starts one", J::KIND.1));
        }
        match &own.iter().filter(|session| session.is_running()).collect::<Vec<_>>()[..] {
            [] => own.pop().ok_or_else(|| error!(Unavailable, "none is running; call {}", J::KIND.1)),
            [only] => Ok(Arc::clone(only)),
            several => {
                let ids: Vec<_> = several.iter().map(|session| session.id.as_str()).collect();
                Err(error!(InvalidInput, "several are running; name one of {}", ids.join(", ")))
            }
        }
    }

    pub(crate) fn is_any_running(&self) -> bool {
        self.all.lock().iter().any(|session| session.is_running())
    }
}
