use approx::{
    assert_abs_diff_eq, assert_abs_diff_ne, assert_relative_eq, assert_relative_ne, assert_ulps_eq, assert_ulps_ne,
};
use shapebound::prelude::*;

#[test]
fn every_element_must_be_close() {
    let (a, b) = (tensor![[1.0, 100.0], [2.0, 3.0]], inline![[1.0, 2.0], [101.0, 3.0]]);
    assert_abs_diff_eq!(a.t(), b, epsilon = 1.0);
    assert_abs_diff_ne!(a.t(), b, epsilon = 0.9);
    assert_relative_eq!(a.t(), b, max_relative = 0.01);
    assert_relative_ne!(a.t(), b, max_relative = 0.009);
    assert_ulps_eq!(inline![100.0f32], tensor![100.0f32.next_up()], max_ulps = 1);
    assert_ulps_ne!(inline![100.0f32], tensor![100.0f32.next_up()], max_ulps = 0);
    assert_abs_diff_ne!(inline![f64::NAN], inline![f64::NAN]);
}

#[test]
fn lengths_must_be_equal() {
    assert_relative_eq!(tensor![1.0, 2.0].into_dyn(), tensor![1.0, 2.0].into_dyn().view());
    assert_relative_ne!(tensor![1.0, 2.0].into_dyn(), tensor![[1.0, 2.0]].into_dyn());
}
