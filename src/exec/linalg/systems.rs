//! Determinants, linear systems and Cholesky factors.

use num_traits::{Float as _, One, Zero};

use super::batch::{Outputs, Routine, Task};
use super::copies::{all_fit, copy, is_finite};
use super::fault::Fault;
#[cfg(feature = "linalg")]
use super::large;
use super::{MOST_UNROLLED, Work};
use crate::element::{Field, Inexact, Number, Re, cast};
use crate::exec::job::Job;
use crate::exec::make;
use crate::kernel::linalg::determinant::Determinant;
use crate::kernel::linalg::{cofactors, elimination as kernel, take};
use crate::storage::Plane;

/// From this side on, faer eliminates faster. No `Inline` reaches it, so every kind of tensor has the same bits.
pub(crate) const LARGE_FROM: usize = 96;

/// The determinant, if a closed formula is accurate for this matrix.
#[inline(always)]
pub(crate) fn det_by_formula<T: Inexact>(a: Plane<'_, T>) -> Option<T> {
    cofactors::det(&few(a)?[..a.rows() * a.cols()]).map(cast)
}

/// The inverse in the first elements, if a closed formula is accurate for this matrix.
#[inline(always)]
pub(crate) fn inverse_by_formula<T: Inexact>(a: Plane<'_, T>) -> Option<[Re<Work<T>>; 9]> {
    let (work, mut inverse, len) = (few(a)?, [Zero::zero(); 9], a.rows() * a.cols());
    let is_accurate = cofactors::invert(&work[..len], &mut inverse[..len]);
    (is_accurate && (size_of::<T>() == size_of::<Work<T>>() || all_fit::<_, T>(&inverse))).then_some(inverse)
}

/// The elements of a real matrix that is small enough for [`cofactors`].
#[inline(always)]
fn few<T: Inexact>(a: Plane<'_, T>) -> Option<[Re<Work<T>>; 9]> {
    let (n @ (2 | 3), false) = (a.rows(), Work::<T>::IS_COMPLEX) else { return None };
    let mut work = [Zero::zero(); 9];
    copy::<_, _, true>(a, &mut work[..n * n]);
    Some(work)
}

/// The room has the matrix's size, here and in the two functions below.
#[inline(always)]
pub(crate) fn det<T: Inexact, const UNROLLED: bool, const LARGE: bool>(
    task: Task<'_, T, Work<T>>,
) -> Result<Determinant<Work<T>>, Fault> {
    let Task { a, room, .. } = task;
    #[cfg(feature = "linalg")]
    if const { LARGE }
        && a.rows() >= LARGE_FROM
        && let Some(lu) = large::Lu::of(a, room, task.may_thread)?
    {
        return Ok(lu.det());
    }
    copy::<_, _, UNROLLED>(a, room);
    let det = kernel::det::<_, UNROLLED>(room, a.rows());
    let nan = Re::<Work<T>>::nan();
    Ok(if det.is_zero() && !is_finite(a, |_, _| true) { Determinant::of(Field::of_parts(nan, nan)) } else { det })
}

/// Leaves in `x` the solution for the right-hand side, or else the inverse.
#[inline(always)]
pub(crate) fn solve<T: Inexact, const UNROLLED: bool, const LARGE: bool>(
    task: Task<'_, T, Work<T>>,
    inverts: bool,
    x: &mut [Work<T>],
) -> Result<(), Fault> {
    let Task { a, b, room, .. } = task;
    let (n, width) = (a.rows(), if inverts { a.cols() } else { b.cols() });
    #[cfg(feature = "linalg")]
    if const { LARGE }
        && n >= LARGE_FROM
        && let Some(lu) = large::Lu::of(a, room, task.may_thread)?
    {
        lu.solve((!inverts).then_some(b), x)?;
        return fitting(b, x);
    }
    start_solution::<T, UNROLLED>(b, inverts, x);
    copy::<_, _, UNROLLED>(a, room);
    if const { UNROLLED } {
        if !kernel::solve_if_plainly_regular(room, n, x, width) {
            if width > 2 * MOST_UNROLLED {
                return solve_out_of_line(Task::alone(a, Some(b), room), inverts, x);
            }
            x.copy_from_slice(&solve_small_out_of_line(a, b, inverts)?[..n * width]);
        }
    } else if !kernel::solve(room, n, x, width)? {
        return Err(unsolvable(a, |_, _| true));
    }
    fitting(b, x)
}

#[inline(always)]
fn start_solution<T: Inexact, const UNROLLED: bool>(b: Plane<'_, T>, inverts: bool, x: &mut [Work<T>]) {
    if inverts {
        x.fill(Zero::zero());
        (0..b.rows()).for_each(|i| x[i * b.rows() + i] = One::one());
    } else {
        copy::<_, _, UNROLLED>(b, x);
    }
}

#[cold]
#[inline(never)]
fn solve_out_of_line<T: Inexact>(task: Task<'_, T, Work<T>>, inverts: bool, x: &mut [Work<T>]) -> Result<(), Fault> {
    solve::<T, false, false>(task, inverts, x)
}

/// It has room of its own, so that the caller's can stay in registers.
#[cold]
#[inline(never)]
fn solve_small_out_of_line<T: Inexact>(
    a: Plane<'_, T>,
    b: Plane<'_, T>,
    inverts: bool,
) -> Result<[Work<T>; 2 * MOST_UNROLLED * MOST_UNROLLED], Fault> {
    let (mut room, mut x) = ([Zero::zero(); MOST_UNROLLED * MOST_UNROLLED], [Zero::zero(); _]);
    let (n, width) = (a.rows(), if inverts { a.cols() } else { b.cols() });
    solve_out_of_line(Task::alone(a, Some(b), &mut room[..n * n]), inverts, &mut x[..n * width])?;
    Ok(x)
}

/// Leaves the lower factor in the room.
#[inline(always)]
pub(crate) fn cholesky<T: Inexact, const UNROLLED: bool, const LARGE: bool>(
    task: Task<'_, T, Work<T>>,
) -> Result<(), Fault> {
    let Task { a, room, .. } = task;
    #[cfg(feature = "linalg")]
    if const { LARGE } && a.rows() >= LARGE_FROM {
        return if large::cholesky(a, room, task.may_thread)? { Ok(()) } else { Err(indefinite(a)) };
    }
    copy::<_, _, UNROLLED>(a, room);
    if kernel::cholesky::<_, UNROLLED>(room, a.rows()) { Ok(()) } else { Err(indefinite(a)) }
}

/// The result that the start of a working copy holds.
#[inline(always)]
pub(crate) fn rounded<W: Number, T: Number>(op: &'static str, dims: impl AsRef<[usize]>, work: &[W]) -> impl Job<T> {
    make::each(
        op,
        dims,
        #[inline(always)]
        |at| cast(work[at]),
    )
}

#[inline(always)]
pub(super) fn round_into<W: Number, T: Number>(work: &[W], out: &mut [T]) {
    out[..work.len()].iter_mut().zip(work).for_each(|(out, &x)| *out = cast(x));
}

/// Checks a solution for the right-hand side `b`.
#[inline(always)]
pub(super) fn fitting<T: Inexact>(b: Plane<'_, T>, x: &[Work<T>]) -> Result<(), Fault> {
    if all_fit::<_, T>(x) {
        return Ok(());
    }
    Err(if is_finite(b, |_, _| true) { Fault::Overflow } else { Fault::RightSideNotFinite })
}

#[cold]
fn unsolvable<T: Number>(a: Plane<'_, T>, read: fn(usize, usize) -> bool) -> Fault {
    if is_finite(a, read) { Fault::Singular } else { Fault::MatrixNotFinite }
}

#[cold]
fn indefinite<T: Number>(a: Plane<'_, T>) -> Fault {
    if is_finite(a, |row, col| col <= row) { Fault::Indefinite } else { Fault::MatrixNotFinite }
}

/// The items that the routines here have in common.
macro_rules! eliminates {
    ($second:ty) => {
        type Work = Work<T>;
        type First = T;
        type Second = $second;
        type Third = ();
        const MOST_UNROLLED: usize = MOST_UNROLLED;
        const LARGE_FROM: usize = LARGE_FROM;
        const IS_BRIEF: bool = true;
    };
}

/// The determinant, or with `LOGARITHM`, its sign and the logarithm of its magnitude.
pub(crate) struct Det<const LOGARITHM: bool>;

impl<T: Inexact, const LOGARITHM: bool> Routine<T> for Det<LOGARITHM> {
    eliminates!(T::Part);
    const COST: usize = 1;

    fn op(&self) -> &'static str {
        if LOGARITHM { "slogdet" } else { "det_batch" }
    }

    #[inline(always)]
    fn room(&self, [n, _]: [usize; 2], _: usize) -> usize {
        n * n
    }

    #[inline(always)]
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Work<T>>,
        out: Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        if !LOGARITHM && let Some(det) = det_by_formula(task.a) {
            out.0[0] = det;
            return Ok(());
        }
        let det = det::<T, UNROLLED, LARGE>(Task { room: &mut task.room[..task.a.rows().pow(2)], ..task })?;
        if LOGARITHM {
            let (sign, logarithm) = det.sign_and_logarithm();
            (out.0[0], out.1[0]) = (cast(sign), cast(logarithm));
        } else {
            out.0[0] = cast(det.value());
        }
        Ok(())
    }
}

/// The solution for a right-hand side, or the inverse.
pub(crate) struct Solution<const INVERTS: bool>;

impl<T: Inexact, const INVERTS: bool> Routine<T> for Solution<INVERTS> {
    eliminates!(());
    const COST: usize = if INVERTS { 3 } else { 2 };

    fn op(&self) -> &'static str {
        if INVERTS { "inverse" } else { "solve" }
    }

    #[inline(always)]
    fn room(&self, [n, _]: [usize; 2], width: usize) -> usize {
        n * (n + if INVERTS { n } else { width })
    }

    #[inline(always)]
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        mut task: Task<'_, T, Work<T>>,
        out: Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let n = task.a.rows();
        if INVERTS && let Some(inverse) = inverse_by_formula(task.a) {
            round_into(&inverse[..n * n], out.0);
            return Ok(());
        }
        let x = take(&mut task.room, n * if INVERTS { n } else { task.b.cols() });
        let task = Task { room: &mut task.room[..n * n], ..task };
        // One column is so common that it gets a kernel of its own.
        if const { UNROLLED && !INVERTS } && task.b.cols() == 1 {
            solve::<T, UNROLLED, LARGE>(Task { b: task.b.block(0..n, 0..1), ..task }, false, &mut x[..n])?;
        } else {
            solve::<T, UNROLLED, LARGE>(task, INVERTS, x)?;
        }
        round_into(x, out.0);
        Ok(())
    }
}

pub(crate) struct Cholesky;

impl<T: Inexact> Routine<T> for Cholesky {
    eliminates!(());
    const COST: usize = 1;

    fn op(&self) -> &'static str {
        "cholesky"
    }

    #[inline(always)]
    fn room(&self, [n, _]: [usize; 2], _: usize) -> usize {
        n * n
    }

    #[inline(always)]
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Work<T>>,
        out: Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let room = &mut task.room[..task.a.rows().pow(2)];
        cholesky::<T, UNROLLED, LARGE>(Task { room, ..task })?;
        round_into(room, out.0);
        Ok(())
    }
}

/// The solution for one triangle of the matrix.
pub(crate) struct Triangular<const LOWER: bool>;

impl<T: Inexact, const LOWER: bool> Routine<T> for Triangular<LOWER> {
    eliminates!(());
    const COST: usize = 1;

    fn op(&self) -> &'static str {
        if LOWER { "solve_lower" } else { "solve_upper" }
    }

    #[inline(always)]
    fn room(&self, [n, _]: [usize; 2], width: usize) -> usize {
        n * (n + width)
    }

    #[inline(always)]
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Work<T>>,
        out: Outputs<'_, T, Self>,
    ) -> Result<(), Fault> {
        let Task { a, b, mut room, .. } = task;
        let ([n, width], read): (_, fn(usize, usize) -> bool) =
            (b.dims(), |row, col| if LOWER { col <= row } else { row <= col });
        // An infinite pivot would give zeros, where any other element that is not finite shows in the solution.
        if (0..n).any(|at| a.at(at, at).is_zero() || T::left_the_range(*a.at(at, at))) {
            return Err(unsolvable(a, read));
        }
        let x = take(&mut room, n * width);
        copy::<_, _, UNROLLED>(b, x);
        'solve: {
            #[cfg(feature = "linalg")]
            if const { LARGE } && n >= LARGE_FROM {
                break 'solve large::solve_triangle(a, LOWER, room, x, task.may_thread);
            }
            let room = &mut room[..n * n];
            copy::<_, _, UNROLLED>(a, room);
            if LOWER {
                break 'solve kernel::solve_lower::<_, UNROLLED>(room, n, x, width);
            }
            kernel::solve_upper::<_, UNROLLED>(room, n, x, width);
        }
        fitting(b, x).map_err(|fault| if is_finite(a, read) { fault } else { Fault::MatrixNotFinite })?;
        round_into(x, out.0);
        Ok(())
    }
}
