//! The commonest pooling: windows of 2 by 2 that lie side by side. Their rows are folded where they lie.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps the states in registers")]

use super::{Slide, WindowFold};
use crate::element::Number;
use crate::kernel::simd::vectorized_to_256;
use crate::storage::{Blank, Plane, Written};

#[inline]
pub(crate) fn are_pairs(slides: &[Slide; 2]) -> bool {
    slides.iter().all(|slide| [slide.taps, slide.stride, slide.padding, slide.dilation] == [2, 2, 0, 1])
}

/// Writes the results of a plane with dense rows and even lengths.
pub(crate) fn fold_pairs<'o, T: Number, F: WindowFold<T>>(
    fold: F,
    input: Plane<'_, T>,
    out: Blank<'o, T>,
) -> Written<'o> {
    let ([height, width], (results, written)) = (input.dims().map(|len| len / 2), out.lend(|out| out.fill(T::zero())));
    let rows = &mut *results;
    vectorized_to_256!(_ => match width {
        8.. => in_pieces::<T, F, 8>(fold, input, [height, width], rows),
        4.. => in_pieces::<T, F, 4>(fold, input, [height, width], rows),
        _ => in_pieces::<T, F, 1>(fold, input, [height, width], rows),
    });
    let slides = input.dims().map(|input| Slide { input, output: input / 2, taps: 2, stride: 2, ..Slide::STILL });
    fold.rescue(input, &slides, [0..height, 0..width], results);
    written
}

/// Rows are often short, so the last piece overlaps its neighbour, where a compiler's loop would leave a scalar tail.
#[inline(always)]
fn in_pieces<T: Number, F: WindowFold<T>, const N: usize>(
    fold: F,
    input: Plane<'_, T>,
    [height, width]: [usize; 2],
    results: &mut [T],
) {
    for row in 0..height {
        let (results, mut at) = (&mut results[row * width..][..width], 0);
        let lines = [input.row(2 * row).as_chunks::<2>().0, input.row(2 * row + 1).as_chunks::<2>().0];
        while at < width {
            at = at.min(width - N);
            let pairs: [[[T; 2]; N]; 2] =
                [*lines[0][at..].first_chunk().expect("a piece"), *lines[1][at..].first_chunk().expect("a piece")];
            let results = &mut results[at..][..N];
            for lane in 0..N {
                let mut state = fold.start();
                for tap in 0..4 {
                    state = F::add(state, fold.tap(tap / 2, tap % 2), pairs[tap / 2][lane][tap % 2]);
                }
                results[lane] = fold.finish(state);
            }
            at += N;
        }
    }
}
