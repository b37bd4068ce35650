//! The ten transforms. Each has a `_scaled` twin that takes the norm.

use num_complex::Complex;

use super::{FftElement, FftFloat};
use crate::error::{OrPanic, Result};
use crate::exec::fourier::{self as exec, FftNorm, Transform};
use crate::kinds::{DynStorage, Storage};
use crate::layout::rules;
use crate::shape::fourier::{check_bins, check_points};
use crate::shape::{Axis, Dim, Fftn, Irfft, Irfftn, Resize, Rfft, Rfftn, RfftnAs, Shape, at_build};
use crate::tensor::{Source, Target};
use crate::{DynBase, DynTensor, Tensor, TensorBase};

const FORWARD: bool = false;
const INVERSE: bool = true;

#[inline]
fn full<T: FftElement, Out: Target<Complex<T::Real>>>(src: &impl Source<T>, how: Transform<'_>) -> Result<Out> {
    Out::build(exec::to_complex(how, T::signal(src.strided()), false)?)
}

#[inline]
fn half<T: FftFloat, Out: Target<Complex<T>>>(src: &impl Source<T>, how: Transform<'_>) -> Result<Out> {
    Out::build(exec::to_complex(how, T::signal(src.strided()), true)?)
}

#[inline]
fn real<T: FftElement, Out: Target<T::Real>>(src: &impl Source<T>, how: Transform<'_>, points: usize) -> Result<Out> {
    Out::build(exec::to_real(how, T::signal(src.strided()), points)?)
}

/// A doc example. `$call` is what follows the method's name, up to the norm, and `$rest` takes the result to a `Vec`.
macro_rules! example {
    ($input:literal $kind:literal, $name:ident $call:literal $norm:expr, $try:literal $rest:literal $output:literal) => {
        concat!(
            "\n\n```\n# use shapebound::{FftNorm, prelude::*};\nlet x = tensor!",
            $input,
            ".cast::<f64>()",
            $kind,
            ";\n",
            "assert_eq!(x.",
            stringify!($name),
            $call,
            $norm,
            ")",
            $try,
            $rest,
            ".to_vec(), ",
            $output,
            ");\n",
            "# Ok::<(), shapebound::Error>(())\n```"
        )
    };
}

/// A method and its twin. The bounds and checks stand in the rows, which keeps errors short: see `table/README.md`.
macro_rules! fixed {
    (
        $(#[$doc:meta])+
        fn $name:ident $scaled:ident [$($generics:tt)+] ($($argument:ident: $type:ty)?) -> $out:ty where [$($bounds:tt)+]
        = $form:ident($direction:ident, $axes:expr $(, $points:expr)?) $(, $check:expr)?;
        $input:literal $call:literal $rest:literal => $output:literal
    ) => {
        $(#[$doc])+
        #[doc = example!($input "", $name $call "", "" $rest $output)]
        #[inline]
        #[track_caller]
        pub fn $name<$($generics)+>(&self $(, $argument: $type)?) -> $out
        where
            $($bounds)+
        {
            $($check; at_build::keep_the_call!(S);)?
            let how = Transform { op: stringify!($name), axes: $axes, is_inverse: $direction, norm: FftNorm::Backward };
            $form(self, how $(, $points)?).or_panic()
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), "), with a choice of norm.")]
        #[doc = example!($input "", $scaled $call concat!($(first!(", " $argument),)? "FftNorm::Backward"), "" $rest $output)]
        #[inline]
        #[track_caller]
        pub fn $scaled<$($generics)+>(&self, $($argument: $type,)? norm: FftNorm) -> $out
        where
            $($bounds)+
        {
            $($check; at_build::keep_the_call!(S);)?
            let how = Transform { op: stringify!($name), axes: $axes, is_inverse: $direction, norm };
            $form(self, how $(, $points)?).or_panic()
        }
    };
}

macro_rules! first {
    ($text:literal $ignored:tt) => {
        $text
    };
}

/// # Fourier transforms
///
/// These give NumPy's results, always in a `Tensor`. They panic if an axis that they transform is empty, if a `Dyn`
/// number of bins does not fit the points that are asked for, or if there is no memory.
impl<T, S: Shape, K: Storage<T, S>> TensorBase<T, S, K> {
    fixed! {
        /// The discrete Fourier transform along an axis, of complex or real numbers.
        fn fft fft_scaled [const AXIS: isize] () -> Tensor<Complex<T::Real>, S> where [T: FftElement, S: Axis<AXIS>]
        = full(FORWARD, &[S::INDEX]);
        "[0, 1, 0, 0]" "::<0>(" ".im()" => "[0.0, -1.0, 0.0, 1.0]"
    }
    fixed! {
        /// The inverse of [`fft`](Self::fft).
        fn ifft ifft_scaled [const AXIS: isize] () -> Tensor<Complex<T::Real>, S> where [T: FftElement, S: Axis<AXIS>]
        = full(INVERSE, &[S::INDEX]);
        "[0, 4, 0, 0]" "::<0>(" ".im()" => "[0.0, 1.0, 0.0, -1.0]"
    }
    fixed! {
        /// [`fft`](Self::fft) along each of several axes.
        #[doc(alias = "fft2")]
        fn fftn fftn_scaled [List] () -> Tensor<Complex<T::Real>, S> where [T: FftElement, S: Fftn<List>]
        = full(FORWARD, S::AXES);
        "[[1, 2], [3, 4]]" "::<axes![0, 1]>(" ".re()" => "[10.0, -2.0, -4.0, 0.0]"
    }
    fixed! {
        /// The inverse of [`fftn`](Self::fftn).
        #[doc(alias = "ifft2")]
        fn ifftn ifftn_scaled [List] () -> Tensor<Complex<T::Real>, S> where [T: FftElement, S: Fftn<List>]
        = full(INVERSE, S::AXES);
        "[[10, -2], [-4, 0]]" "::<axes![0, 1]>(" ".re()" => "[1.0, 2.0, 3.0, 4.0]"
    }
    fixed! {
        /// The first `n / 2 + 1` bins of the [`fft`](Self::fft) of `n` real points. The others are their conjugates.
        /// `Fixed<400>` gives `Fixed<201>`, and `Dyn<Time>` gives `Dyn<Bins<Time>>`.
        fn rfft rfft_scaled [const AXIS: isize] () -> Tensor<Complex<T>, <S as Rfft<AXIS>>::Out>
        where [T: FftFloat, S: Rfft<AXIS>]
        = half(FORWARD, S::AXES);
        "[1, 2, 3, 4]" "::<0>(" ".re()" => "[10.0, -2.0, -2.0]"
    }
    fixed! {
        /// [`rfft`](Self::rfft) for any length, generic ones too. A `Dyn` axis of the result holds any number of bins.
        fn rfft_as rfft_scaled_as [const AXIS: isize, Out: Shape] () -> Tensor<Complex<T>, Out>
        where [T: FftFloat, S: Resize<AXIS, Out>]
        = half(FORWARD, &[S::AXIS_INDEX]), const { check_bins(S::LENS, &[S::AXIS_INDEX], Out::LENS) };
        "[1, 2, 3, 4]" "::<0, shape![3]>(" ".re()" => "[10.0, -2.0, -2.0]"
    }
    fixed! {
        /// The `N` real points whose [`rfft`](Self::rfft) this is. The axis must have `N / 2 + 1` bins. The imaginary
        /// part of the first is ignored, and for an even `N` that of the last.
        fn irfft irfft_scaled [const AXIS: isize, const N: usize] () -> Tensor<T::Real, <S as Irfft<AXIS, N>>::Out>
        where [T: FftElement, S: Irfft<AXIS, N>]
        = real(INVERSE, S::AXES, N);
        "[4, 0, 4]" "::<0, 4>(" "" => "[2.0, 0.0, 2.0, 0.0]"
    }
    fixed! {
        /// [`irfft`](Self::irfft), given the points as a dimension of any kind, such as `x.shape().1`.
        fn irfft_in irfft_scaled_in [const AXIS: isize, D: Dim] (points: D) -> Tensor<T::Real, S::With<D>>
        where [T: FftElement, S: Axis<AXIS>]
        = real(INVERSE, &[S::INDEX], points.len()), const { check_points(S::LENS, &[S::INDEX], D::LEN) };
        "[4, 0, 4]" "::<0, Dyn<()>>(Dyn::new(4)" "" => "[2.0, 0.0, 2.0, 0.0]"
    }
    fixed! {
        /// [`rfft`](Self::rfft) along the last listed axis, and [`fft`](Self::fft) along the others.
        #[doc(alias = "rfft2")]
        fn rfftn rfftn_scaled [List] () -> Tensor<Complex<T>, <S as Rfftn<List>>::Out>
        where [T: FftFloat, S: Rfftn<List>]
        = half(FORWARD, S::AXES);
        "[[1, 2], [3, 4]]" "::<axes![0, 1]>(" ".re()" => "[10.0, -2.0, -4.0, 0.0]"
    }
    fixed! {
        /// [`rfftn`](Self::rfftn) for any length, generic ones too.
        fn rfftn_as rfftn_scaled_as [List, Out: Shape] () -> Tensor<Complex<T>, Out> where [T: FftFloat, S: RfftnAs<List, Out>]
        = half(FORWARD, S::AXES), const { check_bins(S::LENS, S::AXES, Out::LENS) };
        "[[1, 2], [3, 4]]" "::<axes![0, 1], shape![2, 2]>(" ".re()" => "[10.0, -2.0, -4.0, 0.0]"
    }
    fixed! {
        /// The inverse of [`rfftn`](Self::rfftn), with `N` points on the last listed axis.
        #[doc(alias = "irfft2")]
        fn irfftn irfftn_scaled [List, const N: usize] () -> Tensor<T::Real, <S as Irfftn<List, N>>::Out>
        where [T: FftElement, S: Irfftn<List, N>]
        = real(INVERSE, S::AXES, N);
        "[[10, -2], [-4, 0]]" "::<axes![0, 1], 2>(" "" => "[1.0, 2.0, 3.0, 4.0]"
    }
    fixed! {
        /// [`irfftn`](Self::irfftn), given the points as a dimension of any kind.
        fn irfftn_in irfftn_scaled_in [List, D: Dim] (points: D) -> Tensor<T::Real, S::WithLast<D>>
        where [T: FftElement, S: Fftn<List>]
        = real(INVERSE, S::AXES, points.len()), const { check_points(S::LENS, S::AXES, D::LEN) };
        "[[10, -2], [-4, 0]]" "::<axes![0, 1], _>(Fixed::<2>" "" => "[1.0, 2.0, 3.0, 4.0]"
    }
    fixed! {
        /// The real [`fft`](Self::fft) of a signal of `N` points with Hermitian symmetry, given its first `N / 2 + 1`.
        fn hfft hfft_scaled [const AXIS: isize, const N: usize] () -> Tensor<T::Real, <S as Irfft<AXIS, N>>::Out>
        where [T: FftElement, S: Irfft<AXIS, N>]
        = real(FORWARD, S::AXES, N);
        "[1, 2, 3]" "::<0, 4>(" "" => "[8.0, -2.0, 0.0, -2.0]"
    }
    fixed! {
        /// [`hfft`](Self::hfft), given the points as a dimension of any kind.
        fn hfft_in hfft_scaled_in [const AXIS: isize, D: Dim] (points: D) -> Tensor<T::Real, S::With<D>>
        where [T: FftElement, S: Axis<AXIS>]
        = real(FORWARD, &[S::INDEX], points.len()), const { check_points(S::LENS, &[S::INDEX], D::LEN) };
        "[1, 2, 3]" "::<0, _>(Fixed::<4>" "" => "[8.0, -2.0, 0.0, -2.0]"
    }
    fixed! {
        /// The inverse of [`hfft`](Self::hfft): the first `n / 2 + 1` points of the [`ifft`](Self::ifft) of `n` reals.
        fn ihfft ihfft_scaled [const AXIS: isize] () -> Tensor<Complex<T>, <S as Rfft<AXIS>>::Out>
        where [T: FftFloat, S: Rfft<AXIS>]
        = half(INVERSE, S::AXES);
        "[8, -2, 0, -2]" "::<0>(" ".re()" => "[1.0, 2.0, 3.0]"
    }
    fixed! {
        /// [`ihfft`](Self::ihfft) for any length, generic ones too.
        fn ihfft_as ihfft_scaled_as [const AXIS: isize, Out: Shape] () -> Tensor<Complex<T>, Out>
        where [T: FftFloat, S: Resize<AXIS, Out>]
        = half(INVERSE, &[S::AXIS_INDEX]), const { check_bins(S::LENS, &[S::AXIS_INDEX], Out::LENS) };
        "[8, -2, 0, -2]" "::<0, shape![3]>(" ".re()" => "[1.0, 2.0, 3.0]"
    }
}

macro_rules! dynamic {
    (
        fn $name:ident $scaled:ident ($along:ident: $type:ty $(, $points:ident)?) -> $out:ty where [$($bounds:tt)+]
        = $form:ident($direction:ident, $axes:expr);
        $input:literal $call:literal $rest:literal => $output:literal
    ) => {
        #[doc = concat!("As [`TensorBase::", stringify!($name), "`].")]
        #[doc = concat!("\n\n# Errors\nIf an axis is missing, named twice or empty", $(first!(", or the bins are not `points / 2 + 1`" $points),)? ".")]
        #[doc = example!($input ".into_dyn()", $name $call "", "?" $rest $output)]
        #[inline]
        pub fn $name(&self, $along: $type $(, $points: usize)?) -> Result<DynTensor<$out>>
        where
            $($bounds)+
        {
            self.$scaled($along, $($points,)? FftNorm::Backward)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), "), with a choice of norm.")]
        #[doc = concat!("\n\n# Errors\nAs `", stringify!($name), "`.")]
        #[doc = example!($input ".into_dyn()", $scaled $call ", FftNorm::Backward", "?" $rest $output)]
        #[inline]
        pub fn $scaled(&self, $along: $type, $($points: usize,)? norm: FftNorm) -> Result<DynTensor<$out>>
        where
            $($bounds)+
        {
            let op = stringify!($name);
            let axes = rules::distinct_axes(op, self.dims(), $axes)?;
            $form(self, Transform { op, axes: &axes, is_inverse: $direction, norm } $(, $points)?)
        }
    };
}

/// # Fourier transforms
impl<T, K: DynStorage<T>> DynBase<T, K> {
    dynamic! {
        fn fft fft_scaled (axis: isize) -> Complex<T::Real> where [T: FftElement] = full(FORWARD, &[axis]);
        "[0, 1, 0, 0]" "(0" ".im()" => "[0.0, -1.0, 0.0, 1.0]"
    }
    dynamic! {
        fn ifft ifft_scaled (axis: isize) -> Complex<T::Real> where [T: FftElement] = full(INVERSE, &[axis]);
        "[0, 4, 0, 0]" "(0" ".im()" => "[0.0, 1.0, 0.0, -1.0]"
    }
    dynamic! {
        fn fftn fftn_scaled (axes: &[isize]) -> Complex<T::Real> where [T: FftElement] = full(FORWARD, axes);
        "[[1, 2], [3, 4]]" "(&[0, 1]" ".re()" => "[10.0, -2.0, -4.0, 0.0]"
    }
    dynamic! {
        fn ifftn ifftn_scaled (axes: &[isize]) -> Complex<T::Real> where [T: FftElement] = full(INVERSE, axes);
        "[[10, -2], [-4, 0]]" "(&[0, 1]" ".re()" => "[1.0, 2.0, 3.0, 4.0]"
    }
    dynamic! {
        fn rfft rfft_scaled (axis: isize) -> Complex<T> where [T: FftFloat] = half(FORWARD, &[axis]);
        "[1, 2, 3, 4]" "(0" ".re()" => "[10.0, -2.0, -2.0]"
    }
    dynamic! {
        fn irfft irfft_scaled (axis: isize, points) -> T::Real where [T: FftElement] = real(INVERSE, &[axis]);
        "[4, 0, 4]" "(0, 4" "" => "[2.0, 0.0, 2.0, 0.0]"
    }
    dynamic! {
        fn rfftn rfftn_scaled (axes: &[isize]) -> Complex<T> where [T: FftFloat] = half(FORWARD, axes);
        "[[1, 2], [3, 4]]" "(&[0, 1]" ".re()" => "[10.0, -2.0, -4.0, 0.0]"
    }
    dynamic! {
        fn irfftn irfftn_scaled (axes: &[isize], points) -> T::Real where [T: FftElement] = real(INVERSE, axes);
        "[[10, -2], [-4, 0]]" "(&[0, 1], 2" "" => "[1.0, 2.0, 3.0, 4.0]"
    }
    dynamic! {
        fn hfft hfft_scaled (axis: isize, points) -> T::Real where [T: FftElement] = real(FORWARD, &[axis]);
        "[1, 2, 3]" "(0, 4" "" => "[8.0, -2.0, 0.0, -2.0]"
    }
    dynamic! {
        fn ihfft ihfft_scaled (axis: isize) -> Complex<T> where [T: FftFloat] = half(INVERSE, &[axis]);
        "[8, -2, 0, -2]" "(0" ".re()" => "[1.0, 2.0, 3.0]"
    }
}
