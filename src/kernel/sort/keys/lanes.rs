//! The two steps of a quicksort, for vectors of any width: a sorting network, and a partition in place.

/// The most vectors that the network sorts.
pub(super) const MOST_ROWS: usize = 16;
/// The vectors that a partition reads at a time from one end, since which end that is cannot be predicted.
const BATCH: usize = MOST_ROWS / 2;

/// Vectors of the keys `K`. Holding a value proves that the processor has them.
pub(super) trait Network<K>: Copy {
    type Vector: Copy;
    /// How many lanes a vector has: a power of two.
    const COUNT: usize;

    /// The lanes from `count` on get the largest key.
    ///
    /// # Safety
    /// `count` is at most `COUNT`, and so many keys can be read.
    unsafe fn load(self, from: *const K, count: usize) -> Self::Vector;

    /// # Safety
    /// `count` is at most `COUNT`, and so many keys can be written.
    unsafe fn store(self, to: *mut K, count: usize, keys: Self::Vector);

    fn min_max(self, a: Self::Vector, b: Self::Vector) -> (Self::Vector, Self::Vector);
    /// Lane `i` gets lane `i ^ bits`.
    fn exchanged(self, keys: Self::Vector, bits: usize) -> Self::Vector;
    /// Takes `set` in the lanes whose number has the bit.
    fn blend(self, clear: Self::Vector, set: Self::Vector, bit: usize) -> Self::Vector;
    /// The lanes of `a` and `b` in turn.
    fn zip(self, a: Self::Vector, b: Self::Vector) -> (Self::Vector, Self::Vector);
}

/// What a partition needs besides.
pub(super) trait Partition<K>: Network<K> {
    /// Of the first `count` lanes, writes those below the pivot from `front` on, and the others just before `back`.
    /// Returns the number of the others.
    ///
    /// # Safety
    /// `count` is at most `COUNT`. A whole vector may be overwritten at each place, and the two are one or do not overlap.
    unsafe fn split(self, keys: Self::Vector, count: usize, pivot: Self::Vector, front: *mut K, back: *mut K) -> usize;

    fn splat(self, key: K) -> Self::Vector;
}

/// Panics if the keys fill more than [`MOST_ROWS`] vectors.
#[inline(always)]
pub(super) fn sort_short<K, L: Network<K>>(isa: L, keys: &mut [K]) {
    match keys.len().div_ceil(L::COUNT) {
        0..=1 => network::<K, L, 1>(isa, keys),
        2 => network::<K, L, 2>(isa, keys),
        3..=4 => network::<K, L, 4>(isa, keys),
        5..=8 => network::<K, L, 8>(isa, keys),
        _ => network::<K, L, MOST_ROWS>(isa, keys),
    }
}

/// A bitonic sort down the columns of `ROWS` vectors. Most comparisons are then of whole vectors, and need no shuffle.
// Inlined in a debug build, the five sizes would share one large frame.
#[cfg_attr(not(debug_assertions), inline(always))]
#[cfg_attr(debug_assertions, inline)]
#[allow(clippy::needless_range_loop, reason = "constant indices keep the rows in registers")]
fn network<K, L: Network<K>, const ROWS: usize>(isa: L, keys: &mut [K]) {
    let (start, len) = (keys.as_mut_ptr(), keys.len());
    assert!(ROWS / 2 * L::COUNT <= len && len <= ROWS * L::COUNT);
    let count = |row: usize| if row < ROWS / 2 { L::COUNT } else { len.saturating_sub(row * L::COUNT).min(L::COUNT) };
    // SAFETY: a row's count keeps it inside the slice.
    let mut rows = [unsafe { isa.load(start, count(0)) }; ROWS];
    for row in 1..ROWS {
        // SAFETY: as above.
        rows[row] = unsafe { isa.load(start.wrapping_add(row * L::COUNT), count(row)) };
    }

    macro_rules! compare_rows {
        ($($bits:literal)+) => { $(compare_rows(isa, &mut rows, $bits);)+ };
    }
    compare_rows!(1);
    if ROWS >= 4 {
        compare_rows!(3 1);
    }
    if ROWS >= 8 {
        compare_rows!(7 2 1);
    }
    if ROWS >= 16 {
        compare_rows!(15 4 2 1);
    }

    // Each round merges pairs of sorted runs of `run` columns.
    let mut run = 1;
    while run < L::COUNT {
        for row in 0..ROWS.div_ceil(2) {
            let (low, high) = isa.min_max(rows[row], isa.exchanged(rows[ROWS - 1 - row], 2 * run - 1));
            rows[ROWS - 1 - row] = isa.exchanged(isa.blend(high, low, run), 2 * run - 1);
            rows[row] = isa.blend(low, high, run);
        }
        let mut bit = run / 2;
        while bit > 0 {
            for row in 0..ROWS {
                let (low, high) = isa.min_max(rows[row], isa.exchanged(rows[row], bit));
                rows[row] = isa.blend(low, high, bit);
            }
            bit /= 2;
        }
        compare_rows!(8 4 2 1);
        run *= 2;
    }

    // From the order of columns to that of rows.
    for _ in 0..ROWS.ilog2() {
        let before = rows;
        for row in 0..ROWS / 2 {
            (rows[2 * row], rows[2 * row + 1]) = isa.zip(before[row], before[row + ROWS / 2]);
        }
    }
    for row in 0..ROWS {
        // SAFETY: as above.
        unsafe { isa.store(start.wrapping_add(row * L::COUNT), count(row), rows[row]) };
    }
}

/// Orders each pair of rows whose numbers differ in just these bits.
#[inline(always)]
fn compare_rows<K, L: Network<K>, const ROWS: usize>(isa: L, rows: &mut [L::Vector; ROWS], bits: usize) {
    for row in 0..if bits < ROWS { ROWS } else { 0 } {
        if row < row ^ bits {
            (rows[row], rows[row ^ bits]) = isa.min_max(rows[row], rows[row ^ bits]);
        }
    }
}

/// Moves the keys below the pivot to the front, and counts them. Panics unless the keys fill [`MOST_ROWS`] vectors.
///
/// A batch from each end is held back, which makes room to write at both. Each further batch is read from the end with
/// less room, so that both then have room for all of it.
#[inline(always)]
pub(super) fn partition<K, L: Partition<K>>(isa: L, keys: &mut [K], pivot: K) -> usize {
    let (start, len, batch_len) = (keys.as_mut_ptr(), keys.len(), BATCH * L::COUNT);
    assert!(len >= 2 * batch_len);
    let pivot = isa.splat(pivot);
    // The keys in `unread` are as they were, those outside `front..back` are placed, and the rest is room.
    let (mut unread, mut front, mut back) = (batch_len..len - batch_len, 0, len);
    macro_rules! place {
        ($keys:expr, $count:expr) => {{
            let others = isa.split($keys, $count, pivot, start.add(front), start.add(back));
            (front, back) = (front + $count - others, back - others);
        }};
    }
    macro_rules! batch {
        ($from:expr) => {{
            let mut batch = [pivot; BATCH];
            for number in 0..BATCH {
                batch[number] = isa.load(start.add($from + number * L::COUNT), L::COUNT);
            }
            batch
        }};
    }

    // SAFETY: all reads are of unread keys, and all writes have a vector of room at each end. What does not fill a batch
    // goes first, as a part of a vector and then at most `BATCH - 1` whole ones, for which the back has room. At the end
    // the room is one gap, of as many whole vectors as are still held.
    unsafe {
        let held = [batch!(0), batch!(unread.end)];
        let odd = unread.len() % L::COUNT;
        place!(isa.load(start.add(unread.start), odd), odd);
        unread.start += odd;
        while unread.len() % batch_len != 0 {
            place!(isa.load(start.add(unread.start), L::COUNT), L::COUNT);
            unread.start += L::COUNT;
        }
        while !unread.is_empty() {
            let from = if unread.start - front <= back - unread.end {
                unread.start += batch_len;
                unread.start - batch_len
            } else {
                unread.end -= batch_len;
                unread.end
            };
            for &keys in &batch!(from) {
                place!(keys, L::COUNT);
            }
        }
        for &keys in held.as_flattened() {
            place!(keys, L::COUNT);
        }
    }
    front
}
