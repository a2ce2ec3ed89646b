//! Long suites: run only where and when they are needed, one at a time if they must, and with an estimate.

use super::statuses;
use crate::harness::*;

const GATE: &str = "[gate]\nmax_rounds = 0\nwarm = false\n";

#[test]
fn a_check_runs_only_if_the_change_or_a_hook_touches_its_paths() {
    let world = World::new();
    let repo = world.repo("app").policy(&format!(
        "setup = 'true'
         [[check]]\nname = 'web'\nrun = 'true'\npaths = ['web/**', '!*.md', 'web/prompt.md']
         [[check]]\nname = 'api'\nrun = 'test ! -e api/broken'\npaths = ['api']\n{GATE}"
    ));
    repo.commit(&[("web/a.js", "1\n"), ("api/a.rs", "1\n")]);

    let prose = repo.run("echo words > web/README.md", &[]).exits(0);
    assert_contains(&prose.stdout(), "api  skipped: none of its paths is touched");
    let prose = repo.reeve(&["list"]).json(0)[0].take();
    assert_eq!(statuses(&prose), ["true skipped", "web skipped", "api skipped"]);
    for edit in ["echo 2 > web/a.js", "echo Be brief. > web/prompt.md"] {
        assert_eq!(statuses(&repo.run(edit, &[]).json(0)), ["true passed", "web passed", "api skipped"]);
    }
    assert_eq!(statuses(&repo.run("mv api/a.rs b.rs", &[]).json(0)), ["true passed", "web skipped", "api passed"]);
    let asked = repo.run("echo more > README.md", &["--accept", "`api` passes"]).json(0);
    assert_eq!(statuses(&asked), ["true passed", "web skipped", "api passed"]);
    let unchecked = repo.run("echo 2 > a.txt", &[]).json(0);
    assert_contains(&unchecked["verdict"]["doubt"].to_string(), "no check has those paths");

    repo.script(".git/hooks/pre-commit", "touch api/broken && git add api");
    assert_contains(&statuses(&repo.run("echo 3 > web/a.js", &[]).json(1)).join(", "), "api failed");
}

#[test]
fn nothing_lands_until_the_checks_that_wait_for_landing_have_passed() {
    let world = World::new();
    let repo = world.repo("app").policy(&format!(
        "[[check]]\nname = 'lint'\nrun = 'true'\npaths = '.'
         [[check]]\nname = 'e2e'\nrun = 'test ! -e bad'\nwhen = 'Land'
         [[check]]\nname = 'far'\nrun = 'exit 0'\npaths = 'misspelt'\n{GATE}"
    ));
    let [bad, one] = ["bad", "one"].map(|name| repo.run(&format!("touch {name}"), &[]).json(0));
    let two = repo.run("touch two", &["--accept", "`far` passes"]).json(0);
    assert_eq!(statuses(&bad), ["lint passed", "e2e deferred", "far skipped"]);
    let shown = repo.reeve(&["show", id(&bad)]).exits(0).stdout();
    assert_contains(&shown, "e2e  runs at landing");
    assert_contains(&shown, "they match no file at all");

    let before = repo.head();
    assert_eq!(statuses(&repo.reeve(&["land", id(&bad)]).json(1)), ["lint passed", "e2e failed", "far skipped"]);
    assert_eq!(repo.head(), before);
    for landed in items(&repo.reeve(&["land", id(&one), id(&two)]).json(0)) {
        assert_eq!(statuses(landed)[..2], ["lint passed", "e2e passed"]);
    }
    assert_eq!(statuses(&world.show(&two))[2], "far passed");
    assert!(repo.has("one") && repo.has("two"));
}

#[test]
fn a_check_waits_for_its_lock_and_for_a_place_and_says_how_long_it_should_take() {
    let world = World::new();
    let check = |lock: &str| format!("[[check]]\nname = 'test'\nrun = 'sh wait.sh'\n{lock}\n{GATE}");
    let [app, other] = ["app", "other"].map(|name| world.repo(name).policy(&check("lock = 'db'")));
    let free = world.repo("free").policy(&check(""));
    let start = |repo: &Repo, gate: &str| repo.start(&format!("echo \"{}\" > wait.sh", world.gate(gate)), &[]);
    let shows = |run: &Value, field: &str, value: &str| {
        world.until(run, value, |it| it["changes"][0]["checks"][0][field] == value)["changes"][0]["checks"][0].take()
    };
    let mut socket = world.socket();
    let mut allow = |count: u32| {
        let mut limits = socket.call("limits.get", json!({}));
        limits["scheduler"]["max_checks"] = count.into();
        socket.call("limits.set", json!({"limits": limits}));
    };
    allow(1);

    let first = start(&app, "first");
    assert_eq!(shows(&first, "status", "running")["expected_ms"], Value::Null);
    let (second, third) = (start(&other, "rest"), start(&free, "rest"));
    shows(&second, "note", "waits for the lock db");
    shows(&third, "note", "waits its turn: at most 1 at once");
    assert_contains(&world.reeve(&["show", id(&second)]).exits(0).stdout(), "test  waits for the lock db");
    allow(3);
    shows(&third, "status", "running");
    assert_eq!(shows(&second, "note", "waits for the lock db")["status"], "pending");
    world.open("first");
    let took = world.wait(&first, 0)["verdict"]["checks"][0]["duration_ms"].take();
    shows(&second, "status", "running");

    // A cancelled check lets go of its lock, and the estimate outlasts a restart.
    let waiting = start(&app, "later");
    shows(&waiting, "note", "waits for the lock db");
    world.reeve(&["cancel", id(&second)]).output();
    shows(&waiting, "status", "running");
    world.crash();
    let running = shows(&start(&app, "later"), "status", "running");
    assert!(running["expected_ms"] == took && running["started_at"].is_u64(), "{running}");
}

#[test]
fn a_warm_checkout_installs_again_where_installing_builds_from_the_source() {
    let world = World::new();
    let check = "if test -e built; then echo warm; else sleep 1.1; touch built; fi; cat node_modules/made";
    let repo = world.repo("app").policy(&format!("setup = ['npm ci']\n[[check]]\nname = 'test'\nrun = '{check}'"));
    let package = json!({"scripts": {"postinstall": "mkdir -p node_modules && cp a.txt node_modules/made"}});
    let lock = json!({"lockfileVersion": 3, "packages": {}});
    repo.commit(&[("package.json", &package.to_string()), ("package-lock.json", &lock.to_string())]);
    repo.commit(&[(".gitignore", "node_modules\nbuilt\n")]);
    repo.run("touch b.txt", &[]).json(0);
    world.until_warm();
    let run = repo.run("echo two > a.txt", &[]).json(0);
    assert_eq!(repo.reeve(&["checks", id(&run)]).json(0)[1]["output"], "warm\ntwo\n");
}
