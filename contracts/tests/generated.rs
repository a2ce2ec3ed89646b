use std::path::Path;

use reeve_contracts::export;

#[test]
fn the_checked_in_typescript_and_schema_match_the_rust() {
    for (name, current) in [("contracts.ts", export::typescript()), ("schema.json", export::json_schema())] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("generated").join(name);
        if std::env::var_os("REEVE_WRITE_CONTRACTS").is_some() {
            std::fs::write(&path, &current).unwrap();
        }
        let checked_in = std::fs::read_to_string(&path).unwrap();
        assert!(checked_in == current, "{name} has drifted from the Rust contracts: run scripts/contracts");
    }
}
