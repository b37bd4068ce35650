//! The filter of `examples/kalman.rs`, in nalgebra.

use nalgebra::{SMatrix, SVector};

use super::example;

#[derive(Clone)]
pub struct Kalman<const N: usize, const M: usize> {
    pub state: SVector<f64, N>,
    pub covariance: SMatrix<f64, N, N>,
    motion: SMatrix<f64, N, N>,
    motion_noise: SMatrix<f64, N, N>,
    sensor: SMatrix<f64, M, N>,
    sensor_noise: SMatrix<f64, M, M>,
}

impl<const N: usize, const M: usize> Kalman<N, M> {
    pub fn like(filter: &example::Kalman<N, M>) -> Self {
        Self {
            state: filter.state.into(),
            covariance: filter.covariance.into(),
            motion: filter.motion.into(),
            motion_noise: filter.motion_noise.into(),
            sensor: filter.sensor.into(),
            sensor_noise: filter.sensor_noise.into(),
        }
    }

    pub fn step(&mut self, measured: SVector<f64, M>) -> Option<()> {
        let state = self.motion * self.state;
        let covariance = self.motion * self.covariance * self.motion.transpose() + self.motion_noise;

        let seen = self.sensor * covariance;
        let spread = seen * self.sensor.transpose() + self.sensor_noise;
        let gain = seen.transpose() * spread.try_inverse()?;
        self.state = state + gain * (measured - self.sensor * state);

        let kept = SMatrix::<f64, N, N>::identity() - gain * self.sensor;
        self.covariance = kept * covariance * kept.transpose() + gain * self.sensor_noise * gain.transpose();
        Some(())
    }
}
