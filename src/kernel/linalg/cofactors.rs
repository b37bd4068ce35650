//! Closed formulas for sides of 2 and 3, several times faster than elimination.
//!
//! They lose accuracy where the determinant's terms cancel or leave the range of the type, and then they decline.

use crate::element::Float;

/// How much larger than the determinant its terms may be, all together. Its error is a few epsilons times this.
const MOST_CANCELLED: f64 = 32.0;

/// The two products whose difference is a cofactor of a 3x3 matrix.
#[inline(always)]
fn products<W: Float>(a: &[W], row: usize, col: usize) -> [W; 2] {
    let at = |down: usize, right: usize| a[(row + down) % 3 * 3 + (col + right) % 3];
    [at(1, 1) * at(2, 2), at(1, 2) * at(2, 1)]
}

/// The determinant of a row-major matrix, if the formula is accurate for it.
#[inline(always)]
pub(crate) fn det<W: Float>(a: &[W]) -> Option<W> {
    // Each product may have underflowed, and then is wrong by as much as one of this size is by rounding.
    let underflow = W::min_positive_value();
    let (det, terms) = match a.len() {
        4 => (a[0] * a[3] - a[1] * a[2], (a[0] * a[3]).abs() + (a[1] * a[2]).abs()),
        9 => {
            let (mut det, mut terms) = (W::neg_zero(), W::neg_zero());
            for col in 0..3 {
                let [plus, minus] = products(a, 0, col);
                det += a[col] * (plus - minus);
                terms += a[col].abs() * (plus.abs() + minus.abs() + underflow);
            }
            (det, terms)
        }
        _ => return None,
    };
    (det.abs() > terms * W::lit(1.0 / MOST_CANCELLED) + underflow).then_some(det)
}

/// Writes the inverse of a row-major matrix, and returns whether it is accurate and finite.
#[inline(always)]
pub(crate) fn invert<W: Float>(a: &[W], out: &mut [W]) -> bool {
    let Some(det) = det(a) else { return false };
    let scale = det.recip();
    if let [a, b, c, d] = *a {
        out.copy_from_slice(&[d * scale, -b * scale, -c * scale, a * scale]);
    } else {
        for row in 0..3 {
            for col in 0..3 {
                let [plus, minus] = products(a, col, row);
                out[row * 3 + col] = (plus - minus) * scale;
            }
        }
    }
    // An underflow in any cofactor matters only if the elements are this large beside the determinant.
    let underflow_is_harmless = a.len() == 4 || size(a) * W::min_positive_value() < det.abs();
    underflow_is_harmless & (size(out) < W::infinity())
}

/// The sum of magnitudes, in two chains to halve its latency.
#[inline(always)]
fn size<W: Float>(elements: &[W]) -> W {
    let mut sums = [W::neg_zero(); 2];
    for (at, x) in elements.iter().enumerate() {
        sums[at % 2] += x.abs();
    }
    sums[0] + sums[1]
}
