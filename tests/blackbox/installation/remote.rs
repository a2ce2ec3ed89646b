//! `--host`, through a real sshd on loopback. Two worlds stand for the two machines.

use std::fs;
use std::path::Path;

use super::{in_project, serve};
use crate::harness::*;

struct Link<'a> {
    near: &'a World,
    _sshd: Helper,
}

impl<'a> Link<'a> {
    fn new(near: &'a World, far: &World, programs: &str) -> Self {
        let mut sshd = far.command(in_project("tests/ssh/serve"));
        sshd.arg(near.path("ssh")).arg(format!("PATH={programs}"));
        Self { near, _sshd: serve(&mut sshd).0 }
    }

    fn reeve(&self, arguments: &[&str]) -> Run {
        let path = format!("{}:{}", self.near.path("ssh/bin").display(), self.near.programs);
        self.near.reeve(&[&["--host", "box"], arguments].concat()).env("PATH", path).env("LAPTOP_ONLY", "leaked")
    }

    fn act(&self, script: &str) {
        assert!(self.near.command(self.near.path("ssh").join(script)).status().unwrap().success());
    }
}

impl Drop for Link<'_> {
    fn drop(&mut self) {
        self.act("drop");
    }
}

/// A folder with a `reeve` that first prints, as a talkative shell does.
fn install(far: &World) {
    let built = far.reeve(&[]).command.get_program().to_owned();
    far.folder("bin").script(
        "reeve",
        &format!("echo Welcome to the box\nprintf 'No mail. '\nexec '{}' \"$@\"", Path::new(&built).display()),
    );
}

#[test]
fn a_run_on_another_machine_is_started_reviewed_and_landed_from_here() {
    let (near, far) = (World::new(), World::new());
    let repo = far.repo("app").check("test -e b.txt");
    let link = Link::new(&near, &far, &format!("{}:{}", far.path("bin").display(), far.programs));
    assert_contains(text(&link.reeve(&["list"]).refused("not_found")["message"]), "box has no `reeve`");
    install(&far);
    link.reeve(&["status"]).refused("unavailable");
    link.reeve(&["run", "Work", "--command", "true"]).refused("not_a_repository");

    let objective = near.write("objective.txt", "From the laptop");
    let agent = "cat > b.txt; echo \"[$LAPTOP_ONLY]\" >> b.txt";
    let run = link.reeve(&["-C", repo.path.to_str().unwrap(), "run", "--file", &objective, "--command", agent]).json(0);
    assert_eq!(link.reeve(&["status"]).json(0)["pid"], far.supervisor());
    assert_eq!(column(&link.reeve(&["list"]).json(0), "id"), [id(&run)]);
    assert_eq!(column(&link.reeve(&["list", "-C", "app"]).json(0), "id"), [id(&run)]);
    link.reeve(&["list", "-C", "ap"]).refused("not_found");
    link.reeve(&["gate"]).refused("invalid_request");
    link.reeve(&["init", "--shared"]).refused("invalid_request");
    assert_contains(&link.reeve(&["show", id(&run)]).exits(0).stdout(), "reeve --host box land");
    assert_contains(&link.reeve(&["diff", id(&run)]).exits(0).stdout(), "+From the laptop[]");
    assert_eq!(link.reeve(&["land", id(&run)]).json(0)["status"], "landed");
    assert_eq!(repo.read("b.txt"), "From the laptop[]\n");

    let logins = fs::read_to_string(near.path("ssh/log")).unwrap().matches("Accepted publickey").count();
    assert!(logins < 4, "{logins} logins for a dozen connections");
    assert!(!near.data.join("reeve.db").exists());
    link.reeve(&["serve"]).refused("invalid_request");
    near.reeve(&["--host=-oProxyCommand=false", "list"]).exits(2);
    assert_eq!(link.reeve(&["stop"]).json(0)["stopped"], true);
}

#[test]
fn followers_and_a_terminal_catch_up_after_the_link_drops() {
    let (near, far) = (World::new(), World::new());
    let repo = far.repo("app").check("true");
    install(&far);
    let link = Link::new(&near, &far, &format!("{}:{}", far.path("bin").display(), far.programs));
    let agent =
        format!("echo before; {}; echo meanwhile; {}; echo after; touch b.txt", far.gate("down"), far.gate("up"));
    let run = repo.start(&agent, &[]);
    far.until_logged(&run, "before");
    let mut logs = link.reeve(&["logs", id(&run), "--follow"]).console();
    logs.expect("before");
    let mut wait = link.reeve(&["wait", id(&run)]).console();
    wait.expect("0s");
    let mut shell = link.reeve(&["attach", id(&run), "--shell"]).console();
    shell.expect("Attaching");
    shell.send(&format!("echo first-$((6 * 7)); {}; echo second-$((6 * 8))\r", far.gate("down")));
    shell.expect("first-42");

    link.act("drop");
    [&mut logs, &mut wait, &mut shell].into_iter().for_each(|console| console.expect("Reconnecting"));
    assert_contains(text(&link.reeve(&["list"]).refused("unreachable")["message"]), "Could not reach box");
    far.open("down");
    far.until_logged(&run, "meanwhile");
    link.act("mend");

    // The screen is drawn anew, with what it had before.
    shell.expect("first-42");
    shell.expect("second-48");
    shell.send("exit\r");
    assert_eq!(shell.exit_code(), 0);
    wait.expect("meanwhile");
    far.open("up");
    logs.expect("meanwhile");
    logs.expect("after");
    assert_eq!((logs.exit_code(), wait.exit_code()), (0, 0));
    assert_eq!(logs.printed().matches("before\r\n").count(), 1, "{}", logs.printed());
}
