//! Reductions: along an axis, over several, or of the whole variable.

use super::functions::formula;
use super::{DynVar, Held, Var, record};
use crate::element::cast;
use crate::error::{OrPanic, Result};
use crate::exec::moments;
use crate::exec::reduce::{self, Reducer};
use crate::layout::{PerAxis, per_axis, per_axis_with, rules};
use crate::shape::{Axes, Axis, Shape};
use crate::tensor::{Source, Target};
use crate::{DynTensor, DynView, Float, math};

/// What a reduction is asked to do. The axes are resolved.
#[derive(Clone)]
pub(super) struct Along {
    op: &'static str,
    axes: PerAxis<usize>,
    keep: bool,
}

impl Along {
    pub(super) fn new(op: &'static str, axes: &[usize], keep: bool) -> Self {
        Self { op, axes: per_axis(axes), keep }
    }

    fn named(op: &'static str, dims: &[usize], axes: &[isize], keep: bool) -> Result<Self> {
        Ok(Self { op, axes: rules::distinct_axes(op, dims, axes)?, keep })
    }

    fn all(op: &'static str, rank: usize) -> Self {
        Self { op, axes: per_axis_with(rank, |axis| axis), keep: false }
    }

    /// How many elements make each result.
    fn count(&self, dims: &[usize]) -> f64 {
        self.axes.iter().map(|&axis| dims[axis] as f64).product()
    }

    /// The result's lengths, with a 1 for each reduced axis.
    fn kept(&self, dims: &[usize]) -> PerAxis<usize> {
        per_axis_with(dims.len(), |axis| if self.axes.contains(&axis) { 1 } else { dims[axis] })
    }

    fn reduce<T: Float, R: Reducer<T, Out = T>>(&self, x: &DynView<'_, T>, keep: bool) -> Result<DynTensor<T>> {
        DynTensor::build(reduce::along::<T, R>(self.op, x.strided(), &self.axes, keep)?)
    }
}

/// A sum or a mean, whose gradient reads no value.
fn evenly<T: Float, R: Reducer<T, Out = T>>(x: DynVar<'_, T>, along: Along, is_mean: bool) -> Result<DynVar<'_, T>> {
    let x = x.hold(along.op)?;
    record(along.op, &[&x], along.reduce::<T, R>(x.view(), along.keep)?, (), move |_, dy, to| {
        let dims = to.dims(0);
        let dy = if is_mean { dy / T::lit(along.count(dims)) } else { dy };
        to.add_view(0, &dy.reshape_view(&along.kept(dims))?.broadcast_to(dims)?)
    })
}

/// Records a reduction whose `gradient` gets the input, the result and the result's gradient, all of one rank.
fn reading<'t, T: Float>(
    x: DynVar<'t, T>,
    along: Along,
    forward: impl FnOnce(&Along, &DynView<'_, T>, bool) -> Result<DynTensor<T>>,
    gradient: impl Fn(&Along, [&DynView<'_, T>; 3]) -> Result<DynTensor<T>> + 'static,
) -> Result<DynVar<'t, T>> {
    let x = x.hold(along.op)?;
    let y = Held::from(forward(&along, x.view(), along.keep)?);
    record(along.op, &[&x], y.clone(), [x.clone(), y], move |[x, y], dy, to| {
        let kept = along.kept(x.dims());
        to.add(0, gradient(&along, [x.view(), &y.view().reshape_view(&kept)?, &dy.reshape_view(&kept)?])?)
    })
}

/// [`formula`], with its closure inlined into the vector loop.
macro_rules! each {
    ([$($operand:expr),+], |$($element:pat_param),+| $body:expr) => {
        formula([$($operand),+], #[inline(always)] |$($element: T),+| $body)
    };
}

/// Shares each result's gradient among the elements that were `chosen`, which is asked of an element and its result.
fn shared<T: Float>(
    along: &Along,
    [x, y, dy]: [&DynView<'_, T>; 3],
    chosen: impl Fn(T, T) -> bool + Sync,
) -> Result<DynTensor<T>> {
    let marks = each!([x, y, y], |x, y, _| cast(chosen(x, y)))?;
    let counts = along.reduce::<T, reduce::Sum>(&marks.view(), true)?;
    each!([&marks.view(), dy, &counts.view()], |mark, dy, count| if mark.is_zero() { mark } else { dy / count })
}

fn of_extreme<T: Float>(along: &Along, values: [&DynView<'_, T>; 3]) -> Result<DynTensor<T>> {
    shared(along, values, |x, y| (x == y) | (x.is_nan() & y.is_nan()))
}

/// Where a lane has one zero, only that has a slope, which is the product of the rest.
fn of_product<T: Float>(along: &Along, [x, _, dy]: [&DynView<'_, T>; 3]) -> Result<DynTensor<T>> {
    let zeros = along.reduce::<T, reduce::Sum>(&each!([x, dy, dy], |x, _, _| cast(x.is_zero()))?.view(), true)?;
    let rest = each!([x, dy, dy], |x, _, _| if x.is_zero() { T::one() } else { x })?;
    let rest = along.reduce::<T, reduce::Prod>(&rest.view(), true)? * dy;
    each!([x, &zeros.view(), &rest.view()], |x, zeros, rest| {
        let alone = if x.is_zero() & zeros.is_one() { rest } else { T::zero() };
        if zeros.is_zero() { rest / x } else { alone }
    })
}

/// The variance, or with `ROOT` the standard deviation, which has no slope where it is zero.
fn spread<T: Float, const ROOT: bool>(x: DynVar<'_, T>, along: Along, correction: f64) -> Result<DynVar<'_, T>> {
    let forward = |along: &Along, x: &DynView<'_, T>, keep| {
        DynTensor::build(moments::spread::<T, ROOT>(along.op, x.strided(), (&along.axes, keep), correction)?)
    };
    reading(x, along, forward, move |along, [x, y, dy]| {
        let freedom = T::lit((along.count(x.dims()) - correction).max(0.0));
        let factors = each!([dy, y, y], |dy, y, _| match ROOT {
            true => (if y.is_zero() { y } else { dy / y }) / freedom,
            false => (dy + dy) / freedom,
        })?;
        let means = along.reduce::<T, reduce::Mean>(x, true)?;
        each!([x, &means.view(), &factors.view()], |x, mean, factor| (x - mean) * factor)
    })
}

macro_rules! erased {
    ($($name:ident |$x:ident, $along:ident| $body:expr;)+) => {$(
        pub(super) fn $name<T: Float>($x: DynVar<'_, T>, $along: Along) -> Result<DynVar<'_, T>> {
            $body
        }
    )+};
}
erased! {
    sum |x, along| evenly::<T, reduce::Sum>(x, along, false);
    mean |x, along| evenly::<T, reduce::Mean>(x, along, true);
    prod |x, along| reading(x, along, Along::reduce::<T, reduce::Prod>, of_product);
    max |x, along| reading(x, along, Along::reduce::<T, reduce::Max>, of_extreme);
    min |x, along| reading(x, along, Along::reduce::<T, reduce::Min>, of_extreme);
    nanmax |x, along| reading(x, along, Along::reduce::<T, reduce::NanMax>, of_extreme);
    nanmin |x, along| reading(x, along, Along::reduce::<T, reduce::NanMin>, of_extreme);
    var |x, along| spread::<T, false>(x, along, 0.0);
    std |x, along| spread::<T, true>(x, along, 0.0);
    logsumexp |x, along| reading(x, along, Along::reduce::<T, reduce::LogSumExp>, |_, values| {
        each!([values[0], values[1], values[2]], |x, y, dy| dy * math::exp(x - y))
    });
    norm |x, along| reading(x, along, Along::reduce::<T, reduce::Norm>, |_, [x, y, dy]| {
        each!([x, y, dy], |x, y, dy| if y.is_zero() { y } else { dy * (x / y) })
    });
    nansum |x, along| reading(x, along, Along::reduce::<T, reduce::NanSum>, |_, [x, _, dy]| {
        each!([x, dy, dy], |x, dy, _| if x.is_nan() { T::zero() } else { dy })
    });
    nanmean |x, along| reading(x, along, Along::reduce::<T, reduce::NanMean>, |along, values| {
        shared(along, values, |x, _| !x.is_nan())
    });
}

/// The doc of a method, which points to the tensor's.
macro_rules! as_on {
    ($type:ident $name:ident) => {
        concat!(
            "As [`",
            stringify!($type),
            "::",
            stringify!($name),
            "`](crate::",
            stringify!($type),
            "::",
            stringify!($name),
            ")."
        )
    };
}

macro_rules! whole_dynamic {
    ($all:ident ($($argument:ident)?) $rule:expr) => {
        #[doc = as_on!(DynBase $all)]
        #[track_caller]
        pub fn $all(self $(, $argument: f64)?) -> Self {
            $rule(self, Along::all(stringify!($all), self.rank()) $(, $argument)?).or_panic()
        }
    };
    ($all:ident () $rule:expr, $try:ident) => {
        #[doc = as_on!(DynBase $all)]
        pub fn $all(self) -> Result<Self> {
            $rule(self, Along::all(stringify!($all), self.rank()))
        }
    };
}

macro_rules! reductions {
    ($(
        $name:ident $keepdim:ident $all:ident ($($argument:ident)?) = $rule:expr
        $(, fallible $try:ident $try_all:ident)? $(, several $axes:ident $axes_keepdim:ident)?;
    )+) => {
        /// # Reductions
        ///
        /// Those that end in `_all` give a variable of rank 0. Equal largest or smallest elements share the gradient.
        ///
        /// ```
        /// # use shapebound::{autodiff::Tape, prelude::*};
        /// let tape = Tape::new();
        /// let x = tape.var(tensor![[1.0, 5.0], [7.0, 7.0]]);
        /// assert_eq!(x.max::<1>().sum_all().backward().of(x), tensor![[0.0, 1.0], [0.5, 0.5]]);
        /// ```
        impl<'t, T: Float, S: Shape> Var<'t, T, S> {$(
            #[doc = as_on!(TensorBase $name)]
            #[track_caller]
            pub fn $name<const AXIS: isize>(self $(, $argument: f64)?) -> Var<'t, T, S::Without>
            where
                S: Axis<AXIS>,
            {
                let along = Along::new(stringify!($name), &[S::INDEX], false);
                Var::of(stringify!($name), $rule(self.into_dyn(), along $(, $argument)?))
            }

            #[doc = as_on!(TensorBase $keepdim)]
            #[track_caller]
            pub fn $keepdim<const AXIS: isize>(self $(, $argument: f64)?) -> Var<'t, T, S::Kept>
            where
                S: Axis<AXIS>,
            {
                let along = Along::new(stringify!($keepdim), &[S::INDEX], true);
                Var::of(stringify!($keepdim), $rule(self.into_dyn(), along $(, $argument)?))
            }

            #[doc = as_on!(TensorBase $all)]
            #[track_caller]
            pub fn $all(self $(, $argument: f64)?) -> Var<'t, T, ()> {
                Var::of(stringify!($all), $rule(self.into_dyn(), Along::all(stringify!($all), S::RANK) $(, $argument)?))
            }

            $(
                #[doc = as_on!(TensorBase $try)]
                pub fn $try<const AXIS: isize>(self) -> Result<Var<'t, T, S::Without>>
                where
                    S: Axis<AXIS>,
                {
                    Var::new(stringify!($name), self.into_dyn().$name(AXIS)?)
                }

                #[doc = as_on!(TensorBase $try_all)]
                pub fn $try_all(self) -> Result<Var<'t, T, ()>> {
                    Var::new(stringify!($all), self.into_dyn().$all()?)
                }
            )?

            $(
                #[doc = as_on!(TensorBase $axes)]
                #[track_caller]
                pub fn $axes<List>(self) -> Var<'t, T, <S as Axes<List>>::Without>
                where
                    S: Axes<List>,
                {
                    Var::of(stringify!($axes), $rule(self.into_dyn(), Along::new(stringify!($axes), S::INDICES, false)))
                }

                #[doc = as_on!(TensorBase $axes_keepdim)]
                #[track_caller]
                pub fn $axes_keepdim<List>(self) -> Var<'t, T, <S as Axes<List>>::Kept>
                where
                    S: Axes<List>,
                {
                    let along = Along::new(stringify!($axes_keepdim), S::INDICES, true);
                    Var::of(stringify!($axes_keepdim), $rule(self.into_dyn(), along))
                }
            )?
        )+}

        /// # Reductions
        impl<T: Float> DynVar<'_, T> {$(
            #[doc = as_on!(DynBase $name)]
            pub fn $name(self, axis: isize $(, $argument: f64)?) -> Result<Self> {
                $rule(self, Along::named(stringify!($name), self.dims(), &[axis], false)? $(, $argument)?)
            }

            #[doc = as_on!(DynBase $keepdim)]
            pub fn $keepdim(self, axis: isize $(, $argument: f64)?) -> Result<Self> {
                $rule(self, Along::named(stringify!($keepdim), self.dims(), &[axis], true)? $(, $argument)?)
            }

            whole_dynamic!($all ($($argument)?) $rule $(, $try)?);

            $(
                #[doc = as_on!(DynBase $axes)]
                pub fn $axes(self, axes: &[isize]) -> Result<Self> {
                    $rule(self, Along::named(stringify!($axes), self.dims(), axes, false)?)
                }

                #[doc = as_on!(DynBase $axes_keepdim)]
                pub fn $axes_keepdim(self, axes: &[isize]) -> Result<Self> {
                    $rule(self, Along::named(stringify!($axes_keepdim), self.dims(), axes, true)?)
                }
            )?
        )+}
    };
}

reductions! {
    sum sum_keepdim sum_all() = sum, several sum_axes sum_axes_keepdim;
    prod prod_keepdim prod_all() = prod;
    mean mean_keepdim mean_all() = mean, several mean_axes mean_axes_keepdim;
    var var_keepdim var_all() = var;
    std std_keepdim std_all() = std;
    var_corrected var_corrected_keepdim var_corrected_all(correction) = spread::<T, false>;
    std_corrected std_corrected_keepdim std_corrected_all(correction) = spread::<T, true>;
    logsumexp logsumexp_keepdim logsumexp_all() = logsumexp;
    norm norm_keepdim norm_all() = norm;
    max max_keepdim max_all() = max, fallible try_max try_max_all, several max_axes max_axes_keepdim;
    min min_keepdim min_all() = min, fallible try_min try_min_all, several min_axes min_axes_keepdim;
    nansum nansum_keepdim nansum_all() = nansum;
    nanmean nanmean_keepdim nanmean_all() = nanmean, several nanmean_axes nanmean_axes_keepdim;
    nanmax nanmax_keepdim nanmax_all() = nanmax, fallible try_nanmax try_nanmax_all;
    nanmin nanmin_keepdim nanmin_all() = nanmin, fallible try_nanmin try_nanmin_all;
}
