//! One workload, as shapebound and each peer write it.

use std::collections::BTreeMap;

use shapebound::kinds::Storage;
use shapebound::{Element, Shape, TensorBase};

use crate::timing::{Timed, interleave};

/// A result's elements, in the order of ours.
pub trait Values {
    fn values(&self) -> Vec<f64>;
}

impl<T: Element, S: Shape, K: Storage<T, S>> Values for TensorBase<T, S, K> {
    fn values(&self) -> Vec<f64> {
        self.view().cast::<f64>().into_vec()
    }
}

impl<T: Values, D: ndarray::Dimension> Values for ndarray::Array<T, D> {
    fn values(&self) -> Vec<f64> {
        self.iter().flat_map(Values::values).collect()
    }
}

impl Values for candle_core::Result<candle_core::Tensor> {
    fn values(&self) -> Vec<f64> {
        let tensor = self.as_ref().expect("candle's result");
        tensor.to_dtype(candle_core::DType::F64).and_then(|all| all.flatten_all()?.to_vec1()).expect("candle's values")
    }
}

// The column-major crates hold every matrix transposed, so that they see the same memory as the others.
impl<R: nalgebra::Dim, C: nalgebra::Dim, S: nalgebra::RawStorage<f32, R, C>> Values for nalgebra::Matrix<f32, R, C, S> {
    fn values(&self) -> Vec<f64> {
        self.iter().map(|&x| x.into()).collect()
    }
}

impl Values for faer::Mat<f32> {
    fn values(&self) -> Vec<f64> {
        self.col_iter().flat_map(|column| column.iter().map(|&x| x.into())).collect()
    }
}

impl Values for glam::Mat4 {
    fn values(&self) -> Vec<f64> {
        self.to_cols_array().map(f64::from).into()
    }
}

impl Values for f32 {
    fn values(&self) -> Vec<f64> {
        vec![f64::from(*self)]
    }
}

impl Values for usize {
    fn values(&self) -> Vec<f64> {
        vec![*self as f64]
    }
}

pub struct Row<'a> {
    pub ours: Timed<'a>,
    pub result: Vec<f64>,
    /// A peer may have several forms, of which the fastest counts.
    peers: Vec<(&'static str, Timed<'a>)>,
}

impl<'a> Row<'a> {
    pub fn new<R: Values>(mut ours: impl FnMut() -> R + 'a) -> Self {
        Self { result: ours().values(), ours: Timed::new(ours), peers: Vec::new() }
    }

    /// Panics unless the peer's result agrees with ours. The margin is for peers that sum long runs naively.
    pub fn peer<R: Values>(mut self, name: &'static str, mut call: impl FnMut() -> R + 'a) -> Self {
        let theirs = call().values();
        assert_eq!(theirs.len(), self.result.len(), "{name} gives another number of elements");
        let scale = self.result.iter().map(|x| x.abs()).sum::<f64>() / self.result.len() as f64;
        let whole_numbers = self.result.iter().all(|x| x.fract() == 0.0) && self.result.len() > 1;
        for (at, (ours, theirs)) in self.result.iter().zip(theirs).enumerate() {
            let margin = if whole_numbers { 0.0 } else { 2e-4 * ours.abs().max(scale) };
            assert!((ours - theirs).abs() <= margin, "{name} gives {theirs} at {at}, and shapebound {ours}");
        }
        self.peers.push((name, Timed::new(call)));
        self
    }

    /// A form that is worth trying only with more than one thread.
    pub fn parallel_peer<R: Values>(self, name: &'static str, call: impl FnMut() -> R + 'a) -> Self {
        if rayon::current_num_threads() > 1 { self.peer(name, call) } else { self }
    }

    /// Gives each form of each peer one turn.
    pub fn sample_peers(&mut self) -> Vec<(&'static str, f64)> {
        self.peers.iter_mut().map(|(name, timed)| (*name, timed.sample())).collect()
    }

    /// Lowers each time in `least` to this row's.
    pub fn measure(mut self, least: &mut Times) {
        let peers = self.peers.iter_mut().map(|(_, timed)| timed);
        interleave(&mut std::iter::once(&mut self.ours).chain(peers).collect::<Vec<_>>());
        least.ours = self.ours.micros().min(least.ours);
        for (name, timed) in &self.peers {
            least.lower_peer(name, timed.micros());
        }
    }
}

/// In microseconds.
pub struct Times {
    pub ours: f64,
    pub peers: BTreeMap<String, f64>,
}

impl Times {
    pub fn lower_peer(&mut self, name: &str, micros: f64) {
        let best = self.peers.entry(name.to_owned()).or_insert(micros);
        *best = micros.min(*best);
    }
}

impl Default for Times {
    fn default() -> Self {
        Self { ours: f64::INFINITY, peers: BTreeMap::new() }
    }
}
