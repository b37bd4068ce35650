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
        8.. => in_pieces::<T, F, 8>(fold, input, rows),
        4.. => in_pieces::<T, F, 4>(fold, input, rows),
        _ => in_pieces::<T, F, 1>(fold, input, rows),
    });
    let slides = input.dims().map(|input| Slide { input, output: input / 2, taps: 2, stride: 2, ..Slide::STILL });
    fold.rescue(input, &slides, [0..height, 0..width], results);
    written
}

#[inline(always)]
fn in_pieces<T: Number, F: WindowFold<T>, const N: usize>(fold: F, input: Plane<'_, T>, results: &mut [T]) {
    each_piece::<T, N>(
        input,
        #[inline(always)]
        |[row, col], pairs| {
            let results = &mut results[row * (input.cols() / 2) + col..][..N];
            for lane in 0..N {
                results[lane] = fold_pair(fold, &pairs, lane);
            }
        },
    );
}

/// The upper and the lower halves of `N` neighbouring windows.
type Piece<T, const N: usize> = [[[T; 2]; N]; 2];

/// Calls `body` with each piece, and the row and column of its first result. A row must have `N` windows. Rows are often
/// short, so the last piece overlaps its neighbour, where a compiler's loop would leave a scalar tail.
#[inline(always)]
pub(super) fn each_piece<T: Copy, const N: usize>(input: Plane<'_, T>, mut body: impl FnMut([usize; 2], Piece<T, N>)) {
    let (width, piece) = (input.cols() / 2, |line: &[[T; 2]]| *line.first_chunk().expect("a piece"));
    for row in 0..input.rows() / 2 {
        let (lines, mut col) = ([input.row(2 * row).as_chunks().0, input.row(2 * row + 1).as_chunks().0], 0);
        while col < width {
            col = col.min(width - N);
            body([row, col], [piece(&lines[0][col..]), piece(&lines[1][col..])]);
            col += N;
        }
    }
}

#[inline(always)]
pub(super) fn fold_pair<T: Copy, F: WindowFold<T>, const N: usize>(fold: F, piece: &Piece<T, N>, lane: usize) -> T {
    let mut state = fold.start();
    for tap in 0..4 {
        state = F::add(state, fold.tap(tap / 2, tap % 2), piece[tap / 2][lane][tap % 2]);
    }
    fold.finish(state)
}
