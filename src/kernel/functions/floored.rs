//! Python's `//` and `%`.

use crate::element::math::{BASELINE_FMA, Math};
use crate::element::{Real, cast};
use crate::kernel::elementwise::Binary;

/// Gives the quotient, or the remainder.
#[derive(Clone, Copy)]
pub(crate) struct Floored<const QUOTIENT: bool>;
pub(crate) type DivFloor = Floored<true>;
pub(crate) type ModFloor = Floored<false>;

impl<T: Real, const QUOTIENT: bool> Binary<T> for Floored<QUOTIENT> {
    type Out = T;
    const COST: usize = if T::IS_INTEGER && size_of::<T>() == 8 { 32 } else { 4 };
    const DIVIDES_INTEGERS: bool = T::IS_INTEGER;
    const SIMPLE: bool = T::IS_INTEGER;

    #[inline(always)]
    fn apply(self, a: T, b: T) -> T {
        if !Self::is_special(a, b) {
            self.apply_quickly::<BASELINE_FMA>(a, b)
        } else if const { size_of::<T>() <= 4 } {
            cast(Self::chosen(f32::floored_slowly_of(cast(a), cast(b))))
        } else {
            cast(Self::chosen(f64::floored_slowly_of(cast(a), cast(b))))
        }
    }

    #[inline(always)]
    fn apply_quickly<const FMA: bool>(self, a: T, b: T) -> T {
        if const { T::IS_INTEGER } {
            Self::chosen(of_integers(a, b))
        } else if const { size_of::<T>() <= 4 } {
            cast(Self::chosen(f32::floored_of::<FMA>(cast(a), cast(b))))
        } else {
            cast(Self::chosen(f64::floored_of::<FMA>(cast(a), cast(b))))
        }
    }

    #[inline(always)]
    fn is_special(a: T, b: T) -> bool {
        if const { T::IS_INTEGER } {
            false
        } else if const { size_of::<T>() <= 4 } {
            !f32::quotient_is_short(cast(a), cast(b))
        } else {
            !f64::quotient_is_short(cast(a), cast(b))
        }
    }
}

impl<const QUOTIENT: bool> Floored<QUOTIENT> {
    #[inline(always)]
    fn chosen<T>((quotient, remainder): (T, T)) -> T {
        if QUOTIENT { quotient } else { remainder }
    }
}

/// The most negative integer divided by -1 wraps. A divisor of zero gives zeros: callers refuse it first.
#[inline(always)]
fn of_integers<T: Real>(a: T, b: T) -> (T, T) {
    // No vector divides integers, but a float with more bits tells which two whole numbers the quotient lies between.
    // Adding 1.5 times a power of two rounds it to one of them, and leaves that in the low bits.
    let near: T = if const { size_of::<T>() <= 2 } {
        cast((cast::<T, f32>(a) / cast::<T, f32>(b) + const { (3 << 22) as f32 }).to_bits())
    } else if const { size_of::<T>() == 4 } {
        cast((cast::<T, f64>(a) / cast::<T, f64>(b) + const { (3u64 << 51) as f64 }).to_bits())
    } else {
        T::quotient(a, b)
    };
    let (zero, rest) = (T::zero(), T::minus(a, T::times(near, b)));
    // An unsigned rest that is below zero has wrapped, and is then more than the half that rounding can leave.
    let is_above = if const { size_of::<T>() <= 4 } && T::negated(T::one()) > zero {
        rest > T::quotient(b, cast(2u8))
    } else {
        (rest != zero) & ((rest < zero) != (b < zero))
    };
    let floored = if is_above { (T::minus(near, T::one()), T::plus(rest, b)) } else { (near, rest) };
    if b == zero { (zero, zero) } else { floored }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_agree_with_wider_ones() {
        fn check<T: Real + TryFrom<i128>>(low: i128, high: i128) {
            let near = [low, low / 2, low / 3, -7, 0, 7, 100, high / 3, high / 2, high];
            let values = near.into_iter().flat_map(|x| x - 8..x + 8).filter_map(|x| Some((x, T::try_from(x).ok()?)));
            for ((a, left), (b, right)) in values.clone().flat_map(|a| values.clone().map(move |b| (a, b))) {
                let quotient = if b == 0 { 0 } else { (a * b.signum()).div_euclid(b.abs()) };
                let remainder = if b == 0 { 0 } else { a - quotient * b };
                assert_eq!(of_integers(left, right), (cast(quotient as u64), cast(remainder as u64)), "{a} / {b}");
            }
        }
        macro_rules! each {
            ($($type:ty),+) => { $(check::<$type>(<$type>::MIN.into(), <$type>::MAX.into());)+ };
        }
        each!(i8, i16, i32, i64, u8, u16, u32, u64);
    }
}
