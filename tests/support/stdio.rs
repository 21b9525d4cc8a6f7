use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio as Pipe},
    sync::mpsc,
    time::Duration,
};

use serde_json::{Value, json};

use super::{Document, MockApi, Process, call, message, toolyard};

pub struct Stdio {
    pub process: Process,
    lines: mpsc::Receiver<String>,
}

impl Stdio {
    pub fn start(command: &mut Command) -> Self {
        let mut process = Process::start(command.stdin(Pipe::piped()).stdout(Pipe::piped()));
        let (output, (sender, lines)) =
            (BufReader::new(process.child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut server = Self { process, lines };
        server.request(&message(0, "ping", json!({})));
        server
    }

    pub fn api(document: &Document, api: &MockApi, flags: &[&str]) -> Self {
        Self::start(toolyard(&["api", "stdio", &document.path, "--base-url", &api.url]).args(flags))
    }

    pub fn send(&mut self, message: &Value) {
        // If the process has ended, `receive` says why.
        let _ = self.process.child.stdin.as_ref().unwrap().write_all(format!("{message}\n").as_bytes());
    }

    #[track_caller]
    pub fn receive(&mut self) -> Value {
        let line = self.lines.recv_timeout(Duration::from_secs(40));
        serde_json::from_str(&line.unwrap_or_else(|_| panic!("no reply: {}", self.process.log()))).unwrap()
    }

    #[track_caller]
    pub fn request(&mut self, message: &Value) -> Value {
        self.send(message);
        self.receive()
    }

    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request(&call(name, arguments))
    }

    pub fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.request(&message(1, "tools/list", json!({})))["result"]["tools"].take())
            .unwrap()
    }

    pub fn names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }
}
