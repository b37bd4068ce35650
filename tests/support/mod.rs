//! What the tests of models and gradients share: PyTorch's cases, random views, and pools of threads.

#![allow(dead_code, unused_imports, reason = "each test program uses a part")]

mod cases;
mod views;

pub use cases::{Case, assert_close, cases};
pub use views::{Draws, Scattered};

/// How many random trials to run. `SHAPEBOUND_TRIALS` is 32 by default, and lower under an emulator.
pub fn trials() -> usize {
    setting("SHAPEBOUND_TRIALS", 32) as usize
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// The result of `work`, which must be the same on 1, 2 and 7 threads.
#[cfg(feature = "rayon")]
#[track_caller]
pub fn on_any_threads<R: PartialEq + Send>(work: impl Fn() -> R + Sync) -> R {
    let [one, two, seven] =
        [1, 2, 7].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(&work));
    assert!(one == two && one == seven, "the result depends on the number of threads");
    one
}
