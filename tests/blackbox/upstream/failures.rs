use super::*;

#[test]
fn whatever_stops_a_landing_is_named_and_a_crash_or_a_lost_reply_opens_no_second_pull_request() {
    let mut world = World::new();
    let hub = GitHub::start(&mut world);
    let (repo, remote) = (published(&world, &hub, UNHURRIED), hub.remote(&world));
    let without_gh = world.folder("bin").path;
    let programs = std::env::split_paths(&world.programs).flat_map(|it| it.read_dir().into_iter().flatten().flatten());
    for program in programs.filter(|it| it.file_name() != "gh") {
        let _ = std::os::unix::fs::symlink(program.path(), without_gh.join(program.file_name()));
    }
    let run = repo
        .run("echo two >a.txt", &[])
        .env("PATH", format!("{}:{}", world.path("github/bin").display(), without_gh.display()))
        .json(0);
    assert_contains(text(&run["warnings"][0]), "gh, is not installed");
    let fails = |code: &str, words: &str| {
        let stopped = on(&world, "land", &run, 1);
        assert_eq!((&stopped["status"], &stopped["failure"]["code"]), (&json!("review"), &json!(code)), "{stopped}");
        assert_contains(&stopped["failure"].to_string(), words);
    };
    fails("runtime_not_installed", "cli.github.com");
    hub.sign_in(None);
    fails("not_logged_in", "gh auth login");
    hub.sign_in(Some("gho_user"));
    hub.fault(json!({"kind": "rate_limit", "times": 1, "seconds": 1}));
    fails("rate_limited", "Try again after");
    hub.fault(json!({"kind": "outage"}));
    fails("unreachable", "Check the network");
    assert_contains(
        &world.reeve(&["sync", id(&run)]).refused("unreachable").to_string(),
        "Could not fetch from origin",
    );
    hub.mend();

    let escaped = world.path("escaped");
    let hook = format!(
        "touch {}; read -r _ commit _; git show $commit:a.txt; test ! -e {}",
        escaped.display(),
        world.write("veto", "")
    );
    repo.script(".git/hooks/pre-push", &hook);
    fails("push_rejected", "The pre-push hook failed");
    assert!(text(&world.show(&run)["failure"]["message"]).ends_with("two") && !escaped.exists());
    std::fs::remove_file(world.path("veto")).unwrap();
    remote.script("hooks/update", "echo Sign your commits; exit 1");
    fails("push_rejected", "Sign your commits");
    std::fs::remove_file(remote.path.join("hooks/update")).unwrap();
    std::fs::remove_file(repo.path.join(".git/hooks/pre-push")).unwrap();

    // Each has happened, and nothing has recorded it.
    world.reeve(&["stop"]).exits(0);
    for point in ["push.done", "pull_request.done"] {
        let mut supervisor = Helper(world.reeve(&["serve"]).env("REEVE_CRASH_AT", point).spawn());
        if point == "push.done" {
            let mut socket = eventually("the supervisor", || Socket::connect(&world.data).ok());
            socket.greet(&["decide"], None);
            socket.request("operation.land", json!({"operation": id(&run)}), json!({}));
            // The reply, or the end of the connection.
            socket.receive();
        }
        eventually("the crash", || (!supervisor.is_alive()).then_some(()));
    }
    let run = world.wait(&run, 0);
    assert_eq!(remote.git(&["rev-list", &format!("main..{}", text(&run["branch"]))]), pushed(&run));

    let path = format!("~/pulls/{}", number(&run));
    hub.api(&format!("PATCH {path}"), json!({"state": "closed"}));
    let closed = on(&world, "pr show", &run, 0);
    assert_eq!((&closed["status"], &closed["failure"]["code"]), (&json!("review"), &json!("pull_closed")));
    hub.fault(json!({"kind": "lost_reply", "match": "PATCH /repos", "times": 1}));
    fails("unreachable", "No work was lost");
    assert_eq!(on(&world, "land", &run, 0)["status"], "proposed");
    assert_eq!(column(&hub.get("~/pulls?state=all"), "state"), ["open"]);
}
