//! Making ranges and identity matrices.

#[cfg(feature = "alloc")]
use crate::DynTensor;
use crate::TensorBase;
use crate::element::{Element, Float, Real};
use crate::error::{OrPanic, Result};
use crate::exec::sequence as exec;
use crate::kinds::OwnedStorage;
use crate::shape::{Dim, FixedShape, ShapeParts};
use crate::tensor::Target;

/// # Making vectors
impl<T: Real, D: Dim, K: OwnedStorage<T, (D,)>> TensorBase<T, (D,), K> {
    /// 0, 1, 2 and so on, converted as by `as`, where the type fixes the length.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::<f32, shape![3]>::arange(), tensor![0.0, 1.0, 2.0]);
    /// ```
    #[track_caller]
    pub fn arange() -> Self
    where
        (D,): FixedShape,
    {
        let () = K::FITS;
        Self::arange_in(FixedShape::SHAPE)
    }

    /// [`arange`](Self::arange), given the `Dyn` length.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Seq;
    /// assert_eq!(Tensor::<u32, shape![dyn Seq]>::arange_with([3]).to_vec(), [0, 1, 2]);
    /// ```
    #[track_caller]
    pub fn arange_with(length: <(D,) as ShapeParts>::DynLens) -> Self {
        let () = K::FITS;
        Self::arange_in(ShapeParts::with_lens(length))
    }

    /// [`arange`](Self::arange), given a shape value.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let x = tensor![[5, 6, 7]];
    /// assert_eq!(Tensor::<u32, _>::arange_in((x.shape().1,)), tensor![0, 1, 2]);
    /// ```
    #[track_caller]
    pub fn arange_in(shape: (D,)) -> Self {
        let () = K::FITS;
        Self::build(exec::arange(shape.0.len())).or_panic()
    }

    /// `start`, `start + step` and so on, up to but without `stop`: `ceil((stop - start) / step)` elements, less
    /// any floats that would round to `stop` or beyond.
    ///
    /// # Errors
    /// If the step is zero, an argument is not finite, the type fixes another length, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Seq;
    /// assert_eq!(Tensor::<i32, shape![dyn Seq]>::arange_step(5, 0, -2)?.to_vec(), [5, 3, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn arange_step(start: T, stop: T, step: T) -> Result<Self> {
        let () = K::FITS;
        Self::build(exec::arange_step(start, stop, step)?)
    }
}

impl<T: Float, D: Dim, K: OwnedStorage<T, (D,)>> TensorBase<T, (D,), K> {
    /// Evenly spaced values from `first` to `last`, both included, where the type fixes the length.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::<f32, shape![3]>::linspace(1.0, 2.0), tensor![1.0, 1.5, 2.0]);
    /// ```
    #[track_caller]
    pub fn linspace(first: T, last: T) -> Self
    where
        (D,): FixedShape,
    {
        let () = K::FITS;
        Self::linspace_in(FixedShape::SHAPE, first, last)
    }

    /// [`linspace`](Self::linspace), given the `Dyn` length.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct Grid;
    /// assert_eq!(Tensor::<f32, shape![dyn Grid]>::linspace_with([3], 1.0, 2.0).to_vec(), [1.0, 1.5, 2.0]);
    /// ```
    #[track_caller]
    pub fn linspace_with(length: <(D,) as ShapeParts>::DynLens, first: T, last: T) -> Self {
        let () = K::FITS;
        Self::linspace_in(ShapeParts::with_lens(length), first, last)
    }

    /// [`linspace`](Self::linspace), given a shape value.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::linspace_in((Fixed::<3>,), 1.0, 2.0), tensor![1.0, 1.5, 2.0]);
    /// ```
    #[track_caller]
    pub fn linspace_in(shape: (D,), first: T, last: T) -> Self {
        let () = K::FITS;
        Self::build(exec::linspace(shape.0.len(), first, last)).or_panic()
    }
}

impl<T: Element, Rows: Dim, Cols: Dim, K: OwnedStorage<T, (Rows, Cols)>> TensorBase<T, (Rows, Cols), K> {
    /// Ones on the main diagonal and zeros elsewhere, where the type fixes both lengths.
    ///
    /// # Panics
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// fn identity<const N: usize>() -> Inline<f32, shape![N, N]> {
    ///     Inline::eye()
    /// }
    /// assert_eq!(identity(), inline![[1.0, 0.0], [0.0, 1.0]]);
    /// ```
    #[inline]
    #[track_caller]
    #[doc(alias = "identity")]
    pub fn eye() -> Self
    where
        (Rows, Cols): FixedShape,
    {
        let () = K::FITS;
        Self::eye_in(FixedShape::SHAPE)
    }

    /// [`eye`](Self::eye), given the length of each `Dyn` axis in order.
    ///
    /// # Panics
    /// If the shape is too large, or two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// struct State;
    /// assert_eq!(Tensor::<u8, shape![dyn State, dyn State]>::eye_with([2, 2]).to_vec(), [1, 0, 0, 1]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn eye_with(lengths: <(Rows, Cols) as ShapeParts>::DynLens) -> Self {
        let () = K::FITS;
        Self::eye_in(ShapeParts::with_lens(lengths))
    }

    /// [`eye`](Self::eye), given a shape value.
    ///
    /// # Panics
    /// If the shape is too large, or two lengths of one `Dyn` name differ.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::<u8, _>::eye_in((Fixed::<2>, Fixed::<3>)), tensor![[1, 0, 0], [0, 1, 0]]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn eye_in(shape: (Rows, Cols)) -> Self {
        let () = K::FITS;
        Self::build(exec::eye(shape.0.len(), shape.1.len())).or_panic()
    }
}

/// # Making vectors and matrices
#[cfg(feature = "alloc")]
impl<T: Element> DynTensor<T> {
    /// 0, 1, 2 and so on below `len`, converted as by `as`.
    ///
    /// # Errors
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u32>::arange(3)?.to_vec(), [0, 1, 2]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn arange(len: usize) -> Result<Self>
    where
        T: Real,
    {
        Self::build(exec::arange(len))
    }

    /// `start`, `start + step` and so on, up to but without `stop`: `ceil((stop - start) / step)` elements, less
    /// any floats that would round to `stop` or beyond.
    ///
    /// # Errors
    /// If the step is zero, an argument is not finite, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::arange_step(0.0, 1.0, 0.5)?.to_vec(), [0.0, 0.5]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn arange_step(start: T, stop: T, step: T) -> Result<Self>
    where
        T: Real,
    {
        Self::build(exec::arange_step(start, stop, step)?)
    }

    /// `len` evenly spaced values from `first` to `last`, both included.
    ///
    /// # Errors
    /// If there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::linspace(3, 1.0, 2.0)?.to_vec(), [1.0, 1.5, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn linspace(len: usize, first: T, last: T) -> Result<Self>
    where
        T: Float,
    {
        Self::build(exec::linspace(len, first, last))
    }

    /// Ones on the main diagonal and zeros elsewhere.
    ///
    /// # Errors
    /// If the lengths' product overflows, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::<u8>::eye(2, 2)?.to_vec(), [1, 0, 0, 1]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn eye(rows: usize, cols: usize) -> Result<Self> {
        Self::build(exec::eye(rows, cols))
    }
}
