//! Watching a run, and stopping it early.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Called with the number of concepts defined so far, and the number of all.
pub type Progress = Arc<dyn Fn(usize, usize) + Send + Sync>;

/// The caller's hold on a run. A run that is stopped still returns its best network so far.
#[derive(Clone, Default)]
pub struct Control {
    /// How long the run may take.
    pub time_limit: Option<Duration>,
    /// Set this, from any thread, to stop the run.
    pub stop: Arc<AtomicBool>,
    /// Told of progress.
    pub progress: Option<Progress>,
}

impl Control {
    /// The same hold, with only the time that is left of a run that began at `started`.
    pub(crate) fn after(&self, started: Instant) -> Control {
        Control { time_limit: self.time_limit.map(|limit| limit.saturating_sub(started.elapsed())), ..self.clone() }
    }

    /// Whether a run that began at `started` should end now.
    pub fn expired(&self, started: Instant) -> bool {
        self.stop.load(Ordering::Relaxed) || self.time_limit.is_some_and(|limit| started.elapsed() >= limit)
    }

    /// Reports that `defined` of `all` concepts have a definition.
    pub fn report(&self, defined: usize, all: usize) {
        if let Some(progress) = &self.progress {
            progress(defined, all);
        }
    }
}
