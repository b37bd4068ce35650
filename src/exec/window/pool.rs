//! Pooling.

use super::{Movement, write_folds};
use crate::element::{Float, Number, Real, cast};
use crate::error::{Result, error};
use crate::exec::job::{Job, job, try_job};
use crate::exec::matmul::may_be_inline;
use crate::exec::{reduce, split};
use crate::kernel::window::{Largest, Mean, Slide, WindowFold, are_pairs, fold_pairs, mean_of_bins};
use crate::storage::{Blank, Plane, Strided, Written};

/// Equal bins up to this long are pooled as windows, whose vectors run across the results.
const SHORT_BIN: usize = 4;
/// Threads share fewer planes than this better by their rows, as folds do.
const FEWEST_PLANES: usize = 8;

pub(crate) fn max_pool<'a, T: Real>(
    op: &'static str,
    input: Strided<'a, T>,
    window: [usize; 2],
    movement: Movement<2>,
) -> Result<impl Job<T> + use<'a, T>> {
    pool(op, input, window, movement, (Largest, cast(f64::NEG_INFINITY)))
}

/// The padding counts as zeros.
pub(crate) fn avg_pool<'a, T: Float>(
    op: &'static str,
    input: Strided<'a, T>,
    window: [usize; 2],
    movement: Movement<2>,
) -> Result<impl Job<T> + use<'a, T>> {
    pool(op, input, window, movement, (Mean::<T> { taps: cast(window[0] as f64 * window[1] as f64) }, T::zero()))
}

fn pool<'a, T: Number, F: WindowFold<T> + Sync>(
    op: &'static str,
    input: Strided<'a, T>,
    window: [usize; 2],
    movement: Movement<2>,
    (fold, neutral): (F, T),
) -> Result<impl Job<T> + use<'a, T, F>> {
    let slides = pooling_slides(op, input.dims(), window, &movement)?;
    let [height, width] = slides.map(|slide| slide.output);
    Ok(job(op, [input.dims()[0], input.dims()[1], height, width], move |out| {
        if are_pairs(&slides) && input.plane(0).has_dense_rows() && out.len() / (height * width) >= FEWEST_PLANES {
            return write_planes(&input, height * width, out, &|input, out| fold_pairs(fold, input, &slides, out));
        }
        let stays_local = may_be_inline::<T>([input.layout().len(), 0, out.len()]);
        write_folds(&input, &slides, (1, Some(neutral)), stays_local, out, |_| fold)
    }))
}

pub(super) fn pooling_slides(
    op: &'static str,
    input: &[usize],
    window: [usize; 2],
    movement: &Movement<2>,
) -> Result<[Slide; 2]> {
    let padding = movement.padding;
    if window.contains(&0) || padding[0] > window[0] / 2 || padding[1] > window[1] / 2 {
        return Err(error!(
            Argument,
            op, "the window {window:?} must be at least 1, and twice the padding {padding:?}"
        ));
    }
    check_positions(op, input, movement)?;
    movement
        .slides(&input[2..], &window)
        .ok_or_else(|| error!(Shape, op, "the window {window:?} is larger than shape {input:?} padded by {padding:?}"))
}

fn check_positions(op: &'static str, input: &[usize], movement: &Movement<2>) -> Result<()> {
    movement.check(op, input)?;
    if input[2..].contains(&0) { Err(error!(Empty, op, "shape {input:?} has no positions to pool")) } else { Ok(()) }
}

/// The mean of each bin, of which there are so many along each axis.
pub(crate) fn adaptive_avg_pool<'a, T: Float>(
    op: &'static str,
    input: Strided<'a, T>,
    bins: [usize; 2],
) -> Result<impl Job<T> + use<'a, T>> {
    check_positions(op, input.dims(), &Movement::side_by_side([1; 2]))?;
    let &[batch, channels, height, width] = input.dims() else { unreachable!("four axes") };
    Ok(try_job(op, [batch, channels, bins[0], bins[1]], move |out| {
        let window = [height / bins[0], width / bins[1]];
        if bins == [1, 1] {
            return reduce::along::<T, reduce::Mean>(op, input, &[2, 3], true).expect("some positions").write(out);
        }
        if height % bins[0] == 0 && width % bins[1] == 0 && window[0].max(window[1]) <= SHORT_BIN {
            return avg_pool(op, input, window, Movement::side_by_side(window)).expect("windows that fit").write(out);
        }
        Ok(write_planes(&input, bins[0] * bins[1], out, &|input, out| mean_of_bins(input, bins, out)))
    }))
}

/// Each plane of the input gives `len` results.
fn write_planes<'o, T: Number>(
    input: &Strided<'_, T>,
    len: usize,
    out: Blank<'o, T>,
    write: &(dyn for<'b> Fn(Plane<'_, T>, Blank<'b, T>) -> Written<'b> + Sync),
) -> Written<'o> {
    let elements = input.layout().len().max(out.len());
    let work = if may_be_inline::<T>([elements, 0, 0]) { 0 } else { elements.saturating_mul(4 * size_of::<T>()) };
    split::chunks(out, len, work, &|first, out| out.chunks(len, |plane, out| write(input.plane(first + plane), out)))
}
