//! The storage of `Tensor`.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::traits::{Build, Parts, PartsMut};
use super::{Borrowed, Heap, TensorBase, View, lend_view, row_major, shape_from};
use crate::error::Result;
use crate::exec::Job;
use crate::kinds::{Lent, Reshaped, Retyped, Viewed};
use crate::layout::rules;
use crate::shape::Shape;
use crate::storage::Strided;
#[cfg(feature = "alloc")]
use crate::storage::fresh::Elements;

impl<T, S: Shape> Parts<T, S> for Heap<T> {
    const OWNS_HEAP: bool = true;
    type Lent<'s, To: Shape>
        = Borrowed<'s, T, To>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Reshaped<'s, To: Shape>
        = Borrowed<'s, T, To>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Viewed<'s, To: Shape>
        = Borrowed<'s, T, To>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Same<To: Shape> = Self;

    #[inline(always)]
    fn raw(tensor: &TensorBase<T, S, Self>) -> (*const T, S::Strides) {
        (tensor.data.0.as_ptr(), row_major(tensor.shape))
    }

    #[inline]
    fn lend<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
    ) -> Result<Lent<'s, T, To, S, Self>> {
        lend_view(tensor.erased(), op, change)
    }

    #[inline]
    fn view<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
    ) -> Result<Viewed<'s, T, To, S, Self>> {
        Self::lend(tensor, op, change)
    }

    #[inline]
    fn reshape<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        dims: &[usize],
    ) -> Result<Reshaped<'s, T, To, S, Self>>
    where
        T: Clone,
    {
        rules::reshape(op, tensor.shape.dims().as_ref(), dims)?;
        View::from_strided(op, &Strided::from_slice(&tensor.data.0, dims))
    }

    #[inline]
    fn retype<To: Shape>(
        tensor: TensorBase<T, S, Self>,
        op: &'static str,
        dims: &[usize],
    ) -> Result<Retyped<T, To, S, Self>> {
        rules::reshape(op, tensor.shape.dims().as_ref(), dims)?;
        Ok(TensorBase::from_parts(tensor.data, shape_from(op, dims)?))
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn into_buffer(tensor: TensorBase<T, S, Self>) -> Vec<T> {
        tensor.data.0.into_vec()
    }
}

impl<T, S: Shape> PartsMut<T, S> for Heap<T> {
    #[inline(always)]
    fn origin_mut(tensor: &mut TensorBase<T, S, Self>) -> *mut T {
        tensor.data.0.as_mut_ptr()
    }
}

#[cfg(feature = "alloc")]
impl<T, S: Shape> Build<T, S> for Heap<T> {
    const FITS: () = ();

    #[inline]
    fn build(job: impl Job<T>) -> Result<TensorBase<T, S, Self>> {
        let shape = shape_from::<S>(job.op(), job.dims())?;
        Ok(TensorBase::from_parts(Self(Elements::new(job.into_vec(shape.dims().as_ref())?)), shape))
    }

    #[inline]
    fn adopt(elements: Vec<T>, shape: S) -> TensorBase<T, S, Self> {
        assert!(rules::holds("from_vec", shape.dims().as_ref(), elements.len()).is_ok());
        assert!(S::from_dims(shape.dims().as_ref()).is_some());
        TensorBase::from_parts(Self(Elements::new(elements)), shape)
    }
}

#[cfg(not(feature = "alloc"))]
impl<T, S: Shape> Build<T, S> for Heap<T> {
    const FITS: () =
        panic!("an operation on a view gives a `Tensor`, which needs the feature `alloc`: call `to_inline()` first");

    fn build(_: impl Job<T>) -> Result<TensorBase<T, S, Self>> {
        let () = <Self as Build<T, S>>::FITS;
        unreachable!()
    }
}
