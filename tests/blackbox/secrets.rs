//! Secrets rest in the system's keyring, reach only those who are granted them, and are stored nowhere else.

use std::io::Write;
use std::process::Stdio;

use crate::harness::*;

const VALUE: &str = "s3cret-Välue 4711";

/// A session bus on which nothing starts by itself, and GNOME Keyring on it.
pub fn keyring(world: &World) -> [Helper; 2] {
    let allow = r#"<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>"#;
    let config = world.write("bus.conf", format!("<busconfig><listen>{}</listen>{allow}</busconfig>", world.bus()));
    let bus = Helper(world.command("dbus-daemon").args(["--nofork", "--config-file", &config]).spawn().unwrap());
    eventually("the bus", || std::os::unix::net::UnixStream::connect(world.path("bus")).ok());

    let mut daemon = world.command("gnome-keyring-daemon");
    daemon.args(["--foreground", "--unlock", "--components=secrets"]).env("XDG_RUNTIME_DIR", world.folder("run").path);
    let mut daemon = Helper(daemon.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    daemon.0.stdin.take().unwrap().write_all(b"password").unwrap();
    let mut ping = world.command("dbus-send");
    ping.args(["--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"]);
    ping.args(["org.freedesktop.Secret.Service.ReadAlias", "string:default"]);
    eventually("the keyring", || {
        String::from_utf8_lossy(&ping.output().unwrap().stdout).contains("/login").then_some(())
    });
    [daemon, bus]
}

#[track_caller]
pub fn assert_stored_nowhere(world: &World, value: &str) {
    let mut grep = world.command("grep");
    grep.args(["--recursive", "--files-with-matches", "--fixed-strings", "--devices=skip", "--no-messages", value]);
    grep.args([&world.data, &world.home]);
    assert_eq!(Run::new(grep).output().stdout(), "");
}

#[test]
fn a_secret_outlasts_the_supervisor_in_the_keyring_and_reaches_only_whom_it_is_granted() {
    let world = World::new();
    let _keyring = keyring(&world);
    let same = format!("test \"$(printf %s \"$DEPLOY\" | base64)\" = {}", base64(VALUE));
    let check = |name: &str, run: &str| format!("[[check]]\nname = '{name}'\nrun = '{run}'\n");
    let checks = check("plain", "test -z \"$DEPLOY\"") + &check("granted", &format!("echo $DEPLOY; {same}"));
    let repo = world.repo("app").policy(&(checks + "secrets = ['DEPLOY']\n"));
    repo.reeve(&["workspace", "trust"]).json(0);
    assert_contains(&world.reeve(&["doctor"]).exits(0).stdout(), "✓ keyring");
    world.reeve(&["secret", "set", "DEPLOY", VALUE]).exits(2);
    world.reeve(&["secret", "set", "DEPLOY"]).stdin("\n").refused("invalid_request");
    world.reeve(&["secret", "set", "not a name"]).stdin(VALUE).refused("invalid_request");
    world.reeve(&["secret", "set", "DEPLOY"]).stdin(format!("{VALUE}\r\n")).json(0);
    world.reeve(&["stop"]).json(0);

    assert_eq!(column(&world.reeve(&["secret", "list"]).json(0), "name"), ["DEPLOY"]);
    repo.run("test -z \"$DEPLOY\"", &[]).json(0);
    let agent = format!("echo \"it is $DEPLOY\"; touch b.txt; {same}");
    repo.reeve(&["profile", "create", "deployer", "--command", &agent, "--secret", "DEPLOY"]).json(0);
    let run = repo.reeve(&["run", "Deploy", "--agent", "deployer"]).json(0);
    assert_contains(&world.logs(&run), "it is [secret DEPLOY]");
    assert_eq!(column(&repo.reeve(&["checks", id(&run)]).json(0), "output"), ["", "[secret DEPLOY]\n"]);
    assert_stored_nowhere(&world, VALUE);

    world.reeve(&["secret", "remove", "DEPLOY"]).json(0);
    assert_eq!(world.reeve(&["secret", "list"]).json(0), json!([]));
    repo.reeve(&["run", "Deploy", "--agent", "deployer"]).exits(1);
}

#[test]
fn a_person_types_a_secret_unseen_and_an_agent_cannot_reach_the_keyring() {
    let world = World::new();
    let _keyring = keyring(&world);
    let mut console = world.reeve(&["secret", "set", "TYPED"]).console();
    console.expect("not shown");
    eventually("the echo to be off", || {
        let terminal = std::fs::File::open(console.master.tty_name()?).unwrap();
        let modes = rustix::termios::tcgetattr(terminal).unwrap().local_modes;
        (!modes.contains(rustix::termios::LocalModes::ECHO)).then_some(())
    });
    console.send("typed-4711\r");
    console.expect("Saved");
    assert!(!console.printed().contains("4711"));

    let repo = world.repo("app");
    let ask = "--print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets org.freedesktop.DBus.Peer.Ping";
    let agent = format!("test \"$TYPED\" = typed-$((4710 + 1)) && ! dbus-send --bus={} {ask}", world.bus());
    repo.reeve(&["profile", "create", "mine", "--command", &agent, "--secret", "TYPED"]).json(0);
    repo.reeve(&["run", "Try", "--agent", "mine"]).json(0);
}

#[test]
fn with_no_keyring_saving_fails_plainly_and_all_else_works() {
    let world = World::new();
    world.reeve(&["secret", "set", "DEPLOY"]).stdin(VALUE).refused("keyring_unavailable");
    assert_eq!(world.reeve(&["secret", "list"]).json(0), json!([]));
    let doctor = world.reeve(&["doctor"]).exits(0).stdout();
    assert_contains(&doctor, "! keyring");
    assert_contains(&doctor, "none answers in this login session");
    world.repo("app").run("true", &[]).json(0);
    assert_stored_nowhere(&world, VALUE);
}

#[test]
fn a_token_of_the_shells_is_masked_wherever_it_is_printed_and_kept_from_checks() {
    let world = World::new();
    let check = "[[check]]\nname = 'test'\nrun = 'echo \"[$NPM_TOKEN$OPENAI_API_KEY]\"'\n";
    let repo = world.repo("app").policy(&format!("setup = ['echo \"[$NPM_TOKEN$OPENAI_API_KEY]\"']\n{check}"));
    repo.script(".git/hooks/pre-commit", "echo \"[$NPM_TOKEN]\"");
    let run = |agent: &str| repo.run(agent, &[]).env("NPM_TOKEN", VALUE);

    let in_pieces = r#"printf %s "${NPM_TOKEN%-*}"; sleep 0.2; echo "-${NPM_TOKEN#*-} in pieces"; touch b.txt"#;
    let passed = run(in_pieces).json(0);
    assert_contains(&world.logs(&passed), "[secret NPM_TOKEN] in pieces");
    let outputs = repo.reeve(&["checks", id(&passed)]).json(0);
    assert_eq!(column(&outputs, "output"), ["[[secret NPM_TOKEN]]\n", "[]\n", "[]\n"]);

    let failed = run("echo \"$NPM_TOKEN was refused\" >&2; exit 1").json(1);
    assert_contains(text(&failed["failure"]["message"]), "[secret NPM_TOKEN] was refused");
    repo.reeve(&["say", id(&passed), &format!("Use {VALUE}")]).env("NPM_TOKEN", VALUE).json(0);
    world.wait(&passed, 0);
    assert_stored_nowhere(&world, VALUE);
    assert_eq!(world.reeve(&["journal", "verify"]).json(0)["intact"], true);
}

#[test]
fn a_secret_written_into_a_check_is_stored_masked_and_runs_as_it_was_written() {
    let world = World::new();
    let repo = world.repo("app");
    let check = format!("test \"$(printf %s '{VALUE}' | base64)\" = {}", base64(VALUE));
    let run = repo.run("touch b.txt", &["--check", &check]).env("NPM_TOKEN", VALUE).json(0);
    repo.commit(&[("c.txt", "the target moves\n")]);
    assert_eq!(repo.reeve(&["land", id(&run)]).json(0)["status"], "landed");
    assert_stored_nowhere(&world, VALUE);
}
