//! A team's day, with nothing stood in for but GitHub: five runs at once, each from an issue to a merged pull request.

use std::path::Path;

use super::postgres::{Postgres, SERVER};
use super::statuses;
use crate::harness::*;

/// It fails in a database that anything else has used.
const SHOP_TEST: &str = r#"const { execFileSync } = require("node:child_process");
for (const file of require("node:fs").readdirSync("src")) require(`./src/${file}`);
const sql = "INSERT INTO orders VALUES ('test'); SELECT count(*) FROM orders";
require("node:assert").equal(execFileSync("psql", ["-XAtqc", sql, process.env.DATABASE_URL]), "1\n");
"#;
const LEDGER: &str = "pub const CENTS: u32 = 100;\n\n#[test]\nfn has_cents() {\n    assert!(CENTS > 0);\n}\n";
const CI: &str = "! grep -rn UNFINISHED packages/shop";

fn monorepo(world: &World) -> Repo<'_> {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("monorepo/node_modules");
    assert!(tools.exists(), "install husky and the others first: scripts/setup test");
    let repo = world.repo("app");
    // A lock file can link to nothing outside its repository, so a package of its own brings the pinned programs in.
    let mut bin = json!({});
    let programs = [
        ("husky", "husky/bin.js"),
        ("lint-staged", "lint-staged/bin/lint-staged.js"),
        ("commitlint", "@commitlint/cli/cli.js"),
    ];
    for (name, file) in programs {
        repo.script(&format!("packages/hooks/{name}"), &format!("exec node '{}' \"$@\"", tools.join(file).display()));
        bin[name] = name.into();
    }
    repo.write("packages/hooks/package.json", json!({"name": "hooks", "version": "1.0.0", "bin": bin}).to_string());
    let package = json!({
        "name": "app", "private": true, "workspaces": ["packages/*"],
        "scripts": {"prepare": "husky", "db:migrate": "psql -Xqc 'CREATE TABLE orders (who text)' $DATABASE_URL"},
        "lint-staged": {"*.js": "sed -i 's/ *$//'"},
        "commitlint": {"extends": [tools.join("@commitlint/config-conventional/lib/index.js")]},
    });
    for (name, content) in [
        ("package.json", &*package.to_string()),
        ("packages/shop/package.json", r#"{"name": "shop", "version": "1.0.0", "scripts": {"test": "node test.js"}}"#),
        ("packages/shop/test.js", SHOP_TEST),
        ("packages/shop/src/cart.js", "exports.round = require('money').round;\n"),
        ("packages/money/package.json", r#"{"name": "money", "version": "1.0.0"}"#),
        ("packages/money/index.js", "exports.round = Math.round;\n"),
        ("Cargo.toml", "[workspace]\nmembers = ['crates/*']\nresolver = '2'\n"),
        ("Cargo.lock", "version = 4\n\n[[package]]\nname = \"ledger\"\nversion = \"1.0.0\"\n"),
        ("crates/ledger/Cargo.toml", "[package]\nname = 'ledger'\nversion = '1.0.0'\n[lib]\ndoctest = false\n"),
        ("crates/ledger/src/lib.rs", LEDGER),
        (".husky/pre-commit", "lint-staged\n"),
        (".husky/commit-msg", "commitlint --edit \"$1\"\n"),
        (".env.example", &format!("DATABASE_URL={SERVER}/app\n")),
        (".gitignore", "node_modules\ntarget\n"),
    ] {
        repo.write(name, content);
    }
    let mut install = world.command("npm");
    install.args(["install", "--no-audit"]).current_dir(&repo.path);
    Run::new(install).exits(0);
    repo.git(&["add", "."]);
    repo.commit(&[]);
    repo
}

fn pull(run: &Value) -> u64 {
    run["upstream"]["pull"]["number"].as_u64().unwrap_or_else(|| panic!("no pull request: {run}"))
}

#[test]
fn five_runs_at_once_go_from_their_issues_to_merged_pull_requests() {
    let mut world = World::new();
    let (hub, postgres) = (GitHub::start(&mut world), Postgres::start(&mut world));
    let repo = monorepo(&world);
    hub.publish(&repo);
    let (mut socket, workspace, before) = (world.socket(), repo.workspace(), repo.head());
    let proposal = socket.call("workspace.propose", json!({"workspace": id(&workspace)}));
    // The test says when GitHub is looked at.
    let settings = format!("{}\n[pull_request]\npoll = '1h'\n", text(&proposal["text"]));
    socket.call("workspace.configure", json!({"workspace": id(&workspace), "text": settings}));

    let order = "psql -Xqc \"INSERT INTO orders VALUES ('agent $REEVE_SLOT')\" $DATABASE_URL";
    let start = |title: &str, edit: &str, options: &[&str]| {
        let issue = hub.issue(title, "As we agreed.").to_string();
        let agent = format!("{order} && echo ordered && {} && {edit}", world.gate("go"));
        repo.reeve(&[&["run", "--issue", &issue, "--command", &agent, "--detach"], options].concat()).json(0)
    };
    let price = start("Add prices", "echo 'exports.price = 5;  ' > packages/shop/src/price.js", &[]);
    // It mends what it is shown in the log of the CI.
    let tax = "if grep -q 'tax.js:1:// UNFINISHED'; then echo 'exports.tax = 2;'; else echo // UNFINISHED; fi > packages/shop/src/tax.js";
    let tax = start("feat: add tax", tax, &[]);
    let cents = start("fix: count in mills", "sed -i s/100/1000/ crates/ledger/src/lib.rs", &[]);
    let prose = start("docs: explain the shop", "echo It sells. >> README.md", &[]);
    let total = "echo 'exports.total = require(\"./price.js\").price;' > packages/shop/src/total.js";
    let total = start("feat: add totals", total, &["--on", id(&price)]);

    // Each has a database of its own, while the stacked one waits for a change to stand on.
    for run in [&price, &tax, &cents, &prose] {
        let slot = &world.reaches(run, "running")["slot"];
        world.until_logged(run, "ordered");
        assert_eq!(postgres.query(&format!("app_{slot}"), "SELECT who FROM orders"), format!("agent {slot}"));
    }
    world.open("go");
    let land = |run: &Value| {
        world.wait(run, 0);
        let proposed = repo.reeve(&["land", id(run)]).json(0);
        assert_eq!(proposed["status"], "proposed");
        proposed
    };
    let [price, tax, cents, prose] = [price, tax, cents, prose].map(|run| land(&run));
    let suites = |run: &Value| statuses(run).into_iter().filter(|it| it.contains("test ")).collect::<Vec<_>>();
    assert_eq!(suites(&price), ["cargo-test skipped", "test passed"]);
    assert_eq!(suites(&cents), ["cargo-test passed", "test skipped"]);
    assert_eq!(suites(&prose), ["cargo-test skipped", "test skipped"]);
    let head = |run: &Value| run["upstream"]["head"].clone();
    let rests_on =
        |it: &Value| it["stack"]["commit"] == head(&price) && it["status"] == "review" && it["chore"].is_null();
    let total = land(&world.until(&total, "its restack", rests_on));
    assert_eq!(hub.get(&format!("~/pulls/{}", pull(&total)))["base"]["ref"], price["branch"]);

    let pushed_again = |run: &Value| {
        world.until(run, "another push", |it| {
            it["status"] == "proposed" && head(it) != head(run) && it["chore"].is_null()
        })
    };
    world.until_warm();
    assert!(!hub.ci(pull(&tax), CI));
    let look = |run: &Value| world.socket().call("pull.refresh", json!({"operation": id(run)}));
    assert_eq!(look(&tax)["upstream"]["pull"]["checks"][0]["status"], "failed");
    repo.reeve(&["pr", "send", id(&tax), "--detach"]).json(0);
    assert_eq!(statuses(&pushed_again(&tax))[0], "npm ci skipped");

    let (mate, branch) = (hub.teammate(&world, "mate"), text(&cents["branch"]));
    mate.git(&["checkout", "--quiet", branch]);
    let theirs = mate.commit(&[("crates/ledger/NOTES.md", "A mill is a tenth of a cent.\n")]);
    mate.git(&["push", "--quiet"]);
    repo.reeve(&["sync", id(&cents)]).json(0);
    assert!(world.worktree(&pushed_again(&cents)).has("crates/ledger/NOTES.md"));
    let remote = hub.remote(&world);
    remote.git(&["merge-base", "--is-ancestor", &theirs, branch]);

    let merge = |run: &Value| {
        assert!(hub.ci(pull(run), CI));
        let commit = hub.squash(pull(run));
        assert_eq!(look(run)["status"], "landed");
        commit
    };
    let mut commits = Vec::from([&tax, &cents, &prose, &price].map(merge));
    pushed_again(&total);
    assert_eq!(hub.get(&format!("~/pulls/{}", pull(&total)))["base"]["ref"], "main");
    commits.push(merge(&total));
    for (run, commit) in [&tax, &cents, &prose, &price, &total].into_iter().zip(commits) {
        let done = world.until(run, "its archive", |it| it["status"] == "landed" && !it["archived"].is_null());
        assert_eq!(done["changes"][0]["landed"], commit);
    }

    // commitlint has had its say in the message, and lint-staged in the file.
    mate.git(&["checkout", "--quiet", "main"]);
    mate.git(&["pull", "--quiet"]);
    assert_contains(&remote.git(&["log", "--format=%s"]), "feat: add prices");
    for (file, content) in [
        ("packages/shop/src/price.js", "exports.price = 5;\n"),
        ("packages/shop/src/tax.js", "exports.tax = 2;\n"),
        ("packages/shop/src/total.js", "exports.total = require(\"./price.js\").price;\n"),
        ("crates/ledger/src/lib.rs", &LEDGER.replace("100", "1000")),
        ("crates/ledger/NOTES.md", "A mill is a tenth of a cent.\n"),
        ("README.md", "# Sample\nIt sells.\n"),
    ] {
        assert_eq!(mate.read(file), content);
    }
    assert_eq!((hub.get("~/issues"), items(&hub.get("~/pulls?state=all")).len()), (json!([]), 5));
    assert_eq!((repo.head(), repo.git(&["status", "--porcelain"])), (before, String::new()));
    let databases = || postgres.query("postgres", "SELECT datname FROM pg_database WHERE datname LIKE 'app%'");
    eventually("every database to be dropped", || databases().is_empty().then_some(()));
}
