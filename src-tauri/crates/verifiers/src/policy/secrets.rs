//! Credentials in a known format.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use globset::GlobSet;
use regex::Regex;

use crate::report::Rule;
use crate::{FileChange, Report, paths, pattern};

const PRIVATE_KEY: &str = "a private key";
const FORMATS: &[(&str, &str)] = &[
    ("an AWS access key", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("an AWS secret key", r#"(?i:aws_?secret_?(?:access_?)?key)["' :=]+[A-Za-z0-9/+]{40}"#),
    ("a GitHub token", r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{30,})"),
    ("a GitLab token", r"\bglpat-[A-Za-z0-9_-]{20,}"),
    ("a Slack token", r"\bxox[abprs]-[0-9]{6,}-[A-Za-z0-9-]{10,}|hooks\.slack\.com/services/[A-Za-z0-9/]{40,}"),
    ("a Stripe key", r"\b[sr]k_live_[A-Za-z0-9]{20,}"),
    ("an Anthropic or OpenAI key", r"\bsk-(?:(?:ant|proj|svcacct)-[A-Za-z0-9_-]{30,}|[A-Za-z0-9]{48}\b)"),
    ("a Google API key", r"\bAIza[A-Za-z0-9_-]{35}"),
    ("an npm token", r"\bnpm_[A-Za-z0-9]{36}\b"),
    ("a PyPI token", r"\bpypi-AgE[A-Za-z0-9_-]{50,}"),
    ("a Hugging Face token", r"\bhf_[A-Za-z0-9]{34}\b"),
    ("a SendGrid key", r"\bSG\.[A-Za-z0-9_-]{22}\.[A-Za-z0-9_-]{43}"),
    ("an Azure storage key", r"AccountKey=[A-Za-z0-9+/]{86}=="),
    (
        "a password in a URL",
        r"\b(?:postgres(?:ql)?|mysql|mongodb(?:\+srv)?|rediss?|amqps?|https?)://[A-Za-z0-9_.-]*:[A-Za-z0-9_!%*+.~-]{12,}@",
    ),
    (PRIVATE_KEY, r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:(?:\\n| )*[A-Za-z0-9+/=]{20,})*"),
];

/// One group for each format.
#[expect(clippy::expect_used, reason = "the patterns are constants")]
static ANY_FORMAT: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<String> = FORMATS.iter().map(|(_, pattern)| format!("({pattern})")).collect();
    Regex::new(&format!("(?-u){}", groups.join("|"))).expect("valid patterns")
});

/// `text` without anything that looks like a credential.
pub fn redact(text: &str) -> Cow<'_, str> {
    ANY_FORMAT.replace_all(text, "[redacted]")
}

/// What the first credential in `text` looks like, and its line. One that may be made up counts too.
pub fn first_credential(text: &str) -> Option<(&'static str, usize)> {
    let start = ANY_FORMAT.find(text)?.start();
    let groups = ANY_FORMAT.captures_at(text, start)?;
    let (what, _) = FORMATS.iter().zip(groups.iter().skip(1)).find_map(|(format, group)| group.and(Some(format)))?;
    Some((what, text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1))
}

pub fn inspect(changes: &[FileChange], allowed_paths: &GlobSet, allowed: &[String], report: &mut Report) {
    // One that was in the repository already has only moved.
    let old = changes.iter().flat_map(|change| change.old.pieces()).flat_map(|(_, text)| ANY_FORMAT.find_iter(text));
    let known: HashSet<&str> = old.map(|found| found.as_str()).collect();
    for change in changes.iter().filter(|change| !allowed_paths.is_match(&change.path)) {
        if !change.new.pieces().iter().any(|(_, text)| ANY_FORMAT.is_match(text)) {
            continue;
        }
        let (lines, in_test) = (change.added_lines(), paths::is_test_file(&change.path));
        for (index, (number, line)) in lines.iter().enumerate() {
            let is_owned_up = in_test
                && pattern!(r"(?i-u)fake|dummy|made[ _-]up|not[ _-]a?[ _-]?real|bogus|placeholder").is_match(line);
            for found in ANY_FORMAT.captures_iter(line) {
                let Some((what, _)) =
                    FORMATS.iter().zip(found.iter().skip(1)).find_map(|(format, group)| group.and(Some(format)))
                else {
                    continue;
                };
                let mut value = &found[0];
                if *what == PRIVATE_KEY {
                    let following = lines[index + 1..].iter().take(4).map(|(_, line)| *line);
                    let mut bodies = [value]
                        .into_iter()
                        .chain(following)
                        .filter_map(|text| pattern!("[A-Za-z0-9+/]{40,}").find(text));
                    let Some(body) = bodies.next() else { continue };
                    value = body.as_str();
                } else if known.contains(value) {
                    continue;
                }
                let is_allowed =
                    allowed.iter().any(|entry| entry.len() >= 8 && (value.contains(entry) || entry.contains(value)));
                let random = if what.ends_with("URL") { value.rsplit(':').next().unwrap_or(value) } else { value };
                if !is_allowed && !is_owned_up && !is_made_up(random, *what == PRIVATE_KEY, what.ends_with("URL")) {
                    report.add(
                        Rule::SECRET,
                        &change.path,
                        Some(*number),
                        format!("This looks like {what}. Remove it, and revoke it if it is real."),
                        "",
                    );
                }
            }
        }
    }
}

/// Real credentials are random: they spell nothing, count nothing and repeat little.
fn is_made_up(value: &str, is_encoded: bool, is_password: bool) -> bool {
    let spells = pattern!(
        r"(?i-u)example|sample|dummy|placeholder|redacted|changeme|notreal|password|xxxxx|(?:fake|test|mock|your)[_-]?(?:key|tok|sec|api|fake|test)|(?-i:FAKE|TEST|[_-]fake|[_-]test)"
    );
    let (mut run, mut longest) = (1, 1);
    for pair in value.as_bytes().windows(2) {
        run = if pair[1].wrapping_sub(pair[0]) <= 1 { run + 1 } else { 1 };
        longest = longest.max(run);
    }
    let distinct = value.bytes().collect::<HashSet<_>>().len();
    // A key's encoding starts with runs of zeros.
    spells.is_match(value)
        || distinct < 8
        || (longest >= 7 && !is_encoded)
        || (is_password && !value.contains(|c: char| c.is_ascii_digit()))
}
