//! Whole programs on fixed, run-time and generic shapes, against loops over elements.

use shapebound::prelude::*;

use crate::counting;

struct Side;

fn uneven<S: Shape>(shape: S) -> Tensor<f64, S> {
    counting(shape).map(|count| (count * count % 11) as f64)
}

/// A step of Jacobi's method, from `$a` into `$b`.
macro_rules! relax {
    ($b:ident.$at_mut:ident, $a:ident.$at:ident) => {
        $b.$at_mut(ix![1..-1, 1..-1]).assign(
            ($a.$at(ix![1..-1, ..-2]) + $a.$at(ix![1..-1, 2..]) + $a.$at(ix![2.., 1..-1]) + $a.$at(ix![..-2, 1..-1]))
                * 0.25,
        )
    };
}

#[test]
fn a_stencil() {
    fn generic<const N: usize, D: Dim>(a: &Tensor<f64, shape![N, type D]>) -> Vec<f64> {
        let mut b = a.clone();
        relax!(b.at_dyn_mut, a.at_dyn);
        b.into_vec()
    }
    let a = uneven((Fixed::<5>, Fixed::<6>));
    let mut expected = a.clone();
    for (i, j) in (1..4).flat_map(|i| (1..5).map(move |j| (i, j))) {
        expected[[i, j]] = (a[[i, j - 1]] + a[[i, j + 1]] + a[[i + 1, j]] + a[[i - 1, j]]) * 0.25;
    }
    let mut b = a.clone();
    relax!(b.at_mut, a.at);
    assert_eq!(b, expected);
    assert_eq!(generic(&a), expected.to_vec());

    let a = uneven((Fixed::<5>, Dyn::<Side>::new(6)));
    let mut b = a.clone();
    relax!(b.at_mut, a.at);
    assert_eq!(b.to_vec(), expected.to_vec());
    assert_eq!(generic(&a), expected.to_vec());
}

fn lu_by_dots<N: Dim>(a: &mut Tensor<f64, (N, N)>) {
    let n = a.dims()[0];
    for i in 0..n {
        for j in 0..n {
            let k = i.min(j);
            let known = a.at(ix![i, ..k]).dot(a.at(ix![..k, j]));
            a[[i, j]] = (a[[i, j]] - known) / if j < i { a[[j, j]] } else { 1.0 };
        }
    }
}

fn lu_by_updates<N: Dim>(a: &mut Tensor<f64, (N, N)>) {
    for k in 0..a.dims()[0] {
        let (mut column, pivot) = a.at_disjoint(ix![k + 1.., k], ix![k, k]);
        column /= pivot;
        let (mut rest, (column, row)) = a.at_disjoint(ix![k + 1.., k + 1..], (ix![k + 1.., k, None], ix![k, k + 1..]));
        rest -= column * row;
    }
}

#[test]
fn lu_finds_the_factors() {
    let lower = tensor![[1.0, 0.0, 0.0], [2.0, 1.0, 0.0], [-1.0, 3.0, 1.0]];
    let upper = tensor![[2.0, 1.0, 5.0], [0.0, 4.0, -3.0], [0.0, 0.0, 8.0]];
    for lu in [lu_by_dots, lu_by_updates] {
        let mut a = lower.matmul(&upper);
        lu(&mut a);
        assert_eq!(a, lower.tril(-1) + &upper);
    }
}

#[test]
fn a_copy_within_reads_before_it_writes() {
    let mut small = inline![[1, 2, 3], [4, 5, 6]];
    small.copy_within(ix![.., ..-1], ix![..;-1, 1..]);
    assert_eq!(small, inline![[1, 4, 5], [4, 1, 2]]);
    small.copy_within(ix![.., -1, None], ix![..]);
    assert_eq!(small, inline![[5, 5, 5], [2, 2, 2]]);

    let mut words = tensor!["a", "b", "c"].map(String::from);
    words.copy_within(ix![..;-1], ix![..]);
    assert_eq!(words.to_vec(), ["c", "b", "a"]);
}
