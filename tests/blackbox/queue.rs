//! The merge queue, and conflicts between runs.

use std::process::Stdio;

use crate::evidence::reasons;
use crate::harness::*;

/// A repository whose check also counts its runs.
fn counting<'a>(world: &'a World, check: &str) -> Repo<'a> {
    let tally = world.folder("tally").path;
    let check = format!("[[check]]\nname = 'test'\nrun = 'echo >> {tally:?}/runs; {check}'\nwrite = [{tally:?}]\n");
    let repo = world.repo("app").policy(&format!("{check}[gate]\nwarm = false\nmax_rounds = 1\n"));
    repo.workspace();
    repo.reeve(&["workspace", "trust"]).json(0);
    repo
}

fn runs_of_the_check(world: &World) -> usize {
    world.folder("tally").read("runs").len()
}

/// A run for each of these files, each with the verdict `commit`. Its agent notes what it is told.
fn green(repo: &Repo, files: &[&str]) -> Vec<Value> {
    let started: Vec<_> = files.iter().map(|file| repo.start(&format!("cat; echo {file} > {file}"), &[])).collect();
    started.iter().map(|run| repo.world.wait(run, 0)).collect()
}

fn land(repo: &Repo, runs: &[Value]) -> Run {
    repo.reeve(&["land"].into_iter().chain(runs.iter().map(id)).collect::<Vec<_>>())
}

fn added_since(repo: &Repo, base: &str) -> String {
    let names = repo.git(&["log", "--reverse", "--format=", "--name-only", &format!("{base}..main")]);
    names.split_whitespace().collect()
}

#[test]
fn eight_changes_are_checked_together_and_land_in_order_as_eight_commits() {
    let world = World::new();
    let repo = counting(&world, "true");
    let (base, runs) = (repo.head(), green(&repo, &["a", "b", "c", "d", "e", "f", "g", "h"]));
    let landed = land(&repo, &runs).json(0);
    assert_eq!(column(&landed, "status"), ["landed"; 8]);
    assert!((9..=10).contains(&runs_of_the_check(&world)), "{} runs", runs_of_the_check(&world));
    assert_eq!(added_since(&repo, &base), "abcdefgh");
    assert_eq!(repo.git(&["rev-list", "--count", &format!("{base}..main")]), "8");
    assert_eq!(landed[7]["verdict"]["tree"], repo.git(&["rev-parse", "main^{tree}"]));
}

#[test]
fn the_good_changes_of_a_batch_land_and_the_culprit_goes_back_to_its_agent() {
    let world = World::new();
    let repo = counting(&world, "test ! -e c || test ! -e strict || { echo c is out $((6 * 7)); exit 1; }");
    let runs = green(&repo, &["a", "b", "c", "d"]);
    let base = repo.commit(&[("strict", "")]);
    let after = land(&repo, &runs).json(1);
    assert_eq!(column(&after, "status"), ["landed", "landed", "review", "landed"]);
    assert_eq!(added_since(&repo, &base), "abd");
    assert_eq!((&after[2]["round"], reasons(&after[2]["verdict"])), (&json!(1), vec!["check_failed:test"]));
    assert_contains(&world.logs(&runs[2]), "c is out 42");
}

#[test]
fn two_changes_that_fail_only_together_never_both_land() {
    let world = World::new();
    let repo = counting(&world, "test ! -e a || test ! -e b");
    let (base, runs) = (repo.head(), green(&repo, &["a", "b"]));
    let statuses = land(&repo, &runs).json(1);
    assert_eq!(column(&statuses, "status"), ["landed", "review"]);
    assert_eq!(added_since(&repo, &base), "a");
}

#[test]
fn a_crash_at_any_point_of_a_batch_lands_all_of_it_or_none() {
    for point in ["intended", "locked", "files_moved", "done", "recorded"] {
        let world = World::new();
        let repo = world.repo("app").check("true");
        let (base, runs) = (repo.head(), green(&repo, &["a", "b"]));
        world.crash();
        let mut serve = world.reeve(&["serve"]).env("REEVE_CRASH_AT", format!("landing.{point}")).command;
        let mut supervisor = Helper(serve.stderr(Stdio::null()).spawn().unwrap());
        let mut socket = eventually("the supervisor", || Socket::connect(&world.data).ok());
        socket.greet(&["read", "control", "decide"], None);
        for run in &runs {
            socket.call("operation.land", json!({"operation": id(run)}));
        }
        eventually("the crash", || (!supervisor.is_alive() && world.all_processes().is_empty()).then_some(()));

        let rests = |run: &Value| !["landing", "verifying"].contains(&text(&run["status"]));
        let found: Vec<_> = runs.iter().map(|run| world.until(run, "recovery", rests)).collect();
        let left: Vec<_> = found.into_iter().filter(|run| run["status"] != "landed").collect();
        let expected = if left.is_empty() { ("ab", 0) } else { ("", 2) };
        assert_eq!((&*added_since(&repo, &base), left.len()), expected, "at {point}");
        assert_eq!(repo.git(&["status", "--short"]), "", "at {point}");
        for run in &left {
            if run["status"] == "interrupted" {
                repo.reeve(&["resume", id(run)]).json(0);
            }
            if world.wait(run, 0)["status"] != "landed" {
                repo.reeve(&["land", id(run)]).json(0);
            }
        }
        assert_eq!(added_since(&repo, &base), "ab", "at {point}");
    }
}

#[test]
fn a_conflict_in_text_goes_back_to_its_agent_and_the_targets_other_work_stays() {
    let world = World::new();
    let repo = world.repo("app").policy("[[check]]\nrun = 'true'\n");
    let resolves = "if grep -q '^<<<<<<<' a.txt; then sed -i '/^[<=>|]/d; /one/d' a.txt; else echo agent > a.txt; fi";
    let run = repo.start(&format!("{}; {resolves}", world.gate("moved")), &["--land"]);
    world.reaches(&run, "running");
    repo.commit(&[("a.txt", "person\n"), ("other.txt", "kept\n")]);
    world.open("moved");
    assert_eq!(world.wait(&run, 0)["round"], 1);
    assert_eq!([repo.read("a.txt"), repo.read("other.txt")], ["person\nagent\n", "kept\n"]);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "a.txt");
}

#[test]
fn markers_that_the_agent_leaves_never_land_even_where_they_could_pass_for_an_example() {
    let world = World::new();
    let repo = world.repo("app").policy("[[check]]\nrun = 'true'\n");
    repo.commit(&[("README.md", "```\nmake\n```\n")]);
    let run = repo.run("sed -i s/^make$/just/ README.md", &[]).json(0);
    repo.commit(&[("README.md", "```\nmake all\n```\n")]);
    assert_eq!(reasons(&repo.reeve(&["land", id(&run)]).json(1)["verdict"]), ["conflict_markers"]);
}

#[test]
fn a_change_is_held_to_a_policy_that_lands_ahead_of_it() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let stricter = repo.run("echo \"forbidden = ['b']\" >> .reeve/config.toml", &[]).json(3);
    repo.reeve(&["promote", id(&stricter)]).json(0);
    let runs = [vec![stricter], green(&repo, &["b"])].concat();
    assert_eq!(column(&land(&repo, &runs).json(1), "status"), ["landed", "review"]);
}

#[test]
fn a_change_is_checked_in_its_own_environment_whatever_waits_beside_it() {
    let world = World::new();
    let repo = world.repo("app").check("test -n \"$LENIENT\" || test ! -e a || test ! -e b");
    let runs = [repo.run("touch a", &[]).env("LENIENT", "1").json(0), repo.run("touch b", &[]).json(0)];
    assert_eq!(column(&land(&repo, &runs).json(1), "status"), ["landed", "review"]);
}

#[test]
fn a_conflict_in_a_binary_file_is_left_to_a_person() {
    let world = World::new();
    let repo = world.repo("app").policy("[[check]]\nrun = 'true'\n");
    repo.commit(&[("logo.bin", "\0one")]);
    let run = repo.run("printf '\\0agent' > logo.bin", &[]).json(0);
    repo.commit(&[("logo.bin", "\0person")]);
    let run = repo.reeve(&["land", id(&run)]).json(1);
    assert_eq!((&run["round"], reasons(&run["verdict"])), (&json!(0), vec!["merge_conflict"]));
    assert_eq!([repo.read("logo.bin"), world.worktree(&run).read("logo.bin")], ["\0person", "\0agent"]);
}

#[test]
fn a_conflict_is_forecast_while_agents_work_and_edits_far_apart_are_none() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.commit(&[("list.txt", "1\n2\n3\n4\n5\n6\n7\n8\n9\n")]);
    let apart = repo.run("sed -i s/9/nine/ list.txt", &[]).json(0);
    let edits = |word| format!("sed -i s/1/{word}/ list.txt; echo edited; {}", world.gate("never"));
    let [first, second] = ["one", "uno"].map(|word| repo.start(&edits(word), &[]));
    for (run, other) in [(&first, &second), (&second, &first)] {
        let run = world.until(run, "a forecast", |run| run["clashes"] != json!([]));
        assert_eq!(run["clashes"], json!([{"operation": id(other), "paths": ["list.txt"]}]));
        assert_eq!(run["status"], "running");
    }
    assert_eq!(world.show(&apart)["clashes"], json!([]));
    repo.reeve(&["kill", id(&second)]).json(0);
    repo.reeve(&["archive", id(&second)]).json(0);
    world.until(&first, "the forecast to be withdrawn", |run| run["clashes"] == json!([]));
}
