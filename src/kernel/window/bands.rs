//! What the convolutions of `f32` and `f64` that work on a band of an image at a time have in common.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Bias, Slide};
use crate::element::Number;
use crate::kernel::simd::{vector::Vectors, vectorized};
use crate::storage::{Blank, BlankPlane, NoMemory, Plane, Planes, Written, fresh};

/// A method declines a layer if its smallest band of the image would take more working memory than this.
pub(super) const MOST_BYTES: usize = 16 << 20;
/// The cost of starting one copy between planes.
pub(super) const COPY_COST: f64 = 100.0;
/// The cost of beginning and storing one vector of sums.
pub(super) const STORE_COST: f64 = 6.0;
/// A single row of windows is cut at multiples of this.
const ROW_PIECE: usize = 64;

/// The lengths of one group's convolution. None is zero.
#[derive(Clone, Copy)]
pub(crate) struct Layer {
    pub(crate) channels: usize,
    pub(crate) outputs: usize,
    pub(crate) slides: [Slide; 2],
    /// Whether the channels of an image are one row-major slice.
    pub(crate) is_dense: bool,
}

impl Layer {
    #[inline]
    pub(crate) fn windows(&self) -> usize {
        self.slides[0].output * self.slides[1].output
    }

    /// The weights of one output.
    #[inline]
    pub(crate) fn depth(&self) -> usize {
        self.channels * self.slides[0].taps * self.slides[1].taps
    }

    /// A band is whole rows of windows, or else a piece of the only row.
    #[inline]
    pub(super) fn band_unit(&self) -> usize {
        if self.slides[0].output == 1 { ROW_PIECE } else { self.slides[1].output }
    }

    /// The rows and columns of a band of so many windows.
    #[inline]
    pub(super) fn extent(&self, windows: usize) -> [usize; 2] {
        let [down, across] = self.slides;
        if down.output == 1 { [1, windows] } else { [windows / across.output, across.output] }
    }

    /// What a product with [`Patches`](super::Patches) would cost, in the terms of [`Divided::cost`].
    pub(crate) fn cost_by_patches<T: Wide>(&self) -> f64 {
        let ([down, across], lanes) = (self.slides, T::lanes() as f64);
        let products = self.outputs as f64 * (self.depth() as f64 + STORE_COST);
        if self.is_dense && down.is_pointwise() && across.is_pointwise() {
            return self.windows().div_ceil(T::lanes()) as f64 * (4.0 * self.depth() as f64 + products);
        }
        let is_one_run = down.output == 1 || (down.stride == 1 && across.output == across.input);
        let crosses_rows = if is_one_run { 0.0 } else { (2.0 * lanes / across.output as f64).min(1.0) };
        // Elements are gathered one at a time unless their windows are evenly spaced in a dense image, and those in the
        // padding are cleared one at a time instead.
        let singly = match self.is_dense {
            true if across.stride <= 2 => 3.0 * crosses_rows,
            _ => 4.0,
        };
        let gather = 4.0 * across.stride.min(2) as f64
            + lanes * f64::max(singly, 8.0 * (down.padded_share() + across.padded_share()));
        // Each vector of windows first finds where they lie, and which of its taps are in the padding.
        let start = lanes * (20.0 + 1.5 * down.taps as f64 * across.taps as f64);
        self.windows().div_ceil(T::lanes()) as f64 * (start + self.depth() as f64 * gather + products)
    }
}

/// A way to convolve. No result depends on how its windows and outputs are cut into parts.
pub(crate) trait Divided<T>: Sync {
    /// The outputs and the windows of a part are multiples of these, except at the end.
    fn units(&self) -> [usize; 2];
    /// The most windows whose working memory stays in the cache, or else the fewest that are worth a band.
    fn most_windows(&self) -> usize;
    /// The time for a part of these outputs and windows, in multiply-adds of a vector.
    fn cost(&self, part: [usize; 2]) -> f64;
    /// Prepares for parts of at most this many windows, and gives the elements of working memory that they need.
    fn prepare(&mut self, windows: usize) -> Result<usize, NoMemory>;
}

/// A method whose parts lie within one image.
pub(crate) trait Banded<T>: Divided<T> {
    /// Writes a part, which has a row for each filter and a column for each window.
    fn write<'o>(&self, room: &mut Room<'_, T>, part: Part<'_, T>, out: BlankPlane<'o, T>) -> Written<'o>;
}

/// A method whose parts are several whole images. Its windows count through all of those.
pub(crate) trait Batched<T>: Divided<T> {
    /// Writes a part, which has a row for each image, and in that the windows of each filter in turn. The room starts as
    /// zeros, and passes from one part to the next.
    fn write<'o>(&self, room: &mut [T], part: ImagesPart<'_, T>, out: BlankPlane<'o, T>) -> Written<'o>;
}

/// Gives the planes of an image, by its number.
pub(crate) type Images<'a, T> = &'a dyn Fn(usize) -> Planes<'a, T>;

pub(crate) struct ImagesPart<'a, T> {
    pub(crate) image: Images<'a, T>,
    pub(crate) filters: Plane<'a, T>,
    pub(crate) bias: Bias<'a, T>,
}

pub(crate) struct Part<'a, T> {
    pub(crate) image: Planes<'a, T>,
    /// One dense row for each output.
    pub(crate) filters: Plane<'a, T>,
    pub(crate) bias: Bias<'a, T>,
    pub(crate) windows: Range<usize>,
}

/// One thread's working memory, which starts as zeros and passes from one part to the next.
pub(crate) struct Room<'a, T> {
    pub(super) elements: &'a mut [T],
    pub(super) placement: Option<super::direct::Placement>,
}

impl<'a, T> Room<'a, T> {
    pub(crate) fn new(zeros: &'a mut [T]) -> Self {
        Self { elements: zeros, placement: None }
    }
}

/// An empty list with room for an offset for each of `depth` weights.
#[inline]
pub(super) fn offsets_for(depth: usize) -> Result<Vec<usize>, NoMemory> {
    fresh::with_capacity(depth).ok_or(NoMemory(depth.saturating_mul(size_of::<usize>())))
}

/// An odd number of cache lines for `len` elements, so that runs this far apart use every cache set.
#[inline]
pub(super) fn spread<T>(len: usize) -> usize {
    let line = 64 / size_of::<T>();
    (len.div_ceil(line) | 1) * line
}

/// A loop that is written for any vectors of `T`. `run` must be `#[inline(always)]`.
pub(crate) trait Kernel<T: Number> {
    type Out;
    fn run<I: Vectors<T>>(self, isa: I) -> Self::Out;
}

/// An element type that has vectors in every instruction set.
pub(crate) trait Wide: Number {
    fn run<K: Kernel<Self>>(kernel: K) -> K::Out;
    fn lanes() -> usize;
}

macro_rules! wide {
    ($($float:ty),+) => {$(
        impl Wide for $float {
            #[inline(always)]
            fn run<K: Kernel<Self>>(kernel: K) -> K::Out {
                vectorized!(isa => kernel.run(isa))
            }

            #[inline]
            fn lanes() -> usize {
                fn of<I: Vectors<$float>>(_: I) -> usize {
                    I::LANES
                }
                vectorized!(isa => of(isa))
            }
        }
    )+};
}
wide!(f32, f64);

/// The bias of the outputs from `first` on, one in each lane.
#[inline(always)]
pub(super) fn bias_lanes<T: Number, I: Vectors<T>>(isa: I, bias: Bias<'_, T>, first: usize) -> I::Vector {
    let mut lanes = [T::zero(); 16];
    for (lane, output) in lanes[..I::LANES].iter_mut().zip(first..bias.0.map_or(0, |column| column.rows())) {
        *lane = bias.at(output);
    }
    read(isa, &lanes, 0)
}

/// The vector that starts at `at`.
#[inline(always)]
pub(super) fn read<T: Number, I: Vectors<T>>(isa: I, values: &[T], at: usize) -> I::Vector {
    isa.read_short(&values[at..at + I::LANES])
}

#[inline(always)]
pub(super) fn write<T: Number, I: Vectors<T>>(isa: I, values: &mut [T], at: usize, vector: I::Vector) {
    Blank::overwrite(
        &mut values[at..at + I::LANES],
        #[inline(always)]
        |out| isa.write_short(out, vector),
    );
}
