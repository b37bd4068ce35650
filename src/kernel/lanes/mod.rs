//! Functions of whole lanes, which are the rows of a plane or, in the `_columns` forms, its columns. Rows are dense and
//! not empty.

/// Writes each row with an `#[inline(always)]` function of the instruction set, the result's row and the source's.
macro_rules! each_row {
    ($out:ident, $src:ident, $row_function:ident $(, $argument:ident)*) => {
        crate::kernel::simd::auto_vectorized!(isa => {
            $out.by_rows(#[inline(always)] |row, out| $row_function(isa, out, $src.row(row) $(, $argument)*))
        })
    };
}

mod cumsum;
#[cfg(feature = "autodiff")]
mod group_slopes;
mod normalize;
#[cfg(feature = "autodiff")]
pub(crate) mod slopes;
mod softmax;

pub(crate) use cumsum::{Adding, Multiplying, scan, scan_columns};
#[cfg(feature = "autodiff")]
pub(crate) use group_slopes::group_slopes;
pub(crate) use normalize::{group_norm, layer_norm, normalize_columns, rms_norm};
pub(crate) use softmax::{exp, larger, log_softmax, log_softmax_columns, softmax, softmax_columns};

use num_traits::Zero;

use super::reduce::{PAIRWISE_RUN, fold_run};
use super::simd::{Isa, halves::widened};
use crate::element::{Arithmetic, Float, cast};
use crate::storage::TILE_BYTES;

/// Lanes shorter than this spend their time outside vector loops.
pub(crate) const SHORT_LANE: usize = 32;
/// The most columns that one call takes.
pub(crate) const MOST_COLUMNS: usize = TILE_BYTES / 16;

/// Sums in blocks, and the blocks in `f64`, so that long rows stay accurate.
#[inline(always)]
fn total<T: Float>(isa: impl Isa, row: &[T], term: impl Fn(T::Work) -> T::Work + Copy) -> f64 {
    let mut total = 0.0;
    for block in row.chunks(PAIRWISE_RUN) {
        total += cast::<_, f64>(fold_run(
            (block, None),
            T::Work::zero(),
            #[inline(always)]
            |x| term(widened(isa, x)),
            T::Work::plus,
        ));
    }
    total
}
