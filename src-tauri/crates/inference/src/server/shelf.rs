//! Holds the one loaded model of a kind, until it has been idle for long enough.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::Mutex;

use super::{Entry, Threads};
use crate::error::Result;

const POLL: Duration = Duration::from_millis(20);

pub struct Shelf<T> {
    load: fn(&Path, usize) -> Result<T>,
    loaded: Arc<Mutex<Option<Loaded<T>>>>,
}

struct Loaded<T> {
    /// With the time of its file, which may be replaced.
    source: (Entry, Option<SystemTime>),
    model: Arc<T>,
    used: Instant,
}

impl<T> Loaded<T> {
    fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.model) > 1
    }
}

impl<T: Send + Sync + 'static> Shelf<T> {
    pub fn new(load: fn(&Path, usize) -> Result<T>) -> Self {
        Self { load, loaded: Arc::default() }
    }

    /// Once it has begun to load, it goes on if the request is abandoned, since the next one will want the same.
    pub async fn get(&self, entry: &Entry, threads: &Threads) -> Result<Arc<T>> {
        let source = (entry.clone(), entry.path.metadata().and_then(|about| about.modified()).ok());
        let mut loaded = self.loaded.clone().lock_owned().await;
        // Another model goes first, to make room, once the requests that have it are answered.
        while loaded.as_ref().is_some_and(|other| other.source != source && other.is_in_use()) {
            tokio::time::sleep(POLL).await;
        }
        let (load, entry, threads) = (self.load, entry.clone(), threads.clone());
        let get = async move {
            let model = match loaded.take() {
                Some(same) if same.source == source => same.model,
                other => {
                    let replace = move || {
                        drop(other);
                        load(&entry.path, entry.context).map_err(|error| error.of(&entry.path))
                    };
                    Arc::new(threads.run(replace).await?)
                }
            };
            *loaded = Some(Loaded { source, model: model.clone(), used: Instant::now() });
            Ok(model)
        };
        tokio::spawn(get).await.map_err(crate::Error::internal)?
    }

    pub fn holds(&self, entry: &Entry) -> bool {
        self.loaded.try_lock().is_ok_and(|loaded| loaded.as_ref().is_some_and(|loaded| loaded.source.0 == *entry))
    }

    pub fn sweep(&self, idle: Duration) {
        let Ok(mut loaded) = self.loaded.try_lock() else { return };
        if let Some(busy) = loaded.as_mut().filter(|loaded| loaded.is_in_use()) {
            busy.used = Instant::now();
        } else if let Some(unused) = loaded.take_if(|loaded| loaded.used.elapsed() >= idle) {
            // When that thread stops, the program's hook hands the freed pages back to the system.
            tokio::task::spawn_blocking(move || drop(unused));
        }
    }
}
