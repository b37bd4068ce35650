//! One version of a program, ready to be timed and compared.

use std::hint::black_box;
use std::time::{Duration, Instant};

use shapebound::prelude::*;

use crate::inputs::Inputs;

/// A program's name, and how to prepare this version of it.
pub type Entry = (&'static str, fn(&Inputs) -> Version);

/// A turn is several calls, because a large input takes several passes to settle in the last cache.
const TURN: Duration = Duration::from_millis(40);

/// Runs once, appends the outputs to the list if there is one, and returns the time.
type Call = Box<dyn FnMut(Option<&mut Vec<Vec<f64>>>) -> Duration>;

pub struct Version(Call);

impl Version {
    /// Each run gets a fresh copy of `changed`, and only `run` is timed. The outputs are `changed`, then the result.
    pub fn new<C, R>(changed: C, mut run: impl FnMut(&mut C) -> R + 'static) -> Self
    where
        C: Outputs + Clone + 'static,
        R: Outputs,
    {
        Self(Box::new(move |outputs| {
            let mut changed = changed.clone();
            let start = Instant::now();
            let result = black_box(run(black_box(&mut changed)));
            let time = start.elapsed();
            if let Some(outputs) = outputs {
                (changed, result).append_to(outputs);
            }
            time
        }))
    }

    pub fn outputs(&mut self) -> Vec<Vec<f64>> {
        let mut outputs = Vec::new();
        (self.0)(Some(&mut outputs));
        outputs
    }

    /// The least time of one turn's runs, in seconds.
    pub fn turn(&mut self) -> f64 {
        let (start, mut least) = (Instant::now(), (self.0)(None));
        while start.elapsed() < TURN {
            least = least.min((self.0)(None));
        }
        least.as_secs_f64()
    }
}

/// Row-major arrays to compare. A complex one counts as its real parts, then its imaginary parts.
pub trait Outputs {
    fn append_to(self, outputs: &mut Vec<Vec<f64>>);
}

macro_rules! real_outputs {
    ($($type:ty),+) => {$(
        impl Outputs for Vec<$type> {
            fn append_to(self, outputs: &mut Vec<Vec<f64>>) {
                outputs.push(self.into_iter().map(|x| x as f64).collect());
            }
        }
    )+};
}
real_outputs!(f32, f64, i32, i64);

impl Outputs for Vec<num_complex::Complex<f64>> {
    fn append_to(self, outputs: &mut Vec<Vec<f64>>) {
        self.into_iter().map(|z| (z.re, z.im)).collect::<(Vec<_>, Vec<_>)>().append_to(outputs);
    }
}

impl<T, S: Shape> Outputs for Tensor<T, S>
where
    Vec<T>: Outputs,
{
    fn append_to(self, outputs: &mut Vec<Vec<f64>>) {
        self.into_vec().append_to(outputs);
    }
}

impl Outputs for () {
    fn append_to(self, _: &mut Vec<Vec<f64>>) {}
}

impl<A: Outputs, B: Outputs> Outputs for (A, B) {
    fn append_to(self, outputs: &mut Vec<Vec<f64>>) {
        self.0.append_to(outputs);
        self.1.append_to(outputs);
    }
}

impl<A: Outputs, B: Outputs, C: Outputs> Outputs for (A, B, C) {
    fn append_to(self, outputs: &mut Vec<Vec<f64>>) {
        ((self.0, self.1), self.2).append_to(outputs);
    }
}
