//! A person at a terminal: answering an agent in place, and attaching to its worktree.

use portable_pty::PtySize;

use crate::agents::{installed, scripted};
use crate::harness::*;

const DETACH: &str = "\x1d";

#[test]
fn a_permission_is_answered_in_place_on_a_terminal_and_exits_3_elsewhere() {
    if !installed() {
        return;
    }
    let world = World::new();
    let repo = world.repo("app").check("true");
    let objective =
        scripted("Do the work", json!([{"shell": "touch denied"}, {"shell": "touch allowed"}, {"text": "Done"}]));
    let run = repo.reeve(&["run", &objective, "--permissions", "ask", "--land"]).json(3);
    assert_eq!(run["status"], "blocked");
    assert_contains(&repo.reeve(&["wait", id(&run)]).exits(3).stdout(), "touch denied");

    let mut console = repo.reeve(&["wait", id(&run)]).console();
    console.expect("touch denied");
    console.expect("Allow?");
    console.send("n\r");
    console.expect("why");
    console.send("Not that one\r");
    console.expect("touch allowed");
    console.expect("Allow?");
    console.send("y\r");
    assert_eq!(console.exit_code(), 0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "allowed");
    assert_contains(&world.logs(&run), "Not that one");
}

#[test]
fn a_question_is_answered_in_place_by_the_number_of_an_option() {
    if !installed() {
        return;
    }
    let world = World::new();
    let repo = world.repo("app");
    let options = ["Red", "Blue"].map(|label| json!({"label": label, "description": label}));
    let question = json!({"question": "Which colour?", "header": "Colour", "options": options, "multiSelect": false});
    let objective = scripted("Paint it", json!([{"tool": "AskUserQuestion", "args": {"questions": [question]}}]));
    let mut console = repo.reeve(&["run", &objective]).console();
    console.expect("2. Blue");
    console.expect("Your answer");
    console.send("2\r");
    console.expect("Which colour? Blue");
    assert_eq!(console.exit_code(), 0);
}

#[test]
fn a_prompt_gives_way_to_an_answer_from_elsewhere() {
    if !installed() {
        return;
    }
    let world = World::new();
    let repo = world.repo("app").check("true");
    let objective = scripted("Do the work", json!([{"shell": "touch b"}, {"text": "Done"}]));
    let mut console = repo.reeve(&["run", &objective, "--permissions", "ask"]).console();
    console.expect("Allow?");
    repo.reeve(&["approve", id(&repo.reeve(&["inbox"]).json(0)[0])]).json(0);
    console.expect("answered elsewhere");
    assert_eq!(console.exit_code(), 0);
}

#[test]
fn attach_opens_a_shell_in_the_worktree_that_outlives_the_console() {
    let world = World::new();
    let repo = world.repo("app");
    let run = repo.run("echo from-the-agent > b.txt", &[]).json(3);
    repo.reeve(&["attach", id(&run)]).refused("invalid_request");

    let mut first = repo.reeve(&["attach", id(&run)]).console();
    first.expect("\x1b[2J");
    first.send("kept=6; cat b.txt; stty size\r");
    first.expect("from-the-agent");
    first.expect("30 100");
    first.master.resize(PtySize { cols: 90, rows: 25, ..PtySize::default() }).unwrap();
    first.expect("\x1b[2J");
    first.send("stty size\r");
    first.expect("25 90");
    first.send(DETACH);
    first.expect("Detached");
    assert_eq!(first.exit_code(), 0);
    assert!(format!("{:?}", first.master.get_termios().unwrap().local_flags).contains("ICANON"), "still raw");

    let mut second = repo.reeve(&["attach", id(&run)]).console();
    second.expect("from-the-agent");
    second.send("seq 200000; echo $((kept * 7))-done; exit\r");
    second.expect("42-done");
    assert_eq!(second.exit_code(), 0);
    assert_eq!(world.socket().call("terminal.list", json!({})), json!([]));
}

#[test]
fn preview_serves_the_worktree_on_a_port_of_its_own() {
    let world = World::new();
    let serve = r#"node -e "http.createServer((_, r) => r.end(fs.readFileSync('b.txt'))).listen(process.env.PORT)""#;
    let repo = world.repo("app").policy(&format!("preview = '''{serve}'''\n"));
    let run = repo.run("echo from-the-agent > b.txt", &[]).json(3);
    let preview = repo.reeve(&["preview", id(&run)]).json(0);
    assert_eq!(repo.reeve(&["preview", id(&run)]).json(0)["url"], preview["url"]);

    let page = eventually("the preview to answer", || {
        let mut fetch = world.command("node");
        fetch.args(["-e", "fetch(process.argv[1]).then(r => r.text()).then(console.log)", text(&preview["url"])]);
        Some(Run::new(fetch).output()).filter(|output| output.code == 0)
    });
    assert_eq!(page.stdout().trim(), "from-the-agent");
    repo.reeve(&["preview", id(&run), "--stop"]).json(0);
    eventually("the preview to end", || world.processes().is_empty().then_some(()));

    repo.reeve(&["preview", id(&run)]).json(0);
    repo.reeve(&["cancel", id(&run)]).json(0);
    eventually("the preview to end with its run", || world.processes().is_empty().then_some(()));
}
