//! Getting models, and getting rid of them.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::HF_HOME;
use super::gguf::Model;
use super::hub::{Fault, Hub};
use crate::harness::*;

#[test]
fn a_download_survives_a_cut_a_cancel_and_a_crash_and_is_verified() {
    let (world, hub, file) = (World::new(), Hub::start(), Model::seeded("qwen3").bytes());
    for name in ["tiny-q4_k_m.gguf", "tiny-F16.gguf"] {
        hub.state().files.insert(format!("acme/Tiny-GGUF/{name}"), file.clone());
    }
    hub.state().files.insert("acme/Tiny-GGUF/notes.gguf".into(), b"Some text".into());
    // The supervisor starts without the variables: they are the calling shell's.
    let mut socket = world.socket();
    let model = |arguments: &[&str]| {
        let run = world.reeve(&[&["model"], arguments].concat());
        run.env("HF_ENDPOINT", &hub.url).env("HF_HOME", world.path("hf")).env("HF_TOKEN", "hf_example")
    };
    let blobs = || fs::read_dir(world.path("hf/hub/models--acme--Tiny-GGUF/blobs")).unwrap().count();
    let stall_at = |socket: &mut Socket, done: usize| {
        assert_eq!(model(&["pull", "acme/Tiny-GGUF", "--detach"]).json(0)["name"], "tiny");
        let stream = socket.stream("model.follow", json!({}));
        eventually("progress", || Some(socket.item(stream)["pulls"][0].take()).filter(|it| it["done_bytes"] == done))
    };

    hub.state().faults.extend([Fault::Stall(1000), Fault::Stall(500), Fault::Cut(300)]);
    assert_eq!(stall_at(&mut socket, 1000)["total_bytes"], file.len());
    model(&["remove", "tiny"]).refused("wrong_state");
    assert_eq!(model(&["cancel", "tiny"]).json(0)["state"], "cancelled");
    stall_at(&mut world.socket(), 1500);
    world.crash();
    let pulled = model(&["pull", "acme/Tiny-GGUF"]).json(0);
    let path = world.path("hf/hub/models--acme--Tiny-GGUF/snapshots").join("c".repeat(40)).join("tiny-q4_k_m.gguf");
    assert_eq!((Path::new(text(&pulled["path"])), text(&pulled["architecture"])), (&*path, "qwen3"));
    assert!(fs::read(&path).unwrap() == file);
    assert_eq!(hub.state().offsets[..3], [0, 1000, 1500]);
    let [to_hub, to_storage] = hub.state().tokens.clone();
    assert_eq!((&*to_hub[0], to_storage.len()), ("Bearer hf_example", 0));

    // What is in the cache needs no hub.
    hub.state().offsets.clear();
    model(&["pull", "acme/Tiny-GGUF:Q4_K_M"]).env("HF_ENDPOINT", "http://127.0.0.1:1").json(0);
    model(&["pull", "acme/Tiny-GGUF:f16"]).refused("already_exists");
    model(&["remove", "tiny"]).json(0);
    assert_eq!((blobs(), path.is_symlink()), (0, false));

    hub.state().faults.extend([Fault::Corrupt, Fault::Cut(100), Fault::IgnoreRange]);
    model(&["pull", "acme/Tiny-GGUF:f16"]).refused("corrupt_artifact");
    assert_eq!(blobs(), 0);
    assert_contains(&model(&["pull", "acme/Tiny-GGUF/tiny-F16.gguf"]).exits(0).stdout(), "tiny-f16 is ready");
    assert_contains(
        text(&model(&["pull", "acme/Tiny-GGUF/notes.gguf"]).refused("invalid_request")["message"]),
        "not a GGUF",
    );
    assert_contains(text(&model(&["pull", "acme/Tiny-GGUF:Q2_K"]).refused("not_found")["hint"]), "tiny-F16.gguf");
    model(&["pull", "acme/Other/model.gguf"]).refused("not_found");
    model(&["pull", "acme/../../model.gguf"]).refused("invalid_request");
    assert_eq!(blobs(), 1);
    assert_eq!(column(&model(&["list"]).json(0)["models"], "name"), ["tiny-f16"]);

    // A blob that another model leads to stays.
    let link = "https://huggingface.co/acme/Tiny-GGUF/resolve/main/tiny-q4_k_m.gguf?download=true";
    assert_eq!(model(&["pull", link]).json(0)["downloaded"], false);
    model(&["remove", "tiny-f16"]).json(0);
    assert!(path.is_file());

    // So does one that the user's own client fetched, even if Reeve cannot run it.
    let own =
        world.write(&format!("hf/hub/models--acme--Tiny-GGUF/blobs/{:x}", Sha256::digest("Some text")), "Some text");
    model(&["pull", "acme/Tiny-GGUF/notes.gguf"]).refused("invalid_request");
    assert!(Path::new(&own).is_file());
}

#[test]
fn a_file_is_checked_before_it_is_added_and_is_never_deleted() {
    let world = World::new();
    let whole = Model::seeded("qwen2").bytes();
    let mut exotic = Model::seeded("llama");
    exotic.tensor("output.weight", &[256, 1], 23, vec![0; 136]);
    for (bytes, fault) in [
        (whole[..whole.len() - 1].to_vec(), "is truncated: it has"),
        (whole[..500].to_vec(), "is truncated or damaged"),
        (b"<!doctype html>".to_vec(), "is not a GGUF file"),
        (Model::seeded("mamba").bytes(), "the architecture mamba"),
        (Model::seeded("llama").count("general.alignment", 0).bytes(), "is damaged"),
        (exotic.bytes(), "ggml type 23"),
        (Model::seeded("llama").count("llama.embedding_length", 96).bytes(), "has the shape"),
        (Model::seeded("llama").text("tokenizer.chat_template", "{% if %}").bytes(), "chat template"),
    ] {
        let path = world.write("bad.gguf", bytes);
        let error = world.reeve(&["model", "add", "bad.gguf"]).refused("invalid_request");
        assert!(text(&error["message"]).starts_with(&path));
        assert_contains(text(&error["message"]), fault);
    }

    let path = world.write("My Model.gguf", &whole);
    world.reeve(&["model", "add", &path, "--context", "4096"]).refused("invalid_request");
    world.reeve(&["model", "add", &path, "--name", "embeddings"]).refused("invalid_request");
    assert_eq!(world.reeve(&["model", "add", &path, "--context", "512"]).json(0)["name"], "my-model");
    world.reeve(&["model", "add", &world.write("gone.gguf", &whole)]).json(0);
    fs::remove_file(world.path("gone.gguf")).unwrap();
    world.reeve(&["stop"]).exits(0);
    let shown = world.reeve(&["model", "list"]).exits(0).stdout();
    for part in ["512 tokens of context", "missing: ", "Recommended for this machine"] {
        assert_contains(&shown, part);
    }

    // The user's own cache is taken up, and what they removed stays removed until they pull it.
    let model = |arguments: &[&str]| world.reeve(&[&["model"], arguments].concat()).env("HF_HOME", HF_HOME).json(0);
    assert_eq!(column(&model(&["list"])["models"], "name"), ["gone", "my-model", "embeddings", "reranker"]);
    for name in ["gone", "my-model", "reranker"] {
        model(&["remove", name]);
    }
    assert_eq!(column(&model(&["list"])["models"], "name"), ["embeddings"]);
    assert_eq!(model(&["pull", "reranker"])["downloaded"], false);
    assert!(Path::new(&path).exists());
    world.reeve(&["model", "remove", "gone"]).refused("not_found");
}
