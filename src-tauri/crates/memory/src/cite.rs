//! Citations: taking exact lines, and finding them again.

use reeve_contracts::{ApiError, Citation, CitedSpan, ErrorCode, MemoryPage, Result};

const MAX_LINES: u32 = 200;
const MAX_QUOTE_BYTES: usize = 8 << 10;

/// Cites these lines of a file's text, as code.
pub fn take(span: &CitedSpan, text: &str) -> Result<Citation> {
    let (CitedSpan { path, start, end }, lines) = (span.clone(), text.lines().collect::<Vec<_>>());
    let refused = |why: String| {
        ApiError::new(ErrorCode::InvalidRequest, format!("Lines {start} to {end} of {path} cannot be cited: {why}"))
            .hint("Cite the few lines that show what the page says, counting from 1.")
    };
    let cited = start.checked_sub(1).and_then(|from| lines.get(from as usize..end as usize));
    let quote = cited.ok_or_else(|| refused(format!("it has lines 1 to {}", lines.len())))?.join("\n");
    if quote.trim().is_empty() {
        return Err(refused("they are empty".into()));
    }
    if end - start >= MAX_LINES || quote.len() > MAX_QUOTE_BYTES {
        return Err(refused(format!("a citation takes at most {MAX_LINES} lines and 8 KiB")));
    }
    let copies = places(&quote, text).len() as u32;
    Ok(Citation { path, start, end, quote, copies, ..Citation::default() })
}

/// The lines at which the quote begins.
fn places(quote: &str, text: &str) -> Vec<u32> {
    let (quote, lines): (Vec<_>, Vec<_>) =
        (quote.split('\n').map(str::trim_end).collect(), text.lines().map(str::trim_end).collect());
    lines.windows(quote.len()).zip(1..).filter(|(window, _)| *window == quote).map(|(_, line)| line).collect()
}

/// The line at which the cited lines begin in the file as it is now. None if they have changed or gone.
pub fn find(citation: &Citation, text: &str) -> Option<u32> {
    let places = places(&citation.quote, text);
    let nearest = places.iter().copied().min_by_key(|line| line.abs_diff(citation.start))?;
    (nearest == citation.start || places.len() >= citation.copies as usize).then_some(nearest)
}

/// Takes up what [`find`] said.
pub fn mark(citation: &mut Citation, found: Option<u32>) {
    citation.stale = found.is_none();
    if let Some(start) = found {
        (citation.start, citation.end) = (start, start + citation.end.saturating_sub(citation.start));
    }
}

pub fn any_stale(citations: &[Citation]) -> bool {
    citations.iter().any(|citation| citation.stale)
}

/// Whether the two say the same from the same lines, wherever those have moved and whatever their terms.
pub fn same(one: Option<&MemoryPage>, other: Option<&MemoryPage>) -> bool {
    fn content(page: &MemoryPage) -> impl PartialEq {
        let quotes: Vec<_> = page.citations.iter().map(|it| (&it.path, &it.quote)).collect();
        (&page.title, page.kind, &page.tags, &page.body, quotes)
    }
    one.map(content) == other.map(content)
}
