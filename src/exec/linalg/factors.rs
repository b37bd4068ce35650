//! The QR factorisation, the singular value decomposition, and the eigenvalues of a Hermitian matrix.

use num_traits::One;

use super::batch::{Outputs, Routine, Task};
use super::copies::{by_columns, copy};
use super::fault::Fault;
#[cfg(feature = "linalg")]
use super::large;
use super::systems::round_into;
use super::{MOST_UNROLLED, Work};
use crate::element::{Field, Inexact, Number, cast};
use crate::kernel::linalg::{hermitian, householder, normalise, singular, take, take_reals};
use crate::storage::Plane;

/// From this shorter side on, faer's blocks repay their planning.
pub(super) const LARGE_FROM: usize = 32;
/// Beyond this, most of an SVD's time goes to the iteration, whose loops cannot unroll.
pub(super) const MOST_UNROLLED_TO_ITERATE: usize = 4;

pub(crate) struct Qr;

impl<T: Inexact> Routine<T> for Qr {
    type Work = Work<T>;
    type First = T;
    type Second = T;
    type Third = ();
    const COST: usize = 3;
    const MOST_UNROLLED: usize = MOST_UNROLLED;
    const LARGE_FROM: usize = LARGE_FROM;

    fn op(&self) -> &'static str {
        "qr"
    }

    #[inline(always)]
    fn room(&self, [m, n]: [usize; 2], _: usize) -> usize {
        m * n + m.min(n)
    }

    #[inline(always)]
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Work<T>>,
        (q, r, _): Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let Task { a: source, mut room, .. } = task;
        let [m, n] = source.dims();
        let k = m.min(n);
        let (a, taus) = (take(&mut room, m * n), take(&mut room, k));
        copy::<_, _, UNROLLED>(source.t(), a);
        #[cfg(feature = "linalg")]
        if const { LARGE } && k >= LARGE_FROM {
            let basis = large::qr(a, [m, n], task.may_thread)?;
            store_upper::<_, _, false>(by_columns(a, [m, n]), r);
            copy::<_, _, false>(by_columns(&basis, [m, k]), q);
            return Ok(());
        }
        householder::triangularise::<_, UNROLLED>(a, [m, n], taus);
        store_upper::<_, _, UNROLLED>(by_columns(a, [m, n]), r);
        householder::expand::<_, UNROLLED>(a, m, taus);
        copy::<_, _, UNROLLED>(by_columns(a, [m, k]), q);
        Ok(())
    }
}

/// Writes the upper triangle, with no more rows than columns, and zeros under it.
#[inline(always)]
fn store_upper<W: Field, T: Number, const UNROLLED: bool>(a: Plane<'_, W>, out: &mut [T]) {
    let [rows, cols] = [a.rows().min(a.cols()), a.cols()];
    copy::<_, _, UNROLLED>(a.block(0..rows, 0..cols), out);
    (0..rows).for_each(|row| out[row * cols..][..row].fill(T::zero()));
}

/// A matrix times `scale` is `left`, times the diagonal of `values`, times the plain transpose of `right`. Those are
/// column-major, and mean nothing unless vectors were wanted.
pub(super) struct Singular<'r, W: Field> {
    pub(super) left: &'r mut [W],
    pub(super) values: &'r mut [W::Re],
    pub(super) right: &'r mut [W],
    pub(super) scale: W::Re,
}

impl<'r, W: Field> Singular<'r, W> {
    #[inline(always)]
    pub(super) fn room([m, n]: [usize; 2]) -> usize {
        let (long, k) = (m.max(n), m.min(n));
        if k == 0 { 0 } else { (long + k + 1) * k + singular::room([long, k]) }
    }

    #[inline(always)]
    pub(super) fn of<T: Number, const UNROLLED: bool, const LARGE: bool>(
        task: Task<'r, T, W>,
        vectors: bool,
    ) -> Result<Self, Fault> {
        let Task { a, mut room, .. } = task;
        let is_wide = a.rows() < a.cols();
        let a = if is_wide { a.t() } else { a };
        let [long, k] = a.dims();
        let (tall, values, square) = (take(&mut room, long * k), take_reals(&mut room, k), take(&mut room, k * k));
        let scale = 'scale: {
            if k == 0 {
                break 'scale One::one();
            }
            #[cfg(feature = "linalg")]
            if const { LARGE }
                && k >= LARGE_FROM
                && let Some(scale) =
                    large::svd(a, values, vectors.then_some([&mut *tall, &mut *square]), task.may_thread)?
            {
                break 'scale scale;
            }
            copy::<_, _, UNROLLED>(a.t(), tall);
            let scale = normalise(tall).ok_or(Fault::MatrixNotFinite)?;
            if !singular::decompose::<_, UNROLLED>(tall, values, square, vectors, room) {
                return Err(Fault::NoConvergence);
            }
            scale
        };
        if W::IS_COMPLEX && vectors {
            square.iter_mut().for_each(|x| *x = x.conjugate());
        }
        let (left, right) = if is_wide { (square, tall) } else { (tall, square) };
        Ok(Self { left, values, right, scale })
    }
}

#[inline(always)]
fn store_unscaled<R: Field<Re = R>, T: Number>(values: &[R], scale: R, out: &mut [T]) {
    // A power of two has an exact reciprocal.
    let factor = R::one() / scale;
    out[..values.len()].iter_mut().zip(values).for_each(|(out, &value)| *out = cast(value * factor));
}

pub(crate) struct Svd<const VECTORS: bool>;

impl<T: Inexact, const VECTORS: bool> Routine<T> for Svd<VECTORS> {
    type Work = Work<T>;
    type First = T;
    type Second = T::Part;
    type Third = T;
    const COST: usize = if VECTORS { 24 } else { 12 };
    const MOST_UNROLLED: usize = MOST_UNROLLED_TO_ITERATE;
    const LARGE_FROM: usize = LARGE_FROM;

    fn op(&self) -> &'static str {
        if VECTORS { "svd" } else { "svdvals" }
    }

    #[inline(always)]
    fn room(&self, dims: [usize; 2], _: usize) -> usize {
        Singular::<Work<T>>::room(dims)
    }

    #[inline(always)]
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Work<T>>,
        (u, s, vt): Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let rows = task.a.rows();
        let Singular { left, values, right, scale } = Singular::of::<T, UNROLLED, LARGE>(task, VECTORS)?;
        store_unscaled(values, scale, s);
        if VECTORS {
            copy::<_, _, UNROLLED>(by_columns(left, [rows, values.len()]), u);
            round_into(right, vt);
        }
        Ok(())
    }
}

pub(crate) struct Eigh<const VECTORS: bool>;

impl<T: Inexact, const VECTORS: bool> Routine<T> for Eigh<VECTORS> {
    type Work = Work<T>;
    type First = T::Part;
    type Second = T;
    type Third = ();
    const COST: usize = if VECTORS { 14 } else { 8 };
    const MOST_UNROLLED: usize = MOST_UNROLLED;
    const LARGE_FROM: usize = LARGE_FROM;

    fn op(&self) -> &'static str {
        if VECTORS { "eigh" } else { "eigvalsh" }
    }

    #[inline(always)]
    fn room(&self, [n, _]: [usize; 2], _: usize) -> usize {
        n * (n + 1 + hermitian::ROOM)
    }

    #[inline(always)]
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Work<T>>,
        (w, v, _): Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let Task { a: source, mut room, .. } = task;
        let n = source.rows();
        let (a, values) = (take(&mut room, n * n), take_reals(&mut room, n));
        let scale = 'scale: {
            if n == 0 {
                break 'scale One::one();
            }
            #[cfg(feature = "linalg")]
            if const { LARGE }
                && n >= LARGE_FROM
                && let Some(scale) = large::eigh(source, values, VECTORS.then_some(&mut *a), task.may_thread)?
            {
                break 'scale scale;
            }
            load_lower::<_, _, UNROLLED>(source, a);
            let scale = normalise(a).ok_or(Fault::MatrixNotFinite)?;
            if !hermitian::decompose::<_, UNROLLED>(a, values, VECTORS, room) {
                return Err(Fault::NoConvergence);
            }
            scale
        };
        store_unscaled(values, scale, w);
        if VECTORS {
            copy::<_, _, UNROLLED>(by_columns(a, [n, n]), v);
        }
        Ok(())
    }
}

/// Copies the lower triangle in column-major order, with a real diagonal and zeros above it.
#[inline(always)]
pub(super) fn load_lower<T: Number, W: Field, const UNROLLED: bool>(source: Plane<'_, T>, a: &mut [W]) {
    let n = source.rows();
    copy::<_, _, UNROLLED>(source.t(), a);
    for col in 0..n {
        a[col * n..][..col].fill(W::zero());
        a[col * n + col] = W::of_real(a[col * n + col].real());
    }
}
