use std::{io::Write, net::TcpStream, process::Command};

use reqwest::{
    Method,
    blocking::{Client, ClientBuilder, RequestBuilder},
    header::{HeaderMap, HeaderName},
};
use serde_json::Value;

use super::{Document, MockApi, Process, hello, toolyard};

/// A server on HTTP.
pub struct Http {
    pub process: Process,
    /// `127.0.0.1:PORT`.
    pub address: String,
    pub client: Client,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Http {
    /// Runs a command that is to listen on any free port, and finds that in its log.
    pub fn start(command: &mut Command) -> Self {
        let mut process = Process::start(command);
        let address = process.until(|process| {
            let log = process.log();
            let (_, rest) = log.split_once("listening on http://").or(log.split_once("this host: http://"))?;
            Some(rest.split_once('/')?.0.to_owned())
        });
        Self {
            process,
            address,
            client: ClientBuilder::from(toolyard_client::builder().no_proxy()).build().unwrap(),
        }
    }

    pub fn api(document: &Document, api: &MockApi, flags: &[&str]) -> Self {
        Self::start(toolyard(&["api", &document.path, "--base-url", &api.url, "--port", "0"]).args(flags))
    }

    /// Serves the pets with these settings in a file.
    pub fn configured(settings: &str, api: &MockApi, flags: &[&str]) -> Self {
        let file = Document::new(settings);
        Self::api(&Document::pets(), api, &[&["--config", &file.path], flags].concat())
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// A request with the headers that its message calls for. `headers` replace them, or remove them if empty.
    pub fn prepare(
        &self,
        method: &str,
        path: &str,
        message: Option<&Value>,
        headers: &[(&str, &str)],
    ) -> RequestBuilder {
        let mut all =
            vec![("content-type", "application/json"), ("accept", "application/json, text/event-stream")];
        let params = message.map_or(&Value::Null, |message| &message["params"]);
        if let Some(version) = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str() {
            all.extend([
                ("mcp-protocol-version", version),
                ("mcp-method", message.unwrap()["method"].as_str().unwrap()),
            ]);
            all.extend(params["name"].as_str().or(params["uri"].as_str()).map(|name| ("mcp-name", name)));
        }
        all.retain(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let all = all.iter().chain(headers).filter(|(_, value)| !value.is_empty());
        let all = all.map(|(name, value)| (name.parse::<HeaderName>().unwrap(), value.parse().unwrap()));
        let request = self.client.request(
            Method::from_bytes(method.as_bytes()).unwrap(),
            format!("http://{}{path}", self.address),
        );
        request.headers(all.collect()).body(message.map(Value::to_string).unwrap_or_default())
    }

    pub fn post(&self, message: &Value, headers: &[(&str, &str)]) -> Response {
        self.prepare("POST", "/mcp", Some(message), headers).into()
    }

    pub fn bare(&self, method: &str, path: &str, headers: &[(&str, &str)]) -> Response {
        self.prepare(method, path, None, headers).into()
    }

    /// The id of a new session.
    pub fn session(&self, headers: &[(&str, &str)]) -> String {
        self.post(&hello("2025-11-25"), headers).header("mcp-session-id").into()
    }

    /// Sends a request on a connection that the test can drop.
    pub fn post_and_hold(&self, message: &Value, headers: &[(&str, &str)]) -> TcpStream {
        let (request, body) =
            (self.prepare("POST", "/mcp", Some(message), headers).build().unwrap(), message.to_string());
        let lines =
            request.headers().iter().map(|(name, value)| format!("{name}: {}\r\n", value.to_str().unwrap()));
        let head =
            format!("POST /mcp HTTP/1.1\r\nhost: {}\r\ncontent-length: {}\r\n", self.address, body.len());
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(format!("{head}{}\r\n{body}", lines.collect::<String>()).as_bytes()).unwrap();
        stream
    }
}

impl From<RequestBuilder> for Response {
    fn from(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: response.text().unwrap(),
        }
    }
}

impl Response {
    /// Empty if absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The JSON body, or the data of each event.
    pub fn messages(&self) -> Vec<Value> {
        let texts = match self.header("content-type") {
            "text/event-stream" => self.body.lines().filter_map(|line| line.strip_prefix("data: ")).collect(),
            _ => vec![self.body.as_str()],
        };
        texts
            .into_iter()
            .map(|text| serde_json::from_str(text).unwrap_or_else(|_| panic!("{}: {text}", self.status)))
            .collect()
    }

    pub fn reply(&self) -> Value {
        self.messages().pop().unwrap()
    }
}
