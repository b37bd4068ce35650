//! `Growing` keeps what was appended, and moves it only when its capacity doubles.

use shapebound::{ErrorKind, prelude::*};

struct Batch;
struct Seq;

#[test]
fn appends_move_less_than_twice_what_they_add() {
    let mut keys = Growing::<u32, shape![3, dyn Seq, 2], 1>::new();
    let (mut address, mut moves, mut moved) = (None, 0, 0);
    for token in 0..1000 {
        keys.append(Tensor::<u32, shape![3, 1, 2]>::from_fn(|[head, _, at]| (token * 6 + head * 2 + at) as u32));
        let now = keys.view().get([0, 0, 0]).map(std::ptr::from_ref);
        if std::mem::replace(&mut address, now) != now {
            (moves, moved) = (moves + 1, moved + token);
        }
    }
    assert_eq!((moves, moved), (11, 1023));
    assert_eq!(keys.view(), Tensor::from_fn_in(keys.view().shape(), |[h, token, at]| (token * 6 + h * 2 + at) as u32));
}

#[test]
fn reserved_room_survives_truncation_and_cloning() {
    let mut rows = Growing::<i8, shape![2, dyn Seq], -1>::new();
    rows.reserve(5).unwrap();
    rows.append(inline![[1, 2, 3], [4, 5, 6]]);
    let address = std::ptr::from_ref(&rows.view()[[0, 0]]);
    let before = rows.clone();
    rows.truncate(1);
    rows.truncate(9);
    rows.append(before.view());
    rows.append(Tensor::<i8, shape![2, 0]>::zeros());
    assert_eq!(rows.view().to_vec(), [1, 1, 2, 3, 4, 4, 5, 6]);
    assert_eq!((rows.capacity(), before.capacity(), std::ptr::from_ref(&rows.view()[[0, 0]])), (5, 5, address));
}

#[test]
fn a_failure_changes_nothing() {
    let mut ids = Growing::<u64, shape![dyn Batch, dyn Seq], 1>::new_in((Dyn::new(2),));
    ids.append(Tensor::<u64, shape![dyn Batch, 1]>::ones_with([2]));
    assert_eq!(ids.reserve(usize::MAX).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(ids.reserve(usize::MAX / 8).unwrap_err().kind(), ErrorKind::OutOfMemory);
    let append = std::panic::AssertUnwindSafe(|| ids.append(Tensor::<u64, shape![dyn Batch, 1]>::ones_with([3])));
    let message = std::panic::catch_unwind(append).unwrap_err().downcast::<String>().unwrap();
    assert_eq!(*message, "append: cannot append shape [3, 1] to [2, 1] along axis 1");
    assert_eq!((ids.view().to_vec(), ids.capacity()), (vec![1, 1], 1));
}

#[test]
fn generic_code_needs_no_where_clause() {
    fn step<T: Float, B: Dim, New: Dim, const D: usize>(
        table: &Tensor<T, shape![4, D]>,
        cache: &mut Growing<T, shape![type B, dyn Seq, D], 1>,
        ids: &Tensor<u32, shape![type B, type New]>,
    ) -> Tensor<T, shape![type B, dyn Seq, D]> {
        cache.append(table.embedding(ids).unwrap());
        let positions = Tensor::<usize, _>::arange_in((cache.view().shape().1,));
        let late = positions.greater(0).cast::<T>() + T::one();
        assert_eq!(late.index_select::<0>(&positions).unwrap(), late);
        cache.view().greater(T::zero()).select(cache.view(), T::lit(9.0))
    }
    let mut cache = Growing::new_in((Fixed::<1>, Fixed::<1>));
    assert_eq!(step(&tensor![[0.0], [1.0], [2.0], [3.0]], &mut cache, &tensor![[3, 0]]).to_vec(), [3.0, 9.0]);
}
