//! The pieces of the reference: one element at a time, in `i128` and `f64`.

use std::cmp::Ordering;

use num_complex::Complex;
use shapebound::DType;

use crate::array::{Array, Num};

/// Calls `f` with each index, in row-major order.
pub fn each_index(shape: &[usize], mut f: impl FnMut(&[usize])) {
    let mut index = vec![0; shape.len()];
    for _ in 0..shape.iter().product() {
        f(&index);
        let mut axis = shape.len();
        while axis > 0 {
            axis -= 1;
            index[axis] += 1;
            if index[axis] < shape[axis] {
                break;
            }
            index[axis] = 0;
        }
    }
}

/// A shape or an index, with one entry replaced by any number of others.
pub fn spliced(items: &[usize], axis: usize, new: &[usize]) -> Vec<usize> {
    [&items[..axis], new, &items[axis + 1..]].concat()
}

pub fn broadcast(shapes: &[&[usize]]) -> Vec<usize> {
    let mut shape = vec![1; shapes.iter().map(|shape| shape.len()).max().unwrap()];
    for each in shapes {
        shape.iter_mut().rev().zip(each.iter().rev()).filter(|(_, len)| **len != 1).for_each(|(to, len)| *to = *len);
    }
    shape
}

impl Array {
    pub fn build(dtype: DType, shape: &[usize], mut f: impl FnMut(&[usize]) -> Num) -> Self {
        let mut data = Vec::new();
        each_index(shape, |index| data.push(f(index)));
        Self::new(dtype, shape, data)
    }

    /// The flat position for an index of a shape that this one broadcasts to.
    pub fn flat(&self, index: &[usize]) -> usize {
        let (shape, mut flat, mut axis) = (&self.shape[..], 0, 0);
        while axis < shape.len() {
            flat = flat * shape[axis] + index[index.len() - shape.len() + axis] % shape[axis];
            axis += 1;
        }
        flat
    }

    pub fn at(&self, index: &[usize]) -> Num {
        self.data[self.flat(index)]
    }

    /// An array of this type whose element at each index is ours at `source(index)`.
    pub fn moved(&self, shape: &[usize], source: impl Fn(&[usize]) -> Vec<usize>) -> Self {
        Self::build(self.dtype, shape, |index| self.at(&source(index)))
    }

    /// The listed positions of an axis.
    pub fn picked(&self, axis: usize, positions: &[usize]) -> Self {
        let shape = spliced(&self.shape, axis, &[positions.len()]);
        self.moved(&shape, |index| spliced(index, axis, &[positions[index[axis]]]))
    }

    pub fn reshaped(&self, shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), ..self.clone() }
    }

    /// Replaces each lane along an axis by one of `len` elements.
    pub fn along(&self, dtype: DType, axis: usize, len: usize, f: impl Fn(&[Num]) -> Vec<Num>) -> Self {
        let (own, step) = (self.shape[axis], self.shape[axis + 1..].iter().product::<usize>());
        let shape = spliced(&self.shape, axis, &[len]);
        let mut data = vec![Num::Int(0); shape.iter().product()];
        for outer in 0..self.shape[..axis].iter().product() {
            for inner in 0..step {
                let lane: Vec<Num> = (0..own).map(|at| self.data[(outer * own + at) * step + inner]).collect();
                f(&lane).into_iter().enumerate().for_each(|(at, num)| data[(outer * len + at) * step + inner] = num);
            }
        }
        Self::new(dtype, &shape, data)
    }
}

impl Num {
    pub fn position(self) -> usize {
        self.f64() as usize
    }

    pub fn is_true(self) -> bool {
        self.complex() != Complex::ZERO
    }

    pub fn is_nan(self) -> bool {
        self.f64().is_nan()
    }

    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Self::Int(a.wrapping_add(b)),
            _ => Self::Inexact(self.complex() + other.complex()),
        }
    }

    pub fn times(self, other: Self) -> Self {
        match (self, other, self.complex(), other.complex()) {
            (Self::Int(a), Self::Int(b), ..) => Self::Int(a.wrapping_mul(b)),
            (.., a, b) if a.im == 0.0 && b.im == 0.0 => Self::real(a.re * b.re),
            (.., a, b) => Self::Inexact(a * b),
        }
    }

    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            _ => self.f64().partial_cmp(&other.f64()),
        }
    }

    /// Whether this replaces `best` in a search toward one side, in which the first NaN wins.
    pub fn beats(self, best: Self, side: Ordering) -> bool {
        !best.is_nan() && (self.is_nan() || self.compare(best) == Some(side))
    }
}

pub fn sum(terms: impl IntoIterator<Item = Num>) -> Num {
    terms.into_iter().fold(Num::Int(0), Num::plus)
}
