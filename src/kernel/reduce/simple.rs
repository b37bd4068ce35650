//! Reductions whose partial result is one number.

use num_traits::{One, Zero};

use super::fold::{choose_in_run, fold_columns, fold_run};
use super::{Positions, Reducer};
use crate::element::{Arithmetic, Bits, Number, Ordered, cast};
use crate::kernel::simd::{Isa, halves::widened};
use crate::storage::Plane;

#[inline(always)]
fn unchanged<T>(_: impl Isa, x: T) -> T {
    x
}

/// A reduction that names no neutral element may meet an element twice.
macro_rules! fold_or_choose {
    ($run:expr, ; $($steps:expr),+) => { choose_in_run($run, $($steps),+) };
    ($run:expr, $neutral:expr, ; $($steps:expr),+) => { fold_run($run, $neutral, $($steps),+) };
}

macro_rules! folds {
    ($($name:ident<T: $bound:ident> in $partial:ty {
        exact: $exact:expr,
        nothing: $nothing:expr,
        $(neutral: $neutral:expr,)?
        lift: $lift:expr,
        merge: $merge:expr,
        finish: $finish:expr,
    })+) => {$(
        pub(crate) struct $name;

        impl<T: $bound> Reducer<T> for $name {
            type Partial = $partial;
            type Out = T;
            const EXACT: bool = $exact;

            #[inline]
            fn of_nothing() -> Option<T> {
                $nothing
            }
            #[inline(always)]
            fn of_run<I: Isa>(isa: I, run: &[T], ahead: Option<isize>, _: Positions) -> $partial {
                fold_or_choose!((run, ahead), $($neutral,)? ; #[inline(always)] |x| ($lift)(isa, x), $merge)
            }
            #[inline(always)]
            fn of_columns<I: Isa>(isa: I, plane: Plane<'_, T>, _: Positions, out: &mut [$partial]) {
                fold_columns(plane, out, #[inline(always)] |x, _| ($lift)(isa, x), $merge);
            }
            #[inline(always)]
            fn merge(a: $partial, b: $partial) -> $partial {
                $merge(a, b)
            }
            #[inline(always)]
            fn finish(partial: $partial, count: usize) -> T {
                ($finish)(partial, count)
            }
        }
    )+};
}

folds! {
    Sum<T: Number> in T::Acc {
        exact: T::IS_INTEGER,
        nothing: Some(T::zero()),
        neutral: T::Acc::zero(),
        lift: widened::<_, T, T::Acc>,
        merge: T::Acc::plus,
        // As in NumPy, a sum starts from zero, so it is never a negative zero.
        finish: |total, _| cast(T::Acc::plus(total, T::Acc::zero())),
    }
    Prod<T: Number> in T::Acc {
        exact: T::IS_INTEGER,
        nothing: Some(T::one()),
        neutral: T::Acc::one(),
        lift: widened::<_, T, T::Acc>,
        merge: T::Acc::times,
        finish: |product, _| cast(product),
    }
    Any<T: Bits> in T {
        exact: true,
        nothing: Some(T::default()),
        lift: unchanged,
        merge: <T as core::ops::BitOr>::bitor,
        finish: |any, _| any,
    }
    All<T: Bits> in T {
        exact: true,
        nothing: Some(!T::default()),
        lift: unchanged,
        merge: <T as core::ops::BitAnd>::bitand,
        finish: |all, _| all,
    }
    Max<T: Ordered> in T {
        exact: true,
        nothing: None,
        lift: unchanged,
        merge: T::larger,
        finish: |best, _| best,
    }
    Min<T: Ordered> in T {
        exact: true,
        nothing: None,
        lift: unchanged,
        merge: T::smaller,
        finish: |best, _| best,
    }
}
