//! Transposed convolution of many channels, as a product with the weight where it lies.
//!
//! That gives a whole window of results for each position of the input, and the windows are then added up. Among so many
//! products the additions cost less than turning the weight would, and no product meets the padding.

use super::Geometry;
use super::bands::{image_loops, with_zeros};
use super::convolve::write_bias;
use crate::element::Number;
use crate::exec::copy::with_slice;
use crate::exec::matmul::threads;
use crate::exec::split::Grid;
use crate::kernel::gemm::{self, Method, Product};
use crate::kernel::window::{Bias, MOST_ADDED, add_windows};
use crate::storage::{Blank, BlankPlane, Outcome, Plane, PlaneMut, Strided, Written};

/// The fewest channels of a group that repay the additions.
const FEWEST_CHANNELS: usize = 128;
/// So few positions repay them too, since turning the weight would take longer.
const POSITIONS_PER_CHANNEL: usize = 4;
/// The taps of a tile, counted over its outputs, and its positions. It should stay in a second-level cache.
const TILE_TAPS: usize = 192;
const TILE_POSITIONS: usize = MOST_ADDED;

impl Geometry {
    pub(super) fn suits_spreading(&self) -> bool {
        let ([down, across], reads) = (self.slides, self.outputs / self.groups);
        let repays =
            reads >= FEWEST_CHANNELS || self.batch * down.output * across.output / POSITIONS_PER_CHANNEL < reads;
        repays && self.channels / self.groups * down.taps * across.taps > TILE_TAPS
    }

    /// The weight is row-major.
    pub(super) fn spread<'o, T: Number>(
        &self,
        input: &Strided<'_, T>,
        (weight, bias): (&[T], Bias<'_, T>),
        out: Blank<'o, T>,
    ) -> Outcome<'o> {
        let Self { groups, slides: [down, across], .. } = *self;
        let (reads, writes) = (self.outputs / groups, self.channels / groups);
        let (taps, area, plane_len) = (down.taps * across.taps, down.output * across.output, down.input * across.input);
        let weight = Plane::from_slice(weight, self.outputs, writes * taps);
        self.in_runs(input, (TILE_POSITIONS / area).max(1), out, &|mut images, out| {
            let (count, positions) = (images.dims()[0], images.dims()[0] * area);
            let threads = threads::<T>(groups, [writes * taps, reads, positions])[0];
            let tiles = writes.div_ceil((TILE_TAPS / taps).max(1)).next_multiple_of(threads.div_ceil(groups));
            let outputs = writes.div_ceil(tiles);
            let (outer, inner) = &image_loops([count, groups, writes * plane_len]);
            let grid = Grid { outer, inner: *inner, operand: 0, tile: [count, outputs * plane_len] };
            images.relayout().swap(0, 1);
            with_slice(&images, |images| {
                let images = Plane::from_slice(images, self.outputs, positions);
                grid.write_in_shares(out, [threads, (groups * tiles).div_ceil(4 * threads)], &|share| {
                    with_zeros(outputs * taps * positions.min(TILE_POSITIONS), |room| {
                        share.each(|tile, out| {
                            let (own, first) = (tile.turn * reads..(tile.turn + 1) * reads, tile.turn * writes);
                            let weight = weight.block(
                                own.clone(),
                                tile.cols.start / plane_len * taps..tile.cols.end / plane_len * taps,
                            );
                            let bias =
                                bias.part(first + tile.cols.start / plane_len..first + tile.cols.end / plane_len);
                            self.spread_tile([weight.t(), images.block(own, 0..positions)], bias, room, out)
                        })
                    })
                })
            })
        })
    }

    /// The result has a row for each image, and in that the planes of some outputs.
    fn spread_tile<'o, T: Number>(
        &self,
        [a, images]: [Plane<'_, T>; 2],
        bias: Bias<'_, T>,
        room: &mut [T],
        out: BlankPlane<'o, T>,
    ) -> Written<'o> {
        let plane_len = self.slides[0].input * self.slides[1].input;
        let lens = [out.cols() / plane_len, plane_len];
        let (mut results, written) = out.lend(|out| out.by_rows(|_, out| write_bias(bias, lens, out)));
        for first in (0..images.cols()).step_by(TILE_POSITIONS) {
            let positions = first..images.cols().min(first + TILE_POSITIONS);
            let b = images.block(0..images.rows(), positions);
            BlankPlane::overwrite(PlaneMut::from_slice(room, a.rows(), b.cols()), |c| {
                gemm::multiply(Method::Blocked, Product { a, b, bias: None, c })
            });
            add_windows(Plane::from_slice(room, a.rows(), b.cols()), first, &self.slides, &mut results);
        }
        written
    }
}
