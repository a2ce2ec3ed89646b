//! Holds the one loaded model of a kind, until it has been idle for long enough.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::Mutex;

use super::{Entry, Threads};
use crate::error::Result;

pub struct Shelf<T> {
    load: fn(&Path, usize) -> Result<T>,
    loaded: Mutex<Option<Loaded<T>>>,
}

struct Loaded<T> {
    /// With the time of its file, which may be replaced.
    source: (Entry, Option<SystemTime>),
    model: Arc<T>,
    used: Instant,
}

impl<T: Send + Sync + 'static> Shelf<T> {
    pub fn new(load: fn(&Path, usize) -> Result<T>) -> Self {
        Self { load, loaded: Mutex::default() }
    }

    /// Goes on loading if the request is abandoned, since the next one will want the same.
    pub async fn get(self: &Arc<Self>, entry: &Entry, threads: &Threads) -> Result<Arc<T>> {
        let (shelf, entry, threads) = (self.clone(), entry.clone(), threads.clone());
        let get = async move {
            let source = (entry.clone(), entry.path.metadata().and_then(|about| about.modified()).ok());
            let mut loaded = shelf.loaded.lock().await;
            // Another model goes first, to make room.
            let model = match loaded.take().filter(|loaded| loaded.source == source) {
                Some(loaded) => loaded.model,
                None => {
                    let load = shelf.load;
                    Arc::new(
                        threads.run(move || load(&entry.path, entry.context).map_err(|it| it.of(&entry.path))).await?,
                    )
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
        if let Some(busy) = loaded.as_mut().filter(|loaded| Arc::strong_count(&loaded.model) > 1) {
            busy.used = Instant::now();
        } else if let Some(unused) = loaded.take_if(|loaded| loaded.used.elapsed() >= idle) {
            tokio::task::spawn_blocking(move || drop(unused));
        }
    }
}
