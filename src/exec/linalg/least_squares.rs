//! What follows from the singular values that are not noise: the rank, the pseudo-inverse, and least squares.

use num_traits::{Float as _, Zero};

use super::Work;
use super::batch::{Outputs, Routine, Task};
use super::copies::{all_fit, by_columns, copy};
use super::factors::{LARGE_FROM, MOST_UNROLLED_TO_ITERATE, Singular};
use super::fault::Fault;
#[cfg(feature = "linalg")]
use super::large;
use super::systems::{fitting, round_into};
use crate::element::{Field, Inexact, Re, cast};
use crate::error::{Result, error};
use crate::kernel::linalg::{elimination, householder, normalise, take};
use crate::storage::Plane;

/// The share of the largest singular value up to which another counts as zero. The default is epsilon times the longer side.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance(Option<f64>);

impl Tolerance {
    #[inline(always)]
    pub(crate) fn new(op: &'static str, rtol: Option<f64>) -> Result<Self> {
        match rtol {
            Some(rtol) if rtol.is_nan() || rtol < 0.0 => {
                Err(error!(Argument, op, "the tolerance must be zero or more, not {rtol}"))
            }
            _ => Ok(Self(rtol)),
        }
    }

    /// How many of the descending `values`, of a matrix of these lengths, are not zero.
    #[inline(always)]
    fn rank<W: Field>(self, values: &[W::Re], [m, n]: [usize; 2]) -> usize {
        let share = self.share::<W>([m, n]);
        values.iter().filter(|&&value| value > values[0] * share).count()
    }

    #[inline(always)]
    fn share<W: Field>(self, [m, n]: [usize; 2]) -> W::Re {
        self.0.map_or(Re::<W>::epsilon() * cast::<_, W::Re>(m.max(n)), cast)
    }
}

/// The items that the routines here have in common.
macro_rules! decomposes {
    ($op:literal, $out:ty, $cost:literal) => {
        type Work = Work<T>;
        type First = $out;
        type Second = ();
        type Third = ();
        const COST: usize = $cost;
        const MOST_UNROLLED: usize = MOST_UNROLLED_TO_ITERATE;
        const LARGE_FROM: usize = LARGE_FROM;

        fn op(&self) -> &'static str {
            $op
        }
    };
}

pub(crate) struct Rank(pub(crate) Tolerance);

impl<T: Inexact> Routine<T> for Rank {
    decomposes!("matrix_rank", usize, 12);

    #[inline(always)]
    fn room(&self, dims: [usize; 2], _: usize) -> usize {
        Singular::<Work<T>>::room(dims)
    }

    #[inline(always)]
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Work<T>>,
        out: Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let dims = task.a.dims();
        out.0[0] = self.0.rank::<Work<T>>(Singular::of::<T, UNROLLED, LARGE>(task, false)?.values, dims);
        Ok(())
    }
}

/// Two matrices whose product, times the scale of `factors`, is the pseudo-inverse of one of these lengths.
#[inline(always)]
fn inverted<'r, W: Field>(factors: Singular<'r, W>, rank: usize, [m, n]: [usize; 2]) -> [Plane<'r, W>; 2] {
    let Singular { left, values, right, .. } = factors;
    for at in 0..rank {
        right[at * n..][..n].iter_mut().for_each(|x| *x = x.conjugate().unscaled(values[at]));
    }
    if W::IS_COMPLEX {
        left.iter_mut().for_each(|x| *x = x.conjugate());
    }
    [by_columns(right, [n, rank]), Plane::from_slice(left, rank, m)]
}

/// Writes a row-major product. It is a small part of the work beside the decomposition.
#[inline(always)]
fn multiply<W: Field, const LARGE: bool>(a: Plane<'_, W>, b: Plane<'_, W>, out: &mut [W], _may_thread: bool) {
    #[cfg(feature = "linalg")]
    if const { LARGE } && a.cols() >= LARGE_FROM {
        return large::multiply(a, b, out, _may_thread);
    }
    for row in 0..a.rows() {
        let out = &mut out[row * b.cols()..][..b.cols()];
        out.fill(W::zero());
        for inner in 0..a.cols() {
            let weight = *a.at(row, inner);
            out.iter_mut().enumerate().for_each(|(col, sum)| *sum += weight * *b.at(inner, col));
        }
    }
}

pub(crate) struct PseudoInverse(pub(crate) Tolerance);

impl<T: Inexact> Routine<T> for PseudoInverse {
    decomposes!("pinv", T, 28);

    #[inline(always)]
    fn room(&self, [m, n]: [usize; 2], _: usize) -> usize {
        m * n + Singular::<Work<T>>::room([m, n])
    }

    #[inline(always)]
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        mut task: Task<'_, T, Work<T>>,
        out: Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let (dims, may_thread) = (task.a.dims(), task.may_thread);
        let inverse = take(&mut task.room, dims[0] * dims[1]);
        let factors = Singular::of::<T, UNROLLED, LARGE>(task, true)?;
        let (scale, rank) = (factors.scale, self.0.rank::<Work<T>>(factors.values, dims));
        let [first, second] = inverted(factors, rank, dims);
        multiply::<_, LARGE>(first, second, inverse, may_thread);
        inverse.iter_mut().for_each(|x| *x = x.scaled(scale));
        round_into(inverse, out.0);
        if all_fit::<_, T>(inverse) { Ok(()) } else { Err(Fault::Overflow) }
    }
}

/// Writes the solution for the triangle `r`, unless a singular value may be as little as `share` of the largest. The norms of
/// `r` and of its inverse bound that ratio, at a tenth of the cost of the values.
#[inline(always)]
fn solve_if_of_full_rank<W: Field, const UNROLLED: bool, const LARGE: bool>(
    Task { a: r, b, mut room, may_thread: _may_thread }: Task<'_, W, W>,
    share: W::Re,
    x: &mut [W],
) -> bool {
    let n = r.rows();
    let (triangle, inverse) = (take(&mut room, n * n), take(&mut room, n * n));
    copy::<_, _, UNROLLED>(r, triangle);
    let solve = |x: &mut [W]| {
        #[cfg(feature = "linalg")]
        if const { LARGE } && n >= super::systems::LARGE_FROM {
            return large::solve_triangle::<W, W>(r, false, &mut [], x, _may_thread);
        }
        elimination::solve_upper::<_, UNROLLED>(triangle, n, x, x.len() / n);
    };
    inverse.fill(W::zero());
    inverse.iter_mut().step_by(n + 1).for_each(|x| *x = W::one());
    solve(inverse);
    let norm = |all: &[W]| all.iter().fold(Re::<W>::zero(), |sum, x| sum + x.squared()).sqrt();
    // The margin is for the inverse's own rounding.
    let is_full = norm(triangle) * norm(inverse) * share < cast(0.25);
    if is_full {
        copy::<_, _, UNROLLED>(b, x);
        solve(x);
    }
    is_full
}

pub(crate) struct LeastSquares(pub(crate) Tolerance);

impl<T: Inexact> Routine<T> for LeastSquares {
    decomposes!("lstsq", T, 12);

    #[inline(always)]
    fn room(&self, [m, n]: [usize; 2], width: usize) -> usize {
        let k = m.min(n);
        m * (n + width) + (k + n) * width + Singular::<Work<T>>::room([k, n])
    }

    /// Reflections first make a tall system square, so that no tall basis is ever formed.
    #[inline(always)]
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Work<T>>,
        out: Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let Task { a, b, mut room, may_thread } = task;
        let ([m, n], width) = (a.dims(), b.cols());
        let k = m.min(n);
        let (both, projected, x) =
            (take(&mut room, m * (n + width)), take(&mut room, k * width), take(&mut room, n * width));
        let (left, right) = both.split_at_mut(m * n);
        copy::<_, _, UNROLLED>(a.t(), left);
        copy::<_, _, UNROLLED>(b.t(), right);
        let outer_scale = normalise(left).ok_or(Fault::MatrixNotFinite)?;
        if !all_fit::<_, T>(right) {
            return Err(Fault::RightSideNotFinite);
        }
        if m >= n {
            'reflect: {
                #[cfg(feature = "linalg")]
                if const { LARGE } && n >= LARGE_FROM {
                    large::triangularise(both, m, n, may_thread)?;
                    break 'reflect;
                }
                break 'reflect householder::triangularise::<_, UNROLLED>(both, [m, n + width], &mut room[..n]);
            }
            (0..n).for_each(|col| both[col * m..][col + 1..n].fill(Zero::zero()));
        }

        let both = by_columns(both, [m, n + width]);
        let (a, reflected) = (both.block(0..k, 0..n), both.block(0..k, n..n + width));
        let share = self.0.share::<Work<T>>([m, n]).max(Tolerance(None).share::<Work<T>>([m, n]));
        let task = Task { a, b: reflected, room: &mut *room, may_thread };
        if m >= n && !x.is_empty() && solve_if_of_full_rank::<_, UNROLLED, LARGE>(task, share, x) {
            x.iter_mut().for_each(|x| *x = x.scaled(outer_scale));
            round_into(x, out.0);
            return fitting(b, x);
        }
        let task = Task { may_thread, ..Task::alone(a, None, room) };
        let factors = Singular::of::<Work<T>, UNROLLED, LARGE>(task, true)?;
        let (scale, rank) = (factors.scale, self.0.rank::<Work<T>>(factors.values, [m, n]));
        let [first, second] = inverted(factors, rank, [k, n]);
        multiply::<_, LARGE>(second, reflected, projected, may_thread);
        multiply::<_, LARGE>(first, Plane::from_slice(projected, rank, width), x, may_thread);
        x.iter_mut().for_each(|x| *x = x.scaled(scale).scaled(outer_scale));
        round_into(x, out.0);
        fitting(b, x)
    }
}
