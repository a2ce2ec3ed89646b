//! A worktree is removed only once all that exists only there is saved.

use std::fs;

use crate::harness::*;

#[track_caller]
fn archive(repo: &Repo, run: &Value) -> Value {
    let archived = repo.reeve(&["archive", id(run)]).json(0);
    assert!(archived["archived"].is_object() && !repo.world.worktree(run).path.exists());
    assert!(!repo.git(&["worktree", "list"]).contains(text(&run["worktree"])));
    archived
}

/// Archives it, has git drop all that it can, and restores it.
#[track_caller]
fn round_trip(repo: &Repo, run: &Value) -> Value {
    let archived = archive(repo, run);
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "--quiet", "--prune=now"]);
    assert_eq!(repo.reeve(&["restore", id(run)]).json(0)["archived"], Value::Null);
    archived
}

#[test]
fn every_kind_of_work_comes_back_whatever_git_is_set_to_hide_or_refuse() {
    let world = World::new();
    let repo = world
        .repo("app")
        .policy("setup = ['mkdir -p node_modules; touch node_modules/installed']\ngate.max_rounds = 0\n");
    repo.commit(&[(".gitignore", ".env\nnode_modules/\nout/\n")]);
    repo.git(&["config", "status.showUntrackedFiles", "no"]);
    let agent = "echo agent > b.txt; rm README.md; echo KEY=1 > .env; mkdir -p out/empty; ln -s ../a.txt out/link
        printf '#!/bin/sh' > 'out/报告 1'; chmod +x 'out/报告 1'; touch node_modules/stale
        git init -q nested; cd nested; echo inner > x; git add x; git commit -qm Inner";
    let run = repo.run(agent, &[]).json(1);
    let worktree = world.worktree(&run);
    let commit = worktree.commit(&[("committed.txt", "only on this branch\n")]);
    worktree.write("a.txt", "staged\n");
    worktree.git(&["add", "a.txt"]);
    worktree.write("a.txt", "staged\nand more\n");
    repo.script(".git/hooks/pre-commit", "exit 1");
    repo.git(&["config", "commit.gpgsign", "true"]);
    repo.git(&["config", "gpg.program", "false"]);
    let state = || {
        let status = worktree.git(&["status", "--short", "--branch", "--untracked-files=all"]);
        (status, worktree.git(&["diff", "--cached"]), worktree.git(&["diff"]), worktree.head())
    };
    let before = state();

    assert_contains(&round_trip(&repo, &run)["archived"]["dropped"].to_string(), "node_modules");
    assert_eq!((state(), worktree.head()), (before, commit));
    assert_eq!(
        [".env", "b.txt", "out/link"].map(|file| worktree.read(file)),
        ["KEY=1\n", "agent\n", "staged\nand more\n"]
    );
    Run::new(world.command(worktree.path.join("out/报告 1"))).exits(0);
    assert_eq!(worktree.git(&["-C", "nested", "log", "--format=%s"]), "Inner");
    assert!(worktree.has("node_modules/installed") && !worktree.has("node_modules/stale"));
    assert_eq!((repo.git(&["stash", "list"]), repo.git(&["status", "--short"])), (String::new(), String::new()));
}

#[test]
fn a_commit_inside_a_submodule_is_saved_and_a_clean_one_is_no_obstacle() {
    let world = World::new();
    let (library, repo) = (world.repo("library"), world.repo("app"));
    let submodule = ["-c", "protocol.file.allow=always", "submodule", "--quiet"];
    repo.git(&[&submodule[..], &["add", library.path.to_str().unwrap(), "library"]].concat());
    repo.commit(&[]);
    let [clean, edited] = [(); 2].map(|()| repo.run("touch b.txt", &[]).json(3));
    for run in [&clean, &edited] {
        world.worktree(run).git(&[&submodule[..], &["update", "--init"]].concat());
    }
    archive(&repo, &clean);

    let inside = Repo { world: &world, path: world.worktree(&edited).path.join("library") };
    let commit = inside.commit(&[("fix.txt", "pushed nowhere\n")]);
    inside.write("a.txt", "not committed\n");
    round_trip(&repo, &edited);
    assert_eq!((inside.head(), inside.git(&["status", "--short"])), (commit, " M a.txt".into()));
}

#[test]
fn archiving_a_working_run_stops_it_first_and_whatever_needs_the_worktree_restores_it() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let working = crate::lifecycle::stubborn(&repo);
    let reviewed = repo.run("touch b.txt", &[]).json(0);
    repo.reeve(&["archive", id(&working), "zzzz"]).refused("not_found");
    assert_eq!(world.show(&working)["status"], "running");

    let both = repo.reeve(&["archive", id(&working), id(&reviewed)]).json(0);
    assert_eq!((column(&both, "status"), world.processes()), (vec!["interrupted", "review"], vec![]));
    assert_eq!(repo.reeve(&["inbox"]).json(0), json!([]));
    assert_eq!(items(&repo.reeve(&["list", "--archived"]).json(0)).len(), 2);
    assert_contains(&repo.reeve(&["diff", id(&working)]).exits(0).stdout(), "+first");

    world.crash();
    crate::lifecycle::continues(&repo, &working, "resume");
    assert_eq!(repo.reeve(&["land", id(&reviewed)]).json(0)["status"], "landed");
}

#[test]
fn a_worktree_that_cannot_be_saved_is_kept() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("touch b.txt", &[]).json(0);
    let worktree = world.worktree(&run);
    worktree.write("only.s", "precious\n");
    repo.write(".git/info/attributes", "*.s filter=broken\n");
    repo.git(&["config", "filter.broken.clean", "false"]);
    repo.git(&["config", "filter.broken.required", "true"]);

    if repo.reeve(&["archive", id(&run)]).output().code == 0 {
        repo.reeve(&["restore", id(&run)]).json(0);
    }
    assert_eq!((worktree.read("only.s"), &world.show(&run)["archived"]), ("precious\n".into(), &Value::Null));
}

#[test]
fn a_folder_that_is_no_longer_the_runs_worktree_is_neither_used_nor_removed() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let other = world.repo("other");
    let [linked, replaced] = [(); 2].map(|()| repo.run("touch ran.txt", &[]).json(0));
    let paths = [&linked, &replaced].map(|run| world.worktree(run).path);
    paths.iter().for_each(|path| fs::remove_dir_all(path).unwrap());
    std::os::unix::fs::symlink(&repo.path, &paths[0]).unwrap();
    fs::rename(&other.path, &paths[1]).unwrap();

    for run in [&linked, &replaced] {
        repo.reeve(&["say", id(run), "Again"]).json(0);
        assert_eq!(world.wait(run, 1)["failure"]["code"], "worktree_missing");
        repo.reeve(&["archive", id(run)]).refused("worktree_missing");
        let folder = world.worktree(run);
        assert_eq!((folder.read("a.txt"), folder.git(&["status", "--short"])), ("one\n".into(), String::new()));
    }
}

#[test]
fn clean_frees_the_disk_of_landed_runs_and_leaves_one_that_is_about_to_land() {
    let world = World::new();
    let repo = world.repo("app").check(&format!("test ! -e c.txt -o ! -e b.txt || {}", world.gate("go")));
    repo.commit(&[("big.md", &"x".repeat(2_000_001))]);
    let queued = repo.run("touch c.txt", &[]).json(0);
    let landed = repo.run("touch b.txt", &["--land"]).json(0);
    let usage = || {
        let disk = world.reeve(&["disk"]).json(0);
        let run = items(&disk["runs"]).iter().find(|it| it["operation"] == landed["id"]).unwrap();
        run["worktree"].as_u64().unwrap() + run["other"].as_u64().unwrap()
    };
    assert!(usage() > 2_000_000);
    assert_contains(&world.reeve(&["disk"]).exits(0).stdout(), &id(&landed)[..8]);
    world.socket().call("operation.land", json!({"operation": id(&queued)}));
    world.until(&queued, "the check to run", |run| run["changes"][0]["checks"][0]["status"] == "running");

    assert_eq!(world.reeve(&["clean"]).json(0)["archived"], json!([id(&landed)]));
    assert!(usage() < 1_000_000);
    repo.git(&["gc", "--quiet", "--prune=now"]);
    world.open("go");
    assert_eq!(world.wait(&queued, 0)["changes"][0]["landed"], repo.head());
}

#[test]
fn landed_runs_are_archived_by_themselves_in_time_and_others_never() {
    let world = World::new();
    world.configure("[storage]\narchive_after = '1ms'\n");
    let repo = world.repo("app").check("true");
    let reviewed = repo.run("touch b.txt", &[]).json(0);
    let landed = repo.run("touch c.txt", &["--land"]).json(0);
    world.reeve(&["stop"]).json(0);
    assert_eq!(world.until(&landed, "its archive", |run| run["archived"].is_object())["status"], "landed");
    assert_eq!(world.show(&reviewed), reviewed);
}

#[test]
fn a_stray_folder_in_the_worktrees_place_costs_neither_its_files_nor_the_archive() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let run = repo.run("touch b.txt", &[]).json(0);
    archive(&repo, &run);
    let worktree = world.worktree(&run);
    worktree.write("stray.txt", "an editor saved this\n");

    repo.reeve(&["restore", id(&run)]).json(0);
    assert_contains(&world.logs(&run), "What was in its place is now in");
    assert_eq!(worktree.git(&["status", "--short"]), "?? b.txt");
    let mut find = world.command("find");
    find.arg(&world.data).args(["-name", "stray.txt"]);
    assert_eq!(Run::new(find).exits(0).stdout().lines().count(), 1);
}
