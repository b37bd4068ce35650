//! Times closures against each other.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// One timed batch lasts about this long: far above the clock's grain, and short enough to fit between interruptions.
const BATCH: Duration = Duration::from_millis(2);
/// A turn is several batches, because a large input takes several passes to settle in the last cache.
const TURN: Duration = Duration::from_millis(15);

pub struct Timed<'a> {
    repeat: Box<dyn FnMut(u32) + 'a>,
    calls: u32,
    /// Microseconds per call, one entry per turn.
    samples: Vec<f64>,
}

impl<'a> Timed<'a> {
    /// The time includes allocating and dropping the result.
    pub fn new<R>(mut call: impl FnMut() -> R + 'a) -> Self {
        let repeat = move |calls| (0..calls).for_each(|_| _ = black_box(&call()));
        Self { repeat: Box::new(repeat), calls: 1, samples: Vec::new() }
    }

    fn batch(&mut self) -> Duration {
        let start = Instant::now();
        (self.repeat)(self.calls);
        start.elapsed()
    }

    /// Takes one turn, and returns its least time per call in microseconds.
    pub fn sample(&mut self) -> f64 {
        // Lets the threads of whatever ran before go to sleep.
        std::thread::sleep(Duration::from_micros(500));
        while self.batch() < BATCH / 2 && self.samples.is_empty() {
            self.calls *= 2;
        }
        let (start, mut least) = (Instant::now(), self.batch());
        while start.elapsed() < TURN {
            least = least.min(self.batch());
        }
        let micros = least.as_secs_f64() * 1e6 / f64::from(self.calls);
        self.samples.push(micros);
        micros
    }

    /// The least sample: noise only ever adds time.
    pub fn micros(&self) -> f64 {
        self.samples.iter().copied().fold(f64::INFINITY, f64::min)
    }
}

/// Samples each in turn, round after round, so that drift in the machine's speed falls on all alike.
pub fn interleave(all: &mut [&mut Timed<'_>]) {
    rounds(|| all.iter_mut().for_each(|timed| _ = timed.sample()));
}

/// Calls `round` 3 to 8 times, as its length allows.
pub fn rounds(mut round: impl FnMut()) {
    let start = Instant::now();
    for number in 0..8 {
        if number >= 3 && start.elapsed() > Duration::from_millis(600) {
            break;
        }
        round();
    }
}

pub fn geometric_mean(ratios: impl Iterator<Item = f64>) -> f64 {
    let logs: Vec<f64> = ratios.map(f64::ln).collect();
    (logs.iter().sum::<f64>() / logs.len() as f64).exp()
}
