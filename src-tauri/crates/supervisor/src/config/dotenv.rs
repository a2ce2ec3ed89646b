//! `.env` files, as far as Reeve looks into them: one variable a line.

use std::path::Path;

/// Empty if it is no file that can be read.
pub fn read(path: &Path) -> String {
    let bytes = path.is_file().then(|| super::read(path).ok()).flatten().unwrap_or_default();
    encoding_rs::UTF_8.decode(&bytes).0.into()
}

/// Each name, with its value out of its quotes.
pub fn variables(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with('#')).filter_map(|line| {
        let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
        let quoted = ['"', '\''].into_iter().find_map(|quote| value.trim().strip_prefix(quote)?.split(quote).next());
        Some((name.trim(), quoted.or(value.split(" #").next())?.trim()))
    })
}
