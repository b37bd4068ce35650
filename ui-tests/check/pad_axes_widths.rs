use shapebound::{Padding, prelude::*};

fn main() {
    let x = Tensor::<f32, shape![4, 4]>::ones();
    let _ = x.pad_axes::<shape![1, 1]>(Padding::Edge); // fix: let _ = x.pad_axes::<(shape![1, 1],)>(Padding::Edge);
}
