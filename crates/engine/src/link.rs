//! A connection to `link.gd`, which gives the framing. Requests run side by side.

use std::{
    collections::HashMap,
    io::{self, BufReader, Read, Write},
    net::{Shutdown, TcpStream},
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
        mpsc::{self, RecvTimeoutError, SyncSender},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde_json::{Value as Json, json};
use toolyard_godot::{Code, Error, MAX_FILE_BYTES, error, value::live};
use toolyard_tscn::Value;

use crate::Deadline;

/// Replies that may wait for their caller. Past that the engine does.
const BACKLOG: usize = 32;
/// An engine that has not taken a request by then is frozen.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

/// The callers, by the ids of their requests. `None` once the connection is lost.
type Waiting = Mutex<Option<HashMap<u32, SyncSender<(String, Reply)>>>>;

/// It is closed when this is dropped.
pub struct Link {
    stream: Mutex<TcpStream>,
    waiting: Arc<Waiting>,
    last_id: AtomicU32,
}

/// A result, or a part of one.
pub struct Reply {
    /// As the script gave it.
    pub value: Value,
    /// A picture's pixels.
    pub bytes: Vec<u8>,
}

impl Reply {
    /// With a tag on each value that is to be shown.
    pub fn json(&self) -> Json {
        live::json(&self.value)
    }
}

/// Why there is no result.
#[derive(Debug)]
pub enum Fault {
    /// The script said why.
    Refused(Error),
    /// The connection ended.
    Lost,
    /// The deadline passed.
    Late,
}

fn read(stream: &mut impl Read) -> io::Result<(u32, String, Reply)> {
    let mut head = [[0; 4]; 2];
    stream.read_exact(head.as_flattened_mut())?;
    let [text, bytes] = head.map(|length| {
        let (length, mut bytes) = (u64::from(u32::from_le_bytes(length)), Vec::new());
        stream.take(length.min(MAX_FILE_BYTES)).read_to_end(&mut bytes)?;
        if bytes.len() as u64 == length {
            Ok(bytes)
        } else {
            Err(io::Error::from(io::ErrorKind::InvalidData))
        }
    });
    let parts = match String::from_utf8_lossy(&text?).parse().map_err(io::Error::other)? {
        Value::Array(parts) => parts.try_into().ok(),
        _ => None,
    };
    let Some([Value::Int(id), Value::String(kind), mut value]): Option<[Value; 3]> = parts else {
        return Err(io::ErrorKind::InvalidData.into());
    };
    live::restore_objects(&mut value);
    Ok((id as u32, kind, Reply { value, bytes: bytes? }))
}

impl Link {
    /// Takes over a connection whose other end is known.
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(None)?;
        stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
        let waiting = Arc::new(Waiting::new(Some(HashMap::new())));
        let (shared, mut reader) = (Arc::clone(&waiting), BufReader::new(stream.try_clone()?));
        std::thread::Builder::new().name("engine link".into()).spawn(move || {
            while let Ok((id, kind, reply)) = read(&mut reader) {
                let caller = shared.lock().as_ref().and_then(|all| all.get(&id).cloned());
                _ = caller.map(|caller| caller.send((kind, reply)));
            }
            *shared.lock() = None;
            _ = reader.get_ref().shutdown(Shutdown::Both);
        })?;
        Ok(Self { stream: stream.into(), waiting, last_id: 0.into() })
    }

    /// Whether it still stands.
    pub fn is_open(&self) -> bool {
        self.waiting.lock().is_some()
    }

    fn send(&self, message: &Json) -> Result<(), Fault> {
        let (text, mut stream) = (message.to_string(), self.stream.lock());
        stream.write_all(&[&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()).map_err(|_| {
            _ = stream.shutdown(Shutdown::Both);
            Fault::Lost
        })
    }

    /// Sends a request, and gives `on_part` each part. If that breaks off, the part is the result.
    /// With `mark`, the engine prints a mark ahead of its result.
    pub fn follow(
        &self,
        (operation, given, mark): (&str, &Json, bool),
        deadline: &Deadline,
        mut on_part: impl FnMut(Reply) -> ControlFlow<Reply>,
    ) -> Result<Reply, Fault> {
        let (id, (sender, replies)) =
            (self.last_id.fetch_add(1, Ordering::Relaxed), mpsc::sync_channel(BACKLOG));
        self.waiting.lock().as_mut().ok_or(Fault::Lost)?.insert(id, sender);
        let mut is_done = false;
        let outcome =
            self.send(&json!({"id": id, "op": operation, "given": given, "mark": mark})).and_then(|()| {
                loop {
                    match replies.recv_timeout(deadline.slice().ok_or(Fault::Late)?) {
                        Ok((kind, part)) if kind == "part" => {
                            if let ControlFlow::Break(part) = on_part(part) {
                                return Ok(part);
                            }
                        }
                        Ok((kind, reply)) => {
                            is_done = true;
                            return if kind == "result" {
                                Ok(reply)
                            } else {
                                Err(Fault::Refused(refusal(&reply.json())))
                            };
                        }
                        Err(RecvTimeoutError::Timeout) => {}
                        Err(RecvTimeoutError::Disconnected) => return Err(Fault::Lost),
                    }
                }
            });
        self.waiting.lock().as_mut().map(|all| all.remove(&id));
        if !is_done {
            _ = self.send(&json!({"id": id, "op": "withdraw"}));
        }
        outcome
    }
}

/// The error that a script's refusal stands for.
pub fn refusal(said: &Json) -> Error {
    let code = serde_json::from_value(said["code"].clone()).unwrap_or(Code::Internal);
    Error { code, ..error!(Internal, "{}", said["message"].as_str().unwrap_or_default()) }
}

impl Drop for Link {
    fn drop(&mut self) {
        _ = self.stream.lock().shutdown(Shutdown::Both);
    }
}
