//! What complex numbers have beside the rows of the table, and the inference that it must leave alone.

use num_complex::Complex;
use shapebound::prelude::*;

#[test]
fn a_real_scalar_is_an_operand() {
    let (z, two) = (tensor![Complex::new(1.0f32, -3.0), Complex::new(0.0, 8.0)], Complex::from(2.0));
    assert_eq!([&z + Scalar(2.0), &z - Scalar(2.0), &z * Scalar(2.0)], [&z + two, &z - two, &z * two]);
    assert_eq!(z.clone().into_dyn() / Scalar(2.0), (&z / two).into_dyn());
    let mut small = inline![Complex::new(3.0, 4.0)];
    small /= Scalar(small.norm_all());
    assert_eq!(small * Scalar(5.0), inline![Complex::new(3.0, 4.0)]);
    small.assign(Scalar(7.0));
    assert_eq!(small, inline![Complex::new(7.0, 0.0)]);
}

#[test]
fn a_norm_is_real_and_keeps_to_the_range() {
    for unit in [1.0, 2f32.powi(100), 2f32.powi(-140)] {
        let z = inline![[Complex::new(3.0, -4.0), Complex::new(0.0, 12.0)]] * Scalar(unit);
        let rows: Inline<f32, shape![1]> = z.norm::<1>();
        let columns: Tensor<f32, shape![Unit, 2]> = z.to_tensor().norm_keepdim::<0>();
        assert_eq!((rows.to_vec(), z.norm_all()), (vec![13.0 * unit], 13.0 * unit));
        assert_eq!(columns.to_vec(), [5.0 * unit, 12.0 * unit]);
    }
}

#[test]
fn a_float_still_decides_the_type_of_the_elements() {
    let length: f32 = Tensor::<_, shape![4]>::ones().norm_all();
    let dynamic: f64 = DynTensor::ones(&[4]).unwrap().norm_all();
    assert_eq!((length, dynamic), (2.0, 2.0));
    assert_eq!((Tensor::<_, shape![2]>::ones() * 2.0f32).to_vec(), [2.0; 2]);
    assert_eq!((Scalar(3.0f32) - Tensor::<_, shape![2]>::ones()).to_vec(), [2.0; 2]);
}
