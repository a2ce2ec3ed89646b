//! What the command line points at: files, folders and the current checkout.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reeve_contracts::{ApiError, ErrorCode, MAX_TEXT_BYTES, Result};

use crate::elsewhere::Elsewhere;

/// A file's text, byte for byte; stdin's for `-`.
pub fn text(path: &Path) -> Result<String> {
    String::from_utf8(read(path, MAX_TEXT_BYTES)?).map_err(|error| {
        let at = error.utf8_error().valid_up_to();
        ApiError::new(ErrorCode::InvalidRequest, format!("{} is not UTF-8 text (at byte {at}).", path.display()))
            .hint("Convert it, for example with `iconv -t UTF-8`.")
    })
}

/// Stops reading at the limit, so that an endless file fails quickly too.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut fill = |source: &mut dyn Read| source.take(limit as u64 + 1).read_to_end(&mut bytes);
    let read = match path.to_str() {
        Some("-") => fill(&mut std::io::stdin()),
        _ => File::open(path).and_then(|mut file| fill(&mut file)),
    };
    read.map_err(|error| unreadable(path, &error))?;
    if bytes.len() > limit {
        let message = format!("{} is larger than {} MiB.", path.display(), limit >> 20);
        return Err(ApiError::new(ErrorCode::TooLarge, message)
            .hint("Shorten it, or commit it to the repository and name it in the objective."));
    }
    Ok(bytes)
}

/// On the supervisor's machine.
pub fn absolute(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let whole = match Elsewhere::get().filter(|_| path.is_relative()) {
        Some(elsewhere) => Path::new(&elsewhere.folder()?).join(path),
        None => path.into(),
    };
    let absolute = std::path::absolute(whole).map_err(|error| unreadable(path, &error))?;
    absolute.into_os_string().into_string().map_err(|path| {
        ApiError::new(ErrorCode::InvalidRequest, format!("The path {} is not UTF-8.", path.display()))
            .hint("Rename the folder.")
    })
}

/// What `git rev-parse` says in the current directory. Only the caller knows which worktree that is.
pub fn rev_parse(arguments: &[&str]) -> Option<String> {
    if Elsewhere::get().is_some() {
        return None;
    }
    let output = Command::new("git").arg("rev-parse").args(arguments).stderr(Stdio::null()).output().ok()?;
    let text = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
    Some(text.strip_suffix('\n')?.into())
}

pub fn encode(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn decode(data: &str) -> Result<Vec<u8>> {
    let garbled = |error| ApiError::new(ErrorCode::Internal, format!("The supervisor sent bad base64: {error}"));
    BASE64_STANDARD.decode(data).map_err(garbled)
}

fn unreadable(path: &Path, error: &std::io::Error) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("Cannot read {}: {error}", path.display())).hint("Check the path.")
}
