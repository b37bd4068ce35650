//! Tiny products, one vector of results at a time.

use super::{Output, strip::Addend};
use crate::element::Number;
use crate::kernel::simd::vector::Vectors;
use crate::storage::Plane;

/// # Safety
/// The lengths must agree, and `b` have dense rows.
#[inline(always)]
pub(super) unsafe fn multiply<T: Number, I: Vectors<T>>(isa: I, a: Plane<'_, T>, b: Plane<'_, T>, out: Output<T>) {
    isa.outlined(
        #[inline(always)]
        || {
            let mut col = 0;
            while col < b.cols() {
                let count = I::LANES.min(b.cols() - col);
                for row in 0..a.rows() {
                    // SAFETY: every position is inside its operand.
                    unsafe {
                        let mut sum = isa.splat(T::zero());
                        for k in 0..a.cols() {
                            let (left, right) =
                                (isa.splat(a.address(row, k).read()), isa.load_first(b.address(k, col), count));
                            sum = isa.settle(isa.mul_add(left, right, sum));
                        }
                        sum = match out.bias {
                            Addend::Nothing => sum,
                            Addend::Column(bias) => isa.add(sum, isa.splat(bias.at(row, 0).read())),
                            Addend::Matrix(bias) => isa.add(sum, isa.load_first(bias.at(row, col), count)),
                        };
                        isa.store_first(out.c.at(row, col).cast_mut(), count, sum);
                    }
                }
                col += I::LANES;
            }
        },
    );
}
