//! Matrix products, convolution and pooling. Sums of products of eighths are exact, so these results are too.

use std::cmp::Ordering::Greater;

use serde_json::json;

use super::draw::{Draw, Values};
use super::naive::{broadcast, each_index, sum};
use super::*;
use crate::array::Num;

#[test]
fn products_and_windows() {
    check(&[
        ("matmul", NUMBERS, matmul),
        ("conv1d conv2d", NUMBERS, convolution),
        ("max_pool2d", REALS, pooling),
        ("avg_pool2d", FLOATS, pooling),
    ]);
}

fn matmul(draw: &mut Draw, _: &str) -> Expected {
    let shape = draw.shape(3);
    let (batch, &[rows, depth, cols]) = shape.split_last_chunk().unwrap();
    let depth = depth.min(8193);
    let (no_rows, no_cols) = (draw.one_in(6), draw.one_in(6));
    let left = if no_rows { vec![depth] } else { [draw.part_of(batch), vec![rows, depth]].concat() };
    let right = if no_cols { vec![depth] } else { [draw.part_of(batch), vec![depth, cols]].concat() };
    let (mut a, mut b) = (draw.operand(&left, Values::Tame), draw.operand(&right, Values::Tame));
    if no_rows {
        a.shape = vec![1, depth];
    }
    if no_cols {
        b.shape = vec![depth, 1];
    }
    let batch = broadcast(&[&a.shape[..a.shape.len() - 2], &b.shape[..b.shape.len() - 2]]);
    let (rows, cols) = (&[rows][..usize::from(!no_rows)], &[cols][..usize::from(!no_cols)]);
    let want = Array::build(a.dtype, &[&batch, rows, cols].concat(), |at| {
        let (outer, inner) = at.split_at(batch.len());
        let (row, col) = (if no_rows { 0 } else { inner[0] }, if no_cols { 0 } else { inner[rows.len()] });
        sum((0..depth).map(|k| a.at(&[outer, &[row, k]].concat()).times(b.at(&[outer, &[k, col]].concat()))))
    });
    (json!({}), vec![want])
}

/// How a window of `kernel` taps on each axis moves.
struct Sliding {
    kernel: usize,
    stride: usize,
    padding: usize,
    dilation: usize,
}

impl Sliding {
    /// The lengths of an image's axes, and of the result's.
    fn lengths(&self, draw: &mut Draw, axes: usize) -> (Vec<usize>, Vec<usize>) {
        let reach = self.dilation * (self.kernel - 1) + 1;
        let image: Vec<usize> =
            (0..axes).map(|axis| reach - 1 + draw.length(if axis + 1 == axes { 65 } else { 5 })).collect();
        (image.clone(), image.iter().map(|len| (len + 2 * self.padding - reach) / self.stride + 1).collect())
    }

    /// Calls `f` with each tap of the window at `at` that is inside the image, and its place there.
    fn each_tap(&self, image: &[usize], at: &[usize], mut f: impl FnMut(&[usize], &[usize])) {
        each_index(&vec![self.kernel; image.len()], |tap| {
            let place = |axis: usize| (at[axis] * self.stride + tap[axis] * self.dilation).checked_sub(self.padding);
            let inside = (0..image.len()).map(|axis| place(axis).filter(|&place| place < image[axis]));
            if let Some(place) = inside.collect::<Option<Vec<_>>>() {
                f(tap, &place);
            }
        });
    }
}

fn convolution(draw: &mut Draw, op: &str) -> Expected {
    let axes = if op == "conv1d" { 1 } else { 2 };
    let [kernel, stride, dilation, groups, batch] = [3, 3, 2, 3, 2].map(|most| 1 + draw.below(most));
    let (sliding, inputs, outputs) =
        (Sliding { kernel, stride, padding: draw.below(3), dilation }, draw.length(3), draw.length(7));
    let (image, out) = sliding.lengths(draw, axes);
    let x = draw.operand(&[&[batch, groups * inputs], &image[..]].concat(), Values::Tame);
    let weight = draw.operand(&[vec![groups * outputs, inputs], vec![kernel; axes]].concat(), Values::Tame);
    let want = Array::build(x.dtype, &[&[batch, groups * outputs], &out[..]].concat(), |at| {
        let mut terms = Vec::new();
        sliding.each_tap(&image, &at[2..], |tap, place| {
            terms.extend((0..inputs).map(|input| {
                let pixel = x.at(&[&[at[0], at[1] / outputs * inputs + input], place].concat());
                pixel.times(weight.at(&[&[at[1], input], tap].concat()))
            }));
        });
        sum(terms)
    });
    (json!({"stride": stride, "padding": sliding.padding, "dilation": dilation, "groups": groups}), vec![want])
}

fn pooling(draw: &mut Draw, op: &str) -> Expected {
    let [kernel, stride, batch, channels] = [4, 3, 2, 3].map(|most| 1 + draw.below(most));
    let sliding = Sliding { kernel, stride, padding: draw.below(kernel / 2 + 1), dilation: 1 };
    let (image, out) = sliding.lengths(draw, 2);
    let x = draw.operand(&[&[batch, channels], &image[..]].concat(), Values::Wild);
    draw.floor = (op == "avg_pool2d").then_some(1.0);
    let want = Array::build(x.dtype, &[&[batch, channels], &out[..]].concat(), |at| {
        let mut window = Vec::new();
        sliding.each_tap(&image, &at[2..], |_, place| window.push(x.at(&[&at[..2], place].concat())));
        match op {
            "avg_pool2d" => Num::real(sum(window).f64() / (kernel * kernel) as f64),
            _ => window.into_iter().reduce(|best, x| if x.beats(best, Greater) { x } else { best }).unwrap(),
        }
    });
    (json!({"kernel": kernel, "stride": stride, "padding": sliding.padding}), vec![want])
}
