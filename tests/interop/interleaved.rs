//! Mutable views whose axes interleave: their elements are distinct, though neither axis steps over the whole other one.

use faer::MatMut;
use nalgebra::{DMatrixViewMut, Dyn as Open};
use ndarray::{ArrayViewMut2, ArrayViewMutD, array};
use shapebound::prelude::*;

/// The positions 0, 3; 2, 5; 4, 7.
fn interleaved(data: &mut [i32; 8]) -> ViewMut<'_, i32, shape![3, 2]> {
    DMatrixViewMut::<i32, Open, Open>::from_slice_with_strides_mut(data, 3, 2, 2, 3).try_into().unwrap()
}

const START: [i32; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

#[test]
fn ndarray_writes_through_them() {
    let mut data = START;
    let mut theirs = ArrayViewMut2::from(interleaved(&mut data));
    assert_eq!((theirs.strides(), theirs.to_owned()), (&[2, 3][..], array![[0, 3], [2, 5], [4, 7]]));
    theirs *= &array![10, 100];
    assert_eq!(data, [0, 1, 20, 300, 40, 500, 6, 700]);

    let mut view = interleaved(&mut data);
    let mut flipped = ArrayViewMutD::from(view.flip_mut::<0>().into_dyn());
    flipped.iter_mut().zip(1..).for_each(|(element, count)| *element = count);
    let mut back = DynViewMut::from(flipped);
    back *= -1;
    assert_eq!(data, [-5, 1, -3, -6, -1, -4, 6, -2]);
}

#[test]
fn faer_writes_through_them() {
    let mut data = START;
    let mut theirs = MatMut::from(interleaved(&mut data));
    theirs[(1, 1)] = 50;
    let mut back = ViewMut::<_, shape![3, 2]>::try_from(theirs).unwrap();
    back += tensor![10, 20];
    assert_eq!(data, [10, 1, 12, 23, 14, 70, 6, 27]);
}

#[test]
fn nalgebra_is_refused_them() {
    let error = DMatrixViewMut::<i32>::try_from(interleaved(&mut { START })).unwrap_err();
    assert!(error.to_string().contains("strides [2, 3] is not column-major"), "{error}");
}
