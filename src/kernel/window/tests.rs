//! Each banded method, whether or not its cost would have it chosen.

use std::{vec, vec::Vec};

use super::{
    Across, Banded, Batched, BatchedWinograd, Bias, Depthwise, Direct, ImagesPart, Layer, Lines, Part, Room, Slide,
    Winograd,
};
use crate::storage::{BlankPlane, Plane, PlaneMut, Planes, Strided};

/// Each axis is its input, taps, stride, padding and dilation.
fn layer(channels: usize, outputs: usize, axes: [[usize; 5]; 2]) -> Layer {
    let slides = axes.map(|[input, taps, stride, padding, dilation]| {
        let output = (input + 2 * padding - (taps - 1) * dilation - 1) / stride + 1;
        Slide { input, output, taps, stride, padding, dilation }
    });
    Layer { channels, outputs, slides, is_dense: true }
}

/// An image and filters, from numbers spread over `0.0..1.0`.
fn operands(layer: Layer, value: impl Fn(f32) -> f32) -> [Vec<f32>; 2] {
    let mut state = 1u32;
    let mut next = |_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        value((state >> 8) as f32 / (1 << 24) as f32)
    };
    [layer.channels * layer.slides[0].input * layer.slides[1].input, layer.outputs * layer.depth()]
        .map(|len| (0..len).map(&mut next).collect())
}

/// Convolves in bands of so many of the method's units, all in one room.
fn convolve(
    method: &mut dyn Banded<f32>,
    layer: Layer,
    channels: usize,
    [image, filters]: &[Vec<f32>; 2],
    units: usize,
) -> Vec<f32> {
    let (windows, [down, across]) = (layer.windows(), layer.slides);
    let band = (units * method.units()[1]).min(windows);
    let mut zeros = vec![0.0; method.prepare(band).unwrap()];
    let mut room = Room::new(&mut zeros);
    let image = Planes::of(&Strided::from_slice(image, &[1, channels, down.input, across.input]), 0, 0..channels);
    let filters = Plane::from_slice(filters, layer.outputs, layer.depth());
    let mut results = vec![f32::NAN; layer.outputs * windows];
    BlankPlane::overwrite(PlaneMut::from_slice(&mut results, layer.outputs, windows), |out| {
        out.by_tiles([layer.outputs, band], |[_, first], out| {
            method.write(&mut room, Part { image, filters, bias: Bias(None), windows: first..first + out.cols() }, out)
        })
    });
    results
}

/// Each result in `f64`, and its sum over the channels of the weights' magnitudes times the window's largest.
fn by_loops(layer: Layer, [image, filters]: &[Vec<f32>; 2]) -> Vec<(f64, f64)> {
    let [down, across] = layer.slides;
    let result = |at: usize| {
        let (output, window, mut sum, mut scale) = (at / layer.windows(), at % layer.windows(), 0.0, 0.0);
        let filter = filters[output * layer.depth()..][..layer.depth()].chunks(down.taps * across.taps);
        for (channel, weights) in filter.enumerate() {
            let (mut magnitudes, mut largest) = (0.0, 0f64);
            for (tap, &weight) in weights.iter().enumerate() {
                let row = down.source(window / across.output, tap / across.taps);
                let col = across.source(window % across.output, tap % across.taps);
                magnitudes += f64::from(weight).abs();
                if row < down.input && col < across.input {
                    let value = f64::from(image[(channel * down.input + row) * across.input + col]);
                    (sum, largest) = (sum + value * f64::from(weight), largest.max(value.abs()));
                }
            }
            scale += magnitudes * largest;
        }
        (sum, scale)
    };
    (0..layer.outputs * layer.windows()).map(result).collect()
}

/// Such numbers have exact sums, and exact quarters.
fn small_and_whole(fraction: f32) -> f32 {
    (fraction * 9.0).floor() - 4.0
}

fn assert_exact(method: &mut dyn Banded<f32>, layer: Layer) {
    let operands = operands(layer, small_and_whole);
    let expected: Vec<f32> = by_loops(layer, &operands).iter().map(|&(sum, _)| sum as f32).collect();
    for units in [1, 2, 1000] {
        let found = convolve(method, layer, layer.channels, &operands, units);
        assert!(found == expected, "{} to {}, {:?}, in {units}", layer.channels, layer.outputs, layer.slides);
    }
}

#[test]
fn direct_and_lines_are_right_for_any_window() {
    let axes = [
        [7, 3, 1, 1, 1],
        [9, 4, 2, 2, 1],
        [5, 1, 3, 0, 1],
        [8, 2, 3, 4, 5],
        [3, 3, 1, 0, 1],
        [1, 5, 4, 6, 1],
        [0, 2, 1, 2, 1],
    ];
    let mut layers = vec![
        layer(2, 8, [[1, 1, 1, 0, 1], [170, 5, 1, 2, 1]]),
        layer(1, 1, [[1, 1, 1, 0, 1], [333, 3, 2, 70, 2]]),
        layer(2, 2, [[5, 3, 2, 1, 1], [70, 3, 2, 1, 1]]),
        layer(17, 8, [[7, 5, 1, 2, 1], [9, 5, 1, 2, 1]]),
        layer(33, 2, [[4, 3, 2, 9, 2], [20, 2, 1, 0, 1]]),
        layer(45, 13, [[3, 3, 1, 1, 1], [4, 3, 1, 1, 1]]),
    ];
    layers.extend((0..49).map(|at| layer(1 + at % 3, 1 + at % 8, [axes[at / 7], axes[at % 7]])));
    for layer in layers {
        assert_exact(&mut Direct::plan::<f32>(layer).unwrap(), layer);
        assert_exact(&mut Lines::plan::<f32>(layer).unwrap(), layer);
    }
}

#[test]
fn batched_methods_are_right_for_ragged_bands_and_panels() {
    let same = |len| [len, 3, 1, 1, 1];
    for layer in [
        layer(67, 35, [same(3), same(2)]),
        layer(2, 70, [same(1), [5, 3, 1, 0, 1]]),
        layer(9, 5, [[9, 4, 2, 2, 1], [8, 2, 3, 4, 5]]),
        layer(2, 17, [[5, 1, 3, 0, 1], [0, 2, 1, 2, 1]]),
    ] {
        let [images, _] = operands(Layer { channels: 5 * layer.channels, ..layer }, small_and_whole);
        let ([_, filters], len) = (operands(layer, small_and_whole), images.len() / 5);
        let of_image = |at: usize| by_loops(layer, &[images[at * len..][..len].to_vec(), filters.clone()]);
        let expected: Vec<f32> = (0..5).flat_map(of_image).map(|(sum, _)| sum as f32).collect();

        let batch = Strided::from_slice(&images, &[5, layer.channels, layer.slides[0].input, layer.slides[1].input]);
        let (filters, cols) = (Plane::from_slice(&filters, layer.outputs, layer.depth()), expected.len() / 5);
        let (mut across, mut winograd) = (Across::plan::<f32>(layer).unwrap(), BatchedWinograd::plan::<f32>(layer));
        for method in [&mut across as &mut dyn Batched<f32>].into_iter().chain(winograd.as_mut().map(|it| it as _)) {
            let (mut room, mut found) =
                (vec![0.0; method.prepare(3 * layer.windows()).unwrap()], vec![f32::NAN; 5 * cols]);
            BlankPlane::overwrite(PlaneMut::from_slice(&mut found, 5, cols), |out| {
                out.by_tiles([3, cols], |[first, _], out| {
                    let image = &|number| Planes::of(&batch, first + number, 0..layer.channels);
                    method.write(&mut room, ImagesPart { image, filters, bias: Bias(None) }, out)
                })
            });
            assert!(found == expected, "{} to {}, {:?}", layer.channels, layer.outputs, layer.slides);
        }
    }
}

#[test]
fn depthwise_is_right_for_any_window() {
    let axes = [[7, 3, 1, 1, 1], [19, 4, 2, 2, 1], [9, 2, 1, 6, 5], [3, 3, 2, 0, 1], [0, 2, 1, 2, 1]];
    let mut cases = vec![[[1, 1, 1, 0, 1], [170, 5, 1, 2, 1]], [[1, 3, 4, 1, 1], [200, 3, 2, 140, 2]]];
    cases.extend((0..25).map(|at| [axes[at / 5], axes[at % 5]]));
    for (axes, channels) in cases.into_iter().zip([1, 17, 3, 8].into_iter().cycle()) {
        let [image, _] = operands(layer(channels, 1, axes), small_and_whole);
        let (one, all) = (layer(1, 1, axes), layer(1, channels, axes));
        let ([_, filters], area) = (operands(all, small_and_whole), image.len() / channels);
        let of_channel =
            |(at, filter): (usize, &[f32])| by_loops(one, &[image[at * area..][..area].to_vec(), filter.to_vec()]);
        let expected: Vec<f32> =
            filters.chunks(one.depth()).enumerate().flat_map(of_channel).map(|(sum, _)| sum as f32).collect();
        let operands = [image, filters];
        for units in [1, 2, 1000] {
            let found = convolve(&mut Depthwise::plan::<f32>(all).unwrap(), all, channels, &operands, units);
            assert!(found == expected, "{channels} channels, {axes:?}, in {units}");
        }
    }
}

#[test]
fn winograd_is_right_for_ragged_tiles_blocks_and_panels() {
    for (channels, outputs, [height, top], [width, left]) in [
        (3, 5, [7, 1], [9, 1]),
        (17, 35, [8, 0], [4, 0]),
        (67, 18, [3, 1], [2, 1]),
        (2, 2, [2, 5], [1, 3]),
        (2, 3, [0, 2], [6, 0]),
    ] {
        let layer = layer(channels, outputs, [[height, 3, 1, top, 1], [width, 3, 1, left, 1]]);
        let mut winograd = Winograd::plan::<f32>(layer).unwrap();
        assert_exact(&mut winograd, layer);
        assert!(!winograd.has_non_finite());
    }
}

/// The bound of docs/accuracy.md, on values of like size and on values spread over twenty orders of magnitude.
#[test]
fn winograd_keeps_its_error_bound() {
    let values: [fn(f32) -> f32; 3] = [|x| x, |x| x - 0.5, |x| (46.0 * x - 23.0).exp() * (1e5 * x).sin()];
    for (channels, value) in [1, 70].into_iter().flat_map(|channels| values.map(|value| (channels, value))) {
        let layer = layer(channels, 4, [[7, 3, 1, 1, 1]; 2]);
        let operands = operands(layer, value);
        let found = convolve(&mut Winograd::plan::<f32>(layer).unwrap(), layer, channels, &operands, 2);
        for (found, (exact, scale)) in found.into_iter().zip(by_loops(layer, &operands)) {
            let bound = 8.0 * (channels + 10) as f64 * f64::from(f32::EPSILON) * scale;
            assert!((f64::from(found) - exact).abs() <= bound, "{found} for {exact}, with {channels} channels");
        }
    }
}

#[test]
fn winograd_takes_nothing_from_outside_a_window() {
    let layer = layer(2, 3, [[6, 3, 1, 1, 1]; 2]);
    let clean = operands(layer, |x| x - 0.5);
    let before = convolve(&mut Winograd::plan::<f32>(layer).unwrap(), layer, 2, &clean, 2);
    for pixel in 0..36 {
        let (mut winograd, mut spoiled) = (Winograd::plan::<f32>(layer).unwrap(), clean.clone());
        spoiled[0][pixel] = f32::INFINITY;
        for (at, after) in convolve(&mut winograd, layer, 2, &spoiled, 2).into_iter().enumerate() {
            let holds_it = (at % 36 / 6).abs_diff(pixel / 6) <= 1 && (at % 6).abs_diff(pixel % 6) <= 1;
            assert!(if holds_it { !after.is_finite() } else { after == before[at] });
        }
        assert!(winograd.has_non_finite());
    }
}
