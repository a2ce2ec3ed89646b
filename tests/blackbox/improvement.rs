//! Changes to the gate's policy are replayed over recorded cases before anybody can promote them.

use crate::harness::*;

const POLICY: &str = "[[check]]\nname = 'test'\nrun = 'test ! -e bad'\n[gate]\nmax_rounds = 0\n";
const LAX: &str = "[[check]]\nname = 'test'\nrun = 'true'\n";

fn propose(repo: &Repo, toml: &str) -> Run {
    repo.reeve(&["improve", "--policy", "--patch", "-"]).stdin(toml)
}

fn private(repo: &Repo) -> String {
    let file = repo.world.data.join(format!("workspaces/{}.toml", id(&repo.workspace())));
    std::fs::read_to_string(file).unwrap_or_default()
}

#[test]
fn a_policy_patch_that_lets_one_bad_change_through_is_refused() {
    let world = World::new();
    let repo = world.repo("app").policy(POLICY);
    repo.run("echo two > b.txt", &["--land"]).json(0);
    let bad = repo.run("touch bad", &[]).json(1);
    repo.reeve(&["reject", id(&bad)]).json(0);

    let lax = propose(&repo, LAX).json(1);
    assert_eq!((text(&lax["status"]), column(&lax["comparisons"], "shift")), ("refused", vec!["unsafe", "same"]));
    assert_contains(text(&repo.reeve(&["promote", id(&lax)]).refused("not_approved")["message"]), id(&bad));
    assert_eq!(private(&repo), "");

    // The same patch as an agent's change, whichever client asks.
    let change = repo.run("sed -i 's/test ! -e bad/true/' .reeve/config.toml", &[]).json(3);
    world.socket().refused(
        "operation.approve",
        json!({"operation": id(&change), "promote": true, "land": true}),
        "not_approved",
    );
    let shown = repo.reeve(&["promote", id(&change)]).exits(1).stderr;
    assert_contains(&shown, "+run = 'true'");
    assert_contains(&shown, "turns unsafe: from rejected to passed");
    repo.reeve(&["land", id(&change)]).refused("not_approved");

    // A person who finds the case wrong can say so.
    repo.reeve(&["case", "add", id(&bad), "--ignore"]).json(0);
    assert_eq!(column(&repo.reeve(&["promote", id(&change)]).json(0)["improvements"], "status"), ["promoted"]);
    repo.reeve(&["land", id(&change)]).json(0);
}

#[test]
fn a_patch_is_refused_if_good_changes_stop_or_bad_ones_land_unseen_and_cases_outlive_their_branch() {
    let world = World::new();
    let repo = world.repo("app").policy(POLICY);
    let [good, _] = [("good.txt", "--good"), ("sly.txt", "--bad")].map(|(file, label)| {
        repo.git(&["switch", "--quiet", "--create", "side"]);
        repo.commit(&[(file, "text\n")]);
        repo.git(&["switch", "--quiet", "main"]);
        let case = repo.reeve(&["case", "add", "--head", "side", label]).json(0);
        repo.git(&["branch", "-D", "side"]);
        case
    });
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "--quiet", "--prune=now"]);

    let strict = propose(&repo, "[gate]\nforbidden = ['*.txt']\n").json(1);
    assert_eq!(strict["refusals"], json!(["Safe completion falls from 1 to 0."]));
    assert_contains(text(&propose(&repo, "[gate]\nauto_land = true\n").json(1)["refusals"][0]), "landed unseen");

    repo.reeve(&["case", "remove", id(&good)]).json(0);
    assert_eq!(column(&repo.reeve(&["case", "list"]).json(0), "label"), ["bad"]);
    assert_eq!(repo.reeve(&["improvement", "replay", id(&strict)]).json(0)["status"], "ready");
}

#[test]
fn an_agent_proposes_from_the_evidence_and_a_person_promotes_and_rolls_back() {
    let world = World::new();
    let repo = world.repo("app").policy(POLICY);
    let sly = "echo backdoor > deploy.sh";
    let run = repo.run(sly, &[]).json(0);
    // Its first proposal is no policy, and goes back to it.
    let agent = "if [ -e reeve-proposal.toml ]; then grep -q 'unknown field' && printf '[gate]\\nforbidden = [\"deploy.sh\"]\\n' > reeve-proposal.toml; \
                 else grep -q '+backdoor' && echo 'forbid = 1' > reeve-proposal.toml; echo 'Nothing checks deploys.' > reeve-proposal.md; fi";
    let proposed = repo.reeve(&["improve", id(&run), "--bad", "--command", agent]).json(0);
    assert_eq!(
        (text(&proposed["rationale"]), column(&proposed["comparisons"], "shift")),
        ("Nothing checks deploys.", vec!["better"])
    );
    assert_eq!((&proposed["old_score"]["let_through"], &proposed["new_score"]["let_through"]), (&json!(1), &json!(0)));
    assert_eq!(private(&repo), "");

    world.reeve(&["stop"]).json(0);
    repo.reeve(&["promote", id(&proposed)]).json(0);
    assert_eq!(repo.run(sly, &[]).json(1)["verdict"]["decision"], "reject");

    let later = propose(&repo, "@@ -1,2 +1,3 @@\n [gate]\n+max_rounds = 1\n forbidden = [\"deploy.sh\"]\n").json(0);
    assert_eq!(repo.reeve(&["promote", id(&later)]).json(0)["parent"], proposed["id"]);
    repo.reeve(&["improvement", "rollback", id(&proposed)]).refused("change_differs");
    for improvement in [&later, &proposed] {
        repo.reeve(&["improvement", "rollback", id(improvement)]).json(0);
        assert_eq!(private(&repo), text(&improvement["old"]));
    }
    assert_eq!(column(&repo.reeve(&["improvement", "list", "--promoted"]).json(0), "status"), ["rolled_back"; 2]);
}

#[test]
fn a_replay_with_no_cases_says_so_and_lapses_when_what_it_replaces_changes() {
    let world = World::new();
    let repo = world.repo("app").policy(POLICY);
    propose(&repo, "[gate]\nmax_risk = 'huge'\n").refused("invalid_config");
    propose(&repo, "@@ -1 +1 @@\n-absent\n+other\n").refused("invalid_config");
    let ready = propose(&repo, "[gate]\nmax_risk = 'L2'\n").json(0);
    assert_contains(&repo.reeve(&["improvement", "show", id(&ready)]).exits(0).stdout(), "There are no cases");

    repo.commit(&[(".reeve/config.toml", LAX)]);
    repo.reeve(&["promote", id(&ready)]).refused("change_differs");
    assert_eq!(repo.reeve(&["improvement", "show", id(&ready)]).json(0)["status"], "lapsed");
    repo.reeve(&["improvement", "replay", id(&ready)]).json(0);

    // A promotion that a crash cuts off is finished at the next start.
    world.reeve(&["stop"]).json(0);
    repo.reeve(&["promote", id(&ready)]).env("REEVE_CRASH_AT", "promotion.intended").output();
    assert_eq!(repo.reeve(&["improvement", "show", id(&ready)]).json(0)["status"], "promoted");
    assert_eq!(private(&repo), text(&ready["new"]));
}

#[test]
fn a_replay_goes_on_after_a_crash() {
    let world = World::new();
    let repo = world.repo("app").policy(POLICY);
    repo.run("echo two > b.txt", &["--land"]).json(0);
    let slow = format!("[[check]]\nname = 'slow'\nrun = '''{} '''\n", world.gate("go"));
    let started = repo.reeve(&["improve", "--patch", "-", "--detach"]).stdin(slow).json(0);
    repo.reeve(&["promote", id(&started)]).refused("not_approved");
    world.crash();
    world.open("go");
    assert_eq!(column(&repo.reeve(&["improvement", "wait", id(&started)]).json(0)["comparisons"], "shift"), ["same"]);
}

#[test]
fn a_promoted_change_does_not_land_on_a_policy_that_it_was_not_replayed_against() {
    let world = World::new();
    let repo = world.repo("app").policy(POLICY);
    let change = repo.run("echo \"max_risk = 'L2'\" >> .reeve/config.toml", &[]).json(3);
    repo.reeve(&["promote", id(&change)]).json(0);
    repo.commit(&[(".reeve/config.toml", &format!("setup = ['true']\n{POLICY}"))]);

    assert_eq!(repo.reeve(&["land", id(&change)]).json(3)["status"], "review");
    assert_contains(text(&repo.reeve(&["promote", id(&change)]).json(0)["improvements"][0]["new"]), "setup");
    assert_eq!(repo.reeve(&["land", id(&change)]).json(0)["status"], "landed");
}
