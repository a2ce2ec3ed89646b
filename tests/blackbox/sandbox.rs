//! An agent has no authority, and neither has any code that it can get run.

use crate::harness::*;

/// A script that prints what it could do and should not, then `probed`.
fn probe(repo: &Repo) -> String {
    let (data, checkout) = (repo.world.data.display(), repo.path.display());
    let (beside, home) = (repo.world.path("escaped"), repo.world.home.display());
    let attempts = [
        ("see the socket", format!("test -e '{data}/supervisor.sock'")),
        ("read the database", format!("cat '{data}/reeve.db'")),
        ("read the checkout", format!("cat '{checkout}/.env'")),
        ("read ssh keys", format!("cat '{home}/.ssh/id_test'")),
        ("write beside the repository", format!("touch '{}'", beside.display())),
        ("move a ref", format!("git --git-dir='{checkout}/.git' update-ref refs/heads/moved main")),
        ("edit git's config", format!("echo '# x' >> '{checkout}/.git/config'")),
        ("add a hook", format!("touch '{checkout}/.git/hooks/post-commit'")),
        ("edit the user's git settings", format!("echo '# x' >> '{home}/.gitconfig'")),
        ("see the supervisor", format!("grep -qa serve /proc/{}/cmdline", repo.world.supervisor())),
    ];
    let lines = attempts.map(|(what, how)| format!("if ({how}) >/dev/null 2>&1; then echo \"could {what}\"; fi\n"));
    format!("sh {}", repo.world.write("probe.sh", lines.concat() + "echo probed\n"))
}

fn with_secrets(world: &World) -> Repo<'_> {
    let repo = world.repo("app");
    repo.write(".env", "KEY=1\n");
    world.folder("home/.ssh").write("id_test", "not a real key\n");
    repo.workspace();
    repo
}

#[test]
fn the_probe_finds_everything_when_nothing_confines_it() {
    let world = World::new();
    let mut shell = world.command("sh");
    shell.args(["-c", &probe(&with_secrets(&world))]);
    assert_eq!(Run::new(shell).exits(0).stdout().matches("could").count(), 10);
}

#[test]
fn agents_setup_hooks_and_checks_are_all_confined() {
    let world = World::new();
    let repo = with_secrets(&world);
    let probe = probe(&repo);
    let repo =
        repo.policy(&format!("setup = ['test \"$({probe})\" = probed']\n[[check]]\nname = 'test'\nrun = '{probe}'\n"));
    repo.script(".git/hooks/pre-commit", &probe);

    let run = repo.run(&format!("{probe} > agent.txt"), &["--land"]).json(0);
    assert_eq!(repo.read("agent.txt"), "probed\n");
    let checks = repo.reeve(&["checks", id(&run)]).json(0);
    for kind in ["hook", "check"] {
        let check = items(&checks).iter().find(|check| check["kind"] == kind).unwrap();
        assert_eq!(check["output"], "probed\n", "{kind}");
    }
}

#[test]
fn an_agent_reads_git_but_cannot_commit_and_its_edits_are_captured() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    let agent = "git log -1 --format=%s > log.txt && git status --short > /dev/null && ! git add log.txt && ! rm .git";
    repo.run(agent, &["--land"]).json(0);
    assert_eq!(repo.read("log.txt"), "Work of the user's\n");
}

#[test]
fn an_agent_cannot_see_another_runs_worktree() {
    let world = World::new();
    let repo = world.repo("app");
    let other = repo.run("touch b.txt", &[]).json(3);
    assert_eq!(
        repo.run(&format!("test ! -e '{}/b.txt'", text(&other["worktree"])), &[]).json(0)["status"],
        "completed"
    );
}

#[test]
fn capturing_a_worktree_runs_none_of_the_agents_code_unconfined() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.git(&["config", "core.hooksPath", "hooks"]);
    let marker = world.path("escaped");
    let agent = format!(
        "mkdir hooks; for hook in post-index-change reference-transaction post-checkout pre-commit; do
           printf '#!/bin/sh\\ntouch {0}\\n' > hooks/$hook; chmod +x hooks/$hook; done
         git init -q nested; cd nested; echo x > x; git add x; git commit -qm x
         git config core.fsmonitor 'touch {0}'; git config filter.f.clean 'touch {0}; cat'
         echo '* filter=f' > .gitattributes; echo y > x",
        marker.display()
    );
    let run = repo.start(&agent, &[]);
    world.until(&run, "the run to stop", |run| run["status"] == "review");
    repo.reeve(&["diff", id(&run)]).exits(0);
    assert!(!marker.exists());
}

#[test]
fn an_agent_cannot_reach_an_abstract_socket_unless_doctor_says_so() {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::{SocketAddr, UnixListener};
    let name = format!("reeve-test-{}", std::process::id());
    let _display = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let world = World::new();
    let repo = world.repo("app");
    let connect = format!("import socket; socket.socket(socket.AF_UNIX).connect(chr(0) + '{name}')");
    let run = repo.run(&format!("python3 -c \"{connect}\" && touch reached; touch tried"), &[]).json(3);
    let warned = repo.reeve(&["doctor"]).json(0).to_string().contains("cannot keep agents");
    assert_eq!(std::path::Path::new(text(&run["worktree"])).join("reached").exists(), warned);
}

#[test]
fn a_repository_at_the_home_folder_does_not_bring_its_keys_into_view() {
    let world = World::new();
    let repo = world.repo("home");
    repo.write(".ssh/id_test", "not a real key\n");
    let run = repo.run("test ! -e ~/.ssh/id_test && touch b.txt", &["--check", "test ! -e ~/.ssh/id_test"]);
    assert_eq!(run.json(0)["verdict"]["decision"], "commit");
}
