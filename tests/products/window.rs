use shapebound::{ConvOptions, ErrorKind, PoolOptions, prelude::*};

use crate::{in_each_layout, numbers};

/// Stride, padding and dilation.
type Movement = [[usize; 2]; 3];

/// The result's height and width.
fn positions(input: &[usize], window: &[usize], [stride, padding, dilation]: Movement) -> [usize; 2] {
    [0, 1]
        .map(|axis| (input[2 + axis] + 2 * padding[axis] - dilation[axis] * (window[axis] - 1) - 1) / stride[axis] + 1)
}

/// Each tap of the window at `at` that is not in the padding, and its element.
fn taps<T: Number>(x: &DynTensor<T>, at: [usize; 4], window: &[usize], movement: Movement) -> Vec<([usize; 2], T)> {
    let [stride, padding, dilation] = movement;
    let source =
        |axis: usize, tap: usize| (at[2 + axis] * stride[axis] + tap * dilation[axis]).checked_sub(padding[axis]);
    let tap = |i, j| Some(([i, j], *x.get([at[0], at[1], source(0, i)?, source(1, j)?])?));
    (0..window[0] * window[1]).filter_map(|n| tap(n / window[1], n % window[1])).collect()
}

fn check_conv<T: Number>(input: [usize; 4], weight: [usize; 4], movement: Movement, groups: usize) {
    let (x, w) = (numbers::<T>(&input, 1), numbers::<T>(&weight, 2));
    let [height, width] = positions(&input, &weight[2..], movement);
    let expected = DynTensor::from_fn(&[input[0], weight[0], height, width], |at| {
        let first = at[1] / (weight[0] / groups) * weight[1];
        (0..weight[1]).fold(T::zero(), |sum, channel| {
            let taps = taps(&x, [at[0], first + channel, at[2], at[3]], &weight[2..], movement);
            taps.into_iter().fold(sum, |sum, ([i, j], value)| sum + value * w[[at[1], channel, i, j]])
        })
    })
    .unwrap();
    let options = ConvOptions::new().stride(movement[0]).padding(movement[1]).dilation(movement[2]).groups(groups);
    let case = format!("{input:?} with {weight:?}, {options:?}");
    in_each_layout(&x, |x| assert!(x.conv2d(&w, options).unwrap() == expected, "{case}"));
    in_each_layout(&w, |w| assert!(x.conv2d(w, options).unwrap() == expected, "{case}"));
}

#[test]
fn convolution_is_right_for_each_movement() {
    let movements = [
        [[1, 1], [0, 0], [1, 1]],
        [[1, 1], [1, 1], [1, 1]],
        [[2, 2], [1, 1], [1, 1]],
        [[1, 3], [4, 0], [2, 1]],
        [[2, 1], [0, 5], [1, 2]],
    ];
    for movement in movements {
        check_conv::<f32>([2, 2, 5, 37], [3, 2, 3, 3], movement, 1);
        check_conv::<f32>([1, 4, 7, 7], [6, 2, 1, 1], movement, 2);
        check_conv::<f32>([2, 3, 5, 29], [6, 1, 3, 2], movement, 3);
        check_conv::<f64>([1, 1, 6, 21], [7, 1, 2, 10], movement, 1);
        check_conv::<i32>([1, 2, 5, 9], [1, 2, 3, 3], movement, 1);
    }
}

#[test]
fn convolution_is_right_across_blocks_and_when_empty() {
    let same = [[1, 1], [1, 1], [1, 1]];
    check_conv::<f32>([1, 47, 12, 13], [2, 47, 3, 3], same, 1);
    check_conv::<f32>([1, 47, 6, 7], [2, 47, 3, 3], same, 1);
    check_conv::<f32>([1, 2, 21, 21], [1, 2, 21, 22], same, 1);
    check_conv::<f32>([1, 1, 1, 4200], [1, 1, 3, 2], same, 1);
    for (input, weight) in [([0, 2, 3, 3], [3, 2, 2, 2]), ([1, 0, 3, 3], [3, 0, 2, 2]), ([1, 2, 0, 3], [3, 2, 2, 2])] {
        check_conv::<f32>(input, weight, same, 1);
    }
    #[cfg(feature = "half")]
    check_conv::<half::f16>([1, 8, 12, 12], [3, 8, 3, 3], same, 1);
}

#[test]
fn depthwise_convolution_is_right_in_bands_and_past_them() {
    let movements = [
        [[1, 1], [1, 1], [1, 1]],
        [[2, 2], [3, 3], [1, 1]],
        [[3, 4], [2, 0], [2, 1]],
        [[4, 2], [0, 6], [1, 3]],
        [[5, 7], [1, 1], [1, 1]],
    ];
    for movement in movements {
        check_conv::<f32>([2, 3, 7, 7], [3, 1, 3, 3], movement, 3);
        check_conv::<f32>([1, 2, 14, 9], [8, 1, 7, 7], movement, 2);
        check_conv::<f32>([1, 2, 75, 70], [2, 1, 3, 2], movement, 2);
        check_conv::<f64>([1, 1, 9, 700], [1, 1, 3, 3], movement, 1);
        check_conv::<i16>([1, 2, 5, 8], [6, 1, 1, 5], movement, 2);
    }
}

/// These are too large for an inline tensor, and each suits another method.
#[test]
fn large_convolutions_are_right() {
    let (same, halving) = ([[1, 1], [1, 1], [1, 1]], [[2, 2], [0, 0], [1, 1]]);
    check_conv::<f32>([2, 4, 25, 43], [6, 2, 3, 3], halving, 2);
    check_conv::<f64>([2, 30, 7, 7], [8, 15, 7, 7], halving, 2);
    check_conv::<f64>([1, 2, 1, 1100], [3, 2, 1, 4], [[1, 1], [0, 3], [1, 2]], 1);
    check_conv::<f64>([2, 15, 9, 9], [15, 1, 5, 3], [[2, 2], [2, 1], [1, 1]], 15);
    check_conv::<i32>([1, 2, 47, 45], [1, 2, 1, 1], same, 1);
    check_conv::<f64>([2, 6, 13, 15], [8, 3, 1, 1], [[1, 1], [0, 0], [1, 1]], 2);

    let (x, w) = (numbers::<f32>(&[2, 64, 9, 11], 1), numbers::<f32>(&[64, 32, 3, 3], 2));
    let options = ConvOptions::new().padding([1, 1]).groups(2);
    let expected = x.cast::<i32>().conv2d(w.cast::<i32>(), options).unwrap().cast::<f32>();
    in_each_layout(&x, |x| assert!(x.conv2d(&w, options).unwrap() == expected));
    assert!(x.cast::<f64>().conv2d(w.cast::<f64>(), options).unwrap() == expected.cast::<f64>());
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn large_convolutions_fit_a_small_stack() {
    let cases = [([1, 32, 12, 12], [32, 32, 3, 3]), ([1, 4, 35, 35], [7, 4, 2, 2]), ([1, 32, 12, 12], [32, 1, 7, 7])];
    let work = move || {
        for (input, weight) in cases {
            let [x, w] = [input, weight].map(|dims| DynTensor::<f32>::ones(&dims).unwrap());
            let found = x.conv2d(&w, ConvOptions::new().groups(input[1] / weight[1])).unwrap();
            assert!(found.iter().all(|&sum| sum == (w.len() / weight[0]) as f32));
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn infinities_and_huge_values_survive_a_large_3_by_3_convolution() {
    let w = DynTensor::<f32>::full(&[32, 32, 3, 3], 0.25).unwrap();
    // Winograd's method would subtract an infinity from itself, and add the two large values before it scales them.
    for value in [f32::INFINITY, f32::NAN, f32::MAX] {
        let is_set = |at: &[usize]| at[1] == 3 && at[2] == 5 && (at[3] == 6 || at[3] == 7);
        let x = DynTensor::from_fn(&[1, 32, 12, 12], |at| if is_set(at) { value } else { 0.0 }).unwrap();
        let found = x.conv2d(&w, ConvOptions::new().padding([1, 1])).unwrap();
        for (at, &found) in found.iter().enumerate() {
            let held = [6, 7].iter().filter(|&&col| (at / 12 % 12).abs_diff(5) <= 1 && (at % 12).abs_diff(col) <= 1);
            let expected = held.fold(0.0, |sum, _| sum + value / 4.0);
            assert!(found == expected || (found.is_nan() && expected.is_nan()), "{found} at {at}, from {value}");
        }
    }
}

#[test]
fn an_infinite_depthwise_weight_does_not_meet_the_padding() {
    let (x, w) = (tensor![[[[1.0, 2.0]]]], tensor![[[[f32::INFINITY, 1.0, 0.0]]]]);
    let result = x.into_dyn().conv2d(w, ConvOptions::new().padding([0, 1])).unwrap();
    assert_eq!(result.to_vec(), [1.0, f32::INFINITY]);
}

#[test]
fn pooling_is_right_for_each_movement() {
    let x = numbers::<f32>(&[2, 2, 6, 29], 1) - 9.0;
    for (window, stride, padding) in
        [([2, 2], [2, 2], [0, 0]), ([3, 3], [2, 2], [1, 1]), ([4, 3], [3, 1], [2, 1]), ([6, 29], [1, 5], [0, 14])]
    {
        let movement = [stride, padding, [1, 1]];
        let [height, width] = positions(x.dims(), &window, movement);
        let expected = |start: f32, add: fn(f32, f32) -> f32| {
            let fold = |at: &[usize]| {
                taps(&x, at.try_into().unwrap(), &window, movement)
                    .into_iter()
                    .fold(start, |state, tap| add(state, tap.1))
            };
            DynTensor::from_fn(&[2, 2, height, width], fold).unwrap()
        };
        let options = PoolOptions::new(window).stride(stride).padding(padding);
        let (largest, mean) =
            (expected(f32::MIN, f32::max), expected(0.0, |a, b| a + b) / (window[0] * window[1]) as f32);
        in_each_layout(&x, |x| {
            assert_eq!(x.max_pool2d(options).unwrap(), largest);
            assert_eq!(x.avg_pool2d(options).unwrap(), mean);
        });
        assert_eq!(x.cast::<i8>().max_pool2d(options).unwrap(), largest.cast::<i8>());
    }
}

#[test]
fn max_pooling_keeps_nan_and_negative_infinity() {
    let low = f32::NEG_INFINITY;
    let pooled =
        tensor![[[[f32::NAN, 1.0, 1.0, f32::NAN, low, low], [2.0, 3.0, 2.0, 3.0, low, low]]]].max_pool2d::<2, 2, 0>();
    assert!(matches!(pooled.to_vec()[..], [a, b, c] if a.is_nan() && b.is_nan() && c == low));
}

#[cfg(feature = "rayon")]
#[test]
fn threads_change_no_bits() {
    use crate::{assert_same_bits_on_any_threads, fractions};
    for (input, weight, groups) in [
        ([1, 8, 40, 41], [12, 8, 3, 3], 1),
        ([1, 48, 7, 7], [60, 48, 3, 3], 1),
        ([1, 32, 15, 13], [70, 32, 3, 3], 1),
        ([1, 20, 7, 30], [14, 20, 3, 4], 1),
        ([1, 90, 3, 3], [130, 90, 4, 4], 1),
        ([3, 5, 40, 41], [5, 1, 3, 3], 5),
        ([1, 31, 40, 21], [31, 1, 7, 7], 31),
        ([1, 3, 130, 99], [9, 1, 3, 3], 3),
    ] {
        let (x, w) = (fractions(&input), fractions(&weight));
        assert_same_bits_on_any_threads(|| x.conv2d(&w, ConvOptions::new().padding([1, 1]).groups(groups)).unwrap());
    }
    let x = fractions(&[3, 5, 40, 41]);
    assert_same_bits_on_any_threads(|| x.avg_pool2d(PoolOptions::new([3, 3]).stride([1, 1])).unwrap());
}

#[test]
fn fixed_forms_give_the_dynamic_values() {
    struct Batch;
    let (x, w) = (numbers::<f32>(&[2, 4, 9, 8], 1), numbers::<f32>(&[6, 2, 3, 2], 2));
    let fixed_x = Tensor::<f32, shape![dyn Batch, 4, 9, 8]>::try_from(x.clone()).unwrap();
    let fixed_w = Tensor::<f32, shape![6, 2, 3, 2]>::try_from(w.clone()).unwrap();

    let found: Tensor<f32, shape![dyn Batch, 6, 3, 4]> = fixed_x.conv2d::<2, 1, 3, 2>(&fixed_w);
    assert_eq!(found, fixed_x.conv2d_as::<2, 1, 3, 2, shape![dyn Batch, 6, 3, 4]>(&fixed_w));
    let options = ConvOptions::new().stride([2, 2]).padding([1, 1]).dilation([3, 3]).groups(2);
    assert_eq!(found.into_dyn(), x.conv2d(&w, options).unwrap());

    let options = PoolOptions::new([3, 3]).stride([2, 2]).padding([1, 1]);
    let found: Tensor<f32, shape![dyn Batch, 4, 5, 4]> = fixed_x.max_pool2d::<3, 2, 1>();
    assert_eq!(found, fixed_x.max_pool2d_as::<3, 2, 1, shape![dyn Batch, 4, 5, 4]>());
    assert_eq!(found.into_dyn(), x.max_pool2d(options).unwrap());
    let found: Tensor<f32, shape![dyn Batch, 4, 5, 4]> = fixed_x.avg_pool2d::<3, 2, 1>();
    assert_eq!(found, fixed_x.avg_pool2d_as::<3, 2, 1, shape![dyn Batch, 4, 5, 4]>());
    assert_eq!(found.into_dyn(), x.avg_pool2d(options).unwrap());
}

#[test]
fn one_axis_convolves_like_a_single_row() {
    let (x, w) = (numbers::<f32>(&[2, 4, 40], 1), numbers::<f32>(&[6, 2, 3], 2));
    let found = x.conv1d(&w, ConvOptions::new().stride([2]).padding([1]).dilation([3]).groups(2)).unwrap();
    let options = ConvOptions::new().stride([1, 2]).padding([0, 1]).dilation([1, 3]).groups(2);
    assert_eq!(found.to_vec(), x.unsqueeze(2).unwrap().conv2d(w.unsqueeze(2).unwrap(), options).unwrap().to_vec());

    let x = Tensor::<f32, shape![2, 4, 40]>::try_from(x).unwrap().to_inline();
    let w = Tensor::<f32, shape![6, 2, 3]>::try_from(w).unwrap().to_inline();
    let fixed: Inline<f32, shape![2, 6, 18]> = x.conv1d::<2, 1, 3, 2>(w);
    assert_eq!(fixed, x.conv1d_as::<2, 1, 3, 2, shape![2, 6, 18]>(w));
    assert_eq!(fixed.into_dyn(), found);
}

#[test]
fn bad_settings_are_errors() {
    use ErrorKind::{Argument, Empty, Shape};
    let (x, new) = (numbers::<f32>(&[1, 4, 5, 5], 1), ConvOptions::new());
    let conv = |weight: &[usize], options| x.conv2d(numbers::<f32>(weight, 2), options).unwrap_err();
    assert_eq!(
        conv(&[2, 3, 3, 3], new).to_string(),
        "conv2d: cannot convolve shape [1, 4, 5, 5] with a weight of shape [2, 3, 3, 3]: \
         the input's channels (axis 1) must be 1 times the weight's"
    );
    for options in [new.stride([1, 0]), new.dilation([0, 1]), new.groups(0)] {
        assert_eq!(conv(&[2, 4, 3, 3], options).kind(), Argument);
    }
    for options in
        [new.dilation([3, 1]), new.dilation([usize::MAX, 1]), new.padding([usize::MAX, 0]), new.padding([1 << 40; 2])]
    {
        assert_eq!(conv(&[2, 4, 3, 3], options).kind(), Shape);
    }
    for (weight, groups) in [(&[2, 4, 3][..], 1), (&[2, 4, 0, 3], 1), (&[2, 4, 3, 6], 1), (&[3, 2, 3, 3], 2)] {
        assert_eq!(conv(weight, new.groups(groups)).kind(), Shape);
    }

    let pool = |dims: &[usize], options| numbers::<f32>(dims, 1).max_pool2d(options).unwrap_err().kind();
    let new = PoolOptions::new([2, 2]);
    for options in [PoolOptions::new([0, 2]), new.stride([0, 1]), new.padding([0, 2])] {
        assert_eq!(pool(&[1, 1, 4, 4], options), Argument);
    }
    assert_eq!([pool(&[1, 4, 4], new), pool(&[1, 1, 1, 4], new)], [Shape; 2]);
    assert_eq!(pool(&[1, 1, 0, 4], new.padding([1, 1])), Empty);
}
