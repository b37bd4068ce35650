//! What operations read and what they build, so that each is written once for every kind of tensor.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

#[cfg(feature = "alloc")]
use super::kinds::{DynStorage, DynStorageMut};
use super::kinds::{Nested, OwnedStorage, Storage, StorageMut};
use super::tiny::{FixedDims, TINY_LEN};
#[cfg(feature = "alloc")]
use super::{DynBase, DynTensor, kinds::Heap};
use super::{Keep, TensorBase};
use crate::element::Element;
use crate::error::{Result, error};
use crate::exec::Job;
use crate::shape::{Claim, Never, Shape};
use crate::storage::{Plane, PlaneMut, Strided, StridedMut};

/// What an operation takes beside its receiver: any kind of tensor with elements of type `T`, by value or by reference,
/// or one `T`, which counts as a tensor of rank 0. This trait is sealed.
///
/// ```
/// # use shapebound::prelude::*;
/// let a = tensor![1, 5];
/// assert_eq!(a.maximum(3), a.maximum(&tensor![3, 3]));
/// assert_eq!(a.maximum(a.view()), a);
/// ```
#[diagnostic::on_unimplemented(
    message = "expected `{T}` or a tensor of `{T}`, found `{Self}`",
    label = "element types must be equal: for floats write `2.0`, not `2`, or `T::lit(2.0)` where the type is generic",
    note = "`cast` the narrower tensor to the wider type, since the other way drops fractions or imaginary parts; a comparison such as `greater` makes a mask; a real scalar after complex numbers is `Scalar(2.0)` or `Complex::from(2.0)`",
    note = "a `Result` needs its `?` first, a `Fused` its `to_tensor()`, and a `Var` a receiver from `tape.constant`; an array is written `tensor![..]`, and a slice or `Vec` is lent with `View::from_slice`"
)]
pub trait Operand<T>: Source<T> {
    /// Its shape: `()` for a scalar, and [`AnyRank`](crate::shape::AnyRank) for a dynamic tensor.
    type Shape;
    /// Its storage, which decides whether a result can be an `Inline`.
    type Storage: Keep<T> + Keep<bool> + Keep<usize>;
}

/// Puts a scalar on the left of an operator in code that is generic over the element type, where `T::one() - x` cannot
/// compile. A real one may also follow a tensor of complex numbers, in `+`, `-`, `*`, `/` and their assign forms:
/// `&z * Scalar(0.5)`.
///
/// ```
/// # use shapebound::prelude::*;
/// fn complement<T: Number, S: Shape>(x: &Tensor<T, S>) -> Tensor<T, S> {
///     Scalar(T::one()) - x
/// }
/// assert_eq!(complement(&tensor![0.25]), tensor![0.75]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scalar<T>(pub T);

/// An operand whose elements are in memory. It has no parameter, so the compiler can tell that a fused expression is none.
pub trait Stored {}

impl<T: Element> Stored for T {}

// Never applies. With one impl the compiler would report that a wrong operand is no element, as a second error.
impl<X> Stored for X where Never<X>: Claim {}

pub trait Source<T>: Stored + Sized {
    /// The rank, if the type fixes it.
    const RANK: Option<usize> = Some(Self::LENS.len());
    /// The lengths that the type fixes. It is empty where the type says nothing.
    const LENS: &'static [Option<usize>] = &[];
    const INLINE: bool = false;
    const OWNS_HEAP: bool = false;
    const FIXED: FixedDims = FixedDims::of(Self::LENS);
    /// Whether this is a scalar, or an inline tensor of at most [`TINY_LEN`] elements.
    const TINY: bool = Self::INLINE && Self::FIXED.count() <= TINY_LEN;

    fn lengths(&self) -> impl AsRef<[usize]>;
    fn strided(&self) -> Strided<'_, T>;
    /// The elements, if they lie in row-major order with no gaps.
    fn dense(&self) -> Option<&[T]>;

    /// The elements broadcast to `dims`, if the axes before `split` fold into rows and the rest into columns.
    #[inline(always)]
    fn plane(&self, dims: &[usize], split: usize) -> Option<Plane<'_, T>> {
        let [rows, cols] = [&dims[..split], &dims[split..]].map(|axes| axes.iter().product::<usize>());
        match self.dense() {
            Some(whole) if whole.len() == rows * cols => Some(Plane::from_slice(whole, rows, cols)),
            Some(dense) => Plane::folded(dense, self.lengths().as_ref(), dims, split),
            None => self.strided().folded(dims, split),
        }
    }

    /// Only for a source that [`Self::OWNS_HEAP`].
    #[cfg(feature = "alloc")]
    fn into_buffer(self) -> Vec<T> {
        unreachable!("this operand owns no buffer")
    }
}

pub trait SourceMut<T>: Source<T> {
    fn strided_mut(&mut self) -> StridedMut<'_, T>;
    fn dense_mut(&mut self) -> Option<&mut [T]>;
    /// As [`Source::plane`], with the tensor's own lengths.
    fn plane_mut(&mut self, split: usize) -> Option<PlaneMut<'_, T>>;
}

/// A tensor that owns its elements.
pub trait Target<T>: Source<T> {
    fn build(job: impl Job<T>) -> Result<Self>;

    /// Keeps an inline result out of a `Result`, where its first elements would be cut up to overlay the error's fields.
    #[track_caller]
    fn build_or_panic(job: impl Job<T>) -> Self {
        crate::error::OrPanic::or_panic(Self::build(job))
    }

    /// Only for a target on the heap, as every result of a source that [`Source::OWNS_HEAP`] is.
    #[cfg(feature = "alloc")]
    fn adopt(op: &'static str, elements: Vec<T>, dims: &[usize]) -> Result<Self>;
}

/// A `Dyn` length never stretches. Takes each side's [`Source::LENS`] and lengths, which it pairs from the last axis.
#[inline(always)]
pub(crate) fn same_named_lengths(
    op: &'static str,
    (left_lens, left): (&[Option<usize>], &[usize]),
    (right_lens, right): (&[Option<usize>], &[usize]),
) -> Result<()> {
    for back in 1..=left_lens.len().min(right_lens.len()) {
        let both_named = left_lens[left_lens.len() - back].is_none() && right_lens[right_lens.len() - back].is_none();
        if both_named && left[left.len() - back] != right[right.len() - back] {
            return Err(error!(
                Shape,
                op, "cannot broadcast shape {left:?} with {right:?}: lengths with one `Dyn` name must be equal"
            ));
        }
    }
    Ok(())
}

#[diagnostic::do_not_recommend]
impl<T: Element> Operand<T> for T {
    type Shape = ();
    type Storage = Nested<T, ()>;
}

impl<T: Element> Source<T> for T {
    const INLINE: bool = true;

    #[inline(always)]
    fn lengths(&self) -> impl AsRef<[usize]> {
        [0; 0]
    }
    #[inline]
    fn strided(&self) -> Strided<'_, T> {
        Strided::scalar(self)
    }
    #[inline(always)]
    fn dense(&self) -> Option<&[T]> {
        Some(core::slice::from_ref(self))
    }
}

impl<T, S: Shape, K: Storage<T, S>> Source<T> for TensorBase<T, S, K> {
    const LENS: &'static [Option<usize>] = S::LENS;
    const INLINE: bool = K::INLINE;
    const OWNS_HEAP: bool = K::OWNS_HEAP;

    #[inline(always)]
    fn lengths(&self) -> impl AsRef<[usize]> {
        self.shape().dims()
    }
    #[inline]
    fn strided(&self) -> Strided<'_, T> {
        self.erased()
    }
    #[inline(always)]
    fn dense(&self) -> Option<&[T]> {
        self.erased_dense()
    }
    #[inline(always)]
    fn plane(&self, dims: &[usize], split: usize) -> Option<Plane<'_, T>> {
        self.erased_plane(dims, split)
    }
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn into_buffer(self) -> Vec<T> {
        K::into_buffer(self)
    }
}

impl<T, S: Shape, K: StorageMut<T, S>> SourceMut<T> for TensorBase<T, S, K> {
    #[inline]
    fn strided_mut(&mut self) -> StridedMut<'_, T> {
        self.erased_mut()
    }
    #[inline(always)]
    fn dense_mut(&mut self) -> Option<&mut [T]> {
        self.erased_dense_mut()
    }
    #[inline(always)]
    fn plane_mut(&mut self, split: usize) -> Option<PlaneMut<'_, T>> {
        self.erased_plane_mut(split)
    }
}

impl<T, S: Shape, K: OwnedStorage<T, S>> Target<T> for TensorBase<T, S, K> {
    #[inline(always)]
    fn build(job: impl Job<T>) -> Result<Self> {
        K::build(job)
    }
    #[inline(always)]
    fn build_or_panic(job: impl Job<T>) -> Self {
        K::build_or_panic(job)
    }
    #[cfg(feature = "alloc")]
    #[inline]
    fn adopt(op: &'static str, elements: Vec<T>, dims: &[usize]) -> Result<Self> {
        Ok(K::adopt(elements, super::shape_from(op, dims)?))
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorage<T>> Source<T> for DynBase<T, K> {
    const RANK: Option<usize> = None;
    const OWNS_HEAP: bool = K::OWNS_HEAP;

    #[inline]
    fn lengths(&self) -> impl AsRef<[usize]> {
        self.data().dims()
    }
    #[inline]
    fn strided(&self) -> Strided<'_, T> {
        self.data().strided()
    }
    #[inline]
    fn dense(&self) -> Option<&[T]> {
        self.data().dense()
    }
    #[inline]
    fn into_buffer(self) -> Vec<T> {
        self.into_data().into_buffer()
    }
}

#[cfg(feature = "alloc")]
impl<T, K: DynStorageMut<T>> SourceMut<T> for DynBase<T, K> {
    #[inline]
    fn strided_mut(&mut self) -> StridedMut<'_, T> {
        self.data_mut().strided_mut()
    }
    #[inline]
    fn dense_mut(&mut self) -> Option<&mut [T]> {
        self.data_mut().dense_mut()
    }
    #[inline]
    fn plane_mut(&mut self, split: usize) -> Option<PlaneMut<'_, T>> {
        if const { !K::OWNS_HEAP } {
            return self.strided_mut().into_folded(split);
        }
        let (rows, cols) = self.data().dims().split_at(split);
        let (rows, cols) = (rows.iter().product(), cols.iter().product());
        Some(PlaneMut::from_slice(self.dense_mut()?, rows, cols))
    }
}

#[cfg(feature = "alloc")]
impl<T> Target<T> for DynTensor<T> {
    #[inline]
    fn build(job: impl Job<T>) -> Result<Self> {
        let dims = crate::layout::per_axis(job.dims());
        Ok(Self::from_parts(job.into_vec(&dims)?, &dims))
    }
    #[inline]
    fn adopt(_: &'static str, elements: Vec<T>, dims: &[usize]) -> Result<Self> {
        Ok(Self::from_parts(elements, dims))
    }
}

macro_rules! operands {
    ($generics:tt $tensor:ty: $shape:ty, $storage:ty) => {
        operands!(@operand $generics $tensor: $shape, $storage);
        operands!(@reference $generics &$tensor => $tensor: $shape, $storage);
        operands!(@reference $generics &mut $tensor => $tensor: $shape, $storage);
        operands!(@reference $generics &&$tensor => $tensor: $shape, $storage);
    };
    (@operand [$($generics:tt)*] $operand:ty: $shape:ty, $storage:ty) => {
        impl<$($generics)*> Stored for $operand {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Operand<T> for $operand {
            type Shape = $shape;
            type Storage = $storage;
        }
    };
    (@reference [$($generics:tt)*] $reference:ty => $tensor:ty: $shape:ty, $storage:ty) => {
        operands!(@operand [$($generics)*] $reference: $shape, $storage);

        impl<$($generics)*> Source<T> for $reference {
            const RANK: Option<usize> = <$tensor as Source<T>>::RANK;
            const LENS: &'static [Option<usize>] = <$tensor as Source<T>>::LENS;
            const INLINE: bool = <$tensor as Source<T>>::INLINE;

            #[inline(always)]
            fn lengths(&self) -> impl AsRef<[usize]> {
                <$tensor as Source<T>>::lengths(self)
            }
            #[inline(always)]
            fn strided(&self) -> Strided<'_, T> {
                <$tensor as Source<T>>::strided(self)
            }
            #[inline(always)]
            fn dense(&self) -> Option<&[T]> {
                <$tensor as Source<T>>::dense(self)
            }
            #[inline(always)]
            fn plane(&self, dims: &[usize], split: usize) -> Option<Plane<'_, T>> {
                <$tensor as Source<T>>::plane(self, dims, split)
            }
        }
    };
}
operands!([T, S: Shape, K: Storage<T, S>] TensorBase<T, S, K>: S, K);
#[cfg(feature = "alloc")]
operands!([T, K: DynStorage<T>] DynBase<T, K>: crate::shape::AnyRank, Heap<T>);
