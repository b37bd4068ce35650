//! Convolution.

use super::{Filters, Geometry, as_column, as_images, write_folds};
use crate::element::Number;
use crate::exec::copy::with_slice;
use crate::exec::job::{Job, try_job};
use crate::exec::matmul::{divide, may_be_inline, threads};
use crate::kernel::gemm::{self, Method, Product};
use crate::kernel::window::{Bias, Padded, Patches, Slide, Weighted};
use crate::storage::{Blank, Outcome, Plane, Planes, Strided, Written};

impl Geometry {
    /// Cross-correlation, as in PyTorch.
    pub(crate) fn convolve<'a, T: Number>(
        self,
        input: Strided<'a, T>,
        weight: Strided<'a, T>,
        bias: Option<Strided<'a, T>>,
    ) -> impl Job<T> + use<'a, T> {
        let Self { op, batch, outputs, groups, slides, .. } = self;
        try_job(op, self.dims([batch, outputs], |slide| slide.output), move |out| {
            let (input, bias, depth) = (as_images(input), as_column(bias), weight.layout().len() / outputs);
            if depth == 0 {
                return Ok(write_bias(bias, [outputs, slides[0].output * slides[1].output], out));
            }
            with_slice(&weight, |weight| {
                let filters = Filters { weights: Plane::from_slice(weight, outputs, depth), bias };
                let stays_local = may_be_inline::<T>([input.layout().len(), weight.len(), out.len()]);
                write_convolution(&input, filters, slides, groups, stays_local, out)
            })
        })
    }
}

/// Fills images of so many planes, each of so many elements.
pub(super) fn write_bias<'o, T: Number>(
    bias: Bias<'_, T>,
    [planes, len]: [usize; 2],
    out: Blank<'o, T>,
) -> Written<'o> {
    out.chunks(len, |plane, out| out.fill(bias.at(plane % planes)))
}

/// Work that `stays_local` uses neither the heap nor threads.
pub(super) fn write_convolution<'o, T: Number>(
    input: &Strided<'_, T>,
    filters: Filters<'_, T>,
    slides: [Slide; 2],
    groups: usize,
    stays_local: bool,
    out: Blank<'o, T>,
) -> Outcome<'o> {
    #[cfg(feature = "alloc")]
    if !stays_local {
        return super::bands::Convolution::new(input, filters, slides, groups)
            .write(out, &|out| write_plainly(input, filters, &slides, groups, false, out));
    }
    Ok(write_plainly(input, filters, &slides, groups, stays_local, out))
}

/// By folds or by patches, which suit every element type and need no working memory.
fn write_plainly<'o, T: Number>(
    input: &Strided<'_, T>,
    filters: Filters<'_, T>,
    slides: &[Slide; 2],
    groups: usize,
    stays_local: bool,
    out: Blank<'o, T>,
) -> Written<'o> {
    let (channels, outputs) = (input.dims()[1] / groups, filters.count() / groups);
    // With few outputs for each channel, gathering patches would cost more than their products.
    let has_few_outputs = outputs <= 2 || (outputs <= 4 && Padded::plan::<T>(slides).is_some());
    // Folds keep many elements on the stack, and a user's may be large.
    if const { !T::IS_CUSTOM } && channels == 1 && has_few_outputs {
        // Times a weight that is not finite, a zero would not be neutral.
        let is_finite = |row| filters.weights.row(row).iter().all(|&weight| T::minus(weight, weight) == T::zero());
        let neutral = (0..filters.count()).all(is_finite).then(T::zero);
        return write_folds(input, slides, (outputs, neutral), stays_local, out, |plane| {
            let output = plane % filters.count();
            let Filters { weights, bias } = filters.part(output..output + 1);
            Weighted { filter: weights, width: slides[1].taps, bias: bias.at(0) }
        });
    }
    let lens = [outputs, filters.weights.cols(), slides[0].output * slides[1].output];
    let threads = if stays_local { [1, 1] } else { threads::<T>(input.dims()[0] * groups, lens) };
    divide(threads, lens, out, &|index, rows, windows, c| {
        let (image, group) = (index / groups, index % groups);
        let image = Planes::of(input, image, group * channels..(group + 1) * channels);
        let Filters { weights: a, bias } = filters.part(group * outputs + rows.start..group * outputs + rows.end);
        let bias = bias.repeated(windows.len());
        if let Some(planes) = image.flattened().filter(|_| !stays_local && slides.iter().all(Slide::is_pointwise)) {
            let b = planes.block(0..channels, windows);
            return gemm::multiply(Method::Blocked, Product { a, b, bias, c });
        }
        let b = Patches { image, slides: *slides, windows, stays_on_stack: stays_local };
        gemm::multiply_patches(Product { a, b, bias, c })
    })
}
