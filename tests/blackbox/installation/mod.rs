//! Updates, restarts, going back a version, diagnostics, the manual, and a supervisor on another machine.

mod diagnostics;
mod manual;
mod remote;
mod updates;
mod versions;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::harness::Helper;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Starts a server, and gives the first line that it prints.
fn serve(command: &mut Command) -> (Helper, String) {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
    (Helper(child), line.expect("the server did not start").unwrap())
}
