//! LU and Cholesky factorisations, and triangular systems.

use std::vec::Vec;

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::lu::partial_pivoting::{factor, inverse};
use faer::linalg::triangular_solve as triangular;
use faer::reborrow::ReborrowMut;
use faer::{MatMut, perm::PermRef};
use num_traits::Float as _;

use super::{Fault, by_columns, columns_mut, copy, memory, parallelism, retyped, zeros};
use crate::element::{Field, Number, cast};
use crate::kernel::linalg::determinant::Determinant;
use crate::kernel::linalg::{greater, pivots, unit_scale};
use crate::storage::{NoMemory, Plane, fresh::Elements};

/// The column-major factors of a matrix whose rows were scaled to one size, and then put in `order`.
pub(crate) struct Lu<'r, W: Field> {
    factors: &'r [W],
    scales: Elements<W::Re>,
    order: Vec<usize>,
    places: Vec<usize>,
    is_odd: bool,
    may_thread: bool,
}

impl<'r, W: Field> Lu<'r, W> {
    /// There is none unless every pivot has a finite reciprocal.
    pub(crate) fn of<T: Number>(
        a: Plane<'_, T>,
        room: &'r mut [W],
        may_thread: bool,
    ) -> Result<Option<Self>, NoMemory> {
        let (n, par) = (a.rows(), parallelism([a.rows(); 3], may_thread));
        copy::<_, _, false>(a.t(), room);
        let mut scales = zeros::<W::Re>(n)?;
        for column in room.chunks(n) {
            scales.iter_mut().zip(column).for_each(|(largest, x)| *largest = greater(x.size(), *largest));
        }
        scales.iter_mut().for_each(|scale| *scale = unit_scale(*scale));
        for column in room.chunks_mut(n) {
            column.iter_mut().zip(scales.iter()).for_each(|(x, &scale)| *x = x.scaled(scale));
        }

        let (mut order, mut places) = (std::vec![0; n], std::vec![0; n]);
        let mut memory = memory(factor::lu_in_place_scratch::<usize, W>(n, n, par, Default::default()))?;
        let stack = MemStack::new(&mut memory);
        let info = factor::lu_in_place(columns_mut(room, n), &mut order, &mut places, par, stack, Default::default()).0;
        let is_odd = info.transposition_count % 2 == 1;
        let is_usable = room.iter().step_by(n + 1).all(|pivot| pivot.is_bounded() && pivot.size().is_normal());
        Ok(is_usable.then_some(Self { factors: room, scales, order, places, is_odd, may_thread }))
    }

    pub(crate) fn det(&self) -> Determinant<W> {
        let pivots = self.factors.iter().step_by(self.order.len() + 1).copied();
        let sign = Determinant::of(if self.is_odd { -W::one() } else { W::one() });
        self.scales.iter().map(|scale| W::of_real(scale.recip())).chain(pivots).fold(sign, Determinant::times)
    }

    /// Writes the row-major solution for `b`, or without one, the inverse.
    pub(crate) fn solve<T: Number>(&self, b: Option<Plane<'_, T>>, x: &mut [W]) -> Result<(), Fault> {
        let n = self.order.len();
        if !pivots::are_sound::<W, true>(self.factors, n)? {
            return Err(Fault::Singular);
        }
        let (factors, width) = (by_columns(self.factors, [n, n]).for_faer(), x.len() / n);
        let (mut columns, par) = (zeros::<W>(x.len())?, parallelism([n, n, width], self.may_thread));
        let mut solution = columns_mut(&mut columns, n);
        if let Some(b) = b {
            for (row, &from) in self.order.iter().enumerate() {
                let scaled = |col| cast::<T, W>(*b.at(from, col)).scaled(self.scales[from]);
                x[row * width..][..width].iter_mut().enumerate().for_each(|(col, x)| *x = scaled(col));
            }
            solution.copy_from(Plane::from_slice(x, n, width).for_faer());
            triangular::solve_unit_lower_triangular_in_place(factors, solution.rb_mut(), par);
            triangular::solve_upper_triangular_in_place(factors, solution, par);
        } else {
            let mut memory = memory(inverse::inverse_scratch::<usize, W>(n, par))?;
            let order = PermRef::new_checked(&self.order, &self.places, n);
            inverse::inverse(solution, factors, factors, order, par, MemStack::new(&mut memory));
            for (column, &scale) in columns.chunks_mut(n).zip(self.scales.iter()) {
                column.iter_mut().for_each(|x| *x = x.scaled(scale));
            }
        }
        copy::<W, W, false>(by_columns(&columns, [n, width]), x);
        Ok(())
    }
}

/// Writes the row-major lower factor, and returns whether there is one.
pub(crate) fn cholesky<T: Number, W: Field>(
    a: Plane<'_, T>,
    out: &mut [W],
    may_thread: bool,
) -> Result<bool, NoMemory> {
    let (n, par) = (a.rows(), parallelism([a.rows(); 3], may_thread));
    let mut factor = zeros::<W>(n * n)?;
    super::load_lower::<_, _, false>(a, &mut factor);
    let mut memory = memory(llt::cholesky_in_place_scratch::<W>(n, par, Default::default()))?;
    let stack = MemStack::new(&mut memory);
    if llt::cholesky_in_place(columns_mut(&mut factor, n), Default::default(), par, stack, Default::default()).is_err()
    {
        return Ok(false);
    }
    copy::<W, W, false>(by_columns(&factor, [n, n]), out);
    Ok(out.chunks_mut(n).enumerate().all(|(at, row)| {
        row[at] = W::of_real(row[at].real());
        row[at + 1..].fill(W::zero());
        pivots::exceeds_rounding(row[at].squared(), cast::<T, W>(*a.at(at, at)).real().abs())
    }))
}

/// Replaces the row-major `x` by the solution for one triangle of `a`. `room` is used only if that must be converted.
pub(crate) fn solve_triangle<T: Number, W: Field>(
    a: Plane<'_, T>,
    is_lower: bool,
    room: &mut [W],
    x: &mut [W],
    may_thread: bool,
) {
    let (n, width) = (a.rows(), x.len() / a.rows());
    let a = retyped(a).unwrap_or_else(|| {
        copy::<_, _, false>(a, room);
        Plane::from_slice(room, n, n)
    });
    let (x, par) = (MatMut::from_row_major_slice_mut(x, n, width), parallelism([n, n, width], may_thread));
    if is_lower {
        triangular::solve_lower_triangular_in_place(a.for_faer(), x, par);
    } else {
        triangular::solve_upper_triangular_in_place(a.for_faer(), x, par);
    }
}
