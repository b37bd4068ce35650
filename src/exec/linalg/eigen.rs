//! The eigenvalues and eigenvectors of any square matrix.

use num_traits::Zero;

use super::Work;
use super::batch::{Outputs, Routine, Task};
use super::copies::{all_fit, copy};
use super::fault::Fault;
#[cfg(feature = "linalg")]
use super::large;
use crate::element::{Field, Inexact, cast};
use crate::kernel::linalg::{normalise, schur, take, take_reals};
use crate::storage::Alike;

/// From this side on, faer is faster.
const LARGE_FROM: usize = 32;

type Closure<T> = <Work<T> as Field>::Closure;

pub(crate) struct Eig<const VECTORS: bool>;

impl<T: Inexact, const VECTORS: bool> Routine<T> for Eig<VECTORS> {
    type Work = Closure<T>;
    type First = T::Eigenvalue;
    type Second = T::Eigenvalue;
    type Third = ();
    const COST: usize = if VECTORS { 80 } else { 40 };
    const MOST_UNROLLED: usize = 0;
    const LARGE_FROM: usize = LARGE_FROM;

    fn op(&self) -> &'static str {
        if VECTORS { "eig" } else { "eigvals" }
    }

    fn room(&self, [n, _]: [usize; 2], _: usize) -> usize {
        n * (if VECTORS { 2 * n } else { n } + 5)
    }

    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Closure<T>>,
        (w, v, _): Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let Task { a: source, mut room, .. } = task;
        let n = source.rows();
        if n == 0 {
            return Ok(());
        }
        let (a, vectors) = (take(&mut room, n * n), take(&mut room, if VECTORS { n * n } else { 0 }));
        let (values, origins, scales) = (take(&mut room, n), take_reals(&mut room, n), take_reals(&mut room, n));
        let matrix = narrowed::<Work<T>>(a);
        copy::<_, _, false>(source.t(), matrix);
        if !all_fit::<_, T>(matrix) {
            return Err(Fault::MatrixNotFinite);
        }
        schur::balance(matrix, origins, scales);
        let scale = normalise(matrix).ok_or(Fault::Overflow)?;
        'decompose: {
            #[cfg(feature = "linalg")]
            if const { LARGE } && n >= LARGE_FROM && large::eig(matrix, values, vectors, task.may_thread)? {
                break 'decompose;
            }
            if !schur::reduce(matrix, n, narrowed::<Work<T>>(vectors), narrowed::<Work<T>>(room)) {
                return Err(Fault::NoConvergence);
            }
            widen::<Work<T>>(a);
            widen::<Work<T>>(vectors);
            break 'decompose schur::finish(a, !Work::<T>::IS_COMPLEX, values, vectors, room);
        }

        w.iter_mut().zip(&*values).for_each(|(out, value)| *out = cast(value.unscaled(scale)));
        let vector = &mut room[..n];
        for (col, balanced) in vectors.chunks(n).enumerate() {
            let is_real = !Work::<T>::IS_COMPLEX && values[col].imag().is_zero();
            if !Work::<T>::IS_COMPLEX && values[col].imag() < Zero::zero() {
                vector.iter_mut().for_each(|x| *x = x.conjugate());
            } else {
                for row in 0..n {
                    vector[cast::<_, usize>(origins[row])] = balanced[row].scaled(scales[row]);
                }
                schur::normalise_vector(vector);
            }
            if is_real {
                vector.iter_mut().for_each(|x| *x = Field::of_real(x.real()));
                schur::normalise_vector(vector);
            }
            (0..n).for_each(|row| v[row * n + col] = cast(vector[row]));
        }
        Ok(())
    }
}

/// The start of some room, as that for as many numbers of the field.
fn narrowed<W: Field>(room: &mut [W::Closure]) -> &mut [W] {
    let len = room.len();
    &mut Alike::new().expect("a number is its parts").slice_mut(room)[..len]
}

/// Makes complex numbers, in place, of those in the [`narrowed`] room.
fn widen<W: Field>(room: &mut [W::Closure]) {
    if !W::IS_COMPLEX {
        for at in (0..room.len()).rev() {
            room[at] = cast(narrowed::<W>(room)[at]);
        }
    }
}
