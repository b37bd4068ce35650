use shapebound::{Padding, prelude::*};

fn main() {
    let x = Tensor::<f32, shape![5003]>::ones();
    let _ = x.pad_axes::<(shape![1, 1],)>(Padding::Edge); // fix: let _ = x.pad_axes_as::<(shape![1, 1],), shape![5005]>(Padding::Edge);
}
