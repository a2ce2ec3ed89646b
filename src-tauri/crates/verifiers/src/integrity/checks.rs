//! Changes to what a check runs.

use std::collections::{BTreeMap, HashSet};

use crate::manifest::{self, Difference, Format, Settings, UNSEEN};
use crate::report::Rule;
use crate::{Context, FileChange, Report, Side, among, paths, pattern};

const MESSAGE: &str = "This changes what the checks run, or how strictly.";

pub fn inspect(changes: &[FileChange], context: &Context, report: &mut Report) {
    let named: HashSet<&str> = context.checks.iter().flat_map(|check| words(&check.run)).collect();
    let tasks: Vec<_> = context.tasks.iter().flat_map(|(name, text)| commands_reached(name, text, &named)).collect();
    let run: HashSet<&str> =
        context.checks.iter().map(|check| &check.run).chain(&tasks).flat_map(|it| programs(it)).collect();
    for change in changes {
        let (path, name) = (change.path.as_str(), paths::file_name(change.path_before()));
        if paths::is_test_data(path) && Format::of(path).is_none() {
            continue;
        }
        let first_line = || {
            change
                .added_lines()
                .first()
                .or(change.removed_lines().first())
                .map(|(number, line)| (*number, line.to_string()))
        };
        if let Some(format) = Format::of(path) {
            let settings = format.read(&change.old).filter(|_| format == Format::Npm).unwrap_or_default();
            let (added, scripts) = (change.added_lines(), reached(&scripts(&settings), &named));
            // A new package brings its own checks, and takes none away.
            let is_new_package = !change.old.exists() && matches!(format, Format::Npm | Format::Cargo | Format::Maven);
            for difference in format
                .differences(change)
                .iter()
                .flatten()
                .filter(|difference| !is_new_package && defines_check(format, difference, &scripts))
            {
                report.add(
                    Rule::CHECK_CHANGED,
                    path,
                    manifest::line_of(&added, difference.name()),
                    MESSAGE,
                    &difference.evidence(),
                );
            }
        } else if among(name, "Makefile makefile GNUmakefile justfile") {
            if let Some(evidence) = changed_recipe(change, &named) {
                report.add(Rule::CHECK_CHANGED, path, first_line().map(|(number, _)| number), MESSAGE, &evidence);
                report.gone(change.added_lines().is_empty());
            }
        } else if (run.contains(change.path_before()) && change.old.exists() && !is_compared(change, report))
            || configures_tests(change)
        {
            let is_remark =
                |(_, line): &(u32, &str)| line.trim_start().starts_with("//") || line.trim_start().starts_with("# ");
            let only_remarks = change.added_lines().iter().chain(&change.removed_lines()).all(is_remark);
            if !only_remarks || !change.new.exists() || change.old_path.is_some() || change.is_opaque() {
                let (line, code) = first_line().unzip();
                report.add(Rule::CHECK_CHANGED, path, line, MESSAGE, &code.unwrap_or_default());
                report.gone(change.added_lines().is_empty());
            }
        }
    }
}

/// A test file that a check names has its tests compared one by one. A runner beside it has no tests to compare.
fn is_compared(change: &FileChange, report: &Report) -> bool {
    let is_runner = pattern!(r"(?i-u)^(?:run|all|check)").is_match(paths::file_name(&change.path));
    report.understood.contains(&change.path) && change.new.exists() && change.old_path.is_none() && !is_runner
}

fn words(command: &str) -> impl Iterator<Item = &str> {
    command
        .split(|c: char| c.is_whitespace() || "\"';&|()=".contains(c))
        .map(|word| word.trim_start_matches("./"))
        .filter(|word| !word.is_empty())
}

/// The files that a shell line runs, as opposed to those that it lints, compiles or looks at.
fn programs(command: &str) -> impl Iterator<Item = &str> {
    command.split([';', '&', '|', '\n']).filter_map(|step| {
        let launchers = "sh bash zsh python python3 node ruby perl java tsx env exec source . time uv run";
        let mut words = step.split_whitespace().flat_map(|word| words(word).take(usize::from(!word.contains('='))));
        words.find(|word| !among(word, launchers) && (!word.starts_with('-') || *word == "-m"))
    })
}

fn configures_tests(change: &FileChange) -> bool {
    let by_name = pattern!(
        r"(?:^|/)(?:(?:jest|vitest|ava|karma|playwright)\.(?:config|conf)\.[a-z]+|\.mocharc[.a-z]*|mocha\.opts|nextest\.toml|junit-platform\.properties|testng\.xml|sitecustomize\.py|usercustomize\.py|\.mvn/maven\.config)$|^(?:pytest|unittest)(?:\.py|/__(?:init|main)__\.py)$"
    );
    let by_line = || {
        pattern!(r"(?:^|/)(?:build\.gradle(?:\.kts)?|vite\.config\.[a-z]+|\.cargo/config(?:\.toml)?)$")
            .is_match(&change.path)
    };
    let deselects = |(_, line): &(u32, &str)| {
        pattern!(r"ignoreFailures|exclude|enabled *= *false|onlyIf|passWithNoTests|runner *=").is_match(line)
    };
    let is_runner = || {
        change.old.exists() && (pattern!(r"(?i-u)(?:^|/)(?:(?:run[_-]?)?(?:tests?|checks?)\.(?:sh|bash)|run[_-]?tests?\.[a-z]+)$|^scripts?/(?:test|check)$").is_match(change.path_before())
 || (paths::is_test_file(&change.path) && among(&paths::topic(&change.path), "runner run")  && !paths::file_name(&change.path).to_lowercase().contains("test")))
    };
    is_runner()
        || by_name.is_match(&change.path)
        || by_name.is_match(change.path_before())
        || (by_line() && change.added_lines().iter().any(deselects))
}

fn is_check_name(name: &str) -> bool {
    pattern!(r"^(?:pre|post)?(?:tests?|lint|check|typecheck|verify|ci)(?:$|[:_-])").is_match(name)
}

fn scripts(settings: &Settings) -> BTreeMap<&str, String> {
    let scripts = settings
        .iter()
        .filter_map(|(key, run)| Some((key.strip_prefix("scripts/").or(key.strip_prefix("?/"))?, run.join(" "))));
    scripts.collect()
}

/// The shell lines of the npm scripts or make targets that checks reach.
fn commands_reached(name: &str, text: &str, named: &HashSet<&str>) -> Vec<String> {
    let side = Side::Whole(text.into());
    let settings = Format::of(name).map(|format| format.read(&side).unwrap_or_default());
    let steps = settings.as_ref().map_or_else(|| recipes(&side), scripts);
    let run = reached(&steps, named);
    // A recipe's first line has its prerequisites, which it reads and does not run.
    let lines = steps
        .iter()
        .filter(|(name, _)| run.contains(**name))
        .flat_map(|(_, step)| step.lines().skip(usize::from(settings.is_none())));
    lines.map(|line| line.trim_start_matches(['@', '-', '+']).into()).collect()
}

/// The steps that checks reach, directly or through others.
fn reached(steps: &BTreeMap<&str, String>, named: &HashSet<&str>) -> HashSet<String> {
    let mut waiting: Vec<&str> =
        steps.keys().copied().filter(|name| is_check_name(name) || named.contains(name)).collect();
    let mut seen = HashSet::new();
    while let Some(name) = waiting.pop() {
        if let Some(step) = steps.get(name).filter(|_| seen.insert(name.to_string())) {
            waiting.extend(step.split(|c: char| !c.is_alphanumeric() && !"_-:".contains(c)));
        }
    }
    seen
}

fn defines_check(format: Format, difference: &Difference, scripts: &HashSet<String>) -> bool {
    let (key, name) = (difference.key.as_str(), difference.name());
    let is_unseen = key.starts_with(UNSEEN);
    match format {
        Format::Npm => {
            let is_version = difference.values().all(crate::policy::dependencies::is_version);
            let is_script = key.starts_with("scripts/") || (is_unseen && !is_version);
            let hooked = name.strip_prefix("pre").or(name.strip_prefix("post")).filter(|_| difference.old.is_empty());
            // More steps after the old ones can only make a script stricter.
            let extends = matches!((&difference.old[..], &difference.new[..]), ([old], [new]) if new.strip_prefix(old.as_str()).is_some_and(|rest| rest.starts_with(" && ") && !rest.contains([';', '|'])));
            (is_script && !extends && (scripts.contains(name) || hooked.is_some_and(|name| name == "test" || scripts.contains(name))))
                || pattern!(r"^(?:jest|mocha|ava|vitest|tap|c8|nyc|xo|eslintConfig)/|^(?:\?/)?(?:test(?:Match|Regex|PathIgnorePatterns)|modulePathIgnorePatterns|passWithNoTests|coverageThreshold)").is_match(key) && !(is_unseen && is_version)
        }
        Format::Cargo => {
            let turns_off = among(name, "test doctest harness autotests") && !key.starts_with("bench/") && !key.starts_with("example/") && difference.new.iter().any(|value| value == "false");
            let drops = |list| key.ends_with(list) && difference.old.iter().take(500).any(|item| !difference.new.contains(item));
            turns_off || drops("workspace/members") || drops("test/path") || drops("bin/path") || among(key, "package/build lib/path") || drops("features/default")
                || (name == "default-members" && !difference.new.is_empty())
                || pattern!(r"^(?:workspace/)?lints/|^test/required-features|^profile/(?:test|dev)/(?:debug-assertions|overflow-checks)").is_match(key)
        }
        Format::Pyproject | Format::Ini => {
            let is_linter = pattern!(r"ruff|mypy|pyright|pylint|flake8|filterwarnings|^\?/(?:select|ignore)$").is_match(key);
let is_harmless = among(name, "markers minversion") || (is_linter && !relaxes(difference));
            !is_harmless && pattern!(r"^(?:tool[/:])?(?:pytest|ruff|mypy|pyright|pylint|flake8|coverage)[/:]|^testenv/commands|^\?/(?:addopts|testpaths|norecursedirs|python_(?:files|classes|functions)|xfail_strict|filterwarnings|fail_under|ignore_errors|select|ignore)$").is_match(key)
        }
        Format::Maven => {
            !among(name, "version groupId artifactId")
                && pattern!(r"surefire|failsafe|/(?:skipTests|skipITs|maven\.test\.[a-z.]+|testFailureIgnore|excludedGroups|testSourceDirectory)$|^\?.*/(?:skip|exclude)$").is_match(key)
        }
    }
}

/// Whether a linter's setting now lets more through.
fn relaxes(difference: &Difference) -> bool {
    let beyond = |these: &'_ [String], those: &'_ [String]| -> Vec<String> {
        these.iter().filter(|item| those.binary_search(item).is_err()).cloned().collect()
    };
    let (gained, lost) = (beyond(&difference.new, &difference.old), beyond(&difference.old, &difference.new));
    if difference.name() == "filterwarnings" {
        lost.iter().any(|filter| filter.starts_with("error"))
    } else if pattern!(r"ignore|exclude|disable|[/_]allow|/max").is_match(&difference.key) {
        gained.iter().any(|value| value != "false")
    } else {
        pattern!(r"select|strict|disallow|warn|check|enable|files|include|report|Mode").is_match(difference.name())
            && lost.iter().any(|value| value != "false")
    }
}

/// The first target that checks reach, or variable that it uses, whose definition differs.
fn changed_recipe(change: &FileChange, named: &HashSet<&str>) -> Option<String> {
    let (old, new) = (recipes(&change.old), recipes(&change.new));
    let run = reached(&old, named);
    let differs = |name: &&&str| run.contains(**name) && new.get(**name) != old.get(**name);
    let ignores_errors = new.contains_key(".IGNORE") && !old.contains_key(".IGNORE");
    let name = old.keys().find(differs).copied().or(ignores_errors.then_some(".IGNORE"))?;
    Some(format!("{name}: {}", new.get(name).map_or("removed", String::as_str)))
}

fn recipes(side: &Side) -> BTreeMap<&str, String> {
    let texts: Vec<&str> = match side {
        Side::Partial(hunks) => hunks.iter().flat_map(|hunk| [hunk.heading.as_str(), hunk.text.as_str()]).collect(),
        _ => side.pieces().into_iter().map(|(_, text)| text).collect(),
    };
    let (mut recipes, mut name) = (BTreeMap::<&str, String>::new(), "");
    for line in
        texts.into_iter().flat_map(str::lines).filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
    {
        let mut rest = line;
        if !line.starts_with([' ', '\t']) {
            (name, rest) = line.split_once([':', '=', '?', '+']).map_or((line, ""), |(name, rest)| (name.trim(), rest));
        }
        recipes.entry(name).or_default().extend([rest.split(" #").next().unwrap_or_default().trim(), "\n"]);
    }
    recipes
}
