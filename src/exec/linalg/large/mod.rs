//! Large matrices, by faer. Each call names its own parallelism, so faer's global setting is neither read nor changed.
//!
//! Where a function gives `None` or `false`, faer had no sound answer, and the caller's own kernel finds one or the cause.

mod eigen;
mod reflections;
mod singular;
mod systems;

use faer::dyn_stack::{MemBuffer, StackReq};
use faer::{Accum, MatMut, Par};
use num_traits::{Float as _, One, Zero};

pub(super) use self::{
    eigen::{eig, eigh},
    reflections::{qr, triangularise},
    singular::svd,
    systems::{Lu, cholesky, solve_triangle},
};
use super::batch::zeros;
use super::copies::{by_columns, copy, retyped};
use super::factors::load_lower;
use super::fault::Fault;
use crate::element::{Field, Number, Re, cast};
use crate::exec::parallel;
use crate::kernel::linalg::{greater, normalise};
use crate::storage::{NoMemory, Plane};

/// With fewer multiplications than this, faer's threads spend more on waiting for each other than they save.
const THREADED_FROM: usize = 1 << 24;

/// The parallelism for work in proportion to the product of three lengths.
fn parallelism(lengths: [usize; 3], may_thread: bool) -> Par {
    let volume = lengths.into_iter().fold(1, usize::saturating_mul);
    match if may_thread && volume >= THREADED_FROM { parallel::threads(volume) } else { 1 } {
        1 => Par::Seq,
        threads => Par::rayon(threads),
    }
}

fn memory(wanted: StackReq) -> Result<MemBuffer, NoMemory> {
    MemBuffer::try_new(wanted).map_err(|_| NoMemory(wanted.size_bytes()))
}

/// The column-major matrix of these elements.
fn columns_mut<W>(elements: &mut [W], rows: usize) -> MatMut<'_, W> {
    let cols = elements.len() / rows;
    MatMut::from_column_major_slice_mut(elements, rows, cols)
}

/// Whether every element is finite.
fn are_bounded<W: Field>(elements: &[W]) -> bool {
    elements.iter().fold(true, |finite, x| finite & x.is_bounded())
}

/// The same matrix, if faer may read it where it lies: it has the type to compute in, it is finite, and no square of its
/// largest element comes near the ends of the range. With `is_hermitian` only the lower triangle counts.
fn in_place<T: Number, W: Field>(a: Plane<'_, T>, is_hermitian: bool) -> Option<Plane<'_, W>> {
    const LANES: usize = 8;
    let a = retyped::<T, W>(a)?;
    let is_transposed = !a.has_dense_rows();
    let lines = if is_transposed { a.t() } else { a };
    let (mut largest, mut is_sound) = ([Re::<W>::zero(); LANES], true);
    let mut see = |lane: usize, x: W| {
        largest[lane] = greater(x.size(), largest[lane]);
        is_sound &= !x.holds_nan();
    };
    for line in 0..lines.rows() {
        let part = match (is_hermitian, is_transposed) {
            (false, _) => 0..lines.cols(),
            (true, false) => 0..line + 1,
            (true, true) => line..lines.cols(),
        };
        if lines.has_dense_rows() {
            let (whole, rest) = lines.row(line)[part].as_chunks::<LANES>();
            whole.iter().for_each(|chunk| (0..LANES).for_each(|lane| see(lane, chunk[lane])));
            rest.iter().for_each(|&x| see(0, x));
        } else {
            part.for_each(|at| see(0, *lines.at(line, at)));
        }
    }
    let (largest, most) = (largest.into_iter().fold(Re::<W>::zero(), greater), cast::<_, W::Re>(65_536));
    let has_real_diagonal = || (0..a.rows()).all(|at| a.at(at, at).imag().is_zero());
    (is_sound && largest < most && largest > most.recip() && (!is_hermitian || has_real_diagonal())).then_some(a)
}

/// Lends `body` the matrix, or else a normalised copy. Gives the scale if it succeeds.
fn with_matrix<T: Number, W: Field>(
    a: Plane<'_, T>,
    is_hermitian: bool,
    body: impl FnOnce(Plane<'_, W>) -> Result<bool, NoMemory>,
) -> Result<Option<W::Re>, Fault> {
    let mut room;
    let (a, scale) = match in_place(a, is_hermitian) {
        Some(a) => (a, Re::<W>::one()),
        None => {
            room = zeros(a.rows() * a.cols())?;
            if is_hermitian {
                load_lower::<_, _, false>(a, &mut room);
            } else {
                copy::<_, _, false>(a.t(), &mut room);
            }
            let scale = normalise(&mut room).ok_or(Fault::MatrixNotFinite)?;
            (by_columns(&room, a.dims()), scale)
        }
    };
    Ok(body(a)?.then_some(scale))
}

/// Writes a row-major product.
pub(super) fn multiply<W: Field>(a: Plane<'_, W>, b: Plane<'_, W>, out: &mut [W], may_thread: bool) {
    let par = parallelism([a.rows(), a.cols(), b.cols()], may_thread);
    let out = MatMut::from_row_major_slice_mut(&mut out[..a.rows() * b.cols()], a.rows(), b.cols());
    faer::linalg::matmul::matmul(out, Accum::Replace, a.for_faer(), b.for_faer(), W::one(), par);
}
