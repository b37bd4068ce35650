//! `pow` with the scalar exponents that it recognises.

use shapebound::prelude::*;

use crate::{same, vector};

const EXPONENTS: [f64; 6] = [1.0, 2.0, 3.0, -1.0, 0.5, -0.5];

#[test]
fn special_and_exact_powers_are_those_of_c() {
    fn check<T: Float>() {
        let bases = [0.0, 0.25, 1.0, 4.0, 16.0, f64::INFINITY, f64::NAN];
        let bases = vector(bases.into_iter().flat_map(|x| [x, -x]));
        for exponent in EXPONENTS {
            let found = bases.map(T::lit).pow(T::lit(exponent)).unwrap();
            for (&base, &found) in bases.iter().zip(found.iter()) {
                assert!(same(found, T::lit(libm::pow(base, exponent))), "{base}^{exponent} gave {found}");
            }
        }
    }
    check::<f32>();
    check::<f64>();
    check::<half::f16>();
}

#[test]
fn the_error_bound_holds_in_every_binade() {
    let bases = vector((1..f32::INFINITY.to_bits()).step_by(20_011).map(f32::from_bits));
    for exponent in EXPONENTS {
        for (&base, &found) in bases.iter().zip(bases.pow(exponent as f32).unwrap().iter()) {
            let exact = libm::pow(base.into(), exponent);
            let nearest = exact as f32;
            let ulp = f64::from(nearest - nearest.next_down());
            assert!(
                found == nearest || (f64::from(found) - exact).abs() <= 1.5 * ulp,
                "{base}^{exponent} gave {found}"
            );
        }
    }
}

#[test]
fn integers_wrap_as_with_a_tensor_of_exponents() {
    let bases = vector(i8::MIN..=i8::MAX);
    for exponent in -1..=4 {
        assert_eq!(bases.pow(exponent).unwrap(), bases.pow(bases.map(|_| exponent)).unwrap());
    }
}

#[test]
fn the_result_has_the_broadcast_shape() {
    assert_eq!(inline![4.0, 9.0].pow(0.5), inline![2.0, 3.0]);
    assert_eq!(tensor![[1.0, 2.0], [3.0, 4.0]].t().pow(2.0), tensor![[1.0, 9.0], [4.0, 16.0]]);
    assert_eq!(vector([2.0, 3.0]).pow(tensor![[2.0]]).unwrap().dims(), [1, 2]);
}
