use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 1, 2, 5003]>::ones();
    let _ = x.max_pool2d_as::<2, 2, 0, shape![1, 1, 1, 2502]>(); // fix: let _ = x.max_pool2d_as::<2, 2, 0, shape![1, 1, 1, 2501]>();
}
