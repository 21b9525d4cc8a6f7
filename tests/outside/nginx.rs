//! The shipped nginx configurations, with only their ports and paths changed.

use std::{
    io::{BufRead, BufReader},
    process::Command,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::{
    installed,
    support::{
        Document, Http, Issuer, MockApi, Process, Response, call, eventually, free_port, hello, message,
        text, toolyard,
    },
};

const HOST: &str = "mcp.example.com";

struct Nginx {
    _process: Process,
    _home: tempfile::TempDir,
    client: Client,
    port: u16,
}

impl Nginx {
    fn start(shipped: &str, replicas: &[&Http]) -> Self {
        let (home, port, made) = (
            tempfile::tempdir().unwrap(),
            free_port(),
            rcgen::generate_simple_self_signed([HOST.into()]).unwrap(),
        );
        let folder = home.path().display().to_string();
        let mut site = shipped.replace("listen 443", &format!("listen 127.0.0.1:{port}"));
        site = site.replace("/etc/ssl/toolyard", &folder).replace("/etc/toolyard", &folder);
        for (index, replica) in replicas.iter().enumerate() {
            site = site.replace(&format!("127.0.0.1:300{}", index + 1), &replica.address);
        }
        let paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {folder}/{kind};"))
            .join("");
        let whole = format!(
            "user root; daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {paths}\n{site} }}"
        );
        let hop = "proxy_set_header X-Godot-Mcp-Proxy-Hop h0p;".into();
        for (name, text) in [
            ("nginx.conf", whole),
            ("hop.conf", hop),
            ("fullchain.pem", made.cert.pem()),
            ("key.pem", made.signing_key.serialize_pem()),
        ] {
            std::fs::write(home.path().join(name), text).unwrap();
        }
        let mut process = Process::start(Command::new(installed("conda/bin/nginx")).args([
            "-e",
            "stderr",
            "-c",
            &format!("{folder}/nginx.conf"),
        ]));
        let address =
            process.until(|_| std::net::TcpStream::connect(("127.0.0.1", port)).ok()).peer_addr().unwrap();
        let mut roots = rustls::RootCertStore::empty();
        roots.add(made.cert.der().clone()).unwrap();
        let tls =
            rustls::ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
        let tls = tls
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        let client = Client::builder()
            .no_proxy()
            .resolve(HOST, address)
            .tls_backend_preconfigured(tls)
            .build()
            .unwrap();
        Self { _process: process, _home: home, client, port }
    }

    fn post(&self, message: &Value) -> RequestBuilder {
        let request = self.client.post(format!("https://{HOST}:{}/mcp", self.port)).body(message.to_string());
        request
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream")
    }
}

fn replicas(api: &MockApi) -> [Http; 2] {
    [(); 2].map(|()| Http::api(&Document::pets(), api, &["--stateless", "--allowed-hosts", HOST]))
}

#[test]
#[ignore = "needs nginx"]
fn no_call_is_lost_or_repeated_when_a_replica_stops_under_load() {
    let api = MockApi::with(|seen, wire| {
        std::thread::sleep(Duration::from_millis(5));
        wire.answer(200, "text/plain", &seen.body);
    });
    let [mut stopping, staying] = replicas(&api);
    let nginx = Nginx::start(include_str!("../../deploy/nginx.conf"), &[&stopping, &staying]);
    let (sent, last) = (AtomicUsize::new(0), AtomicUsize::new(100_000));
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                while let Ok(n) =
                    sent.fetch_update(Relaxed, Relaxed, |n| (n < last.load(Relaxed)).then_some(n + 1))
                {
                    let pet = json!({"name": n.to_string()});
                    assert_eq!(
                        text(&Response::from(nginx.post(&call("pets_add", pet.clone()))).reply()),
                        pet.to_string()
                    );
                }
            });
        }
        eventually(|| (sent.load(Relaxed) > 1000).then_some(()));
        assert!(stopping.bare("GET", "/metrics", &[]).body.contains("pets_add"), "it has been taking calls");
        stopping.process.terminate();
        assert!(stopping.process.wait().success());
        last.store(sent.load(Relaxed) + 1000, Relaxed);
    });
    assert_eq!(api.seen().len(), sent.into_inner());
}

#[test]
#[ignore = "needs nginx"]
fn progress_arrives_while_the_call_still_runs() {
    let (release, released) = std::sync::mpsc::channel();
    let released = std::sync::Mutex::new(released);
    let api = MockApi::with(move |_, wire| {
        wire.answer(200, "text/plain", released.lock().unwrap().recv().unwrap_or(""))
    });
    let replicas = replicas(&api);
    let nginx = Nginx::start(include_str!("../../deploy/nginx.conf"), &replicas.each_ref());
    let stream = nginx
        .post(&message(1, "tools/call", json!({"name": "listPets", "_meta": {"progressToken": 1}})))
        .send()
        .unwrap();
    let mut events =
        BufReader::new(stream).lines().map(Result::unwrap).filter(|line| line.starts_with("data:"));
    assert!(events.next().unwrap().contains("notifications/progress"));
    release.send("late").unwrap();
    assert!(events.last().unwrap().contains("late"));
}

#[test]
#[ignore = "needs nginx"]
fn both_oidc_modes_judge_tokens_behind_the_proxy() {
    let (hop, document) = (Document::private("h0p"), Document::pets());
    let proxied = format!(
        "mode = 'proxied_oidc'\nhost = '{HOST}'\norigin = 'https://{HOST}'\nproxy_hop.credential_file.path = '{}'",
        hop.path
    );
    let modes = [
        (&*proxied, include_str!("../../deploy/nginx-proxied-oidc.conf")),
        ("mode = 'oidc'", include_str!("../../deploy/nginx.conf")),
    ];
    for (mode, shipped) in modes {
        let mut issuer = Issuer::start("https");
        let (settings, roots) = (
            Document::new(format!("[http]\n{mode}\n{}", issuer.settings())),
            Document::new(&issuer.certificate),
        );
        let mut command = toolyard(&[
            "api",
            &document.path,
            "--base-url",
            "http://127.0.0.1:9",
            "--port",
            "0",
            "--config",
            &settings.path,
        ]);
        let server = Http::start(command.env("SSL_CERT_FILE", &roots.path));
        let nginx = Nginx::start(shipped, &[&server, &server]);
        let status = |bearer: &str| {
            Response::from(
                nginx
                    .post(&hello("2025-11-25"))
                    .header("authorization", bearer)
                    .header("x-forwarded-for", "192.0.2.1"),
            )
            .status
        };
        for (case, bearer, expected) in issuer.cases() {
            assert_eq!(status(&bearer), expected, "{case}");
        }
        let old = issuer.bearer(json!({"alg": "ES256"}), json!({}));
        issuer.rotate();
        assert_eq!([status(&issuer.bearer(json!({"alg": "ES256"}), json!({}))), status(&old)], [200, 401]);
    }
}
