//! `reeve tui`, on a real terminal.

mod screen;

use rustix::process::{Pid, Signal, kill_process};

use self::screen::Screen;
use crate::agents::{scripted, write};
use crate::harness::*;

fn paste(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

#[test]
fn a_run_is_started_answered_read_and_landed_without_leaving_the_screen() {
    let world = World::new().with_wren();
    let repo = world.repo("app");
    repo.reeve(&["tui"]).refused("invalid_request");
    let mut screen = Screen::open(repo.reeve(&["tui"]));
    screen.see(&["No runs yet", "n new run"]);
    screen.press("?", &["Choose a run"]);
    screen.press("q", &["No runs yet"]);
    screen.press("n\r", &["Nothing is typed yet", "in app"]);
    let profiles = repo.reeve(&["profile", "list"]).json(0);
    let wren = column(&profiles, "name").iter().position(|name| *name == "wren").unwrap();
    screen.press(&format!("{}\x1b[Z", "\t".repeat(wren + 1)), &["agent wren", "permissions ask"]);

    let long = format!("touch denied{} # the very end", "\n# more".repeat(60));
    let steps =
        json!([write("a.txt", "界🙂 two\n"), {"shell": long}, {"shell": "echo out$((6*7))"}, {"text": "All done"}]);
    let objective = paste(&scripted("Mend the heron\r", steps));
    screen.press(&format!("{objective}\r"), &["asks to edit 1 file", "+界🙂 two", "1 needs you", "y allow"]);
    // Pasted text is never taken for keys.
    screen.press(&format!("{}2", paste("ydq")), &["● Write", "y allow"]);
    screen.press("y", &["touch denied", "more lines", "y read on"]);
    screen.press("y", &["asks to run a command", "!more lines", "y read on"]);
    screen.press("G", &["the very end", "y allow"]);
    screen.press("d", &["Tell the agent why"]);
    screen.press("Not thiz\x7fs\r", &["echo out$((6*7))", "Denied: run touch", "a allow for the run"]);
    screen.press("a", &["No checks", "l approve and land", "Allowed for this run"]);

    screen.press("1", &["│ All done", "Verdict:"]);
    screen.press("2", &["✓ $ echo out", "out42", "✗ $ touch denied"]);
    screen.press("4", &["diff --git a/a.txt", "-one", "+界🙂 two"]);
    screen.press("5", &["This run:", "CACHED", "By agent"]);
    screen.press("l", &["Approve and land on main"]);
    screen.press("n", &["l approve and land"]);
    assert_eq!(repo.read("a.txt"), "one\n");
    screen.press("ly", &["landed  Mend the heron"]);
    assert_eq!(repo.read("a.txt"), "界🙂 two\n");
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "a.txt");
    assert_contains(&world.logs(&repo.reeve(&["list"]).json(0)[0]), "(Not this)");
    screen.console.send("q");
    screen.ends_with_the_terminal_restored();
}

#[test]
fn an_agent_cannot_act_on_the_terminal_which_outlasts_resizing_and_a_restart() {
    let world = World::new();
    let repo = world.repo("app");
    let hostile = r"printf 'A\033]52;c;eA==\007\033[?1049l\033]0;title\007\302\233J\342\200\256Z\n'";
    let wide = "for n in $(seq 60); do printf '界'; done; echo 'Verdict: passed'";
    let agent = format!("cat > /dev/null; {hostile} | tee b.txt; {wide}; {}", world.gate("go"));
    let run = repo.reeve(&["run", "Evil \x1b]0;title\x07", "--command", &agent, "--detach"]).json(0);
    let mut screen = Screen::open(repo.reeve(&["tui"]).env("NO_COLOR", "1"));
    let text = screen.see(&["passed", r"\u{202e}Z", "1 working", "p pause"]);
    let rows: Vec<_> = text.lines().filter(|row| row.contains('界')).collect();
    assert!(rows.len() > 1 && rows.iter().all(|row| row.contains("│ │ 界")), "every row has the agent's mark:\n{text}");
    assert_eq!(text.matches('界').count(), 60);
    screen.press("4", &[r"+A\u{1b}]52;c;"]);

    screen.resize(20, 4);
    screen.see(&["Reeve needs 30 by"]);
    screen.resize(40, 10);
    screen.see(&["● running", "? help", "!Diff"]);
    screen.press("\r1", &["1 Conversation", "passed"]);
    screen.resize(120, 30);
    screen.see(&["Esc back"]);
    screen.press("p", &["paused", "r resume"]);
    screen.press("r", &["i interrupt", "!paused"]);
    screen.press("i", &["interrupted", "r resume"]);
    screen.press("s", &["Tell the agent"]);
    screen.press("Try harder\r", &["> Try harder", "running", "i interrupt", "!Tell the agent"]);

    world.crash();
    screen.see(&["not connected", "The supervisor has stopped"]);
    screen.press("\r", &["interrupted", "r resume", "> Try harder", "!not connected"]);
    world.open("go");
    screen.press("r", &["l approve and land"]);
    screen.press("xy", &["cancelled"]);
    assert_eq!(world.show(&run)["status"], "cancelled");

    let (pid, _) = world.all_processes().into_iter().find(|(_, line)| line.ends_with("reeve tui")).unwrap();
    kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::TERM).unwrap();
    screen.ends_with_the_terminal_restored();
    let printed = screen.console.printed();
    assert_eq!(printed.matches("\x1b[?1049l").count(), 1);
    for live in ["\x1b]", "\x07", "\u{9b}", "\u{202e}", "\x1b[38;"] {
        assert!(!printed.contains(live), "{live:?} reached the terminal");
    }
}

#[test]
fn a_question_a_plan_a_pattern_and_a_limit_are_answered_in_place() {
    let world = World::new();
    let repo = world.repo("app");
    let steps = json!([
        {"tool": "ask_user", "args": {"question": "Which colour?", "options": ["Red", "Blue"]}},
        {"tool": "submit_plan", "args": {"plan": "Paint the door"}},
        {"tool": "shell", "args": {"command": "git status"}},
        {"tool": "shell", "args": {"command": "git status -s"}, "usage": {"input": 9000}},
        {"hang": true},
    ]);
    let options = ["--agent", "builtin", "--model", "m", "--permissions", "plan", "--max-tokens", "5000", "--detach"];
    let run = repo.reeve(&[&["run", &scripted("Paint it", steps)], &options[..]].concat()).json(0);
    let mut screen = Screen::open(repo.reeve(&["tui"]));
    screen.see(&["2. Blue", "y answer"]);
    screen.press("y2\r", &["Which colour? Blue", "has a plan", "a approve, and ask"]);
    screen.press("d\r", &["Nothing is typed yet"]);
    screen.press("\x03", &["a approve, and ask"]);
    screen.press("a", &["shell:git status *", "a allow for the run"]);
    screen.press("a", &["token limit", "a another amount"]);
    screen.press("alots\r", &["error:", "> lots"]);
    screen.press("\x1550k\r", &["1 working", "!> lots"]);
    let run = world.show(&run);
    assert_eq!((&run["permissions"], &run["grants"]), (&json!("smart"), &json!(["shell:git status *"])));
    assert_eq!(run["raised"][0]["limit"], 50_000.0);
}
