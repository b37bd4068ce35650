//! The same input in each crate's types.

use shapebound::prelude::*;

/// A number in -1..1 that depends only on its position and the seed. python_peers.py has the same formula.
pub fn noise(seed: u32, position: usize) -> f32 {
    let mixed = (position as u32).wrapping_add(seed << 26).wrapping_mul(0x9E37_79B1);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x85EB_CA6B);
    ((mixed ^ (mixed >> 13)) >> 8) as f32 / (1 << 23) as f32 - 1.0
}

pub struct Input<S: Shape, D> {
    pub ours: Tensor<f32, S>,
    pub ndarray: ndarray::Array<f32, D>,
    pub candle: candle_core::Tensor,
}

pub type Vector<const N: usize> = Input<shape![N], ndarray::Ix1>;
pub type Matrix<const R: usize, const C: usize> = Input<shape![R, C], ndarray::Ix2>;

impl<S: FixedShape, D: ndarray::Dimension> Input<S, D> {
    pub fn new(seed: u32) -> Self {
        Self::from_fn(|position| noise(seed, position))
    }

    pub fn from_fn(element: impl Fn(usize) -> f32) -> Self {
        let dims = S::SHAPE.dims();
        let dims = dims.as_ref();
        let data: Vec<f32> = (0..dims.iter().product()).map(element).collect();
        let ndarray = ndarray::Array::from_shape_vec(dims, data.clone()).and_then(|any| any.into_dimensionality());
        Self {
            ours: Tensor::from_vec(data.clone()).expect("the shape's count"),
            ndarray: ndarray.expect("the shape's rank"),
            candle: candle_core::Tensor::from_vec(data, dims, &candle_core::Device::Cpu).expect("the shape's count"),
        }
    }

    pub fn data(&self) -> &[f32] {
        self.ours.as_slice().expect("a tensor is dense")
    }

    /// Transposed: each of our rows is a column.
    pub fn nalgebra(&self) -> nalgebra::DMatrix<f32> {
        let row = self.ndarray.shape()[S::RANK - 1];
        nalgebra::DMatrix::from_column_slice(row, self.data().len() / row, self.data())
    }

    /// Transposed: each of our rows is a column.
    pub fn faer(&self) -> faer::Mat<f32> {
        let row = self.ndarray.shape()[S::RANK - 1];
        faer::MatRef::from_column_major_slice(self.data(), row, self.data().len() / row).to_owned()
    }
}
