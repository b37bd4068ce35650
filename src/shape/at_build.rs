//! The checks of the `_as` forms, which take any number but run only under `cargo build`.
//!
//! Each is called as `const { at_build::reshape(S::LENS, To::LENS) }`, in the body of the public method itself, so
//! that the compiler's note points at the user's call. `None` is a `Dyn` length, which is left to run time.

mod window;

pub(crate) use self::window::{conv, conv_per_axis, conv_transpose, conv_transpose_per_axis, pair, pool};
use super::text::ConstText;

/// Goes after each check, so that an optimised build still reports the user's line. `$shape` is any generic shape.
///
/// The compiler inlines a small method before it evaluates the method's constants, and then has no call to point at.
/// These calls make the method too large for that. They are never made, and are gone before LLVM decides what to inline.
macro_rules! keep_the_call {
    ($shape:ty) => {
        if const { <$shape as $crate::shape::Shape>::RANK == usize::MAX } {
            use $crate::shape::at_build::ballast;
            _ = [ballast(), ballast(), ballast(), ballast(), ballast(), ballast(), ballast(), ballast()];
        }
    };
}
pub(crate) use keep_the_call;

#[inline(never)]
pub(crate) fn ballast() {}

type KnownLengths = &'static [Option<usize>];

/// Whether the result's dimension can hold the computed length: a `Dyn` holds any, and nothing else holds a `Dyn`.
const fn holds(out: Option<usize>, computed: Option<usize>) -> bool {
    match (out, computed) {
        (None, _) => true,
        (Some(out), Some(computed)) => out == computed,
        (Some(_), None) => false,
    }
}

/// Ends `start` with the length that an axis gets, if the result cannot hold that.
#[track_caller]
pub(super) const fn expect_len(start: ConstText, out: KnownLengths, axis: usize, computed: Option<usize>) {
    if !holds(out[axis], computed) {
        start.str(" gives length ").dim(computed).str(" on axis ").num(axis).str(", not shape ").shape(out).fail()
    }
}

/// The product of the fixed lengths, and the number of `Dyn` ones.
const fn factors(lens: KnownLengths) -> (usize, usize) {
    let (mut product, mut dyns, mut axis) = (1usize, 0, 0);
    while axis < lens.len() {
        match lens[axis] {
            Some(len) => product = product.saturating_mul(len),
            None => dyns += 1,
        }
        axis += 1;
    }
    (product, dyns)
}

/// The last fixed length above or below 1 before `end`, and its position.
const fn previous_factor(lens: KnownLengths, mut end: usize) -> Option<(usize, usize)> {
    while end > 0 {
        end -= 1;
        match lens[end] {
            Some(1) | None => {}
            Some(len) => return Some((len, end)),
        }
    }
    None
}

/// Whether one shape's fixed lengths, ones aside, end the other's.
const fn one_ends_the_other(a: KnownLengths, b: KnownLengths) -> bool {
    let (mut a_end, mut b_end) = (a.len(), b.len());
    while let (Some((x, i)), Some((y, j))) = (previous_factor(a, a_end), previous_factor(b, b_end)) {
        if x != y {
            return false;
        }
        (a_end, b_end) = (i, j);
    }
    true
}

/// Constant evaluation cannot compare the names of `Dyn` axes. So with as many on each side, it takes them to be the
/// same ones, unless whole fixed axes move into or out of a run-time length.
#[track_caller]
pub(crate) const fn reshape(from: KnownLengths, to: KnownLengths) {
    let ((from_count, from_dyns), (to_count, to_dyns)) = (factors(from), factors(to));
    if from_dyns != to_dyns || from_count == to_count {
        return;
    }
    let start = ConstText::new("cannot reshape ").shape(from).str(" into ").shape(to).str(": ");
    if from_dyns == 0 {
        start.num(from_count).str(" elements are not ").num(to_count).fail()
    }
    if !one_ends_the_other(from, to) {
        let cause = start.str("the fixed lengths multiply to ").num(from_count).str(" and ").num(to_count);
        cause.str("; if a `dyn` length makes up the difference, use `reshape_in`").fail()
    }
}

/// `parts` holds every part's shape, or one shape for all `count` of them.
#[track_caller]
pub(crate) const fn cat(parts: &[KnownLengths], count: usize, axis: usize, out: KnownLengths) {
    let mut text = ConstText::new("concatenating ");
    let (mut total, mut part) = (Some(0usize), 0);
    while part < parts.len() {
        text = text.str(if part > 0 { " with " } else { "" }).shape(parts[part]);
        total = match (total, parts[part][axis]) {
            (Some(total), Some(len)) => Some(total.saturating_add(len.saturating_mul(count / parts.len()))),
            _ => None,
        };
        part += 1;
    }
    if count != parts.len() {
        text = text.str(" ").num(count).str(" times");
    }
    expect_len(text, out, axis, total);
}

/// The length of an axis that is to be cut at fixed positions.
#[track_caller]
const fn fixed_len(verb: &str, lens: KnownLengths, axis: usize) -> usize {
    match lens[axis] {
        Some(len) => len,
        None => cannot(verb, lens, axis).str(" at fixed positions: it is `dyn`; use `narrow_in` or `slice`").fail(),
    }
}

const fn cannot(verb: &str, lens: KnownLengths, axis: usize) -> ConstText {
    ConstText::new("cannot ").str(verb).str(" axis ").num(axis).str(" of shape ").shape(lens)
}

#[track_caller]
pub(crate) const fn narrow(from: KnownLengths, axis: usize, start: usize, out: KnownLengths) {
    let available = fixed_len("narrow", from, axis);
    let text = cannot("narrow", from, axis);
    match out[axis] {
        None => text.str(" to a `dyn` length with `narrow_as`: use `narrow_in` or `slice`").fail(),
        Some(len) if start > available || len > available - start => {
            text.str(" to ").num(len).str(" positions from ").num(start).str(": that is past the end").fail()
        }
        Some(_) => {}
    }
}

/// Refuses a block that fits at no start.
#[track_caller]
pub(crate) const fn block(from: KnownLengths, block: KnownLengths) {
    let mut axis = 0;
    while axis < from.len() {
        if matches!((from[axis], block[axis]), (Some(available), Some(len)) if len > available) {
            let text = ConstText::new("cannot cut a block of ").shape(block).str(" from shape ").shape(from);
            text.str(": it is longer on axis ").num(axis).str("; `block_in` leaves this check to run time").fail()
        }
        axis += 1;
    }
}

#[track_caller]
pub(crate) const fn split(from: KnownLengths, axis: usize, lens: KnownLengths) {
    let available = fixed_len("split", from, axis);
    let (mut total, mut part) = (0usize, 0);
    while part < lens.len() {
        if let Some(len) = lens[part] {
            total = total.saturating_add(len);
        }
        part += 1;
    }
    if total != available {
        cannot("split", from, axis).str(" into the lengths ").shape(lens).str(": they add up to ").num(total).fail()
    }
}

#[track_caller]
pub(crate) const fn chunk(from: KnownLengths, axis: usize, chunks: usize, out: KnownLengths) {
    let len = fixed_len("chunk", from, axis);
    if chunks == 0 || !len.is_multiple_of(chunks) {
        cannot("cut", from, axis).str(" into ").num(chunks).str(" equal chunks; `split` takes any lengths").fail()
    }
    let text = ConstText::new("cutting ").shape(from).str(" into ").num(chunks).str(" chunks");
    expect_len(text, out, axis, Some(len / chunks));
}

#[track_caller]
pub(crate) const fn repeat(from: KnownLengths, counts: KnownLengths, out: KnownLengths) {
    if counts.len() != from.len() || out.len() != from.len() {
        let text = ConstText::new("cannot repeat ").shape(from).str(" by ").shape(counts).str(" into ").shape(out);
        text.str(": the ranks must be equal").fail()
    }
    let mut axis = 0;
    while axis < from.len() {
        let len = match (from[axis], counts[axis]) {
            (Some(len), Some(count)) => Some(len.saturating_mul(count)),
            _ => None,
        };
        expect_len(ConstText::new("repeating ").shape(from).str(" by ").shape(counts), out, axis, len);
        axis += 1;
    }
}

#[track_caller]
pub(crate) const fn pad(from: KnownLengths, axis: usize, before: usize, after: usize, out: KnownLengths) {
    let len = match from[axis] {
        Some(len) => Some(len.saturating_add(before).saturating_add(after)),
        None => None,
    };
    expect_len(ConstText::new("padding ").shape(from).str(" by ").num(before).str(" and ").num(after), out, axis, len);
}

#[track_caller]
pub(crate) const fn diff(from: KnownLengths, axis: usize, out: KnownLengths) {
    let len = match from[axis] {
        Some(len) => Some(len.saturating_sub(1)),
        None => None,
    };
    expect_len(ConstText::new("taking the differences of ").shape(from), out, axis, len);
}

#[track_caller]
pub(crate) const fn interleave(from: KnownLengths, axis: usize, count: usize, out: KnownLengths) {
    let len = match from[axis] {
        Some(len) => Some(len.saturating_mul(count)),
        None => None,
    };
    let text = ConstText::new("repeating each position of ").shape(from).str(" ").num(count).str(" times");
    expect_len(text, out, axis, len);
}

#[track_caller]
pub(crate) const fn top_k(from: KnownLengths, axis: usize, k: usize) {
    if matches!(from[axis], Some(len) if k > len) {
        let text = ConstText::new("cannot take the top ").num(k).str(" along axis ").num(axis).str(" of shape ");
        text.shape(from).str(": the axis is shorter than that").fail()
    }
}

/// `named` is the lesser of the last two of `lens`. If a side is `Dyn`, it is at most the other.
#[track_caller]
pub(crate) const fn lesser_side(lens: KnownLengths, named: Option<usize>) {
    let is_wrong = match (lens[lens.len() - 2], lens[lens.len() - 1], named) {
        (Some(rows), Some(cols), Some(named)) => named != if rows < cols { rows } else { cols },
        (Some(side), None, Some(named)) | (None, Some(side), Some(named)) => named > side,
        _ => false,
    };
    if is_wrong {
        ConstText::new("the shorter of the last two axes of ").shape(lens).str(" is not ").dim(named).fail()
    }
}
