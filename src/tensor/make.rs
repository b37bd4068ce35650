//! Making tensors whose shape is a type.
//!
//! Each way has three forms: plain where the type fixes every length, `_with` taking the `Dyn` lengths in order, and
//! `_in` taking a shape value.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::kinds::OwnedStorage;
use super::{Target, TensorBase, View, ViewMut, print::ShapeText, shape_from};
use crate::element::{Element, cast};
use crate::error::{Result, error};
use crate::exec::make::{from_fn, full};
use crate::layout::rules;
use crate::shape::{ConstText, FixedShape, Shape};
use crate::storage::{Strided, StridedMut};
#[cfg(feature = "alloc")]
use crate::{Rejected, Tensor};

// Each constructor names `K::FITS` once and calls nothing else that does, so that a build error has one short trace.
/// # Making tensors
impl<T: Element, S: Shape, K: OwnedStorage<T, S>> TensorBase<T, S, K> {
    /// A tensor of zeros, where the type fixes every length.
    ///
    /// # Panics
    /// If there is not enough memory: see [`try_full_in`](Self::try_full_in).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::<u8, shape![2]>::zeros().to_vec(), [0; 2]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn zeros() -> Self
    where
        S: FixedShape,
    {
        let () = K::FITS;
        Self::constant("zeros", S::SHAPE, false)
    }

    /// A tensor of zeros, given the length of each `Dyn` axis in order.
    ///
    /// # Panics
    /// If the shape is too large: see [`try_full_in`](Self::try_full_in).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Batch;
    /// assert_eq!(Tensor::<u8, shape![dyn Batch, 3]>::zeros_with([7]).dims(), [7, 3]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn zeros_with(lengths: S::DynLens) -> Self {
        let () = K::FITS;
        Self::constant("zeros", S::with_lens(lengths), false)
    }

    /// A tensor of zeros, given a shape value.
    ///
    /// # Panics
    /// If the shape is too large: see [`try_full_in`](Self::try_full_in).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let x = tensor![[1, 2, 3]];
    /// assert_eq!(Tensor::<u8, _>::zeros_in(x.shape()).dims(), [1, 3]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn zeros_in(shape: S) -> Self {
        let () = K::FITS;
        Self::constant("zeros", shape, false)
    }

    /// A tensor of ones, where the type fixes every length.
    ///
    /// # Panics
    /// If there is not enough memory: see [`try_full_in`](Self::try_full_in).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::<u8, shape![2]>::ones().to_vec(), [1; 2]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn ones() -> Self
    where
        S: FixedShape,
    {
        let () = K::FITS;
        Self::constant("ones", S::SHAPE, true)
    }

    /// A tensor of ones, given the length of each `Dyn` axis in order.
    ///
    /// # Panics
    /// If the shape is too large: see [`try_full_in`](Self::try_full_in).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Batch;
    /// assert_eq!(Tensor::<u8, shape![dyn Batch, 3]>::ones_with([7]).dims(), [7, 3]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn ones_with(lengths: S::DynLens) -> Self {
        let () = K::FITS;
        Self::constant("ones", S::with_lens(lengths), true)
    }

    /// A tensor of ones, given a shape value.
    ///
    /// # Panics
    /// If the shape is too large: see [`try_full_in`](Self::try_full_in).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let x = tensor![[1, 2, 3]];
    /// assert_eq!(Tensor::<u8, _>::ones_in(x.shape()).dims(), [1, 3]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn ones_in(shape: S) -> Self {
        let () = K::FITS;
        Self::constant("ones", shape, true)
    }

    #[inline]
    #[track_caller]
    fn constant(op: &'static str, shape: S, one: bool) -> Self {
        K::build_fitting(full(op, shape.dims(), cast::<bool, T>(one)))
    }
}

impl<T, S: Shape, K: OwnedStorage<T, S>> TensorBase<T, S, K> {
    /// A tensor of one value, where the type fixes every length.
    ///
    /// # Panics
    /// If there is not enough memory: see [`try_full_in`](Self::try_full_in).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::<_, shape![2]>::full("a").to_vec(), ["a", "a"]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn full(value: T) -> Self
    where
        T: Clone,
        S: FixedShape,
    {
        let () = K::FITS;
        K::build_fitting(full("full", S::SHAPE.dims(), value))
    }

    /// A tensor of one value, given the length of each `Dyn` axis in order.
    ///
    /// # Panics
    /// If the shape is too large: see [`try_full_in`](Self::try_full_in).
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Seq;
    /// assert_eq!(Tensor::<_, shape![dyn Seq]>::full_with([2], 7).to_vec(), [7, 7]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn full_with(lengths: S::DynLens, value: T) -> Self
    where
        T: Clone,
    {
        let () = K::FITS;
        K::build_fitting(full("full", S::with_lens(lengths).dims(), value))
    }

    /// A tensor of one value, given a shape value.
    ///
    /// # Panics
    /// Where [`try_full_in`](Self::try_full_in) fails.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::full_in((Fixed::<2>,), 7), tensor![7, 7]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn full_in(shape: S, value: T) -> Self
    where
        T: Clone,
    {
        let () = K::FITS;
        K::build_fitting(full("full", shape.dims(), value))
    }

    /// A tensor of one value, for lengths that come from outside the program.
    ///
    /// # Errors
    /// If the lengths' product overflows, there is not enough memory, or two axes of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Rows;
    /// assert!(Tensor::try_full_in((Dyn::<Rows>::new(usize::MAX), Fixed::<3>), 0.0).is_err());
    /// ```
    #[inline]
    pub fn try_full_in(shape: S, value: T) -> Result<Self>
    where
        T: Clone,
    {
        let () = K::FITS;
        Self::build(full("full", shape.dims(), value))
    }

    /// Calls `f` with each index, in row-major order, where the type fixes every length.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::<_, shape![2, 2]>::from_fn(|[i, j]| 10 * i + j), tensor![[0, 1], [10, 11]]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn from_fn<const R: usize>(mut f: impl FnMut([usize; R]) -> T) -> Self
    where
        S: FixedShape<Index = [usize; R]>,
    {
        let () = K::FITS;
        K::build_fitting(from_fn(S::SHAPE.dims(), [0; R], |&index| f(index)))
    }

    /// Calls `f` with each index, in row-major order, given the length of each `Dyn` axis in order.
    ///
    /// # Panics
    /// If the shape is too large, or two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Seq;
    /// assert_eq!(Tensor::<_, shape![dyn Seq]>::from_fn_with([3], |[i]| i * i).to_vec(), [0, 1, 4]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn from_fn_with<const R: usize>(lengths: S::DynLens, mut f: impl FnMut([usize; R]) -> T) -> Self
    where
        S: Shape<Index = [usize; R]>,
    {
        let () = K::FITS;
        K::build_fitting(from_fn(S::with_lens(lengths).dims(), [0; R], |&index| f(index)))
    }

    /// Calls `f` with each index, in row-major order, given a shape value.
    ///
    /// # Panics
    /// If the shape is too large, or two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::from_fn_in((Fixed::<3>,), |[i]| i * i), tensor![0, 1, 4]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn from_fn_in<const R: usize>(shape: S, mut f: impl FnMut([usize; R]) -> T) -> Self
    where
        S: Shape<Index = [usize; R]>,
    {
        let () = K::FITS;
        K::build_fitting(from_fn(shape.dims(), [0; R], |&index| f(index)))
    }
}

/// Fails the build where a number of elements cannot tell the shape.
#[track_caller]
const fn at_most_one_dyn(op: &str, lens: &[Option<usize>], dyn_axes: usize) {
    if dyn_axes > 1 {
        let text =
            ConstText::new(op).str(" cannot infer the ").num(dyn_axes).str(" run-time lengths of shape ").shape(lens);
        text.str(": give a shape value to `").str(op).str("_in`").fail();
    }
}

/// The shape that holds `len` elements, with its `Dyn` length, if it has one, inferred.
fn inferred<S: Shape>(op: &'static str, len: usize) -> Result<S> {
    let mut dims = S::Index::default();
    infer(op, S::LENS, len, dims.as_mut())?;
    shape_from(op, dims.as_ref())
}

fn infer(op: &'static str, lens: &[Option<usize>], len: usize, dims: &mut [usize]) -> Result<()> {
    dims.iter_mut().zip(lens).for_each(|(dim, len)| *dim = len.unwrap_or(1));
    let Some(open) = lens.iter().position(Option::is_none) else { return rules::holds(op, dims, len) };
    match rules::count(op, dims)? {
        0 => {
            return Err(error!(
                Shape,
                op,
                "shape {} is empty whatever its run-time length: use `{op}_in`",
                ShapeText(lens)
            ));
        }
        fixed if len.is_multiple_of(fixed) => dims[open] = len / fixed,
        fixed => {
            return Err(error!(Shape, op, "shape {} holds a multiple of {fixed} elements, not {len}", ShapeText(lens)));
        }
    }
    rules::holds(op, dims, len)
}

/// Checks a shape value against a number of elements.
fn checked<S: Shape>(op: &'static str, shape: S, len: usize) -> Result<S> {
    rules::holds(op, shape.dims().as_ref(), len)?;
    shape_from(op, shape.dims().as_ref())
}

#[cfg(feature = "alloc")]
impl<T, S: Shape> Tensor<T, S> {
    /// Takes row-major elements, with no copy. One `Dyn` length follows from their number; with more, the build fails.
    ///
    /// # Errors
    /// If the shape cannot hold exactly these elements. The error hands them back.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Batch;
    /// assert_eq!(Tensor::<_, shape![dyn Batch, 2]>::from_vec(vec![0; 6])?.dims(), [3, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_vec(elements: Vec<T>) -> Result<Self, Rejected<Vec<T>>> {
        const { at_most_one_dyn("from_vec", S::LENS, size_of::<S::DynLens>() / size_of::<usize>()) };
        Self::adopted(inferred("from_vec", elements.len()), elements)
    }

    /// Takes row-major elements, with no copy, given a shape value.
    ///
    /// # Errors
    /// If the shape does not hold exactly these elements. The error hands them back.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// # struct Batch; struct Seq;
    /// let ids = Tensor::from_vec_in(vec![0; 6], (Dyn::<Batch>::new(2), Dyn::<Seq>::new(3)))?;
    /// assert_eq!(ids.dims(), [2, 3]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_vec_in(elements: Vec<T>, shape: S) -> Result<Self, Rejected<Vec<T>>> {
        Self::adopted(checked("from_vec_in", shape, elements.len()), elements)
    }

    fn adopted(shape: Result<S>, elements: Vec<T>) -> Result<Self, Rejected<Vec<T>>> {
        match shape {
            Ok(shape) => Ok(<super::kinds::Heap<T> as super::Build<T, S>>::adopt(elements, shape)),
            Err(error) => Err(Rejected::new(error, elements)),
        }
    }
}

impl<'a, T, S: Shape> View<'a, T, S> {
    /// Borrows row-major elements. One `Dyn` length follows from their number; with more, the build fails.
    ///
    /// # Errors
    /// If the shape cannot hold exactly these elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(View::<_, shape![2, 2]>::from_slice(&[1, 2, 3, 4])?[[1, 0]], 3);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_slice(elements: &'a [T]) -> Result<Self> {
        const { at_most_one_dyn("from_slice", S::LENS, size_of::<S::DynLens>() / size_of::<usize>()) };
        Self::from_slice_in(elements, inferred("from_slice", elements.len())?)
    }

    /// Borrows row-major elements, given a shape value.
    ///
    /// # Errors
    /// If the shape does not hold exactly these elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(View::from_slice_in(&[1, 2], (Fixed::<2>,))?, tensor![1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_slice_in(elements: &'a [T], shape: S) -> Result<Self> {
        let dims = checked("from_slice_in", shape, elements.len())?.dims();
        Self::from_strided("from_slice_in", &Strided::from_slice(elements, dims.as_ref()))
    }
}

impl<'a, T, S: Shape> ViewMut<'a, T, S> {
    /// Borrows row-major elements mutably. One `Dyn` length follows from their number; with more, the build fails.
    ///
    /// # Errors
    /// If the shape cannot hold exactly these elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut data = [1, 2];
    /// ViewMut::<_, shape![2, 1]>::from_slice(&mut data)?.fill(0);
    /// assert_eq!(data, [0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_slice(elements: &'a mut [T]) -> Result<Self> {
        const { at_most_one_dyn("from_slice", S::LENS, size_of::<S::DynLens>() / size_of::<usize>()) };
        Self::from_slice_in(elements, inferred("from_slice", elements.len())?)
    }

    /// Borrows row-major elements mutably, given a shape value.
    ///
    /// # Errors
    /// If the shape does not hold exactly these elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut data = [1, 2];
    /// ViewMut::from_slice_in(&mut data, (Fixed::<2>,))?.fill(0);
    /// assert_eq!(data, [0, 0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn from_slice_in(elements: &'a mut [T], shape: S) -> Result<Self> {
        let dims = checked("from_slice_in", shape, elements.len())?.dims();
        Self::from_strided_mut("from_slice_in", StridedMut::from_slice(elements, dims.as_ref()))
    }
}
