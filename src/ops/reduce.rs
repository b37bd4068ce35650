//! Reductions: along an axis, over several, or of the whole tensor.

use super::fuse::reduce::{self as fused, fused_reductions};
use super::fuse::{BodyOf, Fused, ReadList};
use crate::TensorBase;
use crate::element::{Element, Float, Inexact, Number, Ordered};
use crate::error::{OrPanic, Result};
use crate::exec::reduce::{
    self as exec, All, Any, ArgMax, ArgMin, CountNonzero, LogSumExp, Max, Mean, Min, NanMax, NanMean, NanMin, NanSum,
    Norm, Prod, Reducer, Std, Sum, Var,
};
use crate::kinds::{Owned, Storage};
use crate::shape::{Axes, Axis, Shape};
use crate::tensor::Residence;
use crate::tensor::{Source, TINY_LEN, Target, tiny};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, kinds::DynStorage, layout::rules};

#[inline(always)]
fn along<T: Element, R: Reducer<T>, A: Source<T>, Out: Target<R::Out>>(
    op: &'static str,
    src: &A,
    axes: &[usize],
    keep: bool,
) -> Result<Out> {
    if const { A::TINY } && exec::suits_tiny::<T, R>(A::FIXED.as_ref(), axes) {
        let last_axis = axes[0] + 1 == A::LENS.len();
        return Out::build(exec::tiny::<T, R, TINY_LEN>(op, const { Out::FIXED }, tiny::elements(src), last_axis));
    }
    Out::build(exec::along::<T, R>(op, src.strided(), axes, keep)?)
}

#[cfg(feature = "alloc")]
fn along_dynamic<T: Element, R: Reducer<T>>(
    op: &'static str,
    src: &impl Source<T>,
    axes: &[isize],
    keep: bool,
) -> Result<DynTensor<R::Out>> {
    along::<T, R, _, _>(op, src, &rules::distinct_axes(op, src.lengths().as_ref(), axes)?, keep)
}

#[inline(always)]
fn whole<T: Element, R: Reducer<T>, A: Source<T>>(op: &'static str, src: &A) -> Result<R::Out> {
    let small = src.dense().and_then(|dense| {
        if const { A::TINY } {
            exec::whole_if_small::<T, R, true>(dense)
        } else {
            exec::whole_if_small::<T, R, false>(dense)
        }
    });
    small.map_or_else(|| exec::whole::<T, R>(op, src.strided()), Ok)
}

/// A doc example whose last line is an assertion on `a`.
macro_rules! example {
    ($input:literal, $($assertion:expr),+) => {
        concat!(
            "\n\n```\n# use shapebound::prelude::*;\nlet a = tensor!", $input, ";\nassert_eq!(", $($assertion),+,
            ");\n# Ok::<(), shapebound::Error>(())\n```"
        )
    };
}

/// The section that a reduction has only if it refuses an empty axis, which is when it has `try_` forms.
macro_rules! if_empty {
    ($heading:literal) => {
        ""
    };
    ($heading:literal $try:ident) => {
        concat!("\n\n# ", $heading, "\nIf there is no element to choose.")
    };
}

#[cfg(feature = "alloc")]
macro_rules! whole_dynamic {
    ($(#[$doc:meta])* $all:ident, $element:ty, $bound:tt, $out:ty, $reducer:ident, $input:literal, $total:literal) => {
        $(#[$doc])*
        #[doc = example!($input, "a.into_dyn().", stringify!($all), "(), ", $total)]
        #[inline]
        pub fn $all(&self) -> $out
        where
            $element: $bound,
        {
            whole::<$element, $reducer, _>(stringify!($all), self).or_panic()
        }
    };
    ($(#[$doc:meta])* $all:ident, $element:ty, $bound:tt, $out:ty, $reducer:ident, $input:literal, $total:literal, $try:ident) => {
        $(#[$doc])*
        #[doc = if_empty!("Errors" $try)]
        #[doc = example!($input, "a.into_dyn().", stringify!($all), "()?, ", $total)]
        #[inline]
        pub fn $all(&self) -> Result<$out>
        where
            $element: $bound,
        {
            whole::<$element, $reducer, _>(stringify!($all), self)
        }
    };
}

macro_rules! reductions {
    ($(#[$heading:meta])* impl<$($T:ident $(: $only:ident)?)?> $element:ty: $bound:tt {$(
        $what:literal $rule:literal: $name:ident $keepdim:ident $all:ident $(, fallible $try:ident $try_all:ident)?
        $(, several $axes:ident $axes_keepdim:ident)? = $reducer:ident -> $out:ty,
        $input:literal => $rows:literal, $total:literal;
    )+}) => {
        $(#[$heading])*
        impl<$($T $(: $only)?,)? S: Shape, K: Storage<$element, S>> TensorBase<$element, S, K> {$(
            #[doc = concat!($what, " along an axis, which the result lacks. ", $rule)]
            #[doc = if_empty!("Panics" $($try)?)]
            #[doc = example!($input, "a.", stringify!($name), "::<1>(), tensor!", $rows)]
            #[inline]
            #[track_caller]
            pub fn $name<const AXIS: isize>(&self) -> Owned<$out, S::Without, K>
            where
                $element: $bound,
                S: Axis<AXIS>,
            {
                along::<$element, $reducer, _, _>(stringify!($name), self, &[S::INDEX], false).or_panic()
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), "), leaving a `Unit` axis that broadcasts back.")]
            #[doc = if_empty!("Panics" $($try)?)]
            #[doc = example!($input, "a.", stringify!($keepdim), "::<-1>().dims(), [2, 1]")]
            #[inline]
            #[track_caller]
            pub fn $keepdim<const AXIS: isize>(&self) -> Owned<$out, S::Kept, K>
            where
                $element: $bound,
                S: Axis<AXIS>,
            {
                along::<$element, $reducer, _, _>(stringify!($keepdim), self, &[S::INDEX], true).or_panic()
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") of all the elements, taken in row-major order.")]
            #[doc = if_empty!("Panics" $($try)?)]
            #[doc = example!($input, "a.", stringify!($all), "(), ", $total)]
            #[inline]
            #[track_caller]
            pub fn $all(&self) -> $out
            where
                $element: $bound,
            {
                whole::<$element, $reducer, _>(stringify!($all), self).or_panic()
            }

            $(
                #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), "), for an axis that may be empty.")]
                #[doc = if_empty!("Errors" $try)]
                #[doc = example!($input, "a.", stringify!($try), "::<1>()?, tensor!", $rows)]
                #[inline]
                pub fn $try<const AXIS: isize>(&self) -> Result<Owned<$out, S::Without, K>>
                where
                    $element: $bound,
                    S: Axis<AXIS>,
                {
                    along::<$element, $reducer, _, _>(stringify!($name), self, &[S::INDEX], false)
                }

                #[doc = concat!("[`", stringify!($all), "`](Self::", stringify!($all), "), for a tensor that may be empty.")]
                #[doc = if_empty!("Errors" $try)]
                #[doc = example!($input, "a.", stringify!($try_all), "()?, ", $total)]
                #[inline]
                pub fn $try_all(&self) -> Result<$out>
                where
                    $element: $bound,
                {
                    whole::<$element, $reducer, _>(stringify!($all), self)
                }
            )?

            reductions!(@several $name, $element, $bound, $out, $reducer, $input, $total, [$($try)?] $($axes $axes_keepdim)?);
        )+}

        $(#[$heading])*
        #[cfg(feature = "alloc")]
        impl<$($T $(: $only)?,)? K: DynStorage<$element>> DynBase<$element, K> {$(
            #[doc = concat!($what, " along an axis, which the result lacks. ", $rule)]
            #[doc = reductions!(@errors $($try)?)]
            #[doc = example!($input, "a.into_dyn().", stringify!($name), "(1)?.to_vec(), ", $rows)]
            pub fn $name(&self, axis: isize) -> Result<DynTensor<$out>>
            where
                $element: $bound,
            {
                along_dynamic::<$element, $reducer>(stringify!($name), self, &[axis], false)
            }

            #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), "), leaving an axis of length one.")]
            #[doc = reductions!(@errors $($try)?)]
            #[doc = example!($input, "a.into_dyn().", stringify!($keepdim), "(-1)?.dims(), [2, 1]")]
            pub fn $keepdim(&self, axis: isize) -> Result<DynTensor<$out>>
            where
                $element: $bound,
            {
                along_dynamic::<$element, $reducer>(stringify!($keepdim), self, &[axis], true)
            }

            whole_dynamic! {
                #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") of all the elements, taken in row-major order.")]
                $all, $element, $bound, $out, $reducer, $input, $total $(, $try)?
            }

            reductions!(@several_dynamic $name, $element, $bound, $out, $reducer, $input, $total, [$($try)?] $($axes $axes_keepdim)?);
        )+}

        fused_reductions! {
            $(#[$heading])*
            impl<$($T)?> $element: $bound {$(
                $name $keepdim $all [$($try $try_all)?] [$($axes $axes_keepdim)?] = $reducer -> $out, $input => $rows, $total;
            )+}
        }
    };
    (@errors) => {
        "\n\n# Errors\nIf an axis is missing, or named twice."
    };
    (@errors $try:ident) => {
        "\n\n# Errors\nIf an axis is missing or named twice, or there is no element to choose."
    };
    (@$_:ident $name:ident, $element:ty, $bound:tt, $out:ty, $reducer:ident, $input:literal, $total:literal, $try:tt) => {};
    (@several $name:ident, $element:ty, $bound:tt, $out:ty, $reducer:ident, $input:literal, $total:literal, [$($try:ident)?] $axes:ident $keepdim:ident) => {
        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") over several axes at once.")]
        #[doc = if_empty!("Panics" $($try)?)]
        #[doc = example!($input, "a.", stringify!($axes), "::<axes![0, 1]>().item(), ", $total)]
        #[inline]
        #[track_caller]
        pub fn $axes<List>(&self) -> Owned<$out, <S as Axes<List>>::Without, K>
        where
            $element: $bound,
            S: Axes<List>,
        {
            along::<$element, $reducer, _, _>(stringify!($axes), self, S::INDICES, false).or_panic()
        }

        #[doc = concat!("[`", stringify!($axes), "`](Self::", stringify!($axes), "), leaving `Unit` axes that broadcast back.")]
        #[doc = if_empty!("Panics" $($try)?)]
        #[doc = example!($input, "a.", stringify!($keepdim), "::<axes![0, 1]>().dims(), [1, 1]")]
        #[inline]
        #[track_caller]
        pub fn $keepdim<List>(&self) -> Owned<$out, <S as Axes<List>>::Kept, K>
        where
            $element: $bound,
            S: Axes<List>,
        {
            along::<$element, $reducer, _, _>(stringify!($keepdim), self, S::INDICES, true).or_panic()
        }
    };
    (@several_dynamic $name:ident, $element:ty, $bound:tt, $out:ty, $reducer:ident, $input:literal, $total:literal, [$($try:ident)?] $axes:ident $keepdim:ident) => {
        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") over several axes at once.")]
        #[doc = reductions!(@errors $($try)?)]
        #[doc = example!($input, "a.into_dyn().", stringify!($axes), "(&[0, 1])?.item()?, ", $total)]
        pub fn $axes(&self, axes: &[isize]) -> Result<DynTensor<$out>>
        where
            $element: $bound,
        {
            along_dynamic::<$element, $reducer>(stringify!($axes), self, axes, false)
        }

        #[doc = concat!("[`", stringify!($axes), "`](Self::", stringify!($axes), "), leaving axes of length one.")]
        #[doc = reductions!(@errors $($try)?)]
        #[doc = example!($input, "a.into_dyn().", stringify!($keepdim), "(&[0, 1])?.dims(), [1, 1]")]
        pub fn $keepdim(&self, axes: &[isize]) -> Result<DynTensor<$out>>
        where
            $element: $bound,
        {
            along_dynamic::<$element, $reducer>(stringify!($keepdim), self, axes, true)
        }
    };
}

reductions! {
    /// # Reductions
    ///
    /// Each works along one axis, which `_keepdim` keeps, or with `_all` on the whole tensor.
    impl<T> T: Number {
        "The sum" "Floats are added pairwise, integers wrap, and no elements give 0.":
            sum sum_keepdim sum_all, several sum_axes sum_axes_keepdim = Sum -> T, "[[1, 2], [3, 4]]" => "[3, 7]", "10";
        "The product" "Integers wrap, and no elements give 1.":
            prod prod_keepdim prod_all = Prod -> T, "[[1, 2], [3, 4]]" => "[2, 12]", "24";
    }
}

reductions! {
    impl<T> T: Inexact {
        "The mean" "No elements give NaN.":
            mean mean_keepdim mean_all, several mean_axes mean_axes_keepdim = Mean -> T,
            "[[1.0, 2.0], [3.0, 4.0]]" => "[1.5, 3.5]", "2.5";
    }
}

reductions! {
    impl<T> T: Float {
        "The variance" "It divides by `n`, as NumPy does and PyTorch does not.":
            var var_keepdim var_all = Var -> T, "[[1.0, 5.0], [1.0, 5.0]]" => "[4.0, 4.0]", "4.0";
        "The standard deviation" "It divides by `n`, as NumPy does and PyTorch does not.":
            std std_keepdim std_all = Std -> T, "[[1.0, 5.0], [1.0, 5.0]]" => "[2.0, 2.0]", "2.0";
        "`ln(sum(exp(x)))`" "It does not overflow, and no elements give minus infinity.":
            logsumexp logsumexp_keepdim logsumexp_all = LogSumExp -> T,
            "[[1000.0, 0.0], [0.0, 2000.0]]" => "[1000.0, 2000.0]", "2000.0";
    }
}

// With the bound on the block, a call on complex numbers passes these by and finds `ComplexNorm`.
reductions! {
    impl<T: Float> T: Float {
        "The Euclidean norm" "It overflows or vanishes only if the result does, whatever the squares do. \
            Complex numbers have it through [`ComplexNorm`](crate::ComplexNorm).":
            norm norm_keepdim norm_all = Norm -> T, "[[3.0, 4.0], [0.0, 12.0]]" => "[5.0, 12.0]", "13.0";
    }
}

reductions! {
    impl<T> T: Ordered {
        "The largest element" "NaN wins.":
            max max_keepdim max_all, fallible try_max try_max_all, several max_axes max_axes_keepdim = Max -> T,
            "[[1, 5], [7, 2]]" => "[5, 7]", "7";
        "The smallest element" "NaN wins.":
            min min_keepdim min_all, fallible try_min try_min_all, several min_axes min_axes_keepdim = Min -> T,
            "[[1, 5], [7, 2]]" => "[1, 2]", "1";
        "The position of the largest element" "The first NaN wins, and else the first of equal values.":
            argmax argmax_keepdim argmax_all, fallible try_argmax try_argmax_all = ArgMax -> usize,
            "[[1, 5], [7, 7]]" => "[1, 0]", "2";
        "The position of the smallest element" "The first NaN wins, and else the first of equal values.":
            argmin argmin_keepdim argmin_all, fallible try_argmin try_argmin_all = ArgMin -> usize,
            "[[5, 1], [7, 7]]" => "[1, 0]", "1";
    }
}

reductions! {
    impl<T> T: Element {
        "The number of elements that are not zero or `false`" "NaN counts.":
            count_nonzero count_nonzero_keepdim count_nonzero_all = CountNonzero -> usize,
            "[[0, 5], [7, 2]]" => "[1, 2]", "3";
    }
}

reductions! {
    /// # Reductions that skip NaN
    impl<T> T: Inexact {
        "The sum of what is not NaN" "Nothing but NaN gives 0.":
            nansum nansum_keepdim nansum_all = NanSum -> T, "[[1.0, f32::NAN], [3.0, 5.0]]" => "[1.0, 8.0]", "9.0";
        "The mean of what is not NaN" "Nothing but NaN gives NaN.":
            nanmean nanmean_keepdim nanmean_all, several nanmean_axes nanmean_axes_keepdim = NanMean -> T,
            "[[1.0, f32::NAN], [3.0, 5.0]]" => "[1.0, 4.0]", "3.0";
    }
}

reductions! {
    impl<T> T: Float {
        "The largest element that is not NaN" "Nothing but NaN gives NaN.":
            nanmax nanmax_keepdim nanmax_all, fallible try_nanmax try_nanmax_all = NanMax -> T,
            "[[1.0, f32::NAN], [3.0, 5.0]]" => "[1.0, 5.0]", "5.0";
        "The smallest element that is not NaN" "Nothing but NaN gives NaN.":
            nanmin nanmin_keepdim nanmin_all, fallible try_nanmin try_nanmin_all = NanMin -> T,
            "[[1.0, f32::NAN], [3.0, 5.0]]" => "[1.0, 3.0]", "1.0";
    }
}

reductions! {
    /// # Reductions of masks
    impl<> bool: Element {
        "Whether any element is true" "No elements give `false`.":
            any any_keepdim any_all = Any -> bool, "[[true, false], [false, false]]" => "[true, false]", "true";
        "Whether every element is true" "No elements give `true`.":
            all all_keepdim all_all = All -> bool, "[[true, false], [true, true]]" => "[false, true]", "false";
    }
}
