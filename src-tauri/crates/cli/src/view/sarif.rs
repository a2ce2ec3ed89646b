//! A verdict as SARIF 2.1.0, for code scanning in CI.

use std::collections::BTreeSet;

use reeve_contracts::{Decision, Finding, Risk, Side, Verdict};
use serde_json::{Value, json};

/// As a relative URI.
fn uri(path: &str) -> String {
    let escape = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).into()
        } else {
            format!("%{byte:02X}")
        }
    };
    path.bytes().map(escape).collect()
}

fn result(finding: &Finding) -> Value {
    let level = if finding.rejects || finding.risk >= Some(Risk::L3) { "error" } else { "warning" };
    // Brackets would make a link of it.
    let text = finding.message.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    let mut region = json!({"startLine": finding.line.unwrap_or(1).max(1)});
    // A region is of the new file, which no longer has what was removed.
    let code = finding.evidence.iter().filter(|_| finding.side != Some(Side::Old));
    code.for_each(|code| region["snippet"] = json!({"text": code}));
    // Code scanning wants a place for every result, so what is about the whole change goes to the policy.
    let file = json!({"uri": uri(finding.path.as_deref().unwrap_or(".reeve/config.toml"))});
    let place = json!({"physicalLocation": {"artifactLocation": file, "region": region}});
    json!({"ruleId": finding.rule, "level": level, "message": {"text": text}, "locations": [place]})
}

pub fn log(verdict: &Verdict) -> Value {
    // An objection that is about the whole change has no finding of its own.
    let whole = verdict.reasons.iter().filter_map(|reason| {
        let rule = reason.key.split(':').next()?;
        let (message, rejects) = (format!("{}. {}", reason.title, reason.detail), reason.decision == Decision::Reject);
        verdict.findings.iter().all(|finding| finding.rule != rule).then(|| Finding {
            rule: rule.into(),
            message,
            rejects,
            ..Finding::default()
        })
    });
    let findings: Vec<_> = verdict.findings.iter().cloned().chain(whole).collect();
    let rules: BTreeSet<_> = findings.iter().map(|finding| &finding.rule).collect();
    let rules: Vec<_> = rules.into_iter().map(|id| json!({"id": id})).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "Reeve", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": findings.iter().map(result).collect::<Vec<_>>(),
            "properties": {"decision": verdict.decision, "risk": verdict.risk, "tree": verdict.tree},
        }],
    })
}
