//! JSON messages under a `Content-Length` header, as the language server and the debug adapter both send them.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, Shutdown, TcpStream},
    sync::Arc,
    time::Duration,
};

use parking_lot::{Condvar, Mutex};
use serde_json::Value as Json;

use crate::{Deadline, Fault};

const MAX_MESSAGE_BYTES: u64 = 64 << 20;
/// Messages that nobody has taken. Past that the oldest go.
const BACKLOG: usize = 2000;

/// It is closed when this is dropped.
pub struct Framed {
    stream: Mutex<TcpStream>,
    /// `None` once the connection is lost.
    inbox: Arc<(Mutex<Option<VecDeque<Json>>>, Condvar)>,
}

fn read(stream: &mut impl BufRead) -> io::Result<Json> {
    let (mut length, mut body) = (0, Vec::new());
    for line in stream.by_ref().take(4096).lines() {
        match line?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse().map_err(io::Error::other)?
            }
            Some(_) => {}
            None => break,
        }
    }
    stream.take(MAX_MESSAGE_BYTES.min(length)).read_to_end(&mut body)?;
    let mut message = serde_json::from_slice(&body)?;
    make_whole(&mut message);
    Ok(message)
}

/// Godot reads each number as a float, and so sends some back as `1.0`.
fn make_whole(value: &mut Json) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(make_whole),
        Json::Object(fields) => fields.values_mut().for_each(make_whole),
        _ if let Some(whole) = value.as_f64().filter(|number| value.is_f64() && number.fract() == 0.0) => {
            *value = (whole as i64).into()
        }
        _ => {}
    }
}

impl Framed {
    /// To a port on loopback. `observe` sees each message first, and those that it returns `false` for are dropped.
    pub fn connect(port: u16, mut observe: impl FnMut(&Json) -> bool + Send + 'static) -> io::Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(Duration::from_secs(10)))?;
        let inbox = Arc::new((Mutex::new(Some(VecDeque::new())), Condvar::new()));
        let (shared, mut reader) = (Arc::clone(&inbox), BufReader::new(stream.try_clone()?));
        std::thread::Builder::new().name("editor protocol".into()).spawn(move || {
            while let Ok(message) = read(&mut reader) {
                if let Some(inbox) =
                    observe(&message).then(|| shared.0.lock()).as_mut().and_then(|inbox| inbox.as_mut())
                {
                    inbox.push_back(message);
                    inbox.drain(..inbox.len().saturating_sub(BACKLOG));
                }
                shared.1.notify_all();
            }
            *shared.0.lock() = None;
        })?;
        Ok(Self { stream: stream.into(), inbox })
    }

    /// Sends one.
    pub fn send(&self, message: &Json) -> Result<(), Fault> {
        let text = message.to_string();
        self.stream
            .lock()
            .write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes())
            .map_err(|_| Fault::Lost)
    }

    /// Takes the first that is wanted, once it has come.
    pub fn take(&self, deadline: &Deadline, is_wanted: impl Fn(&Json) -> bool) -> Result<Json, Fault> {
        let mut held = self.inbox.0.lock();
        loop {
            let inbox = held.as_mut().ok_or(Fault::Lost)?;
            if let Some(message) = inbox.iter().position(&is_wanted).and_then(|at| inbox.remove(at)) {
                return Ok(message);
            }
            self.inbox.1.wait_for(&mut held, deadline.slice().ok_or(Fault::Late)?);
        }
    }
}

impl Drop for Framed {
    fn drop(&mut self) {
        _ = self.stream.lock().shutdown(Shutdown::Both);
    }
}
