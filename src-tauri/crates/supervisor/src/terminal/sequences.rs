//! Cuts a program's output into text and whole escape sequences, and decides who sees each.
//!
//! Clients get only what the supervisor's screen models too, so the two cannot drift apart. They get no query,
//! which they would answer a second time, and nothing that reaches beyond the screen, such as the clipboard.

const ESC: u8 = 0x1b;
/// The first byte of the 8-bit controls in UTF-8, which some terminals obey as they do ESC.
const C1_LEAD: u8 = 0xc2;
/// A longer sequence is dropped.
const MAX_SEQUENCE: usize = 4096;
const PRIVATE_MODES: &[&str] =
    &["1", "6", "7", "12", "25", "1000", "1002", "1003", "1004", "1005", "1006", "1007", "1049", "2004", "2026"];

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    /// Text, colours and erasing within a line: nothing that matters once it has scrolled away.
    Plain,
    Control,
    ClearScrollback,
    Reset,
    /// For the supervisor's screen alone.
    Query,
}

#[derive(Clone, Copy, PartialEq, Default)]
enum State {
    #[default]
    Text,
    Escape,
    Csi,
    /// OSC, DCS and their like, which run to a terminator.
    String,
}

#[derive(Default)]
pub struct Splitter {
    state: State,
    sequence: String,
}

impl Splitter {
    /// A sequence that is cut short waits for its end.
    pub fn split(&mut self, mut output: &str, mut emit: impl FnMut(Kind, &str)) {
        while !output.is_empty() {
            if self.state == State::Text {
                let text;
                (text, output) =
                    output.split_at(memchr::memchr2(ESC, C1_LEAD, output.as_bytes()).unwrap_or(output.len()));
                if !text.is_empty() {
                    emit(Kind::Plain, text);
                }
                // Nearly every sequence is of this kind, and arrives whole.
                if let Some(length) = whole_csi(output.as_bytes()) {
                    let sequence;
                    (sequence, output) = output.split_at(length);
                    control_sequence(sequence, &mut emit);
                    continue;
                }
            }
            let mut rest = output.chars();
            if let Some(next) = rest.next() {
                self.step(next, &mut emit);
            }
            output = rest.as_str();
        }
    }

    fn step(&mut self, next: char, emit: &mut impl FnMut(Kind, &str)) {
        match (self.state, next) {
            // The ESC of a string's terminator begins `ESC \`, which is dropped in its turn.
            (state, '\x1b') | (state @ State::String, '\x07') => {
                if state == State::String {
                    self.finish(emit);
                }
                self.sequence.clear();
                self.sequence.push('\x1b');
                self.state = if next == '\x1b' { State::Escape } else { State::Text };
            }
            (_, '\u{7f}'..='\u{9f}') | (State::String, '\0'..='\x17' | '\x19' | '\x1c'..='\x1f') => {}
            (_, '\x18' | '\x1a') => self.state = State::Text,
            (State::Text, _) | (_, '\0'..='\x1f') => emit(Kind::Plain, next.encode_utf8(&mut [0; 4])),
            (state, _) => {
                let first = self.sequence.len() == 1;
                if self.sequence.len() < MAX_SEQUENCE {
                    self.sequence.push(next);
                }
                match (state, next) {
                    (State::Escape, '[') if first => self.state = State::Csi,
                    (State::Escape, ']' | 'P' | 'X' | '^' | '_') if first => self.state = State::String,
                    (State::String, _) | (State::Escape, ' '..='/') | (State::Csi, ' '..='?') => {}
                    _ => self.finish(emit),
                }
            }
        }
    }

    fn finish(&mut self, emit: &mut impl FnMut(Kind, &str)) {
        let (state, sequence) = (std::mem::take(&mut self.state), self.sequence.as_str());
        match (state, &sequence.as_bytes()[1..]) {
            _ if sequence.len() >= MAX_SEQUENCE => {}
            // Titles and links.
            (State::String, [b']', b'0' | b'2' | b'8', b';', ..]) => emit(Kind::Control, &format!("{sequence}\x1b\\")),
            (State::Csi, _) if sequence.is_ascii() => control_sequence(sequence, emit),
            (State::Escape, b"c") => emit(Kind::Reset, sequence),
            (State::Escape, b"Z") => emit(Kind::Query, sequence),
            (State::Escape, [b'7' | b'8' | b'D' | b'E' | b'H' | b'M' | b'=' | b'>'] | [b'('..=b'+', b'0' | b'B']) => {
                emit(Kind::Control, sequence);
            }
            _ => {}
        }
    }
}

fn whole_csi(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.strip_prefix(b"\x1b[")?;
    let parameters = rest.iter().take(64).position(|byte| !matches!(byte, b' '..=b'?'))?;
    matches!(rest[parameters], b'@'..=b'~').then_some(parameters + 3)
}

fn control_sequence(sequence: &str, emit: &mut impl FnMut(Kind, &str)) {
    let (parameters, action) = sequence[2..].split_at(sequence.len() - 3);
    let numeric = parameters.bytes().all(|byte| matches!(byte, b'0'..=b';'));
    match action {
        "m" | "K" if numeric => emit(Kind::Plain, sequence),
        "J" if parameters == "3" => emit(Kind::ClearScrollback, sequence),
        // Repeating a character more than 999 times only burns time.
        "b" if parameters.len() > 3 => {}
        "h" | "l" if parameters.starts_with('?') => {
            let modes =
                parameters[1..].split(';').map(|mode| if matches!(mode, "47" | "1047") { "1049" } else { mode });
            for mode in modes.filter(|mode| PRIVATE_MODES.contains(mode)) {
                emit(Kind::Control, &format!("\x1b[?{mode}{action}"));
            }
        }
        "h" | "l" if matches!(parameters, "4" | "20") => emit(Kind::Control, sequence),
        "q" if matches!(parameters.as_bytes(), [b' '] | [b'0'..=b'6', b' ']) => emit(Kind::Control, sequence),
        _ if numeric && action.bytes().all(|byte| b"@ABCDEFGHIJLMPSTXZ`abdefgrsu".contains(&byte)) => {
            emit(Kind::Control, sequence)
        }
        "c" | "n" | "p" | "t" => emit(Kind::Query, sequence),
        _ => {}
    }
}
