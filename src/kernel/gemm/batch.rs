//! Many products of tiny matrices, where choosing a kernel for each would take longer than multiplying.

use core::mem::MaybeUninit;

use crate::element::{Arithmetic, Number, cast};

/// Multiplies row-major matrices, given their rows, that lie one after another.
pub(crate) type BatchKernel<T> = fn(&[T], &[T], usize, &mut [MaybeUninit<T>]);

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

fn multiply<T: Number, const DEPTH: usize, const COLS: usize>(a: &[T], b: &[T], rows: usize, c: &mut [MaybeUninit<T>]) {
    let (a, b, c) =
        (a.as_chunks::<DEPTH>().0, b.as_chunks::<COLS>().0.as_chunks::<DEPTH>().0, c.as_chunks_mut::<COLS>().0);
    assert!(a.len() == b.len() * rows && c.len() == a.len());
    for ((a, &b), c) in a.chunks_exact(rows).zip(b).zip(c.chunks_exact_mut(rows)) {
        for (a, c) in a.iter().zip(c) {
            *c = core::array::from_fn(|col| {
                let term = |k: usize| T::Acc::times(cast(a[k]), cast(b[k][col]));
                MaybeUninit::new(cast((0..DEPTH).map(term).fold(cast(0u8), T::Acc::plus)))
            });
        }
    }
}
