//! Eigenvalues and eigenvectors.

use faer::ColMut;
use faer::complex::Complex;
use faer::diag::DiagMut;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::{self, ComputeEigenvectors};
use num_traits::{Float as _, Zero};

use super::{Fault, are_bounded, by_columns, columns_mut, memory, parallelism, with_matrix, zeros};
use crate::element::{Field, Number, Re, cast};
use crate::kernel::linalg::householder::add_multiple;
use crate::kernel::linalg::{largest, schur};
use crate::storage::{Alike, NoMemory, Plane};

fn diagonal<W>(values: &mut [W]) -> DiagMut<'_, W> {
    ColMut::from_slice_mut(values).as_diagonal_mut()
}

fn wanted(vectors: bool) -> ComputeEigenvectors {
    if vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No }
}

/// Decomposes the lower triangle. `vectors` are column-major. Gives the scale that the values are of.
pub(crate) fn eigh<T: Number, W: Field>(
    a: Plane<'_, T>,
    values: &mut [W::Re],
    mut vectors: Option<&mut [W]>,
    may_thread: bool,
) -> Result<Option<W::Re>, Fault> {
    with_matrix(a, true, |a: Plane<'_, W>| {
        let (n, par) = (a.rows(), parallelism([a.rows(); 3], may_thread));
        let mut memory =
            memory(evd::self_adjoint_evd_scratch::<W>(n, wanted(vectors.is_some()), par, Default::default()))?;
        let (mut found, basis) = (zeros::<W>(n)?, vectors.as_deref_mut().map(|vectors| columns_mut(vectors, n)));
        let stack = MemStack::new(&mut memory);
        let outcome = evd::self_adjoint_evd(a.for_faer(), diagonal(&mut found), basis, par, stack, Default::default());
        values.iter_mut().zip(found.iter()).for_each(|(value, found)| *value = found.real());
        Ok(outcome.is_ok() && are_bounded(values) && vectors.is_none_or(|vectors| are_bounded(vectors)))
    })
}

/// Decomposes a normalised, column-major matrix. `vectors` may be empty. Of two conjugates, that above the real axis is
/// first, and only it gets a vector.
pub(crate) fn eig<W: Field>(
    a: &[W],
    values: &mut [W::Closure],
    vectors: &mut [W::Closure],
    may_thread: bool,
) -> Result<bool, NoMemory> {
    let (n, has_vectors) = (values.len(), !vectors.is_empty());
    let par = parallelism([n; 3], may_thread);
    let mut memory = memory(evd::evd_scratch::<W>(n, wanted(false), wanted(has_vectors), par, Default::default()))?;
    let (stack, nan) = (MemStack::new(&mut memory), Re::<W>::nan());
    // faer does not say if its iteration gave up, but then it leaves some of these as they are.
    let outcome = if const { W::IS_COMPLEX } {
        let matrix: std::vec::Vec<_> = a.iter().map(|x| Complex::new(x.real(), x.imag())).collect();
        let (mut found, mut basis) = (std::vec![Complex::new(nan, nan); n], std::vec![Complex::zero(); vectors.len()]);
        let right = has_vectors.then(|| columns_mut(&mut basis, n));
        let matrix = by_columns(&matrix, [n, n]).for_faer();
        let outcome = evd::evd_cplx::<W::Re>(matrix, diagonal(&mut found), None, right, par, stack, Default::default());
        for (out, x) in values.iter_mut().chain(&mut *vectors).zip(found.iter().chain(&basis)) {
            *out = Field::of_parts(x.re, x.im);
        }
        outcome
    } else {
        let (mut parts, mut basis) = (zeros::<W::Re>(2 * n)?, zeros::<W::Re>(vectors.len())?);
        parts.fill(nan);
        let ((real, imag), right) = (parts.split_at_mut(n), has_vectors.then(|| columns_mut(&mut basis, n)));
        let matrix = by_columns(Alike::new().expect("a real number").slice(a), [n, n]).for_faer();
        let outcome =
            evd::evd_real::<W::Re>(matrix, diagonal(real), diagonal(imag), None, right, par, stack, Default::default());
        let mut col = 0;
        while col < n {
            // A pair has the real parts of its vector in one column, and the imaginary parts in the next.
            let is_pair = !imag[col].is_zero() && col + 1 < n;
            values[col] = Field::of_parts(real[col], imag[col].abs());
            if is_pair {
                values[col + 1] = values[col].conjugate();
            }
            let sign = if imag[col] < Zero::zero() { -W::one().real() } else { W::one().real() };
            for at in (col * n..(col + 1) * n).filter(|_| has_vectors) {
                vectors[at] = Field::of_parts(basis[at], if is_pair { basis[at + n] * sign } else { Zero::zero() });
                if is_pair {
                    vectors[at + n] = vectors[at].conjugate();
                }
            }
            col += 1 + usize::from(is_pair);
        }
        outcome
    };
    Ok(outcome.is_ok() && are_bounded(values) && are_bounded(vectors) && agree(a, values, vectors)?)
}

/// Whether the values add up to the trace, and the matrix takes a mixture of the vectors where the values do. faer's vectors
/// can be wrong where eigenvalues are nearly equal. This normalises them.
fn agree<W: Field>(a: &[W], values: &[W::Closure], vectors: &mut [W::Closure]) -> Result<bool, NoMemory> {
    let n = values.len();
    let (mut mixture, mut residual) = (zeros::<W::Closure>(n)?, zeros::<W::Closure>(n)?);
    for (at, (vector, &value)) in vectors.chunks_mut(n).zip(values).enumerate() {
        schur::normalise_vector(vector);
        // Unequal weights, so that the errors of two vectors do not cancel.
        let weight: W::Closure = cast(1.0 + at as f64 / n as f64);
        add_multiple(&mut mixture, weight, vector);
        add_multiple(&mut residual, -(weight * value), vector);
    }
    for (column, &weight) in a.chunks(n).zip(mixture.iter()) {
        residual.iter_mut().zip(column).for_each(|(sum, &x)| *sum += weight * cast::<W, W::Closure>(x));
    }
    let excess: W::Closure = (0..n).map(|at| values[at] - cast::<W, W::Closure>(a[at * n + at])).sum();
    let norm = a.iter().map(|x| cast::<_, f64>(x.squared())).sum::<f64>().sqrt();
    let rounding = cast::<_, W::Re>(8.0 * n as f64 * norm) * Re::<W>::epsilon();
    Ok(are_bounded(&residual) && largest(&residual) <= rounding && excess.size() <= rounding)
}
