use std::fs;

use crate::harness::*;

#[test]
fn a_bundle_has_states_and_codes_and_nothing_that_anybody_wrote() {
    let world = World::new();
    let repo = world.repo("zebra-project").check("echo zebra-output; ! test -e zebra.rs");
    let start =
        |objective, agent| repo.reeve(&["run", objective, "--command", agent]).env("API_TOKEN", "zebra-0123456789");
    let rejected = start("Paint the zebra", "echo 'fn zebra() {}' > zebra.rs; echo $API_TOKEN").json(1);
    start("Feed the zebra", "echo zebra >&2; exit 3").json(1);
    // As a cause that quotes a file would be logged.
    let log = fs::read_dir(world.data.join("logs")).unwrap().next().unwrap().unwrap().path();
    let line =
        "2026-01-01T00:00:00Z  WARN reeve_supervisor::folders: could not remove /a zebra/b: zebra\nzebra: zebra\n";
    let warm = "2026-01-01T00:00:00Z  INFO reeve_supervisor::gate::site: a warm checkout of zebra is ready\n";
    fs::write(&log, fs::read_to_string(&log).unwrap() + line + warm).unwrap();

    let written = world.reeve(&["doctor", "--bundle"]).json(0);
    let bundle = fs::read_to_string(world.path(text(&written["path"]))).unwrap();
    for private in ["zebra", "Zebra", world.path("").to_str().unwrap()] {
        assert!(!bundle.contains(private), "{private} is in {bundle}");
    }
    let report: Value = bundle.parse().unwrap();
    assert_eq!(report["reeve"], env!("CARGO_PKG_VERSION"));
    assert_eq!(report["runs"][0]["failure"], "agent_failed");
    assert_eq!((&report["runs"][1]["id"], &report["runs"][1]["decision"]), (&rejected["id"], &json!("reject")));
    assert_eq!(report["journal"]["intact"], true);
    assert!(column(&report["events"], "type").contains(&"effect_intended"));
    assert!(column(&report["probes"], "name").contains(&"sandbox"));
    assert_contains(&report["log"].to_string(), "could not remove");
    world.reeve(&["doctor", "--bundle", text(&written["path"])]).refused("storage");

    world.reeve(&["stop"]).exits(0);
    world.database().pragma_update(None, "user_version", 999).unwrap();
    let report: Value = world.reeve(&["doctor", "--bundle", "-"]).exits(0).stdout().parse().unwrap();
    assert_eq!((&report["supervisor_problem"], &report["database_format"]), (&json!("migration_failed"), &json!(999)));
}
