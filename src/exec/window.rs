//! Convolution and pooling: their rules, and the division of the work.

#[cfg(feature = "alloc")]
mod bands;

use super::copy::with_slice;
use super::job::{Job, job, try_job};
use super::matmul::{divide, may_be_inline, threads};
use super::split;
use crate::element::{Float, Number, Real, cast};
use crate::error::{Result, error};
use crate::kernel::gemm::{self, Method, Product};
use crate::kernel::window::{Largest, Mean, Padded, Patches, Slide, Weighted, WindowFold, fold_windows};
use crate::layout::{PerAxis, per_axis};
use crate::storage::{Blank, Plane, Planes, Strided, Written};

/// How a window moves along each axis of positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Movement<const AXES: usize> {
    pub(crate) stride: [usize; AXES],
    pub(crate) padding: [usize; AXES],
    pub(crate) dilation: [usize; AXES],
}

impl<const AXES: usize> Movement<AXES> {
    /// Puts a still axis before a single one. Gives nothing unless the window has taps, and fits the padded input.
    fn slides(&self, input: &[usize], window: &[usize]) -> Option<[Slide; 2]> {
        let mut slides = [Slide { input: 1, output: 1, taps: 1, stride: 1, padding: 0, dilation: 1 }; 2];
        for (axis, slide) in slides[2 - AXES..].iter_mut().enumerate() {
            let [stride, padding, dilation] = [self.stride[axis], self.padding[axis], self.dilation[axis]];
            let (input, taps) = (input[axis], window[axis]);
            let span = taps.checked_sub(1)?.checked_mul(dilation)?.checked_add(1)?;
            let output = (input + 2 * padding).checked_sub(span)? / stride + 1;
            *slide = Slide { input, output, taps, stride, padding, dilation };
        }
        Some(slides)
    }

    fn check(&self, op: &'static str, input: &[usize]) -> Result<()> {
        let Self { stride, padding, dilation } = self;
        if input.len() != AXES + 2 {
            let positions = if AXES == 1 { "length" } else { "height, width" };
            return Err(error!(Shape, op, "the input must be [batch, channels, {positions}], not {input:?}"));
        }
        if stride.contains(&0) {
            return Err(error!(Argument, op, "the stride must be at least 1, not {stride:?}"));
        }
        if dilation.contains(&0) {
            return Err(error!(Argument, op, "the dilation must be at least 1, not {dilation:?}"));
        }
        if input[2..].iter().zip(padding).any(|(len, padding)| *padding > (isize::MAX as usize - len) / 2) {
            return Err(error!(
                Shape,
                op,
                "padding shape {input:?} by {padding:?} gives a length above {}",
                isize::MAX
            ));
        }
        Ok(())
    }
}

fn result_dims<const AXES: usize>(batch: usize, channels: usize, slides: &[Slide; 2]) -> PerAxis<usize> {
    let mut dims = per_axis(&[batch, channels]);
    dims.extend(slides[2 - AXES..].iter().map(|slide| slide.output));
    dims
}

/// Cross-correlation along one or two axes, as in PyTorch.
pub(crate) fn convolve<'a, T: Number, const AXES: usize>(
    op: &'static str,
    mut input: Strided<'a, T>,
    weight: Strided<'a, T>,
    movement: Movement<AXES>,
    groups: usize,
) -> Result<impl Job<T> + use<'a, T, AXES>> {
    let slides = convolution_slides(op, input.dims(), weight.dims(), &movement, groups)?;
    let dims = result_dims::<AXES>(input.dims()[0], weight.dims()[0], &slides);
    Ok(try_job(op, dims, move |out| {
        if AXES == 1 {
            input.relayout().insert_axis(2);
        }
        let matrix = [weight.dims()[0], weight.dims()[1..].iter().product()];
        if matrix[1] == 0 {
            return Ok(out.fill(T::zero()));
        }
        with_slice(&weight, |weight| {
            let filters = Plane::from_slice(weight, matrix[0], matrix[1]);
            let stays_local = may_be_inline::<T>([input.layout().len(), weight.len(), out.len()]);
            #[cfg(feature = "alloc")]
            if !stays_local {
                return bands::Convolution::new(&input, filters, slides, groups)
                    .write(out, &|out| write_convolution(&input, filters, &slides, groups, false, out));
            }
            Ok(write_convolution(&input, filters, &slides, groups, stays_local, out))
        })
    }))
}

fn convolution_slides<const AXES: usize>(
    op: &'static str,
    input: &[usize],
    weight: &[usize],
    movement: &Movement<AXES>,
    groups: usize,
) -> Result<[Slide; 2]> {
    movement.check(op, input)?;
    if groups == 0 {
        return Err(error!(Argument, op, "there must be at least 1 group"));
    }
    let refuse = |rule: core::fmt::Arguments<'_>| {
        error!(Shape, op, "cannot convolve shape {input:?} with a weight of shape {weight:?}: {rule}")
    };
    if weight.len() != input.len() {
        return Err(refuse(format_args!(
            "the weight must be [outputs, channels / groups, window..], of the same rank"
        )));
    }
    if weight[1].checked_mul(groups) != Some(input[1]) {
        return Err(refuse(format_args!("the input's channels (axis 1) must be {groups} times the weight's")));
    }
    if !weight[0].is_multiple_of(groups) {
        return Err(refuse(format_args!("the weight's outputs (axis 0) must be a multiple of the {groups} groups")));
    }
    movement.slides(&input[2..], &weight[2..]).ok_or_else(|| {
        let Movement { padding, dilation, .. } = movement;
        refuse(format_args!("at dilation {dilation:?}, the window is empty or exceeds the input padded by {padding:?}"))
    })
}

/// By folds or by patches, which suit every element type and need no working memory.
fn write_convolution<'o, T: Number>(
    input: &Strided<'_, T>,
    filters: Plane<'_, T>,
    slides: &[Slide; 2],
    groups: usize,
    stays_local: bool,
    out: Blank<'o, T>,
) -> Written<'o> {
    let (channels, outputs) = (input.dims()[1] / groups, filters.rows() / groups);
    // With few outputs for each channel, gathering patches would cost more than their products.
    let has_few_outputs = outputs <= 2 || (outputs <= 4 && Padded::plan::<T>(slides).is_some());
    // Folds keep many elements on the stack, and a user's may be large.
    if const { !T::IS_CUSTOM } && channels == 1 && has_few_outputs {
        // Times a weight that is not finite, a zero would not be neutral.
        let is_finite = |row| filters.row(row).iter().all(|&weight| T::minus(weight, weight) == T::zero());
        let neutral = (0..filters.rows()).all(is_finite).then(T::zero);
        return write_folds(input, slides, (outputs, neutral), stays_local, out, |plane| {
            let filter = plane % filters.rows();
            Weighted { filter: filters.block(filter..filter + 1, 0..filters.cols()), width: slides[1].taps }
        });
    }
    let lens = [outputs, filters.cols(), slides[0].output * slides[1].output];
    let threads = if stays_local { [1, 1] } else { threads::<T>(input.dims()[0] * groups, lens) };
    divide(threads, lens, out, &|index, rows, windows, c| {
        let (image, group) = (index / groups, index % groups);
        let image = Planes::of(input, image, group * channels..(group + 1) * channels);
        let a = filters.block(group * outputs + rows.start..group * outputs + rows.end, 0..filters.cols());
        if let Some(planes) = image.flattened().filter(|_| !stays_local && slides.iter().all(Slide::is_pointwise)) {
            let b = planes.block(0..channels, windows);
            return gemm::multiply(Method::Blocked, Product { a, b, bias: None, c });
        }
        let b = Patches { image, slides: *slides, windows, stays_on_stack: stays_local };
        gemm::multiply_patches(Product { a, b, bias: None, c })
    })
}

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
    Ok(job(op, result_dims::<2>(input.dims()[0], input.dims()[1], &slides), move |out| {
        let stays_local = may_be_inline::<T>([input.layout().len(), 0, out.len()]);
        write_folds(&input, &slides, (1, Some(neutral)), stays_local, out, |_| fold)
    }))
}

fn pooling_slides(op: &'static str, input: &[usize], window: [usize; 2], movement: &Movement<2>) -> Result<[Slide; 2]> {
    let padding = movement.padding;
    if window.contains(&0) || padding[0] > window[0] / 2 || padding[1] > window[1] / 2 {
        return Err(error!(
            Argument,
            op, "the window {window:?} must be at least 1, and twice the padding {padding:?}"
        ));
    }
    movement.check(op, input)?;
    if input[2..].contains(&0) {
        return Err(error!(Empty, op, "shape {input:?} has no positions to pool"));
    }
    movement
        .slides(&input[2..], &window)
        .ok_or_else(|| error!(Shape, op, "the window {window:?} is larger than shape {input:?} padded by {padding:?}"))
}

/// Each plane of the input gives `copies` successive planes of the result, which `fold_for` counts. A `neutral`
/// value leaves every state as it is, and so can stand in the padding.
fn write_folds<'o, T: Number, F: WindowFold<T>>(
    input: &Strided<'_, T>,
    slides: &[Slide; 2],
    (copies, neutral): (usize, Option<T>),
    stays_local: bool,
    out: Blank<'o, T>,
    fold_for: impl Fn(usize) -> F + Sync,
) -> Written<'o> {
    let [height, width] = slides.map(|slide| slide.output);
    let work =
        out.len().saturating_mul(4 * size_of::<T>()).saturating_mul(slides[0].taps).saturating_mul(slides[1].taps);
    let padded = neutral.zip(Padded::plan::<T>(slides));
    split::chunks(out, width, if stays_local { 0 } else { work }, &|mut row, out| {
        if let Some((neutral, padded)) = &padded {
            return padded.fold(*neutral, |plane| (fold_for(plane), input.plane(plane / copies)), row, out);
        }
        let mut out = out.writer();
        while out.room() > 0 {
            let (plane, first) = (row / height, row % height);
            let rows = (height - first).min(out.room() / width);
            out.part(rows * width, |out| {
                fold_windows(fold_for(plane), input.plane(plane / copies), slides, first, out)
            });
            row += rows;
        }
        out.finish()
    })
}
