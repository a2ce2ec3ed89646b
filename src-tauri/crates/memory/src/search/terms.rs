//! What FTS5's tokenizer cannot see: the words inside an identifier, and those of scripts that have no spaces.

use std::borrow::Cow;

const STOP_WORDS: &str = "a about after all also am an and any are as at be been before being but by can could did do \
    does doing for from had has have he her hers him his how i if in into is it its me my of on or our s she should so \
    some such t than that the their them then there these they this those to us was we were what when where which \
    while who whom whose why will with would you your";
const MAX_QUERY_WORDS: usize = 64;

pub fn is_stop_word(word: &str) -> bool {
    word.len() <= 6 && STOP_WORDS.split(' ').any(|stop| stop.eq_ignore_ascii_case(word))
}

/// Chinese, Japanese, Korean or Thai.
fn is_unspaced(letter: char) -> bool {
    matches!(letter as u32, 0xE00..=0xE7F | 0x3040..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7AF | 0xF900..=0xFAFF)
        || matches!(letter as u32, 0xFF66..=0xFF9F | 0x20000..=0x323AF)
}

/// `parseHTTPHeader` and `parse_http_header` both give their three words, and those joined.
fn identifier(letters: &[char], words: &mut Vec<String>) {
    let (first, mut part) = (words.len(), String::new());
    for (index, &letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| letters[before]);
        let lower_follows = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let begins = letter.is_uppercase() && before.is_some_and(|before| !before.is_uppercase() || lower_follows);
        if (begins || letter == '_') && !part.is_empty() {
            words.push(std::mem::take(&mut part));
        }
        part.extend((letter != '_').then_some(letter));
    }
    words.extend((!part.is_empty()).then_some(part));
    if words.len() > first + 1 {
        words.push(words[first..].concat());
    }
}

/// A run with no spaces gives each pair of neighbours. A text has its single letters too, for a query of one.
fn words(text: &str, singles: bool) -> Vec<String> {
    let (mut words, mut letters) = (Vec::new(), Vec::new());
    for word in text.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && !is_accent(letter)) {
        letters.clear();
        letters.extend(word.chars());
        for run in letters.chunk_by(|one, next| is_unspaced(*one) == is_unspaced(*next)) {
            if !run.iter().copied().all(is_unspaced) {
                identifier(run, &mut words);
                continue;
            }
            words.extend(run.windows(2).map(String::from_iter));
            words.extend(run.iter().filter(|_| singles || run.len() == 1).map(char::to_string));
        }
    }
    words
}

/// One that follows its letter, as macOS writes them.
fn is_accent(letter: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&letter)
}

/// The text to index.
pub fn spelt_out(text: &str) -> Cow<'_, str> {
    // With no early exit, the compiler compares many bytes at once.
    let pairs = text.bytes().zip(text.bytes().skip(1));
    let has_identifier = pairs.fold(false, |found, (one, next)| {
        found | (one == b'_') | (one.is_ascii_alphanumeric() & next.is_ascii_uppercase())
    });
    match has_identifier || (!text.is_ascii() && text.contains(is_unspaced)) {
        true => words(text, true).join(" ").into(),
        false => text.into(),
    }
}

/// The words to look for. Stop words count only in a query that has no others.
pub fn of_query(query: &str) -> String {
    let mut words = words(query, false);
    if !words.iter().all(|word| is_stop_word(word)) {
        words.retain(|word| !is_stop_word(word));
    }
    words.truncate(MAX_QUERY_WORDS);
    words.join(" ")
}
