//! Files that git does not hold, packed and unpacked as they are. No link is ever followed.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use walkdir::{DirEntry, WalkDir};

/// Packs what is under `root`, apart from what `skip` names by its inner path. Returns how many files that was,
/// once they are on disk.
pub fn pack(root: &Path, to: &Path, mut skip: impl FnMut(&Path, &DirEntry) -> bool) -> io::Result<u64> {
    let mut tar = tar::Builder::new(GzEncoder::new(File::create(to)?, Compression::fast()));
    tar.follow_symlinks(false);
    let inner = |entry: &DirEntry| entry.path().strip_prefix(root).unwrap_or(entry.path()).to_owned();
    let mut files = 0;
    for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| !skip(&inner(entry), entry)) {
        let entry = entry?;
        let kind = entry.file_type();
        // A socket or a pipe holds nothing.
        if kind.is_dir() || kind.is_file() || kind.is_symlink() {
            let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", entry.path().display()));
            tar.append_path_with_name(entry.path(), inner(&entry)).map_err(named)?;
            files += u64::from(!kind.is_dir());
        }
    }
    tar.into_inner()?.finish()?.sync_all()?;
    Ok(files)
}

pub fn unpack(from: &Path, into: &Path) -> io::Result<()> {
    let mut tar = tar::Archive::new(GzDecoder::new(BufReader::new(File::open(from)?)));
    tar.unpack(into)?;
    // The checksum is at the very end.
    io::copy(&mut tar.into_inner(), &mut io::sink()).map(drop)
}
