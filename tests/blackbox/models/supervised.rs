//! The one server that the supervisor runs.

use super::gguf::{Model, Q8_0, token};
use crate::harness::*;

#[test]
fn the_server_comes_for_a_run_leaves_when_idle_is_replaced_and_dies_with_the_supervisor() {
    let mut world = World::new();
    // Longer than a socket's address.
    world.data = world.path(&"long".repeat(30));
    let repo = world.repo("app");
    let silence = token("<|im_start|>");
    for (name, script, context) in [
        ("brief", vec![(token("\n"), token("x"))], "15000"),
        ("endless", vec![(token("\n"), silence), (silence, silence)], "16777216"),
    ] {
        let model = Model::scripted(Q8_0, &script).count("llama.context_length", 1 << 24);
        let path = world.write(&format!("{name}.gguf"), model.bytes());
        world.reeve(&["model", "add", &path, "--context", context]).env("REEVE_MODEL_IDLE", "0s").json(0);
    }
    let server = || world.reeve(&["model", "list"]).json(0)["server_pid"].as_u64();
    let run = |model, more: &[&str]| {
        repo.reeve(&[&["run", "Say something", "--agent", "builtin", "--model", model], more].concat()).json(0)
    };
    let has_gone = |pid| stat(pid).first().is_none_or(|state| state == "Z").then_some(());
    assert_eq!(server(), None);

    let answered = run("local/brief", &[]);
    assert_contains(&world.logs(&answered), "xyz{|}~");
    eventually("the server to leave", || {
        (server().is_none() && world.processes().iter().all(|line| !line.contains("model serve"))).then_some(())
    });

    run("local/endless", &["--detach"]);
    let first = eventually("a server", server);
    kill(first);
    let second = eventually("another server", || server().filter(|pid| *pid != first));
    world.crash();
    eventually("the server to die", || has_gone(second));
}
