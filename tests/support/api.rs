use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
};

use super::eventually;

/// An API on loopback that keeps each request, and answers it with whatever bytes a test writes.
pub struct MockApi {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

#[derive(Clone, Debug)]
pub struct Seen {
    /// The method and the target.
    pub line: String,
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

pub trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

/// The way back to the server under test.
pub struct Wire(BufReader<Box<dyn Stream>>);

impl MockApi {
    /// Answers everything with `{}`.
    pub fn new() -> Self {
        Self::with(|_, wire| wire.answer(200, "application/json", "{}"))
    }

    pub fn with(respond: impl Fn(&Seen, &mut Wire) + Send + Sync + 'static) -> Self {
        Self::over("http", |stream| Box::new(stream), respond)
    }

    /// On HTTPS. Also returns its certificate, in PEM.
    pub fn with_tls(respond: impl Fn(&Seen, &mut Wire) + Send + Sync + 'static) -> (Self, String) {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let config = rustls::ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap();
        let config = config.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key.into());
        let config = Arc::new(config.unwrap());
        let wrap = move |stream| {
            Box::new(rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), stream))
                as _
        };
        (Self::over("https", wrap, respond), made.cert.pem())
    }

    fn over(
        scheme: &str,
        wrap: impl Fn(TcpStream) -> Box<dyn Stream> + Send + 'static,
        respond: impl Fn(&Seen, &mut Wire) + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let api =
            Self { url: format!("{scheme}://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let (seen, respond) = (api.seen.clone(), Arc::new(respond));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (mut wire, seen, respond) =
                    (Wire(BufReader::new(wrap(stream))), seen.clone(), respond.clone());
                std::thread::spawn(move || {
                    while let Some(request) = wire.request() {
                        seen.lock().unwrap().push(request.clone());
                        respond(&request, &mut wire);
                    }
                });
            }
        });
        api
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    /// The latest request, once there is one.
    pub fn last(&self) -> Seen {
        eventually(|| self.seen().pop())
    }
}

impl Seen {
    /// Empty if absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }
}

impl Wire {
    fn request(&mut self) -> Option<Seen> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            self.0.read_until(b'\n', &mut head).ok().filter(|&read| read > 0)?;
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&head).ok()?;
        let headers = request
            .headers
            .iter()
            .map(|header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into()));
        let mut seen = Seen {
            line: format!("{} {}", request.method?, request.path?),
            headers: headers.collect(),
            body: Vec::new(),
        };
        seen.body.resize(seen.header("content-length").parse().unwrap_or(0), 0);
        self.0.read_exact(&mut seen.body).ok().map(|()| seen)
    }

    /// Whether the other side is still there.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        self.0.get_mut().write_all(bytes.as_ref()).and_then(|()| self.0.get_mut().flush()).is_ok()
    }

    /// `media_type` may be followed by further header lines.
    pub fn answer(&mut self, status: u16, media_type: &str, body: impl AsRef<[u8]>) {
        let head = format!(
            "HTTP/1.1 {status} X\r\ncontent-type: {media_type}\r\ncontent-length: {}\r\n\r\n",
            body.as_ref().len()
        );
        self.write([head.as_bytes(), body.as_ref()].concat());
    }

    pub fn redirect(&mut self, status: u16, to: &str) {
        self.answer(status, &format!("text/plain\r\nlocation: {to}"), "");
    }

    pub fn wait_for_hang_up(&mut self) {
        let _ = self.0.read(&mut [0]);
    }

    pub fn hang_up(&mut self) {
        self.0 = BufReader::new(Box::new(std::io::empty()));
    }
}
