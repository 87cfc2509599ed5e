//! A queue with one worker, which takes the most urgent task, does a step of it and chooses again.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::process::return_freed_memory;

pub trait Worker: Send + 'static {
    type Task: Send;

    /// The highest goes first, and the oldest among equals.
    fn urgency(_task: &Self::Task) -> i64 {
        0
    }

    /// Gives the task back if there is more to do.
    fn step(&mut self, task: Self::Task) -> Option<Self::Task>;

    /// Lets go of what it holds between tasks.
    fn rest(&mut self);
}

pub struct Lane<T>(Arc<Shared<T>>);

struct Shared<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    tasks: Vec<T>,
    /// The worker has done a task since it last rested.
    awake: bool,
    closing: bool,
}

impl<T: Send + 'static> Lane<T> {
    /// The worker rests once after `idle` without a task, and then sleeps with no timer.
    pub fn start<W: Worker<Task = T>>(mut worker: W, idle: Duration) -> Self {
        let state = Mutex::new(State { tasks: Vec::new(), awake: false, closing: false });
        let shared = Arc::new(Shared { state, changed: Condvar::new() });
        let lane = Self(shared.clone());
        thread::spawn(move || {
            loop {
                let Some(task) = shared.next::<W>(idle) else {
                    worker.rest();
                    lock(&shared.state).awake = false;
                    shared.changed.notify_all();
                    return_freed_memory();
                    continue;
                };
                // A panic costs one request, whose responder reports it, and not the host.
                match panic::catch_unwind(AssertUnwindSafe(|| worker.step(task))) {
                    Ok(Some(unfinished)) => lock(&shared.state).tasks.insert(0, unfinished),
                    Ok(None) => {}
                    Err(_) => worker.rest(),
                }
            }
        });
        lane
    }

    pub fn push(&self, task: T) {
        lock(&self.0.state).tasks.push(task);
        self.0.changed.notify_all();
    }

    /// Waits until the worker has done its tasks and rested.
    pub fn close(self, deadline: Instant) {
        let mut state = lock(&self.0.state);
        state.closing = true;
        self.0.changed.notify_all();
        let patience = deadline.saturating_duration_since(Instant::now());
        drop(self.0.changed.wait_timeout_while(state, patience, |state| state.awake || !state.tasks.is_empty()));
    }
}

impl<T> Shared<T> {
    /// None when it is time to rest.
    fn next<W: Worker<Task = T>>(&self, idle: Duration) -> Option<T> {
        let state = lock(&self.state);
        let mut state = if state.awake {
            let waited = self.changed.wait_timeout_while(state, idle, |state| state.tasks.is_empty() && !state.closing);
            waited.unwrap_or_else(PoisonError::into_inner).0
        } else {
            self.changed.wait_while(state, |state| state.tasks.is_empty()).unwrap_or_else(PoisonError::into_inner)
        };
        let place = (0..state.tasks.len()).rev().max_by_key(|&place| W::urgency(&state.tasks[place]))?;
        state.awake = true;
        Some(state.tasks.remove(place))
    }
}

/// Also after a panic in another thread: that request has failed, and the others go on.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{self, SyncSender};

    use super::*;

    /// A task is a name, an urgency and a number of steps. Each step waits until the test has seen it.
    struct Reporter(SyncSender<&'static str>);

    impl Worker for Reporter {
        type Task = (&'static str, i64, u32);

        fn urgency(task: &Self::Task) -> i64 {
            task.1
        }

        fn step(&mut self, (name, urgency, steps): Self::Task) -> Option<Self::Task> {
            self.0.send(name).unwrap();
            assert_ne!(name, "panics");
            (steps > 1).then(|| (name, urgency, steps - 1))
        }

        fn rest(&mut self) {
            self.0.send("rest").unwrap();
        }
    }

    #[test]
    fn the_most_urgent_goes_first_a_panic_is_survived_and_the_worker_rests_once() {
        let (sender, seen) = mpsc::sync_channel(0);
        let lane = Lane::start(Reporter(sender), Duration::ZERO);
        for task in [("first", 9, 1), ("old", 1, 2), ("new", 1, 1), ("panics", 2, 5), ("urgent", 3, 2)] {
            lane.push(task);
        }
        let order: Vec<_> = seen.iter().take(9).collect();
        assert_eq!(order, ["first", "urgent", "urgent", "panics", "rest", "old", "old", "new", "rest"]);
        assert!(seen.recv_timeout(Duration::from_millis(20)).is_err());
    }
}
