//! Signed statements of what was checked and landed.

use crate::harness::*;

/// DSSE as its specification has it, sharing no code with the product.
const VERIFY: &str = r#"
const [{ payloadType, payload, signatures }, key] = [JSON.parse(fs.readFileSync(0)), fs.readFileSync(process.argv[1])];
const body = Buffer.from(payload, "base64");
const signed = Buffer.concat([Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${body.length} `), body]);
console.log(require("crypto").verify(null, signed, key, Buffer.from(signatures[0].sig, "base64")));
"#;

/// The envelope of a run that landed by an override, and its signer's key.
fn overridden(repo: &Repo) -> (Value, String) {
    let run = repo.run("touch bad", &[]).json(1);
    repo.reeve(&["approve", id(&run), "--override", "The check is wrong — 界", "--land"]).json(0);
    let report = repo.reeve(&["receipt", "show", id(&run)]).exits(0).stdout();
    ["Do the work", "The check is wrong — 界"].iter().for_each(|part| assert_contains(&report, part));
    (repo.reeve(&["receipt", "show", id(&run)]).json(0), repo.reeve(&["receipt", "key"]).exits(0).stdout())
}

#[test]
fn a_receipt_binds_what_landed_and_another_program_can_verify_it() {
    let world = World::new();
    let repo = world.repo("app").check("test ! -e bad");
    let (envelope, key) = overridden(&repo);
    let mut node = world.command("node");
    node.args(["--eval", VERIFY, &world.write("key.pem", key)]);
    assert_eq!(Run::new(node).stdin(envelope.to_string()).exits(0).stdout(), "true\n");

    assert_eq!(envelope["payloadType"], "application/vnd.in-toto+json");
    let statement: Value = serde_json::from_slice(&unbase64(&envelope["payload"])).unwrap();
    assert_eq!(statement["_type"], "https://in-toto.io/Statement/v1");
    let digest = json!({"gitTree": repo.git(&["rev-parse", "main^{tree}"]), "gitCommit": repo.head()});
    assert_eq!(statement["subject"][0]["digest"], digest);
    let attested = &statement["predicate"];
    assert_eq!([&attested["objective"], &attested["verdict"]["checks"][0]["status"]], ["Do the work", "failed"]);
    assert_eq!(attested["consent"]["override_reason"], "The check is wrong — 界");
    assert!(world.journal().iter().any(|entry| entry["seq"] == attested["journal"]["seq"]));
}

#[test]
fn verifying_needs_no_supervisor_and_tells_altered_from_unknown() {
    let (world, stranger) = (World::new(), World::new());
    let (envelope, key) = overridden(&world.repo("app").check("test ! -e bad"));
    world.reeve(&["stop"]).json(0);
    let status = |world: &World, receipt: String, options: &[&str], code| {
        world.reeve(&[&["receipt", "verify", "-"], options].concat()).stdin(receipt).json(code)["status"].take()
    };
    assert_eq!(status(&world, envelope.to_string(), &[], 0), "verified");
    assert_eq!(status(&stranger, envelope.to_string(), &[], 3), "unknown_signer");
    let pasted = stranger.write("key.pem", key.replace('\n', " \r\n"));
    assert_eq!(status(&stranger, envelope.to_string(), &["--key", &pasted], 0), "verified");

    let mut altered = envelope.clone();
    let statement = String::from_utf8(unbase64(&envelope["payload"])).unwrap();
    altered["payload"] = base64(statement.replace("\"reject\"", "\"commit\"")).into();
    for receipt in [altered.to_string(), "{\"payload\":".into()] {
        assert_eq!(status(&world, receipt.clone(), &[], 1), "invalid");
        assert_eq!(status(&stranger, receipt, &[], 1), "invalid");
    }
    assert!(world.all_processes().is_empty() && stranger.all_processes().is_empty());
}
