//! The runs of equal elements in a sorted lane. No loop branches on where they end, which is hard to predict.

use crate::element::Ordered;
use crate::kernel::simd::vectorized;
use crate::storage::{Blank, Written};

pub(crate) fn count<T: Ordered>(sorted: &[T]) -> usize {
    let [_, later @ ..] = sorted else { return 0 };
    vectorized!(_ => {
        let mut count = 1;
        for (a, b) in sorted.iter().zip(later) {
            count += usize::from(a != b);
        }
        count
    })
}

/// Writes `value` of the rank at which each run starts. There is at least one.
#[inline]
pub(crate) fn firsts<'a, T: Ordered, U: Copy>(
    out: Blank<'a, U>,
    sorted: &[T],
    value: impl Fn(usize) -> U,
) -> Written<'a> {
    if out.len() == sorted.len() {
        return out.each(value);
    }
    let (mut out, mut rank) = (out.writer(), 1);
    out.push(value(0));
    while out.room() > 0 {
        out.push_if(sorted[rank] != sorted[rank - 1], value(rank));
        rank += 1;
    }
    out.finish()
}

pub(crate) fn lengths<'a, T: Ordered>(out: Blank<'a, usize>, sorted: &[T]) -> Written<'a> {
    let ((starts, written), mut end) = (out.lend(|out| firsts(out, sorted, |rank| rank)), sorted.len());
    for slot in starts.iter_mut().rev() {
        (*slot, end) = (end - *slot, *slot);
    }
    written
}

/// Writes the number of each element's run at the element's position.
pub(crate) fn numbers<'a, T: Ordered>(out: Blank<'a, usize>, sorted: &[T], positions: &[usize]) -> Written<'a> {
    let ((numbers, written), mut number) = (out.lend(|out| out.fill(0)), 0);
    for (pair, &at) in sorted.windows(2).zip(&positions[1..]) {
        number += usize::from(pair[0] != pair[1]);
        numbers[at] = number;
    }
    written
}
