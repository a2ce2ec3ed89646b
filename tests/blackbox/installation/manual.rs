use std::fs;

use super::in_project;
use crate::harness::*;

#[test]
fn the_reference_the_man_pages_and_the_completions_come_from_the_command_line() {
    let world = World::new();
    let reference = world.reeve(&["manual", "markdown"]).exits(0).stdout();
    assert_contains(&reference, "### reeve gateway start");
    let checked_in = fs::read_to_string(in_project("docs/commands.md")).unwrap();
    assert!(checked_in == reference, "docs/commands.md has drifted: reeve manual markdown > docs/commands.md");

    world.reeve(&["manual", "man", "pages"]).exits(0);
    assert_contains(&fs::read_to_string(world.path("pages/reeve.1")).unwrap(), ".TH reeve 1");
    assert_contains(&fs::read_to_string(world.path("pages/reeve-run.1")).unwrap(), r"\-\-max\-usd");

    let script = world.write("reeve.bash", world.reeve(&["completions", "bash"]).exits(0).bytes);
    let complete = "source $0; COMP_WORDS=(reeve run --max-u); COMP_CWORD=2; _reeve reeve --max-u run; echo $COMPREPLY";
    let mut bash = world.command("bash");
    bash.args(["-c", complete, &script]);
    assert_eq!(Run::new(bash).exits(0).stdout(), "--max-usd\n");
    assert!(!world.data.exists(), "a package's build must leave no data folder");
}

#[test]
fn a_command_can_act_in_another_folder() {
    let world = World::new();
    let repo = world.repo("app");
    assert_eq!(world.reeve(&["-C", "app", "workspace", "add"]).json(0)["path"], json!(repo.path));
    world.reeve(&["list", "-C", "missing"]).refused("not_found");
}
