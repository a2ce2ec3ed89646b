//! The demo: scripted agents, and everything else real.

use crate::harness::*;

#[test]
fn the_demo_lands_four_real_fixes_with_nobody_at_the_terminal() {
    let world = World::new();
    let runs = world.reeve(&["demo"]).json(0);
    assert_eq!(column(&runs, "status"), ["landed"; 4]);
    items(&runs).iter().for_each(|run| assert_contains(&world.logs(run), "follows a script"));
    assert_eq!(items(&runs).iter().map(|run| items(&run["instances"]).len()).collect::<Vec<_>>(), [6, 1, 2, 1]);

    let workspaces = world.reeve(&["workspace", "list"]).json(0);
    let mut python = world.command("python3");
    python.args(["-m", "tally", "/dev/stdin"]).current_dir(text(&workspaces[0]["path"]));
    let report = Run::new(python).stdin("payer,amount\nZoe,\"1,000.00\"\nben,\"0,00\"\nNoor,0\n").exits(0).stdout();
    assert_eq!(report, "ben owes 333.33\nNoor owes 333.33\nZoe gets 666.66\n");
}

#[test]
fn the_demos_agents_take_a_denial_an_interruption_and_a_message_and_land_in_any_order() {
    let world = World::new();
    let demo = world.socket().call("demo.start", json!({}));
    let [plain, asking, repaired, risky] = items(&demo["operations"]) else { panic!("{demo}") };
    world.until(plain, "its first edit", |run| {
        text(&run["status"]) == "running" && world.logs(run).contains("odd_cents")
    });
    world.reeve(&["interrupt", id(plain)]).output();
    world.reeve(&["resume", id(plain)]).json(0);

    assert_eq!(world.wait(asking, 3)["approvals"][0]["subject"]["kind"], "command");
    world.reeve(&["reject", id(asking)]).json(0);
    assert_eq!(world.wait(asking, 0)["verdict"]["decision"], "commit");
    assert!(!world.logs(asking).contains("ben owes"));
    assert_eq!(world.wait(repaired, 0)["round"], 1);
    let verdict = &world.wait(risky, 3)["verdict"];
    assert_eq!((text(&verdict["decision"]), text(&verdict["risk"])), ("needs_approval", "L2"));

    world.wait(plain, 0);
    world.reeve(&["say", id(plain), "Please also add a currency"]).json(0);
    world.wait(plain, 0);
    assert_contains(&world.logs(plain), "I am a scripted demo agent");

    world.reeve(&["approve", id(risky)]).json(0);
    for run in [risky, repaired, asking, plain] {
        assert_eq!(world.reeve(&["land", id(run)]).json(0)["status"], "landed");
    }
}
