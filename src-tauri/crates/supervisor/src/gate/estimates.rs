//! How long each command should take, by how long it took when it last passed.

use reeve_contracts::{CheckRun, CheckStatus, Result};

use super::runs::Runs;
use super::site::Site;
use crate::basics::digest;

/// A warm checkout can be many times quicker, so the two are kept apart.
fn key(site: &Site, run: &CheckRun, is_warm: bool) -> String {
    digest(format!("{} {is_warm} {} {}", site.repo.workspace, run.kind, run.run))
}

pub fn fill_in(site: &Site, runs: &mut Runs, is_warm: bool) -> Result<()> {
    site.supervisor.store.read(|tx| {
        runs.list.iter_mut().try_for_each(|run| {
            run.expected_ms = tx.usual_ms(&key(site, run, is_warm))?.or(tx.usual_ms(&key(site, run, !is_warm))?);
            Ok(())
        })
    })
}

pub fn learn(site: &Site, runs: &Runs, is_warm: bool) {
    let passed = runs.list.iter().filter(|run| run.status == CheckStatus::Passed);
    let mut timed = passed.filter_map(|run| Some((key(site, run, is_warm), run.duration_ms?)));
    if let Err(error) = site.supervisor.store.write(|tx| timed.try_for_each(|(key, ms)| tx.add_timing(&key, ms))) {
        tracing::warn!("could not keep how long the checks took: {error}");
    }
}
