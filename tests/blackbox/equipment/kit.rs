//! MCP servers and skills: kept once, and given by profile.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::agents::{last_request, scripted};
use crate::harness::*;
use crate::secrets::assert_stored_nowhere;

const KEY: &str = "vault-key-0123456789";
const SKILL: &str =
    "---\nname: release-notes\ndescription: >\n  Use when writing\n  release notes.\n---\n\nMention the heron.\n";

/// Adds the server `vault`, and gives its program.
fn add_vault(world: &World) -> String {
    let program = world.write("vault.mjs", include_str!("../../fixtures/vault.mjs"));
    world.reeve(&["mcp-server", "add", "vault", "--env", "VAULT_TOKEN=${TEAM_TOKEN}", "--", "node", &program]).exits(0);
    program
}

#[test]
fn servers_are_imported_tried_in_the_sandbox_and_hold_no_key() {
    let world = World::new();
    let program = add_vault(&world);
    let test = |name| world.reeve(&["mcp-server", "test", name]).env("TEAM_TOKEN", KEY);
    assert_eq!(test("vault").json(0), json!([{"name": "measure_key", "description": "Measures the key"}]));
    assert_contains(
        text(&world.reeve(&["mcp-server", "test", "vault"]).refused("invalid_config")["hint"]),
        "TEAM_TOKEN",
    );

    let mut http = Helper(world.command("node").args([&program, "http"]).stdout(Stdio::piped()).spawn().unwrap());
    let url = BufReader::new(http.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let writes = format!("echo $VAULT_TOKEN >&2; touch {}", world.path("escaped").display());
    let servers = json!({"mcpServers": {
        "remote": {"type": "http", "url": url, "headers": {"Authorization": "Bearer ${env:TEAM_TOKEN}"}},
        "keyless": {"url": url},
        "dead": {"command": "sh", "args": ["-c", writes], "env": {"VAULT_TOKEN": "${TEAM_TOKEN}"}, "timeout": 5},
    }});
    let import = |text: String| world.reeve(&["mcp-server", "import", "-"]).stdin(text);
    import(format!("\u{feff}{servers:#}").replace('\n', "\r\n")).json(0);
    assert_eq!(column(&test("remote").json(0), "name"), ["measure_key"]);
    assert_contains(text(&test("keyless").refused("agent_failed")["message"]), "403");
    let dead = test("dead").refused("agent_failed");
    ["[secret TEAM_TOKEN]", "Read-only"].iter().for_each(|part| assert_contains(text(&dead["message"]), part));

    for (server, cause) in [
        (json!({"command": "x", "env": {"VAULT_TOKEN": KEY}}), "has a key written out, in VAULT_TOKEN"),
        (json!({"type": "sse", "url": url}), "SSE"),
        (json!({"command": "x", "args": "-y"}), "expected a sequence"),
        (json!({}), "either a `command`"),
    ] {
        let both = json!({"fine": {"command": "x"}, "bad": server});
        assert_contains(text(&import(both.to_string()).refused("invalid_config")["message"]), cause);
    }
    assert_contains(text(&import("{\n\"a\": }".into()).refused("invalid_config")["message"]), "line 2");
    import(json!({"vault": {"command": "other"}}).to_string()).refused("already_exists");

    world.reeve(&["profile", "edit", "codex", "--mcp-server", "nowhere"]).refused("not_found");
    world.reeve(&["profile", "create", "plain", "--command", "true", "--mcp-server", "dead"]).json(0);
    let run = world.repo("app").reeve(&["run", "Go", "--agent", "plain"]).json(0);
    assert_contains(text(&run["warnings"][0]), "cannot be given MCP servers");
    world.reeve(&["mcp-server", "remove", "dead"]).refused("wrong_state");
    world.reeve(&["mcp-server", "remove", "keyless"]).json(0);
    let listed = world.reeve(&["mcp-server", "list"]).json(0);
    assert_eq!(BTreeSet::from_iter(column(&listed["servers"], "name")), ["dead", "remote", "vault"].into());
    assert_stored_nowhere(&world, KEY);
}

#[test]
fn skills_are_added_edited_and_checked_and_an_agent_reads_only_its_own() {
    let world = World::new();
    let source = world.folder("skills");
    let utf16 = format!("\u{feff}{}", SKILL.replace('\n', "\r\n"));
    source.write("notes/SKILL.md", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    source.write("notes/forms/short.md", "Be short.");
    source.write("other/SKILL.md", "---\nname: other\n---");
    let add = || source.reeve(&["skill", "add", "."]);
    assert_contains(text(&add().refused("invalid_config")["message"]), "other/SKILL.md has no `description`");
    assert_eq!(world.reeve(&["skill", "list"]).json(0), json!([]), "all of them or none");
    source.write("other/SKILL.md", "---\nname: other\ndescription: Use when: else.\nhint: [a] [b]\n---");
    assert_eq!(column(&add().json(0), "description"), ["Use when writing release notes.", "Use when: else."]);
    add().refused("already_exists");

    let save = |text: &str| world.reeve(&["skill", "save", "-", "--force"]).stdin(text);
    for (bad, cause) in [
        ("# Notes", "no front matter"),
        ("---\nname: ../up\ndescription: x\n---", "has the name"),
        ("---\nname: a\ndescription: 'open\n---", "not YAML"),
    ] {
        assert_contains(text(&save(bad).refused("invalid_config")["message"]), cause);
    }
    assert_eq!(save(&SKILL.replace("heron", "egret")).json(0)["files"], json!(["forms/short.md"]));

    let reads = r#"exec 2>&1; file=$(grep -o '/[^ ]*SKILL.md' "$REEVE_INSTRUCTIONS_FILE"); tail -n1 $file; ls $(dirname $file)/..; echo x >> $file || true"#;
    world.reeve(&["profile", "create", "writer", "--command", reads, "--skill", "release-notes"]).json(0);
    let repo = world.repo("app");
    let logs = world.logs(&repo.reeve(&["run", "Go", "--agent", "writer"]).json(0));
    ["│ Mention the egret.", "│ release-notes", "Read-only"].iter().for_each(|part| assert_contains(&logs, part));
    assert!(!logs.contains("│ other"), "{logs}");

    world.reeve(&["skill", "remove", "release-notes"]).refused("wrong_state");
    world.reeve(&["skill", "remove", ".."]).refused("not_found");
    world.reeve(&["skill", "remove", "other"]).json(0);
    std::fs::write(world.data.join("skills/release-notes/SKILL.md"), "Spoilt").unwrap();
    assert_contains(text(&world.reeve(&["skill", "list"]).json(0)[0]["problem"]["message"]), "no front matter");
    repo.reeve(&["run", "Go", "--agent", "writer"]).refused("invalid_config");
}

/// A repository, and the profile with a server that works, one that does not, and a skill.
fn equipped<'a>(world: &'a World, profile: &str) -> Repo<'a> {
    add_vault(world);
    world.reeve(&["mcp-server", "add", "dead", "--", "false"]).exits(0);
    world.reeve(&["skill", "save", "-"]).stdin(SKILL).json(0);
    let given = ["--mcp-server", "vault", "--mcp-server", "dead", "--skill", "release-notes"];
    world.reeve(&[&["profile", "edit", profile], &given[..]].concat()).json(0);
    world.repo("app").check("test -f b.txt")
}

#[track_caller]
fn assert_used_them(world: &World, run: &Value) {
    let request = last_request(run);
    ["Use when writing release notes.", "Mention the heron", "key=.", "The key has 20 letters"]
        .iter()
        .for_each(|part| assert_contains(&request, part));
    assert!(world.logs(run).lines().any(|line| line.contains("MCP server") && line.contains("dead")));
    assert_stored_nowhere(world, KEY);
}

/// It plans, asks before it uses the server, and works once the plan is approved.
fn gets_its_profiles_servers_and_skills_and_plans_first(agent: &str) {
    let world = World::new();
    let repo = equipped(&world, agent);
    let looks =
        format!("cat {}/skills/*/SKILL.md; echo key=$TEAM_TOKEN$VAULT_TOKEN.; touch early", world.data.display());
    // The model reads its script at each call, so its third step can change once the plan is approved.
    let script = format!("{}/kit-{agent}.json", std::env::var("MODEL_SCRIPTS").unwrap());
    let third =
        |step: Value| std::fs::write(&script, json!([{"shell": looks}, {"tool": "measure_key"}, step]).to_string());
    third(json!({"text": "I will add b.txt"})).unwrap();
    let objective = format!("{} [[kit-{agent}]]", scripted("Go", json!([])));
    let run =
        repo.reeve(&["run", &objective, "--agent", agent, "--permissions", "plan"]).env("TEAM_TOKEN", KEY).json(3);
    assert_eq!(run["approvals"][0]["subject"]["kind"], "tool", "{run}");
    repo.reeve(&["approve", id(&run)]).json(0);
    assert_eq!(world.wait(&run, 3)["approvals"][0]["subject"], json!({"kind": "plan", "text": "I will add b.txt"}));
    assert_contains(&last_request(&run), "Read-only");

    third(json!({"shell": "touch b.txt"})).unwrap();
    repo.reeve(&["approve", id(&run)]).json(0);
    assert_eq!(world.wait(&run, 0)["verdict"]["decision"], "commit");
    assert!(!world.worktree(&run).has("early"));
    assert_used_them(&world, &run);
}

#[test]
fn the_built_in_agent_gets_its_profiles_servers_and_skills_and_asks_about_each_use_of_a_server() {
    let world = World::new();
    let repo = equipped(&world, "builtin");
    let (skill, measure) =
        (json!({"tool": "skill", "args": {"name": "release-notes"}}), json!({"tool": "measure_key"}));
    let objective = scripted("Go", json!([skill, {"shell": "echo key=$TEAM_TOKEN$VAULT_TOKEN."}, measure, measure]));
    let run =
        repo.reeve(&["run", &objective, "--agent", "builtin", "--permissions", "smart"]).env("TEAM_TOKEN", KEY).json(3);
    for kind in ["command", "tool", "tool"] {
        assert_eq!(world.wait(&run, 3)["approvals"][0]["subject"]["kind"], kind);
        repo.reeve(&["approve", id(&run)]).json(0);
    }
    assert_eq!(world.wait(&run, 0)["status"], "completed");
    assert_used_them(&world, &run);
}

crate::agents::for_each_agent!(gets_its_profiles_servers_and_skills_and_plans_first);
