//! The macros.
//!
//! The items that one declares stand in a block of their own, beside the operands. So they hide no name of the user's,
//! and a temporary operand lives to the end of the user's statement.

/// Sums products over the letters that the output lacks, as NumPy's `einsum` does. The compiler checks the pattern
/// against the operands, and gives each letter of the result the dimension that it has there.
///
/// ```
/// # use shapebound::prelude::*;
/// struct Batch;
/// let q = Tensor::<f32, shape![dyn Batch, 5, 64]>::ones_with([2]);
/// let k = Tensor::<f32, shape![dyn Batch, 7, 64]>::ones_with([2]);
/// let scores: Tensor<f32, shape![dyn Batch, 5, 7]> = einsum!("bqe,bke->bqk", &q, &k);
///
/// let a = inline![[1, 2], [3, 4]];
/// assert_eq!(einsum!("ii", a).item(), 5); // with no arrow, the output has the letters that come once
/// assert_eq!(einsum!("...i,ij,...j->...", a, a, a), inline![27, 133]);
/// assert_eq!(einsum!("ii->i", a.view().into_dyn())?.to_vec(), [1, 4]);
/// # Ok::<(), shapebound::Error>(())
/// ```
///
/// It takes one to eight operands of any kind, and multiplies them in the cheapest order. The result is an `Inline` if
/// they all are, a `Result` of a `DynTensor` if any is dynamic, and else a `Tensor`. Where a shape is generic, name the
/// result's: `einsum!("...i->..." as To, &x)`.
///
/// # Panics
/// If two lengths with one `Dyn` name differ, or there is no memory.
#[macro_export]
macro_rules! einsum {
    ($pattern:literal as $to:ty, $($operand:expr),+ $(,)?) => {
        ($crate::__einsum!($pattern, $crate::__private::pattern::Unchecked<$to>, $($operand),+))
            $(.operand($operand))+
            .finish_as(const { $crate::__private::pattern::FittingFormula::check() })
    };
    ($pattern:literal, $($operand:expr),+ $(,)?) => {
        ($crate::__einsum!($pattern, ((), __Pattern), $($operand),+))$(.operand($operand))+.finish()
    };
    ($($other:tt)*) => {
        ::core::compile_error!("expected a literal pattern and then operands; `DynTensor::einsum` takes any string")
    };
}

/// Splits, orders, merges and repeats axes, as `rearrange` and `repeat` do in einops. The compiler checks the pattern
/// against the operand, and works out the result's shape.
///
/// ```
/// # use shapebound::prelude::*;
/// struct Batch;
/// let x = Tensor::<f32, shape![dyn Batch, 3, 32, 32]>::ones_with([2]);
/// let patches: Tensor<f32, shape![dyn Batch, 4, 768]> =
///     rearrange!(&x, "b c (h p) (w q) -> b (h w) (p q c)", p = 16, q = 16);
///
/// let grey = tensor![[1, 2]];
/// assert_eq!(rearrange!(&grey, "h w -> h w c", c = 2), tensor![[[1, 1], [2, 2]]]); // a new name repeats
/// ```
///
/// A length is a constant, as in `p = 16`, or a value after `dyn`, as in `b = dyn x.shape().0`. That value is a
/// dimension, or for a dynamic operand, which gives a `Result`, also a `usize`.
///
/// | the pattern | `&Tensor` | a view | `Tensor` | `Inline` |
/// |---|---|---|---|---|
/// | merges nothing | `View` | `View` | `Tensor` | `Inline` |
/// | merges only neighbours, in their order | `View` | `Tensor` | `Tensor` | `Inline` |
/// | any other | `Tensor` | `Tensor` | `Tensor` | `Inline` |
///
/// Elements are copied once at most, and an owned `Tensor` whose order stays keeps its buffer.
///
/// To split or merge generic lengths, or numbers beyond the table, name the result. `cargo build` checks its lengths,
/// and `_` stands for an axis that carries over.
///
/// ```
/// # use shapebound::prelude::*;
/// fn heads<S: Dim, const D: usize, const H: usize, const E: usize>(x: &Tensor<f32, shape![type S, D]>) {
///     let _ = rearrange!(x, "s (h e) -> h s e" as shape![H, _, E], h = H);
/// }
/// heads::<Fixed<7>, 384, 12, 32>(&Tensor::zeros());
/// ```
///
/// # Panics
/// If a `Dyn` length does not split as the pattern says, or there is no memory.
#[macro_export]
macro_rules! rearrange {
    ($operand:expr, $pattern:literal as $to:ty $(, $($lengths:tt)*)?) => {
        $crate::__private::pattern::rearrange_as::<$to, _, _, _, _, _, _>(
            $operand,
            $crate::__lengths!($($($lengths)*)?),
            $crate::__regroup!([carried] $pattern false [] $($($lengths)*)?),
            const { $crate::__private::pattern::FittingRecipe::check() },
        )
    };
    ($operand:expr, $pattern:literal $(, $($lengths:tt)*)?) => {
        $crate::__private::pattern::rearrange(
            $operand,
            $crate::__lengths!($($($lengths)*)?),
            $crate::__regroup!([sides merges] $pattern false [] $($($lengths)*)?),
        )
    };
    ($($other:tt)*) => {
        ::core::compile_error!("expected an operand and a literal pattern; `DynTensor::rearrange` takes any string")
    };
}

/// Reduces over the axes that the right side lacks, as `reduce` does in einops: by `sum`, `mean`, `max`, `min` or
/// `prod`. Patterns and lengths are those of [`rearrange!`](crate::rearrange), and the result is always a new tensor.
///
/// ```
/// # use shapebound::prelude::*;
/// let x = tensor![[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]];
/// assert_eq!(reduce!(&x, "(h 2) (w 2) -> h w", mean), tensor![[3.5, 5.5]]);
/// assert_eq!(reduce!(&x, "h (g k) -> g h", max, g = 2), tensor![[2.0, 6.0], [4.0, 8.0]]);
/// let totals: Tensor<f64, shape![2, Unit]> = reduce!(&x, "h w -> h 1", sum);
/// ```
///
/// # Panics
/// If a `Dyn` length does not split as the pattern says, `max` or `min` has no element to choose, or there is no memory.
#[macro_export]
macro_rules! reduce {
    ($operand:expr, $pattern:literal as $to:ty, $reduction:ident $(, $($lengths:tt)*)?) => {
        $crate::__private::pattern::reduce_as::<$to, _, _, _, _>(
            $operand,
            $crate::__lengths!($($($lengths)*)?),
            $crate::__regroup!([carried] $pattern true [] $($($lengths)*)?),
            $crate::__private::pattern::reductions::$reduction,
            const { $crate::__private::pattern::FittingRecipe::check() },
        )
    };
    ($operand:expr, $pattern:literal, $reduction:ident $(, $($lengths:tt)*)?) => {
        $crate::__private::pattern::reduce(
            $operand,
            $crate::__lengths!($($($lengths)*)?),
            $crate::__regroup!([sides splits] $pattern true [] $($($lengths)*)?),
            $crate::__private::pattern::reductions::$reduction,
        )
    };
    ($($other:tt)*) => {
        ::core::compile_error!("expected an operand, a literal pattern, and `sum`, `mean`, `max`, `min` or `prod`")
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __einsum {
    ($pattern:literal, $state:ty, $($operand:expr),+) => {{
        const __PARSED: &($crate::__private::pattern::EinsumSpelling, $crate::__private::pattern::Formula<'static>) =
            &$crate::__private::pattern::EinsumSpelling::parse($pattern, 0 $(+ $crate::__einsum!(@one $operand))+);
        struct __Pattern;
        impl $crate::__private::pattern::HasFormula for __Pattern {
            const FORMULA: &'static $crate::__private::pattern::Formula<'static> = &__PARSED.1;
        }
        impl $crate::__private::pattern::Spelling for __Pattern {
            type Arguments = $crate::__private::pattern::IfSound<
                { __PARSED.0.check() },
                $crate::__einsum!(@terms [0 1 2 3 4 5 6 7] [0 1 2 3 4 5] $($operand,)+),
            >;
        }
        $crate::__private::pattern::Einsum::<_, __Pattern, $state, ()>::START
    }};
    (@one $operand:expr) => { 1 };
    (@terms [$at:tt $($later:tt)*] [$($axis:tt)+] $operand:expr, $($rest:tt)*) => {(
        $crate::__private::pattern::Letters<
            $crate::__private::pattern::Frame<
                { __PARSED.0.inputs.$at.ends.named },
                { __PARSED.0.inputs.$at.ends.before },
                { __PARSED.0.inputs.$at.ends.after },
            >,
            ($($crate::__private::pattern::Letter<
                { __PARSED.0.inputs.$at.letters.$axis },
                { __PARSED.0.inputs.$at.places.$axis },
            >,)+),
        >,
        $crate::__einsum!(@terms [$($later)* $at] [$($axis)+] $($rest)*),
    )};
    (@terms $later:tt [$($axis:tt)+]) => {
        $crate::__private::pattern::Output<
            $crate::__private::pattern::Outline<
                { __PARSED.0.output.ends.named },
                { __PARSED.0.output.ends.before },
                { __PARSED.0.output.ends.open },
            >,
            ($($crate::__private::pattern::Place<{ __PARSED.0.output.places.$axis }>,)+),
        >
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __lengths {
    () => { () };
    ($name:ident = dyn $len:expr $(, $($rest:tt)*)?) => { ($len, $crate::__lengths!($($($rest)*)?)) };
    ($name:ident = $len:expr $(, $($rest:tt)*)?) => {
        ($crate::shape::Fixed::<{ $len }>, $crate::__lengths!($($($rest)*)?))
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __regroup {
    ($rule:tt $pattern:literal $reduces:literal [$($name:ident)*] $next:ident = dyn $len:expr $(, $($rest:tt)*)?) => {
        $crate::__regroup!($rule $pattern $reduces [$($name)* $next] $($($rest)*)?)
    };
    ($rule:tt $pattern:literal $reduces:literal [$($name:ident)*] $next:ident = $len:expr $(, $($rest:tt)*)?) => {
        $crate::__regroup!($rule $pattern $reduces [$($name)* $next] $($($rest)*)?)
    };
    ([$($rule:tt)+] $pattern:literal $reduces:literal [$($name:ident)*]) => {{
        const __PARSED: &($crate::__private::pattern::RegroupSpelling, $crate::__private::pattern::Recipe<'static>) =
            &$crate::__private::pattern::RegroupSpelling::parse($pattern, &[$(::core::stringify!($name)),*], $reduces);
        struct __Pattern;
        impl $crate::__private::pattern::HasRecipe for __Pattern {
            const RECIPE: &'static $crate::__private::pattern::Recipe<'static> = &__PARSED.1;
        }
        impl $crate::__private::pattern::Spelling for __Pattern {
            type Arguments =
                $crate::__private::pattern::IfSound<{ __PARSED.0.check() }, $crate::__regroup!(@$($rule)+ 0 1 2 3 4 5)>;
        }
        (__Pattern, $crate::__private::pattern::Needs::<{ __PARSED.0.needs }>)
    }};
    // Numbers can stand on only one side, and each constant takes time to check.
    (@sides splits $($axis:tt)+) => {
        $crate::__regroup!(
            @frames
            ($($crate::__private::pattern::Split<{ __PARSED.0.splits.$axis.known }, { __PARSED.0.splits.$axis.number }>,)+),
            ($($crate::__private::pattern::Merge<{ __PARSED.0.merges.$axis.left }, { __PARSED.0.merges.$axis.known }>,)+)
        )
    };
    (@sides merges $($axis:tt)+) => {
        $crate::__regroup!(
            @frames
            ($($crate::__private::pattern::Split<{ __PARSED.0.splits.$axis.known }>,)+),
            ($($crate::__private::pattern::Merge<
                { __PARSED.0.merges.$axis.left },
                { __PARSED.0.merges.$axis.known },
                { __PARSED.0.merges.$axis.number },
            >,)+)
        )
    };
    (@frames $splits:ty, $merges:ty) => {
        $crate::__private::pattern::Sides<
            $crate::__private::pattern::Frame<
                { __PARSED.0.input.named },
                { __PARSED.0.input.before },
                { __PARSED.0.input.after },
            >,
            $splits,
            $crate::__private::pattern::Outline<
                { __PARSED.0.output.named },
                { __PARSED.0.output.before },
                { __PARSED.0.output.open },
            >,
            $merges,
        >
    };
    (@carried $($axis:tt)+) => {
        $crate::__private::pattern::Carried<
            { __PARSED.0.input.open },
            { __PARSED.0.input.named },
            { __PARSED.0.output.named },
            ($($crate::__private::pattern::Place<{ __PARSED.0.merges.$axis.place }>,)+),
        >
    };
}
