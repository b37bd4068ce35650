use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 1, 5003]>::ones();
    let w = Tensor::<f32, shape![2, 1, 3]>::ones();
    let _ = x.conv1d_as::<1, 0, 1, 1, shape![1, 1, 5001]>(&w); // fix: let _ = x.conv1d_as::<1, 0, 1, 1, shape![1, 2, 5001]>(&w);
}
