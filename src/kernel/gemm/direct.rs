//! Tiny products, one vector of results at a time.

use super::Product;
use crate::element::Number;
use crate::kernel::simd::vector::Vectors;
use crate::storage::{Blank, Plane, Written};

/// `b` must have dense rows.
#[inline(always)]
pub(super) fn multiply<'c, T: Number, I: Vectors<T>>(isa: I, product: Product<'_, 'c, T>) -> Written<'c> {
    isa.outlined(
        #[inline(always)]
        move || {
            product.checked_dims();
            let Product { a, b, bias, c } = product;
            c.by_rows(
                #[inline(always)]
                |row, out| {
                    out.chunks(
                        I::LANES,
                        #[inline(always)]
                        |vector, out| sums(isa, [a, b], bias, [row, vector * I::LANES], out),
                    )
                },
            )
        },
    )
}

#[inline(always)]
fn sums<'o, T: Number, I: Vectors<T>>(
    isa: I,
    [a, b]: [Plane<'_, T>; 2],
    bias: Option<Plane<'_, T>>,
    [row, col]: [usize; 2],
    out: Blank<'o, T>,
) -> Written<'o> {
    let mut sum = isa.splat(T::zero());
    for k in 0..a.cols() {
        sum = isa.in_register(isa.mul_add(isa.splat(*a.at(row, k)), isa.read_short(&b.row(k)[col..]), sum));
    }
    let sum = match bias {
        None => sum,
        Some(bias) if bias.has_dense_rows() => isa.add(sum, isa.read_short(&bias.row(row)[col..])),
        Some(bias) => isa.add(sum, isa.splat(*bias.at(row, 0))),
    };
    isa.write_short(out, sum)
}
