//! Runs a routine on each matrix of a batch, with working room, and threads if there is enough to do.

use super::fault::Fault;
use crate::element::{Inexact, Number};
use crate::error::Result;
use crate::exec::parallel;
use crate::kernel::linalg::take;
use crate::storage::{NoMemory, Plane, Scratch, Strided};

/// What a routine works on.
pub(crate) struct Task<'t, T, W> {
    pub(crate) a: Plane<'t, T>,
    /// The right-hand side, which has no columns if there is none.
    pub(crate) b: Plane<'t, T>,
    /// It holds what an earlier matrix left.
    pub(crate) room: &'t mut [W],
    /// False where other threads have matrices of their own.
    #[cfg_attr(not(feature = "linalg"), allow(dead_code))]
    pub(crate) may_thread: bool,
}

impl<'t, T, W> Task<'t, T, W> {
    /// The only task of an operation.
    #[inline(always)]
    pub(crate) fn alone(a: Plane<'t, T>, b: Option<Plane<'t, T>>, room: &'t mut [W]) -> Self {
        Self { a, b: b.unwrap_or(a.block(0..a.rows(), 0..0)), room, may_thread: true }
    }
}

/// The row-major elements of up to three results, which start as zeros.
pub(crate) type Outputs<'o, T, R> =
    Slices<'o, <R as Routine<T>>::First, <R as Routine<T>>::Second, <R as Routine<T>>::Third>;
type Slices<'o, A, B, C> = (&'o mut [A], &'o mut [B], &'o mut [C]);

/// What an operation does to one matrix.
pub(crate) trait Routine<T: Inexact>: Sync {
    type Work: Number;
    type First: Send;
    type Second: Send;
    type Third: Send;
    /// Its time, as a multiple of a determinant's.
    const COST: usize;
    /// The longest side that is worth a kernel of its own.
    const MOST_UNROLLED: usize;
    /// From this shorter side on, faer is faster.
    const LARGE_FROM: usize;
    /// Whether its unrolled kernels are so short that sides of 2 to 4 get them even where no type fixes the side.
    const IS_BRIEF: bool = false;

    fn op(&self) -> &'static str;
    /// The elements of working room for a matrix, and so many columns of a right-hand side.
    fn room(&self, dims: [usize; 2], width: usize) -> usize;
    /// The steps that each element takes part in.
    fn depth(&self, [rows, cols]: [usize; 2]) -> usize {
        rows.min(cols) + 8
    }
    fn run<const UNROLLED: bool, const LARGE: bool>(
        &self,
        task: Task<'_, T, Self::Work>,
        out: Outputs<'_, T, Self>,
    ) -> Result<(), Fault>;
}

/// What is known of the matrices before the program runs.
pub(crate) trait Path {
    /// Their sides, if those are to be unrolled.
    const SIDES: Option<[usize; 2]> = None;
    const LARGE: bool = false;
}

/// Matrices of any sides.
pub(crate) struct AnySides<const LARGE: bool>;

impl<const LARGE: bool> Path for AnySides<LARGE> {
    const LARGE: bool = LARGE;
}

struct Side<const N: usize>;

impl<const N: usize> Path for Side<N> {
    const SIDES: Option<[usize; 2]> = Some([N, N]);
}

/// The room on the stack for any tensor, and for one that must not allocate. That holds the SVD of the largest `Inline`.
const SMALL_ROOM: usize = 4 << 10;
const INLINE_ROOM: usize = 40 << 10;

/// One matrix and its right-hand side, whose lengths are all small constants.
#[inline(always)]
pub(crate) fn one<T: Inexact, R: Routine<T>>(
    routine: &R,
    a: Plane<'_, T>,
    b: Option<Plane<'_, T>>,
    out: Outputs<'_, T, R>,
) -> Result<()> {
    let mut room = Scratch::<R::Work, SMALL_ROOM>::new();
    let room = room.filled(routine.room(a.dims(), b.map_or(0, |b| b.cols())), R::Work::default());
    routine.run::<true, false>(Task::alone(a, b, room), out).map_err(|fault| fault.in_op(routine.op()))
}

/// Every matrix of `a`, with that of `b`, which has the same batch. If several fail, the error is that of the first.
/// Work that `is_inline` starts no thread, and takes its room from the stack.
pub(crate) fn each<T: Inexact, R: Routine<T>, P: Path>(
    routine: &R,
    (a, b): (&Strided<'_, T>, Option<&Strided<'_, T>>),
    is_inline: bool,
    out: Outputs<'_, T, R>,
) -> Result<()> {
    let (batch, &[rows, cols]) = a.dims().split_last_chunk().expect("matrices");
    if out.0.is_empty() && out.1.is_empty() && out.2.is_empty() {
        return Ok(());
    }
    let (count, width) = (batch.iter().product::<usize>(), b.map_or(0, |b| b.dims()[batch.len() + 1]));
    // A broadcast matrix can be so large that the sum of its copies' lengths would overflow.
    let elements = rows.saturating_mul(cols).saturating_add(rows.max(cols).saturating_mul(width));
    if elements > usize::MAX / 64 {
        return Err(NoMemory(elements.saturating_mul(size_of::<R::Work>())).in_op(routine.op()));
    }
    let cost = elements.saturating_mul(routine.depth([rows, cols])).saturating_mul(10 * R::COST).saturating_add(800);
    let threads = if is_inline { 1 } else { parallel::threads(cost.saturating_mul(count)) };
    let may_thread = threads == 1 || count == 1 || (count < threads && P::LARGE && rows.min(cols) >= R::LARGE_FROM);

    let (share, room) = (Share { routine, a, b, may_thread }, routine.room([rows, cols], width));
    let mut run: Run<T, R> = run_share::<T, R, P>;
    if const { R::IS_BRIEF && P::SIDES.is_none() } && !is_inline {
        run = match rows {
            2 => run_share::<T, R, Side<2>>,
            3 => run_share::<T, R, Side<3>>,
            4 => run_share::<T, R, Side<4>>,
            _ => run,
        };
    }
    let body = |positions: [usize; 2], out: Outputs<'_, T, R>| {
        let done = with_room(room, is_inline, &mut |room| run(&share, positions, room, (out.0, out.1, out.2)));
        done.unwrap_or_else(|lack| Err((positions[0], lack.into())))
    };
    spread(count, if may_thread { 1 } else { threads }, out, &body)
        .map_err(|(position, fault)| fault.in_batch(routine.op(), batch, position))
}

/// A failure comes with its matrix's position.
type Progress = Result<(), (usize, Fault)>;
type Run<T, R> = fn(&Share<'_, T, R>, [usize; 2], &mut [<R as Routine<T>>::Work], Outputs<'_, T, R>) -> Progress;

/// What every thread needs.
struct Share<'s, T, R> {
    routine: &'s R,
    a: &'s Strided<'s, T>,
    b: Option<&'s Strided<'s, T>>,
    may_thread: bool,
}

/// Runs `count` matrices from the `first`.
fn run_share<T: Inexact, R: Routine<T>, P: Path>(
    share: &Share<'_, T, R>,
    [first, count]: [usize; 2],
    room: &mut [R::Work],
    mut out: Outputs<'_, T, R>,
) -> Progress {
    let lens = [out.0.len(), out.1.len(), out.2.len()].map(|len| len / count);
    for position in first..first + count {
        let a = share.a.plane(position);
        let [rows, cols] = P::SIDES.unwrap_or(a.dims());
        let b = share.b.map(|b| b.plane(position)).map(|b| b.block(0..rows, 0..b.cols()));
        let task = Task { may_thread: share.may_thread, ..Task::alone(a.block(0..rows, 0..cols), b, room) };
        let out = (take(&mut out.0, lens[0]), take(&mut out.1, lens[1]), take(&mut out.2, lens[2]));
        let done = if const { P::SIDES.is_some() } {
            share.routine.run::<true, false>(task, out)
        } else if const { P::LARGE } {
            share.routine.run::<false, true>(task, out)
        } else {
            share.routine.run::<false, false>(task, out)
        };
        done.map_err(|fault| (position, fault))?;
    }
    Ok(())
}

fn with_room<W: Number>(
    len: usize,
    is_inline: bool,
    body: &mut dyn FnMut(&mut [W]) -> Progress,
) -> Result<Progress, NoMemory> {
    #[inline(never)]
    fn on_stack<W: Number, const BYTES: usize>(len: usize, body: &mut dyn FnMut(&mut [W]) -> Progress) -> Progress {
        body(Scratch::<W, BYTES>::new().filled(len, W::zero()))
    }

    match len.saturating_mul(size_of::<W>()) {
        ..=SMALL_ROOM => Ok(on_stack::<W, SMALL_ROOM>(len, body)),
        ..=INLINE_ROOM if is_inline => Ok(on_stack::<W, INLINE_ROOM>(len, body)),
        #[cfg(feature = "alloc")]
        _ => Ok(body(&mut zeros(len)?)),
        #[cfg(not(feature = "alloc"))]
        bytes => Err(NoMemory(bytes)),
    }
}

/// Working room on the heap.
#[cfg(feature = "alloc")]
pub(super) fn zeros<W: Number>(len: usize) -> Result<crate::storage::fresh::Elements<W>, NoMemory> {
    let zeros = crate::storage::fresh::zeroed_vec("", &[len]);
    zeros.map(crate::storage::fresh::Elements::new).map_err(|_| NoMemory(len.saturating_mul(size_of::<W>())))
}

/// Calls `body` with the first position and the count of each piece of the batch, and with its part of the results.
fn spread<A: Send, B: Send, C: Send>(
    count: usize,
    threads: usize,
    out: Slices<'_, A, B, C>,
    body: &(dyn Fn([usize; 2], Slices<'_, A, B, C>) -> Progress + Sync),
) -> Progress {
    #[cfg(feature = "rayon")]
    if threads > 1 {
        use std::sync::{Mutex, PoisonError};

        let (piece, lens) =
            (count.div_ceil(threads * 8), [out.0.len(), out.1.len(), out.2.len()].map(|len| len / count));
        let (left, progress) = (Mutex::new((0, out)), Mutex::new(Ok(())));
        parallel::tasks(threads, count.div_ceil(piece), &|_| {
            let mut guard = left.lock().unwrap_or_else(PoisonError::into_inner);
            let (next, out) = &mut *guard;
            let (first, len) = (*next, piece.min(count - *next));
            let part =
                (take(&mut out.0, len * lens[0]), take(&mut out.1, len * lens[1]), take(&mut out.2, len * lens[2]));
            *next += len;
            drop(guard);
            if let Err(failure) = body([first, len], part) {
                let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
                if !matches!(*progress, Err((earlier, _)) if earlier < failure.0) {
                    *progress = Err(failure);
                }
            }
        });
        return progress.into_inner().unwrap_or_else(PoisonError::into_inner);
    }
    let _ = threads;
    body([0, count], out)
}
