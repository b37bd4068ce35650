use faer::{Col, ColMut, ColRef, Mat, MatMut, MatRef, mat};
use shapebound::Result;
use shapebound::prelude::*;

use crate::Rows;

#[test]
fn views_of_any_strides_go_both_ways_in_place() -> Result<()> {
    let a = Tensor::<f64, shape![3, 3]>::from_fn(|[i, j]| (10 * i + j) as f64);
    for view in [a.view(), a.t(), a.flip::<0>(), a.t().flip::<0>().flip::<1>()] {
        let theirs = MatRef::from(view);
        assert!((0..9).all(|at| std::ptr::eq(&theirs[(at / 3, at % 3)], &view[[at / 3, at % 3]])));
        assert_eq!(View::<_, shape![3, 3]>::try_from(theirs)?, view);
        assert_eq!(DynView::from(MatRef::try_from(view.into_dyn())?), view.into_dyn());
    }
    assert_eq!(View::<_, shape![3]>::try_from(ColRef::from(a.diagonal()).reverse_rows())?, tensor![22.0, 11.0, 0.0]);
    assert_eq!(MatRef::from(Tensor::<f64, shape![0, 3]>::zeros().flip::<1>()).shape(), (0, 3));
    assert_eq!(DynView::from(Mat::<f64>::zeros(3, 0).as_ref()).dims(), [3, 0]);
    Ok(())
}

#[test]
fn writes_reach_the_owner() -> Result<()> {
    let mut ours = tensor![[1, 2], [3, 4]];
    MatMut::from(ours.view_mut())[(0, 1)] = 9;
    assert_eq!(ours, tensor![[1, 9], [3, 4]]);
    let mut theirs = mat![[1.0, 2.0], [3.0, 4.0]];
    let mut view = ViewMut::<_, shape![dyn Rows, 2]>::try_from(theirs.as_mut().reverse_cols_mut())?;
    view *= tensor![10.0, 1.0];
    ColMut::try_from(DynViewMut::from(theirs.col_mut(0)))?[1] = 0.0;
    assert_eq!(DynTensor::from(theirs).to_vec(), [1.0, 20.0, 0.0, 40.0]);
    Ok(())
}

#[test]
fn wrong_shapes_are_handed_back() -> Result<()> {
    let a = tensor![[1, 2, 3], [4, 5, 6]];
    let rejected = Tensor::<_, shape![3, 2]>::try_from(Mat::from(a.view())).unwrap_err();
    assert_eq!(Tensor::<_, shape![2, 3]>::try_from(rejected.into_inner())?, a);
    assert_eq!(Tensor::<_, shape![2]>::try_from(Col::from(tensor![1, 2].view()))?, tensor![1, 2]);
    let error = ColRef::try_from(a.view().into_dyn()).unwrap_err();
    assert_eq!(error.to_string(), "try_from: expected rank 1, found shape [2, 3]");
    assert!(View::<_, shape![dyn Rows, dyn Rows]>::try_from(MatRef::from_repeated_ref(&1, 1 << 40, 1 << 40)).is_err());
    Ok(())
}
