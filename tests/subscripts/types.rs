//! The type that each entry gives.

use shapebound::TensorBase;
use shapebound::kinds::Storage;
use shapebound::prelude::*;
use shapebound::shape::subscript::{Less, LessBy, Sliced};

use crate::counting;

struct Rows;
struct Picked;

/// Asserts the shape, as a type, and the elements of a subscript of a vector.
macro_rules! gives {
    ($a:ident.$method:ident: $([$($entries:tt)*] => [$($shape:tt)*] $elements:expr;)*) => {$(
        let part: View<'_, i64, shape![$($shape)*]> = $a.$method(ix![$($entries)*]);
        assert_eq!(part.to_vec(), $elements, "{}", stringify!($($entries)*));
    )*};
}

#[test]
fn on_a_fixed_axis() {
    const TWO: usize = 2;
    let (a, i, j) = (counting((Fixed::<6>,)), 1usize, -2isize);
    gives! { a.at:
        [] => [6] [0, 1, 2, 3, 4, 5];
        [..,] => [6] [0, 1, 2, 3, 4, 5];
        [2] => [] [2];
        [-1] => [] [5];
        [-6] => [] [0];
        [i] => [] [1];
        [-j] => [] [2];
        [2 * i] => [] [2];
        [1..-1] => [4] [1, 2, 3, 4];
        [2..] => [4] [2, 3, 4, 5];
        [..-2] => [4] [0, 1, 2, 3];
        [..=-2] => [5] [0, 1, 2, 3, 4];
        [3..-3] => [0] [0; 0];
        [2..5] => [3] [2, 3, 4];
        [2..=5] => [4] [2, 3, 4, 5];
        [-3..] => [3] [3, 4, 5];
        [-3..-1] => [2] [3, 4];
        [-3..5] => [2] [3, 4];
        [i..j] => [dyn Sliced] [1, 2, 3];
        [i + 1..] => [dyn Sliced] [2, 3, 4, 5];
        [..TWO] => [dyn Sliced] [0, 1];
        [-j..=-1] => [dyn Sliced] [2, 3, 4, 5];
        [i..j => Picked] => [dyn Picked] [1, 2, 3];
        [1..;2 => Picked,] => [dyn Picked] [1, 3, 5];
        [..;2] => [3] [0, 2, 4];
        [..;4] => [2] [0, 4];
        [1..-1;3] => [2] [1, 4];
        [1..6;2] => [3] [1, 3, 5];
        [..;-1] => [6] [5, 4, 3, 2, 1, 0];
        [..5;-2] => [3] [4, 2, 0];
        [..;j] => [dyn Sliced] [5, 3, 1];
        [None, 4.., None] => [Unit, 2, Unit] [4, 5];
        [..., None] => [6, Unit] [0, 1, 2, 3, 4, 5];
        [None, ..., 3] => [Unit] [3];
    }
    gives! { a.at_dyn:
        [..;-1] => [6] [5, 4, 3, 2, 1, 0];
        [1..-1] => [dyn Less<Less<Fixed<6>>>] [1, 2, 3, 4];
        [2..5] => [3] [2, 3, 4];
        [..;2] => [dyn Sliced] [0, 2, 4];
    }
}

#[test]
fn on_a_dyn_axis() {
    let (a, i) = (counting((Dyn::<Rows>::new(6),)), 4u8);
    gives! { a.at:
        [..] => [dyn Rows] [0, 1, 2, 3, 4, 5];
        [-1] => [] [5];
        [1..-1] => [dyn Less<Less<Rows>>] [1, 2, 3, 4];
        [2..] => [dyn Less<Less<Rows>>] [2, 3, 4, 5];
        [..-2;-1] => [dyn Less<Less<Rows>>] [3, 2, 1, 0];
        [2..5] => [3] [2, 3, 4];
        [-2..] => [2] [4, 5];
        [-3..5] => [dyn Sliced] [3, 4];
        [i..] => [dyn Sliced] [4, 5];
        [..;2] => [dyn Sliced] [0, 2, 4];
        [..;-1] => [dyn Rows] [5, 4, 3, 2, 1, 0];
    }
    assert_eq!((a.at(ix![4..]) - a.at(ix![2..-2]) + a.at(ix![1..]).at(ix![1..-2])).to_vec(), [4, 5]);

    let long = counting((Dyn::<Rows>::new(1002),));
    gives! { long.at:
        [1000..] => [dyn LessBy<Rows, 1000>] [1000, 1001];
        [500..-500] => [dyn LessBy<Rows, 1000>] [500, 501];
    }
}

#[test]
fn positions_take_any_integer() {
    let a = counting((Fixed::<4>, Fixed::<4>));
    for i in 0..4 {
        for j in 1..3 {
            assert_eq!(a.at(ix![i, j - 1..j + 1]).sum_all(), 8 * i + 2 * j - 1);
        }
    }
    let picked = [a.at(ix![1u8, -1i8]), a.at(ix![1u16, -1i16]), a.at(ix![1u32, -1i64]), a.at(ix![&1u64, 3u128])];
    assert_eq!(picked.map(|element| element[[]]), [7; 4]);
}

#[test]
fn an_ellipsis_fills_the_middle() {
    let a = counting((Fixed::<2>, Dyn::<Rows>::new(3), Unit, Fixed::<2>, Fixed::<1>, Fixed::<4>));
    let part: View<'_, i64, shape![Unit, dyn Rows, Unit, 2, 1, 3]> = a.at(ix![1, None, ..., 1..]);
    assert_eq!(part[[0, 2, 0, 1, 0, 2]], 47);
    let many: View<'_, i64, shape![Unit, Unit, Unit]> = a.at(ix![None, 1, None, 2, 0, None, 1, 0, ..., -1]);
    assert_eq!(many.to_vec(), [47]);
}

#[test]
fn an_inline_is_copied_while_its_lengths_are_fixed() {
    let (mut m, i) = (inline![[1, 2, 3], [4, 5, 6]], 1);
    let row: Inline<i32, shape![2]> = m.at(ix![i, 1..]);
    m.at_mut(ix![0, ..-1]).assign(row);
    let tail: View<'_, i32, shape![dyn Sliced]> = m.at(ix![0, i..]);
    assert_eq!(tail.to_vec(), [6, 3]);
}

#[test]
fn a_part_of_a_view_keeps_the_owners_lifetime() {
    fn inner<'a>(view: View<'a, i64, shape![4, 4]>, i: usize) -> View<'a, i64, shape![2]> {
        view.at(ix![1..-1, 1..-1]).at_dyn(ix![i..]).try_at(ix![0]).unwrap()
    }
    let mut a = counting((Fixed::<4>, Fixed::<4>));
    assert_eq!(inner(a.view(), 1), tensor![9, 10]);
    a.at_mut(ix![1..]).at_mut(ix![.., -1]).fill(0);
    assert_eq!(a.at(ix![.., 3]), tensor![3, 0, 0, 0]);
}

#[test]
fn generic_code_needs_no_bounds() {
    fn corners<const N: usize, D: Dim>(a: View<'_, i64, shape![N, type D]>, i: usize) -> i64 {
        let _: View<'_, i64, shape![type D]> = a.at(ix![0, ..]);
        let _: View<'_, i64, shape![N, Unit]> = a.at(ix![..;-1, -1, None]);
        let _: View<'_, i64, shape![2, 2]> = a.at(ix![..2, -2..]);
        a.at(ix![i, ..N - 1]).dot(a.at(ix![1..N, 0]))
    }
    assert_eq!(corners(counting((Fixed::<3>, Dyn::<Rows>::new(4))).view(), 1), 4 * 4 + 5 * 8);

    fn first<D: Dim, K: Storage<i64, shape![type D, 2]>>(a: &TensorBase<i64, shape![type D, 2], K>) -> i64 {
        a.at(ix![0]).at(ix![..]).sum_all()
    }
    assert_eq!(first(&inline![[1, 2], [3, 4]]), 3);
}

#[test]
fn two_run_time_lengths_of_one_result_may_differ() {
    let (a, k) = (counting((Fixed::<5>, Fixed::<5>)), 2);
    let corner = a.at(ix![k.., ..k]);
    assert_eq!((corner + corner).t().to_vec(), [20, 30, 40, 22, 32, 42]);
    assert_eq!(corner.at(ix![1.., 1..]).to_tensor().to_vec(), [16, 21]);
}

#[test]
fn a_run_time_length_carries_over_a_reshape() {
    let (a, k) = (counting((Fixed::<2>, Fixed::<5>)), 2);
    assert_eq!(a.at(ix![.., k..]).reshape_as::<shape![dyn Sliced, 2]>().dims(), [3, 2]);
    assert_eq!(a.reshape_as::<shape![dyn Sliced]>().dims(), [10]);
}
