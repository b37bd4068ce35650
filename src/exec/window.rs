//! Convolution and pooling: their rules, and the division of the work.

#[cfg(feature = "alloc")]
mod bands;
mod convolve;
#[cfg(feature = "autodiff")]
pub(crate) mod gradients;
mod pool;
mod rules;
#[cfg(feature = "alloc")]
mod spread;
mod transposed;

use core::ops::Range;

pub(crate) use self::pool::{adaptive_avg_pool, avg_pool, max_pool};
pub(crate) use self::rules::{ConvSettings, Geometry, Movement};
use super::split;
use crate::element::Number;
use crate::kernel::window::{Bias, Padded, Slide, WindowFold, fold_windows};
use crate::storage::{Blank, Plane, Strided, Written};

/// A dense row of weights, and perhaps a bias, for each output of each group.
#[derive(Clone, Copy)]
struct Filters<'a, T> {
    weights: Plane<'a, T>,
    bias: Bias<'a, T>,
}

impl<T: Number> Filters<'_, T> {
    fn count(&self) -> usize {
        self.weights.rows()
    }

    fn part(self, outputs: Range<usize>) -> Self {
        Self { weights: self.weights.block(outputs.clone(), 0..self.weights.cols()), bias: self.bias.part(outputs) }
    }
}

/// Gives a batch of sequences a height of 1.
fn as_images<T>(mut batch: Strided<'_, T>) -> Strided<'_, T> {
    if batch.dims().len() == 3 {
        batch.relayout().insert_axis(2);
    }
    batch
}

fn as_column<T>(bias: Option<Strided<'_, T>>) -> Bias<'_, T> {
    Bias(bias.map(|mut bias| {
        bias.relayout().insert_axis(1);
        bias.plane(0)
    }))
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
