//! Convolutions as plain loops, and random ones to try.

use shapebound::prelude::*;

use crate::support::{Draws, trials};

/// A convolution. Each axis is its input, taps, stride, padding and dilation.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub batch: usize,
    pub groups: usize,
    /// The channels and outputs of one group.
    pub widths: [usize; 2],
    pub axes: [[usize; 5]; 2],
}

/// The operands, and what the convolution and its transpose make of them.
pub struct Sums {
    pub input: DynTensor<f32>,
    pub weight: DynTensor<f32>,
    pub upstream: DynTensor<f32>,
    pub result: DynTensor<f32>,
    pub transposed: DynTensor<f32>,
    #[cfg_attr(not(feature = "autodiff"), allow(dead_code))]
    pub weight_gradient: DynTensor<f32>,
}

impl Layer {
    /// Layers that suit each method, and cross its tiles, blocks and bands.
    pub fn chosen() -> impl Iterator<Item = Self> {
        let (same, still) = (|len| [len, 3, 1, 1, 1], [1, 1, 1, 0, 1]);
        [
            (1, 1, [32, 34], [same(9), same(11)]),
            (7, 1, [1, 17], [same(14), same(13)]),
            (2, 1, [3, 7], [[41, 4, 2, 1, 1], [35, 4, 2, 1, 1]]),
            (2, 19, [1, 1], [[13, 5, 2, 2, 1], [19, 3, 2, 1, 1]]),
            (1, 3, [1, 2], [same(41), same(37)]),
            (1, 2, [75, 67], [[3, 3, 1, 0, 1], [3, 3, 1, 0, 1]]),
            (2, 1, [5, 9], [still, [1300, 3, 1, 40, 40]]),
            (1, 1, [2, 1], [still, [2200, 4, 3, 2, 1]]),
            (3, 2, [6, 5], [[13, 1, 1, 0, 1], [15, 1, 1, 0, 1]]),
            (7, 1, [35, 18], [same(2), same(3)]),
            (5, 2, [32, 33], [same(4), same(3)]),
            (3, 2, [23, 128], [[3, 3, 2, 1, 1], [4, 3, 2, 1, 2]]),
            (1, 1, [5, 129], [[16, 8, 8, 0, 1], [5, 5, 1, 0, 1]]),
            (2, 1, [3, 8], [[32, 8, 8, 0, 1], [27, 1, 5, 3, 1]]),
        ]
        .into_iter()
        .map(|(batch, groups, widths, axes)| Self { batch, groups, widths, axes })
    }

    pub fn random() -> impl Iterator<Item = Self> {
        let mut draws = Draws::new(1);
        (0..trials()).map(move |_| {
            let axes = [(); 2].map(|()| {
                let [taps, stride, padding, dilation] =
                    [&[1, 2, 3, 3, 4][..], &[1, 1, 2, 2, 3, 5], &[0, 0, 1, 1, 4], &[1, 1, 1, 2, 3]]
                        .map(|all| draws.pick(all));
                let fewest = ((taps - 1) * dilation + 1usize).saturating_sub(2 * padding).max(1);
                [fewest + draws.pick(&[0, 1, 4, 9, 19]), taps, stride, padding, dilation]
            });
            let widths = [draws.pick(&[1, 2, 5, 9]), draws.pick(&[1, 3, 8, 17])];
            Self { batch: 1 + draws.below(3), groups: draws.pick(&[1, 1, 2, 3]), widths, axes }
        })
    }

    /// The windows along each axis, and the positions after the last.
    fn windows(&self) -> [[usize; 2]; 2] {
        self.axes.map(|[input, taps, stride, padding, dilation]| {
            let room = input + 2 * padding - (taps - 1) * dilation - 1;
            [room / stride + 1, room % stride]
        })
    }

    pub fn options(&self) -> ConvOptions<2> {
        let each = |setting: usize| self.axes.map(|axis| axis[setting]);
        ConvOptions::new().stride(each(2)).padding(each(3)).dilation(each(4)).groups(self.groups)
    }

    /// Those that lead back to the input's shape.
    pub fn transposed_options(&self) -> ConvOptions<2> {
        self.options().output_padding(self.windows().map(|[_, rest]| rest))
    }

    /// The operands are such that every sum is exact.
    pub fn sums(&self, draws: &mut Draws) -> Sums {
        let Self { batch, groups, widths: [channels, outputs], axes: [down, across] } = *self;
        let [rows, cols] = self.windows().map(|[count, _]| count);
        let dims = [
            [batch, groups * channels, down[0], across[0]],
            [groups * outputs, channels, down[1], across[1]],
            [batch, groups * outputs, rows, cols],
        ];
        let operands = dims.map(|dims| draws.tensor::<f32>(&dims).map(|value| value.round()));
        let [x, w, y] = operands.each_ref().map(|operand| operand.to_vec());
        let [mut dx, mut dw, mut result] = [&x, &w, &y].map(|values| vec![0.0; values.len()]);

        let source = |[input, _, stride, padding, dilation]: [usize; 5], window: usize, tap: usize| {
            (window * stride + tap * dilation).checked_sub(padding).filter(|&at| at < input)
        };
        let (taps, area) = (down[1] * across[1], down[0] * across[0]);
        let meetings: Vec<_> = (0..rows * cols * taps)
            .filter_map(|at| {
                let (window, tap) = (at / taps, at % taps);
                let row = source(down, window / cols, tap / across[1])?;
                Some((window, tap, row * across[0] + source(across, window % cols, tap % across[1])?))
            })
            .collect();
        for at in 0..batch * groups * outputs * channels {
            let (plane, channel) = (at / channels, at % channels);
            let filter = plane % (groups * outputs) * channels + channel;
            for &(window, tap, place) in &meetings {
                let (i, j, k) = (
                    (plane / outputs * channels + channel) * area + place,
                    filter * taps + tap,
                    plane * rows * cols + window,
                );
                result[k] += x[i] * w[j];
                dx[i] += w[j] * y[k];
                dw[j] += x[i] * y[k];
            }
        }
        let [input, weight, upstream] = operands;
        let [transposed, weight_gradient, result] = [(dx, dims[0]), (dw, dims[1]), (result, dims[2])]
            .map(|(sums, dims)| DynTensor::from_vec(sums, &dims).unwrap());
        Sums { input, weight, upstream, result, transposed, weight_gradient }
    }
}
