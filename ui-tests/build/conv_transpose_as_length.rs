use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 4, 8, 8]>::ones();
    let w = Tensor::<f32, shape![4, 2, 3, 3]>::ones();
    let _ = x.conv_transpose2d_as::<2, 1, 0, 1, 1, shape![1, 2, 16, 16]>(&w); // fix: let _ = x.conv_transpose2d_as::<2, 1, 1, 1, 1, shape![1, 2, 16, 16]>(&w);
}
