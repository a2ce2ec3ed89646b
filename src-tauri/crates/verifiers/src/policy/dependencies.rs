//! Which dependencies were added, removed or changed.

use std::collections::BTreeMap;

use crate::manifest::{self, Format, UNSEEN};
use crate::report::Rule;
use crate::{FileChange, Report, Side, among, paths, pattern};

/// For each name, all that is said of it.
type Dependencies = BTreeMap<String, Vec<String>>;

pub fn inspect(changes: &[FileChange], report: &mut Report) {
    for change in changes {
        let path = change.path.as_str();
        let format = Format::of(path).filter(|format| *format != Format::Ini);
        let is_list = paths::file_name(path) == "go.mod"
            || pattern!(r"(?:^|/)(?:requirements|constraints)[^/]*(?:/[^/]*)?\.(?:txt|in)$").is_match(path);
        if format.is_none() && !is_list {
            continue;
        }
        let read = |side| format.map_or_else(|| listed(path, side), |format| declared(format, side));
        let Some((old, new)) = read(&change.old).zip(read(&change.new)) else {
            report.add(
                Rule::DEPENDENCIES,
                path,
                None,
                "This manifest changed, and could not be parsed to compare it.",
                "",
            );
            continue;
        };
        if change.old_path.is_none() {
            report.understood.insert(path.into());
        }
        let added = change.added_lines();
        for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
            let (verb, evidence) = match (old.get(name), new.get(name)) {
                (Some(old), Some(new)) if old == new => continue,
                (Some(old), Some(new)) => ("changes", format!("{} → {}", old.join(", "), new.join(", "))),
                (_, Some(new)) => ("adds", new.join(", ")),
                (old, None) => ("removes", old.map(|old| old.join(", ")).unwrap_or_default()),
            };
            report.add(
                Rule::DEPENDENCIES,
                path,
                manifest::line_of(&added, name),
                format!("It {verb} the dependency `{name}`."),
                &evidence,
            );
        }
    }
}

pub fn is_version(value: &str) -> bool {
    pattern!(r"^(?:[~^<>=v ]*[0-9]+(?:\.|$)|\*$|latest$|(?:npm|git|git\+[a-z]+|github|file|link|workspace):)")
        .is_match(value)
}

/// `requests` for `requests>=2`.
fn requirement(line: &str) -> String {
    let name = line.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next().unwrap_or_default();
    name.to_lowercase().replace('_', "-")
}

fn listed(path: &str, side: &Side) -> Option<Dependencies> {
    let is_go = path.ends_with("go.mod");
    let mut found = Dependencies::new();
    for (_, line) in side.lines() {
        let line = line
            .split(if is_go { "//" } else { " #" })
            .next()
            .unwrap_or_default()
            .trim()
            .trim_start_matches("require ");
        let first = line.split_whitespace().next().unwrap_or_default();
        if !first.starts_with('#') && !among(first, if is_go { " ( ) module go" } else { "" }) {
            let name = if is_go {
                line.trim_start_matches("replace ").split(' ').next().unwrap_or_default().into()
            } else {
                requirement(line)
            };
            found.entry(name).or_default().push(if is_go { line.into() } else { line.replace(' ', "") });
        }
    }
    (!matches!(side, Side::Opaque { .. })).then_some(found)
}

fn declared(format: Format, side: &Side) -> Option<Dependencies> {
    let mut found = Dependencies::new();
    for (key, values) in format.read(side)? {
        for value in values {
            if let Some(name) = name_of(format, &key, &value) {
                let detail =
                    key.rsplit('/').next().filter(|last| format != Format::Pyproject && !name.ends_with(*last));
                found
                    .entry(name)
                    .or_default()
                    .push(detail.map_or(value.replace(' ', ""), |detail| format!("{detail} {value}")));
            }
        }
    }
    found.values_mut().for_each(|values| values.sort());
    Some(found)
}

fn name_of(format: Format, key: &str, value: &str) -> Option<String> {
    let captured = |pattern: &regex::Regex| {
        pattern.captures(key).and_then(|found| found.get(1)).map(|name| name.as_str().to_string())
    };
    let last = key.rsplit('/').next().unwrap_or_default();
    let unseen = key.strip_prefix("?/").filter(|name| !among(name, "version edition rust-version resolver requires-python node npm python opt-level debug codegen-units line-length minversion max-complexity fail_under"));
    match format {
        Format::Npm => {
            let known = captured(pattern!(
                r"^(?:(?:dev|peer|optional|bundled?)?[dD]ependencies|overrides|resolutions|pnpm)/(.+)"
            ));
            // What runs on installing is as much part of the supply as a package is.
            let installs =
                among(last, "preinstall install postinstall prepare prepublish").then(|| format!("{last} script"));
            known.or(unseen.filter(|_| is_version(value)).map(String::from)).or(installs)
        }
        Format::Cargo => {
            captured(pattern!(r"(?:^|/)(?:(?:dev-|build-)?dependencies|patch/[^/]+|replace)/([^/]+)")).or(unseen
                .filter(|name| is_version(value) || value.starts_with('{') || name.ends_with(".workspace"))
                .map(String::from))
        }
        Format::Pyproject => {
            let is_list = pattern!(r"^(?:project/(?:optional-)?dependencies|dependency-groups|build-system/requires|tool/uv/[a-z-]*dependencies|\?/(?:dependencies|requires|dev|tests?|docs|optional-dependencies[a-z.]*)$)").is_match(key);
            let is_pinned =
                key.starts_with(UNSEEN) && pattern!(r"^[A-Za-z][A-Za-z0-9_.,\[\]-]* *[<>=~!]=").is_match(value);
            let by_table =
                captured(pattern!(r"^tool/(?:poetry/.*dependencies|uv/sources|uv/index|poetry/source)/([^/]+)"));
            (is_list || is_pinned)
                .then(|| requirement(value))
                .or(by_table)
                .or(unseen.filter(|_| is_version(value)).map(String::from))
        }
        Format::Maven => captured(pattern!(
            r"(?:dependency|plugin|parent|extension|\?):([^/]+)/(?:version|artifactId|scope|classifier)$"
        ))
        .or_else(|| captured(pattern!(r"/([^/]+)[.-]version$")))
        .or_else(|| pattern!(r"(?:dependency|plugin)/groupId$|epository/url$").is_match(key).then(|| value.into())),
        Format::Ini => None,
    }
}
