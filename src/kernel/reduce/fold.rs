//! The two loops under every reduction.

use crate::kernel::simd::cache::prefetch;
use crate::storage::Plane;

const CACHE_LINE: usize = 64;

/// How many bytes from an element lies one that will be read soon, in rows of `len` that start `stride` apart. Processors do
/// not look past the end of a page by themselves, which costs a single stream a fifth of its speed or more.
#[inline(always)]
pub(crate) fn lookahead<T>(len: usize, stride: isize) -> isize {
    const DISTANCE: usize = 6 << 10;
    let row_bytes = len * size_of::<T>();
    if stride == len as isize || stride == 0 || row_bytes > 4 * DISTANCE {
        return if streams_best_unaided() { 0 } else { DISTANCE as isize };
    }
    stride.wrapping_mul((size_of::<T>() * DISTANCE.div_ceil(row_bytes)) as isize)
}

/// From Zen 4 on, asking ahead costs a stream from the last cache a quarter of its speed. Only those have both features.
#[inline(always)]
fn streams_best_unaided() -> bool {
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    return std::arch::is_x86_feature_detected!("sse4a") && std::arch::is_x86_feature_detected!("avx512f");
    #[cfg(not(all(target_arch = "x86_64", feature = "std")))]
    false
}

/// Folds a run that is not empty, in several independent lanes. Merging with `neutral` must change nothing.
///
/// The number of lanes depends on the type alone, so sums have the same bits on every instruction set.
/// A first pass over memory gives `ahead`, from [`lookahead`].
#[inline(always)]
pub(crate) fn fold_run<T: Copy, A: Copy>(
    run: (&[T], Option<isize>),
    neutral: A,
    lift: impl Fn(T) -> A + Copy,
    merge: impl Fn(A, A) -> A + Copy,
) -> A {
    by_width::<T, A, false>(run, neutral, lift, merge)
}

/// As [`fold_run`], where meeting an element twice changes nothing.
#[inline(always)]
pub(crate) fn choose_in_run<T: Copy, A: Copy>(
    run: (&[T], Option<isize>),
    lift: impl Fn(T) -> A + Copy,
    choose: impl Fn(A, A) -> A + Copy,
) -> A {
    by_width::<T, A, true>(run, lift(run.0[0]), lift, choose)
}

#[inline(always)]
fn by_width<T: Copy, A: Copy, const MAY_REPEAT: bool>(
    run: (&[T], Option<isize>),
    neutral: A,
    lift: impl Fn(T) -> A + Copy,
    merge: impl Fn(A, A) -> A + Copy,
) -> A {
    if const { size_of::<A>() == 1 } {
        in_lanes::<T, A, 128, 32, MAY_REPEAT>(run, neutral, lift, merge)
    } else if const { size_of::<A>() == 2 } {
        in_lanes::<T, A, 64, 16, MAY_REPEAT>(run, neutral, lift, merge)
    } else if const { size_of::<A>() == 4 } {
        in_lanes::<T, A, 32, 8, MAY_REPEAT>(run, neutral, lift, merge)
    } else {
        in_lanes::<T, A, 16, 4, MAY_REPEAT>(run, neutral, lift, merge)
    }
}

/// `WIDE` is four vectors of `NARROW` lanes, to hide the latency of `merge`.
#[inline(always)]
fn in_lanes<T: Copy, A: Copy, const WIDE: usize, const NARROW: usize, const MAY_REPEAT: bool>(
    (run, ahead): (&[T], Option<isize>),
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
            accumulate(&mut wide, (chunks, ahead), lift, merge);
            for lane in 0..NARROW {
                let pair = |first: usize| merge(wide[lane + first * NARROW], wide[lane + (first + 1) * NARROW]);
                narrow[lane] = merge(pair(0), pair(2));
            }
            // Otherwise the vectoriser starts from the halving below, and narrows the loop above to match it.
            narrow = core::hint::black_box(narrow);
        }
        let (chunks, mut rest) = rest.as_chunks::<NARROW>();
        accumulate(&mut narrow, (chunks, None), lift, merge);
        if MAY_REPEAT {
            let is_needed = usize::from(!rest.is_empty());
            accumulate(&mut narrow, (&run[run.len() - NARROW..].as_chunks().0[..is_needed], None), lift, merge);
            rest = &[];
        }
        (fold_lanes(narrow, merge), rest)
    };
    for &x in rest {
        total = merge(total, lift(x));
    }
    total
}

/// Merges a power of two of lanes by halves. Pass lanes that a loop has filled through `black_box`, as `in_lanes` does.
#[inline(always)]
pub(crate) fn fold_lanes<A: Copy, const N: usize>(mut lanes: [A; N], merge: impl Fn(A, A) -> A) -> A {
    for step in (0..N.ilog2()).rev() {
        for lane in 0..1 << step {
            lanes[lane] = merge(lanes[lane], lanes[lane + (1 << step)]);
        }
    }
    lanes[0]
}

#[inline(always)]
fn accumulate<T: Copy, A: Copy, const N: usize>(
    lanes: &mut [A; N],
    (chunks, ahead): (&[[T; N]], Option<isize>),
    lift: impl Fn(T) -> A,
    merge: impl Fn(A, A) -> A,
) {
    for chunk in chunks {
        if let Some(ahead) = ahead {
            for line in 0..size_of_val(chunk) / CACHE_LINE {
                prefetch(chunk.as_ptr().wrapping_byte_offset(ahead).wrapping_byte_add(line * CACHE_LINE));
            }
        }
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
