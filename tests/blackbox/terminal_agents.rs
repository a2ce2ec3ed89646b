//! Agents in terminals, through the same worktree, gate and landing as any other.

use crate::agents::{for_each_agent, last_request, scripted, write};
use crate::harness::*;
use crate::terminal::Pane;

for_each_agent!(its_own_interface_works_asks_and_continues_its_conversation);

fn start(repo: &Repo, command: &str, arguments: &[&str]) -> Value {
    repo.reeve(&["profile", "create", "mine", "--runtime", "terminal", "--command", command]).json(0);
    detach(repo, "mine", arguments)
}

/// The arguments come last, so that they can end with `-- OBJECTIVE`.
fn detach(repo: &Repo, profile: &str, arguments: &[&str]) -> Value {
    let run = repo.reeve(&[&["run", "--agent", profile, "--detach", "--json"], arguments].concat());
    serde_json::from_slice(&run.exits(0).bytes).unwrap()
}

/// An interface ignores a key that comes just as it changes, so this presses it until it has had its effect.
fn insist(pane: &mut Pane, keys: &str, mut done: impl FnMut() -> bool) {
    eventually("a key to take effect", || {
        let done = done();
        if !done {
            pane.press(keys);
        }
        done.then_some(())
    });
}

fn pane(world: &World) -> Pane {
    let mut socket = world.socket();
    let terminal = eventually("its terminal", || items(&socket.call("terminal.list", json!({}))).first().cloned());
    assert_eq!(terminal["kind"], "agent");
    Pane::attach(world, id(&terminal))
}

#[test]
fn a_person_works_with_a_terminal_agent_and_its_exit_lands_the_change() {
    let world = World::new();
    let repo = world.repo("app").check("grep -q typed answer.txt");
    let agent = r#"printf %s "$REEVE_OBJECTIVE" > objective.txt; test -t 0 && echo "Your answer?"; read answer
        echo "$answer" > answer.txt; git add . || echo confined"#;
    let objective = "--Fix `it`; $(touch never)";
    let run = start(&repo, agent, &["--land", "--", objective]);
    pane(&world).see("Your answer?");
    let mut console = repo.reeve(&["attach", id(&run)]).console();
    console.expect("Your answer?");
    console.send("typed\r");
    assert_eq!(console.exit_code(), 0);

    let run = world.wait(&run, 0);
    assert_eq!((text(&run["status"]), &run["usage"]["cost_usd"]), ("landed", &Value::Null));
    assert_eq!(repo.read("objective.txt"), objective);
    assert_contains(&world.logs(&run), "confined");
    assert_eq!(world.socket().call("terminal.list", json!({})), json!([]));
}

#[test]
fn a_long_objective_is_in_a_file_and_a_failing_program_fails_the_run() {
    let world = World::new();
    let repo = world.repo("app");
    let file = world.write("objective", "界 x\n".repeat(60_000));
    let agent = format!(r#"cmp "$REEVE_OBJECTIVE_FILE" {file} && echo "$REEVE_OBJECTIVE" | cut -c -24 && exit 9"#);
    let run = world.wait(&start(&repo, &agent, &["--file", &file]), 1);
    assert_eq!(run["failure"]["message"], "The command exited with code 9: Your task is in the file");
}

#[test]
fn ctrl_c_reaches_the_program_and_verify_ends_it_with_all_that_it_started() {
    let world = World::new();
    let repo = world.repo("app").check("test -f caught");
    let agent = "trap 'touch caught; echo noted' INT; setsid sleep 9874 & echo waiting; while :; do sleep 0.1; done";
    let run = start(&repo, agent, &["Go"]);
    let mut pane = pane(&world);
    pane.see("waiting");
    pane.press("\x03");
    pane.see("noted");
    repo.reeve(&["verify", id(&run)]).json(0);
    assert_eq!(world.wait(&run, 0)["verdict"]["decision"], "commit");
    assert_eq!(world.processes(), [""; 0]);
}

fn its_own_interface_works_asks_and_continues_its_conversation(agent: &str) {
    let world = World::new();
    let repo = world.repo("my.app").check("true");
    // A user who has been through Claude Code's first start.
    let state = json!({"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["dummy"]}});
    world.folder("home").write(".claude.json", state.to_string());
    let home = world.folder("home");
    home.write(".codex/config.toml", format!("approval_policy = 'never'\n{}", home.read(".codex/config.toml")));
    // The tick stays escaped in the prompt, so it shows only in the model's reply.
    let turn = |words, mut step: Value| {
        // No key that was meant for an earlier screen may answer the request.
        step["delay"] = json!(1);
        scripted(words, json!([step, {"text": format!("{words}✓")}])).replace('✓', "\\u2713")
    };
    let objective = turn("-First", json!({"shell": "touch first.txt"}));
    let run = detach(&repo, &format!("{agent}-terminal"), &["--permissions", "ask", "--", &objective]);
    let allow = |file: &str, reply: &str| {
        let (mut pane, file) = (pane(&world), std::path::Path::new(text(&run["worktree"])).join(file));
        if agent == "codex" {
            pane.see("Open restricted");
            insist(&mut pane, "\r", || !self::pane(&world).shows("Open restricted"));
        }
        pane.see("1. Yes");
        assert!(!file.exists());
        insist(&mut pane, "\r", || file.exists());
        pane.see(reply);
        pane
    };
    allow("first.txt", "First✓");
    repo.reeve(&["verify", id(&run)]).json(0);
    world.wait(&run, 0);

    repo.reeve(&["say", id(&run), &turn("Second", write("second.txt", "2\n"))]).json(0);
    let mut socket = world.socket();
    insist(&mut allow("second.txt", "Second✓"), "\x04", || socket.call("terminal.list", json!({})) == json!([]));
    assert_eq!(world.wait(&run, 0)["usage"]["cost_usd"], Value::Null);
    let request = last_request(&run);
    assert!(request.matches("first.txt").count() > 1, "its earlier tool call is in the conversation");
    assert_contains(&request, "metadata is read-only");
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "first.txt\nsecond.txt");
}

#[test]
fn after_a_crash_the_new_program_inherits_no_input_mode_and_is_typed_nothing() {
    let world = World::new();
    let repo = world.repo("app");
    let agent = r#"if [ ! -e first ]; then touch first; printf '\033[?1003h\033[?2004h\033[6nmouse on'; sleep 600; fi
        echo again; read line; echo "$line" > typed.txt"#;
    let run = start(&repo, agent, &["Work"]);
    let mut before = pane(&world);
    before.see("mouse on");
    assert!(before.reports_mouse());
    before.press("half a li");
    world.crash();

    repo.reeve(&["resume", id(&run)]).json(0);
    let mut after = pane(&world);
    after.see("again");
    assert!(!after.reports_mouse());
    after.press("mine\r");
    assert_eq!(world.worktree(&world.wait(&run, 3)).read("typed.txt"), "mine\n");
}
