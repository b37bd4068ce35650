use bytemuck::{Pod, Zeroable};
use shapebound::prelude::*;
use static_assertions::assert_not_impl_any;

assert_not_impl_any!(Inline<bool, shape![2]>: Pod);
assert_not_impl_any!(Inline<u8, shape![dyn crate::Rows]>: Pod, Zeroable);

#[test]
fn rows_are_inline_tensors_in_place() {
    let mut points = tensor![[1.0f32, 0.0, 0.0], [0.0, 1.0, 0.0]];
    for point in bytemuck::cast_slice_mut::<f32, Inline<f32, shape![3]>>(points.as_mut()) {
        *point = inline![0.0, 0.0, 1.0].cross(*point);
    }
    assert_eq!(points, tensor![[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]]);
}

#[test]
fn bytes_are_row_major() {
    assert_eq!(bytemuck::bytes_of(&inline![[1u8, 2, 3], [4, 5, 6]]), [1, 2, 3, 4, 5, 6]);
    assert_eq!(bytemuck::cast::<_, Inline<u32, shape![1]>>(inline![1.0f32]), inline![0x3f80_0000]);
    assert_eq!(Inline::<i16, shape![2]>::zeroed(), inline![0, 0]);
}
