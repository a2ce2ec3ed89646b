//! Many runs, and other users of git, at once.

use std::fs;

use crate::harness::*;

#[test]
fn eight_noisy_agents_start_together_from_a_remote_branch_and_lose_no_line() {
    let world = World::new();
    world.repo("origin").git(&["clone", "--quiet", ".", "../app"]);
    let repo = world.folder("app");
    let config = repo.read(".git/config");
    let options = ["--base", "origin/main", "--target", "main", "--detach", "--json"];
    let agent = format!("seq 50000; {}", world.gate("go"));
    let clients: Vec<_> = (0..8).map(|_| repo.run(&agent, &options).spawn()).collect();
    let runs: Vec<Value> = clients.into_iter().map(|it| Output::of(it).stdout().parse().unwrap()).collect();

    runs.iter().for_each(|run| drop(world.reaches(run, "running")));
    assert_eq!(column(&repo.reeve(&["list"]).json(0), "status"), ["running"; 8]);
    world.open("go");
    runs.iter().for_each(|run| assert_eq!(world.wait(run, 0)["status"], "completed"));
    assert_eq!(world.logs(&runs[0]).lines().filter(|line| line.starts_with("│ ")).count(), 50_000);
    assert_eq!(repo.read(".git/config"), config);
    // Two lines, since a hash can have the digits of one.
    assert!(!json!(world.journal()).to_string().contains("49998\\n49999"), "raw output stays out of the database");
}

#[test]
fn watching_a_worktree_never_takes_the_lock_that_a_person_commits_under() {
    let world = World::new();
    let repo = world.repo("app");
    let run = world.reaches(&repo.start(&world.gate("go"), &[]), "running");
    let worktree = world.worktree(&run);
    let index = worktree.git(&["rev-parse", "--path-format=absolute", "--git-path", "index"]);
    // Same content and a new time: what makes git want to rewrite the index.
    worktree.write("a.txt", "one\n");
    worktree.write("b.txt", "two\n");
    let before = fs::read(&index).unwrap();
    let files = || repo.reeve(&["diff", id(&run), "--stat"]).json(0)["files"].take();
    assert_eq!(column(&files(), "path"), ["b.txt"]);
    assert!(fs::read(&index).unwrap() == before);

    fs::write(format!("{index}.lock"), "").unwrap();
    worktree.write("c.txt", "three\n");
    eventually("the new file", || (column(&files(), "path") == ["b.txt", "c.txt"]).then_some(()));
}
