//! The functions of a complex number. An error is the distance from the exact result, in ULP of its larger part.

use std::vec::Vec;

use super::super::complex;
use super::exact::{self, ONE, Wide, wide};
use super::pairs::paired;
use super::{Tested, arguments};

const BOUND: f64 = 8.0;

type Exact = [Wide; 2];
type Function<T> = fn([T; 2]) -> [T; 2];

fn product([a, b]: Exact, [c, d]: Exact) -> Exact {
    [a * c - b * d, a * d + b * c]
}

fn quotient(z: Exact, [c, d]: Exact) -> Exact {
    product(z, [c, -d]).map(|part| part / (c * c + d * d))
}

fn sum([a, b]: Exact, [c, d]: Exact) -> Exact {
    [a + c, b + d]
}

fn plus(real: f64, [x, y]: Exact) -> Exact {
    [wide(real) + x, y]
}

fn times(real: Wide, z: Exact) -> Exact {
    z.map(|part| part * real)
}

fn exp([x, y]: Exact) -> Exact {
    times(exact::exp(x), [exact::turned_sine(y, 1), exact::turned_sine(y, 0)])
}

fn ln([x, y]: Exact) -> Exact {
    [exact::ln(x * x + y * y) * wide(0.5), exact::atan2(y, x)]
}

fn sqrt(z: Exact) -> Exact {
    exp(times(wide(0.5), ln(z)))
}

fn sinh(z: Exact) -> Exact {
    times(wide(0.5), sum(exp(z), times(-ONE, exp(times(-ONE, z)))))
}

fn cosh(z: Exact) -> Exact {
    times(wide(0.5), sum(exp(z), exp(times(-ONE, z))))
}

fn tanh(z: Exact) -> Exact {
    quotient(sinh(z), cosh(z))
}

fn asinh(z: Exact) -> Exact {
    ln(sum(z, sqrt(plus(1.0, product(z, z)))))
}

fn atanh(z: Exact) -> Exact {
    times(wide(0.5), ln(quotient(plus(1.0, z), plus(1.0, times(-ONE, z)))))
}

/// `f(i z) / i`.
fn turned(f: fn(Exact) -> Exact, [x, y]: Exact) -> Exact {
    let [re, im] = f([-y, x]);
    [im, -re]
}

/// Each function's name, its forms without and with fused multiplication, its form for any angle, and its definition.
fn functions<T: Tested>() -> Vec<(&'static str, [Function<T>; 3], fn(Exact) -> Exact)> {
    macro_rules! row {
        ($name:ident turning, $exact:expr) => {
            (
                stringify!($name),
                [complex::$name::<T, false, false>, complex::$name::<T, true, false>, complex::$name::<T, false, true>],
                $exact,
            )
        };
        ($name:ident, $exact:expr) => {
            (
                stringify!($name),
                [complex::$name::<T, false>, complex::$name::<T, true>, complex::$name::<T, false>],
                $exact,
            )
        };
    }
    std::vec![
        ("sqrt", [complex::sqrt::<T>; 3], sqrt),
        ("sign", [complex::sign::<T>; 3], |z| exp([wide(0.0), ln(z)[1]])),
        row!(exp turning, exp),
        row!(exp_m1 turning, |z| plus(-1.0, exp(z))),
        row!(sinh turning, sinh),
        row!(cosh turning, cosh),
        row!(tanh turning, tanh),
        row!(sin turning, |z| turned(sinh, z)),
        row!(cos turning, |[x, y]| cosh([-y, x])),
        row!(tan turning, |z| turned(tanh, z)),
        row!(ln, ln),
        row!(ln_1p, |z| ln(plus(1.0, z))),
        row!(log2, |z| times(ONE / exact::LN_2, ln(z))),
        row!(log10, |z| times(ONE / exact::ln(wide(10.0)), ln(z))),
        row!(asinh, asinh),
        row!(acosh, |z| ln(sum(z, product(sqrt(plus(1.0, z)), sqrt(plus(-1.0, z)))))),
        row!(atanh, atanh),
        row!(asin, |z| turned(asinh, z)),
        row!(acos, acos),
        row!(atan, |z| turned(atanh, z)),
    ]
}

fn acos(z: Exact) -> Exact {
    let [re, im] = turned(asinh, z);
    [exact::atan2(ONE, wide(0.0)) - re, -im]
}

fn ulps<T: Tested>(got: [T; 2], want: Exact) -> f64 {
    let [re, im] = [0, 1].map(|part| (wide(got[part].into()) - want[part]).0);
    let larger = want[0].0.abs().max(want[1].0.abs()).max(T::min_positive_value().into());
    re.hypot(im) / libm::scalbn(1.0, libm::ilogb(larger) - T::FRACTION as i32)
}

/// The definitions cancel, and have bits to spare only for middling parts.
fn bounds_hold<T: Tested>() {
    let mut points = Vec::new();
    for (across, up) in [((-30.0, 30.0), 30.0), ((-1.5, 1.5), 1.5), ((0.99, 1.01), 0.01), ((-0.01, 0.01), 0.01)] {
        let pairs = paired(&arguments::<T>(across.0, across.1), &arguments::<T>(-up, up));
        let middling = pairs.into_iter().filter(|(x, y)| x.abs().min(y.abs()) > T::of(1e-6));
        points.extend(middling.step_by(32).flat_map(|(x, y)| [[x, y], [y, -x]]));
    }
    for (name, forms, exact) in functions::<T>() {
        let mut worst = (0.0, points[0]);
        for &z in &points {
            let want = exact(z.map(|part| wide(part.into())));
            for error in forms.map(|form| ulps(form(z), want)) {
                assert!(error <= BOUND, "{name}({z:?}) is {error} ULP from {want:?}");
                worst = if error > worst.0 { (error, z) } else { worst };
            }
        }
        std::println!("f{} complex {name}: {:.2} ULP at {:?}", T::WIDTH, worst.0, worst.1);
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

/// No `f32` is extreme for the functions of `f64`.
#[test]
fn bounds_hold_at_the_ends_of_the_range() {
    let ends = [0.0, 1e-45, 1e-38, 1e-23, 1e-10, 1.0, 88.9, 89.5, 150.0, 1e10, 2e19, 1e38, f32::MAX];
    let parts: Vec<f32> = ends.into_iter().flat_map(|x| [x, -x]).collect();
    let anywhere = arguments::<f32>(f32::MIN.into(), f32::MAX.into());
    let grid = parts.iter().flat_map(|&x| parts.iter().map(move |&y| (x, y)));
    let points: Vec<_> = grid.chain(paired(&anywhere, &anywhere).into_iter().step_by(4)).collect();
    for ((name, [.., narrow], _), (_, [.., broad], _)) in functions::<f32>().into_iter().zip(functions::<f64>()) {
        for &(x, y) in &points {
            let (got, want) = (narrow([x, y]), broad([x.into(), y.into()]));
            let overflows = want.map(|part| (part as f32).is_infinite());
            let is_right = if overflows.contains(&true) {
                (0..2).all(|part| !got[part].is_nan() && (!overflows[part] || got[part] == want[part] as f32))
            } else {
                ulps(got, want.map(wide)) <= BOUND
            };
            assert!(is_right, "{name}({x:e}, {y:e}) is {got:?}, not {want:?}");
        }
    }
}
