//! What an agent starts with, and how its work is captured.

use std::fs;

use crate::harness::*;

#[test]
fn setup_runs_and_ignored_files_are_copied_but_neither_lands() {
    let world = World::new();
    let repo = world.repo("app").policy(
        "setup = ['mkdir -p deps && cp .env deps/built']\ncopy = ['.env']\n\
         [[check]]\nname = 'test'\nrun = 'grep -q KEY .env && grep -q KEY deps/built'\n",
    );
    repo.commit(&[(".gitignore", ".env\ndeps\nprivate\n")]);
    repo.write(".env", "KEY=1\n");
    repo.write("private", "not listed\n");

    repo.run("test ! -e private && cat .env deps/built > seen.txt", &["--land"]).json(0);
    assert_eq!(repo.read("seen.txt"), "KEY=1\nKEY=1\n");
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "seen.txt");
}

#[test]
fn a_failed_setup_says_why_and_starts_no_agent() {
    let world = World::new();
    let repo = world.repo("app").policy("setup = ['echo no such $((6 * 7)); exit 4']\n");
    let run = repo.run("touch ran", &[]).json(1);
    assert_eq!((&run["status"], &run["failure"]["code"]), (&json!("failed"), &json!("setup_failed")));
    assert_eq!(run["instances"], json!([]));
    assert_contains(&(world.logs(&run) + &run["failure"].to_string()), "no such 42");
}

#[test]
fn each_turn_is_a_checkpoint_and_the_run_lands_as_one_commit() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let before = repo.head();
    let run = repo.run("tail -n 1 >> said.txt; echo >> said.txt", &[]).json(0);
    repo.reeve(&["say", id(&run), "And more"]).json(0);
    let run = world.wait(&run, 0);

    repo.git(&["gc", "--quiet", "--prune=now"]);
    let checkpoints = column(&run["changes"][0]["checkpoints"], "commit");
    let said: Vec<_> = checkpoints.iter().map(|commit| repo.git(&["show", &format!("{commit}:said.txt")])).collect();
    assert_eq!(said, ["Do the work", "Do the work\nAnd more"]);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["rev-list", "--count", &format!("{before}..main")]), "1");
}

#[test]
fn a_message_to_a_working_command_waits_for_its_next_turn() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.start(&format!("echo ready; {}; tail -n 1 > last.txt", world.gate("go")), &["--land"]);
    world.until_logged(&run, "ready");
    repo.reeve(&["say", id(&run), "One more thing"]).json(0);
    world.open("go");
    world.wait(&run, 0);
    assert_eq!(repo.read("last.txt").trim_end(), "One more thing");
}

#[test]
fn the_diff_is_a_patch_that_git_applies_whatever_the_files_and_preferences() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.commit(&[("old name.txt", &"a long line that moves\n".repeat(20)), ("gone.txt", "bye\n")]);
    for (key, value) in [("diff.noprefix", "true"), ("color.ui", "always"), ("diff.external", "false")] {
        repo.git(&["config", key, value]);
    }
    let agent = r#"
        printf '\000\001\377' > image.bin; printf 'caf\351\r\nno end' > latin.txt; echo x > '报告 1.txt'
        echo x > "$(printf 'tab\tquote"\nfeed')"; echo x > "$(printf 'not-utf8-\377')"; echo x > ./-rf; : > empty
        mv 'old name.txt' 'new name.txt'; rm gone.txt; chmod +x a.txt; ln -s a.txt link"#;
    let run = repo.run(agent, &[]).json(0);

    let patch = repo.reeve(&["diff", id(&run)]).exits(0).bytes;
    assert_eq!(unbase64(&repo.reeve(&["diff", id(&run)]).json(0)["base64"]), patch);
    repo.git(&["apply", "--index", &world.write("change.patch", patch)]);
    assert_eq!(repo.git(&["write-tree"]), run["verdict"]["tree"]);
    assert_eq!(fs::read(repo.path.join("image.bin")).unwrap(), [0, 1, 255]);
}

#[test]
fn a_long_objective_reaches_the_agent_byte_for_byte() {
    let world = World::new();
    let repo = world.repo("app");
    let objective = format!("\u{feff}  --help\r\n{}\n\n", "$(touch x) `y` 'z' \"\\ \0 —界🙂\t\x1b[0m ".repeat(8_000));
    assert!(objective.len() > 300 << 10);
    let from_file = repo.reeve(&["run", "--file", &world.write("objective", &objective), "--command", "cat > got"]);
    let from_stdin = repo.reeve(&["run", "--file", "-", "--command", "cat > got"]).stdin(objective.clone());
    for command in [from_file, from_stdin] {
        let run = command.json(3);
        assert!(fs::read_to_string(format!("{}/got", text(&run["worktree"]))).unwrap() == objective);
        assert!(run["objective"] == objective);
    }
    // An agent that never reads it is not held up.
    repo.reeve(&["run", "--command", "true", "--file", &world.write("objective", &objective)]).json(0);
}

#[test]
fn an_attached_file_is_there_for_the_agent_and_is_no_part_of_the_change() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let agent = "cp \"$(grep -o '/[^ ]*trace.log')\" copy.txt";
    repo.run(agent, &["--attach", &world.write("trace.log", "line 7\n"), "--land"]).json(0);
    assert_eq!(
        (repo.git(&["show", "--name-only", "--format="]), repo.read("copy.txt")),
        ("copy.txt".into(), "line 7\n".into())
    );
}

#[test]
fn a_missing_worktree_fails_the_run_and_the_agent_runs_nowhere_else() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("echo ran; echo two >> b.txt", &[]).json(0);
    fs::remove_dir_all(text(&run["worktree"])).unwrap();
    repo.reeve(&["say", id(&run), "Again"]).json(0);
    assert_eq!(world.wait(&run, 1)["failure"]["code"], "worktree_missing");
    assert_eq!(world.logs(&run).matches("│ ran").count(), 1);
}

#[test]
fn a_desktop_launch_finds_the_login_shells_programs_and_passes_on_nothing_of_the_apps() {
    let world = World::new();
    let repo = world.repo("app");
    world.folder("tools").script("mine", "echo \"found [$APPDIR$GIT_DIR$LD_LIBRARY_PATH]\"");
    world.write("home/.profile", format!("echo Welcome; PATH={}:{}\n", world.path("tools").display(), world.programs));
    let bundle = world.folder("bundle").path;
    let launch = world.reeve(&["workspace", "list"]).env("PATH", "/usr/bin:/bin").env("GIT_DIR", world.path("other"));
    launch.env("APPDIR", &bundle).env("LD_LIBRARY_PATH", bundle.join("usr/lib")).json(0);

    let run = json!({"workspace": id(&repo.workspace()), "objective": "Look"});
    let run = world.socket().call("operation.start_custom", json!({"run": run, "command": "mine"}));
    assert_contains(&world.logs(&world.wait(&run, 0)), "│ found []");
}
