//! `reeve model serve`, as any client of OpenAI's API meets it.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use super::HF_HOME;
use super::gguf::{Model, Q8_0};
use crate::harness::*;

pub struct Server {
    socket: PathBuf,
    _process: Helper,
}

impl Server {
    /// Writes the models, and serves them beside the installed ones.
    pub fn start(world: &World, models: &[(&str, Model)], adjust: impl FnOnce(Run) -> Run) -> Self {
        let socket = world.path("models.sock");
        let mut run = adjust(world.reeve(&["model", "serve", "--json", "--socket", socket.to_str().unwrap()]));
        run.command.args(models.iter().map(|(name, model)| world.write(&format!("{name}.gguf"), model.bytes())));
        let (mut process, mut ready) = (Helper(run.env("REEVE_MODEL_THREADS", "2").spawn()), String::new());
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut ready).unwrap();
        assert!(!ready.is_empty(), "{}", std::io::read_to_string(process.0.stderr.take().unwrap()).unwrap());
        Self { socket, _process: process }
    }

    /// HTTP 1.0, so that the reply is not chunked.
    pub fn send(&self, request: &str, headers: &str, body: &str) -> UnixStream {
        let mut stream = UnixStream::connect(&self.socket).unwrap();
        stream.set_read_timeout(Some(*LIMIT)).unwrap();
        let whole = format!("{request} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(whole.as_bytes()).unwrap();
        stream
    }

    #[track_caller]
    pub fn text(&self, request: &str, body: &Value, status: u16) -> String {
        let reply = std::io::read_to_string(self.send(request, "", &body.to_string())).unwrap();
        assert!(reply.starts_with(&format!("HTTP/1.0 {status} ")), "{reply}");
        reply.split_once("\r\n\r\n").unwrap().1.into()
    }

    #[track_caller]
    pub fn post(&self, route: &str, body: &Value, status: u16) -> Value {
        serde_json::from_str(&self.text(&format!("POST /v1/{route}"), body, status)).unwrap()
    }

    pub fn models(&self) -> Value {
        serde_json::from_str::<Value>(&self.text("GET /v1/models", &json!({}), 200)).unwrap()["data"].take()
    }
}

#[test]
fn the_server_refuses_bad_requests_clearly_and_unloads_what_is_idle() {
    let world = World::new();
    let server = Server::start(&world, &[("tiny", Model::seeded("llama"))], |mut run| {
        run.command.args(["--idle", "0s"]);
        run
    });
    let hello = json!([{"role": "user", "content": "Hello"}]);
    let error = |request: Value, status| server.post("chat/completions", &request, status)["error"].take();
    assert_contains(text(&error(json!({"model": "other", "messages": hello}), 404)["message"]), "There is: tiny");
    let long = error(json!({"messages": [{"role": "user", "content": "x".repeat(2048)}], "stream": true}), 400);
    assert_eq!((&long["code"], &long["n_ctx"]), (&json!("context_length_exceeded"), &json!(2048)));
    for (request, fault) in [
        (json!({}), "missing field `messages`"),
        (json!({"messages": []}), "is empty"),
        (json!({"messages": [{"role": "narrator", "content": ""}]}), "needs a role"),
        (json!({"messages": hello, "tool_choice": "required"}), "`tools` does not have"),
        (json!({"messages": hello, "max_tokens": 0}), "at least 1"),
        (
            json!({"messages": hello, "response_format": {"type": "json_schema", "json_schema": {"schema": {"type": "colour"}}}}),
            "schema",
        ),
    ] {
        assert_contains(text(&error(request, 400)["message"]), fault);
    }
    let missing = server.post("embeddings", &json!({"input": "Hello"}), 404);
    assert_contains(text(&missing["error"]["message"]), "reeve model pull embeddings");
    let from_a_page = server.send("GET /v1/models", "Origin: https://example.com\r\n", "");
    assert_contains(&std::io::read_to_string(from_a_page).unwrap(), " 403 ");
    world.reeve(&["model", "serve", "--listen", "0.0.0.0:0"]).refused("invalid_request");

    assert_eq!(server.models()[0]["meta"]["n_ctx"], 2048);
    eventually("the model to be unloaded", || (server.models()[0]["loaded"] == false).then_some(()));
    let whole = Model::seeded("llama").bytes();
    world.write("tiny.gguf", &whole[..whole.len() - 1]);
    assert_contains(text(&error(json!({"messages": hello}), 422)["message"]), "tiny.gguf is truncated");
    world.write("tiny.gguf", whole);
    server.post("chat/completions", &json!({"messages": hello, "max_tokens": 1}), 200);
}

#[test]
fn real_embeddings_and_scores_are_right_and_do_not_wait_for_a_reply() {
    let world = World::new();
    let listed = world.reeve(&["model", "list"]).env("HF_HOME", HF_HOME).json(0);
    assert_eq!(column(&listed["models"], "name"), ["embeddings", "reranker"], "run tests/models/install");
    let endless = Model::scripted(Q8_0, &[(b'\n'.into(), b'x'.into()), (b'x'.into(), b'x'.into())]);
    let path = world.write("endless.gguf", endless.count("llama.context_length", 1 << 24).bytes());
    world.reeve(&["model", "add", &path, "--context", "16777216"]).json(0);
    let server = Server::start(&world, &[("other", Model::seeded("llama"))], |run| run);

    // The figures are those of tests/models/reference.py.
    let passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ];
    let ranked =
        server.post("rerank", &json!({"query": "How many people live in Berlin?", "documents": passages}), 200);
    let near =
        |value: &Value, expected: f64, within| assert!((value.as_f64().unwrap() - expected).abs() < within, "{value}");
    near(&ranked["results"][0]["relevance_score"], 8.607, 0.02);
    near(&ranked["results"][1]["relevance_score"], -4.320, 0.02);
    let texts =
        ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium.", &"long ".repeat(400)];
    let embedded = server.post("embeddings", &json!({"input": texts}), 200);
    let vector = |index: usize| items(&embedded["data"][index]["embedding"]).iter().map(|it| it.as_f64().unwrap());
    for (other, similarity) in [1.0, 0.6660, 0.1046].into_iter().enumerate() {
        near(&json!(vector(0).zip(vector(other)).map(|(a, b)| a * b).sum::<f64>()), similarity, 0.002);
    }

    let messages = json!([{"role": "user", "content": ""}]);
    let request = json!({"model": "endless", "messages": messages, "temperature": 0, "stream": true});
    let begin = |bytes| {
        let mut reply = server.send("POST /v1/chat/completions", "", &request.to_string());
        reply.read_exact(&mut vec![0; bytes]).unwrap();
        reply
    };
    let reply = begin(2000);
    let alone = server.post("embeddings", &json!({"input": texts[1]}), 200);
    assert_eq!(alone["data"][0]["embedding"], embedded["data"][1]["embedding"]);

    // Only so many may wait. One that leaves gives up its place at once.
    let waiting: Vec<_> = (1..64).map(|_| begin(1)).collect();
    assert_eq!(server.post("chat/completions", &request, 503)["error"]["code"], "server_busy");
    drop(waiting);
    let faulty = json!({"model": "endless", "messages": messages, "response_format": {"type": "json_schema", "json_schema": {"schema": {"type": "colour"}}}});
    let status = || std::io::read_to_string(server.send("POST /v1/chat/completions", "", &faulty.to_string())).unwrap();
    eventually("a free place", || status().contains(" 400 ").then_some(()));

    // Another model is loaded when the first one's client has left.
    let next = json!({"model": "other", "messages": messages, "max_tokens": 1});
    let next = server.send("POST /v1/chat/completions", "", &next.to_string());
    drop(reply);
    assert_contains(&std::io::read_to_string(next).unwrap(), "finish_reason");
}
