//! Holds each function to the bound that it states. `SHAPEBOUND_SWEEP=N` takes `N` arguments a function.

#[cfg(feature = "complex")]
mod complex;
mod exact;
mod pairs;

use core::f64::consts::{FRAC_PI_2, LN_2};
use std::vec::Vec;

use self::exact::{ONE, Wide, wide};
use super::Math;
use super::format::Format;
use super::turns::window;

trait Tested: Math + Format + core::fmt::Debug {}
impl Tested for f32 {}
impl Tested for f64 {}

/// A function without and with fused multiplication.
macro_rules! both {
    ($name:ident) => {
        (stringify!($name), [T::$name::<false> as fn(T) -> T, T::$name::<true>])
    };
}
type Both<T> = (&'static str, [fn(T) -> T; 2]);

/// The ends, and a mix of arguments spread evenly over the range, over -4 to 4, and over all bit patterns.
fn arguments<T: Tested>(low: f64, high: f64) -> Vec<T> {
    let count = std::env::var("SHAPEBOUND_SWEEP").map_or(3000, |count| count.parse().unwrap());
    let spread = (1..count).map(|index: u64| {
        let bits = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let share = bits as f64 / u64::MAX as f64;
        match index % 3 {
            0 => low + share * (high - low),
            1 => share * 8.0 - 4.0,
            _ if T::WIDTH == 32 => f32::from_bits((bits >> 32) as u32).into(),
            _ => f64::from_bits(bits),
        }
    });
    spread.chain([low, high]).filter(|x| (low..=high).contains(x)).map(T::of).collect()
}

/// The distance in units in the last place of `want`.
fn ulps<T: Tested>(got: T, want: Wide) -> f64 {
    let binade = libm::ilogb(want.0.abs().max(T::min_positive_value().into()));
    (wide(got.into()) - want).0.abs() / libm::scalbn(1.0, binade - T::FRACTION as i32)
}

fn hold<T: Tested>((name, forms): Both<T>, arguments: &[T], exact: fn(Wide) -> Wide, bound: impl Fn(f64) -> f64) {
    let mut worst = (0.0, 0.0, 0.0);
    for &argument in arguments {
        let x: f64 = argument.into();
        let want = exact(wide(x));
        for form in forms {
            let error = ulps(form(argument), want);
            assert!(error.is_finite(), "{name}({argument:?}) is {:?}, not {want:?}", form(argument));
            if error / bound(x) > worst.0 {
                worst = (error / bound(x), error, x);
            }
        }
    }
    let (share, error, x) = worst;
    std::println!("f{} {name}: {error:.2} ULP at {x:e}, {share:.2} of the bound", T::WIDTH);
    assert!(share <= 1.0, "{name}({x:e}) is {error} ULP off");
}

/// In every binade, the floats that come nearest to a multiple of pi / 2, and their doubles. Their digits are the
/// denominators of the continued fraction of the quarter turns in a unit, which Euclid's algorithm finds.
fn nearest_to_quarter_turns<T: Tested>() -> Vec<T> {
    let mut angles = Vec::new();
    for exponent in 0..=T::BIAS as i32 - T::FRACTION as i32 {
        let unit = u128::from(window(exponent)) << 64 | u128::from(window(exponent + 64));
        let (mut rests, mut digits) = ((u128::MAX, unit), (0, 1));
        while digits.1 < 2 << T::FRACTION {
            (rests, digits) = ((rests.1, rests.0 % rests.1), (digits.1, rests.0 / rests.1 * digits.1 + digits.0));
        }
        angles.extend([0, 1].map(|double| T::of(libm::scalbn(digits.0 as f64, exponent + double))));
    }
    angles.retain(|x| x.is_finite());
    let (digits, exponent) = if T::WIDTH == 32 { (16367173.0, 72) } else { (6381956970095103.0, 797) };
    assert!(angles.contains(&T::of(libm::scalbn(digits, exponent))), "the hardest of all is missing");
    angles
}

fn bounds_hold<T: Tested>() {
    let (largest, smallest): (f64, f64) = (T::max_value().into(), T::min_positive_value().into());
    let (overflow, underflow) = (largest.ln() - 1e-5, smallest.ln());
    let (gelu_end, gelu_tanh_end) = if T::WIDTH == 32 { (-13.2, -10.0) } else { (-37.6, -21.1) };
    let spanning = arguments::<T>;

    hold(both!(exp_of), &spanning(3.0 * underflow, overflow), exact::exp, |_| 1.5);
    hold(both!(exp_nonpositive_of), &spanning(underflow, 0.0), exact::exp, |_| 3.0);
    hold(both!(ln_of), &spanning(smallest * T::epsilon().into(), largest), exact::ln, |_| 1.5);
    hold(both!(exp_m1_of), &spanning(underflow, overflow), exact::exp_minus_one, |_| 2.5);
    let (positive, below_one) = (spanning(smallest * T::epsilon().into(), largest), 1.0 - T::epsilon().into() / 2.0);
    // A search of every `f32` found these hardest for the plainer formulas.
    let hard = [1.3296655, 1.3660661, 7.98829].map(T::of).to_vec();
    let positive = [positive, hard.clone()].concat();
    hold(both!(log2_of), &positive, |x| exact::ln(x) / exact::LN_2, |_| 2.0);
    hold(both!(log10_of), &positive, |x| exact::ln(x) / exact::ln(wide(10.0)), |_| 2.0);
    hold(both!(ln_1p_of), &spanning(-below_one, largest), exact::ln_1p, |_| 2.0);
    hold(both!(sinh_of), &spanning(-overflow - LN_2, overflow + LN_2), exact::sinh, |_| 2.5);
    hold(both!(cosh_of), &[spanning(-overflow - LN_2, overflow + LN_2), hard].concat(), exact::cosh, |_| 2.0);
    hold(both!(asinh_of), &spanning(-1e9, largest), exact::asinh, |_| 2.5);
    hold(both!(acosh_of), &[spanning(1.0, 1.2), spanning(1.0, largest)].concat(), exact::acosh, |_| 3.0);
    hold(both!(atanh_of), &spanning(-below_one, below_one), exact::atanh, |_| 3.0);
    hold(both!(asin_of), &spanning(-1.0, 1.0), |x| exact::atan2(x, exact::sqrt(ONE - x * x)), |_| 2.5);
    hold(both!(acos_of), &spanning(-1.0, 1.0), |x| exact::atan2(exact::sqrt(ONE - x * x), x), |_| 2.0);
    hold(both!(atan_of), &spanning(-20.0, largest), |x| exact::atan2(x, ONE), |_| 2.0);
    hold(both!(tanh_of), &spanning(-25.0, 25.0), exact::tanh, |_| 3.0);
    hold(both!(erf_of), &spanning(-7.0, 7.0), exact::erf, |_| 2.5);
    hold(both!(sigmoid_of), &spanning(underflow, 100.0), exact::sigmoid, |_| 4.0);
    hold(both!(silu_of), &spanning(underflow, 100.0), |x| x * exact::sigmoid(x), |_| 4.5);
    hold(both!(gelu_of), &spanning(0.0, 50.0), exact::gelu, |_| 5.0);
    hold(both!(gelu_of), &spanning(gelu_end, 0.0), exact::gelu, |x| 10.0 + x * x);
    hold(both!(gelu_tanh_of), &spanning(0.0, 50.0), exact::gelu_tanh, |_| 3.0);
    hold(both!(gelu_tanh_of), &spanning(gelu_tanh_end, 0.0), exact::gelu_tanh, |x| 5.0 - 5.0 * x - x * x * x / 4.0);

    // The floats nearest to multiples of pi / 2 are the hardest to reduce.
    let limit: f64 = T::TRIG_LIMIT.into();
    let mut angles = spanning(-limit, limit);
    let hardest = angles.iter().map(|&x| T::of((x.into() / FRAC_PI_2).trunc() * FRAC_PI_2)).collect::<Vec<_>>();
    angles.extend(hardest);
    hold(both!(sin_of), &angles, |x| exact::turned_sine(x, 0), |_| 3.0);
    hold(both!(cos_of), &angles, |x| exact::turned_sine(x, 1), |_| 3.0);
    let tangent = |x: Wide| {
        if x.0.abs() > 1e11 { wide(libm::tan(x.0)) } else { exact::turned_sine(x, 0) / exact::turned_sine(x, 1) }
    };
    hold(both!(tan_of), &angles, tangent, |_| 4.5);

    angles.extend(spanning(-4.0 * limit, 4.0 * limit).into_iter().chain(spanning(-largest, largest)));
    angles.extend(nearest_to_quarter_turns::<T>());
    hold(both!(sin_anywhere_of), &angles, |x| exact::turned_sine(x, 0), |_| 3.0);
    hold(both!(cos_anywhere_of), &angles, |x| exact::turned_sine(x, 1), |_| 3.0);
    hold(both!(tan_anywhere_of), &angles, tangent, |_| 4.5);
}

#[test]
fn f32_bounds_hold() {
    bounds_hold::<f32>();
}

#[test]
fn f64_bounds_hold() {
    bounds_hold::<f64>();
}

/// Compares bits, so that the sign of a zero counts.
fn gives<T: Tested>((name, forms): Both<T>, cases: &[(f64, f64)]) {
    for (form, &(x, want)) in forms.iter().flat_map(|form| cases.iter().map(move |case| (form, case))) {
        let got = form(T::of(x));
        assert!(got.bits() == T::of(want).bits() || got.is_nan() && want.is_nan(), "{name}({x:e}) is {got:?}");
    }
    // Payload bits pass through the integer steps, and must not turn a NaN into a number.
    for nan in [T::nan(), -T::nan(), T::with_bits(!T::zero().bits()), T::with_bits(!T::neg_zero().bits())] {
        assert!(forms.iter().all(|form| form(nan).is_nan()), "{name} loses NaN");
    }
}

fn special_values<T: Tested>() {
    let (inf, nan, max) = (f64::INFINITY, f64::NAN, T::max_value().into());
    let tiny: f64 = (T::min_positive_value() * T::epsilon()).into();
    let (overflow, flushed) = (max.ln() + 1e-5, -(T::BIAS + 1.0) * LN_2);

    gives(both!(exp_of), &[(0.0, 1.0), (-0.0, 1.0), (tiny, 1.0), (tiny.ln(), tiny), (overflow, inf), (inf, inf)]);
    gives(both!(exp_of), &[(max, inf), (-1e4, 0.0), (-1e30, 0.0), (-inf, 0.0)]);
    gives(both!(exp_nonpositive_of), &[(0.0, 1.0), (-0.0, 1.0), (flushed, 0.0), (-1e30, 0.0), (-inf, 0.0)]);
    gives(both!(ln_of), &[(1.0, 0.0), (0.0, -inf), (-0.0, -inf), (-tiny, nan), (-1.0, nan), (-inf, nan), (inf, inf)]);
    gives(both!(sigmoid_of), &[(0.0, 0.5), (40.0, 1.0), (inf, 1.0), (flushed, 0.0), (-max, 0.0), (-inf, 0.0)]);
    for odd in [both!(tanh_of), both!(erf_of)] {
        gives(odd, &[(0.0, 0.0), (-0.0, -0.0), (tiny, tiny), (20.0, 1.0), (max, 1.0), (inf, 1.0), (-inf, -1.0)]);
    }
    for gate in [both!(silu_of), both!(gelu_of), both!(gelu_tanh_of)] {
        gives(gate, &[(0.0, 0.0), (-0.0, -0.0), (max, max), (inf, inf), (-1e4, -0.0), (-max, -0.0)]);
    }
    gives(both!(silu_of), &[(-inf, nan)]);
    gives(both!(gelu_tanh_of), &[(-inf, nan)]);
    gives(both!(gelu_of), &[(-inf, -0.0)]);
    gives(both!(sin_of), &[(0.0, 0.0), (-0.0, -0.0), (-tiny, -tiny), (FRAC_PI_2, 1.0)]);
    gives(both!(cos_of), &[(0.0, 1.0), (-0.0, 1.0), (2.0 * FRAC_PI_2, -1.0)]);
    gives(both!(sin_anywhere_of), &[(0.0, 0.0), (-0.0, -0.0), (-tiny, -tiny), (inf, nan), (-inf, nan)]);
    gives(both!(cos_anywhere_of), &[(0.0, 1.0), (-0.0, 1.0), (inf, nan), (-inf, nan)]);
    for through_zero in [
        both!(exp_m1_of),
        both!(ln_1p_of),
        both!(sinh_of),
        both!(asinh_of),
        both!(atanh_of),
        both!(tan_of),
        both!(tan_anywhere_of),
        both!(asin_of),
        both!(atan_of),
    ] {
        gives(through_zero, &[(0.0, 0.0), (-0.0, -0.0), (tiny, tiny), (-3.0 * tiny, -3.0 * tiny)]);
    }
    let above_one = 1.0 + T::epsilon().into();
    gives(both!(exp_m1_of), &[(overflow, inf), (max, inf), (inf, inf), (-40.0, -1.0), (-max, -1.0), (-inf, -1.0)]);
    gives(both!(ln_1p_of), &[(-1.0, -inf), (-above_one, nan), (-max, nan), (-inf, nan), (inf, inf)]);
    for logarithm in [both!(log2_of), both!(log10_of)] {
        gives(logarithm, &[(1.0, 0.0), (0.0, -inf), (-0.0, -inf), (-tiny, nan), (-inf, nan), (inf, inf)]);
    }
    for power in libm::ilogb(tiny)..=T::BIAS as i32 {
        gives(both!(log2_of), &[(libm::scalbn(1.0, power), power.into())]);
    }
    for power in 0..=max.log10() as i32 {
        gives(both!(log10_of), &[(std::format!("1e{power}").parse().unwrap(), power.into())]);
    }
    gives(both!(sinh_of), &[(overflow + LN_2, inf), (max, inf), (inf, inf), (-inf, -inf)]);
    gives(both!(cosh_of), &[(0.0, 1.0), (-tiny, 1.0), (overflow + LN_2, inf), (-max, inf), (-inf, inf)]);
    gives(both!(asinh_of), &[(inf, inf), (-inf, -inf)]);
    gives(both!(acosh_of), &[(1.0, 0.0), (inf, inf), (0.5, nan), (-1.0, nan), (-max, nan), (-inf, nan)]);
    gives(both!(atanh_of), &[(1.0, inf), (-1.0, -inf), (above_one, nan), (max, nan), (-inf, nan)]);
    gives(both!(asin_of), &[(1.0, FRAC_PI_2), (-1.0, -FRAC_PI_2), (above_one, nan), (-inf, nan)]);
    gives(both!(acos_of), &[(1.0, 0.0), (0.0, FRAC_PI_2), (-1.0, 2.0 * FRAC_PI_2), (-above_one, nan), (inf, nan)]);
    gives(both!(atan_of), &[(1.0, FRAC_PI_2 / 2.0), (max, FRAC_PI_2), (-inf, -FRAC_PI_2)]);
    gives(both!(tan_anywhere_of), &[(inf, nan), (-inf, nan)]);
    gives(both!(sqrt_of), &[(9.0, 3.0), (-0.0, -0.0), (-1.0, nan), (inf, inf)]);
    assert!(T::sin_far_of(T::infinity()).is_nan() && T::cos_far_of(T::neg_infinity()).is_nan());
    let far = T::TRIG_LIMIT * T::of(1000.0);
    hold(("sin_far_of", [T::sin_far_of; 2]), &[far], |x| exact::turned_sine(x, 0), |_| 1.0);
    hold(("cos_far_of", [T::cos_far_of; 2]), &[far], |x| exact::turned_sine(x, 1), |_| 1.0);
}

#[test]
fn special_values_are_exact() {
    special_values::<f32>();
    special_values::<f64>();
}

fn shortcuts<T: Tested>() {
    let mut values = arguments::<T>(-1.5 * T::BIAS, 1.5 * T::BIAS);
    let edge = T::of((T::BIAS - 2.0) * LN_2 - 1e-4);
    values.extend([edge, -edge, T::min_positive_value(), T::max_value(), T::zero(), T::infinity(), T::nan()]);
    values.push(T::min_positive_value() / T::of(2.0));
    // Halfway between two exponents, where both forms must round the same way.
    values.extend((-99..99).map(|n| T::of((f64::from(n) + 0.5) * LN_2)));
    let pairs: [(_, _, fn(T) -> bool); 4] = [
        (both!(exp_of), both!(exp_usual_of), T::exp_is_usual),
        (both!(ln_of), both!(ln_usual_of), T::ln_is_usual),
        (both!(log2_of), both!(log2_usual_of), T::ln_is_usual),
        (both!(log10_of), both!(log10_usual_of), T::ln_is_usual),
    ];
    for ((name, full), (_, short), is_usual) in pairs {
        assert!(is_usual(edge));
        for &x in values.iter().filter(|&&x| is_usual(x)) {
            assert!((0..2).all(|form| full[form](x).bits() == short[form](x).bits()), "{name}({x:?})");
        }
    }
}

#[test]
fn shortcuts_give_the_same_bits() {
    shortcuts::<f32>();
    shortcuts::<f64>();
}

fn rounding<T: Tested>() {
    let edges = [0.0, 0.3, 0.5, 0.7, 1.0, 1.5, 2.5, T::WHOLE - 0.5, T::WHOLE, T::WHOLE + 1.0, 1e30, f64::INFINITY];
    let values = arguments::<T>(-2.0 * T::WHOLE, 2.0 * T::WHOLE).into_iter().map(Into::into);
    for x in values.chain(edges).chain(edges.map(|x| -x)) {
        gives(both!(floor_of), &[(x, x.floor())]);
        gives(both!(ceil_of), &[(x, x.ceil())]);
        gives(both!(trunc_of), &[(x, x.trunc())]);
        gives(both!(round_of), &[(x, x.round_ties_even())]);
    }
}

#[test]
fn rounding_is_exact() {
    rounding::<f32>();
    rounding::<f64>();
}
