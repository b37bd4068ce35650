//! Masks as subscripts, where NumPy has no answer to compare with.

use shapebound::prelude::*;

use crate::counting;

#[test]
fn generic_code_needs_no_bounds() {
    fn limit<T: Real, S: Shape>(a: &mut Tensor<T, S>, most: &Tensor<T, S>) {
        a.assign_where(a.less(T::lit(0.0)), T::lit(0.0));
        a.assign_where(a.greater(most), most);
    }
    fn positive_rows<N: Dim, const M: usize>(a: &Tensor<i32, shape![type N, M]>) -> Tensor<i32, shape![dyn (), M]> {
        a.filter_rows(a.greater(0).all::<1>())
    }
    let mut a = tensor![[-1, 5], [2, 9]];
    limit(&mut a, &tensor![[3, 3], [3, 10]]);
    assert_eq!(a, tensor![[0, 3], [2, 9]]);
    assert_eq!(positive_rows(&a).to_vec(), [2, 9]);
}

#[test]
fn a_value_with_every_axis_broadcasts() {
    let mut a = tensor![[1, -2], [-3, 4]];
    a.assign_where(a.less(0), a.max_keepdim::<0>());
    assert_eq!(a, tensor![[1, 4], [1, 4]]);
}

#[test]
fn a_large_write_is_shared_out_whole() {
    let mut a = counting((Fixed::<700>, Fixed::<701>));
    let expected = a.map(|count| if count % 3 == 0 { -1 } else { count });
    a.assign_where((&a % 3).equal(0), -1);
    assert_eq!(a, expected);
}

#[test]
fn what_numpy_would_read_otherwise_is_refused() {
    let mut d = tensor![[1, -2], [-3, 4]].into_dyn();
    let (before, mask) = (d.clone(), d.less(0).unwrap());
    let errors = [
        d.assign_where(&mask, tensor![7, 8]),
        d.assign_where(tensor![[true, false]], 0),
        d.assign_selected(&mask, tensor![7, 8, 9]),
        d.filter_rows(&mask).map(drop),
    ];
    let expected = [
        "assign_where: a value of shape [2] for shape [2, 2] has two readings: for one value for each true flag use \
         `assign_selected`, and to broadcast it give it every axis, as `at(ix![None])` does",
        "assign_where: a mask of shape [1, 2] must have the shape [2, 2], or that of its first axes",
        "assign_selected: a mask with 2 true needs values of shape [2], not [3]",
        "filter_rows: a mask of shape [2, 2] must be a vector as long as the first axis of shape [2, 2]",
    ];
    assert_eq!(errors.map(|error| error.unwrap_err().to_string()), expected);
    assert_eq!(d, before);
}
