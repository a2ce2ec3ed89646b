use std::fs;

use super::{in_project, serve};
use crate::harness::*;

/// Serves the current folder, and notes each request.
const SERVER: &str = "const fs = require('fs'), server = require('http').createServer(({ url }, reply) => {
    fs.appendFileSync('requests', url + '\\n');
    fs.readFile('feed' + url, (error, data) => reply.writeHead(error ? 404 : 200).end(data));
}).listen(0, '127.0.0.1', () => console.log(server.address().port))";

const NEW_KEY: &str = "const { privateKey } = require('crypto').generateKeyPairSync('ed25519');
    require('fs').writeFileSync(process.argv[1], privateKey.export({ type: 'pkcs8', format: 'pem' }))";

fn node(world: &World, arguments: &[&str]) {
    let mut command = world.command("node");
    command.args(arguments);
    Run::new(command).exits(0);
}

/// Replaces the feed with this release, and gives the name of its tarball.
fn publish(world: &World, key: &str, version: &str) -> String {
    let _ = fs::remove_dir_all(world.path("feed"));
    let name = format!("reeve-cli-{version}-{}-{}.tar.gz", std::env::consts::OS, std::env::consts::ARCH);
    world.folder("feed").write(&name, format!("release {version}"));
    node(world, &[in_project("scripts/sign-release").to_str().unwrap(), key, version, "feed"]);
    name
}

#[test]
fn only_a_newer_release_that_the_key_signed_is_offered_and_fetched() {
    let world = World::new();
    let (_server, port) = serve(world.command("node").args(["-e", SERVER]));
    let feed = format!("http://127.0.0.1:{port}/release.json");
    ["ours.pem", "theirs.pem"].iter().for_each(|key| node(&world, &["-e", NEW_KEY, key]));
    let refusal = |command| world.reeve(&["update", command]).refused("update_refused")["message"].to_string();

    publish(&world, "ours.pem", "0.0.1");
    assert_eq!(world.reeve(&["update"]).json(0)["feed"], Value::Null);
    world.reeve(&["update", "check"]).refused("wrong_state");
    world.reeve(&["update", "set", "--feed", &feed]).refused("invalid_request");
    world.reeve(&["update", "set", "--feed", &feed, "--key", "ours.pem"]).refused("invalid_request");
    // As Notepad saves it.
    let key = fs::read_to_string(world.path("feed/release.pub")).unwrap();
    let key = world.write("release.pub", format!("\u{feff}{}\r\n", key.replace('\n', "\r\n")));
    world.reeve(&["update", "set", "--feed", &format!(" {feed} "), "--key", &key]).json(0);
    assert!(!world.path("requests").exists(), "nobody asked for a check");
    assert_contains(&refusal("check"), "0.0.1, which is older");

    publish(&world, "ours.pem", env!("CARGO_PKG_VERSION"));
    assert_eq!(world.reeve(&["update", "check"]).json(0)["available"], Value::Null);
    publish(&world, "theirs.pem", "99.0.0");
    assert_contains(&refusal("check"), "another key");

    let name = publish(&world, "ours.pem", "90.0.0");
    let manifest = fs::read_to_string(world.path("feed/release.json")).unwrap();
    let mut altered: Value = manifest.parse().unwrap();
    let payload = String::from_utf8(unbase64(&altered["payload"])).unwrap();
    altered["payload"] = base64(payload.replace("90.0.0", "91.0.0")).into();
    world.write("feed/release.json", altered.to_string());
    assert_contains(&refusal("check"), "altered");
    world.write("feed/release.json", vec![b' '; 2 << 20]);
    assert_contains(&refusal("check"), "larger than 1 MiB");
    assert_eq!(world.reeve(&["update"]).json(0)["available"], Value::Null);

    world.write("feed/release.json", manifest);
    assert_eq!(world.reeve(&["update", "check"]).json(0)["available"]["version"], "90.0.0");
    let download = world.reeve(&["update", "download"]).json(0);
    assert_eq!(fs::read_to_string(text(&download["path"])).unwrap(), "release 90.0.0");
    assert_contains(text(&download["install"]), &name);
    world.write(&format!("feed/{name}"), "release 66.6.6");
    assert_contains(&refusal("download"), "not the file");
    assert_eq!(fs::read_dir(world.data.join("updates")).unwrap().count(), 0);

    // Newer than this Reeve, and signed; but a newer one has been seen, by an earlier supervisor.
    world.reeve(&["stop"]).exits(0);
    publish(&world, "ours.pem", "80.0.0");
    assert_contains(&refusal("check"), "older than 90.0.0");
    assert_eq!(world.reeve(&["update"]).json(0)["problem"]["code"], "update_refused");

    assert_eq!(world.reeve(&["update", "off"]).json(0)["available"], Value::Null);
    world.reeve(&["update", "set", "--feed", &feed, "--daily"]).json(0);
    world.reeve(&["stop"]).exits(0);
    eventually("the daily check", || {
        (world.reeve(&["update"]).json(0)["available"]["version"] == "80.0.0").then_some(())
    });
}
