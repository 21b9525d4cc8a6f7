//! No caller and no stalled connection can crowd out the others.

use std::{
    io::{Read, Write},
    net::TcpStream,
    time::Duration,
};

use serde_json::json;

use crate::{
    http_transport::held_api,
    support::{Document, Http, MockApi, call, eventually, message, stateless, text},
};

fn ping() -> serde_json::Value {
    message(1, "ping", json!({}))
}

/// Sends the start of a request, and no more.
fn stall(server: &Http, in_body: bool) -> TcpStream {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    let rest = if in_body { "content-length: 9\r\n\r\n{" } else { "" };
    write!(stream, "POST /mcp HTTP/1.1\r\nhost: localhost\r\n{rest}").unwrap();
    stream
}

/// What the server sends before it closes the connection.
fn last_words(mut stream: TcpStream) -> String {
    let mut said = Vec::new();
    stream.set_read_timeout(Some(Duration::from_secs(15))).unwrap();
    let ended = stream.read_to_end(&mut said).map_err(|error| error.kind());
    assert!(matches!(ended, Ok(_) | Err(std::io::ErrorKind::ConnectionReset)), "{ended:?}");
    String::from_utf8(said).unwrap()
}

#[test]
fn the_rate_is_counted_for_each_bearer_and_each_message() {
    let server = Http::api(&Document::pets(), &MockApi::new(), &["--rate-limit", "2"]);
    let sent = |bearer| server.post(&ping(), &[("authorization", bearer)]);
    assert_eq!(
        ["Bearer a", "Bearer a", "Bearer a", "Bearer b"].map(|bearer| sent(bearer).status),
        [200, 200, 429, 200]
    );
    assert!((1..=30).contains(&sent("Bearer a").header("retry-after").parse().unwrap()));
    assert_eq!(server.post(&json!([ping(), ping(), ping()]), &[]).status, 413);
    let cancellation =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    assert_eq!(server.post(&cancellation, &[("authorization", "Bearer a")]).status, 202);
}

#[test]
fn a_full_queue_turns_away_only_its_own_caller() {
    let (api, release) = held_api();
    let server = Http::api(&Document::pets(), &api, &["--max-queue", "1"]);
    let send = |bearer| server.post(&call("listPets", json!({})), &[("authorization", bearer)]);
    std::thread::scope(|scope| {
        let calls =
            ["Bearer a", "Bearer a", "Bearer a", "Bearer b"].map(|bearer| scope.spawn(move || send(bearer)));
        eventually(|| (api.seen().len() == 2 && calls.iter().any(|call| call.is_finished())).then_some(()));
        (0..3).for_each(|_| release.send(()).unwrap());
        let mut answers = calls
            .map(|call| call.join().unwrap())
            .map(|answer| (answer.status, answer.header("retry-after").to_owned()));
        answers[..3].sort();
        assert_eq!(
            answers,
            [(200, ""), (200, ""), (503, "1"), (200, "")].map(|(status, wait)| (status, wait.to_owned()))
        );
    });
}

#[test]
fn headers_bodies_and_api_calls_have_a_deadline() {
    let (api, _held) = held_api();
    let server = Http::api(&Document::pets(), &api, &["--deadline", "0.3"]);
    let (headers, body) = (stall(&server, false), stall(&server, true));
    assert!(
        text(&server.post(&call("listPets", json!({})), &[]).reply())
            .starts_with("listPets: the request failed: timed out")
    );
    assert!(last_words(body).starts_with("HTTP/1.1 408") && !last_words(headers).contains("200"));
}

#[test]
fn at_the_cap_stalled_connections_make_way_but_calls_do_not() {
    let (api, release) = held_api();
    let server = Http::api(&Document::pets(), &api, &["--max-connections", "2"]);
    let slow = || server.post_and_hold(&call("listPets", json!({})), &[("connection", "close")]);
    let first = slow();
    api.last();
    let stalled: Vec<_> = (0..20).map(|n| stall(&server, n % 2 == 0)).collect();
    let second = slow();
    eventually(|| (api.seen().len() == 2).then_some(()));
    assert!(stalled.into_iter().all(|stream| last_words(stream).is_empty()));
    assert!(last_words(slow()).starts_with("HTTP/1.1 503"));
    (0..2).for_each(|_| release.send(()).unwrap());
    assert!(last_words(first).contains("late") && last_words(second).contains("late"));
}

#[test]
fn past_its_lifetime_a_session_takes_no_new_work_but_its_call_ends() {
    let (api, release) = held_api();
    let server = Http::api(&Document::pets(), &api, &["--session-lifetime", "1"]);
    let session = server.session(&[]);
    let running = server.post_and_hold(
        &call("listPets", json!({})),
        &[("mcp-session-id", &session), ("connection", "close")],
    );
    eventually(|| (server.post(&ping(), &[("mcp-session-id", &session)]).status == 404).then_some(()));
    release.send(()).unwrap();
    assert!(last_words(running).contains("late"));
}

#[test]
fn streams_of_changes_make_way_for_calls() {
    let server = Http::api(&Document::pets(), &MockApi::new(), &["--max-connections", "2"]);
    let listen = stateless(message(1, "subscriptions/listen", json!({"notifications": {}})));
    let mut streams = [(); 2].map(|()| server.post_and_hold(&listen, &[]));
    streams.iter_mut().for_each(|stream| stream.read_exact(&mut [0; 12]).unwrap());
    assert_eq!(server.post(&ping(), &[]).status, 200);
}

#[test]
fn an_answer_in_transit_outlasts_the_cap_and_a_signal() {
    let api = MockApi::with(|_, wire| wire.answer(200, "text/plain", "x".repeat(12 << 20) + "end"));
    let mut server =
        Http::api(&Document::pets(), &api, &["--max-connections", "2", "--max-bytes", "20000000"]);
    let mut slow = server.post_and_hold(&call("listPets", json!({})), &[]);
    slow.read_exact(&mut [0; 12]).unwrap();
    std::thread::sleep(Duration::from_millis(300));
    drop([(); 3].map(|()| stall(&server, false)));
    server.process.terminate();
    std::thread::sleep(Duration::from_millis(3500));
    assert!(last_words(slow).contains("xend") && server.process.wait().success());
}

#[test]
fn a_shutdown_turns_away_the_calls_that_it_could_not_finish() {
    let (api, release) = held_api();
    let server = Http::api(&Document::pets(), &api, &["--max-running", "1"]);
    let running = server.post_and_hold(&call("listPets", json!({})), &[]);
    api.last();
    let waiting = server.post_and_hold(&call("listPets", json!({})), &[]);
    server.process.terminate();
    assert!(last_words(waiting).starts_with("HTTP/1.1 503"));
    release.send(()).unwrap();
    assert!(last_words(running).contains("late") && api.seen().len() == 1);
}
