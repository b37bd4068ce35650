//! The types of a subscript's entries, and what each makes of an axis.

use super::literals::{self, Forms};
use super::names::{Depth, Rename, Sliced};
use super::rule::{Exact, Loose};
use crate::shape::dim::{Dim, Dyn, Fixed, Unit};
use crate::shape::number::{AtMost, Just, Length, Minus, Over, Plus};
use crate::shape::require::{After, Claim, Done, No, Yes, terms};

// `NEEDS` is the shortest axis that has the entry's literals.

/// `..` and `..;-1`.
pub struct Whole;
/// `2`, `-1` and `i`.
pub struct Position<const NEEDS: usize>;
/// `1..-1`, which cuts `BY` positions in all.
pub struct Trim<const BY: usize, const NESTED: bool>;
/// `1..-1;2`.
pub struct Stepped<const NEEDS: usize, const STEP: usize>;
/// `2..5` and `-3..`, whose length is the same on every axis.
pub struct Counted<const NEEDS: usize, const LEN: usize>;
/// `-3..5`, where `SUM` is 8.
pub struct Crossed<const NEEDS: usize, const SUM: usize, const STEP: usize>;
/// `None`.
pub struct NewUnit;
/// `...`, which `ix!` puts last if it is not written.
pub struct Rest;
/// The end of a list.
pub struct End;

terms! {
    /// `i..j`, and any range with `=> Name`.
    Named<Name; const NEEDS: usize>;
    /// An entry, and those after it.
    Then<First, Others>;
    /// The outcome of an entry that leaves an axis.
    Kept<X>;
    /// The claim that gives the outcome on the axis `X`: `Dyn<Name>` if that is a `Dyn`, and else the value of `Term`,
    /// where the claim `Fits` gives `Yes`.
    Measure<X, Name, Fits, Term>;
    /// The claim that gives the value of `Term`, or `Misfit`.
    Provided<Verdict, Term>;
    /// The claim that gives `Yes` if the claim `A` does and `B` does too.
    Both<A, B>;
}

/// The outcome of a position.
pub struct Dropped;
/// The outcome of a range that its fixed axis does not have.
pub struct Misfit;

/// The type of a range, from its form.
pub trait Form {
    /// See `Literals` for the numbers.
    type Entry<const NEEDS: usize, const SPAN: usize, const STEP: usize>;
}

macro_rules! forms {
    ($($form:ident => $entry:ty,)*) => {$(
        impl Form for Forms<{ literals::$form }> {
            type Entry<const NEEDS: usize, const SPAN: usize, const STEP: usize> = $entry;
        }
    )*};
}
forms! {
    WHOLE => Whole,
    TRIM => Trim<NEEDS, true>,
    DEEP_TRIM => Trim<NEEDS, false>,
    STEPPED => Stepped<NEEDS, STEP>,
    COUNTED => Counted<NEEDS, SPAN>,
    CROSSED => Crossed<NEEDS, SPAN, STEP>,
    RUN_TIME => Named<Sliced, NEEDS>,
}

/// Whether a rule may use the number table.
pub trait Mode {
    type Measure<X: Dim, Name, Fits, Term>;
}

impl Mode for Exact {
    type Measure<X: Dim, Name, Fits, Term> = Measure<X, Name, Fits, Term>;
}

impl Mode for Loose {
    type Measure<X: Dim, Name, Fits, Term> = Just<Kept<Dyn<Name>>>;
}

/// What an `Inline` gives: a copy while every length stays fixed, and else a view.
pub trait Lending {
    type Either<Copy, View>;

    fn either<C, V, E>(
        copy: impl FnOnce() -> Result<C, E>,
        view: impl FnOnce() -> Result<V, E>,
    ) -> Result<Self::Either<C, V>, E>;
}

pub struct Copies;
pub struct Borrows;

impl Lending for Copies {
    type Either<Copy, View> = Copy;

    #[inline(always)]
    fn either<C, V, E>(copy: impl FnOnce() -> Result<C, E>, _: impl FnOnce() -> Result<V, E>) -> Result<C, E> {
        copy()
    }
}

impl Lending for Borrows {
    type Either<Copy, View> = View;

    #[inline(always)]
    fn either<C, V, E>(_: impl FnOnce() -> Result<C, E>, view: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        view()
    }
}

/// An entry that takes an axis.
pub trait OnAxis {
    /// `Fixed<NEEDS>`.
    type Needs;
    /// A claim that gives the entry's outcome on the axis `X`.
    type Outcome<X: Dim, M: Mode>;
    /// The subscript's lending, given that of the later entries.
    type Lending<Later: Lending>: Lending;
}

/// The number of steps of `Step` within `Len`.
type Steps<Len, Step> = Over<Plus<Len, Minus<Step, Unit>>, Step>;

macro_rules! on_axis {
    ($([$($generics:tt)*] $entry:ty $(where $depth:ty)?: $needs:tt, $lending:ty => $outcome:ty;)*) => {$(
        impl<$($generics)*> OnAxis for $entry $(where $depth: Rename)? {
            type Needs = Fixed<$needs>;
            type Outcome<X: Dim, M: Mode> = $outcome;
            type Lending<Later: Lending> = $lending;
        }
    )*};
}
on_axis! {
    [] Whole: 0, Later => Just<Kept<X>>;
    [const NEEDS: usize] Position<NEEDS>: NEEDS, Later => Just<Dropped>;
    [const NEEDS: usize, const LEN: usize] Counted<NEEDS, LEN>: NEEDS, Later => Just<Kept<Fixed<LEN>>>;
    [Name, const NEEDS: usize] Named<Name, NEEDS>: NEEDS, Borrows => Just<Kept<Dyn<Name>>>;
    [const BY: usize, const NESTED: bool] Trim<BY, NESTED> where Depth<BY, NESTED>: BY, Later => M::Measure<
        X, <Depth<BY, NESTED> as Rename>::Of<X::NameWhenTrimmed>, AtMost<Fixed<BY>, X>, Minus<X, Fixed<BY>>,
    >;
    [const NEEDS: usize, const STEP: usize] Stepped<NEEDS, STEP>: NEEDS, Later => M::Measure<
        X, Sliced, AtMost<Fixed<NEEDS>, X>, Steps<Minus<X, Fixed<NEEDS>>, Fixed<STEP>>,
    >;
    [const NEEDS: usize, const SUM: usize, const STEP: usize] Crossed<NEEDS, SUM, STEP>: NEEDS, Later => M::Measure<
        X, Sliced, Both<AtMost<Fixed<NEEDS>, X>, AtMost<X, Fixed<SUM>>>, Steps<Minus<Fixed<SUM>, X>, Fixed<STEP>>,
    >;
}

impl<Old, Name, Fits, Term> Claim for Measure<Dyn<Old>, Name, Fits, Term> {
    type Out = Kept<Dyn<Name>>;
}

impl<const N: usize, Name, Fits: Claim<Out = Verdict>, Term, Verdict, Outcome> Claim
    for Measure<Fixed<N>, Name, Fits, Term>
where
    After<Verdict, Provided<Verdict, Term>>: Claim<Out = Outcome>,
{
    type Out = Outcome;
}

impl<Name, Fits: Claim<Out = Verdict>, Term, Verdict, Outcome> Claim for Measure<Unit, Name, Fits, Term>
where
    After<Verdict, Provided<Verdict, Term>>: Claim<Out = Outcome>,
{
    type Out = Outcome;
}

impl<Term, X> Claim for Provided<Yes, Term>
where
    Length<Term>: Claim<Out = X>,
{
    type Out = Kept<X>;
}

impl<Term> Claim for Provided<No, Term> {
    type Out = Misfit;
}

pub trait And {
    type With<Other>;
}

impl And for Yes {
    type With<Other> = Other;
}

impl And for No {
    type With<Other> = No;
}

impl<A: Claim<Out: And>, B: Claim> Claim for Both<A, B> {
    type Out = <A::Out as And>::With<B::Out>;
}

impl<X> Claim for Kept<X> {
    type Out = Done;
}

impl Claim for Dropped {
    type Out = Done;
}

/// The outcome of an entry. `Axes` are those of the result so far, as nested pairs: `(((), A), B)`.
pub trait Outcome {
    type Onto<Axes>;
}

impl<X> Outcome for Kept<X> {
    type Onto<Axes> = (Axes, X);
}

impl Outcome for Dropped {
    type Onto<Axes> = Axes;
}

impl Outcome for Misfit {
    type Onto<Axes> = Axes;
}

/// A list of entries as it was written.
pub trait Written {
    /// The list with `Spare` whole axes in place of its `Rest`.
    type Spelt<Spare: Wholes>: List;
    type Lending: Lending;
}

impl<First: OnAxis, Others: Written> Written for Then<First, Others> {
    type Spelt<Spare: Wholes> = Then<First, Others::Spelt<Spare>>;
    type Lending = First::Lending<Others::Lending>;
}

impl<Others: Written> Written for Then<NewUnit, Others> {
    type Spelt<Spare: Wholes> = Then<NewUnit, Others::Spelt<Spare>>;
    type Lending = Others::Lending;
}

impl<Others: Written> Written for Then<Rest, Others> {
    type Spelt<Spare: Wholes> = Spare::Before<Others::Spelt<Spare>>;
    type Lending = Others::Lending;
}

impl Written for End {
    type Spelt<Spare: Wholes> = End;
    type Lending = Copies;
}

/// A number of whole axes.
pub trait Wholes {
    type Before<Others: List>: List;
}

macro_rules! wholes {
    ($list:ty;) => {};
    ($list:ty; $count:literal $($more:literal)*) => {
        impl Wholes for Fixed<$count> {
            type Before<Others: List> = $list;
        }
        wholes!(Then<Whole, $list>; $($more)*);
    };
}
wholes!(Others; 0 1 2 3 4 5 6);

/// A list with one entry for each axis, and any number of `NewUnit`. Past its end, it drops axes that are not there.
pub trait List {
    /// The entry for the first axis.
    type Next: OnAxis;
    /// The entries after that one.
    type Later: List;
    /// `Axes`, and the new axes that come before that entry.
    type Lead<Axes>;
}

impl<First: OnAxis, Others: List> List for Then<First, Others> {
    type Next = First;
    type Later = Others;
    type Lead<Axes> = Axes;
}

impl<Others: List> List for Then<NewUnit, Others> {
    type Next = Others::Next;
    type Later = Others::Later;
    type Lead<Axes> = Others::Lead<(Axes, Unit)>;
}

impl List for End {
    type Next = Position<0>;
    type Later = End;
    type Lead<Axes> = Axes;
}
