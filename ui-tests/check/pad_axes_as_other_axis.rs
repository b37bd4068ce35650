use shapebound::{Padding, prelude::*};

fn main() {
    let x = Tensor::<f32, shape![2, 4]>::ones();
    let _ = x.pad_axes_as::<(shape![1, 1],), shape![4, 6]>(Padding::Edge); // fix: let _ = x.pad_axes_as::<(shape![1, 1],), shape![2, 6]>(Padding::Edge);
}
