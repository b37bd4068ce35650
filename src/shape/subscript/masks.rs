//! Rules for masks that line up with the first axes, as in NumPy's `a[m]`.

use crate::layout::masks::{UNCLEAR_RANK, rank_is_clear};
use crate::sealed::Sealed;
use crate::shape::ConstText;
use crate::shape::axis::Axis;
use crate::shape::require::{After, Claim, SameDims, requirements, terms};
use crate::shape::tuple::Shape;

/// A shape that is the same as `S`, or as its first axes: the rule of `assign_where`. This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<M: shape::subscript::MaskOf<shape![4, 5, 3], Rest = shape![3]>>() {}
/// check::<shape![4, 5]>();
/// ```
pub trait MaskOf<S> {
    #[doc(hidden)]
    const SEALED: Sealed;

    /// The axes of `S` after the mask's.
    type Rest: Shape;
}

/// The shape of a vector with a flag for each position of the first axis of `S`: the rule of `filter_rows`. This trait
/// is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<M: shape::subscript::MaskOfRows<shape![4, 3]>>() {}
/// check::<shape![4]>();
/// ```
pub trait MaskOfRows<S> {
    #[doc(hidden)]
    const SEALED: Sealed;
}

/// A shape with any first axis, and then the axes of `S` that a mask of shape `M` leaves: the rule of `assign_selected`.
/// This trait is sealed.
///
/// ```
/// use shapebound::shape;
/// fn check<V: shape::subscript::OneForEach<shape![4], shape![4, 3]>>() {}
/// check::<shape![2, 3]>();
/// ```
pub trait OneForEach<M, S> {
    #[doc(hidden)]
    const SEALED: Sealed;
}

requirements! {
    #[diagnostic::on_unimplemented(
        message = "a mask of shape `{M}` does not fit shape `{S}`",
        label = "it must have that shape, or that of the first axes, as in NumPy's `a[m]`",
        note = "a mask of the last axes is stretched to the whole shape with `broadcast_to`"
    )]
    Leads<M, S>;
    #[diagnostic::on_unimplemented(
        message = "a mask of shape `{M}` cannot filter the rows of shape `{S}`",
        label = "it must be a vector as long as the first axis",
        note = "`masked_select` takes a flag for each element"
    )]
    FlagsRows<M, S>;
    #[diagnostic::on_unimplemented(
        message = "values of shape `{V}` are not one for each true flag",
        label = "they need an axis that counts the flags, and then the axes `{Rest}`",
        note = "`assign_where` takes a scalar, or a tensor with a value for every element"
    )]
    Counts<V, Rest>;
}

terms! {
    /// The claim that `M` is `S` or its first axes, where `Unit` equals `Fixed<1>`. It gives the other axes.
    Leading<M, S>;
    /// The same, for shapes with no `Unit`.
    Prefix<M, S>;
    /// The claim that `M` is the first axis of `S` alone.
    FirstAxis<M, S>;
    /// The claim that `V` is one axis and then `Rest`.
    Stacked<V, Rest>;
}

impl<M: Shape, S: Shape, Rest> Claim for Leading<M, S>
where
    Prefix<M::Plain, S::Plain>: Claim<Out = Rest>,
{
    type Out = Rest;
}

impl<S> Claim for Prefix<S, S> {
    type Out = ();
}

macro_rules! prefixes {
    ($($front:ident)*;) => {};
    ($($front:ident)*; $next:ident $($rest:ident)*) => {
        impl<$($front,)* $next, $($rest),*> Claim for Prefix<($($front,)*), ($($front,)* $next, $($rest,)*)> {
            type Out = ($next, $($rest,)*);
        }
        prefixes!($($front)* $next; $($rest)*);
    };
}
prefixes!(; A);
prefixes!(; A B);
prefixes!(; A B C);
prefixes!(; A B C D);
prefixes!(; A B C D E);
prefixes!(; A B C D E F);

impl<M, S: Axis<0>, Proved> Claim for FirstAxis<M, S>
where
    SameDims<M, (S::Dim,)>: Claim<Out = Proved>,
{
    type Out = Proved;
}

impl<V: Axis<0>, Rest, Proved> Claim for Stacked<V, Rest>
where
    SameDims<V::Without, Rest>: Claim<Out = Proved>,
{
    type Out = Proved;
}

#[doc(hidden)]
impl<M, S, Rest: Shape> MaskOf<S> for M
where
    After<M, Leading<M, S>>: Leads<M, S, Out = Rest>,
{
    const SEALED: Sealed = Sealed;
    type Rest = Rest;
}

#[doc(hidden)]
impl<M, S> MaskOfRows<S> for M
where
    After<M, FirstAxis<M, S>>: FlagsRows<M, S>,
{
    const SEALED: Sealed = Sealed;
}

#[doc(hidden)]
impl<V, M, S, Rest> OneForEach<M, S> for V
where
    After<M, Leading<M, S>>: Leads<M, S, Out = Rest>,
    After<Rest, After<V, Stacked<V, Rest>>>: Counts<V, Rest>,
{
    const SEALED: Sealed = Sealed;
}

/// The check of [`rank_is_clear`] that `cargo build` runs. A bound could not, without burdening generic code.
#[track_caller]
pub(crate) const fn refuse_unclear_rank(own: &[Option<usize>], mask: &[Option<usize>], value: &[Option<usize>]) {
    if !rank_is_clear(own.len(), mask.len(), value.len()) {
        let text = ConstText::new("a value of shape ").shape(value).str(" for shape ").shape(own);
        text.str(UNCLEAR_RANK).fail();
    }
}
