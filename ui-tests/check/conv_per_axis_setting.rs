use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 4, 8, 8]>::ones();
    let w = Tensor::<f32, shape![2, 4, 3, 3]>::ones();
    type Ones = shape![1, 1];
    let _ = x.conv2d_per_axis::<shape![2], Ones, Ones, 1>(&w); // fix: let _ = x.conv2d_per_axis::<shape![2, 1], Ones, Ones, 1>(&w);
}
