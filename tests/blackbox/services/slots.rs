//! Slots: each run, and each checkout of the gate, has a database and ports that nothing else uses.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::harness::*;

/// A folder stands for the database server, and each folder in it for a database. Set-up fails on one that exists.
fn with_database<'a>(world: &'a World, name: &str, check: &str) -> Repo<'a> {
    let (server, down) = (world.folder("server").path, world.path("down"));
    let (server, down) = (server.display(), down.display());
    let repo = world.repo(name).policy(&format!(
        "setup = ['mkdir $DATABASE']
         teardown = ['test ! -e {down} && rm -rf $DATABASE', 'touch {down}.escaped || true']
         preview = 'echo $PORT $REEVE_PORT_1 > $DATABASE/preview'
         [env]
         NAME = 'app_${{REEVE_SLOT}}'
         DATABASE = '{server}/$NAME'
         PORT = '$REEVE_PORT_1'
         [setup_access]
         write = ['{server}']
         [[check]]
         name = 'test'
         run = '''{check} '''
         [gate]
         max_rounds = 0
         warm = false"
    ));
    repo.workspace();
    repo.reeve(&["workspace", "trust"]).json(0);
    repo
}

fn database(run: &Value) -> String {
    format!("app_{}", run["slot"])
}

/// Waits until the server has the databases of just these runs.
fn only_databases_of(world: &World, runs: &[&Value]) {
    let wanted: BTreeSet<_> = runs.iter().map(|run| database(run)).collect();
    eventually("the other databases to go", || {
        let names =
            fs::read_dir(world.path("server")).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
        (names.collect::<BTreeSet<_>>() == wanted).then_some(())
    });
}

fn type_in_shell(world: &World, run: &Value, line: &str) {
    let mut socket = world.socket();
    let shell = json!({"workspace": run["workspace"], "operation": id(run), "cols": 80, "rows": 24});
    let shell = socket.call("terminal.open", shell);
    socket.call("terminal.input", json!({"terminal": id(&shell), "data": base64(format!("{line}\r").as_str())}));
}

fn whole_line(path: &Path) -> String {
    eventually("a line to be written", || fs::read_to_string(path).ok().filter(|text| text.ends_with('\n')))
}

#[test]
fn a_run_keeps_its_slot_until_it_is_torn_down_and_the_gate_takes_another() {
    let world = World::new();
    let check = "test -d $DATABASE && test $DATABASE != \"$(cat database)\"";
    let (app, other) = (with_database(&world, "app", check), with_database(&world, "other", check));
    let agent = "test -d $DATABASE && echo $DATABASE > database && echo $REEVE_PORT $REEVE_PORT_9 > ports";
    let (one, two) = (app.run(agent, &[]).json(0), other.run(agent, &[]).json(0));
    let ports = |run: &Value| ["first", "last"].map(|end| run["ports"][end].as_u64().unwrap());
    let [first, last] = ports(&one);
    assert_eq!(world.worktree(&one).read("ports"), format!("{first} {last}\n"));
    assert!(ports(&two)[0] > last);
    assert_contains(&app.reeve(&["show", id(&one)]).exits(0).stdout(), &format!("ports {first}-{last}"));
    only_databases_of(&world, &[&one, &two]);

    // A restart changes nothing, and a preview and a shell are in the run's slot.
    world.crash();
    let server = world.folder("server");
    let written = |file: &str| whole_line(&server.path.join(database(&one)).join(file));
    assert_eq!(app.reeve(&["preview", id(&one)]).json(0)["url"], format!("http://localhost:{}", first + 1));
    assert_eq!(written("preview"), format!("{0} {0}\n", first + 1));
    type_in_shell(&world, &one, "echo $REEVE_SLOT > $DATABASE/shell");
    assert_eq!(written("shell"), format!("{}\n", one["slot"]));

    // A worktree that has to stay keeps its database.
    app.git(&["worktree", "lock", text(&one["worktree"])]);
    app.reeve(&["archive", id(&one)]).refused("wrong_state");
    assert!(server.has(&database(&one)));
    app.git(&["worktree", "unlock", text(&one["worktree"])]);
    assert_eq!(app.reeve(&["archive", id(&one)]).json(0)["slot"], Value::Null);
    assert!(!server.has(&database(&one)) && !world.path("down.escaped").exists());
    let three = other.run(agent, &[]).json(0);
    assert_eq!(three["slot"], one["slot"]);
    let restored = app.reeve(&["restore", id(&one)]).json(0);
    assert_ne!(restored["slot"], one["slot"]);
    only_databases_of(&world, &[&restored, &two, &three]);
}

#[test]
fn a_slot_that_a_crash_or_a_failed_teardown_leaves_behind_is_torn_down_before_it_is_used_again() {
    let world = World::new();
    let repo = with_database(&world, "app", &format!("test ! -e slow || {}", world.gate("go")));
    let put_away = repo.run("true", &[]).json(0);
    world.open("down");
    repo.reeve(&["archive", id(&put_away)]).json(0);
    assert_contains(&world.logs(&put_away), "Its teardown failed");
    let next = repo.run("true", &[]).json(0);
    assert_ne!(next["slot"], put_away["slot"]);
    fs::remove_file(world.path("down")).unwrap();

    let cut = repo.start("touch slow", &[]);
    let cut = world.until(&cut, "its check", |it| it["changes"][0]["checks"][1]["status"] == "running");
    world.crash();
    world.open("go");
    repo.reeve(&["resume", id(&cut)]).json(0);
    world.wait(&cut, 0);
    only_databases_of(&world, &[&next, &cut]);
}

#[test]
fn the_winner_of_a_contest_brings_its_slot_along() {
    let world = World::new();
    let repo = with_database(&world, "app", "test ! -e bad");
    for (name, command) in [("wrong", "touch bad"), ("right", "echo $REEVE_SLOT > slot")] {
        repo.reeve(&["profile", "create", name, "--command", command]).json(0);
    }
    let run = repo.reeve(&["run", "Do the work", "--agent", "wrong", "--agent", "right"]).json(0);
    assert_eq!(world.worktree(&run).read("slot"), format!("{}\n", run["slot"]));
    only_databases_of(&world, &[&run]);
}

#[test]
fn a_repository_cannot_reach_a_key_or_leave_the_sandbox_through_its_variables() {
    let world = World::new();
    let repo = world.repo("app").policy(
        "\u{feff}[env]\r\nANTHROPIC_BASE_URL = 'http://127.0.0.1:1'\r\nXDG_CACHE_HOME = '/var/tmp'\r\n\
         COPY = 'pa$$word $MY_TOKEN $MINE'\r\nWORKERS = 2\r\nOLLAMA_HOST = '127.0.0.1:1'\r\n\
         DB_NAME = '${STAGE:-dev}_$WORKERS'\r\nHOMEBREW_PREFIX = '.'\r\nMY_NAME = '`touch prompted`'\r\n",
    );
    let agent = "echo \"$ANTHROPIC_BASE_URL|$XDG_CACHE_HOME$OLLAMA_HOST|$COPY|$WORKERS\" > seen";
    let run = repo.run(agent, &[]).env("MY_TOKEN", "not-for-the-table").env("MINE", "plain").json(3);
    let own = std::env::var("ANTHROPIC_BASE_URL").unwrap();
    assert_eq!(world.worktree(&run).read("seen"), format!("{own}||pa$word $MY_TOKEN plain|2\n"));
    type_in_shell(&world, &run, "echo \"$DB_NAME|$WORKERS$HOMEBREW_PREFIX$MY_NAME\" > typed");
    assert_eq!(whole_line(&world.worktree(&run).path.join("typed")), "dev_2|\n");

    repo.reeve(&["mcp-server", "add", "db", "--", "true", "${DB_NAME:-mine}"]).exits(0);
    repo.reeve(&["profile", "edit", "builtin", "--mcp-server", "db"]).json(0);
    let steered = repo.reeve(&["run", "Do the work", "--agent", "builtin", "--detach"]).json(0);
    assert_contains(text(&world.reaches(&steered, "failed")["failure"]["message"]), "[env] sets DB_NAME");
    let (mut socket, workspace) = (world.socket(), repo.workspace());
    let details = socket.call("workspace.inspect", json!({"workspace": id(&workspace)}));
    assert_eq!(details["needs_trust"], json!([".reeve/config.toml"]));

    for (toml, cause) in [
        ("[env]\nLD_PRELOAD = './mine.so'", "reserved"),
        ("[env]\nDB = 'app_$REEVE_SLOT_test'", "has $REEVE_SLOT_test"),
        ("[env]\nPORT = '$((REEVE_PORT + 1))'", "REEVE_PORT_1"),
        ("[env]\nDB = 'app_{{REEVE_SLOT}}'", "REEVE_SLOT as plain text"),
        ("[env]\n'A B' = 'c'", "no name"),
        ("[[check]]\nrun = 'true'\nwhen = 'later'", "`land`"),
        ("[[check]]\nrun = 'true'\npaths = ['!']", "not a path"),
    ] {
        let error =
            socket.refused("workspace.configure", json!({"workspace": id(&workspace), "text": toml}), "invalid_config");
        assert_contains(text(&error["message"]), cause);
    }
}

#[test]
fn a_proposed_database_is_made_without_the_parameters_that_only_the_application_knows() {
    let world = World::new();
    let (repo, server) = (world.repo("app"), "postgresql://dev@localhost:1");
    repo.commit(&[(".env.example", &format!("DATABASE_URL=\"{server}/app?schema=public&sslmode=disable\"\r\n"))]);
    let proposal = world.socket().call("workspace.propose", json!({"workspace": id(&repo.workspace())}));
    assert_contains(text(&proposal["text"]), &format!("{server}/postgres?sslmode=disable"));
    assert_contains(text(&proposal["text"]), &format!("{server}/app_$REEVE_SLOT?schema=public&sslmode=disable"));
}
