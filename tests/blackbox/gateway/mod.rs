//! The HTTP gateway.

mod commands;
mod guards;
mod http;
mod openai;

use std::net::TcpStream;

use http::Http;

use crate::harness::*;

/// Turns the gateway on, on a free port, and issues a token.
fn token(world: &World, name: &str, authority: &[&str]) -> Http {
    let mut socket = world.socket();
    let mut gateway = socket.call("gateway.get", json!({}));
    if gateway["enabled"] == false {
        gateway = socket.call("gateway.set", json!({"enabled": true, "port": 0}));
    }
    let issued = socket.call("gateway.issue", json!({"name": name, "authority": authority}));
    Http { port: gateway["port"].as_u64().unwrap() as u16, secret: text(&issued["secret"]).into() }
}

/// A profile whose agent is a shell command.
fn profile(world: &World, name: &str, command: &str) {
    world.socket().call("profile.save", json!({"name": name, "runtime": "command", "command": command}));
}

fn runs(world: &World) -> Vec<Value> {
    items(&world.socket().call("operation.list", json!({}))).into()
}

#[test]
fn it_is_off_until_started_outlives_a_crash_and_ends_its_streams_when_stopped() {
    // Below the ports that the system hands out, so that no other test takes it meanwhile.
    const PORT: u16 = 17338;
    let is_listening = || TcpStream::connect(("127.0.0.1", PORT)).is_ok();
    let world = World::new();
    world.repo("repo").workspace();
    let status = world.socket().call("gateway.get", json!({}));
    assert_eq!((&status["enabled"], &status["url"]), (&json!(false), &Value::Null));

    world.reeve(&["gateway", "start", "--port", &PORT.to_string()]).json(0);
    let issued = world.reeve(&["gateway", "token", "add", "bot", "--can", "control"]).json(0);
    let bot = Http { port: PORT, secret: text(&issued["secret"]).into() };
    profile(&world, "slow", &world.gate("never"));
    let chat = json!({"model": "slow", "messages": [{"role": "user", "content": "Wait"}]}).to_string();
    let _waiting = bot.send("POST /v1/chat/completions", &[("Idempotency-Key", "once")], &chat);
    let run = eventually("the run", || runs(&world).pop());
    world.reaches(&run, "running");

    world.crash();
    world.reaches(&run, "interrupted");
    eventually("the gateway", || is_listening().then_some(()));
    let again = bot.post("/v1/chat/completions", &[("Idempotency-Key", "once")], &chat).json(502);
    let same = &again["error"]["reeve"];
    assert_eq!((&same["operation"], &same["status"]), (&run["id"], &json!("interrupted")));
    assert_eq!(runs(&world).len(), 1);

    let mut events = bot.get("/v1/events", &[]);
    assert_eq!(events.event().unwrap().name, "snapshot");
    world.reeve(&["gateway", "stop"]).json(0);
    assert!(events.rest().iter().all(|event| event.name != "snapshot"));
    // A child that the supervisor is starting holds a copy of the socket for a moment.
    eventually("the port to close", || (!is_listening()).then_some(()));

    // With no key, a gateway that has just started cannot know that a retry is safe.
    world.reeve(&["gateway", "start"]).json(0);
    let retry = bot.post("/v1/chat/completions", &[("X-Stainless-Retry-Count", "1")], &chat);
    assert_eq!(retry.header("x-should-retry"), Some("false"));
    assert_contains(&retry.refused(409, "wrong_state"), "Idempotency-Key");
    assert_eq!(runs(&world).len(), 1);
}
