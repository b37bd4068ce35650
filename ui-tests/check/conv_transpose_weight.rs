use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 4, 8, 8]>::ones();
    let w = Tensor::<f32, shape![2, 4, 3, 3]>::ones();
    let _ = x.conv_transpose2d::<2, 0, 0, 1, 1>(&w); // fix: let _ = x.conv_transpose2d::<2, 0, 0, 1, 1>(w.transpose::<0, 1>());
}
