//! The macro that reads a subscript.

/// A subscript for [`at`](crate::TensorBase::at) and its kin, with an entry for each axis. Axes left out stay whole.
///
/// | entry | NumPy's | on `Fixed<N>` | on `Dyn<Rows>` |
/// |---|---|---|---|
/// | `..` | `:` | unchanged | unchanged |
/// | `2`, `-1`, `i` | the same | the axis goes | the axis goes |
/// | `1..-1`, `2..`, `..-2` | `1:-1` | `Fixed<N - 2>` | `Dyn<Less<Less<Rows>>>` |
/// | `2..5`, `2..=4`, `-3..` | `2:5` | `Fixed<3>` | `Fixed<3>` |
/// | `i..j`, `k + 1..` | `i:j` | `Dyn<Sliced>` | `Dyn<Sliced>` |
/// | `i..j => Name` | `i:j` | `Dyn<Name>` | `Dyn<Name>` |
/// | `..;2`, `1..-1;2` | `::2` | fixed | `Dyn<Sliced>` |
/// | `..;-1` | `::-1` | unchanged | unchanged |
/// | `None` | the same | a new `Unit` axis | a new `Unit` axis |
/// | `...` | the same | as many `..` as are missing | as many `..` as are missing |
///
/// A number is a literal, or an expression of any integer type, and counts from the end if it is negative. Only literals
/// give fixed lengths: a constant is a run-time value here. The names are in [`shape::subscript`](crate::shape::subscript).
///
/// Two things differ from NumPy. A range must lie within its axis, and is never clamped. And a negative step walks the
/// same range from its end, so `2..5;-1` is the positions 4, 3 and 2.
///
/// ```
/// # use shapebound::prelude::*;
/// let a = tensor![[1, 2, 3], [4, 5, 6]];
/// assert_eq!(a.at(ix![.., 1..]), tensor![[2, 3], [5, 6]]);
/// assert_eq!(a.at(ix![-1, ..;-2]), tensor![6, 4]);
/// assert_eq!(a.at(ix![..., 0, None]).dims(), [2, 1]);
/// ```
#[macro_export]
macro_rules! ix {
    ($($entries:tt)*) => { $crate::__ix!({ [] [] [] [Rest] } [] $($entries)*) };
}

/// The state is `{ [types] [values] [+ 1 for each axis] [Rest, until it is written] }`, and then the tokens that the
/// current entry has so far. Only a range's start is read token by token, since an expression would take in the `..`.
#[doc(hidden)]
#[macro_export]
macro_rules! __ix {
    ({ [$($kind:ty,)*] [$($value:expr,)*] [$($axes:tt)*] [$($rest:ident)?] } []) => {
        $crate::shape::subscript::Ix::<
            $crate::__ix_part!(list $($kind,)* $($crate::__ix_items::$rest,)?),
            _,
            { 0 $($axes)* },
            _,
        >::new([$($value),*], (0, 0, 0, 0, 0, 0))
    };
    ({ [$($kind:tt)*] [$($value:tt)*] $axes:tt $rest:tt } [] None $(, $($more:tt)*)?) => {
        $crate::__ix!({
            [$($kind)* $crate::__ix_items::NewUnit,]
            [$($value)* $crate::__ix_items::Entry::NewAxis,]
            $axes $rest
        } [] $($($more)*)?)
    };
    ({ [$($kind:tt)*] [$($value:tt)*] $axes:tt [Rest] } [] ... $(, $($more:tt)*)?) => {
        $crate::__ix!({
            [$($kind)* $crate::__ix_items::Rest,]
            [$($value)* $crate::__ix_items::Entry::Rest,]
            $axes []
        } [] $($($more)*)?)
    };
    ($state:tt [] ... $(, $($more:tt)*)?) => {
        ::core::compile_error!("a subscript can have only one `...`")
    };
    ($state:tt [] , $($more:tt)*) => {
        ::core::compile_error!("an entry of the subscript is empty: a whole axis is `..`")
    };

    ($state:tt $start:tt .. $($end:expr)? $(; $step:expr)? $(=> $name:ty)? $(, $($more:tt)*)?) => {
        $crate::__ix_range!($state $start [$(Excluded $end)?] [$($step)?] [$($name)?] $($($more)*)?)
    };
    ($state:tt $start:tt ..= $end:expr $(; $step:expr)? $(=> $name:ty)? $(, $($more:tt)*)?) => {
        $crate::__ix_range!($state $start [Included $end] [$($step)?] [$($name)?] $($($more)*)?)
    };
    ($state:tt [$($at:tt)+] $(, $($more:tt)*)?) => {
        $crate::__ix_position!($state [$($at)+] $($($more)*)?)
    };

    ($state:tt $start:tt : $($more:tt)*) => {
        ::core::compile_error!("a range in a subscript is written `start..end` or `start..end;step`")
    };
    ($state:tt $start:tt ... $($more:tt)*) => {
        ::core::compile_error!("`...` is an entry of its own, and a range is written `start..end` or `start..=last`")
    };
    ($state:tt [] :: $($more:tt)*) => {
        ::core::compile_error!("a step in a subscript is written `..;step`, and a path that starts with `::` needs parentheses")
    };
    ($state:tt [$($start:tt)*] $next:tt $($more:tt)*) => {
        $crate::__ix!($state [$($start)* $next] $($more)*)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __ix_position {
    ({ [$($kind:tt)*] [$($value:tt)*] [$($axes:tt)*] $rest:tt } [$at:expr] $($more:tt)*) => {
        $crate::__ix!({
            [$($kind)* $crate::__ix_items::Position<
                { $crate::__ix_items::position_needs($crate::__ix_part!(literal $at)) },
            >,]
            [$($value)* $crate::__ix_items::Entry::Position(
                $crate::__ix_items::number($at),
            ),]
            [$($axes)* + 1] $rest
        } [] $($more)*)
    };
    ($($other:tt)*) => {
        ::core::compile_error!("expected a position or a range, as in `ix![i, 1..-1, ..;2, i..j => Name]`")
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __ix_range {
    (
        { [$($kind:tt)*] [$($value:tt)*] [$($axes:tt)*] $rest:tt }
        [$($start:expr)?] [$($bound:ident $end:expr)?] [$($step:expr)?] $name:tt $($more:tt)*
    ) => {
        $crate::__ix!({
            [$($kind)* $crate::__ix_part!(kind $name $crate::__ix_items::Literals::new(
                $crate::__ix_part!(literal $($start,)? 0),
                $crate::__ix_part!(literal $($end,)? -1),
                $crate::__ix_part!(inclusive $($bound)?),
                $crate::__ix_part!(literal $($step,)? 1),
            )),]
            [$($value)* $crate::__ix_items::Entry::Range {
                start: $crate::__ix_part!(first
                    $(::core::option::Option::Some($crate::__ix_items::number($start)),)?
                    ::core::option::Option::None
                ),
                end: $crate::__ix_part!(first
                    $(::core::ops::Bound::$bound($crate::__ix_items::number($end)),)?
                    ::core::ops::Bound::Unbounded
                ),
                step: $crate::__ix_part!(first $($crate::__ix_items::number($step),)? 1),
            },]
            [$($axes)* + 1] $rest
        } [] $($more)*)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __ix_part {
    (first $value:expr $(, $default:expr)?) => { $value };

    (literal $value:literal $(, $default:expr)?) => { ::core::option::Option::Some($value as i128) };
    (literal $value:expr $(, $default:expr)?) => { ::core::option::Option::None };

    (inclusive Excluded) => { false };
    (inclusive $(Included)?) => { true };

    (kind [] $literals:expr) => {
        <$crate::__ix_items::Forms<{ $literals.form() }> as $crate::__ix_items::Form>
            ::Entry<{ $literals.checked_needs() }, { $literals.span() }, { $literals.stride() }>
    };
    (kind [$name:ty] $literals:expr) => {
        $crate::__ix_items::Named<$name, { $literals.checked_needs() }>
    };

    (list) => { $crate::__ix_items::End };
    (list $first:ty, $($others:ty,)*) => {
        $crate::__ix_items::Then<$first, $crate::__ix_part!(list $($others,)*)>
    };
}
