//! A check's JUnit reports. The change's code can write them, so they are only ever touched from inside its sandbox.

use std::time::Duration;

use reeve_contracts::Result;
use reeve_core::gate::results::Tests;
use roxmltree::{Document, Node};

use crate::process::{self, Env, Spec};
use crate::sandbox::Sandbox;
use crate::secrets::mask;

const MAX_BYTES: usize = 32 << 20;
const MAX_CHARS: usize = 300;
/// The parser recurses, and no real report is deeper than a few suites.
const MAX_DEPTH: usize = 64;
const TIMEOUT: Duration = Duration::from_secs(60);

async fn for_each(action: &str, pattern: &str, sandbox: &Sandbox, env: &Env) -> Result<Vec<u8>> {
    // Unquoted with an empty IFS, it is expanded as a pattern and as nothing else.
    let script =
        format!(r#"IFS=; for file in $1; do [ ! -f "$file" ] || {{ {action}; }}; done | head -c {}"#, MAX_BYTES + 1);
    Ok(process::output(Spec::shell(&script, sandbox, env).args(["sh", pattern]), Vec::new(), TIMEOUT).await?.stdout)
}

/// A report that the change has committed, or that the target's run left, must not pass for this run's.
pub(crate) async fn clear(pattern: &str, sandbox: &Sandbox, env: &Env) -> Result<()> {
    for_each(r#"rm -f -- "$file""#, pattern, sandbox, env).await.map(drop)
}

/// `None` if there is no report, or no test in it. The error says why one cannot be read.
pub(crate) async fn read(pattern: &str, sandbox: &Sandbox, env: &Env) -> Result<Result<Option<Tests>, String>> {
    let bytes = for_each(r#"cat -- "$file"; printf '\0'"#, pattern, sandbox, env).await?;
    if bytes.len() > MAX_BYTES {
        return Ok(Err(format!("The report {pattern} is larger than 32 MiB, and was not read.")));
    }
    let mut tests = Tests::default();
    // Runners copy a test's coloured output into it, which XML does not allow.
    let text =
        String::from_utf8_lossy(&bytes).replace(|letter: char| letter.is_control() && !"\0\t\n\r".contains(letter), "");
    for report in text.split_terminator('\0') {
        if let Err(problem) = parse(report, &mut tests) {
            return Ok(Err(format!("The report {pattern} is not JUnit XML: {problem}.")));
        }
    }
    tests.passed.retain(|name| !tests.failed.contains_key(name));
    tests.ran = tests.passed.len() + tests.failed.len();
    Ok(Ok((tests.ran > 0).then_some(tests)))
}

fn is_too_deep(report: &str) -> bool {
    let mut depth = 0usize;
    // What tests print comes in CDATA, where a `<` opens nothing.
    let markup = report
        .split("<![CDATA[")
        .enumerate()
        .map(|(index, part)| if index == 0 { part } else { part.split_once("]]>").map_or("", |(_, rest)| rest) });
    markup.flat_map(|part| part.split('<').skip(1)).any(|tag| {
        match tag.chars().next() {
            Some('/') => depth = depth.saturating_sub(1),
            Some('?' | '!') => {}
            _ => depth += usize::from(!tag.trim_end().ends_with("/>")),
        }
        depth > MAX_DEPTH
    })
}

fn parse(report: &str, tests: &mut Tests) -> Result<(), String> {
    if is_too_deep(report) {
        return Err("it is nested too deeply".into());
    }
    let document =
        Document::parse(report.trim_start_matches('\u{feff}').trim_start()).map_err(|error| error.to_string())?;
    let short = |text: &str| mask::text(text).chars().take(MAX_CHARS).collect::<String>();
    for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let child = |names: &[&str]| case.children().find(|child: &Node| names.contains(&child.tag_name().name()));
        // Node's runner gives every test the class "test", and nests suites instead.
        let class = case.attribute("classname").filter(|class| !["", "test"].contains(class));
        let group = class.or(case
            .parent()
            .filter(|suite| suite.has_tag_name("testsuite"))
            .and_then(|suite| suite.attribute("name")));
        let name = short(&group.into_iter().chain(case.attribute("name")).collect::<Vec<_>>().join("::"));
        match child(&["failure", "error"]) {
            Some(failure) => drop(
                tests
                    .failed
                    .insert(name, short(failure.attribute("message").or(failure.text()).unwrap_or_default().trim())),
            ),
            None if child(&["skipped"]).is_some() => tests.skipped += 1,
            None => tests.passed.extend([name]),
        }
    }
    Ok(())
}
