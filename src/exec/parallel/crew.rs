//! Borrows threads from the caller's rayon pool, without ever waiting for one to wake.
//!
//! A rayon scope blocks until each spawned job has run, so a sleeping or busy worker makes a short operation slower than
//! on one thread. Here the caller works through the tasks itself, and waits only for helpers that have joined in. A
//! helper then stays a moment, since one operation is usually followed by another.

#![allow(unsafe_code)]

use core::any::Any;
use core::hint::spin_loop;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicUsize};
use std::boxed::Box;
use std::panic::{catch_unwind, resume_unwind};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock, RwLockWriteGuard};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use super::Code;

/// Elsewhere `Instant::now` panics.
const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));
/// How long a thread spins before it sleeps: about twice the cost of waking it.
const PATIENCE: Duration = Duration::from_micros(100);
/// After this a helper takes no new batch and returns to the pool, so that a busy caller cannot starve other work.
const LONGEST_STAY: Duration = Duration::from_millis(5);

/// The tasks of one operation.
struct Batch<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    count: usize,
    claimed: AtomicUsize,
    claimed_from_back: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Batch<'_> {
    /// The caller takes tasks from the front and helpers from the back, so that across operations each tends to meet
    /// the data that is already in its cache.
    fn drain(&self, is_caller: bool) {
        let work = || {
            let mut front = 0..;
            while self.claimed.fetch_add(1, Relaxed) < self.count {
                let from_back = || self.count - 1 - self.claimed_from_back.fetch_add(1, Relaxed);
                (self.task)(front.next().filter(|_| is_caller).unwrap_or_else(from_back));
            }
        };
        if let Err(payload) = catch_unwind(AssertUnwindSafe(work)) {
            self.claimed.fetch_max(self.count, Relaxed);
            self.panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(payload);
        }
    }
}

/// One calling thread's helpers.
struct Crew {
    caller: ThreadId,
    /// A helper holds the read lock for as long as it uses the batch.
    batch: RwLock<Option<&'static Batch<'static>>>,
    batches_posted: AtomicUsize,
    /// Helpers that are queued in the pool, working or lingering.
    helpers: AtomicUsize,
    busy: AtomicBool,
}

std::thread_local! {
    static CREW: Arc<Crew> = Arc::new(Crew {
        caller: thread::current().id(),
        batch: RwLock::new(None),
        batches_posted: AtomicUsize::new(0),
        helpers: AtomicUsize::new(0),
        busy: AtomicBool::new(false),
    });
}

impl Crew {
    fn ask_for_helper(self: &Arc<Self>) {
        self.helpers.fetch_add(1, SeqCst);
        let crew = Arc::clone(self);
        rayon::spawn(move || crew.help());
    }

    fn help(self: &Arc<Self>) {
        // A caller inside a pool may find its own request still queued, once it is done.
        let last_seen = (thread::current().id() != self.caller).then(|| self.stay());
        self.helpers.fetch_sub(1, SeqCst);
        // A batch that was posted as this helper left has counted on it.
        if last_seen.is_some_and(|seen| seen != self.batches_posted.load(SeqCst)) {
            self.ask_for_helper();
        }
    }

    /// Works on batches while they keep coming, and gives the number of the last.
    fn stay(&self) -> usize {
        let arrived = Instant::now();
        let (mut seen, mut idle_since) = (0, arrived);
        while idle_since - arrived < LONGEST_STAY && idle_since.elapsed() < PATIENCE {
            let posted = self.batches_posted.load(SeqCst);
            if posted != seen
                && let Ok(batch) = self.batch.try_read()
            {
                batch.inspect(|batch| batch.drain(false));
                (seen, idle_since) = (posted, Instant::now());
            }
            spin_loop();
        }
        seen
    }

    fn lock(&self, code: Code) -> RwLockWriteGuard<'_, Option<&'static Batch<'static>>> {
        let mut waiting_since = None;
        loop {
            if let Ok(guard) = self.batch.try_write() {
                return guard;
            }
            if waiting_since.get_or_insert_with(Instant::now).elapsed() > 10 * PATIENCE {
                match (code == Code::Closure).then(rayon::yield_local).flatten() {
                    None => return self.batch.write().unwrap_or_else(PoisonError::into_inner),
                    Some(rayon::Yield::Idle) => thread::sleep(PATIENCE),
                    Some(rayon::Yield::Executed) => {}
                }
            }
            spin_loop();
        }
    }

    fn share(self: &Arc<Self>, code: Code, threads: usize, batch: &Batch<'_>) {
        struct Posted<'a>(&'a Crew, Code);
        impl Drop for Posted<'_> {
            fn drop(&mut self) {
                *self.0.lock(self.1) = None;
                self.0.busy.store(false, Relaxed);
            }
        }

        let _posted = Posted(self, code);
        // SAFETY: helpers use the batch only under the read lock, and `Posted` takes it back under the write lock
        // before this function returns or unwinds.
        *self.lock(code) = Some(unsafe { core::mem::transmute::<&Batch<'_>, &'static Batch<'static>>(batch) });
        self.batches_posted.fetch_add(1, SeqCst);
        (self.helpers.load(SeqCst)..threads - 1).for_each(|_| self.ask_for_helper());
        batch.drain(true);
    }
}

/// How many threads the caller's pool has. It is one if they cannot be started, or there is no clock to wait by.
pub(super) fn pool_size() -> usize {
    // Starts the global pool as any first use of rayon would, but gets an error where that would panic. WebAssembly is
    // left to rayon, which makes a pool of the current thread there.
    static GLOBAL_POOL_RUNS: LazyLock<bool> = LazyLock::new(|| match rayon::ThreadPoolBuilder::new().build_global() {
        Ok(()) => true,
        // An error with no cause says that someone else tried first. Only a panic tells if they failed.
        Err(error) => core::error::Error::source(&error).is_none() && catch_unwind(rayon::current_num_threads).is_ok(),
    });
    let has_pool = || cfg!(target_family = "wasm") || rayon::current_thread_index().is_some() || *GLOBAL_POOL_RUNS;
    if HAS_CLOCK && has_pool() { rayon::current_num_threads() } else { 1 }
}

pub(super) fn run(code: Code, threads: usize, count: usize, task: &(dyn Fn(usize) + Sync)) {
    let batch = Batch { task, count, claimed: 0.into(), claimed_from_back: 0.into(), panic: Mutex::new(None) };
    // A task that starts another operation, or a thread that is shutting down, works alone.
    match CREW.try_with(Arc::clone) {
        Ok(crew) if !crew.busy.swap(true, Relaxed) => crew.share(code, threads, &batch),
        _ => batch.drain(true),
    }
    if let Some(payload) = batch.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
        resume_unwind(payload);
    }
}
