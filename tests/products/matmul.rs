use shapebound::{ErrorKind, prelude::*};

use crate::{in_each_layout, numbers};

struct Batch;

fn naive<T: Number>(a: &[T], b: &[T], [rows, depth, cols]: [usize; 3]) -> Vec<T> {
    let element =
        |at: usize| (0..depth).fold(T::zero(), |sum, k| sum + a[at / cols * depth + k] * b[k * cols + at % cols]);
    (0..rows * cols).map(element).collect()
}

fn check<T: Number>(lens @ [rows, depth, cols]: [usize; 3]) {
    let (a, b, bias) = (numbers::<T>(&[rows, depth], 1), numbers::<T>(&[depth, cols], 2), numbers::<T>(&[cols], 3));
    let expected = naive(&a.to_vec(), &b.to_vec(), lens);
    in_each_layout(&a, |a| {
        in_each_layout(&b, |b| {
            let found = a.matmul(b).unwrap();
            assert!(found.dims() == [rows, cols] && found.to_vec() == expected, "{lens:?} of {}", T::DTYPE);
        });
    });
    let biased: Vec<T> = expected.iter().zip(bias.iter().cycle()).map(|(&sum, &bias)| sum + bias).collect();
    let mut weights = 0..;
    in_each_layout(&b.permute(&[1, 0]).unwrap().to_tensor(), |weight| {
        let mut biases = 0..;
        let turn = weights.next();
        in_each_layout(&bias, |bias| {
            if biases.next() == turn {
                assert!(a.linear(&weight, bias).unwrap().to_vec() == biased, "linear, {lens:?} of {}", T::DTYPE);
            }
        });
    });
}

#[test]
fn every_tail_of_rows_depth_and_columns_is_right() {
    for rows in [0, 1, 2, 3, 4, 5, 6, 7, 13] {
        for (depth, cols) in
            [(0, 3), (3, 0), (1, 1), (5, 2), (33, 4), (4, 7), (2, 8), (7, 9), (50, 16), (3, 25), (9, 33)]
        {
            check::<f32>([rows, depth, cols]);
            check::<f64>([rows, depth, cols]);
        }
    }
}

#[test]
fn products_of_several_blocks_are_right() {
    let thin = [[1, 1030, 131], [5, 133, 141], [12, 35, 531], [131, 1030, 1], [9, 4200, 3], [1, 9000, 1], [4, 100, 9]];
    for lens in thin.into_iter().chain([[51, 391, 19], [17, 390, 150]]) {
        check::<f32>(lens);
    }
    check::<f64>([14, 261, 110]);
    check::<f64>([2, 131, 133]);
}

/// Compares with the product of the same values as `f32` in row-major order, whose sums are exact too.
fn check_rounded_once<T: Number>(left: &[usize], right: &[usize]) {
    let (a, b) = (numbers::<f32>(left, 1), numbers::<f32>(right, 2));
    let expected = a.matmul(&b).unwrap().cast::<T>();
    let (a, b) = (a.cast::<T>(), b.cast::<T>());
    let is_right = |a: DynView<'_, T>, b: DynView<'_, T>| a.matmul(b).unwrap() == expected;
    in_each_layout(&a, |a| assert!(is_right(a, b.view()), "{left:?} by {right:?} of {}", T::DTYPE));
    in_each_layout(&b, |b| assert!(is_right(a.view(), b), "{left:?} by {right:?} of {}", T::DTYPE));
    let [a, b] = [a, b].map(|each| each.t().unwrap().to_tensor());
    assert!(is_right(a.t().unwrap(), b.t().unwrap()), "{left:?} by {right:?} of {}, transposed", T::DTYPE);
}

#[test]
fn rows_a_whole_number_of_pages_apart_are_right() {
    let (wide, b) = (numbers::<f64>(&[131, 512], 1), numbers::<f64>(&[128, 67], 2));
    let a = wide.slice(1, 3..131).unwrap();
    assert!(a.matmul(&b).unwrap().to_vec() == naive(&a.to_vec(), &b.to_vec(), [131, 128, 67]));
    check_rounded_once::<f64>(&[53, 128], &[128, 67]);
}

#[test]
fn few_columns_from_a_transposed_left_operand_are_right() {
    fn check<T: Number>(lens @ [rows, depth, cols]: [usize; 3]) {
        let (a, b) = (numbers::<T>(&[depth, rows], 1), numbers::<T>(&[depth, cols], 2));
        let (a, bias) = (a.t().unwrap(), numbers::<T>(&[cols], 3) + T::one());
        let expected = DynTensor::from_vec(naive(&a.to_vec(), &b.to_vec(), lens), &[rows, cols]).unwrap();
        in_each_layout(&b, |b| assert!(a.matmul(b).unwrap() == expected, "{lens:?} of {}", T::DTYPE));
        assert!(a.linear(b.t().unwrap(), &bias).unwrap() == expected + bias, "{lens:?} of {}", T::DTYPE);
    }
    for lens in [[1025, 5, 2], [131, 3, 4], [163, 49, 12]] {
        check::<f32>(lens);
        check::<i32>(lens);
        #[cfg(feature = "half")]
        check::<half::f16>(lens);
    }
    check::<f64>([131, 50, 9]);
}

#[test]
fn a_small_result_of_a_long_depth_is_right() {
    for lens @ [rows, depth, cols] in [[11, 7001, 9], [2, 40_003, 3]] {
        let (a, b) = (numbers::<f64>(&[depth, rows], 1), numbers::<f64>(&[depth, cols], 2));
        let (a, bias) = (a.t().unwrap(), numbers::<f64>(&[cols], 3) + 1.0);
        let expected = DynTensor::from_vec(naive(&a.to_vec(), &b.to_vec(), lens), &[rows, cols]).unwrap();
        assert_eq!(a.matmul(&b).unwrap(), expected);
        assert_eq!(a.linear(b.t().unwrap(), &bias).unwrap(), expected + bias);
    }
}

#[test]
fn other_element_types_multiply() {
    for lens in [[7, 5, 19], [2, 130, 131], [9, 40, 2], [7, 400, 9]] {
        check::<i32>(lens);
        check::<u64>(lens);
    }
    assert_eq!(tensor![[200u8, 100]].matmul(tensor![2u8, 3]), tensor![188]);
    assert_eq!(inline![[200u8, 100]].matmul(inline![2u8, 3]), inline![188]);
}

#[cfg(feature = "complex")]
#[test]
fn complex_numbers_multiply_without_conjugation() {
    use num_complex::Complex32 as C;
    assert_eq!(tensor![[C::new(1.0, 2.0)]].matmul(tensor![C::new(3.0, 4.0)]), tensor![C::new(-5.0, 10.0)]);
    check::<C>([7, 40, 5]);
}

#[cfg(feature = "half")]
#[test]
fn halves_accumulate_in_f32() {
    use half::f16;
    let (a, b) = (numbers::<f32>(&[66, 1030], 1), numbers::<f32>(&[1030, 3], 2));
    assert_eq!(a.cast::<f16>().matmul(b.cast::<f16>()).unwrap(), a.matmul(&b).unwrap().cast::<f16>());
    check::<f16>([3, 65, 133]);
    for lens in [[2, 50, 9], [9, 37, 2], [7, 5, 19], [3, 0, 2], [9, 40, 1]] {
        check::<f16>(lens);
    }
}

#[cfg(feature = "half")]
#[test]
fn halves_are_rounded_once_by_every_method() {
    let tiled = [[7, 131, 47], [490, 3, 33], [125, 9, 5], [14, 5, 270]];
    let thin = [[1, 1030, 131], [2, 4101, 5], [5, 4101, 1], [13, 330, 9], [1, 35, 1030], [1, 3, 8200]];
    let tails = (1..=16).map(|tail| [1, 32 + tail, 5]);
    for [rows, depth, cols] in tiled.into_iter().chain(thin).chain(tails) {
        check_rounded_once::<half::f16>(&[rows, depth], &[depth, cols]);
        check_rounded_once::<half::bf16>(&[rows, depth], &[depth, cols]);
    }
    for [count, rows, depth, cols] in [[19, 2, 3, 2], [37, 9, 7, 11], [3, 32, 31, 30], [2, 9, 40, 7]] {
        check_rounded_once::<half::f16>(&[count, rows, depth], &[count, depth, cols]);
        check_rounded_once::<half::bf16>(&[count, rows, depth], &[count, depth, cols]);
    }
}

#[cfg(feature = "half")]
#[test]
fn products_of_halves_fit_a_small_stack() {
    let work = || {
        check_rounded_once::<half::f16>(&[2, 130], &[130, 900]);
        check_rounded_once::<half::f16>(&[130, 50], &[50, 3]);
        check_rounded_once::<half::f16>(&[20, 60], &[60, 40]);
        check_rounded_once::<half::f16>(&[5, 9, 9], &[5, 9, 9]);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn deep_and_batched_products_fit_a_small_stack() {
    let work = || {
        check_rounded_once::<f64>(&[5, 20_000], &[20_000, 5]);
        check_rounded_once::<f64>(&[1, 4100], &[4100, 130]);
        check_rounded_once::<f64>(&[5, 9, 9], &[5, 9, 9]);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn vectors_and_batches_follow_numpy() {
    let cases: [(&[usize], &[usize], &[usize]); 7] = [
        (&[3], &[3], &[]),
        (&[3], &[2, 3, 4], &[2, 4]),
        (&[2, 5, 3], &[3], &[2, 5]),
        (&[2, 5, 3], &[1, 1, 3, 4], &[1, 2, 5, 4]),
        (&[2, 1, 5, 3], &[6, 3, 4], &[2, 6, 5, 4]),
        (&[2, 6, 5, 3], &[2, 6, 3, 1], &[2, 6, 5, 1]),
        (&[0, 5, 3], &[3, 4], &[0, 5, 4]),
    ];
    for (left, right, dims) in cases {
        let (a, b) = (numbers::<f32>(left, 1), numbers::<f32>(right, 2));
        // Broadcasting `[.., M, K, 1]` with `[.., 1, K, N]` and summing over `K` is the same product.
        let rows = if left.len() == 1 { a.unsqueeze(0).unwrap() } else { a.view() };
        let cols = if right.len() == 1 { b.unsqueeze(1).unwrap() } else { b.view() };
        let expected = (rows.unsqueeze(-1).unwrap() * cols.unsqueeze(-3).unwrap()).sum(-2).unwrap().to_vec();
        in_each_layout(&a, |a| {
            in_each_layout(&b, |b| {
                let found = a.matmul(b).unwrap();
                assert_eq!((found.dims(), &found.to_vec()), (dims, &expected));
            });
        });
    }
}

#[test]
fn batches_of_tiny_matrices_are_right() {
    let lens = [1, 2, 3, 4, 5];
    let small =
        lens.iter().flat_map(|&rows| lens.iter().flat_map(move |&depth| lens.map(|cols| (7, [rows, depth, cols]))));
    for (count, lens @ [rows, depth, cols]) in small.chain([(9001, [3, 3, 3])]) {
        let (a, b) = (numbers::<f32>(&[count, rows, depth], 1), numbers::<f32>(&[count, depth, cols], 2));
        let (left, right) = (a.to_vec(), b.to_vec());
        let pairs = left.chunks(rows * depth).zip(right.chunks(depth * cols));
        let expected: Vec<f32> = pairs.flat_map(|(a, b)| naive(a, b, lens)).collect();
        assert!(a.matmul(&b).unwrap().to_vec() == expected, "{count} of {lens:?}");
    }
}

#[test]
fn batches_of_tiny_matrices_are_right_with_any_strides() {
    fn check<T: Number>(count: usize, lens @ [rows, depth, cols]: [usize; 3]) {
        let (a, b) = (numbers::<T>(&[count, rows, depth], 1), numbers::<T>(&[count, depth, cols], 2));
        let (left, right) = (a.to_vec(), b.to_vec());
        let pairs = left.chunks(rows * depth).zip(right.chunks(depth * cols));
        let expected: Vec<T> = pairs.flat_map(|(a, b)| naive(a, b, lens)).collect();
        let is_right = |a: &DynView<'_, T>, b: &DynView<'_, T>| a.matmul(b).unwrap().to_vec() == expected;
        in_each_layout(&a, |a| in_each_layout(&b, |b| assert!(is_right(&a, &b), "{count} of {lens:?}")));
        let [a_t, b_t] = [&a, &b].map(|each| each.transpose(1, 2).unwrap().to_tensor());
        assert!(is_right(&a_t.transpose(1, 2).unwrap(), &b_t.transpose(1, 2).unwrap()), "{count} of {lens:?}");

        let by_first: Vec<T> = right.chunks(depth * cols).flat_map(|b| naive(&left[..rows * depth], b, lens)).collect();
        assert!(a.index_axis(0, 0).unwrap().matmul(&b).unwrap().to_vec() == by_first, "one by {count} of {lens:?}");
    }
    for lens in
        [[1, 1, 1], [2, 3, 2], [3, 3, 3], [1, 20, 1], [5, 1, 6], [7, 5, 1], [8, 8, 8], [10, 10, 10], [7, 13, 17]]
    {
        [16, 37].into_iter().for_each(|count| check::<f32>(count, lens));
        check::<f64>(19, lens);
        check::<i32>(19, lens);
    }
    check::<f32>(3001, [3, 2, 5]);
}

#[test]
fn repeated_rows_and_columns_multiply() {
    let (row, col) = (numbers::<f32>(&[140], 1), numbers::<f32>(&[140, 1], 2));
    for a in [&row, &col].map(|line| line.broadcast_to(&[140, 140]).unwrap()) {
        let thin = numbers::<f32>(&[2, 140], 3);
        assert_eq!(thin.matmul(&a).unwrap().to_vec(), naive(&thin.to_vec(), &a.to_vec(), [2, 140, 140]));
        assert_eq!(a.matmul(&a).unwrap(), a.to_tensor().matmul(a.to_tensor()).unwrap());
    }
}

#[test]
fn zero_times_infinity_spoils_only_its_own_column() {
    for rows in [1, 3, 20] {
        let b = DynTensor::from_fn(&[130, 131], |at| if at == [7, 130] { f32::INFINITY } else { 1.0 }).unwrap();
        in_each_layout(&b, |b| {
            let product = DynTensor::<f32>::zeros(&[rows, 130]).unwrap().matmul(b).unwrap();
            assert!(product.iter().enumerate().all(|(at, value)| value.is_nan() == (at % 131 == 130)));
        });
    }
}

#[test]
fn a_row_times_a_matrix_is_right_wherever_that_starts() {
    let (mut a, b) = (numbers::<f32>(&[2, 130], 1), numbers::<f32>(&[130 * 144 + 16], 2) + 1.0);
    a[[1, 3]] = f32::INFINITY;
    for start in 0..16 {
        let elements = &b.as_slice().unwrap()[start..][..130 * 144];
        let product = a.matmul(DynView::from_slice(elements, &[130, 144]).unwrap()).unwrap();
        assert_eq!(product.to_vec(), naive(&a.to_vec(), elements, [2, 130, 144]));
    }
}

#[test]
fn a_long_depth_stays_accurate() {
    let (tenths, ones) = (DynTensor::full(&[5, 200_000], 0.1f32).unwrap(), DynTensor::ones(&[200_000, 5]).unwrap());
    let row = tenths.index_axis(0, 0).unwrap();
    for product in [tenths.matmul(&ones), row.matmul(&row).map(|sum| sum * 10.0)] {
        assert!(product.unwrap().iter().all(|sum| (sum / 20_000.0 - 1.0).abs() < 2e-5));
    }
}

#[cfg(feature = "rayon")]
#[test]
fn threads_change_no_bits() {
    use crate::{assert_same_bits_on_any_threads, fractions};
    let cases: [(&[usize], &[usize]); 6] = [
        (&[12, 9000], &[9000, 12]),
        (&[40, 400], &[400, 131]),
        (&[190, 400], &[400, 20]),
        (&[1, 600], &[600, 900]),
        (&[3, 30, 200], &[3, 200, 90]),
        (&[700, 8, 8], &[700, 8, 8]),
    ];
    for (left, right) in cases {
        let (a, b) = (fractions(left), fractions(right));
        assert_same_bits_on_any_threads(|| a.matmul(&b).unwrap());
    }
    for [rows, depth, cols] in [[2001, 100, 5], [40, 400, 131]] {
        let (a, b) = (fractions(&[depth, rows]), fractions(&[depth, cols]));
        assert_same_bits_on_any_threads(|| a.t().unwrap().matmul(&b).unwrap());
    }
    let (x, weight, bias) = (fractions(&[2, 600]), fractions(&[901, 600]), fractions(&[901]));
    assert_same_bits_on_any_threads(|| x.linear(&weight, &bias).unwrap());
    #[cfg(feature = "half")]
    for [rows, depth, cols] in [[40, 400, 131], [1, 1100, 500]] {
        let [a, b] = [[rows, depth], [depth, cols]].map(|dims| fractions(&dims).cast::<half::f16>());
        assert_same_bits_on_any_threads(|| a.matmul(&b).unwrap().cast());
    }
}

fn check_inline<T: Number, const M: usize, const K: usize, const N: usize>() {
    let a = Tensor::<T, shape![M, K]>::try_from(numbers(&[M, K], 1)).unwrap();
    let b = Tensor::<T, shape![K, N]>::try_from(numbers(&[K, N], 2)).unwrap();
    let product: Inline<T, shape![M, N]> = a.to_inline().matmul(b.to_inline());
    assert_eq!(product.to_vec(), naive(&a.to_vec(), &b.to_vec(), [M, K, N]), "{M} by {K} by {N}");
}

#[test]
fn inline_products_are_right() {
    macro_rules! each {
        ($($rows:literal $depth:literal $cols:literal),+) => {$(
            check_inline::<f32, $rows, $depth, $cols>();
            check_inline::<f64, $rows, $depth, $cols>();
        )+};
    }
    each!(0 2 2, 2 0 2, 2 2 0, 3 3 3, 4 4 4, 4 4 1, 2 4 2, 6 6 6, 8 8 8, 13 5 9, 16 16 16, 7 3 23, 25 9 17);
    let batch: Inline<i32, shape![2, 1]> = inline![[[1, 2]], [[3, 4]]].matmul(inline![10, 1]);
    assert_eq!(batch, inline![[12], [34]]);
    assert_eq!(inline![10, 1].matmul(inline![[[1], [2]], [[3], [4]]]), batch);
}

#[test]
fn fixed_forms_give_the_dynamic_values() {
    let (x, weight, bias) = (numbers::<f32>(&[2, 5, 3], 1), numbers::<f32>(&[4, 3], 2), numbers::<f32>(&[4], 3));
    let fixed_x = Tensor::<f32, shape![dyn Batch, 5, 3]>::try_from(x.clone()).unwrap();
    let fixed_weight = Tensor::<f32, shape![4, 3]>::try_from(weight.clone()).unwrap();
    let fixed_bias = Tensor::<f32, shape![4]>::try_from(bias.clone()).unwrap();

    let product: Tensor<f32, shape![dyn Batch, 5, 4]> = fixed_x.matmul(fixed_weight.t());
    assert_eq!(product.into_dyn(), x.matmul(weight.t().unwrap()).unwrap());
    let layer: Tensor<f32, shape![dyn Batch, 5, 4]> = fixed_x.linear(&fixed_weight, &fixed_bias);
    assert_eq!(layer.into_dyn(), x.linear(&weight, &bias).unwrap());
    let small: Inline<i32, shape![1]> = inline![3, 4].linear(inline![[1, 1]], inline![100]);
    assert_eq!(small, inline![107]);
}

#[test]
#[should_panic(expected = "one `Dyn` name must be equal")]
fn a_named_batch_of_one_does_not_stretch() {
    let batch = |len| Tensor::<f32, shape![dyn Batch, 2, 2]>::zeros_with([len]);
    let _ = batch(3).matmul(batch(1));
}

#[test]
fn errors_name_the_shapes_and_the_rule() {
    let zeros = |dims: &[usize]| DynTensor::<f32>::zeros(dims).unwrap();
    let text = |left: &[usize], right: &[usize]| zeros(left).matmul(zeros(right)).unwrap_err().to_string();
    assert_eq!(
        text(&[2, 3], &[2, 3]),
        "matmul: cannot multiply shape [2, 3] by [2, 3]: the left has 3 columns, but the right has 2 rows"
    );
    assert!(text(&[], &[2]).ends_with("each side needs at least one axis"));
    assert!(text(&[4, 2, 3], &[5, 3, 2]).ends_with("lengths must be equal or 1"));
    assert!(text(&[1 << 40, 0], &[0, 1 << 40]).contains("multiply to more than"));
    assert_eq!(zeros(&[2, 3]).linear(zeros(&[4, 3]), zeros(&[3])).unwrap_err().kind(), ErrorKind::Shape);
}
