//! Who is let in, and the limits.

use std::io::Write;

use super::http::{Http, Reply};
use super::token;
use crate::harness::*;

const STATUS: &str = "/v1/commands/status";

#[test]
fn web_pages_and_wrong_tokens_are_kept_out() {
    let world = World::new();
    let bot = token(&world, "bot", &["read"]);
    for host in ["localhost", "LOCALHOST:9", "[::1]", "[::1]:8000", "127.0.0.1:1"] {
        bot.post(STATUS, &[("Host", host)], "").json(200);
    }
    for host in ["", "example.test", "localhost.example.test", "127.0.0.1.example.test:80", "localhost:1@example.test"]
    {
        assert_contains(&bot.post(STATUS, &[("Host", host)], "").refused(403, "forbidden"), "Host");
    }
    bot.get("/openapi.json", &[("Host", "example.test")]).refused(403, "forbidden");
    for origin in ["null", "https://example.test", "http://127.0.0.1:3000", "http://localhost:3000"] {
        assert_contains(&bot.post(STATUS, &[("Origin", origin)], "").refused(403, "forbidden"), "Origin");
    }
    bot.post(STATUS, &[("Origin", &format!("http://127.0.0.1:{}", bot.port))], "").json(200);
    let preflight = Reply::read(bot.send("OPTIONS /v1/chat/completions", &[("Origin", "https://example.test")], ""));
    assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (403, None));

    let unnamed = bot.post(STATUS, &[("Authorization", "")], "");
    assert_eq!(unnamed.header("www-authenticate"), Some("Bearer"));
    unnamed.refused(401, "forbidden");
    let stranger = Http { secret: format!("{}0", bot.secret), ..bot.clone() };
    stranger.post(STATUS, &[], "").refused(401, "forbidden");
    assert_contains(&until_limited(&stranger, 401), "30 a minute");
    bot.post(STATUS, &[], "").json(200);
}

#[test]
fn size_rate_streams_and_connections_are_limited() {
    let world = World::new();
    let (bot, other) = (token(&world, "bot", &["control"]), token(&world, "other", &["read"]));
    let (put, too_much) = ("/v1/commands/artifact.put", (16 << 20) + 1);
    let announced = bot.post(put, &[("Content-Length", &too_much.to_string())], "");
    assert_contains(&announced.refused(413, "too_large"), "16 MiB");
    let mut chunked = bot.dial();
    let head = format!("POST {put} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n", bot.secret);
    let body = format!("Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n{too_much:x}\r\n");
    chunked.write_all([head, body, " ".repeat(too_much)].concat().as_bytes()).unwrap();
    Reply::read(chunked).refused(413, "too_large");
    assert_eq!(bot.post(STATUS, &[("Padding", &"x".repeat(64 << 10))], "").status, 431);
    // The largest attachment: 10 MiB of zeros.
    let largest = format!(r#"{{"data": "{}AA=="}}"#, "AAAA".repeat((10 << 20) / 3));
    assert_eq!(text(&bot.post(put, &[], &largest).json(200)).len(), 64);

    let mut streams: Vec<_> = (0..32).map(|_| bot.get("/v1/events", &[])).collect();
    assert!(streams.iter().all(|stream| stream.status == 200));
    assert_contains(&bot.get("/v1/events", &[]).refused(429, "limit_reached"), "32 streams");
    streams.pop();
    eventually("the place of the closed stream", || (bot.get("/v1/events", &[]).status == 200).then_some(()));
    drop(streams);

    assert_contains(&until_limited(&bot, 200), "10 requests a second");
    other.post(STATUS, &[], "").json(200);

    let mut idle = Vec::new();
    // In steps, since connections that are still closing hold places too.
    let busy = eventually("a refusal", || {
        idle.extend((0..32).map(|_| other.dial()));
        Some(other.post(STATUS, &[], "")).filter(|reply| reply.status == 503)
    });
    assert_contains(&busy.refused(503, "limit_reached"), "128 connections");
    drop(idle);
    eventually("room", || (other.post(STATUS, &[], "").status == 200).then_some(()));
}

/// Sends requests, which have this status until one is over the rate.
fn until_limited(http: &Http, status: u16) -> String {
    let limited = eventually("the limit", || {
        // Together, to outpace the rate on a slow machine too.
        let sent: Vec<_> = (0..40).map(|_| http.send(&format!("POST {STATUS}"), &[], "")).collect();
        let replies: Vec<_> = sent.into_iter().map(Reply::read).collect();
        replies.into_iter().find(|reply| reply.status != status)
    });
    assert!(limited.header("retry-after").unwrap().parse::<u64>().unwrap() > 0);
    limited.refused(429, "limit_reached")
}
