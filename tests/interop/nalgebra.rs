use nalgebra::{
    DMatrix, DMatrixView, DMatrixViewMut, DVector, DVectorView, Matrix2x3, Matrix3x2, SMatrixView, SVectorView, Vector3,
};
use shapebound::Result;
use shapebound::prelude::*;
use static_assertions::assert_not_impl_any;

use crate::Rows;

assert_not_impl_any!(Inline<f32, shape![3, 2]>: TryFrom<Matrix2x3<f32>>);
assert_not_impl_any!(View<'static, f32, shape![3, 2]>: TryFrom<&'static Matrix2x3<f32>>);
assert_not_impl_any!(SMatrixView<'static, f32, 3, 2>: TryFrom<View<'static, f32, shape![2, 3]>>);

#[test]
fn fixed_matrices_keep_their_shapes() {
    let (ours, theirs) = (inline![[1, 2, 3], [4, 5, 6]], Matrix2x3::new(1, 2, 3, 4, 5, 6));
    assert_eq!(Matrix2x3::from(ours), theirs);
    assert_eq!(Inline::from(theirs), ours);
    assert_eq!(Vector3::from(inline![1, 2, 3]), Vector3::new(1, 2, 3));
    assert_eq!(Inline::<_, shape![3]>::from(Vector3::new(1, 2, 3)), inline![1, 2, 3]);
}

#[test]
fn their_borrows_become_views_in_place() -> Result<()> {
    let mut fixed = Matrix2x3::new(1, 2, 3, 4, 5, 6);
    assert_eq!(View::from(&fixed), inline![[1, 2, 3], [4, 5, 6]]);
    assert_eq!(View::<_, shape![2]>::from(fixed.column(1)), inline![2, 5]);
    assert_eq!(View::<_, shape![2, 2]>::try_from(fixed.columns_with_step(0, 2, 1))?, inline![[1, 3], [4, 6]]);
    ViewMut::from(fixed.row_mut(1)).fill(0);
    ViewMut::from(&mut fixed)[[0, 2]] = 9;
    assert_eq!(fixed, Matrix2x3::new(1, 2, 9, 0, 0, 0));

    let mut open = DMatrix::from_fn(4, 3, |i, j| 10 * i + j);
    assert_eq!(View::<_, shape![dyn Rows, 3]>::try_from(&open)?[[3, 1]], 31);
    assert_eq!(DynView::from(open.view_with_steps((1, 0), (2, 2), (1, 1))).to_vec(), [10, 12, 30, 32]);
    assert!(ViewMut::<_, shape![3]>::try_from(open.column_mut(2)).is_err());
    ViewMut::<_, shape![4]>::try_from(open.column_mut(2))?.fill(7);
    assert_eq!(open.column(2).as_slice(), [7; 4]);
    assert_eq!(DynView::from(&DMatrix::<u8>::zeros(0, 3)).dims(), [0, 3]);
    Ok(())
}

#[test]
fn column_major_views_become_theirs_in_place() -> Result<()> {
    let mut a = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let transposed = SMatrixView::<f64, 3, 2>::try_from(a.t())?;
    assert_eq!(
        (transposed.as_ptr(), transposed.clone_owned()),
        (&raw const a[[0, 0]], Matrix3x2::new(1.0, 4.0, 2.0, 5.0, 3.0, 6.0))
    );
    let gapped = DMatrixView::<f64>::try_from(a.narrow::<1, 1, 2>().t())?;
    assert_eq!((gapped * gapped).as_slice(), [19.0, 24.0, 40.0, 51.0]);
    assert_eq!(SVectorView::<f64, 3>::try_from(inline![3.0, 0.0, 4.0].view())?.norm(), 5.0);
    assert_eq!(DMatrixView::<f64>::try_from(Tensor::<f64, shape![3, 0]>::zeros().view())?.iter().count(), 0);

    DMatrixViewMut::<f64>::try_from(a.reshape_view_mut::<shape![6, 1]>()?)?[(4, 0)] = 0.0;
    assert_eq!(a[[1, 1]], 0.0);
    Ok(())
}

#[test]
fn other_strides_are_refused() {
    let a = tensor![[1, 2, 3], [4, 5, 6]];
    assert_eq!(
        DMatrixView::<i32>::try_from(a.view()).unwrap_err().to_string(),
        "try_from: shape [2, 3] with strides [3, 1] is not column-major as nalgebra's view needs: convert to an owned matrix, \
         which copies; a view of `t()` needs no copy, but is the transpose"
    );
    assert!(DMatrixView::<i32>::try_from(a.t().flip::<1>()).is_err());
    assert!(SMatrixView::<i32, 2, 2>::try_from(a.narrow::<1, 1, 2>().t()).is_err());
    assert!(DVectorView::<i32>::try_from(tensor![1, 2].flip::<0>()).is_err());
}

#[test]
fn heap_matrices_are_copied_and_vectors_are_not() -> Result<()> {
    let a = tensor![[1, 2, 3], [4, 5, 6]];
    let theirs = DMatrix::from(a.view());
    assert_eq!(theirs, DMatrix::from_row_slice(2, 3, &[1, 2, 3, 4, 5, 6]));
    let theirs = Tensor::<_, shape![3, 2]>::try_from(theirs).unwrap_err().into_inner();
    assert_eq!(Tensor::<_, shape![2, 3]>::try_from(theirs)?, a);

    let vector = tensor![1, 2, 3];
    let address = &raw const vector[[0]];
    let back = Tensor::<_, shape![3]>::try_from(DVector::from(vector))?;
    assert_eq!((&raw const back[[0]], back.to_vec()), (address, vec![1, 2, 3]));
    Ok(())
}

#[test]
fn repeated_columns_become_theirs() -> Result<()> {
    let column = tensor![1.0, 2.0];
    let theirs = DMatrixView::<f64>::try_from(column.broadcast_to::<shape![3, 2]>().t())?;
    assert_eq!(theirs.iter().copied().collect::<Vec<_>>(), [1.0, 2.0, 1.0, 2.0, 1.0, 2.0]);
    assert_eq!((theirs * DVector::from_element(3, 1.0)).as_slice(), [3.0, 6.0]);
    Ok(())
}
