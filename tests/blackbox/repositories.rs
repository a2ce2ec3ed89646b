//! Any repository that git accepts, and several at once.

use crate::harness::*;

/// Lands a new file, under a check that must see it.
#[track_caller]
fn lands(repo: &Repo, options: &[&str]) -> Value {
    let run = repo
        .run("echo two > '报告 1.txt'", &[&["--check", "test -s '报告 1.txt'", "--land"], options].concat())
        .json(0);
    assert_eq!(repo.git(&["show", &format!("{}:报告 1.txt", text(&run["target"]))]), "two");
    run
}

#[test]
fn odd_paths_and_every_storage_format_work() {
    let world = World::new();
    let shapes: [(&str, &[&str]); 3] = [
        ("my répo 仓库 'q' $x", &[]),
        ("sha256", &["--object-format=sha256"]),
        ("reftable", &["--ref-format=reftable"]),
    ];
    for (name, options) in shapes {
        if name == "reftable" && !git_has_reftable(&world) {
            eprintln!("SKIPPED: this git has no reftable");
            continue;
        }
        let repo = world.repo_with(name, options);
        let run = lands(&repo, &[]);
        assert_eq!((repo.read("报告 1.txt"), repo.git(&["status", "--short"])), ("two\n".into(), String::new()));
        assert_eq!(column(&repo.reeve(&["diff", id(&run), "--stat"]).json(0)["files"], "path"), ["报告 1.txt"]);
    }
}

fn git_has_reftable(world: &World) -> bool {
    let help = world.command("git").args(["init", "-h"]).output().unwrap();
    String::from_utf8_lossy(&help.stdout).contains("ref-format")
}

#[test]
fn a_bare_repository_works() {
    let world = World::new();
    world.repo("app").git(&["clone", "--quiet", "--bare", ".", "../bare.git"]);
    lands(&world.folder("bare.git"), &[]);
}

#[test]
fn a_linked_worktree_is_the_same_workspace_and_lands_on_its_own_branch() {
    let world = World::new();
    let repo = world.repo("app");
    let before = repo.head();
    repo.git(&["worktree", "add", "--quiet", "-b", "feature/x", "../linked"]);
    let linked = world.folder("linked");
    let run = lands(&world.folder("linked/deep/inside"), &[]);
    assert_eq!((text(&run["target"]), &run["workspace"]), ("feature/x", &repo.workspace()["id"]));
    assert_eq!((linked.read("报告 1.txt"), linked.git(&["status", "--short"])), ("two\n".into(), String::new()));
    assert_eq!(repo.head(), before);
}

#[test]
fn a_detached_head_is_the_base_and_needs_a_target() {
    let world = World::new();
    let repo = world.repo("app");
    let old = repo.head();
    repo.commit(&[("newer.txt", "x\n")]);
    repo.git(&["switch", "--quiet", "--detach", &old]);
    assert_contains(text(&repo.run("true", &[]).refused("unknown_base")["hint"]), "--target");
    assert_eq!(lands(&repo, &["--target", "main"])["changes"][0]["base"], old);
    assert_eq!((repo.head(), repo.git(&["show", "main:newer.txt"])), (old, "x".into()));
}

#[test]
fn another_branch_can_be_the_base_even_with_a_tag_of_its_name() {
    let world = World::new();
    let repo = world.repo("app");
    repo.git(&["tag", "release"]);
    let before = repo.commit(&[("newer.txt", "x\n")]);
    repo.git(&["branch", "release"]);
    let run = repo.run("cp newer.txt copy.txt", &["--base", "release", "--check", "true", "--land"]).json(0);
    assert_eq!((text(&run["target"]), repo.git(&["show", "refs/heads/release:copy.txt"])), ("release", "x".into()));
    assert_eq!(repo.head(), before);
}

#[test]
fn a_users_branch_named_reeve_is_not_in_the_way() {
    let world = World::new();
    let repo = world.repo("app");
    repo.git(&["branch", "reeve"]);
    let before = repo.head();
    lands(&repo, &[]);
    assert_eq!(repo.git(&["rev-parse", "refs/heads/reeve"]), before);
}

#[test]
fn files_that_a_sparse_checkout_hides_stay_in_the_commit() {
    let world = World::new();
    let repo = world.repo("app");
    repo.commit(&[("shown/x", "x\n"), ("hidden/y", "y\n")]);
    repo.git(&["sparse-checkout", "set", "shown"]);
    lands(&repo, &[]);
    assert_eq!(repo.git(&["diff", "--shortstat", "main^", "main"]).trim(), "1 file changed, 1 insertion(+)");
}

#[test]
fn filters_and_line_endings_apply_as_they_do_for_the_user() {
    let world = World::new();
    let repo = world.repo("app");
    repo.git(&["config", "filter.rot.clean", "tr a-mn-z n-za-m"]);
    repo.git(&["config", "filter.rot.smudge", "tr a-mn-z n-za-m"]);
    repo.commit(&[
        (".gitattributes", "*.s filter=rot\n*.bat text eol=crlf\n"),
        ("kept.s", "same\n"),
        ("edited.s", "abc\n"),
    ]);
    repo.run(r"echo def >> edited.s; printf 'x\r\n' > new.bat", &["--check", "grep -q def edited.s", "--land"]).json(0);
    assert_eq!(repo.git(&["show", "--name-only", "--format="]), "edited.s\nnew.bat");
    assert_eq!((repo.git(&["show", "main:edited.s"]), repo.read("edited.s")), ("nop\nqrs".into(), "abc\ndef\n".into()));
    assert_eq!(repo.git(&["cat-file", "-s", "main:new.bat"]), "2");
}

#[test]
fn each_repository_lists_its_own_runs() {
    let world = World::new();
    let (one, two, new) = (world.repo("one"), world.repo("two"), world.repo("new"));
    let [first, second] = [&one, &two].map(|repo| repo.start(&world.gate("go"), &[]));
    assert_eq!(column(&one.reeve(&["list"]).json(0), "id"), [id(&first)]);
    assert_eq!(column(&two.reeve(&["list"]).json(0), "id"), [id(&second)]);
    assert_eq!(column(&one.reeve(&["list", "--all"]).json(0), "id"), [id(&second), id(&first)]);
    assert_eq!(column(&world.reeve(&["list"]).json(0), "id"), [id(&second), id(&first)]);
    assert_eq!(new.reeve(&["list"]).json(0), json!([]));
    assert_eq!(items(&world.reeve(&["workspace", "list"]).json(0)).len(), 2);

    world.reeve(&["workspace", "remove", "one"]).refused("wrong_state");
    world.open("go");
    world.wait(&first, 0);
    world.reeve(&["workspace", "remove", "one"]).json(0);
    assert_eq!(column(&world.reeve(&["workspace", "list"]).json(0), "name"), ["two"]);
    one.workspace();
    assert_eq!(column(&one.reeve(&["list"]).json(0), "id"), [id(&first)]);
}

#[test]
fn a_partial_clone_with_autocrlf_shows_only_what_was_edited() {
    let world = World::new();
    let origin = world.repo("origin");
    origin.commit(&[("a.txt", "one\ntwo\n")]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", origin.path.display());
    origin.git(&["clone", "--quiet", "--filter=blob:none", "--config=core.autocrlf=true", &url, "../app"]);
    let repo = world.folder("app");
    let run = repo.run(r"touch README.md; printf 'three\r\n' >> a.txt", &["--check", "true", "--land"]).json(0);
    assert_eq!(run["changes"][0]["stat"], json!({"files": 1, "added": 1, "removed": 0}));
    assert_eq!(repo.git(&["show", "main:a.txt"]), "one\ntwo\nthree");
    assert_eq!(
        (repo.read("a.txt"), repo.git(&["status", "--short"])),
        ("one\r\ntwo\r\nthree\r\n".into(), String::new())
    );
}

#[test]
fn any_objective_gives_a_branch_of_its_own() {
    let world = World::new();
    let repo = world.repo("app");
    let titles = ["../..@{x}.lock ~^:?*[\\", "界🙂", "界🙂", &"long ".repeat(100)];
    let runs: Value = titles.iter().map(|title| repo.reeve(&["run", title, "--command", "true"]).json(0)).collect();
    let mut branches = column(&runs, "branch");
    branches.sort();
    assert_eq!(repo.git(&["branch", "--format=%(refname:short)", "--list", "reeve/*"]), branches.join("\n"));
}
