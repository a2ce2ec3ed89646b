//! The machines that the app knows, and the one that all its windows show: `machines.json` in the shell's folder.
//!
//! Invariant: a page talks to one machine for as long as it lives. A switch loads new pages.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use reeve_client::{Host, Machine};
use reeve_contracts::{ApiError, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager, State};
use tokio::sync::watch;

use crate::supervisor::{Supervisor, observer};
use crate::{lock, windows};

const MAX_HOSTS: usize = 50;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    hosts: Vec<String>,
    current: Option<String>,
}

pub struct Machines {
    file: PathBuf,
    here: Machine,
    local: Supervisor,
    /// Held across every change of the file.
    remote: Mutex<Vec<Supervisor>>,
    current: watch::Sender<Supervisor>,
    /// Counts the switches that were asked for, so that a slow one cannot undo a later one.
    asked: AtomicU64,
}

impl Machines {
    /// A missing or damaged file means this machine alone.
    pub fn load(folder: &Path, here: Machine) -> Self {
        let file = folder.join("machines.json");
        let kept: Kept = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        let hosts = kept.hosts.iter().filter_map(|host| host.parse().ok());
        let remote: Vec<_> = hosts.map(|host| elsewhere(&here, host)).collect();
        let local = Supervisor::new(here.clone());
        let current = remote.iter().find(|each| name(each) == kept.current).unwrap_or(&local).clone();
        let (remote, current) = (Mutex::new(remote), watch::Sender::new(current));
        Self { file, here, local, remote, current, asked: AtomicU64::new(0) }
    }

    pub fn current(&self) -> Supervisor {
        self.current.borrow().clone()
    }

    pub fn follow(&self) -> watch::Receiver<Supervisor> {
        self.current.subscribe()
    }

    async fn reach(&self, host: Host) -> Result<Supervisor> {
        let known = lock(&self.remote).iter().find(|each| each.host() == Some(&host)).cloned();
        let supervisor = known.unwrap_or_else(|| elsewhere(&self.here, host));
        supervisor.connect(observer()).await?;
        Ok(supervisor)
    }

    /// Gives whether that changed anything.
    fn choose(&self, next: Supervisor) -> Result<bool> {
        let mut remote = lock(&self.remote);
        if next.host() == self.current().host() {
            return Ok(false);
        }
        if next.host().is_some() && remote.iter().all(|each| each.host() != next.host()) {
            if remote.len() >= MAX_HOSTS {
                let message = format!("Reeve keeps at most {MAX_HOSTS} machines.");
                return Err(ApiError::new(ErrorCode::LimitReached, message).hint("Remove one first."));
            }
            remote.push(next.clone());
        }
        self.current.send_replace(next);
        // A full disk must not keep anybody on a machine.
        if let Err(error) = self.save(&remote) {
            eprintln!("warning: the machines were not saved: {error}");
        }
        Ok(true)
    }

    fn save(&self, remote: &[Supervisor]) -> Result<()> {
        let kept = Kept { hosts: remote.iter().filter_map(name).collect(), current: name(&self.current()) };
        let draft = self.file.with_extension("new");
        fs::write(&draft, serde_json::to_vec_pretty(&kept)?)?;
        Ok(fs::rename(draft, &self.file)?)
    }
}

fn elsewhere(here: &Machine, host: Host) -> Supervisor {
    Supervisor::new(Machine { host: Some(host), ..here.clone() })
}

fn name(supervisor: &Supervisor) -> Option<String> {
    supervisor.host().map(Host::to_string)
}

#[tauri::command]
pub fn list_hosts(machines: State<Machines>) -> Vec<String> {
    lock(&machines.remote).iter().filter_map(name).collect()
}

/// A host must answer first, and is then remembered. The way back to this machine, `None`, is always open.
#[tauri::command]
pub async fn switch_machine(app: AppHandle, host: Option<String>) -> Result<()> {
    let machines = app.state::<Machines>();
    let turn = machines.asked.fetch_add(1, Ordering::SeqCst) + 1;
    let next = match host {
        Some(host) => machines.reach(host.parse()?).await?,
        None => machines.local.clone(),
    };
    if machines.asked.load(Ordering::SeqCst) == turn && machines.choose(next)? {
        windows::start_over(&app);
    }
    Ok(())
}

#[tauri::command]
pub fn forget_host(machines: State<Machines>, host: String) -> Result<()> {
    let (host, mut remote) = (host.parse::<Host>()?, lock(&machines.remote));
    if machines.current().host() == Some(&host) {
        return Err(ApiError::new(ErrorCode::WrongState, format!("The windows are showing {host}."))
            .hint("Switch to another machine first."));
    }
    remote.extract_if(.., |each| each.host() == Some(&host)).for_each(|gone| gone.restart.call_off());
    machines.save(&remote)
}
