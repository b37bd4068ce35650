//! Borrows of any rank and strides: what every kind of tensor becomes once its shape type is erased.

#![allow(unsafe_code)]

use core::{marker::PhantomData, mem::MaybeUninit, slice};

use super::{Plane, PlaneMut};
use crate::error::Result;
use crate::layout::{self, Layout, Offsets, Relayout, rules};

/// Shared elements. Each position of the layout addresses a `T` that may be read for `'a`.
///
/// It holds a pointer, not a slice, because the gaps between its elements may belong to a mutable view.
pub struct Strided<'a, T> {
    base: *const T,
    layout: Layout,
    borrow: PhantomData<&'a T>,
}

// SAFETY: this is a set of `&T`.
unsafe impl<T: Sync> Send for Strided<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Strided<'_, T> {}

impl<T> Clone for Strided<'_, T> {
    fn clone(&self) -> Self {
        Self { layout: self.layout.clone(), ..*self }
    }
}

impl<'a, T> Strided<'a, T> {
    /// # Safety
    /// Each position of `layout`, counted from `base`, must address a `T` that may be read for `'a`.
    #[inline]
    pub(crate) unsafe fn new(base: *const T, layout: Layout) -> Self {
        Self { base, layout, borrow: PhantomData }
    }

    /// Row-major elements. Panics unless `dims` holds exactly `data`: see [`rules::holds`].
    #[inline]
    pub(crate) fn from_slice(data: &'a [T], dims: &[usize]) -> Self {
        assert!(rules::holds("view", dims, data.len()).is_ok());
        // SAFETY: the row-major positions are exactly the slice's.
        unsafe { Self::new(data.as_ptr(), Layout::row_major(dims)) }
    }

    #[inline]
    pub(crate) fn scalar(value: &'a T) -> Self {
        Self::from_slice(slice::from_ref(value), &[])
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    #[inline]
    pub(crate) fn dims(&self) -> &[usize] {
        self.layout.dims()
    }

    /// The first element's address, which means nothing if there is none.
    #[inline]
    pub(crate) fn origin(&self) -> *const T {
        self.base.wrapping_offset(self.layout.offset())
    }

    #[inline]
    pub(crate) fn relayout(&mut self) -> Relayout<'_> {
        Relayout::new(&mut self.layout)
    }

    pub(crate) fn broadcast_to(&mut self, op: &'static str, dims: &[usize]) -> Result<()> {
        self.layout.broadcast_to(op, dims)
    }

    /// See [`Layout::unfold`].
    pub(crate) fn unfold(&mut self, op: &'static str, axis: isize, size: usize, step: usize) -> Result<()> {
        self.layout.unfold(op, axis, size, step)
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> Option<&'a [T]> {
        match self.layout.len() {
            0 => Some(&[]),
            // SAFETY: row-major elements are adjacent.
            len => self.layout.is_row_major().then(|| unsafe { slice::from_raw_parts(self.origin(), len) }),
        }
    }

    #[inline]
    pub(crate) fn get(&self, index: &[usize]) -> Option<&'a T> {
        let offset = layout::offset_of(self.dims(), self.layout.strides(), index)?;
        // SAFETY: the index is inside the layout.
        Some(unsafe { &*self.origin().offset(offset) })
    }

    pub(crate) fn iter(&self) -> Iter<'a, T> {
        Iter { origin: self.origin(), offsets: Offsets::new(&self.layout), borrow: PhantomData }
    }

    /// Only the first position of each broadcast axis.
    pub(crate) fn without_repeats(&self) -> Self {
        Self { layout: self.layout.without_repeats(), ..*self }
    }

    /// The first element that matches, and its row-major position. It is for checks that rarely find one, and reads a
    /// broadcast axis only once, however long that is.
    pub(crate) fn find(&self, matches: impl Fn(&T) -> bool) -> Option<(usize, &'a T)> {
        let distinct = self.without_repeats();
        if !distinct.iter().fold(false, |any, element| any | matches(element)) {
            return None;
        }
        let (mut rest, element) = distinct.iter().enumerate().find(|(_, element)| matches(element))?;
        let (mut position, mut step) = (0, 1);
        for (&own, &len) in distinct.dims().iter().zip(self.dims()).rev() {
            (position, rest, step) = (position + rest % own * step, rest / own, step * len);
        }
        Some((position, element))
    }

    /// These elements, broadcast to `dims`. See [`layout::fold_into_plane`].
    #[inline]
    pub(crate) fn folded(&self, dims: &[usize], split: usize) -> Option<Plane<'a, T>> {
        let own = self.dims().iter().copied().zip(self.layout.strides().iter().copied()).rev();
        // SAFETY: each position of the plane is one of the layout's.
        layout::fold_into_plane(own, dims, split)
            .map(|(dims, strides)| unsafe { Plane::new(self.origin(), dims, strides) })
    }

    /// The last two axes, at a row-major position of the axes before them.
    #[inline]
    pub(crate) fn plane(&self, mut position: usize) -> Plane<'a, T> {
        let (outer_dims, &dims) = self.dims().split_last_chunk().expect("two axes");
        let (outer_strides, &strides) = self.layout.strides().split_last_chunk().expect("two axes");
        let mut origin = self.origin();
        for (&len, &stride) in outer_dims.iter().zip(outer_strides).rev() {
            origin = origin.wrapping_offset(stride.wrapping_mul((position % len) as isize));
            position /= len;
        }
        // SAFETY: each outer index is below its length, and the plane spans the last two axes exactly.
        unsafe { Plane::new(origin, dims, strides) }
    }
}

/// Exclusive elements. Each position of the layout addresses its own `T`, which nothing else uses during `'a`.
pub struct StridedMut<'a, T> {
    strided: Strided<'a, T>,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: this is a set of `&mut T`.
unsafe impl<T: Send> Send for StridedMut<'_, T> {}

impl<'a, T> StridedMut<'a, T> {
    /// # Safety
    /// Each position of `layout`, counted from `base`, must address its own `T`, which nothing else uses during `'a`.
    #[inline]
    pub(crate) unsafe fn new(base: *mut T, layout: Layout) -> Self {
        Self { strided: Strided { base, layout, borrow: PhantomData }, borrow: PhantomData }
    }

    /// Row-major elements. Panics unless `dims` holds exactly `data`: see [`rules::holds`].
    #[inline]
    pub(crate) fn from_slice(data: &'a mut [T], dims: &[usize]) -> Self {
        assert!(rules::holds("view", dims, data.len()).is_ok());
        // SAFETY: the row-major positions are exactly the slice's.
        unsafe { Self::new(data.as_mut_ptr(), Layout::row_major(dims)) }
    }

    /// A shared borrow, which also gives the layout.
    #[inline]
    pub(crate) fn shared(&self) -> &Strided<'_, T> {
        &self.strided
    }

    #[inline]
    pub(crate) fn dims(&self) -> &[usize] {
        self.strided.dims()
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> StridedMut<'_, T> {
        StridedMut { strided: self.strided.clone(), borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn relayout(&mut self) -> Relayout<'_> {
        self.strided.relayout()
    }

    /// The positions of an axis before `at`, and the rest.
    pub(crate) fn split_at(self, op: &'static str, axis: usize, at: usize) -> Result<(Self, Self)> {
        let len = self.dims()[axis];
        let (mut front, mut back) = (Self { strided: self.strided.clone(), borrow: PhantomData }, self);
        front.relayout().narrow(op, axis, 0, at)?;
        back.relayout().narrow(op, axis, at, len - at)?;
        Ok((front, back))
    }

    #[inline]
    pub(crate) fn into_slice(self) -> Option<&'a mut [T]> {
        let Strided { layout, .. } = &self.strided;
        match layout.len() {
            0 => Some(&mut []),
            // SAFETY: row-major elements are adjacent, and `self` gives up its claim.
            len => layout
                .is_row_major()
                .then(|| unsafe { slice::from_raw_parts_mut(self.strided.origin().cast_mut(), len) }),
        }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn into_element(self, index: &[usize]) -> Option<&'a mut T> {
        let offset = layout::offset_of(self.dims(), self.strided.layout.strides(), index)?;
        // SAFETY: the index is inside the layout, and `self` gives up its claim.
        Some(unsafe { &mut *self.strided.origin().offset(offset).cast_mut() })
    }

    /// See [`layout::fold_into_plane`].
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn into_folded(self, split: usize) -> Option<PlaneMut<'a, T>> {
        let plane = self.strided.folded(self.dims(), split)?;
        // SAFETY: nothing is broadcast, so the positions are distinct, and `self` gives up its claim.
        Some(unsafe {
            PlaneMut::new(plane.address(0, 0).cast_mut(), plane.dims(), [plane.row_stride(), plane.col_stride()])
        })
    }

    pub(crate) fn into_elements(self) -> IterMut<'a, T> {
        IterMut { iter: self.strided.iter(), borrow: PhantomData }
    }

    /// # Safety
    /// Only initialised values may be written.
    #[inline]
    pub(crate) unsafe fn into_uninit(self) -> StridedMut<'a, MaybeUninit<T>> {
        // SAFETY: the same elements, in a type of the same layout.
        unsafe { StridedMut::new(self.strided.base.cast_mut().cast(), self.strided.layout) }
    }

    #[inline]
    pub(crate) fn disjoint(&mut self) -> Disjoint<'_, T> {
        Disjoint { origin: self.strided.origin().cast_mut(), borrow: PhantomData }
    }
}

/// Some positions of a row-major buffer, each once: the layout of a view, to be laid over any buffer of that size.
#[cfg(feature = "autodiff")]
#[derive(Clone)]
pub(crate) struct Selection {
    layout: Layout,
    buffer_len: usize,
}

#[cfg(feature = "autodiff")]
impl Selection {
    /// Panics unless the lengths pass [`rules::count`].
    pub(crate) fn whole(dims: &[usize]) -> Self {
        Self { buffer_len: rules::count("view", dims).expect("a tensor's lengths"), layout: Layout::row_major(dims) }
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn relayout(&mut self) -> Relayout<'_> {
        Relayout::new(&mut self.layout)
    }

    /// Whether it has every position, in order.
    pub(crate) fn is_whole(&self) -> bool {
        self.layout.len() == self.buffer_len && self.layout.is_row_major()
    }

    /// Panics unless the buffer has the size that this was made for.
    pub(crate) fn of<'a, T>(&self, buffer: &'a mut [T]) -> StridedMut<'a, T> {
        assert!(buffer.len() == self.buffer_len);
        // SAFETY: the layout began as that of such a buffer, and only `Relayout` has changed it.
        unsafe { StridedMut::new(buffer.as_mut_ptr(), self.layout.clone()) }
    }
}

/// Exclusive elements that several threads divide among themselves.
pub(crate) struct Disjoint<'a, T> {
    origin: *mut T,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: threads only take parts that do not overlap, which is sending each part.
unsafe impl<T: Send> Sync for Disjoint<'_, T> {}

impl<'a, T> Disjoint<'a, T> {
    #[inline]
    pub(crate) fn from_slice(data: &'a mut [T]) -> Self {
        Self { origin: data.as_mut_ptr(), borrow: PhantomData }
    }

    /// # Safety
    /// The plane's positions, from `offset`, must be distinct elements of the borrow, and in no other live plane.
    #[inline]
    pub(crate) unsafe fn plane(&self, offset: isize, dims: [usize; 2], strides: [isize; 2]) -> PlaneMut<'a, T> {
        // SAFETY: as the caller promises.
        unsafe { PlaneMut::new(self.origin.wrapping_offset(offset), dims, strides) }
    }
}

/// References to a tensor's elements, in row-major order.
///
/// ```
/// # use shapebound::prelude::*;
/// assert!(tensor![[1, 2], [3, 4]].iter().eq(&[1, 2, 3, 4]));
/// ```
#[must_use = "iterators are lazy"]
pub struct Iter<'a, T> {
    origin: *const T,
    offsets: Offsets,
    borrow: PhantomData<&'a T>,
}

/// Mutable references to a tensor's elements, in row-major order.
///
/// ```
/// # use shapebound::prelude::*;
/// let mut a = tensor![1, 2];
/// a.iter_mut().for_each(|v| *v += 1);
/// assert_eq!(a, tensor![2, 3]);
/// ```
#[must_use = "iterators are lazy"]
pub struct IterMut<'a, T> {
    iter: Iter<'a, T>,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: this is a set of `&T`.
unsafe impl<T: Sync> Send for Iter<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Iter<'_, T> {}
// SAFETY: this is a set of `&mut T`.
unsafe impl<T: Send> Send for IterMut<'_, T> {}

impl<'a, T> Iter<'a, T> {
    #[inline]
    pub(crate) fn dense(elements: &'a [T]) -> Self {
        Self { origin: elements.as_ptr(), offsets: Offsets::dense(elements.len()), borrow: PhantomData }
    }

    /// See [`Offsets::run_len`].
    #[inline]
    pub(crate) fn run_len(&mut self) -> usize {
        self.offsets.run_len()
    }

    /// See [`Offsets::run`].
    #[inline]
    pub(crate) fn run(&mut self, most: usize) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let origin = self.origin;
        self.offsets.run(most).map(move |offset| Self::element(origin, offset))
    }
}

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self { offsets: self.offsets.clone(), ..*self }
    }
}

macro_rules! iterators {
    ($($name:ident $(.$iter:ident)? => $item:ty, $reference:ident;)+) => {$(
        impl<'a, T> $name<'a, T> {
            #[inline(always)]
            fn element(origin: *const T, offset: isize) -> $item {
                // SAFETY: `Offsets` yields each position of the borrow once.
                unsafe { core::ptr::NonNull::new_unchecked(origin.offset(offset).cast_mut()).$reference() }
            }
        }

        impl<'a, T> Iterator for $name<'a, T> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                self$(.$iter)?.offsets.next().map(|offset| Self::element(self$(.$iter)?.origin, offset))
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self$(.$iter)?.offsets.size_hint()
            }

            fn nth(&mut self, n: usize) -> Option<$item> {
                self$(.$iter)?.offsets.nth(n).map(|offset| Self::element(self$(.$iter)?.origin, offset))
            }

            #[inline]
            fn fold<B, F: FnMut(B, $item) -> B>(self, state: B, mut f: F) -> B {
                let Iter { origin, offsets, .. } = self$(.$iter)?;
                offsets.fold(state, |state, offset| f(state, Self::element(origin, offset)))
            }
        }

        impl<'a, T> DoubleEndedIterator for $name<'a, T> {
            fn next_back(&mut self) -> Option<$item> {
                self$(.$iter)?.offsets.next_back().map(|offset| Self::element(self$(.$iter)?.origin, offset))
            }
        }

        impl<T> ExactSizeIterator for $name<'_, T> {}
        impl<T> core::iter::FusedIterator for $name<'_, T> {}

        impl<T> core::fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).field("remaining", &self.len()).finish()
            }
        }
    )+};
}
iterators! {
    Iter => &'a T, as_ref;
    IterMut.iter => &'a mut T, as_mut;
}
