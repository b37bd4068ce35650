//! The functions of two floats.

use std::vec::Vec;

use super::exact::{self, Wide, wide};
use super::{Tested, arguments, ulps};

type Both<T> = (&'static str, [fn(T, T) -> T; 2]);

fn atan2<T: Tested>() -> Both<T> {
    ("atan2", [T::atan2_of::<false>, T::atan2_of::<true>])
}

fn hypot<T: Tested>() -> Both<T> {
    ("hypot", [T::hypot_of; 2])
}

fn pow<T: Tested>() -> Both<T> {
    ("pow", [T::pow_of::<false>, T::pow_of::<true>])
}

/// Each of `left` with one of `right`, taken in an order that has nothing to do with its own.
pub(super) fn paired<T: Tested>(left: &[T], right: &[T]) -> Vec<(T, T)> {
    let scrambled = |at: usize| (at as u64 + 1).pow(2).wrapping_mul(0x2545_f491_4f6c_dd1d) >> 33;
    left.iter().enumerate().map(|(at, &a)| (a, right[scrambled(at) as usize % right.len()])).collect()
}

fn hold<T: Tested>((name, forms): Both<T>, pairs: &[(T, T)], exact: fn(f64, f64) -> Wide, bound: f64) {
    let mut worst = (0.0, pairs[0]);
    for &(a, b) in pairs {
        let want = exact(a.into(), b.into());
        for form in forms {
            let error = ulps(form(a, b), want);
            assert!(error <= bound, "{name}({a:?}, {b:?}) is {:?}, {error} ULP from {want:?}", form(a, b));
            if error > worst.0 {
                worst = (error, (a, b));
            }
        }
    }
    std::println!("f{} {name}: {:.2} ULP at {:?}", T::WIDTH, worst.0, worst.1);
}

fn bounds_hold<T: Tested>() {
    let (largest, tiny): (f64, f64) = (T::max_value().into(), (T::min_positive_value() * T::epsilon()).into());
    let (anywhere, spanning) = (arguments::<T>(-largest, largest), arguments::<T>);

    // Unrelated coordinates are mostly of very different sizes, so points are also chosen by their slope.
    let mut points = paired(&anywhere, &anywhere);
    points.extend(paired(&anywhere, &spanning(-3.0, 3.0)).into_iter().map(|(x, slope)| (x * slope, x)));
    points.retain(|&(y, x)| y.is_finite() && !x.is_zero());
    hold(atan2(), &points, |y, x| exact::atan2(wide(y), wide(x)), 2.0);
    points.retain(|&(y, x)| y.hypot(x) < T::max_value());
    let length = |y: f64, x: f64| {
        let scale = libm::ilogb(y.abs().max(x.abs()));
        let (y, x) = (exact::scaled(wide(y), -scale), exact::scaled(wide(x), -scale));
        exact::scaled(exact::sqrt(x * x + y * y), scale)
    };
    hold(hypot(), &points, length, 1.5);

    for (a, b) in paired(&spanning(-50.0, 50.0), &spanning(-50.0, 50.0)) {
        let want = exact::ln(exact::exp(wide(a.into())) + exact::exp(wide(b.into())));
        for got in [T::logaddexp_of::<false>(a, b), T::logaddexp_of::<true>(a, b)] {
            let near_one = (wide(got.into()) - want).0.abs() / T::epsilon().into();
            assert!(ulps(got, want).min(near_one) <= 2.0, "logaddexp({a:?}, {b:?}) is {got:?}, not {want:?}");
        }
    }

    // Exponents are chosen by the result's logarithm. The worst bases are near sqrt(2) and its reciprocal.
    let logarithms = spanning(tiny.ln() - 2.0, largest.ln() - 1e-3);
    for bases in [spanning(tiny, largest), spanning(0.69, 1.43), spanning(0.9999, 1.0001)] {
        let exponent = |x: T, logarithm: T| T::of(logarithm.into() / x.into().ln());
        let pairs = paired(&bases, &logarithms).into_iter().map(|(x, logarithm)| (x, exponent(x, logarithm)));
        let pairs: Vec<_> = pairs.filter(|(_, y)| y.is_finite()).collect();
        hold(pow(), &pairs, |x, y| exact::exp(wide(y) * exact::ln(wide(x))), 1.5);
    }
}

#[test]
fn f32_bounds_hold() {
    bounds_hold::<f32>();
}

#[test]
fn f64_bounds_hold() {
    bounds_hold::<f64>();
}

/// Every pair of the values that C's rules single out, and of their neighbours.
fn special_values<T: Tested>((name, forms): Both<T>, reference: fn(f64, f64) -> f64) {
    let (least, whole) = (T::min_positive_value(), T::WHOLE);
    let usual = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, whole - 0.5, whole - 1.0, whole + 1.0, 2.0 * whole - 1.0, 2.0 * whole];
    let near_one = [T::one() + T::epsilon(), T::one() - T::epsilon() / T::of(2.0)];
    let ends = [least * T::epsilon(), least, T::of(1e30), T::max_value(), T::infinity(), T::nan()];
    let nan_with_payload = T::with_bits(!T::zero().bits());
    let values = usual.map(T::of).into_iter().chain(near_one).chain(ends).chain([nan_with_payload]);
    let values: Vec<T> = values.flat_map(|x| [x, -x]).collect();
    for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
        let want = T::of(reference(a.into(), b.into()));
        for got in forms.map(|form| form(a, b)) {
            let right = if want.is_nan() {
                got.is_nan()
            } else if want.is_normal() && [a, b].iter().all(|x| x.is_finite() && !x.is_zero()) {
                ulps(got, wide(want.into())) <= 1.0
            } else {
                got.bits() == want.bits()
            };
            assert!(right, "{name}({a:?}, {b:?}) is {got:?}, not {want:?}");
        }
    }
}

#[test]
fn special_values_are_those_of_c() {
    special_values(atan2::<f32>(), libm::atan2);
    special_values(atan2::<f64>(), libm::atan2);
    special_values(hypot::<f32>(), libm::hypot);
    special_values(hypot::<f64>(), libm::hypot);
    special_values(pow::<f32>(), libm::pow);
    special_values(pow::<f64>(), libm::pow);
}

fn exact_powers<T: Tested>() {
    let gives = |x: f64, y: f64, want: f64| {
        assert_eq!(pow::<T>().1.map(|form| form(T::of(x), T::of(y)).into()), [want; 2], "pow({x}, {y})");
    };
    for base in (2..3000).map(f64::from) {
        let powers = core::iter::successors(Some(base), |power| Some(power * base));
        for (power, exponent) in powers.take_while(|&power| power < 2.0 * T::WHOLE).zip(1..) {
            gives(base, exponent.into(), power);
            gives(base / -8.0, exponent.into(), power / libm::pow(-8.0, exponent.into()));
            gives(base * base, f64::from(exponent) / 2.0, power);
        }
    }
    for exponent in 1 - T::BIAS as i32..=T::BIAS as i32 {
        gives(2.0, exponent.into(), libm::scalbn(1.0, exponent));
    }
    for x in arguments::<T>(T::min_positive_value().into(), T::max_value().into()) {
        gives(x.into(), 1.0, x.into());
    }
}

#[test]
fn a_power_that_is_a_float_is_exact() {
    exact_powers::<f32>();
    exact_powers::<f64>();
}

fn floored_division<T: Tested>() {
    let largest: f64 = T::max_value().into();
    let divisors = arguments::<T>(-largest, largest);
    let mut pairs = paired(&divisors, &divisors);
    // Dividends at and beside a multiple of the divisor are the hard ones.
    for (quotient, b) in paired(&[arguments::<T>(-7e7, 7e7), arguments(-3e6, 3e6)].concat(), &divisors) {
        let multiple = quotient.round() * b;
        pairs.extend([quotient * b, multiple, T::neighbour_of(multiple, true)].map(|a| (a, b)));
    }
    pairs.retain(|&(a, b)| T::quotient_is_short(a, b));
    assert!(pairs.len() > divisors.len());
    let bits = |(quotient, remainder): (T, T)| (quotient.into().to_bits(), remainder.into().to_bits());
    for (a, b) in pairs {
        let quick = [T::floored_of::<false>(a, b), T::floored_of::<true>(a, b)];
        assert_eq!(quick.map(bits), [bits(T::floored_slowly_of(a, b)); 2], "{a:?} // {b:?}");
    }
}

#[test]
fn floored_division_has_the_bits_of_the_library_call() {
    floored_division::<f32>();
    floored_division::<f64>();
}
