//! Tracks a simulated boat with a Kalman filter: `cargo run --example kalman`.
//!
//! The filter is generic over the lengths of its state and its measurements, and a step allocates nothing. Drop the
//! `t()` from the sensor or the gain, and it no longer compiles.

use shapebound::Result;
use shapebound::prelude::*;

/// A column of `N` numbers.
pub type Vector<const N: usize> = Inline<f64, shape![N]>;
/// A matrix that lives on the stack.
pub type Matrix<const ROWS: usize, const COLS: usize> = Inline<f64, shape![ROWS, COLS]>;

/// Estimates a state of `N` numbers from measurements of `M`.
#[derive(Clone)]
pub struct Kalman<const N: usize, const M: usize> {
    /// The best estimate so far.
    pub state: Vector<N>,
    /// How uncertain the estimate is.
    pub covariance: Matrix<N, N>,
    /// Takes a state to the next one.
    pub motion: Matrix<N, N>,
    /// The covariance that each step adds.
    pub motion_noise: Matrix<N, N>,
    /// Takes a state to what the sensor would report.
    pub sensor: Matrix<M, N>,
    /// The covariance of a measurement.
    pub sensor_noise: Matrix<M, M>,
}

impl<const N: usize, const M: usize> Kalman<N, M> {
    /// Predicts the next state, and corrects it by a measurement. An error leaves the filter as it was.
    #[allow(clippy::needless_borrows_for_generic_args, reason = "a borrow spares the copy of a matrix")]
    pub fn step(&mut self, measured: Vector<M>) -> Result<()> {
        let state = self.motion.matmul(self.state);
        let covariance = self.motion.matmul(&self.covariance).matmul(self.motion.t()) + self.motion_noise;

        let seen = self.sensor.matmul(&covariance);
        let spread = seen.matmul(self.sensor.t()) + self.sensor_noise;
        let gain = seen.t().matmul(spread.inverse()?);
        self.state = state + gain.matmul(measured - self.sensor.matmul(state));

        // Joseph's form, which keeps the covariance positive definite in spite of rounding.
        let kept = Matrix::<N, N>::eye() - gain.matmul(&self.sensor);
        self.covariance = kept.matmul(&covariance).matmul(kept.t()) + gain.matmul(self.sensor_noise).matmul(gain.t());
        Ok(())
    }

    /// A filter for a point in `M` dimensions, measured once a second. Its state is the position, then the velocity,
    /// and so on. `drift` and `error` are the standard deviations of the motion and of the sensor.
    pub fn for_point(drift: f64, error: f64) -> Self {
        Self {
            state: Vector::zeros(),
            covariance: Matrix::eye() * 1e4,
            motion: Matrix::from_fn(|[row, col]| if col == row || col == row + M { 1.0 } else { 0.0 }),
            motion_noise: Matrix::eye() * drift.powi(2),
            sensor: Matrix::eye(),
            sensor_noise: Matrix::eye() * error.powi(2),
        }
    }
}

const SECONDS: usize = 120;
const SENSOR_ERROR: f64 = 10.0;

/// Noise with a mean of 0 and a variance of 1, the same in every run.
pub fn noise() -> impl FnMut() -> f64 {
    let mut state = 1u64;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        state as i64 as f64 / i64::MAX as f64 * 3f64.sqrt()
    }
}

fn main() -> Result<()> {
    let mut filter = Kalman::<4, 2>::for_point(0.2, SENSOR_ERROR);
    let (mut position, mut noise) = (Vector::<2>::zeros(), noise());
    let mut squared_errors = Vector::<2>::zeros();

    println!("A boat turns slowly at 5 m/s. Its sensor is off by about {SENSOR_ERROR} m on each axis.\n");
    println!("second {:>16} {:>16} {:>16} {:>6}", "true", "measured", "estimated", "speed");
    for second in 1..=SECONDS {
        let (sin, cos) = (second as f64 / 100.0).sin_cos();
        position += inline![cos, sin] * 5.0;
        let measured = position + inline![noise(), noise()] * SENSOR_ERROR;

        filter.step(measured)?;

        let [estimated, velocity] = filter.state.chunk::<0, 2>();
        squared_errors += Vector::new([measured - position, estimated - position].map(|miss| miss.dot(miss)));
        if second % 10 == 0 {
            let [truth, measured, estimated] = [position, measured, estimated].map(|point| format!("{point:.1}"));
            println!("{second:>6} {truth:>16} {measured:>16} {estimated:>16} {:>6.1}", velocity.norm_all());
        }
    }
    let [sensor, filtered] = (squared_errors / SECONDS as f64).sqrt().into_array();
    println!("\nroot mean square error: {sensor:.1} m measured, {filtered:.1} m estimated");
    Ok(())
}
