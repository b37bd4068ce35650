//! The storage of `Inline`.

use core::ptr;

use super::traits::{Build, Parts, PartsMut};
use super::{Borrowed, Inline, Nested, TensorBase, lend_view, row_major};
use crate::error::Result;
use crate::exec::{Job, copy, make};
use crate::kinds::{Lent, Reshaped, Retyped, Viewed};
use crate::layout::rules;
use crate::shape::{ConstText, FixedShape, Shape};
use crate::storage::{INLINE_BYTES, Strided};

/// # Arrays as inline tensors
impl<T: Copy, S: FixedShape> Inline<T, S> {
    /// Wraps nested arrays, also in a `const`. [`inline!`](crate::inline) infers the shape from them.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// const ROW: Inline<u8, shape![1, 2]> = Inline::new([[3, 4]]);
    /// assert_eq!(ROW[[0, 1]], 4);
    /// ```
    #[inline(always)]
    pub const fn new(elements: S::Array<T>) -> Self {
        let () = <Nested<T, S> as Build<T, S>>::FITS;
        Self::from_parts(Nested(elements), S::SHAPE)
    }

    /// Unwraps the nested arrays.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(inline![[1, 2], [3, 4]].into_array(), [[1, 2], [3, 4]]);
    /// ```
    #[inline(always)]
    pub const fn into_array(self) -> S::Array<T> {
        self.data.0
    }
}

/// The most elements that are copied one by one, in inlined loops, rather than by a kernel that must be planned.
const MOST_PICKED: usize = 256;

impl<T: Copy, S: Shape> Nested<T, S> {
    #[inline(always)]
    fn tabulated(op: &'static str, element: impl FnMut(S::Index) -> T) -> Result<Inline<T, S>> {
        let dims = S::with_lens(Default::default()).dims();
        Self::build(make::tabulated(op, dims, element))
    }
}

impl<T: Copy, S: Shape> Parts<T, S> for Nested<T, S> {
    const INLINE: bool = true;
    type Lent<'s, To: Shape>
        = Nested<T, To>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Reshaped<'s, To: Shape>
        = Nested<T, To>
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
    type Same<To: Shape> = Nested<T, To>;

    #[inline(always)]
    fn raw(tensor: &TensorBase<T, S, Self>) -> (*const T, S::Strides) {
        (ptr::from_ref(&tensor.data.0).cast(), row_major(tensor.shape))
    }

    #[inline]
    fn lend<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
    ) -> Result<Lent<'s, T, To, S, Self>> {
        let mut strided = tensor.erased();
        change(&mut strided)?;
        Nested::build(copy::cloned_in(op, &strided, strided.dims()))
    }

    #[inline]
    fn view<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
    ) -> Result<Viewed<'s, T, To, S, Self>> {
        lend_view(tensor.erased(), op, change)
    }

    #[inline(always)]
    fn pick<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
        source: impl Fn(&[usize], &mut [usize]),
    ) -> Result<Lent<'s, T, To, S, Self>> {
        if const { size_of::<Nested<T, To>>() > MOST_PICKED * size_of::<T>() } {
            return Self::lend(tensor, op, change);
        }
        Nested::tabulated(
            op,
            #[inline(always)]
            |at: To::Index| {
                let mut from = S::Index::default();
                source(at.as_ref(), from.as_mut());
                *tensor.element(from.as_ref()).expect("a position of the source")
            },
        )
    }

    #[inline(always)]
    fn reshape<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        dims: &[usize],
    ) -> Result<Reshaped<'s, T, To, S, Self>>
    where
        T: Clone,
    {
        Self::retype(*tensor, op, dims)
    }

    #[inline(always)]
    fn retype<To: Shape>(
        tensor: TensorBase<T, S, Self>,
        op: &'static str,
        dims: &[usize],
    ) -> Result<Retyped<T, To, S, Self>> {
        if const { size_of::<Self>() != size_of::<Nested<T, To>>() || size_of::<T>() == 0 } {
            rules::reshape(op, tensor.shape.dims().as_ref(), dims)?;
        }
        Nested::build(make::copied(op, dims, tensor.erased_dense().unwrap_or_default()))
    }
}

impl<T: Copy, S: Shape> PartsMut<T, S> for Nested<T, S> {
    #[inline(always)]
    fn origin_mut(tensor: &mut TensorBase<T, S, Self>) -> *mut T {
        ptr::from_mut(&mut tensor.data.0).cast()
    }
}

#[track_caller]
const fn fits_inline(lens: &[Option<usize>], has_dyn: bool, bytes: usize) {
    let text = ConstText::new("an `Inline` of shape ").shape(lens);
    if has_dyn {
        text.str(" has a run-time length: use `Tensor`").fail();
    }
    if bytes > INLINE_BYTES {
        let text = text.str(" takes ").num(bytes).str(" bytes of stack, above the limit of ");
        text.num(INLINE_BYTES).str(": use `Tensor`").fail();
    }
}

impl<T: Copy, S: Shape> Build<T, S> for Nested<T, S> {
    const FITS: () = fits_inline(S::LENS, size_of::<S::DynLens>() != 0, size_of::<Self>());

    #[inline(always)]
    fn build(job: impl Job<T>) -> Result<TensorBase<T, S, Self>> {
        let () = Self::FITS;
        Self::of_job(job)
    }

    #[inline(always)]
    fn build_or_panic(job: impl Job<T>) -> TensorBase<T, S, Self> {
        let () = Self::FITS;
        Self::build_fitting(job)
    }

    #[inline(always)]
    fn build_fitting(job: impl Job<T>) -> TensorBase<T, S, Self> {
        Self::of_job_or_panic(job)
    }
}
