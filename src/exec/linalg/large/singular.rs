//! The singular value decomposition.

use faer::dyn_stack::MemStack;
use faer::linalg::svd::{self, ComputeSvdVectors, SvdParams};
use faer::{Auto, ColMut, MatMut, Par};

use super::{
    Fault, are_bounded, by_columns, columns_mut, copy, memory, parallelism, triangularise, with_matrix, zeros,
};
use crate::element::{Field, Number};
use crate::storage::{NoMemory, Plane};

/// Decomposes a matrix that is no wider than it is tall. `vectors` get `U` and `V`, in column-major order. Gives the scale
/// that the values are of.
pub(crate) fn svd<T: Number, W: Field>(
    a: Plane<'_, T>,
    values: &mut [W::Re],
    vectors: Option<[&mut [W]; 2]>,
    may_thread: bool,
) -> Result<Option<W::Re>, Fault> {
    with_matrix(a, false, |a| of_any_height(a, values, vectors, may_thread))
}

fn of_any_height<W: Field>(
    a: Plane<'_, W>,
    values: &mut [W::Re],
    mut vectors: Option<[&mut [W]; 2]>,
    may_thread: bool,
) -> Result<bool, NoMemory> {
    let [m, k] = a.dims();
    // This is where faer would begin with its own QR factorisation.
    let is_tall = m as f64 / k as f64 > <SvdParams as Auto<W>>::auto().qr_ratio_threshold;
    let rows = if is_tall { k } else { m };
    let par = parallelism([rows, k, k], may_thread);
    if is_tall && let Some([left, _]) = &mut vectors {
        left.fill(W::zero());
    }
    let top = vectors.as_mut().map(|[left, right]| [columns_mut(left, m).subrows_mut(0, rows), columns_mut(right, k)]);
    let converged = if is_tall {
        let (mut reflected, mut triangle) = (zeros(m * k)?, zeros(k * k)?);
        copy::<W, W, false>(a.t(), &mut reflected);
        let blocks = triangularise(&mut reflected, m, k, may_thread)?;
        (0..k).for_each(|col| triangle[col * k..][..=col].copy_from_slice(&reflected[col * m..][..=col]));
        let converged = of_squarish(by_columns(&triangle, [k, k]), values, top, par)?;
        if let Some([left, _]) = &mut vectors {
            blocks.multiply(by_columns(&reflected, [m, k]).for_faer(), columns_mut(left, m), false)?;
        }
        converged
    } else {
        of_squarish(a, values, top, par)?
    };
    Ok(converged && are_bounded(values) && vectors.is_none_or(|both| both.iter().all(|side| are_bounded(side))))
}

fn of_squarish<W: Field>(
    a: Plane<'_, W>,
    values: &mut [W::Re],
    vectors: Option<[MatMut<'_, W>; 2]>,
    par: Par,
) -> Result<bool, NoMemory> {
    let wanted = if vectors.is_some() { ComputeSvdVectors::Thin } else { ComputeSvdVectors::No };
    let mut memory = memory(svd::svd_scratch::<W>(a.rows(), a.cols(), wanted, wanted, par, Default::default()))?;
    let (mut found, (left, right)) = (zeros::<W>(values.len())?, vectors.map(|[left, right]| (left, right)).unzip());
    let diagonal = ColMut::from_slice_mut(&mut found).as_diagonal_mut();
    let outcome = svd::svd(a.for_faer(), diagonal, left, right, par, MemStack::new(&mut memory), Default::default());
    values.iter_mut().zip(found.iter()).for_each(|(value, found)| *value = found.real());
    Ok(outcome.is_ok())
}
