//! Pooling.

use super::{DynVar, Var, record};
use crate::error::Result;
use crate::exec::window::{self as exec, gradients};
use crate::shape::{AdaptivePool2d, Pool2d, Pool2dAs, Shape, at_build};
use crate::tensor::Target;
use crate::{DynTensor, Float, PoolOptions};

const ROW_MAJOR: &str = "a tensor is row-major";

fn max_pool<'t, T: Float>(op: &'static str, x: DynVar<'t, T>, options: PoolOptions<2>) -> Result<DynVar<'t, T>> {
    let (x, PoolOptions { window, movement }) = (x.hold(op)?, options);
    let y = DynTensor::build(exec::max_pool(op, x.strided(), window, movement)?)?;
    record(op, &[&x], y, x.clone(), move |x, dy, to| {
        to.add(
            0,
            Target::build(gradients::max_pool(op, (x.strided(), dy.as_slice().expect(ROW_MAJOR)), window, movement)?)?,
        )
    })
}

fn avg_pool<'t, T: Float>(op: &'static str, x: DynVar<'t, T>, options: PoolOptions<2>) -> Result<DynVar<'t, T>> {
    let (x, PoolOptions { window, movement }) = (x.hold(op)?, options);
    let y = DynTensor::build(exec::avg_pool(op, x.strided(), window, movement)?)?;
    record(op, &[&x], y, (), move |(), dy, to| {
        to.add(
            0,
            Target::build(gradients::avg_pool(op, (to.dims(0), dy.as_slice().expect(ROW_MAJOR)), window, movement)?)?,
        )
    })
}

/// # Pooling
///
/// ```
/// # use shapebound::{autodiff::Tape, prelude::*};
/// let tape = Tape::new();
/// let image = tape.var(tensor![[[[1.0, 5.0], [5.0, 2.0]]]]);
/// assert_eq!(image.max_pool2d::<2, 2, 0>().sum_all().backward().of(image), tensor![[[[0.0, 1.0], [0.0, 0.0]]]]);
/// ```
impl<'t, T: Float, S: Shape> Var<'t, T, S> {
    /// As [`TensorBase::max_pool2d`](crate::TensorBase::max_pool2d). Of equal elements the first in a window gets its gradient,
    /// and of NaNs the last, as in PyTorch.
    #[track_caller]
    pub fn max_pool2d<const WINDOW: usize, const STRIDE: usize, const PADDING: usize>(
        self,
    ) -> Var<'t, T, <S as Pool2d<WINDOW, STRIDE, PADDING>>::Out>
    where
        S: Pool2d<WINDOW, STRIDE, PADDING>,
    {
        Var::of("max_pool2d", max_pool("max_pool2d", self.into_dyn(), PoolOptions::square([WINDOW, STRIDE, PADDING])))
    }

    /// As [`TensorBase::max_pool2d_as`](crate::TensorBase::max_pool2d_as).
    #[track_caller]
    pub fn max_pool2d_as<const WINDOW: usize, const STRIDE: usize, const PADDING: usize, To: Shape>(
        self,
    ) -> Var<'t, T, To>
    where
        S: Pool2dAs<To>,
    {
        const { at_build::pool(S::LENS, [WINDOW, STRIDE, PADDING], To::LENS) };
        at_build::keep_the_call!(S);
        Var::of(
            "max_pool2d_as",
            max_pool("max_pool2d_as", self.into_dyn(), PoolOptions::square([WINDOW, STRIDE, PADDING])),
        )
    }

    /// As [`TensorBase::avg_pool2d`](crate::TensorBase::avg_pool2d).
    #[track_caller]
    pub fn avg_pool2d<const WINDOW: usize, const STRIDE: usize, const PADDING: usize>(
        self,
    ) -> Var<'t, T, <S as Pool2d<WINDOW, STRIDE, PADDING>>::Out>
    where
        S: Pool2d<WINDOW, STRIDE, PADDING>,
    {
        Var::of("avg_pool2d", avg_pool("avg_pool2d", self.into_dyn(), PoolOptions::square([WINDOW, STRIDE, PADDING])))
    }

    /// As [`TensorBase::avg_pool2d_as`](crate::TensorBase::avg_pool2d_as).
    #[track_caller]
    pub fn avg_pool2d_as<const WINDOW: usize, const STRIDE: usize, const PADDING: usize, To: Shape>(
        self,
    ) -> Var<'t, T, To>
    where
        S: Pool2dAs<To>,
    {
        const { at_build::pool(S::LENS, [WINDOW, STRIDE, PADDING], To::LENS) };
        at_build::keep_the_call!(S);
        Var::of(
            "avg_pool2d_as",
            avg_pool("avg_pool2d_as", self.into_dyn(), PoolOptions::square([WINDOW, STRIDE, PADDING])),
        )
    }

    /// As [`TensorBase::adaptive_avg_pool2d`](crate::TensorBase::adaptive_avg_pool2d).
    #[track_caller]
    pub fn adaptive_avg_pool2d<const ROWS: usize, const COLS: usize>(
        self,
    ) -> Var<'t, T, <S as AdaptivePool2d<ROWS, COLS>>::Out>
    where
        S: AdaptivePool2d<ROWS, COLS>,
    {
        Var::of("adaptive_avg_pool2d", self.into_dyn().adaptive_avg_pool2d([ROWS, COLS]))
    }
}

/// # Pooling
impl<T: Float> DynVar<'_, T> {
    /// As [`DynBase::max_pool2d`](crate::DynBase::max_pool2d), with the gradient of [`Var::max_pool2d`].
    pub fn max_pool2d(self, options: PoolOptions<2>) -> Result<Self> {
        max_pool("max_pool2d", self, options)
    }

    /// As [`DynBase::avg_pool2d`](crate::DynBase::avg_pool2d).
    pub fn avg_pool2d(self, options: PoolOptions<2>) -> Result<Self> {
        avg_pool("avg_pool2d", self, options)
    }

    /// As [`DynBase::adaptive_avg_pool2d`](crate::DynBase::adaptive_avg_pool2d).
    pub fn adaptive_avg_pool2d(self, bins: [usize; 2]) -> Result<Self> {
        let op = "adaptive_avg_pool2d";
        let x = self.hold(op)?;
        record(op, &[&x], x.view().adaptive_avg_pool2d(bins)?, (), move |(), dy, to| {
            to.add(
                0,
                Target::build(gradients::adaptive_avg_pool(op, (to.dims(0), dy.as_slice().expect(ROW_MAJOR)), bins))?,
            )
        })
    }
}
