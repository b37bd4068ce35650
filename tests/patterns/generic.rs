//! Generic code needs no where-clause.

use shapebound::prelude::*;
use shapebound::{TensorBase, kinds::Storage};

use crate::{Batch, counting, fixed};

fn scores<T: Number, B: Dim, Q: Dim, const K: usize, const E: usize>(
    q: View<T, shape![type B, type Q, E]>,
    k: &Tensor<T, shape![type B, K, E]>,
) -> Tensor<T, shape![type B, type Q, K]> {
    let with_dots: Tensor<T, shape![type B, type Q, K]> = einsum!("...qe,...ke->...qk", q, k);
    einsum!("bqe,bke->bqk", q, k) + with_dots
}

fn quadratic<T: Number, const N: usize>(m: Inline<T, shape![N, N]>, x: Inline<T, shape![N]>) -> T {
    einsum!("i,ij,j", x, m, x).item()
}

fn shuffled<T: Clone, A: Dim, const N: usize, const C: usize>(
    x: &Tensor<T, shape![type A, N, Unit]>,
) -> View<'_, T, shape![N, C, Unit, type A]> {
    rearrange!(x, "a n 1 -> n c 1 a", c = C, n = N)
}

fn totals<T: Number, A: Dim, B: Dim, K: Storage<T, (A, B)>>(x: &TensorBase<T, (A, B), K>) -> Vec<T> {
    (reduce!(rearrange!(x, "a b -> b a"), "b a -> b", sum) + einsum!("ab->b", x)).to_vec()
}

fn heads<T: Number, S: Dim, const D: usize, const H: usize, const E: usize>(
    x: &Tensor<T, shape![type S, D]>,
) -> (Tensor<T, shape![type S, D]>, Tensor<T, shape![H]>) {
    let split = rearrange!(x, "s (h e) -> h s e" as shape![H, _, E], h = H);
    (rearrange!(split, "h s e -> s (e h)" as _), reduce!(x, "s (h e) -> h" as _, sum, e = E))
}

fn last_sums<S: Shape, To: Shape>(x: &Tensor<i32, S>) -> [Tensor<i32, To>; 2] {
    [einsum!("...i->..." as To, x), reduce!(x, "... i -> ..." as To, sum)]
}

#[test]
fn patterns_with_no_arithmetic_infer_their_result() {
    let q: Tensor<i32, shape![dyn Batch, 2, 3]> = counting((Dyn::new(2), Fixed, Fixed));
    let k: Tensor<i32, shape![dyn Batch, 5, 3]> = counting((Dyn::new(2), Fixed, Fixed));
    assert_eq!(scores(q.view(), &k), q.matmul(k.t()) * 2);
    assert_eq!(quadratic(inline![[1, 2], [3, 4]], inline![1, 10]), 451);
    assert_eq!(shuffled::<_, _, 2, 2>(&fixed::<shape![2, 2, Unit]>()).to_vec(), [0, 2, 0, 2, 1, 3, 1, 3]);
    assert_eq!(totals(&inline![[1, 2], [3, 4]]), [8, 12]);
}

#[test]
fn the_others_name_it() {
    let (mixed, sums) = heads::<_, _, 6, 2, 3>(&fixed::<shape![1, 6]>());
    assert_eq!((mixed, sums), (tensor![[0, 3, 1, 4, 2, 5]], tensor![3, 12]));
    assert_eq!(last_sums::<_, shape![2]>(&fixed::<shape![2, 3]>()), [tensor![3, 12], tensor![3, 12]]);
    let beyond_the_table = fixed::<shape![5003, 3]>();
    assert_eq!(rearrange!(&beyond_the_table, "a b -> (b a)" as shape![15_009])[[5003]], 1);
}
