//! Large convolutions of `f32` and `f64`: the choice of a method by its cost, and the division into bands.

use core::ops::Range;

use super::Filters;
use crate::element::{DType, Number};
use crate::exec::{parallel, split::Grid};
use crate::kernel::window::{Across, BatchedWinograd, Depthwise, Direct, Lines, Padded, Winograd};
use crate::kernel::window::{Banded, Batched, Bias, Divided, ImagesPart, Layer, Part, Room, Slide, Wide};
use crate::layout::{Loop, Nest};
use crate::storage::{Alike, Blank, NoMemory, Outcome, Plane, Planes, Strided, Written, fresh};

/// The work, as [`parallel`] counts it, of one multiply-add of a vector.
pub(super) const WORK_PER_COST: f64 = 24.0;
/// Each share of the parts clears its own working memory, so a thread gets several only if they cost this much.
const SHARE_COST: f64 = 4e6;

/// Writes the same results with no working memory, and with no sums but the convolution's own.
type Plain<'f, T> = dyn for<'b> Fn(Blank<'b, T>) -> Written<'b> + 'f;

pub(super) struct Convolution<'a, T> {
    input: &'a Strided<'a, T>,
    filters: Filters<'a, T>,
    layer: Layer,
}

/// Which channels of the input an output reads.
#[derive(Clone, Copy)]
enum Reads {
    Group,
    OwnChannel,
}

impl<'a, T: Number> Convolution<'a, T> {
    pub(super) fn new(input: &'a Strided<'a, T>, filters: Filters<'a, T>, slides: [Slide; 2], groups: usize) -> Self {
        let (channels, outputs) = (input.dims()[1] / groups, filters.count() / groups);
        let is_dense = Planes::of(input, 0, 0..channels).is_dense();
        Self { input, filters, layer: Layer { channels, outputs, slides, is_dense } }
    }

    pub(super) fn write<'o>(&self, out: Blank<'o, T>, plain: &Plain<'_, T>) -> Outcome<'o> {
        if const { matches!(T::DTYPE, DType::F32) } {
            self.write_cheapest::<f32>(out, plain)
        } else if const { matches!(T::DTYPE, DType::F64) } {
            self.write_cheapest::<f64>(out, plain)
        } else {
            Ok(plain(out))
        }
    }

    /// The choice rests on the lengths and the layout, and never on the threads, since it decides the last bits.
    fn write_cheapest<'o, E: Wide>(&self, out: Blank<'o, T>, plain: &Plain<'_, T>) -> Outcome<'o> {
        let layer = self.layer;
        let groups = self.filters.count() / layer.outputs;
        let padded = Padded::plan::<E>(&layer.slides);
        if layer.channels == 1 && layer.outputs == 1 {
            let whole = Self { layer: Layer { outputs: groups, ..layer }, ..*self };
            let by_folds = padded.map_or_else(|| layer.cost_by_patches::<E>(), |padded| padded.cost::<E>());
            if let Some(mut depthwise) = Depthwise::plan::<E>(whole.layer)
                && whole.divide::<E>(&depthwise, [1, 1], 1).1 < groups as f64 * by_folds
            {
                return whole.write_bands::<E>(&mut depthwise, Reads::OwnChannel, out);
            }
        }
        // Such a layer is bound by its loads, and folds start each plane sooner.
        if layer.channels == 1 && layer.outputs <= 2 && padded.is_some() {
            return Ok(plain(out));
        }
        let (mut direct, mut lines, mut winograd) =
            (Direct::plan::<E>(layer), Lines::plan::<E>(layer), Winograd::plan::<E>(layer));
        let methods: [Option<&mut dyn Banded<E>>; 3] =
            [direct.as_mut().map(|it| it as _), lines.as_mut().map(|it| it as _), winograd.as_mut().map(|it| it as _)];
        let mut cheapest = (None, layer.cost_by_patches::<E>());
        for method in methods.into_iter().flatten() {
            let cost = self.divide(method, [1, 1], 1).1;
            if cost < cheapest.1 {
                cheapest = (Some(method), cost);
            }
        }
        let batch = self.input.dims()[0];
        let (mut across, mut together) = (Across::plan::<E>(layer), BatchedWinograd::plan::<E>(layer));
        let methods: [Option<&mut dyn Batched<E>>; 2] =
            [across.as_mut().map(|it| it as _), together.as_mut().map(|it| it as _)];
        let mut batched = None;
        for method in methods.into_iter().flatten().filter(|_| batch > 1) {
            let cost = self.divide(method, [1, batch], 1).1 / batch as f64;
            if cost < cheapest.1 {
                (batched, cheapest.1) = (Some(method), cost);
            }
        }
        let (results, written) = out.try_lend(|out| match (batched, cheapest.0) {
            (Some(method), _) => self.write_batched(method, out),
            (None, Some(method)) => self.write_bands(method, Reads::Group, out),
            (None, None) => Ok(plain(out)),
        })?;
        if winograd.iter().chain(together.as_ref().map(|it| &it.0)).any(Winograd::has_non_finite) {
            Blank::overwrite(results, plain);
        }
        Ok(written)
    }

    /// The outputs and windows of the parts with which `threads` finish soonest, and the cost of that. There are
    /// `count` layers, each with the windows of so many `images`.
    fn divide<E>(&self, method: &dyn Divided<E>, [count, images]: [usize; 2], threads: usize) -> ([usize; 2], f64) {
        let (whole, units) = ([self.layer.outputs, images * self.layer.windows()], method.units());
        let fewest_bands = whole[1].div_ceil(method.most_windows().next_multiple_of(units[1]));
        let mut best = (whole, f64::INFINITY);
        let most_bands = if threads == 1 { fewest_bands } else { fewest_bands + fewest_bands.min(8) + 2 * threads };
        for bands in fewest_bands..=most_bands {
            for pieces in (0..=threads.ilog2()).map(|power| 1 << power) {
                let cut =
                    |axis: usize, parts| whole[axis].div_ceil(parts).next_multiple_of(units[axis]).min(whole[axis]);
                let part = [cut(0, pieces), cut(1, bands)];
                let parts = count * whole[0].div_ceil(part[0]) * whole[1].div_ceil(part[1]);
                // The last band may be short, which helps a thread only if it has all of the others too.
                let is_shared = count * whole[0].div_ceil(part[0]) >= threads;
                let filled = if is_shared { whole[1] as f64 / whole[1].next_multiple_of(part[1]) as f64 } else { 1.0 };
                let cost = parts.div_ceil(threads) as f64 * filled * method.cost(part);
                if cost < best.1 {
                    best = (part, cost);
                }
            }
        }
        best
    }

    /// The outputs and windows of a part, and the threads and the parts of a share.
    fn share_out<E>(&self, method: &dyn Divided<E>, [count, images]: [usize; 2]) -> ([usize; 2], [usize; 2]) {
        let threads = parallel::threads((self.divide(method, [count, images], 1).1 * WORK_PER_COST) as usize);
        let (part, cost) = self.divide(method, [count, images], threads);
        let shares = if threads == 1 { 1 } else { threads * ((cost / SHARE_COST) as usize).clamp(1, 8) };
        let parts = count * self.layer.outputs.div_ceil(part[0]) * (images * self.layer.windows()).div_ceil(part[1]);
        (part, [threads, parts.div_ceil(shares)])
    }

    /// The filters and the bias of some outputs of a group.
    fn filters_as<E: Wide>(
        &self,
        alike: &Alike<T, E>,
        group: usize,
        outputs: Range<usize>,
    ) -> (Plane<'a, E>, Bias<'a, E>) {
        let first = group * self.layer.outputs;
        let Filters { weights, bias } = self.filters.part(first + outputs.start..first + outputs.end);
        (alike.plane(weights), Bias(bias.0.map(|column| alike.plane(column))))
    }

    fn write_bands<'o, E: Wide>(&self, method: &mut dyn Banded<E>, reads: Reads, out: Blank<'o, T>) -> Outcome<'o> {
        let Self { input, filters, layer: Layer { channels, outputs, .. } } = *self;
        let (windows, groups) = (self.layer.windows(), filters.count() / outputs);
        let count = input.dims()[0] * groups;
        let (part, shares) = self.share_out(method, [count, 1]);
        let len = method.prepare(part[1])?;

        let (outer, inner) = &plane_loops([count, outputs, windows]);
        let grid = Grid { outer, inner: *inner, operand: 0, tile: part };
        let (method, alike) = (&*method, Alike::<T, E>::new().expect("one type"));
        grid.write_in_shares(out, shares, &|share| {
            with_zeros(len, |zeros| {
                let mut room = Room::new(zeros);
                share.each(|tile, out| {
                    let (image, group) = (tile.turn / groups, tile.turn % groups);
                    let channels = match reads {
                        Reads::Group => group * channels..(group + 1) * channels,
                        Reads::OwnChannel => tile.rows.clone(),
                    };
                    let image = alike.planes(Planes::of(input, image, channels));
                    let (filters, bias) = self.filters_as(&alike, group, tile.rows);
                    alike.write_plane(out, |out| {
                        method.write(&mut room, Part { image, filters, bias, windows: tile.cols }, out)
                    })
                })
            })
        })
    }

    fn write_batched<'o, E: Wide>(&self, method: &mut dyn Batched<E>, out: Blank<'o, T>) -> Outcome<'o> {
        let Self { input, filters, layer: Layer { channels, outputs, .. } } = *self;
        let (batch, windows, groups) = (input.dims()[0], self.layer.windows(), filters.count() / outputs);
        let (part, shares) = self.share_out(method, [groups, batch]);
        let (len, group_len) = (method.prepare(part[1])?, outputs * windows);

        let (outer, inner) = &image_loops([batch, groups, group_len]);
        let grid = Grid { outer, inner: *inner, operand: 0, tile: [part[1] / windows, part[0] * windows] };
        let (method, alike) = (&*method, Alike::<T, E>::new().expect("one type"));
        grid.write_in_shares(out, shares, &|share| {
            with_zeros(len, |room| {
                share.each(|tile, out| {
                    let channels = tile.turn * channels..(tile.turn + 1) * channels;
                    let image = &|number| alike.planes(Planes::of(input, tile.rows.start + number, channels.clone()));
                    let (filters, bias) =
                        self.filters_as(&alike, tile.turn, tile.cols.start / windows..tile.cols.end / windows);
                    alike.write_plane(out, |out| method.write(room, ImagesPart { image, filters, bias }, out))
                })
            })
        })
    }
}

#[inline]
fn each(len: usize, stride: usize) -> Loop {
    let mut each = Loop { len, ..Loop::ONCE };
    each.strides[0] = stride as isize;
    each
}

/// The loops of a [`Grid`] over so many row-major planes, rows and columns.
#[inline]
pub(super) fn plane_loops([count, rows, cols]: [usize; 3]) -> (Nest, [Loop; 2]) {
    (Nest::new([each(count, rows * cols)].into_iter()), [each(rows, cols), each(cols, 1)])
}

/// The same over images with so many groups of so many elements. A plane is a group, with a row for each image.
#[inline]
pub(super) fn image_loops([images, groups, len]: [usize; 3]) -> (Nest, [Loop; 2]) {
    (Nest::new([each(groups, len)].into_iter()), [each(images, groups * len), each(len, 1)])
}

/// Lends `len` zeros that start a cache line.
pub(super) fn with_zeros<T: Number, R>(len: usize, body: impl FnOnce(&mut [T]) -> R) -> Result<R, NoMemory> {
    let with_slack = len + 64 / size_of::<T>();
    let mut zeros = fresh::with_capacity::<T>(with_slack).ok_or(NoMemory(with_slack * size_of::<T>()))?;
    zeros.resize(with_slack, T::zero());
    let skipped = zeros.as_ptr().addr().wrapping_neg() % 64 / size_of::<T>();
    let result = body(&mut zeros[skipped..][..len]);
    fresh::release(zeros);
    Ok(result)
}
