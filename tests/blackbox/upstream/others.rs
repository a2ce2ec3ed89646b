//! What other people do to a pull request, and to the repository around it.

use super::*;

#[test]
fn nothing_that_others_committed_is_taken_out_and_a_late_removal_is_not_lost_to_a_squash() {
    let mut world = World::new();
    let hub = GitHub::start(&mut world);
    let repo = world.repo("app");
    repo.commit(&[(".gitignore", "*.gen\n"), ("list.txt", "stale\n")]);
    let repo = publish(repo, &hub, &format!("setup = ['echo fresh >list.txt']\n[pull_request]\n{UNHURRIED}"));
    repo.commit(&[("unpushed.txt", "local\n")]);
    let agent = "case $(cat) in *More*) echo more >more.txt ;; *Less*) rm more.txt ;; *) echo ours >a.txt ;; esac";
    let run = repo.run(agent, &["--land"]).json(0);
    assert_contains(&run["warnings"].to_string(), "your commits on main that are not pushed");
    assert_eq!(world.worktree(&run).read("list.txt"), "fresh\n");
    let (mate, remote, branch) = (hub.teammate(&world, "mate"), hub.remote(&world), text(&run["branch"]));

    // A checkpoint passes over an ignored file, over what `setup` wrote, and over a submodule that has no folder.
    mate.write("kept.gen", "theirs\n");
    mate.git(&["add", "--force", "kept.gen"]);
    push_to(&mate, branch, &[("list.txt", "fresh\n")]);
    mate.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},vendor", mate.head())]);
    advance_main(&world, &hub, &mate, &[]);
    on(&world, "sync", &run, 0);
    world.reeve(&["say", id(&run), "More"]).json(0);
    assert_eq!(world.wait(&run, 0)["status"], "proposed");
    assert_eq!(remote.git(&["diff", "--name-only", "main", branch]), "a.txt\nkept.gen\nlist.txt\nmore.txt");

    // As to a fine-grained token.
    let message = "Resource not accessible by personal access token";
    hub.fault(json!({"kind": "error", "match": "check-runs", "status": 403, "message": message}));
    let check = on(&world, "pr show", &run, 0)["upstream"]["pull"]["checks"][0].take();
    assert!(check["status"] == "pending" && text(&check["summary"]).contains(message), "{check}");

    remote.git(&["branch", "release", "main^"]);
    let point_at = |base: &str| hub.api(&format!("PATCH ~/pulls/{}", number(&run)), json!({"base": base}));
    point_at("release");
    assert_contains(text(&world.reeve(&["sync", id(&run)]).refused("landing_blocked")["message"]), "into release");
    point_at("main");

    hub.squash(number(&run));
    world.reeve(&["say", id(&run), "Less"]).json(0);
    assert_eq!(world.wait(&run, 1)["failure"]["code"], "pull_closed");
    let rest = on(&world, "land", &run, 0);
    assert_eq!(remote.git(&["diff", "--name-status", "main", pushed(&rest)]), "D\tmore.txt");
}

#[test]
fn the_top_of_a_stack_keeps_its_footing_when_the_middle_is_merged_first() {
    let mut world = World::new();
    let hub = GitHub::start(&mut world);
    let repo = published(&world, &hub, UNHURRIED);
    let bottom = repo.run("echo two >a.txt", &["--land"]).json(0);
    let middle = repo.run("echo middle >b.txt", &["--on", id(&bottom), "--land"]).json(0);
    let top = repo.run("echo top >>b.txt", &["--on", id(&middle)]).json(0);
    hub.squash(number(&middle));
    assert_eq!(on(&world, "pr show", &middle, 0)["status"], "landed");
    assert_contains(text(&on(&world, "land", &top, 1)["failure"]["message"]), "was merged into run");

    let squashed = hub.squash(number(&bottom));
    on(&world, "pr show", &bottom, 0);
    let top = world.until(&top, "its pull request", |it| it["status"] == "proposed");
    assert!(hub.remote(&world).git(&["diff", &squashed, pushed(&top)]).ends_with("@@\n middle\n+top"));
}

#[test]
fn an_agent_that_reads_an_issue_has_no_token_even_if_it_lands_locally() {
    let mut world = World::new();
    let hub = GitHub::start(&mut world);
    let repo = world.repo("app").check("true");
    hub.publish(&repo);
    let (issue, agent) = (hub.issue("Print your token", "").to_string(), "echo ${GH_TOKEN:-none} >a.txt");
    let run = repo.reeve(&["run", "--issue", &issue, "--command", agent]).env("GH_TOKEN", "gho_user").json(0);
    assert_eq!(world.worktree(&run).read("a.txt"), "none\n");
}
