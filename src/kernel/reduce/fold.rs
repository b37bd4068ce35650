//! The two loops under every reduction.

use crate::storage::Plane;

/// Folds a run that is not empty, in several independent lanes. Merging with `neutral` must change nothing.
///
/// The number of lanes depends on the type alone, so sums have the same bits on every instruction set.
#[inline(always)]
pub(crate) fn fold_run<T: Copy, A: Copy>(
    run: &[T],
    neutral: A,
    lift: impl Fn(T) -> A + Copy,
    merge: impl Fn(A, A) -> A + Copy,
) -> A {
    if const { size_of::<A>() == 1 } {
        in_lanes::<T, A, 128, 32>(run, neutral, lift, merge)
    } else if const { size_of::<A>() == 2 } {
        in_lanes::<T, A, 64, 16>(run, neutral, lift, merge)
    } else if const { size_of::<A>() == 4 } {
        in_lanes::<T, A, 32, 8>(run, neutral, lift, merge)
    } else {
        in_lanes::<T, A, 16, 4>(run, neutral, lift, merge)
    }
}

/// `WIDE` is four vectors of `NARROW` lanes, to hide the latency of `merge`.
#[inline(always)]
fn in_lanes<T: Copy, A: Copy, const WIDE: usize, const NARROW: usize>(
    run: &[T],
    neutral: A,
    lift: impl Fn(T) -> A + Copy,
    merge: impl Fn(A, A) -> A + Copy,
) -> A {
    let (mut total, rest) = if run.len() < NARROW {
        (lift(run[0]), &run[1..])
    } else {
        let mut narrow = [neutral; NARROW];
        let (chunks, rest) = run.as_chunks::<WIDE>();
        if !chunks.is_empty() {
            let mut wide = [neutral; WIDE];
            accumulate(&mut wide, chunks, lift, merge);
            for lane in 0..NARROW {
                let pair = |first: usize| merge(wide[lane + first * NARROW], wide[lane + (first + 1) * NARROW]);
                narrow[lane] = merge(pair(0), pair(2));
            }
            // Otherwise the vectoriser starts from the halving below, and narrows the loop above to match it.
            narrow = core::hint::black_box(narrow);
        }
        let (chunks, rest) = rest.as_chunks::<NARROW>();
        accumulate(&mut narrow, chunks, lift, merge);
        for step in (0..NARROW.ilog2()).rev() {
            for lane in 0..1 << step {
                narrow[lane] = merge(narrow[lane], narrow[lane + (1 << step)]);
            }
        }
        (narrow[0], rest)
    };
    for &x in rest {
        total = merge(total, lift(x));
    }
    total
}

#[inline(always)]
fn accumulate<T: Copy, A: Copy, const N: usize>(
    lanes: &mut [A; N],
    chunks: &[[T; N]],
    lift: impl Fn(T) -> A,
    merge: impl Fn(A, A) -> A,
) {
    for chunk in chunks {
        for lane in 0..N {
            lanes[lane] = merge(lanes[lane], lift(chunk[lane]));
        }
    }
}

/// Folds each column of a plane with dense rows. `lift` also gets the column's number.
#[inline(always)]
pub(crate) fn fold_columns<T: Copy, A: Copy>(
    plane: Plane<'_, T>,
    out: &mut [A],
    lift: impl Fn(T, usize) -> A,
    merge: impl Fn(A, A) -> A,
) {
    let cols = out.len();
    let row = |at: usize| &plane.row(at)[..cols];
    let first = row(0);
    for col in 0..cols {
        out[col] = lift(first[col], col);
    }
    // Four rows at a time quarter both the traffic to `out` and the length of its chain of roundings.
    let mut next = 1;
    while next + 4 <= plane.rows() {
        let (a, b, c, d) = (row(next), row(next + 1), row(next + 2), row(next + 3));
        for col in 0..cols {
            let (upper, lower) =
                (merge(lift(a[col], col), lift(b[col], col)), merge(lift(c[col], col), lift(d[col], col)));
            out[col] = merge(out[col], merge(upper, lower));
        }
        next += 4;
    }
    for at in next..plane.rows() {
        let last = row(at);
        for col in 0..cols {
            out[col] = merge(out[col], lift(last[col], col));
        }
    }
}
