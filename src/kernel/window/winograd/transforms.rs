//! The transforms of the inputs, the weights and the results.

#![allow(clippy::needless_range_loop, reason = "constant indices are what keeps arrays of vectors in registers")]

use core::ops::Range;

use super::{WEIGHT_ROWS, Winograd};
use crate::element::{Number, cast};
use crate::kernel::simd::vector::Vectors;
use crate::kernel::window::Bias;
use crate::kernel::window::bands::{Kernel, bias_lanes, read, write};

#[inline(always)]
fn minus<T: Number, I: Vectors<T>>(isa: I, a: I::Vector, b: I::Vector) -> I::Vector {
    isa.mul_add(b, isa.splat(cast(-1.0f32)), a)
}

/// Takes pixels with their channels side by side, and then one of zeros, to each point's row for each tile.
pub(super) struct Inputs<'a, T> {
    pub(super) plan: &'a Winograd,
    pub(super) rows: Range<usize>,
    /// The rows of the image that are staged.
    pub(super) held: Range<usize>,
    pub(super) channels: usize,
    pub(super) staged: &'a [T],
    pub(super) inputs: &'a mut [T],
    pub(super) point_len: usize,
}

impl<T: Number> Kernel<T> for Inputs<'_, T> {
    type Out = ();

    #[inline(always)]
    fn run<I: Vectors<T>>(self, isa: I) {
        #[inline(always)]
        fn along<T: Number, I: Vectors<T>>(isa: I, d: [I::Vector; 4]) -> [I::Vector; 4] {
            [minus(isa, d[0], d[2]), isa.add(d[1], d[2]), minus(isa, d[2], d[1]), minus(isa, d[3], d[1])]
        }
        let Self { plan, rows, held, channels, staged, inputs, point_len } = self;
        let ([down, across], pitch) = (plan.layer.slides, plan.pitch);
        let (zeros, mut to) = (held.len() * across.input, 0);
        for top in rows.step_by(2) {
            for left in (0..across.output).step_by(2) {
                let mut starts = [[0; 4]; 4];
                for i in 0..4 {
                    for j in 0..4 {
                        let row = (top + i).wrapping_sub(down.padding).wrapping_sub(held.start);
                        let col = (left + j).wrapping_sub(across.padding);
                        let is_inside = row < held.len() && col < across.input;
                        starts[i][j] = if is_inside { row * across.input + col } else { zeros } * pitch;
                    }
                }
                for lane in (0..channels).step_by(I::LANES) {
                    let mut tile = [[isa.splat(T::zero()); 4]; 4];
                    for i in 0..4 {
                        for j in 0..4 {
                            tile[i][j] = read(isa, staged, starts[i][j] + lane);
                        }
                        tile[i] = along(isa, tile[i]);
                    }
                    for j in 0..4 {
                        let points = along(isa, [tile[0][j], tile[1][j], tile[2][j], tile[3][j]]);
                        for i in 0..4 {
                            write(isa, inputs, (4 * i + j) * point_len + to + lane, points[i]);
                        }
                    }
                }
                to += pitch;
            }
        }
    }
}

/// Takes nine rows of a panel for each channel to one row for each point.
pub(super) struct Weights<'a, T> {
    pub(super) staged: &'a [T],
    pub(super) cols: usize,
    pub(super) weights: &'a mut [T],
}

impl<T: Number> Kernel<T> for Weights<'_, T> {
    type Out = ();

    #[inline(always)]
    fn run<I: Vectors<T>>(self, isa: I) {
        #[inline(always)]
        fn along<T: Number, I: Vectors<T>>(isa: I, g: [I::Vector; 3]) -> [I::Vector; 4] {
            let ends = isa.add(g[0], g[2]);
            [g[0], isa.add(ends, g[1]), minus(isa, ends, g[1]), g[2]]
        }
        let (Self { staged, cols, weights }, panel) = (self, 2 * I::LANES);
        for (taps, weights) in staged.chunks_exact(9 * panel).zip(weights.chunks_exact_mut(WEIGHT_ROWS * panel)) {
            for lane in [0, I::LANES] {
                if lane >= cols {
                    break;
                }
                let mut rows = [[isa.splat(T::zero()); 4]; 3];
                for i in 0..3 {
                    let at = 3 * i * panel + lane;
                    let g = [read(isa, taps, at), read(isa, taps, at + panel), read(isa, taps, at + 2 * panel)];
                    rows[i] = along(isa, g);
                }
                for j in 0..4 {
                    let points = along(isa, [rows[0][j], rows[1][j], rows[2][j]]);
                    for i in 0..4 {
                        write(isa, weights, (4 * i + j) * panel + lane, points[i]);
                    }
                }
            }
        }
    }
}

/// Takes each point's sums to pixels with their outputs side by side. Tells whether all of those are finite.
pub(super) struct Results<'a, T> {
    pub(super) extent: [usize; 2],
    pub(super) outputs: usize,
    pub(super) bias: Bias<'a, T>,
    pub(super) sums: &'a [T],
    pub(super) point_len: usize,
    pub(super) staged: &'a mut [T],
}

impl<T: Number> Kernel<T> for Results<'_, T> {
    type Out = bool;

    #[inline(always)]
    fn run<I: Vectors<T>>(self, isa: I) -> bool {
        #[inline(always)]
        fn along<T: Number, I: Vectors<T>>(isa: I, m: [I::Vector; 4]) -> [I::Vector; 2] {
            let half = isa.splat(cast(0.5f32));
            [isa.mul_add(isa.add(m[1], m[2]), half, m[0]), isa.mul_add(minus(isa, m[1], m[2]), half, m[3])]
        }
        let Self { extent: [height, width], outputs, bias, sums, point_len, staged } = self;
        let (cols, zero, mut is_finite) = (outputs.next_multiple_of(I::LANES), isa.splat(T::zero()), true);
        for lane in (0..cols).step_by(I::LANES) {
            let bias = bias_lanes(isa, bias, lane);
            // Stays zero unless a result times zero is NaN.
            let (mut probe, mut from) = (zero, lane);
            for top in (0..height).step_by(2) {
                for left in (0..width).step_by(2) {
                    let mut rows = [[zero; 2]; 4];
                    for i in 0..4 {
                        let mut points = [zero; 4];
                        for j in 0..4 {
                            points[j] = read(isa, sums, (4 * i + j) * point_len + from);
                        }
                        rows[i] = along(isa, points);
                    }
                    for j in 0..2 {
                        let results = along(isa, [rows[0][j], rows[1][j], rows[2][j], rows[3][j]]);
                        for i in 0..2 {
                            if top + i < height && left + j < width {
                                write(
                                    isa,
                                    staged,
                                    ((top + i) * width + left + j) * cols + lane,
                                    isa.add(results[i], bias),
                                );
                                probe = isa.mul_add(results[i], zero, probe);
                            }
                        }
                    }
                    from += cols;
                }
            }
            // The lanes past the last output hold whatever was there before.
            let mut probes = [T::zero(); 16];
            write(isa, &mut probes, 0, probe);
            is_finite &= probes.iter().take(outputs - lane).all(|&probe| probe == T::zero());
        }
        is_finite
    }
}
