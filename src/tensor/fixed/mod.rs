//! The tensor whose shape is a type, and its four kinds of storage.
//!
//! Only this module can build one, and it checks at run time that shape and storage agree.

#![allow(unsafe_code)]

mod heap;
mod lend;
mod nested;
mod traits;
mod views;

use core::{marker::PhantomData, mem::MaybeUninit, slice};

pub use traits::{Build, Keep, OwnedStorage, Parts, Residence, Storage, StorageMut};

use crate::error::{OrPanic, Result, error};
use crate::exec::Job;
use crate::layout::{self, Layout, rules};
use crate::shape::Shape;
use crate::storage::{Plane, PlaneMut, Strided, StridedMut, slots_in, try_write_into};

/// Elements of type `T` in the shape `S`. Use it through [`Tensor`], [`View`], [`ViewMut`] and [`Inline`], which choose
/// the storage `K`. This page has the methods of all four, by family; a few are in traits that the prelude brings in.
///
#[doc = include_str!("../../families.md")]
///
/// ```
/// # use shapebound::prelude::*;
/// let a: Tensor<f32, shape![2, 3]> = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
/// let view: View<'_, f32, shape![2, 3]> = a.view();
/// assert_eq!((view + &a).sum::<1>(), tensor![12.0, 30.0]);
/// ```
#[repr(C)]
#[must_use = "an operation gives a new tensor or view, and leaves its operands as they were"]
pub struct TensorBase<T, S, K> {
    data: K,
    shape: S,
    element: PhantomData<fn() -> T>,
}

/// Owns its elements, in row-major order on the heap. Its methods are on [`TensorBase`].
///
/// ```
/// # use shapebound::prelude::*;
/// assert_eq!(Tensor::<f32, shape![2, 3]>::ones().sum_all(), 6.0);
/// ```
#[cfg(feature = "alloc")]
pub type Tensor<T, S> = TensorBase<T, S, Heap<T>>;

/// Borrows elements, with any strides. It is `Copy`. Its methods are on [`TensorBase`].
///
/// ```
/// # use shapebound::prelude::*;
/// fn total(x: View<'_, i32, shape![2]>) -> i32 {
///     x.sum_all()
/// }
/// assert_eq!(total(tensor![1, 2].view()), total(inline![1, 2].view()));
/// ```
pub type View<'a, T, S> = TensorBase<T, S, Borrowed<'a, T, S>>;

/// Borrows elements mutably, with any strides. Its methods are on [`TensorBase`].
///
/// ```
/// # use shapebound::prelude::*;
/// let mut data = [1, 2];
/// let mut view = ViewMut::<_, shape![2]>::from_slice(&mut data)?;
/// view += 1;
/// assert_eq!(data, [2, 3]);
/// # Ok::<(), shapebound::Error>(())
/// ```
pub type ViewMut<'a, T, S> = TensorBase<T, S, BorrowedMut<'a, T, S>>;

/// Holds its elements in place, as nested arrays. It is `Copy` and exactly as large as they are.
/// Every length must be fixed, and the size at most 16 KiB. Its methods are on [`TensorBase`].
///
/// ```
/// # use shapebound::prelude::*;
/// const SWAP: Inline<f32, shape![2, 2]> = inline![[0.0, 1.0], [1.0, 0.0]];
/// assert_eq!(SWAP + SWAP, SWAP * 2.0);
/// ```
pub type Inline<T, S> = TensorBase<T, S, Nested<T, S>>;

/// The storage of a [`Tensor`].
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: shapebound::TensorBase<i32, shape![1], Heap<i32>> = tensor![1];
/// ```
pub struct Heap<T>(Buffer<T>);
#[cfg(feature = "alloc")]
type Buffer<T> = crate::storage::fresh::Elements<T>;
#[cfg(not(feature = "alloc"))]
type Buffer<T> = [T; 0];

/// The storage of a [`View`].
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: shapebound::TensorBase<i32, shape![1], Borrowed<'_, _, _>> = tensor![1].view();
/// ```
pub struct Borrowed<'a, T, S: Shape> {
    origin: *const T,
    strides: S::Strides,
    borrow: PhantomData<&'a T>,
}

/// The storage of a [`ViewMut`].
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: shapebound::TensorBase<i32, shape![1], BorrowedMut<'_, _, _>> = tensor![1].view_mut();
/// ```
pub struct BorrowedMut<'a, T, S: Shape>(Borrowed<'a, T, S>, PhantomData<&'a mut T>);

/// The storage of an [`Inline`].
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: shapebound::TensorBase<i32, shape![1], Nested<_, _>> = inline![1];
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Nested<T: Copy, S: Shape>(S::Array<T>);

// SAFETY: this is a set of `&T`.
unsafe impl<T: Sync, S: Shape> Send for Borrowed<'_, T, S> {}
// SAFETY: as above.
unsafe impl<T: Sync, S: Shape> Sync for Borrowed<'_, T, S> {}
// SAFETY: this is a set of `&mut T`.
unsafe impl<T: Send, S: Shape> Send for BorrowedMut<'_, T, S> {}
// SAFETY: this is nested arrays of `T`, which code that is generic over `S` cannot see for itself.
unsafe impl<T: Copy + Send, S: Shape> Send for Nested<T, S> {}
// SAFETY: as above.
unsafe impl<T: Copy + Sync, S: Shape> Sync for Nested<T, S> {}

impl<T: Clone> Clone for Heap<T> {
    #[inline]
    #[track_caller]
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T, S: Shape> Clone for Borrowed<'_, T, S> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T, S: Shape> Copy for Borrowed<'_, T, S> {}

impl<T, S: Copy, K: Clone> Clone for TensorBase<T, S, K> {
    #[track_caller]
    fn clone(&self) -> Self {
        Self { data: self.data.clone(), ..*self }
    }
}
impl<T, S: Copy, K: Copy> Copy for TensorBase<T, S, K> {}

/// The shape value with these lengths, if the type allows them.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn shape_from<S: Shape>(op: &'static str, dims: &[usize]) -> Result<S> {
    if dims.len() != S::RANK {
        return Err(misfit(op, dims, S::LENS));
    }
    // The error gets a copy. Were the caller's lengths lent to it, they would stay in memory and not fold as constants.
    let mut found = S::Index::default();
    found.as_mut().copy_from_slice(dims);
    match S::from_dims(dims) {
        Some(shape) => Ok(shape),
        None => Err(misfit(op, { found }.as_ref(), S::LENS)),
    }
}

#[cold]
fn misfit(op: &'static str, dims: &[usize], lens: &[Option<usize>]) -> crate::Error {
    let fixed_agree =
        dims.len() == lens.len() && dims.iter().zip(lens).all(|(&dim, len)| len.is_none_or(|len| len == dim));
    let cause = if fixed_agree { ": axes with one `Dyn` name must have one length" } else { "" };
    error!(Shape, op, "expected shape {}, found {dims:?}{cause}", super::print::ShapeText(lens))
}

impl<T: Copy, S: Shape> Nested<T, S> {
    /// A debug build gives each move of a tensor a place of its own in the frame. For a large one, those must not lie
    /// under a kernel's frames, nor be inlined into a caller once for each of its branches.
    const IS_BUILT_APART: bool = cfg!(debug_assertions) && size_of::<Self>() > 1 << 10;

    #[inline(always)]
    fn of_job(job: impl Job<T>) -> Result<Inline<T, S>> {
        if const { Self::IS_BUILT_APART } { Self::of_job_apart(job) } else { Self::of_job_here(job) }
    }

    #[inline(always)]
    fn of_job_here(job: impl Job<T>) -> Result<Inline<T, S>> {
        let (shape, mut room) = (shape_from(job.op(), job.dims())?, MaybeUninit::uninit());
        Self::write(&mut room, shape, job)?;
        // SAFETY: `write` succeeded.
        Ok(TensorBase::from_parts(unsafe { room.assume_init() }, shape))
    }

    #[inline(never)]
    fn of_job_apart(job: impl Job<T>) -> Result<Inline<T, S>> {
        let shape = shape_from(job.op(), job.dims())?;
        let mut room = MaybeUninit::uninit();
        Self::write(&mut room, shape, job)?;
        // SAFETY: `write` succeeded.
        Self::copied_out(unsafe { room.assume_init_ref() }, shape)
    }

    #[inline(never)]
    fn copied_out(&self, shape: S) -> Result<Inline<T, S>> {
        Ok(TensorBase { data: *self, shape, element: PhantomData })
    }

    /// Keeps the result out of a `Result`.
    #[inline(always)]
    fn of_job_or_panic(job: impl Job<T>) -> Inline<T, S> {
        let shape = shape_from(job.op(), job.dims()).or_panic();
        let mut room = MaybeUninit::uninit();
        Self::write(&mut room, shape, job).or_panic();
        // SAFETY: `write` succeeded.
        TensorBase { data: unsafe { room.assume_init() }, shape, element: PhantomData }
    }

    /// Initialises all of `room`, unless it fails.
    #[inline(always)]
    fn write(room: &mut MaybeUninit<Self>, shape: S, job: impl Job<T>) -> Result<()> {
        let (op, len) = (job.op(), rules::count(job.op(), shape.dims().as_ref()).or_panic());
        assert!(size_of::<S::DynLens>() == 0 && size_of::<Self>() == len * size_of::<T>());
        if len > 0
            && let Err(lack) = try_write_into(
                slots_in(room, len),
                #[inline(always)]
                |out| job.write(out),
            )
        {
            return Err(lack.in_op(op));
        }
        Ok(())
    }
}

/// # The shape, and views of the whole
impl<T, S: Shape, K> TensorBase<T, S, K> {
    #[inline(always)]
    const fn from_parts(data: K, shape: S) -> Self {
        Self { data, shape, element: PhantomData }
    }

    /// The shape as a value, from which other tensors can be made.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let x = tensor![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(Tensor::<u8, _>::zeros_in((x.shape().0, Fixed::<5>)).dims(), [2, 5]);
    /// ```
    #[inline(always)]
    pub const fn shape(&self) -> S {
        self.shape
    }
}

impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    #[inline]
    pub(super) fn erased(&self) -> Strided<'_, T> {
        let (origin, strides) = K::raw(self);
        // SAFETY: storage and shape agree, and `self` is borrowed.
        unsafe { Strided::new(origin, Layout::new(self.shape.dims().as_ref(), strides.as_ref())) }
    }

    #[inline(always)]
    fn dense_len(&self) -> Option<usize> {
        let (dims, strides) = (self.shape.dims(), K::raw(self).1);
        let dense = K::INLINE || K::OWNS_HEAP || layout::is_row_major(dims.as_ref(), strides.as_ref());
        dense.then(|| dims.as_ref().iter().product())
    }

    #[inline(always)]
    pub(super) fn erased_dense(&self) -> Option<&[T]> {
        let len = self.dense_len()?;
        // SAFETY: row-major elements are adjacent. With none, a view's origin may be anything.
        Some(if len == 0 { &[] } else { unsafe { slice::from_raw_parts(K::raw(self).0, len) } })
    }

    #[inline(always)]
    fn folded_axes(&self, dims: &[usize], split: usize) -> Option<([usize; 2], [isize; 2])> {
        let (own, strides) = (self.shape.dims(), K::raw(self).1);
        layout::fold_into_plane((0..S::RANK).rev().map(|axis| (own[axis], strides[axis])), dims, split)
    }

    #[inline(always)]
    pub(super) fn erased_plane(&self, dims: &[usize], split: usize) -> Option<Plane<'_, T>> {
        let (dims, strides) = self.folded_axes(dims, split)?;
        // SAFETY: each position of the plane is one of the tensor's, and `self` is borrowed.
        Some(unsafe { Plane::new(K::raw(self).0, dims, strides) })
    }

    #[inline(always)]
    pub(super) fn element(&self, index: &[usize]) -> Option<&T> {
        let (origin, strides) = K::raw(self);
        // SAFETY: the index is inside the shape.
        layout::offset_of(self.shape.dims().as_ref(), strides.as_ref(), index).map(|at| unsafe { &*origin.offset(at) })
    }

    /// Borrows the elements.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let a = tensor![1, 2];
    /// let view: View<'_, i32, shape![2]> = a.view();
    /// assert_eq!(view, a);
    /// ```
    #[inline(always)]
    pub fn view(&self) -> View<'_, T, S> {
        let (origin, strides) = K::raw(self);
        View::from_parts(Borrowed { origin, strides, borrow: PhantomData }, self.shape)
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> TensorBase<T, S, K> {
    #[inline]
    pub(super) fn erased_mut(&mut self) -> StridedMut<'_, T> {
        self.view_mut().into_strided_mut()
    }

    #[inline(always)]
    pub(super) fn erased_dense_mut(&mut self) -> Option<&mut [T]> {
        let len = self.dense_len()?;
        // SAFETY: as in `erased_dense`, and `self` is borrowed mutably.
        Some(if len == 0 { &mut [] } else { unsafe { slice::from_raw_parts_mut(K::origin_mut(self), len) } })
    }

    #[inline(always)]
    pub(super) fn erased_plane_mut(&mut self, split: usize) -> Option<PlaneMut<'_, T>> {
        let (dims, strides) = self.folded_axes(self.shape.dims().as_ref(), split)?;
        // SAFETY: the plane has each position of the tensor once, and `self` is borrowed mutably.
        Some(unsafe { PlaneMut::new(K::origin_mut(self), dims, strides) })
    }

    #[inline(always)]
    pub(super) fn element_mut(&mut self, index: &[usize]) -> Option<&mut T> {
        let at = layout::offset_of(self.shape.dims().as_ref(), K::raw(self).1.as_ref(), index)?;
        // SAFETY: the index is inside the shape, and `self` is borrowed mutably.
        Some(unsafe { &mut *K::origin_mut(self).offset(at) })
    }

    /// Borrows the elements mutably.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// let mut a = tensor![1, 2];
    /// a.view_mut().fill(7);
    /// assert_eq!(a, tensor![7, 7]);
    /// ```
    #[inline(always)]
    pub fn view_mut(&mut self) -> ViewMut<'_, T, S> {
        let (strides, shape) = (K::raw(self).1, self.shape);
        let borrowed = Borrowed { origin: K::origin_mut(self).cast_const(), strides, borrow: PhantomData };
        ViewMut::from_parts(BorrowedMut(borrowed, PhantomData), shape)
    }
}

#[inline(always)]
fn row_major<S: Shape>(shape: S) -> S::Strides {
    let mut strides = S::Strides::default();
    layout::row_major_strides(shape.dims().as_ref(), strides.as_mut());
    strides
}

#[inline]
fn lend_view<'a, T, To: Shape>(
    mut strided: Strided<'a, T>,
    op: &'static str,
    change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
) -> Result<View<'a, T, To>> {
    change(&mut strided)?;
    View::from_strided(op, &strided)
}
