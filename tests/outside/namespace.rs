//! A listener on every interface.
#![cfg(target_os = "linux")]

use crate::support::{Document, Process};

/// In a network namespace of its own, where nothing can reach the port.
#[test]
#[ignore = "needs unshare"]
fn open_on_every_interface_warns_unless_there_is_a_token() {
    let document = Document::pets();
    for (flags, warns) in [(&[][..], true), (&["--http-token-env", "T"], false)] {
        let mut command = std::process::Command::new("unshare");
        command.args([
            "-rn",
            env!("CARGO_BIN_EXE_toolyard"),
            "api",
            &document.path,
            "--base-url",
            "http://127.0.0.1:9",
        ]);
        let mut server = Process::start(command.args(["--http", "0.0.0.0:8765"]).args(flags).env("T", "t"));
        server.until(|server| {
            server.log().contains("other hosts: http://<this host's LAN address>:8765/mcp").then_some(())
        });
        server.terminate();
        server.wait();
        assert!(server.log().contains(
            "listening on 0.0.0.0:8765, every interface\ntoolyard api: this host: http://127.0.0.1:8765/mcp"
        ));
        assert_eq!(server.log().contains("warning: no token"), warns);
    }
}
