//! The QR factorisation, from faer's blocks of reflections.
//!
//! faer 0.24's own driver skips a column of which less than 16 epsilons for each row is left. With 100,000 rows of `f32`
//! that is a fifth of the column, so this one takes the same steps and skips nothing.

use faer::dyn_stack::MemStack;
use faer::linalg::householder::{
    apply_block_householder_on_the_left_in_place_with_conj as apply,
    apply_block_householder_transpose_on_the_left_in_place_with_conj as apply_transpose, make_householder_in_place,
    upgrade_householder_factor,
};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::linalg::temp_mat_scratch;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Conj, MatMut, MatRef, Par};

use super::{THREADED_FROM, by_columns, columns_mut, memory, parallelism, zeros};
use crate::element::Field;
use crate::storage::{NoMemory, fresh::Elements};

/// A panel of no more columns than this is reflected one column at a time.
const NARROW: usize = 4;

/// The triangular factor of each block of reflections. Their vectors lie under the diagonal of the matrix.
pub(crate) struct Blocks<W> {
    factors: Elements<W>,
    width: usize,
    par: Par,
}

/// Makes `count` columns of the column-major `a` triangular. The other columns follow.
pub(crate) fn triangularise<W: Field>(
    a: &mut [W],
    rows: usize,
    count: usize,
    may_thread: bool,
) -> Result<Blocks<W>, NoMemory> {
    let mut a = columns_mut(a, rows);
    let (width, par) = (recommended_block_size::<W>(rows, count), parallelism([rows, a.ncols(), count], may_thread));
    let (mut factors, mut memory) = (zeros(width * count)?, memory(temp_mat_scratch::<W>(width, a.ncols()))?);
    let stack = MemStack::new(&mut memory);
    for start in (0..count).step_by(width) {
        let len = width.min(count - start);
        let factor = columns_mut(&mut factors, width).submatrix_mut(0, start, len, len);
        reflect_panel(a.rb_mut().get_mut(start.., start..), factor, par, stack);
    }
    Ok(Blocks { factors, width, par })
}

/// Makes as many columns triangular as `factor` has, by halves.
fn reflect_panel<W: Field>(a: MatMut<'_, W>, mut factor: MatMut<'_, W>, par: Par, stack: &mut MemStack) {
    let len = factor.ncols();
    let (mut panel, rest) = a.split_at_col_mut(len);
    if len == 1 {
        let (head, tail) = panel.rb_mut().col_mut(0).split_at_row_mut(1);
        factor[(0, 0)] = faer::traits::math_utils::from_real(&make_householder_in_place(head.get_mut(0), tail).tau);
    } else {
        let step = if len <= NARROW { 1 } else { len.div_ceil(2) };
        let par = if panel.nrows().saturating_mul(len * len) < THREADED_FROM { Par::Seq } else { par };
        for start in (0..len).step_by(step) {
            let end = len.min(start + step);
            let factor = factor.rb_mut().get_mut(start..end, start..end);
            reflect_panel(panel.rb_mut().get_mut(start.., start..), factor, par, stack);
        }
        upgrade_householder_factor(factor.rb_mut(), panel.rb(), len, step, par);
    }
    if rest.ncols() > 0 {
        apply_transpose(panel.rb(), factor.rb(), Conj::Yes, rest, par, stack);
    }
}

impl<W: Field> Blocks<W> {
    /// Multiplies `x` by `Q`. If it `is_diagonal`, each block skips the columns that it would leave as they are.
    pub(super) fn multiply(
        &self,
        vectors: MatRef<'_, W>,
        mut x: MatMut<'_, W>,
        is_diagonal: bool,
    ) -> Result<(), NoMemory> {
        let count = self.factors.len() / self.width;
        let factors = by_columns(&self.factors, [self.width, count]).for_faer();
        let mut memory = memory(temp_mat_scratch::<W>(self.width, x.ncols()))?;
        for start in (0..count).step_by(self.width).rev() {
            let end = count.min(start + self.width);
            let (vectors, factor) = (vectors.get(start.., start..end), factors.get(..end - start, start..end));
            let x = x.rb_mut().get_mut(start.., if is_diagonal { start } else { 0 }..);
            apply(vectors, factor, Conj::No, x, self.par, MemStack::new(&mut memory));
        }
        Ok(())
    }
}

/// Leaves `R`, with a real diagonal, in the upper triangle of the column-major `a`, and gives `Q`.
pub(crate) fn qr<W: Field>(a: &mut [W], [m, n]: [usize; 2], may_thread: bool) -> Result<Elements<W>, NoMemory> {
    let k = m.min(n);
    let (blocks, mut q) = (triangularise(a, m, k, may_thread)?, zeros(m * k)?);
    for at in 0..k {
        let pivot = a[at * m + at];
        q[at * m + at] = W::one();
        if pivot.imag() != W::zero().real() {
            let phase = pivot.unscaled(pivot.modulus());
            (at + 1..n).for_each(|col| a[col * m + at] *= phase.conjugate());
            (a[at * m + at], q[at * m + at]) = (W::of_real(pivot.modulus()), phase);
        }
    }
    blocks.multiply(by_columns(a, [m, k]).for_faer(), columns_mut(&mut q, m), true)?;
    Ok(q)
}
