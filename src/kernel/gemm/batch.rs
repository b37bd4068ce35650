//! Many products of tiny matrices, where choosing a kernel for each would take longer than multiplying.

use crate::element::{Arithmetic, Number, cast};
use crate::storage::{Blank, Plane, Written};

/// Multiplies row-major matrices, given their rows, that lie one after another.
pub(crate) type BatchKernel<T> = for<'c> fn(&[T], &[T], usize, Blank<'c, T>) -> Written<'c>;

/// The kernel for the transforms and points of geometry: 2 to 4 on a side, times a square or a column.
pub(crate) fn batch_kernel<T: Number>([rows, depth, cols]: [usize; 3]) -> Option<BatchKernel<T>> {
    Some(match (rows, depth, cols) {
        (1..=4, 2, 1) => multiply::<T, 2, 1>,
        (1..=4, 2, 2) => multiply::<T, 2, 2>,
        (1..=4, 3, 1) => multiply::<T, 3, 1>,
        (1..=4, 3, 3) => multiply::<T, 3, 3>,
        (1..=4, 4, 1) => multiply::<T, 4, 1>,
        (1..=4, 4, 4) => multiply::<T, 4, 4>,
        _ => return None,
    })
}

fn multiply<'c, T: Number, const DEPTH: usize, const COLS: usize>(
    a: &[T],
    b: &[T],
    rows: usize,
    c: Blank<'c, T>,
) -> Written<'c> {
    let (a, b, c) = (a.as_chunks::<DEPTH>().0, b.as_chunks::<COLS>().0.as_chunks::<DEPTH>().0, c.arrays::<COLS>());
    assert!(a.len() == b.len() * rows);
    let a = Plane::from_slice(a, b.len(), rows);
    c.plane(b.len(), rows).by_rows(|product, c| {
        let b = b[product];
        c.map(a.row(product), |a| {
            core::array::from_fn(|col| {
                let term = |k: usize| T::Acc::times(cast(a[k]), cast(b[k][col]));
                cast((0..DEPTH).map(term).fold(cast(0u8), T::Acc::plus))
            })
        })
    })
}
