use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 4, 8, 8]>::ones();
    let w = Tensor::<f32, shape![2, 4, 3, 3]>::ones();
    type Ones = shape![1, 1];
    let _ = x.conv2d_per_axis::<Ones, Ones, shape![1, 5], 1>(&w); // fix: let _ = x.conv2d_per_axis::<Ones, Ones, shape![1, 4], 1>(&w);
}
