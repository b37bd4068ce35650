//! The storage of `View` and `ViewMut`.

use core::marker::PhantomData;

use super::traits::{Build, Parts, PartsMut};
use super::{Borrowed, BorrowedMut, Heap, TensorBase, View, ViewMut, lend_view, shape_from};
use crate::error::Result;
use crate::exec::copy;
use crate::kinds::{Lent, Reshaped, Retyped, Viewed};
#[cfg(feature = "alloc")]
use crate::layout::PerAxis;
use crate::layout::subscript::{Beside, Cutter, Entries, Fault, Run, overlap};
use crate::layout::{Layout, rules};
use crate::shape::Shape;
use crate::storage::{Strided, StridedMut};

impl<'a, T, S: Shape> View<'a, T, S> {
    #[inline]
    pub(crate) fn from_strided(op: &'static str, strided: &Strided<'a, T>) -> Result<Self> {
        let shape = shape_from(op, strided.dims())?;
        let mut strides = S::Strides::default();
        strides.as_mut().copy_from_slice(strided.layout().strides());
        Ok(Self::from_parts(Borrowed { origin: strided.origin(), strides, borrow: PhantomData }, shape))
    }

    #[inline]
    pub(crate) fn into_strided(self) -> Strided<'a, T> {
        // SAFETY: storage and shape agree, for all of `'a`.
        unsafe { Strided::new(self.data.origin, Layout::new(self.shape.dims().as_ref(), self.data.strides.as_ref())) }
    }
}

impl<'a, T, S: Shape> ViewMut<'a, T, S> {
    #[inline]
    pub(crate) fn from_strided_mut(op: &'static str, strided: StridedMut<'a, T>) -> Result<Self> {
        let TensorBase { data: Borrowed { origin, strides, .. }, shape, .. } =
            View::<T, S>::from_strided(op, strided.shared())?;
        Ok(Self::from_parts(BorrowedMut(Borrowed { origin, strides, borrow: PhantomData }, PhantomData), shape))
    }

    #[inline]
    pub(crate) fn into_strided_mut(self) -> StridedMut<'a, T> {
        let Borrowed { origin, strides, .. } = self.data.0;
        // SAFETY: storage and shape agree, and `self` gives up its claim.
        unsafe { StridedMut::new(origin.cast_mut(), Layout::new(self.shape.dims().as_ref(), strides.as_ref())) }
    }
}

impl<'a, T, S: Shape> View<'a, T, S> {
    /// The elements that a subscript keeps, and their box.
    #[inline(always)]
    pub(crate) fn part<To: Shape>(self, subscript: &impl Entries) -> Result<(View<'a, T, To>, [Run; 6]), Fault> {
        let (mut dims, mut strides, mut runs) = (To::Index::default(), To::Strides::default(), [Run::default(); 6]);
        let from = (self.shape.dims(), self.data.strides);
        let cutter = Cutter::new((from.0.as_ref(), from.1.as_ref()), (dims.as_mut(), strides.as_mut()), &mut runs);
        let origin = self.data.origin.wrapping_offset(cutter.cut(subscript)?);
        let Some(shape) = To::from_dims(dims.as_ref()) else { return Err(Fault::Names) };
        Ok((View::from_parts(Borrowed { origin, strides, borrow: PhantomData }, shape), runs))
    }
}

impl<'a, T, S: Shape> ViewMut<'a, T, S> {
    /// The elements that a subscript keeps, and a way to read the others.
    #[inline(always)]
    pub(crate) fn part_mut<To: Shape>(
        self,
        subscript: &impl Entries,
    ) -> Result<(ViewMut<'a, T, To>, Beside<View<'a, T, S>, [Run; 6]>), Fault> {
        // `self` gives up its claim, and no two positions of the part are one element.
        let whole = View::from_parts(self.data.0, self.shape);
        let (part, written) = whole.part::<To>(subscript)?;
        Ok((ViewMut::from_parts(BorrowedMut(part.data, PhantomData), part.shape), Beside { whole, written }))
    }
}

impl<'a, T, S: Shape> Beside<View<'a, T, S>, [Run; 6]> {
    /// In a mutable borrow each position has its own element, so boxes that do not overlap share none.
    #[inline(always)]
    pub(crate) fn read<To: Shape>(&self, subscript: &impl Entries) -> Result<View<'a, T, To>, Fault> {
        let (part, runs) = self.whole.part(subscript)?;
        if overlap(&self.written[..S::RANK], &runs[..S::RANK]) { Err(Fault::Overlap) } else { Ok(part) }
    }
}

#[cfg(feature = "alloc")]
impl<'a, T> StridedMut<'a, T> {
    /// As [`ViewMut::part_mut`], for any rank.
    pub(crate) fn part_mut(
        mut self,
        subscript: &impl Entries,
    ) -> Result<(Self, Beside<Strided<'a, T>, PerAxis<Run>>), Fault> {
        let (origin, layout) = (self.shared().origin(), self.shared().layout());
        // SAFETY: these are the elements of `self`, and `Beside` gives only those that the part leaves out.
        let whole = unsafe { Strided::new(origin, Layout::new(layout.dims(), layout.strides())) };
        let written = self.relayout().subscript(subscript)?;
        Ok((self, Beside { whole, written }))
    }
}

#[cfg(feature = "alloc")]
impl<'a, T> Beside<Strided<'a, T>, PerAxis<Run>> {
    pub(crate) fn read(&self, subscript: &impl Entries) -> Result<Strided<'a, T>, Fault> {
        let mut part = self.whole.clone();
        let runs = part.relayout().subscript(subscript)?;
        if overlap(&self.written, &runs) { Err(Fault::Overlap) } else { Ok(part) }
    }
}

#[inline]
fn copied<T: Clone, To: Shape>(
    op: &'static str,
    strided: Strided<'_, T>,
    dims: &[usize],
) -> Result<TensorBase<T, To, Heap<T>>> {
    rules::reshape(op, strided.dims(), dims)?;
    Heap::build(copy::cloned(op, strided, dims))
}

impl<'a, T, S: Shape> Parts<T, S> for Borrowed<'a, T, S> {
    type Lent<'s, To: Shape>
        = Borrowed<'a, T, To>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Reshaped<'s, To: Shape>
        = Heap<T>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Viewed<'s, To: Shape>
        = Borrowed<'a, T, To>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Same<To: Shape> = Borrowed<'a, T, To>;

    #[inline(always)]
    fn raw(tensor: &TensorBase<T, S, Self>) -> (*const T, S::Strides) {
        (tensor.data.origin, tensor.data.strides)
    }

    #[inline]
    fn lend<'s, To: Shape>(
        tensor: &'s TensorBase<T, S, Self>,
        op: &'static str,
        change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
    ) -> Result<Lent<'s, T, To, S, Self>> {
        lend_view(tensor.into_strided(), op, change)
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
        copied(op, tensor.erased(), dims)
    }

    #[inline]
    fn retype<To: Shape>(
        tensor: TensorBase<T, S, Self>,
        op: &'static str,
        dims: &[usize],
    ) -> Result<Retyped<T, To, S, Self>> {
        lend_view(tensor.into_strided(), op, |view| view.relayout().reshape(op, dims))
    }
}

impl<'a, T, S: Shape> Parts<T, S> for BorrowedMut<'a, T, S> {
    type Lent<'s, To: Shape>
        = Borrowed<'s, T, To>
    where
        Self: 's,
        T: 's,
        S: 's;
    type Reshaped<'s, To: Shape>
        = Heap<T>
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
    type Same<To: Shape> = BorrowedMut<'a, T, To>;

    #[inline(always)]
    fn raw(tensor: &TensorBase<T, S, Self>) -> (*const T, S::Strides) {
        (tensor.data.0.origin, tensor.data.0.strides)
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
        copied(op, tensor.erased(), dims)
    }

    #[inline]
    fn retype<To: Shape>(
        tensor: TensorBase<T, S, Self>,
        op: &'static str,
        dims: &[usize],
    ) -> Result<Retyped<T, To, S, Self>> {
        let mut strided = tensor.into_strided_mut();
        strided.relayout().reshape(op, dims)?;
        ViewMut::from_strided_mut(op, strided)
    }
}

impl<T, S: Shape> PartsMut<T, S> for BorrowedMut<'_, T, S> {
    #[inline(always)]
    fn origin_mut(tensor: &mut TensorBase<T, S, Self>) -> *mut T {
        tensor.data.0.origin.cast_mut()
    }
}
