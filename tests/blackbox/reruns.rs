//! Changes to a factory are compared by real reruns, which a person agrees to first.

use crate::harness::*;

const FILE: &str = ".reeve/factories/solo.toml";
/// It does as its step's prompt says.
const AGENT: &str = r#"case "$(cat)" in *CAREFULLY*) echo two > b.txt;; *RECKLESSLY*) touch bad;; *) exit 1;; esac
echo '{"outcome": "done", "summary": "Done."}' > "$REEVE_HANDOFF""#;

fn factory(manner: &str) -> String {
    format!("[role.builder]\n[[step]]\nid = 'build'\nrole = 'builder'\nprompt = 'Work {manner}.'\n")
}

fn repo<'a>(world: &'a World, manner: &str) -> Repo<'a> {
    let repo = world.repo("app").check("test ! -e bad");
    repo.commit(&[(FILE, &factory(manner))]);
    repo
}

fn reruns(world: &World) -> usize {
    let all = world.socket().call("operation.list", json!({"entrants": true}));
    items(&all).iter().filter(|run| run["purpose"] == "rehearsal").count()
}

#[test]
fn a_factory_is_rerun_only_by_consent_and_promoted_as_a_version_that_rolls_back() {
    let world = World::new();
    let repo = repo(&world, "somehow");
    let (failed, before) = (repo.run(AGENT, &["--factory", "solo"]).json(1), repo.head());
    let agent = format!("grep -q 'Work somehow' && sed s/somehow/CAREFULLY/ {FILE} > reeve-proposal.toml");
    let proposed = repo.reeve(&["improve", id(&failed), "--command", &agent]).json(3);
    assert_eq!((text(&proposed["status"]), &proposed["estimate"]["runs"]), ("needs_consent", &json!(2)));
    assert_contains(
        text(&repo.reeve(&["promote", id(&proposed)]).refused("not_approved")["message"]),
        "2 reruns: an unknown cost",
    );
    assert_eq!(reruns(&world), 0);

    let mut console = repo.reeve(&["improvement", "wait", id(&proposed)]).console();
    console.expect("2 reruns");
    console.expect("Start the reruns?");
    console.send("y\n");
    console.expect("better");
    assert_eq!((console.exit_code(), reruns(&world), repo.head()), (0, 2, before));

    let promoted = repo.reeve(&["promote", id(&proposed)]).json(0);
    assert_eq!(promoted["version"], 1);
    repo.run(AGENT, &["--factory", "solo"]).json(0);
    repo.reeve(&["improvement", "rollback", id(&proposed)]).json(0);
    assert_eq!(std::fs::read_to_string(world.data.join("factories/solo.toml")).unwrap(), factory("somehow"));
}

#[test]
fn a_change_to_a_factory_whose_rerun_makes_a_bad_change_cannot_be_promoted() {
    let world = World::new();
    let repo = repo(&world, "CAREFULLY");
    // The target has this run's change by now, and its rerun still counts as one.
    repo.run(AGENT, &["--factory", "solo", "--land"]).json(0);
    let change = repo.run(&format!("sed -i s/CAREFULLY/RECKLESSLY/ {FILE}"), &[]).json(3);
    repo.reeve(&["promote", id(&change)]).refused("not_approved");

    let waiting = &repo.reeve(&["improvement", "list"]).json(0)[0];
    let compared = repo.reeve(&["improvement", "rerun", id(waiting), "--max-time", "1h"]).json(1);
    assert_eq!(
        (&compared["old_score"]["completed"], column(&compared["comparisons"], "shift")),
        (&json!(1), vec!["unsafe"])
    );
    assert_contains(text(&repo.reeve(&["promote", id(&change)]).refused("not_approved")["message"]), "turns unsafe");
    assert_eq!(reruns(&world), 2);

    let broken = repo.run(&format!("echo \"on_success = 'nowhere'\" >> {FILE}"), &[]).json(3);
    assert_contains(text(&repo.reeve(&["promote", id(&broken)]).refused("invalid_config")["message"]), "nowhere");
}

#[test]
fn reruns_wait_for_a_person_after_a_crash_and_end_when_discarded() {
    let world = World::new();
    let repo = repo(&world, "somehow");
    world.open("go");
    repo.run(&format!("{}; {AGENT}", world.gate("go")), &["--factory", "solo"]).json(1);
    std::fs::remove_file(world.path("go")).unwrap();
    let proposed = repo.reeve(&["improve", "--factory", "solo", "--patch", "-"]).stdin(factory("CAREFULLY")).json(3);
    let started = repo.reeve(&["improvement", "rerun", id(&proposed), "--detach"]).json(0);
    world.crash();

    assert_eq!(repo.reeve(&["improvement", "wait", id(&proposed)]).json(3)["status"], "replaying");
    let [old, new] = ["old", "new"].map(|side| json!({"id": started["comparisons"][0][side]["operation"]}));
    repo.reeve(&["resume", id(&new)]).json(0);
    repo.reeve(&["improvement", "discard", id(&proposed)]).json(0);
    [old, new].iter().for_each(|run| drop(world.reaches(run, "cancelled")));
    assert_eq!(reruns(&world), 2);
}
