use shapebound::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![1, 4, 8, 8]>::ones();
    let _ = x.max_pool2d::<3, 2, 2>(); // fix: let _ = x.max_pool2d::<3, 2, 1>();
}
