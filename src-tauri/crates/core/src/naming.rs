//! Titles, branch names and commit messages, from any objective.

const TITLE_CHARS: usize = 72;
const SLUG_CHARS: usize = 32;
/// A longer objective is a specification, and would swamp the log.
const MAX_BODY_BYTES: usize = 2000;

fn clean(objective: &str) -> String {
    let text = objective.trim_start_matches('\u{feff}').replace('\t', " ");
    text.chars().filter(|letter| *letter == '\n' || !letter.is_control()).collect::<String>().trim().to_owned()
}

pub fn title(objective: &str) -> String {
    let text = clean(objective);
    // An objective from a Markdown file opens with a heading.
    let line = text.lines().next().unwrap_or_default();
    let line = line.trim_start_matches('#').strip_prefix(' ').unwrap_or(line).trim();
    if line.chars().count() <= TITLE_CHARS {
        return line.into();
    }
    let cut: String = line.chars().take(TITLE_CHARS - 1).collect();
    let whole_words = cut.rsplit_once(' ').map(|(words, _)| words).filter(|words| words.len() > cut.len() / 2);
    format!("{}…", whole_words.unwrap_or(&cut))
}

pub fn commit_message(objective: &str) -> String {
    let (subject, text) = (title(objective), clean(objective));
    let rest = text.split_once('\n').map_or("", |(_, rest)| rest.trim());
    match if subject.ends_with('…') { &text } else { rest } {
        body if body.is_empty() || body.len() > MAX_BODY_BYTES => subject,
        body => format!("{subject}\n\n{body}"),
    }
}

/// The message as Conventional Commits has it, with a type guessed from its first word and its body wrapped.
pub fn conventional(message: &str) -> String {
    let (subject, body) = message.split_once('\n').unwrap_or((message, ""));
    let (first, rest) = subject.split_once(' ').unwrap_or((subject, ""));
    let first = first.to_lowercase();
    let kind = match first.as_str() {
        "fix" | "repair" | "correct" | "mend" => "fix",
        "document" | "describe" | "explain" => "docs",
        "refactor" | "rename" | "simplify" | "extract" => "refactor",
        "test" => "test",
        _ => "feat",
    };
    let mut text = format!("{kind}: {first} {rest}").trim_end_matches(['.', ' ']).to_owned();
    for line in body.lines() {
        let mut width = 0;
        text.push('\n');
        for word in line.split_inclusive(' ') {
            if width > 0 && width + word.chars().count() > TITLE_CHARS {
                text = format!("{}\n", text.trim_end());
                width = 0;
            }
            width += word.chars().count();
            text += word;
        }
    }
    text
}

/// The last part of a branch name: words of the title, then the operation's id.
pub fn slug(title: &str, id: &str) -> String {
    let mut slug = String::new();
    for word in title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.len() + word.len() > SLUG_CHARS {
            break;
        }
        slug = slug + &word.to_ascii_lowercase() + "-";
    }
    slug + id.get(..6).unwrap_or(id)
}
