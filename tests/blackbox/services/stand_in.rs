//! The tests of pull requests are only as good as the stand-in, so it is held to what `gh` expects of GitHub.

use crate::harness::*;

#[test]
fn the_real_gh_and_git_take_the_stand_in_for_github() {
    let mut world = World::new();
    let hub = GitHub::start(&mut world);
    let repo = world.repo("app");
    hub.publish(&repo);
    let run = |program: &str, line: &str| {
        let mut command = world.command(program);
        command.args(line.split(' ')).current_dir(&repo.path);
        Run::new(command)
    };
    let issue = hub.issue("Add b", "It is missing");

    let mate = hub.teammate(&world, "mate");
    mate.commit(&[("b.txt", "two\n")]);
    mate.git(&["push", "--quiet", "origin", "HEAD:refs/heads/b"]);
    repo.commit(&[("c.txt", "three\n")]);
    assert_contains(&run("git", "-c core.hooksPath=/dev/null push").exits(1).stderr, "GH006");
    let create = "api repos/{owner}/{repo}/pulls -f title=B -f head=b -f base=main";
    run("gh", create).exits(0);
    assert_contains(&run("gh", create).exits(1).stdout(), "already exists");
    assert_eq!(run("gh", "api repos/acme/app/issues?per_page=1 --paginate -q .[].number").exits(0).stdout(), "2\n1\n");

    assert!(!hub.ci(issue + 1, "cat b.txt; false"));
    let job = hub.get("~/commits/b/check-runs")["check_runs"][0]["id"].clone();
    assert_contains(&run("gh", &format!("api repos/acme/app/actions/jobs/{job}/logs")).exits(0).stdout(), "Z two\n");
    assert_eq!(hub.squash(issue + 1), hub.remote(&world).head());

    hub.fault(json!({"kind": "rate_limit"}));
    assert_contains(&run("gh", "api user").exits(1).stderr, "rate limit exceeded");
    hub.mend();
    run("gh", "auth status").exits(0);
    hub.sign_in(Some("gho_expired"));
    assert_contains(&run("gh", "api user").exits(1).stderr, "Bad credentials");
}
