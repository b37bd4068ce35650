//! What travels between compare.py and us. A list of numbers is a line; a tensor is its lengths, then its elements as `f64`.
//! A complex operand has no imaginary part, and a complex result has a last axis for its two parts.

use std::io::{self, Read, Write};
use std::str::FromStr;

use num_complex::Complex64;
use shapebound::prelude::*;
use shapebound::{DType, math};

use crate::Outcome;

pub fn line() -> Outcome<String> {
    Ok(io::stdin().lines().next().transpose()?.unwrap_or_default())
}

pub fn numbers<N: FromStr<Err: std::error::Error + 'static>>() -> Outcome<Vec<N>> {
    Ok(line()?.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
}

pub fn tensor<T: Element>() -> Outcome<DynTensor<T>> {
    let dims: Vec<usize> = numbers()?;
    let mut bytes = vec![0; size_of::<f64>() * dims.iter().product::<usize>()];
    io::stdin().read_exact(&mut bytes)?;
    let mut elements = bytes.as_chunks().0.iter().map(|&bytes| math::cast(f64::from_ne_bytes(bytes)));
    Ok(DynTensor::from_fn(&dims, |_| elements.next().unwrap_or_default())?)
}

pub fn send<T: Element>(tensor: DynTensor<T>, out: &mut impl Write) -> io::Result<()> {
    let is_complex = matches!(T::DTYPE, DType::ComplexF32 | DType::ComplexF64);
    writeln!(out, "{:?}", [tensor.dims(), if is_complex { &[2] } else { &[] }].concat())?;
    let parts = |z: Complex64| [z.re, z.im].into_iter().take(1 + usize::from(is_complex));
    let bytes: Vec<u8> =
        tensor.into_vec().into_iter().map(math::cast).flat_map(parts).flat_map(f64::to_ne_bytes).collect();
    out.write_all(&bytes)?;
    out.flush()
}

/// A dense tensor, and how to view it: cut, then permuted, then broadcast.
pub struct Operand<T> {
    base: DynTensor<T>,
    /// A start, a stop and a step for each axis.
    cuts: Vec<usize>,
    order: Vec<isize>,
    dims: Vec<usize>,
}

impl<T: Element> Operand<T> {
    pub fn read() -> Outcome<Self> {
        Ok(Self { base: tensor()?, cuts: numbers()?, order: numbers()?, dims: numbers()? })
    }

    pub fn view(&self) -> shapebound::Result<DynView<'_, T>> {
        let mut view = self.base.view();
        for (axis, &[start, stop, step]) in (0..).zip(self.cuts.as_chunks().0) {
            view = view.slice_step(axis, start..stop, step as isize)?;
        }
        view.permute(&self.order)?.broadcast_to(&self.dims)
    }
}

/// What an operation may use. An unused index or mask is empty.
pub struct Inputs<'a, T> {
    pub arguments: Vec<f64>,
    pub views: Vec<DynView<'a, T>>,
    pub index: DynTensor<i64>,
    pub mask: DynTensor<bool>,
}

impl<T> Inputs<'_, T> {
    pub fn axis(&self) -> isize {
        self.arguments[0] as isize
    }

    pub fn axes(&self) -> Vec<isize> {
        self.arguments.iter().map(|&axis| axis as isize).collect()
    }

    pub fn count(&self, at: usize) -> usize {
        self.arguments[at] as usize
    }
}
