//! Gradients, against PyTorch, plain loops and finite differences.

use shapebound::autodiff::{DynVar, Tape, Var};
use shapebound::{Result, prelude::*};

use crate::naive::Layer;
use crate::support::{Draws, on_any_threads};
use crate::typed::{Batch, draw};

/// The result, and then the gradient of each operand when that of the result is `upstream`.
fn pull_back<T: Float>(
    operands: &[DynView<'_, T>],
    operation: impl for<'t> Fn(&[DynVar<'t, T>]) -> Result<DynVar<'t, T>>,
    upstream: impl FnOnce(&[usize]) -> DynTensor<T>,
) -> Result<Vec<DynTensor<T>>> {
    let tape = Tape::new();
    let variables: Vec<_> = operands.iter().map(|operand| tape.var(operand)).collect();
    let result = operation(&variables)?;
    let mut all = vec![result.to_tensor()];
    let gradients = (result * upstream(result.dims())).sum_all().backward()?;
    all.extend(variables.iter().map(|&variable| gradients.of(variable)));
    Ok(all)
}

/// The same as in make_cases.py.
fn pattern<T: Float>(dims: &[usize]) -> DynTensor<T> {
    let values = (0..dims.iter().product()).map(|at: usize| T::lit((at * 7 % 11) as f64 - 5.0));
    DynTensor::from_vec(values.collect(), dims).unwrap()
}

#[test]
fn gradients_are_those_of_pytorch() {
    let mut draws = Draws::new(8);
    for case in crate::cases() {
        let scattered: Vec<_> = case.operands.iter().map(|operand| draws.scatter(operand)).collect();
        for views in
            [case.operands.iter().map(|x| x.view()).collect::<Vec<_>>(), scattered.iter().map(|x| x.view()).collect()]
        {
            case.check(pull_back(&views, |variables| apply!(&case, variables), pattern), 1e-12);
        }
    }
}

fn check(layer: Layer, draws: &mut Draws) {
    let sums = layer.sums(draws);
    let [input, weight, upstream] = [&sums.input, &sums.weight, &sums.upstream].map(|operand| draws.scatter(operand));
    let forward =
        pull_back(&[input.view(), weight.view()], |v| v[0].conv2d(v[1], layer.options()), |_| sums.upstream.clone());
    assert!(forward.unwrap().iter().eq([&sums.result, &sums.transposed, &sums.weight_gradient]), "{layer:?}");
    let options = layer.transposed_options();
    let back =
        pull_back(&[upstream.view(), weight.view()], |v| v[0].conv_transpose2d(v[1], options), |_| sums.input.clone());
    assert!(back.unwrap().iter().eq([&sums.transposed, &sums.result, &sums.weight_gradient]), "back from {layer:?}");
}

#[test]
fn random_layers_have_the_gradients_of_plain_loops() {
    let mut draws = Draws::new(9);
    Layer::random().chain(Layer::chosen()).for_each(|layer| check(layer, &mut draws));
}

#[test]
fn threads_change_no_bits_of_a_gradient() {
    let mut draws = Draws::new(10);
    for (input, weight) in
        [([9, 3, 20, 21], [16, 3, 3, 3]), ([5, 9, 30, 50], [9, 1, 3, 3]), ([9, 16, 4, 4], [40, 16, 3, 3])]
    {
        let [x, w] = [input, weight].map(|dims| draws.tensor::<f32>(&dims) / 3.0);
        let options = ConvOptions::new().padding([1, 1]).groups(input[1] / weight[1]);
        on_any_threads(|| {
            let all = pull_back(
                &[x.view(), w.view()],
                |v| v[0].conv2d(v[1], options)?.max_pool2d(PoolOptions::new([2, 2])),
                pattern,
            );
            all.unwrap().iter().map(|tensor| tensor.to_vec()).collect::<Vec<_>>()
        });
    }
}

#[test]
fn a_network_agrees_with_finite_differences() {
    fn network<'t>(v: &[DynVar<'t, f64>]) -> Result<DynVar<'t, f64>> {
        let x = v[0].conv2d((v[1], v[2]), ConvOptions::new().padding([1, 2]).dilation([1, 2]).groups(2))?;
        let x = x.max_pool2d(PoolOptions::new([3, 2]).stride([2, 2]).padding([1, 0]))?;
        let x = x.conv_transpose2d((v[1], v[3]), ConvOptions::new().stride([2, 3]).output_padding([1, 0]).groups(2))?;
        x.avg_pool2d(PoolOptions::new([2, 3]).stride([1, 2]).padding([1, 1]))?.adaptive_avg_pool2d([4, 2])
    }
    let mut draws = Draws::new(11);
    // The sine parts the ties, where the differences would straddle a kink.
    let shapes = [&[2, 2, 5, 4][..], &[4, 1, 3, 3], &[4], &[2]];
    let operands = shapes.map(|dims| draws.tensor::<f64>(dims).map(|value| (100.0 * value).sin()));
    let run =
        |operands: &[DynTensor<f64>; 4]| pull_back(&operands.each_ref().map(|x| x.view()), network, pattern).unwrap();
    for (which, gradient) in run(&operands)[1..].iter().enumerate() {
        let direction = draws.tensor::<f64>(gradient.dims());
        let [above, below] = [1e-6, -1e-6].map(|step| {
            let mut moved = operands.clone();
            moved[which] = &moved[which] + &direction * step;
            let result = &run(&moved)[0];
            (result * pattern::<f64>(result.dims())).sum_all()
        });
        let slope = (gradient * &direction).sum_all();
        assert!(((above - below) / 2e-6 - slope).abs() < 1e-6 * slope.abs().max(1.0), "operand {which}");
    }
}

#[test]
fn of_two_by_two_the_first_largest_or_the_last_nan_takes_the_gradient() {
    let mut draws = Draws::new(15);
    for dims in [2, 3, 7, 8, 11, 16, 17, 38, 1030].map(|width| [2, 3, 6, width]) {
        let x = DynTensor::from_fn(&dims, |_| draws.pick(&[f32::NEG_INFINITY, f32::NEG_INFINITY, 0.0, 1.0, f32::NAN]));
        let (x, pooled) = (x.unwrap(), [2, 3, 3, dims[3] / 2]);
        let mut wanted = DynTensor::zeros(&dims).unwrap();
        for (at, &gradient) in pattern::<f32>(&pooled).iter().enumerate() {
            let (row, col) = (at / pooled[3], at % pooled[3]);
            let window = [0, 1, 2, 3].map(|tap| [row / 9, row / 3 % 3, row % 3 * 2 + tap / 2, 2 * col + tap % 2]);
            let largest =
                window.into_iter().reduce(|best, at| if x[at] > x[best] || x[at].is_nan() { at } else { best });
            wanted[largest.unwrap()] = gradient;
        }
        let found = pull_back(&[x.view()], |v| v[0].max_pool2d(PoolOptions::new([2, 2])), pattern).unwrap();
        assert_eq!(found[1], wanted);
    }
}

#[test]
#[cfg(feature = "half")]
fn a_narrow_float_finds_the_largest_of_a_wide_image() {
    // Here a `bf16` cannot hold the distance to the second row.
    let x = Draws::new(14).tensor::<f32>(&[1, 2, 3, 301]).map(|value| value.round());
    let options = PoolOptions::new([2, 3]).stride([1, 3]).padding([1, 1]);
    let tape = Tape::new();
    let narrow = tape.var(x.cast::<half::bf16>());
    let found = narrow.max_pool2d(options).unwrap().sum_all().backward().unwrap().of(narrow);
    let wanted = pull_back(&[x.view()], |v| v[0].max_pool2d(options), |dims| DynTensor::ones(dims).unwrap());
    assert_eq!(found.cast::<f32>(), wanted.unwrap()[1]);
}

#[test]
fn an_empty_batch_or_image_gives_gradients_of_zeros() {
    let (w, bias) = (DynTensor::<f32>::ones(&[2, 1, 1, 2]).unwrap(), DynTensor::ones(&[2]).unwrap());
    for dims in [[0, 1, 2, 2], [1, 1, 0, 2]] {
        let (x, options) = (DynTensor::zeros(&dims).unwrap(), ConvOptions::new().padding([1, 0]));
        let all =
            pull_back(&[x.view(), w.view(), bias.view()], |v| v[0].conv2d((v[1], v[2]), options), pattern).unwrap();
        assert_eq!((all[1].dims(), all[2].to_vec()), (&dims[..], vec![0.0; 4]));
    }
}

#[test]
fn fixed_variables_have_the_types_and_values_of_tensors() {
    let draws = &mut Draws::new(12);
    let x = draw::<shape![dyn Batch, 2, 6, 7]>(draws, &[3, 2, 6, 7]);
    let (w, b) = (draw::<shape![2, 2, 3, 3]>(draws, &[2, 2, 3, 3]), draw::<shape![2]>(draws, &[2]));
    let (line, taps) = (draw::<shape![1, 2, 7]>(draws, &[1, 2, 7]), draw::<shape![2, 2, 3]>(draws, &[2, 2, 3]));
    let tape = Tape::new();
    macro_rules! same {
        ($($x:ident.$method:ident::<$($setting:tt),*>($($filters:expr)?);)*) => {$(
            assert_eq!(tape.var(&$x).$method::<$($setting),*>($($filters)?).to_tensor(), $x.$method::<$($setting),*>($($filters)?));
        )*};
    }
    type Tall = shape![2, 1];
    type Wide = shape![1, 2];
    type Extra = shape![1, 0];
    type Halved = shape![dyn Batch, 2, 3, 4];
    type Narrow = shape![dyn Batch, 2, 3, 5];
    type Doubled = shape![dyn Batch, 2, 12, 14];
    type Stretched = shape![dyn Batch, 2, 12, 7];
    type Short = shape![1, 2, 4];
    type Long = shape![1, 2, 14];
    same! {
        line.conv1d::<2, 1, 1, 1>(&taps);
        line.conv1d_as::<2, 1, 1, 1, Short>((&taps, &b));
        line.conv_transpose1d::<2, 1, 1, 1, 1>((&taps, &b));
        line.conv_transpose1d_as::<2, 1, 1, 1, 1, Long>(&taps);
        x.conv2d::<2, 1, 1, 1>((&w, &b));
        x.conv2d_as::<2, 1, 1, 1, Halved>(&w);
        x.conv2d_per_axis::<Tall, Extra, Wide, 1>(&w);
        x.conv_transpose2d::<2, 1, 1, 1, 1>((&w, &b));
        x.conv_transpose2d_as::<2, 1, 1, 1, 1, Doubled>(&w);
        x.conv_transpose2d_per_axis::<Tall, Wide, Extra, Wide, 1>(&w);
        x.conv_transpose2d_per_axis_as::<Tall, Wide, Extra, Wide, 1, Stretched>(&w);
        x.max_pool2d::<3, 2, 1>();
        x.max_pool2d_as::<3, 2, 1, Halved>();
        x.avg_pool2d::<3, 2, 1>();
        x.avg_pool2d_as::<3, 2, 1, Halved>();
        x.adaptive_avg_pool2d::<4, 2>();
    }
    let bias = tape.var(&b);
    let y: Var<'_, f32, Narrow> = tape.constant(&x).conv2d_per_axis_as::<Tall, Extra, shape![1, 1], 1, _>((&w, bias));
    assert_eq!(y.sum_all().backward().of(bias), tensor![45.0, 45.0]);
}
