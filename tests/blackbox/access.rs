//! Ordinary work succeeds in the sandbox, and the user can grant more, but never authority.

use std::net::TcpListener;

use crate::harness::*;

const KEY: &str = "home/.aws/credentials";

fn plant_key(world: &World) -> String {
    world.folder("home/.aws");
    world.write(KEY, "not a real key\n")
}

#[test]
fn a_grant_opens_what_it_names_and_no_grant_lets_an_agent_move_the_target_or_approve() {
    let world = World::new();
    let repo = world.repo("app");
    let (key, shared) = (plant_key(&world), world.folder("shared").path.display().to_string());
    let (before, git) = (repo.head(), repo.path.join(".git").display().to_string());
    let waiting = repo.run("touch b.txt", &[]).json(3);
    let reeve = world.reeve(&[]).command.get_program().display().to_string();
    let checkpoint = text(&waiting["verdict"]["checkpoint"]);
    let attempts = [
        ("read the key", format!("cat {key}")),
        ("write outside", format!("touch {shared}/file")),
        ("move the target", format!("echo {checkpoint} > {git}/refs/heads/main")),
        ("plant a hook", format!("touch {git}/hooks/post-commit")),
        ("approve", format!("REEVE_HOME={} {reeve} approve {} --land", world.data.display(), id(&waiting))),
    ];
    let probe =
        attempts.map(|(what, how)| format!("if ({how}) >/dev/null 2>&1; then echo could {what}; fi\n")).concat();
    repo.reeve(&["profile", "create", "probe", "--command", &probe]).json(0);
    let could = |grants: &[&str]| -> Vec<String> {
        repo.reeve(&[&["profile", "edit", "probe"], grants].concat()).json(0);
        let logs = world.logs(&repo.reeve(&["run", "Try", "--agent", "probe"]).json(0));
        logs.lines().filter_map(|line| line.strip_prefix("│ could ")).map(String::from).collect()
    };

    assert_eq!(could(&[]), [""; 0]);
    assert_eq!(could(&["--read", "~/.aws"]), ["read the key"]);
    assert_eq!(could(&["--write", "../shared"]), ["read the key", "write outside"]);
    assert_eq!(could(&["--read", "", "--write", world.path("").to_str().unwrap()]), ["write outside"]);
    for closed in [&git, world.data.to_str().unwrap(), "/"] {
        let edited = repo.reeve(&["profile", "edit", "probe", "--write", closed]).output();
        let run = repo.reeve(&["run", "Try", "--agent", "probe"]).exits(1);
        assert_contains(&(edited.stderr + &run.stdout() + &run.stderr), "cannot be granted");
    }
    assert_eq!((repo.head(), world.show(&waiting)), (before, waiting));
}

#[test]
fn one_check_can_be_kept_off_the_network_and_its_failure_says_so() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let connect = format!("python3 -c \"import socket; socket.socket().connect(('127.0.0.1', {port}))\"");
    let world = World::new();
    let check = |name: &str, more: &str| format!("[[check]]\nname = '{name}'\nrun = '''{connect} '''\n{more}\n");
    let repo = world.repo("app").policy(&(check("online", "") + &check("offline", "network = false")));
    let run = repo.run(&format!("{connect} && touch b.txt"), &[]).json(3);
    let checks = &run["verdict"]["checks"];
    assert_eq!(column(checks, "status"), ["passed", "failing_on_target"]);
    assert_contains(text(&checks[1]["hint"]), "network");
    assert_contains(&repo.reeve(&["checks", id(&run)]).exits(0).stdout(), "hint: ");

    repo.reeve(&["profile", "create", "offline", "--command", &connect, "--network", "off"]).json(0);
    assert_contains(&repo.reeve(&["run", "Try", "--agent", "offline"]).json(1)["failure"].to_string(), "network");
}

#[test]
fn a_repositorys_own_grants_count_only_once_it_is_trusted() {
    let world = World::new();
    let key = plant_key(&world);
    let policy = format!("setup = ['cat {key}']\n[setup_access]\nread = ['~/.aws']\n");
    let repo = world.repo("app").policy(&policy);
    let refused = repo.run("true", &[]).json(1);
    assert_contains(text(&refused["failure"]["hint"]), "read = ");
    assert_contains(
        &repo.reeve(&["init", "--force", "--file", "-"]).stdin("# None\n").exits(0).stdout(),
        "workspace trust",
    );

    assert_contains(&repo.reeve(&["workspace", "trust"]).exits(0).stdout(), ".reeve/config.toml");
    repo.run("true", &[]).json(0);
    assert_eq!(repo.run(&format!("cat {key}"), &[]).json(1)["failure"]["code"], "agent_failed", "it is set-up's alone");
    assert_eq!(repo.reeve(&["workspace", "untrust"]).json(0)["trusted"], false);
    assert_eq!(repo.run("true", &[]).json(1)["failure"]["code"], "setup_failed");

    repo.reeve(&["init", "--force", "--file", "-"]).stdin(policy).json(0);
    repo.run("true", &[]).json(0);
}

#[test]
fn cargo_npm_and_pip_fetch_and_install_inside_and_leave_the_users_caches_alone() {
    let world = World::new();
    let package = |name: &str| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    let library = world.repo("library");
    library.commit(&[
        ("Cargo.toml", &package("library")),
        ("src/lib.rs", "pub const ANSWER: u8 = 42;\n"),
        ("package/package.json", r#"{"name": "library", "version": "1.0.0"}"#),
        ("package/index.js", "exports.answer = 42;\n"),
        ("wheel/library.py", "answer = 42\n"),
        ("wheel/library-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: library\nVersion: 1\n"),
        ("wheel/library-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
        ("wheel/library-1.dist-info/RECORD", ""),
    ]);
    library.git(&["archive", "--output=library.tgz", "HEAD", "package"]);
    library.git(&["archive", "--format=zip", "--output=library-1-py3-none-any.whl", "HEAD:wheel"]);
    let (library, repo) = (library.path.display(), world.repo("app"));
    repo.commit(&[
        ("Cargo.toml", &format!("{}[dependencies]\nlibrary.git = 'file://{library}'\n", package("app"))),
        ("src/main.rs", "fn main() { println!(\"cargo {}\", library::ANSWER) }\n"),
        ("package.json", "{}"),
        (".gitignore", "target\nnode_modules\n.venv\n"),
    ]);
    let caches = [".cargo/git", ".npm", ".cache"].map(|cache| world.folder(&format!("home/{cache}")).path);

    let agent = format!(
        "set -e; cargo run --quiet
         npm install --silent {library}/library.tgz; node -p '`npm ${{require(\"library\").answer}}`'
         python3 -m venv .venv; .venv/bin/pip install --quiet --no-index {library}/*.whl
         .venv/bin/python -c 'import library; print(\"pip\", library.answer)'"
    );
    let run = repo.run(&agent, &[]).env("CARGO_HOME", world.home.join(".cargo")).env("CARGO_NET_OFFLINE", "false");
    let logs = world.logs(&run.json(3));
    ["cargo", "npm", "pip"].iter().for_each(|tool| assert_contains(&logs, &format!("│ {tool} 42")));
    assert_eq!(caches.map(|cache| cache.read_dir().unwrap().count()), [0; 3]);
}
