//! Settings as people and their editors save them read the same, or the error names the cause.

use crate::harness::*;

const LIMITS: &str = r#"theme = "dark"

[budget.run]
max_usd = 5
max_tokens = "200k"
max_time = "10m"

[budget.day]
max_usd = "none"

[scheduler]
max_agents = 4
min_free_memory = "1 GiB"

[storage]
archive_after = "2d"
"#;

const POLICY: &str = r#"[[check]]
name = "test"
run = """
test -e b.txt &&
test -e a.txt
"""
timeout = "10m"
network = false

[gate]
max_risk = "L2"
verify = "auto"

[budget]
max_usd = 5
max_time = "10m"
"#;

fn spellings(text: &str) -> [String; 6] {
    [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace("10m", "10 min").replace("2d", "48 hours").replace("1 GiB", "1024MiB").replace("200k", "200,000"),
        text.replace("dark", "Dark").replace("none", "None").replace("auto", "AUTO").replace("L2", "l2"),
        text.replace("= 5", "= \"$5.00\"").replace("\"200k\"", "200_000").replace("1 GiB", "1 gib"),
        text.replace(" = ", "\t=  ").trim_end().into(),
    ]
}

#[test]
fn the_limits_read_the_same_however_they_are_spelt() {
    let world = World::new();
    let read = |text: &str| {
        world.configure(text);
        let mut socket = world.socket();
        let updates = socket.stream("state.follow", json!({}));
        let read = (socket.item(updates)["settings"].take(), socket.call("limits.get", json!({})));
        world.reeve(&["stop"]).json(0);
        read
    };
    let plain = read(LIMITS);
    let (settings, limits) = &plain;
    let (run, day) = (&limits["budget"]["run"], &limits["budget"]["day"]);
    let found = json!([settings["theme"], run["usd"], run["tokens"], run["time_ms"], day["usd"]]);
    assert_eq!(found, json!(["dark", 5.0, 200_000, 600_000, null]));
    spellings(LIMITS).iter().for_each(|text| assert_eq!(read(text), plain, "{text:?}"));
}

#[test]
fn a_workspaces_settings_read_the_same_however_they_are_spelt() {
    let world = World::new();
    let repo = world.repo("app");
    let workspace = repo.workspace();
    let read = |text: &str| {
        repo.commit(&[(".reeve/config.toml", text)]);
        let mut details = world.socket().call("workspace.inspect", json!({"workspace": id(&workspace)}));
        assert_eq!(details["problem"], Value::Null, "{text:?}");
        details["policy"].take()
    };
    let plain = read(POLICY);
    let check = &plain["checks"][0];
    let found = json!([check["timeout_ms"], check["access"]["offline"], plain["max_risk"], plain["budget"]["usd"]]);
    assert_eq!(found, json!([600_000, true, "L2", 5.0]));
    spellings(POLICY).iter().for_each(|text| assert_eq!(read(text), plain, "{text:?}"));
}

/// To go on with the defaults could spend what the user meant to forbid.
#[test]
fn a_limit_that_cannot_be_read_is_named_with_its_line_and_starts_no_run() {
    let world = World::new();
    let repo = world.repo("app");
    for mistake in ["max_usd = '1,5'", "max_usd = -1", "max_time = 10", "max_ud = 5", "max_tokens = 'lots'"] {
        world.configure(format!("# Mine\n[budget.run]\n{mistake}\n"));
        let error = repo.run("true", &[]).refused("invalid_config");
        ["config.toml", "line 3"].iter().for_each(|part| assert_contains(text(&error["message"]), part));
        world.reeve(&["stop"]).json(0);
    }
    world.configure("\u{feff}[budget.run]".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_contains(text(&repo.run("true", &[]).refused("invalid_config")["message"]), "UTF-8");
    assert_contains(&world.reeve(&["doctor"]).exits(0).stdout(), "✗ settings");
}
