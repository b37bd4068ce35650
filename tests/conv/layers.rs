//! The operations on dynamic tensors, against plain loops.

use shapebound::{ErrorKind, prelude::*};

use crate::naive::Layer;
use crate::support::{Draws, assert_close, on_any_threads, trials};

fn check(layer: Layer, draws: &mut Draws) {
    let sums = layer.sums(draws);
    let weight = draws.scatter(&sums.weight);
    for (is_transposed, input, wanted) in [(false, sums.input, sums.result), (true, sums.upstream, sums.transposed)] {
        let bias = draws.tensor::<f32>(&[wanted.dims()[1]]);
        let wanted = wanted + bias.reshape(&[bias.len(), 1, 1]).unwrap();
        let (input, bias) = (draws.scatter(&input), draws.scatter(&bias));
        let got = match is_transposed {
            false => input.view().conv2d((weight.view(), bias.view()), layer.options()),
            true => input.view().conv_transpose2d((weight.view(), bias.view()), layer.transposed_options()),
        };
        assert!(got.unwrap() == wanted, "{layer:?}, transposed: {is_transposed}");
    }
}

#[test]
fn random_layers_add_their_bias_and_transpose() {
    let mut draws = Draws::new(2);
    Layer::random().for_each(|layer| check(layer, &mut draws));
}

#[test]
fn each_method_adds_its_bias_and_transposes() {
    let mut draws = Draws::new(3);
    Layer::chosen().for_each(|layer| check(layer, &mut draws));
}

#[test]
fn a_large_batch_is_transposed_in_runs_on_any_threads() {
    let mut draws = Draws::new(4);
    let (x, w, bias) = (draws.tensor::<f64>(&[5, 2, 40, 40]) / 3.0, draws.tensor(&[2, 2, 2, 1]), draws.tensor(&[2]));
    let spread = |x: &DynView<'_, f64>| x.conv_transpose2d((&w, &bias), ConvOptions::new().stride([5, 5])).unwrap();
    let all = on_any_threads(|| spread(&x.view()).to_vec());
    assert!(all.ends_with(&spread(&x.narrow(0, 4, 1).unwrap()).to_vec()));
}

#[test]
fn large_transposes_of_many_channels_are_spread_in_tiles_on_any_threads() {
    let mut draws = Draws::new(13);
    let (x, w) = (draws.tensor::<f32>(&[1, 128, 9, 29]), draws.tensor::<f32>(&[128, 25, 4, 2]));
    let options = ConvOptions::new().stride([2, 3]).padding([1, 0]);
    // With half of the channels, so many positions take the other method.
    let half =
        |first| x.narrow(1, first, 64).unwrap().conv_transpose2d(w.narrow(0, first, 64).unwrap(), options).unwrap();
    assert!(x.conv_transpose2d(&w, options).unwrap() == half(0) + half(64));
    let x = draws.tensor::<f32>(&[3, 128, 4, 4]) / 3.0;
    on_any_threads(|| x.conv_transpose2d(&w, options).unwrap().to_vec());
}

#[test]
fn with_no_channels_only_the_bias_is_left() {
    let (x, w) = (DynTensor::<f32>::zeros(&[2, 0, 2]).unwrap(), DynTensor::zeros(&[2, 0, 1]).unwrap());
    let (bias, wanted) = (tensor![1.0, 2.0], [1.0, 1.0, 2.0, 2.0].repeat(2));
    assert_eq!(x.conv1d((&w, &bias), ConvOptions::new()).unwrap().to_vec(), wanted);
    assert_eq!(x.conv_transpose1d((w.transpose(0, 1).unwrap(), &bias), ConvOptions::new()).unwrap().to_vec(), wanted);
}

#[test]
fn bad_settings_name_their_cause() {
    let (x, w) = (DynTensor::<f32>::ones(&[1, 2, 3]).unwrap(), DynTensor::<f32>::ones(&[2, 2, 2]).unwrap());
    let new = ConvOptions::new();
    let text = x.conv1d((&w, tensor![[1.0, 2.0]]), new).unwrap_err().to_string();
    assert_eq!(text, "conv1d: the bias must be [2], with one element for each output, not [1, 2]");
    assert_eq!(x.conv1d(&w, new.stride([2]).output_padding([1])).unwrap_err().kind(), ErrorKind::Argument);
    for (options, cause) in [
        (new.stride([0]), "stride must be"),
        (new.groups(0), "1 group"),
        (new.groups(3), "multiple of the 3 groups"),
        (new.output_padding([1]), "less than the stride"),
        (new.padding([2]), "leaves nothing"),
        (new.padding([usize::MAX]), "length above"),
        (new.stride([usize::MAX]), "length above"),
        (new.stride([usize::MAX]).dilation([usize::MAX]).output_padding([usize::MAX - 1]), "length above"),
    ] {
        let text = x.conv_transpose1d(&w, options).unwrap_err().to_string();
        assert!(text.contains(cause), "{text}");
    }
    let far = usize::MAX / 8;
    assert_eq!(x.conv_transpose1d(&w, new.stride([far]).padding([far])).unwrap().to_vec(), [2.0; 4]);
}

#[test]
fn random_bins_and_pairs_are_pooled() {
    let mut draws = Draws::new(5);
    for _ in 0..trials() {
        let dims = [1 + draws.below(3), 1 + draws.below(6), 2 + draws.below(9), 2 + draws.below(36)];
        let (x, is_halved) = (draws.tensor::<f64>(&dims), draws.below(2) == 0);
        let bins = [2, 3].map(|axis| if is_halved { dims[axis] / 2 } else { draws.pick(&[1, 1, 2, 3, 7]) });
        let block = |at: &[usize], ends: &dyn Fn(usize) -> [usize; 2]| {
            let [[top, bottom], [left, right]] = [ends(2), ends(3)];
            let row = |row| (left..right).map(|col| x[[at[0], at[1], row, col]]).collect::<Vec<_>>();
            (top..bottom).flat_map(row).collect::<Vec<_>>()
        };
        let means = DynTensor::from_fn(&[dims[0], dims[1], bins[0], bins[1]], |at| {
            let values = block(at, &|axis| {
                [at[axis] * dims[axis] / bins[axis - 2], ((at[axis] + 1) * dims[axis]).div_ceil(bins[axis - 2])]
            });
            values.iter().sum::<f64>() / values.len() as f64
        });
        let largest = DynTensor::from_fn(&[dims[0], dims[1], dims[2] / 2, dims[3] / 2], |at| {
            block(at, &|axis| [2 * at[axis], 2 * at[axis] + 2]).into_iter().fold(f64::MIN, f64::max)
        });
        let (x, what) = (draws.scatter(&x), format!("{dims:?} into {bins:?}"));
        assert_close(&x.view().adaptive_avg_pool2d(bins).unwrap(), &means.unwrap(), 1e-14, &what);
        assert_close(&x.view().max_pool2d(PoolOptions::new([2, 2])).unwrap(), &largest.unwrap(), 0.0, &what);
    }
}

#[test]
fn means_of_huge_values_do_not_overflow() {
    let huge = 2f64.powi(1023);
    let x = DynTensor::full(&[1, 8, 4, 10], huge).unwrap();
    for bins in [[1, 1], [2, 5], [3, 3]] {
        assert!(x.adaptive_avg_pool2d(bins).unwrap().iter().all(|&mean| mean == huge), "{bins:?}");
    }
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn a_transposed_convolution_fits_a_small_stack() {
    let work = || {
        for ([channels, side], groups) in [([4, 7], 1), ([4, 7], 4), ([8, 30], 1), ([128, 2], 1)] {
            let x = DynTensor::<f32>::ones(&[1, channels, side, side]).unwrap();
            let w = DynTensor::<f32>::ones(&[channels, channels / groups, 2, 2]).unwrap();
            let options = ConvOptions::new().stride([2, 2]).groups(groups);
            let found = x.conv_transpose2d(w.transpose(2, 3).unwrap(), options).unwrap();
            assert!(found.iter().all(|&sum| sum == (channels / groups) as f32));
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}
