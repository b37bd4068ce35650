//! The derivatives of the element-wise functions. At a kink each makes PyTorch's choice.

use core::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10, SQRT_2};

use super::each::{Body, Kernel, Needs, PlaneSet, Read, Update};
use super::elementwise::{Binary, Unary};
use super::functions::*;
use super::simd::{Isa, vectorized};
use crate::element::math::{BASELINE_FMA, Math};
use crate::element::{Float, cast};
use crate::storage::{BlankPlane, Written};

/// What a slope is computed from.
pub(crate) enum Reads {
    /// The slope is zero.
    Nothing,
    Input,
    Result,
}

pub(crate) trait Slope<T: Float>: Unary<T, Out = T> + 'static {
    const READS: Reads;

    /// `dy` times the slope, given what that reads.
    fn chained<const FMA: bool>(self, dy: T, at: T) -> T;
}

#[inline(always)]
fn only_if<W: Float>(condition: bool, value: W) -> W {
    if condition { value } else { W::zero() }
}

/// Each body works in the type `W`.
macro_rules! slopes {
    ($($name:ident: $reads:ident |$dy:pat_param, $at:pat_param| $body:expr;)+) => {$(
        impl<T: Float> Slope<T> for $name {
            const READS: Reads = Reads::$reads;

            #[inline(always)]
            fn chained<const FMA: bool>(self, dy: T, at: T) -> T {
                #[inline(always)]
                fn of<W: Float + Math, const FMA: bool>($dy: W, $at: W) -> W {
                    $body
                }
                cast(of::<T::Work, FMA>(cast(dy), cast(at)))
            }
        }
    )+};
}
slopes! {
    Sign: Nothing |_, _| W::zero();
    Floor: Nothing |_, _| W::zero();
    Ceil: Nothing |_, _| W::zero();
    Trunc: Nothing |_, _| W::zero();
    Round: Nothing |_, _| W::zero();
    Abs: Input |dy, x| dy * (only_if(x > W::zero(), W::one()) - only_if(x < W::zero(), W::one()));
    Relu: Result |dy, y| if y <= W::zero() { W::zero() } else { dy };
    Square: Input |dy, x| dy * (x + x);
    Recip: Result |dy, y| -dy * (y * y);
    Sqrt: Result |dy, y| dy / (y + y);
    Exp: Result |dy, y| dy * y;
    ExpM1: Input |dy, x| dy * W::exp_of::<FMA>(x);
    Ln: Input |dy, x| dy / x;
    Ln1p: Input |dy, x| dy / (x + W::one());
    Log2: Input |dy, x| dy / (x * W::lit(LN_2));
    Log10: Input |dy, x| dy / (x * W::lit(LN_10));
    Sin: Input |dy, x| dy * W::cos_anywhere_of::<FMA>(x);
    Cos: Input |dy, x| -dy * W::sin_anywhere_of::<FMA>(x);
    Tan: Result |dy, y| dy * (W::one() + y * y);
    Asin: Input |dy, x| dy / ((W::one() - x) * (W::one() + x)).sqrt();
    Acos: Input |dy, x| -dy / ((W::one() - x) * (W::one() + x)).sqrt();
    Atan: Input |dy, x| dy / (W::one() + x * x);
    Sinh: Input |dy, x| dy * W::cosh_of::<FMA>(x);
    Cosh: Input |dy, x| dy * W::sinh_of::<FMA>(x);
    Tanh: Result |dy, y| dy * ((W::one() - y) * (W::one() + y));
    Asinh: Input |dy, x| dy / W::hypot_of(x, W::one());
    Acosh: Input |dy, x| dy / ((x - W::one()) * (x + W::one())).sqrt().abs();
    Atanh: Input |dy, x| dy / ((W::one() - x) * (W::one() + x));
    Erf: Input |dy, x| dy * W::lit(FRAC_2_SQRT_PI) * W::exp_nonpositive_of::<FMA>(-x * x);
    Sigmoid: Result |dy, y| dy * (W::one() - y) * y;
    Silu: Input |dy, x| dy * gated::<W, FMA>(x, x);
    Gelu: Input |dy, x| dy * W::gelu_slope_of::<FMA>(x);
    GeluTanh: Input |dy, x| {
        // Beyond this bound the slope is 0 or 1, and the cube would overflow.
        let x = W::smaller(W::larger(x, W::lit(-40.0)), W::lit(40.0));
        let (linear, cubic) = (x * W::lit(SQRT_2 * FRAC_2_SQRT_PI), x * x * W::lit(0.044715));
        dy * gated::<W, FMA>(linear * (W::one() + cubic), linear * (W::one() + W::lit(3.0) * cubic))
    };
}

/// The slope of `x * sigmoid(u)`, where `growth` is `x` times the slope of `u`.
#[inline(always)]
fn gated<W: Float + Math, const FMA: bool>(u: W, growth: W) -> W {
    let gate = W::sigmoid_of::<FMA>(u);
    gate * (W::one() + growth * (W::one() - gate))
}

impl<T: Float> Slope<T> for Clamp<T> {
    const READS: Reads = Reads::Input;

    #[inline(always)]
    fn chained<const FMA: bool>(self, dy: T, x: T) -> T {
        only_if((self.min < x) & (x < self.max), dy)
    }
}

/// Multiplies a gradient by a function's slope, in place. Rows must be dense.
pub(crate) struct Chained<F>(pub(crate) F);

impl<T: Float, F: Slope<T>> Kernel<(Update<T>, Read<T>)> for Chained<F> {
    type Out = ();
    const NEEDS: Needs = Needs {
        repeating: [0; 3],
        takes_strides: false,
        cost: if matches!(F::READS, Reads::Input) { F::COST } else { 1 },
        is_closure: false,
    };

    #[inline(never)]
    fn run<'a>(&self, out: BlankPlane<'a, ()>, operands: &mut PlaneSet<'_, (Update<T>, Read<T>)>) -> Written<'a> {
        let (f, (gradient, at)) = (self.0, operands.split());
        let (mut gradient, at) = (gradient.into_plane(), at.plane());
        vectorized!(isa => for row in 0..at.rows() {
            chain_row(isa, f, gradient.row(row), at.row(row));
        });
        out.each(|_, _| ())
    }
}

#[inline(always)]
fn chain_row<I: Isa, T: Float, F: Slope<T>>(isa: I, f: F, gradient: &mut [T], at: &[T]) {
    isa.with_unaliased(
        gradient,
        #[inline(always)]
        |gradient| {
            for (dy, &at) in gradient.iter_mut().zip(at) {
                *dy = if const { I::FMA } { f.chained::<true>(*dy, at) } else { f.chained::<false>(*dy, at) };
            }
        },
    );
}

/// The two slopes of a function of pairs.
pub(crate) trait Partials {
    /// `dy` times the slope along `a` if `LEFT`, and else along `b`.
    fn chained<T: Float, const LEFT: bool>(dy: T, a: T, b: T) -> T;
}

macro_rules! partials {
    ($($(#[$doc:meta])* $name:ident |$dy:ident, $a:pat_param, $b:pat_param| $left:expr, $right:expr;)+) => {$(
        $(#[$doc])*
        impl Partials for $name {
            #[inline(always)]
            fn chained<T: Float, const LEFT: bool>(dy: T, a: T, b: T) -> T {
                #[inline(always)]
                fn of<W: Float + Math, const LEFT: bool>($dy: W, $a: W, $b: W) -> W {
                    if LEFT { $left } else { $right }
                }
                cast(of::<T::Work, LEFT>(cast(dy), cast(a), cast(b)))
            }
        }
    )+};
}
partials! {
    Maximum |dy, a, b| of_larger(dy, a, b), of_larger(dy, b, a);
    Minimum |dy, a, b| of_larger(dy, b, a), of_larger(dy, a, b);
    Rem |dy, a, b| dy, -dy * W::trunc_of::<false>(a / b);
    ModFloor |dy, a, b| dy, -dy * DivFloor {}.apply(a, b);
    DivFloor |_dy, _, _| W::zero(), W::zero();
    Atan2 |dy, a, b| over_squares(dy * b, a, b), over_squares(-dy * a, a, b);
    Hypot |dy, a, b| dy * (a / W::hypot_of(a, b)), dy * (b / W::hypot_of(a, b));
    LogAddExp |dy, a, b| dy * W::sigmoid_of::<BASELINE_FMA>(a - b), dy * W::sigmoid_of::<BASELINE_FMA>(b - a);
    Copysign |dy, a, b| only_if(!a.is_zero(), if a.is_sign_negative() == b.is_sign_negative() { dy } else { -dy }), W::zero();
    NextAfter |dy, a, b| only_if(a != b, dy), W::zero();
    /// On the left, `a` is the base to the power of `b - 1`.
    Pow |dy, a, b| only_if(!b.is_zero(), dy * (b * a)), {
        let slope = W::pow_of::<BASELINE_FMA>(a, b) * W::ln_of::<BASELINE_FMA>(a);
        dy * only_if(!(a.is_zero() & (b >= W::zero())), slope)
    };
}

#[inline(always)]
fn of_larger<W: Float>(dy: W, own: W, other: W) -> W {
    let share = if own == other { dy * W::lit(0.5) } else { dy };
    if own < other { W::zero() } else { share }
}

/// `x / (a * a + b * b)`, and zero at the origin.
#[inline(always)]
fn over_squares<W: Float + Math>(x: W, a: W, b: W) -> W {
    let radius = W::hypot_of(a, b);
    only_if(!radius.is_zero(), x / radius / radius)
}

/// Applies a function of three elements. The last two may each be one element for a whole row, as a reduction's are.
pub(crate) struct Formula<F>(pub(crate) F);

impl<T: Float, F: Fn(T, T, T) -> T + Sync> Body<((Read<T>, Read<T>), Read<T>)> for Formula<F> {
    type Out = T;
    const REPEATING: [u32; 3] = [0, 0b110, 0b110];
    const COST: usize = 2;

    #[inline(always)]
    fn call(&self, ((a, b), c): ((T, T), T)) -> T {
        self.0(a, b, c)
    }
}
