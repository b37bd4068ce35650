//! The maths functions of one float or complex number, as types.

use num_traits::Float as _;

#[cfg(feature = "complex")]
use crate::element::from_parts;
use crate::element::math::Math;
#[cfg(feature = "complex")]
use crate::element::math::complex;
use crate::element::{Inexact, Work, cast, is_complex, parts};
use crate::kernel::elementwise::{Unary, UnaryRow};
use crate::kernel::halves;

/// Returns the function of `complex` with this name, if `T` is complex.
macro_rules! if_complex {
    ($z:ident) => {};
    ($z:ident, $function:ident[$($flag:tt),*]) => {
        #[cfg(feature = "complex")]
        if const { is_complex::<T>() } {
            return from_parts(complex::$function::<<Work<T> as Math>::Format, $($flag),*>(parts($z)));
        }
    };
}

/// Each row is a kernel, its cost, and its function of floats. Then come any of these: a shortcut and its test, the
/// function for large angles, and the function of complex numbers, with the part of which that takes a sine.
macro_rules! functions {
    ($(
        $name:ident $cost:literal $near:ident $(, or $usual:ident if $is_usual:ident)? $(, far $far:ident)?
        $(, complex $complex:ident)? $(, turning $turning:ident $angle:literal)?;
    )+) => {$(
        #[derive(Clone, Copy, Default)]
        pub(crate) struct $name;

        impl<T: Inexact> Unary<T> for $name {
            type Out = T;
            const ROW: Option<UnaryRow<T, T>> = halves::unary_row::<T, Self>();
            const COST: usize = if is_complex::<T>() { 4 * $cost } else { $cost };

            #[inline(always)]
            fn apply<const FMA: bool>(self, x: T) -> T {
                if_complex!(x $(, $complex[FMA])? $(, $turning[FMA, false])?);
                cast(Work::<T>::$near::<FMA>(cast(x)))
            }

            $(
                const HAS_SHORTCUT: bool = !is_complex::<T>();

                #[inline(always)]
                fn apply_usual<const FMA: bool>(self, x: T) -> T {
                    cast(Work::<T>::$usual::<FMA>(cast(x)))
                }

                #[inline(always)]
                fn is_usual(x: T) -> bool {
                    Work::<T>::$is_usual(cast(x))
                }
            )?

            functions!(@slowly [$($far)?] $($turning $angle)?);
        }
    )+};
    (@slowly []) => {};
    (@slowly [$($far:ident)?] $turning:ident $angle:literal) => {
        #[inline(always)]
        fn is_special(x: T) -> bool {
            (is_complex::<T>() || $angle == 0) && parts::<T, Work<T>>(x)[$angle].abs() > Work::<T>::TRIG_LIMIT
        }

        fn apply_slowly(self, x: T) -> T {
            if_complex!(x, $turning[false, true]);
            functions!(@far x $($far)?)
        }
    };
    (@far $x:ident $far:ident) => {
        cast(Work::<T>::$far(cast($x)))
    };
    (@far $x:ident) => {
        unreachable!("no real number is special, yet {} is", $x)
    };
}
functions! {
    Floor 1 floor_of;
    Ceil 1 ceil_of;
    Trunc 1 trunc_of;
    Round 1 round_of, complex round;
    Exp 3 exp_of, or exp_usual_of if exp_is_usual, turning exp 1;
    ExpM1 4 exp_m1_of, turning exp_m1 1;
    Ln 4 ln_of, or ln_usual_of if ln_is_usual, complex ln;
    Log2 4 log2_of, or log2_usual_of if ln_is_usual, complex log2;
    Log10 4 log10_of, or log10_usual_of if ln_is_usual, complex log10;
    Ln1p 5 ln_1p_of, complex ln_1p;
    Sin 4 sin_of, far sin_far_of, turning sin 0;
    Cos 4 cos_of, far cos_far_of, turning cos 0;
    Tan 5 tan_of, far tan_far_of, turning tan 0;
    Asin 5 asin_of, complex asin;
    Acos 5 acos_of, complex acos;
    Atan 5 atan_of, complex atan;
    Sinh 5 sinh_of, turning sinh 1;
    Cosh 5 cosh_of, turning cosh 1;
    Tanh 5 tanh_of, turning tanh 1;
    Asinh 8 asinh_of, complex asinh;
    Acosh 8 acosh_of, complex acosh;
    Atanh 7 atanh_of, complex atanh;
    Erf 6 erf_of;
    Sigmoid 4 sigmoid_of;
    Silu 4 silu_of;
    Gelu 7 gelu_of;
    GeluTanh 5 gelu_tanh_of;
}

#[derive(Clone, Copy)]
pub(crate) struct Sqrt;

impl<T: Inexact> Unary<T> for Sqrt {
    type Out = T;
    const COST: usize = if is_complex::<T>() { 8 } else { 1 };
    const SIMPLE: bool = !is_complex::<T>();

    #[inline(always)]
    fn apply<const FMA: bool>(self, x: T) -> T {
        if_complex!(x, sqrt[]);
        cast(Work::<T>::sqrt_of::<false>(cast(x)))
    }
}
