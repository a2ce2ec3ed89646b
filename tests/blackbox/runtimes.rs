//! Manifests, which add agents, and the conformance suite that tests them.

use crate::agents::{installed, last_request, scripted, write};
use crate::harness::*;

fn listed(world: &World, name: &str) -> Option<Value> {
    items(&world.reeve(&["runtime", "list"]).json(0)["runtimes"]).iter().find(|it| it["name"] == name).cloned()
}

/// Listing would otherwise start the real ones.
fn world_without_agents() -> World {
    let mut world = World::new();
    world.programs = world.programs.split_once(':').unwrap().1.into();
    world
}

fn with_status<'a>(results: &'a Value, status: &str) -> Vec<&'a str> {
    items(&results["checks"]).iter().filter(|it| it["status"] == status).map(|it| text(&it["name"])).collect()
}

#[test]
fn an_added_agent_has_a_profile_until_it_is_removed() {
    let world = world_without_agents();
    let file = world.write("mine.toml", format!("\u{feff}{}", WREN.replace('\n', "\r\n").replace("\"acp\"", "'ACP'")));
    let added = world.reeve(&["runtime", "add", &file]).json(0);
    assert_eq!(["driver", "readiness", "version"].map(|field| text(&added[field])), ["acp", "ready", "0.3.1"]);
    assert_eq!(listed(&world, "wren").unwrap()["capabilities"]["steer"], true);
    assert_contains(text(&listed(&world, "gemini").unwrap()["fix"]), "npm install -g @google/gemini-cli");
    assert_eq!(world.reeve(&["profile", "show", "wren"]).json(0)["role"], "Wren");

    let changed = world.write("changed.toml", WREN.replace("steer = true", ""));
    world.reeve(&["runtime", "add", &changed]).refused("already_exists");
    assert_eq!(world.reeve(&["runtime", "add", &changed, "--force"]).json(0)["capabilities"]["steer"], false);

    world.reeve(&["profile", "remove", "wren"]).refused("wrong_state");
    world.reeve(&["runtime", "remove", "gemini"]).refused("wrong_state");
    world.reeve(&["profile", "create", "second", "--runtime", "wren"]).json(0);
    assert_contains(text(&world.reeve(&["runtime", "remove", "wren"]).refused("wrong_state")["message"]), "second");
    world.reeve(&["profile", "remove", "second"]).json(0);
    world.reeve(&["runtime", "remove", "wren"]).json(0);
    assert_eq!(listed(&world, "wren"), None);
    world.reeve(&["profile", "show", "wren"]).refused("unknown_profile");
}

#[test]
fn a_bad_manifest_is_named_with_its_line_and_cause() {
    let world = world_without_agents();
    let cases = [
        ("name = \"wren\"", "name = \"claude\"", "built-in"),
        ("name = \"wren\"", "name = \"../x\"", "small letters"),
        ("driver = \"acp\"", "driver = \"apc\"", "unknown variant"),
        ("program = \"wren\"", "program = \"wren --acp\"", "go in `args`"),
        ("args = [\"--acp\"]", "args = [\"{modle}\"]", "no placeholder"),
        ("steer = true", "stear = true", "unknown field"),
        ("keys = [\"WREN_KEY\"]", "keys = [\"A B\"]", "cannot name a variable"),
        ("settings = [\".wren\"]", "settings = [\"../x\"]", "no path inside"),
        ("path = \"~/.wren\"", "path = \"/etc\"", "does not start with ~/"),
    ];
    for (good, bad, cause) in cases {
        let line = WREN.lines().position(|line| line == good).unwrap() + 1;
        let file = world.write("bad.toml", WREN.replace(good, bad));
        let error = world.reeve(&["runtime", "add", &file]).refused("invalid_config");
        [&format!("bad.toml, line {line}: "), cause]
            .iter()
            .for_each(|part| assert_contains(text(&error["message"]), part));
    }

    // The user's version of one that ships is not quietly passed over, and stops nothing else.
    world.manifest("gemini.toml", "name = 'gemini'\ndriver = acp\n");
    let repo = world.repo("app");
    let error = repo.reeve(&["run", "Go", "--agent", "gemini"]).refused("invalid_config");
    assert_contains(text(&error["message"]), "gemini.toml, line 2: ");
    assert_eq!(world.reeve(&["runtime", "list"]).json(0)["problems"], json!([error]));
    assert_contains(&world.reeve(&["doctor"]).exits(0).stdout(), "gemini.toml, line 2: ");
    repo.run("true", &[]).json(0);
    world.reeve(&["runtime", "remove", "gemini"]).json(0);
    repo.reeve(&["run", "Go", "--agent", "gemini"]).refused("runtime_not_installed");
}

#[test]
fn a_file_in_the_data_folder_adds_a_command_or_a_terminal_agent() {
    let world = World::new();
    let repo = world.repo("app").check("true");
    repo.workspace();
    for driver in ["command", "terminal"] {
        let manifest = format!(
            r#"name = "my-{driver}"
            driver = "{driver}"
            program = "sh"
            version_args = []
            args = ["-c", 'printf "%s\n" "$@" "${{SETTINGS}}" "$(cat ~/.mine/a.json)" > {driver}.txt', "sh", "{{objective}}"]
            env.SETTINGS = {{ ours = "{{model}}" }}
            when.model.args = ["--model={{model}}"]
            when.ask.args = ["--ask"]
            folder = [{{ path = "~/.mine", files."a.json" = {{ list = [2] }} }}]"#
        );
        let name = format!("my-{driver}");
        world.manifest(&format!("{name}.toml"), manifest);
        world.folder("home/.mine").write("a.json", r#"{"list": [1]}"#);
        repo.reeve(&["profile", "edit", &name, "--model", "a\"b"]).json(0);
        repo.reeve(&["run", "$(id) {model}", "--agent", &name, "--land"]).env("SETTINGS", r#"{"own": 1}"#).json(0);
        let expected = ["$(id) {model}", "--model=a\"b", r#"{"own":1,"ours":"a\"b"}"#, r#"{"list":[2,1]}"#];
        assert_eq!(repo.read(&format!("{driver}.txt")).lines().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_manifest_adds_a_program_that_speaks_as_claude_code_or_codex_does() {
    if !installed() {
        return;
    }
    let world = World::new();
    let repo = world.repo("app").check("true");
    for driver in ["claude", "codex"] {
        world
            .folder("home")
            .script(driver, &format!("[ \"$1\" != --mine ] || {{ shift; export MINE=$OURS; }}; exec {driver} \"$@\""));
        let manifest =
            format!("name = 'fork'\ndriver = '{driver}'\nprogram = '~/{driver}'\nargs = ['--mine']\nenv.OURS = 'yes'");
        world.manifest("fork.toml", manifest);
        let steps = json!([{"shell": "echo mine=$MINE"}, write(driver, "x\n")]);
        let run = repo.reeve(&["run", &scripted("Go", steps), "--agent", "fork", "--land"]).json(0);
        assert!(repo.has(driver));
        assert_contains(&last_request(&run), "mine=yes");
    }
}

#[test]
fn an_out_of_tree_agent_passes_conformance() {
    let world = World::new();
    let results = world.reeve(&["runtime", "check", &world.write("wren.toml", WREN)]).json(0);
    assert_eq!((with_status(&results, "passed").len(), &results["passed"]), (11, &json!(true)), "{results}");
    assert_eq!(world.processes(), [""; 0]);
    world.reeve(&["profile", "show", "wren"]).refused("unknown_profile");
}

#[test]
fn conformance_names_each_broken_promise_and_skips_what_is_not_claimed() {
    let world = World::new();
    let check =
        |manifest: String, code| world.reeve(&["runtime", "check", &world.write("wren.toml", manifest)]).json(code);
    let flawed = |flaws: &str| WREN.replace(r#""--acp""#, flaws);

    let results = check(flawed(r#""deaf", "forgetful", "mute", "pushy", "uncounted""#).replace("steer = true", ""), 1);
    assert_eq!(
        with_status(&results, "failed"),
        ["handoff", "usage", "resume", "permission_deny", "interrupt"],
        "{results}"
    );
    assert_eq!(with_status(&results, "skipped"), ["steer"]);
    assert!(items(&results["checks"]).iter().all(|it| (it["status"] == "failed") == it["hint"].is_string()));

    let results = check(flawed(r#""future""#), 1);
    assert_eq!((with_status(&results, "failed"), with_status(&results, "skipped").len()), (vec!["handshake"], 9));
    assert_contains(text(&results["checks"][1]["message"]), "version 9");
    assert_eq!(with_status(&check(WREN.replace("program = \"wren\"", "program = \"gone\""), 1), "failed"), ["starts"]);
}
