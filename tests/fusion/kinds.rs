//! Every kind of operand and result, and generic code.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use shapebound::{math, prelude::*};

#[test]
fn a_variable_is_borrowed_however_it_holds_its_tensor() {
    let (owned, mut changed, small) = (tensor![1, 2], tensor![10, 20], inline![100, 200]);
    let (shared, exclusive, view, scalar) = (&owned, &mut changed, owned.view(), 1000);
    let twice = &shared;
    let sum = fuse!(owned, shared, twice, exclusive, view, small, scalar => {
        owned + shared + twice + view + exclusive + small + scalar
    });
    assert_eq!(sum.to_tensor(), tensor![1114, 1228]);

    fuse_mut!(mut exclusive, owned => *exclusive += owned);
    assert_eq!(changed, tensor![11, 22]);
}

#[test]
fn an_expression_may_own_temporaries_and_name_earlier_operands() {
    let a = tensor![[1, 2], [3, 4]];
    let later = fuse!(a, turned = a.t(), doubled = &a * 2 => a + turned + doubled);
    assert_eq!(later.to_tensor(), tensor![[4, 9], [11, 16]]);
    assert_eq!(fuse!(x = (&a + 1).t(), a => x * a).to_tensor(), tensor![[2, 8], [9, 20]]);
}

#[test]
fn operands_are_evaluated_in_order_so_a_pivot_can_be_read_first() {
    let mut a = tensor![[2.0, 4.0], [1.0, 1.0]];
    fuse_mut!(pivot = a[[0, 0]], mut row = a.at_mut(ix![0]) => *row /= pivot);
    assert_eq!(a, tensor![[1.0, 2.0], [1.0, 1.0]]);
}

#[test]
fn other_variables_are_captured_by_reference_and_the_body_runs_once_for_each_element() {
    let (table, calls) = (vec![5, 6, 7], AtomicUsize::new(0));
    let at = Tensor::<usize, shape![300, 1001]>::from_fn(|[row, col]| (row + col) % 3);
    let looked_up = fuse!(at = at.t() => {
        calls.fetch_add(1, Relaxed);
        table[at]
    });
    assert_eq!(looked_up.to_tensor(), at.t() + 5);
    assert_eq!((calls.load(Relaxed), table.len()), (at.len(), 3));
}

#[test]
fn elements_may_be_of_any_type_that_is_copy() {
    #[derive(Clone, Copy, PartialEq, Debug)]
    #[repr(align(128))]
    struct Wide([u8; 5000]);
    let wide = Tensor::<Wide, shape![20, 9]>::from_fn(|[row, col]| Wide([(9 * row + col) as u8; 5000]));
    let pairs = fuse!(x = wide.t(), nothing = Tensor::<(), shape![20]>::full(()) => (x.0[4999], nothing)).to_tensor();
    assert_eq!(pairs, Tensor::<_, shape![9, 20]>::from_fn(|[col, row]| ((9 * row + col) as u8, ())));
}

#[test]
fn generic_code_needs_no_where_clause() {
    fn softplus<T: Float, S: Shape>(x: &Tensor<T, S>, scale: &Tensor<T, S>) -> Tensor<T, S> {
        fuse!(x, scale => scale * math::ln(T::one() + math::exp(x))).to_tensor()
    }
    fn rank_one<T: Number, Rows: Dim, const N: usize>(
        a: &mut Tensor<T, shape![type Rows, N]>,
        u: &Tensor<T, shape![type Rows]>,
        v: View<'_, T, shape![N]>,
    ) {
        *a += fuse!(u = u.at(ix![.., None]), v => u * v);
        fuse_mut!(mut a, v => *a -= v);
    }
    fn step<T: Float, S: Shape>(weight: &mut Tensor<T, S>, gradient: &Tensor<T, S>, rate: T) {
        fuse_mut!(mut weight, gradient, rate => *weight -= rate * gradient);
        *weight *= fuse!(gradient => gradient + gradient);
    }

    assert_eq!(softplus(&tensor![100.0f32], &tensor![0.5]).dims(), [1]);
    assert_eq!(softplus(&tensor![64.0f64], &tensor![0.5]), tensor![32.0]);
    let mut a = tensor![[0, 0], [0, 0]];
    rank_one(&mut a, &tensor![1, 2], tensor![3, 4].view());
    assert_eq!(a, tensor![[0, 0], [3, 4]]);
    let mut weight = tensor![3.0];
    step(&mut weight, &tensor![2.0], 0.5);
    assert_eq!(weight, tensor![8.0]);
}

#[test]
fn inline_operands_of_every_rank() {
    let (a, b) = (inline![[[1, 2]], [[3, 4]]], inline![[10], [20], [30]]);
    let mut sum = fuse!(a, b => a + b).to_inline();
    assert_eq!(sum, a + b);
    fuse_mut!(mut sum, b => *sum -= b);
    assert_eq!(sum, a + b - b);
    assert_eq!(fuse!(x = 2, y = 3 => x * y).to_inline().item(), 6);
}

#[test]
fn a_dynamic_tensor_takes_a_fixed_expression() {
    let (mut a, b) = (DynTensor::<i32>::zeros(&[2, 2]).unwrap(), tensor![1, 2]);
    a += fuse!(b => b * b);
    assert_eq!(a.to_vec(), [1, 4, 1, 4]);
}

#[test]
fn reductions_of_inline_operands_are_inline_and_others_are_on_the_heap() {
    let (small, heap) = (inline![[1, 2], [3, 4]], tensor![10, 20]);
    let by_rows: Inline<i32, shape![2]> = fuse!(small, k = 2 => small * k).sum::<1>();
    let by_columns: Tensor<bool, shape![Unit, 2]> = fuse!(small, heap => small * heap > 50).any_keepdim::<0>();
    assert_eq!((by_rows, by_columns.to_vec()), (inline![6, 14], vec![false, true]));
}

#[test]
fn a_long_sum_is_pairwise_and_has_the_same_bits_on_any_number_of_threads() {
    let x = Tensor::<f32, shape![2, 1_500_000]>::from_fn(|[row, at]| 0.1 + (row + at % 7) as f32 / 64.0);
    let exact: f64 = x.iter().map(|&x| f64::from(x * x)).sum();
    let sums = || (fuse!(x => x * x).sum_all(), fuse!(x = x.t() => x * x).sum::<0>());
    let (whole, each) = sums();
    assert!((f64::from(whole) - exact).abs() < 1e-6 * exact);
    assert!((each.cast::<f64>().sum_all() - exact).abs() < 1e-6 * exact);
    #[cfg(feature = "rayon")]
    for threads in [1, 2, 7] {
        assert_eq!(
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(sums),
            (whole, each.clone())
        );
    }
}
