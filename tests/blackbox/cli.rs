//! What scripts and people can rely on: exit codes, JSON, and a console that nobody else can write to.

use crate::harness::*;

const ADD_B: &str = "echo two > b.txt";

#[test]
fn a_checked_change_waits_in_review_and_then_lands() {
    let world = World::new();
    let repo = world.repo("app").check("grep -q two b.txt");
    let before = repo.head();

    let run = repo.run(ADD_B, &[]).json(0);
    assert_eq!(
        (&run["status"], &run["objective"], &run["target"]),
        (&json!("review"), &json!("Do the work"), &json!("main"))
    );
    assert_eq!((&run["verdict"]["decision"], &run["verdict"]["risk"]), (&json!("commit"), &json!("L1")));
    assert_eq!(column(&run["instances"], "status"), ["completed"]);
    assert_eq!(run["usage"]["cost_usd"], Value::Null);
    assert!(text(&run["branch"]).starts_with("reeve/"));
    assert_eq!(std::fs::read_to_string(format!("{}/b.txt", text(&run["worktree"]))).unwrap(), "two\n");
    assert_eq!((repo.head(), repo.git(&["status", "--short"])), (before.clone(), String::new()));

    assert_eq!(repo.reeve(&["land", &id(&run)[..5]]).json(0)["status"], "landed");
    assert_eq!(repo.git(&["rev-parse", "main^{tree}"]), run["verdict"]["tree"]);
    assert_eq!(repo.git(&["log", "--format=%P %s", "-1"]), format!("{before} Do the work"));
    assert_eq!((repo.read("b.txt"), repo.git(&["status", "--short"])), ("two\n".into(), String::new()));
}

#[test]
fn the_exit_code_tells_how_a_run_turned_out() {
    let world = World::new();
    let (checked, unchecked) = (world.repo("checked").check("test ! -e bad"), world.repo("unchecked"));
    let cases = [
        (&checked, "true", "completed", 0),
        (&checked, "exit 7", "failed", 1),
        (&checked, "touch bad", "review", 1),
        (&unchecked, ADD_B, "review", 3),
        (&checked, ADD_B, "landed", 0),
    ];
    for (repo, agent, status, code) in cases {
        let run = repo.run(agent, &["--land"]).json(code);
        assert_eq!(run["status"], status, "{agent}");
        assert_eq!(world.wait(&run, code)["status"], status);
        assert_eq!(world.show(&run)["status"], status);
    }
    assert_eq!(column(&checked.reeve(&["list"]).json(0), "status"), ["landed", "review", "failed", "completed"]);
}

#[test]
fn wrong_usage_exits_2_in_json_too_and_starts_nothing() {
    let world = World::new();
    let cases: [&[&str]; 6] = [
        &["frobnicate"],
        &["run"],
        &["run", "x", "--file", "y"],
        &["run", "x", "--permissions", "sometimes"],
        &["list", "--status", "asleep"],
        &["show"],
    ];
    for arguments in cases {
        assert_contains(&world.reeve(arguments).exits(2).stderr, "error:");
        let output = world.reeve(&[&["--json"], arguments].concat()).exits(2);
        assert_eq!((output.stdout().as_str(), &output.error()["code"]), ("", &json!("invalid_request")));
    }
    assert_contains(&world.reeve(&["--help"]).exits(0).stdout(), "reeve demo");
    world.reeve(&["status"]).refused("unavailable");
}

#[test]
fn people_get_the_transcript_the_checks_and_a_next_step() {
    let world = World::new();
    let repo = world.repo("app").check("echo looks fine");
    let output = repo.run("printf 'first\\nno line feed'; echo two > b.txt", &[]).exits(0);
    assert_contains(&output.stderr, "│ first\n│ no line feed\n");
    let run = &repo.reeve(&["list"]).json(0)[0];
    assert_contains(&output.stdout(), "✓ test");
    assert_contains(&output.stdout(), &format!("reeve land {}", &id(run)[..8]));
    assert!(!(output.stdout() + &output.stderr).contains('\x1b'), "colour in a pipe");

    assert_contains(&repo.reeve(&["checks", id(run)]).exits(0).stdout(), "\n  looks fine");
    assert_eq!(repo.reeve(&["checks", id(run)]).json(0)[0]["output"], "looks fine\n");
}

#[test]
fn text_from_agents_and_repositories_cannot_act_on_the_console() {
    let world = World::new();
    let noise = r"printf 'a\033]0;title\007b\033[2Jc\302\233d\342\200\256e\n'";
    let repo = world.repo("app").check(noise);
    let agent = format!("{noise} | tee \"$({noise})\"");
    let mut console = repo.reeve(&["run", "Title \u{202e}\u{e0041}\x1b[2J", "--command", &agent]).console();
    assert_eq!(console.exit_code(), 0);
    let run = &repo.reeve(&["list"]).json(0)[0];

    let mut screens = vec![console.printed()];
    for command in [&["show"][..], &["logs"], &["diff"], &["diff", "--stat"], &["checks"], &["logs", "--json"]] {
        let mut console = repo.reeve(&[command, &[id(run)]].concat()).console();
        console.expect("202e");
        assert_eq!(console.exit_code(), 0);
        screens.push(console.printed());
    }
    for screen in screens {
        for live in ["\x1b]", "\x07", "\x1b[2J", "\u{9b}", "\u{202e}", "\u{e0041}"] {
            assert!(!screen.contains(live), "{live:?} in {screen:?}");
        }
    }
    assert_eq!(run["objective"], "Title \u{202e}\u{e0041}\x1b[2J");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let world = World::new();
    let repo = world.repo("app");
    let run = repo.run("seq 100000", &[]).json(0);
    let mut logs = repo.reeve(&["logs", id(&run)]).spawn();
    drop(logs.stdout.take());
    let output = Output::of(logs);
    assert_eq!((output.code, output.stderr.as_str()), (141, ""));
}

#[test]
fn ctrl_c_detaches_and_the_run_goes_on() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let mut console = repo.run(&format!("echo waiting; {}; {ADD_B}", world.gate("go")), &["--land"]).console();
    console.expect(" waiting");
    console.send("\x03");
    console.expect("reeve wait");
    assert_eq!(console.exit_code(), 130);

    let run = &repo.reeve(&["list"]).json(0)[0];
    assert_eq!(run["status"], "running");
    world.open("go");
    assert_eq!(world.wait(run, 0)["status"], "landed");
}

#[test]
fn logs_follow_prints_entries_as_they_come_until_the_run_stops() {
    let world = World::new();
    let repo = world.repo("app");
    let run = repo.start(&format!("echo early; {}; echo late", world.gate("go")), &[]);
    let mut console = repo.reeve(&["logs", id(&run), "--follow"]).console();
    console.expect(" early");
    world.open("go");
    console.expect(" late");
    assert_eq!(console.exit_code(), 0);

    let lines = repo.reeve(&["logs", id(&run), "--json"]).exits(0).stdout();
    let entries = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let printed: String = entries.filter(|it| it["kind"] == "output").map(|it| text(&it["text"]).to_owned()).collect();
    assert_eq!(printed, "early\nlate\n");
}

#[test]
fn a_run_gets_its_shells_environment_which_is_never_stored() {
    let world = World::new();
    let repo = world.repo("app").check("test ${#STAGE} = 15");
    repo.workspace();
    let run = repo.run("echo ${#STAGE} > length", &["--land"]).env("STAGE", "hush-0123456789").json(0);
    assert_eq!((&run["status"], repo.read("length").as_str()), (&json!("landed"), "15\n"));
    world.reeve(&["stop"]).json(0);
    let mut grep = world.command("grep");
    grep.args(["-rlF", "hush-0123456789"]).arg(&world.data);
    assert_eq!(Run::new(grep).output().stdout(), "");
}

#[test]
fn list_filters_and_inbox_shows_what_waits() {
    let world = World::new();
    let repo = world.repo("app");
    let idle = repo.reeve(&["run", "Look at the Parser", "--command", "true"]).json(0);
    let waiting = repo.run(ADD_B, &[]).json(3);

    assert_eq!(column(&repo.reeve(&["list", "--search", "parser"]).json(0), "id"), [id(&idle)]);
    assert_eq!(column(&repo.reeve(&["list", "--status", "review,failed"]).json(0), "id"), [id(&waiting)]);
    assert_eq!(column(&repo.reeve(&["list", "--limit", "1"]).json(0), "id"), [id(&waiting)]);

    let inbox = repo.reeve(&["inbox"]).json(0);
    assert_eq!(column(&inbox, "operation"), [id(&waiting)]);
    assert_eq!(repo.reeve(&["approve", id(&inbox[0]), "--land"]).json(0)["status"], "landed");
    assert_eq!(repo.reeve(&["inbox"]).json(0), json!([]));
}

#[test]
fn a_wait_fails_plainly_if_the_supervisor_dies() {
    let world = World::new();
    let repo = world.repo("app");
    let mut console = repo.run("echo ready; sleep 600", &[]).console();
    console.expect(" ready");
    world.crash();
    console.expect("connection to the supervisor was lost");
    assert_eq!(console.exit_code(), 1);
}
