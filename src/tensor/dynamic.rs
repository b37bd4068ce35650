//! The tensor whose shape is a value, and its three kinds of storage.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::Target;
use super::kinds::{DynLent, DynReshaped};
use crate::error::Result;
use crate::exec::copy;
use crate::layout::{PerAxis, per_axis, rules};
use crate::storage::{Strided, StridedMut, fresh::Elements};

/// Elements of type `T` whose rank and lengths are known only at run time. Use it through [`DynTensor`], [`DynView`] and
/// [`DynViewMut`], which choose the storage `K`; this page has the methods of all three.
///
/// It runs on the same kernels as [`TensorBase`](crate::TensorBase) and has the same operations, under the same headings. Axes are arguments,
/// and a broken shape rule is an error.
///
/// ```
/// # use shapebound::prelude::*;
/// let d = DynTensor::from_vec(vec![1, 5, 3, 4, 2, 6], &[2, 3])?;
/// assert_eq!(d.argmax(-1)?.to_vec(), [1, 2]);
/// let fixed = Tensor::<i32, shape![2, 3]>::try_from(d)?;
/// # Ok::<(), shapebound::Error>(())
/// ```
#[must_use = "an operation gives a new tensor or view, and leaves its operands as they were"]
pub struct DynBase<T, K> {
    data: K,
    element: PhantomData<fn() -> T>,
}

/// Owns its elements, in row-major order on the heap. Its methods are on [`DynBase`].
///
/// ```
/// # use shapebound::prelude::*;
/// assert_eq!(DynTensor::<f32>::ones(&[2, 3])?.sum_all(), 6.0);
/// # Ok::<(), shapebound::Error>(())
/// ```
pub type DynTensor<T> = DynBase<T, DynHeap<T>>;

/// Borrows elements, with any strides. Its methods are on [`DynBase`].
///
/// ```
/// # use shapebound::prelude::*;
/// assert_eq!(DynView::from_slice(&[1, 2, 3, 4], &[2, 2])?[[1, 0]], 3);
/// # Ok::<(), shapebound::Error>(())
/// ```
pub type DynView<'a, T> = DynBase<T, DynBorrowed<'a, T>>;

/// Borrows elements mutably, with any strides. Its methods are on [`DynBase`].
///
/// ```
/// # use shapebound::prelude::*;
/// let mut data = [1, 2];
/// DynViewMut::from_slice(&mut data, &[2])?.fill(0);
/// assert_eq!(data, [0, 0]);
/// # Ok::<(), shapebound::Error>(())
/// ```
pub type DynViewMut<'a, T> = DynBase<T, DynBorrowedMut<'a, T>>;

/// The storage of a [`DynTensor`].
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: shapebound::DynBase<i32, DynHeap<i32>> = tensor![1].into_dyn();
/// ```
pub struct DynHeap<T> {
    elements: Elements<T>,
    dims: PerAxis<usize>,
}

/// The storage of a [`DynView`].
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: shapebound::DynBase<i32, DynBorrowed<'_, i32>> = tensor![1].view().into_dyn();
/// ```
pub struct DynBorrowed<'a, T>(Strided<'a, T>);

/// The storage of a [`DynViewMut`].
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// let _: shapebound::DynBase<i32, DynBorrowedMut<'_, i32>> = tensor![1].view_mut().into_dyn();
/// ```
pub struct DynBorrowedMut<'a, T>(StridedMut<'a, T>);

impl<T: Clone> Clone for DynHeap<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        Self { elements: self.elements.clone(), dims: self.dims.clone() }
    }
}

impl<T> Clone for DynBorrowed<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T, K: Clone> Clone for DynBase<T, K> {
    #[track_caller]
    fn clone(&self) -> Self {
        Self::from_data(self.data.clone())
    }
}

/// Any of the three kinds of dynamic storage.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// fn total(x: &shapebound::DynBase<i32, impl DynStorage<i32>>) -> i32 {
///     x.sum_all()
/// }
/// assert_eq!(total(&tensor![1, 2].into_dyn()), 3);
/// ```
pub trait DynStorage<T>: DynParts<T> {}

/// Dynamic storage that can be written: that of `DynTensor` and `DynViewMut`.
///
/// ```
/// # use shapebound::{kinds::*, prelude::*};
/// fn clear(x: &mut shapebound::DynBase<i32, impl DynStorageMut<i32>>) {
///     x.fill(0);
/// }
/// clear(&mut tensor![1, 2].into_dyn());
/// ```
#[diagnostic::on_unimplemented(
    message = "cannot write through a `DynView`",
    label = "borrow the owner with `view_mut()`"
)]
pub trait DynStorageMut<T>: DynStorage<T> + DynPartsMut<T> {}

pub trait DynParts<T>: Sized {
    const OWNS_HEAP: bool = false;
    type Reshaped<'s>: DynStorage<T>
    where
        Self: 's;
    type Lent<'s>: DynStorage<T>
    where
        Self: 's;

    fn dims(&self) -> &[usize];
    fn strided(&self) -> Strided<'_, T>;
    fn dense(&self) -> Option<&[T]>;
    fn element(&self, index: &[usize]) -> Option<&T>;

    /// Makes a view by changing the layout.
    fn lend<'s>(&'s self, change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>) -> Result<DynLent<'s, T, Self>>;

    fn reshape<'s>(&'s self, op: &'static str, dims: &[usize]) -> Result<DynReshaped<'s, T, Self>>
    where
        T: Clone;

    /// Only for storage that [`Self::OWNS_HEAP`].
    fn into_buffer(self) -> Vec<T> {
        unreachable!("this storage owns no buffer")
    }
}

pub trait DynPartsMut<T> {
    fn strided_mut(&mut self) -> StridedMut<'_, T>;
    fn dense_mut(&mut self) -> Option<&mut [T]>;
    fn element_mut(&mut self, index: &[usize]) -> Option<&mut T>;
}

impl<T> DynStorage<T> for DynHeap<T> {}
impl<T> DynStorage<T> for DynBorrowed<'_, T> {}
impl<T> DynStorage<T> for DynBorrowedMut<'_, T> {}
impl<T> DynStorageMut<T> for DynHeap<T> {}
impl<T> DynStorageMut<T> for DynBorrowedMut<'_, T> {}

fn lend_view<'a, T>(
    mut strided: Strided<'a, T>,
    change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>,
) -> Result<DynView<'a, T>> {
    change(&mut strided)?;
    Ok(DynView::from_strided(strided))
}

impl<T> DynHeap<T> {
    #[inline]
    fn position(&self, index: &[usize]) -> Option<usize> {
        let step = |flat: usize, (&at, &len): (&usize, &usize)| (at < len).then(|| flat * len + at);
        index.iter().zip(&self.dims).try_fold(0, step).filter(|_| index.len() == self.dims.len())
    }
}

impl<T> DynParts<T> for DynHeap<T> {
    const OWNS_HEAP: bool = true;
    type Reshaped<'s>
        = DynBorrowed<'s, T>
    where
        Self: 's;
    type Lent<'s>
        = DynBorrowed<'s, T>
    where
        Self: 's;

    #[inline]
    fn dims(&self) -> &[usize] {
        &self.dims
    }
    #[inline]
    fn strided(&self) -> Strided<'_, T> {
        Strided::from_slice(&self.elements, &self.dims)
    }
    #[inline]
    fn dense(&self) -> Option<&[T]> {
        Some(&self.elements)
    }
    #[inline]
    fn element(&self, index: &[usize]) -> Option<&T> {
        self.elements.get(self.position(index)?)
    }
    fn lend<'s>(&'s self, change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>) -> Result<DynView<'s, T>> {
        lend_view(self.strided(), change)
    }
    fn reshape<'s>(&'s self, op: &'static str, dims: &[usize]) -> Result<DynReshaped<'s, T, Self>>
    where
        T: Clone,
    {
        self.lend(|view| view.relayout().reshape(op, dims))
    }
    #[inline]
    fn into_buffer(self) -> Vec<T> {
        self.elements.into_vec()
    }
}

impl<T> DynPartsMut<T> for DynHeap<T> {
    #[inline]
    fn strided_mut(&mut self) -> StridedMut<'_, T> {
        StridedMut::from_slice(&mut self.elements, &self.dims)
    }
    #[inline]
    fn dense_mut(&mut self) -> Option<&mut [T]> {
        Some(&mut self.elements)
    }
    #[inline]
    fn element_mut(&mut self, index: &[usize]) -> Option<&mut T> {
        self.position(index).and_then(|at| self.elements.get_mut(at))
    }
}

macro_rules! borrowed_parts {
    ($($kind:ident lends for $life:lifetime $(through $shared:ident)?;)+) => {$(
        impl<'a, T> DynParts<T> for $kind<'a, T> {
            type Lent<'s> = DynBorrowed<$life, T> where Self: 's;
            type Reshaped<'s> = DynHeap<T> where Self: 's;

            #[inline]
            fn dims(&self) -> &[usize] {
                self.0.dims()
            }
            #[inline]
            fn strided(&self) -> Strided<'_, T> {
                self.0$(.$shared())?.clone()
            }
            #[inline]
            fn dense(&self) -> Option<&[T]> {
                self.0$(.$shared())?.as_slice()
            }
            #[inline]
            fn element(&self, index: &[usize]) -> Option<&T> {
                self.0$(.$shared())?.get(index)
            }
            fn lend<'s>(&'s self, change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>) -> Result<DynLent<'s, T, Self>> {
                lend_view(self.0$(.$shared())?.clone(), change)
            }
            fn reshape<'s>(&'s self, op: &'static str, dims: &[usize]) -> Result<DynReshaped<'s, T, Self>>
            where
                T: Clone,
            {
                rules::reshape(op, self.0.dims(), dims)?;
                Target::build(copy::cloned(op, self.strided(), dims))
            }
        }
    )+};
}
borrowed_parts! {
    DynBorrowed lends for 'a;
    DynBorrowedMut lends for 's through shared;
}

impl<T> DynPartsMut<T> for DynBorrowedMut<'_, T> {
    #[inline]
    fn strided_mut(&mut self) -> StridedMut<'_, T> {
        self.0.reborrow()
    }
    #[inline]
    fn dense_mut(&mut self) -> Option<&mut [T]> {
        self.0.reborrow().into_slice()
    }
    #[inline]
    fn element_mut(&mut self, index: &[usize]) -> Option<&mut T> {
        self.0.reborrow().into_element(index)
    }
}

impl<T, K> DynBase<T, K> {
    #[inline]
    fn from_data(data: K) -> Self {
        Self { data, element: PhantomData }
    }

    #[inline]
    pub(super) fn data(&self) -> &K {
        &self.data
    }

    #[inline]
    pub(super) fn data_mut(&mut self) -> &mut K {
        &mut self.data
    }

    #[inline]
    pub(super) fn into_data(self) -> K {
        self.data
    }
}

impl<T, K: DynStorage<T>> DynBase<T, K> {
    /// Makes a view by changing the layout.
    pub(crate) fn lend(&self, change: impl FnOnce(&mut Strided<'_, T>) -> Result<()>) -> Result<DynLent<'_, T, K>> {
        self.data.lend(change)
    }

    pub(crate) fn reshaped(&self, op: &'static str, dims: &[usize]) -> Result<DynReshaped<'_, T, K>>
    where
        T: Clone,
    {
        self.data.reshape(op, dims)
    }
}

impl<T> DynTensor<T> {
    /// Panics unless `dims` holds exactly the elements: see [`rules::holds`].
    #[inline]
    pub(crate) fn from_parts(elements: Vec<T>, dims: &[usize]) -> Self {
        assert!(rules::holds("from_vec", dims, elements.len()).is_ok());
        Self::from_data(DynHeap { elements: Elements::new(elements), dims: per_axis(dims) })
    }

    pub(crate) fn into_parts(self) -> (Vec<T>, PerAxis<usize>) {
        (self.data.elements.into_vec(), self.data.dims)
    }
}

impl<'a, T> DynView<'a, T> {
    #[inline]
    pub(crate) fn from_strided(strided: Strided<'a, T>) -> Self {
        Self::from_data(DynBorrowed(strided))
    }

    #[inline]
    pub(crate) fn into_strided(self) -> Strided<'a, T> {
        self.data.0
    }
}

impl<'a, T> DynViewMut<'a, T> {
    #[inline]
    pub(crate) fn from_strided_mut(strided: StridedMut<'a, T>) -> Self {
        Self::from_data(DynBorrowedMut(strided))
    }

    #[inline]
    pub(crate) fn into_strided_mut(self) -> StridedMut<'a, T> {
        self.data.0
    }
}
