//! Counts the quarter turns in an `f64` angle of any size, with no branch: Payne and Hanek's method.
//!
//! An angle is an integer times a power of two. The power picks a window of the bits of 2 / pi: those before it add whole
//! turns, and those after it too little to matter.

use core::f64::consts::{FRAC_PI_2, FRAC_PI_4};
use core::hint::select_unpredictable;

use super::format::Format;
use super::tables::TWO_OVER_PI;

/// The 64 bits of 2 / pi that follow the first `skip` after the point.
pub(super) const fn window(skip: i32) -> u64 {
    if skip < 0 {
        return TWO_OVER_PI[0].unbounded_shr(skip.unsigned_abs());
    }
    let (word, bit) = (skip as usize / 64, skip as u32 % 64);
    TWO_OVER_PI[word] << bit | TWO_OVER_PI[word + 1].unbounded_shr(64 - bit)
}

/// A word for every eighth stored exponent. A window is three of them, end to end.
/// It is no `static`: only of a table private to the caller does LLVM know that a loop's stores miss it.
const WORDS: &[u64; 272] = &{
    // The stored exponent of the angles whose last place is 4.
    const FOURS: i32 = f64::BIAS as i32 + f64::FRACTION as i32 + 2;
    let (mut words, mut at) = ([0; 272], 0);
    while at < words.len() {
        words[at] = window(8 * at as i32 - FOURS);
        at += 1;
    }
    words
};

const fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((exponent + f64::BIAS as i32) as u64) << f64::FRACTION)
}

const HALF_WORD: u64 = u32::MAX as u64;

/// The top word of a three-word product that wraps, and the two halves of the next. The last may be 2 too small.
/// It works by halves of words, since vectors multiply only those.
#[inline(always)]
fn product(digits: u64, [first, second, third]: [u64; 3]) -> [u64; 3] {
    let (high, low) = (digits >> 32, digits & HALF_WORD);
    // A name's number is its column, in half words from the bottom.
    let low_2 = low * (second & HALF_WORD) + ((low * (third >> 32)) >> 32);
    let low_3 = low * (second >> 32) + (low_2 >> 32);
    let both_2 = high * (third >> 32) + ((high * (third & HALF_WORD)) >> 32) + (low_2 & HALF_WORD);
    let both_3 = high * (second & HALF_WORD) + (both_2 >> 32) + (low_3 & HALF_WORD);
    let both_4 = high * (second >> 32) + (low_3 >> 32) + (both_3 >> 32);
    [digits.wrapping_mul(first).wrapping_add(both_4), both_3 & HALF_WORD, both_2 & HALF_WORD]
}

/// `units 2^exponent - offset`, for fewer than 2^52 units. Only AVX-512 converts a vector of 64-bit integers.
#[inline(always)]
fn fixed_point(units: u64, exponent: i32, offset: f64) -> f64 {
    let anchor = two_to(exponent + f64::FRACTION as i32);
    f64::from_bits(units | anchor.to_bits()) - (anchor + offset)
}

/// Writes `a >= 0` as `n pi / 2 + r` with `|r| <= pi / 4`. Gives `r`, and bits whose top two hold `n` modulo 4.
#[inline(always)]
pub(super) fn quarter_turns(a: f64) -> (f64, u64) {
    const UNIT: u64 = 1 << f64::FRACTION;
    let exponent = a.to_bits() >> f64::FRACTION;
    let (at, digits) = ((exponent / 8 % 256) as usize, ((a.to_bits() % UNIT) | UNIT) << (exponent % 8));
    let [turns, middle, low] = product(digits, [WORDS[at], WORDS[at + 8], WORDS[at + 16]]);

    // An eighth of a turn rounds the count. What is left can cancel to 2^-62, so it is summed from the top.
    let turns = turns.wrapping_add(1 << 61);
    let fraction = fixed_point((turns >> 10) % UNIT, -52, 0.5)
        + fixed_point((turns % (1 << 10)) << 32 | middle, -94, 0.0)
        + fixed_point(low, -126, 0.0);

    // Fixed point has too few bits for a tiny angle. The last term is NaN for an angle that is not finite.
    let (small, r) = (a < FRAC_PI_4, fraction * FRAC_PI_2 + a * 0.0);
    (select_unpredictable(small, a, r), select_unpredictable(small, 0, turns))
}
