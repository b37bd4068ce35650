//! The three kinds of dimension.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt::{self, Debug};
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use super::subscript::is_sliced;
use super::tuple::DynCount;

/// A length that the compiler knows. In [`shape!`](crate::shape!) it is a plain number or constant.
///
/// ```
/// use shapebound::shape::{Dim, Fixed};
/// assert_eq!(Fixed::<784>.len(), 784);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Fixed<const N: usize>;

/// A length known only at run time. In [`shape!`](crate::shape!) it is `dyn Name`.
///
/// Any type can be the name. The compiler lets a length meet only lengths of its own name, and these must be equal:
/// a `Dyn` never stretches, even when it is 1.
///
/// ```
/// use shapebound::shape::{Dim, Dyn};
/// struct Seq;
/// assert_eq!(Dyn::<Seq>::new(128).len(), 128);
/// ```
pub struct Dyn<Name>(usize, PhantomData<fn() -> Name>);

/// A length of 1 that broadcasts against every dimension, generic ones included.
///
/// The `_keepdim` reductions and `new_axis` make it. Wherever lengths must match, it equals `Fixed<1>`.
///
/// ```
/// use shapebound::shape::{Dim, Unit};
/// assert_eq!(Unit.len(), 1);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unit;

/// One axis of a shape: [`Fixed`], [`Dyn`] or [`Unit`]. This trait is sealed.
///
/// ```
/// use shapebound::shape::{Dim, Fixed};
/// fn describe<D: Dim>(dim: D) -> (Option<usize>, usize) {
///     (D::LEN, dim.len())
/// }
/// assert_eq!(describe(Fixed::<3>), (Some(3), 3));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a dimension",
    label = "expected `Fixed<N>`, `Dyn<Name>` or `Unit`",
    note = "in `shape![..]`, write `dyn Name` for a run-time length, and `type D` for a parameter `D: Dim`"
)]
#[allow(clippy::len_without_is_empty)]
pub trait Dim:
    Copy + Debug + Eq + Hash + Send + Sync + DimParts<Or<Self> = Self, Or<Unit> = Self, Fitted<Self> = Self>
{
    /// The length, if the compiler knows it.
    const LEN: Option<usize>;

    /// The length.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!(Fixed::<3>.len(), 3);
    /// ```
    fn len(self) -> usize;
}

/// The machinery of [`Dim`]. Users cannot name it, which seals `Dim`.
pub trait DimParts: Sized {
    /// `Other` if this is `Unit`, else `Self`. `Dim` pins the cases that generic code needs.
    type Or<Other: Dim>: Dim;
    /// `Fixed<1>` if this is `Unit`, else `Self`. Two lengths match when their `Plain` types are equal.
    type Plain: Dim;
    /// What `From` is when `fit` retypes it to `Self`: a `Dyn` takes any length, and the others must match.
    type Fitted<From: Dim>: Dim;
    /// Inline storage for one `X` per position. A `Dyn` axis has none.
    type Array<X: Copy>: Copy;
    /// `L`, one longer if this is a `Dyn`.
    type Counted<L: DynCount>: DynCount;
    /// What `Less` wraps to name a trimmed length: a `Dyn`'s name, and else the dimension itself.
    type NameWhenTrimmed;
    /// One `X` per position: an array where the length is fixed.
    #[cfg(feature = "alloc")]
    type Each<X>;

    /// The dimension of this length, unless the type fixes another.
    fn from_len(len: usize) -> Option<Self>;

    /// The dimension, calling `len` only if the type leaves the length open.
    fn from_fn(len: impl FnOnce() -> usize) -> Self;

    /// The identity of a `Dyn`'s name, unless that name may stand for several lengths.
    #[inline]
    fn name() -> Option<TypeId> {
        None
    }

    /// Calls `f` with each position in order.
    #[cfg(feature = "alloc")]
    fn each<X>(self, f: impl FnMut(usize) -> X) -> Self::Each<X>;
}

#[diagnostic::do_not_recommend]
impl<const N: usize> Dim for Fixed<N> {
    const LEN: Option<usize> = Some(N);

    #[inline]
    fn len(self) -> usize {
        N
    }
}

impl<const N: usize> DimParts for Fixed<N> {
    type Or<Other: Dim> = Self;
    type Plain = Self;
    type Fitted<From: Dim> = From;
    type Array<X: Copy> = [X; N];
    type Counted<L: DynCount> = L;
    type NameWhenTrimmed = Self;
    #[cfg(feature = "alloc")]
    type Each<X> = [X; N];

    #[inline]
    fn from_len(len: usize) -> Option<Self> {
        if len == N { Some(Fixed) } else { None }
    }

    #[inline]
    fn from_fn(_: impl FnOnce() -> usize) -> Self {
        Fixed
    }

    #[cfg(feature = "alloc")]
    fn each<X>(self, f: impl FnMut(usize) -> X) -> [X; N] {
        core::array::from_fn(f)
    }
}

#[diagnostic::do_not_recommend]
impl<Name> Dim for Dyn<Name> {
    const LEN: Option<usize> = None;

    #[inline]
    fn len(self) -> usize {
        self.0
    }
}

impl<Name> DimParts for Dyn<Name> {
    type Or<Other: Dim> = Self;
    type Plain = Self;
    type Fitted<From: Dim> = Self;
    type Array<X: Copy> = [X; 0];
    type Counted<L: DynCount> = L::Longer;
    type NameWhenTrimmed = Name;
    #[cfg(feature = "alloc")]
    type Each<X> = Vec<X>;

    #[inline]
    fn from_len(len: usize) -> Option<Self> {
        Some(Self::new(len))
    }

    #[inline]
    fn from_fn(len: impl FnOnce() -> usize) -> Self {
        Self::new(len())
    }

    #[inline]
    fn name() -> Option<TypeId> {
        if const { is_sliced::<Name>() } { None } else { Some(typeid::of::<Self>()) }
    }

    #[cfg(feature = "alloc")]
    fn each<X>(self, f: impl FnMut(usize) -> X) -> Vec<X> {
        (0..self.0).map(f).collect()
    }
}

#[diagnostic::do_not_recommend]
impl Dim for Unit {
    const LEN: Option<usize> = Some(1);

    #[inline]
    fn len(self) -> usize {
        1
    }
}

impl DimParts for Unit {
    type Or<Other: Dim> = Other;
    type Plain = Fixed<1>;
    type Fitted<From: Dim> = From;
    type Array<X: Copy> = [X; 1];
    type Counted<L: DynCount> = L;
    type NameWhenTrimmed = Fixed<1>;
    #[cfg(feature = "alloc")]
    type Each<X> = [X; 1];

    #[inline]
    fn from_len(len: usize) -> Option<Self> {
        if len == 1 { Some(Unit) } else { None }
    }

    #[inline]
    fn from_fn(_: impl FnOnce() -> usize) -> Self {
        Unit
    }

    #[cfg(feature = "alloc")]
    fn each<X>(self, f: impl FnMut(usize) -> X) -> [X; 1] {
        core::array::from_fn(f)
    }
}

impl<const N: usize> Debug for Fixed<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fixed<{N}>")
    }
}

impl<Name> Dyn<Name> {
    /// The dimension of this name with the given length.
    ///
    /// ```
    /// use shapebound::shape::Dyn;
    /// struct Batch;
    /// assert_ne!(Dyn::<Batch>::new(32), Dyn::new(64));
    /// ```
    #[inline]
    pub const fn new(len: usize) -> Self {
        Self(len, PhantomData)
    }
}

// Written out, because a derive would ask the same of `Name`.
impl<Name> Clone for Dyn<Name> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Name> Copy for Dyn<Name> {}

impl<Name> PartialEq for Dyn<Name> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<Name> Eq for Dyn<Name> {}

impl<Name> Hash for Dyn<Name> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<Name> Debug for Dyn<Name> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Dyn({})", self.0)
    }
}

/// The dimensions whose length the compiler knows.
pub trait Known: Dim {
    const DIM: Self;
}

impl<const N: usize> Known for Fixed<N> {
    const DIM: Self = Fixed;
}

impl Known for Unit {
    const DIM: Self = Unit;
}
