use std::rc::Rc;

use ndarray::{
    Array, Array2, Array3, ArrayD, ArrayView, ArrayView0, ArrayViewD, ArrayViewMut, ArrayViewMut2, arr0, array, s,
};
use shapebound::Result;
use shapebound::prelude::*;

use crate::Rows;

fn counting() -> Array3<usize> {
    Array::from_shape_fn((3, 4, 5), |(i, j, k)| 100 * i + 10 * j + k)
}

#[test]
fn views_of_any_strides_go_both_ways_in_place() {
    let (array, row) = (counting(), array![1, 2, 3]);
    let views = [
        array.view(),
        array.slice(s![..;-1, 1..;2, ..;-2]),
        array.slice(s![1..2;-1, ..;-1, ..]).permuted_axes([2, 0, 1]),
        array.slice(s![..;-1, 2..2, ..;-1]),
        row.broadcast((2, 4, 3)).unwrap(),
    ];
    for view in views {
        let ours = DynView::from(view);
        assert_eq!(ours.dims(), view.shape());
        assert!(ours.iter().map(std::ptr::from_ref).eq(view.iter().map(std::ptr::from_ref)));
        assert!(ours.to_vec().iter().eq(view));
        let back = ArrayViewD::from(ours);
        assert_eq!(back.shape(), view.shape());
        assert!(back.iter().map(std::ptr::from_ref).eq(view.iter().map(std::ptr::from_ref)));
    }
}

#[test]
fn writes_reach_the_owner() -> Result<()> {
    let mut array = array![[1, 2, 3], [4, 5, 6]];
    let mut ours = ViewMut::<_, shape![2, 2]>::try_from(array.slice_mut(s![..;-1, ..;-2]))?;
    ours += tensor![[10, 20], [30, 40]];
    ArrayViewMut2::from(ours)[[0, 1]] *= -1;
    assert_eq!(array, array![[41, 2, 33], [-24, 5, 16]]);
    Ok(())
}

#[test]
fn empty_views_and_scalars_convert() -> Result<()> {
    let mut empty = Tensor::<f64, shape![5, 0, 7]>::zeros();
    assert_eq!(ArrayViewMut::from(empty.view_mut()).slice_move(s![4, .., 3..]).shape(), [0, 4]);
    assert_eq!(ArrayView::from(empty.flip::<0>()).sum(), 0.0);
    assert_eq!(Tensor::<f64, shape![5, 0, 7]>::try_from(Array::from(empty))?.len(), 0);
    assert_eq!(ArrayView0::from(Tensor::<_, shape![]>::try_from(arr0(7))?.view()), arr0(7));
    Ok(())
}

#[test]
fn row_major_arrays_keep_their_buffers() -> Result<()> {
    let array = counting();
    let address = array.as_ptr();
    let rejected = Tensor::<_, shape![4, 3, 5]>::try_from(array).unwrap_err();
    assert_eq!(rejected.to_string(), "try_from: expected shape [4, 3, 5], found [3, 4, 5]");
    let ours = Tensor::<_, shape![dyn Rows, 4, 5]>::try_from(rejected.into_inner())?;
    let back = ArrayD::from(DynTensor::from(Array3::from(ours)));
    assert_eq!((back.as_ptr(), &back), (address, &counting().into_dyn()));
    assert!(Tensor::<_, shape![60]>::try_from(back).is_err());
    Ok(())
}

#[test]
fn sliced_and_reordered_arrays_give_their_visible_elements() {
    for slice in [s![1..2, .., ..], s![2..2, .., ..], s![1..2, 1..3, ..], s![..;-1, .., ..], s![.., .., 1..;3]] {
        for array in [counting().slice_move(slice), counting().slice_move(slice).reversed_axes()] {
            assert_eq!(ArrayD::from(DynTensor::from(array.clone())), array.into_dyn());
        }
    }
    let shared = Rc::new(());
    let kept = DynTensor::from(Array2::from_elem((4, 2), shared.clone()).slice_move(s![1..2, ..]));
    assert_eq!(Rc::strong_count(&shared), 1 + kept.len());
}
