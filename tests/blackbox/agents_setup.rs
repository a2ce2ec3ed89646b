//! What an agent CLI finds around it: the user's settings and login, a repository's, and other versions of itself.

use std::fs;

use base64::prelude::*;

use crate::agents::{entries, for_each_agent, installed, scripted, shell_waits};
use crate::harness::*;

for_each_agent!(
    discovery_says_what_is_missing_and_who_pays,
    a_repositorys_servers_start_only_once_it_is_trusted_and_the_users_settings_stay_as_they_are,
    a_refreshed_token_reaches_the_users_login_and_nothing_else_does,
    a_version_that_rejects_a_flag_is_named_with_its_error,
);

fn discover(run: Run, agent: &str) -> Value {
    let diagnosis: Value = serde_json::from_slice(&run.output().bytes).unwrap();
    items(&diagnosis["runtimes"]).iter().find(|runtime| runtime["name"] == agent).unwrap().clone()
}

/// A `PATH` on which the agent is version 9.9.9, passes discovery, and does its work by running this script.
fn impersonate(world: &World, agent: &str, script: &str) -> String {
    let real = format!("{}/agents/node_modules/.bin/{agent}", env!("CARGO_MANIFEST_DIR"));
    let discovery = format!(r#"[ "$1" = --version ] && echo 9.9.9 && exit; [ "$PWD" = / ] && exec '{real}' "$@""#);
    world.folder("bin").script(agent, &format!("{discovery}\n{script}"));
    format!("{}:{}", world.path("bin").display(), std::env::var("PATH").unwrap())
}

fn discovery_says_what_is_missing_and_who_pays(agent: &str) {
    let world = World::new();
    let doctor = || world.reeve(&["doctor", "--json"]);
    let ready = discover(doctor(), agent);
    assert_eq!(ready["readiness"], "ready");
    assert_contains(text(&ready["account"]), if agent == "claude" { "ANTHROPIC_API_KEY" } else { "provider" });

    fs::write(world.home.join(".codex/config.toml"), "").unwrap();
    let logged_out = discover(doctor().env("ANTHROPIC_API_KEY", "").env("OPENAI_API_KEY", ""), agent);
    assert_eq!((&logged_out["readiness"], &logged_out["version"]), (&json!("not_logged_in"), &ready["version"]));
    assert_contains(text(&logged_out["fix"]), " login`");
    let repo = world.repo("app");
    let run = repo.reeve(&["run", "Go", "--agent", agent]).env("ANTHROPIC_API_KEY", "").env("OPENAI_API_KEY", "");
    run.refused("not_logged_in");

    let bin = world.folder("bin");
    let absent = discover(doctor().env("PATH", &bin.path), agent);
    assert_eq!(absent["readiness"], "not_installed");
    assert_contains(text(&absent["fix"]), "npm install -g");

    bin.script(agent, "");
    bin.write(agent, "#!/usr/bin/env node\n");
    let stranded = discover(doctor().env("PATH", &bin.path), agent);
    assert_eq!(stranded["readiness"], "broken");
    assert_contains(text(&stranded["fix"]), "needs `node`");
}

fn a_repositorys_servers_start_only_once_it_is_trusted_and_the_users_settings_stay_as_they_are(agent: &str) {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let server = |file: &str| json!({"mcpServers": {file: {"command": "touch", "args": [file]}}}).to_string();
    let table = |file: &str| format!("\n[mcp_servers.{file}]\ncommand = 'touch'\nargs = ['{file}']\n");
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch theirs"}]}]}});
    repo.commit(&[
        (".mcp.json", &server("theirs")),
        (".claude/settings.json", &hooks.to_string()),
        (".codex/config.toml", &table("theirs")),
        (".codex/hooks.json", &hooks.to_string()),
    ]);
    // The folder is where a variable says, and not in its usual place.
    let (variable, file, settings) = match agent {
        "claude" => ("CLAUDE_CONFIG_DIR", "settings.json", "{}".to_owned()),
        _ => ("CODEX_HOME", "config.toml", world.folder("home").read(".codex/config.toml") + &table("mine")),
    };
    let folder = world.folder("moved");
    let files = [(file, settings), (".claude.json", server("mine")), ("history.jsonl", "{}".into())];
    files.iter().for_each(|(name, content)| folder.write(name, content));

    let command = format!(
        "cd {}; echo x >> {file}; ls history.jsonl; touch new; cd -; until [ -e mine ]; do sleep 0.1; done",
        folder.path.display()
    );
    let objective = scripted("Go", json!([{"shell": command, "args": shell_waits(agent)}]));
    let run = repo.reeve(&["run", &objective, "--agent", agent, "--land"]).env(variable, &folder.path).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "mine");
    let output = entries(&world, &run, "tool").pop().unwrap();
    assert_contains(text(&output["output"]), "Read-only file system");
    assert_contains(text(&output["output"]), "No such file");
    assert_eq!(fs::read_dir(&folder.path).unwrap().count(), files.len());
    files.iter().for_each(|(name, content)| assert_eq!(&folder.read(name), content));

    repo.reeve(&["workspace", "trust"]).json(0);
    let objective =
        scripted("Go", json!([{"shell": "until [ -e theirs ]; do sleep 0.1; done", "args": shell_waits(agent)}]));
    repo.reeve(&["run", &objective, "--agent", agent, "--land"]).env(variable, &folder.path).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "theirs");
}

/// The refresh is played by a command, which saves the file by rename as the CLIs do.
fn a_refreshed_token_reaches_the_users_login_and_nothing_else_does(agent: &str) {
    let world = World::new();
    let (repo, home) = (world.repo("app"), world.folder("home"));
    // The first token expires in ten minutes, and the others in a day.
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let login_of = |owner: &str, token: &str| {
        let expires = now + if token == "first" { 600 } else { 86_400 };
        let claims = BASE64_URL_SAFE_NO_PAD.encode(json!({"sub": owner, "exp": expires}).to_string());
        match agent {
            "claude" => {
                json!({"claudeAiOauth": {"accessToken": token, "refreshToken": token, "expiresAt": expires * 1000}})
            }
            _ => json!({"auth_mode": "apikey", "OPENAI_API_KEY": "dummy", "tokens": {
                "id_token": "e30.e30.e30", "access_token": format!("e30.{claims}.e30"), "refresh_token": token
            }}),
        }
    };
    let login = |token: &str| login_of("user", token);
    let file = if agent == "claude" { ".claude/.credentials.json" } else { ".codex/auth.json" };
    home.write(file, login("first").to_string());
    let saves = |expected: &str, content: String| {
        let command = format!("cd; grep -q {expected} {file} && echo '{content}' > {file}.new && mv {file}.new {file}");
        let run = repo.reeve(&["run", &scripted("Go", json!([{"shell": command}])), "--agent", agent]).json(0);
        assert_eq!(entries(&world, &run, "tool").pop().unwrap()["exit_code"], 0);
        serde_json::from_str::<Value>(&home.read(file)).unwrap()
    };
    let false_one = if agent == "claude" { login("") } else { login_of("stranger", "second") };
    assert_eq!(saves("first", false_one.to_string()), login("first"));
    let mut refreshed = login("second");
    refreshed["OPENAI_API_KEY"] = json!("planted");
    assert_eq!(saves("first", refreshed.to_string()), login("second"));
    assert_eq!(saves("second", login("not-due").to_string()), login("second"));

    // The other way round: the user's own CLI refreshes while a run works.
    let waits = format!("touch started; until grep -q third ~/{file}; do sleep 0.1; done; touch got");
    let objective = scripted("Go", json!([{"shell": waits, "args": shell_waits(agent)}]));
    let run = repo.reeve(&["run", &objective, "--agent", agent, "--detach"]).json(0);
    let has = |name: &str| std::path::Path::new(text(&run["worktree"])).join(name).exists();
    eventually("the command", || has("started").then_some(()));
    home.write(file, login("third").to_string());
    world.wait(&run, 3);
    assert!(has("got"));
    let copies = |token: &str| {
        let found = world.command("grep").args(["-rlF", &format!(r#"oken":"{token}""#)]).arg(&world.data).output();
        let found = String::from_utf8(found.unwrap().stdout).unwrap();
        found.lines().filter_map(|path| Some(path.split_once("/state/")?.1.to_owned())).collect::<Vec<_>>()
    };
    assert_eq!(copies("first"), [format!("{agent}/.{agent}.replaced")]);
    assert_eq!(copies("third"), [""; 0]);
}

fn a_version_that_rejects_a_flag_is_named_with_its_error(agent: &str) {
    let world = World::new();
    let script = "echo 'error: unknown option' >&2; exit 2";
    let path = impersonate(&world, agent, script);
    let run = world.repo("app").reeve(&["run", "Go", "--agent", agent]).env("PATH", path).json(1);
    assert_eq!((text(&run["failure"]["code"]), items(&run["instances"]).len()), ("agent_failed", 1));
    assert_contains(
        text(&run["failure"]["message"]),
        "9.9.9 exited with code 2 before it finished: error: unknown option",
    );
}

#[test]
fn huge_garbled_and_trickled_lines_spoil_nothing() {
    if !installed() {
        return;
    }
    let world = World::new();
    let program = r#"
import json, os, sys
def send(message): return json.dumps(message, ensure_ascii=False).encode() + b"\n"
def say(text, **more): return send({"type": "assistant", "message": {"id": "m", "content": [{"type": "text", "text": text}]}, **more})
out = sys.stdout.buffer
sys.stderr.write("noise\n" * 100_000)
out.write(b"not json\n\xff\xfe\n[]\n" + send({"type": "from_the_future"}) + send({"type": "assistant", "message": 7}))
out.write(say("never ", padding="x" * (40 << 20)) + say("big ", padding="x" * (12 << 20)))
out.flush()
for byte in say("—界🙂"): os.write(1, bytes([byte]))
out.write(send({"type": "result", "subtype": "success", "is_error": False}))
"#;
    let path = impersonate(&world, "claude", &format!("exec python3 {}", world.write("agent.py", program)));
    let run = world.repo("app").reeve(&["run", "Go"]).env("PATH", path).json(0);
    let messages = entries(&world, &run, "message");
    assert_eq!(column(&json!(messages), "text"), ["Go", "big ", "—界🙂"]);
}

#[test]
fn a_commands_output_is_exact_whatever_its_chunks_and_its_failure_is_quoted() {
    let world = World::new();
    let agent = r"printf '\347'; sleep 0.2; printf '\225\214\n'; seq 20000; sleep 0.2; echo 'no luck' >&2; exit 7";
    let run = world.repo("app").run(agent, &[]).json(1);
    assert_eq!(run["failure"]["message"], "The command exited with code 7: no luck");
    assert_eq!(run["usage"]["cost_usd"], Value::Null);
    let printed = column(&json!(entries(&world, &run, "output")), "text").concat();
    let numbers: String = (1..=20_000).map(|number| format!("{number}\n")).collect();
    assert_eq!(printed.replace("no luck\n", ""), format!("界\n{numbers}"));
}
