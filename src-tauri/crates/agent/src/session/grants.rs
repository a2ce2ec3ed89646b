//! The patterns by which `smart` remembers that a shell command is allowed.

/// Whatever their arguments, these only read.
const READERS: &[&str] = &["cat", "cd", "echo", "grep", "head", "ls", "pwd", "tail", "wc"];
/// With these, the second word says what is done. With any other program, only the whole command does.
const WITH_SUBCOMMANDS: &[&str] =
    &["bun", "cargo", "dotnet", "git", "go", "gradle", "just", "make", "mvn", "npm", "pnpm", "uv", "yarn"];
/// These run or set whatever follows.
const OPEN_ENDED: &[&str] = &["bisect", "config", "dlx", "exec", "rebase", "run", "submodule", "tool", "x"];

/// One for each part of the command: all must have been granted. What cannot be split with certainty is
/// its own pattern, whole.
pub fn of_command(command: &str) -> Vec<String> {
    let patterns = parts(command).and_then(|parts| parts.iter().map(|part| of_part(part)).collect::<Option<Vec<_>>>());
    patterns.filter(|all| !all.is_empty()).unwrap_or_else(|| vec![format!("`{command}`")])
}

fn of_part(part: &str) -> Option<String> {
    let words = shell_words::split(part).ok()?;
    let is_plain = |word: &str| word.starts_with(char::is_alphabetic) && !word.contains(['=', ' ']);
    Some(match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        [program, ..] if READERS.contains(program) => format!("{program} …"),
        [program, verb, ..] if WITH_SUBCOMMANDS.contains(program) && is_plain(verb) && !OPEN_ENDED.contains(verb) => {
            format!("{program} {verb} …")
        }
        _ => format!("`{}`", part.trim()),
    })
}

/// Nothing if it substitutes, redirects, groups or escapes.
fn parts(command: &str) -> Option<Vec<String>> {
    let (mut parts, mut quote) = (vec![String::new()], None);
    for letter in format!("{command} ").replace(" 2>&1 ", " ").chars() {
        match (quote, letter) {
            (Some(open), _) if open == letter => quote = None,
            (Some('\''), _) => {}
            (_, '$' | '`' | '\\') | (None, '<' | '>' | '(' | ')' | '{' | '}' | '#') => return None,
            (None, '\'' | '"') => quote = Some(letter),
            (None, ';' | '&' | '|' | '\n') => {
                parts.push(String::new());
                continue;
            }
            _ => {}
        }
        parts.last_mut()?.push(letter);
    }
    parts.retain(|part| !part.trim().is_empty());
    Some(parts)
}
