use super::*;

#[test]
fn a_branch_with_uncommitted_edits_and_then_its_pull_request_are_continued_beside_the_users_checkout() {
    let mut world = World::new();
    let hub = GitHub::start(&mut world);
    let (repo, remote) = (published(&world, &hub, UNHURRIED), hub.remote(&world));
    repo.git(&["checkout", "--quiet", "-b", "feature"]);
    let own = repo.commit(&[("feature.txt", "begun\n")]);
    repo.write("a.txt", "edited\n");
    repo.write("untracked.txt", "new\n");
    let checkout =
        || [repo.git(&["status", "--porcelain"]), repo.git(&["rev-parse", "feature"]), repo.read("feature.txt")];
    let before = checkout();
    assert_contains(text(&repo.run("true", &[]).refused("unknown_base")["hint"]), "--branch");
    repo.run("true", &["--branch", "nowhere"]).refused("unknown_base");
    repo.run("true", &["--pr", "https://github.com/other/app/pull/1"]).refused("invalid_request");
    repo.run("true", &["--pr", "7"]).refused("not_found");

    let run = repo
        .run("cat a.txt untracked.txt >>feature.txt", &["--branch", "feature", "--include-dirty", "--land"])
        .json(0);
    assert_eq!((&run["target"], &run["changes"][0]["stat"]["files"]), (&json!("main"), &json!(3)));
    assert_eq!(remote.git(&["show", "feature:feature.txt"]), "begun\nedited\nnew");
    assert_eq!(remote.git(&["rev-parse", "feature^"]), own);
    on(&world, "cancel", &run, 0);

    hub.api(&format!("POST ~/issues/{}/comments", number(&run)), json!({"body": "Say when it is done"}));
    let agent = "grep -q 'Say when it is done' && echo done >>feature.txt";
    let next = repo.run(agent, &["--pr", "#1", "--land"]).json(0);
    assert_eq!((number(&next), remote.git(&["rev-parse", "feature^"])), (number(&run), pushed(&run).into()));
    assert_eq!(remote.git(&["show", "feature:feature.txt"]), "begun\nedited\nnew\ndone");
    assert_eq!(checkout(), before);
}

#[test]
fn with_no_remote_a_run_continues_a_local_branch_and_syncs_with_it() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.git(&["branch", "feature"]);
    repo.run("true", &["--draft"]).refused("invalid_request");
    repo.run("true", &["--issue", "1"]).refused("invalid_config");
    let run = repo.run("echo two >a.txt", &["--branch", "feature"]).json(0);
    repo.git(&["checkout", "--quiet", "feature"]);
    repo.commit(&[("later.txt", "later\n")]);
    assert_eq!(on(&world, "sync", &run, 0)["changes"][0]["stat"]["files"], 1);
    assert_eq!(world.worktree(&run).read("later.txt"), "later\n");
    on(&world, "land", &run, 0);
    assert_eq!([repo.read("a.txt"), repo.git(&["show", "main:a.txt"])], ["two\n", "one"]);
}
