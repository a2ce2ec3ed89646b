//! Turns a reply's bytes into text to send, holding back whatever may yet become a marker or a whole character.

#[derive(Default)]
pub struct Scanner {
    held: Vec<u8>,
    /// Some text of this part of the reply has been sent.
    begun: bool,
    /// This part follows a marker, so the space before it only sets the two apart.
    trims: bool,
}

pub struct Marker<'a, T> {
    pub text: &'a str,
    /// It counts only before any other text.
    pub leading: bool,
    pub meaning: T,
}

pub struct Found<T> {
    pub meaning: T,
    /// The space that was before it.
    pub space: String,
    /// Where the marker begins, counted back from the end of what has been pushed.
    pub back: usize,
}

impl Scanner {
    /// The text that is now certain, and the marker that ends it, if any. What follows a marker stays held.
    pub fn push<T: Copy>(&mut self, bytes: &[u8], markers: &[Marker<T>]) -> (String, Option<Found<T>>) {
        self.held.extend(bytes);
        let blank = self.held.len() - self.held.trim_ascii_start().len();
        let counts =
            |marker: &&Marker<T>, at: usize| !marker.text.is_empty() && (!marker.leading || !self.begun && at == blank);
        let at = |at: usize| markers.iter().filter(move |marker| counts(marker, at)).map(move |marker| (at, marker));
        let candidates = || (0..self.held.len()).flat_map(at);
        let whole = candidates().find(|(at, marker)| self.held[*at..].starts_with(marker.text.as_bytes()));
        if let Some((at, marker)) = whole {
            let (back, end) = (self.held.len() - at, self.held[..at].trim_ascii_end().len());
            let space = String::from_utf8_lossy(&self.held[end..at]).into_owned();
            let text = self.release(end);
            self.held.drain(..space.len() + marker.text.len());
            (self.begun, self.trims) = (false, true);
            return (text, Some(Found { meaning: marker.meaning, space, back }));
        }
        let partial = candidates().find(|(at, marker)| marker.text.as_bytes().starts_with(&self.held[*at..]));
        let certain = &self.held[..partial.map_or(self.held.len(), |(at, _)| at)];
        let unfinished = certain.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let end = certain[..certain.len() - unfinished].trim_ascii_end().len();
        (self.release(end), None)
    }

    pub fn discard(&mut self) {
        self.held.clear();
    }

    pub fn finish(&mut self) -> String {
        self.release(self.held.len())
    }

    fn release(&mut self, end: usize) -> String {
        let bytes: Vec<u8> = self.held.drain(..end).collect();
        let bytes = if self.trims && !self.begun { bytes.trim_ascii_start() } else { &bytes };
        self.begun |= !bytes.is_empty();
        String::from_utf8_lossy(bytes).into_owned()
    }
}
