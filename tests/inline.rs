//! Small inline tensors take loops of their own, which must give the bits that heap tensors get.

use shapebound::prelude::*;

/// Sums of these round differently in each order.
fn uneven<S: FixedShape>() -> Inline<f32, S> {
    let mut count = 0.0f32;
    Inline::<f32, S>::zeros().map(|_| {
        count += 1.0;
        (count * count).sin() * count
    })
}

macro_rules! same_on_the_heap {
    ($shape:ty: |$a:ident| $($result:expr),+) => {{
        let (small, heap) = (uneven::<$shape>(), uneven::<$shape>().to_tensor());
        $(assert_eq!({ let $a = &small; $result }, { let $a = &heap; $result }, "{}", stringify!($result));)+
    }};
}

#[test]
fn reductions_along_an_axis() {
    macro_rules! each_shape {
        ($($shape:ty),+) => {$(
            same_on_the_heap!($shape: |a| a.sum::<0>(), a.sum::<-1>(), a.mean_keepdim::<0>(), a.norm::<-1>());
            same_on_the_heap!($shape: |a| a.max::<0>(), a.argmin::<0>(), a.argmax_keepdim::<-1>(), a.var::<0>());
        )+};
    }
    each_shape!(shape![13], shape![4, 4], shape![21, 3], shape![3, 21], shape![40, 1], shape![1, 64], shape![5, 2, 6]);
    assert_eq!(Inline::<f32, shape![0, 2]>::zeros().sum::<0>(), inline![0.0, 0.0]);
}

#[test]
fn copies_in_another_order() {
    same_on_the_heap!(shape![9, 9]: |a| a.t(), a.flip::<0>(), a.diagonal(), a.narrow::<1, 2, 5>());
    same_on_the_heap!(shape![17, 17]: |a| a.t(), a.flip::<1>(), a.diagonal());
    same_on_the_heap!(shape![2, 3, 4]: |a| a.permute::<2, 0, 1>(), a.flip::<1>(), a.index_axis::<1>(2).unwrap());
    same_on_the_heap!(shape![3, 1]: |a| a.broadcast_to::<shape![2, 3, 4]>());
    let a = uneven::<shape![2, 3, 4]>();
    assert_eq!(a.view().permute::<2, 0, 1>().to_inline(), a.to_tensor().permute::<2, 0, 1>());
}

#[test]
fn assignment_through_a_strided_view() {
    let mut a = Inline::<i32, shape![2, 3]>::zeros();
    a.permute_mut::<1, 0>().assign(inline![[1, 2], [3, 4], [5, 6]]);
    a.narrow_mut::<1, 2, 1>().assign(inline![9]);
    assert_eq!(a, inline![[1, 3, 9], [2, 4, 9]]);
}

#[test]
fn an_iterator_resumes_where_it_stopped() {
    let a = inline![[1, 2, 3], [4, 5, 6]];
    for (view, rest) in [(a.view(), 2 + 3 + 4 + 5), (a.view().flip::<1>(), 2 + 1 + 6 + 5)] {
        let mut elements = view.iter();
        let _ = (elements.next(), elements.next_back());
        assert_eq!(elements.sum::<i32>(), rest);
    }
}

#[test]
fn products_whose_rows_are_not_whole_vectors() {
    fn check<T: Float, const ROWS: usize, const DEPTH: usize, const COLS: usize>() {
        let a = uneven::<shape![ROWS, DEPTH]>().round().cast::<T>();
        let b = uneven::<shape![DEPTH, COLS]>().round().cast::<T>();
        assert_eq!(a.matmul(b).cast::<i32>(), a.cast::<i32>().matmul(b.cast::<i32>()));
    }
    check::<f64, 6, 6, 6>();
    check::<f64, 7, 3, 6>();
    check::<f32, 5, 8, 12>();
    check::<f64, 6, 6, 3>();
    check::<f64, 2, 2, 5>();
    check::<f32, 3, 3, 7>();
}

#[test]
fn wide_rows_reduce_down_their_columns() {
    let row = Inline::<f64, shape![1, 64]>::from_fn(|[_, col]| col as f64);
    assert_eq!(row.var::<0>(), Inline::<f64, shape![64]>::zeros());
    assert_eq!(row.argmax::<0>(), Inline::<usize, shape![64]>::zeros());
    assert_eq!(row.logsumexp::<0>(), row.squeeze::<0>());
}
