use super::*;

const PARENT: &str = "case $(cat) in *Again*) echo again >b.txt ;; *) echo two >a.txt ;; esac";

#[test]
fn a_stacked_pull_request_follows_its_parent_through_a_change_and_a_squash() {
    let mut world = World::new();
    let hub = GitHub::start(&mut world);
    let (repo, remote) = (published(&world, &hub, UNHURRIED), hub.remote(&world));
    let parent = repo.start(&format!("{}; {PARENT}", world.gate("go")), &[]);
    let child = repo.start("sed -i s/two/three/ a.txt", &["--on", id(&parent)]);
    world.until(&child, "it to wait", |it| it["waiting"]["operation"] == parent["id"]);
    world.open("go");
    world.wait(&child, 0);
    assert_contains(text(&on(&world, "land", &child, 1)["failure"]["hint"]), "follows by itself");

    let parent = on(&world, "land", &parent, 0);
    let stands_on = |commit: &str| {
        let run = world.until(&child, "a restack", |it| it["status"] == "proposed" && it["verdict"]["onto"] == commit);
        let base = text(&hub.get(&format!("~/pulls/{}", number(&run)))["base"]["ref"]).to_owned();
        let shown = remote.git(&["diff", "--unified=0", &format!("{base}...{}", pushed(&run))]);
        assert!(shown.ends_with("@@ -1 +1 @@\n-two\n+three") && shown.matches("diff --git").count() == 1, "{shown}");
        (run, base)
    };
    assert_eq!(stands_on(pushed(&parent)).1, parent["branch"]);

    world.reeve(&["say", id(&parent), "Again"]).json(0);
    let parent = world.wait(&parent, 0);
    stands_on(pushed(&parent));
    assert_eq!(world.worktree(&child).read("b.txt"), "again\n");

    let squashed = hub.squash(number(&parent));
    assert_eq!(on(&world, "pr show", &parent, 0)["status"], "landed");
    let (child, base) = stands_on(&squashed);
    assert_eq!(base, "main");
    hub.squash(number(&child));
    on(&world, "pr show", &child, 0);
    world.wait(&child, 0);
    assert_eq!(remote.git(&["show", "main:a.txt", "main:b.txt"]), "three\nagain");
    assert_eq!(repo.git(&["branch", "--list", text(&child["branch"])]), "");
}

#[test]
fn a_stacked_run_lands_after_its_parent_and_is_judged_by_the_targets_policy() {
    let world = World::new();
    let repo = world.repo("app").check("! grep -q bad a.txt");
    let loosening = repo.run("echo > .reeve/config.toml", &[]).json(3);
    let judged = repo.run("echo bad >a.txt", &["--on", id(&loosening)]).json(1);
    assert_eq!((&judged["verdict"]["decision"], &judged["changes"][0]["stat"]["files"]), (&json!("reject"), &json!(1)));

    let parent = repo.run(PARENT, &[]).json(0);
    let child = repo.run("sed -i s/two/three/ a.txt", &["--on", id(&parent)]).json(0);
    let top = repo.run("sed -i s/three/four/ a.txt", &["--on", id(&child)]).json(0);
    let landed = world.reeve(&["land", id(&parent), id(&child)]).json(0);
    assert_eq!(column(&landed, "status"), ["landed", "landed"]);
    // It is being restacked just now.
    on(&world, "land", &top, 0);
    assert_eq!(repo.git(&["show", "main~2:a.txt", "main^:a.txt", "main:a.txt"]), "two\nthree\nfour");
}
