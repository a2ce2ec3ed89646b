//! Giving back the slots of the gate's checkouts. No verdict waits for it.

use reeve_contracts::{CheckKind, Result};

use super::bench::Bench;
use super::runs::Runs;
use super::site::Site;
use crate::slots::Lease;

/// Has the bench's slot torn down when it is dropped, however the work there ended.
pub struct Afterwards<'a>(pub &'a Bench);

impl Drop for Afterwards<'_> {
    fn drop(&mut self) {
        if self.0.lease.owes_teardown() {
            let bench = self.0.clone();
            self.0.site.in_background("tear a slot down", async move { quietly(&bench).await.map(drop) });
        }
    }
}

/// Runs every command of it that is planned, since each may undo something else. Whether all passed.
pub(crate) async fn run(bench: &Bench, runs: &mut Runs<'_>) -> Result<bool> {
    let (commands, mut passed) = (runs.of(CheckKind::Teardown), true);
    for index in &commands {
        passed &= bench.run(runs, *index).await?;
    }
    if passed && !commands.is_empty() {
        bench.lease.settle()?;
    }
    Ok(passed)
}

pub(crate) async fn quietly(bench: &Bench) -> Result<bool> {
    let mut runs = Runs::new(&|_| {});
    runs.plan_teardown(&bench.site.policy);
    let passed = run(bench, &mut runs).await?;
    if !passed {
        tracing::warn!(workspace = %bench.site.repo.workspace, "the teardown of slot {} failed", bench.lease.slot);
    }
    Ok(passed)
}

/// Gives each abandoned slot of the workspace one more teardown, in a checkout of the target.
pub fn reclaim(site: &Site) -> Result<()> {
    for lease in Lease::abandoned(&site.supervisor, &site.repo.workspace)? {
        let Site { supervisor, repo, target, .. } = site.clone();
        site.in_background("reclaim a slot", async move {
            let _one_at_a_time = supervisor.gate.reclaiming.lock().await;
            // The site's own policy may be one that is only being tried.
            let site = super::site_at(&supervisor, &repo, &target, repo.target_tip(&target).await?).await?;
            let bench = Bench::in_slot(&site, &site.onto, None, lease).await?;
            if !quietly(&bench).await? {
                // It may need what set-up installs.
                let mut runs = Runs::new(&|_| {});
                runs.plan_setup(&site.policy);
                bench.set_up(&mut runs).await?;
                quietly(&bench).await?;
            }
            bench.lease.settle()
        });
    }
    Ok(())
}
