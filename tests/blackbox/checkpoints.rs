//! Going back to a checkpoint, and the limits on what checkpoints hold.

use crate::harness::*;

fn say(repo: &Repo, run: &Value, message: &str) -> Value {
    repo.reeve(&["say", id(run), message]).json(0);
    repo.world.wait(run, 0)
}

#[test]
fn a_rewind_goes_to_any_checkpoint_and_can_itself_be_undone() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.commit(&[(".gitignore", ".env\n")]);
    let run = repo.run("echo KEY=1 > .env; touch \"$(tail -n 1).txt\"", &[]).json(0);
    say(&repo, &run, "second");
    let worktree = world.worktree(&run);
    worktree.write("by-hand.txt", "in no checkpoint yet\n");
    let files = || ["Do the work.txt", "second.txt", "by-hand.txt", ".env"].map(|file| worktree.has(file));
    let first = repo.reeve(&["checkpoints", id(&run)]).json(0)[0].take();

    let printed = repo.reeve(&["rewind", id(&run), &text(&first["commit"])[..7]]).exits(0).stdout();
    assert_eq!(files(), [true, false, false, true]);
    assert_eq!(world.wait(&run, 0)["verdict"]["tree"], first["tree"]);
    let undo = printed.lines().find(|line| line.ends_with("undo this")).unwrap_or_else(|| panic!("{printed}"));
    repo.reeve(&undo.split_whitespace().skip(1).take(3).collect::<Vec<_>>()).json(0);
    assert_eq!(files(), [true; 4]);
    world.wait(&run, 0);

    repo.reeve(&["rewind", id(&run), "0"]).json(0);
    assert_eq!(files(), [false, false, false, true]);
    for unknown in ["99", "abcdef", "-"] {
        repo.reeve(&["rewind", id(&run), unknown]).refused("not_found");
    }
    repo.reeve(&["rewind", id(&run), "2"]).json(0);
    world.wait(&run, 0);
    repo.reeve(&["land", id(&run)]).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "Do the work.txt\nsecond.txt");
    repo.reeve(&["rewind", id(&run), "1"]).refused("wrong_state");
}

#[test]
fn a_rewind_stops_the_agent_first_and_lands_nothing_unasked() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let (before, run) = (repo.head(), crate::lifecycle::stubborn(&repo));
    let rewound = repo.reeve(&["rewind", id(&run), "0"]).json(0);
    assert_eq!((text(&rewound["status"]), world.processes()), ("interrupted", vec![]));
    assert!(!world.worktree(&run).has("first.txt"));
    repo.reeve(&["rewind", id(&run), "1"]).json(0);
    assert_eq!((world.worktree(&run).read("first.txt"), repo.head()), ("first\n".into(), before));
}

#[track_caller]
fn until_checking(world: &World, run: &Value) {
    world.until(run, "the check to run", |run| run["changes"][0]["checks"][0]["status"] == "running");
}

#[test]
fn a_rewind_during_the_checks_starts_them_again_and_lands_nothing_unasked() {
    let world = World::new();
    let repo = world.repo("app").check(&format!("test ! -e second.txt || {{ {}; }}", world.gate("never")));
    let (before, run) = (repo.head(), repo.run("touch \"$(tail -n 1).txt\"", &[]).json(0));
    repo.reeve(&["say", id(&run), "second"]).json(0);
    until_checking(&world, &run);
    world.socket().call("operation.land", json!({"operation": id(&run)}));

    repo.reeve(&["rewind", id(&run), "1"]).json(0);
    let run = world.wait(&run, 0);
    assert_eq!((text(&run["status"]), repo.head(), world.processes()), ("review", before, vec![]));
    assert_eq!(run["verdict"]["checkpoint"], run["changes"][0]["checkpoints"][2]["commit"]);
}

#[test]
fn a_run_that_is_archived_during_its_checks_resumes_them_and_one_that_is_landing_is_left_alone() {
    let world = World::new();
    let check = format!("{}; test ! -e moved || {{ {}; }}", world.gate("checked"), world.gate("landed"));
    let repo = world.repo("app").check(&check);
    let run = repo.start("echo once >> b.txt", &[]);
    until_checking(&world, &run);
    assert_eq!(repo.reeve(&["archive", id(&run)]).json(0)["status"], "interrupted");
    assert_eq!(world.processes(), [""; 0]);
    world.open("checked");
    repo.reeve(&["resume", id(&run)]).json(0);
    assert_eq!(world.wait(&run, 0)["archived"], Value::Null);

    repo.commit(&[("moved", "")]);
    world.socket().call("operation.land", json!({"operation": id(&run)}));
    until_checking(&world, &run);
    for request in [&["rewind", id(&run), "0"][..], &["archive", id(&run)], &["pause", id(&run)]] {
        repo.reeve(request).refused("wrong_state");
    }
    world.open("landed");
    assert_eq!((text(&world.wait(&run, 0)["status"]), &*repo.read("b.txt")), ("landed", "once\n"));
}

#[test]
fn a_huge_new_file_is_left_out_and_reported_and_an_archive_still_saves_it() {
    let world = World::new();
    world.configure("[storage]\nmax_file_size = '1 MiB'\n");
    let repo = world.repo("app").check("true");
    let run = repo.run("touch b.txt; yes | head -c 1100000 > dump.bin", &["--land"]).json(3);
    let checkpoint = &run["changes"][0]["checkpoints"][0];
    assert_eq!((&checkpoint["left_out"], text(&run["verdict"]["decision"])), (&json!(["dump.bin"]), "needs_approval"));
    assert!(!repo.git(&["ls-tree", "--name-only", text(&checkpoint["commit"])]).contains("dump.bin"));
    assert_contains(&repo.reeve(&["show", id(&run)]).exits(0).stdout(), "dump.bin");

    for command in [&["rewind", id(&run), "0"][..], &["archive", id(&run)], &["restore", id(&run)]] {
        repo.reeve(command).json(0);
    }
    assert_eq!(world.worktree(&run).read("dump.bin").len(), 1_100_000);
}

#[test]
fn the_oldest_checkpoints_expire() {
    let world = World::new();
    world.configure("[storage]\nmax_checkpoints = 3\n");
    let repo = world.repo("app").check("true");
    let run = repo.run("tail -n 1 > said.txt", &[]).json(0);
    let first = text(&run["changes"][0]["checkpoints"][0]["commit"]);
    for message in ["two", "three", "four"] {
        say(&repo, &run, message);
    }
    let kept = repo.reeve(&["checkpoints", id(&run)]).json(0);
    assert_eq!(items(&kept).iter().map(|it| it["number"].as_u64().unwrap()).collect::<Vec<_>>(), [2, 3, 4]);
    repo.reeve(&["rewind", id(&run), "1"]).refused("not_found");
    assert_eq!(repo.git(&["for-each-ref", "--contains", first]), "", "git can drop it");
}

#[test]
fn a_rewind_never_clears_an_ignored_file_out_of_its_way() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    for (old, precious) in [("data", "data/keep.log"), ("out.log/x", "out.log")] {
        let run = repo.run(&format!("mkdir -p $(dirname {old}); touch {old}"), &[]).json(0);
        let worktree = world.worktree(&run);
        worktree.git(&["clean", "-dfq"]);
        worktree.write(".gitignore", "*.log\n");
        worktree.write(precious, "in no checkpoint\n");
        repo.reeve(&["rewind", id(&run), "1"]).refused("wrong_state");
        assert_eq!(worktree.read(precious), "in no checkpoint\n");
    }
}

#[test]
fn a_rewind_that_a_crash_cut_off_is_finished_and_does_not_land_by_itself() {
    let world = World::new();
    let repo = world
        .repo("app")
        .policy("[[check]]\nname = 'test'\nrun = 'test ! -e bad'\n[gate]\nauto_land = true\nmax_rounds = 0\n");
    let (before, run) = (repo.head(), repo.run("touch b.txt bad", &[]).json(1));
    let worktree = world.worktree(&run);
    std::fs::rename(worktree.path.join("bad"), worktree.path.join("good")).unwrap();
    // This saves the mended work as checkpoint 2.
    repo.reeve(&["rewind", id(&run), "1"]).json(0);
    world.wait(&run, 1);
    world.crash();

    repo.reeve(&["rewind", id(&run), "2"]).env("REEVE_CRASH_AT", "rewind.done").refused("unavailable");
    let run = world.wait(&run, 0);
    assert_eq!((text(&run["status"]), repo.head(), worktree.has("good")), ("review", before, true));
}
