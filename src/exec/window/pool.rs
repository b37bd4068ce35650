//! Pooling.

use super::{Movement, write_folds};
use crate::element::{Float, Number, Real, cast};
use crate::error::{Result, error};
use crate::exec::job::{Job, job, try_job};
use crate::exec::matmul::may_be_inline;
use crate::exec::{reduce, split};
use crate::kernel::gemm::{self, Method, Product};
use crate::kernel::window::{Largest, Mean, Slide, WindowFold, are_pairs, fold_pairs, mean_of_bins};
use crate::storage::{Blank, Outcome, Plane, Strided, Written};

/// Equal bins up to this long are pooled as windows, whose vectors run across the results.
const SHORT_BIN: usize = 4;
/// Planes up to this long are summed by a product with ones, which takes several at a time.
const SHORT_PLANE: usize = 256;
/// The windows of 2 by 2 that are folded at once, within a first-level cache.
const PAIRED: usize = 1024;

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
    let dims = [input.dims()[0], input.dims()[1], height, width];
    Ok(job(op, dims, move |out| write_pooled(&input, &slides, (fold, neutral), out)))
}

pub(super) fn write_pooled<'o, T: Number, F: WindowFold<T> + Sync>(
    input: &Strided<'_, T>,
    slides: &[Slide; 2],
    (fold, neutral): (F, T),
    out: Blank<'o, T>,
) -> Written<'o> {
    let stays_local = may_be_inline::<T>([input.layout().len(), 0, out.len()]);
    if !are_pairs(slides) || !input.plane(0).has_dense_rows() {
        return write_folds(input, slides, (1, Some(neutral)), stays_local, out, |_| fold);
    }
    let (dims, width) = (input.dims(), slides[1].output);
    // No window spans two planes of an even height, so those are pooled as one if they follow each other.
    let joined = input.folded(dims, 3).filter(|_| dims[2].is_multiple_of(2));
    let height = joined.map_or(dims[2], |plane| plane.rows()) / 2;
    let work = if stays_local { 0 } else { input.layout().len().saturating_mul(4 * size_of::<T>()) };
    split::chunks(out, width, work, &|mut row, out| {
        let mut out = out.writer();
        while out.room() > 0 {
            let (plane, first) = (joined.unwrap_or_else(|| input.plane(row / height)), row % height);
            let rows = (height - first).min(out.room() / width).min(PAIRED.div_ceil(width));
            out.part(rows * width, |out| {
                fold_pairs(fold, plane.block(2 * first..2 * (first + rows), 0..2 * width), out)
            });
            row += rows;
        }
        out.finish()
    })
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
            return write_means(op, input, out);
        }
        if height % bins[0] == 0 && width % bins[1] == 0 && window[0].max(window[1]) <= SHORT_BIN {
            return avg_pool(op, input, window, Movement::side_by_side(window)).expect("windows that fit").write(out);
        }
        let (len, elements) = (bins[0] * bins[1], input.layout().len().max(out.len()));
        let work = if may_be_inline::<T>([elements, 0, 0]) { 0 } else { elements.saturating_mul(8 * size_of::<T>()) };
        Ok(split::chunks(out, len, work, &|first, out| {
            out.chunks(len, |plane, out| mean_of_bins(input.plane(first + plane), bins, out))
        }))
    }))
}

/// Writes the mean of each plane.
fn write_means<'o, T: Float>(op: &'static str, input: Strided<'_, T>, out: Blank<'o, T>) -> Outcome<'o> {
    let is_short = |planes: &Plane<'_, T>| planes.has_dense_rows() && planes.cols() <= SHORT_PLANE;
    // A product would round the sums of 16-bit floats.
    let Some(planes) = input.folded(input.dims(), 2).filter(|planes| size_of::<T>() >= 4 && is_short(planes)) else {
        return reduce::along::<T, reduce::Mean>(op, input, &[2, 3], true).expect("some positions").write(out);
    };
    let (ones, len) = ([T::one(); SHORT_PLANE], planes.cols());
    Ok(split::chunks(out, 1, input.layout().len().saturating_mul(size_of::<T>()), &|first, out| {
        let (a, b) = (planes.block(first..first + out.len(), 0..len), Plane::from_slice(&ones, 1, len).t());
        let (means, written) =
            out.lend(|out| gemm::multiply(Method::FewCols, Product { a, b, bias: None, c: out.plane(a.rows(), 1) }));
        means.iter_mut().for_each(|sum| *sum /= cast(len));
        // A sum may have overflowed where its mean does not.
        for (row, mean) in means.iter_mut().enumerate().filter(|(_, mean)| !mean.is_finite()) {
            Blank::overwrite(core::slice::from_mut(mean), |out| {
                mean_of_bins(a.block(row..row + 1, 0..len), [1, 1], out)
            });
        }
        written
    }))
}
