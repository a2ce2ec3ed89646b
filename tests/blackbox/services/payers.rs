//! A person hears before the run when a key would have another account pay.

use crate::harness::*;

#[test]
fn an_inherited_key_and_one_in_a_copied_file_are_named_and_never_shown() {
    let world = World::new();
    let repo = world.repo("app").policy("copy = ['.env', 'web/.env.local', 'api/.env']");
    repo.write("api/.env", "# OPENAI_API_KEY=old\nGEMINI_API_KEY=\nANTHROPIC_API_KEY='dummy' # the same\nPORT=1");
    repo.write(".env", "\u{feff}export ANTHROPIC_API_KEY=\"of-the-product\"\r\n");
    let wide = "\u{feff}OPENAI_API_KEY = of-the-product".encode_utf16().flat_map(u16::to_le_bytes);
    repo.write("web/.env.local", wide.collect::<Vec<_>>());
    let login = json!({"claudeAiOauth": {"accessToken": "mine", "subscriptionType": "max"}});
    world.folder("home").write(".claude/.credentials.json", login.to_string());

    let asked = json!({"workspace": id(&repo.workspace()), "profile": "claude"});
    let all = world.socket().call("operation.warnings", asked).to_string();
    assert_contains(&all, "ANTHROPIC_API_KEY is set in the environment");
    assert_contains(&all, ".env is copied into the worktree, and sets ANTHROPIC_API_KEY");
    assert_contains(&all, "web/.env.local is copied into the worktree, and sets OPENAI_API_KEY");
    assert!(!all.contains("of-the-product") && !all.contains("api/.env"), "{all}");
    assert_contains(&repo.run("true", &[]).exits(0).stderr, ".env is copied into the worktree");
}
