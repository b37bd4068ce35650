//! The frequency of each bin, and the order of the bins.

use crate::element::Float;
use crate::error::{OrPanic, Result};
use crate::exec::{arrange, fourier as exec};
use crate::kinds::{DynStorage, Owned, OwnedStorage, Storage};
use crate::layout::rules;
use crate::shape::{Axis, Dim, Shape};
use crate::storage::Strided;
use crate::tensor::{Source, Target};
use crate::{DynBase, DynTensor, TensorBase};

/// # Frequencies of a Fourier transform
impl<T: Float, D: Dim, K: OwnedStorage<T, (D,)>> TensorBase<T, (D,), K> {
    /// The frequency of each bin of the [`fft`](Self::fft) of `points` samples that are `spacing` apart, in cycles for
    /// each unit of the spacing: zero, the positive ones, and then the negative ones.
    ///
    /// # Errors
    /// If an argument is zero, the type fixes another length, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::<f32, shape![4]>::fftfreq(4, 0.25)?, tensor![0.0, 1.0, -2.0, -1.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn fftfreq(points: usize, spacing: T) -> Result<Self> {
        let () = K::FITS;
        Self::build(exec::frequencies("fftfreq", points, spacing, false)?)
    }

    /// As [`fftfreq`](Self::fftfreq), for the `points / 2 + 1` bins of [`rfft`](Self::rfft). None is negative.
    ///
    /// # Errors
    /// If an argument is zero, the type fixes another length, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Tensor::<f32, shape![3]>::rfftfreq(4, 0.25)?, tensor![0.0, 1.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn rfftfreq(points: usize, spacing: T) -> Result<Self> {
        let () = K::FITS;
        Self::build(exec::frequencies("rfftfreq", points, spacing, true)?)
    }
}

/// # Frequencies of a Fourier transform
impl<T: Float> DynTensor<T> {
    /// As [`TensorBase::fftfreq`].
    ///
    /// # Errors
    /// If an argument is zero, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::fftfreq(4, 0.25)?.to_vec(), [0.0, 1.0, -2.0, -1.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn fftfreq(points: usize, spacing: T) -> Result<Self> {
        Self::build(exec::frequencies("fftfreq", points, spacing, false)?)
    }

    /// As [`TensorBase::rfftfreq`].
    ///
    /// # Errors
    /// If an argument is zero, or there is not enough memory.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(DynTensor::rfftfreq(4, 0.25)?.to_vec(), [0.0, 1.0, 2.0]);
    /// # Ok::<(), shapebound::Error>(())
    /// ```
    pub fn rfftfreq(points: usize, spacing: T) -> Result<Self> {
        Self::build(exec::frequencies("rfftfreq", points, spacing, true)?)
    }
}

/// Rolls an axis by half its length, in the direction of `sign`.
fn shifted<T: Clone, Out: Target<T>>(src: Strided<'_, T>, axis: usize, sign: isize) -> Result<Out> {
    let shift = sign * (src.dims()[axis] / 2) as isize;
    Out::build(arrange::roll(src, axis as isize, shift)?)
}

fn all_shifted<T: Clone, Out: Target<T>>(op: &'static str, src: Strided<'_, T>, sign: isize) -> Result<Out> {
    let mut done: Out = match src.dims() {
        [] => Out::build(crate::exec::copy::cloned(op, src.clone(), &[]))?,
        _ => shifted(src.clone(), 0, sign)?,
    };
    for axis in 1..src.dims().len() {
        done = shifted(done.strided(), axis, sign)?;
    }
    Ok(done)
}

macro_rules! shifts {
    ($($what:literal $name:ident $all:ident $sign:literal, $row:literal, $whole:literal;)+) => {
        /// # The order of a Fourier transform's bins
        impl<T: Clone, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {$(
            #[doc = $what]
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("assert_eq!(tensor![0, 1, 2].", stringify!($name), "::<0>(), tensor!", $row, ");")]
            /// ```
            #[track_caller]
            pub fn $name<const AXIS: isize>(&self) -> Owned<T, S, K>
            where
                S: Axis<AXIS>,
            {
                shifted(self.strided(), S::INDEX, $sign).or_panic()
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") along every axis.")]
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("assert_eq!(tensor![[0, 1, 2], [3, 4, 5]].", stringify!($all), "().to_vec(), ", $whole, ");")]
            /// ```
            #[track_caller]
            pub fn $all(&self) -> Owned<T, S, K> {
                all_shifted(stringify!($all), self.strided(), $sign).or_panic()
            }
        )+}

        /// # The order of a Fourier transform's bins
        impl<T: Clone, K: DynStorage<T>> DynBase<T, K> {$(
            #[doc = $what]
            ///
            /// # Errors
            /// If the axis is missing.
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("assert_eq!(tensor![0, 1, 2].into_dyn().", stringify!($name), "(0)?.to_vec(), ", $row, ");")]
            /// # Ok::<(), shapebound::Error>(())
            /// ```
            pub fn $name(&self, axis: isize) -> Result<DynTensor<T>> {
                shifted(self.strided(), rules::axis(stringify!($name), self.dims(), axis)?, $sign)
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") along every axis.")]
            ///
            /// ```
            /// # use shapebound::prelude::*;
            #[doc = concat!("let x = tensor![[0, 1, 2], [3, 4, 5]].into_dyn();\nassert_eq!(x.", stringify!($all), "().to_vec(), ", $whole, ");")]
            /// ```
            #[track_caller]
            pub fn $all(&self) -> DynTensor<T> {
                all_shifted(stringify!($all), self.strided(), $sign).or_panic()
            }
        )+}
    };
}
shifts! {
    "Puts the bins along an axis in the order of their frequencies, with zero at `n / 2`."
        fftshift fftshift_all 1, "[2, 0, 1]", "[5, 3, 4, 2, 0, 1]";
    "Undoes `fftshift`, from which it differs on an odd length."
        ifftshift ifftshift_all -1, "[1, 2, 0]", "[4, 5, 3, 1, 2, 0]";
}
