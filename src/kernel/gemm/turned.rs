//! Products of a few columns, whose left operand is dense down its own. Such rows would leave vectors nearly empty, so
//! the transposed product is computed a tile at a time, and turned back.

use core::ops::Range;

use super::{Method, Product, multiply as multiply_by, streamed};
use crate::element::Number;
use crate::kernel::copy::write_plane;
use crate::storage::{Plane, Scratch, TILE_BYTES, Written, write_into};

type Tile<T> = Scratch<T, { TILE_BYTES / 2 }>;

/// The method for the transposed product, if that is the faster one.
#[inline]
pub(crate) fn method<T: Number>(a: Plane<'_, T>, b: Plane<'_, T>) -> Option<Method> {
    let ([rows, depth], cols) = (a.dims(), b.cols());
    // Turning costs as much as several terms, which more columns repay only with more depth.
    let is_deep = depth >= 48;
    let most_cols = if is_deep { streamed::MAX_ROWS } else { 4 };
    let suits = !T::IS_CUSTOM && rows >= 128 && !a.has_dense_rows() && a.t().has_dense_rows();
    (suits && cols <= most_cols.min(Tile::<T>::CAPACITY / 64)).then_some(if is_deep {
        Method::Streamed
    } else {
        Method::Blocked
    })
}

/// For a product that has this [`method`], or a part of one.
#[inline(never)]
pub(crate) fn multiply<'c, T: Number>(method: Method, product: Product<'_, 'c, T>) -> Written<'c> {
    let [_, depth, cols] = product.checked_dims();
    let Product { a, b, bias, c } = product;
    let mut room = Tile::<T>::new();
    c.by_tiles([Tile::<T>::CAPACITY / cols / 32 * 32, cols], |[first, _], c| {
        let (height, rows) = (c.rows(), first..first + c.rows());
        let (left, right) = (b.t(), a.block(rows.clone(), 0..depth).t());
        let bias = bias.map(|bias| turned_rows(bias, rows));
        let sums = write_into(room.uninit(cols * height), |sums| {
            multiply_by(method, Product { a: left, b: right, bias, c: sums.plane(cols, height) })
        });
        write_plane(c, Plane::from_slice(sums, cols, height).t(), false)
    })
}

/// Inlined, its bounds check is also run on the unset bytes of an absent bias, which valgrind reports.
#[inline(never)]
fn turned_rows<T>(bias: Plane<'_, T>, rows: Range<usize>) -> Plane<'_, T> {
    bias.block(rows, 0..bias.cols()).t()
}
