//! An engine that we started, with a script of ours in it: a worker, or a game with the probe.

use std::{
    io::{self, Read},
    net::{Ipv4Addr, TcpListener},
    ops::ControlFlow,
    sync::OnceLock,
    time::Duration,
};

use parking_lot::Mutex;
use serde_json::{Value as Json, json};
use subtle::ConstantTimeEq;
use toolyard_godot::{Result, error};

use crate::{Deadline, Fault, Launch, Link, Process, Reply, Screen, scripts};

/// How long an engine whose connection is lost may take to end, so that we can say how it did.
const DYING: Duration = Duration::from_secs(5);

/// It dials a loopback port of its own, and shows a secret that only its private folder holds.
pub struct Guest {
    /// Its engine.
    pub process: Process,
    door: Mutex<Option<(TcpListener, String)>>,
    link: OnceLock<Link>,
}

impl Guest {
    /// Starts a worker, without waiting for it.
    pub fn worker(launch: Launch) -> Result<Self> {
        Self::start(launch, "worker.gd", json!({}), Screen::None)
    }

    /// Starts an editor likewise.
    pub fn editor(launch: Launch) -> Result<Self> {
        Self::start(launch, "session.gd", json!({}), Screen::None)
    }

    /// Starts a game likewise. `main_loop` is the class of its tree.
    pub fn game(
        launch: Launch,
        main_loop: &str,
        (width, height): (u32, u32),
        screen: Screen,
    ) -> Result<Self> {
        launch
            .write("main_loop.gd", scripts::lenient(scripts::LAUNCH).replacen("SceneTree", main_loop, 1))?;
        Self::start(launch, "main_loop.gd", json!({"width": width, "height": height}), screen)
    }

    fn start(launch: Launch, script: &str, mut orders: Json, screen: Screen) -> Result<Self> {
        let listen = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            listener.set_nonblocking(true)?;
            io::Result::Ok((listener.local_addr()?.port(), listener))
        };
        let (port, listener) =
            listen().map_err(|cause| error!(Unavailable, "no loopback port can be opened: {cause}"))?;
        let secret = uuid::Uuid::new_v4().simple().to_string();
        (orders["port"], orders["secret"]) = (port.into(), secret.as_str().into());
        launch.write("orders.json", orders.to_string())?;
        scripts::guest().try_for_each(|(name, source)| launch.write(name, source).map(drop))?;
        let script = launch.scratch().join(script);
        let process = launch.with(["--script".into(), script]).on(screen)?;
        Ok(Self { process, door: Some((listener, secret)).into(), link: OnceLock::new() })
    }

    fn link(&self, deadline: &Deadline) -> Result<&Link, Fault> {
        let admit = |(listener, secret): &(TcpListener, String)| {
            let ((mut stream, _), mut shown) = (listener.accept().ok()?, vec![0; secret.len()]);
            stream.set_nonblocking(false).and(stream.set_read_timeout(Some(Duration::from_secs(1)))).ok()?;
            stream.read_exact(&mut shown).ok().filter(|()| shown.ct_eq(secret.as_bytes()).into())?;
            Link::new(stream).ok()
        };
        let found = deadline.poll(Duration::from_millis(1), || {
            let mut door = self.door.lock();
            if let Some(link) = door.as_ref().and_then(admit) {
                (_, *door) = (self.link.set(link), None);
            }
            self.link.get().map(Ok).or_else(|| self.process.end().map(|_| Err(Fault::Lost)))
        });
        found.unwrap_or(Err(Fault::Late))
    }

    /// Asks it, as [`Link::follow`] does. With `mark`, all that the request printed is in the log afterwards.
    pub fn follow(
        &self,
        request: (&str, &Json, bool),
        deadline: &Deadline,
        on_part: impl FnMut(Reply) -> ControlFlow<Reply>,
    ) -> Result<Reply, Fault> {
        let marks = self.process.marks();
        let outcome = self.link(deadline).and_then(|link| link.follow(request, deadline, on_part));
        match outcome {
            Err(Fault::Lost) => _ = self.process.finish(&Deadline::after(DYING)),
            Ok(_) | Err(Fault::Refused(_)) if request.2 => self.process.catch_up(marks),
            _ => {}
        }
        outcome
    }
}
