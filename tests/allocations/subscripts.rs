//! Subscripts allocate nothing, and nor do masked writes and overlapping copies within an inline tensor.

use std::hint::black_box;

use shapebound::prelude::*;

use super::allocations;

#[test]
fn views_allocate_nothing() {
    let (mut a, k) = (Tensor::<f32, shape![dyn (), 5, 6]>::ones_with([4]), black_box(2));
    let mut d = a.clone().into_dyn();
    let count = allocations(|| {
        let _ = black_box((a.at(ix![1..-1, k, None]), a.try_at(ix![..k;-1]), a.at_dyn(ix![..., 1..])));
        let _ = black_box(a.at_mut(ix![k.., ..;2]));
        let _ = black_box(a.at_disjoint(ix![..;2], (ix![1..;2], ix![k - 1])));
        let _ = black_box(d.at(ix![1..-1, k, None]).unwrap());
        let _ = black_box(d.at_disjoint(ix![..k], ix![k..]).unwrap());
        a.copy_within(ix![0], ix![k]);
    });
    assert_eq!(count, 0);
}

#[test]
fn inline_tensors_allocate_nothing() {
    fn count<const N: usize>() -> usize {
        let (mut a, k) = (Inline::<u8, shape![N, N]>::eye(), black_box(1));
        allocations(|| {
            let sum = a.at(ix![k]) + a.at(ix![..;-1, -1]);
            a.at_mut(ix![0]).assign(sum);
            a.copy_within(ix![k..], ix![..N - k]);
            a.assign_where(a.equal(0), 7);
            a.assign_where(sum.equal(0), a.t());
            a.assign_selected(Inline::<bool, shape![N]>::full(true), a).unwrap();
            a.diagonal_mut().fill(1);
            a
        })
    }
    assert_eq!([count::<4>(), count::<128>()], [0, 0]);
}
