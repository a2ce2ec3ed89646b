//! Keeping a spare checkout ready for the workspaces that were used last.

use std::sync::Arc;
use std::time::Duration;

use crate::basics::lock;
use crate::folders::remove_in_background;
use crate::git::Repo;
use crate::supervisor::Supervisor;

const MAX_SPARES: usize = 4;
/// The run that has just begun comes first.
const YIELD: Duration = Duration::from_secs(1);
const MIN_FREE_BYTES: u64 = 2 << 30;

pub fn replenish(supervisor: &Arc<Supervisor>, repo: &Repo) {
    if !supervisor.limits.borrow().storage.spare_worktrees || !repo.is_worth_a_spare() {
        return;
    }
    let mut recent = lock(&supervisor.spared);
    recent.retain(|workspace| *workspace != repo.workspace);
    recent.insert(0, repo.workspace.clone());
    if let Some(oldest) = (recent.len() > MAX_SPARES).then(|| recent.pop()).flatten() {
        let (place, trash) =
            (supervisor.folders.spare(&oldest), supervisor.folders.temp().join(crate::basics::new_id::<String>()));
        // Moved away in one step, so that no run can take half of it.
        let _ = std::fs::rename(place, &trash).map(|()| remove_in_background(trash));
    }
    let (supervisor, repo) = (supervisor.clone(), repo.clone());
    tokio::spawn(async move {
        tokio::time::sleep(YIELD).await;
        let _one_at_a_time = supervisor.sparing.lock().await;
        let (folders, place) = (&supervisor.folders, supervisor.folders.spare(&repo.workspace));
        if !place.exists()
            && folders.free_bytes() > MIN_FREE_BYTES
            && let Err(error) = repo.make_spare(&place, &folders.temp()).await
        {
            tracing::warn!("could not make a spare worktree: {error}");
        }
    });
}
