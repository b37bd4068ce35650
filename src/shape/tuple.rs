//! Tuples of dimensions as shapes.

use core::any::TypeId;
use core::fmt::Debug;
use core::hash::Hash;
use core::ops::IndexMut;

use super::broadcast::{Broadcast, BroadcastInto};
use super::dim::{Dim, Known, Unit};
use super::require::After;

/// A tuple of zero to six dimensions. This trait is sealed.
///
/// A shape is a value too, which holds its run-time lengths and nothing else.
///
/// ```
/// use shapebound::shape::{Dyn, Fixed, Shape};
/// struct Batch;
/// assert_eq!((Dyn::<Batch>::new(7), Fixed::<3>).dims(), [7, 3]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a shape",
    label = "expected a tuple of at most six dimensions, such as `shape![dyn Batch, 3]`",
    note = "a shape value is not plain numbers: write `(Dyn::<Batch>::new(n), Fixed::<3>)`; `DynTensor` takes any rank",
    note = "`AnyRank` marks a dynamic operand: check it with `Tensor::try_from`, or make the other side dynamic with `view().into_dyn()`"
)]
pub trait Shape:
    Copy
    + Debug
    + Eq
    + Hash
    + Send
    + Sync
    + ShapeParts
    + Broadcast<Self, Out = Self>
    + Broadcast<(), Out = Self>
    + BroadcastInto<Self>
{
    /// The number of axes.
    const RANK: usize;

    /// `[usize; RANK]`: the lengths, or the position of one element.
    type Index: PerAxis<usize>;

    /// The length of each axis.
    ///
    /// ```
    /// # use shapebound::prelude::*;
    /// assert_eq!((Fixed::<3>, Unit).dims(), [3, 1]);
    /// ```
    fn dims(self) -> Self::Index;
}

/// A shape with no [`Dyn`](super::Dyn) axis, so that its type alone gives its value. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// use shapebound::shape::{FixedShape, Shape};
/// assert_eq!(<shape![2, 3]>::SHAPE.dims(), [2, 3]);
/// ```
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` has a length that may be known only at run time",
    label = "this needs every length to be fixed",
    note = "give the run-time lengths, as in `zeros_with([n])`, or a shape value to the form that ends in `_in`, as in `zeros_in(x.shape())`"
)]
pub trait FixedShape: Shape {
    /// The only value of this shape.
    const SHAPE: Self;
}

/// An array with one `X` for each axis.
pub trait PerAxis<X>:
    Copy
    + Default
    + Debug
    + Eq
    + Hash
    + AsRef<[X]>
    + AsMut<[X]>
    + IndexMut<usize, Output = X>
    + IntoIterator<Item = X>
    + Send
    + Sync
    + 'static
{
}

/// `[usize; k]`, as a counter in types.
pub trait DynCount: PerAxis<usize> {
    type Longer: DynCount;
}

macro_rules! arrays {
    ($($len:literal => $longer:literal),*) => {$(
        impl PerAxis<usize> for [usize; $len] {}
        impl PerAxis<isize> for [isize; $len] {}
        impl DynCount for [usize; $len] {
            type Longer = [usize; $longer];
        }
    )*};
}
arrays!(0 => 1, 1 => 2, 2 => 3, 3 => 4, 4 => 5, 5 => 6, 6 => 6);

/// The machinery of [`Shape`]. Users cannot name it, which seals `Shape`.
pub trait ShapeParts: Sized {
    /// Each axis's length, if the compiler knows it.
    const LENS: &'static [Option<usize>];

    /// `Fixed<RANK>`.
    type Rank: Dim;
    /// `[isize; RANK]`.
    type Strides: PerAxis<isize>;
    /// Nested arrays of exactly the shape's elements; empty if an axis is `Dyn`.
    type Array<X: Copy>: Copy;
    /// `[usize; k]` for a shape with `k` `Dyn` axes.
    type DynLens: DynCount;
    /// The shape with `Fixed<1>` for each `Unit`.
    type Plain: Shape;
    /// The last axis. Rank 0 gives `Unit`, as broadcasting pads it.
    type Last: Dim;
    /// All axes but the last.
    type Init: Shape;
    /// The shape with one more axis at the end. Rank 6 stays as it is, so a rule must check that there is room.
    type Push<New: Dim>: Shape;
    /// See [`Awaiting`].
    type Awaiting<Earlier>: Shape;

    /// The shape with these lengths. `None` if the rank or a fixed length differs, or two axes of one name do.
    fn from_dims(dims: &[usize]) -> Option<Self>;

    /// The shape with these lengths for its `Dyn` axes, in order. It does not compare axes of one name: pass the
    /// result's `dims()` through `from_dims` for that.
    fn with_lens(lens: Self::DynLens) -> Self;

    /// The identity of the name of an axis, if it is a `Dyn`.
    fn axis_name(axis: usize) -> Option<TypeId>;
}

/// Whether axes of one name have one length.
#[inline]
fn names_agree<S: Shape>(dims: &[usize]) -> bool {
    if const { size_of::<S::DynLens>() < 2 * size_of::<usize>() } {
        return true;
    }
    (0..S::RANK)
        .all(|a| (0..a).all(|b| dims[a] == dims[b] || S::axis_name(a).is_none() || S::axis_name(a) != S::axis_name(b)))
}

/// Nests one generic associated type of each dimension around `$core`.
macro_rules! nest {
    ($gat:ident, $core:ty;) => { $core };
    ($gat:ident, $core:ty; $first:ident $($rest:ident)*) => { $first::$gat<nest!($gat, $core; $($rest)*)> };
}

macro_rules! shapes {
    ($($rank:literal: ($($dim:ident $at:tt),*) = $init:ty, $last:ty; $pushed:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($dim: Dim),*> Shape for ($($dim,)*) {
            const RANK: usize = $rank;
            type Index = [usize; $rank];

            #[inline]
            fn dims(self) -> [usize; $rank] {
                [$(self.$at.len()),*]
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($dim: Known),*> FixedShape for ($($dim,)*) {
            const SHAPE: Self = ($($dim::DIM,)*);
        }

        #[allow(unused_variables, unused_mut, clippy::unused_unit, reason = "rank 0")]
        impl<$($dim: Dim),*> ShapeParts for ($($dim,)*) {
            const LENS: &'static [Option<usize>] = &[$($dim::LEN),*];
            type Rank = super::Fixed<$rank>;
            type Strides = [isize; $rank];
            type Array<X: Copy> = nest!(Array, X; $($dim)*);
            type DynLens = nest!(Counted, [usize; 0]; $($dim)*);
            type Plain = ($($dim::Plain,)*);
            type Last = $last;
            type Init = $init;
            type Push<New: Dim> = $pushed;
            type Awaiting<Earlier> = ($(After<Earlier, $dim>,)*);

            #[inline]
            fn from_dims(dims: &[usize]) -> Option<Self> {
                let dims: &[usize; $rank] = dims.try_into().ok()?;
                let shape = ($($dim::from_len(dims[$at])?,)*);
                if names_agree::<Self>(dims) { Some(shape) } else { None }
            }

            #[inline]
            fn with_lens(lens: Self::DynLens) -> Self {
                let mut lens = lens.into_iter();
                ($($dim::from_fn(|| lens.next().expect("one length for each `Dyn` axis")),)*)
            }

            #[inline]
            fn axis_name(axis: usize) -> Option<TypeId> {
                match axis {
                    $($at => $dim::name(),)*
                    _ => None,
                }
            }
        }
    )*};
}

shapes! {
    0: () = (), Unit; (New,);
    1: (A 0) = (), A; (A, New);
    2: (A 0, B 1) = (A,), B; (A, B, New);
    3: (A 0, B 1, C 2) = (A, B), C; (A, B, C, New);
    4: (A 0, B 1, C 2, D 3) = (A, B, C), D; (A, B, C, D, New);
    5: (A 0, B 1, C 2, D 3, E 4) = (A, B, C, D), E; (A, B, C, D, E, New);
    6: (A 0, B 1, C 2, D 3, E 4, F 5) = (A, B, C, D, E), F; Self;
}

/// `S`, each of whose lengths waits for `Earlier`. After an error the rank is then still known, so the compiler can tell
/// which `permute` comes next.
pub type Awaiting<Earlier, S> = <S as ShapeParts>::Awaiting<Earlier>;
pub type Last<S> = <S as ShapeParts>::Last;
pub type Init<S> = <S as ShapeParts>::Init;
pub type Push<S, D> = <S as ShapeParts>::Push<D>;
