//! Every `f16` and `bf16`, beside the crate `half`.

use shapebound::prelude::*;

use crate::{same, vector};

#[track_caller]
fn check<T: Copy + std::fmt::Debug, U: Float>(inputs: &DynTensor<T>, found: DynTensor<U>, rule: impl Fn(T) -> U) {
    assert_eq!(found.dims(), inputs.dims());
    for (&x, &found) in inputs.iter().zip(found.iter()) {
        assert!(same(found, rule(x)), "{x:?} gave {found:?}, not {:?}", rule(x));
    }
}

macro_rules! tests {
    ($($type:ident),+) => {$(
        mod $type {
            use half::$type as Half;

            use super::*;

            fn every() -> DynTensor<Half> {
                vector((0..=u16::MAX).map(Half::from_bits))
            }

            #[test]
            fn every_value_widens() {
                check(&every(), every().cast::<f32>(), Half::to_f32);
            }

            #[test]
            fn every_rounding_boundary_narrows() {
                // Each has bits that `bf16` or `f16` keeps, and then a half of their last place or nothing.
                let ties = (0..1u32 << 20).map(|high| high << 12);
                let near = vector(ties.flat_map(|bits| [bits.wrapping_sub(1), bits, bits + 1]).map(f32::from_bits));
                check(&near, near.cast::<Half>(), Half::from_f32);
            }

            #[test]
            fn every_value_computes_and_compares() {
                let a = every();
                check(&a, a.abs(), num_traits::Float::abs);
                check(&a, a.relu(), |a| if a < Half::ZERO { Half::ZERO } else { a });
                let least = Half::MIN_POSITIVE_SUBNORMAL;
                for b in [Half::ZERO, Half::NEG_ZERO, least, Half::PI, -Half::E, Half::MAX, Half::NEG_INFINITY, Half::NAN] {
                    check(&a, &a + b, |a| a + b);
                    check(&a, &a - b, |a| a - b);
                    check(&a, &a * b, |a| a * b);
                    check(&a, &a / b, |a| a / b);
                    check(&a, &a % b, |a| a % b);
                    check(&a, a.maximum(b).unwrap(), |a| if b > a || b.is_nan() { b } else { a });
                    check(&a, a.minimum(b).unwrap(), |a| if b < a || b.is_nan() { b } else { a });
                    assert!(a.less(b).unwrap() == a.map(|a| a < b), "{b}");
                    assert!(a.less_equal(b).unwrap() == a.map(|a| a <= b), "{b}");
                    assert!(a.greater(b).unwrap() == a.map(|a| a > b), "{b}");
                    assert!(a.greater_equal(b).unwrap() == a.map(|a| a >= b), "{b}");
                }
            }
        }
    )+};
}
tests!(f16, bf16);
