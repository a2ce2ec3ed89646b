//! The patterns by which `smart` mode remembers a shell command.
//!
//! Invariant: a pattern leaves arguments open only for a program that is listed here as running none of them.
//! Whatever is not plain words is no pattern at all.

use tree_sitter::{Node, Parser};

use crate::among;

const MAX_BYTES: usize = 16 << 10;
const MAX_PARTS: usize = 32;

/// Any arguments may follow these.
const PROGRAMS: &str = "basename cat cmp cp cut date diff dirname du echo eslint false file grep head jest jq ls \
    mkdir mv mypy nl prettier pwd pytest realpath rg ruff seq sleep stat tail tee touch tr tree true tsc vitest wc \
    which";

/// Any arguments may follow a program with one of its subcommands.
const SUBCOMMANDS: &[(&str, &str)] = &[
    ("cargo", "bench build check clippy doc fmt metadata nextest test tree"),
    ("dotnet", "build test"),
    ("git", "blame diff grep log ls-files rev-parse show status"),
    ("go", "build fmt list test vet"),
    ("node", "--check --test"),
    ("npm", "ls test"),
    ("pnpm", "ls test"),
    ("yarn", "test"),
];

/// One more word names what these run, and any arguments may follow that.
const RUNNERS: &[(&str, &str)] =
    &[("npm", "run"), ("pnpm", "run"), ("yarn", "run"), ("python", "-m"), ("python3", "-m")];
const MODULES: &str = "mypy pytest ruff unittest";

/// How options begin that make one of the above run another program, or write where it is told.
const RUNNING_OPTIONS: &str = "--co --ex --ho --import --lo --node-o --op --output --pre --req --script-s --test-r --test-g \
    --toolexec --vettool -C -O -Z -exec -ldflags -toolexec -vettool";

/// One for each command of the line, and for each file that it redirects to. `None` if it has anything else:
/// a substitution, a variable, an assignment, a here-document, control flow, or text that does not parse. Also
/// if a part that is remembered word for word could mean something else in another line.
pub fn command_patterns(line: &str) -> Option<Vec<String>> {
    // The shell joins lines and words at these, where the parser may not.
    if line.len() > MAX_BYTES || line.contains(|letter: char| letter == '\\' || letter.is_control() && letter != '\n') {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let tree = parser.parse(line, None).filter(|tree| !tree.root_node().has_error())?;
    let (mut pending, mut patterns, mut has_moved) = (vec![tree.root_node()], Vec::new(), false);
    while let Some(node) = pending.pop() {
        let children: Vec<_> = node.named_children(&mut node.walk()).collect();
        let pattern = match node.kind() {
            "program" | "list" | "pipeline" | "redirected_statement" => {
                pending.extend(children.into_iter().rev());
                None
            }
            "command" => Some(command(node, &children, line)?),
            "file_redirect" => redirection(node, &children, line)?,
            _ => return None,
        };
        let Some(pattern) = pattern else { continue };
        // What `| sh` does depends on what it is fed, and what `rm -rf *` does on where it is.
        let before = line.get(..node.start_byte())?.trim_end();
        let is_fed = before.ends_with("|&") || (before.ends_with('|') && !before.ends_with("||"));
        if !pattern.starts_with("shell:") && (is_fed || has_moved) {
            return None;
        }
        has_moved |= matches!(pattern.split([':', ' ']).nth(1), Some("cd" | "pushd"));
        patterns.push(pattern);
    }
    (1..=MAX_PARTS).contains(&patterns.len()).then_some(patterns)
}

/// Whether it stays in the worktree, and names nothing hidden or secret there.
pub fn is_ordinary_path(path: &str) -> bool {
    let is_hidden = |part: &str| part.starts_with('.') && part != "." && part != "...";
    let is_key = [".pem", ".key"].iter().any(|ending| path.ends_with(ending));
    !path.starts_with(['/', '~']) && !path.split('/').any(is_hidden) && !is_key
}

fn source<'a>(node: Node, line: &'a str) -> Option<&'a str> {
    line.get(node.byte_range())
}

/// What the program gets, if the shell would expand nothing in it but a glob.
fn literal(node: Node, line: &str) -> Option<String> {
    let (text, children) = (source(node, line)?, node.named_children(&mut node.walk()).collect::<Vec<_>>());
    match node.kind() {
        "command_name" | "concatenation" => children.into_iter().map(|child| literal(child, line)).collect(),
        "word" | "number" if !text.contains(['$', '`', '{', '}', '[', '(', '\n']) => Some(text.into()),
        "raw_string" => Some(text.get(1..text.len() - 1)?.into()),
        "string" if !text.contains(['$', '`']) => Some(text.get(1..text.len() - 1)?.into()),
        _ => None,
    }
}

fn command(node: Node, children: &[Node], line: &str) -> Option<String> {
    let words = children.iter().map(|child| literal(*child, line)).collect::<Option<Vec<_>>>()?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let follows = |table: &[(&str, &str)], program, word| table.iter().any(|it| it.0 == program && among(word, it.1));
    let fixed = match words[..] {
        ["cd", folder] if !folder.starts_with('-') => 1,
        [program, ..] if among(program, PROGRAMS) => 1,
        [program, first, ..] if follows(SUBCOMMANDS, program, first) => 2,
        [program, first, name, ..] if follows(RUNNERS, program, first) => {
            let is_script = name.starts_with(char::is_alphanumeric) && !name.contains([' ', '*', '?']);
            if (first == "run" && is_script) || among(name, MODULES) { 3 } else { 0 }
        }
        _ => 0,
    };
    let (start, rest) = words.split_at(fixed);
    Some(match fixed > 0 && rest.iter().all(|word| is_ordinary_argument(word)) {
        true => format!("shell:{} *", start.join(" ")),
        false => format!("command:{}", source(node, line)?),
    })
}

fn is_ordinary_argument(word: &str) -> bool {
    let is_short = word.starts_with('-') && !word.starts_with("--");
    // Short options come in clusters, and may have their value attached.
    let hides = is_short && (word.contains(['/', 'O']) || word.contains(".."));
    let runs = RUNNING_OPTIONS.split(' ').any(|option| word.starts_with(option)) && !word.starts_with("--colo");
    !hides && !runs && word.split(['=', ':']).all(is_ordinary_path)
}

/// The inner `None` is for one that touches no file.
fn redirection(node: Node, children: &[Node], line: &str) -> Option<Option<String>> {
    // The parser takes arguments that follow a redirection for further targets.
    let mut targets = children.iter().filter(|child| child.kind() != "file_descriptor");
    let (target, None) = (literal(*targets.next()?, line)?, targets.next()) else { return None };
    let operator = node.children(&mut node.walk()).find(|child| !child.is_named())?.kind();
    match operator {
        _ if target == "/dev/null" => Some(None),
        ">&" if target.parse::<u8>().is_ok() => Some(None),
        ">" | ">>" | "&>" | "&>>" => Some(Some(format!("redirect:> {target}"))),
        "<" => Some(Some(format!("redirect:< {target}"))),
        _ => None,
    }
}
