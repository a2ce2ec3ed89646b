//! What a start after a crash finds, shows and mends.

use std::fs;
use std::process::Command;

use crate::harness::*;

fn working(repo: &Repo, file: &str) -> Value {
    let agent = format!("echo turn >> {file}; echo ready; {}", repo.world.gate("go"));
    let run = repo.start(&agent, &["--land"]);
    repo.world.until_logged(&run, "ready");
    run
}

#[test]
fn runs_that_a_crash_cut_off_are_saved_and_listed_and_spend_nothing_until_resumed() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let [resumed, retried, archived] = ["b.txt", "c.txt", "d.txt"].map(|file| working(&repo, file));
    world.cut_power();

    for run in [&resumed, &retried, &archived] {
        let found = world.wait(run, 3);
        assert_eq!((text(&found["status"]), text(&found["recovered"]["was"])), ("interrupted", "running"));
        assert_eq!(found["changes"][0]["stat"]["files"], 1, "what the agent left has a checkpoint");
    }
    assert_eq!(world.processes(), [""; 0]);
    let listed = world.reeve(&["recover"]).json(0);
    assert_eq!(column(&listed["operations"], "id"), [id(&archived), id(&retried), id(&resumed)]);
    assert_contains(&world.reeve(&["recover"]).exits(0).stdout(), "reeve recover --resume-all");

    world.open("go");
    world.reeve(&["archive", id(&archived)]).json(0);
    world.reeve(&["retry", id(&retried), "--fresh"]).json(0);
    assert_eq!(column(&world.reeve(&["recover", "--resume-all"]).json(0)["operations"], "id"), [id(&resumed)]);
    assert_eq!(world.reeve(&["recover"]).json(0)["operations"], json!([]));
    world.reeve(&["resume", id(&archived)]).json(0);
    for (run, file) in [(resumed, "b.txt"), (retried, "c.txt"), (archived, "d.txt")] {
        assert_eq!(column(&world.wait(&run, 0)["instances"], "status"), ["lost", "completed"]);
        assert_eq!(repo.read(file), "turn\nturn\n");
    }
}

#[test]
fn a_power_cut_while_the_users_files_move_is_finished_at_the_next_start() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let (trap, caught) = (world.path("trap").display().to_string(), world.path("caught"));
    let smudge =
        format!("if [ -e {trap} -a -d .git -a -e notes ]; then touch {}; sleep 600; fi; cat", caught.display());
    repo.git(&["config", "filter.slow.smudge", &smudge]);
    let before = repo.commit(&[(".gitattributes", "*.slow filter=slow\n"), ("m.slow", "old\n"), ("z.txt", "old\n")]);
    let run = repo.run("rm README.md; for file in b.txt m.slow z.txt; do echo new > $file; done", &[]).json(0);
    repo.write("a.txt", "mine\n");
    repo.write("notes", "mine too\n");

    world.open("trap");
    world.socket().call("operation.land", json!({"operation": id(&run)}));
    eventually("git to be half-way", || caught.exists().then_some(()));
    world.cut_power();
    fs::remove_file(trap).unwrap();
    assert!(repo.has(".git/index.lock") && repo.has(".git/refs/heads/main.lock"));
    assert_eq!((repo.read("b.txt"), repo.read("z.txt"), repo.head()), ("new\n".into(), "old\n".into(), before.clone()));

    assert_eq!(world.wait(&run, 0)["status"], "landed");
    assert_eq!(repo.git(&["rev-parse", "main^"]), before);
    assert_eq!(repo.git(&["status", "--short"]), " M a.txt\n?? notes");
    assert_eq!(["m.slow", "z.txt", "a.txt"].map(|file| repo.read(file)), ["new\n", "new\n", "mine\n"]);
    repo.commit(&[("later.txt", "git works again\n")]);
}

#[test]
fn a_lock_of_the_users_own_git_is_never_removed() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let (before, run) = (repo.head(), repo.run("touch b.txt", &[]).json(0));
    working(&repo, "c.txt");
    repo.write(".git/index.lock", "theirs");
    assert_contains(&repo.reeve(&["land", id(&run)]).json(1)["failure"].to_string(), "index.lock");
    world.cut_power();
    world.reeve(&["recover"]).json(0);
    assert_eq!((repo.read(".git/index.lock"), repo.head()), ("theirs".into(), before));

    fs::remove_file(repo.path.join(".git/index.lock")).unwrap();
    repo.reeve(&["land", id(&run)]).json(0);
}

#[test]
fn a_stored_pid_is_signalled_only_if_its_start_and_the_boot_match() {
    let world = World::new();
    working(&world.repo("app"), "b.txt");
    let folder = world.data.join("processes");
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let noted = names.min().expect("a note of the agent");
    let [kind, _, _, boot] = noted.split('.').collect::<Vec<_>>()[..] else { panic!("{noted}") };
    world.crash();

    let [mut survivor, mut later, mut rebooted] =
        [(); 3].map(|()| Helper(Command::new("sleep").arg("600").spawn().unwrap()));
    for (process, earlier, boot) in [(&survivor, 0, boot), (&later, 1, boot), (&rebooted, 0, "another-boot")] {
        let pid = process.0.id();
        let start = stat(pid.into())[19].parse::<u64>().unwrap() - earlier;
        fs::write(folder.join(format!("{kind}.{pid}.{start}.{boot}")), "").unwrap();
    }
    world.reeve(&["list"]).json(0);
    eventually("the true leftover to end", || (!survivor.is_alive()).then_some(()));
    assert!(later.is_alive() && rebooted.is_alive());
}

#[test]
fn emptying_the_temporary_folders_after_a_crash_loses_nothing_and_a_strange_folder_is_kept() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = working(&repo, "b.txt");
    assert!(world.worktree(&run).path.starts_with(world.data.join("worktrees")));
    world.cut_power();
    fs::remove_dir_all(world.data.join("tmp")).unwrap();
    let strange = world.folder("data/worktrees/strange");
    strange.write("only-copy.txt", "precious\n");

    world.open("go");
    assert_contains(&world.reeve(&["recover", "--resume-all"]).json(0)["notes"].to_string(), "strange");
    world.wait(&run, 0);
    world.reeve(&["clean"]).json(0);
    assert_eq!((repo.read("b.txt"), strange.read("only-copy.txt")), ("turn\nturn\n".into(), "precious\n".into()));
}
