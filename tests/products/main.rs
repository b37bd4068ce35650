//! Products, convolution and pooling, against plain loops.

mod matmul;
mod window;

use shapebound::prelude::*;

/// Small whole numbers, whose sums are exact in any order. No short shift repeats them.
fn numbers<T: Number>(dims: &[usize], seed: usize) -> DynTensor<T> {
    let values = (0..dims.iter().product()).map(|i: usize| T::lit(((i + seed) * (i + 7 * seed) % 251 % 5) as f64));
    DynTensor::from_vec(values.collect(), dims).unwrap()
}

/// Lends the same elements row-major, column-major, stepped and reversed.
fn in_each_layout<T: Number>(tensor: &DynTensor<T>, mut check: impl FnMut(DynView<'_, T>)) {
    let axes = 0..tensor.rank() as isize;
    check(tensor.view());

    let backwards: Vec<isize> = axes.clone().rev().collect();
    check(tensor.permute(&backwards).unwrap().to_tensor().permute(&backwards).unwrap());

    let pairs = tensor.iter().flat_map(|&value| [value, T::lit(99.0)]).collect();
    let pairs = DynTensor::from_vec(pairs, &[tensor.dims(), &[2]].concat()).unwrap();
    check(pairs.index_axis(-1, 0).unwrap());

    let reversed = DynTensor::from_vec(tensor.iter().rev().copied().collect(), tensor.dims()).unwrap();
    check(axes.fold(reversed.view(), |view, axis| view.flip(axis).unwrap()));
}

/// The result is the same, bit for bit, in pools of several sizes.
#[cfg(feature = "rayon")]
fn assert_same_bits_on_any_threads(compute: impl Fn() -> DynTensor<f32> + Sync) {
    let on = |threads| {
        let result = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(&compute);
        result.iter().map(|value| value.to_bits()).collect::<Vec<_>>()
    };
    let alone = on(1);
    for threads in [2, 3, 8] {
        assert!(on(threads) == alone, "{threads} threads");
    }
}

/// Numbers whose sums round differently in different orders.
#[cfg(feature = "rayon")]
fn fractions(dims: &[usize]) -> DynTensor<f32> {
    DynTensor::from_vec((0..dims.iter().product()).map(|i: usize| (i % 1009) as f32 / 331.0 - 1.5).collect(), dims)
        .unwrap()
}
